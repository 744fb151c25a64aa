"""One river's flow through time, from USGS's or NOAA's files or any table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError
from .gauges import usgs
from .gauges.answers import read_answer, whole
from .gauges.readings import json_file, measure
from .gauges.series import (
    READINGS,
    doubts,
    holds_reading,
    read_rating,
    read_series,
    table_readings,
    time_column,
    times_of,
)
from .gauges.tables import first_problem, name_of, one_gauge, one_site, stop_at
from .notes import note
from .tables import Source, Table

# A step this many times those around it is a gap: in a record of even steps, and in any other.
_GAP_IF_EVEN, _GAP_IF_UNEVEN = 1.5, 10.0
_NO_PROBLEMS = pd.DataFrame(columns=["source_row", "column", "value", "reason"])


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


def _side_by_side(readings: pd.DataFrame, name: object) -> pd.DataFrame:
    """A row for each time. Of two sensors the higher counts, and a forecast starts where the readings end."""
    one_gauge(readings["gauge"][readings["gauge"] != ""], name)
    observed = readings["issued"].isna()
    last = readings["time"][observed & readings["value"].notna()].max()
    readings = readings[observed | ~(readings["time"] <= last)]
    records = readings.groupby(["time", "quantity"])["value"].max().unstack()
    leading = readings[readings["quantity"] == ("discharge" if "discharge" in records else "stage")]
    records = records.reindex(np.unique(leading["time"]) if len(leading) > 1 else records.index)
    records["doubt"] = leading.groupby("time")["doubt"].max().reindex(records.index).fillna("")
    times = pd.to_datetime(records.index.to_numpy(float), unit="s", utc=True)
    return records.reset_index(drop=True).assign(time=times, source_row=np.arange(len(records)) + 1)


def _in_order(table: Table, times: pd.Series) -> pd.DataFrame:
    readings = [name for name in READINGS if name in table.records]
    records = table.records[["source_row", *readings]].assign(time=times, doubt=doubts(table, readings[0]))
    records = records.dropna(subset="time").sort_values("time", kind="stable", ignore_index=True)
    if records["time"].duplicated().any():
        records = records.drop_duplicates(["time", *readings], ignore_index=True)
    if len(clash := records[records["time"].duplicated(keep=False)]):
        first, second = clash["source_row"].iloc[:2]
        raise InputError(
            f"{name_of(table)}: rows {first} and {second} differ, but are both for {clash['time'].iloc[0]}. "
            "If the clocks went back then, add a time_zone column (EDT, EST) or UTC offsets."
        )
    return records


def _of_table(table: Table, dates: str | None) -> tuple[pd.DataFrame, str]:
    """The records, and their system of units."""
    one_site(table)
    if usgs.is_full_page(table):
        raise InputError(f"{name_of(table)} {usgs.full_page_message(table)}.")
    times, column = times_of(table, dates), time_column(table)
    if len(unread := table.problems[table.problems["column"] == table.headers[column]]):
        raise InputError(f"{name_of(table)}: {first_problem(unread)}")
    stop_at(
        table, times.isna() & holds_reading(table), column, "is not a date and time such as 2014-02-28 13:45"
    )
    if not usgs.has_row_units(table):
        return _in_order(table, times), table.unit_system
    units = filter(None, map(measure, table.records["unit"].dropna().unique()))
    system = next((unit.system for _, unit in units), None)
    return _side_by_side(table_readings(table, times, dates), name_of(table)), system or table.unit_system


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


def _check_flows(records: pd.DataFrame, name: object) -> None:
    given = {column for column in READINGS if column in records and records[column].notna().any()}
    if "velocity" in given and not given & {"discharge", "depth"}:
        raise InputError(f"{name} has a velocity but no depth. Add depth_ft or depth_m, or a discharge.")
    if given == {"stage"}:
        raise InputError(
            f"{name} holds the river's stage (gauge height), and no discharge. "
            "Download USGS parameter 00060 too, or give the gauge's rating with --rating FILE."
        )


def read_hydrograph(
    source: Source,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
    *,
    dates: str | None = None,
    rating: Source | None = None,
) -> Hydrograph:
    """Read one gauge's discharge (with stage, if any), or velocity and depth, through time.

    `dates` is "mdy" or "dmy". A `rating` gives a discharge to each stage that has none.
    """
    if (document := json_file(source)) is not None:
        name, system, problems = str(source), "us", _NO_PROBLEMS
        records = _side_by_side(read_answer(whole(document, name), name).table(), name)
    else:
        table = read_series(source, units=units, sheet=sheet, rename=rename)
        name, problems = name_of(table), table.problems
        records, system = _of_table(table, dates)
    if rating is not None and "stage" in records:
        rated = read_rating(rating, units).discharge(records["stage"].to_numpy())
        records["discharge"] = records.reindex(columns=READINGS)["discharge"].fillna(pd.Series(rated))
    _check_flows(records, name)
    doubt = records["doubt"]
    if (daily := doubt == usgs.DAILY_MEANS).any():
        note("These are daily means, which understate a flood's peak. Use instantaneous values.")
    records = records[["source_row", "time", *(column for column in READINGS if column in records)]]
    present = records.reindex(columns=READINGS).notna()
    known = (present["discharge"] | (present["velocity"] & present["depth"])).to_numpy()
    doubtful = ((doubt != "") & ~daily).to_numpy()
    reasons = "; ".join(doubt[doubtful].unique()[:3])
    cause = f" The first fault is in {first_problem(problems)}" if len(problems) else ""
    if known.sum() < 2:
        raise InputError(
            f"{name} has fewer than two usable readings{f' ({reasons})' * bool(reasons)}.{cause}"
        )
    if cause:
        note(f"Unusable readings count as missing: {len(problems):,}.{cause}")
    elif reasons:
        note(f"Readings in doubt count as gaps: {doubtful.sum():,} ({reasons}).")
    sound = known & ~doubtful  # a figure in doubt may pass a trigger, but cannot show that none was passed
    bridged = sound[:-1] & sound[1:] & ~_overlong(records["time"])
    return Hydrograph(records, known, bridged, _gaps(records, sound, bridged), system, problems)
