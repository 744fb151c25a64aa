"""Assessing an inventory in memory."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..scenarios.definitions import Scenario, with_built_in
from ..scenarios.stress import file_values
from ..sites.errors import InputError
from ..sites.gaps import fill_gaps, with_neighbours
from ..sites.grouping import bridge_numbers
from ..sites.inventory import read_inventory
from ..sites.rejection import sort_rows
from ..sites.tables import Table
from .block import Job, Results
from .decisions.plan import plan_arrays
from .decisions.settings import read_decisions, report_unmatched
from .models.pier import PierModel, load_model
from .results.dataset import build_dataset, rejected_arrays, run_attributes
from .results.variables import VARIABLES
from .scheduling import block_size, cluster, run_blocks, split

Progress = Callable[[int, int], None]

MAX_CELLS = 50_000_000  # records x scenarios in memory: about 7 GB
_FAULTS_SHOWN = 5


def make_job(
    method: str = "field",
    columns: Collection[str] = (),
    *,
    scenarios: Path | str | Sequence[Scenario] | None = None,
    model: Path | str | PierModel | None = None,
    confidence: float = 0.95,
    seed: int | None = None,
    **deciding: Any,
) -> Job:
    """The job for an inventory that has `columns`. `deciding` goes to `read_decisions`."""
    if model is None or isinstance(model, Path | str):
        model = load_model(method, model)
    job = Job(model, with_built_in(scenarios), confidence, seed, read_decisions(columns, **deciding))
    if len({scenario.name for scenario in job.all_scenarios}) < len(job.all_scenarios):
        raise InputError("With flood data, the scenario names 100-year and 500-year are taken: rename yours.")
    return job


def conclude(results: xr.Dataset, job: Job) -> xr.Dataset:
    """Report what was unmatched, and return the plan's variables: the only ones that need every bridge."""
    if job.decisions:
        report_unmatched(results, job.decisions)
    if job.decisions is None or job.decisions.budget is None:
        return xr.Dataset()
    return build_dataset(plan_arrays(results, job.decisions.budget), job, results.attrs)


def nothing_usable(rejected: pd.DataFrame) -> InputError:
    faults = [
        f"\n  row {row}, column {column!r}{f', value {value!r}' if value else ''}: {reason}"
        for row, column, value, reason in rejected.head(_FAULTS_SHOWN).itertuples(index=False)
    ]
    more = f"\n  and {len(rejected) - _FAULTS_SHOWN:,} more" if len(rejected) > _FAULTS_SHOWN else ""
    return InputError(f"No row can be assessed.{''.join(faults)}{more}")


def with_positions(records: pd.DataFrame, usable: Any, first: int = 0) -> pd.DataFrame:
    """Number the usable records in input order; a rejected one gets -1."""
    return records.assign(position=np.where(usable, np.cumsum(usable) - 1 + first, -1))


def set_out(inventory: Table, method: str, **settings: Any) -> tuple[Job, pd.DataFrame, pd.DataFrame]:
    """The job, the records with their positions, and the faults of the rejected rows."""
    usable, rejected = sort_rows(inventory, method)
    job = make_job(method, inventory.headers, **settings)
    if not usable.any():
        raise nothing_usable(rejected)
    records = with_positions(inventory.records, usable)
    if job.model.method == "published":
        records = with_neighbours(records, usable)
        filled = fill_gaps(records[usable], bridge_numbers(records)[usable], method)[0]
        job = replace(job, whole_file=file_values(filled))
    return job, records, rejected


def split_results(results: Results, earlier_piers: int) -> tuple[Results, Results]:
    """A block's record variables and its pier variables."""
    records, piers = (
        {
            name: results[name]
            for name, variable in VARIABLES.items()
            if name in results and variable.dims[0] == dim
        }
        for dim in ("record", "pier")
    )
    return records | {"pier_index": results["pier_index"] + earlier_piers}, piers


def place(whole: Results, size: int, position: Any, part: Results) -> None:
    """Copy `part` into the arrays of `whole`, which are made on first use."""
    rows = slice(position[0], position[-1] + 1) if (np.diff(position) == 1).all() else position
    for name, values in part.items():
        if name not in whole:
            whole[name] = np.empty((size, *values.shape[1:]), values.dtype)
        whole[name][rows] = values


def _warn_outside_flumes(results: xr.Dataset) -> None:
    if outside := int((~results["envelope_in_domain"].values).sum()):
        warnings.warn(
            f"{outside:,} of {results.sizes['pier']:,} piers lie outside the range of the flume tests that the "
            "published method learned from. There its figures can fall far below real scour: use method field.",
            stacklevel=3,
        )


def assess(
    inventory: Table | pd.DataFrame | Path | str,
    method: str = "field",
    workers: int | None = None,
    *,
    scheduler: Any = None,
    chunk_size: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> xr.Dataset:
    """Scour at every record under every scenario, and each pier's envelope, in SI.

    `workers` threads share the work (default: every core), unless `scheduler` names a dask scheduler or a
    `distributed.Client` is active. `chunk_size` is the number of records in a block. None of these three
    changes a result. `settings` are `scenarios` (a TOML file or `Scenario`s, added to the built-in five),
    `model` (a folder from `scourcast train`), `confidence` (the bound's level) and `seed` (turns noise on).
    For decisions they are `peaks` (a file, or a mapping from bridge to file), `quantiles` (a table), `nbi`,
    `budget` (dollars), `assumptions` (a TOML file or a mapping) and `contraction_model` (a folder).
    """
    if not isinstance(inventory, Table):
        inventory = read_inventory(inventory)
    job, records, rejected = set_out(inventory, method, **settings)
    size = int(records["position"].max()) + 1
    if size * len(job.all_scenarios) > MAX_CELLS:
        raise InputError(
            f"{size:,} records under {len(job.all_scenarios)} scenarios pass the limit of {MAX_CELLS:,} results in "
            "memory. Save the inventory as Parquet and add --format zarr."
        )
    arrays: Results = {}
    piers: list[Results] = []
    done = pier_count = 0

    def collect(results: Results) -> None:
        nonlocal done, pier_count
        by_record, by_pier = split_results(results, pier_count)
        place(arrays, size, results["position"], by_record)
        piers.append(by_pier)
        done, pier_count = done + len(results["position"]), pier_count + len(results["envelope"])
        if progress:
            progress(done, size)

    with cluster(scheduler) as client:
        blocks = split(bridge_numbers(records), block_size(job, len(records), workers, client, chunk_size))
        run_blocks(job, (records.iloc[rows] for rows in blocks), collect, workers, client)
    for name in list(piers[0]):
        arrays[name] = np.concatenate([block.pop(name) for block in piers])
    results = build_dataset(arrays | rejected_arrays(rejected), job, run_attributes(job, inventory))
    if job.model.method == "published":
        _warn_outside_flumes(results)
    return results.assign(conclude(results, job).data_vars) if job.decisions else results
