"""CSV, tab-separated and USGS RDB text as a grid."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from ..errors import InputError
from .grid import Block, Cells, Grid, filled_rows, mask
from .limits import MB, ROW_BYTES, TEXT_BYTES, check_columns, check_limit, check_rows

SEPARATORS = "\t;|,"  # a comma comes last, since it also stands inside headers
ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # cp1252 comes last, since nearly any bytes spell something in it
HEAD_ROWS = 2000
_REQUOTED = r'^\s*"(.*)"\s*$'  # quotes that a space, or another quote character, hid from the parser


@dataclass(frozen=True)
class _Text:
    path: Path
    encoding: str
    separator: str
    quote: str
    short_rows: bool
    head: list[list[str]]
    requoted: bool


def _pieces(path: Path) -> Iterator[bytes]:
    """The file in pieces that cut no character in two."""
    with path.open("rb") as file:
        while piece := bytearray(file.read(MB // 4)):
            while piece[-1] > 127 and len(piece) < MB and (more := file.read(2)):
                piece += more
            yield bytes(piece)


def text_encoding(path: Path) -> str:
    """The file's encoding, judged on the first part of it that is not plain ASCII."""
    telling = next((piece for piece in _pieces(path) if not piece.isascii()), b"")
    matches = from_bytes(telling, cp_isolation=ENCODINGS, threshold=np.inf, preemptive_behaviour=False)
    if not matches:
        raise InputError("it is not UTF-8, UTF-16 or Windows text. Save it as CSV UTF-8 or as .xlsx.")
    return min((match.encoding for match in matches), key=ENCODINGS.index)


