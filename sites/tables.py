"""The one reader of users' tables: CSV and RDB text, Excel, Parquet and DataFrames."""

import csv
import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import mode
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from .columns import DATETIME, Column
from .errors import InputError, UsageError, as_typed
from .notes import note
from .reading.dates import parse_dates
from .reading.delimited import text_grid
from .reading.figures import parse_numbers
from .reading.formats import file_format
from .reading.grid import Body, Grid, extent, frame_grid, listed, parquet_grid, text_of
from .reading.headers import Request, key
from .reading.layout import Field, Layout, find_header, find_layout, read_header
from .reading.limits import TITLE_ROWS
from .reading.strays import without_strays
from .reading.uneven import misfits
from .reading.words import ERRORS, Parsed, is_foreign, parse_choices, parse_text
from .units import Unit

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

LONGEST_VALUE = 200  # characters of a bad cell that are quoted
_PROBLEM = {"source_row": "int64", "column": "str", "value": "str", "reason": "str"}
_NO_PROBLEMS = pd.DataFrame(columns=list(_PROBLEM)).astype(_PROBLEM)


@dataclass(frozen=True)
class Table:
    """A table as it was understood.

    `records` has `source_row` and each known column that is present: numbers in SI, text, choices as
    categories. A blank or bad cell is missing there, and `problems` says what was wrong with each bad one.
    """

    records: pd.DataFrame
    problems: pd.DataFrame  # source_row, column (their header), value, reason
    unit_system: str  # "us" or "si": the one that the table is written in
    headers: Mapping[str, str]  # a column's name, and their header for it
    units: Mapping[str, Unit]  # a numeric column's name, and the unit that it came in
    ignored: tuple[str, ...]
    source: Path | None
    # An ignored header, and the absent column like it.
    suspect: Mapping[str, str] = dataclasses.field(default_factory=dict)
    # An ignored header, and its first cells.
    unread: Mapping[str, Sequence[str]] = dataclasses.field(default_factory=dict)
    # A source_row that is read but may have lost or gained a cell, and how many cells it has.
    short_rows: Mapping[int, int] = dataclasses.field(default_factory=dict)


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Say which table an error is about, and put the libraries' errors in plain words."""
    try:
        yield
    except UsageError:
        raise
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except csv.Error as error:
        raise InputError(
            f"{source}: a cell runs on for pages. Look for a quote that is never closed."
        ) from error
    except UnicodeError as error:
        raise InputError(f"{source} cannot be read: its text is damaged. Save it again.") from error
    except (pa.ArrowException, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:LONGEST_VALUE]
        if "straddl" in cause:  # Arrow's word for a row longer than its buffer
            cause = "a row is longer than the limit of 1 MB. Look for a quote that is never closed"
        raise InputError(f"{source} cannot be read: {cause.rstrip('.')}.") from error


def _choose_sheet(grids: Sequence[Grid], request: Request, usual: str | None) -> Grid:
    """The one sheet that has the required columns. With none, the nearest, to say what it lacks."""
    found = {grid.sheet: request.claims(read_header(grid.head, request).names) for grid in grids if grid.head}
    if not found:
        raise InputError("it is empty.")
    whole = {name for name, claims in found.items() if claims and not request.missing(claims, strict=True)}
    tables = [
        grid.sheet
        for grid in grids
        if not grid.hidden and (grid.sheet in whole or len(found.get(grid.sheet, ())) > 2)
    ]
    rivals = [name for name in tables if name in whole]
    if len(rivals) > 1 and usual not in tables:
        names = ", ".join(map(repr, rivals))
        raise InputError(
            f"several sheets hold such a table: {names}. Choose one, as in --sheet {as_typed(rivals[0])}."
        )
    best = max(
        found,
        key=lambda name: (name == usual and name in tables, name in rivals, name in whole, len(found[name])),
    )
    if set(tables) - {best}:
        names = ", ".join(map(repr, dict.fromkeys([*tables, best])))
        note(f"Of the sheets {names}, {best!r} is read. Choose another with --sheet.")
    return next(grid for grid in grids if grid.sheet == best)


def open_grids(
    source: Source, request: Request, sheet: str | None, rows: int | None = None, nbi: bool = False
) -> Sequence[Grid]:
    """A grid for each sheet of a workbook, or the one grid of any other source."""
    if isinstance(source, pd.DataFrame):
        return [frame_grid(source)]
    path = Path(source)
    format = file_format(path)
    if format in ("zip", "xls"):
        from .reading.workbook import workbook_grids

        return workbook_grids(path, sheet, format == "zip")
    if format == "parquet":
        return [parquet_grid(path, rows)]
    return [text_grid(path, lambda head: find_header(head, request), nbi)]


def renames_for(
    path: Path, columns: Sequence[Column], rename: Mapping[str, str], sheet: str | None = None
) -> dict[str, str]:
    """The part of `rename` whose headers are in this file, for a command that reads two."""
    with naming(path):
        grids = open_grids(path, Request(tuple(columns)), sheet) if rename else []
    cells = {key(cell) for grid in grids for row in grid.head[: TITLE_ROWS + 1] for cell in row}
    return {theirs: ours for theirs, ours in rename.items() if key(theirs) in cells}


