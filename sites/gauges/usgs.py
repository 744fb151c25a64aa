"""The USGS Water Data API's rows: one value each, with its parameter code, unit and qualifiers."""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..columns import Column
from ..errors import InputError
from ..tables import Table
from .names import gauge_name
from .readings import Readings, in_si, measure, seconds

PARAMETERS = {"00060": "discharge", "00065": "stage"}
DAILY_MEANS = "daily means"
LARGEST_PAGE = 50_000
PAGES = (10, LARGEST_PAGE)  # rows of a full page, with no limit asked for and with the largest

VALUE = Column("value", "number", low=-math.inf, exact=True)
API_COLUMNS = (
    Column("parameter", aliases=("parameter_code", "parm_cd")),
    Column("unit", aliases=("unit_of_measure", "units")),
    Column("qualifier", aliases=("qualifiers",), fixed={r"(.*[ _])?00060([ _]0000\d)?[ _]cd": ""}),
    Column("statistic_id"),
    Column("time_series_id"),
)

# USGS publishes no list of qualifiers, so any that is not known to be harmless casts doubt. The single
# letters of the old files are all harmless.
_HARMLESS = {
    *("ESTIMATED", "REVISED", "PROVISIONAL", "APPROVED", "LESSTHAN", "BLWMIN", "DRY", "ZEROFLOW", "ZFL"),
    *("NA", "NAN", "NONE", "NULL", "OK", "GOOD"),
}
_DOUBTS = {
    "ice": ("ICE",),
    "equipment fault": ("EQUIP", "EQP"),
    "under maintenance": ("MAINT", "MNT"),
    "damaged by flood": ("FLOOD", "FLD"),
    "backwater": ("BACKWATER", "BKW"),
    "no rating yet": ("RATINGDEV", "RAT"),
    "discontinued": ("DISCONTINUED", "DIS"),
    "out of season": ("SEASONAL", "SSN"),
    "more than the figure given": ("GREATERTHAN", ">"),
}
_WORDS = {code: words for words, codes in _DOUBTS.items() for code in codes}
_TROUBLE = re.compile(
    r"(?i)\b(ice[ds]?|icy|frozen|jam\w*|equip\w*|eqp|maint\w*|mnt|backwater|bkw|fault\w*|malfunction\w*|broken"
    r"|damaged|stuck|offline|out.of.service|error|bad|invalid|suspect|forecast\w*)\b"
)
PEAK_CODES = {
    **{"MAXDAILYMEAN": "1", "ESTIMATED": "2", "DAMFAILURE": "3", "LESSTHAN": "4", "UNKNOWNREGULATION": "5"},
    **{"REGULATED": "6", "HISTORIC": "7", "GREATERTHAN": "8", "EVENT": "9", "URBAN": "C"},
    **{"OPPORTUNISTIC": "O", "REVISED": "R", "YEARUNKNOWN": "A", "DAYUNKNOWN": "BD", "MONTHUNKNOWN": "BM"},
    **{"OTHERAGENCY": "F", "GHNOTASSCPKQ": "", "NOTMAXGH": "", "DIFFDATUM": "", "DATUMCHANGE": ""},
}


@lru_cache(maxsize=1024)
def doubt_in(qualifiers: str) -> str:
    """Why a reading with these qualifiers cannot be trusted, however their list is spelled.

    >>> doubt_in("['ESTIMATED', 'ICE']"), doubt_in("P:e")
    ('ice', '')
    """
    codes = [code for code in re.findall(r"[A-Z]{2,30}|>", qualifiers.upper()) if code not in _HARMLESS]
    return ", ".join(_WORDS.get(code, f"marked {code}") for code in codes[:3])


@lru_cache(maxsize=1024)
def doubt_in_remark(remark: str) -> str:
    """A remark is free text, so only words that are known to mean trouble cast doubt."""
    return f"remarked {found[0].lower()!r}" if (found := _TROUBLE.search(remark)) else ""


def quantity_of(parameter: str, unit: str) -> str | None:
    """What the parameter code says that a row holds; with no code, what its unit says."""
    if parameter:
        return PARAMETERS.get(parameter.removesuffix(".0").zfill(5))
    return found[0] if (found := measure(unit)) else None


@lru_cache(maxsize=1024)
def meaning(parameter: str, unit: str, qualifiers: str, statistic: str) -> tuple[str | None, float, str]:
    """A row's quantity, the factor that brings it to SI (NaN if unknown), and any doubt about it."""
    quantity, found = quantity_of(parameter, unit), measure(unit)
    if not found or found[0] != quantity:
        return quantity, math.nan, f"{unit[:20]!r} is not a unit of {quantity}"
    daily = statistic.removesuffix(".0").lstrip("0") == "3"
    return quantity, found[1].factor, doubt_in(qualifiers) or DAILY_MEANS * daily


def properties(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of a page of JSON."""
    rows = [feature["properties"] for feature in document["features"]]
    if document.get("numberReturned", len(rows)) != len(rows):
        raise InputError("has lost some of its rows")
    return rows


def link(document: dict[str, Any], relation: str) -> str | None:
    """The address of the `next` page, or of the page's `self`."""
    links = document.get("links") or ()
    return next((str(item["href"]) for item in links if item.get("rel") == relation), None)


def read_page(document: dict[str, Any]) -> Readings:
    """A page of the collections `continuous` or `latest-continuous`."""
    found = Readings()
    for row in properties(document):
        get = row.get
        quantity, factor, doubt = meaning(
            str(get("parameter_code") or ""),
            get("unit_of_measure") or "",
            str(get("qualifier") or ""),
            str(get("statistic_id")),
        )
        if quantity:
            gauge, value = (
                gauge_name(get("monitoring_location_id") or ""),
                in_si(row["value"], quantity, factor),
            )
            found.rows.append((gauge, seconds(row["time"]), quantity, value, doubt, math.nan))
    return found


def is_full_page(table: Table) -> bool:
    """The API's CSV has no link to a next page, so a download that fills its page has probably lost rows."""
    return "time_series_id" in table.records and len(table.records) in PAGES


def full_page_message(table: Table) -> str:
    return (
        f"has exactly {len(table.records):,} rows, a full page of USGS's, so it is probably cut off. Download it "
        "with another limit, or as JSON. If it is whole, delete its time_series_id column"
    )


def stated_figures(table: Table) -> Any:
    """The `value` column, even if the user has renamed it as a discharge: each row's own unit decides."""
    if "value" in table.records:
        return table.records["value"].to_numpy()
    return table.records["discharge"].to_numpy() / table.units["discharge"].factor


def has_row_units(table: Table) -> bool:
    """Whether each row says what it holds, as the API's rows do."""
    present = set(table.records)
    return {"unit", "parameter", "discharge"} <= present or (
        {"unit", "value"} <= present and "discharge" not in present
    )


def text_columns(table: Table, *names: str) -> pd.DataFrame:
    """Columns of text, with "" where a cell or a whole column is absent."""
    blank = np.full(len(table.records), "", object)
    return pd.DataFrame(
        {name: table.records[name].fillna("") if name in table.records else blank for name in names}
    )
