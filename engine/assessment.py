"""Assessing an inventory in memory."""

import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ..scenarios.stress import file_values
from ..sites.errors import InputError, as_typed
from ..sites.gaps import fill_gaps, with_neighbours
from ..sites.grouping import as_slice, bridge_numbers, name_key, split
from ..sites.inventory import read_inventory
from ..sites.methods import method_named
from ..sites.notes import note, recorded, recording
from ..sites.quantiles import EVERY_BRIDGE
from ..sites.strays import strays
from ..sites.tables import Table
from .block import Job, Results, assess_block
from .decisions.plan import plan_arrays
from .jobs import checked_rows, make_job, warn_of, with_side_files_matched
from .results.dataset import build_dataset, rejected_arrays, run_attributes
from .results.sections import section_variables
from .results.unassessed import unassessed_arrays
from .results.variables import VARIABLES
from .scheduling import Blocks, block_size, cluster, run_blocks

Progress = Callable[[int, int], None]

MAX_CELLS = 50_000_000  # records x scenarios in memory: about 7 GB
_FAULTS_SHOWN = 5


def _warn_unmatched(results: xr.Dataset, job: Job) -> None:
    """Name the bridges that the flood data or the NBI file did not reach."""
    if "in_nbi" in results:
        warn_of(results["bridge_id"].values[~results["in_nbi"].values], "Not in the NBI file, so not cleared")
    if job.decisions and job.decisions.quantiles:
        bridges, quantiles = results["bridge_id"].values, job.decisions.quantiles.places
        unrated = bridges[results["hydraulics"].values == ""]
        warn_of(unrated, "No 100- or 500-year scenario, for want of flood data or a discharge, at piers of")
        if EVERY_BRIDGE in quantiles:
            names = pd.unique(bridges)
            shared = names[~pd.Index(name_key(names), object).isin(set(quantiles) - {EVERY_BRIDGE})]
            warn_of(
                shared if len(shared) > 1 else (),
                "One flood frequency curve serves all of these bridges, so they must share a river",
            )


def conclude(results: xr.Dataset, job: Job) -> xr.Dataset:
    """Give the run's notes, and return the variables that need every bridge, with the run's final attributes."""
    _warn_unmatched(results, job)
    if not method_named(job.model.method).holds_beyond_data and (
        outside := int((~results["envelope_in_domain"].values).sum())
    ):
        note(
            f"{outside:,} of {results.sizes['pier']:,} piers lie outside the range of the flume tests that the "
            "published method learned from. There its figures can fall far below real scour: use method field."
        )
    if len(cautioned := np.flatnonzero(results["caution"].values != "")):
        first = results.isel(pier=cautioned[0])
        note(
            f"The inputs of {len(cautioned):,} of {results.sizes['pier']:,} foundations cannot all be right, "
            f"so their scour may be too low. At row {first['governing_row'].item()}, "
            f"{first['caution'].item()}."
        )
    added = xr.Dataset()
    if decisions := job.decisions:
        arrays = unassessed_arrays(results, decisions.nbi)
        arrays |= {} if decisions.budget is None else plan_arrays(results, decisions.budget)
        added = build_dataset(arrays, job, {})
        added.update(section_variables(decisions.channels.sections) if decisions.channels else {})
    return added.assign_attrs(results.attrs, warnings=json.dumps(recorded()))


def nothing_usable(rejected: pd.DataFrame) -> InputError:
    faults = [
        f"\n  row {row}, column {column!r}{f', value {value!r}' if value else ''}: {reason}"
        for row, column, value, reason, *_ in rejected.head(_FAULTS_SHOWN).itertuples(index=False)
    ]
    more = f"\n  and {len(rejected) - _FAULTS_SHOWN:,} more" if len(rejected) > _FAULTS_SHOWN else ""
    return InputError(f"No row can be assessed.{''.join(faults)}{more}")


def drainage_areas(parts: Iterable[Table]) -> dict[str, float]:
    """Each bridge's, to which a gauge's floods are scaled."""
    records = pd.concat(part.records.filter(["bridge_id", "drainage_area"]) for part in parts)
    if records.shape[1] < 2:
        return {}
    return records["drainage_area"].groupby(name_key(records["bridge_id"].array)).max().dropna().to_dict()


