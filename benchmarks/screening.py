"""Outside data: a national bridge inventory, annual peaks and a gauge's hydrograph."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Bench, Job, duration, markdown
from states import nbi_file, snbi_file

from scourcast.sites.hydrograph import read_hydrograph


def _peaks_file(bench: Bench, years: int) -> Path:
    path = bench.folder / f"peaks-{years}.csv"
    peaks = np.random.default_rng(0).lognormal(8, 0.5, years).round()
    pd.DataFrame({"water_year": 2020 - np.arange(years), "peak_cfs": peaks}).to_csv(path, index=False)
    return path


def _hydrograph_file(bench: Bench, readings: int) -> Path:
    path = bench.folder / f"hydrograph-{readings}.csv"
    times = pd.date_range("1995-01-01", periods=readings, freq="15min")
    flows = (5000 + 4000 * np.sin(np.arange(readings) / 500)).round()
    pd.DataFrame({"datetime": times, "tz_cd": "EST", "discharge_cfs": flows}).to_csv(path, index=False)
    return path


def tables(bench: Bench) -> Iterator[str]:
    lines = []
    state, nation = bench.size(50_000), bench.size(500_000)
    for layout, file, bridges, options in (
        ("Delimited", nbi_file, state, ("--budget", "50M")),
        ("Delimited", nbi_file, nation, ("--no-report",)),
        ("Delimited", nbi_file, nation, ("--budget", "500M")),
        ("SNBI JSON", snbi_file, state, ("--budget", "50M")),
    ):
        path = file(bench.folder, bridges)
        usage = bench.command("screen", path, "-o", "screening", *options)
        given = [f"{layout}, `{' '.join(options)}`", f"{bridges:,}", f"{path.stat().st_size / 1e6:,.0f} MB"]
        lines.append([*given, duration(usage.seconds), f"{usage.peak_bytes / 1e9:.2f} GB"])
    yield markdown("`scourcast screen`", ["Run", "Bridges", "File", "Time", "Peak memory"], lines)


def jobs(bench: Bench) -> Iterator[Job]:
    def screen(bridges: int) -> partial:
        return partial(bench.command, "screen", nbi_file(bench.folder, bridges), "-o", "screening")

    yield Job("`scourcast screen`", screen, 100, bench.size(500_000), "bridges")
    yield Job(
        "`scourcast floods`",
        lambda n: partial(bench.command, "floods", _peaks_file(bench, n)),
        20,
        200,
        "peaks",
    )
    yield Job(
        "`read_hydrograph`",
        lambda n: partial(read_hydrograph, _hydrograph_file(bench, n)),
        100,
        bench.size(10**6),
        "readings",
    )
