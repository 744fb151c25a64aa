"""Timing and tables, shared by the parts."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from inventories import write_inventory

PATIENCE = 1.0  # seconds after which a measurement is not repeated
_JOB_PATIENCE = 0.2
JOB_HEADER = ["Command or function", "Small input", "Time", "Large input", "Time", "Per item", "Peak memory"]

# A child's peak memory counts its parent's at the fork, so a small process stands in between.
_METER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    seconds: float
    peak_bytes: float


@dataclass(frozen=True)
class Bench:
    scale: float
    folder: Path  # scratch, and where commands run
    nbi_files: Sequence[Path] = ()

    def size(self, full: int) -> int:
        return max(1, round(full * self.scale))

    def inventory_file(self, records: int, suffix: str = ".csv", foundations: bool = True) -> Path:
        """A generated inventory as CSV, Parquet or Excel, written once."""
        path = self.folder / f"inventory-{records}{'' if foundations else '-plain'}{suffix}"
        if not path.exists():
            write_inventory(path, records, foundations)
        return path

    def python(self, *words: object, env: dict[str, str] | None = None) -> Usage:
        """Run a fresh interpreter to its end. Codes 3 to 6 are scourcast's "done, with something to see to"."""
        metered = [sys.executable, "-S", "-c", _METER, sys.executable, *map(str, words)]
        done = subprocess.run(metered, cwd=self.folder, env=env, capture_output=True, text=True, check=False)
        if done.returncode not in (0, 3, 4, 5, 6):
            raise RuntimeError(f"{words} failed:\n{done.stderr}")
        return Usage(*map(float, done.stdout.split()))

    def command(self, *words: object, env: dict[str, str] | None = None) -> Usage:
        """Run `scourcast WORDS...` as a user does, start-up included."""
        return self.python("-m", "scourcast.app", *words, env=env)


class Job(NamedTuple):
    """A row of the table of commands and functions. `prepare(size)` is not timed; the call it returns is.

    A command's name starts with "`scourcast ", and its call returns a `Usage`.
    """

    name: str
    prepare: Callable[[int], Callable[[], Any]]
    small: int
    large: int | None = None  # None where the input has one size
    unit: str = "records"


def seconds(call: Callable[[], Any], patience: float = PATIENCE) -> float:
    """The best wall-clock time of one call. Quick calls are timed in batches."""
    best, count, deadline = float("inf"), 1, time.perf_counter() + patience
    while time.perf_counter() < deadline:
        start = time.perf_counter()
        for _ in range(count):
            call()
        elapsed = time.perf_counter() - start
        best = min(best, elapsed / count)
        count *= 2 if elapsed < 0.01 else 1
    return best


def duration(value: float) -> str:
    unit, factor = next(
        (u for u in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if abs(value) >= u[1]), ("ns", 1e-9)
    )
    return f"{figure(value / factor)} {unit}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.5 else f"{value:.3g}" if value >= 10 else f"{value:.2g}"


def ratio(slower: float, faster: float) -> str:
    return f"{figure(slower / faster)}x"


def line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def markdown(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join([f"### {title}\n", *map(line, lines)])


def on(function: Callable[..., Any], argument: Callable[[int], Any], *more: Any) -> Callable[[int], partial]:
    """A job's `prepare`, for a function whose first argument is made from the size."""
    return lambda size: partial(function, argument(size), *more)


def job_row(job: Job, warm: set[str]) -> list[str]:
    """Its cells under JOB_HEADER. `warm` holds the commands that have run, and so need no untimed first run."""
    small, command = job.prepare(job.small), re.match(r"`scourcast [\w-]+", job.name)
    if not command or command[0] not in warm:
        small()  # compiles, and fills the caches
        warm.add(command[0] if command else "")
    quick = seconds(small, _JOB_PATIENCE / 2)
    unit = job.unit.removesuffix("s") if job.small == 1 else job.unit
    row = [job.name, f"{job.small:,} {unit}", duration(quick)]
    if job.large is None or job.large <= job.small:
        return [*row, "", "", "", ""]
    large = job.prepare(job.large)
    slow, peak = large() if command else (seconds(large, _JOB_PATIENCE), 0)
    each = (slow - quick) / (job.large - job.small)  # the extra time for each extra item
    return [
        *row,
        f"{job.large:,}",
        duration(slow),
        duration(each) * (each > 0),
        f"{peak / 1e9:.2f} GB" * (peak > 0),
    ]
