"""CSV, tab-separated and USGS RDB text as a grid."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice
from pathlib import Path
from statistics import multimode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ..errors import InputError
from .encoding import text_encoding
from .grid import Block, Cells, Grid, Rows, filled_rows, listed, mask
from .limits import MB, ROW_BYTES, TEXT_BYTES, check_columns, check_limit, check_rows

SEPARATORS = "\t;|,"  # a comma comes last, since it also stands inside headers
HEAD_ROWS = 2000
_HEAD_CHARACTERS = MB // 4
_COMMENT = re.compile(r"\s*(#\s|#$|```)")


def _separator(header: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    unquoted = re.sub(f'"[^"{SEPARATORS}][^"]*"|["\'\r\n]', "", header[:2000])
    return sniffer.sniff(unquoted + ",", SEPARATORS).delimiter  # with the comma, one column has an answer too


@dataclass(frozen=True)
class _Dialect:
    """Arrow knows only a `"` that starts a cell. It leaves `loose_quote` (the NBI's ', or " after a space)."""

    encoding: str
    separator: str
    loose_quote: str
    short_rows: bool

    @cached_property
    def _cell(self) -> re.Pattern[str]:
        gap, quote = re.escape(self.separator), self.loose_quote or '"'
        return re.compile(rf'(?: *"((?:[^"]|"")*)" *| *{quote}(.{{0,999}}?){quote} *|([^{gap}]*)){gap}')

    def split(self, row: str) -> list[str]:
        """A loose quote closes a cell only at its end, as in 'O'Brien Creek'."""
        if '"' not in row and "'" not in row:
            return row.split(self.separator)
        return [a.replace('""', '"') or b or c for a, b, c in self._cell.findall(row + self.separator)]

    def unquoted(self, column: pa.Array) -> pa.Array:
        quote = self.loose_quote
        return pc.replace_substring_regex(column, rf"^ *{quote}(.*){quote} *$", r"\1") if quote else column


class _OddRows:
    """Arrow parses the rows that are as wide as the header. The others come here, one by one."""

    def __init__(
        self, dialect: _Dialect, head: list[list[str]], header: int, start: int, positions: Sequence[int]
    ) -> None:
        self.dialect, self.start, self.positions = dialect, start, positions
        self.width = len(head[header])
        self.named = max(at for at, name in enumerate(head[header]) if name.strip()) + 1
        body = [row for row in head[start:] if "".join(row[1:]).strip()]
        self.usual = min(multimode(len(row) for row in body if len(row) >= self.width), default=0)
        # The fewest cells that a sound row has. If no row ends in an empty cell, such cells were left off.
        self.fewest = 0 if dialect.short_rows else self.named
        if self.fewest and all(row[-1].strip() for row in body):
            habit = sum(len(row) < self.named for row in body) > 1
            self.fewest = 2 if habit else max(positions) + 1
        self.short: list[int] = []
        self.skipped: list[int] = []
        self.cells: dict[int, list[str | None]] = {}
        self.faults: dict[int, tuple[str, str]] = {}
        self.runaways: list[int] = []  # rows with a quote that has swallowed the rows after it

    def __call__(self, row: arrow_csv.InvalidRow) -> str:
        self.skipped.append(row.number)
        self.add(row.number, row.text)
        return "skip"

    def add(self, number: int, text: str) -> None:
        cells = self.dialect.split(text)
        if number <= self.start or not "".join(cells).strip() or _COMMENT.match(text):
            return
        if ("\n" in text or "\r" in text) and text.count(self.dialect.separator) >= 2 * (self.width - 1):
            self.runaways.append(number)
        # A cell too many or too few moves figures under the wrong headers, unless every row is like that.
        long = len(cells) > self.width and (len(cells) != self.usual or "".join(cells[self.width :]).strip())
        if long or len(cells) < self.fewest:
            self.faults[number] = text, f"the header has {self.named} cells, but this row has {len(cells)}"
            del cells[1:]
        elif len(cells) < self.named and not self.dialect.short_rows:
            self.short.append(number)
        self.cells[number] = [cells[at] or None if at < len(cells) else None for at in self.positions]

    def numbers(self, count: int) -> Rows:
        """The numbers of the first `count` rows that Arrow parsed."""
        return np.delete(np.arange(1, count + len(self.skipped) + 1), np.array(self.skipped, int) - 1)

    def misquoted(self, batch: pa.RecordBatch, first: int) -> Rows:
        """Take over the rows that are as wide as the header only by an accident of quoting."""
        separator, quote = self.dialect.separator, self.dialect.loose_quote
        runaway, cut = np.zeros((2, batch.num_rows), bool)
        for column in batch.columns:
            data = column.buffers()[2].to_pybytes()
            if b"\n" in data or b"\r" in data:
                whole_row = pc.greater_equal(pc.count_substring(column, separator), self.width - 1)
                runaway |= mask(whole_row) & mask(pc.match_substring_regex(column, r"[\r\n]"))
            if quote and quote.encode() in data:
                cut |= mask(pc.match_substring_regex(column, rf"^ *{quote}(.*[^{quote} ])? *$"))
        if runaway.any() or cut.any():
            numbers = self.numbers(first + batch.num_rows)[first:]
            self.runaways += numbers[runaway].tolist()
            for number, row in zip(numbers[cut].tolist(), batch.filter(cut).to_pylist(), strict=True):
                self.add(number, separator.join(cell or "" for cell in row.values()))
        return np.flatnonzero(cut)


def _open(path: Path, odd: _OddRows) -> arrow_csv.CSVStreamingReader:
    names = [str(at) for at in range(odd.width)]
    return arrow_csv.open_csv(
        path,
        arrow_csv.ReadOptions(
            use_threads=False,  # rows have numbers only when parsed in order
            block_size=2 * ROW_BYTES,
            column_names=names,
            encoding=odd.dialect.encoding.replace("utf_8", "utf8"),  # the name that Arrow reads directly
        ),
        arrow_csv.ParseOptions(
            delimiter=odd.dialect.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=odd,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )


def _blocks(
    path: Path, dialect: _Dialect, head: list[list[str]], header: int, start: int, positions: Sequence[int]
) -> Iterator[Block]:
    odd = _OddRows(dialect, head, header, start, positions)
    chunks: dict[int, list[pa.Array]] = {at: [] for at in positions}
    kept, count = [np.empty(0, int)], 0
    with _open(path, odd) as reader:
        for batch in reader:
            check_rows(count + batch.num_rows + len(odd.skipped))
            keep = filled_rows(
                batch.num_rows, (Cells(batch[at]) for at in chain(positions, range(odd.width)))
            )
            if len(misquoted := odd.misquoted(batch, count)):
                keep = np.setdiff1d(keep, misquoted)
            for at in positions:
                chunks[at].append(
                    dialect.unquoted(batch[at] if len(keep) == batch.num_rows else batch[at].take(keep))
                )
            kept.append(count + keep)
            count += batch.num_rows
    if odd.runaways:
        raise InputError(
            f"row {min(odd.runaways)} opens a quote that takes in the rows after it. Close or delete it."
        )
    if odd.short:
        warnings.warn(
            f"Fewer cells than the header, so the last columns are read as blank: row {listed(odd.short)}.",
            stacklevel=1,
        )
    rows = odd.numbers(count)[np.concatenate(kept)]
    above = int(np.searchsorted(rows, start, side="right"))
    rows = np.concatenate([rows[above:], np.fromiter(odd.cells, int)])
    order = np.argsort(rows) if odd.cells else slice(None)
    cells = {}
    for index, at in enumerate(positions):
        extra = pa.array([row[index] for row in odd.cells.values()], pa.string())
        column = pa.concat_arrays([*chunks.pop(at), extra])[above:]
        cells[at] = Cells(column.take(order) if odd.cells else column)
    yield Block(rows[order], cells, odd.faults)


def text_grid(
    path: Path, find_header: Callable[[list[list[str]]], int], quote: str, short_rows: bool
) -> Grid:
    """`find_header` picks the header among rows of cells, and the separator is taken from that line."""
    check_limit(path.stat().st_size // MB, TEXT_BYTES // MB, "MB", "Split it, or save it as Parquet.")
    encoding = text_encoding(path)
    with path.open(encoding=encoding, newline="") as file:
        top = file.read(_HEAD_CHARACTERS).removeprefix("\ufeff")
    if not top.strip():
        raise InputError("it is empty.")
    if top.count("\0") > len(top) // 10:
        raise InputError("it is not a table that can be read. Save it as CSV UTF-8 or as .xlsx.")
    lines = list(islice(io.StringIO(top, newline=""), HEAD_ROWS))
    words = [re.split(f"[{SEPARATORS}]", line.replace('"', "")) for line in lines]
    separator = _separator(lines[find_header(words)])
    spaced = f'{separator} "' in top
    try:
        head = list(csv.reader(lines, delimiter=separator, skipinitialspace=spaced))
    except csv.Error as error:
        raise InputError("a cell runs on for pages. Look for a quote that is never closed.") from error
    check_columns(max(map(len, head)))
    loose_quote = quote if quote != '"' or spaced else ""
    # An editor that trims trailing spaces trims the tabs of empty cells too.
    dialect = _Dialect(encoding, separator, loose_quote, short_rows or separator == "\t")
    comma = separator == ","
    return Grid(head, partial(_blocks, path, dialect, head), point_is_decimal=comma, comma_groups=comma)
