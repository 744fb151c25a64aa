"""What can be done for each foundation, and what it costs."""

from typing import NamedTuple

import numpy as np

from ...physics import riprap
from ...physics.abutments import SPILL_THROUGH
from ...sites.bridge_columns import COUNTERMEASURES
from ...sites.conditions import Flags, Floats, Texts
from ...sites.flows import Flow
from ...sites.foundations import Foundations
from ...sites.grouping import Groups, group_max
from ...sites.nbi import SCOUR_CRITICAL
from ...sites.units import FOOT
from ..assumptions import Assumptions
from .margins import Reading
from .side_files import SCOUR_SEEN
from .status import CRITICAL, INCOMPLETE, WATCH, Need

NBI_STABLE = ("4", "5", "7", "8", "9")
# A critical foundation is advised the first of these that suits it.
CONSTRUCTION = ("flow training", "riprap", "guide bank", "cut-off", "underpinning")
MONITORING = ("quick-trigger monitoring", "long-term monitoring")
MEASURES = (*CONSTRUCTION, *MONITORING)
# The gaps that each investigation fills. The others are mended at the desk.
_FILLS = {
    "foundation testing": (Need.FOUNDATION_DEPTH, Need.FOOTING, Need.PILES),
    "hydraulic study": (
        *(Need.DESIGN_FLOOD, Need.CHECK_FLOOD, Need.CONTRACTION, Need.MEAN_DEPTHS, Need.TOE_FLOW),
        *(Need.EMBANKMENT, Need.UNIT_DISCHARGES, Need.BLOCKED_FLOW, Need.OWN_FLOWS, Need.FAR_FLOOD),
        *(Need.SOUND_HYDRAULICS, Need.STUDIED_FLOW, Need.WETTING_FLOW, Need.CHANNEL, Need.CHECK_ROW),
    ),
    "channel survey": (
        *(Need.DEGRADATION, Need.CHANNEL_STABILITY, Need.BED_ELEVATION, Need.DUNES, Need.LOW_CHORD),
        *(Need.MEASURED_SCOUR, Need.ONE_DATUM, Need.STATION),
    ),
    "site visit": (
        *(Need.ATTACK_ANGLE, Need.DEBRIS, Need.BED, Need.MEASURED_PIERS, Need.DECK_THICKNESS),
        Need.EMBANKMENT_ANGLE,
    ),
}
RE_EVALUATION, ABUTMENT_ASSESSMENT = "re-evaluation", "abutment assessment"
INVESTIGATIONS = (*_FILLS, RE_EVALUATION, ABUTMENT_ASSESSMENT)
ACTIONS = (*MEASURES, *INVESTIGATIONS)

# The measures that each existing countermeasure makes needless. Protection of no known design may be built anew.
_IN_PLACE = {
    "monitoring": MONITORING,
    "flow training": ("flow training",),
    "guide bank": ("flow training",),
    "cut-off": ("flow training", "riprap", "cut-off"),
    "designed riprap": ("flow training", "riprap"),
    "designed guide bank": ("flow training", "guide bank"),
}
_INCH = FOOT / 12


class Case(NamedTuple):
    """What the choice of an action rests on, for each foundation."""

    foundations: Foundations
    bridge: Groups
    read: Reading
    flow: Flow  # the governing one
    status: Texts
    missing: Flags  # (foundation, Need)
    driver: Texts
    nbi_scour_code: Texts
    lacks_abutments: Flags
    rated: Flags  # a hydraulic model has traced its rating


class Measures(NamedTuple):
    measure: Texts
    measure_cost: Floats
    action_cost: Floats  # (foundation, action)
    riprap_d50: Floats
    riprap_extent: Floats
    riprap_thickness: Floats


def rates(assumptions: Assumptions, action: str) -> dict[str, float]:
    return assumptions["measures" if action in MEASURES else "investigations"][
        action.replace("-", " ").replace(" ", "_")
    ]


def _has(own: Foundations, countermeasure: str) -> Flags:
    return own.countermeasure == COUNTERMEASURES.index(countermeasure)


def armourable(own: Foundations, read: Reading) -> Flags:
    """Armour cannot hold up a bed that sinks across the river, or refill an undermined footing."""
    return ~(np.fmax(read.lowering + np.nan_to_num(own.scour), own.surveyed_scour) >= own.foundation_depth)


def exposed_share(own: Foundations, assumptions: Assumptions) -> Floats:
    """The share of the hazard that existing protection leaves. An abutment's scour has had its credit already."""
    protected = _has(own, "designed riprap") & ~own.is_abutment
    return np.where(protected, 1 - rates(assumptions, "riprap")["effectiveness"], 1.0)


def _riprap(case: Case, assumptions: Assumptions) -> tuple[dict[str, Floats], Floats]:
    """The smallest standard class that HEC-23 allows, its layer and its area. NaN where no class is large enough."""
    own, flow, stated = case.foundations, case.flow, assumptions["riprap"]
    classes = np.sort(stated["class_d50_in"]) * _INCH

    def standard(size: Floats) -> Floats:
        return np.append(classes, np.nan)[np.searchsorted(classes, size)]

    stone = standard(riprap.riprap_size(case.read.fastest, own.nose, stated["velocity_scaling"]))
    extent = riprap.EXTENT * np.maximum(own.width, own.width_normal)
    thickness = riprap.riprap_thickness(stone, case.read.lowering)
    area = riprap.riprap_area(own.width, own.length, own.width_normal)
    if len(at := np.flatnonzero(own.is_abutment)):
        depth = np.maximum(flow.depth[at], FOOT)
        velocity = np.fmax(case.read.fastest[at], flow.opening_unit_discharge[at] / depth)
        stone[at] = standard(
            riprap.abutment_riprap_size(velocity, depth, own.abutment_shape[at] == SPILL_THROUGH)
        )
        extent[at], thickness[at] = riprap.apron_extent(depth), riprap.ABUTMENT_LAYERS * stone[at]
        area[at] = assumptions["plan"]["abutment_toe_m"] * (extent[at] + riprap.slope_length(depth))
    thickness = thickness * stated["underwater_thickness_factor"]
    return {"riprap_d50": stone, "riprap_extent": extent, "riprap_thickness": thickness}, area


