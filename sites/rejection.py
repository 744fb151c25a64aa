"""Which rows and cells of an inventory can be used, and why the others cannot."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..physics.shapes import LONGEST_PIER
from .conditions import Flags, Floats
from .grouping import labels
from .methods import method_named
from .tables import Table

LONGEST_NAME = 300  # characters; xarray loads every name as wide as the longest
ESSENTIAL = ("width", "velocity", "depth")
FAULT_COLUMNS = ("source_row", "column", "value", "reason", "bridge_id", "pier_id", "left_out")
_SURVEY_ERROR = 0.05  # m: elevations that cross by less may only have been rounded
_NEAR_BED = 30.0  # m: most foundations and decks lie within this of the bed


class Checked(NamedTuple):
    usable: Flags
    faults: pd.DataFrame  # FAULT_COLUMNS; `left_out` is "row" or "cell"
    records: pd.DataFrame  # with each contradictory cell blank, and `damaged` true in any row with a fault


class Fault(NamedTuple):
    column: str
    rows: Flags
    reason: str


def numbers(records: pd.DataFrame, name: str) -> Floats:
    """A column's values: all NaN where the table has no such column."""
    return records[name].to_numpy(np.float64) if name in records else np.full(len(records), np.nan)


def is_choice(records: pd.DataFrame, name: str, choice: str) -> Flags:
    return (records[name] == choice).to_numpy(bool) if name in records else np.zeros(len(records), bool)


def essentials(records: pd.DataFrame) -> dict[str, Floats]:
    """Width, velocity and depth as given, with the projected width standing in for a missing width."""
    given = {name: numbers(records, name) for name in ESSENTIAL}
    given["width"] = np.where(np.isnan(given["width"]), numbers(records, "width_normal"), given["width"])
    return given


def _contradictions(records: pd.DataFrame) -> list[Fault]:
    """Cells that the rest of their row rules out. Most would lessen the scour, or deepen the foundation."""

    def cell(name: str) -> Floats:
        return records[name].to_numpy(np.float64) if name in records else np.array([np.nan])

    bed, depth, water = cell("bed_elevation"), cell("depth"), cell("water_surface_elevation")
    flowing = cell("velocity") * depth > 0
    # A pier may be given the channel's flow, whose depth is over the thalweg.
    shortfall = np.fmin(bed, cell("thalweg_elevation")) + depth - water

    def is_elevation(name: str, deepest: float, side: int) -> Flags:
        return (cell(name) > deepest) & (np.abs(cell(name) - bed - side * _NEAR_BED / 2) < _NEAR_BED / 2)

    critical = cell("critical_elevation")
    faults = {
        "d84": (cell("d84") < cell("d50"), "d84 is finer than d50"),
        "low_chord_elevation": (
            cell("low_chord_elevation") < bed - _SURVEY_ERROR,
            "the low chord is under the bed",
        ),
        "thalweg_elevation": (
            cell("thalweg_elevation") > bed + _SURVEY_ERROR,
            "the thalweg is above the bed",
        ),
        "water_surface_elevation": (
            (depth > 0) & (shortfall > 0.5 + depth / 3),
            "it is well below the bed plus the depth. If the depth is the channel's, give thalweg_elevation",
        ),
        "critical_elevation": (
            (bed - critical > 2 * _NEAR_BED) | ((critical == 0) & (bed > _NEAR_BED)),
            "it is too far under the bed to be an elevation on the same datum",
        ),
        "foundation_depth": (
            is_elevation("foundation_depth", 1.5 * _NEAR_BED, -1),
            "it looks like an elevation, not a depth",
        ),
        "low_chord_height": (
            is_elevation("low_chord_height", _NEAR_BED / 2, 1),
            "it looks like an elevation, not a height",
        ),
        "channel_discharge": (
            cell("channel_discharge") > 1.1 * cell("discharge"),
            "it is more than the river's discharge",
        ),
        "opening_unit_discharge": (
            flowing & (cell("opening_unit_discharge") == 0),
            "it is 0, yet water flows past the toe",
        ),
        "approach_depth": (
            (cell("approach_depth") == 0) & (cell("approach_unit_discharge") > 0),
            "it is 0, yet water flows there",
        ),
    }
    return [Fault(name, rows, reason) for name, (rows, reason) in faults.items() if rows.any()]


