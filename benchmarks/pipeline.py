"""The whole assessment: against stock scoring, on two cores, and at national size."""

import shutil
from collections.abc import Iterator
from functools import partial
from tempfile import mkdtemp

from harness import Bench, Usage, duration, markdown, ratio, seconds
from inventories import inventory
from reference import batched_seconds, pier_rows, reference_members

from scourcast.engine import assess
from scourcast.sites import read_inventory

FILES = [  # records, input, output
    (100_000, ".csv", "netcdf"),
    (1_000_000, ".csv", "netcdf"),
    (1_000_000, ".parquet", "zarr"),
]


def _in_memory(bench: Bench) -> str:
    records = bench.size(100_000)
    frame, rows = inventory(records, foundations=False), pier_rows(5 * records)
    plain, founded = read_inventory(frame), read_inventory(inventory(records))
    stock = sum(batched_seconds(member.predict, rows) for member in reference_members().values())
    runs = {
        "`assess`": partial(assess, plain),
        "`assess` of a DataFrame, reading included": partial(assess, frame),
        "`assess` with foundations: margins, triggers and measures": partial(assess, founded),
        "`assess`, `published` method": partial(assess, plain, "published"),
    }
    lines = [[f"Stock `predict` of {len(rows):,} rows, reference ensemble", duration(stock), "", "", ""]]
    for name, run in runs.items():
        run()
        one, two = (seconds(partial(run, workers=workers), 2) for workers in (1, 2))
        lines.append([name, duration(one), ratio(stock, one), duration(two), ratio(one, two)])
    large = partial(assess, read_inventory(inventory(10 * records, foundations=False)))
    one, two = (seconds(partial(large, workers=workers), 5) for workers in (1, 2))
    lines.append(["`assess` of ten times as many", duration(one), "", duration(two), ratio(one, two)])
    header = ["Run", "One core", "Against stock", "Two cores", "Gain"]
    return markdown(f"{records:,} records in memory, five scenarios", header, lines)


def _assess_file(bench: Bench, *words: object) -> Usage:
    output = mkdtemp(dir=bench.folder)
    usage = bench.command("assess", *words, "--no-report", "-o", output)
    shutil.rmtree(output)
    return usage


def _from_files(bench: Bench) -> str:
    runs = {}
    for full, suffix, output in FILES:
        records = bench.size(full)
        name = f"{records:,} records, `{suffix}` to `{output}`"
        _assess_file(
            bench, bench.inventory_file(20, suffix, foundations=False), "--format", output
        )  # to warm up
        runs[name] = _assess_file(
            bench, bench.inventory_file(records, suffix, foundations=False), "--format", output
        )
    first = next(iter(runs.values())).seconds
    lines = [
        [name, duration(time), ratio(time, first), f"{peak / 1e9:.2f} GB"]
        for name, (time, peak) in runs.items()
    ]
    header = ["Input", "Time", "Multiple of the first", "Peak memory"]
    return markdown("`scourcast assess --no-report`, on every core", header, lines)


def tables(bench: Bench) -> Iterator[str]:
    yield from (table(bench) for table in (_in_memory, _from_files))
