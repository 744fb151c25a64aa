"""CSV files for spreadsheets, in which users' text stays text."""

import codecs
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from ...sites.texts import in_arrow

# What a spreadsheet would run as a formula (OWASP's list for CSV injection). A plain number is harmless.
_FORMULA = r"^[=+\-@\t\r]"
_ROWS_AT_ONCE = 200_000  # text is spelled out to be written, which takes far more memory than its codes
_NUMBER = r"^[+-]?\d+(\.\d+)?$"


def _as_text(values: Any) -> Any:
    """With a leading `'` on text that looks like a formula."""
    if isinstance(values, pa.DictionaryArray):
        return _as_text(values.dictionary).take(values.indices)
    if values.type not in (pa.string(), pa.large_string()) and not pa.types.is_dictionary(values.type):
        return values
    values = values.cast(pa.large_string())
    risky = pc.and_not(pc.match_substring_regex(values, _FORMULA), pc.match_substring_regex(values, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(values, 0, 0, "'"), values)


def _write(table: pa.Table, file: Any, *, header: bool) -> None:
    names = _as_text(pa.array(table.column_names)).to_pylist()
    safe = pa.table([_as_text(column.combine_chunks()) for column in table.columns], names)
    file.write(codecs.BOM_UTF8 * header)  # without it, Excel garbles accents
    csv.write_csv(safe, file, csv.WriteOptions(include_header=header, batch_size=4096))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write UTF-8. A missing value is an empty cell."""
    with path.open("wb") as file:
        for start in range(0, len(frame) or 1, _ROWS_AT_ONCE):
            rows = pa.Table.from_pandas(frame.iloc[start : start + _ROWS_AT_ONCE], preserve_index=False)
            _write(rows, file, header=not start)


def as_table(columns: Mapping[str, np.ndarray]) -> pa.Table:
    return pa.table(
        {
            name: in_arrow(values) if values.dtype.kind in "OTU" else pa.array(values, from_pandas=True)
            for name, values in columns.items()
        }
    )


def csv_header(names: list[str]) -> bytes:
    sink = pa.BufferOutputStream()
    _write(pa.table([pa.nulls(0)] * len(names), names), sink, header=True)
    return bytes(sink.getvalue())


def csv_lines(table: pa.Table) -> pa.LargeBinaryArray:
    """Each row as `write_csv` would write it, with its line's end."""
    sink = pa.BufferOutputStream()
    _write(table, sink, header=False)
    text = np.frombuffer(sink.getvalue(), np.uint8)
    ends = np.flatnonzero(text == ord("\n"))
    if len(ends) > len(table):  # some lie inside a cell's quotes
        ends = ends[np.searchsorted(np.flatnonzero(text == ord('"')), ends) % 2 == 0]
    return as_lines(text, np.append(0, ends + 1))


def as_lines(text: NDArray[np.uint8], offsets: NDArray[np.int64]) -> pa.LargeBinaryArray:
    return pa.Array.from_buffers(
        pa.large_binary(), len(offsets) - 1, [None, *map(pa.py_buffer, (offsets, text))]
    )
