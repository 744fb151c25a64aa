"""Rows that may have strayed from their bridge through a blank or misspelled name."""

import re
from itertools import zip_longest

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from .conditions import Flags
from .grouping import Groups, folded, labels, name_key
from .notes import note
from .reading.grid import listed
from .rejection import LONGEST_NAME, essentials, numbers

# All that `strays` looks at.
TELLING = (
    "source_row",
    "bridge_id",
    "pier_id",
    "width",
    "width_normal",
    "length",
    "return_period",
    "discharge",
)
_FIGURES_IN_A_ROW = 3  # a width, a velocity and a depth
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
    """Rows whose bridge and the next row's look like one bridge under two spellings.

    The names are one slip apart, and the two share no foundation in the same flood, as twin bridges would.
    """
    rows = np.flatnonzero(np.diff(bridge))
    names = folded(records["bridge_id"].array.take(np.append(0, rows + 1))).fill_null("")
    digits, lengths = pc.replace_substring_regex(names, r"\D+", ""), pc.utf8_length(names).to_numpy()
    near = np.flatnonzero(pc.equal(digits[:-1], digits[1:]).to_numpy(False) & (np.abs(np.diff(lengths)) <= 1))
    pairs = zip(*(names.take(at).to_pylist() for at in (near, near + 1)), strict=True)
    if not len(rows := rows[near[np.array([_one_slip_apart(*pair) for pair in pairs], bool)]]):
        return rows
    cases = pd.DataFrame(
        {name: np.nan_to_num(numbers(records, name)) for name in ("return_period", "discharge")}
    )
    cases = cases.assign(bridge=bridge, pier=name_key(labels(records, "pier_id", np.arange(len(records)))))
    held = cases[np.isin(bridge, bridge[[rows, rows + 1]])].groupby("bridge")
    # A flood goes by its return period, or with none by its discharge.
    floods = {
        at: set(
            zip(
                part["pier"],
                part["return_period"].mask(part["return_period"] == 0, -part["discharge"]),
                strict=True,
            )
        )
        for at, part in held
    }
    return rows[[floods[bridge[row]].isdisjoint(floods[bridge[row + 1]]) for row in rows]]


def _run_together(records: pd.DataFrame) -> Flags:
    """The rows of each bridge that has a row pasted into one cell, where the whole row is read as a name."""
    names = records["bridge_id"]
    bare = np.isnan(essentials(records)["width"]) & (
        records["pier_id"].isna() if "pier_id" in records else True
    )
    rows = names[np.asarray(bare)].dropna().str.slice(stop=LONGEST_NAME).str.replace('"', "")
    rows = rows[rows.str.count(r"[\d.]+") >= _FIGURES_IN_A_ROW]
    starts = [row[: end.start()] for row in rows for end in re.finditer(r"[,;| ]", row)]
    if not starts:
        return np.zeros(len(records), bool)
    return np.asarray(pc.is_in(folded(names.array), folded(starts)))


def strays(records: pd.DataFrame, bridge: Groups) -> Flags:
    """The rows whose bridge may have lost a row to another name. A note names them."""
    found = np.zeros(len(records), bool)
    if "bridge_id" not in records or (nameless := records["bridge_id"].isna().to_numpy()).all():
        return found
    source_row = records["source_row"].to_numpy()
    if nameless.any():
        found = _beside_nameless(records, nameless)
        note(
            f"No bridge_id in row {listed(source_row[nameless])}. Such a row counts as a bridge of its own, and no "
            "bridge that it might belong to is cleared. Fill the name down."
        )
    if (pasted := _run_together(records)).any():
        found |= pasted
        note(
            f"A row of {records['bridge_id'][pasted].iloc[0]!r} seems to be pasted into one cell, so its bridge is "
            "not cleared. Split it into columns."
        )
    rows = _misspelled(records, bridge)
    if len(rows := rows[~(nameless[rows] | nameless[rows + 1])]):
        found[rows] = found[rows + 1] = True
        first, second = records["bridge_id"].iloc[[rows[0], rows[0] + 1]]
        note(
            f"The bridge_id in row {listed(source_row[rows + 1])} is nearly that of the row above, as {second!r} is "
            f"nearly {first!r}. Neither is cleared: spell them alike, or further apart."
        )
    return found
