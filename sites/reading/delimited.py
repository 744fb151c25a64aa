"""CSV, tab-separated and USGS RDB text as a grid."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import multimode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from ..errors import InputError
from .encoding import text_encoding
from .grid import Block, Cells, Grid, Head, filled_rows, listed, mask
from .limits import MB, ROW_BYTES, TEXT_BYTES, check_columns, check_limit, check_rows

SEPARATORS = "\t;|,"  # a comma comes last, since it also stands inside headers
HEAD_ROWS = 2000
_COMMENT = re.compile(r"\s*(#\s|#$|```)")

Odd = dict[int, list[str]]  # rows that are not as wide as the header, by number


def _extent(cells: Sequence[str]) -> int:
    """How many cells a row has, up to its last filled one."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


@dataclass(frozen=True)
class _Text:
    data: bytes
    separator: str
    quote: str
    head: Head
    short_rows: bool

    def split(self, row: str) -> list[str]:
        return next(csv.reader([row], delimiter=self.separator, quotechar=self.quote))

    def batches(self, width: int, odd: dict[int, str]) -> arrow_csv.CSVStreamingReader:
        """The rows that have `width` cells. The others are put in `odd`, by number."""
        names = [str(at) for at in range(width)]
        return arrow_csv.open_csv(
            pa.BufferReader(self.data),
            # Rows have numbers only when they are parsed in order.
            arrow_csv.ReadOptions(use_threads=False, block_size=2 * ROW_BYTES, column_names=names),
            arrow_csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quote,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=lambda row: odd.update({row.number: row.text}) or "skip",
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )

    def runaway(self, cells: pa.Array, width: int) -> np.ndarray:
        """Cells that hold a whole row, as one does after a quote that is never closed."""
        if b"\n" not in (data := cells.buffers()[2].to_pybytes()) and b"\r" not in data:
            return np.zeros(len(cells), bool)
        wide = pc.greater_equal(pc.count_substring(cells, self.separator), width - 1)
        return mask(wide) & mask(pc.match_substring_regex(cells, r"[\r\n]"))

    def blocks(self, header: int, start: int, positions: Sequence[int]) -> Iterator[Block]:
        # Every row may end in a separator that the header lacks, or the other way round.
        headed, named = len(self.head[header]), _extent(self.head[header])
        sizes = (len(row) for row in self.head[start:] if len(row) >= named and 0 < _extent(row) <= headed)
        width, texts, count = min(multimode(sizes), default=headed), dict[int, str](), 0
        spilt: dict[int, dict[str, str | None]] = {}  # rows with something past the header
        chunks = {at: [pa.array([], pa.string())] for at in positions}
        kept, runaways = [np.empty(0, int)], [np.empty(0, int)]
        quoted = self.quote.encode() in self.data
        for batch in self.batches(width, texts):
            columns = (Cells(batch[at]) for at in chain(positions, range(width)))
            kept.append(count + filled_rows(batch.num_rows, columns))
            if len(over := filled_rows(batch.num_rows, map(Cells, batch.columns[headed:]))):
                spilt |= dict(zip((count + over).tolist(), batch.take(over).to_pylist(), strict=True))
            if quoted:
                runaways += [count + np.flatnonzero(self.runaway(cells, width)) for cells in batch.columns]
            for at in positions:
                chunks[at].append(batch[at])
            check_rows((count := count + batch.num_rows) + len(texts))
        numbers = np.delete(np.arange(1, count + len(texts) + 1), np.fromiter(texts, int) - 1)
        swallowing = [
            row
            for row, text in texts.items()
            if re.search("[\r\n]", text) and text.count(self.separator) >= 2 * width - 2
        ]
        if unclosed := [row for row in (*numbers[np.concatenate(runaways)], *swallowing) if row > start]:
            raise InputError(
                f"row {min(unclosed)} opens a quote that takes in the rows after it. Close or delete it."
            )
        texts |= {
            int(numbers[at]): self.separator.join(c or "" for c in row.values()) for at, row in spilt.items()
        }
        index = np.concatenate(kept)
        index = np.setdiff1d(index, [*spilt]) if spilt else index
        even = Block(numbers, {at: Cells(pa.concat_arrays(chunks.pop(at))) for at in positions})
        even = even.take(index[numbers[index] > start])
        odd = {
            row: self.split(text) for row, text in texts.items() if row > start and not _COMMENT.match(text)
        }
        odd = {row: cells for row, cells in odd.items() if "".join(cells).strip()}
        yield self.with_odd_rows(even, odd, texts, header, start) if odd else even

    def with_odd_rows(self, even: Block, odd: Odd, texts: dict[int, str], header: int, start: int) -> Block:
        """Empty cells at a row's end may be left off or added. A row that may instead have lost or gained a
        cell, which puts figures under the wrong headers, is a fault."""
        width, named = len(self.head[header]), _extent(self.head[header])
        widths, extents = Counter(map(len, odd.values())), set(map(_extent, self.head[start:]))
        used = max(
            (at + 1 for at, cells in even.cells.items() if len(filled_rows(len(even.rows), [cells]))),
            default=0,
        )
        shorter = sum(count for size, count in widths.items() if named / 2 <= size < named)
        added = sum(count * (size - width) for size, count in widths.items() if size > width)
        trimmed = self.short_rows or self.separator == "\t"  # editors trim tabs

        def fits(cells: list[str]) -> bool:
            if len(cells) <= width:
                alone = used <= _extent(cells) == len(cells)
                return len(cells) >= named or trimmed or (len(cells) > 1 and (shorter > 1 or alone))
            # A stray comma, as in 1,200, makes a row end one cell later than others.
            stray = self.separator == "," and (added == 1 or _extent(cells) - 1 in extents)
            return _extent(cells) <= width and not stray

        faults = {
            row: (texts[row], f"the header has {named} cells, but this row has {len(cells)}")
            for row, cells in odd.items()
            if not fits(cells)
        }
        short = {row: len(cells) for row, cells in odd.items() if len(cells) < named and row not in faults}
        if short and not trimmed:
            warnings.warn(
                f"Fewer cells than the header, so the last columns are read as blank: row {listed(sorted(short))}.",
                stacklevel=1,
            )
        rows = [(cells[:1] if row in faults else cells) + [""] * width for row, cells in odd.items()]
        more = {at: pa.array([row[at] or None for row in rows], pa.string()) for at in even.cells}
        columns = {at: Cells(pa.concat_arrays([even.cells[at].text, more[at]])) for at in more}
        numbers = np.append(even.rows, [*odd])
        return Block(numbers, columns, faults, short).take(np.argsort(numbers, kind="stable"))


