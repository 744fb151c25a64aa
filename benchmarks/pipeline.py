"""The whole assessment: against stock scoring, on two cores, at national size, and from a cold start."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from harness import Bench, Usage, duration, markdown, ratio, seconds
from inventories import inventory
from reference import batched_seconds, pier_rows, reference_members

from scourcast.engine import assess
from scourcast.sites import read_inventory


def _in_memory(bench: Bench) -> str:
    records = bench.size(100_000)
    frame = inventory(records)
    table, rows = read_inventory(frame), pier_rows(5 * records)
    assess(table)
    stock = sum(batched_seconds(member.predict, rows) for member in reference_members().values())
    runs = {
        "`assess`, 1 worker": partial(assess, table, workers=1),
        "`assess`, 2 workers": partial(assess, table, workers=2),
        "`assess` of a DataFrame (reading included), 1 worker": partial(assess, frame, workers=1),
        "`assess`, `published`, 1 worker": partial(assess, table, "published", workers=1),
    }
    times = {name: seconds(run, 3) for name, run in runs.items()}
    one = times["`assess`, 1 worker"]
    lines = [[name, duration(time), ratio(stock, time), ratio(one, time)] for name, time in times.items()]
    lines.append([f"Stock `predict` of {len(rows):,} rows, reference ensemble", duration(stock), "", ""])
    header = ["Run", "Time", "Against stock", "Against 1 worker"]
    return markdown(f"{records:,} records in memory, five scenarios", header, lines)


def _assess_file(bench: Bench, *words: object, env: dict[str, str] | None = None) -> Usage:
    output = Path(mkdtemp(dir=bench.folder))
    usage = bench.command("assess", *words, "--no-report", "-o", output, env=env)
    shutil.rmtree(output)
    return usage


def _from_files(bench: Bench) -> str:
    _assess_file(bench)
    lines, first = [], None
    for full, suffix, output in (
        (100_000, ".csv", "netcdf"),
        (1_000_000, ".csv", "netcdf"),
        (1_000_000, ".parquet", "zarr"),
        (10_000_000, ".parquet", "zarr"),
    ):
        records = bench.size(full)
        usage = _assess_file(bench, bench.inventory_file(records, suffix), "--format", output)
        first = first or usage
        figures = [
            duration(usage.seconds),
            ratio(usage.seconds, first.seconds),
            f"{usage.peak_bytes / 1e9:.2f} GB",
        ]
        lines.append([f"{records:,} records, `{suffix}` to `{output}`", *figures])
    header = ["Input", "Time", "Multiple of the first", "Peak memory"]
    return markdown("`scourcast assess --no-report`, on every core", header, lines)


def _start_up(bench: Bench) -> str:
    empty_cache = os.environ | {"NUMBA_CACHE_DIR": mkdtemp(dir=bench.folder)}
    imports = '`python -c "import numba, xarray, dask.array"`'
    runs = {
        imports: (partial(bench.python, "-c", "import numba, xarray, dask.array"), 5),
        "`scourcast assess --no-report` (Knik River)": (partial(_assess_file, bench), 5),
        "The same, first run: nothing compiled yet": (partial(_assess_file, bench, env=empty_cache), 1),
        "`scourcast --help`": (partial(bench.command, "--help"), 5),
    }
    times = {name: min(run().seconds for _ in range(repeats)) for name, (run, repeats) in runs.items()}
    lines = [[name, duration(time), ratio(time, times[imports])] for name, time in times.items()]
    return markdown("Start-up", ["Command", "Time", "Multiple of the imports"], lines)


def tables(bench: Bench) -> Iterator[str]:
    yield from (table(bench) for table in (_in_memory, _from_files, _start_up))
