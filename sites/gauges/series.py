"""Tables of readings through time: a column for each quantity, or the USGS API's row for each value."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..columns import Column
from ..errors import InputError
from ..inventory import PIER_COLUMNS
from ..tables import Source, Table, read_table
from . import usgs
from .answers import read_answer
from .names import gauge_name
from .ratings import Rating
from .readings import all_in_si, json_file, measure
from .tables import DISCHARGE, SITE, as_times, first_problem, name_of, stop_at

READINGS = ("discharge", "stage", "velocity", "depth")
# Hours ahead of UTC.
_STANDARD = {"A": -4, "E": -5, "C": -6, "M": -7, "P": -8, "AK": -9, "H": -10}
ZONES = {f"{zone}{season}T": hours + (season == "D") for zone, hours in _STANDARD.items() for season in "SD"}
ZONES |= {"UTC": 0, "GMT": 0, "Z": 0, "SST": -11, "CHST": 10}
_DAILY_MEAN = r".*00060[ _]00003"
_REMARKS = (
    "flag",
    "quality",
    "status",
    "discharge_cd",
    "flow_cd",
    "code",
    "remark",
    "note",
    "comment",
    "type",
)
_FORECAST = re.compile("(?i)forecast|fcst|predict")

_STAGE = Column(
    "stage",
    "length",
    aliases=("gage height", "gauge height", "water level"),
    fixed={r"(.*[ _])?00065([ _]0000\d)?": "ft"},
    required="flow",
    low=-500,
    high=6000,
    exact=True,
)
HYDROGRAPH_COLUMNS = (
    Column("datetime", aliases=("timestamp", "date/time", "date and time", "valid time"), required="time"),
    Column("date", required="time"),
    Column("time", required="time"),  # a time of day beside a date, or a date and time
    Column(
        "elapsed",
        "time",
        aliases=("elapsed time",),
        fixed={
            r"time[ _(\[]+(h|hrs?|hours?)[)\]]?|hours?": "h",
            r"time[ _(\[]+(mins?|minutes)[)\]]?|minutes": "min",
            r"time[ _(\[]+(s|sec|seconds)[)\]]?|seconds": "s",
        },
        required="time",
        high=1e10,
        exact=True,
    ),
    Column("zone", aliases=("tz_cd", "tz", "time zone")),
    replace(DISCHARGE, fixed={r"(.*[ _])?00060([ _]0000\d)?": "cfs"}, required="flow"),
    _STAGE,
    *(
        replace(column, required="flow" if column.name == "velocity" else False)
        for column in PIER_COLUMNS
        if column.name in ("velocity", "depth")
    ),
    SITE,
    replace(usgs.VALUE, required="flow"),
    *usgs.API_COLUMNS,
    Column("issued", aliases=("issued time", "issue time", "forecast issued")),
    Column("remark", others=(*_REMARKS, *(f"{word}s" for word in _REMARKS))),
)


def read_series(source: Source, **options: Any) -> Table:
    table = read_table(source, HYDROGRAPH_COLUMNS, **options)
    if not usgs.has_row_units(table) and not {"discharge", "stage", "velocity"} & set(table.records):
        raise InputError(
            f"{name_of(table)}: nothing says what the column {table.headers['value']!r} holds. "
            "Add a column of units, or name it as discharge_cfs or stage_ft."
        )
    if "unit" in table.records and not usgs.has_row_units(table):
        _apply_row_units(table)
    return table


def _apply_row_units(table: Table) -> None:
    """A row's own unit overrules the header's, for the quantity that it measures."""
    records = table.records
    for unit in records["unit"].dropna().unique():
        if (found := measure(unit)) and (name := found[0]) in records:
            records.loc[records["unit"] == unit, name] *= found[1].factor / table.units[name].factor


def _in_utc(table: Table, times: pd.Series) -> pd.Series:
    records = table.records
    if "zone" not in records or records["zone"].isna().all() or times.dt.tz is not None:
        return times
    hours = records["zone"].str.upper().map(ZONES)
    stop_at(table, hours.isna() & times.notna(), "zone", f"is not one of the zones {', '.join(ZONES)}")
    return (times - pd.to_timedelta(hours * 3600, unit="s")).dt.tz_localize("UTC")


def time_column(table: Table) -> str:
    return next(name for name in ("datetime", "time", "elapsed", "date") if name in table.records)


def times_of(table: Table, dates: str | None) -> pd.Series:
    """In UTC if the table names its zones, as written if not, and Timedeltas if it counts from a start."""
    records, column = table.records, time_column(table)
    if column == "elapsed":
        return pd.to_timedelta(records[column].round(), unit="s")
    text = records[column]
    if column == "time" and "date" in records:
        text = records["date"].str.replace(r"[ T]0?0:00(:00(\.0+)?)?$", "", regex=True) + " " + text
    return _in_utc(table, as_times(table, text, column, dates))


def holds_reading(table: Table) -> pd.Series:
    return table.records[[name for name in (*READINGS, "value") if name in table.records]].notna().any(axis=1)


def _each(texts: pd.Series, function: Any) -> Any:
    codes, distinct = pd.factorize(texts)
    return np.array([function(text) for text in distinct], object)[codes]


def _unread(table: Table, column: str) -> pd.Series:
    """The text of each row's cell that is no figure, such as USGS's "Ice", or of a row that is damaged."""
    faults = table.problems[table.problems["column"].isin([table.headers[column], ""])]
    words = [
        (usgs.doubt_in(value) if header else "") or f"row {row} is unreadable"
        for row, header, value, _ in faults.itertuples(index=False)
    ]
    by_row = dict(zip(faults["source_row"], words, strict=True))
    return table.records["source_row"].map(by_row).astype("str").fillna("")


def doubts(table: Table, column: str) -> Any:
    """Why each row's figure in a table with a column for each quantity cannot be trusted, or ""."""
    daily = re.fullmatch(_DAILY_MEAN, table.headers[column])
    found = np.full(len(table.records), usgs.DAILY_MEANS if daily else "", object)
    if "qualifier" in table.records:
        marked = _each(table.records["qualifier"].fillna(""), usgs.doubt_in)
        found = np.where(marked == "", found, marked)
    if len(table.problems):
        found = np.where(found == "", _unread(table, column), found)
    return found


