"""Cutting an inventory into blocks of whole bridges, and running them with dask, on threads or a cluster."""

import math
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any

import dask
import numpy as np
import pandas as pd
from dask.system import CPU_COUNT

from ..sites.errors import InputError, UsageError, require_extra
from ..sites.grouping import Groups
from .block import Job, Results, assess_block

Collect = Callable[[Results], None]

# Records x scenarios. Python's share of a block holds the GIL, and only a large block hides it from other threads.
# A cluster's blocks cross the network, and should reach all its workers.
LOCAL_BLOCK, REMOTE_BLOCK, SMALLEST_BLOCK = 130_000, 50_000, 10_000
CONNECT_SECONDS = 5
NO_WORKER_SECONDS = 30


def block_size(job: Job, records: int, workers: int | None, client: Any, asked: int | None) -> int:
    """Unless a size is `asked` for, the one that gives each thread as many blocks as the others."""
    if workers is not None and workers < 1:
        raise UsageError("workers must be 1 or more.")
    if asked is not None and asked < 1:
        raise UsageError("chunk_size must be 1 or more.")
    workers, cells = workers or CPU_COUNT, records * len(job.scenarios)
    share = cells / (workers * max(cells // (workers * LOCAL_BLOCK), 1)) if client is None else REMOTE_BLOCK
    return asked or math.ceil(max(share, SMALLEST_BLOCK) / len(job.scenarios))


def block_numbers(bridge: Groups, size: int) -> Groups:
    """The block of each bridge: consecutive bridges, of about `size` records in all."""
    records = np.bincount(bridge)
    return (np.cumsum(records) - records) // size


def split(bridge: Groups, size: int) -> list[slice | Groups]:
    """The rows of each block, grouped by bridge."""
    order = None if (np.diff(bridge) >= 0).all() else np.argsort(bridge, kind="stable")
    block = block_numbers(bridge, size)[bridge if order is None else bridge[order]]
    edges = [0, *(np.flatnonzero(np.diff(block)) + 1), len(bridge)]
    spans = map(slice, edges, edges[1:])
    return [span if order is None else order[span] for span in spans]


def _task(job: Any, block: pd.DataFrame) -> Any:
    # Wrapped apart, so that dask neither hashes the frame nor searches it for collections.
    return dask.delayed(assess_block, pure=False)(job, dask.delayed(block, traverse=False, pure=False))


def _on_threads(job: Job, blocks: Iterator[pd.DataFrame], collect: Collect, workers: int) -> None:
    def collect_after(_earlier: None, results: Results) -> None:
        collect(results)

    shared = dask.delayed(job, traverse=False, pure=False)
    with ThreadPoolExecutor(workers) as pool:  # our own pool, so that no task outlives an interrupted run
        while window := list(islice(blocks, max(12, 4 * workers))):  # bounds the results waiting in memory
            done = None
            for block in window:
                done = dask.delayed(collect_after, pure=False)(done, _task(shared, block))
            scheduler = pool if min(workers, len(window)) > 1 else "synchronous"
            dask.compute(done, scheduler=scheduler, optimize_graph=False)


def _await_workers(client: Any) -> int:
    try:
        client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
    except TimeoutError as error:
        raise InputError(f"The dask scheduler has had no worker for {NO_WORKER_SECONDS} s.") from error
    return int(sum(client.nthreads().values()))


def _on_cluster(job: Job, blocks: Iterator[pd.DataFrame], collect: Collect, client: Any) -> None:
    from distributed import KilledWorker

    def result(future: Any) -> Results:
        while True:
            try:
                return future.result(timeout=2)
            except TimeoutError:
                _await_workers(client)

    # A task, not scattered data: the scheduler can make it again if the workers that hold it die.
    shared = client.compute(dask.delayed(job, traverse=False, pure=False))
    running: deque[Any] = deque()
    try:
        ahead = 4 * _await_workers(client)
        for block in blocks:
            running.append(client.compute(_task(shared, block), optimize_graph=False))
            if len(running) > ahead:
                collect(result(running.popleft()))
        while running:
            collect(result(running.popleft()))
    except (CancelledError, KilledWorker, ConnectionError) as error:
        raise InputError(f"The dask cluster failed during the run: {error}") from error


@contextmanager
def cluster(scheduler: Any) -> Iterator[Any]:
    """The client to run on: the one given, one for an address, the active one, or None for local threads."""
    if isinstance(scheduler, str):
        require_extra("cluster", "distributed")
        from distributed import Client

        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a dask scheduler at {scheduler} ({error}). "
                "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            ) from error
        with client:
            yield client
        return
    if scheduler is None and "distributed" in sys.modules:
        try:
            scheduler = sys.modules["distributed"].default_client()
        except ValueError:
            scheduler = None
    yield scheduler


def run_blocks(
    job: Job, blocks: Iterable[pd.DataFrame], collect: Collect, workers: int | None, client: Any
) -> None:
    """Assess each block that has a usable record, and pass the results to `collect`, one at a time, in order."""
    useful = (block for block in blocks if block["position"].to_numpy().max() >= 0)
    if client is None:
        _on_threads(job, useful, collect, workers or CPU_COUNT)
    else:
        _on_cluster(job, useful, collect, client)
