import inspect

import numpy as np
import pytest

from scourcast.physics import circular_pier as pier
from scourcast.sites.bundled import lab_records

# The formulas run uncompiled here: compiling all 25 takes seconds, and the workbench's tests do that.
FORMULAS = {equation.__name__: equation.__wrapped__ for equation in pier.TABLE_A}
CASE = {"width": 0.3048, "depth": 0.3048, "velocity": 0.3048, "critical_velocity": 0.381, "d50": 0.001}
# A pier of 1 ft in 1 ft of water at 1 ft/s, with V/Vc = 0.8 on 1 mm sand: scour in feet, by hand from Table A.
BY_HAND = {
    "inglis_poona_1": 0.7,
    "inglis_poona_2": 0.73,
    "laursen_toch": 1.35,
    "chitale": 0.4916,
    "blench_inglis_1": 0.8,
    "blench_inglis_2": 0.53,
    "larras": 1.42,
    "neill_1964": 1.5,
    "breusers_1965": 1.4,
    "shen_1969": 1.0689,
    "blench_1969": 0.5286,
    "shen_1971": 0.8583,
    "hancu": 0.5297,
    "coleman": 1.8316,
    "neill_1973": 1.5,
    "breusers_1977": 0.9139,
    "jain_fischer": 1.2606,
    "froehlich_1988": 0.3574,
    "froehlich_1988_design": 1.3574,
    "melville_sutherland": 1.4976,
    "ansari_qadar": 0.0787,
    "simplified_chinese": 1.0529,
    "lyn": 0.1087,
    "choi": 1.4191,
    "shamshirband": 0.8258,
}


def call(name, case):
    return FORMULAS[name](**{key: case[key] for key in inspect.signature(FORMULAS[name]).parameters})


@pytest.mark.parametrize("name", FORMULAS)
def test_a_case_worked_by_hand(name):
    assert call(name, CASE) / 0.3048 == pytest.approx(BY_HAND[name], rel=2e-3)


def test_blench_with_the_exponent_one_third_is_blench_inglis_in_metres():
    river = {"width": 2.0, "depth": 3.0, "velocity": 2.0, "d50": 0.002}
    assert call("blench_1969", river) + 3 == pytest.approx(call("blench_inglis_2", river) + 3, rel=0.002)


def test_ansari_qadar_from_feet_to_metres_is_the_metric_law():
    assert call("ansari_qadar", {"width": 2.0}) == pytest.approx(0.86 * 2**3, rel=0.02)
    assert call("ansari_qadar", {"width": 4.0}) == pytest.approx(3.6 * 4**0.4, rel=0.001)


def test_each_is_of_the_size_of_the_clear_water_measurements():
    tests = (
        lab_records().records.query("velocity <= critical_velocity").rename(columns={"width_normal": "width"})
    )
    cases = tests[::5].to_dict("records")
    ratios = {name: np.median([call(name, case) / case["scour"] for case in cases]) for name in FORMULAS}
    # One is a cubic meant for piers metres wide, and the other has no term for the pier.
    assert {name for name, ratio in ratios.items() if not 1 / 3 < ratio < 2} == {"ansari_qadar", "lyn"}
