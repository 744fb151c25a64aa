"""CSV, tab-separated and USGS RDB text as a grid."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import multimode

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ..errors import InputError
from .encoding import text_encoding
from .grid import Grid, Head, filled
from .limits import MB, ROW_BYTES, TEXT_BYTES, check_columns, check_limit, check_rows

SEPARATORS = "\t;|,"  # a comma comes last, since it also stands inside headers
HEAD_ROWS = 2000
WHOLE = -1  # a last column, which holds the list of cells of each row that is not as wide as the header
_THOUSANDS = re.compile(r"(^|,)[1-9]\d{0,2},0\d\d(\.\d+)?,")  # 9,000 with no quotes is two cells
_COMMENT = re.compile(r"\s*(#\s|#$|```)")


def extent(cells: Sequence[str]) -> int:
    """How many cells a row has, up to its last filled one."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _width(header: Sequence[str], rows: Head, commas: bool) -> int:
    """The usual row's. Each may end in a separator that the header lacks, or the other way round."""
    rows = [row for row in rows if len(row) >= extent(header) and 0 < extent(row) <= len(header)]
    width = min(multimode(map(len, rows)), default=len(header))
    grouped = commas and any(_THOUSANDS.search(",".join(row)) for row in rows if len(row) == width)
    return min(width, len(header)) if grouped else width


def _split(data: bytes, separator: str, quote: str, width: int, start: int) -> pd.DataFrame:
    """The rows after `start`, each cut or padded to `width`."""
    names, odd = [str(at) for at in range(width)], dict[int, str]()
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        # Rows have numbers only when they are parsed in order.
        arrow_csv.ReadOptions(use_threads=False, block_size=2 * ROW_BYTES, column_names=names),
        arrow_csv.ParseOptions(
            delimiter=separator,
            quote_char=quote,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=lambda row: odd.update({row.number: row.text}) or "skip",
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )
    numbers = np.delete(np.arange(1, len(table) + len(odd) + 1), np.fromiter(odd, int) - 1)
    whole = {
        number: next(csv.reader([text], delimiter=separator, quotechar=quote))
        for number, text in odd.items()
        if number > start and not _COMMENT.match(text)
    }
    if whole := {number: cells for number, cells in whole.items() if extent(cells)}:
        padded = zip(*((cells + [""] * width)[:width] for cells in whole.values()), strict=True)
        more = [pa.array([cell or None for cell in column], pa.string()) for column in padded]
        table, numbers = pa.concat_tables([table, pa.table(more, names)]), np.append(numbers, list(whole))
    rows = table.to_pandas(types_mapper=pd.ArrowDtype).set_axis(numbers).rename(columns=int)
    if whole:
        rows = pd.concat([rows, pd.Series(whole, name=WHOLE)], axis=1).sort_index()
    return filled(rows.loc[start + 1 :])


def _refuse_open_quote(rows: pd.DataFrame, separator: str, named: int) -> None:
    """After a quote that is never closed, one cell holds whole rows."""
    for at, cells in rows.items():
        text = cells.dropna().explode() if at == WHOLE else cells
        broken = text[text.str.contains(r"[\r\n]", na=False)]
        if (runaway := broken.str.count(re.escape(separator)) >= named - 1).any():
            raise InputError(
                f"row {runaway.idxmax()} opens a quote that takes in the rows after it. Close or delete it."
            )


def text_grid(path: Path, find_header: Callable[[Head], int], quote: str) -> Grid:
    """`find_header` picks the header among rows of cells, and the separator is taken from that line."""
    check_limit(path.stat().st_size // MB, TEXT_BYTES // MB, "MB", "Split it, or save it as Parquet.")
    data = path.read_bytes()
    if (encoding := text_encoding(data)) != "utf_8":
        data = data.decode(encoding).encode()
    if not (top := data[: MB // 4].decode("utf-8-sig", "ignore")).strip():
        raise InputError("it is empty.")
    if top.count("\0") > len(top) // 10:
        raise InputError("it is not a table that can be read. Save it as CSV UTF-8 or as .xlsx.")
    lines = list(islice(io.StringIO(top, newline=""), HEAD_ROWS))
    header = lines[find_header([re.split(f"[{SEPARATORS}]", line.replace('"', "")) for line in lines])]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    unquoted = re.sub(f'"[^"{SEPARATORS}][^"]*"|["\'\r\n]', "", header[:2000])
    gap = sniffer.sniff(unquoted + ",", SEPARATORS).delimiter  # with the comma, one column has an answer too
    if f'{gap} "' in top:
        data = data.replace(f'{gap} "'.encode(), f'{gap}"'.encode())
    plain = quote == '"'  # and not the NBI, whose codes begin with zeros
    if quote == "'" and f'{gap}"' not in top:  # the NBI does not double an apostrophe, as in 'O'NEAL ROAD'
        data = re.sub(rf"'(?<=[^{gap}\r\n]')(?! *(?:[{gap}\r\n]|$))".encode(), b"''", data)
    elif quote == "'":
        data, quote = re.sub(rf"'(?:(?<=[{gap}\n\"]')|(?=[{gap}\r\n\"]))".encode(), b"", data), '"'
    text = io.StringIO(data[: MB // 4].decode("utf-8-sig", "ignore"), newline="")
    head = list(islice(csv.reader(text, delimiter=gap, quotechar=quote), HEAD_ROWS))
    check_columns(max(map(len, head)))

    def body(header: int, start: int, positions: Sequence[int]) -> Iterator[pd.DataFrame]:
        check_rows(lines := (data.count(b"\n") or data.count(b"\r")) + (data[-1] not in b"\r\n"))
        width = _width(head[header], head[start:], gap == "," and plain)
        rows = _split(data, gap, quote, max(width, max(positions) + 1), start)
        if lines not in rows.index[-1:] and quote.encode() in data:  # a cell may hold a line break
            _refuse_open_quote(rows, gap, extent(head[header]))
        yield rows

    return Grid(head, body, separator=gap)
