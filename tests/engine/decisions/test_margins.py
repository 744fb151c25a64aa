import numpy as np
import pandas as pd
import pytest
from pytest import approx

from scourcast.engine import assess, bridge_table, pier_table
from scourcast.engine.decisions.status import STATUSES
from scourcast.sites import knik_river

FOOT = 0.3048
NAN = np.nan
FOOTING = {"footing_width_m": 4, "footing_thickness_m": 1, "footing_top_depth_m": 0.2}


def test_the_margin_is_taken_unstressed_at_the_worst_flow_that_is_not_rarer_than_the_check_flood(rows):
    inventory = rows(
        {}, {"return_period": 500, "velocity_mps": 2.6}, {"return_period": 1000, "velocity_mps": 3.5}
    )
    results = assess(inventory)
    design, found = results.isel(record=1).sel(scenario="baseline"), pier_table(results).iloc[0]
    assert found["total_scour_m"] == approx(design["scour_upper"].item() + 0.75, abs=1e-3)
    assert found["margin_m"] == approx(30 - found["total_scour_m"], abs=1e-3)
    assert found["margin_hec18_m"] == approx(
        29.25 - design["equation_scour"].sel(equation="hec18").item(), abs=1e-3
    )
    assert (found["basis"], found["basis_row"]) == ("500-year design flood", 2)


def test_a_smaller_flood_that_scours_more_governs(pier):
    found = pier({}, {"return_period": 50, "velocity_mps": 3.0})
    assert (found["basis"], found["basis_row"]) == ("flow worse than the 100-year design flood", 2)


def test_without_a_design_flood_the_stress_envelope_is_the_basis(pier):
    found = pier({"return_period": 99})
    assert found["total_scour_m"] == approx(found["envelope_upper_m"] + 0.25 + 0.5 * 1.8, abs=2e-3)
    assert (found["basis"], found["status"], found["missing"]) == (
        "stress envelope",
        "incomplete",
        "design flood",
    )


def test_the_status_steps_down_as_the_foundation_deepens(pier):
    check = {"return_period": 500}
    found = pier(check)
    design, stress = 30 - found["governing_margin_m"], 30 - found["stress_margin_m"]
    depths = {
        design - 0.01: "critical",
        design + 0.01: "watch",
        stress - 0.01: "watch",
        stress + 0.01: "adequate",
    }
    assert {depth: pier(check | {"foundation_depth_m": depth})["status"] for depth in depths} == depths


@pytest.mark.parametrize(
    ("years", "status"), [(2, "critical"), (NAN, "critical"), (500, "critical"), (501, "incomplete")]
)
def test_hec18_has_a_veto_at_any_flow_that_is_not_stated_to_be_rarer_than_the_500_year_flood(
    pier, years, status
):
    skewed = {
        "attack_angle": 40,
        "length_m": 12,
        "width_m": 1,
        "d50_mm": 60,
        "velocity_mps": 1.5,
        "return_period": years,
    }
    found = pier(skewed | {"foundation_depth_m": pier(skewed)["total_scour_hec18_m"] - 0.05})
    assert found["status"] == status
    assert (found["disagreement"] == "HEC-18 reaches the foundation and the bound does not") == (
        status == "critical"
    )


@pytest.mark.parametrize(
    ("change", "missing"),
    [
        ({"attack_angle": NAN}, "attack angle"),
        ({"contraction_scour_m": NAN}, "contraction scour"),
        ({"degradation_m": NAN}, "degradation"),
        ({"contraction_scour_m": NAN, "channel_width_m": 50, "opening_width_m": 40}, "contraction scour"),
        ({"footing_width_m": 3}, "footing geometry"),
        (
            {"footing_width_m": 3, "footing_thickness_m": 1, "footing_top_depth_m": -2},
            "the piles under the cap",
        ),
        (FOOTING | {"footing_top_depth_m": -0.5}, "the piles under the cap"),  # lowering leaves it in the air
        (FOOTING | {"attack_angle": 20}, "footing geometry"),
        ({"footing_top_elevation_m": 99}, "footing geometry"),
        ({"low_chord_elevation_m": 103}, "the low chord's height above the bed"),
        ({"deck_thickness_m": 1}, "the low chord's height above the bed"),
        ({"depth_m": 0}, "a flow that wets the pier"),
    ],
)
def test_a_missing_input_is_named_and_keeps_the_pier_from_being_cleared(pier, change, missing):
    assert pier(change)[["status", "missing"]].tolist() == ["incomplete", missing]


def test_contraction_scour_in_a_small_flood_does_not_answer_for_the_design_flood(pier):
    blank = {"contraction_scour_m": NAN, "return_period": 500}
    for years in (2, NAN, 100):
        assert pier(blank, {"return_period": years, "velocity_mps": 1})["missing"] == "contraction scour"
    assert pier({"return_period": 500}, {"contraction_scour_m": NAN})["status"] == "adequate"


