from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine import assess, pier_table

PIER = {
    "bridge_id": "A",
    "pier_id": "1",
    "width_m": 1.5,
    "length_m": 9.0,
    "attack_angle": 0,
    "nose": "round",
    "d50_mm": 1.0,
    "debris": "insignificant",
    "velocity_mps": 2.0,
    "depth_m": 4.0,
    "return_period": 100,
    "foundation_depth_m": 30.0,
    "contraction_scour_m": 0.5,
    "degradation_m": 0.25,
}


@pytest.fixture(scope="session")
def rows():
    """An inventory of the usual pier, with a row for each dictionary of changes."""
    return lambda *changes: pd.DataFrame([PIER | change for change in changes or [{}]])


@pytest.fixture(scope="session")
def pier(rows):
    """The first row of piers.csv for such an inventory."""
    return lambda *changes, **settings: pier_table(assess(rows(*changes), **settings)).iloc[0]


@pytest.fixture(scope="session")
def floods():
    return pd.DataFrame({"return_period": [2, 100, 500], "discharge_cms": [100, 400, 560]})


@pytest.fixture(scope="session")
def examples():
    return Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="session")
def river():
    """Varied piers at one to three discharges, some with openings, footings, rock, dry rows or blanks."""
    rng = np.random.default_rng(5)
    count = 240

    def spread(low, high, blank=0.0):
        return np.where(rng.random(count) < blank, np.nan, rng.uniform(low, high, count).round(2))

    piers = pd.DataFrame(
        {
            "bridge_id": [f"B{number // 3}" for number in range(count)],
            "pier_id": [str(number % 3) for number in range(count)],
            "width_m": spread(0.4, 3),
            "length_m": spread(3, 15),
            "attack_angle": rng.choice([0, 0, 10, np.nan], count),
            "d50_mm": spread(0.2, 40, 0.2),
            "velocity_mps": spread(0.4, 3.5),
            "depth_m": spread(0.5, 8),
            "foundation_depth_m": spread(1, 14, 0.1),
            "degradation_m": spread(0, 1, 0.1),
            "contraction_scour_m": spread(0, 1, 0.2),
            "rock_depth_m": spread(2, 12, 0.9),
            "scour_m": spread(0, 3, 0.95),
            "opening_width_m": spread(30, 50, 0.7),
            "channel_width_m": 50.0,
            "debris": rng.choice(["insignificant", None], count, p=[0.8, 0.2]),
            "channel_stability": "stable",
            "footing_width_m": spread(3, 5, 0.8),
            "footing_thickness_m": 1.0,
            "footing_top_depth_m": spread(-0.5, 2),
        }
    )
    piers.loc[piers["footing_width_m"].isna(), ["footing_thickness_m", "footing_top_depth_m"]] = np.nan
    flows = [
        piers.assign(
            discharge_cms=400 * size,
            channel_discharge_cms=330 * size + 0 * piers["opening_width_m"],
            return_period=years,
            velocity_mps=(piers["velocity_mps"] * size**0.3).round(2) * (rng.random(count) > dry),
            depth_m=(piers["depth_m"] * size**0.5).round(2),
        )[rng.random(count) < kept]
        for size, years, kept, dry in ((0.25, 2, 0.4, 0.2), (1, 100, 0.9, 0.02), (1.4, np.nan, 0.3, 0))
    ]
    frame = pd.concat(flows, ignore_index=True)
    return frame.assign(discharge_cms=frame["discharge_cms"].mask(frame["bridge_id"].str.endswith("7")))


@pytest.fixture(scope="session")
def abutment():
    """The changes that make the usual pier an abutment, to which HIRE applies."""
    blank = dict.fromkeys(("width_m", "length_m", "attack_angle", "nose", "debris"))
    shape = {"abutment_shape": "spill-through", "embankment_length_m": 80, "embankment_angle": 90}
    return blank | shape | {"kind": "abutment", "depth_m": 2.0}


@pytest.fixture
def nbi(tmp_path):
    """A National Bridge Inventory file of bridge A, with this item 113."""

    def write(code, year=1960):
        items = {"STRUCTURE_NUMBER_008": "A", "YEAR_BUILT_027": year, "ADT_029": 4000, "DETOUR_KILOS_019": 10}
        items |= {"STRUCTURE_LEN_MT_049": 60, "DECK_WIDTH_MT_052": 10, "SCOUR_CRITICAL_113": code}
        pd.DataFrame([items]).to_csv(tmp_path / "nbi.csv", index=False)
        return tmp_path / "nbi.csv"

    return write
