"""Total scour against flow, worked out once for each rating. Every decision is read from it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from ...physics.compiled import kernel
from ...scenarios.curves import Curves, sort_knots
from ...sites.arrays import is_blank
from ...sites.conditions import Flags, Floats
from ...sites.grouping import Groups, group_max
from .opening import for_regime, regime
from .piers import optional_forms
from .site import Scour, Site

# Every rating is traced at these multiples of its largest row, besides its own rows and floods.
GRID = np.array([0, *2 ** np.array([-6, -4, -2.5, -1.5, -1, -0.5, 0.5, 1, 2, 3.5, 6])])
# Between two rows over which the flow eases, scour may peak. These shares of the way are traced too.
_EASING = np.arange(1, 16) / 16
# A search ends on a fixed ladder of flows, 0.017% apart, so that its answer does not depend on where it began.
_RUNGS_TO_DOUBLE, _LOWEST_RUNG = 4096, -24 * 4096
_STRAIGHT = 0.25  # scour is nearly a straight line in this power of the discharge
_LEVEL = 1e-4  # m: totals closer than this are the same
_ZOOMS = 2  # a top may be a sharp corner, as where water reaches a pile cap
_AIMED_STEPS = 6  # then the search halves what is left: scour may move in steps

Ends = tuple[Floats, Floats]
Points = tuple[Groups, Floats]  # ratings, and sizes along them


@kernel
def _hold_deepest(values: Floats, rating: Groups, found: Groups) -> None:
    for knot in range(1, len(values)):
        if rating[knot] == rating[knot - 1] and values[found[knot - 1]] > values[knot]:
            found[knot] = found[knot - 1]


def _deepest_so_far(values: Floats, rating: Groups) -> Groups:
    _hold_deepest(values, rating, found := np.arange(len(values)))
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
    site: Site, excess: Callable[[Groups, Floats], Floats], ratings: Groups, sizes: Ends, excesses: Ends
) -> Ends:
    """The sizes just before and at which `excess` reaches 0, given that it does so between the two `sizes`.

    `excess` takes positions among `ratings`, and their sizes. `excesses` are its values at the ends.
    """
    top, (low, high) = site.ratings.highest[ratings], np.array(sizes)
    with np.errstate(divide="ignore"):
        below = np.maximum(np.floor(np.log2(low / top) * _RUNGS_TO_DOUBLE + 1e-6), _LOWEST_RUNG)
        above = np.ceil(np.log2(high / top) * _RUNGS_TO_DOUBLE - 1e-6)
    # The secant method, through the last two points tried.
    x, y = (np.array(sizes) / top) ** _STRAIGHT, np.array(excesses, np.float64)
    at = np.arange(len(ratings))
    for step in count():
        if not len(at := at[above[at] - below[at] > 1]):
            break
        rung = (below[at] + above[at]) // 2
        if step < _AIMED_STEPS:
            (before, last), (then, now) = x[:, at], y[:, at]
            with np.errstate(divide="ignore", invalid="ignore"):
                aim = np.log2(last - now * (last - before) / (now - then)) / _STRAIGHT * _RUNGS_TO_DOUBLE
            inside = (aim >= below[at]) & (aim <= above[at])
            rung = np.where(inside, np.clip(np.rint(aim), below[at] + 1, above[at] - 1), rung)
        size = top[at] * np.exp2(rung / _RUNGS_TO_DOUBLE)
        value = excess(at, size)
        x[:, at], y[:, at] = (x[1, at], np.exp2(rung * _STRAIGHT / _RUNGS_TO_DOUBLE)), (y[1, at], value)
        past = value >= 0
        above[at[past]], high[at[past]] = rung[past], size[past]
        below[at[~past]], low[at[~past]] = rung[~past], size[~past]
    return low, high


def _regime(site: Site, ratings: Groups, size: Floats) -> Groups:
    flow, at = site.ratings.flow(ratings, size), site.ratings.foundation[ratings]
    found = regime(flow, site.foundations.d50[at])
    if site.rules.lowers_hec18:
        forms = optional_forms(site.foundations.take(at), flow, np.ones(flow.size))
        found += 8 * np.isnan(forms["coarse_bed"]) + 16 * np.isnan(forms["wide_pier"])
    return found


def _regime_changes(site: Site, rating: Groups, size: Floats) -> list[Points]:
    """The flows on both sides of each change of regime between these knots."""
    site = replace(site, ratings=replace(site.ratings, flows=for_regime(site.ratings.flows)))
    codes = _regime(site, rating, size)
    at = np.flatnonzero((np.diff(rating) == 0) & (np.diff(codes) != 0) & (size[:-1] > 0))
    ratings, low, high, start, end = rating[at], size[at], size[at + 1], codes[at], codes[at + 1]
    found: list[Points] = []
    while len(ratings):

        def differs(some: Groups, sizes: Floats, ratings: Groups = ratings, start: Groups = start) -> Floats:
            return (_regime(site, ratings[some], sizes) != start[some]) - 0.5

        before, after = first_change(site, differs, ratings, (low, high), (0 * low - 0.5, 0 * low + 0.5))
        found += [(ratings, before), (ratings, after)]
        start = _regime(site, ratings, after)
        ratings, low, high, start, end = (
            values[start != end] for values in (ratings, after, high, start, end)
        )
    return found


def _sorted(site: Site, points: Iterable[Points]) -> tuple[Curves, Groups, Groups]:
    """The knots, each one's rating, and which of the points it is."""
    rating, size = (np.concatenate(parts) for parts in zip(*points, strict=True))
    knots, kept = sort_knots(rating, len(site.ratings.gauged), size)
    return knots, rating[kept], kept


