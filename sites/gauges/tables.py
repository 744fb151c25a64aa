"""What the readers of stream-gauge tables share."""

from typing import Any

import numpy as np
import pandas as pd

from ..columns import Column
from ..errors import InputError, UsageError
from ..reading.dates import parse_dates
from ..risk_columns import LARGEST_DISCHARGE
from ..tables import Table

DATE_ORDERS = {"mdy": False, "dmy": True}  # whether the day comes first

SITE = Column(
    "site",
    aliases=("site_no", "site number", "station", "station number", "station id", "monitoring_location_id"),
    fallbacks=("gauge", "gage", "gauge id", "gage id", "lid"),
    others=("site id", "gauge number", "gage number", "location id", "usgs id", "usgs site", "usgs gauge"),
)
DISCHARGE = Column(
    "discharge", "discharge", aliases=("streamflow",), fallbacks=("flow", "Q"), high=LARGEST_DISCHARGE
)


def name_of(table: Table) -> str:
    return str(table.source or "The table")


def one_gauge(names: pd.Series, source: object) -> str | None:
    """The gauge's number, if the rows give one. A file of several gauges is refused."""
    sites = list(names.dropna().unique())
    if len(sites) > 1:
        raise InputError(f"{source} holds {len(sites)} gauges ({sites[0]}, {sites[1]}). Give one a file.")
    return sites[0].removeprefix("USGS-") if sites else None


def one_site(table: Table) -> str | None:
    return one_gauge(table.records["site"], name_of(table)) if "site" in table.records else None


def stop_at(table: Table, faulty: Any, column: str, reason: str) -> None:
    """Stop at the first of the `faulty` rows, if there is one."""
    if np.any(faulty):
        record = table.records.iloc[np.argmax(faulty)].astype(object).fillna("a blank")
        where = f"row {record['source_row']:.0f}, column {table.headers[column]!r}"
        raise InputError(f"{name_of(table)}: {where}: {record[column]} {reason}.")


def first_problem(problems: pd.DataFrame) -> str:
    row, header, value, reason = problems.iloc[0]
    return f"row {row}{f', column {header!r}' if header else ''}: {reason} ({value!r})."


def as_times(table: Table, text: pd.Series, column: str, dates: str | None = None) -> pd.Series:
    """The dates and times that `text` spells, which was made from the table's `column`. `dates` settles 4/2/2025."""
    if dates not in (None, *DATE_ORDERS):
        raise UsageError(f"Unknown order of dates {dates!r}: use 'mdy' or 'dmy'.")
    codes, distinct = pd.factorize(text, use_na_sentinel=False)  # many gauges share their times
    rows = table.records["source_row"].to_numpy()[np.unique(codes, return_index=True)[1]]
    try:
        parsed = parse_dates(pd.Series(distinct, rows), table.headers[column], DATE_ORDERS.get(dates or ""))
    except InputError as error:
        raise InputError(f"{name_of(table)}: {error}") from None
    return pd.Series(parsed.values.take(codes), text.index)
