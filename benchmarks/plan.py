"""Decisions: what foundations and flood frequency add to an assessment, the plan, and a forecast."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Bench, Job, duration, markdown, seconds
from inventories import inventory

from scourcast.engine import assess, forecast, pier_table
from scourcast.engine.decisions.plan import budget_curve, plan_arrays
from scourcast.sites import read_inventory


def founded(piers: int) -> pd.DataFrame:
    """Piers at one or two floods of known discharge, with foundations (a few unknown) and costs of failure."""
    table = inventory(2 * piers).dropna(subset="velocity_fps")
    pier, bridge = (table.groupby(keys).ngroup() for keys in (["bridge_id", "pier_id"], "bridge_id"))
    random = np.random.default_rng(1)
    larger = np.where(table["return_period_yr"] == 500, 1.35, 1)
    depth = table.groupby(pier)["width_ft"].transform("first") * random.uniform(1, 5, len(table))[pier] + 4
    return table.assign(
        discharge_cfs=(random.lognormal(9, 1, len(table))[bridge] * larger).round(),
        foundation_depth_ft=depth.clip(upper=200).round(1).mask(bridge % 7 == 6),
        contraction_scour_ft=random.uniform(0, 3, len(table))[bridge].round(1),
        degradation_ft=random.uniform(0, 2, len(table))[bridge].round(1),
        failure_cost=random.lognormal(15.5, 1, len(table))[bridge].round(-3),
    )[pier < piers]


def _flood(bench: Bench) -> Path:
    """Ten days of 15-minute readings."""
    rise = np.arange(960) / 200
    times = pd.date_range("2020-01-01", periods=len(rise), freq="15min")
    table = pd.DataFrame(
        {"time": times, "discharge_cfs": (500 + 9000 * (rise * np.exp(1 - rise)) ** 4).round()}
    )
    table.to_csv(path := bench.folder / "flood.csv", index=False)
    return path


def _file(bench: Bench, piers: int) -> Path:
    founded(piers).to_csv(path := bench.folder / f"founded-{piers}.csv", index=False)
    return path


def jobs(bench: Bench) -> Iterator[Job]:
    many, some, flood = bench.size(10_000), bench.size(1_000), _flood(bench)

    def command(name: str, *options: object) -> Callable[[int], Callable[[], object]]:
        return lambda piers: partial(bench.command, name, _file(bench, piers), *options)

    def forecasting(piers: int) -> Callable[[], object]:
        return partial(forecast, read_inventory(founded(piers)), flood)

    yield Job(
        "`scourcast assess --budget`", command("assess", "--budget", "50M", "--no-report"), 10, many, "piers"
    )
    yield Job("`budget_curve`", lambda n: partial(budget_curve, assess(founded(n))), 10, many, "piers")
    yield Job("`scourcast forecast`, 960 readings", command("forecast", flood), 10, some, "piers")
    yield Job("`forecast`, 960 readings", forecasting, 10, some, "piers")
    yield Job("`scourcast assumptions`", lambda _: partial(bench.command, "assumptions"), 1, unit="file")


def _at_triggers(table: pd.DataFrame) -> str:
    """Each pier run again at its trigger, as piers.csv prints it. Typed contraction scour would not follow the flow."""
    table = table.assign(contraction_scour_ft=0)
    flows = {"trigger_velocity_fps": "velocity_fps", "trigger_depth_ft": "depth_ft"}
    found = pier_table(assess(table)).query("trigger_by in ['bound', 'HEC-18']")
    piers = table.drop(columns=list(flows.values())).drop_duplicates(["bridge_id", "pier_id"])
    again = assess(piers.merge(found[["bridge_id", "pier_id", *flows]]).rename(columns=flows))
    miss = (again["governing_margin"] / again["foundation_depth"]).values
    shares = {"Least": 0, "Median": 0.5, "95th percentile": 0.95, "99th percentile": 0.99, "Largest": 1}
    rows = [(name, f"{np.quantile(miss, share):.2%}") for name, share in shares.items()]
    return markdown(
        f"Margin left at the trigger, at {len(miss):,} piers", ["", "Of the foundation depth"], rows
    )


def tables(bench: Bench) -> Iterator[str]:
    table = founded(piers := bench.size(10_000))
    decisive = [
        "foundation_depth_ft",
        "contraction_scour_ft",
        "degradation_ft",
        "failure_cost",
        "discharge_cfs",
    ]
    steps = {
        "Envelopes alone": table.drop(columns=decisive),
        "With margins, triggers and measures": table.drop(columns=decisive[-1]),
        "With annual probabilities too": table,
    }
    results = assess(table)
    plan_arrays(results, 1e6)  # compiles and imports
    rows = [(name, seconds(partial(assess, read_inventory(part), workers=1))) for name, part in steps.items()]
    rows += [
        (f"The plan for ${budget:,.0f}", seconds(partial(plan_arrays, results, budget)))
        for budget in (1e6, 5e7, 3e8)
    ]
    yield markdown(
        f"Decisions for {piers:,} piers", ["Step", "Time"], [(name, duration(took)) for name, took in rows]
    )
    yield _at_triggers(table)
