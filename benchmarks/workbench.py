"""Training a task on a generated table, and applying what it wrote."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Bench, Job

from scourcast.engine.workbench.prediction import predict_table
from scourcast.engine.workbench.stored import load_model

TRAINING_ROWS = 268  # as many as the arch formulas were fitted to


def _bridges(bench: Bench, rows: int) -> Path:
    path = bench.folder / f"arches-{rows}.csv"
    depth, froude, blockage, scatter = np.random.default_rng(0).uniform(0.2, 0.7, (4, rows)).round(4)
    columns = {
        "depth_m": 5 * depth,
        "froude": froude,
        "blockage": blockage,
        "upstream_blockage": blockage + 0.05,
    }
    pd.DataFrame(columns).assign(afflux_m=depth * froude * blockage * (5 + scatter)).to_csv(path, index=False)
    return path


def jobs(bench: Bench) -> Iterator[Job]:
    def train(rows: int) -> partial:
        return partial(
            bench.command,
            "train",
            "afflux",
            _bridges(bench, rows),
            "--families",
            "svr",
            "--trials",
            4,
            "-o",
            "svr",
        )

    def trained() -> Path:
        if not (bench.folder / "afflux").exists():
            options = "--families", "gaussian_process_matern", "--trials", 1, "-o", "afflux"
            bench.command("train", "afflux", _bridges(bench, TRAINING_ROWS), *options)
        return bench.folder / "afflux"

    def predict(rows: int) -> partial:
        return partial(
            bench.command, "predict", "--model", trained(), _bridges(bench, rows), "-o", "predicted"
        )

    def in_python(rows: int) -> partial:
        return partial(predict_table, load_model(trained()), _bridges(bench, rows))

    one_bridge = ("predict", "afflux", "--depth", "3m", "--froude", 0.3, "--blockage", 0.3)
    yield Job("`scourcast train afflux --families svr --trials 4`", train, TRAINING_ROWS, None, "rows")
    yield Job("`scourcast predict --model DIR TABLE`", predict, 20, bench.size(100_000), "rows")
    yield Job("`predict_table`", in_python, 20, bench.size(100_000), "rows")
    yield Job("`scourcast predict afflux`", lambda _: partial(bench.command, *one_bridge), 1, None, "bridge")
