"""CSV files for spreadsheets, in which users' text stays text."""

import codecs
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

# What a spreadsheet would run as a formula (OWASP's list for CSV injection). A plain number is harmless.
_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"


def _as_text(values: pa.ChunkedArray) -> pa.ChunkedArray:
    values = values.cast(pa.large_string())
    risky = pc.match_substring_regex(values, _FORMULA)
    if not pc.any(risky).as_py():
        return values
    risky = pc.and_not(risky, pc.match_substring_regex(values, _NUMBER))
    return pc.if_else(risky, pc.utf8_replace_slice(values, 0, 0, "'"), values)


def write_csv(frame: pd.DataFrame, target: Path | BinaryIO, *, header: bool = True) -> None:
    """Write UTF-8. A missing value is an empty cell, and text that looks like a formula gets a leading `'`.

    The header starts with a byte-order mark, without which Excel garbles accents.
    """
    table = pa.Table.from_pandas(frame, preserve_index=False)
    textual = (pa.types.is_string, pa.types.is_large_string, pa.types.is_dictionary)
    columns = [
        _as_text(column) if any(test(column.type) for test in textual) else column for column in table.columns
    ]
    names = _as_text(pa.chunked_array([table.column_names])).to_pylist()
    with target.open("wb") if isinstance(target, Path) else nullcontext(target) as file:
        file.write(codecs.BOM_UTF8 * header)
        csv.write_csv(pa.table(columns, names), file, csv.WriteOptions(include_header=header))
