"""What must hold for any pier, and the limiting cases of methods that have no worked example."""

import math

import numpy as np
import pytest

from scourcast.physics import complex_piers, contraction, duration, hec18, piers, riprap, shapes, threshold

RANDOM = np.random.default_rng(1)


def spread(low, high):
    return np.exp(RANDOM.uniform(np.log(low), np.log(high), 5000))


FLOW = {"width": spread(0.05, 30), "depth": spread(0.02, 40), "velocity": spread(0.02, 12)}
SHAPE = {
    "length": FLOW["width"] * spread(1, 30),
    "attack_angle": RANDOM.choice([0, 3, 20, 60, 90], 5000),
    "nose": RANDOM.integers(4, size=5000),
}
BED = {"d50": spread(1e-5, 0.3), "critical_velocity": spread(0.2, 4)}
METHODS = {
    hec18.hec18: FLOW | SHAPE,
    piers.sheppard_melville: FLOW | SHAPE | BED,
    piers.melville: FLOW | SHAPE | BED,
    piers.froehlich: FLOW | SHAPE | {"d50": BED["d50"]},
}
each_method = pytest.mark.parametrize("method", METHODS)


@each_method
def test_scour_is_finite_and_a_dry_bed_has_none(method):
    scour = method(**METHODS[method])
    assert np.isfinite(scour).all() and (scour >= 0).all()
    for dry in ({"depth": 0}, {"velocity": 0}, {"depth": 0, "velocity": 0}):
        assert not method(**METHODS[method] | dry).any()


@each_method
def test_scour_follows_froude_scaling(method):
    inputs = METHODS[method]
    powers = {"width": 1, "length": 1, "depth": 1, "d50": 1, "velocity": 0.5, "critical_velocity": 0.5}
    larger = {name: values * 7 ** powers.get(name, 0) for name, values in inputs.items()}
    np.testing.assert_allclose(method(**larger), 7 * method(**inputs), rtol=1e-9)


@pytest.mark.parametrize("method", [hec18.hec18, piers.melville, piers.froehlich])
@pytest.mark.parametrize("name", ["velocity", "depth", "length"])
def test_more_flow_or_pier_never_means_less_scour(method, name):
    inputs = METHODS[method]
    assert (method(**inputs | {name: inputs[name] * 1.3}) >= method(**inputs) * (1 - 1e-12)).all()


@each_method
def test_the_side_of_the_attack_does_not_matter(method):
    inputs = METHODS[method]
    for angle in (-inputs["attack_angle"], 180 - inputs["attack_angle"]):
        np.testing.assert_array_equal(method(**inputs | {"attack_angle": angle}), method(**inputs))


@each_method
def test_the_larger_projection_governs_without_a_jump(method):
    inputs = METHODS[method] | {"velocity": 9, "attack_angle": 20}
    if "d50" in inputs:
        inputs["d50"] = 0.001
    projection = shapes.projected_width(inputs["width"], inputs["length"], 20, inputs["nose"])
    smaller, barely, larger = (method(**inputs, width_normal=projection * by) for by in (0.5, 1.00001, 1.5))
    np.testing.assert_array_equal(smaller, method(**inputs))
    np.testing.assert_allclose(barely, smaller, rtol=1e-4)
    assert (larger > smaller).all()


def test_a_given_projection_sets_k2():
    assert hec18.hec18(1, 3, 2, width_normal=4) == pytest.approx(4**0.65 * hec18.hec18(1, 3, 2))
    assert hec18.hec18(1, 3, 2, nose="sharp", width_normal=4) == hec18.hec18(
        1, 3, 2, nose="round", width_normal=4
    )


def test_a_skewed_pier_needs_its_length_unless_it_is_a_cylinder():
    assert math.isnan(hec18.hec18(1, 3, 2, attack_angle=20))
    assert hec18.hec18(1, 3, 2, attack_angle=20, width_normal=3) > 0
    assert hec18.hec18(1, 3, 2, 1, 56, "circular") == hec18.hec18(1, 3, 2, nose="circular")
    assert hec18.hec18(1, 3, 2, 8, 56, "circular") == hec18.hec18(1, 3, 2, 8, 56, "round")


def test_nose_factors_and_the_limit():
    assert hec18.shape_factor(1, 5, 0, shapes.NOSES, 0) == pytest.approx([1, 1, 1.1, 0.9])
    assert len(set(hec18.shape_factor(1, 5, 6, shapes.NOSES, 0))) == 1
    assert hec18.hec18(0.3, 10, [7, 9], nose="round", limit=True) == pytest.approx([0.72, 0.9])
    assert hec18.hec18(0.3, 10, 7, nose="square", limit=True) == hec18.hec18(0.3, 10, 7)


def test_options_keep_to_their_ranges():
    assert hec18.wide_pier_factor([4, 10, 10], 4, [2, 7, 2], [0.001, 0.001, 0.3]).tolist() == [1, 1, 1]
    assert hec18.wide_pier_factor(10, 4, 0.3, 0.001) == pytest.approx(
        2.58 * 0.4**0.34 * 0.04789**0.65, rel=1e-3
    )
    assert np.isnan(hec18.hec18_coarse_bed(1, 2, [1, 2, 4], [0.01, 0.05, 0.05], [0.1, 0.06, 0.1])).all()
    assert hec18.hec18_cohesive(1, velocity=1, critical_velocity=2.7) == 0
    assert hec18.cohesive_growth(2, 1e-6, [0, 2e6, 1e18]) == pytest.approx([0, 1, 2])
    assert hec18.debris_width(2, [1, 1, 0], [10, 1, 10], raft_thickness=5).tolist() == [10, 2, 2]


