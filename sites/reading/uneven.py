"""Lines of text that are not as wide as the others, whose figures may stand under the wrong headers."""

import re

from ..errors import InputError
from ..notes import note
from .grid import Body, Grid, Head, extent, lacking, listed, texts
from .layout import Layout

_FIGURE = re.compile(r"\s*[-+$]?[\d.,]*\d\s*$")
_REMARKS = re.compile(r"(?i)note|comment|remark|description")
_THOUSANDS = re.compile(r"(^|,)[1-9]\d{0,2},0\d\d(\.\d+)?,")  # 9,000 with no quotes is two cells


def _holds_words(at: int, header: str, records: Head, layout: Layout) -> bool:
    seen = [row[at] for row in records if len(row) > at and row[at].strip()]
    column = layout.fields[at].column if at in layout.fields else None
    worded = not column.numeric and (seen or column.choices) if column else seen or _REMARKS.search(header)
    return bool(worded) and not any(map(_FIGURE.match, seen))


def _uneven_lines(body: Body, grid: Grid, layout: Layout, nbi: bool) -> dict[int, list[str]]:
    """Where most lines end in a separator that the header lacks, a line with a cell there is uneven too."""
    lines = {number: cells for number, cells in body.uneven.items() if number in body.rows.index}
    size, width = len(grid.head[layout.header]), body.rows.shape[1]
    if not grid.separator or width <= size:
        return lines
    mixed = sum(len(cells) == size for cells in lines.values()) > len(body.rows) / 10
    grouped = any(_THOUSANDS.search(",".join(row)) for row in grid.head[layout.start :])
    if grid.separator == "," and not nbi and (mixed or grouped):
        raise InputError(
            f"its header has {size} cells, but most rows have {width}. Look for a comma inside a figure, "
            "as in 9,000. If there is none, save the file from a spreadsheet."
        )
    spilt = body.rows.index.difference(lacking(body.rows, range(size, width), r"\S"))
    return texts(body.rows, spilt) | lines


def misfits(body: Body, grid: Grid, layout: Layout, nbi: bool) -> tuple[dict[int, list[str]], dict[int, int]]:
    """The lines to reject, with their cells; and those to read in doubt, with how many cells they have."""
    if not (lines := _uneven_lines(body, grid, layout, nbi)):
        return {}, {}
    header, width = grid.head[layout.header], body.rows.shape[1]
    named, records = extent(header), [row for row in grid.head[layout.start :] if extent(row)]
    ends = [extent(row) for row in records if len(row) == width] or [0]
    earliest, latest, longest = min(ends), max(ends), max(map(len, lines.values()))
    words = {at for at in range(named) if _holds_words(at, header[at], records, layout)}
    trimmed = nbi or grid.separator == "\t"  # editors trim tabs
    several = sum(named / 2 <= len(cells) < named for cells in lines.values()) > 1
    rejected, doubtful = {}, {}
    for number, cells in lines.items():
        size, end = len(cells), extent(cells)
        if size >= width:  # a stray comma, as in 1,200, adds one cell, and the line ends later than others
            stray = grid.separator == "," and (longest == width + 1 or end > earliest)
            sound = end <= min(width, len(header)) and not stray
        elif size >= named:
            sound = nbi or end == size
        else:  # had it lost a cell, a word would have slid to its end
            sound = not nbi and words.issuperset(range(size, named)) and bool(_FIGURE.match(cells[-1]))
        if not sound and size < width and (trimmed or (size > 1 and (several or latest <= end == size))):
            doubtful[number] = size
        elif not sound:
            rejected[number] = cells
    if doubtful and not trimmed:
        note(f"Fewer cells than the header, so the last are read as blank: row {listed([*doubtful])}.")
    return rejected, doubtful
