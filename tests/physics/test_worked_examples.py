"""HEC-18's worked examples, in its own feet, and two from independent calculators."""

import math

import pytest

from scourcast.physics import complex_piers, contraction, duration, hec18, piers, shapes, threshold
from scourcast.physics.flow import G, froude

FT = 0.3048
CFS = FT**3
FLOW = {"depth": 10.2 * FT, "velocity": 11.02 * FT}
PIER = {"width": 4 * FT, "length": 59 * FT, "nose": "round"}


def feet(value, within=0.05):
    """Equal to a figure printed to a tenth of a foot."""
    return pytest.approx(value * FT, abs=within * FT)


def test_aligned_pier():
    assert froude(**FLOW) == pytest.approx(0.61, abs=0.005)
    assert hec18.hec18(**PIER, **FLOW) == feet(9.9)
    assert hec18.hec18(**PIER, **FLOW, limit=True) == feet(9.6, 1e-9)


def test_skewed_pier():
    assert hec18.shape_factor(**PIER, attack_angle=20, width_normal=0) == pytest.approx(2.86, abs=0.005)
    # The printed 28.3 is the product of two rounded figures.
    assert hec18.hec18(**PIER, **FLOW, attack_angle=20) == feet(28.3, 0.1)
    assert hec18.hec18(**PIER, **FLOW, attack_angle=20, limit=True) == feet(28.3, 0.1)


def test_florida_method():
    critical = threshold.melville_velocity(0.0073, FLOW["depth"])
    assert critical == feet(5.2)
    assert shapes.capped_width(**PIER, attack_angle=20, width_normal=0) == feet(20.2)
    assert piers.sheppard_melville(
        **PIER, **FLOW, d50=0.0073, critical_velocity=critical, attack_angle=20
    ) == feet(23.1)


def test_debris():
    flow = {"depth": 11.5 * FT, "velocity": 9 * FT, "nose": "round"}
    triangular, rectangular = hec18.debris_width(
        2.5 * FT, 11.5 * FT, 20 * FT, 4 * FT, ["triangular", "rectangular"]
    )
    assert hec18.hec18(2.5 * FT, **flow) == feet(6.8)
    assert (triangular, rectangular) == (feet(3.78, 0.005), feet(7.3))
    assert hec18.hec18(triangular, **flow) == feet(8.9)


def test_cohesive_bed():
    assert hec18.hec18_cohesive(4 * FT, 11.02 * FT, 10.5 * FT, nose="round") == feet(12.2)


def test_exposed_footing():
    simple = hec18.hec18(**PIER, **FLOW)
    cap = {"cap_width": 8, "cap_length": 65, "cap_thickness": 5.25, "cap_height": -0.33, "roughness": 0.024}
    cap = {name: value * FT for name, value in cap.items()}
    stem = simple * complex_piers.stem_factor(4 * FT, 4.92 * FT, 2.5 * FT)
    assert stem == feet(0.6)
    assert complex_piers.cap_scour(**FLOW, stem_scour=stem, **cap) == feet(14.8)
    assert complex_piers.complex_pier(simple, 4 * FT, **FLOW, **cap, overhang=2.5 * FT) == feet(15.4)


def test_pile_cap_in_the_flow():
    """HEC-18 reads its factors from charts, which their fitted curves match within 3%."""
    flow = {"depth": 51.8 * FT, "velocity": 11.2 * FT}
    cap = {
        "cap_width": 53.25,
        "cap_length": 53.25,
        "cap_thickness": 16,
        "cap_height": 25.5,
        "roughness": 0.01,
    }
    cap = {name: value * FT for name, value in cap.items()}
    simple = hec18.hec18(32 * FT, **flow)
    stem = simple * complex_piers.stem_factor(32 * FT, 41.5 * FT, 8.62 * FT)
    below = complex_piers.cap_scour(**flow, stem_scour=stem, **cap)
    group = complex_piers.pile_group_width(5.5 * FT, 13.75 * FT, piles_across=4, pile_rows=3)
    piles = complex_piers.pile_scour(*flow.values(), stem + below, group, 25.5 * FT, "round")
    total = complex_piers.complex_pier(
        simple, 32 * FT, **flow, **cap, overhang=8.62 * FT, group_width=group, pile_nose="round"
    )
    assert group / FT == pytest.approx(22 * 0.58 * 1.16, rel=0.01)
    assert [stem / FT, below / FT, piles / FT] == pytest.approx([3.2, 12.8, 21.24], rel=0.03)
    assert total == pytest.approx(stem + below + piles)


def test_critical_velocity():
    assert threshold.hec18_velocity(0.001, 10 * FT) == feet(2.4)


def test_clear_water_contraction():
    """San Diego State University's sample problem."""
    assert contraction.clear_water_depth(10, 8, 0.005) - 0.8 == pytest.approx(0.263, abs=0.002)


def test_pressure_flow_in_clear_water():
    """HEC-18's constants for metres and feet, 0.025 and 0.0077, differ by 1%."""
    depth = contraction.clear_water_depth(2800 * CFS, 40 * FT, 0.015)
    assert depth == feet(10.5, 0.06)
    assert contraction.separation_thickness(10 * FT, 8 * FT, 3 * FT) == feet(2.77, 0.005)
    assert contraction.pressure_scour(depth, 10 * FT, 8 * FT, 3 * FT) == feet(5.27, 0.06)


def test_pressure_flow_on_a_live_bed():
    depth = contraction.live_bed_depth(10 * FT, 2000 * CFS, 2800 * CFS, 40 * FT, 40 * FT)
    assert depth == feet(13.3)
    assert contraction.pressure_scour(depth, 10 * FT, 8 * FT, 3 * FT) == feet(8.1)


def test_overtopped_deck():
    deck = (12 * FT, 8 * FT, 3 * FT)
    approach = contraction.discharge_below_deck(2000 * CFS, *deck)
    depth = contraction.live_bed_depth(11 * FT, approach, 2200 * CFS, 40 * FT, 40 * FT)
    assert approach / CFS == pytest.approx(1811, abs=0.5)
    assert depth == feet(13.0)
    assert contraction.separation_thickness(*deck) == feet(3.05, 0.005)
    assert contraction.pressure_scour(depth, *deck) == feet(8.05, 0.005)


def test_time_development():
    """An independent calculator's figures, for a Shields number of 0.045."""
    critical = math.sqrt(0.045 * 1.65 * G * 0.002) * threshold.log_profile(0.002, 3)
    flow = {"width": 2, "depth": 3, "velocity": 0.85 * critical}
    assert critical == pytest.approx(0.860, abs=5e-4)
    assert hec18.hec18(**flow, nose="circular") == pytest.approx(2.142, abs=5e-4)
    flow["critical_velocity"] = critical
    assert piers.sheppard_melville(**flow, d50=0.002, nose="circular") == pytest.approx(2.505, abs=5e-4)
    assert duration.melville_chiew_time(**flow) / 86400 == pytest.approx(42.09, abs=0.005)
    reached = duration.melville_chiew_factor(**flow, duration=[7200, 86400])
    assert reached == pytest.approx([0.4841, 0.7254], abs=5e-5)
