"""Abutments through an inventory. Lengths are in feet."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from scourcast.engine import assess, bridge_table, forecast, pier_table

NAN = np.nan
ABUTMENT = {
    **{
        "bridge_id": "Ash",
        "pier_id": "west",
        "kind": "abutment",
        "return_period": 500,
        "discharge_cfs": 9000,
    },
    **{
        "foundation_depth_ft": 150,
        "degradation_ft": 0,
        "embankment_angle": 90,
        "abutment_shape": "spill-through",
    },
    **{"velocity_fps": 4, "depth_ft": 5, "embankment_length_ft": 200, "contraction_scour_ft": 0},
}
LIVE_BED = {
    "abutment_shape": "wing wall",
    "depth_ft": 10,
    "approach_depth_ft": 10,
    "floodplain_width_ft": 220,
}
LIVE_BED |= {"approach_unit_discharge_ft2ps": 57, "opening_unit_discharge_ft2ps": 78.6}
CLEAR_WATER = {"depth_ft": 3.5, "approach_depth_ft": 3.5, "floodplain_width_ft": 900, "d50_ft": 0.001}
CLEAR_WATER |= {"approach_unit_discharge_ft2ps": 5.7, "opening_unit_discharge_ft2ps": 10.1}
SHORT = {"embankment_length_ft": 60, "blocked_area_ft2": 240, "blocked_discharge_cfs": 720}


def results(*changes, **settings):
    return assess(pd.DataFrame([ABUTMENT | change for change in changes or [{}]]), **settings)


def abutment(*changes, **settings):
    return pier_table(results(*changes, **settings)).iloc[0]


def hire(depth=5, velocity=4):
    return 4 * depth * (velocity / (32.185 * depth) ** 0.5) ** 0.33


@pytest.mark.parametrize(
    ("inputs", "scour"),
    [
        (LIVE_BED, 12.74),
        (LIVE_BED | {"opening_unit_discharge_ft2ps": 57 * 1.4, "amplification": 1.7}, 12.68),
        (CLEAR_WATER | {"amplification": 2.1}, 10.36),
        (CLEAR_WATER, 10.36),
    ],
)
def test_hec18s_examples_of_nchrp_24_20(inputs, scour):
    found = abutment(inputs)
    assert found["total_scour_hec18_ft"] == approx(scour, abs=0.02)
    assert (found["method"], found["missing"]) == ("design equation only: NCHRP 24-20", "")


def test_contraction_scour_is_never_counted_twice():
    lowered = {"contraction_scour_ft": 3, "degradation_ft": 1}
    assert abutment(LIVE_BED | lowered)["total_scour_hec18_ft"] == approx(13.74, abs=0.02)
    assert abutment(lowered)["total_scour_hec18_ft"] == approx(hire() + 4, abs=0.01)


def test_the_embankments_length_chooses_between_hire_and_froehlich():
    froehlich = 4 * (2.27 * 0.55 * 15**0.43 * (3 / (32.185 * 4) ** 0.5) ** 0.61 + 1)
    assert abutment(SHORT)["total_scour_hec18_ft"] == approx(froehlich, abs=0.01)
    assert abutment({"abutment_shape": "vertical", "embankment_angle": 120})[
        "total_scour_hec18_ft"
    ] == approx(hire() / 0.55 * (120 / 90) ** 0.13, abs=0.01)


def test_scour_does_not_fall_where_a_deeper_flow_passes_from_hire_to_froehlich():
    slack = {"blocked_area_ft2": 400, "blocked_discharge_cfs": 100}
    found = results(*(slack | {"bridge_id": str(depth), "depth_ft": depth} for depth in (7, 7.9, 8.1, 9)))
    assert (np.diff(found["total_scour_hec18"]) >= 0).all()
    assert found["total_scour_hec18"].values[-1] / 0.3048 == approx(hire(8), abs=0.01)


@pytest.mark.parametrize(("method", "scour"), [("contraction", 2), ("hire", 2 + hire(10) * 0.82 / 0.55)])
def test_an_agency_chooses_its_rule(method, scour):
    found = abutment(LIVE_BED | {"contraction_scour_ft": 2}, assumptions={"abutments": {"method": method}})
    assert found["total_scour_hec18_ft"] == approx(scour, abs=0.01)


def test_an_abutment_has_an_envelope_and_a_trigger_but_no_bound():
    found = abutment({"foundation_depth_ft": 16, "bed_elevation_ft": 300})
    assert found[["total_scour_ft", "margin_ft", "envelope_upper_ft"]].isna().all()
    assert (found["status"], found["scour_elevation_ft"]) == ("watch", approx(300 - hire(), abs=0.01))
    assert hire(found["trigger_depth_ft"], found["trigger_velocity_fps"]) == approx(16, abs=0.01)
    assert found["envelope_ft"] == approx(hire(5 * 1.8, 4 * 2.05), abs=0.01)


@pytest.mark.parametrize(
    ("change", "missing"),
    [
        ({"embankment_length_ft": NAN}, "embankment length, or both unit discharges"),
        ({"velocity_fps": NAN}, "velocity and depth at the abutment's toe"),
        ({"embankment_length_ft": 60}, "blocked discharge and area"),
        ({"opening_unit_discharge_ft2ps": 20}, "both unit discharges"),
        ({"contraction_scour_ft": NAN}, "contraction scour"),
    ],
)
def test_an_abutment_with_too_little_is_incomplete_and_says_what_to_add(change, missing):
    found = abutment(change)
    assert found["status"] == "incomplete" and missing in found["missing"].split("; ")


def test_rock_or_designed_protection_takes_the_place_of_local_scour():
    bare = {"velocity_fps": NAN, "depth_ft": NAN, "embankment_length_ft": NAN, "foundation_depth_ft": 2}
    assert abutment(bare | {"rock_depth_ft": 0})["status"] == "adequate"
    protected = {"foundation_depth_ft": 6, "contraction_scour_ft": 2}
    assert abutment(protected | {"countermeasure": "designed riprap"})["governing_margin_ft"] == 4
    assert abutment(protected | {"countermeasure": "riprap"})["status"] == "critical"


PIER = {"pier_id": "1", "kind": "pier", "width_ft": 3, "attack_angle": 0}


@pytest.mark.parametrize(
    ("foundations", "status", "abutments"),
    [
        ([PIER], "incomplete", "not assessed"),
        ([PIER, {}], "incomplete", "only one assessed"),
        ([PIER | {"abutments": "on rock"}], "adequate", "on rock"),
        ([{}, {"pier_id": "east"}], "adequate", "assessed"),
        ([PIER, {}, {"pier_id": "east", "foundation_depth_ft": 3}], "critical", "assessed"),
    ],
)
def test_a_bridge_is_incomplete_until_both_abutments_are_seen_to(foundations, status, abutments):
    assert bridge_table(results(*foundations))[["status", "abutments"]].values.tolist() == [
        [status, abutments]
    ]


def test_nor_is_it_given_a_figure_or_a_forecast():
    inventory = pd.DataFrame([ABUTMENT, ABUTMENT | {"pier_id": "east", "embankment_length_ft": NAN}])
    assert pier_table(assess(inventory)).iloc[0][["envelope_ft", "governing_margin_ft"]].isna().all()
    found = forecast(inventory, pd.DataFrame({"time_h": [0, 1], "discharge_cfs": [100, 9000]})).piers
    assert found["outcome"].tolist() == [
        "below its trigger",
        "not forecast: too little is given to work out its scour",
    ]
