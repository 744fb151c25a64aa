"""The forms that an inventory comes in, each handed to the one table reader: text, workbooks, JSON and zip."""

import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import pandas as pd

from ..errors import InputError
from ..notes import gathering, note
from ..reading.limits import COMPRESSION, MB, TEXT_BYTES, check_limit
from ..tables import Source, Table, read_table
from .documents import fixed_width_frame, is_fixed_width, json_frames
from .items import ITEM_COLUMNS
from .snbi import SNBI_COLUMNS

NBI_COLUMNS = (*ITEM_COLUMNS, *SNBI_COLUMNS)
# Of several tables, only the bridges' own needs a scour code.
_ANY_PART = tuple(
    replace(column, required=False) if column.required == "scour" else column for column in NBI_COLUMNS
)
_NUMBER_HEADER = re.compile(r"structure[ _]?number|B[._ ]?ID[._ ]?01", re.IGNORECASE)
_SNBI_HEADER = re.compile(r"B[._ ]?ID[._ ]?01", re.IGNORECASE)
_SCOUR_HEADER = re.compile(r"critical[ _]?113|\b113 ?- |B[._ ]?(AP[._ ]?03|C[._ ]?11)", re.IGNORECASE)
_NOT_TABLES = (".pdf", ".doc", ".docx", ".htm", ".html", ".xml", ".md", ".zip", ".dbf")
_MOST_FILES = 1000


class Part(NamedTuple):
    name: str  # of its file or sheet, where there are several
    table: Table


def _top(path: Path) -> str:
    """The start of a file, good enough to find ASCII headers in UTF-8 or UTF-16."""
    with path.open("rb") as file:
        return (
            file.read(MB // 16).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("utf-8", "replace")
        )


def _is_json(top: str) -> bool:
    return bool(re.match(r'\s*(\[\s*[\]{]|\{\s*["}])', top))


def _members(path: Path) -> list[str]:
    """The files in a zip, which a workbook is too."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        return [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]


def _is_archive(path: Path) -> bool:
    names = _members(path)
    return bool(names) and {"[Content_Types].xml", "mimetype"}.isdisjoint(names)


def _unpacked(path: Path) -> Iterator[tuple[str, Path]]:
    """Each file in turn that may be a table, under a name of ours in a temporary folder."""
    names = [name for name in sorted(_members(path)) if not name.lower().endswith(_NOT_TABLES)]
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory(prefix="scourcast-") as folder:
        size = sum(archive.getinfo(name).file_size for name in names)
        check_limit(len(names), _MOST_FILES, "files")
        check_limit(size // MB, TEXT_BYTES // MB, "MB when unpacked")
        if size > 100 * MB:
            check_limit(
                size // path.stat().st_size, COMPRESSION, "bytes for each packed one", "Unpack it first."
            )
        for name in names:
            target = Path(folder, "member")
            with archive.open(name) as packed, target.open("wb") as file:
                shutil.copyfileobj(packed, file)
            yield PurePosixPath(name).name, target


def _holds_bridges(path: Path) -> bool:
    top = _top(path)
    if top.startswith("PK"):
        return bool(_sheets(path, _NUMBER_HEADER))
    if top.startswith("PAR1") or is_fixed_width(top):
        return True
    # A read-me may speak of structure numbers too, but not in a cell of their own.
    cells = re.split('[,;|\t"\n]', top)
    return any(_NUMBER_HEADER.search(cell) and len(cell.split()) <= 4 for cell in cells)


def _sheets(path: Path, header: re.Pattern[str]) -> list[str]:
    from ..reading.workbook import workbook_grids

    grids = [grid for grid in workbook_grids(path, None, True) if not grid.hidden]
    return [grid.sheet or "" for grid in grids if any(header.search("\t".join(row)) for row in grid.head)]


def looks_like_nbi(path: Path) -> bool:
    """Whether a file is meant as a bridge inventory, by its first lines. Reading it may still fail."""
    try:
        if _is_archive(path):
            return any(not _is_archive(file) and looks_like_nbi(file) for _, file in _unpacked(path))
        top = _top(path)
        if top.startswith("PK"):
            return bool(_sheets(path, _SCOUR_HEADER))
    except (InputError, zipfile.BadZipFile, zlib.error, RuntimeError):
        return False
    return is_fixed_width(top) or bool(_NUMBER_HEADER.search(top) and _SCOUR_HEADER.search(top))


def _table(source: Source, whole: bool, **options: Any) -> Table:
    with gathering() as notes:
        table = read_table(source, NBI_COLUMNS if whole else _ANY_PART, nbi=True, **options)
    for message in notes:  # items are numbered, so one that resembles another is no misspelling of it
        if not re.match(r"Column .* looks like (B[A-Z]+\d\d|\w+_words|inventory_year)\b", message):
            note(message)
    return table


def _numbered(frame: pd.DataFrame, whole: bool, short: dict[int, int], **options: Any) -> Table:
    """A table whose rows go by the index of `frame`: their line, or their bridge's place in a JSON file."""
    table = _table(frame.reset_index(drop=True), whole, **options)
    records, problems = (
        rows.assign(source_row=frame.index[rows["source_row"] - 1])
        for rows in (table.records, table.problems)
    )
    return replace(table, records=records, problems=problems, short_rows=short)


def _file_parts(path: Path, whole: bool, options: dict[str, Any]) -> list[Part]:
    top = _top(path)
    if _is_json(top):
        frames = json_frames(path, NBI_COLUMNS)
        return [Part("", _numbered(frames.pop(0), False, {})) for _ in range(len(frames))]
    if is_fixed_width(top):
        frame, short = fixed_width_frame(path)
        return [Part("", _numbered(frame, whole, short))]
    if (
        not options.get("sheet")
        and sum(name.startswith("xl/worksheets/sheet") for name in _members(path)) > 1
    ):
        sheets = _sheets(path, _SNBI_HEADER)
        if len(sheets) > 1:
            return [Part(name, _table(path, False, **options | {"sheet": name})) for name in sheets]
    return [Part("", _table(path, whole, **options))]


def _archive_parts(path: Path, options: dict[str, Any]) -> list[Part]:
    parts, passed = [], []
    for name, file in _unpacked(path):
        try:
            if _holds_bridges(file):
                found = _file_parts(file, False, options)
                parts += [Part(", ".join(filter(None, [name, part.name])), part.table) for part in found]
            else:
                passed.append(name)
        except InputError as error:
            raise InputError(
                f"{name}: {str(error).removeprefix(f'{file}: ').replace(str(file), 'it')}"
            ) from None
    if not parts:
        raise InputError("it holds no table of bridges as text, JSON or Excel.")
    if passed:
        note(f"In {path.name}, no table of bridges: {', '.join(passed[:5])}.")
    return parts


def read_parts(source: Source, **options: Any) -> list[Part]:
    """Every table of bridges in `source`, with the columns of either NBI_COLUMNS' layouts."""
    if isinstance(source, pd.DataFrame) or not Path(source).is_file():
        return [Part("", _table(source, True, **options))]
    path = Path(source)
    try:
        if _is_archive(path):
            return _archive_parts(path, options)
        if path.suffix.lower() == ".zip" and not _members(path):
            raise InputError("it is empty or cut short. Download it again.")
        return _file_parts(path, True, options)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
    ) as error:  # the last: a password or a method
        raise InputError(
            f"{path} cannot be unpacked: it is damaged, locked or packed in a rare way."
        ) from error
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise type(error)(f"{path}: {str(error).removeprefix('The table: ')}") from None
