"""Rows that may have strayed from their bridge through a blank or misspelled name."""

import re
import warnings
from itertools import zip_longest

import numpy as np
import pandas as pd

from .conditions import Flags
from .grouping import Groups, bridge_numbers, name_key, pier_numbers
from .reading.grid import listed
from .rejection import essentials, numbers

_SHORTEST_WORD = 4  # letters: "Bridge A" and "Bridge B" differ on purpose


def _common(first: str, second: str) -> int:
    """How many characters they start with alike."""
    return next((at for at, pair in enumerate(zip_longest(first, second)) if pair[0] != pair[1]), len(first))


def _one_slip_apart(first: str, second: str) -> bool:
    """One letter added, dropped, changed or swapped. Names that differ in a digit are different bridges.

    >>> _one_slip_apart("mill road", "mil road"), _one_slip_apart("route 9", "route 8")
    (True, False)
    """
    start = _common(first, second)
    end = _common(first[start:][::-1], second[start:][::-1])
    short, long = sorted((name[start : len(name) - end] for name in (first, second)), key=len)
    if re.search(r"\d", short + long) or len(long) > 2:
        return False
    if not short:
        return len(long) == 1
    word = re.split(r"[\W\d]", first[:start])[-1] + re.split(r"[\W\d]", first[start:])[0]
    return len(word) >= _SHORTEST_WORD and (len(long) == 1 or short == long[::-1])


def _beside_nameless(records: pd.DataFrame, nameless: Flags) -> Flags:
    """Nameless rows, the named rows on either side, and any row that describes the same pier."""
    before, after = np.append(nameless[1:], False), np.append(False, nameless[:-1])
    shape = pd.DataFrame({"width": essentials(records)["width"], "length": numbers(records, "length")})
    if "pier_id" in records:
        shape["pier"] = records["pier_id"].to_numpy()
    shapes = pd.util.hash_pandas_object(shape, index=False).to_numpy()
    return nameless | before | after | np.isin(shapes, shapes[nameless])


def _misspelled(records: pd.DataFrame, bridge: Groups) -> Groups:
    """Rows that, with the next, look like two floods at one pier under two spellings of its bridge."""
    flood = np.nan_to_num(np.column_stack([numbers(records, "return_period"), numbers(records, "discharge")]))
    width = np.nan_to_num(essentials(records)["width"])
    rows = np.flatnonzero((np.diff(bridge) != 0) & (np.diff(width) == 0) & np.diff(flood, axis=0).any(axis=1))
    if not len(rows):
        return rows
    pier = pier_numbers(records, np.zeros(len(records), np.int64)) if "pier_id" in records else 0 * bridge
    rows = rows[pier[rows] == pier[rows + 1]]
    first, second = (name_key(records["bridge_id"].array.take(at)).tolist() for at in (rows, rows + 1))
    return rows[np.array([_one_slip_apart(*pair) for pair in zip(first, second, strict=True)], bool)]


def strays(records: pd.DataFrame) -> Flags:
    """The rows whose bridge may have lost a row to another name. A note names them."""
    found = np.zeros(len(records), bool)
    if "bridge_id" not in records or (nameless := records["bridge_id"].isna().to_numpy()).all():
        return found
    source_row = records["source_row"].to_numpy()
    if nameless.any():
        found = _beside_nameless(records, nameless)
        warnings.warn(
            f"No bridge_id in row {listed(source_row[nameless])}. Such a row counts as a bridge of its own, and no "
            "bridge that it might belong to is cleared. Fill the name down.",
            stacklevel=1,
        )
    rows = _misspelled(records, bridge_numbers(records))
    if len(rows := rows[~(nameless[rows] | nameless[rows + 1])]):
        found[rows] = found[rows + 1] = True
        first, second = records["bridge_id"].iloc[[rows[0], rows[0] + 1]]
        warnings.warn(
            f"The bridge_id in row {listed(source_row[rows + 1])} is nearly that of the row above, as {second!r} is "
            f"nearly {first!r}, and the pier is the same. Neither is cleared: spell them alike, or further apart.",
            stacklevel=1,
        )
    return found
