import inspect

import numpy as np
import pytest

from scourcast.engine.equations import EQUATIONS, equation_scour, hec18_scour
from scourcast.sites import field_records
from scourcast.sites.gaps import prepare


@pytest.fixture(scope="module")
def field():
    return prepare(field_records())


def test_each_column_is_its_public_function(field):
    scour, known = equation_scour(field.conditions, 0.5), field.conditions._asdict() | {"k": 0.5}
    assert list(EQUATIONS) == ["hec18", "sheppard_melville", "melville", "froehlich", "khan_ismael"]
    assert np.isfinite(scour).all()
    for column, entry in zip(scour.T, EQUATIONS.values(), strict=True):
        names = known.keys() & inspect.signature(entry.function).parameters
        np.testing.assert_array_equal(column, entry.function(**{name: known[name] for name in names}))


def test_hec18_is_seldom_exceeded_in_the_field_but_overshoots(field):
    error = hec18_scour(field.conditions) - field.records["scour"]
    assert error.abs().mean() == pytest.approx(1.7, abs=0.1)
    assert (error < 0).mean() == pytest.approx(0.05, abs=0.01)


def test_row_order_changes_nothing(field):
    order = np.random.default_rng(0).permutation(field.conditions.size)
    shuffled = equation_scour(field.conditions.take(order), 0.5)
    np.testing.assert_array_equal(shuffled, equation_scour(field.conditions, 0.5)[order])


def test_an_impossible_record_gives_nan(field):
    piers = field.conditions.take([0, 1, 2])
    piers.velocity[0], piers.width[1] = np.nan, -1
    assert np.isnan(equation_scour(piers, 0.5)).sum(axis=1).tolist() == [5, 5, 0]
