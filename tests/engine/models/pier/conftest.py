import numpy as np
import pandas as pd
import pytest

from scourcast.engine.models.pier.measurements import bundled_measurements
from scourcast.sites import read_inventory
from scourcast.sites.gaps import prepare


@pytest.fixture(scope="session")
def bundled():
    return bundled_measurements()


@pytest.fixture(scope="session")
def as_conditions():
    return lambda frame, method="field": prepare(read_inventory(pd.DataFrame(frame)), method).conditions


@pytest.fixture(scope="session")
def random_piers():
    """From a flume to far beyond any bridge on record, each with a bed of its own. Half give Vc, and half T."""
    rng, n = np.random.default_rng(3), 3000

    def between(low, high, blank=0.0):
        return np.where(rng.random(n) < blank, np.nan, np.exp(rng.uniform(np.log(low), np.log(high), n)))

    width = between(0.01, 25)
    return pd.DataFrame(
        {
            "width_m": width,
            "length_m": np.minimum(width * rng.choice([1, 2, 6, 15], n), 25),
            "attack_angle_deg": rng.choice([0, 0, 3, 20, 70], n),
            "nose": rng.choice(["round", "circular", "square", "sharp"], n),
            "pier_type": rng.choice(["single", "group", None], n),
            "debris": rng.choice(["insignificant", "moderate", "substantial", None], n),
            "bed": rng.choice(["cohesive", "non-cohesive", None], n),
            "d50_mm": between(0.005, 300),
            "sigma_g": between(1.05, 15),
            "velocity_mps": between(0.02, 4.9),
            "depth_m": between(0.02, 30),
            "critical_velocity_mps": between(0.1, 4, blank=0.5),
            "duration_h": between(0.05, 1000, blank=0.5),
        }
    )
