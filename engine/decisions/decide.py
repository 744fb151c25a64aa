"""Every decision that can be made within a block of whole bridges, each read from one curve."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from ...scenarios.design_floods import DESIGN_FLOODS
from ...scenarios.reach import CURVE_TOLERANCE
from ...sites.bridge_columns import ABUTMENT_STATEMENTS
from ...sites.conditions import Flags, Floats, Texts
from ...sites.flows import Flow
from ...sites.grouping import Groups, group_min
from ...sites.nbi import SCOUR_CRITICAL
from .curve import Curve, grid_beyond, trace
from .doubts import doubts
from .margins import Margins, Reading, Stress, margins
from .measures import NBI_STABLE, Case, Measures, armourable, exposed_share, lacks, measures
from .needs import needs
from .probability import (
    Probabilities,
    Record,
    critical_return_period,
    least_probabilities,
    probabilities,
    rarest_flood,
)
from .risk import Risk, risk, risk_index
from .settings import ContractionModel, Decisions
from .side_files import Consequences, consequences, year_built
from .site import Site
from .status import CRITICAL, INCOMPLETE, STATUSES, Findings, Judgement, Need, first_of, judge, urgency
from .stressed import gauged_rating
from .triggers import Crossings, Triggers, crossings, largest_flood, leading_ratings, triggers
from .what_if import WhatIf, what_if
from .workings import FloodTable, OtherForms, River, flood_table, other_forms, river

ASSESSED, ONE_ASSESSED, NOT_ASSESSED = "assessed", "only one assessed", "not assessed"

_TOTALS = ("total_scour_hec18", "margin_hec18", "governing_margin", "scour_elevation", "local_scour_hec18")
_FLOOD_TOTALS = (
    "flood_contraction",
    "flood_local_scour_hec18",
    "flood_total_scour_hec18",
    "flood_scour_elevation",
)

Part = TypeVar("Part", Margins, Triggers, FloodTable)


class Inputs(NamedTuple):
    """What the margins rest on, and what they lack."""

    scour_method_used: Texts
    foundation_depth: Floats
    critical_elevation: Floats
    degradation: Floats
    rock_depth: Floats
    missing: Flags  # (foundation, Need)
    worst_case_margin: Floats


class OfBridge(NamedTuple):
    bridge_status: Texts
    abutments: Texts


class Likelihood(NamedTuple):
    critical_return_period: Floats | None = None
    hydraulics: Texts | None = None


class LearnedContraction(NamedTuple):
    model_contraction_scour: Floats | None = None
    model_contraction_in_domain: Flags | None = None


class Figures(NamedTuple):
    """Each field of each part is the dataset's variable of that name. None means that the run has none."""

    margins: Margins
    triggers: Triggers
    inputs: Inputs
    judgement: Judgement
    bridge: OfBridge
    likelihood: Likelihood
    consequences: Consequences
    risk: Risk
    measures: Measures
    contraction: LearnedContraction
    forms: OtherForms
    floods: FloodTable
    river: River
    what_if: WhatIf


class Decided(NamedTuple):
    figures: Figures
    flood_flows: Flow  # those of `figures.floods`, foundation by foundation
    site: Site
    leading: Groups  # the rating that speaks for each foundation
    crossings: Crossings


def _likelihood(site: Site, triggered: Triggers) -> Likelihood:
    rating, bridge = gauged_rating(site), site.rows.bridge_of
    known = np.flatnonzero(site.frequency.known[bridge] & site.gauged)
    least, most = (
        site.flow_factor * site.frequency.of(bridge[known], years) for years in DESIGN_FLOODS.values()
    )
    lowest, highest = site.ratings.lowest[rating[known]], site.ratings.highest[rating[known]]
    cases = {
        "Manning scaling": lowest == highest,
        "records": (lowest <= least * 1.001) & (most <= highest * 1.001),
    }
    source = np.full(len(bridge), "", object)
    source[known] = first_of(cases, "records, then Manning scaling")
    years = critical_return_period(site, triggered)
    return Likelihood(years, source)


