"""What every source is turned into: a DataFrame of cells that mean nothing yet, indexed by row number."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .limits import check_columns, check_rows

Head = Sequence[Sequence[str]]
STRING = pa.large_string()  # what pandas holds text in
_AS_STORED = {
    kind: pd.ArrowDtype(kind) for kind in (pa.int64(), pa.date32())
}  # not as floats, nor as objects
_SAMPLE = 10  # rows of a DataFrame or Parquet file that show what its columns hold


class Body(NamedTuple):
    rows: pd.DataFrame  # its columns are positions
    uneven: Mapping[int, list[str]] = {}  # the cells of each line of text that is not as wide as the others


class Grid(NamedTuple):
    """A file or sheet. `body(header, start, positions)` gives the rows from `head[start]` on."""

    head: Head  # the first rows, as text
    body: Callable[[int, int, Sequence[int]], Iterable[Body]]
    sheet: str | None = None
    hidden: bool = False
    separator: str = ""


def text_of(cells: pd.Series) -> pa.ChunkedArray:
    """A column as text, with a null for each missing cell. A whole number has no `.0`."""
    mixed = cells.dtype == object and pd.api.types.infer_dtype(cells) != "string"
    # Arrow would write a length of time as a bare count, and a long id as 1.2345678901e+10.
    if not (mixed or cells.dtype.kind == "m" or (cells.dtype.kind == "f" and (cells.abs() >= 1e9).any())):
        with suppress(pa.ArrowException, TypeError):  # mixed categories, sparse or complex columns
            return pa.chunked_array(pa.array(cells, from_pandas=True)).cast(STRING)
    shown = [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in cells]
    return pa.chunked_array(pa.array(shown, STRING, mask=cells.isna().to_numpy()))


def texts(rows: pd.DataFrame, numbers: Sequence[int]) -> dict[int, list[str]]:
    """The rows with these numbers as text, with every position from the first."""
    if not len(numbers):
        return {}
    cells = rows.reindex(numbers, columns=range(max(rows.columns, default=-1) + 1)).to_numpy(object)
    cells = np.where(pd.isna(cells), "", cells)
    return {number: [*map(str, row)] for number, row in zip(numbers, cells, strict=True)}


def extent(cells: Sequence[str]) -> int:
    """How many cells a row has, up to its last filled one."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def distinct(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The different cells of a column, with "" for a null, and which of them each row holds."""
    encoded = pa.chunked_array(text).combine_chunks().dictionary_encode(null_encoding="encode")
    return encoded.dictionary.fill_null(""), encoded.indices.to_numpy()


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    """Which cells have the pattern. Cells come in runs and repeats, so a long column is searched by its words."""
    words, index = distinct(text)
    return pc.match_substring_regex(words, pattern).to_numpy(zero_copy_only=False)[index]


def lacking(rows: pd.DataFrame, positions: Iterable[int], pattern: str) -> pd.Index:
    """The rows in which none of these columns holds a stored number, or text that has the `pattern`."""
    left = np.arange(len(rows))
    for at in positions:
        cells = rows[at] if len(left) == len(rows) else rows[at].iloc[left]
        found = cells.notna().to_numpy() if cells.dtype.kind in "fiu" else matches(text_of(cells), pattern)
        if not len(left := left[~found]):
            break
    return rows.index[left]


def filled(rows: pd.DataFrame) -> pd.DataFrame:
    empty = lacking(rows, rows.columns, r"[^\s\pZ]")
    return rows.drop(empty) if len(empty) else rows


def listed(rows: np.ndarray | Sequence[int]) -> str:
    """Row numbers for a message."""
    return ", ".join(map(str, rows[:10])) + ", ..." * (len(rows) > 10)


def frame_grid(frame: pd.DataFrame) -> Grid:
    """A DataFrame's rows are numbered by position, from 1. So are a Parquet file's."""
    check_columns(frame.shape[1])
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = [map(str, name if isinstance(name, tuple) else [name]) for name in frame.columns]
    header = [" ".join(level for level in name if not level.startswith("Unnamed: ")) for name in names]
    rows = frame.set_axis(range(1, len(frame) + 1)).set_axis(range(len(header)), axis=1)
    head = [header, *texts(rows, rows.index[:_SAMPLE]).values()]
    return Grid(head, lambda _, start, __: [Body(filled(rows.loc[start:]))])


def parquet_grid(path: Path, batch_rows: int | None) -> Grid:
    from pyarrow import parquet

    # Without the first two options Arrow holds a whole row group, or every one that it has read.
    options = {"buffer_size": 2**20, "pre_buffer": False, "page_checksum_verification": True}
    with parquet.ParquetFile(path, **options) as file:
        check_columns(len(names := file.schema_arrow.names))
        check_rows(batch_rows or file.metadata.num_rows)
        first = [column.to_pylist() for column in next(file.iter_batches(_SAMPLE), ())]
    sample = [["" if cell is None else str(cell) for cell in row] for row in zip(*first, strict=True)]

    def body(header: int, start: int, positions: Sequence[int]) -> Iterator[Body]:
        wanted, done = {names[at]: at for at in positions if names.count(names[at]) == 1}, 0
        with parquet.ParquetFile(path, **options) as file:
            for batch in file.iter_batches(batch_rows, columns=wanted) if batch_rows else [file.read(wanted)]:
                rows = batch.replace_schema_metadata().to_pandas(types_mapper=_AS_STORED.get)
                rows.index += done + 1
                done += len(rows)
                yield Body(rows.rename(columns=wanted).loc[start:])

    return Grid([names, *sample], body)