def test_a_bound_of_low_confidence_clears_no_pier(pier):
    found = pier(confidence=0.8)
    assert found[["status", "missing", "measure"]].tolist() == [
        "incomplete",
        "a bound of at least 95% confidence",
        "",
    ]
    assert pier(confidence=0.99)["status"] == "adequate"


def test_a_typed_zero_is_known(pier):
    assert pier({"contraction_scour_m": 0, "degradation_m": 0})["status"] == "adequate"


def test_rejected_rows_keep_a_pier_and_its_bridge_from_reading_adequate(rows):
    results = assess(
        rows({}, {"velocity_mps": NAN}, {"bridge_id": "B"}, {"bridge_id": "B", "pier_id": "2", "width_m": -1})
    )
    assert results["status"].values.tolist() == ["incomplete", "incomplete"]
    assert bridge_table(results)["status"].tolist() == ["incomplete", "incomplete"]
    assert set(bridge_table(results)["note"]) == {"Abutments are not assessed."}


@pytest.mark.filterwarnings("ignore:.*flume tests")
def test_the_published_method_clears_no_pier_outside_its_range(pier, floods):
    found = pier({"discharge_cms": 400}, method="published", quantiles=floods)
    assert (found["status"], found["missing"]) == ("incomplete", "inputs that the published method covers")
    assert np.isnan(found["annual_probability"]) and found["risk"] > 0


def test_what_one_row_says_of_a_pier_holds_for_all_and_the_cautious_figure_wins(pier):
    blank = dict.fromkeys(["foundation_depth_m", "degradation_m", "contraction_scour_m"], NAN)
    found = pier(
        blank | {"return_period": 500, "velocity_mps": 3},
        {"rock_depth_m": 3},
        {"velocity_mps": NAN, "foundation_depth_m": 20, "degradation_m": 1, "rock_depth_m": 25},
    )
    names = ["foundation_depth_m", "degradation_m", "contraction_scour_m", "rock_depth_m"]
    assert found[names].tolist() == [20, 1, 0.5, 25]


def test_elevations_give_the_foundation_depth(pier):
    levels = {"foundation_depth_m": NAN, "bed_elevation_m": 1502.345}
    assert pier(levels | {"critical_elevation_m": 1490.1})["foundation_depth_m"] == 12.245
    assert pier(levels | {"critical_elevation_m": 1503})[["status", "trigger_by"]].tolist() == [
        "critical",
        "already reached",
    ]


def test_scour_is_never_less_than_was_measured_even_below_rock(pier):
    assert pier({"scour_m": 9})[["total_scour_m", "total_scour_hec18_m", "basis"]].tolist() == [
        9.75,
        9.75,
        "measured scour",
    ]
    found = pier({"scour_m": 9, "rock_depth_m": 2, "foundation_depth_m": 8})
    assert (found["margin_m"], found["reason"]) == (-1.75, "measured scour has reached the foundation")


def test_rock_stops_scour(pier):
    found = pier({"rock_depth_m": 1, "foundation_depth_m": 1.5})
    assert found[["margin_m", "margin_hec18_m", "status", "trigger_by"]].tolist() == [
        0.5,
        0.5,
        "adequate",
        "not reached",
    ]


def us_pier(**columns):
    table = pd.DataFrame([{"foundation_depth_ft": 100, "return_period": 100, "attack_angle": 0} | columns])
    return pier_table(assess(table)).iloc[0]


@pytest.mark.parametrize(
    ("d50", "depth", "through", "scour"), [(15, 10, 2800, 5.27), (1, 10, 2800, 8.1), (1, 12, 2200, 8.05)]
)
def test_hec18s_pressure_flow_examples_through_an_inventory(d50, depth, through, scour):
    opening = {"channel_width_ft": 40, "opening_width_ft": 40, "channel_discharge_cfs": 2000}
    deck = {"low_chord_height_ft": 8, "deck_thickness_ft": 3, "opening_discharge_cfs": through}
    found = us_pier(width_ft=2, velocity_fps=5, depth_ft=depth, d50_mm=d50, **opening, **deck)
    assert found["contraction_scour_ft"] == approx(scour, rel=0.01)
    assert found["missing"] == "degradation"


def test_the_clear_water_example_and_a_typed_figure_that_is_deeper(pier):
    opening = {"channel_width_m": 20, "opening_width_m": 8, "channel_discharge_cms": 10, "discharge_cms": 10}
    opening |= {"depth_m": 0.8, "d50_mm": 5}
    assert pier(opening | {"contraction_scour_m": 0})["contraction_scour_m"] == approx(0.263, abs=0.002)
    assert pier(opening)["contraction_scour_m"] == 0.5


def test_a_discharge_alone_makes_no_contraction_scour(pier):
    assert pier({"discharge_cms": 5000, "low_chord_height_m": 20})["contraction_scour_m"] == 0.5