def _gaps(records: pd.DataFrame, sound: Flags, from_neighbours: bool, flows: bool) -> list[Fault]:
    """What a pier cannot be scored without. An abutment that lacks an input is kept, and is `incomplete`."""
    pier = ~is_choice(records, "kind", "abutment")
    blank = {name: np.isnan(values) for name, values in essentials(records).items()}
    if from_neighbours and (sound & ~np.any(list(blank.values()), axis=0)).any():
        blank = dict.fromkeys(blank, blank["width"] & blank["velocity"] & blank["depth"])
    needed = ESSENTIAL if flows else ("width",)
    angle = np.abs(numbers(records, "attack_angle"))
    skewed = (angle > 0) & (angle != 180) & ~is_choice(records, "nose", "circular")
    no_extent = np.isnan(numbers(records, "length")) & np.isnan(numbers(records, "width_normal"))
    return [
        *(Fault(name, pier & blank[name], f"{name} is missing") for name in needed),
        Fault("length", pier & skewed & no_extent, "a skewed pier needs its length or its width_normal"),
    ]


def _long_names(records: pd.DataFrame) -> list[Fault]:
    return [
        Fault(
            name,
            (records[name].str.len() > LONGEST_NAME).to_numpy(),
            f"longer than the limit of {LONGEST_NAME} characters",
        )
        for name in ("bridge_id", "pier_id")
        # Bytes count fast.
        if name in records and (pc.max(pc.binary_length(pa.array(records[name]))).as_py() or 0) > LONGEST_NAME
    ]


def _described(found: list[pd.DataFrame], records: pd.DataFrame, usable: Flags) -> pd.DataFrame:
    faults = pd.concat(found).sort_values("source_row", kind="stable", ignore_index=True)
    at = np.searchsorted(records["source_row"].to_numpy(), faults["source_row"].to_numpy())
    names = {name: pd.Series(labels(records, name, at), dtype="str") for name in ("bridge_id", "pier_id")}
    return faults.assign(
        **{name: texts.str.slice(stop=LONGEST_NAME) for name, texts in names.items()},
        left_out=np.where(usable[at], "cell", "row"),
    )


def reject_invalid_rows(inventory: Table, method: str, *, flows: bool = True) -> Checked:
    """A row is left out if it is misshapen or lacks an essential. Any other fault costs only its cell.

    With `flows=False`, velocity and depth are not essential.
    """
    records, problems, headers = inventory.records, inventory.problems, inventory.headers
    source_row = records["source_row"].to_numpy()

    def unreadable(*header: str | None) -> Flags:
        return np.isin(source_row, problems["source_row"][problems["column"].isin(header)].to_numpy())

    misshapen, damaged = unreadable(""), np.isin(source_row, problems["source_row"].to_numpy())
    if (unsized := unreadable(headers.get("length"), headers.get("width_normal"))).any():
        longest = np.where(
            unsized, LONGEST_PIER * numbers(records, "width"), np.nan
        )  # all that HEC-18 counts
        length = numbers(records, "length")
        records = records.assign(length=np.where(np.isnan(length), longest, length))
    gaps = _gaps(records, ~damaged, method_named(method).needs_whole_file, flows) + _long_names(records)
    usable = ~(misshapen | np.any([fault.rows for fault in gaps], axis=0))
    usable &= ~unreadable(*(headers[name] for name in ("velocity", "depth") if name in headers))
    usable |= is_choice(records, "kind", "abutment") & ~misshapen & ~np.any([f.rows for f in gaps], axis=0)
    contradictions = _contradictions(records)
    records = records.assign(**{name: records[name].mask(rows) for name, rows, _ in contradictions})
    found = [problems]
    for name, rows, reason in (*gaps, *contradictions):
        header = headers.get(name) or headers.get("width_normal" if name == "width" else name, name)
        # An unreadable cell is blank too, and has its own reason already.
        if rows.any() and len(at := source_row[rows & ~misshapen & ~unreadable(header)]):
            found.append(pd.DataFrame({"source_row": at, "column": header, "value": "", "reason": reason}))
        damaged = damaged | rows
    return Checked(usable, _described(found, records, usable), records.assign(damaged=damaged))
