"""Cells as dates and times. pandas reads each different day and each different clock time once."""

from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..notes import note
from .grid import distinct, matches, text_of
from .words import NO_VALUE, Parsed

_HEC_TIME = r"(\d{4}|\d ?[A-Z]{3} ?\d\d|[/-]\d\d?)[ ,:T]+(\d\d?)(\d\d)$"  # with no colon: 01JAN2020 2400
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[AP]M)? ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?"
_PARTS = rf"^ ?(?P<day>.*?)(?:[ T,]+(?P<clock>{_CLOCK}))? ?$"
_DAY = np.timedelta64(1, "D")


def _days(days: pd.Series, order: str) -> np.ndarray:
    """Whole dates only, so that no part is made up. `order` serves those that start with two numbers."""
    serial = pd.to_numeric(days.where(days.str.fullmatch(r"[0-9]{5}(\.[0-9]+)?")))
    found = pd.to_datetime(serial, unit="D", origin="1899-12-30").dt.round("s").dt.as_unit("s")
    words = days.str.replace(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", regex=True)
    words = words.str.replace(r"([A-Z]{3})[A-Z]*", r" \1 ", regex=True)  # a month by its first letters
    words = words.str.replace("[-/., ]+", " ", regex=True).str.strip()
    for form in ("%Y %m %d", "%d %b %Y", "%b %d %Y", f"{order} %Y", "%d %b %y", "%b %d %y", f"{order} %y"):
        read = pd.to_datetime(words[found.isna()], format=form, errors="coerce").dropna()
        if "%y" in form and len(read):
            latest = date.today().year + 1
            note(f"Two-digit years are read as {latest - 99} to {latest}.")
            read = read.mask(read.dt.year > latest, read - pd.DateOffset(years=100))
        found[read.index] = read
        if found.notna().all():
            break
    return found.to_numpy()


def _time_of_day(clocks: pd.Series) -> np.ndarray:
    """In UTC, if the clock names its zone. 24:00 ends the day."""
    stamps = ("1970-01-01 " + clocks).str.replace("01 24:", "02 00:")
    times = pd.to_datetime(stamps, format="mixed", utc=True, errors="coerce").dt.round("s")
    return (times - pd.Timestamp(0, tz="UTC")).to_numpy("timedelta64[s]")


def _runs_on(times: np.ndarray) -> bool:
    """Whether these are readings through the day. With day and month swapped, they jump a month at midnight."""
    steps = np.diff(np.unique(times[~np.isnat(times)]))
    return len(steps) > 1 and bool(np.median(steps) < _DAY and steps.max() < 27 * _DAY)


def parse_dates(cells: pd.Series, header: str, day_first: bool | None = None) -> Parsed:
    """Times to the second, as written, from cells indexed by row. If they carry UTC offsets, they are in UTC."""
    text = text_of(cells)
    with suppress(pa.ArrowInvalid):  # the usual case, at Arrow's speed
        text[:100].cast(pa.timestamp("s"))  # failing is slow, so fail early
        return Parsed(pd.array(text.cast(pa.timestamp("s")).to_numpy(zero_copy_only=False)))
    text = pc.replace_substring_regex(pc.utf8_upper(text.fill_null("")), r"[\p{Z}\s]+", " ")
    parts = pc.extract_regex(pc.replace_substring_regex(text, _HEC_TIME, r"\1 \2:\3"), _PARTS)
    (days, day_of), (clocks, clock_of) = map(distinct, parts.flatten())
    into = _time_of_day(clocks.to_pandas())[clock_of]
    mdy, dmy = (_days(days.to_pandas(), order)[day_of] + into for order in ("%m %d", "%d %m"))
    mdy = np.where(matches(days, r"\.")[day_of] & ~np.isnat(dmy), dmy, mdy)  # 2.4.2025 is always in April
    if day_first is None:
        only_mdy, only_dmy = (np.isnat(dmy) > np.isnat(mdy)).any(), (np.isnat(mdy) > np.isnat(dmy)).any()
        fits_mdy, day_first = (only_mdy, only_dmy) if only_mdy or only_dmy else (_runs_on(mdy), _runs_on(dmy))
        if fits_mdy == day_first and len(at := np.flatnonzero((mdy < dmy) | (mdy > dmy))):
            raise InputError(
                f"row {cells.index[at[0]]}, column {header!r}: {days[day_of[at[0]]]} is ambiguous, as nothing shows "
                "whether the day or month comes first. Write it as 2014-02-28. Or add --dates mdy or --dates dmy."
            )
    times = pd.Series(dmy if day_first else mdy)
    read, blank = times.notna().to_numpy(), days.to_pandas().str.lower().isin(NO_VALUE).to_numpy()[day_of]
    faults = [(~read & ~blank, "is not a date such as 2014-02-28 or 2014-02-28 13:45")]
    if (zoned := read & matches(clocks, "[-+ZUG]")[clock_of]).any():
        faults.append((read & ~zoned, "has no UTC offset, though other rows do"))
        times = times.where(zoned).dt.tz_localize("UTC")
    return Parsed(times.array, faults)
