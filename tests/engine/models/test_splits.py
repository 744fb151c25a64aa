import numpy as np
import pytest
from sklearn.dummy import DummyRegressor

from scourcast.engine.models.families import FAMILIES, build
from scourcast.engine.models.splits import cross_predict, fit, make_folds

RANDOM = np.random.default_rng(0)
TARGET, GROUPS = RANDOM.lognormal(size=200), RANDOM.integers(0, 30, 200)


def test_a_group_is_never_on_both_sides_and_each_repeat_tests_every_row_once():
    folds = make_folds(TARGET, 5, groups=GROUPS, repeats=2)
    assert all(not set(GROUPS[train]) & set(GROUPS[test]) for train, test in folds)
    for repeat in (folds[:5], folds[5:]):
        assert sorted(np.concatenate([test for _, test in repeat])) == list(range(200))
    assert not np.array_equal(folds[0].test, folds[5].test)


def test_there_are_no_more_folds_than_groups():
    assert len(make_folds(TARGET, 5, groups=GROUPS % 3)) == 3
    with pytest.raises(ValueError, match="at least two folds"):
        make_folds(TARGET, 5, groups=np.zeros(200))


def test_stratified_folds_each_span_the_target():
    decile = TARGET.argsort().argsort() // 20
    for _, test in make_folds(TARGET, 5):
        assert np.bincount(decile[test]).tolist() == [4] * 10


def test_a_prediction_comes_from_the_other_groups():
    target, groups = np.array([1.0, 3, 10, 20]), [0, 0, 1, 1]
    predicted = cross_predict(DummyRegressor, np.zeros((4, 1)), target, make_folds(target, groups=groups))
    assert predicted.tolist() == [15, 15, 2, 2]


@pytest.mark.parametrize("family", [name for name, family in FAMILIES.items() if family.takes_monotone])
def test_a_constrained_family_never_falls(family):
    x = np.linspace(0, 6, 80)[:, None]
    predicted = fit(build(family, monotone=[1]), x, x[:, 0] + 3 * np.sin(3 * x[:, 0])).predict(x)
    assert np.diff(predicted).min() >= -1e-6 and np.ptp(predicted) > 2


def test_a_constraint_is_never_silently_dropped():
    with pytest.raises(ValueError, match="takes no monotone"):
        build("svr", monotone=[1])
