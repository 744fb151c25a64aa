"""A whole risk run against its floor, under many flow factors, on two cores, and from a cold start."""

import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
from harness import Bench, Usage, duration, markdown, ratio
from inventories import inventory

from scourcast import app

EXAMPLES = Path(__file__).parents[1] / "examples"
IMPORTS = "import numba, xarray, dask.array"
# The imports; Arrow reading the inventory and writing the same tables; and writing the dataset's bytes.
_FLOOR = f"""
{IMPORTS}
import sys, time, pathlib
from pyarrow import csv
results, out, *inputs = map(pathlib.Path, sys.argv[1:])
for path in inputs:
    csv.read_csv(path)
start = time.perf_counter()
tables = {{path.name: csv.read_csv(path) for path in results.glob("*.csv")}}
dataset = bytes((results / "envelopes.nc").stat().st_size)
(out / "setting-up").write_text(str(time.perf_counter() - start))
for name, table in tables.items():
    csv.write_csv(table, out / name)
(out / "envelopes.nc").write_bytes(dataset)
"""


def studied(count: int, abutments: bool = False) -> tuple[pd.DataFrame, pd.DataFrame]:
    """That many foundations in their 100-year flood, with all that a status needs, and their bridges' floods."""
    table = inventory(2 * count, seed=3)
    table = table[table["return_period_yr"] == 100].head(count).reset_index(drop=True)
    random, (bridge, names) = np.random.default_rng(3), pd.factorize(table["bridge_id"])
    hundred = np.exp(random.normal(9, 1, len(names))).round()
    table = table.assign(
        attack_angle_deg=table["attack_angle_deg"].fillna(0),
        discharge_cfs=hundred[bridge],
        contraction_scour_ft=random.uniform(0, 3, len(table)).round(1),
        degradation_ft=random.uniform(0, 2, len(names)).round(1)[bridge],
        failure_cost=np.exp(random.normal(15, 1, len(names))).round(-3)[bridge],
        year_built=random.integers(1920, 2020, len(names))[bridge],
    )
    if abutments:
        end = (table["pier_id"] == "1") | (np.diff(bridge, append=-1) != 0)
        table = table.assign(
            kind=np.where(end, "abutment", "pier"),
            abutment_shape=np.where(end, "spill-through", None),
            embankment_length_ft=(40 * table["depth_ft"]).round().where(end),
            depth_ft=table["depth_ft"].mask(end, (table["depth_ft"] / 4).round(2)),
        )
    growth = random.uniform(1.2, 1.6, len(names))
    floods = pd.concat(
        pd.DataFrame(
            {"bridge_id": names, "return_period": years, "discharge_cfs": (hundred * growth**power).round(1)}
        )
        for years, power in ((2, -4), (100, 0), (500, 1))
    )
    return table, floods


def _files(bench: Bench, count: int, suffix: str, abutments: bool = False) -> list[Path]:
    paths = [bench.folder / f"{name}-{count}{suffix}" for name in ("studied", "floods")]
    for path, table in zip(paths, studied(count, abutments), strict=True):
        table.to_csv(path, index=False) if suffix == ".csv" else table.to_parquet(path)
    return paths


def _assess(bench: Bench, files: list[Path], *words: object, env: dict | None = None) -> Usage:
    output = bench.folder / "risk-run"
    shutil.rmtree(output, ignore_errors=True)
    return bench.command("assess", files[0], "--quantiles", files[1], *words, "-o", output, env=env)


def _against_floor(bench: Bench) -> str:
    lines = []
    _assess(bench, _files(bench, 2000, ".csv"), "--no-report")  # to compile every kernel
    for count in (bench.size(50_000), bench.size(500_000)):
        files, out = _files(bench, count, ".csv"), Path(mkdtemp(dir=bench.folder))
        run = _assess(bench, files, "--no-report")
        floor = bench.python("-c", _FLOOR, bench.folder / "risk-run", out, *files).seconds
        floor -= float((out / "setting-up").read_text())
        size = (out / "envelopes.nc").stat().st_size
        shutil.rmtree(out)
        figures = duration(run.seconds), duration(floor), ratio(run.seconds, floor)
        lines.append([f"{count:,}", *figures, f"{size / 1e6:,.0f} MB", f"{run.peak_bytes / 1e9:.2f} GB"])
    header = ["Piers", "Time", "Floor", "Multiple", "Dataset", "Peak memory"]
    return markdown("`scourcast assess --quantiles FILE --no-report`, on two cores", header, lines)


def _on_one_core(run: Callable[[], Usage]) -> Usage:
    """Arrow and the writers have threads of their own, so the process is held to one core where that can be done."""
    if not hasattr(os, "sched_setaffinity"):
        return run()
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return run()
    finally:
        os.sched_setaffinity(0, cores)


def _streamed(bench: Bench) -> str:
    count = bench.size(1_000_000)
    stream = partial(_assess, bench, _files(bench, count, ".parquet", abutments=True), "--format", "zarr")
    _assess(bench, _files(bench, 50, ".parquet", abutments=True), "--format", "zarr")
    runs = {
        "Two cores": stream(),
        "One core": _on_one_core(partial(stream, "--workers", 1)),
        "Two cores, ten what-if factors": stream(*(f"--what-if={1 + step / 10}" for step in range(1, 11))),
    }
    first = runs["Two cores"].seconds
    lines = [
        [name, duration(time), ratio(time, first), f"{peak / 1e9:.2f} GB"]
        for name, (time, peak) in runs.items()
    ]
    header = ["Run", "Time", "Multiple of the first", "Peak memory"]
    return markdown(f"{count:,} piers and abutments, streamed from Parquet", header, lines)


def _start_up(bench: Bench) -> str:
    tutorial = partial(
        _assess, bench, [EXAMPLES / "bridges.csv", EXAMPLES / "quantiles.csv"], "--budget", "600k"
    )

    def first_run() -> Usage:
        for template in Path(app.__file__).parent.glob("__pycache__/template-*"):
            template.unlink()
        return tutorial(env=os.environ | {"NUMBA_CACHE_DIR": mkdtemp(dir=bench.folder)})

    runs = {
        f'`python -c "{IMPORTS}"`': (partial(bench.python, "-c", IMPORTS), 5),
        "The tutorial's run, with its report": (tutorial, 5),
        "The same, first run: nothing compiled yet": (first_run, 3),
        "`scourcast --help`": (partial(bench.command, "--help"), 5),
    }
    times = [min(run().seconds for _ in range(repeats)) for run, repeats in runs.values()]
    lines = [[name, duration(time), ratio(time, times[0])] for name, time in zip(runs, times, strict=True)]
    return markdown("Start-up", ["Command", "Time", "Multiple of the imports"], lines)


def tables(bench: Bench) -> Iterator[str]:
    yield from (table(bench) for table in (_against_floor, _streamed, _start_up))
