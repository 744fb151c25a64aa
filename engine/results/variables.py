"""Every variable of the result dataset: its dimensions, its quantity and its meaning."""

from dataclasses import dataclass

from ...physics.shapes import NOSES
from ...sites.conditions import BEDS, DEBRIS, PIER_TYPES


@dataclass(frozen=True)
class Variable:
    dims: tuple[str, ...]
    description: str
    dimension: str | None = None  # a key of sites.units, or "money"; None for text, flags and counts
    choices: tuple[str, ...] = ()  # what the codes 0, 1, ... stand for; -1 is unknown
    column: str | None = None  # a pier variable's name in piers.csv, where that is not its own
    tabled: bool = True  # False keeps a pier variable out of piers.csv


RECORD, CELL, PIER, REJECTED, PLAN = ("record",), ("record", "scenario"), ("pier",), ("rejected",), ("plan",)

# Inventory columns that the dataset holds as given, and their names there.
PASSED_ON = {
    "scour": "measured_scour",
    "d84": "d84",
    "return_period": "return_period",
    "latitude": "latitude",
    "longitude": "longitude",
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
    "bridge_id": Variable(PIER, "bridge"),
    "pier_id": Variable(PIER, "pier"),
    "status": Variable(PIER, "critical, unknown foundation, incomplete, watch or adequate"),
    "margin": Variable(PIER, "foundation depth less total scour", "length"),
    "margin_hec18": Variable(PIER, "foundation depth less total scour by HEC-18", "length"),
    "measure": Variable(PIER, "the action advised"),
    "envelope": Variable(PIER, "largest expected scour over records and scenarios", "length"),
    "envelope_upper": Variable(PIER, "largest upper bound over records and scenarios", "length"),
    "envelope_hec18": Variable(
        PIER, "largest HEC-18 scour over records and scenarios", "length", column="hec18"
    ),
    "governing_scenario": Variable(PIER, "mildest scenario that gives the envelope"),
    "driver": Variable(PIER, "what adds more scour: peak flow, duration or both"),
    "envelope_in_domain": Variable(PIER, "every wet record and scenario is in domain", column="in_domain"),
    "pier_assumed": Variable(("pier", "input"), "the input was filled in for some record", column="assumed"),
    "reason": Variable(PIER, "why the pier has its status"),
    "missing": Variable(("pier", "need"), "the pier cannot be cleared without this"),
    "disagreement": Variable(PIER, "where the bound, HEC-18 and the NBI differ"),
    "foundation_depth": Variable(PIER, "scour at which the foundation becomes unstable", "length"),
    "total_scour": Variable(PIER, "degradation, contraction and the bound on local scour, to rock", "length"),
    "total_scour_hec18": Variable(PIER, "total scour with HEC-18's local scour", "length"),
    "basis": Variable(PIER, "what the margin is taken at"),
    "basis_hec18": Variable(PIER, "what HEC-18's margin is taken at"),
    "basis_row": Variable(PIER, "inventory row that the margin is taken at"),
    "basis_scenario": Variable(PIER, "scenario that the margin is taken at", tabled=False),
    "degradation": Variable(PIER, "long-term lowering of the bed", "length"),
    "contraction_scour": Variable(PIER, "contraction or pressure-flow scour in total_scour", "length"),
    "model_contraction_scour": Variable(PIER, "contraction scour by the trained model", "length"),
    "model_contraction_in_domain": Variable(PIER, "the opening is like those that the model was trained on"),
    "local_scour": Variable(PIER, "local scour in total_scour, with any exposed footing", "length"),
    "rock_depth": Variable(PIER, "depth to rock that does not erode", "length"),
    "total_scour_expected": Variable(PIER, "total scour with the expected local scour", "length"),
    "stress_scour": Variable(PIER, "total scour under the worst scenario", "length", tabled=False),
    "stress_margin": Variable(PIER, "foundation depth less total scour under the worst scenario", "length"),
    "trigger_velocity": Variable(PIER, "velocity at which the margin reaches zero", "velocity"),
    "trigger_depth": Variable(PIER, "flow depth at which the margin reaches zero", "length"),
    "trigger_discharge": Variable(PIER, "discharge at which the margin reaches zero", "discharge"),
    "trigger_by": Variable(PIER, "bound, HEC-18, already reached or not reached"),
    "annual_probability": Variable(PIER, "chance of undermining in a year", "number"),
    "hydraulics": Variable(PIER, "where the velocity and depth of each flood come from"),
    "in_nbi": Variable(PIER, "the bridge was found in the NBI file"),
    "nbi_scour_code": Variable(PIER, "the bridge's NBI item 113"),
    "nbi_assumed": Variable(PIER, "what the cost of failure takes in place of NBI items", tabled=False),
    "nbi_detour_flag": Variable(PIER, "the NBI's detour is a code, not a distance", tabled=False),
    "failure_cost": Variable(PIER, "cost of the bridge's failure", "money"),
    "expected_annual_loss": Variable(PIER, "the pier's share of its bridge's expected loss a year", "money"),
    "loss_basis": Variable(PIER, "where the probability in expected_annual_loss comes from"),
    "risk": Variable(PIER, "likelihood of undermining times the cost of failure", "number"),
    "risk_basis": Variable(PIER, "dollars a year, or an index and why"),
    "measure_cost": Variable(PIER, "cost of the action advised, without the bridge's mobilisation", "money"),
    "action_cost": Variable(
        ("pier", "action"), "cost of each action that suits the pier", "money", tabled=False
    ),
    "riprap_d50": Variable(PIER, "median stone of the riprap class", "length"),
    "riprap_extent": Variable(PIER, "reach of the riprap from each face", "length"),
    "riprap_thickness": Variable(PIER, "thickness of the riprap", "length"),
    "peak_gain": Variable(PIER, "scour that a higher peak adds", "length"),
    "duration_gain": Variable(PIER, "scour that a longer flood adds", "length"),
    "stressed": Variable(PIER, "some scenario wets the pier"),
    "deepest_measured": Variable(PIER, "deepest measured scour", "length", column="measured_scour"),
    "measured_above_bound": Variable(PIER, "measured scour is deeper than envelope_upper"),
    "governing_row": Variable(PIER, "inventory row that gives the envelope"),
    "rejected_records": Variable(
        PIER, "rows of this pier that were rejected, and are missing from its envelope"
    ),
    "bridge_rejected_records": Variable(PIER, "rows of the pier's bridge that were rejected", tabled=False),
    "plan_pier": Variable(PLAN, "position of the pier along the pier dimension"),
    "plan_measure": Variable(PLAN, "the action funded"),
    "plan_cost": Variable(PLAN, "cost of the action, with its mobilisation", "money"),
    "plan_risk_removed": Variable(PLAN, "the action's share of the risk removed at its bridge", "number"),
    "plan_mobilisation": Variable(PLAN, "the part of the cost that the bridge pays once", "money"),
    "rejected_source_row": Variable(REJECTED, "row in the inventory"),
    "rejected_column": Variable(REJECTED, "column at fault"),
    "rejected_value": Variable(REJECTED, "the cell's text"),
    "rejected_reason": Variable(REJECTED, "why the row cannot be used"),
}
