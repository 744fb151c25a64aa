"""`scourcast import-ras`, on the tests' small plan with its piers repeated."""

import runpy
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Bench, Job

PIERS = "Geometry/Structures/Pier Attributes"


def jobs(bench: Bench) -> Iterator[Job]:
    write_plan = runpy.run_path(str(Path(__file__).parents[1] / "tests/sites/test_ras.py"))["write_plan"]

    def prepare(piers: int) -> Callable[[], Any]:
        def repeat(plan: Any) -> None:
            plan[PIERS] = np.resize(plan.pop(PIERS)[:], piers)

        path = write_plan(bench.folder / f"plan-{piers}.hdf", repeat)
        return partial(bench.command, "import-ras", path, "-o", f"plan-{piers}.csv")

    yield Job("`scourcast import-ras`", prepare, 9, bench.size(10_000), unit="piers")