def lacks(missing: Flags, *needs: Need) -> Flags:
    return np.asarray(missing[:, [list(Need).index(need) for need in needs]].any(axis=1))


def _suits(case: Case, total: Floats, thickness: Floats, assumptions: Assumptions) -> dict[str, Flags]:
    own, read, code, limits = case.foundations, case.read, case.nbi_scour_code, assumptions["plan"]
    critical, watch, unknown = case.status == CRITICAL, case.status == WATCH, np.isnan(own.foundation_depth)
    duration = (case.driver == "duration") | (case.driver == "both")
    peak, pier, holds = case.driver != "duration", ~own.is_abutment, armourable(own, read)
    calculated = critical & (read.margins.governing_margin <= 0)
    # A calculation may be disputed, or rest on too little to design from. A margin that is gone at rest may not.
    certain = calculated & (read.at_rest | read.measured_governs)
    explained = group_max(calculated | unknown, case.bridge)[case.bridge]
    disputed = (calculated & ~certain & np.isin(code, NBI_STABLE)) | (
        np.isin(code, SCOUR_CRITICAL) & ~explained
    )
    designable = ~lacks(case.missing, Need.DESIGN_FLOOD, Need.STUDIED_FLOW) & ~disputed
    failing = certain | (calculated & designable)
    slight = total <= limits["flow_training_reach"] * own.foundation_depth
    # The layer is dug in, flush with the bed, and digging it must not undermine the foundation.
    layable = thickness <= np.minimum(own.foundation_depth, assumptions["riprap"]["thickest_m"])
    drivable = (own.d50 * 1000 <= limits["coarsest_for_piling_mm"]) & (total <= limits["deepest_cut_off_m"])
    wide = case.flow.embankment_length >= limits["guide_bank_embankment_m"]
    armour = holds & designable & (calculated | watch)
    watched = calculated | watch | np.isin(code, SCOUR_SEEN)
    suits = {
        "flow training": armour & pier & peak & (watch | slight),
        "riprap": armour & (calculated | duration | ~pier) & layable,
        "guide bank": armour & ~pier & wide & ~np.isnan(thickness),
        "cut-off": armour & calculated & (duration | ~layable) & drivable,
        "underpinning": failing,
        "quick-trigger monitoring": watched & peak,
        "long-term monitoring": watched & duration,
        **{
            action: lacks(case.missing, *needs) & (critical | (case.status == INCOMPLETE)) & ~unknown
            for action, needs in _FILLS.items()
        },
        RE_EVALUATION: disputed,
        ABUTMENT_ASSESSMENT: case.lacks_abutments,
    }
    suits["foundation testing"] |= unknown
    # With a model in hand, a missing flood needs only its discharge.
    beyond_floods = set(_FILLS["hydraulic study"]) - {Need.DESIGN_FLOOD, Need.CHECK_FLOOD}
    suits["hydraulic study"] &= ~case.rated | lacks(case.missing, *beyond_floods)
    for existing, needless in _IN_PLACE.items():
        suits |= {action: suits[action] & ~_has(own, existing) for action in needless}
    return suits


def measures(case: Case, assumptions: Assumptions) -> Measures:
    """The actions that suit each foundation with their costs, the one advised, and the size of its riprap."""
    own, margins, stated = case.foundations, case.read.margins, assumptions["plan"]
    total = np.maximum(margins.total_scour, margins.total_scour_hec18)
    layer, apron = _riprap(case, assumptions)
    suits = _suits(case, total, layer["riprap_thickness"], assumptions)
    around = np.where(own.is_abutment, stated["abutment_toe_m"], 2 * (own.width + own.length))
    sizes = {
        "riprap": ("cost_per_m3", apron * layer["riprap_thickness"]),
        "cut-off": ("cost_per_m2", around * total),
        "underpinning": (
            "cost_per_m2",
            np.where(own.is_abutment, stated["abutment_area_m2"], own.width * own.length),
        ),
    }
    cost = np.empty((own.size, len(ACTIONS)))
    for at, action in enumerate(ACTIONS):
        price, (rate, size) = rates(assumptions, action), sizes.get(action, ("cost", 0.0))
        estimate = np.ceil(np.round(price["cost"] + price[rate] * size, 2) / 100) * 100
        cost[:, at] = np.where(suits[action], estimate, np.nan)
    # What must be learned before anything is built comes before monitoring. The abutments are the bridge's affair.
    order = np.array([ACTIONS.index(name) for name in (*CONSTRUCTION, RE_EVALUATION, *_FILLS, *MONITORING)])
    advisable = ~np.isnan(cost[:, order])
    advisable[case.status == WATCH, : len(CONSTRUCTION)] = False
    advised, some = order[advisable.argmax(axis=1)], advisable.any(axis=1)
    return Measures(
        measure=np.array([*ACTIONS, ""], object)[np.where(some, advised, -1)],
        measure_cost=np.where(some, cost[np.arange(own.size), advised], np.nan),
        action_cost=cost,
        **{name: np.where(suits["riprap"], values, np.nan) for name, values in layer.items()},
    )
