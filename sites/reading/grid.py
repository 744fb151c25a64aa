"""What every format is turned into: rows of cells that mean nothing yet."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Rows = NDArray[np.int64]
Head = Sequence[Sequence[str]]  # a table's first rows
Mask = NDArray[np.bool_]
_REAL = (int, np.integer, np.floating, Decimal)
STRING = pa.large_string()  # what pandas holds text in


def mask(flags: pa.Array) -> Mask:
    """Arrow's flags as NumPy's. A null is false."""
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def listed(rows: Rows | Sequence[int]) -> str:
    """Row numbers for a message."""
    return ", ".join(map(str, rows[:10])) + ", ..." * (len(rows) > 10)


class Cells(NamedTuple):
    """One column. Stored numbers are kept apart from typed text, whose decimal mark may be in doubt."""

    text: pa.Array | None = None
    numbers: pa.Array | None = None

    def take(self, rows: Rows) -> "Cells":
        run = len(rows) > 1 and (np.diff(rows) == 1).all()  # a slice copies nothing
        return Cells(
            *(
                None if part is None else part[rows[0] : rows[-1] + 1] if run else part.take(rows)
                for part in self
            )
        )

    def shown(self) -> pa.Array:
        """Every cell as text. A whole number has no `.0`."""
        if self.numbers is None:
            return self.text
        digits = self.numbers.cast(STRING)
        if pa.types.is_float64(self.numbers.type):  # Arrow would write a long id as 1.2345678901e+10
            whole = pc.and_(
                pc.equal(pc.floor(self.numbers), self.numbers), pc.less(pc.abs(self.numbers), 1e18)
            )
            digits = pc.if_else(whole, self.numbers.cast(pa.int64(), safe=False).cast(STRING), digits)
        return digits if self.text is None else pc.coalesce(self.text.cast(STRING), digits)


class Block(NamedTuple):
    """Rows of a table, as the user numbers them, with the wanted columns by position."""

    rows: Rows
    cells: Mapping[int, Cells]
    faults: Mapping[int, tuple[str, str]] = {}  # a row that cannot be split into cells: its text, and why
    short: Mapping[int, int] = {}  # a row that stops early, and how many cells it has

    def take(self, rows: Rows) -> "Block":
        return self._replace(
            rows=self.rows[rows], cells={at: cells.take(rows) for at, cells in self.cells.items()}
        )


@dataclass(frozen=True)
class Grid:
    """A file or sheet. In `blocks(header, start, positions)`, the first two are indices into `head`."""

    head: Head
    blocks: Callable[[int, int, Sequence[int]], Iterator[Block]]
    sheet: str | None = None
    hidden: bool = False
    # With nothing else to go by, is "1.234" a decimal, and "1,234" a thousand and more?
    point_is_decimal: bool = True
    comma_groups: bool = False


def arrow_cells(values: pa.Array | pa.ChunkedArray) -> Cells:
    if pa.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)
    if isinstance(values, pa.ChunkedArray):
        values = values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    if pa.types.is_integer(values.type):
        return Cells(numbers=values)
    if pa.types.is_floating(values.type):
        if values.type != pa.float64():  # by way of text, so that a float32 0.1 stays 0.1
            values = values.cast(STRING).cast(pa.float64())
        return Cells(numbers=pa.array(values.to_numpy(zero_copy_only=False), from_pandas=True))
    if pa.types.is_decimal(values.type):
        return Cells(numbers=values.cast(pa.float64()))
    if pa.types.is_nested(values.type) or pa.types.is_duration(values.type):
        return object_cells(values.to_pylist())
    return Cells(text=values.cast(STRING))


def _fits(number: Any) -> bool:
    """Whether a float holds it. A longer id keeps its digits as text."""
    return number == number and abs(number) < 2**53


def object_cells(values: Iterable[Any]) -> Cells:
    """A column of Python values of any types."""
    text: list[str | None] = []
    numbers: list[float | None] = []
    for value in values:
        kind = type(value)
        number = kind is float or (kind is not bool and isinstance(value, _REAL) and _fits(value))
        blank = kind is not str and (value is None or (pd.api.types.is_scalar(value) and pd.isna(value)))
        numbers.append(float(value) if number else None)
        text.append(None if number or blank else str(value))
    stored = pa.array(numbers, pa.float64(), from_pandas=True)
    return Cells(pa.array(text, STRING), stored if stored.null_count < len(stored) else None)


def filled_rows(count: int, columns: Iterable[Cells]) -> Rows:
    """The rows with something in any column. Stops as soon as it knows."""
    empty = np.arange(count)
    for cells in columns:
        text, numbers = cells if len(empty) == count else cells.take(empty)
        blank = np.ones(len(empty), bool) if numbers is None else mask(numbers.is_null())
        if text is not None:
            blank = blank & ~mask(pc.not_equal(pc.utf8_trim_whitespace(text), ""))
        empty = empty[blank]
        if not len(empty):
            break
    return np.delete(np.arange(count), empty)
