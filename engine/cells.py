"""Local scour of each record under each scenario."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..physics.hec18 import ALIGNED
from ..scenarios.definitions import Scenario
from ..scenarios.stress import FileValues, expand, stress
from ..sites.conditions import Conditions, Flags, Floats
from ..sites.grouping import group_max, number_groups
from ..sites.methods import method_named
from ..sites.rejection import numbers
from ..sites.resolved import Resolved
from .decisions.bare_piers import bare_pier_hec18
from .decisions.margins import Stress
from .decisions.scour import Scorer
from .decisions.site import Site, stated_rows
from .decisions.stressed import design_under_stress, flood_cells, gauged_rating
from .envelopes import keep_holes
from .equations import equation_scour


class Cells(NamedTuple):
    """Arrays of (scenario, record, ...), named as in the dataset. None means that the run has none."""

    scour: Floats
    scour_upper: Floats
    in_domain: Flags
    member_scour: NDArray[np.float32]
    equation_scour: Floats
    velocity: Floats
    depth: Floats
    critical_velocity: Floats
    duration: Floats
    scenario_d50: Floats | None
    scenario_sigma_g: Floats | None
    applies: Flags | None


class Scored(NamedTuple):
    cells: Cells
    hec18: Floats  # of each cell, with its debris and, where there is a site, its footing
    unlearned: tuple[Floats, Floats] | None  # `scour` and `scour_upper` before the site's own measurements
    stress: Stress | None


def _stressed(
    rows: Resolved, scenarios: Sequence[Scenario], whole_file: FileValues | None, seed: int | None
) -> dict[str, Floats]:
    """Q99 is taken among a bridge's piers, or among its abutments. A row that only traces a rating is not stressed."""
    stated, abutment = stated_rows(rows), rows.foundations.is_abutment[rows.foundation]
    among = (
        rows.bridge
        if stated.all() and not abutment.any()
        else number_groups(2 * rows.bridge + abutment, ~stated)
    )
    changed = stress(rows.base, among, scenarios, whole_file, seed)
    for values in changed.values():
        values[1:, ~stated] = values[0, ~stated]
    return changed


def score(
    rows: Resolved,
    site: Site | None,
    scorer: Scorer,
    scenarios: Sequence[Scenario],
    *,
    floods: bool,
    whole_file: FileValues | None,
    seed: int | None,
) -> Scored:
    """With `floods`, the 100- and 500-year flows follow the `scenarios`."""
    base, model, applies = rows.base, scorer.model, None
    changed = _stressed(rows, scenarios, whole_file, seed)
    if site and floods:
        added = flood_cells(site, {name: values[0] for name, values in changed.items()})
        changed = {name: np.vstack([values, added.changed[name]]) for name, values in changed.items()}
        applies = np.vstack([np.ones((len(scenarios), base.size), bool), added.size > 0])
    flood: Conditions = expand(base, changed)

    def by_scenario(values: NDArray) -> NDArray:
        return values.reshape(-1, base.size, *values.shape[1:])

    foundation = np.tile(rows.foundation, len(changed["velocity"]))
    plain = scorer.plain(flood, rows.foundations.is_abutment[foundation])
    predicted = scorer.effect.apply(plain, foundation)
    depths = [
        by_scenario(values)
        for each in dict.fromkeys((plain, predicted))
        for values in (each.scour, each.upper)
    ]
    if method_named(model.method).keeps_holes:
        for values in depths:
            keep_holes(flood, values)
    scour, upper = depths[-2:]
    learns = "scour" in rows.records and model.site_error is not None
    unlearned = (depths[0].copy(), depths[1].copy()) if learns else None
    if learns:
        upper = np.fmax(upper, group_max(numbers(rows.records, "scour"), rows.foundation)[rows.foundation])
    cells = Cells(
        scour,
        upper,
        by_scenario(predicted.in_domain),
        by_scenario(predicted.members.astype(np.float32, copy=False)),
        by_scenario(equation_scour(flood, model.khan_ismael_k)),
        **{name: changed[name] for name in ("velocity", "depth", "critical_velocity", "duration")},
        scenario_d50=changed.get("d50"),
        scenario_sigma_g=changed.get("sigma_g"),
        applies=applies,
    )
    if site is None:
        hec18 = cells.equation_scour[:, :, 0].copy()
        if len(at := np.flatnonzero((flood.debris > 0) | (flood.attack_angle > ALIGNED))):
            hec18.flat[at] = bare_pier_hec18(flood.take(at))
        return Scored(cells, hec18, unlearned, None)

    design = design_under_stress(site, scenarios, flood)
    hec18 = np.empty(scour.shape)
    hec18[: len(scenarios)], hec18[len(scenarios) :] = by_scenario(design.local), design.local[: base.size]
    if floods:
        cell = _, record = np.nonzero(added.size > 0)
        there = site.along(gauged_rating(site)[rows.foundation[record]], added.size[cell], modelled=False)
        hec18[len(scenarios) :][cell] = there.design.local
    names = np.array([scenario.name for scenario in scenarios], object)
    growth = max(
        scenario.largest("velocity") ** 0.43 * scenario.largest("depth") ** 0.135 for scenario in scenarios
    )
    under_stress = Stress(design, upper[: len(scenarios)].ravel(), names, growth)
    if len(at := np.flatnonzero(site.foundations.is_abutment[rows.foundation])):
        for values in (cells.scour_upper, cells.equation_scour, *(unlearned or ())):
            values[:, at] = np.nan
        cells.member_scour[:, at] = np.nan
        cells.scour[:, at] = cells.equation_scour[:, at, 0] = hec18[:, at]
        cells.in_domain[:, at] = True
    return Scored(cells, hec18, unlearned, under_stress)
