"""Sheets for many bridges, and the size of the largest reports: `python benchmarks/sheets.py`. Times are CPU time."""

import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from scourcast.app.cli import main
from scourcast.app.report.page import report_html
from scourcast.engine import assess
from scourcast.engine.results.writing import write_results

EXAMPLE = Path(__file__).parents[1] / "examples" / "bridges.csv"
PILE_CAP = {
    **{"footing_width_ft": 10, "footing_length_ft": 36, "footing_thickness_ft": 3, "footing_top_depth_ft": 1},
    **{"pile_width_ft": 1.2, "pile_spacing_ft": 4, "piles_across": 3, "pile_rows": 6},
}


def bridges(count: int, name: str = "Bridge {}") -> pd.DataFrame:
    """Two abutments and three piers each, in varied flows. A third have pile caps, and a low deck."""
    rng, one = np.random.default_rng(0), pd.read_csv(EXAMPLE).query("bridge_id == 'Mill Road'")
    table, number = pd.concat([one] * count, ignore_index=True), np.arange(count).repeat(len(one))
    table["bridge_id"] = list(map(name.format, number))
    table["velocity_fps"] *= rng.uniform(0.5, 1.3, len(table))
    table["foundation_depth_ft"] *= rng.uniform(1, 4, count)[number]
    table[["latitude", "longitude"]] += rng.uniform(-2, 2, (count, 2))[number]
    hard = number % 3 == 0
    table.loc[hard & (table["kind"] == "pier"), list(PILE_CAP)] = list(PILE_CAP.values())
    table.loc[hard, ["low_chord_elevation_ft", "deck_thickness_ft"]] = 614, 4
    return table


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        write_results(assess(bridges(1000)), Path(folder))
        for options in (["--rank", "1"], ["--rank", "500"], ["--all"], ["--all", "--each"]):
            start = time.process_time()
            main(["sheet", folder, *options, "-o", f"{folder}/{len(options)}{options[-1]}"])
            print(f"sheet {' '.join(options)}: {time.process_time() - start:.2f} s")
    whole = bridges(20_000)
    apart = whole.assign(bridge_id=[f"{number} {'Long name & ' * 15}" for number in range(len(whole))])
    for words, table in {"20,000 bridges": whole, "100,000 bridges with long names": apart}.items():
        results, start = assess(table), time.process_time()
        size = len(report_html(results).encode()) / 1e6
        print(
            f"Report for 100,000 foundations on {words}: {size:.1f} MB, {time.process_time() - start:.1f} s"
        )
