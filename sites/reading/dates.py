"""Cells as dates and times."""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .grid import Cells, Rows
from .words import NO_VALUE, Parsed, distinct

# HEC's programs write the time with no colon, as in 01JAN2020 2400.
_HEC_TIME = r"(\d{4}|\d ?[A-Z]{3} ?\d\d|[/-]\d\d?)[ ,:T]+(\d\d?)(\d\d)$"
_PARTS = r"^ ?(?P<day>.*?)(?:[ T,]+(?P<clock>\d\d?:\d\d.*?))? ?$"
_DAYS = ("%Y %m %d", *(f"{day} {year}" for year in ("%Y", "%y") for day in ("%d %b", "%b %d")))
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p")


def _read(text: pd.Series, formats: Iterable[str]) -> pd.Series:
    """Each text in the first format that fits it, or NaT."""
    times = pd.Series(pd.NaT, text.index, "datetime64[s]")
    for form in formats:
        if not len(left := text[times.isna() & (text != "")]):
            break
        found = pd.to_datetime(left, format=form, errors="coerce", utc=True).dt.tz_localize(None).dropna()
        if "%y" in form and len(found):
            latest = date.today().year + 1
            warnings.warn(f"Two-digit years are read as {latest - 99} to {latest}.", stacklevel=1)
            found = found.mask(found.dt.year > latest, found - pd.DateOffset(years=100))
        times[found.index] = found.dt.round("s")
    return times


def _days(days: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The dates if the month comes first, and if the day does."""
    words = days.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", regex=True)
    words = (
        words.str.replace(r"([A-Z]{3})[A-Z]*", r" \1 ", regex=True)
        .str.replace(r"[-/., ]+", " ", regex=True)
        .str.strip()
    )
    plain = _read(words, _DAYS)
    if (serial := days.str.fullmatch(r"[0-9]{5}(\.[0-9]+)?")).any():
        plain[serial] = pd.to_datetime(days[serial].astype(float), unit="D", origin="1899-12-30").dt.round(
            "s"
        )
    if plain.notna().all():
        return plain, plain
    month_first, day_first = (
        plain.fillna(_read(words[plain.isna()], (f"{order} %Y", f"{order} %y")))
        for order in ("%m %d", "%d %m")
    )
    return month_first.mask(days.str.contains(".", regex=False) & day_first.notna(), day_first), day_first


def _clocks(clocks: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The time into the day, which is UTC's if the clock names its zone; and whether it does."""
    clocks = clocks.str.replace(" ", "").str.replace("UTC|GMT", "Z", regex=True).replace("", "0:00")
    clocks = clocks.str.replace(r"([-+]\d\d)$", r"\1:00", regex=True)
    zoned, midnight = clocks.str.contains("[-+Z]"), clocks.str.startswith("24:")
    forms = [form + zone for form in _CLOCKS for zone in ("", "%z")[: 1 + int(zoned.any())]]
    into = _read(clocks.str.replace("^24:", "0:", regex=True), forms) - pd.Timestamp("1900-01-01")
    return into.to_numpy("timedelta64[s]") + midnight.to_numpy() * np.timedelta64(1, "D"), zoned.to_numpy()


def _more_even(times: np.ndarray, other: np.ndarray) -> bool:
    """Whether one reading of a series gives even steps, where the other jumps by a month."""
    ours, theirs = (np.diff(np.unique(series[~np.isnat(series)])).astype(float) for series in (times, other))
    if min(len(ours), len(theirs)) < 2:
        return False
    even = np.median(ours) < 86400 or ours.max() < 1.2 * ours.min()
    return bool(even and 4 * ours.max() / np.median(ours) < theirs.max() / np.median(theirs))


def parse_dates(cells: Cells, rows: Rows, header: str, day_first: bool | None = None) -> Parsed:
    """Times to the second, as written. If they carry UTC offsets, the result is in UTC and says so."""
    with suppress(pa.ArrowInvalid):  # the usual case, at Arrow's speed
        cells.shown()[:100].cast(pa.timestamp("s"))  # failing is slow, so fail early
        return Parsed(pd.array(cells.shown().cast(pa.timestamp("s")).to_numpy(zero_copy_only=False)))
    text = pc.replace_substring_regex(pc.utf8_upper(cells.shown().fill_null("")), r"[\p{Z}\s]+", " ")
    parts = pc.extract_regex(pc.replace_substring_regex(text, _HEC_TIME, r"\1 \2:\3"), _PARTS)
    (days, day_of), (clocks, clock_of) = (distinct(parts.field(name)) for name in ("day", "clock"))
    into, zoned = (values[clock_of] for values in _clocks(clocks.to_pandas().astype("str")))
    mdy, dmy = (
        dates.to_numpy("datetime64[s]")[day_of] + into for dates in _days(days.to_pandas().astype("str"))
    )
    if day_first is None:
        only_mdy, only_dmy = (np.isnat(dmy) & ~np.isnat(mdy)).any(), (np.isnat(mdy) & ~np.isnat(dmy)).any()
        day_first = bool(only_dmy)
        if only_mdy == only_dmy and (doubtful := (mdy < dmy) | (mdy > dmy)).any():
            day_first = _more_even(dmy, mdy)
            if only_dmy or day_first == _more_even(mdy, dmy):
                at = doubtful.argmax()
                raise InputError(
                    f"row {rows[at]}, column {header!r}: {days[day_of[at]]} is ambiguous, as nothing shows whether "
                    "the day or month comes first. Write it as 2014-02-28. Or add --dates mdy or --dates dmy."
                )
    times = dmy if day_first else mdy
    blank = pc.is_in(pc.utf8_lower(days), pa.array(NO_VALUE, days.type)).to_numpy(False)[day_of]
    no_zone = ~np.isnat(times) & ~zoned & (in_utc := (zoned & ~np.isnat(times)).any())
    faults = [
        (np.isnat(times) & ~blank, "is not a date such as 2014-02-28 or 2014-02-28 13:45"),
        (no_zone, "has no UTC offset, though other rows do"),
    ]
    read = pd.array(np.where(no_zone, np.datetime64("NaT"), times))
    return Parsed(read.tz_localize("UTC") if in_utc else read, faults)
