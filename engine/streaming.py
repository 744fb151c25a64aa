"""Assessing a Parquet inventory that is larger than memory, straight into a Zarr store."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xarray as xr

from ..sites.errors import require_extra
from ..sites.grouping import Groups, name_key, number_groups
from ..sites.inventory import read_inventory_batches
from ..sites.notes import recording
from ..sites.tables import Table
from .assessment import Progress, conclude, nothing_usable, place, split_results, warn_of_suspect_headers
from .block import Job, Results
from .jobs import bridge_names, checked_rows, make_job, with_side_files_matched
from .regrouping import Regrouper, even_parts
from .results.dataset import ZARR, build_dataset, open_results, rejected_arrays, run_attributes
from .results.ranking import pier_columns, ranks, rejected_table, urgency_keys, urgency_order
from .results.spreadsheets import write_csv
from .results.writing import PIERS, REJECTED, ZARR_CHUNK, write_decisions, write_zarr
from .scheduling import block_numbers, block_size, cluster, run_blocks

Batches = Callable[[], Iterator[Table]]

_BATCH_ROWS = 2 * ZARR_CHUNK


class _Store:
    """A Zarr store that grows along each long dimension, a chunk or more at a time."""

    def __init__(self, path: Path, job: Job, attributes: dict[str, Any]) -> None:
        self._path, self._job, self._attributes = path, job, attributes
        self._waiting: dict[str, list[Results]] = {}
        self._started: set[str] = set()

    def add(self, dim: str, arrays: Results) -> None:
        waiting = self._waiting.setdefault(dim, [])
        waiting.append(arrays)
        if sum(len(next(iter(part.values()))) for part in waiting) >= ZARR_CHUNK:
            self._write(dim)

    def finish(self) -> None:
        for dim in list(self._waiting):
            self._write(dim)

    def _write(self, dim: str) -> None:
        parts = self._waiting.pop(dim)
        arrays = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        dataset = build_dataset(arrays, self._job, self._attributes)
        if dim not in self._started or dataset.sizes[dim]:
            write_zarr(dataset, self._path, dim if dim in self._started else None)
        self._started.add(dim)


def _bridge_keys(records: pd.DataFrame) -> Any:
    """A 64-bit hash of each record's bridge. A collision only keeps two bridges in one block."""
    own = pd.util.hash_array(records["source_row"].to_numpy())
    if "bridge_id" not in records:
        return own
    codes, names = pd.factorize(records["bridge_id"].array)
    return np.where(codes < 0, own, np.append(pd.util.hash_array(name_key(names)), np.uint64(0))[codes])


def _survey(batches: Batches, job: Job, store: _Store) -> tuple[Groups, int, Job]:
    """First reading: each row's bridge, the number of usable rows, and the job. The faults go to `store`."""
    keys, names, usable, faults = [], [], 0, None
    for batch in batches():
        mask, rejected, _ = checked_rows(batch, job)
        faults = rejected if faults is None else faults
        store.add("rejected", rejected_arrays(rejected))
        keys.append(_bridge_keys(batch.records))
        if job.decisions and (job.decisions.quantiles or job.decisions.channels):
            names.append(bridge_names(batch.records))
        usable += int(mask.sum())
    if usable == 0:
        raise nothing_usable(faults)
    job = with_side_files_matched(job, np.concatenate(names)) if names else job
    return number_groups(np.concatenate(keys)), usable, job


def _blocks(batches: Batches, job: Job, block_of_row: Groups, scratch: Path) -> Iterator[pd.DataFrame]:
    """Second reading: blocks of whole bridges, wherever in the file their rows lie."""
    regrouper: Regrouper[pd.DataFrame] = Regrouper(np.bincount(block_of_row), scratch / "inputs")
    row = position = 0
    for batch in batches():
        usable, _, records = checked_rows(batch, job, position)
        for pieces in regrouper.add(block_of_row[row : row + len(records)], records.take):
            block = pd.concat(pieces).sort_values("source_row")
            yield block.take(np.argsort(number_groups(_bridge_keys(block)), kind="stable"))
        row, position = row + len(records), position + int(usable.sum())


def _slices(results: xr.Dataset, dim: str) -> Iterator[tuple[slice, xr.Dataset]]:
    for start in range(0, results.sizes[dim], ZARR_CHUNK):
        rows = slice(start, start + ZARR_CHUNK)
        yield rows, results.isel({dim: rows})


def _write_tables(results: xr.Dataset, folder: Path, scratch: Path) -> None:
    rank = ranks(urgency_order(pa.concat_tables(urgency_keys(part) for _, part in _slices(results, "pier"))))
    size = _BATCH_ROWS // 8  # these rows are wide, and several parts wait in memory
    regrouper: Regrouper[pd.DataFrame] = Regrouper(even_parts(len(rank), size), scratch / "piers")
    with (folder / PIERS).open("wb") as file:
        for rows, part in _slices(results, "pier"):
            table = pier_columns(part, rank[rows])
            for pieces in regrouper.add((rank[rows] - 1) // size, table.take):
                write_csv(pd.concat(pieces).sort_values("rank"), file, header=file.tell() == 0)
    for rows, part in _slices(results, "rejected"):
        with (folder / REJECTED).open("ab") as file:
            write_csv(rejected_table(part), file, header=rows.start == 0)
    write_decisions(results, folder)


@recording()
def stream(
    inventory: Path,
    folder: Path,
    workers: int | None = None,
    *,
    units: str | None = None,
    rename: Mapping[str, str] | None = None,
    scheduler: Any = None,
    chunk_size: int | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> None:
    """Write envelopes.zarr and the CSV tables into the empty `folder`, by the `field` method."""
    require_extra("cluster", "zarr")
    read = partial(
        read_inventory_batches, inventory, units=units, rename=rename, flows=not settings.get("estimate_flow")
    )
    batches, head = partial(read, _BATCH_ROWS), next(read(1))
    job = make_job("field", head.headers, **settings)
    warn_of_suspect_headers(head)
    store = _Store(folder / ZARR, job, run_attributes(job, head))
    with cluster(scheduler) as client, tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name)
        bridge, size, job = _survey(batches, job, store)
        per_block = block_size(job, len(bridge), workers, client, chunk_size)
        block_of_row = block_numbers(bridge, per_block)[bridge]
        regrouper: Regrouper[tuple[Groups, Results]] = Regrouper(
            even_parts(size, ZARR_CHUNK), scratch / "records"
        )
        done = piers = 0

        def collect(results: Results) -> None:
            nonlocal done, piers
            position = results["position"]
            by_record, by_pier = split_results(results, piers)
            store.add("pier", by_pier)

            def take(rows: Groups) -> tuple[Groups, Results]:
                return position[rows] % ZARR_CHUNK, {name: values[rows] for name, values in by_record.items()}

            for pieces in regrouper.add(position // ZARR_CHUNK, take):
                chunk: Results = {}
                length = sum(len(rows) for rows, _ in pieces)
                for rows, piece in pieces:
                    place(chunk, length, rows, piece)
                store.add("record", chunk)
            done, piers = done + len(position), piers + len(results["envelope"])
            if progress:
                progress(done, size)

        run_blocks(job, _blocks(batches, job, block_of_row, scratch), collect, workers, client)
        store.finish()
        write_zarr(conclude(open_results(folder / ZARR), job), folder / ZARR)
        _write_tables(open_results(folder / ZARR), folder, scratch)
