"""What every source is turned into: a DataFrame of cells that mean nothing yet, indexed by row number."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .limits import check_columns, check_rows

Rows = NDArray[np.int64]
Head = Sequence[Sequence[str]]  # a table's first rows
Mask = NDArray[np.bool_]
_REAL = (int, float, np.integer, np.floating, Decimal)
_SAMPLE = 10  # rows of a DataFrame or Parquet file that show what its columns hold
STRING = pa.large_string()  # what pandas holds text in


class Grid(NamedTuple):
    """A file or sheet. `body(header, start, positions)` gives its rows from `head[start]` on."""

    head: Head
    body: Callable[[int, int, Sequence[int]], Iterator[pd.DataFrame]]
    sheet: str | None = None
    hidden: bool = False
    separator: str = ""


class Cells(NamedTuple):
    """One column. Stored numbers are kept apart from typed text, whose decimal mark may be in doubt."""

    text: pa.Array | None = None
    numbers: pa.Array | None = None

    def shown(self) -> pa.Array:
        """Every cell as text. A whole number has no `.0`."""
        if self.numbers is None:
            return self.text
        digits = self.numbers.cast(STRING)
        if pa.types.is_float64(self.numbers.type):  # Arrow would write a long id as 1.2345678901e+10
            whole = self.numbers.cast(pa.int64(), safe=False)
            digits = pc.if_else(
                pc.equal(whole.cast(pa.float64(), safe=False), self.numbers), whole.cast(STRING), digits
            )
        return digits if self.text is None else pc.coalesce(self.text, digits)


def _is_number(value: Any) -> bool:
    """An id too long for a float keeps its digits as text."""
    real: bool = isinstance(value, _REAL) and type(value) is not bool
    return real and abs(value) < 2**53


def cells_of(values: pd.Series) -> Cells:
    with suppress(pa.ArrowException, TypeError):  # mixed categories, sparse or complex columns
        mixed = values.dtype == object and pd.api.types.infer_dtype(values) not in ("string", "floating")
        if not mixed and values.dtype.kind != "m":
            array = pa.array(values, from_pandas=True)
            array = array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
            array = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
            if pa.types.is_integer(array.type):
                return Cells(numbers=array)
            if not (pa.types.is_floating(array.type) or pa.types.is_decimal(array.type)):
                return Cells(text=array if array.type == pa.string() else array.cast(STRING))
            if array.type != pa.float64():  # by way of text, so that a float32 0.1 stays 0.1
                array = array.cast(STRING).cast(pa.float64())
            return Cells(numbers=pa.array(array.to_numpy(zero_copy_only=False), from_pandas=True))
    cells = values.to_numpy(object, na_value=None)
    numbers = [float(value) if _is_number(value) else None for value in cells]
    text = [None if v is None or n is not None else str(v) for v, n in zip(cells, numbers, strict=True)]
    return Cells(pa.array(text, STRING), pa.array(numbers, pa.float64()))


def mask(flags: pa.Array) -> Mask:
    """Arrow's flags as NumPy's. A null is false."""
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def matches(text: pa.Array, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(text, pattern))


def listed(rows: Rows | Sequence[int]) -> str:
    """Row numbers for a message."""
    return ", ".join(map(str, rows[:10])) + ", ..." * (len(rows) > 10)


def filled(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with something in any column."""
    empty = np.arange(len(rows))
    for at in rows:
        text, numbers = cells_of(rows[at] if len(empty) == len(rows) else rows[at].iloc[empty])
        given = False if numbers is None else mask(numbers.is_valid())
        given = given if text is None else given | mask(pc.not_equal(pc.utf8_trim_whitespace(text), ""))
        if not len(empty := empty[np.logical_not(given)]):
            return rows
    return rows.iloc[np.delete(np.arange(len(rows)), empty)]


def texts(rows: pd.DataFrame) -> list[list[str]]:
    """A few rows as text, with every position from the first."""
    cells = rows.reindex(columns=range(max(rows.columns, default=-1) + 1)).to_numpy(object, na_value="")
    return [[str(cell) for cell in row] for row in cells]


def frame_grid(frame: pd.DataFrame) -> Grid:
    """A DataFrame's rows are numbered by position, from 1. So are a Parquet file's."""
    check_columns(frame.shape[1])
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    names = [map(str, name if isinstance(name, tuple) else [name]) for name in frame.columns]
    header = [" ".join(level for level in name if not level.startswith("Unnamed: ")) for name in names]
    rows = frame.set_axis(range(1, len(frame) + 1)).set_axis(range(len(header)), axis=1)
    return Grid(
        [header, *texts(rows[:_SAMPLE])], lambda header, start, positions: iter([filled(rows.loc[start:])])
    )


def parquet_grid(path: Path, batch_rows: int | None) -> Grid:
    from pyarrow import parquet

    # Without the first two options Arrow holds a whole row group, or every one that it has read.
    opened = partial(
        parquet.ParquetFile, path, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True
    )
    with opened() as file:
        check_columns(len(names := file.schema_arrow.names))
        check_rows(batch_rows or file.metadata.num_rows)
        first = [column.to_pylist() for column in next(file.iter_batches(_SAMPLE), ())]

    def body(header: int, start: int, positions: Sequence[int]) -> Iterator[pd.DataFrame]:
        wanted = {names[at]: at for at in positions if names.count(names[at]) == 1}
        with opened() as file:
            done = 1
            for batch in file.iter_batches(batch_rows, columns=wanted) if batch_rows else [file.read(wanted)]:
                rows = batch.replace_schema_metadata().to_pandas(types_mapper=pd.ArrowDtype)
                yield rows.rename(columns=wanted).set_axis(range(done, done := done + len(rows))).loc[start:]

    return Grid([names, *texts(pd.DataFrame(first, dtype=object).T)], body)
