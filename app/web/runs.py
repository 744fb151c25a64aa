"""The list of runs, and the one worker that takes them in turn."""

import logging
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ...sites.errors import InputError
from ...sites.notes import gathering
from .jobs import work_on
from .store import Incoming, Run, load_run, make_private, new_run, store_inputs, stored_ids

MAX_WAITING = 10


class Busy(Exception):
    """Too many runs have not ended."""


@dataclass
class Active:
    """A run that has not ended."""

    run: Run
    progress: tuple[int, int] = (0, 0)
    stopped: bool = False
    deleted: bool = False

    def advance(self, done: int, total: int) -> None:
        if self.stopped:
            raise CancelledError
        self.progress = done, total


class Runs:
    """The folder is the list. Only a run that has not ended is held in memory."""

    def __init__(self, folder: Path, worker: ThreadPoolExecutor) -> None:
        self.folder, self.worker = folder, worker
        self.active: dict[str, Active] = {}
        self.lock = threading.RLock()

    def find(self, run_id: str) -> Run | None:
        with self.lock:
            if active := self.active.get(run_id):
                return None if active.deleted else active.run.model_copy()
            return load_run(self.folder, run_id)

    def newest_first(self) -> list[Run]:
        found = filter(None, map(self.find, stored_ids(self.folder)))
        return sorted(found, key=lambda run: run.created, reverse=True)

    def progress(self, run: Run) -> tuple[int, int]:
        active = self.active.get(run.id)
        return active.progress if active else (run.summary.get("records", 0),) * 2

    def start(self, files: Sequence[Incoming], options: Mapping[str, str], columns: Mapping[str, str]) -> Run:
        run = new_run(self.folder)
        run.options, run.columns = dict(options), dict(columns)
        with self.lock:
            if len(self.active) >= MAX_WAITING:
                raise Busy
            try:
                store_inputs(run, files)
                run.save()
            except BaseException:
                shutil.rmtree(run.folder, ignore_errors=True)
                raise
            self.active[run.id] = Active(run)
            started = run.model_copy()
            self.worker.submit(self._work, self.active[run.id])
        return started

    def delete(self, run: Run) -> None:
        with self.lock:
            if active := self.active.get(run.id):  # its worker stops, and tidies up
                active.stopped = active.deleted = True
            elif run.folder.exists():
                shutil.rmtree(run.folder)

    def _work(self, active: Active) -> None:
        run, error = active.run, ""
        notes: list[str] = []
        try:
            with gathering(notes):
                work_on(run, active.advance)
        except CancelledError:
            error = "scourcast stopped before this run had ended. Assess it again."
        except (InputError, OSError) as fault:
            error = run.worded(fault)
        except Exception:
            logging.getLogger(__name__).exception("A run failed")
            error = "scourcast failed on these files. Its terminal window shows the details."
        with self.lock:
            del self.active[run.id]
            if error or active.deleted:
                shutil.rmtree(run.folder if active.deleted else run.output, ignore_errors=True)
                run.files = []
            run.notes, run.error, run.state = (
                list(map(run.worded, notes)),
                error,
                "failed" if error else "done",
            )
            if not active.deleted:
                run.save()


@contextmanager
def open_runs(folder: Path) -> Iterator[Runs]:
    make_private(folder)
    with ThreadPoolExecutor(1) as worker:
        runs = Runs(folder, worker)
        try:
            yield runs
        finally:
            for active in list(runs.active.values()):
                active.stopped = True
