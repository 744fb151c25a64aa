"""Generated tables with a known answer. They show that the machinery works, and nothing about rivers."""

import numpy as np
import pandas as pd
import pytest


def _noise(random, rows):
    return random.lognormal(0, 0.03, rows)


def afflux_table(rows=90, seed=0):
    random = np.random.default_rng(seed)
    depth, froude, blockage, extra = random.uniform([0.5, 0.1, 0.15, 1], [4, 0.7, 0.6, 1.2], (rows, 4)).T
    afflux = 2 * depth * froude**1.5 * blockage * extra * _noise(random, rows)
    return pd.DataFrame(
        {"D3 (m)": depth, "Fr3": froude, "J1": blockage * extra, "J3": blockage, "dh (m)": afflux}
    )


def seawall_table(rows=90, seed=0):
    """Scour follows the Iribarren number alone, and is negative (the beach builds up) where that is low."""
    random = np.random.default_rng(seed)
    height, period, depth, freeboard = random.uniform(
        [0.05, 1, 0.03, 0.05], [0.16, 2.2, 0.2, 0.4], (rows, 4)
    ).T
    number = 0.5 / np.sqrt(2 * np.pi * height / (9.81 * period**2))
    columns = {
        "wave_height_m": height,
        "wave_period_s": period,
        "toe_depth_m": depth,
        "freeboard_m": freeboard,
    }
    return pd.DataFrame(
        {**columns, "slope": 0.5, "scour_m": height * np.log(number / 2.3) * _noise(random, rows)}
    )


def contraction_table(rows=60, seed=0):
    random = np.random.default_rng(seed)
    width, opening, depth, velocity, d50 = random.uniform(
        [0.5, 0.3, 0.1, 0.2, 1], [2, 0.8, 0.3, 0.35, 3], (rows, 5)
    ).T
    columns = {"approach_width_m": width, "contracted_width_m": width * opening, "depth_m": depth}
    scour = depth * (opening ** (-6 / 7) - 1) * velocity / 0.35 * _noise(random, rows)
    return pd.DataFrame({**columns, "velocity_mps": velocity, "d50_mm": d50, "scour_m": scour})


@pytest.fixture(scope="session")
def generated():
    return {"afflux": afflux_table, "seawall": seawall_table, "contraction": contraction_table}


@pytest.fixture(scope="session")
def run():
    """A small comparison of a table, in this process."""
    from scourcast.engine.workbench.comparison import compare, entrants
    from scourcast.engine.workbench.samples import gather, read_task_table
    from scourcast.engine.workbench.tasks import load_task

    def compared(name, frame, families=("gaussian_process",), candidates=None, **options):
        task = load_task(name)
        samples = gather(task, read_task_table(task, frame))
        return compare(
            task, samples, candidates or entrants(task, families, "random", 3), workers=1, **options
        )

    return compared