def text_grid(path: Path, find_header: Callable[[Head], int], quote: str, short_rows: bool) -> Grid:
    """`find_header` picks the header among rows of cells, and the separator is taken from that line."""
    check_limit(path.stat().st_size // MB, TEXT_BYTES // MB, "MB", "Split it, or save it as Parquet.")
    text = path.read_bytes().decode(text_encoding(path)).removeprefix("\ufeff")
    if not (top := text[: MB // 4]).strip():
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
        text = text.replace(f'{gap} "', f'{gap}"')
    if quote == "'" and f'{gap}"' not in top:  # the NBI does not double an apostrophe, as in 'O'NEAL ROAD'
        text = re.sub(rf"'(?<=[^{gap}\r\n]')(?! *(?:[{gap}\r\n]|$))", "''", text)
    elif quote == "'":
        text, quote = re.sub(rf"'(?:(?<=[{gap}\n\"]')|(?=[{gap}\r\n\"]))", "", text), '"'
    rows = csv.reader(io.StringIO(text[: len(top)], newline=""), delimiter=gap, quotechar=quote)
    head = list(islice(rows, HEAD_ROWS))
    check_columns(max(map(len, head)))
    blocks = _Text(text.encode(), gap, quote, head, short_rows).blocks
    return Grid(head, blocks, point_is_decimal=gap == ",", comma_groups=gap == ",")