def _parse(rows: pd.DataFrame, at: int, field: Field) -> Parsed:
    if field.column.choices:
        return parse_choices(rows[at], field.column)
    if field.column.dimension == DATETIME:
        try:
            return parse_dates(rows[at], field.header)
        except InputError as error:
            if not field.column.informative:
                raise
            note(f"The dates are taken as blank: {str(error).partition(' Or add')[0]}")
            return Parsed(pd.array(np.full(len(rows), "NaT", "datetime64[s]")))
    parsed = parse_text(rows[at])
    if field.joined is None:
        return parsed
    first, second = pd.Series(parsed.values), pd.Series(parse_text(rows[field.joined]).values)
    return parsed._replace(values=(first + ", " + second).fillna(first).array)


def _faults(cells: pd.Series, parsed: Parsed, field: Field) -> list[tuple[int, str, str, str]]:
    faults = [
        (row, field.header, cell, f"{field.column.name} {ERRORS.get(cell.strip(), reason)}")
        for faulty, reason in parsed.faults
        if faulty.any()
        for row, cell in zip(cells.index[faulty], text_of(cells[faulty]).to_pylist(), strict=True)
    ]
    if faults and field.column.informative:
        note(f"Taken as blank in row {listed([row for row, *_ in faults])}: {faults[0][3]}.")
        return []
    return faults


def _problems(found: list[tuple[int, str, str, str]]) -> pd.DataFrame:
    if not found:
        return _NO_PROBLEMS.copy()
    problems = pd.DataFrame(found, columns=list(_PROBLEM)).astype(_PROBLEM)
    problems["value"] = problems["value"].str.slice(stop=LONGEST_VALUE)
    return problems.sort_values("source_row", kind="stable", ignore_index=True)


def _table(body: Body, grid: Grid, layout: Layout, request: Request, path: Path | None, nbi: bool) -> Table:
    rows, (rejected, doubtful) = body.rows, misfits(body, grid, layout, nbi)
    named = extent(grid.head[layout.header])
    if rejected:  # each keeps its first cell, which is likely its bridge
        rows.loc[list(rejected), [at for at in layout.positions if at]] = None
    # "Kind" over "steel" and "timber" is the user's own column, which only shares a name with ours.
    foreign = {
        at: f.header for at, f in layout.fields.items() if f.lenient and is_foreign(rows[at], f.column)
    }
    in_order = sorted(layout.fields.items(), key=lambda item: request.columns.index(item[1].column))
    fields = {at: field for at, field in in_order if at not in foreign}
    numeric = {at: field for at, field in fields.items() if field.column.numeric}
    parsed = parse_numbers(rows, numeric, grid.separator)
    parsed |= {at: _parse(rows, at, fields[at]) for at in fields if at not in numeric}
    faults = [fault for at in sorted(fields) for fault in _faults(rows[at], parsed[at], fields[at])]
    faults = [fault for fault in faults if fault[0] not in rejected]
    for row, cells in rejected.items():
        usual = f"the others have {rows.shape[1]}" if len(cells) == named else f"the header has {named}"
        faults.append((row, "", grid.separator.join(cells), f"{usual} cells, but this row has {len(cells)}"))
    values = {field.column.name: parsed[at].values for at, field in fields.items()}
    systems = [
        field.unit.system
        for field in numeric.values()
        if field.unit.system and field.column.dimension not in ("grain", "area")
    ]
    return Table(
        records=pd.DataFrame({"source_row": rows.index.to_numpy(np.int64), **values}, copy=False),
        problems=_problems(faults),
        unit_system=mode(systems or [request.units or "si"]),
        headers={field.column.name: field.header for field in fields.values()},
        units={field.column.name: field.unit for field in numeric.values()},
        ignored=(*layout.ignored, *foreign.values()),
        suspect=layout.suspect,
        unread=layout.ignored,
        short_rows=doubtful,
        source=path,
    )


def read_batches(
    source: Source,
    columns: Sequence[Column],
    rows: int | None,
    *,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
    usual_sheet: str | None = None,
    nbi: bool = False,
) -> Iterator[Table]:
    """Read the known `columns` of a Parquet file `rows` at a time. Any other source comes whole.

    `units` ("us" or "si") serves the headers that name none, and `rename` maps other headers to known ones.
    `usual_sheet` is read where several sheets would do. Text from the `nbi` is quoted with apostrophes, and its
    rows may stop early.
    """
    request = Request(tuple(columns), units, rename)
    path = None if isinstance(source, pd.DataFrame) else Path(source)
    with naming(path or "The table"):
        grids = open_grids(source, request, sheet, rows, nbi)
        grid = grids[0] if grids and grids[0].sheet is None else _choose_sheet(grids, request, usual_sheet)
    with naming(f"{path}, sheet {grid.sheet!r}" if grid.sheet else path or "The table"):
        layout = find_layout(grid.head, request)
        empty = True
        for body in grid.body(layout.header, layout.start, layout.positions):
            if len((body := without_strays(body, layout, request)).rows):
                empty = False
                yield _table(body, grid, layout, request, path, nbi)
        if empty:
            raise InputError("it has no rows under its header.")


def read_table(source: Source, columns: Sequence[Column], **options: Any) -> Table:
    """Read the known `columns` of a file or DataFrame, with the options of `read_batches`."""
    (table,) = read_batches(source, columns, None, **options)
    return table
