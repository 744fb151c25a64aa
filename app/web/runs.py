"""Uploaded inventories, assessed one at a time in a temporary folder."""

import json
import logging
import secrets
import shutil
import tempfile
import threading
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from ...engine.assessment import assess
from ...engine.results.ranking import rejected_table
from ...engine.results.writing import write_results
from ...sites.errors import InputError
from ...sites.inventory import read_inventory
from ..report import write_report
from ..report.page import answer_html
from ..summary import summary

MAX_RUNS = 10
FAULTS_SHOWN = 100
_ENDED = ("done", "failed")
_working = threading.local()


class Busy(Exception):
    """Every place is taken by a run that has not ended."""


@dataclass
class Run:
    id: str
    folder: Path
    names: dict[str, str]  # each upload's field, and the user's name for it, which is only ever shown
    state: str = "waiting"  # then reading, assessing, writing, and done or failed
    progress: tuple[int, int] = (0, 0)
    notes: list[str] = field(default_factory=list)
    outcome: dict[str, Any] = field(default_factory=dict)
    answer: str = ""  # the report's first screen
    dropped: bool = False

    @property
    def output(self) -> Path:
        return self.folder / "results"

    def upload(self, kind: str) -> Path:
        return self.folder / "uploads" / f"{kind}.upload"

    def advance(self, done: int, total: int) -> None:
        if self.dropped:
            raise CancelledError
        self.progress = done, total

    def worded(self, message: object) -> str:
        """A message that names the user's files, not our copies."""
        text = str(message)
        for kind, name in self.names.items():
            text = text.replace(str(self.upload(kind)), name).replace(self.upload(kind).name, name)
        return text

    def renamed(self, files: dict[str, Any]) -> dict[str, Any]:
        return {key: self.worded(name) if isinstance(name, str) else name for key, name in files.items()}


def _assess(run: Run, units: str | None = None, sheet: str | None = None, **settings: Any) -> dict[str, Any]:
    files: dict[str, Any] = {kind: run.upload(kind) for kind in run.names}
    run.advance(0, 0)
    run.state = "reading"
    inventory = read_inventory(files.pop("inventory"), units, sheet)
    run.state = "assessing"
    results = assess(inventory, progress=run.advance, flood_units=units, **settings, **files)
    results.attrs["source"] = run.names["inventory"]
    if sources := results.attrs.get("decision_sources"):
        results.attrs["decision_sources"] = json.dumps(json.loads(sources, object_hook=run.renamed))
    run.state = "writing"
    run.output.mkdir()
    write_results(results, run.output)
    write_report(results, run.output)
    figures = summary(results, run.output, run.output)
    del figures["folder"], figures["first_rejected"]
    files_at = f"/api/inventories/{run.id}/files"
    run.answer = answer_html(results, f"{files_at}/report.html")
    return {
        "files": {name: f"{files_at}/{name}" for name in figures.pop("files")},
        "summary": figures,
        "rejected": rejected_table(results.isel(rejected=slice(FAULTS_SHOWN))).to_dict("records"),
    }


class Runs:
    """The latest runs. Uploads go when their run ends, and results when it is dropped."""

    def __init__(self, folder: Path, worker: ThreadPoolExecutor) -> None:
        self.folder, self.worker = folder, worker
        self.kept: dict[str, Run] = {}
        self.lock = threading.RLock()

    def start(self, uploads: Mapping[str, tuple[str, BinaryIO]], **settings: Any) -> Run:
        token = secrets.token_hex(16)
        run = Run(token, self.folder / token, {kind: name for kind, (name, _) in uploads.items()})
        with self.lock:
            if len(self.kept) >= MAX_RUNS:
                if not (ended := [old for old in self.kept.values() if old.state in _ENDED]):
                    raise Busy
                self.drop(ended[0])
            for kind, (_, source) in uploads.items():
                run.upload(kind).parent.mkdir(parents=True, exist_ok=True)
                with run.upload(kind).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            self.kept[run.id] = run
        self.worker.submit(self._work, run, settings)
        return run

    def drop(self, run: Run) -> None:
        with self.lock:
            self.kept.pop(run.id, None)
            run.dropped = True
            if run.state in _ENDED:  # else its worker stops, and tidies up
                shutil.rmtree(run.folder, ignore_errors=True)

    def _work(self, run: Run, settings: dict[str, Any]) -> None:
        _working.run = run
        try:
            outcome = _assess(run, **settings)
        except (InputError, OSError, CancelledError) as error:
            outcome = {"error": run.worded(error)}
        except Exception:
            logging.getLogger(__name__).exception("An assessment failed")
            outcome = {"error": "scourcast failed on this file. Its terminal shows the details."}
        with self.lock:
            failed = "error" in outcome
            shutil.rmtree(run.folder if failed or run.dropped else run.folder / "uploads", ignore_errors=True)
            run.outcome, run.state = outcome, "failed" if failed else "done"


def _note(message: Warning | str, category: type[Warning], *_: object) -> None:
    """Warnings are global, so one hook passes each to the run on whose thread it arose."""
    if (run := getattr(_working, "run", None)) and category is UserWarning:
        run.notes.append(run.worded(message))


@contextmanager
def open_runs() -> Iterator[Runs]:
    with (
        warnings.catch_warnings(action="always", category=UserWarning),
        tempfile.TemporaryDirectory(prefix="scourcast-") as folder,
        ThreadPoolExecutor(1) as worker,
    ):
        warnings.showwarning = _note  # type: ignore[assignment]
        runs = Runs(Path(folder), worker)
        try:
            yield runs
        finally:
            for run in list(runs.kept.values()):
                runs.drop(run)
