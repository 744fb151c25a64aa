"""The solver against closed forms and conservation laws."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from scourcast.physics import afflux
from scourcast.physics.flow import G
from scourcast.physics.hydraulics import tubes
from scourcast.physics.hydraulics.bridge import PRESSURE, WEIR, YARNELL, weir_flow
from scourcast.physics.hydraulics.geometry import FAR, Bridge, Face, Pier, River, Section
from scourcast.physics.hydraulics.profile import AT_CRITICAL, ENERGY, FAULTS, LEVEL, REGIME, THROUGH, lay_out
from scourcast.physics.hydraulics.section import critical_level, wet
from scourcast.physics.hydraulics.step import ABOVE_ENDS, CHOKED, CRITICAL, JUMP

N = 0.03
COMPOUND = [(0, 6), (0, 2), (40, 2), (40, 0), (60, 0), (60, 2), (100, 2), (100, 6)]


def section(points, banks=None, roughness=((0, N),), rise=0.0, length=0.0, **others):
    ground = np.array(points, float) + np.array([0, rise])
    banks = banks or (ground[0, 0], ground[-1, 0])
    return Section("", ground, np.array(roughness, float), banks, (length,) * 3, **others)


def box(width=10, **others):
    return section([(0, 20), (0, 0), (width, 0), (width, 20)], **others)


def edges(one):
    return lay_out(River([one], [-1])).edges


def manning(area, perimeter, n=N):
    return area * (area / perimeter) ** (2 / 3) / n


def solve(sections, flow, level, bridges=None, **options):
    solver = lay_out(River(sections, range(-1, len(sections) - 1), bridges or {}, **options))
    return solver.solve([[flow] * len(sections)], [[level] + [np.nan] * (len(sections) - 1)])[0]


def through_bridge(flow, level, gap=(0, 20), chord=10.0, road=12.0, piers=(), **options):
    face = Face(np.array([[0, road], [20, road]]), np.array([[gap[0], chord], [gap[1], chord]]), piers=piers)
    bridge = Bridge("", face, face, 1.0, 5.0, **options)
    return solve([box(20), box(20, length=7)], flow, level, {1: bridge})[1]


def test_a_trapezoid_has_its_closed_form_conveyance():
    water = wet(edges(section([(0, 4), (8, 0), (18, 0), (26, 4)])), 3.0)
    assert water.area == pytest.approx(48) and sum(water.widths) == pytest.approx(22)
    assert water.conveyance == pytest.approx(manning(48, 10 + 6 * 5**0.5))


def test_a_compound_section_sums_its_parts_and_weights_its_velocity_head():
    water = wet(edges(section(COMPOUND, (40, 60), [(0, 0.08), (40, N), (60, 0.08)])), 3.0)
    side, main = manning(40, 41, 0.08), manning(60, 24)
    assert water.conveyances == pytest.approx((side, main, side))
    alpha = 140**2 * (2 * side**3 / 40**2 + main**3 / 60**2) / (2 * side + main) ** 3
    assert water.head == pytest.approx(alpha / (2 * G * 140**2))


def test_overbanks_split_at_each_n_station_and_between_pools():
    twice = wet(edges(section(COMPOUND, (40, 60), [(0, N), (10, N)])), 3.0)
    assert twice.conveyances[0] == pytest.approx(manning(10, 11) + manning(30, 30))
    island = section(COMPOUND, (40, 60), obstructions=np.array([[5.0, 10, 5]]))
    assert wet(edges(island), 3.0).conveyances[0] == pytest.approx(manning(5, 7) + manning(30, 31))


@pytest.mark.parametrize(("side", "composite"), [(4, True), (24, False)])
def test_a_channel_takes_a_composite_n_only_if_a_side_is_steep(side, composite):
    points = [(0, 2), (side, 0), (side + 10, 0), (2 * side + 10, 2)]
    found = wet(edges(section(points, roughness=[(0, 0.06), (side, N), (side + 10, 0.06)])), 2.0).conveyance
    slope = np.hypot(side, 2)
    n = ((2 * slope * 0.06**1.5 + 10 * N**1.5) / (2 * slope + 10)) ** (2 / 3)
    whole, split = manning(20 + 2 * side, 2 * slope + 10, n), manning(20, 10) + 2 * manning(side, slope, 0.06)
    assert found == pytest.approx(whole if composite else split)


@pytest.mark.parametrize(
    ("change", "below", "above"),
    [
        ({"ineffective": np.array([[-FAR, 40, 3.5, 0]])}, 100, 240),
        ({"ineffective": np.array([[-FAR, 40, 3.5, 1]])}, 100, 180),
        ({"levees": (40, 3.5, np.nan, np.nan)}, 100, 240),
        ({"obstructions": np.array([[-FAR, 40, 3.5]])}, 100, 180),
    ],
)
def test_dead_water_levees_and_obstructions(change, below, above):
    found = edges(section(COMPOUND, (40, 60), **change))
    assert [wet(found, level).area for level in (3.0, 4.0)] == pytest.approx([below, above])


def test_critical_depth_in_a_rectangle_and_a_triangle():
    assert critical_level(edges(box()), 50.0) == pytest.approx((25 / G) ** (1 / 3), abs=2e-4)
    triangle = section([(0, 5), (10, 0), (20, 5)])
    assert critical_level(edges(triangle), 30.0) == pytest.approx((2 * 30**2 / (G * 4)) ** 0.2, abs=2e-4)


@pytest.mark.parametrize("friction", range(1, 6))
def test_uniform_flow_stays_at_normal_depth(friction):
    sections = [box(rise=0.1 * at, length=100) for at in range(20)]
    solved = solve(sections, manning(20, 14) * 0.001**0.5, 2.0, friction=friction)
    assert solved[:, LEVEL] - 0.1 * np.arange(20) == pytest.approx(2, abs=1e-3)
    assert not solved[:, FAULTS].any()


@pytest.mark.parametrize("start", [4.0, 1.5], ids=["backwater", "drawdown"])
def test_a_profile_follows_the_equation_of_gradually_varied_flow(start):
    flow, x = 27.0, np.arange(101) * 20.0

    def rise(_, y):
        return -(0.001 - (flow / manning(10 * y, 10 + 2 * y)) ** 2) / (1 - flow**2 / (G * 100 * y**3))

    sections = [box(rise=0.001 * at, length=20, contraction=0, expansion=0) for at in x]
    exact = solve_ivp(rise, (0, 2000), [start], t_eval=x, rtol=1e-9).y[0]
    assert solve(sections, flow, start)[:, LEVEL] - 0.001 * x == pytest.approx(exact, abs=3e-3)


def test_a_steep_channel_is_flagged_and_takes_critical_depth():
    solved = solve([box(rise=5.0 * at, length=100) for at in range(3)], 50, AT_CRITICAL)
    assert solved[:, LEVEL] - [0, 5, 10] == pytest.approx((25 / G) ** (1 / 3), abs=1e-3)
    assert (solved[:, FAULTS] == CRITICAL).all()


def test_water_above_an_end_is_flagged():
    assert solve([box()], 10, 21.0)[0, FAULTS] == ABOVE_ENDS


def test_a_stop_on_a_jump_is_flagged():
    dead = section(
        COMPOUND, (40, 60), length=2000, ineffective=np.array([[-FAR, 40, 4.2, 0], [60, FAR, 4.2, 0]])
    )
    flagged = [solve([section(COMPOUND, (40, 60)), dead], flow, 3.9)[1] for flow in range(20, 200, 5)]
    stops = [row for row in flagged if row[FAULTS] == JUMP]
    assert stops and all(row[LEVEL] == pytest.approx(4.2, abs=1e-3) for row in stops)


@given(st.lists(st.floats(0, 5), min_size=6, max_size=30), st.floats(0.1, 7), st.floats(1, 1000))
def test_tubes_sum_to_the_flow_and_the_area(heights, depth, flow):
    points = [(7.0 * (at - at // 4), z) for at, z in enumerate(heights)]  # every fourth makes a wall
    found = edges(section(points, (5, 16), [(0, 0.1), (5, N), (18, 0.06)]))
    water = wet(found, min(heights) + depth)
    if water.area > 0:
        sliced = tubes.stream_tubes(found, water, flow)
        assert sliced[:, [tubes.FLOW, tubes.AREA]].sum(axis=0) == pytest.approx([flow, water.area])
        assert tubes.fastest(sliced, -FAR, FAR) >= flow / water.area * (1 - 1e-9)


def test_tube_velocity_goes_as_depth_to_the_two_thirds():
    found = edges(section([(0, 4), (100, 0), (200, 4)]))
    sliced = tubes.stream_tubes(found, wet(found, 4.0), 500.0)[tubes.SLICES : 2 * tubes.SLICES]
    ratio = sliced[:, tubes.FLOW] / sliced[:, tubes.AREA] / (sliced[:, tubes.AREA] / 10) ** (2 / 3)
    assert ratio == pytest.approx(ratio[0])


def pier(station, width=1.0, **others):
    return Pier(station, np.array([[width, -5.0], [width, 30]]), **others)


def test_piers_rafts_and_narrower_openings_each_raise_the_water():
    cases = [
        {},
        {"piers": [pier(10)]},
        {"piers": [pier(10, raft=(5, 1))]},
        {"piers": [pier(10, raft=(5, 1))], "gap": (2, 18)},
    ]
    levels = [through_bridge(100, 3.0, **case)[LEVEL] for case in cases]
    assert levels[0] == pytest.approx(solve([box(20), box(20, length=7)], 100, 3.0)[1, LEVEL], abs=1e-3)
    assert (np.diff(levels) > 0.002).all()


def test_yarnell_agrees_with_his_formula():
    found = through_bridge(100, 3.0, piers=[pier(7), pier(13)], energy=False, yarnell=1.25)
    assert found[REGIME] == YARNELL
    assert found[LEVEL] - 3 == pytest.approx(afflux.yarnell(3, 100 / 60 / (3 * G) ** 0.5, 0.1, 1.25))


def test_a_choked_opening_is_flagged():
    assert int(through_bridge(100, 2.0, gap=(8, 12))[FAULTS]) & CHOKED


def test_sluice_and_orifice_flow():
    sluice = through_bridge(100, 2.9, (5, 15), 3.0, sluice_coefficient=0.4)
    assert sluice[REGIME] == PRESSURE
    assert sluice[ENERGY] == pytest.approx(1.5 + (100 / (0.4 * 30)) ** 2 / (2 * G), abs=1e-3)
    orifice = through_bridge(100, 3.5, (5, 15), 3.0, piers=[pier(10)])
    assert orifice[ENERGY] == pytest.approx(3.5 + (100 / (0.8 * 27)) ** 2 / (2 * G), abs=1e-3)


def test_the_flows_under_and_over_the_deck_sum_to_the_whole():
    found = through_bridge(200, 3.5, (5, 15), 3.0, 4.0)
    under, over = 0.8 * 30 * (2 * G * (found[ENERGY] - 3.5)) ** 0.5, 1.44 * 20 * (found[ENERGY] - 4) ** 1.5
    assert found[REGIME] == WEIR
    assert (found[THROUGH], 200) == pytest.approx((under, under + over), rel=1e-3)


def test_a_sloping_weir_is_integrated_exactly():
    assert weir_flow(edges(section([(0, 2), (10, 0), (20, 2)])), 1.44, 1.0, -5.0) == pytest.approx(
        1.44 * 10 * 0.4
    )


def test_a_tributary_starts_from_the_river_that_it_joins():
    branch = replace(box(), lengths=(100.0,) * 3)
    solved = lay_out(River([box(20), branch, branch], [-1, 0, 0])).solve(
        [[60, 30, 30]], [[3, np.nan, np.nan]]
    )[0]
    assert solved[1, LEVEL] == pytest.approx(solved[2, LEVEL]) and solved[1, ENERGY] > solved[0, ENERGY]
