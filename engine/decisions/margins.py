"""Total scour against the foundation, at the worst flow up to the largest that is stated."""

from typing import NamedTuple

import numpy as np

from ...sites.arrays import or_else
from ...sites.conditions import Flags, Floats, Texts
from ...sites.grouping import Groups, group_argmax
from .curve import Curve
from .scour import DesignScour, total_scour, with_model
from .site import Site

STRESS = "stress envelope"
_SAME_DEPTH = 1e-3  # m


class Margins(NamedTuple):
    """At an abutment the bound's figures repeat the design equation's."""

    total_scour: Floats
    total_scour_hec18: Floats
    total_scour_expected: Floats
    margin: Floats
    margin_hec18: Floats
    governing_margin: Floats
    scour_elevation: Floats
    stress_scour: Floats
    stress_margin: Floats
    local_scour: Floats
    local_scour_hec18: Floats
    contraction_scour: Floats
    basis: Texts
    basis_hec18: Texts
    basis_row: Groups
    basis_scenario: Texts


class Reading(NamedTuple):
    """The margins, and what the status and the sheet need to know of how they were taken."""

    margins: Margins
    counts: Flags  # false where the only flood is too rare to make the foundation critical
    at_rest: Flags  # the margin is gone with no flow at all
    by_stress: Flags  # no design flood is known, so the bound was taken under stress
    measured_governs: Flags
    knot: Groups  # of the curve, at which HEC-18's total is taken
    fastest: Floats  # of the stated flows
    lowering: Floats  # the most by which they sink the whole bed


class Stress(NamedTuple):
    design: DesignScour  # of each record under each scenario
    bound: Floats
    scenarios: Texts
    growth: float  # the most by which a scenario deepens a hole, by HEC-18


def _basis(years: Floats, overtaken: Flags, measured: Flags, otherwise: Texts) -> Texts:
    periods, period = np.unique(np.nan_to_num(years), return_inverse=True)
    floods = [f"{years:.7g}-year design flood" for years in periods]
    named = np.array(
        [*floods, *(f"flow worse than the {flood}" for flood in floods), "measured scour"], object
    )
    return np.where(
        measured | (years > 0), named[np.where(measured, -1, period + overtaken * len(floods))], otherwise
    )


def _under_stress(site: Site, stress: Stress) -> tuple[Groups, Floats]:
    """The cell at which each foundation's total by the bound is deepest, and the local scour there."""
    count = len(stress.scenarios)
    foundation, stated = np.tile(site.rows.foundation, count), np.tile(site.floods.stated, count)
    local = with_model(stress.design, stress.bound)
    depth = stress.design.lowering + np.fmax(local, site.foundations.scour[foundation]) + 1e-9 * local
    cell = group_argmax(np.where(stated, depth, -1.0), foundation)
    return cell, local[cell]


def margins(site: Site, curve: Curve, stress: Stress) -> Reading:
    scour, reach, owner, own = curve.scour, site.reach, site.ratings.foundation, site.foundations
    every = np.arange(len(owner))
    counts = site.over_ratings(reach.stated) > 0
    end = curve.knot(every, site.judged)
    years = site.over_ratings(
        np.where(reach.named_years >= site.rules.floods.design_years, reach.named_years, np.nan)
    )
    named = curve.knot(every, np.nan_to_num(np.where(reach.named_years == years[owner], reach.named, 0.0)))

    def deepest(local: Floats) -> tuple[Groups, Floats, Flags]:
        total = scour.total(local)
        # Where rock or a measured hole sets the total, the flow that comes nearest to it is the one to show.
        knots = curve.deepest(total + 1e-9 * (scour.design.lowering + local))[end]
        knot = knots[group_argmax(total[knots] + 1e-9 * local[knots], owner)]
        return knot, total[knot], total[knot] > site.over_ratings(total[named]) + _SAME_DEPTH

    bound, estimate, equation = scour.local_bound, scour.local_estimate, scour.design.local
    knot, total, overtaken = deepest(bound)
    knot_hec18, total_hec18, overtaken_hec18 = deepest(equation)
    cell, local_stressed = _under_stress(site, stress)
    stressed = total_scour(own, stress.design.lowering[cell], local_stressed)
    by_stress = ~site.designed & ~own.is_abutment & (stressed >= total)
    local = np.where(by_stress, local_stressed, bound[knot])
    size = curve.knots.x[knot]
    record = np.where(by_stress, cell % site.flows.size, site.ratings.record_at(curve.rating[knot], size))

    governing = scour.governing
    too_rare = curve.deepest(governing)[curve.knot(every, np.nan_to_num(reach.rarer))]
    # A measured hole says nothing of the flood that dug it, so under stress it grows as HEC-18's would.
    measured = np.fmax(own.scour, own.surveyed_scour)
    grown = total_scour(own, stress.design.lowering[cell], np.nan_to_num(measured) * stress.growth)
    stressed = np.maximum.reduce(
        [stressed, grown, total, total_hec18, site.over_ratings(governing[too_rare])]
    )
    total = np.where(
        by_stress, np.maximum(total, total_scour(own, stress.design.lowering[cell], local)), total
    )
    unnamed = np.where(counts, "stated flow", "flood rarer than the check flood").astype(object)
    found = Margins(
        total_scour=total,
        total_scour_hec18=total_hec18,
        total_scour_expected=deepest(estimate)[1],
        margin=own.foundation_depth - total,
        margin_hec18=own.foundation_depth - total_hec18,
        governing_margin=own.foundation_depth - np.maximum(total, total_hec18),
        scour_elevation=own.bed_elevation - np.maximum(total, total_hec18),
        stress_scour=stressed,
        stress_margin=own.foundation_depth - stressed,
        local_scour=np.fmax(local, own.scour),
        local_scour_hec18=np.fmax(equation[knot_hec18], own.scour),
        contraction_scour=np.where(
            by_stress, stress.design.contraction[cell], scour.design.contraction[knot]
        ),
        basis=_basis(years, overtaken, own.scour > local, np.where(by_stress, STRESS, unnamed)),
        basis_hec18=_basis(years, overtaken_hec18, own.scour > equation[knot_hec18], unnamed),
        basis_row=site.rows.records["source_row"].to_numpy()[record],
        basis_scenario=np.where(by_stress, stress.scenarios[cell // site.flows.size], "baseline"),
    )
    fastest, lowering = (
        site.over_ratings(values[curve.deepest(values)[end]])
        for values in (scour.flow.velocity, scour.design.lowering)
    )
    at_rest = site.over_ratings(governing[curve.knots.first]) >= own.foundation_depth
    reached = (own.scour > local) | (or_else(measured, -np.inf) >= own.foundation_depth)
    return Reading(found, counts, at_rest, by_stress, reached, knot_hec18, fastest, lowering)
