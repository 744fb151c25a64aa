import numpy as np
import pandas as pd
import pytest
import xarray as xr

from scourcast.engine import assess, pier_table
from scourcast.engine.envelopes import envelopes
from scourcast.scenarios.definitions import BUILT_IN, Scenario
from scourcast.sites import field_records, knik_river, read_inventory
from scourcast.sites.errors import InputError

FIGURES = ["envelope", "envelope_upper", "envelope_hec18", "peak_gain", "duration_gain"]


@pytest.fixture(scope="module")
def results(varied_piers):
    return assess(read_inventory(varied_piers))


def by_pier(results):
    return (
        results[["bridge_id", "pier_id", *FIGURES]]
        .to_dataframe()
        .set_index(["bridge_id", "pier_id"])
        .sort_index()
    )


@pytest.mark.parametrize("seed", [None, 3])
@pytest.mark.parametrize("real", [False, True])
def test_field_results_are_physical(varied_piers, real, seed):
    results = assess(field_records() if real else varied_piers, seed=seed)
    for name in ("scour", "scour_upper", "member_scour", "equation_scour", "duration", *FIGURES):
        assert (np.isfinite(results[name]) & (results[name] >= 0)).all(), name
    assert (results.scour_upper >= results.scour).all()
    for scour in (results.scour, results.scour_upper):
        assert (scour >= scour.sel(scenario="baseline")).all()
        assert (scour.sel(scenario="WC-Flow+VcT") >= scour.sel(scenario=["WC-Flow", "WC-VcT"])).all()


def test_every_real_record_is_accounted_for():
    results = assess(field_records())
    rejected = set(results.rejected_source_row.values)
    assert (results.sizes["record"], len(rejected)) == (1374, 28)
    assert rejected | set(results.source_row.values) == set(range(2, 1404))


def test_every_knik_bound_is_above_the_measured_scour():
    results = assess(knik_river())
    assert results.sizes["pier"] == 8
    assert (results.envelope_upper > results.deepest_measured).all()


def test_records_keep_the_input_order_and_point_at_their_piers(results, varied_piers):
    rows = varied_piers.iloc[results.source_row.values - 1]
    assert rows.index.is_monotonic_increasing
    assert results.bridge_id.values[results.pier_index].tolist() == rows["bridge_id"].tolist()
    assert results.width.values == pytest.approx(rows["width_m"])
    worst = results.scour.max("scenario").to_series().groupby(results.pier_index.values).max()
    assert worst.tolist() == results.envelope.values.tolist()


@pytest.mark.parametrize("method", ["field", "published"])
@pytest.mark.filterwarnings("ignore:.*flume")
def test_workers_and_chunks_change_nothing(varied_piers, method):
    whole = assess(varied_piers, method, 1, seed=5)
    xr.testing.assert_allclose(assess(varied_piers, method, 3, chunk_size=17, seed=5), whole, atol=1e-9)


def test_row_order_units_and_other_bridges_change_nothing(varied_piers):
    expected = by_pier(assess(varied_piers, seed=1))
    feet = varied_piers.rename(columns=lambda name: name.replace("_mps", "_fps").removesuffix("_m"))
    scaled = ["width", "length", "depth", "velocity_fps", "critical_velocity_fps"]
    feet[scaled] /= 0.3048
    few = varied_piers[varied_piers["bridge_id"] < "010"]
    for other in (varied_piers.sample(frac=1, random_state=0), read_inventory(feet, units="us"), few):
        found = by_pier(assess(other, seed=1))
        pd.testing.assert_frame_equal(found, expected.loc[found.index], atol=1e-6, rtol=0)


def test_a_pier_knows_that_some_of_its_rows_were_rejected():
    table = {
        "bridge_id": "A",
        "pier_id": ["1", "1", "2"],
        "width_m": 1,
        "depth_m": 2,
        "velocity_mps": [1, 99, 1],
    }
    assert assess(pd.DataFrame(table)).rejected_records.values.tolist() == [1, 0]


def test_a_dry_pier_is_not_stressed():
    results = assess(pd.DataFrame({"width_m": 1, "depth_m": [0, 2], "velocity_mps": [0, 1]}))
    assert results.envelope_upper[0] == 0
    assert results.driver[0] == "not stressed"
    assert results.stressed.values.tolist() == [False, True]


def test_drivers_and_ties():
    scour = np.array([[1, 1, 2, 1.1, 2.1], [1, 1, 1.1, 2, 2], [1, 1, 2, 1.5, 2.2], [1, 1, 1, 1, 1]]).T
    piers, _ = envelopes(scour, scour, scour, scour > 0, scour > 0, np.ones(4, bool), np.arange(4), BUILT_IN)
    assert piers.driver[:3].tolist() == ["peak flow", "duration", "both"]
    assert piers.governing_scenario.tolist() == ["WC-Flow+VcT", "WC-VcT", "WC-Flow+VcT", "baseline"]
    assert piers.duration_gain == pytest.approx([0.1, 1, 0.5, 0])


def test_an_own_scenario_joins_the_envelope():
    results = assess(knik_river(), scenarios=[Scenario("Outburst", 3, 3, 0.3, 20)])
    assert (results.scour.sel(scenario="Outburst") >= results.scour.sel(scenario="WC-Flow+VcT")).all()
    assert "Outburst" in results.governing_scenario


def test_published_says_once_that_piers_lie_outside_its_flumes():
    with pytest.warns(UserWarning, match="8 of 8 piers lie outside") as notes:
        assess(knik_river(), "published", chunk_size=1)
    assert len(notes) == 1


def test_the_pier_table_is_ranked_and_in_the_asked_units(results):
    table = pier_table(results, "us")
    assert table["rank"].tolist() == list(range(1, len(table) + 1))
    assert table["envelope_upper_ft"].is_monotonic_decreasing
    assert table["hec18_ft"].to_numpy() == pytest.approx(
        results.envelope_hec18.values[table.index] / 0.3048, abs=6e-4
    )
    assert table["assumed"].str.contains("sigma_g").all()


def test_nothing_usable_names_row_and_column():
    with pytest.raises(InputError, match=r"row 1, column 'width_m', value '-1"):
        assess(pd.DataFrame({"width_m": [-1], "depth_m": 2, "velocity_mps": 1}))
