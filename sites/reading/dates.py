"""Cells as dates and times."""

import re
import warnings
from contextlib import suppress
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .grid import Cells, Rows, mask
from .words import NO_VALUE, Parsed, distinct

_PARTS = r"^\s*(?P<day>.*?)(?:[\sT,]+(?P<clock>\d{1,2}:\d\d.*?))?\s*$"
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d{1,2})\2(\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_NAMED = re.compile(
    r"(?:(\d{1,2})[-. ]*([a-z]{3})[a-z]*|([a-z]{3})[a-z]*[. ]+(\d{1,2})\b)[-., ]*(\d{4}|\d\d)"
)
_SERIAL = re.compile(r"\d{5}(\.\d+)?")
_CLOCK = re.compile(
    r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)? ?(?:(z|utc|gmt)|([+-]\d\d):?(\d\d)?)?"
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_UNIX_SERIAL = 25569  # Excel's number for 1970-01-01
_DAY = 86400


def _day_first(days: list[str], index: np.ndarray, rows: Rows, header: str) -> bool:
    """Whether 02/03/2014 is in March. Another date of the column must show it, unless points are used."""
    pairs = {
        at: (int(m[1]), int(m[3]), m[2]) for at, day in enumerate(days) if (m := _YEAR_LAST.fullmatch(day))
    }
    day_first = any(first > 12 >= second or mark == "." for first, second, mark in pairs.values())
    month_first = any(second > 12 >= first for first, second, _ in pairs.values())
    doubtful = [
        at for at, (first, second, _) in pairs.items() if first != second and max(first, second) <= 12
    ]
    if day_first == month_first and doubtful:
        raise InputError(
            f"row {rows[(index == doubtful[0]).argmax()]}, column {header!r}: {days[doubtful[0]]} is "
            "ambiguous, as nothing shows whether the day or month comes first. Write it as 2014-02-28."
        )
    return day_first


def _year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    latest = date.today().year + 1
    warnings.warn(f"Two-digit years are read as {latest - 99} to {latest}.", stacklevel=1)
    return latest - (latest - int(digits)) % 100


def _day_seconds(day: str, day_first: bool) -> float:
    """Seconds from 1970 to the start of a day, or NaN."""
    with suppress(ValueError):
        if _SERIAL.fullmatch(day):
            return round((float(day) - _UNIX_SERIAL) * _DAY)
        if (found := _YEAR_FIRST.fullmatch(day)) and (found[2] or len(day) == 8):
            start = datetime(int(found[1]), int(found[3]), int(found[4]))
        elif found := _YEAR_LAST.fullmatch(day):
            first, second = int(found[1]), int(found[3])
            start = datetime(_year(found[4]), *((second, first) if day_first else (first, second)))
        elif found := _NAMED.fullmatch(day):
            start = datetime(
                _year(found[5]), _MONTHS.index(found[2] or found[3]) + 1, int(found[1] or found[4])
            )
        else:
            return np.nan
        return (start - datetime(1970, 1, 1)).total_seconds()
    return np.nan


def _clock_seconds(clock: str) -> tuple[float, bool]:
    """Seconds into the day, or NaN; and whether the time names its zone, in which case they are UTC's."""
    found = _CLOCK.fullmatch(clock or "0:00")
    if not found or int(found[1]) > (12 if found[4] else 24):
        return np.nan, False
    hours, minutes, seconds, half, utc, zone_hours, zone_minutes = found.groups("")
    hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
    offset = 60 * int(zone_hours or 0) + int(zone_hours[:1] + (zone_minutes or "0"))
    return 60 * (60 * hour + int(minutes) - offset) + float(seconds or 0), bool(utc or zone_hours)


def parse_dates(cells: Cells, rows: Rows, header: str) -> Parsed:
    """Times to the second, as written. If they carry UTC offsets, the result is in UTC and says so."""
    text = pc.replace_substring_regex(cells.shown().fill_null(""), r"[\p{Z}\s]+", " ")
    parts = pc.extract_regex(text, _PARTS)
    (days, day_of), (clocks, clock_of) = (
        distinct(pc.utf8_lower(parts.field(name))) for name in ("day", "clock")
    )
    day_first = _day_first(days.to_pylist(), day_of, rows, header)
    start = np.array([_day_seconds(day, day_first) for day in days.to_pylist()], float)
    into, zoned = np.array([_clock_seconds(clock) for clock in clocks.to_pylist()], float).reshape(-1, 2).T
    seconds = np.rint(start[day_of] + into[clock_of])
    blank = mask(pc.is_in(days, pa.array(NO_VALUE, days.type)))[day_of]
    unread = np.isnan(seconds)
    no_zone = ~unread & (zoned[clock_of] == 0) & zoned.any()
    times = pd.array(np.where(no_zone, np.nan, seconds).astype("datetime64[s]"))
    faults = [
        (unread & ~blank, "is not a date such as 2014-02-28 or 2014-02-28 13:45"),
        (no_zone, "has no UTC offset, though other rows do"),
    ]
    return Parsed(times.tz_localize("UTC") if zoned.any() else times, faults)
