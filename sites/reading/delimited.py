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
from .grid import STRING, Body, Grid, Head, extent, filled
from .limits import MB, ROW_BYTES, TEXT_BYTES, check_columns, check_limit, check_rows

SEPARATORS = "\t;|,"  # a comma comes last, since it also stands inside headers
_COMMENT = re.compile(r"\s*(#\s|#$|```)")


def _first_lines(data: bytes) -> list[str]:
    return list(islice(io.StringIO(data[: MB // 4].decode("utf-8-sig", "ignore"), newline=""), 2000))


def _split(data: bytes, separator: str, quote: str, width: int, start: int) -> Body:
    """The rows after `start`, each cut or padded to `width`."""
    names, lines = [str(at) for at in range(width)], dict[int, str]()
    table = arrow_csv.read_csv(
        pa.BufferReader(data),
        # Rows have numbers only when they are parsed in order.
        arrow_csv.ReadOptions(use_threads=False, block_size=2 * ROW_BYTES, column_names=names),
        arrow_csv.ParseOptions(
            delimiter=separator,
            quote_char=quote,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=lambda row: lines.update({row.number: row.text}) or "skip",
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, STRING), null_values=[""], strings_can_be_null=True
        ),
    )
    numbers = np.delete(np.arange(1, len(table) + len(lines) + 1), np.fromiter(lines, int) - 1)
    rows = table.to_pandas().set_axis(numbers).rename(columns=int).loc[start + 1 :]
    uneven = {
        number: next(csv.reader([line], delimiter=separator, quotechar=quote))
        for number, line in lines.items()
        if number > start and line.strip(f"{separator} \t") and not _COMMENT.match(line)
    }
    if uneven:
        padded = pd.DataFrame([(cells + [""] * width)[:width] for cells in uneven.values()], list(uneven))
        rows = pd.concat([rows, padded.mask(padded == "")]).sort_index()
    return Body(filled(rows), uneven)


def _refuse_open_quote(body: Body, separator: str, named: int) -> None:
    """After a quote that is never closed, one cell holds whole rows."""
    for cells in (*(body.rows[at] for at in body.rows), pd.Series(body.uneven).explode().astype("str")):
        broken = cells[cells.str.contains(r"[\r\n]")]
        for number in broken.index[broken.str.count(re.escape(separator)) >= named - 1]:
            raise InputError(
                f"row {number} opens a quote that takes in the rows after it. Close or delete it."
            )


def _nbi_quotes(data: bytes, separator: str) -> tuple[bytes, str]:
    """The NBI quotes with apostrophes, and does not double the one in 'O'NEAL ROAD'. InfoBridge quotes twice."""
    ends = rf"{separator}\r\n"
    if f'{separator}"'.encode() in data[: MB // 4]:
        return re.sub(rf"'(?:(?<=[{ends}\"]')|(?=[{ends}\"]))".encode(), b"", data), '"'
    return re.sub(rf"'(?<=[^{ends}]')(?! *(?:[{ends}]|$))".encode(), b"''", data), "'"


def text_grid(path: Path, find_header: Callable[[Head], int], nbi: bool) -> Grid:
    """The separator is that of the header, since titles and notes may hold any other."""
    check_limit(path.stat().st_size // MB, TEXT_BYTES // MB, "MB", "Split it, or save it as Parquet.")
    data = path.read_bytes()
    if (encoding := text_encoding(data)) != "utf_8":
        data = data.decode(encoding).encode()
    if not (top := "".join(lines := _first_lines(data))).strip():
        raise InputError("it is empty.")
    if top.count("\0") > len(top) // 10:
        raise InputError("it is not a table that can be read. Save it as CSV UTF-8 or as .xlsx.")
    line = lines[find_header([re.split(f"[{SEPARATORS}]", line.replace('"', "")) for line in lines])]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    separator = sniffer.sniff(line[:2000].strip("\r\n") + ",", SEPARATORS).delimiter  # a comma, if no other
    if f'{separator} "' in top:  # Arrow cannot skip the space
        data = data.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
    data, quote = _nbi_quotes(data, separator) if nbi else (data, '"')
    head = list(csv.reader(_first_lines(data), delimiter=separator, quotechar=quote))
    check_columns(max(map(len, head)))

    def body(header: int, start: int, positions: Sequence[int]) -> Iterator[Body]:
        check_rows(count := (data.count(b"\n") or data.count(b"\r")) + (data[-1] not in b"\r\n"))
        named, size = extent(head[header]), len(head[header])
        # Each row may end in a separator that the header lacks, or the other way round.
        usual = multimode(len(row) for row in head[start:] if 0 < extent(row) <= size and len(row) >= named)
        found = _split(data, separator, quote, max(min(usual, default=size), max(positions) + 1), start)
        if count not in found.rows.index[-1:] and quote.encode() in data:  # a cell may hold a line break
            _refuse_open_quote(found, separator, named)
        yield found

    return Grid(head, body, separator=separator)
