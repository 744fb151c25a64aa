"""Total scour against flow, worked out once for each rating. Every decision is read from it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ...physics.compiled import kernel
from ...scenarios.curves import Curves, sort_knots
from ...sites.arrays import is_blank
from ...sites.conditions import Flags, Floats
from ...sites.grouping import Groups
from .opening import regime
from .piers import optional_forms
from .site import Scour, Site

# Every rating is traced at these multiples of its largest row, besides its own rows and floods.
GRID = np.array([0, *2 ** np.array([-6, -4, -3, -2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2, 3, 4, 6])])
# Between two rows over which the flow eases, scour may peak. These shares of the way are traced too.
_EASING = np.arange(1, 16) / 16
# A search ends on a fixed ladder of flows, 0.017% apart, so that its answer does not depend on where it began.
_RUNGS_TO_DOUBLE, _LOWEST_RUNG = 4096, -24 * 4096
_STRAIGHT = 0.25  # scour is nearly a straight line in this power of the discharge

Points = tuple[Groups, Floats]  # ratings, and sizes along them


@kernel
def _deepest_so_far(values: Floats, rating: Groups) -> Groups:
    found = np.arange(len(values))
    for knot in range(1, len(values)):
        if rating[knot] == rating[knot - 1] and values[found[knot - 1]] > values[knot]:
            found[knot] = found[knot - 1]
    return found


@dataclass(frozen=True)
class Curve:
    """A flood passes through every smaller flow, and holes do not refill. So each reading is a running maximum."""

    knots: Curves
    rating: Groups  # of each knot, as are the next two
    regime: Groups
    scour: Scour  # in that flow alone

    def knot(self, ratings: Groups, size: Floats) -> Groups:
        """The knot at each size, which was traced."""
        return self.knots.bracket(ratings, size)[1]

    def deepest(self, values: Floats) -> Groups:
        """For each knot, the one up to it at which `values` is greatest."""
        return _deepest_so_far(values, self.rating)

    def reader(self, ratings: Groups, size: Floats) -> Callable[[Floats], Floats]:
        """A function that takes values at the knots, and gives their running maximum at these points."""
        low, high = self.knots.bracket(ratings, size)
        x = self.knots.x**_STRAIGHT
        with np.errstate(divide="ignore", invalid="ignore"):
            share = np.where(low == high, 0.0, (size**_STRAIGHT - x[low]) / (x[high] - x[low]))

        def read(values: Floats) -> Floats:
            held = values[self.deepest(values)]
            return held[low] + share * (held[high] - held[low])

        return read


def first_change(
    site: Site, changed: Callable[[Groups, Floats], Flags], ratings: Groups, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """The sizes just before and at which `changed` turns true, given that it does so between `low` and `high`.

    `changed` takes positions among `ratings`, and their sizes.
    """
    top, low, high = site.ratings.highest[ratings], low.copy(), high.copy()
    with np.errstate(divide="ignore"):
        below = np.maximum(np.floor(np.log2(low / top) * _RUNGS_TO_DOUBLE + 1e-6), _LOWEST_RUNG)
        above = np.ceil(np.log2(high / top) * _RUNGS_TO_DOUBLE - 1e-6)
    while len(at := np.flatnonzero(above - below > 1)):
        rung = (below[at] + above[at]) // 2
        size = top[at] * np.exp2(rung / _RUNGS_TO_DOUBLE)
        past = changed(at, size)
        above[at[past]], high[at[past]] = rung[past], size[past]
        below[at[~past]], low[at[~past]] = rung[~past], size[~past]
    return low, high


def _regime(site: Site, ratings: Groups, size: Floats) -> Groups:
    flow, at = site.ratings.flow(ratings, size), site.ratings.foundation[ratings]
    found = regime(flow, site.foundations.d50[at])
    if site.rules.coarse_bed or site.rules.wide_pier:
        forms = optional_forms(site.foundations.take(at), flow, np.ones(flow.size))
        found += 8 * np.isnan(forms["coarse_bed"]) + 16 * np.isnan(forms["wide_pier"])
    return found


def _regime_changes(site: Site, rating: Groups, size: Floats) -> list[Points]:
    """The flows on both sides of each change of regime between these knots."""
    codes = _regime(site, rating, size)
    at = np.flatnonzero((np.diff(rating) == 0) & (np.diff(codes) != 0) & (size[:-1] > 0))
    ratings, low, high, start, end = rating[at], size[at], size[at + 1], codes[at], codes[at + 1]
    found: list[Points] = []
    while len(ratings):

        def differs(some: Groups, sizes: Floats, ratings: Groups = ratings, start: Groups = start) -> Flags:
            return _regime(site, ratings[some], sizes) != start[some]

        before, after = first_change(site, differs, ratings, low, high)
        found += [(ratings, before), (ratings, after)]
        start = _regime(site, ratings, after)
        ratings, low, high, start, end = (
            values[start != end] for values in (ratings, after, high, start, end)
        )
    return found


def _sorted(site: Site, points: Iterable[Points]) -> tuple[Curves, Groups]:
    rating, size = (np.concatenate(parts) for parts in zip(*points, strict=True))
    knots, kept = sort_knots(rating, len(site.ratings.gauged), size)
    return knots, rating[kept]


def trace(site: Site, marks: Sequence[Floats], up_to: Floats | None = None) -> Curve:
    """The curves, with a knot at each rating's `marks`. With `up_to`, only so far, and not at all where it is NaN."""
    ratings, every = site.ratings, np.arange(len(site.ratings.gauged))
    x, easing = ratings.curves.x, ratings.easing()
    inside = x[easing, None] * (x[easing + 1] / x[easing])[:, None] ** _EASING
    rating = np.concatenate(
        [
            every.repeat(len(GRID)),
            ratings.of_knot,
            ratings.of_knot[easing].repeat(len(_EASING)),
            *[every] * len(marks),
        ]
    )
    size = np.concatenate([np.outer(ratings.highest, GRID).ravel(), x, inside.ravel(), *marks])
    wanted = size <= (np.inf if up_to is None else up_to[rating])
    knots, rating = _sorted(site, [(rating[wanted], size[wanted])])
    flows, rules = ratings.flows, site.rules
    if (
        not (is_blank(flows.opening_width) and is_blank(flows.low_chord_height))
        or rules.coarse_bed
        or rules.wide_pier
    ):
        knots, rating = _sorted(site, [(rating, knots.x), *_regime_changes(site, rating, knots.x)])
    scour = site.along(rating, knots.x)
    return Curve(knots, rating, regime(scour.flow, scour.foundations.d50), scour)