def test_florida_method_starts_at_four_tenths_of_the_threshold_and_has_no_jump():
    velocity = np.linspace(0, 8, 8001)
    scour = piers.sheppard_melville(1, 3, velocity, 0.001, critical_velocity=1, nose="round")
    assert not scour[velocity <= 0.4].any()
    assert np.abs(np.diff(scour)).max() < 0.02
    assert scour[-1] == pytest.approx(2.2 * math.tanh(3**0.4))


def test_melville_in_its_three_depth_classes_and_on_a_coarse_bed():
    assert piers.melville(1, [4, 1, 0.1], 2, 0.001, 1, nose="round") == pytest.approx([2.4, 2, 0.45])
    assert piers.melville(1, 4, 0.5, 0.1, 1) == pytest.approx(2.4 * 0.5 * 0.57 * math.log10(22.4) * 1.1)


def test_froehlichs_margin_is_one_width():
    assert piers.froehlich(2, 3, [2, 0], 0.001, design=True) == pytest.approx(
        [piers.froehlich(2, 3, 2, 0.001) + 2, 0]
    )


def test_thresholds_agree_with_each_other_and_have_floors():
    grains = np.geomspace(0.0002, 0.1, 50)
    shields = threshold.shields_velocity(grains, 3)
    assert (np.diff(shields[10:]) > 0).all()
    np.testing.assert_allclose(threshold.melville_velocity(grains, 3), shields, rtol=0.35)
    assert threshold.shields_velocity(1e-6, 3) == shields[0]
    assert threshold.shields_velocity(0.1, 0) == threshold.shields_velocity(0.1, 0.2) > 0


def test_durations():
    assert duration.baseline_duration([0, 1, 9], [3, 0, 99], 0.1).tolist() == [1200, 1200, 21 * 86400]
    assert duration.baseline_duration(3, 5, 0.5) == pytest.approx(3600 * 5 / 3 * 6**1.25)
    assert duration.stressed_duration([3, 0], 5, 0.5, 1.8) == pytest.approx(
        [3600 * 5 / 3 * 6**1.35 * 1.8**0.55, 1200]
    )
    reached = duration.melville_chiew_factor(2, 3, 0.7, 0.86, [0, *np.geomspace(1, 1e10, 50)])
    assert reached[0] == 0 and reached[-1] == 1 and (np.diff(reached) >= 0).all()


def test_contraction_limits():
    assert contraction.live_bed_depth([3, 3, 0], 50, [50, 0, 50], 20, 20).tolist() == [3, 0, 0]
    assert contraction.transport_exponent(0.002, 2, [1e-4, 2e-3, 0.05]).tolist() == [0.59, 0.64, 0.69]
    assert contraction.pressure_scour(9, channel_depth=3, low_chord_height=4, deck_thickness=1) == 0
    assert contraction.discharge_below_deck(50, 4.5, 4, 1) == 50
    assert contraction.fall_velocity(1e-6) == pytest.approx(1.65 * 9.81 * 1e-12 / 18e-6, rel=1e-3)  # Stokes


def test_clear_water_scour_stops_where_the_enlarged_opening_reaches_the_threshold():
    depth = contraction.clear_water_depth(300, 40, 0.01)
    assert 300 / 40 / depth == pytest.approx(threshold.hec18_velocity(1.25 * 0.01, depth), rel=0.03)
    flume = contraction.clear_water_depth(0.95 * 0.55 * 0.12 * 0.6, 0.3, 0.002) - 0.12
    assert contraction.dey_raikar(0.12, [0.95 * 0.55, 0.2], 0.55, 0.6, 0.3, 0.002) == pytest.approx(
        [flume, 0], rel=0.4
    )


def test_a_footing_matters_only_once_the_hole_reaches_it():
    simple = hec18.hec18(1.5, 4, 3)
    tops = np.linspace(-8, 7, 301)
    scour = complex_piers.complex_pier(simple, 1.5, 4, 3, 4, 12, 1.2, tops - 1.2, 1, 0.003, group_width=2)
    assert (scour[tops <= -simple] == simple).all()
    assert (scour >= np.minimum(simple, -tops)).all() and (scour > 0).all()
    assert scour.max() > simple
    assert complex_piers.complex_pier(0, 1.5, 0, 0, 4, 12, 1.2, 0.5, 1, 0.003, group_width=2) == 0


def test_piles_hide_behind_each_other_only_when_aligned():
    widths = complex_piers.pile_projection(
        0.5, 2, piles_across=3, pile_rows=4, attack_angle=[0, 1e-6, 45, 90]
    )
    assert widths == pytest.approx([1.5, 1.5, 3, 2], abs=1e-5)
    assert complex_piers.pile_group_width(0.5, 2, 1, 1) == 0.5
    assert math.isnan(complex_piers.pile_group_width(0.5, 2, math.inf, 1))


def test_riprap():
    assert riprap.riprap_size(2, "square") == pytest.approx(0.692 * 3.4**2 / (2 * 9.81 * 1.65))
    assert riprap.riprap_thickness(0.3, [0, 2]) == pytest.approx([0.9, 2])
    assert riprap.riprap_area(1, 10) == 5 * 14 - 10


def test_a_cap_far_above_the_bed_adds_no_scour():
    found = complex_piers.cap_scour(40, 3, 0, 0.7, 3, 1.5, np.linspace(5, 30, 2000), 0.003)
    assert (np.diff(found) <= 0).all() and found[-1] == 0