def _may_peak(site: Site) -> Flags:
    """The ratings that have more to them than a simple pier under a typed contraction scour."""
    own, flows = site.foundations, site.ratings.flows
    fussy = own.is_abutment | (own.footing_width > 0) | (own.debris_width > 0) | site.rules.lowers_hec18
    return fussy[site.ratings.foundation] | group_max(
        (flows.opening_width > 0) | (flows.low_chord_height > 0), site.ratings.of_knot
    )


def _crests(site: Site, rating: Groups, size: Floats, total: Floats) -> Points:
    """Where the curve turns down from its deepest so far, the top may lie between knots. These are such tops."""
    same = np.diff(rating) == 0
    falls = np.flatnonzero(same & (np.diff(total) < -_LEVEL))
    turns = falls[_deepest_so_far(total, rating)[falls] == falls]
    after = turns[(turns > 0) & same[turns - 1]]
    start, top = np.append(turns, after - 1), total[np.append(turns, after)]
    # The two sides of a change of regime have nothing between them.
    start, top = (
        values[size[start + 1] > size[start] * 2 ** (2 / _RUNGS_TO_DOUBLE)] for values in (start, top)
    )
    ratings, best, low, high = rating[start], size[start], size[start], size[start + 1]
    for _ in range(_ZOOMS):
        if not len(ratings):
            break
        inside = low[:, None] + (high - low)[:, None] * _EASING
        found = site.along(ratings.repeat(len(_EASING)), inside.ravel()).governing.reshape(inside.shape)
        at = np.flatnonzero(found.max(axis=1) > top + _LEVEL)
        best, step = inside[at, found[at].argmax(axis=1)], (high - low)[at] * _EASING[0]
        ratings, top, low, high = ratings[at], top[at], best - step, best + step
    return ratings, best


def grid_beyond(site: Site, size: Floats) -> Floats:
    """Along each rating, the first of GRID's flows that is not below `size`, or else `size`."""
    steps = np.searchsorted(GRID, size / site.ratings.highest).clip(max=len(GRID) - 1)
    return np.maximum(site.ratings.highest * GRID[steps], size)


def trace(site: Site, marks: Sequence[Floats], up_to: Floats, *, peaks_only: bool = False) -> Curve:
    """The curves as far as `up_to`, and not at all where it is NaN, with a knot at each rating's `marks`.

    With `peaks_only`, the grid is left out wherever scour can only rise with the flow.
    """
    ratings, every = site.ratings, np.arange(len(site.ratings.gauged))
    x, easing = ratings.curves.x, ratings.easing()
    inside = x[easing, None] * (x[easing + 1] / x[easing])[:, None] ** _EASING
    gridded = np.flatnonzero(_may_peak(site)) if peaks_only else every
    points = [
        (gridded.repeat(len(GRID)), np.outer(ratings.highest[gridded], GRID).ravel()),
        (ratings.of_knot, x),
        (ratings.of_knot[easing].repeat(len(_EASING)), inside.ravel()),
        *((every, mark) for mark in marks),
    ]
    points = [(rating[wanted], size[wanted]) for rating, size in points for wanted in [size <= up_to[rating]]]
    knots, rating, _ = _sorted(site, points)
    flows = ratings.flows
    if not (is_blank(flows.opening_width) and is_blank(flows.low_chord_height)) or site.rules.lowers_hec18:
        knots, rating, _ = _sorted(site, [(rating, knots.x), *_regime_changes(site, rating, knots.x)])
    scour = site.along(rating, knots.x)
    if len((crests := _crests(site, rating, knots.x, scour.governing))[0]):
        knots, rating, kept = _sorted(site, [(rating, knots.x), crests])
        scour = scour.joined(site.along(*crests), kept)
    return Curve(knots, rating, regime(scour.flow, scour.foundations.d50), scour)
