"""A river's flow through time, from a USGS instantaneous-values RDB file or any table."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .columns import DATETIME, Column
from .errors import InputError
from .gauges import DISCHARGE, SITE, as_times, first_problem, name_of, one_site, stop_at
from .inventory import PIER_COLUMNS
from .tables import Source, Table, read_table

READINGS = ("discharge", "stage", "velocity", "depth")
# Hours ahead of UTC.
_STANDARD = {"A": -4, "E": -5, "C": -6, "M": -7, "P": -8, "AK": -9, "H": -10}
ZONES = {f"{zone}{season}T": hours + (season == "D") for zone, hours in _STANDARD.items() for season in "SD"}
ZONES |= {"UTC": 0, "GMT": 0, "Z": 0, "SST": -11, "CHST": 10}
# A step this many times those around it is a gap: in a record of even steps, and in any other.
_GAP_IF_EVEN, _GAP_IF_UNEVEN = 1.5, 10.0
_DAILY_MEAN = r".*00060[ _]00003"

HYDROGRAPH_COLUMNS = (
    Column("datetime", DATETIME, aliases=("timestamp", "date/time", "date and time"), required="time"),
    Column("date", DATETIME, required="time"),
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
    Column(
        "stage",
        "length",
        aliases=("gage height", "gauge height", "water level"),
        fixed={r"(.*[ _])?00065([ _]0000\d)?": "ft"},
        low=-500,
        high=6000,
        exact=True,
    ),
    *(
        replace(column, required="flow" if column.name == "velocity" else False)
        for column in PIER_COLUMNS
        if column.name in ("velocity", "depth")
    ),
    SITE,
)


@dataclass(frozen=True)
class Hydrograph:
    """Readings in time order and in SI. A missing reading is NaN, never 0."""

    # `source_row`, `time` and the READINGS present. A time is in UTC if the file names its zones, as written
    # if not, and a Timedelta if the file counts hours from a start.
    records: pd.DataFrame
    known: NDArray[np.bool_]  # rows with a discharge, or with a velocity and a depth
    bridged: NDArray[np.bool_]  # from each row to the next: false across a gap
    gaps: pd.DataFrame  # start and end (the readings on either side), hours, and whether it hides_peak
    unit_system: str
    problems: pd.DataFrame  # cells that are not readings, such as USGS's "Ice" and "Eqp"


def _times(table: Table) -> pd.Series:
    records = table.records
    column = next(name for name in ("datetime", "time", "elapsed", "date") if name in records)
    times = records[column]
    if column == "time":
        text = records["date"].dt.strftime("%Y-%m-%d ") + times if "date" in records else times
        times = as_times(table, text, column)
    if column == "elapsed":
        times = pd.to_timedelta(times.round(), unit="s")
    elif "zone" in records and records["zone"].notna().any() and times.dt.tz is None:
        hours = records["zone"].str.upper().map(ZONES)
        stop_at(table, hours.isna() & times.notna(), "zone", f"is not one of the zones {', '.join(ZONES)}")
        times = (times - pd.to_timedelta(hours * 3600, unit="s")).dt.tz_localize("UTC")
    if len(unread := table.problems[table.problems["column"] == table.headers[column]]):
        raise InputError(f"{name_of(table)}: {first_problem(unread)}")
    read = records[[name for name in READINGS if name in records]].notna().any(axis=1)
    stop_at(table, times.isna() & read, column, "is not a date and time such as 2014-02-28 13:45")
    return times


def _in_order(table: Table) -> pd.DataFrame:
    readings = [name for name in READINGS if name in table.records]
    records = table.records.assign(time=_times(table))[["source_row", "time", *readings]].dropna(
        subset="time"
    )
    records = records.sort_values("time", kind="stable", ignore_index=True)
    if records["time"].duplicated().any():
        records = records.drop_duplicates(["time", *readings], ignore_index=True)
    if len(clash := records[records["time"].duplicated(keep=False)]):
        first, second = clash["source_row"].iloc[:2]
        raise InputError(
            f"{name_of(table)}: rows {first} and {second} differ, but are both for {clash['time'].iloc[0]}. "
            "If the clocks went back then, add a time_zone column (EDT, EST) or UTC offsets."
        )
    return records


def _overlong(times: pd.Series) -> NDArray[np.bool_]:
    """Steps over which rows are missing. The usual step is local, since gauges change their interval."""
    steps = times.diff().dt.total_seconds().iloc[1:]
    usual = steps.rolling(9, center=True, min_periods=1).quantile(0.5, interpolation="lower")
    even = np.isclose(steps, usual, rtol=0.1).mean() > 2 / 3
    return (steps > usual * (_GAP_IF_EVEN if even else _GAP_IF_UNEVEN)).to_numpy()


def _gaps(records: pd.DataFrame, known: NDArray[np.bool_], bridged: NDArray[np.bool_]) -> pd.DataFrame:
    broken = np.flatnonzero(~bridged)
    first = broken[known[broken] | (broken == 0)]
    last = broken[known[broken + 1] | (broken == len(bridged) - 1)] + 1
    start, end = (records["time"].iloc[rows].reset_index(drop=True) for rows in (first, last))
    stage = records["stage"] if "stage" in records else pd.Series(np.nan, records.index)
    higher = np.append(0, np.cumsum(stage > stage[known].max()))
    hours = (end - start).dt.total_seconds() / 3600
    return pd.DataFrame(
        {"start": start, "end": end, "hours": hours, "hides_peak": higher[last + 1] > higher[first]}
    )


def read_hydrograph(
    source: Source,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
) -> Hydrograph:
    """Read one gauge's discharge (with stage, if any), or velocity and depth, through time."""
    table = read_table(source, HYDROGRAPH_COLUMNS, units=units, sheet=sheet, rename=rename)
    one_site(table)
    if "discharge" not in table.records and "depth" not in table.records:
        raise InputError(
            f"{name_of(table)} has a velocity but no depth. Add depth_ft or depth_m, or a discharge."
        )
    if re.fullmatch(_DAILY_MEAN, table.headers.get("discharge", "")):
        warnings.warn(
            "These are daily means, which understate a flood's peak. Use instantaneous values.", stacklevel=2
        )
    records = _in_order(table)
    present = records.reindex(columns=READINGS).notna()
    known = (present["discharge"] | (present["velocity"] & present["depth"])).to_numpy()
    cause = f" The first fault is in {first_problem(table.problems)}" if len(table.problems) else ""
    if known.sum() < 2:
        raise InputError(f"{name_of(table)} has fewer than two usable readings.{cause}")
    if cause:
        warnings.warn(f"Unusable readings count as missing: {len(table.problems):,}.{cause}", stacklevel=2)
    bridged = known[:-1] & known[1:] & ~_overlong(records["time"])
    return Hydrograph(
        records, known, bridged, _gaps(records, known, bridged), table.unit_system, table.problems
    )
