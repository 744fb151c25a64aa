"""The pier table: most urgent first, in the inventory's units."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xarray as xr

from ...sites.display import Display
from ...sites.grouping import Groups
from ...sites.rejection import FAULT_COLUMNS
from ...sites.texts import in_arrow
from ..decisions.status import listed, urgency
from .variables import VARIABLES

# Sort keys, the first deciding. Names break ties, so that the order of the rows does not.
URGENCY = {
    "status": "ascending",
    "risk": "descending",
    "governing_margin": "ascending",
    "margin": "ascending",
    "total_scour": "descending",
    "envelope_upper": "descending",
    "envelope": "descending",
    "bridge_id": "ascending",
    "pier_id": "ascending",
}


def urgency_keys(results: xr.Dataset) -> pa.Table:
    keys = {name: results[name].values for name in URGENCY if name in results}
    if "margin" in results:
        keys["status"] = urgency(keys["status"])
    else:
        del keys["status"]
    if results.attrs.get("ranked_by") == "margin":
        del keys["risk"]
    if results.attrs["format_version"] == 1:  # they keep the order in which they were stored
        keys.pop("governing_margin", None)
    return pa.table(
        {
            name: in_arrow(values).dictionary_decode() if values.dtype.kind in "OTU" else values
            for name, values in keys.items()
        }
    )


def urgency_order(keys: pa.Table) -> Groups:
    """Positions along `pier`, most urgent first."""
    return (
        pc.sort_indices(keys, [(name, URGENCY[name]) for name in keys.column_names])
        .to_numpy()
        .astype(np.int64)
    )


def leading_piers(results: xr.Dataset, most: int) -> Groups:
    """The start of `urgency_order`."""
    keys = urgency_keys(results)
    some = pc.select_k_unstable(keys, most, [(name, URGENCY[name]) for name in keys.column_names]).to_numpy()
    some = np.sort(some.astype(np.int64))
    return some[urgency_order(keys.take(some))]


def ranks(order: Groups) -> Groups:
    """Each pier's rank, from 1."""
    rank = np.empty_like(order)
    rank[order] = np.arange(1, len(order) + 1)
    return rank


def shown_columns(results: xr.Dataset, units: str | None = None) -> dict[str, np.ndarray]:
    """Every pier variable as a column, in the dataset's order of piers."""
    columns: dict[str, tuple[Any, str | None]] = {}
    for name, variable in VARIABLES.items():
        if name in results and variable.dims[0] == "pier" and variable.tabled:
            values = results.variables[name].values
            if len(variable.dims) > 1:
                values = listed(values, list(results.variables[variable.dims[1]].values))
            columns[variable.column or name] = values, variable.dimension
    return Display(units or results.attrs["unit_system"]).columns(columns)


def pier_columns(results: xr.Dataset, rank: Groups | None = None, units: str | None = None) -> pd.DataFrame:
    """The same as a table, after any `rank`."""
    return pd.DataFrame(({} if rank is None else {"rank": rank}) | shown_columns(results, units), copy=False)


def pier_table(results: xr.Dataset, units: str | None = None) -> pd.DataFrame:
    """The table of piers.csv, in `units` ("us" or "si"; default: the inventory's). Its index is along `pier`."""
    order = urgency_order(urgency_keys(results))
    return pier_columns(results, ranks(order), units).take(order)


def rejected_table(results: xr.Dataset) -> pd.DataFrame:
    """The table of rejected.csv: a row for each fault."""
    return pd.DataFrame({name: results[f"rejected_{name}"].values for name in FAULT_COLUMNS})
