import math
import pickle
import subprocess
import sys

import numba
import numpy as np
import pandas as pd
import pytest

from scourcast.physics import elementary
from scourcast.physics.hec18 import hec18
from scourcast.physics.shapes import ROUND, SHARP


def test_scalars_give_a_float_and_arrays_broadcast():
    widths, depths = np.array([[1.0], [2.0]]), np.arange(1, 7, dtype=np.int32)[::2]
    table = hec18(widths, depths, velocity=np.float32(2))
    assert type(hec18(1, 3, 2)) is float
    assert table.tolist() == [[hec18(width, depth, 2) for depth in (1, 3, 5)] for width in (1, 2)]
    assert hec18([], 1, 1).shape == (0,)
    assert widths.flags.writeable


def test_a_result_does_not_depend_on_its_place_in_the_array():
    inputs = np.random.default_rng(0).uniform(0.1, 9, (5, 203))
    assert hec18(*inputs).tolist() == [hec18(*row) for row in inputs.T]


def test_a_nose_is_a_code_or_a_name():
    named = hec18(1, 3, 2, nose=pd.Series(["round", "sharp", None], dtype="category"))
    np.testing.assert_array_equal(named, [*hec18(1, 3, 2, nose=[ROUND, SHARP]), np.nan])
    with pytest.raises(ValueError, match="nose is one of round, circular, square, sharp; not 'oval'"):
        hec18(1, 3, 2, nose="oval")


@pytest.mark.parametrize("name", ["width", "depth", "velocity", "length", "nose", "width_normal", "k3"])
@pytest.mark.parametrize("value", [math.nan, -1])
def test_a_missing_or_impossible_argument_gives_nan_in_its_own_row(name, value):
    pier = {"width": 1, "depth": 0, "velocity": 2}
    assert math.isnan(hec18(**pier | {name: value}))
    assert np.isnan(hec18(**pier | {name: [1, value]})).tolist() == [False, True]


def test_a_masked_value_is_missing():
    assert np.isnan(hec18(1, np.ma.array([3, 9999], mask=[0, 1]), 2)).tolist() == [False, True]


def test_an_equation_runs_inside_a_kernel_and_pickles_by_name():
    inside = numba.njit(lambda depth: hec18(1.0, depth, 2.0, nose=ROUND))
    assert inside(3.0) == hec18(1, 3, 2, nose="round")
    assert pickle.loads(pickle.dumps(hec18)) is hec18


def test_elementary_functions_agree_with_numpy():
    x, degrees = np.linspace(-700, 700, 20_001), np.linspace(0, 90, 901)
    np.testing.assert_allclose(elementary.exp(x), np.exp(x), rtol=2e-13)
    np.testing.assert_allclose(elementary.log(np.exp(x)), np.log(np.exp(x)), rtol=1e-14)
    np.testing.assert_allclose(elementary.log(1 + x / 1e9), np.log(1 + x / 1e9), rtol=1e-14)
    np.testing.assert_allclose(elementary.power(degrees, 0.43), degrees**0.43, rtol=1e-14)
    np.testing.assert_allclose(elementary.tanh(x), np.tanh(x), atol=1e-14)
    np.testing.assert_allclose(elementary.sine(degrees), np.sin(np.radians(degrees)), atol=1e-15)
    np.testing.assert_allclose(elementary.cosine(degrees), np.cos(np.radians(degrees)), atol=1e-15)


def test_elementary_functions_at_their_ends():
    assert elementary.exp([-math.inf, -1e4, 0, 1e4, math.inf]).tolist() == [0, 0, 1, math.inf, math.inf]
    assert elementary.log([0, 1, math.inf]).tolist() == [-math.inf, 0, math.inf]


@pytest.mark.parametrize(
    "width", [np.arange(1.0, 9)[::2], np.frombuffer(b"." + np.ones(4).tobytes(), offset=1)]
)
def test_a_strided_or_misaligned_column_is_read_as_it_stands(width):
    depth = np.asfortranarray(np.arange(1.0, 9).reshape(2, 4))
    expected = [[hec18(a, y, 2) for a, y in zip(width, row, strict=True)] for row in depth]
    assert hec18(width, depth, 2).tolist() == expected
    assert hec18(width, depth[0], 2).tolist() == expected[0]


_PROGRAM = """
import logging, sys
import numpy as np
from scourcast.physics.compiled import equation, kernel

@equation
def scaled(x: float, factor: float = 3.0) -> float:
    assert factor < 9
    return x * factor

@kernel
def ends(values, step=1):
    return values[:: step * (len(values) - 1)].copy()

@kernel
def total(values):
    return scaled(ends(values).sum()) + scaled(factor=2, x=1)

logging.basicConfig(level=logging.INFO, stream=sys.stdout, format="%(message).9s")
print(total(np.arange(1.0, 5)), *scaled(2, [3, 9]), "numba.np.arraymath" in sys.modules)
"""


def test_compiling_is_announced_once_and_redone_only_when_a_source_changes(tmp_path):
    def run():
        return subprocess.check_output([sys.executable, tmp_path / "program.py"], text=True).split()

    (tmp_path / "program.py").write_text(_PROGRAM)
    assert run() == ["Compiling", "17.0", "6.0", "nan", "True"]
    assert run() == ["17.0", "6.0", "nan", "False"]
    (tmp_path / "neighbour.py").write_text("changed = True")
    assert run()[0] == "Compiling"
