"""Rows of a text file that are not as wide as the others, whose figures may stand under the wrong headers."""

import re
import warnings
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from .delimited import WHOLE, extent
from .grid import Grid, Head, filled, listed, texts
from .layout import Layout

_REMARKS = re.compile(r"(?i)note|comment|remark|description")
_FIGURE = re.compile(r"\s*[-+$]?[\d.,]*\d\s*")


class Uneven(NamedTuple):
    rejected: Mapping[int, tuple[str, str]] = {}  # a row's text, and why it is not read
    doubtful: Mapping[
        int, int
    ] = {}  # a row that is read, but may have lost or gained a cell; and how many it has


def _last_figures(header: list[str], records: Head, layout: Layout) -> int:
    """How many columns there are up to the last that may hold a figure."""
    for at in reversed(range(extent(header))):
        seen = {row[at].strip() for row in records if len(row) > at} - {""}
        known = layout.fields[at].column if at in layout.fields else None
        words = (
            not known.numeric and (seen or known.choices) if known else seen or _REMARKS.search(header[at])
        )
        if not words or any(map(_FIGURE.match, seen)):
            return at + 1
    return 0


def uneven(rows: pd.DataFrame, grid: Grid, layout: Layout, short_rows: bool) -> Uneven:
    """A row that left off its last cells looks just like one that lost a cell in the middle. It is beyond
    doubt only if it ends in a figure or a choice, and lacks only columns of words: then no cell has slid."""
    header, width = list(grid.head[layout.header]), max(rows.columns) + 1
    whole = rows[WHOLE].dropna().to_dict() if WHOLE in rows else {}
    if grid.separator and width > len(header):
        spilt = rows.loc[filled(rows[list(range(len(header), width))]).index]
        whole = dict(zip(spilt.index, texts(spilt), strict=True)) | whole
    if not whole:
        return Uneven()
    records = [row for row in grid.head[layout.start :] if extent(row)]
    named, extents = extent(header), [extent(row) for row in records if len(row) == width]
    least, most = min(extents, default=0), max(extents, default=0)
    figures, longest = _last_figures(header, records, layout), max(map(len, whole.values()))
    trimmed = short_rows or grid.separator == "\t"  # editors trim tabs
    several = sum(named / 2 <= len(row) < named for row in whole.values()) > 1
    choices = {at + 1 for at, field in layout.fields.items() if field.column.choices}
    rejected, doubtful = {}, {}
    for number, row in whole.items():
        size, last = len(row), extent(row)
        ends_well = last == size >= figures and (size in choices or _FIGURE.fullmatch(row[-1]))
        if size >= width:  # a stray comma, as in 1,200, makes a row end later than others
            stray = grid.separator == "," and (longest == width + 1 or last > least)
            sound = last <= min(width, len(header)) and not stray
        else:
            sound = bool(size >= named if short_rows else last == size >= named or ends_well)
        if not sound and size < width and (trimmed or (size > 1 and (several or most <= last == size))):
            doubtful[number] = size
        elif not sound:
            usual = f"the others have {width}" if size == named else f"the header has {named}"
            reason = f"{usual} cells, but this row has {size}"
            rejected[number] = (grid.separator.join(row), reason)
    # Most rows end in a comma that the header lacks, yet many do not: either kind may be the damaged one.
    many = sum(len(row) == len(header) for row in whole.values()) > len(rows) / 10
    if many and width > len(header) and grid.separator == "," and not short_rows:
        doubtful |= dict.fromkeys(rows.index.difference(list(whole)), width)
    if not trimmed and (short := [n for n, row in whole.items() if len(row) < named and n not in rejected]):
        warnings.warn(
            f"Fewer cells than the header, so the last columns are read as blank: row {listed(short)}.",
            stacklevel=1,
        )
    return Uneven(rejected, doubtful)
