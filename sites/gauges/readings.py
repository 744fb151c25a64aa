"""Readings and forecasts of many gauges, gathered from any source into one form."""

import json
import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import InputError
from ..reading.limits import MB
from ..risk_columns import LARGEST_DISCHARGE
from ..units import Unit, find_unit
from .ratings import Rating

JSON_BYTES = 1024 * MB
UNDATED = 0.0  # the issue time of a forecast that states none
_LIMITS = {"discharge": (0.0, LARGEST_DISCHARGE), "stage": (-500.0, 6000.0)}
_MISSING = (-999, -9999, -999999)


class Reading(NamedTuple):
    gauge: str  # "" where the source does not say
    time: float  # seconds from 1970, UTC
    quantity: str  # "discharge" or "stage"
    value: float  # SI; NaN if missing
    doubt: str = ""  # why the value cannot show that the river is low, such as "ice"
    issued: float = math.nan  # of a forecast; NaN for an observation


_TYPES = dict(zip(Reading._fields, ("str", float, "str", float, "str", float), strict=True))


@dataclass
class Readings:
    """What the sources said, and where they failed."""

    rows: list[tuple[Any, ...]] = field(default_factory=list)  # each laid out as a Reading
    frames: list[pd.DataFrame] = field(default_factory=list)  # whole tables of the same
    ratings: dict[str, Rating] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)  # a gauge, and why its readings are not all here
    aliases: dict[str, str] = field(default_factory=dict)  # a NOAA gauge, and its USGS name
    problems: list[str] = field(default_factory=list)  # sources that could not be used
    unzoned: set[str] = field(default_factory=set)  # gauges whose times name no zone, and are taken as UTC

    def table(self) -> pd.DataFrame:
        """Every reading, with the columns of `Reading`."""
        return pd.concat(
            [part.astype(_TYPES) for part in (pd.DataFrame(self.rows, columns=list(_TYPES)), *self.frames)],
            ignore_index=True,
        )

    def add(self, other: "Readings") -> None:
        self.rows += other.rows
        self.frames += other.frames
        self.ratings |= other.ratings
        self.faults |= other.faults
        self.aliases |= other.aliases
        self.problems += other.problems
        self.unzoned |= other.unzoned


@lru_cache(maxsize=256)
def measure(unit: str) -> tuple[str, Unit] | None:
    """What a figure in this unit is: a discharge or a stage."""
    for quantity, dimension in (("discharge", "discharge"), ("stage", "length")):
        if unit.strip() and (found := find_unit(unit, dimension)):
            return quantity, found
    return None


def in_si(figure: Any, quantity: str, factor: float) -> float:
    """A service's figure, or NaN if it is null, a code for missing, or impossible."""
    try:
        figure = float(figure)
    except (TypeError, ValueError, OverflowError):
        return math.nan
    low, high = _LIMITS[quantity]
    return figure * factor if low <= figure * factor <= high and figure not in _MISSING else math.nan


def all_in_si(figures: Any, quantity: str, factor: float) -> Any:
    """As `in_si`, for an array."""
    low, high = _LIMITS[quantity]
    values = figures * factor
    return np.where((low <= values) & (values <= high) & ~np.isin(figures, _MISSING), values, np.nan)


@lru_cache(maxsize=2**14)
def seconds(text: str | None) -> float:
    """An ISO time, in UTC unless it says otherwise. NOAA writes a missing one as the year 1."""
    if not text or text.startswith("0001"):
        return math.nan
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def parse_json(content: bytes | bytearray) -> dict[str, Any]:
    """A service's answer. The messages follow a name, as in "page.json is cut off"."""
    if not content.strip():
        raise InputError("is empty")
    if content.lstrip()[:1] == b"<":
        raise InputError("is a web page, not data")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError("is cut off, or is not JSON") from None
    if not isinstance(document, dict):
        raise InputError("is not an answer of USGS or NOAA")
    return document


def is_json(source: Any) -> bool:
    """Whether a file is JSON, or the web page that was saved in its place."""
    if isinstance(source, pd.DataFrame) or not (path := Path(source)).is_file():
        return False
    with path.open("rb") as file:
        start = file.read(256).translate(None, b"\0\xef\xbb\xbf\xff\xfe").lstrip().lower()
    return start.startswith((b"{", b"<!doctype", b"<html")) or "json" in path.suffix.lower()


def json_file(source: Any) -> dict[str, Any] | None:
    """The document in a file, or None if the source is a table."""
    if not is_json(source):
        return None
    path = Path(source)
    try:
        if path.stat().st_size > JSON_BYTES:
            raise InputError(f"is over the limit of {JSON_BYTES // MB:,} MB")
        return parse_json(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path} {error}. Download it again.") from None