def warn_of_suspect_headers(inventory: Table) -> None:
    for header, name in inventory.suspect.items():
        aside = as_typed(f"{header}=ignore")
        note(
            f"Column {header!r} is not used, but looks like {name}, which can keep every foundation from being "
            f"cleared. Rename it, or set it aside with --column {aside}."
        )


def prepare_run(inventory: Table, method: str, **settings: Any) -> tuple[Job, pd.DataFrame, pd.DataFrame]:
    """The job, the records with their positions, and the faults of the rows and cells that are left out."""
    method_named(method)
    areas = drainage_areas([inventory]) if settings.get("peaks") else None
    job = make_job(method, inventory.headers, areas, **settings)
    strayed = strays(inventory.records, bridge_numbers(inventory.records))
    usable, rejected, records = checked_rows(inventory, job.model.method, not job.estimate_flow, strayed)
    if not usable.any():
        raise nothing_usable(rejected)
    if method_named(job.model.method).needs_whole_file:
        records = with_neighbours(records, usable)
        filled = fill_gaps(records[usable], bridge_numbers(records)[usable], method)[0]
        job = replace(job, whole_file=file_values(filled))
    return with_side_files_matched(job, records), records, rejected


def split_results(results: Results) -> tuple[Results, Results]:
    """A block's record variables and its pier variables."""
    records, piers = (
        {
            name: results[name]
            for name, variable in VARIABLES.items()
            if name in results and variable.dims[0] == dim
        }
        for dim in ("record", "pier")
    )
    return records, piers


def place(whole: Results, size: int, position: Any, part: Results) -> None:
    """Copy `part` into the arrays of `whole`, which are made on first use."""
    rows = as_slice(position)
    if not whole:
        whole |= {name: np.empty((size, *values.shape[1:]), values.dtype) for name, values in part.items()}
    for name, values in whole.items():
        values[rows] = part[name].astype(values.dtype, casting="safe", copy=False)


@recording()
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
    `sections` (a table), `budget` (dollars), `horizon` (years), `flow_factor`, `assumptions` (a TOML file or a
    mapping) and `contraction_model` (a folder). With `estimate_flow`, a pier needs no velocity or depth.
    """
    if not isinstance(inventory, Table):
        inventory = read_inventory(inventory, flows=not settings.get("estimate_flow"))
    job, records, rejected = prepare_run(inventory, method, **settings)
    warn_of_suspect_headers(inventory)
    size = int(records["position"].max()) + 1
    if size * len(job.all_scenarios) > MAX_CELLS:
        raise InputError(
            f"{size:,} records under {len(job.all_scenarios)} scenarios pass the limit of {MAX_CELLS:,} results in "
            "memory. Save the inventory as Parquet and add --format zarr."
        )
    arrays: Results = {}
    piers: Results = {}  # with room for a pier to every record: memory that is never written costs nothing
    done = pier_count = 0

    def collect(results: Results) -> None:
        nonlocal done, pier_count
        by_record, by_pier = split_results(results | {"pier_index": results["pier_index"] + pier_count})
        place(arrays, size, results["position"], by_record)
        place(piers, size, pier_count + np.arange(len(results["envelope"])), by_pier)
        done, pier_count = done + len(results["position"]), pier_count + len(results["envelope"])
        if progress:
            progress(done, size)

    with cluster(scheduler) as client:
        blocks = split(bridge_numbers(records), block_size(job, len(records), workers, client, chunk_size))
        parts = Blocks((records.iloc[rows] for rows in blocks), len(blocks))
        run_blocks(assess_block, job, parts, collect, workers, client)
    arrays |= {name: values[:pier_count] for name, values in piers.items()}
    results = build_dataset(arrays | rejected_arrays(rejected), job, run_attributes(job, inventory))
    added = conclude(results, job)
    return results.assign(added.data_vars).assign_attrs(added.attrs)
