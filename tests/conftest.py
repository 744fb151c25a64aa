from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from scourcast.app.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def scourcast(tmp_path, monkeypatch, capsys):
    """Run the command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def varied_piers():
    """A shuffled SI inventory with repeated piers, gaps, dry records and a few impossible rows."""
    rng = np.random.default_rng(7)
    n = 600

    def spread(low, high, blank=0.0):
        values = np.exp(rng.uniform(np.log(low), np.log(high), n)).round(3)
        return np.where(rng.random(n) < blank, np.nan, values)

    frame = pd.DataFrame(
        {
            "bridge_id": [f"{number:03d}" for number in rng.integers(0, 80, n)],
            "pier_id": rng.integers(1, 5, n).astype(str),
            "width_m": spread(0.2, 25),
            "length_m": spread(3, 40),
            "attack_angle_deg": rng.choice([0, 0, 4, -15, 40], n),
            "nose": rng.choice(["round", "circular", "square", "sharp", None], n),
            "velocity_mps": spread(0.05, 9, blank=0.02) * (rng.random(n) > 0.03),
            "depth_m": spread(0.1, 40) * (rng.random(n) > 0.03),
            "d50_mm": spread(0.05, 200, blank=0.3),
            "critical_velocity_mps": spread(0.2, 4, blank=0.8),
            "duration_h": spread(0.1, 900, blank=0.8),
            "debris": rng.choice(["insignificant", "substantial", None], n),
        }
    )
    frame.loc[::97, "width_m"] = -1.0
    return frame
