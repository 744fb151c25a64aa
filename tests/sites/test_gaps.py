import numpy as np
import pandas as pd
import pytest

from scourcast.physics.shapes import SQUARE
from scourcast.sites import read_inventory
from scourcast.sites.conditions import UNKNOWN
from scourcast.sites.gaps import ASSUMABLE, prepare
from scourcast.sites.grouping import group_quantile


def assumed_names(mask):
    return tuple(name for bit, name in enumerate(ASSUMABLE) if mask >> bit & 1)


def prepared(method="field", **columns):
    table = {"width_m": 2.0, "velocity_mps": 2.0, "depth_m": 3.0} | columns
    size = max(len(values) if isinstance(values, list) else 1 for values in table.values())
    return prepare(read_inventory(pd.DataFrame(table, index=range(size))), method)


def test_a_bare_pier_gets_cautious_values_and_each_is_named():
    pier = prepared()
    filled = pier.conditions
    assert (filled.length[0], filled.attack_angle[0], filled.nose[0]) == (2.0, 0.0, SQUARE)
    assert (filled.d50[0], filled.debris[0], filled.pier_type[0]) == (0.0002, UNKNOWN, UNKNOWN)
    assert filled.duration[0] == pytest.approx(3600 * 1.5 * (2 / filled.critical_velocity[0]) ** 1.25)
    names = "length attack_angle nose d50 sigma_g bed critical_velocity duration"
    assert assumed_names(int(pier.assumed[0])) == tuple(names.split())


def test_sediment_comes_from_the_finest_record_of_the_same_bridge_only():
    piers = prepared(bridge_id=["A", "A", "A", "B", None, None], d50_mm=[8, None, 3, None, 5, None])
    assert piers.conditions.d50 * 1000 == pytest.approx([8, 3, 3, 0.2, 5, 0.2])


def test_the_larger_projection_governs():
    piers = prepared(length_m=10.0, attack_angle_deg=-30, nose="round", width_normal_m=[3.0, 9.0, None])
    computed = 2 * np.cos(np.pi / 6) + 10 * 0.5
    assert piers.conditions.width_normal == pytest.approx([computed, 9.0, computed])


@pytest.mark.filterwarnings("ignore:A pier with no bridge_id")
def test_a_blank_name_makes_a_row_its_own_pier():
    piers = prepared(bridge_id=["A", "A", "A", "A", None, None], pier_id=["1", "1", None, None, "1", "1"])
    assert piers.pier.tolist() == [0, 0, 1, 2, 3, 4]
    assert piers.bridge.tolist() == [0, 0, 0, 0, 1, 2]


def test_each_unusable_row_has_one_reason():
    piers = prepared(velocity_mps=[2, None, "fast", 2, 2], attack_angle_deg=[0, 0, 0, 20, 180])
    assert piers.records["source_row"].tolist() == [1, 5]
    assert piers.rejected[["source_row", "column"]].to_numpy().tolist() == [
        [2, "velocity_mps"],
        [3, "velocity_mps"],
        [4, "length"],
    ]


def test_published_takes_a_missing_velocity_from_its_neighbours():
    piers = prepared("published", velocity_mps=[1.0, 4.0, None], depth_m=[1.0, 5.0, 2.0])
    assert piers.conditions.velocity[2] == pytest.approx((1 / 1 + 4 / 3) / (1 / 1 + 1 / 3))
    assert "velocity" in assumed_names(int(piers.assumed[2]))


def test_group_quantile_agrees_with_numpy():
    rng = np.random.default_rng(0)
    values, group = rng.random(900), rng.choice(3, 900, p=[0.05, 0.25, 0.7])
    expected = [np.quantile(values[group == number], 0.99, method="higher") for number in range(3)]
    assert group_quantile(values, group, 0.99).tolist() == expected


def test_an_endless_name_is_rejected():
    assert prepared(bridge_id=["A" * 300, "A" * 301, None]).rejected["source_row"].tolist() == [2]
