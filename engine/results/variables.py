"""Every variable of the result dataset: its dimensions, its quantity and its meaning."""

from dataclasses import dataclass

from ...physics.shapes import NOSES
from ...sites.conditions import BEDS, DEBRIS, PIER_TYPES
from ...sites.flows import Flow
from ...sites.foundations import Foundations
from ...sites.inventory import INVENTORY_COLUMNS


@dataclass(frozen=True)
class Variable:
    dims: tuple[str, ...]
    description: str
    dimension: str | None = None  # a key of sites.units, or "money"; None for text, flags and counts
    choices: tuple[str, ...] = ()  # what the codes 0, 1, ... stand for; -1 is unknown
    column: str | None = None  # a pier variable's name in piers.csv, where that is not its own
    tabled: bool = True  # False keeps a pier variable out of piers.csv


RECORD, CELL, PIER, REJECTED, PLAN = ("record",), ("record", "scenario"), ("pier",), ("rejected",), ("plan",)

FLOOD, UNASSESSED = ("pier", "flood"), ("unassessed",)

# What the fields of `Foundations` and `Flow` are, where no inventory column has the name.
_DERIVED = {
    "migration": ("length", "drop to the thalweg, where the channel is taken to move to the pier"),
    "surveyed_scour": ("length", "how far below today's bed a cross-section has found it"),
    "deepest_surveyed": ("length", "the same, anywhere across the river"),
    "k1": ("number", "HEC-18's factor for the nose"),
    "k2": ("number", "HEC-18's factor for the skew"),
    "water_offset": ("length", "elevation of the water surface less the depth"),
    "raft_share": ("number", "thickness of a surveyed raft over the depth"),
    "deck_depth": ("length", "depth of the water upstream above the mean bed"),
    "by_nchrp": ("number", "above 0 where NCHRP 24-20 applies"),
    "by_length": ("number", "above 0 where the embankment's length chooses between HIRE and Froehlich"),
    "by_hire": ("number", "above 0 where HIRE applies"),
    "by_froehlich": ("number", "above 0 where Froehlich's abutment equation applies"),
}


def _inputs(prefix: str, names: list[str], dims: tuple[str, ...]) -> dict[str, Variable]:
    """A variable for each field from which the sheet works out its equations again."""
    known = {
        each.name: (each.dimension if each.numeric else "number", each.help) for each in INVENTORY_COLUMNS
    } | _DERIVED
    return {
        f"{prefix}_{name}": Variable(dims, known[name][1], known[name][0], tabled=False) for name in names
    }


