"""Cells that say "unknown", for the tables in which a blank takes a default or another row's value."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from .columns import Column
from .tables import Source, Table, read_table

_EMPTY = ("nan", "nat", "<na>", "null", "none")  # what programs write for an empty cell


def stated_unknown(source: Source, table: Table, names: Iterable[str], **options: Any) -> pd.DataFrame:
    """By record, and for each of `names` that has a blank: whether it was written as "unknown", "?", -9999 or the like.

    `table` was read from `source` with these `options`.
    """
    records = table.records
    gappy = [name for name in names if name in records and records[name].isna().any()]
    if not gappy:
        return pd.DataFrame(index=records.index)
    columns = [Column(name) for name in table.headers]
    rename = {header: name for name, header in table.headers.items()}
    text = read_table(source, columns, rename=rename, **options).records.set_index("source_row")
    text = text.reindex(records["source_row"], columns=gappy).set_axis(records.index).astype("str")
    written = text.notna() & ~text.apply(lambda cells: cells.str.lower().isin(_EMPTY))
    return written & records[gappy].isna()
