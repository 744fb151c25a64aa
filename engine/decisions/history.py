"""Scour at each foundation, reading by reading, through a hydrograph."""

from typing import NamedTuple

import numpy as np

from ...scenarios.ratings import scaled
from ...sites.conditions import Flags, Floats
from ...sites.flows import Flow
from ...sites.grouping import Groups
from ...sites.hydrograph import Hydrograph
from .curve import trace
from .decide import Decided
from .site import Scour


class History(NamedTuple):
    """Arrays of (foundation, reading), in SI. Holes do not refill, so scour only grows."""

    velocity: Floats
    depth: Floats
    critical_velocity: Floats
    scour: Floats
    scour_upper: Floats
    hec18: Floats
    total_scour: Floats
    total_scour_hec18: Floats
    margin: Floats
    margin_hec18: Floats
    governing_margin: Floats


def seconds_where(holds: Flags, hydrograph: Hydrograph) -> Floats:
    """For how long each foundation's condition holds, given at each known reading. A gap counts for nothing."""
    steps = hydrograph.records["time"].diff().dt.total_seconds().to_numpy()[1:]
    clock = np.append(0.0, np.cumsum(steps * hydrograph.bridged))[hydrograph.known]
    return (holds[:, 1:] * 0.5 + holds[:, :-1] * 0.5) @ np.diff(clock)


def _depths(scour: Scour) -> list[Floats]:
    return [scour.local_estimate, scour.local_bound, scour.design.local, scour.by_bound, scour.by_equation]


def _history(decided: Decided, at: Groups, flow: Flow, depths: list[Floats]) -> History:
    site, shape = decided.site, (len(at), flow.size // len(at))
    threshold = site.scorer.threshold(site.foundations.take(at.repeat(shape[1])), flow.depth)
    scour, upper, hec18, total, total_hec18 = (
        np.maximum.accumulate(each.reshape(shape), axis=1) for each in depths
    )
    foundation, unmodelled = site.foundations.foundation_depth[at, None], site.foundations.is_abutment[at]
    governing = foundation - np.maximum(total, total_hec18)
    upper[unmodelled] = total[unmodelled] = np.nan
    flows = (values.reshape(shape) for values in (flow.velocity, flow.depth, threshold))
    margins = foundation - total, foundation - total_hec18, governing
    return History._make([*flows, scour, upper, hec18, total, total_hec18, *margins])


def by_discharge(decided: Decided, at: Groups, discharge: Floats) -> History:
    """The foundations `at`, read off their curves. Each trigger is a knot, so a margin ends exactly there."""
    site, ratings = decided.site, decided.leading[at]
    peak = np.full(len(site.ratings.gauged), np.nan)
    peak[ratings] = discharge.max()
    curve = trace(site, [peak, *decided.crossings], up_to=peak)
    points = ratings.repeat(len(discharge)), np.tile(discharge, len(at))
    return _history(
        decided, at, site.ratings.flow(*points), [*map(curve.reader(*points), _depths(curve.scour))]
    )


def by_velocity(decided: Decided, at: Groups, velocity: Floats, depth: Floats) -> History:
    """With no discharge there is no rating. Each foundation's largest row is scaled to the velocity and depth."""
    site, each = decided.site, at.repeat(len(depth))
    row = site.ratings.flows.take(site.ratings.curves.last[decided.leading[each]])
    velocity, depth = np.tile(velocity, len(at)), np.tile(depth, len(at))
    with np.errstate(divide="ignore", invalid="ignore"):
        faster, deeper = (
            np.where(row.wet, ratio, 1.0) for ratio in (velocity / row.velocity, depth / row.depth)
        )
    flow = scaled(row, faster * deeper, deeper, velocity, depth)
    return _history(decided, at, flow, _depths(site.scour(each, flow)))