# The pier variables stand in the order of the columns of piers.csv.
VARIABLES = {
    "pier_index": Variable(RECORD, "position of the record's pier along the pier dimension"),
    "source_row": Variable(RECORD, "row in the inventory"),
    "width": Variable(RECORD, "pier width", "length"),
    "width_normal": Variable(RECORD, "pier width projected on the flow", "length"),
    "length": Variable(RECORD, "pier length", "length"),
    "attack_angle": Variable(RECORD, "angle between the flow and the pier", "angle"),
    "nose": Variable(RECORD, "nose shape", choices=NOSES),
    "pier_type": Variable(RECORD, "single pier or group of piles", choices=PIER_TYPES),
    "debris": Variable(RECORD, "debris on the pier", choices=DEBRIS),
    "bed": Variable(RECORD, "bed material", choices=BEDS),
    "d50": Variable(RECORD, "median grain size", "grain"),
    "d84": Variable(RECORD, "grain size that 84% of the bed passes, as given", "grain"),
    "sigma_g": Variable(RECORD, "geometric standard deviation of the grain sizes", "number"),
    "return_period": Variable(RECORD, "return period of the record's flow, as given", "years"),
    "measured_scour": Variable(RECORD, "measured scour, as given", "length"),
    "latitude": Variable(RECORD, "latitude, as given", "angle"),
    "longitude": Variable(RECORD, "longitude, as given", "angle"),
    "assumed": Variable(("record", "input"), "the input was filled in"),
    "velocity": Variable(CELL, "approach velocity", "velocity"),
    "depth": Variable(CELL, "approach depth", "length"),
    "critical_velocity": Variable(CELL, "velocity at which the bed moves", "velocity"),
    "duration": Variable(CELL, "duration of the flow", "time"),
    "scenario_d50": Variable(CELL, "median grain size under stress", "grain"),
    "scenario_sigma_g": Variable(CELL, "gradation under stress", "number"),
    "scour": Variable(CELL, "expected local scour", "length"),
    "scour_upper": Variable(CELL, "upper bound of local scour", "length"),
    "in_domain": Variable(CELL, "every input lies within the model's training range"),
    "applies": Variable(
        CELL, "false where a design flood is unknown, and its cell only repeats the baseline"
    ),
    "member_scour": Variable((*CELL, "member"), "local scour by each member of the ensemble", "length"),
    "equation_scour": Variable((*CELL, "equation"), "local scour by each published equation", "length"),
    # Who, and the answer.
    "bridge_id": Variable(PIER, "bridge"),
    "pier_id": Variable(PIER, "pier or abutment"),
    "kind": Variable(PIER, "pier or abutment"),
    "status": Variable(PIER, "critical, unknown foundation, incomplete, watch or adequate"),
    "governing_margin": Variable(PIER, "the lesser of margin and margin_hec18", "length"),
    "reason": Variable(PIER, "why the foundation has its status"),
    "missing": Variable(("pier", "need"), "the foundation cannot be cleared without this"),
    "measure": Variable(PIER, "the action advised"),
    # Scour in the stated floods, against the foundation.
    "scour_elevation": Variable(PIER, "elevation of the deeper total scour", "length"),
    "critical_elevation": Variable(PIER, "elevation at which the foundation becomes unstable", "length"),
    "datum": Variable(PIER, "vertical datum of the elevations"),
    "foundation_depth": Variable(PIER, "scour at which the foundation becomes unstable", "length"),
    "total_scour_hec18": Variable(PIER, "total scour by HEC-18's equations", "length"),
    "margin_hec18": Variable(PIER, "foundation depth less total scour by HEC-18", "length"),
    "total_scour": Variable(PIER, "total scour with the model's bound; blank at an abutment", "length"),
    "margin": Variable(PIER, "foundation depth less total scour with the bound", "length"),
    "total_scour_expected": Variable(PIER, "total scour with the model's estimate", "length"),
    "scour_method_used": Variable(PIER, "the model and HEC-18, or a design equation alone", column="method"),
    "degradation": Variable(PIER, "long-term lowering of the bed", "length"),
    "contraction_scour": Variable(PIER, "contraction or pressure-flow scour in total_scour", "length"),
    "local_scour": Variable(PIER, "local scour in total_scour, with any exposed footing", "length"),
    "local_scour_hec18": Variable(PIER, "local scour in total_scour_hec18", "length"),
    "rock_depth": Variable(PIER, "depth to rock that does not erode", "length"),
    "basis": Variable(PIER, "what the margin is taken at"),
    "basis_hec18": Variable(PIER, "what HEC-18's margin is taken at"),
    "basis_row": Variable(PIER, "inventory row that the margin is taken at"),
    "basis_scenario": Variable(PIER, "scenario that the margin is taken at", tabled=False),
    "worst_case_margin": Variable(PIER, "governing margin with every unknown input at its worst", "length"),
    "stress_scour": Variable(PIER, "total scour under the worst scenario", "length", tabled=False),
    "stress_margin": Variable(PIER, "foundation depth less total scour under the worst scenario", "length"),
    "disagreement": Variable(PIER, "where the bound, HEC-18 and the NBI differ"),
    "caution": Variable(PIER, "inputs that cannot all be right"),
    "hydraulics_warning": Variable(PIER, "warnings on the foundation's rows"),
    "hydraulics_note": Variable(PIER, "how the rows' hydraulics were found", tabled=False),
    "bridge_status": Variable(PIER, "status of the whole bridge", tabled=False),
    "abutments": Variable(
        PIER, "whether the bridge's abutments are assessed, on rock or protected", tabled=False
    ),
    # When to close.
    "trigger_discharge": Variable(PIER, "discharge at which the governing margin reaches zero", "discharge"),
    "trigger_elevation": Variable(PIER, "water surface at which it reaches zero", "length"),
    "trigger_depth": Variable(PIER, "flow depth at which it reaches zero", "length"),
    "trigger_velocity": Variable(PIER, "velocity at which it reaches zero", "velocity"),
    "trigger_by": Variable(PIER, "bound, HEC-18, already reached or not reached"),
    "largest_flood": Variable(PIER, "discharge beyond which no trigger is sought", "discharge", tabled=False),
    # Risk, and what to do.
    "annual_probability": Variable(
        PIER, "chance of undermining next year, given that it has stood", "number"
    ),
    "lifetime_probability": Variable(PIER, "chance of undermining within the horizon", "number"),
    "critical_return_period": Variable(
        PIER, "return period of the trigger, in years; at most 10,000", "number"
    ),
    "hydraulics": Variable(PIER, "where the velocity and depth of each flood come from"),
    "in_nbi": Variable(PIER, "the bridge was found in the NBI file"),
    "nbi_scour_code": Variable(PIER, "the bridge's NBI item 113"),
    "nbi_assumed": Variable(PIER, "what the cost of failure takes in place of NBI items", tabled=False),
    "nbi_detour_flag": Variable(PIER, "the NBI's detour is a code, not a distance", tabled=False),
    "failure_cost": Variable(PIER, "cost of the bridge's failure", "money"),
    "expected_annual_loss": Variable(PIER, "the pier's share of its bridge's expected loss a year", "money"),
    "loss_basis": Variable(PIER, "where the probability in expected_annual_loss comes from"),
    "risk": Variable(PIER, "likelihood of undermining times the cost of failure", "number"),
    "lifetime_risk": Variable(PIER, "present value of the loss expected within the horizon", "number"),
    "risk_basis": Variable(PIER, "dollars a year, or an index and why"),
    "measure_cost": Variable(PIER, "cost of the action advised, without the bridge's mobilisation", "money"),
    "action_cost": Variable(
        ("pier", "action"), "cost of each action that suits the pier", "money", tabled=False
    ),
    "riprap_d50": Variable(PIER, "median stone of the riprap class", "length"),
    "riprap_extent": Variable(PIER, "reach of the riprap from each face", "length"),
    "riprap_thickness": Variable(PIER, "thickness of the riprap", "length"),
    # Local scour under stress.
    "envelope": Variable(
        PIER,
        "largest expected scour over records and scenarios; at an abutment, by its design equation",
        "length",
    ),
    "envelope_upper": Variable(PIER, "largest upper bound over records and scenarios", "length"),
    "envelope_hec18": Variable(
        PIER, "largest HEC-18 scour over records and scenarios", "length", column="hec18"
    ),
    "governing_scenario": Variable(PIER, "mildest scenario that gives the envelope"),
    "governing_row": Variable(PIER, "inventory row that gives the envelope"),
    "driver": Variable(PIER, "what adds more scour: peak flow, duration or both"),
    "peak_gain": Variable(PIER, "scour that a higher peak adds", "length"),
    "duration_gain": Variable(PIER, "scour that a longer flood adds", "length"),
    "stressed": Variable(PIER, "some scenario wets the pier"),
    "envelope_in_domain": Variable(PIER, "every wet record and scenario is in domain", column="in_domain"),
    # What was measured, and other methods.
    "deepest_measured": Variable(PIER, "deepest measured scour", "length", column="measured_scour"),
    "measured_above_bound": Variable(
        PIER, "measured scour is deeper than the bound was before it was counted"
    ),
    "envelope_before_history": Variable(
        PIER, "envelope before the site's measurements were counted", "length"
    ),
    "envelope_upper_before_history": Variable(PIER, "envelope_upper before they were counted", "length"),
    "history_measurements": Variable(PIER, "measurements at this pier that moved the figures"),
    "history_floods": Variable(
        PIER, "dates on which they could see the whole hole, and so may lower the figures"
    ),
    "history_neighbours": Variable(PIER, "measurements at the bridge's other piers"),
    "history_shift": Variable(PIER, "shift of the estimate, in spreads", "number", tabled=False),
    "history_stretch": Variable(PIER, "factor on the spread", "number", tabled=False),
    "hec18_coarse_bed": Variable(PIER, "local scour by HEC-18's coarse-bed form, where it applies", "length"),
    "hec18_wide_pier": Variable(
        PIER, "local scour with HEC-18's wide-pier factor, where it applies", "length"
    ),
    "hec18_cohesive": Variable(PIER, "local scour by HEC-18's cohesive form, where it applies", "length"),
    "model_contraction_scour": Variable(PIER, "contraction scour by the trained model", "length"),
    "model_contraction_in_domain": Variable(PIER, "the opening is like those that the model was trained on"),
    # What the figures leave out.
    "flow_estimated": Variable(
        PIER, "the velocity and depth are estimated from the pier's width and drainage area"
    ),
    "pier_assumed": Variable(("pier", "input"), "the input was filled in for some record", column="assumed"),
    "rejected_records": Variable(
        PIER, "rows of this pier that were rejected, and are missing from its envelope"
    ),
    "bridge_rejected_records": Variable(PIER, "rows of the pier's bridge that were rejected", tabled=False),
    # For the sheet and the flood watch.
    **_inputs("given", Foundations.names(), PIER),
    **_inputs("flow", Flow.names(), FLOOD),
    "flood_return_period": Variable(FLOOD, "return period of the flood", "years", tabled=False),
    "flood_stands_in": Variable(FLOOD, "no check flood was given, and this flow stands in", tabled=False),
    "flood_row": Variable(FLOOD, "inventory row that the flow rests on; 0 with no such flood", tabled=False),
    "flood_contraction": Variable(FLOOD, "contraction or pressure-flow scour", "length", tabled=False),
    "flood_local_scour_hec18": Variable(FLOOD, "local scour by HEC-18", "length", tabled=False),
    "flood_total_scour_hec18": Variable(FLOOD, "total scour by HEC-18", "length", tabled=False),
    "flood_total_scour": Variable(FLOOD, "total scour with the model's bound", "length", tabled=False),
    "flood_scour_elevation": Variable(FLOOD, "elevation of the deeper total", "length", tabled=False),
    "frequency_discharge": Variable(
        ("pier", "period"), "flood of each return period", "discharge", tabled=False
    ),
    "rating_discharge": Variable(
        ("pier", "rating_step"), "discharge along the rating", "discharge", tabled=False
    ),
    "rating_elevation": Variable(
        ("pier", "rating_step"), "water surface along the rating", "length", tabled=False
    ),
    "what_if_margin": Variable(
        ("pier", "what_if"), "governing margin with floods larger by each factor", "length", tabled=False
    ),
    "unassessed_bridge_id": Variable(UNASSESSED, "a bridge that has no usable row"),
    "unassessed_status": Variable(UNASSESSED, "critical, unknown foundation or incomplete"),
    "unassessed_evidence": Variable(UNASSESSED, "inventory only, or every row rejected"),
    "unassessed_nbi_scour_code": Variable(UNASSESSED, "NBI item 113"),
    "unassessed_failure_cost": Variable(UNASSESSED, "cost of the bridge's failure", "money"),
    "unassessed_annual_probability": Variable(
        UNASSESSED, "chance of failure in a year, by its NBI ratings", "number"
    ),
    "unassessed_latitude": Variable(UNASSESSED, "latitude", "angle"),
    "unassessed_longitude": Variable(UNASSESSED, "longitude", "angle"),
    "plan_pier": Variable(PLAN, "position of the pier along the pier dimension"),
    "plan_measure": Variable(PLAN, "the action funded"),
    "plan_cost": Variable(PLAN, "cost of the action, with its mobilisation", "money"),
    "plan_risk_removed": Variable(PLAN, "the action's share of the risk removed at its bridge", "number"),
    "plan_benefit": Variable(PLAN, "the action's share of the lifetime risk removed at its bridge", "number"),
    "plan_mobilisation": Variable(PLAN, "the part of the cost that the bridge pays once", "money"),
    "rejected_source_row": Variable(REJECTED, "row in the inventory"),
    "rejected_column": Variable(REJECTED, "column at fault"),
    "rejected_value": Variable(REJECTED, "the cell's text"),
    "rejected_reason": Variable(REJECTED, "why it cannot be used"),
    "rejected_bridge_id": Variable(REJECTED, "the row's bridge"),
    "rejected_pier_id": Variable(REJECTED, "the row's pier or abutment"),
    "rejected_left_out": Variable(REJECTED, "row, or cell if the rest of the row is used"),
}
