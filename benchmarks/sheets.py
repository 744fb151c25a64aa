"""What is made from stored results: sheets, tables, charts, and the comparison of two runs."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from harness import Bench, Job, duration, markdown, on, seconds

from scourcast.app.report import write_report
from scourcast.app.report.page import report_html
from scourcast.app.sheet import sheet_html
from scourcast.engine import assess, bridge_table, compare, plan_table
from scourcast.engine.plots.elevation import elevation
from scourcast.engine.plots.maps import pier_map
from scourcast.engine.plots.results import scenario_boxes
from scourcast.engine.results.writing import write_results

EXAMPLE = Path(__file__).parents[1] / "examples" / "bridges.csv"
PILE_CAP = {
    **{"footing_width_ft": 10, "footing_length_ft": 36, "footing_thickness_ft": 3, "footing_top_depth_ft": 1},
    **{"pile_width_ft": 1.2, "pile_spacing_ft": 4, "piles_across": 3, "pile_rows": 6},
}


def bridges(count: int) -> pd.DataFrame:
    """Two abutments and three piers each, in varied flows. A third have pile caps, and a low deck."""
    rng, one = np.random.default_rng(0), pd.read_csv(EXAMPLE).query("bridge_id == 'Mill Road'")
    table, number = pd.concat([one] * count, ignore_index=True), np.arange(count).repeat(len(one))
    table["bridge_id"] = list(map("Bridge {}".format, number))
    table["velocity_fps"] *= rng.uniform(0.5, 1.3, len(table))
    table["foundation_depth_ft"] *= rng.uniform(1, 4, count)[number]
    table[["latitude", "longitude"]] += rng.uniform(-2, 2, (count, 2))[number]
    hard = number % 3 == 0
    table.loc[hard & (table["kind"] == "pier"), list(PILE_CAP)] = list(PILE_CAP.values())
    table.loc[hard, ["low_chord_elevation_ft", "deck_thickness_ft"]] = 614, 4
    return table


@cache
def _results(count: int, flow_factor: float = 1.0) -> xr.Dataset:
    return assess(bridges(count), budget=5e6, flow_factor=flow_factor)


def jobs(bench: Bench) -> Iterator[Job]:
    @cache
    def stored(count: int, *flow_factor: float) -> Path:
        folder = bench.folder / f"stored-{count}-{len(flow_factor)}"
        folder.mkdir()
        write_results(_results(count, *flow_factor), folder)
        return folder

    def sheet(*words: object) -> Callable[[int], partial]:
        return lambda count: partial(bench.command, "sheet", stored(count), *words, "-o", "sheet.html")

    commands = {
        "`scourcast sheet --rank 1`": sheet("--rank", 1),
        "`scourcast compare`": lambda n: partial(bench.command, "compare", stored(n), stored(n, 1.2)),
        "`scourcast report`": lambda n: partial(bench.command, "report", stored(n)),
    }
    functions = {
        "`sheet_html`": on(sheet_html, _results, 1),
        "`write_report`": on(write_report, _results, bench.folder / "report"),
        "`compare`": lambda n: partial(compare, _results(n), _results(n, 1.2)),
        "`bridge_table`": on(bridge_table, _results),
        "`plan_table`": on(plan_table, _results),
        "`plots.maps.pier_map`": on(pier_map, _results),
        "`plots.results.scenario_boxes`": on(scenario_boxes, _results),
        "`plots.elevation.elevation`": on(elevation, _results, 0),
    }
    for name, prepare in (commands | functions).items():
        yield Job(name, prepare, 2, bench.size(2_000), "bridges")
    yield Job("`scourcast sheet --all`", sheet("--all"), 2, bench.size(200), "bridges")


def tables(bench: Bench) -> Iterator[str]:
    whole = bridges(count := bench.size(20_000))
    apart = whole.assign(bridge_id=[f"{number} {'Long name & ' * 15}" for number in range(len(whole))])
    rows = []
    for words, table in {f"{count:,}": whole, f"{len(whole):,}, with long names": apart}.items():
        page = partial(report_html, assess(table))
        rows.append([words, f"{len(page().encode()) / 1e6:.1f} MB", duration(seconds(page))])
    yield markdown(f"The report's page for {len(whole):,} foundations", ["Bridges", "Size", "Time"], rows)
