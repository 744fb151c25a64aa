"""What the readers of stream-gauge files share."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .columns import Column
from .errors import InputError
from .reading.dates import parse_dates
from .reading.grid import Cells
from .risk_columns import LARGEST_DISCHARGE
from .tables import Table

SITE = Column("site", aliases=("site_no", "site number", "station", "station number", "station id"))
DISCHARGE = Column(
    "discharge", "discharge", aliases=("streamflow",), fallbacks=("flow", "Q"), high=LARGEST_DISCHARGE
)


def name_of(table: Table) -> str:
    return str(table.source or "The table")


def one_site(table: Table) -> str | None:
    """The gauge's number, if the file gives one. A file of several gauges is refused."""
    sites = list(table.records["site"].dropna().unique()) if "site" in table.records else []
    if len(sites) > 1:
        raise InputError(
            f"{name_of(table)} holds {len(sites)} gauges ({sites[0]}, {sites[1]}). Give one a file."
        )
    return sites[0] if sites else None


def stop_at(table: Table, faulty: Any, column: str, reason: str) -> None:
    """Stop at the first of the `faulty` rows, if there is one."""
    if np.any(faulty):
        record = table.records.iloc[np.argmax(faulty)].astype(object).fillna("a blank")
        where = f"row {record['source_row']:.0f}, column {table.headers[column]!r}"
        raise InputError(f"{name_of(table)}: {where}: {record[column]} {reason}.")


def first_problem(problems: pd.DataFrame) -> str:
    row, header, value, reason = problems.iloc[0]
    return f"row {row}{f', column {header!r}' if header else ''}: {reason} ({value!r})."


def as_times(table: Table, text: pd.Series, column: str) -> pd.Series:
    """The dates and times that `text` spells, which was made from the table's `column`."""
    cells = Cells(text=pa.array(text.tolist(), pa.string(), from_pandas=True))
    return pd.Series(parse_dates(cells, table.records["source_row"].to_numpy(), table.headers[column]).values)
