"""Running blocks of whole bridges with dask, on threads or a cluster."""

import math
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from ..sites.errors import InputError, UsageError, require_extra
from .block import Job

Done = TypeVar("Done")
Work = Callable[[Job, pd.DataFrame], Done]
Collect = Callable[[Done], None]

# Records x scenarios. Python's share of a block holds the GIL, and only a large block hides it from other threads.
# A cluster's blocks cross the network, and should reach all its workers.
LOCAL_BLOCK, REMOTE_BLOCK, SMALLEST_BLOCK = 180_000, 50_000, 10_000
CONNECT_SECONDS = 5
NO_WORKER_SECONDS = 30


class Blocks(NamedTuple):
    rows: Iterable[pd.DataFrame]
    most: int  # how many there may be


def _threads(workers: int | None) -> int:
    from dask.system import CPU_COUNT

    return workers or CPU_COUNT


def block_size(job: Job, records: int, workers: int | None, client: Any, asked: int | None) -> int:
    """Unless a size is `asked` for, the one that gives each thread as many blocks as the others."""
    if workers is not None and workers < 1:
        raise UsageError("workers must be 1 or more.")
    if asked is not None and asked < 1:
        raise UsageError("chunk_size must be 1 or more.")
    if asked or (cells := records * len(job.scenarios)) <= SMALLEST_BLOCK:
        return asked or records
    workers = _threads(workers)
    share = cells / (workers * math.ceil(cells / (workers * LOCAL_BLOCK))) if client is None else REMOTE_BLOCK
    return math.ceil(max(share, SMALLEST_BLOCK) / len(job.scenarios))


def _on_threads(work: Work[Done], job: Job, blocks: Blocks, collect: Collect[Done], workers: int) -> None:
    """One graph reads, works and collects, so that no thread waits while another reads or writes."""
    import dask

    rows, caller = iter(blocks.rows), copy_context()  # the caller's context keeps the run's notes

    def read(*_earlier: Any) -> pd.DataFrame | None:
        return caller.run(next, rows, None)

    def assess(block: pd.DataFrame | None) -> Done | None:
        return None if block is None else work(job, block)

    def hand_on(_earlier: None, done: Done | None) -> None:
        if done is not None:
            collect(done)

    block, collected = None, [None] * (workers + 1)  # this many blocks may be in memory
    for number in range(blocks.most):
        block = dask.delayed(read, pure=False)(block, collected[number])
        done = dask.delayed(assess, pure=False)(block)
        collected.append(dask.delayed(hand_on, pure=False)(collected[-1], done))
    with ThreadPoolExecutor(workers) as pool:  # our own pool, so that no task outlives an interrupted run
        dask.compute(collected[-1], scheduler=pool, optimize_graph=False)


def _await_workers(client: Any) -> int:
    try:
        client.wait_for_workers(1, timeout=NO_WORKER_SECONDS)
    except TimeoutError as error:
        raise InputError(f"The dask scheduler has had no worker for {NO_WORKER_SECONDS} s.") from error
    return int(sum(client.nthreads().values()))


def _on_cluster(work: Work[Done], job: Job, blocks: Blocks, collect: Collect[Done], client: Any) -> None:
    import dask
    from distributed import KilledWorker

    def result(future: Any) -> Any:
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
        for block in blocks.rows:
            # Wrapped apart, so that dask neither hashes the frame nor searches it for collections.
            task = dask.delayed(work, pure=False)(shared, dask.delayed(block, traverse=False, pure=False))
            running.append(client.compute(task, optimize_graph=False))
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
    work: Work[Done], job: Job, blocks: Blocks, collect: Collect[Done], workers: int | None, client: Any
) -> None:
    """Do the `work` on each block that has a usable record, and `collect` what it gives, one at a time, in order."""
    blocks = blocks._replace(rows=(block for block in blocks.rows if block["position"].to_numpy().max() >= 0))
    if client is not None:
        _on_cluster(work, job, blocks, collect, client)
    elif blocks.most > 1 and (threads := _threads(workers)) > 1:
        _on_threads(work, job, blocks, collect, threads)
    else:
        for block in blocks.rows:
            collect(work(job, block))
