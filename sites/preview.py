"""A look at a table's headers, for matching them to ours before it is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from .columns import Column
from .reading.headers import Request
from .reading.layout import read_header
from .tables import naming, open_grids

_EXAMPLES = 3


@dataclass(frozen=True)
class Preview:
    sheet: str | None
    sheets: tuple[str, ...]  # none but for a workbook
    headers: tuple[str, ...]  # as `rename` takes them
    examples: Mapping[str, tuple[str, ...]]  # a header, and its first cells
    read_as: Mapping[str, str]  # a header, and our name for its column
    missing: tuple[str, ...]  # required columns; of alternatives, the first


def preview(
    path: Path | str,
    columns: Sequence[Column],
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
) -> Preview:
    """The headers of `sheet`, or of the one with most of `columns`. Only a file that is no table is refused."""
    request = Request(tuple(columns), None, rename or {})
    with naming(path):
        grids = open_grids(path, request, None)
    read = [(grid, read_header(grid.head, request)) for grid in grids]
    grid, (headers, _, _, start) = max(
        read,
        key=lambda item: (item[0].sheet == sheet, not item[0].hidden, len(request.claims(item[1].names))),
    )
    found = request.claims(headers)
    rows = grid.head[start:]
    named = {place: name for place, name in enumerate(headers) if name}
    return Preview(
        sheet=grid.sheet,
        sheets=tuple(grid.sheet for grid in grids if grid.sheet),
        headers=tuple(named.values()),
        examples={
            name: tuple(cell[:60] for row in rows[:20] for cell in row[place : place + 1] if cell.strip())[
                :_EXAMPLES
            ]
            for place, name in named.items()
        },
        read_as={headers[place]: item.column.name for place, item in found.items()},
        missing=tuple(group[0].name for group in request.missing(found)),
    )
