"""Outside data: a national bridge inventory, annual peaks, a gauge's hydrograph and surveyed sections."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Bench, Job, duration, markdown, on
from states import nbi_file, snbi_file

from scourcast.engine.screening import screen
from scourcast.engine.sections import channels
from scourcast.scenarios.frequency import fit_frequency
from scourcast.sites.hydrograph import read_hydrograph
from scourcast.sites.peaks import read_peaks
from scourcast.sites.sections import read_sections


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
    bench.command("screen", nbi_file(bench.folder, 2000), "-o", "screening")  # to fill the caches
    for layout, file, bridges, options in (
        ("Delimited", nbi_file, nation, ("--no-report",)),
        ("Delimited", nbi_file, nation, ("--budget", "500M")),
        ("SNBI JSON", snbi_file, state, ("--budget", "50M")),
    ):
        path = file(bench.folder, bridges)
        usage = bench.command("screen", path, "-o", "screening", *options)
        given = [f"{layout}, `{' '.join(options)}`", f"{bridges:,}", f"{path.stat().st_size / 1e6:,.0f} MB"]
        lines.append([*given, duration(usage.seconds), f"{usage.peak_bytes / 1e9:.2f} GB"])
    yield markdown("`scourcast screen`", ["Run", "Bridges", "File", "Time", "Peak memory"], lines)


def _sections(bridges: int) -> pd.DataFrame:
    """Five surveys of forty points at each bridge."""
    bridge, year, point = np.indices((bridges, 5, 40)).reshape(3, -1)
    ground = 100 + ((point - 20) / 6) ** 2 - 0.1 * year + np.random.default_rng(0).normal(0, 0.3, len(point))
    return pd.DataFrame(
        {
            "bridge_id": bridge.astype(str),
            "date": 2000 + 5 * year,
            "station_ft": 5 * point,
            "elevation_ft": ground,
        }
    )


def jobs(bench: Bench) -> Iterator[Job]:
    state, peaks = partial(nbi_file, bench.folder), partial(_peaks_file, bench)

    def command(name: str, file: Callable[[int], Path], *words: str) -> Callable[[int], partial]:
        return lambda size: partial(bench.command, name, file(size), *words)

    bridges, surveyed = bench.size(50_000), bench.size(1_000)
    yield Job(
        "`scourcast screen --budget`", command("screen", state, "--budget", "50M"), 100, bridges, "bridges"
    )
    yield Job("`screen`", on(screen, state), 100, bridges // 10, "bridges")
    yield Job("`scourcast floods`", command("floods", peaks), 20, 200, "peaks")
    yield Job("`read_peaks`", on(read_peaks, peaks), 20, 200, "peaks")
    yield Job("`fit_frequency`", on(fit_frequency, lambda years: read_peaks(peaks(years))), 20, 200, "peaks")
    flows = partial(_hydrograph_file, bench)
    yield Job("`read_hydrograph`", on(read_hydrograph, flows), 100, bench.size(100_000), "readings")
    yield Job("`read_sections`", on(read_sections, _sections), 1, surveyed, "bridges")
    yield Job("`channels`", on(channels, lambda n: read_sections(_sections(n))), 1, surveyed, "bridges")
