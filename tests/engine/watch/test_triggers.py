import numpy as np
import pandas as pd
import pytest

from scourcast.engine import assess
from scourcast.engine.watch import action_levels, bridge_triggers, inventory_triggers, watch
from scourcast.sites.errors import InputError

CFS, FOOT = 0.3048**3, 0.3048
FLOODS = pd.DataFrame(
    {"return_period": [2, 10, 25, 50, 100, 500], "discharge_cfs": [15e3, 30e3, 40e3, 50e3, 60e3, 80e3]}
)
KNOWN = {"abutments": "on rock", "debris": "insignificant", "foundation_depth_ft": 60}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def bridges(rivers, **changes):
    pier = rivers.inventory.iloc[0].to_dict() | KNOWN
    return pd.DataFrame([pier | {"bridge_id": name} | change for name, change in changes.items()])


def closing(triggers):
    return (triggers.bridges.set_index("bridge_id")["close"] / CFS).to_dict()


DOUBTS = {
    "sound": {},
    "abutments": {"abutments": None},
    "input": {"degradation_ft": None},
    "unknown": {"foundation_depth_ft": None},
    "rejected": {"width_ft": -1},
    "shallow": {"foundation_depth_ft": 6, "abutments": None},
}


def test_a_doubt_brings_the_trigger_forward_to_a_stated_flood(rivers):
    found = closing(inventory_triggers(bridges(rivers, **DOUBTS), quantiles=FLOODS))
    assert found.pop("sound") > 80_000 and found.pop("shallow") < 30_000
    assert found == pytest.approx(
        {"abutments": 50e3, "input": 40e3, "unknown": 30e3, "rejected": 30e3}, rel=1e-4
    )


def test_one_flood_is_enough_for_a_cautious_trigger(rivers):
    unknown = DOUBTS["unknown"]
    inventory = bridges(
        rivers,
        **DOUBTS,
        undated=unknown | {"return_period": None},
        floodless=unknown | {"discharge_cfs": None},
    )
    found = closing(inventory_triggers(inventory))
    assert (
        found["unknown"] == pytest.approx(60_000 * 4 ** (1.2816 / 2.3263 - 1), rel=1e-3) == found["rejected"]
    )
    assert found["undated"] < found["unknown"] < found["input"] < found["abutments"] < 60_000
    assert np.isnan(found["floodless"])
    gauges = pd.DataFrame({"bridge_id": ["floodless"], "gauge": "00000001"})
    table = watch(inventory_triggers(inventory), gauges, rivers.usgs({0: 0.01}), at=rivers.iso(0)).table()
    row = table.set_index("bridge_id").loc["floodless"]
    assert row["action"] == "no data" and "No flood is known" in row["reason"]


def test_watch_and_assess_agree(rivers):
    """Just above each trigger of `assess` the bridge is closed, and just below it only if it is held to a flood."""
    random = np.random.default_rng(3)
    inventory = bridges(rivers, **{f"b{at}": {} for at in range(120)}).assign(
        bridge_id=[f"b{at // 3}" for at in range(120)],
        pier_id=["1", "2", "3"] * 40,
        width_ft=random.uniform(2, 6, 120),
        foundation_depth_ft=random.uniform(6, 18, 120),
        degradation_ft=np.where(random.random(120) < 0.1, np.nan, 0),
    )
    results = assess(inventory, quantiles=FLOODS)
    computed = (
        results["trigger_discharge"].to_series().groupby(results["bridge_id"].values).min().dropna() / CFS
    )
    readings = pd.DataFrame({"time": [rivers.iso(0)], "flow_cfs": 30_000})
    tables = [
        watch(results, gauges, readings, at=rivers.iso(0)).table().set_index("bridge_id").loc[computed.index]
        for share in (1.001, 0.999)
        for gauges in [
            pd.DataFrame(
                {"bridge_id": computed.index, "gauge": "G", "area_ratio": share * computed.values / 30e3}
            )
        ]
    ]
    held = tables[0]["trigger_basis"].str.contains("-year flood")
    assert len(computed) > 30 and 0 < held.sum() < 15
    assert set(tables[0]["action"]) == {"close"} and set(tables[1]["action"][~held]) == {"inspect"}
    np.testing.assert_allclose(tables[0]["trigger_discharge_cfs"][~held], computed[~held], atol=1e-3)
    assert (tables[0]["trigger_discharge_cfs"][held] < computed[held]).all()


def test_an_undermined_bridge_needs_no_gauge(rivers):
    triggers = inventory_triggers(bridges(rivers, A={"foundation_depth_ft": 2, "degradation_ft": 3}))
    table = watch(triggers, pd.DataFrame({"bridge_id": ["B"], "gauge": "G"})).table()
    assert table[["bridge_id", "action"]].to_numpy().tolist() == [["A", "close"], ["B", "no data"]]


def test_levels_as_discharge_stage_and_elevation(rivers):
    level = {"bed_elevation_ft": 100}
    inventory = bridges(rivers, A=level | {"foundation_depth_ft": 9}, B=level | DOUBTS["unknown"])
    results = assess(inventory, quantiles=FLOODS)
    rating = pd.DataFrame({"stage_ft": [0, 40], "discharge_cfs": [0, 80_000]})
    computed, cautious = (action_levels(results, name, rating) for name in "aB")
    assert computed.close.discharge == results["trigger_discharge"].values[0]
    assert computed.close.elevation == results["trigger_elevation"].values[0]
    assert "10-year flood, as the foundation is unknown" in cautious.basis
    for found, cfs in ((cautious.close, 30_000), (cautious.inspect, 21_000)):
        manning = 100 + 25 * (cfs / 60_000) ** 0.6
        assert found == pytest.approx((cfs * CFS, cfs / 2000 * FOOT, manning * FOOT), rel=2e-3)

    gauges = pd.DataFrame({"bridge_id": ["B"], "gauge": "00000001", "gauge_datum_ft": 100})
    for stage, action in ((10, "normal"), (15, "inspect"), (16.6, "close")):
        table = watch(results, gauges, rivers.usgs({}, stages={0: stage}), at=rivers.iso(0)).table()
        assert table.set_index("bridge_id").loc["B", "action"] == action


def test_the_agencys_assumptions(rivers):
    inventory = bridges(rivers, A=DOUBTS["unknown"])
    results = assess(inventory, quantiles=FLOODS, assumptions={"watch": {"unknown_foundation_years": 2}})
    assert closing(bridge_triggers(results))["A"] == pytest.approx(15_000, rel=1e-4)
    wetter = inventory_triggers(inventory, quantiles=FLOODS, flow_factor=1.2)
    assert closing(wetter)["A"] == pytest.approx(30_000, rel=1e-4)
    with pytest.raises(InputError, match="from 2 to 500"):
        inventory_triggers(inventory, assumptions={"watch": {"unchecked_years": 1}})
