"""Assessing a Parquet inventory that is larger than memory, straight into a Zarr store."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from xarray.core import indexing

from ..sites.conditions import Texts
from ..sites.grouping import Groups, as_slice, block_numbers, bridge_numbers
from ..sites.inventory import read_inventory_batches
from ..sites.notes import recording
from ..sites.strays import TELLING, strays
from ..sites.tables import Table
from ..sites.texts import Coded, coded
from .assessment import (
    Progress,
    conclude,
    drainage_areas,
    nothing_usable,
    place,
    split_results,
    warn_of_suspect_headers,
)
from .block import Job, Results, assess_block
from .jobs import checked_rows, make_job, with_side_files_matched
from .regrouping import Regrouper, even_parts
from .results.dataset import ZARR, as_variables, build_dataset, open_results, rejected_arrays, run_attributes
from .results.summary import Summary, summarise
from .results.tables import Part, Tables, open_tables, tabulate
from .results.writing import finish_tables
from .results.zarr_store import CHUNK, ZarrWriter
from .scheduling import Blocks, block_size, cluster, run_blocks

Batches = Callable[[], Iterator[Table]]

_METHOD = "field"  # the other needs the whole file at once
_BATCH_ROWS = 2 * CHUNK


class _Finished(NamedTuple):
    """All that can be done for a block without the others."""

    position: Groups
    records: Results
    piers: xr.Dataset
    texts: dict[str, Coded]  # the variables of `piers` that are text
    tables: Part


def _finish(attributes: dict[str, Any], job: Job, block: pd.DataFrame) -> _Finished:
    results = assess_block(job, block)
    by_record, by_pier = split_results(results)
    texts = {name: coded(values) for name, values in by_pier.items() if values.dtype == object}
    piers = build_dataset(by_pier, job, attributes)
    return _Finished(results["position"], by_record, piers, texts, tabulate(piers))


def _first_reading(batches: Batches, flows: bool, store: ZarrWriter) -> tuple[pd.DataFrame, int]:
    """The columns that tell bridges apart, and the number of usable rows. The faults go to `store`."""
    parts, usable, faults = [], 0, None
    for batch in batches():
        mask, rejected, _ = checked_rows(batch, _METHOD, flows, strayed=False)
        faults = rejected if faults is None else faults
        store.add(as_variables(rejected_arrays(rejected)))
        parts.append(batch.records.filter(TELLING).copy())
        usable += int(mask.sum())
    if usable == 0:
        raise nothing_usable(faults)
    return pd.concat(parts, ignore_index=True), usable


def _blocks(batches: Batches, flows: bool, telling: pd.DataFrame, size: int, scratch: Path) -> Blocks:
    """Second reading: blocks of whole bridges, wherever in the file their rows lie."""
    bridge = bridge_numbers(telling)
    strayed, block_of_row = strays(telling, bridge), block_numbers(bridge, size)[bridge]
    regrouper: Regrouper[pd.DataFrame] = Regrouper(np.bincount(block_of_row), scratch / "inputs")

    def regrouped() -> Iterator[pd.DataFrame]:
        rows, position = slice(0, 0), 0
        for batch in batches():
            rows = slice(rows.stop, rows.stop + len(batch.records))
            usable, _, records = checked_rows(batch, _METHOD, flows, strayed[rows], position)
            records, position = records.set_axis(range(rows.start, rows.stop)), position + int(usable.sum())
            for pieces in regrouper.add(block_of_row[rows], records.take):
                block = pd.concat(pieces)
                yield block.take(np.lexsort((block.index, bridge[block.index])))

    return Blocks(regrouped(), int(block_of_row.max()) + 1)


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

    def __init__(
        self, store: ZarrWriter, tables: Tables, size: int, scratch: Path, progress: Progress | None
    ) -> None:
        self._store, self._tables, self._size, self._progress = store, tables, size, progress
        self._records: Regrouper[tuple[Groups, Results]] = Regrouper(
            even_parts(size, CHUNK), scratch / "records"
        )
        self._texts = defaultdict[str, _HeldTexts](_HeldTexts)
        self._done = self._piers = 0

    def add(self, block: _Finished) -> None:
        self._store.add(block.piers.variables)
        self._tables.add(block.tables)
        for name, texts in block.texts.items():
            self._texts[name].add(*texts)
        records = block.records | {"pier_index": block.records["pier_index"] + self._piers}

        def take(rows: Groups) -> tuple[Groups, Results]:
            some = as_slice(rows)
            return block.position[some] % CHUNK, {name: values[some] for name, values in records.items()}

        for pieces in self._records.add(block.position // CHUNK, take):
            chunk: Results = {}
            for rows, piece in pieces:
                place(chunk, sum(len(rows) for rows, _ in pieces), rows, piece)
            self._store.add(as_variables(chunk))
        self._done, self._piers = self._done + len(block.position), self._piers + block.piers.sizes["pier"]
        if self._progress:
            self._progress(self._done, self._size)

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
) -> Summary:
    """Write envelopes.zarr and the CSV tables into the empty `folder`, by the `field` method."""
    flows, store = not settings.get("estimate_flow"), ZarrWriter(folder / ZARR)
    read = partial(read_inventory_batches, inventory, units=units, rename=rename, flows=flows)
    batches, head = partial(read, _BATCH_ROWS), next(read(1))
    warn_of_suspect_headers(head)
    areas = drainage_areas(batches()) if settings.get("peaks") else None
    with (
        cluster(scheduler) as client,
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        open_tables(folder) as tables,
        ThreadPoolExecutor(1) as beside,  # a second core's work, before and after the blocks
    ):
        made = beside.submit(copy_context().run, partial(make_job, _METHOD, head.headers, areas, **settings))
        telling, usable = _first_reading(batches, flows, store)
        matched = beside.submit(copy_context().run, with_side_files_matched, made.result(), telling)
        size = block_size(made.result(), len(telling), workers, client, chunk_size)
        blocks, job = _blocks(batches, flows, telling, size, Path(scratch)), matched.result()
        del telling
        attributes = run_attributes(job, head)
        collector = _Collector(store, tables, usable, Path(scratch), progress)
        run_blocks(partial(_finish, attributes), job, blocks, collector.add, workers, client)

        ranked = beside.submit(tables.write_piers)
        store.close(attributes)
        results = collector.with_texts(open_results(folder / ZARR))
        added = conclude(results, job)
        store.add(added.variables)
        store.close(added.attrs)
        results = results.assign(added.data_vars).assign_attrs(added.attrs)
        finished = beside.submit(finish_tables, tables, results, folder)
        found = summarise(results)
        for task in (ranked, finished):
            task.result()
    return found
