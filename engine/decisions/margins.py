"""Total scour against the foundation, at the design flood or else under stress."""

from typing import Any, NamedTuple

import numpy as np

from ...scenarios.design_floods import DESIGN_FLOODS, variate
from ...sites.conditions import Conditions, Flags, Floats
from ...sites.grouping import Groups, group_argmax, group_max
from .site import Site
from .status import Texts

SHORTEST_DESIGN = 100  # years


class DesignFloods(NamedTuple):
    """Every scenario, once flood frequency has added its own. Arrays are (scenario, record)."""

    changed: dict[str, Floats]
    applies: Flags  # elsewhere the scenario only repeats the baseline
    anchor: Flags  # less, in a design flood, all but the record that the pier's rating rests on
    contraction: Floats


def design_discharge(site: Site, years: float) -> tuple[Groups, Floats]:
    """The piers that have both flood frequency and a rating, and their flood of that return period."""
    piers = np.flatnonzero(site.frequency.known & site.rating.gauged)
    return piers, site.frequency.discharge(piers, np.full(len(piers), variate(years)))


def design_floods(site: Site, stressed: dict[str, Floats]) -> DesignFloods:
    """The `stressed` inputs, and then each record in its pier's 100- and 500-year flows, where they are known."""
    first, count = len(stressed["velocity"]), len(DESIGN_FLOODS)
    changed = {name: np.vstack([values, *[values[0]] * count]) for name, values in stressed.items()}
    applies = np.ones((first + count, site.base.size), bool)
    applies[first:] = False
    anchor, contraction = applies.copy(), np.tile(site.stated_contraction, (first + count, 1))
    for at, years in enumerate(DESIGN_FLOODS.values(), first):
        piers, discharge = design_discharge(site, years)
        given = site.frequency.given[piers]
        piers, discharge = piers[given], discharge[given]
        point = site.rating.flow(piers, np.minimum(discharge, site.rating.largest[piers]))
        rows = np.flatnonzero(np.isin(site.pier, piers))
        own = np.searchsorted(piers, site.pier[rows])
        flow = site.in_flow(rows, point.velocity[own], point.depth[own])
        for name in changed:
            changed[name][at, rows] = getattr(flow, name)
        applies[at, rows] = anchor[at, point.above] = True
        contraction[at, point.above] = site.stated_at(point)
    return DesignFloods(changed, applies, anchor, contraction)


def _basis(years: Floats, overtaken: Flags, measured: Flags) -> Texts:
    periods, period = np.unique(np.nan_to_num(years), return_inverse=True)
    floods = np.array(
        [f"{years:.7g}-year design flood" if years else "stress envelope" for years in periods], object
    )
    named = np.where(overtaken, ("flow worse than the " + floods)[period], floods[period])
    return np.where(measured, "measured scour", named)


def margins(
    site: Site, flood: Conditions, cells: dict[str, Floats], derived: DesignFloods | None
) -> tuple[dict[str, Any], Groups]:
    """The margin variables, and the cell of `flood` at which each pier's margin is taken."""
    shape: tuple[int, ...] = cells["scour"].shape
    rows, pier = np.tile(np.arange(shape[1]), shape[0]), np.tile(site.pier, shape[0])
    stated, real = np.tile(site.stated_contraction, (shape[0], 1)), np.ones(shape, bool)
    years = np.full(shape, np.nan)  # of each unstressed flow that the design flood answers for
    years[0] = site.given["return_period"]
    if derived:
        added = slice(-len(DESIGN_FLOODS), None)
        stated, real = derived.contraction, derived.anchor
        years[added] = np.where(real[added], np.array([*DESIGN_FLOODS.values()])[:, None], np.nan)
        # A gauged record lies on the way up to the design flood, or is rarer still.
        years[0, derived.applies[-1] & (site.discharge > 0) & np.isnan(years[0])] = 0
    years, real = years.ravel(), real.ravel()
    design = group_max(np.where(years >= SHORTEST_DESIGN, years, np.nan), pier)
    counted = np.where(np.isnan(design)[pier], real, ~np.isnan(years))
    exposure = site.exposure(rows, flood, stated.ravel())
    foundation, measured = site.of_pier("foundation_depth"), site.of_pier("scour")

    def deepest(total: Floats, among: Flags) -> Floats:
        return site.on_rock(site.first_rows, group_max(np.where(among, total, np.nan), pier))

    def taken(local: Floats, suffix: str) -> tuple[dict[str, Any], Groups]:
        total = site.total(rows, exposure, local)
        cell = group_argmax(np.where(counted, total + 1e-9 * local, -1.0), pier)
        scour = site.on_rock(site.first_rows, total[cell])
        overtaken = scour > deepest(total, years == design[pier]) + 1e-3
        return {
            f"total_scour{suffix}": scour,
            f"margin{suffix}": foundation - scour,
            f"basis{suffix}": _basis(design, overtaken, measured > local[cell]),
        }, cell

    bound = cells["scour_upper"].ravel() * exposure.footing
    found, cell = taken(bound, "")
    stress = deepest(site.total(rows, exposure, bound), real)
    return found | taken(exposure.hec18, "_hec18")[0] | {
        "design_return_period": design,
        "measured": measured,
        "measured_governs": measured > bound[cell],
        "local_scour": np.fmax(bound[cell], measured),
        "contraction_scour": exposure.contraction[cell],
        "total_scour_expected": deepest(
            site.total(rows, exposure, cells["scour"].ravel() * exposure.footing), counted
        ),
        "stress_scour": stress,
        "stress_margin": foundation - stress,
        "fastest": group_max(np.where(counted, flood.velocity, 0.0), pier),
    }, cell
