"""Storing results: the dataset, and the tables built from it."""

import io
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import xarray as xr

from .dataset import NETCDF, ZARR
from .decisions.bridges import bridge_table
from .decisions.plan import plan_table
from .ranking import pier_table, rejected_table
from .spreadsheets import write_csv

PIERS, REJECTED, BRIDGES, PLAN = "piers.csv", "rejected.csv", "bridges.csv", "plan.csv"
ZARR_CHUNK = 65_536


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


def write_netcdf(results: xr.Dataset, path: Path) -> None:
    # On a thread, so that Ctrl-C cannot land inside HDF5 either.
    with _PatientFile(path, "w+") as file, ThreadPoolExecutor(1) as pool:
        written = pool.submit(results.to_netcdf, file, engine="h5netcdf")
        error = written.exception()
    if failure := file.failure or error:
        raise failure


def write_zarr(part: xr.Dataset, store: Path, append_dim: str | None = None) -> None:
    """Add variables to a store, or with `append_dim` lengthen those that it has."""
    long = {"record", "pier", "rejected", "plan"}
    options: dict[str, Any] = {"append_dim": append_dim}
    if append_dim is None:
        options["encoding"] = {
            name: {"chunks": tuple(ZARR_CHUNK if dim in long else size for dim, size in values.sizes.items())}
            for name, values in part.data_vars.items()
        }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*Zarr V3 specification")
        part.to_zarr(store, mode="a", zarr_format=3, consolidated=False, **options)


def write_decisions(results: xr.Dataset, folder: Path) -> None:
    """Write bridges.csv if there was anything to decide from, and plan.csv if there was a budget."""
    if "margin" in results:
        write_csv(bridge_table(results), folder / BRIDGES)
    if "budget" in results.attrs:
        write_csv(plan_table(results), folder / PLAN)


def write_results(results: xr.Dataset, folder: Path, format: str = "netcdf") -> None:
    """Write the dataset, piers.csv, the tables of decisions and, if any row was rejected, rejected.csv."""
    if format == "zarr":
        write_zarr(results, folder / ZARR)
    else:
        write_netcdf(results, folder / NETCDF)
    write_csv(pier_table(results), folder / PIERS)
    write_decisions(results, folder)
    if results.sizes["rejected"]:
        write_csv(rejected_table(results), folder / REJECTED)
