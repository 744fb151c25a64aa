"""Outside data: a national bridge inventory, annual peaks and a gauge's hydrograph."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from harness import Bench, Job, duration, markdown
from pyarrow import csv

from scourcast.sites.hydrograph import read_hydrograph

NBI_WIDTH = 123  # columns in FHWA's files


def nbi_file(bench: Bench, bridges: int) -> Path:
    """Generated bridges over water in FHWA's layout, with rows as long as real ones and a comma in some names."""
    path = bench.folder / f"nbi-{bridges}.txt"
    if path.exists():
        return path
    random = np.random.default_rng(0)
    pick, between = partial(random.choice, size=bridges), partial(random.integers, size=bridges)
    number = pd.Series(np.arange(bridges)).astype("str")
    columns = {
        "STATE_CODE_001": pick([f"{state:02d}" for state in range(1, 57)]),
        "STRUCTURE_NUMBER_008": number.str.rjust(15),
        "RECORD_TYPE_005A": pick([1]),
        "FEATURES_DESC_006A": "'CREEK " + number + pick(["'", "; NORTH FORK'"], p=[0.98, 0.02]),
        "FACILITY_CARRIED_007": "'COUNTY ROAD " + number + "'",
        "LAT_016": between(25, 49) * 10**6 + between(60) * 10**4 + between(6000),
        "LONG_017": between(67, 124) * 10**6 + between(60) * 10**4 + between(6000),
        "DETOUR_KILOS_019": pick([*range(30), 199, 999]),
        "OWNER_022": pick(["01", "02", "04", "64"]),
        "FUNCTIONAL_CLASS_026": pick(["01", "02", "07", "09", "14", "19"]),
        "ADT_029": (10 ** random.uniform(1, 5, bridges)).astype(int),
        "SERVICE_UND_042B": pick([5]),
        "MAIN_UNIT_SPANS_045": between(1, 8),
        "STRUCTURE_LEN_MT_049": between(61, 3000) / 10,
        "DECK_WIDTH_MT_052": between(40, 300) / 10,
        "SUBSTRUCTURE_COND_060": between(3, 10),
        "CHANNEL_COND_061": between(3, 10),
        "WATERWAY_EVAL_071": between(2, 10),
        "PERCENT_ADT_TRUCK_109": between(40),
        "SCOUR_CRITICAL_113": pick(list("23455678888UT")),
    }
    unused = pa.array(between(1000))
    table = pa.table(columns | {f"ITEM_{at}": unused for at in range(NBI_WIDTH - len(columns))})
    csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
    path.write_bytes(path.read_bytes().replace(b'"', b"").replace(b";", b","))
    return path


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
    for bridges in (bench.size(50_000), bench.size(500_000)):
        path = nbi_file(bench, bridges)
        usage = bench.command("screen", path, "-o", "screening")
        size = f"{path.stat().st_size / 1e6:,.0f} MB"
        lines.append([f"{bridges:,}", size, duration(usage.seconds), f"{usage.peak_bytes / 1e9:.2f} GB"])
    yield markdown("`scourcast screen`", ["Bridges", "File", "Time", "Peak memory"], lines)


def jobs(bench: Bench) -> Iterator[Job]:
    def screen(bridges: int) -> partial:
        return partial(bench.command, "screen", nbi_file(bench, bridges), "-o", "screening")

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
