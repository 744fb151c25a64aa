"""Every decision that can be made within a block of whole bridges."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...scenarios.design_floods import DESIGN_FLOODS
from ...sites.conditions import Conditions, Flags, Floats
from ...sites.grouping import Groups, group_max, group_min
from ...sites.nbi import match_bridges
from ...sites.rejection import numbers
from ..models.pier.distribution import DEFAULT_CONFIDENCE
from .footings import half_described
from .margins import SHORTEST_DESIGN, DesignFloods, design_discharge, margins
from .measures import measures
from .opening import computable, deck_unplaced
from .probability import annual_probability
from .risk import weigh
from .settings import Decisions
from .site import Site
from .status import FAR_FLOOD, FULL_CONFIDENCE, LOW_CHORD, NEEDS, OUT_OF_RANGE, first_of, judge
from .triggers import triggers

_CURVE_TOLERANCE = 1.25  # studies of one river differ by this much; more suggests the wrong gauge or unit


def _hydraulics(site: Site, longest_scaling: float) -> tuple[dict[str, Any], Flags]:
    """Where the flows behind each pier's floods come from, and the piers whose design flood lies too far out."""
    (piers, least), (_, most) = (design_discharge(site, years) for years in DESIGN_FLOODS.values())
    lowest, highest = site.rating.lowest[piers], site.rating.highest[piers]
    source, far = np.full(len(site.first_rows), "", object), np.zeros(len(site.first_rows), bool)
    cases = {
        "Manning scaling": lowest == highest,
        "records": (lowest <= least * 1.001) & (most <= highest * 1.001),
    }
    source[piers] = first_of(cases, "records, then Manning scaling")
    far[piers] = site.frequency.given[piers] & (most > longest_scaling * highest)
    ratio = site.discharge / site.curve_discharge
    off_curve = group_max((ratio > _CURVE_TOLERANCE) | (ratio < 1 / _CURVE_TOLERANCE), site.pier)
    return {"annual_probability": annual_probability(site), "hydraulics": source, "off_curve": off_curve}, far


def _consequences(site: Site, decisions: Decisions) -> dict[str, Any]:
    """The cost of the failure of each pier's bridge: as typed, else from the NBI, with what else that says."""
    found: dict[str, Any] = {}
    if decisions.nbi is not None:
        row = match_bridges(site.bridge_ids, decisions.nbi)
        matched = decisions.nbi.reindex(row)
        found = {
            "in_nbi": row >= 0,
            "nbi_scour_code": matched["scour_code"].to_numpy(object, na_value=""),
            "nbi_probability": matched["annual_probability"].to_numpy(np.float64),
            **{
                f"nbi_{name}": matched[name].to_numpy(object, na_value="")
                for name in ("assumed", "detour_flag")
            },
            "failure_cost": matched["failure_cost"].to_numpy(np.float64),
        }
        unplaced = np.isnan(site.given["latitude"]) | np.isnan(site.given["longitude"])
        for name in ("latitude", "longitude"):
            found[name] = np.where(unplaced, matched[name].to_numpy(np.float64)[site.pier], site.given[name])
    if "failure_cost" in site.given:
        typed = group_max(site.given["failure_cost"], site.bridge)[site.bridge[site.first_rows]]
        found["failure_cost"] = np.where(np.isnan(typed), found.get("failure_cost", np.nan), typed)
    return found


def _learned_contraction(site: Site, model: Any, rows: Groups, flow: Conditions) -> dict[str, Any]:
    """A trained model's contraction scour, in the flow at which the margin is taken."""
    from ..workbench.prediction import predict_contraction

    scour, in_domain = predict_contraction(
        model,
        approach_width=site.given["channel_width"][rows],
        contracted_width=site.given["opening_width"][rows],
        **{
            name: getattr(flow, name) for name in ("velocity", "depth", "d50", "sigma_g", "critical_velocity")
        },
    )
    return {"model_contraction_scour": scour, "model_contraction_in_domain": in_domain}


