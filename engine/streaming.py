"""Assessing a Parquet inventory that is larger than memory, straight into a Zarr store."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from xarray.core import indexing

from ..sites.conditions import Texts
from ..sites.grouping import Groups, as_slice, block_numbers, name_key, number_groups
from ..sites.inventory import read_inventory_batches
from ..sites.notes import recording
from ..sites.tables import Table
from ..sites.texts import Coded, coded
from .assessment import Progress, conclude, nothing_usable, place, split_results, warn_of_suspect_headers
from .block import Job, Results, assess_block
from .jobs import bridge_names, checked_rows, make_job, with_side_files_matched
from .regrouping import Regrouper, even_parts
from .results.dataset import ZARR, build_dataset, open_results, rejected_arrays, run_attributes
from .results.tables import Part, Tables, open_tables, tabulate
from .results.writing import finish_tables
from .results.zarr_store import CHUNK, ZarrWriter
from .scheduling import Blocks, block_size, cluster, run_blocks

Batches = Callable[[], Iterator[Table]]

_BATCH_ROWS = 2 * CHUNK


class _Finished(NamedTuple):
    """All that can be done for a block without the others."""

    results: Results
    tables: Part
    texts: dict[str, Coded]  # its pier variables of text


def _finish(attributes: dict[str, Any], job: Job, block: pd.DataFrame) -> _Finished:
    results = assess_block(job, block)
    piers = split_results(results, 0)[1]
    texts = {name: coded(values) for name, values in piers.items() if values.dtype == object}
    return _Finished(results, tabulate(build_dataset(piers, job, attributes)), texts)


def _bridge_keys(records: pd.DataFrame) -> Any:
    """A 64-bit hash of each record's bridge. A collision only keeps two bridges in one block."""
    own = pd.util.hash_array(records["source_row"].to_numpy())
    if "bridge_id" not in records:
        return own
    codes, names = pd.factorize(records["bridge_id"].array)
    return np.where(codes < 0, own, np.append(pd.util.hash_array(name_key(names)), np.uint64(0))[codes])


def _survey(batches: Batches, job: Job, store: ZarrWriter) -> tuple[Groups, int, Job]:
    """First reading: each row's bridge, the number of usable rows, and the job. The faults go to `store`."""
    keys, names, usable, faults = [], [], 0, None
    for batch in batches():
        mask, rejected, _ = checked_rows(batch, job)
        faults = rejected if faults is None else faults
        store.add(build_dataset(rejected_arrays(rejected), job, {}))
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


class _HeldTexts(xr.backends.BackendArray):
    """A variable that stays as codes, a byte or two for each pier, until it is used."""

    def __init__(self) -> None:
        self._codes, self._texts, self._count = list[np.ndarray](), list[Texts](), 0
        self.shape, self.dtype = (0,), np.dtype(object)

    def add(self, codes: Groups, texts: Texts) -> None:
        self._codes.append((codes + self._count).astype(np.min_scalar_type(self._count + len(texts))))
        self._texts.append(texts)
        self._count, self.shape = self._count + len(texts), (self.shape[0] + len(codes),)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(
            key,
            self.shape,
            indexing.IndexingSupport.OUTER,
            lambda rows: np.asarray(np.concatenate(self._texts)[np.concatenate(self._codes)[rows]], object),
        )


class _Collector:
    """Takes the finished blocks in order. Their records go back into the file's order."""

    def __init__(self, job: Job, store: ZarrWriter, tables: Tables, size: int, scratch: Path) -> None:
        self._job, self._store, self._tables = job, store, tables
        self._records: Regrouper[tuple[Groups, Results]] = Regrouper(
            even_parts(size, CHUNK), scratch / "records"
        )
        self._texts = defaultdict[str, _HeldTexts](_HeldTexts)
        self.records = self._piers = 0

    def add(self, block: _Finished) -> None:
        position = block.results["position"]
        by_record, by_pier = split_results(block.results, self._piers)
        self._store.add(build_dataset(by_pier, self._job, {}))
        self._tables.add(block.tables)
        for name, texts in block.texts.items():
            self._texts[name].add(*texts)

        def take(rows: Groups) -> tuple[Groups, Results]:
            return position[rows] % CHUNK, {
                name: values[as_slice(rows)] for name, values in by_record.items()
            }

        for pieces in self._records.add(position // CHUNK, take):
            chunk: Results = {}
            for rows, piece in pieces:
                place(chunk, sum(len(rows) for rows, _ in pieces), rows, piece)
            self._store.add(build_dataset(chunk, self._job, {}))
        self.records, self._piers = self.records + len(position), self._piers + len(by_pier["envelope"])

    def with_texts(self, stored: xr.Dataset) -> xr.Dataset:
        """Text is slow to read back from the store, and large once it is read."""
        return stored.assign(
            {name: ("pier", indexing.LazilyIndexedArray(texts)) for name, texts in self._texts.items()}
        )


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
) -> xr.Dataset:
    """Write envelopes.zarr and the CSV tables into the empty `folder`, by the `field` method.

    The results that it returns are read from there as they are used.
    """
    read = partial(
        read_inventory_batches, inventory, units=units, rename=rename, flows=not settings.get("estimate_flow")
    )
    batches, head = partial(read, _BATCH_ROWS), next(read(1))
    job = make_job("field", head.headers, **settings)
    warn_of_suspect_headers(head)
    store, attributes = ZarrWriter(folder / ZARR), run_attributes(job, head)
    with (
        cluster(scheduler) as client,
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        open_tables(folder) as tables,
    ):
        bridge, size, job = _survey(batches, job, store)
        block_of_row = block_numbers(bridge, block_size(job, len(bridge), workers, client, chunk_size))[
            bridge
        ]
        blocks = Blocks(_blocks(batches, job, block_of_row, Path(scratch)), int(block_of_row.max()) + 1)
        collector = _Collector(job, store, tables, size, Path(scratch))

        def collect(block: _Finished) -> None:
            collector.add(block)
            if progress:
                progress(collector.records, size)

        run_blocks(partial(_finish, attributes), job, blocks, collect, workers, client)
        store.close(attributes)
        results = collector.with_texts(open_results(folder / ZARR))
        added = conclude(results, job)
        store.add(added)
        store.close(added.attrs)
        results = results.assign(added.data_vars).assign_attrs(added.attrs)
        finish_tables(tables, results, folder)
    return results
