"""Storing results: the dataset, and the tables built from it."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..decisions.plan import plan_table
from .bridges import bridge_table
from .dataset import NETCDF, ZARR
from .ranking import pier_columns, rejected_table, urgency_keys, urgency_order
from .spreadsheets import write_csv
from .variables import VARIABLES

PIERS, REJECTED, BRIDGES, PLAN = "piers.csv", "rejected.csv", "bridges.csv", "plan.csv"
ZARR_CHUNK = 131_072
_CSV_ROWS = 100_000
_LONG = ("record", "pier", "rejected", "plan", "unassessed")
_FEW_TEXTS = 10_000  # so few are quicker as strings, which need no dimension of their own
_USERS_TEXT = ("_id", "datum", "_note", "_warning", "_value", "_column", "_reason", "_scenario")


class _PatientFile(io.FileIO):
    """Holds back a failed write, such as on a full disk: HDF5 crashes the process on closing after one."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        left = memoryview(data).cast("B")
        try:
            while left and self.failure is None:
                left = left[super().write(left) :]
        except OSError as error:
            self.failure = error
        return len(data)

    def truncate(self, size: int | None = None) -> int:
        return 0 if self.failure else super().truncate(size)


def _as_characters(texts: xr.DataArray) -> xr.Variable:
    """Text as netCDF's rows of characters, which xarray reads back as text. They write ten times as fast as strings."""
    codes, distinct = pd.factorize(texts.values)
    table = np.array([text.encode() for text in distinct] or [b""], bytes)
    return xr.Variable(texts.dims, table[codes], texts.attrs | {"_Encoding": "utf-8"}, {"dtype": "S1"})


def _dump(results: xr.Dataset, file: io.FileIO) -> None:
    # Names and the user's own words may be long in one row alone, so they stay strings.
    repeated = {
        name: _as_characters(values)
        for name, values in results.data_vars.items()
        if values.dtype == object and values.size > _FEW_TEXTS and not str(name).endswith(_USERS_TEXT)
    }
    # With no lock, xarray does not import dask.distributed to look for one.
    with xr.backends.H5NetCDFStore.open(file, mode="w", lock=False) as store:
        results.assign(repeated).dump_to_store(store)


def write_netcdf(results: xr.Dataset, path: Path) -> None:
    # On a thread, so that Ctrl-C cannot land inside HDF5 either.
    with _PatientFile(path, "w+") as file, ThreadPoolExecutor(1) as pool:
        error = pool.submit(_dump, results, file).exception()
    if failure := file.failure or error:
        raise failure


def write_zarr(part: xr.Dataset, store: Path, append_dim: str | None = None) -> None:
    """Add variables to a store, or with `append_dim` lengthen those that it has."""
    from zarr.codecs import BloscCodec

    def encoding(values: xr.DataArray) -> dict[str, Any]:
        chunks = tuple(ZARR_CHUNK if dim in _LONG else size for dim, size in values.sizes.items())
        # Scores hardly shrink, so the quickest codec serves.
        return {"chunks": chunks, "compressors": [BloscCodec(cname="lz4")]}

    new = {} if append_dim else {name: encoding(values) for name, values in part.data_vars.items()}
    part.to_zarr(store, mode="a", append_dim=append_dim, encoding=new, zarr_format=3, consolidated=False)


def write_decisions(results: xr.Dataset, folder: Path) -> None:
    """Write bridges.csv if there was anything to decide from, and plan.csv if there was a budget."""
    if "margin" in results:
        write_csv(bridge_table(results), folder / BRIDGES)
    if "budget" in results.attrs:
        write_csv(plan_table(results), folder / PLAN)


def _write_piers(results: xr.Dataset, folder: Path) -> None:
    order = urgency_order(urgency_keys(results))
    tabled = results[
        [
            name
            for name, variable in VARIABLES.items()
            if variable.dims[0] == "pier" and variable.tabled and name in results
        ]
    ]
    with (folder / PIERS).open("wb") as file:
        for start in range(0, len(order), _CSV_ROWS):
            rows = order[start : start + _CSV_ROWS]
            write_csv(
                pier_columns(tabled.isel(pier=rows), start + 1 + np.arange(len(rows))),
                file,
                header=start == 0,
            )


def write_results(results: xr.Dataset, folder: Path, format: str = "netcdf") -> None:
    """Write the dataset, piers.csv, the tables of decisions and, if any row was rejected, rejected.csv."""
    write, name = (write_zarr, ZARR) if format == "zarr" else (write_netcdf, NETCDF)
    with ThreadPoolExecutor(1) as pool:  # Arrow writes without the GIL, so the tables go beside the dataset
        stored = pool.submit(write, results, folder / name)
        _write_piers(results, folder)
        write_decisions(results, folder)
        if results.sizes["rejected"]:
            write_csv(rejected_table(results), folder / REJECTED)
        stored.result()
