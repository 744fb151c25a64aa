"""Each record under each scenario: the flows that floods add, and what the design equations make of them all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...physics.duration import baseline_duration
from ...scenarios.definitions import Scenario
from ...scenarios.design_floods import DESIGN_FLOODS
from ...scenarios.ratings import scaled
from ...sites.conditions import Conditions, Floats
from ...sites.gaps import was_assumed
from ...sites.grouping import Groups, group_min
from ...sites.methods import method_named
from .abutments import by_length
from .scour import DesignScour, design_scour
from .site import Site


class FloodCells(NamedTuple):
    """The scenarios that flood data add. Arrays are (scenario, record)."""

    changed: dict[str, Floats]
    size: Floats  # along the foundation's rating; where it is NaN, the scenario only repeats the baseline


def gauged_rating(site: Site) -> Groups:
    """Each foundation's rating by discharge, if it has one: that comes before its others."""
    return group_min(np.arange(len(site.ratings.gauged)), site.ratings.foundation)


def flood_cells(site: Site, baseline: dict[str, Floats]) -> FloodCells:
    """Each record in its foundation's 100- and 500-year flows, where they are known."""
    rows, base = site.rows, site.rows.base
    size = np.array([site.frequency.stated(rows.bridge_of, years) for years in DESIGN_FLOODS.values()])
    size = np.where(site.gauged, size * site.flow_factor, np.nan)[:, rows.foundation]
    changed = {name: np.tile(values, (len(size), 1)) for name, values in baseline.items()}
    cell = _, record = np.nonzero(size > 0)
    flow = site.ratings.flow(gauged_rating(site)[rows.foundation[record]], size[cell])
    estimated = method_named(site.scorer.model.method).critical_velocity(
        base.d50[record], base.sigma_g[record], flow.depth
    )
    threshold = np.where(
        was_assumed(rows.assumed[record], "critical_velocity"), estimated, base.critical_velocity[record]
    )
    duration = baseline_duration(flow.velocity, flow.depth, threshold)
    changed["velocity"][cell], changed["depth"][cell], changed["critical_velocity"][cell] = (
        flow.velocity,
        flow.depth,
        threshold,
    )
    changed["duration"][cell] = np.where(
        was_assumed(rows.assumed[record], "duration"), duration, base.duration[record]
    )
    return FloodCells(changed, size)


def design_under_stress(site: Site, scenarios: Sequence[Scenario], flood: Conditions) -> DesignScour:
    """For the first cells of `flood`, which are the records under each of `scenarios` in turn.

    The opening grows by the scenario's stated factors. Q99 borrows a neighbour's flow, and leaves it as it is.
    """
    count = site.flows.size
    record = np.tile(np.arange(count), len(scenarios))
    faster, deeper = (
        np.repeat([scenario.largest(key) for scenario in scenarios], count) for key in ("velocity", "depth")
    )
    flow = site.flows.take(record)
    flow = scaled(flow, faster * deeper, deeper, flow.velocity * faster, flow.depth * deeper)
    flow = replace(flow, velocity=flood.velocity[: len(record)], depth=flood.depth[: len(record)])
    return design_scour(site.foundations.take(site.rows.foundation[record]), by_length(flow), site.rules)