def _separator(header: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    unquoted = re.sub(f'"[^"{SEPARATORS}][^"]*"|["\'\r\n]', "", header[:2000])
    return sniffer.sniff(unquoted + ",", SEPARATORS).delimiter  # with the comma, one column has an answer too


def _splitter(separator: str, quote: str) -> Callable[[str], list[str]]:
    """Splits a row that Arrow could not. A quote closes a cell only at its end, as in 'O'Brien Creek'."""
    gap = re.escape(separator)
    cell = re.compile(rf'(?: *"((?:[^"]|"")*)" *| *{quote}(.*?){quote} *|([^{gap}]*)){gap}', re.DOTALL)
    return lambda row: [a.replace('""', '"') or b or c for a, b, c in cell.findall(row + separator)]


def _runaway_quote(batch: pa.RecordBatch, separator: str) -> int | None:
    """The first row with a quoted cell that has swallowed the rows after it."""
    for column in batch.columns:
        data = column.buffers()[2].to_pybytes()
        if b"\n" in data or b"\r" in data:
            broken = mask(pc.match_substring_regex(column, r"[\r\n]"))
            rows = broken & mask(
                pc.greater_equal(pc.count_substring(column, separator), batch.num_columns - 1)
            )
            if rows.any():
                return int(rows.argmax())
    return None


def _unclosed(row: int) -> InputError:
    return InputError(f"row {row} opens a quote that takes in the rows after it. Close or delete that quote.")


def _blocks(text: _Text, header: int, start: int, positions: Sequence[int]) -> Iterator[Block]:
    """Arrow parses the rows that are as wide as the header. The others come to `set_aside`, one by one."""
    width = len(text.head[header])
    named = max(at for at, name in enumerate(text.head[header]) if name.strip()) + 1
    usual = mode([len(row) for row in text.head[start : start + 50] if len(row) >= width] or [width])
    split = _splitter(text.separator, text.quote)
    aside: list[int] = []
    mended: dict[int, list[str | None]] = {}
    faults: dict[int, tuple[str, str]] = {}
    runaways: list[int] = []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        aside.append(row.number)
        cells = split(row.text)
        if row.number <= start or not "".join(cells).strip() or re.match(r"\s*(#\s|#$|```)", row.text):
            return "skip"
        if re.search(r"[\r\n]", row.text) and row.text.count(text.separator) >= 2 * (width - 1):
            runaways.append(row.number)
        # A cell too many or too few moves figures under the wrong headers, unless every row is like that.
        short = len(cells) < named and not text.short_rows
        long = len(cells) > width and (len(cells) != usual or "".join(cells[width:]).strip())
        if short or long:
            faults[row.number] = row.text, f"the row has {len(cells)} cells, but the header has {named}"
        sound = [] if long or (short and len(cells) > 1) else cells
        mended[row.number] = [sound[at] or None if at < len(sound) else None for at in positions]
        return "skip"

    def numbered(count: int) -> np.ndarray:
        return np.delete(np.arange(1, count + len(aside) + 1), np.array(aside, int) - 1)

    names = [str(at) for at in range(width)]
    reader = arrow_csv.open_csv(
        text.path,
        arrow_csv.ReadOptions(
            use_threads=False,  # rows have numbers only when parsed in order
            block_size=2 * ROW_BYTES,
            column_names=names,
            encoding=text.encoding.replace("_", "-"),
        ),
        arrow_csv.ParseOptions(
            delimiter=text.separator,
            quote_char=text.quote,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
        ),
    )
    chunks: dict[int, list[pa.Array]] = {at: [] for at in positions}
    kept, count = [np.empty(0, int)], 0
    with reader:
        for batch in reader:
            first, count = count, count + batch.num_rows
            check_rows(count + len(aside))
            if (runaway := _runaway_quote(batch, text.separator)) is not None:
                runaways.append(numbered(count)[first + runaway])
            filled = filled_rows(batch.num_rows, (Cells(batch[at]) for at in chain(positions, range(width))))
            kept.append(np.arange(first, count) if filled is None else first + filled)
            for at in positions:
                chunks[at].append(batch[at] if filled is None else batch[at].take(filled))
    if runaways:
        raise _unclosed(min(runaways))

    rows = numbered(count)[np.concatenate(kept)]
    above = int(np.searchsorted(rows, start, side="right"))
    rows = np.concatenate([rows[above:], np.fromiter(mended, int)])
    cells = {}
    for index, at in enumerate(positions):
        extra = pa.array([row[index] for row in mended.values()], pa.string())
        column = pa.concat_arrays([*chunks.pop(at), extra])[above:]
        cells[at] = Cells(pc.replace_substring_regex(column, _REQUOTED, r"\1") if text.requoted else column)
    block = Block(rows, cells, faults)
    yield block.take(np.argsort(rows)) if mended else block


def text_grid(
    path: Path, find_header: Callable[[list[list[str]]], int], quote: str, short_rows: bool
) -> Grid:
    """`find_header` picks the header among rows of cells, and the separator is taken from that line."""
    check_limit(path.stat().st_size // MB, TEXT_BYTES // MB, "MB", "Split it, or save it as Parquet.")
    encoding = text_encoding(path)
    with path.open(encoding=encoding, newline="") as file:
        top = file.read(MB // 4).removeprefix("\ufeff")
    lines = list(islice(io.StringIO(top, newline=""), HEAD_ROWS))
    if not top.strip():
        raise InputError("it is empty.")
    if top.count("\0") > len(top) // 10:
        raise InputError("it is not a table that can be read. Save it as CSV UTF-8 or as .xlsx.")
    header = lines[find_header([re.split(f"[{SEPARATORS}]", line.replace('"', "")) for line in lines])]
    separator = _separator(header)
    try:
        head = list(csv.reader(lines, delimiter=separator, quotechar=quote))
    except csv.Error as error:
        raise InputError("a cell runs on for pages. Look for a quote that is never closed.") from error
    check_columns(max(map(len, head)))
    requoted = any(re.match(r'\s*"', cell) for row in head for cell in row if '"' in cell)
    split = _splitter(separator, quote)
    if requoted:
        head = [
            split(separator.join(row)) if any(cell.startswith(' "') for cell in row) else row for row in head
        ]
    # An editor that trims trailing spaces trims the tabs of empty cells too.
    text = _Text(path, encoding, separator, quote, short_rows or separator == "\t", head, requoted)
    return Grid(
        head, partial(_blocks, text), point_is_decimal=separator == ",", comma_groups=separator == ","
    )
