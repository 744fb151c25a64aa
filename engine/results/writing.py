"""Storing results: the dataset, and the tables built from it."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import xarray as xr

from ...sites.grouping import pier_bridges, split
from ..decisions.plan import plan_table
from .dataset import NETCDF, ZARR
from .netcdf import write_netcdf
from .ranking import rejected_table
from .spreadsheets import write_csv
from .tables import Tables, open_tables, tabulate

REJECTED, PLAN = "rejected.csv", "plan.csv"
_PART = 25_000  # piers
_THREADS = 3  # one for the dataset, and two for the tables, which take twice as long


def _write_zarr(results: xr.Dataset, path: Path) -> None:
    from .zarr_store import ZarrWriter

    store = ZarrWriter(path)
    store.add(results.variables)
    store.close(results.attrs)


def finish_tables(tables: Tables, results: xr.Dataset, folder: Path) -> None:
    """All but piers.csv."""
    tables.write_bridges(results)
    if "budget" in results.attrs:
        write_csv(plan_table(results), folder / PLAN)
    if results.sizes["rejected"]:
        write_csv(rejected_table(results), folder / REJECTED)


def write_results(results: xr.Dataset, folder: Path, format: str = "netcdf") -> None:
    """Write the dataset, piers.csv, the tables of decisions and, if any row was rejected, rejected.csv."""
    write, name = (_write_zarr, ZARR) if format == "zarr" else (write_netcdf, NETCDF)
    parts = split(pier_bridges(results["bridge_id"].values), _PART)
    with ThreadPoolExecutor(_THREADS) as pool, open_tables(folder) as tables:
        stored = pool.submit(write, results, folder / name)
        for part in pool.map(lambda rows: tabulate(results.isel(pier=rows)), parts):
            tables.add(part)
        tables.write_piers()
        finish_tables(tables, results, folder)
        stored.result()
