"""The flow at which each pier's margin reaches zero."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...sites.conditions import Floats
from ...sites.grouping import Groups, group_max
from .site import Site
from .status import first_of

Excess = Callable[[Groups, Floats], Floats]  # total scour less the foundation, for piers at discharges

NOT_REACHED = "not reached"
_POWER = 0.25  # scour is nearly a straight line in this power of discharge
_CLOSE = 3e-4  # m of margin
_NARROW = 2e-4  # of the bracket: the trees move in steps, and may step over zero
_MOST_STEPS = 24
_STEP = 3e-3  # m: a smaller jump in the margin is not worth a step back
_BEFORE_STEP = 0.996  # of the discharge: far enough that a printed trigger does not round past the step


def _crossing(excess: Excess, piers: Groups, low: Floats, high: Floats) -> Floats:
    """The discharge at which `excess` reaches zero (the Illinois method), or infinity if not by `high`.

    Where it steps over zero, the discharge just before the step: a warning must not come late.
    """
    found = np.full(len(piers), np.inf)
    if not len(piers):
        return found
    over = excess(piers, high)
    at = np.flatnonzero(over >= 0)
    if not len(at):
        return found
    under = excess(piers[at], low[at])
    found[at] = np.where(under >= 0, low[at], high[at])
    at, under = at[under < 0], under[under < 0]
    start, end, over = low[at] ** _POWER, high[at] ** _POWER, over[at]
    side: Floats = np.zeros(len(at))  # of zero, on which the last guess fell
    overshoot = np.full(len(piers), np.inf)  # the excess at `end`, which `over` holds only weighted
    overshoot[at] = over
    for _ in range(_MOST_STEPS):
        if not len(at):
            break
        guess = start + (end - start) * under / (under - over)
        discharge = guess ** (1 / _POWER)
        value = excess(piers[at], discharge)
        past, close = value >= 0, np.abs(value) < _CLOSE
        weight = np.where(np.sign(value) == side, 0.5, 1.0)
        start, under = np.where(past, start, guess), np.where(past, under * weight, value)
        end, over = np.where(past, guess, end), np.where(past, value, over * weight)
        overshoot[at] = np.where(past, value, overshoot[at])
        stepped = (overshoot[at] > _STEP) & (start > 0)
        either_side = np.where(stepped, _BEFORE_STEP * start ** (1 / _POWER), end ** (1 / _POWER))
        found[at] = np.where(close, discharge, either_side)
        open_ = ~close & (end - start > _NARROW * end)
        start, end, under, over, side = (
            values[open_] for values in (start, end, under, over, np.sign(value))
        )
        at = at[open_]
    return found


def _bracket(site: Site, piers: Groups) -> tuple[Floats, Floats]:
    """Discharges on either side of the trigger: the first record that has no margin, and the one before."""
    rating, curves = site.rating, site.rating.curves
    failing = site.severity[rating.records] >= site.given["foundation_depth"][rating.records]
    knots = np.append(np.flatnonzero(failing), len(failing))
    first, last = curves.first[piers], curves.last[piers]
    knot = np.minimum(knots[np.searchsorted(knots, first)], last + 1)
    low = np.where(knot > first, curves.x[knot - 1], 0.0)
    return low, np.where(knot > last, rating.largest[piers], curves.x[np.minimum(knot, last)])


def triggers(site: Site) -> dict[str, Any]:
    """The first flow on each pier's rating at which the bound or HEC-18 reaches the foundation."""
    foundation = site.of_pier("foundation_depth")

    def by_hec18(piers: Groups, discharge: Floats) -> Floats:
        rows, _, exposure = site.at(piers, discharge)
        return site.total(rows, exposure, exposure.hec18) - foundation[piers]

    def by_bound(piers: Groups, discharge: Floats) -> Floats:
        return site.bound_total(*site.at(piers, discharge)) - foundation[piers]

    wet = group_max((site.base.velocity > 0) & (site.base.depth > 0), site.pier)
    hec18, bound = np.full((2, len(foundation)), np.inf)
    velocity, depth, discharge = np.full((3, len(foundation)), np.nan)
    if len(piers := np.flatnonzero(site.within_reach & wet)):
        # HEC-18 is cheap and usually comes first, which spares most piers all but one call of the model.
        low, high = _bracket(site, piers)
        hec18[piers] = _crossing(by_hec18, piers, low, high)
        bound[piers] = _crossing(by_bound, piers, low, np.minimum(hec18[piers], high))
        piers = np.flatnonzero(np.isfinite(first := np.minimum(hec18, bound)))
        point = site.rating.flow(piers, first[piers])
        velocity[piers], depth[piers] = point.velocity, point.depth
        discharge[piers] = np.where(site.rating.gauged[piers] | (first[piers] == 0), first[piers], np.nan)
    cases = {
        "": np.isnan(foundation) | (site.within_reach & ~wet),
        NOT_REACHED: np.isnan(velocity),
        "already reached": discharge == 0,
        "bound": bound < hec18,
    }
    return {
        "trigger_velocity": velocity,
        "trigger_depth": depth,
        "trigger_discharge": discharge,
        "trigger_by": first_of(cases, "HEC-18"),
    }