def _by_row(table: Table) -> dict[str, Any]:
    text = usgs.text_columns(table, "parameter", "unit", "qualifier", "statistic_id")
    figures = usgs.stated_figures(table)
    quantity, doubt = np.full((2, len(text)), "", object)
    values = np.full(len(text), np.nan)
    for kind, rows in text.groupby(list(text), sort=False).indices.items():
        name, factor, doubt[rows] = usgs.meaning(*kind)
        if name:
            quantity[rows], values[rows] = name, all_in_si(figures[rows], name, factor)
    if len(table.problems):
        doubt = np.where(
            doubt == "", _unread(table, "value" if "value" in table.records else "discharge"), doubt
        )
    return {"quantity": quantity, "value": values, "doubt": doubt}


def _warning_signs(table: Table, times: pd.Series) -> Any:
    """Why a row may not show the river as it is, though its own figure can be read; or ""."""
    records, found = table.records, np.full(len(table.records), "", object)
    if "remark" in records:
        found = _each(records["remark"].fillna(""), usgs.doubt_in_remark)
    if "stage" in records:  # a figure that no stage can have may be the flow
        faults = table.problems[table.problems["column"] == table.headers["stage"]]
        rows = faults["source_row"][pd.to_numeric(faults["value"], errors="coerce") > 0]
        found[records["source_row"].isin(rows)] = "its stage is impossible, and may be the flow"
    if time_column(table) == "date" and (times.dt.normalize() == times)[times.notna()].all():
        found[:] = usgs.DAILY_MEANS
    for header in filter(_FORECAST.search, table.ignored):
        found[:] = f"the column {header!r} is not read. Give a forecast in rows, each with an issued time"
    return found


def _seconds(times: pd.Series) -> Any:
    return (times.dt.tz_localize(None) - pd.Timestamp(0)).dt.total_seconds().to_numpy()


def table_readings(table: Table, times: pd.Series, dates: str | None = None) -> pd.DataFrame:
    """A table's discharges and stages, with the columns of `Reading`. Times with no zone are taken as UTC."""
    if times.dtype.kind == "m":
        raise InputError(f"{name_of(table)} counts hours from a start. Give each reading its date and time.")
    records = table.records
    shared = {
        "gauge": _each(usgs.text_columns(table, "site")["site"], gauge_name),
        "time": _seconds(times),
        "issued": np.full(len(records), np.nan),
    }
    if "issued" in records:
        issued = _in_utc(table, as_times(table, records["issued"], "issued", dates))
        stop_at(table, issued.isna() & records["issued"].notna(), "issued", "is not a date and time")
        shared["issued"] = _seconds(issued)
    if usgs.has_row_units(table):
        parts = [_by_row(table)]
    else:
        parts = [
            {
                "quantity": np.full(len(records), name, object),
                "value": all_in_si(
                    np.round(records[name] / table.units[name].factor, 9), name, table.units[name].factor
                ),
                "doubt": doubts(table, name),
            }
            for name in usgs.PARAMETERS.values()
            if name in records
        ]
    if not parts:
        raise InputError(f"{name_of(table)} has neither a discharge nor a stage.")
    columns = {name: np.concatenate([(shared | part)[name] for part in parts]) for name in shared | parts[0]}
    signs = np.tile(_warning_signs(table, times), len(parts))
    columns["doubt"] = np.where(columns["doubt"] == "", signs, columns["doubt"])
    kept = (columns["quantity"] != "") & ~np.isnan(columns["time"])
    return pd.DataFrame({name: values[kept] for name, values in columns.items()}, copy=False)


def read_rating(source: Source, units: str | None = None) -> Rating:
    """NOAA's rating as JSON, or a table of stage and discharge."""
    name = "The table" if isinstance(source, pd.DataFrame) else source
    if (document := json_file(source)) is not None:
        rating = read_answer(document, name).ratings.get("")
    else:
        table = read_table(source, [replace(c, required=True) for c in (_STAGE, DISCHARGE)], units=units)
        if len(table.problems):
            raise InputError(f"{name}: {first_problem(table.problems)}")
        rating = Rating.through(table.records["stage"], table.records["discharge"])
    if rating is None:
        raise InputError(f"{name} is not a rating: it needs two or more stages, with rising discharges.")
    return rating
