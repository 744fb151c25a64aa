"""Excel workbooks as grids, one for each sheet."""

import io
import re
import zipfile
import zlib
from pathlib import Path

import pandas as pd
import python_calamine as calamine

from ..errors import InputError
from .formats import check_workbook
from .grid import Body, Grid, filled, texts
from .limits import COMPRESSION, MB, TITLE_ROWS, WORKBOOK_BYTES, WORKBOOK_CELLS, check_columns, check_limit
from .words import UNCALCULATED

# Calamine sets aside memory for every cell up to the farthest one, and reads a formula that was never
# calculated as blank or 0. So the sheets' XML (ECMA-376, 18.3.1) is searched for both before it sees them.
_ROW = re.compile(rb'row r="(\d+)"[^>]*(?<!/)>')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,9})\d+"[^>]*(?<!/)>')
_FORMULA = rb'<(?:\w+:)?c (?![^>]*t="str")[^>]*?\b(r="\w+")[^>]*><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)'
_NO_RESULT = rb"(?:<(?:\w+:)?v ?/>|<(?:\w+:)?v>%s</[\w:]+>)?</(?:\w+:)?c>"


def _checked_sheet(xml: bytes, stale: bool) -> bytes:
    """A program that cannot calculate may store 0 for each formula, and then marks the book as `stale`."""
    letters = max(_FAR_COLUMN.findall(xml), key=lambda name: (len(name), name), default=b"Z")
    check_columns(columns := sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters))))
    rows = max(map(int, _ROW.findall(xml)), default=0)
    check_limit(rows * columns, WORKBOOK_CELLS, "cells", "Delete stray cells far from the table.")
    if not re.search(rb"[<:]f[ >]", xml):
        return xml
    uncalculated = _FORMULA + _NO_RESULT % (b"0?" if stale else b"")
    return re.sub(uncalculated, rb'<c \1 t="str"><v>%s</v></c>' % UNCALCULATED.encode(), xml)


def _unpacked(path: Path) -> io.BytesIO:
    """An .xlsx file that is within the limits, with its uncalculated formulas marked."""
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        size, advice = sum(part.file_size for part in archive.infolist()), "Save the table as CSV."
        check_limit(size // MB, WORKBOOK_BYTES // MB, "MB unpacked", advice)
        if size > max(20 * MB, COMPRESSION * path.stat().st_size):
            raise InputError(f"it unpacks to more than the limit of {COMPRESSION} times its size. {advice}")
        check_workbook(archive.namelist())
        parts = {part.filename: archive.open(part).read(part.file_size) for part in archive.infolist()}
        stale = bool(re.search(rb'fullCalcOnLoad="(1|true)"', parts["xl/workbook.xml"]))
        for name, part in parts.items():
            copy.writestr(name, _checked_sheet(part, stale) if b"sheetData>" in part else part)
    file.seek(0)
    return file


def _grid(book: calamine.CalamineWorkbook, item: calamine.SheetMetadata) -> Grid:
    sheet = book.get_sheet_by_name(item.name, load_merged_cells=True)
    stored = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    cells = [[cell.value if type(cell) is calamine.CellError else cell for cell in row] for row in stored]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:  # a cell merged downward holds for each row
        for row in cells[top + 1 : bottom + 1]:
            row[left : left + 1] = cells[top][left : left + 1]
    rows = pd.DataFrame(cells, range(1, len(cells) + 1), dtype=object)
    head = [*texts(rows, rows.index[: 3 * TITLE_ROWS]).values()]
    hidden = item.visible != calamine.SheetVisibleEnum.Visible
    return Grid(head, lambda _, start, __: [Body(filled(rows[start:].infer_objects()))], item.name, hidden)


def workbook_grids(path: Path, sheet: str | None, zipped: bool) -> list[Grid]:
    """The named sheet, or else every sheet."""
    try:
        file = _unpacked(path) if zipped else io.BytesIO(path.read_bytes())
        with calamine.CalamineWorkbook.from_filelike(file) as book:
            grids = [
                _grid(book, item)
                for item in book.sheets_metadata
                if item.typ == calamine.SheetTypeEnum.WorkSheet
                if sheet is None or item.name.strip().casefold() == sheet.strip().casefold()
            ]
            if not grids:
                raise InputError(f"it has no sheet {sheet!r}. Its sheets: {', '.join(book.sheet_names)}.")
            return grids
    except calamine.PasswordError as error:
        raise InputError("it is locked with a password. Save a copy without one.") from error
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError("the workbook is damaged. Open it in a spreadsheet and save it again.") from error