def _modelled(
    site: Site, curve: Curve, leading: Groups, read: Reading, decisions: Decisions
) -> Probabilities:
    own = site.foundations
    record = Record(
        year_built(site.rows, decisions), exposed_share(own, decisions.assumptions), armourable(own, read)
    )
    return probabilities(site, curve, leading, record, decisions)


def _learned_contraction(site: Site, model: ContractionModel, flow: Flow) -> LearnedContraction:
    """A trained model's contraction scour, in the governing flow."""
    c = site.scorer.conditions(site.foundations, flow)
    bed_and_flow = {
        name: getattr(c, name) for name in ("velocity", "depth", "d50", "sigma_g", "critical_velocity")
    }
    return LearnedContraction(
        *model(approach_width=flow.channel_width, contracted_width=flow.opening_width, **bed_and_flow)
    )


def _methods(site: Site, flow: Flow) -> Texts:
    """What gives each foundation's figures, in its governing `flow`."""
    cases = {
        "model and HEC-18": ~site.foundations.is_abutment,
        "design equation only: NCHRP 24-20": flow.by_nchrp > 0,
        "design equation only: HIRE": flow.by_hire > 0,
        "design equation only: Froehlich": flow.by_froehlich > 0,
    }
    return first_of(cases, "design equation only: no local scour")


def _of_bridge(site: Site, status: Texts) -> OfBridge:
    """A bridge has its worst foundation's status, and is `incomplete` at best until both abutments are seen to."""
    bridge, stated = site.rows.bridge_of, site.bridges.abutments
    count = np.bincount(bridge, site.foundations.is_abutment)
    cases = {ASSESSED: count >= 2, **{text: stated == at for at, text in enumerate(ABUTMENT_STATEMENTS)}}
    abutments = first_of({**cases, ONE_ASSESSED: count == 1}, NOT_ASSESSED)
    unseen = ~np.any(list(cases.values()), axis=0) | site.rows.bridge_damaged
    worst = np.minimum(
        group_min(urgency(status), bridge), np.where(unseen, STATUSES.index(INCOMPLETE), len(STATUSES))
    )
    return OfBridge(np.array(STATUSES, object)[worst][bridge], abutments[bridge])


def _judgement(
    site: Site, read: Reading, missing: Flags, code: Texts, learned: LearnedContraction
) -> Judgement:
    found, own = read.margins, site.foundations
    findings = Findings(
        measured=read.measured_governs,
        bound=(found.margin <= 0) & (read.counts | read.at_rest),
        by_stress=read.by_stress,
        equation=(found.margin_hec18 <= 0) & (read.counts | read.at_rest),
        coded_critical=np.isin(code, SCOUR_CRITICAL),
        coded_stable=np.isin(code, NBI_STABLE),
        unknown=np.isnan(own.foundation_depth),
        lacking=np.asarray(missing.any(axis=1)),
        stress=~(found.stress_margin > 0),
        modelled=~own.is_abutment,
    )
    ratio = site.floods.discharge / site.frequency.stated(site.rows.bridge, site.floods.years)
    off_curve = site.rows.anywhere((ratio > CURVE_TOLERANCE) | (ratio < 1 / CURVE_TOLERANCE))
    remarks = {"a row's return period and discharge do not fit the flood frequency curve": off_curve}
    if learned.model_contraction_scour is not None:
        extra = learned.model_contraction_scour - found.contraction_scour
        remarks["the trained contraction model would use up the margin"] = (found.margin > 0) & (
            extra >= found.margin
        )
    return judge(findings, remarks)


def _blanked(part: Part, blank: Flags, *names: str) -> Part:
    """With NaN, or no text, in these fields at the `blank` foundations."""
    if not blank.any():
        return part
    changed = {name: np.array(getattr(part, name)) for name in names}
    for values in changed.values():
        values[blank] = "" if values.dtype == object else np.nan
    return part._replace(**changed)


