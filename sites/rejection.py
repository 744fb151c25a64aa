"""Which rows of an inventory can be assessed, and why the others cannot."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .conditions import Floats
from .errors import UsageError
from .tables import Table

METHODS = ("field", "published")
LONGEST_NAME = 300  # characters; xarray loads every name as wide as the longest
ESSENTIAL = ("width", "velocity", "depth")


def numbers(records: pd.DataFrame, name: str) -> Floats:
    """A column's values: all NaN where the table has no such column."""
    return records[name].to_numpy(np.float64) if name in records else np.full(len(records), np.nan)


def essentials(records: pd.DataFrame) -> dict[str, Floats]:
    """Width, velocity and depth as given, with the projected width standing in for a missing width."""
    given = {name: numbers(records, name) for name in ESSENTIAL}
    given["width"] = np.where(np.isnan(given["width"]), numbers(records, "width_normal"), given["width"])
    return given


def _faults(records: pd.DataFrame, method: str, sound: NDArray[np.bool_]) -> list[tuple[str, NDArray, str]]:
    blank = {name: np.isnan(values) for name, values in essentials(records).items()}
    complete = sound & ~np.any(list(blank.values()), axis=0)
    if method == "published" and complete.any():  # neighbours fill a gap, given something to go by
        blank = dict.fromkeys(blank, blank["width"] & blank["velocity"] & blank["depth"])
    faults = [(name, rows, f"{name} is missing") for name, rows in blank.items()]
    no_extent = np.isnan(numbers(records, "length")) & np.isnan(numbers(records, "width_normal"))
    angle = np.abs(numbers(records, "attack_angle"))
    skewed = (angle > 0) & (angle != 180)
    faults.append(("length", skewed & no_extent, "a skewed pier needs its length or its width_normal"))
    faults.append(("d84", numbers(records, "d84") < numbers(records, "d50"), "d84 is finer than d50"))
    for name in (name for name in ("bridge_id", "pier_id") if name in records):
        if (
            pc.max(pc.binary_length(pa.array(records[name]))).as_py() or 0
        ) > LONGEST_NAME:  # bytes count fast
            too_long = (records[name].str.len() > LONGEST_NAME).to_numpy()
            faults.append((name, too_long, f"longer than the limit of {LONGEST_NAME} characters"))
    return faults


def sort_rows(inventory: Table, method: str) -> tuple[NDArray[np.bool_], pd.DataFrame]:
    """A mask of the usable records, and a row for each fault: source_row, column, value, reason."""
    if method not in METHODS:
        raise UsageError(f"Unknown method {method!r}: use 'field' or 'published'.")
    records, problems, headers = inventory.records, inventory.problems, inventory.headers
    source_row = records["source_row"].to_numpy()
    sound = ~np.isin(source_row, problems["source_row"].to_numpy())
    usable, found = sound.copy(), [problems]
    for name, rows, reason in _faults(records, method, sound):
        at = source_row[rows & sound]  # an unreadable cell is blank too, and has its own reason already
        if len(at):
            usable &= ~rows
            header = headers.get(name) or (headers["width_normal"] if name == "width" else name)
            found.append(pd.DataFrame({"source_row": at, "column": header, "value": "", "reason": reason}))
    if len(found) == 1:
        return usable, problems
    return usable, pd.concat(found).sort_values("source_row", kind="stable", ignore_index=True)
