"""Small bridges at which a status once went wrong, each with its right value. Lengths are in feet."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from scourcast.engine import assess, bridge_table, pier_table, rejected_table

pytestmark = pytest.mark.filterwarnings("ignore:(No 100- or 500|One flood frequency)")

NAN = np.nan
CLEARED = {"watch", "adequate"}
PIER = {
    **{
        "bridge_id": "Elm",
        "pier_id": "1",
        "width_ft": 3,
        "length_ft": 28,
        "attack_angle": 15,
        "nose": "round",
    },
    **{
        "d50_mm": 18,
        "debris": "insignificant",
        "return_period": 100,
        "discharge_cfs": 8000,
        "velocity_fps": 5,
    },
    **{"depth_ft": 9, "foundation_depth_ft": 15, "contraction_scour_ft": 1, "degradation_ft": 0},
}
LARGER = {"discharge_cfs": 13_000, "velocity_fps": 7.5, "depth_ft": 13}
FLOODS = pd.DataFrame(
    {"bridge_id": "Elm", "return_period": [2, 100, 500], "discharge_cfs": [2500, 8000, 15_000]}
)


def results(*changes, **settings):
    return assess(pd.DataFrame([PIER | change for change in changes or [{}]]), **settings)


def table(*changes, **settings):
    return pier_table(results(*changes, **settings)).sort_index()


def pier(*changes, **settings):
    return table(*changes, **settings).iloc[0]


def test_a_stand_in_check_flood_can_clear_a_pier_and_cannot_condemn_it():
    found = pier()
    assert (found["status"], found["missing"]) == ("incomplete", "check flood")
    assert found["governing_margin_ft"] > 0 > found["worst_case_margin_ft"]
    assert pier(quantiles=FLOODS)["status"] == "critical"
    assert pier({"foundation_depth_ft": 16})["status"] in CLEARED
    assert pier(assumptions={"floods": {"stand_in_factor": 1.2}})["status"] in CLEARED


def test_a_frequent_flood_that_fails_the_pier_is_critical():
    assert pier(LARGER | {"return_period": 10})["status"] == "critical"


@pytest.mark.parametrize("years", [NAN, "100 500", "10 100"])
def test_so_is_one_with_no_return_period_or_two_run_together(years):
    assert pier({}, LARGER | {"return_period": years})["status"] == "critical"


def test_more_contraction_scour_never_lessens_the_total_at_a_pile_cap():
    cap = {
        "width_ft": 2.5,
        "length_ft": 14,
        "attack_angle": 30,
        "d50_mm": 0.4,
        "velocity_fps": 9,
        "depth_ft": 22,
    }
    cap |= {
        "footing_width_ft": 6,
        "footing_length_ft": 20,
        "footing_thickness_ft": 4,
        "footing_top_depth_ft": 4,
    }
    cap |= {
        "pile_width_ft": 1.25,
        "pile_spacing_ft": 4,
        "piles_across": 3,
        "pile_rows": 5,
        "foundation_depth_ft": 28,
    }
    found = table(*(cap | {"bridge_id": str(at), "contraction_scour_ft": at / 4} for at in range(60)))
    assert (found[["total_scour_ft", "total_scour_hec18_ft"]].diff()[1:] >= 0).all(axis=None)
    assert set(found["status"]) == {"critical"}


def test_pressure_flow_is_the_same_by_heights_and_by_elevations_with_the_pier_in_a_thalweg():
    opening = {"channel_width_ft": 40, "opening_width_ft": 40, "channel_depth_ft": 10, "opening_depth_ft": 10}
    opening |= {
        "discharge_cfs": 2800,
        "channel_discharge_cfs": 2000,
        "d50_mm": 1,
        "depth_ft": 14,
        "deck_thickness_ft": 3,
    }
    for deck in ({"low_chord_height_ft": 8}, {"bed_elevation_ft": 50, "low_chord_elevation_ft": 62}):
        assert pier(opening | deck)["contraction_scour_ft"] == approx(8.12, abs=0.01)


@pytest.mark.parametrize(("shape", "scour"), [("rectangular", 13.59), ("triangular", 8.85), (None, 13.59)])
def test_hec18s_debris_example(shape, scour):
    raft = {"debris": None, "debris_width_ft": 20, "debris_height_ft": 4, "debris_shape": shape}
    stem = {"width_ft": 2.5, "attack_angle": 0, "depth_ft": 11.5, "velocity_fps": 9}
    assert pier(stem | raft)["local_scour_hec18_ft"] == approx(scour, abs=0.02)


def test_debris_that_was_not_surveyed_takes_the_stated_raft():
    stem = {"width_ft": 2, "length_ft": 2, "nose": "circular", "velocity_fps": 8, "depth_ft": 8}
    found = table(
        *(stem | {"bridge_id": name, "debris": name} for name in ("insignificant", "moderate", "substantial"))
    )
    assert found["local_scour_hec18_ft"].tolist() == approx([5.3, 8.2, 14.2], abs=0.1)


def test_debris_on_one_row_is_the_piers_and_unknown_debris_clears_only_if_substantial_debris_would():
    def both(first, second, depth=12):
        aligned = {"attack_angle": 0, "foundation_depth_ft": depth}
        return pier(aligned | {"debris": first}, aligned | LARGER | {"debris": second, "return_period": 500})

    assert both("substantial", None).equals(both("substantial", "substantial"))
    assert both("substantial", None)["status"] == "critical"
    assert both(None, None)[["status", "missing"]].tolist() == ["incomplete", "debris"]
    assert both(None, None, 18)["status"] in CLEARED


def test_typed_contraction_scour_grows_and_shrinks_with_the_flow_as_a_computed_one_does():
    sand = {"attack_angle": 0, "d50_mm": 0.5, "velocity_fps": 7, "depth_ft": 12, "foundation_depth_ft": 7}
    opening = {
        "channel_width_ft": 100,
        "opening_width_ft": 48,
        "channel_discharge_cfs": 8000,
        "contraction_scour_ft": NAN,
    }
    typed = {"contraction_scour_ft": pier(sand | opening)["contraction_scour_ft"]}
    computed, stated = (pier(sand | each, quantiles=FLOODS) for each in (opening, typed))
    assert stated["contraction_scour_ft"] == approx(typed["contraction_scour_ft"] * (15 / 8) ** 0.6, rel=1e-3)
    assert stated["total_scour_ft"] == approx(computed["total_scour_ft"], abs=0.01)
    assert typed["contraction_scour_ft"] > 7 and stated["trigger_discharge_cfs"] > 0


@pytest.mark.parametrize(
    ("stability", "status"), [(None, "incomplete"), ("unstable", "critical"), ("stable", "adequate")]
)
def test_a_floodplain_pier_is_checked_against_the_thalweg(stability, status):
    bridge = {"attack_angle": 0, "foundation_depth_ft": NAN, "channel_stability": stability}
    channel = {"velocity_fps": 7, "depth_ft": 17, "bed_elevation_ft": 200, "critical_elevation_ft": 160}
    bank = {
        "pier_id": "2",
        "velocity_fps": 2,
        "depth_ft": 3,
        "bed_elevation_ft": 214,
        "critical_elevation_ft": 207,
    }
    found = table(bridge | channel, bridge | bank)
    assert found["status"].tolist() == ["adequate", status]
    assert found["missing"][1] == ("channel stability" if stability is None else "")


def test_a_foundation_that_is_undermined_already_is_critical():
    found = pier({"foundation_depth_ft": -0.5})
    assert found[["status", "trigger_by", "trigger_discharge_cfs"]].tolist() == [
        "critical",
        "already reached",
        0,
    ]


@pytest.mark.parametrize(
    "names",
    [{"bridge_id": None, "pier_id": None}, {"bridge_id": "Elm Stret"}, {"pier_id": "l"}, {"pier_id": None}],
)
def test_a_row_that_strays_from_its_pier_clears_nothing(names, recwarn):
    deep = {"bridge_id": "Elm Street", "foundation_depth_ft": 40}
    found = table(deep, deep | LARGER | {"return_period": 500} | names)
    assert set(found["status"]) == {"incomplete"}
    assert ("bridge_id" in names) == any("row 2" in str(note.message) for note in recwarn)


def test_names_match_whatever_their_case_and_spaces():
    stray = LARGER | {"return_period": 500, "bridge_id": "ELM  STREET", "pier_id": "p1"}
    assert table({"bridge_id": "Elm Street", "pier_id": "P1"}, stray)["status"].tolist() == ["critical"]
    assert pier(quantiles=FLOODS.assign(bridge_id="elm"))["status"] == "critical"


def test_flood_data_that_match_nothing_clear_nothing():
    with pytest.warns(UserWarning, match="not in the inventory.*: Elms"):
        found = pier({"foundation_depth_ft": 60}, quantiles=FLOODS.assign(bridge_id="Elms"))
    assert (found["status"], found["missing"]) == ("incomplete", "a match in the flood data or the sections")


def test_a_typo_at_a_neighbour_clears_nothing():
    found = results({"foundation_depth_ft": 60}, {"pier_id": "2", "velocity_fps": "7?"})
    assert found["status"].values.tolist() == ["incomplete"]
    assert rejected_table(found)[["source_row", "pier_id", "left_out"]].values.tolist() == [[2, "2", "row"]]


def test_a_bad_optional_cell_keeps_its_foundation_and_its_verdict():
    found = results(
        {"foundation_depth_ft": 5, "rock_depth_ft": "deep"}, {"bridge_id": "Oak", "length_ft": "x"}
    )
    assert found["status"].values[0] == "critical" and found["status"].values[1] not in CLEARED
    assert set(rejected_table(found)["left_out"]) == {"cell"}


def test_a_bridge_whose_rows_were_all_rejected_is_still_listed():
    found = bridge_table(results({}, {"bridge_id": "Oak", "width_ft": -1})).set_index("bridge_id")
    assert found.loc["Oak", ["status", "evidence"]].tolist() == ["incomplete", "every row rejected"]


def test_the_governing_margin_ranks_and_is_the_one_that_a_bridge_quotes():
    found = results({"attack_angle": 0, "foundation_depth_ft": 4}, {"pier_id": "2", "attack_angle": 40})
    piers = pier_table(found)
    assert piers["pier_id"].tolist() == ["2", "1"] and piers["margin_ft"].iloc[0] > 0
    assert bridge_table(found)["least_margin_ft"].item() == piers["margin_hec18_ft"].iloc[0] < 0


def test_a_trigger_beyond_any_flood_is_not_a_number():
    found = pier({"attack_angle": 0, "foundation_depth_ft": 45})
    assert found["trigger_by"] == "not reached" and np.isnan(found["trigger_discharge_cfs"])


def test_large_dunes_raise_k3():
    plain, dunes = (pier({"dune_height_ft": height})["local_scour_hec18_ft"] for height in (1, 35))
    assert dunes / plain == approx(1.3 / 1.1, rel=1e-3)


def test_dunes_take_nothing_off_the_bound_at_an_exposed_footing():
    cap = {
        "footing_width_ft": 9,
        "footing_length_ft": 34,
        "footing_thickness_ft": 5,
        "footing_top_depth_ft": -1,
    }
    flat, dunes = pier(cap), pier(cap | {"dune_height_ft": 30})
    assert flat["total_scour_ft"] > pier()["total_scour_ft"]
    assert dunes["total_scour_ft"] == flat["total_scour_ft"]
    assert dunes["total_scour_hec18_ft"] > flat["total_scour_hec18_ft"]


def test_a_curve_that_peaks_between_its_floods_is_judged_at_the_peak():
    """Beside a deep channel the water rises faster than it speeds up, and drowns a raised cap."""
    cap = {
        "footing_width_ft": 4,
        "footing_length_ft": 7,
        "footing_thickness_ft": 2.2,
        "footing_top_depth_ft": -4.9,
    }
    piles = {
        "pile_width_ft": 1.56,
        "pile_spacing_ft": 3,
        "piles_across": 4,
        "pile_rows": 4,
        "pile_shape": "square",
    }
    bank = cap | piles | {"width_ft": 2.2, "length_ft": 2.2, "attack_angle": 12, "contraction_scour_ft": 0}
    low = bank | {"velocity_fps": 1.8, "depth_ft": 3}
    high = bank | {"return_period": 500, "discharge_cfs": 16_000, "velocity_fps": 4, "depth_ft": 16.7}
    totals = [
        pier(low, high, quantiles=FLOODS.assign(discharge_cfs=[2500, hundred, 16_000]))[
            "total_scour_hec18_ft"
        ]
        for hundred in (8000, 8500, 9000, 10_000, 12_000)
    ]
    assert np.ptp(totals) < 0.01


BOULDERS = {"d50_mm": 150, "bed": "sand", "sigma_g": 1.3, "critical_velocity_fps": NAN, "scour_ft": 3}


@pytest.mark.parametrize(
    ("blank", "bed"),
    [
        *((name, {}) for name in ("d50_mm", "nose", "sigma_g", "bed", "debris", "critical_velocity_fps")),
        ("d50_mm", BOULDERS),
    ],
)
def test_a_blank_at_a_measured_hole_clears_no_neighbour(blank, bed):
    told = {"nose": "sharp", "sigma_g": 4, "bed": "cohesive", "debris": "none", "critical_velocity_fps": 4}
    told |= {"width_ft": 1.5, "attack_angle": 0, "return_period": 500, "foundation_depth_ft": 60}
    holed = told | {"pier_id": "2", "d50_mm": 1.9, "scour_ft": 1.5} | bed
    beside = told | {"d50_mm": 0.3, "scour_ft": 0, "velocity_fps": 1.2, "nose": "square", "sigma_g": 1.3}
    beside |= {"bed": "non-cohesive", "critical_velocity_fps": 1, "channel_stability": "stable"}
    deep = pier(beside, holed)
    assert deep["status"] == "adequate" and deep["margin_ft"] < deep["margin_hec18_ft"]
    assert pier(beside, holed | {blank: NAN})["status"] == "adequate"
    beside["foundation_depth_ft"] = deep["total_scour_ft"] - 0.002
    assert pier(beside, holed)["status"] == "critical"
    assert pier(beside, holed | {blank: NAN})["status"] in ("critical", "incomplete")


def test_a_pile_bent_scours_as_its_projection_does():
    piles = {
        "pile_width_ft": 1.5,
        "pile_spacing_ft": 4.5,
        "piles_across": 4,
        "pile_rows": 1,
        "pile_shape": "round",
    }
    bent = {"width_ft": 1.5, "attack_angle": 0, "pier_type": "group", "foundation_depth_ft": 50}
    solid = 6 * (1 - 4 / 3 * (1 - 1 / 4) * (1 - 3**-0.6))
    found = pier(bent | piles)
    assert found["local_scour_hec18_ft"] == approx(
        pier(bent | {"width_ft": solid})["local_scour_hec18_ft"], abs=0.01
    )
    assert found["status"] == "adequate"


@pytest.mark.parametrize(
    ("form", "site"),
    [
        ("coarse_bed", {"d50_mm": 60, "d84_mm": 150}),
        ("wide_pier", {"width_ft": 20, "d50_mm": 0.5}),
        ("cohesive", {"bed": "cohesive", "d50_mm": 0.01, "critical_velocity_fps": 8}),
    ],
)
def test_an_optional_form_is_shown_and_lowers_the_figure_only_if_the_agency_says_so(form, site):
    usual, allowed = pier(site), pier(site, assumptions={"hec18": {form: True}})
    assert usual[f"hec18_{form}_ft"] < usual["local_scour_hec18_ft"]
    assert allowed["local_scour_hec18_ft"] == approx(usual[f"hec18_{form}_ft"], abs=1e-3)


def test_an_agency_chooses_its_own_floods():
    found = pier(quantiles=FLOODS, assumptions={"floods": {"design_years": 50, "check_years": 100}})
    assert found["basis"] == "100-year design flood" and found["status"] in CLEARED


def test_a_row_that_only_traces_the_rating_sets_the_trigger_and_no_status():
    ladder = LARGER | {"discharge_cfs": 30_000, "return_period": NAN, "rating_only": "yes"}
    found = pier({"return_period": 500}, ladder)
    assert found["status"] in CLEARED and 8000 < found["trigger_discharge_cfs"] < 30_000
    assert found["envelope_ft"] == pier()["envelope_ft"]


def test_a_warning_on_the_hydraulics_clears_nothing():
    found = pier({"foundation_depth_ft": 60, "hydraulics_warning": "choked"})
    assert (found["status"], found["missing"]) == ("incomplete", "hydraulics with no warning")


def test_elevations_that_contradict_each_other_are_rejected_by_row_and_column():
    found = results({"foundation_depth_ft": 60, "bed_elevation_ft": 100, "low_chord_elevation_ft": 95})
    assert rejected_table(found)[["source_row", "column"]].values.tolist() == [[1, "low_chord_elevation_ft"]]
    assert found["status"].item() == "incomplete"


def test_a_sharp_nose_earns_nothing_side_on_and_a_projected_width_is_not_projected_again():
    sharp, rounded = (pier({"nose": nose, "attack_angle": 85})["envelope_ft"] for nose in ("sharp", "round"))
    assert sharp == rounded
    projected = pier({"width_ft": NAN, "width_normal_ft": 10, "attack_angle": 30})
    assert projected["local_scour_hec18_ft"] == approx(
        pier({"width_ft": 14, "attack_angle": 0})["local_scour_hec18_ft"], abs=0.01
    )
    assert pier({"nose": "circular", "length_ft": NAN})["rejected_records"] == 0


@pytest.mark.parametrize(
    "wrong", [{"bed": "cohesive"}, {"sigma_g": 99}, {"d50_mm": 2900}, {"velocity_fps": 40, "depth_ft": 1.5}]
)
def test_inputs_that_cannot_all_be_right_are_pointed_out(wrong):
    with pytest.warns(UserWarning, match="cannot all be right"):
        assert pier(wrong)["caution"]


def test_a_pier_with_an_estimated_flow_is_ranked_and_never_cleared():
    plans = pd.DataFrame(
        {"pier_id": ["1", "2"], "bridge_id": "Elm", "width_ft": [2, 6], "foundation_depth_ft": 90}
    )
    found = pier_table(assess(plans.assign(attack_angle=0, return_period=500), estimate_flow=True))
    assert found["pier_id"].tolist() == ["2", "1"] and found["flow_estimated"].all()
    assert set(found["status"]) == {"incomplete"}


def test_a_pier_and_an_abutment_of_one_number_are_two_foundations():
    found = table({"foundation_depth_ft": 5}, {"kind": "abutment", "rock_depth_ft": 0})
    assert found[["kind", "status"]].values.tolist() == [["pier", "critical"], ["abutment", "adequate"]]


@pytest.mark.parametrize(
    "slip",
    [
        {"foundation_depth_ft": 593},
        {"critical_elevation_ft": 7, "foundation_depth_ft": NAN},
        {"low_chord_height_ft": 607},
        {"water_surface_elevation_ft": 602},
        {"channel_discharge_cfs": 80_000},
        {"opening_unit_discharge_ft2ps": 0},
    ],
)
def test_a_cell_that_its_row_rules_out_is_rejected(slip):
    found = results({"foundation_depth_ft": 60, "bed_elevation_ft": 600} | slip)
    assert rejected_table(found)["column"].tolist() == [next(iter(slip))]
    assert found["status"].item() not in CLEARED


@pytest.mark.parametrize(
    "slip",
    [
        {"discharge_cfs": 8000},
        {"discharge_cfs": 800},
        {"discharge_cfs": 11_000},
        {"discharge_cfs": 11_000, "velocity_fps": 0, "depth_ft": 0},
    ],
)
def test_a_check_flood_that_is_no_worse_than_the_design_flood_does_not_replace_the_stand_in(slip):
    assert pier({}, slip | {"return_period": 500})["status"] == "incomplete"


def test_a_hole_near_the_foundation_is_not_adequate_and_one_below_the_rock_disproves_it():
    assert pier({"foundation_depth_ft": 40, "scour_ft": 38})["status"] == "watch"
    assert pier({"foundation_depth_ft": 10, "scour_ft": 5, "rock_depth_ft": 2})["status"] == "critical"


def test_a_pier_with_no_station_may_stand_in_the_deepest_surveyed_hole():
    ground = pd.DataFrame(
        {"bridge_id": "Elm", "station_ft": [0, 100, 200, 300], "elevation_ft": [100, 100, 65, 100]}
    )
    sound = {"foundation_depth_ft": 30, "bed_elevation_ft": 100, "channel_stability": "stable"}
    assert pier(sound, sections=ground)["missing"] == "its station along the sections"
    assert pier(sound | {"station_ft": 20}, sections=ground)["status"] in CLEARED
    assert pier(sound | {"station_ft": 200}, sections=ground)["status"] == "critical"


def test_with_no_elevations_the_depths_show_a_floodplain_pier():
    channel = {"attack_angle": 0, "depth_ft": 17, "foundation_depth_ft": 40}
    found = table(channel, channel | {"pier_id": "2", "depth_ft": 3, "foundation_depth_ft": 16})
    assert found["missing"].tolist() == ["", "channel stability"]


def test_a_foundation_that_strays_to_a_misspelled_bridge_clears_neither():
    deep = {"bridge_id": "Elm Street", "foundation_depth_ft": 40}
    with pytest.warns(UserWarning, match="nearly"):
        assert set(table(deep, deep | {"bridge_id": "Elm Stret", "pier_id": "2"})["status"]) == {"incomplete"}
    assert set(table(deep, deep | {"bridge_id": "Elm Streets"})["status"]) == {"adequate"}
