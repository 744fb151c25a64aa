"""The reference ensemble that speed is judged by, and its inputs."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from harness import seconds
from inventories import inventory

from scourcast.engine.models.families import build
from scourcast.sites import lab_records, read_inventory
from scourcast.sites.conditions import Conditions
from scourcast.sites.gaps import prepare

INPUTS = ["width_normal", "velocity", "critical_velocity", "depth", "d50", "sigma_g", "duration"]
SETTINGS: dict[str, dict[str, Any]] = {
    "gradient_boosting": {"n_estimators": 400, "max_depth": 4, "learning_rate": 0.05},
    "adaboost": {"n_estimators": 150, "max_depth": 6},
    "xgboost": {"n_estimators": 500, "max_depth": 4, "learning_rate": 0.05},
    "gaussian_process": {},
    "kernel_ridge": {"degree": 3, "alpha": 0.1},
}
BATCHES = (512, 4096, 32768)  # rows a call: a peer gets whichever suits it best


def _flume_tests() -> np.ndarray:
    return lab_records().records[[*INPUTS, "scour"]].dropna().to_numpy()


@cache
def reference_members() -> dict[str, Any]:
    """Five stock estimators, fitted on the 305 complete flume tests."""
    tests = _flume_tests()
    return {
        name: build(name, settings).fit(tests[:, :-1], tests[:, -1]) for name, settings in SETTINGS.items()
    }


@cache
def conditions(rows: int) -> Conditions:
    """Generated piers, with their gaps filled."""
    usable = prepare(read_inventory(inventory(rows + rows // 100 + 10))).conditions
    return usable.take(slice(rows))


def pier_rows(rows: int) -> np.ndarray:
    piers = conditions(rows)
    return np.column_stack([getattr(piers, name) for name in INPUTS])


def flume_rows(rows: int) -> np.ndarray:
    """Rows scattered about the training data. They spread over every leaf, which real piers do not."""
    random = np.random.default_rng(0)
    return random.choice(_flume_tests()[:, :-1], rows) * random.lognormal(0, 0.3, (rows, len(INPUTS)))


def batched_seconds(predict: Callable[[np.ndarray], Any], table: np.ndarray) -> float:
    """Time to predict a long table in the batches that are quickest. One call would leave the cache."""

    def run(rows: np.ndarray, batch: int) -> float:
        return seconds(lambda: [predict(rows[at : at + batch]) for at in range(0, len(rows), batch)], 0.05)

    return run(table, min(BATCHES, key=lambda batch: run(table[:batch], batch) / len(table[:batch])))
