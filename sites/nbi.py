"""FHWA's National Bridge Inventory, in the delimited format of the 1995 Coding Guide."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .columns import Column
from .conditions import Floats
from .errors import InputError, UsageError
from .tables import Source, Table, read_table

RATINGS = tuple("0123456789N")
SCOUR_CODES = (*RATINGS, "T", "U")
SCOUR_CRITICAL = RATINGS[:4]  # item 113
# Item 22's codes, by the words that `owner_codes` takes.
OWNERS = {
    "state": (1, 11, 21, 31),
    "county": (2,),
    "town": (3,),
    "city": (4,),
    "local": (2, 3, 4, 12, 25, 32),
    "private": (26,),
    "railroad": (27,),
    "tribal": (61,),
    "federal": tuple(code for code in range(60, 80) if code != 61),
}
_AS_DECIMALS = {f"{code}.0": code for code in RATINGS[:10]}  # as pandas saves a column with blanks
_COSTED = {"traffic": "ADT_029", "detour": "DETOUR_KILOS_019", "length": "STRUCTURE_LEN_MT_049"}
_SOUTHERN, _EASTERN = ["60"], ["66", "69"]  # American Samoa; Guam and the Northern Marianas


def _item(name: str, header: str, dimension: str = "text", unit: str = "", **options: Any) -> Column:
    return Column(name, dimension, fixed={header.replace("_", "[ _]?"): unit}, **options)


def _figure(name: str, header: str, high: float, **options: Any) -> Column:
    return Column(name, "number", aliases=(header,), high=high, exact=True, **options)


NBI_COLUMNS = (
    _item("state", "STATE_CODE_001"),
    _item("STRUCTURE_NUMBER_008", "STRUCTURE_NUMBER", required=True),
    _item("record_type", "RECORD_TYPE_005A"),
    _item("crosses", "FEATURES_DESC_006A"),
    _item("carries", "FACILITY_CARRIED_007"),
    _item("LAT_016", "LAT_016", "number", low=-np.inf, exact=True),
    _item("LONG_017", "LONG_017", "number", low=-np.inf, exact=True),
    _item("detour", "DETOUR_KILOS_019", "length", "km", high=999_000),
    _figure("owner", "OWNER_022", 99),
    _figure("road_class", "FUNCTIONAL_CLASS_026", 19),
    _figure("traffic", "ADT_029", 999_999),
    _item("road_width", "APPR_WIDTH_MT_032", "length", "m", high=1000),
    _item("open_code", "OPEN_CLOSED_POSTED_041"),
    _figure("service_under", "SERVICE_UND_042B", 9),
    _figure("structure_type", "STRUCTURE_TYPE_043B", 99),
    _figure("main_spans", "MAIN_UNIT_SPANS_045", 999),
    _figure("approach_spans", "APPR_SPANS_046", 9999),
    _item("length", "STRUCTURE_LEN_MT_049", "length", "m", high=100_000),
    _item("deck_width", "DECK_WIDTH_MT_052", "length", "m", high=1000),
    _item("substructure_rating", "SUBSTRUCTURE_COND_060", choices=RATINGS, synonyms=_AS_DECIMALS),
    _item("channel_rating", "CHANNEL_COND_061", choices=RATINGS, synonyms=_AS_DECIMALS),
    _item("culvert_rating", "CULVERT_COND_062", choices=RATINGS, synonyms=_AS_DECIMALS),
    _item("waterway_rating", "WATERWAY_EVAL_071", choices=RATINGS, synonyms=_AS_DECIMALS),
    _figure("truck_percent", "PERCENT_ADT_TRUCK_109", 100),
    _item(
        "SCOUR_CRITICAL_113", "SCOUR_CRITICAL_113", choices=SCOUR_CODES, synonyms=_AS_DECIMALS, required=True
    ),
)
# These go by FHWA's names while the file is read, so that messages do.
_OUR_NAMES = {
    "STRUCTURE_NUMBER_008": "structure_number",
    "LAT_016": "latitude",
    "LONG_017": "longitude",
    "SCOUR_CRITICAL_113": "scour_code",
}


def _degrees(packed: Floats, low: int, high: int) -> Floats:
    """DDMMSSss as degrees, and NaN for what is no position in the United States. Files round to 60 seconds."""
    degrees, rest = np.divmod(np.abs(packed), 1_000_000)
    minutes, hundredths = np.divmod(rest, 10_000)
    valid = (degrees >= low) & (degrees < high) & (minutes < 60) & (hundredths <= 6000)
    return np.where(valid, (degrees + minutes / 60 + hundredths / 360_000).round(6), np.nan)


def _place(records: pd.DataFrame) -> None:
    latitude, longitude = _degrees(records["latitude"], 13, 72), _degrees(records["longitude"], 64, 180)
    known = ~np.isnan(latitude + longitude)
    records["latitude"] = np.where(
        known, latitude * np.where(records["state"].isin(_SOUTHERN), -1, 1), np.nan
    )
    records["longitude"] = np.where(
        known, longitude * np.where(records["state"].isin(_EASTERN), 1, -1), np.nan
    )


def _blank(column: Column, index: pd.Index) -> pd.Series:
    dtype = pd.CategoricalDtype(column.choices) if column.choices else float if column.numeric else "str"
    return pd.Series(np.nan, index).astype(dtype)


def read_nbi(source: Source, **options: Any) -> Table:
    """A row per structure, with every column of NBI_COLUMNS: lengths in m, positions in degrees, codes as text.

    Records of routes under a structure are left out, and so are exact repeats. A row with no structure number is
    among the `problems`. The `options` are those of `read_table`.
    """
    table = read_table(source, NBI_COLUMNS, quote="'", short_rows=True, **options)
    records = table.records
    absent = {
        column.name: _blank(column, records.index) for column in NBI_COLUMNS if column.name not in records
    }
    if lacking := [item for name, item in _COSTED.items() if name in absent]:
        warnings.warn(
            f"The NBI file has no {', '.join(lacking)}: stand-ins are used for every bridge.", stacklevel=2
        )
    records = records.assign(**absent).rename(columns=_OUR_NAMES)
    under = records.pop("record_type").str.fullmatch(r"[A-Za-z]|2(\.0)?")
    problems = table.problems[~table.problems["source_row"].isin(records["source_row"][under])]
    unnamed = records["source_row"][records["structure_number"].isna() & ~under]
    if len(unnamed := unnamed[~unnamed.isin(problems["source_row"][problems["column"] == ""])]):
        fault = {
            "column": table.headers["STRUCTURE_NUMBER_008"],
            "value": "",
            "reason": "no structure number",
        }
        problems = pd.concat([problems, unnamed.to_frame().assign(**fault)]).sort_values("source_row")
    records = records[records["structure_number"].notna() & ~under]
    # Older files add a digit for FHWA's region.
    records["state"] = records["state"].str.removesuffix(".0").str.zfill(2).str[:2]
    if (shared := records.duplicated(["state", "structure_number"], keep=False)).any():
        records = records.drop(records.index[shared][records[shared].iloc[:, 1:].duplicated()])
        if len(rivals := records[records.duplicated(["state", "structure_number"])]):
            warnings.warn(
                f"Rows that share a structure number with another but differ from it are all kept: {len(rivals):,}, "
                f"the first in row {rivals['source_row'].iloc[0]}.",
                stacklevel=2,
            )
    _place(records)
    records["search_key"] = _search_key(records["structure_number"])
    return replace(table, records=records.reset_index(drop=True), problems=problems.reset_index(drop=True))


def owner_codes(owners: Iterable[str | int]) -> list[int]:
    """Item 22's codes for words such as "county", or for the codes themselves."""
    codes: list[int] = []
    for owner in (part.strip().lower() for item in owners for part in str(item).split(",")):
        if owner not in OWNERS and not (owner.isdecimal() and len(owner) <= 2):
            raise UsageError(
                f"Unknown owner {owner!r}. Use a code of item 22, such as 01, or: {', '.join(OWNERS)}."
            )
        codes += OWNERS.get(owner) or [int(owner)]
    return codes


