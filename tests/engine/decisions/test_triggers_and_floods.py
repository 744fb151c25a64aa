import numpy as np
import pandas as pd
import pytest
from pytest import approx

from scourcast.engine import assess, pier_table
from scourcast.sites import InputError

NAN = np.nan
pytestmark = pytest.mark.filterwarnings("ignore:(No 100- or 500|One flood frequency)")


def test_running_a_pier_past_its_trigger_leaves_no_margin_and_short_of_it_leaves_some(river):
    simple = river[river["opening_width_m"].isna() & river["d50_mm"].notna()].assign(
        contraction_scour_m=0, scour_m=NAN
    )
    found = pier_table(assess(simple))
    found = found[found["trigger_by"].isin(["bound", "HEC-18"]) & (found["trigger_depth_m"] > 0.3)]
    at_trigger = simple.drop_duplicates(["bridge_id", "pier_id"]).merge(
        found, on=["bridge_id", "pier_id"], suffixes=("", "_")
    )

    def margin(scale):
        flow = {name: at_trigger[f"trigger_{name}"] * scale for name in ("velocity_mps", "depth_m")}
        alone = at_trigger[list(simple)].assign(**flow, return_period=100, bridge_id=at_trigger.index)
        return pier_table(assess(alone))["governing_margin_m"]

    assert len(at_trigger) > 20 and set(found["trigger_by"]) == {"bound", "HEC-18"}
    assert margin(1).abs().quantile(0.8) < 0.005  # the others lie on a step of the trees
    assert (margin(0.995) > 0).all() and (margin(1.005) <= 0).all()


@pytest.mark.filterwarnings("ignore:.*flume tests")
def test_a_trigger_is_found_where_the_least_flow_uses_up_the_margin(pier):
    cap = {"footing_width_m": 3, "footing_thickness_m": 1, "footing_top_depth_m": -5, "d50_mm": 1000}
    film = {"width_m": 0.001, "velocity_mps": 1e-6, "depth_m": 1e-6, "foundation_depth_m": 0.001}
    found = pier(
        cap | film | {"contraction_scour_m": 0, "degradation_m": 0, "attack_angle": 90}, method="published"
    )
    assert (found["status"], found["trigger_velocity_mps"]) == ("critical", 0)


def test_the_trigger_discharge_agrees_with_the_margin_at_the_design_flood(river, floods):
    table = pier_table(assess(river[river["return_period"].notna()], quantiles=floods))
    table = table[(table["hydraulics"] != "") & table["margin_m"].notna()]
    assert ((table["trigger_discharge_cms"] <= 560) == (table["status"] == "critical")).all()


def test_a_rating_never_leaves_out_the_piers_worst_record(pier):
    skewed = {"attack_angle": 30, "foundation_depth_m": 4}
    found = pier(skewed, {"return_period": NAN, "discharge_cms": 50, "velocity_mps": 1, "depth_m": 2})
    assert found["trigger_velocity_mps"] == pier(skewed)["trigger_velocity_mps"] < 2


def test_a_500_year_flood_that_cannot_be_derived_is_missing(pier, floods):
    found = pier({"return_period": NAN}, quantiles=floods)
    assert (found["status"], found["missing"]) == ("incomplete", "design flood")


def test_a_row_that_contradicts_the_frequency_curve_is_listed(pier, floods):
    assert (
        "do not fit the flood frequency curve"
        in pier({"discharge_cms": 900}, quantiles=floods)["disagreement"]
    )
    assert pier({"discharge_cms": 420}, quantiles=floods)["disagreement"] == ""


def test_one_record_is_scaled_by_manning_and_its_opening_with_it(pier):
    opening = {
        "channel_width_m": 50,
        "opening_width_m": 40,
        "contraction_scour_m": NAN,
        "foundation_depth_m": 7,
    }
    found = pier(opening | {"discharge_cms": 400, "channel_discharge_cms": 380})
    size, velocity, depth = (
        found["trigger_discharge_cms"] / 400,
        found["trigger_velocity_mps"],
        found["trigger_depth_m"],
    )
    assert (velocity, depth) == approx((2 * size**0.4, 4 * size**0.6), abs=2e-3)
    flow = {
        "velocity_mps": velocity,
        "depth_m": depth,
        "discharge_cms": 400 * size,
        "channel_discharge_cms": 380 * size,
    }
    assert pier(opening | flow)[["margin_m", "margin_hec18_m"]].min() == approx(0, abs=0.05)


