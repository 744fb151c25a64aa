"""Reading flood quantiles that the user states, such as those of a regional regression."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from .columns import Column
from .conditions import Floats
from .errors import InputError
from .grouping import bridge_numbers
from .inventory import INVENTORY_COLUMNS
from .tables import Source, read_table

_KNOWN = {column.name: column for column in INVENTORY_COLUMNS}
_COLUMNS: tuple[Column, ...] = (
    _KNOWN["bridge_id"],
    *(replace(_KNOWN[name], required=True, positive=True) for name in ("return_period", "discharge")),
)


def read_quantiles(source: Source, units: str | None = None) -> dict[str, Floats]:
    """Each bridge's return periods (years) over its discharges (m3/s).

    A table with no `bridge_id` column serves every bridge, under the name "".
    """
    table = read_table(source, _COLUMNS, units=units)
    where = f"{table.source}: " if table.source else "Quantiles: "
    for row, column, value, reason in table.problems.head(1).itertuples(index=False):
        raise InputError(f"{where}row {row}, column {column!r}, value {value!r}: {reason}")
    rows = table.records.reindex(columns=["source_row", "bridge_id"], fill_value="").join(
        table.records[["return_period", "discharge"]]
    )
    spelled = rows["bridge_id"].groupby(bridge_numbers(rows)).transform("first")
    rows = rows.assign(bridge_id=spelled)
    rows = rows.drop_duplicates(list(rows)[1:]).sort_values(["bridge_id", "return_period"])
    step = rows.groupby("bridge_id")[["return_period", "discharge"]].diff()
    faults = {
        **{f"{table.headers[name]} is blank": rows[name].isna() for name in table.headers},
        "a return period must be more than 1 year": rows["return_period"] <= 1,
        "each return period must have one discharge, larger than that of the last": (step <= 0).any(axis=1),
        "a bridge needs at least two quantiles": ~rows["bridge_id"].duplicated(keep=False),
    }
    for fault, found in faults.items():
        if found.any():
            raise InputError(f"{where}row {rows['source_row'][found].min()}: {fault}.")
    starts, values = (
        np.flatnonzero(~rows["bridge_id"].duplicated()),
        rows[["return_period", "discharge"]].to_numpy().T,
    )
    curves = (values[:, start:end] for start, end in pairwise([*starts.tolist(), len(rows)]))
    return dict(zip(rows["bridge_id"].iloc[starts].tolist(), curves, strict=True))