def qualified_numbers(bridges: pd.DataFrame) -> pd.Series:
    """Structure numbers that are unique across states, as in 02-0539."""
    return (bridges["state"] + "-" + bridges["structure_number"]).fillna(bridges["structure_number"])


def _search_key(numbers: pd.Series) -> pd.Series:
    """A spreadsheet drops leading zeros."""
    return numbers.str.upper().str.lstrip("0")


def match_bridges(bridge_ids: Iterable[str], bridges: pd.DataFrame) -> NDArray[np.intp]:
    """Each id's row in `bridges`, or -1. An id is a structure number, with or without its state or leading zeros."""
    which, distinct = pd.factorize(
        pd.Series(list(bridge_ids), dtype="str").fillna("").str.strip().str.upper()
    )
    ids = pd.Series(distinct)
    sought = pa.array(_search_key(pd.concat([ids, ids.str[3:]])))
    candidates = np.flatnonzero(pc.is_in(pa.array(bridges["search_key"]), sought))
    near = bridges.iloc[candidates]
    rows = np.full(len(ids), -1, np.intp)
    for wanted, keys in (
        (ids, near["structure_number"].str.upper()),
        (ids, qualified_numbers(near).str.upper()),
        (_search_key(ids), near["search_key"]),
    ):
        wanted = wanted[(rows < 0) & (wanted != "")]
        repeated = keys.duplicated(keep=False).to_numpy()
        if len(unclear := wanted[wanted.isin(keys[repeated])]):
            rivals = qualified_numbers(near[keys == unclear.iloc[0]])
            raise InputError(
                f"Bridge {ids[unclear.index[0]]!r} matches {len(rivals)} rows of the NBI file. Keep one of them, "
                f"or write its id in full with its state's code, as in {rivals.iloc[0]}."
            )
        rows[wanted.index] = np.append(candidates[~repeated], -1)[
            pd.Index(keys[~repeated]).get_indexer(wanted)
        ]
    return rows[which]