def test_design_floods_are_interpolated_between_records_and_scaled_beyond(rows, floods):
    flows = [(100, 1.0, 2.0, 0.2), (400, 2.0, 4.0, 0.6), (500, 2.1, 5.0, 1.0)]
    names = ("discharge_cms", "velocity_mps", "depth_m", "contraction_scour_m")
    inventory = rows(*(dict(zip(names, flow, strict=True)) | {"return_period": NAN} for flow in flows))
    results = assess(inventory, quantiles=floods.assign(discharge_cms=[50, 200, 600]))
    assert results["scenario"].values.tolist()[4:] == ["WC-Flow+VcT", "100-year", "500-year"]
    assert results["velocity"].values[0, 5:] == approx([2**0.5, 2.1 * 1.2**0.4])
    assert results["depth"].values[0, 5:] == approx([8**0.5, 5 * 1.2**0.6])
    assert results["contraction_scour"].item() == approx(1.2**0.6)
    assert results["hydraulics"].item() == "records, then Manning scaling"
    assert results["basis"].item() == "500-year design flood"


def test_a_floodplain_pier_gains_the_whole_rise_of_the_river(rows, floods):
    inventory = rows(
        {"discharge_cms": 100}, {"discharge_cms": 100, "pier_id": "2", "depth_m": 0.2, "velocity_mps": 0.3}
    )
    rise = assess(inventory, quantiles=floods)["depth"].sel(scenario="500-year").values - [4, 0.2]
    assert rise == approx([4 * 5.6**0.6 - 4] * 2)


def test_a_record_beyond_the_500_year_flood_is_not_passed_over(pier, floods):
    found = pier({"discharge_cms": 2000, "return_period": NAN}, quantiles=floods)
    assert found["total_scour_m"] == pier()["total_scour_m"]


def test_a_flood_far_beyond_the_records_clears_nothing(pier, floods):
    found = pier(
        {"discharge_cms": 20, "return_period": NAN, "velocity_mps": 0.5, "depth_m": 1}, quantiles=floods
    )
    assert (found["status"], found["missing"]) == ("incomplete", "hydraulics near the flood's size")


def test_a_bridge_without_flood_data_is_reported_and_left_as_it_was(rows, floods):
    inventory = rows(*({"bridge_id": name, "discharge_cms": 300, "return_period": NAN} for name in "AB"))
    with pytest.warns(UserWarning) as notes:
        results = assess(inventory, quantiles=pd.concat([floods.assign(bridge_id=name) for name in "AZ"]))
    assert [str(note.message)[-3:] for note in notes] == [" Z.", " B."]
    assert np.isfinite(results["scour"]).all()
    assert results["applies"].values[:, -2:].tolist() == [[True, True], [False, False]]
    assert np.isnan(results["annual_probability"].values).tolist() == [False, True]
    plain = assess(inventory)
    for name in ("envelope", "governing_scenario", "margin", "basis", "status"):
        assert results[name][1] == plain[name][1]


def test_records_with_return_periods_and_discharges_are_a_frequency_curve(pier, floods):
    records = [
        {"return_period": years, "discharge_cms": flow, "velocity_mps": flow / 200}
        for years, flow in floods.values
    ]
    records = [record | {"foundation_depth_m": 4} for record in records]
    assert (
        0
        < pier(*records)["annual_probability"]
        == approx(pier(*records, quantiles=floods)["annual_probability"], rel=0.01)
    )
    assert np.isnan(pier(records[0])["annual_probability"])


@pytest.mark.parametrize(
    ("years", "flows", "message"),
    [
        ([100], [5], "at least two"),
        ([10, 100], [5, 4], "row 2: each return period"),
        ([0.01, 0.002], [5, 6], "row 1, column 'return_period'"),
        ([1, 10], [5, 6], "more than 1 year"),
        ([10, 100], [5, NAN], "row 2: discharge_cms is blank"),
        ([10, 100], [5, -6], "row 2, column 'discharge_cms'"),
    ],
)
def test_impossible_quantiles_are_refused(rows, years, flows, message):
    with pytest.raises(InputError, match=message):
        assess(rows(), quantiles=pd.DataFrame({"return_period": years, "discharge_cms": flows}))
