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

    def misfits(self, odd: dict[int, list[str]], even: Block, header: Sequence[str], named: int) -> list[int]:
        """Rows that may have lost or gained a cell, which would put figures under the wrong headers.

        Empty cells at the end may be left off or added. A row that alone does so needs the others' support.
        """
        filled = {at: len(filled_rows(len(even.rows), [cells])) for at, cells in even.cells.items()}
        short = {row for row, cells in odd.items() if 1 < len(cells) < named}
        widths = Counter(len(cells) for cells in odd.values() if len(cells) > len(header))
        # A stray comma, as in 1,200, pushes the last cell out. That shows only if the cell is never blank.
        shows = all("".join(row[named - 1 :]).strip() for row in self.head if len(row) == len(header))

        def fits(cells: list[str]) -> bool:
            if len(cells) > len(header):
                usual = widths[len(cells)] > (len(odd) + len(even.rows)) / 2
                harmless = self.separator != "," or (shows and widths.total() + len(cells) - len(header) > 2)
                return not "".join(cells[len(header) :]).strip() and (usual or harmless)
            if len(cells) >= named or self.short_rows or self.separator == "\t":  # editors trim tabs
                return True
            unused = not any(count for at, count in filled.items() if at >= len(cells))
            return len(cells) > 1 and (len(short) > 1 or (unused and bool(cells[-1].strip())))

        return [row for row, cells in odd.items() if not fits(cells)]

    def blocks(self, header: int, start: int, positions: Sequence[int]) -> Iterator[Block]:
        width, texts, count = len(self.head[header]), dict[int, str](), 0
        chunks = {at: [pa.array([], pa.string())] for at in positions}
        kept, runaways = [np.empty(0, int)], [np.empty(0, int)]
        quoted = self.quote.encode() in self.data
        for batch in self.batches(width, texts):
            columns = (Cells(batch[at]) for at in chain(positions, range(width)))
            kept.append(count + filled_rows(batch.num_rows, columns))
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
        index = np.concatenate(kept)
        even = Block(numbers, {at: Cells(pa.concat_arrays(chunks.pop(at))) for at in positions})
        even = even.take(index[numbers[index] > start])
        odd = {
            row: self.split(text) for row, text in texts.items() if row > start and not _COMMENT.match(text)
        }
        odd = {row: cells for row, cells in odd.items() if "".join(cells).strip()}
        yield self.joined(even, odd, texts, self.head[header]) if odd else even

    def joined(
        self, even: Block, odd: dict[int, list[str]], texts: dict[int, str], header: Sequence[str]
    ) -> Block:
        named = max(at for at, name in enumerate(header) if name.strip()) + 1
        faults = {
            row: (texts[row], f"the header has {named} cells, but this row has {len(odd[row])}")
            for row in self.misfits(odd, even, header, named)
        }
        short = {row: len(cells) for row, cells in odd.items() if len(cells) < named and row not in faults}
        if short and not self.short_rows and self.separator != "\t":
            warnings.warn(
                f"Fewer cells than the header, so the last columns are read as blank: row {listed([*short])}.",
                stacklevel=1,
            )
        rows = [cells[:1] if row in faults else cells for row, cells in odd.items()]
        cells = {
            at: Cells(
                pa.concat_arrays(
                    [
                        column.text,
                        pa.array([row[at] or None if at < len(row) else None for row in rows], pa.string()),
                    ]
                )
            )
            for at, column in even.cells.items()
        }
        numbers = np.append(even.rows, [*odd])
        return Block(numbers, cells, faults, short).take(np.argsort(numbers, kind="stable"))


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
