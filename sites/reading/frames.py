"""DataFrames and Parquet files as grids. Their rows are numbered by position, from 1."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from .grid import Block, Cells, Grid, arrow_cells, filled_rows, object_cells
from .limits import check_columns, check_rows


def _cells(values: pd.Series) -> Cells:
    if values.dtype == np.float64:
        return Cells(numbers=pa.array(values.to_numpy(), from_pandas=True))
    try:
        if values.dtype != object or pd.api.types.infer_dtype(values) == "string":
            return arrow_cells(pa.array(values, from_pandas=True))
    except (pa.ArrowException, TypeError):  # mixed categories, sparse or complex columns
        pass
    return object_cells(values)


def _header(name: object) -> str:
    """The levels of a name, less those that pandas made up for empty cells."""
    levels = map(str, name if isinstance(name, tuple) else [name])
    return " ".join(level for level in levels if not level.startswith("Unnamed: "))


def frame_grid(frame: pd.DataFrame) -> Grid:
    check_columns(frame.shape[1])
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    header = [_header(name) for name in frame.columns]
    series = [values for _, values in frame.items()]
    first = ["" if (cell := values.array[0]) is None else str(cell) for values in series if len(values)]

    def blocks(header: int, start: int, positions: Sequence[int]) -> Iterator[Block]:
        cells = {at: _cells(series[at]) for at in positions}
        block = Block(np.arange(1, len(frame) + 1), cells)
        filled = filled_rows(len(frame), chain(cells.values(), map(_cells, series)))
        filled = filled[filled >= start - 1]
        yield block if len(filled) == len(frame) else block.take(filled)

    return Grid([header, first], blocks)


def parquet_grid(path: Path, batch_rows: int | None) -> Grid:
    from pyarrow import parquet

    names = parquet.read_schema(path).names
    check_columns(len(names))

    def blocks(header: int, start: int, positions: Sequence[int]) -> Iterator[Block]:
        positions = [at for at in positions if names.count(names[at]) == 1]
        wanted = [names[at] for at in positions]
        # Without the first two options Arrow holds a whole row group, or every one that it has read.
        with parquet.ParquetFile(
            path, buffer_size=2**20, pre_buffer=False, page_checksum_verification=True
        ) as file:
            if batch_rows is None:
                check_rows(file.metadata.num_rows)
            done = 0
            for batch in file.iter_batches(batch_rows, columns=wanted) if batch_rows else [file.read(wanted)]:
                rows = np.arange(done, done := done + batch.num_rows) + 1
                yield Block(rows, {at: arrow_cells(batch[names[at]]) for at in positions})

    return Grid([names], blocks)
