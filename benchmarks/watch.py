"""One pass of `scourcast watch`, on a night when a quarter of the rivers are in flood."""

import json
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from harness import Bench, Job
from inventories import inventory

from scourcast.engine import assess
from scourcast.engine.watch import action_levels, watch

AT = pd.Timestamp("2024-05-06 12:00Z")
READINGS = 96  # a day's, of discharge and of stage
BRIDGES_A_GAUGE = 10


def _readings(gauges: int) -> pd.DataFrame:
    """As the USGS API gives them."""
    random = np.random.default_rng(1)
    hours = np.arange(1 - READINGS, 1) / 4
    crest = np.where(random.random(gauges) < 0.25, random.uniform(5000, 40_000, gauges), 300)[:, None]
    flow = 200 + crest * np.exp(-(((hours - random.uniform(-12, 12, (gauges, 1))) / 10) ** 2))
    rows = pd.DataFrame(
        {
            "monitoring_location_id": np.repeat(
                [f"USGS-{number:08}" for number in range(1, gauges + 1)], READINGS
            ),
            "time": np.tile((AT + pd.to_timedelta(hours, "h")).strftime("%Y-%m-%dT%H:%M:%S+00:00"), gauges),
            "statistic_id": "00011",
            "approval_status": "Provisional",
            "qualifier": None,
        }
    )
    kinds = (("00060", "ft^3/s", flow.round()), ("00065", "ft", (0.2 * flow**0.45).round(2)))
    return pd.concat(
        rows.assign(parameter_code=code, unit_of_measure=unit, value=values.ravel().astype(str))
        for code, unit, values in kinds
    )


def _as_json(rows: pd.DataFrame, path: Path) -> None:
    features = [{"type": "Feature", "properties": row} for row in rows.to_dict("records")]
    path.with_suffix(".json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def _as_csv(rows: pd.DataFrame, path: Path) -> None:
    rows.to_csv(path.with_suffix(".csv"), index=False)


# How the readings are written, and whether each gauge has a file of its own.
FORMS = {
    "one CSV file": (_as_csv, False),
    "a JSON file a gauge": (_as_json, True),
    "a CSV file a gauge": (_as_csv, True),
}


def write_night(folder: Path, bridges: int, form: str) -> list[Any]:
    """The files, and the command's words."""
    (folder / "readings").mkdir(parents=True)
    piers = inventory(6 * bridges)
    number = pd.factorize(piers["bridge_id"])[0]
    flow = np.random.default_rng(2).uniform(10_000, 60_000, number.max() + 1).round()[number]
    piers = piers.assign(discharge_cfs=flow * np.where(piers["return_period_yr"] == 500, 1.5, 1))[
        number < bridges
    ]
    piers.to_csv(folder / "piers.csv", index=False)
    names, gauges = piers["bridge_id"].unique(), max(bridges // BRIDGES_A_GAUGE, 1)
    table = {
        "bridge_id": names,
        "gauge": [f"{at % gauges + 1:08}" for at in range(len(names))],
        "area_ratio": 0.9,
    }
    pd.DataFrame(table).to_csv(folder / "gauges.csv", index=False)
    (write, apart), rows = FORMS[form], _readings(gauges)
    for name, part in rows.groupby("monitoring_location_id") if apart else [("all", rows)]:
        write(part, folder / "readings" / name)
    files = ["--gauges", folder / "gauges.csv", "--readings", folder / "readings", "-o", folder / "out"]
    return ["watch", folder / "piers.csv", *files, "--at", AT.isoformat()]


def jobs(bench: Bench) -> Iterator[Job]:
    def prepare(form: str, bridges: int) -> Callable[[], Any]:
        shutil.rmtree(folder := bench.folder / "watch", ignore_errors=True)
        return partial(bench.command, *write_night(folder, bridges, form))

    def in_python(bridges: int) -> Callable[[], Any]:
        prepare("one CSV file", bridges)
        folder = bench.folder / "watch"
        return partial(
            watch, assess(folder / "piers.csv"), folder / "gauges.csv", [folder / "readings"], at=AT
        )

    def one_bridge(bridges: int) -> Callable[[], Any]:
        results = in_python(bridges).args[0]
        return partial(action_levels, results, results["bridge_id"].values[0])

    bridges = bench.size(2_000)
    for form in FORMS:
        yield Job(f"`scourcast watch`, {form}", partial(prepare, form), 10, bridges, "bridges")
    yield Job("`watch`", in_python, 10, bridges, "bridges")
    yield Job("`action_levels`", one_bridge, 10, bridges, "bridges")
