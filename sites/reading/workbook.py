"""Excel workbooks as grids, one for each sheet."""

import re
import zipfile
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import python_calamine as calamine

from ..errors import InputError
from .formats import ZIPPED
from .grid import Grid, filled
from .limits import COMPRESSION, MB, TITLE_ROWS, WORKBOOK_BYTES, WORKBOOK_CELLS, check_columns, check_limit
from .words import UNCALCULATED

Places = list[tuple[int, int]]
_DAMAGE = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, EOFError, RuntimeError)

# Calamine reads a formula that was never calculated as blank, and sets aside memory for every cell up to
# the farthest one. So the sheets' XML (ECMA-376, 18.3.1) is searched for both before it sees them.
_ROW = re.compile(rb'row r="(\d+)"[^>]*(?<!/)>')
_FAR_COLUMN = re.compile(rb' r="([A-Z]{2,})\d+"[^>]*(?<!/)>')
_FORMULA = re.compile(
    rb"<(?:\w+:)?c ([^>]*)><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[\w:]+>)(?:<(?:\w+:)?v>([^<]*))?"
)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[-9:])))


def _check_extent(xml: bytes) -> None:
    columns = max(map(_column_number, set(_FAR_COLUMN.findall(xml))), default=26)
    check_columns(columns)
    rows = max(map(int, _ROW.findall(xml)), default=0)
    check_limit(rows * columns, WORKBOOK_CELLS, "cells", "Delete stray cells far from the table.")


def _uncalculated(xml: bytes, stale: bool) -> Places:
    """Formulas with no stored result. A program that cannot calculate stores 0 and marks the book `stale`."""
    places = []
    for attributes, value in _FORMULA.findall(xml) if re.search(rb"[<:]f[ >]", xml) else ():
        place = re.search(rb'\br="([A-Z]+)(\d+)"', attributes)
        if place and ((stale and value == b"0") or (not value and b't="str"' not in attributes)):
            places.append((int(place[2]) - 1, _column_number(place[1]) - 1))
    return places


def _inspect(path: Path) -> dict[str, Places]:
    """Refuse an .xlsx file that is too large unpacked, and find each sheet's uncalculated formulas."""
    with zipfile.ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist())
        check_limit(size // MB, WORKBOOK_BYTES // MB, "MB unpacked", "Save the table as CSV.")
        if size > max(20 * MB, COMPRESSION * path.stat().st_size):
            raise InputError(
                f"it unpacks to more than the limit of {COMPRESSION} times its size. Save the table as CSV."
            )
        if "xl/workbook.xml" not in archive.namelist():
            name = next(
                (name for part, name in ZIPPED.items() if part in archive.namelist()), "a zip archive"
            )
            raise InputError(f"it is {name}, which is not read here. Save the table as CSV or .xlsx.")
        if archive.testzip():  # a part that is longer than it says fails here too
            raise zipfile.BadZipFile
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {link.attrib["Id"]: link.attrib["Target"] for link in links}
        stale = any(item.get("fullCalcOnLoad") in ("1", "true") for item in book)
        found = {}
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            target = targets["".join(value for name, value in sheet.items() if name.endswith("}id"))]
            if target:
                xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
                _check_extent(xml)
                found[sheet.attrib["name"]] = _uncalculated(xml, stale)
        return found


def _grid(book: calamine.CalamineWorkbook, item: calamine.SheetMetadata, uncalculated: Places) -> Grid:
    sheet = book.get_sheet_by_name(item.name, load_merged_cells=True)
    stored = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell.value if type(cell) is calamine.CellError else cell for cell in row] for row in stored]
    width = len(rows[0]) if rows else 0
    for row, column in uncalculated:
        if column < width:
            rows += [[""] * width for _ in range(row + 1 - len(rows))]
            rows[row][column] = UNCALCULATED
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:  # a cell merged downward holds for each row
        for row in range(top + 1, min(bottom + 1, len(rows)) if left < width else 0):
            rows[row][left] = rows[top][left]
    head = [[str(cell) for cell in row] for row in rows[: 3 * TITLE_ROWS]]
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object)
    hidden = item.visible != calamine.SheetVisibleEnum.Visible
    return Grid(head, lambda header, start, positions: iter([filled(cells[start:])]), item.name, hidden)


def workbook_grids(path: Path, sheet: str | None, zipped: bool) -> list[Grid]:
    """The named sheet, or else every sheet."""
    try:
        uncalculated = _inspect(path) if zipped else {}
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(file) as book:
            grids = [
                _grid(book, item, uncalculated.get(item.name, []))
                for item in book.sheets_metadata
                if item.typ == calamine.SheetTypeEnum.WorkSheet
                if sheet is None or item.name.strip().casefold() == sheet.strip().casefold()
            ]
            if not grids:
                raise InputError(f"it has no sheet {sheet!r}. Its sheets: {', '.join(book.sheet_names)}.")
            return grids
    except calamine.PasswordError as error:
        raise InputError("it is locked with a password. Save a copy without one.") from error
    except (calamine.CalamineError, *_DAMAGE) as error:
        raise InputError("the workbook is damaged. Open it in a spreadsheet and save it again.") from error