def test_hec18s_footing_example_and_a_footing_that_stays_buried():
    stem = {
        "width_ft": 4,
        "length_ft": 59,
        "nose": "round",
        "depth_ft": 10.2,
        "velocity_fps": 11.02,
        "d84_ft": 0.024,
    }
    footing = {
        "footing_width_ft": 8,
        "footing_length_ft": 65,
        "footing_thickness_ft": 5.25,
        "footing_overhang_ft": 2.5,
    }
    plain, exposed, buried = (
        us_pier(**stem, **more)
        for more in ({}, footing | {"footing_top_depth_ft": -4.92}, footing | {"footing_top_depth_ft": 20})
    )
    assert exposed["total_scour_hec18_ft"] == approx(15.4, abs=0.1)
    assert exposed["total_scour_ft"] / plain["total_scour_ft"] == approx(15.44 / 9.86, rel=0.01)
    assert buried["total_scour_ft"] == plain["total_scour_ft"]


@pytest.mark.parametrize(
    "piles", [{}, {"pile_width_m": 0.3, "pile_spacing_m": 1.5, "piles_across": 2, "pile_rows": 4}]
)
def test_scour_does_not_fall_as_the_bed_sinks_past_a_footing(rows, piles):
    sinking = [FOOTING | piles | {"pier_id": str(at), "degradation_m": at / 10} for at in range(20)]
    results = assess(rows(*sinking))
    for name in ("total_scour", "total_scour_hec18"):
        assert (np.diff(results[name]) > 0).all()


def test_an_unknown_nose_is_no_safer_than_a_round_one_on_a_footing(pier):
    assert pier(FOOTING | {"nose": None})["margin_m"] <= pier(FOOTING)["margin_m"] < pier()["margin_m"]


def test_one_mean_depth_limits_a_blank_in_the_other(pier):
    opening = {"channel_width_m": 50, "opening_width_m": 35, "contraction_scour_m": NAN}
    opening |= {"channel_discharge_cms": 300, "discharge_cms": 300}
    laursen = 3 * (50 / 35) ** 0.69 - 3
    for given in ({"channel_depth_m": 3, "depth_m": 6}, {"opening_depth_m": 3, "depth_m": 1}):
        assert pier(opening | given)["contraction_scour_m"] == approx(laursen, abs=1e-3)


def test_hec18s_pile_cap_example():
    cap = {
        "footing_width_ft": 53.25,
        "footing_thickness_ft": 16,
        "footing_top_depth_ft": -41.5,
        "footing_overhang_ft": 8.62,
    }
    piles = {
        "pile_width_ft": 5.5,
        "pile_spacing_ft": 13.75,
        "piles_across": 4,
        "pile_rows": 3,
        "pile_shape": "round",
    }
    found = us_pier(width_ft=32, nose="square", depth_ft=51.8, velocity_fps=11.2, **cap, **piles)
    assert found["total_scour_hec18_ft"] == approx(3.2 + 12.8 + 21.24, rel=0.03)


def test_a_plain_inventory_has_a_status_and_nothing_else_to_decide():
    results = assess(knik_river())
    assert set(pier_table(results)["status"]) == {"unknown foundation"}
    assert "margin" not in results


def test_piers_are_ranked_by_status_and_then_margin(river):
    table = pier_table(assess(river))
    assert table["status"].drop_duplicates().tolist() == list(STATUSES)
    assert (table.groupby("status")["governing_margin_m"].diff().dropna() >= 0).all()


@pytest.mark.parametrize(
    "columns",
    [
        "foundation_depth_m",
        "degradation_m",
        "contraction_scour_m channel_discharge_cms",
        "attack_angle",
        "return_period",
    ],
)
def test_no_pier_is_cleared_once_an_input_is_blanked(river, columns):
    statuses = assess(river.assign(**dict.fromkeys(columns.split(), NAN)))["status"].values
    assert not {"watch", "adequate"} & set(statuses)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_decisions_do_not_depend_on_order_chunks_units_or_other_bridges(river, floods):
    def table(inventory, **settings):
        found = pier_table(assess(inventory, quantiles=floods, **settings), "si")
        return found.drop(columns=["governing_row", "basis_row"]).reset_index(drop=True)

    whole = table(river)
    pd.testing.assert_frame_equal(table(river.sample(frac=1, random_state=1), chunk_size=60), whole)
    metric = [name for name in river if name.endswith("_m")]
    feet = river.drop(columns=metric).assign(**{f"{name[:-1]}ft": river[name] / FOOT for name in metric})
    pd.testing.assert_frame_equal(table(feet), whole)
    alone, among = table(river[river["bridge_id"] == "B12"]), whole[whole["bridge_id"] == "B12"]
    pd.testing.assert_frame_equal(
        alone.drop(columns="rank"), among.drop(columns="rank").reset_index(drop=True)
    )
