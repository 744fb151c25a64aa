"""Every variable of the result dataset: its dimensions, its quantity and its meaning."""

from dataclasses import dataclass

from ..physics.shapes import NOSES
from ..sites.conditions import BEDS, DEBRIS, PIER_TYPES


@dataclass(frozen=True)
class Variable:
    dims: tuple[str, ...]
    description: str
    dimension: str | None = None  # a key of sites.units; None for text, flags and counts
    choices: tuple[str, ...] = ()  # what the codes 0, 1, ... stand for; -1 is unknown
    column: str | None = None  # a pier variable's name in piers.csv, where that is not its own


RECORD, CELL, PIER, REJECTED = ("record",), ("record", "scenario"), ("pier",), ("rejected",)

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
    "member_scour": Variable((*CELL, "member"), "local scour by each member of the ensemble", "length"),
    "equation_scour": Variable((*CELL, "equation"), "local scour by each published equation", "length"),
    "bridge_id": Variable(PIER, "bridge"),
    "pier_id": Variable(PIER, "pier"),
    "envelope": Variable(PIER, "largest expected scour over records and scenarios", "length"),
    "envelope_upper": Variable(PIER, "largest upper bound over records and scenarios", "length"),
    "envelope_hec18": Variable(
        PIER, "largest HEC-18 scour over records and scenarios", "length", column="hec18"
    ),
    "governing_scenario": Variable(PIER, "mildest scenario that gives the envelope"),
    "driver": Variable(PIER, "what adds more scour: peak flow, duration or both"),
    "envelope_in_domain": Variable(PIER, "every wet record and scenario is in domain", column="in_domain"),
    "pier_assumed": Variable(("pier", "input"), "the input was filled in for some record", column="assumed"),
    "peak_gain": Variable(PIER, "scour that a higher peak adds", "length"),
    "duration_gain": Variable(PIER, "scour that a longer flood adds", "length"),
    "stressed": Variable(PIER, "some scenario wets the pier"),
    "deepest_measured": Variable(PIER, "deepest measured scour", "length", column="measured_scour"),
    "measured_above_bound": Variable(PIER, "measured scour is deeper than envelope_upper"),
    "governing_row": Variable(PIER, "inventory row that gives the envelope"),
    "rejected_records": Variable(
        PIER, "rows of this pier that were rejected, and are missing from its envelope"
    ),
    "rejected_source_row": Variable(REJECTED, "row in the inventory"),
    "rejected_column": Variable(REJECTED, "column at fault"),
    "rejected_value": Variable(REJECTED, "the cell's text"),
    "rejected_reason": Variable(REJECTED, "why the row cannot be used"),
}