def _missing(site: Site, piers: Mapping[str, Any], too_far: Flags) -> Flags:
    def anywhere(records: Flags) -> Flags:
        return group_max(records, site.pier)

    dry = (site.base.velocity == 0) | (site.base.depth == 0)
    able = computable(site.given)
    worked_out = anywhere(able & ~dry) & group_min(able | dry, site.pier)
    guessed = anywhere(
        site.was_assumed("velocity") | site.was_assumed("depth") | np.isnan(site.given["width"])
    )
    # A figure typed only for a smaller flood says too little about the blank in the design flood.
    typed = ~np.isnan(numbers(site.records, "contraction_scour"))
    years = site.given["return_period"]
    designed = anywhere(years >= SHORTEST_DESIGN)[site.pier]
    size = np.where(designed, years, site.base.velocity * site.base.depth)
    stated = anywhere(typed & (size == group_max(size, site.pier)[site.pier]))
    lowering = site.on_rock(site.first_rows, np.nan_to_num(piers["degradation"]) + piers["contraction_scour"])
    # A bridge's own flood data make the largest derived flood its design flood.
    wanted = np.where(site.frequency.given, max(DESIGN_FLOODS.values()), 0) if site.quantiles else 0
    needs = {
        "foundation depth": np.isnan(piers["foundation_depth"]),
        "design flood": ~(piers["design_return_period"] >= wanted),
        "attack angle": anywhere(site.was_assumed("attack_angle")),
        "contraction scour": ~stated & ~worked_out,
        "degradation": np.isnan(piers["degradation"]),
        "footing geometry": anywhere(half_described(site.given, site.base, lowering[site.pier])),
        LOW_CHORD: deck_unplaced(site.given)[site.first_rows],
        FAR_FLOOD: too_far,
        "a flow that wets the pier": ~piers["stressed"],
        "its rejected rows": piers["rejected_records"] > 0,
        OUT_OF_RANGE: (~piers["envelope_in_domain"] | guessed) & (site.model.method == "published"),
        FULL_CONFIDENCE: np.full(len(stated), site.confidence < DEFAULT_CONFIDENCE),
    }
    return np.column_stack([needs[need] for need in NEEDS])


def decide(
    site: Site,
    decisions: Decisions,
    flood: Conditions,
    cells: dict[str, Floats],
    derived: DesignFloods | None,
    envelopes: Mapping[str, Any],
    scenarios: Sequence[str],
) -> dict[str, Any]:
    """The piers' `envelopes` with their decision variables, and any positions that the NBI supplies."""
    stated = decisions.assumptions
    found, cell = margins(site, flood, cells, derived)
    scenario, rows = np.divmod(cell, site.base.size)
    flow = flood.take(cell)
    piers = {
        **envelopes,
        **found,
        **{name: site.of_pier(name) for name in ("foundation_depth", "degradation", "rock_depth")},
        "basis_row": site.records["source_row"].to_numpy()[rows],
        "basis_scenario": np.array(scenarios, object)[scenario],
        **triggers(site),
        **_consequences(site, decisions),
    }
    too_far = np.zeros(len(cell), bool)
    if decisions.quantiles or {"return_period", "discharge"} <= set(site.given):
        floods, too_far = _hydraulics(site, stated["floods"]["longest_scaling"])
        piers |= floods
    if decisions.contraction_model is not None:
        piers |= _learned_contraction(site, decisions.contraction_model, rows, flow)
    piers["missing"] = _missing(site, piers, too_far)
    if "annual_probability" in piers:  # beyond its flumes, the published model's tail means nothing
        piers["annual_probability"][piers["missing"][:, NEEDS.index(OUT_OF_RANGE)]] = np.nan
    unknown = piers["missing"][:, NEEDS.index("contraction scour")] & (piers["contraction_scour"] == 0)
    piers["contraction_scour"] = np.where(unknown, np.nan, piers["contraction_scour"])
    piers |= judge(piers)
    return piers | weigh(piers, site.bridge[site.first_rows], stated["risk"]) | measures(piers, flow, stated)
