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

from ..sites.conditions import Flags, Texts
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


class _Survey(NamedTuple):
    """What only the whole file can tell."""

    job: Job
    usable: int  # rows
    bridge: Groups  # of each row
    strayed: Flags


def _survey(batches: Batches, job: Job, store: ZarrWriter) -> _Survey:
    """First reading. The faults go to `store`."""
    parts, usable, faults = [], 0, None
    for batch in batches():
        mask, rejected, _ = checked_rows(batch, job, strayed=False)
        faults = rejected if faults is None else faults
        store.add(build_dataset(rejected_arrays(rejected), job, {}))
        parts.append(batch.records.filter(TELLING).copy())
        usable += int(mask.sum())
    if usable == 0:
        raise nothing_usable(faults)
    records = pd.concat(parts, ignore_index=True)
    bridge = bridge_numbers(records)
    return _Survey(with_side_files_matched(job, records), usable, bridge, strays(records, bridge))


def _blocks(batches: Batches, survey: _Survey, size: int, scratch: Path) -> Blocks:
    """Second reading: blocks of whole bridges, wherever in the file their rows lie."""
    block_of_bridge = block_numbers(survey.bridge, size)
    sizes = np.bincount(block_of_bridge[survey.bridge])
    regrouper: Regrouper[pd.DataFrame] = Regrouper(sizes, scratch / "inputs")

    def regrouped() -> Iterator[pd.DataFrame]:
        rows, position = slice(0, 0), 0
        for batch in batches():
            rows = slice(rows.stop, rows.stop + len(batch.records))
            usable, _, records = checked_rows(batch, survey.job, survey.strayed[rows], position)
            records, position = records.set_axis(range(rows.start, rows.stop)), position + int(usable.sum())
            for pieces in regrouper.add(block_of_bridge[survey.bridge[rows]], records.take):
                block = pd.concat(pieces)
                yield block.take(np.lexsort((block.index, survey.bridge[block.index])))

    return Blocks(regrouped(), len(sizes))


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
    areas = drainage_areas(batches()) if settings.get("peaks") else None
    job = make_job("field", head.headers, areas, **settings)
    warn_of_suspect_headers(head)
    store, attributes = ZarrWriter(folder / ZARR), run_attributes(job, head)
    with (
        cluster(scheduler) as client,
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        open_tables(folder) as tables,
    ):
        survey = _survey(batches, job, store)
        job, size = survey.job, block_size(job, len(survey.bridge), workers, client, chunk_size)
        blocks = _blocks(batches, survey, size, Path(scratch))
        collector = _Collector(job, store, tables, survey.usable, Path(scratch))

        def collect(block: _Finished) -> None:
            collector.add(block)
            if progress:
                progress(collector.records, survey.usable)

        run_blocks(partial(_finish, attributes), job, blocks, collect, workers, client)
        store.close(attributes)
        results = collector.with_texts(open_results(folder / ZARR))
        added = conclude(results, job)
        store.add(added)
        store.close(added.attrs)
        results = results.assign(added.data_vars).assign_attrs(added.attrs)
        finish_tables(tables, results, folder)
    return results