def decide(
    site: Site, decisions: Decisions, stress: Stress, driver: Texts, lacking: Mapping[Need, Flags]
) -> Decided:
    """`driver` is each envelope's, and `lacking` holds the needs that arise outside this layer."""
    own, reach, stated = site.foundations, site.reach, decisions.assumptions
    what_ifs = site.judged * max(decisions.what_if, default=1.0)
    farthest = np.fmax.reduce([largest_flood(site), rarest_flood(site), what_ifs, *reach.sizes])
    curve = trace(site, reach.sizes, grid_beyond(site, farthest))
    read = margins(site, curve, stress)
    found, flow = read.margins, curve.scour.flow.take(read.knot)
    leading, crossed = leading_ratings(site, curve), crossings(site, curve)
    triggered = triggers(site, leading, crossed)
    known = consequences(site.rows, decisions)

    worst_case, doubted = doubts(site, found.governing_margin)
    unlisted = {} if known.nbi_scour_code is None else {Need.NBI: known.nbi_scour_code == ""}
    sources = needs(site, read.lowering), doubted, lacking, unlisted
    none = np.zeros(own.size, bool)
    missing = np.column_stack([np.any([each.get(need, none) for each in sources], axis=0) for need in Need])

    # An abutment whose local scour cannot be worked out has no total, unless the bed's lowering alone fails it.
    blind = own.is_abutment & lacks(missing, Need.TOE_FLOW, Need.EMBANKMENT, Need.BLOCKED_FLOW)
    blind &= ~(curve.scour.design.local[read.knot] > 0) & ~(found.governing_margin <= 0)
    triggered = _blanked(triggered, blind, *(name for name in Triggers._fields if name != "largest_flood"))

    model = decisions.contraction_model
    learned = LearnedContraction() if model is None else _learned_contraction(site, model, flow)
    code = np.full(own.size, "", object) if known.nbi_scour_code is None else known.nbi_scour_code
    judgement = _judgement(site, read, missing, code, learned)
    whole = _of_bridge(site, judgement.status)
    unseen = (whole.abutments == NOT_ASSESSED) | (whole.abutments == ONE_ASSESSED)
    rated = site.rows.anywhere(~site.floods.stated)
    case = Case(own, site.rows.bridge_of, read, flow, judgement.status, missing, driver, code, unseen, rated)
    frequency = bool(decisions.quantiles) or {"return_period", "discharge"} <= set(site.rows.records)
    modelled = _modelled(site, curve, leading, read, decisions) if frequency else None
    for chance in modelled or ():  # beyond its flumes, the published model's tail means nothing
        chance[lacking.get(Need.IN_RANGE, none) | blind] = np.nan
    least = least_probabilities(site, decisions.horizon)
    index = risk_index(
        np.maximum(found.total_scour, found.total_scour_hec18), own.foundation_depth, stated["risk"]
    )
    index = np.where(blind, np.maximum(index, stated["plan"]["unknown_probability"]), index)
    critical = judgement.status == CRITICAL
    table, flood_flows = flood_table(site, curve, read.knot, triggered.largest_flood)

    unknown = (lacks(missing, Need.CONTRACTION) | blind) & (found.contraction_scour == 0)
    unmodelled = ("total_scour", "total_scour_expected", "margin", "local_scour")
    shown = found._replace(
        contraction_scour=np.where(unknown, np.nan, found.contraction_scour),
        **{name: np.where(own.is_abutment, np.nan, getattr(found, name)) for name in unmodelled},
    )
    figures = Figures(
        margins=_blanked(shown, blind, *_TOTALS, "stress_scour", "stress_margin"),
        triggers=triggered,
        inputs=Inputs(
            scour_method_used=_methods(site, flow),
            foundation_depth=np.array(own.foundation_depth),
            critical_elevation=own.bed_elevation - own.foundation_depth,
            degradation=np.array(own.degradation),
            rock_depth=np.array(own.rock_depth),
            missing=missing,
            worst_case_margin=np.where(blind, np.nan, worst_case),
        ),
        judgement=judgement,
        bridge=whole,
        likelihood=_likelihood(site, triggered) if frequency else Likelihood(),
        consequences=known,
        risk=risk(modelled, least, index, critical, known, site.rows.bridge_of, decisions),
        measures=measures(case, stated),
        contraction=learned,
        forms=other_forms(site, curve, read.knot),
        floods=_blanked(table, blind, *_FLOOD_TOTALS),
        river=river(site, frequency=frequency),
        what_if=what_if(site, curve, np.where(blind, np.nan, found.governing_margin), decisions.what_if),
    )
    return Decided(figures, flood_flows, site, leading, crossed)
