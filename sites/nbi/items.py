"""The items of the 1995 Coding Guide, under the headers of FHWA's delimited file, NTAD and InfoBridge."""

import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..columns import Column
from ..conditions import Floats
from ..tables import Table
from .codes import AS_DECIMALS, DETOUR_CODES, RATINGS, SCOUR_CODES, WORDS, code_of, translated

NUMBER, SCOUR = "STRUCTURE_NUMBER_008", "SCOUR_CRITICAL_113"
OUR_NAMES: dict[str, str] = {}  # Columns go by FHWA's names while a file is read, so that messages do.
_ANY = "[^()]*"


def _numbered(header: str, rest: str) -> str:
    """InfoBridge's header for an item, such as `49 - Structure Length (ft.)`. Its .txt files quote it."""
    return rf"'?0*{header.rpartition('_')[2].lstrip('0')} ?- {rest}'?"


def _item(name: str, header: str, dimension: str = "text", rest: str = ".*", **options: Any) -> Column:
    OUR_NAMES[header] = name
    options.setdefault("fallbacks", (name,))
    return Column(header, dimension, fixed={_numbered(header, rest): ""}, **options)


def _figure(name: str, header: str, high: float, **options: Any) -> Column:
    return _item(name, header, "number", high=high, exact=True, **options)


def _length(name: str, header: str, unit: str, high: float) -> Column:
    OUR_NAMES[header] = name
    spellings = {"ft": "ft|feet", "m": "m|met(er|re)s", "mi": "mi|miles?", "km": "km|kilomet(er|re)s"}
    fixed = {_numbered(header, rf".*\(({words})\.?\)"): ours for ours, words in spellings.items()}
    fixed |= {_numbered(header, _ANY): "", header.replace("_", "[ _]?"): unit}
    return Column(header, "length", fallbacks=(name,), fixed=fixed, high=high)


def _rating(name: str, header: str) -> Column:
    return _item(name, header, choices=RATINGS, synonyms=AS_DECIMALS)


def _coded(name: str, header: str, high: float) -> tuple[Column, Column]:
    """An item that InfoBridge gives as a code, in words, or both."""
    words = Column(f"{name}_words", fallbacks=(name,), fixed={_numbered(header, "(?!.*code).*"): ""})
    return _figure(name, header, high, rest=".*code.*", fallbacks=()), words


def _position(name: str, header: str, decimal: str) -> tuple[Column, Column]:
    OUR_NAMES[decimal] = name
    free: dict[str, Any] = {"low": -np.inf, "exact": True}
    fixed = {_numbered(header, r".*\(dec.*\)"): ""}
    return (
        _item(f"packed_{name}", header, "number", _ANY, **free),
        Column(decimal, "number", fallbacks=(name,), fixed=fixed, **free),
    )


ITEM_COLUMNS = (
    *_coded("state", "STATE_CODE_001", 999),
    _item("structure_number", NUMBER, aliases=("STRUCTURE_NUMBER",), required="number"),
    _item("record_type", "RECORD_TYPE_005A"),
    _item("county", "COUNTY_CODE_003", rest=".*code.*"),
    Column("county_words", fixed={_numbered("COUNTY_CODE_003", "(?!.*code).*"): ""}),
    _item("crosses", "FEATURES_DESC_006A"),
    _item("carries", "FACILITY_CARRIED_007"),
    *_position("latitude", "LAT_016", "LATDD"),
    *_position("longitude", "LONG_017", "LONGDD"),
    _length("detour", "DETOUR_KILOS_019", "km", 1_610_000),
    *_coded("owner", "OWNER_022", 99),
    *_coded("road_class", "FUNCTIONAL_CLASS_026", 19),
    _figure("year_built", "YEAR_BUILT_027", 9999),
    _figure("traffic", "ADT_029", 999_999),
    _length("road_width", "APPR_WIDTH_MT_032", "m", 1000),
    _item("open_code", "OPEN_CLOSED_POSTED_041"),
    *_coded("service_under", "SERVICE_UND_042B", 9),
    *_coded("structure_type", "STRUCTURE_TYPE_043B", 99),
    _figure("main_spans", "MAIN_UNIT_SPANS_045", 999),
    _figure("approach_spans", "APPR_SPANS_046", 9999),
    _length("length", "STRUCTURE_LEN_MT_049", "m", 100_000),
    _length("deck_width", "DECK_WIDTH_MT_052", "m", 1000),
    _rating("substructure_rating", "SUBSTRUCTURE_COND_060"),
    _rating("channel_rating", "CHANNEL_COND_061"),
    _rating("culvert_rating", "CULVERT_COND_062"),
    _rating("waterway_rating", "WATERWAY_EVAL_071"),
    _figure("truck_percent", "PERCENT_ADT_TRUCK_109", 100),
    _item("scour_code", SCOUR, choices=SCOUR_CODES, synonyms=AS_DECIMALS, required="scour"),
    _item("forecast_year", "YEAR_OF_FUTURE_ADT_115"),
    Column("inventory_year", fixed={"'?year'?": ""}),
)


def with_every(columns: tuple[Column, ...], records: pd.DataFrame) -> pd.DataFrame:
    """`records`, with the `columns` that it lacks as blanks."""

    def blank(column: Column) -> pd.Series:
        dtype = pd.CategoricalDtype(column.choices) if column.choices else float if column.numeric else "str"
        return pd.Series(np.nan, records.index, dtype)

    return records.assign(**{column.name: blank(column) for column in columns if column.name not in records})


def _degrees(packed: pd.Series) -> Floats:
    """DDMMSSss as degrees. Files round to 60 seconds."""
    degrees, rest = np.divmod(packed.abs().to_numpy(), 1_000_000)
    minutes, hundredths = np.divmod(rest, 10_000)
    return np.where(
        (minutes < 60) & (hundredths <= 6000), degrees + minutes / 60 + hundredths / 360_000, np.nan
    )


def _detour(table: Table, metres: pd.Series) -> pd.Series:
    """Miles were converted from whole kilometres, and the two codes with them."""
    if "DETOUR_KILOS_019" in table.units and table.units["DETOUR_KILOS_019"].system == "us":
        for code in DETOUR_CODES:
            metres = metres.mask((metres - code).abs() < 810, code)
        metres = metres.round(-3)
    return metres.clip(upper=max(DETOUR_CODES))


def item_records(table: Table) -> pd.DataFrame:
    """A table of ITEM_COLUMNS under our names, with words as codes and positions in unsigned degrees."""
    records = with_every(ITEM_COLUMNS, table.records.filter(["source_row", *(c.name for c in ITEM_COLUMNS)]))
    records = records.rename(columns=OUR_NAMES)
    for name in WORDS:
        records[name] = records[name].fillna(
            translated(records.pop(f"{name}_words"), partial(code_of, item=name))
        )
    for name in ("latitude", "longitude"):
        packed = _degrees(records.pop(f"packed_{name}"))
        records[name] = np.where(records[name].abs() > 0, records[name].abs(), packed)
    closed = translated(
        records.pop("open_code"), lambda code: bool(re.match(r"(?i)k\b|(bridge )?closed", code))
    )
    return records.assign(
        # Older files add a digit for FHWA's region.
        state=records["state"].mask(records["state"] > 99, records["state"] // 10),
        county=records["county"].fillna(records.pop("county_words")),
        detour=_detour(table, records["detour"]),
        spans=records.pop("main_spans") + records.pop("approach_spans").fillna(0),
        closed=closed == 1,
    )
