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
    def below(lower: str, upper: str, by: float = _SURVEY_ERROR) -> Flags:
        if lower not in records or upper not in records:
            return np.zeros(len(records), bool)
        return numbers(records, lower) < numbers(records, upper) - by

    # A pier may be given the channel's flow while its own bed is still dry.
    in_channel = below("thalweg_elevation", "water_surface_elevation", 0)
    sunk = below("water_surface_elevation", "bed_elevation") & (numbers(records, "depth") > 0) & ~in_channel
    return [
        Fault("d84", below("d84", "d50", 0), "d84 is finer than d50"),
        Fault("low_chord_elevation", below("low_chord_elevation", "bed_elevation"), "the low chord is under the bed"),
        Fault("water_surface_elevation", sunk, "the water surface is under the bed, yet the depth is above 0"),
        Fault("thalweg_elevation", below("bed_elevation", "thalweg_elevation"), "the thalweg is above the bed"),
    ]  # fmt: skip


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


def sort_rows(inventory: Table, method: str, *, flows: bool = True) -> Checked:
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
    contradictions = [fault for fault in _contradictions(records) if fault.rows.any()]
    records = records.assign(**{name: records[name].mask(rows) for name, rows, _ in contradictions})
    found = [problems]
    for name, rows, reason in (*gaps, *contradictions):
        header = headers.get(name) or headers.get("width_normal" if name == "width" else name, name)
        # An unreadable cell is blank too, and has its own reason already.
        if rows.any() and len(at := source_row[rows & ~misshapen & ~unreadable(header)]):
            found.append(pd.DataFrame({"source_row": at, "column": header, "value": "", "reason": reason}))
        damaged = damaged | rows
    return Checked(usable, _described(found, records, usable), records.assign(damaged=damaged))
