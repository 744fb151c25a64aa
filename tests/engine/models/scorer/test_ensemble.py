"""What callers rely on beyond agreement: repeatable rows, monotone trees, and a safe stored form."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostRegressor, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from scourcast.engine.models.scorer import Ensemble, Trees, compile_members, from_arrays
from scourcast.engine.models.scorer.forest import BLOCK, FEW
from scourcast.engine.models.scorer.vectors import TABLE
from scourcast.sites.errors import InputError


@pytest.mark.parametrize("size", [0, 1, FEW - 1, FEW, 33, BLOCK - 1, BLOCK, BLOCK + 1, BLOCK + FEW])
def test_a_row_scores_the_same_in_any_batch(ensemble, rows, size):
    chosen = np.random.default_rng(size).permutation(len(rows))[:size]
    np.testing.assert_array_equal(ensemble.score(rows[chosen]), ensemble.score(rows)[chosen])


def test_threads_share_an_ensemble(ensemble, rows):
    with ThreadPoolExecutor(4) as pool:
        parts = list(pool.map(ensemble.score, np.array_split(rows, 16)))
    np.testing.assert_array_equal(np.vstack(parts), ensemble.score(rows))


def test_any_array_layout_is_taken(ensemble, rows):
    frozen = rows.copy()
    frozen.flags.writeable = False
    for table in (np.asfortranarray(rows), rows.tolist(), frozen):
        np.testing.assert_array_equal(ensemble.score(table), ensemble.score(rows))


@pytest.mark.parametrize("table", [[1, 2, 3, 4], [[1, 2, 3]], [[1, 2, 3, np.nan]], [[np.inf, 2, 3, 4]]])
def test_unusable_rows_are_refused(ensemble, table):
    with pytest.raises(ValueError, match=r"rows of 4 values|missing or infinite"):
        ensemble.score(table)


def test_monotone_trees_never_fall_by_even_a_rounding(training, rows):
    rising = (1, 0, 0, 0)
    models = {
        "histogram": HistGradientBoostingRegressor(max_iter=40, monotonic_cst=rising),
        "adaboost": AdaBoostRegressor(
            DecisionTreeRegressor(max_depth=5, monotonic_cst=rising), n_estimators=20
        ),
        "xgboost": XGBRegressor(n_estimators=40, monotone_constraints=rising, n_jobs=1),
    }
    compiled = compile_members({name: model.fit(*training) for name, model in models.items()})
    table = np.repeat(rows[:100], 200, axis=0)
    table[:, 0] = np.tile(np.linspace(-3, 3, 200), 100)
    steps = np.diff(compiled.score(table).reshape(100, 200, 3), axis=1)
    assert steps.min() == 0 and (steps.sum(axis=1) > 0).all()


@pytest.mark.parametrize("stumps", [3, 301])
@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_a_value_equal_to_its_threshold_goes_left(stumps, zero):
    thresholds = np.arange(stumps) - stumps // 2.0
    thresholds[stumps // 2] = zero
    feature, value = np.tile([0, -1, -1], stumps), np.tile([0, 0, 1.0], stumps)
    counter = Trees(feature, thresholds.repeat(3), value, np.ones(3 * stumps), np.ones(stumps), 0.0, False)
    values = np.tile([0.0, -0.0, 5e-324, -5e-324, 1, 1.7e308, -1.7e308], FEW)[:, None]
    passed = Ensemble({"counter": counter}, 1).score(values)[:, 0]
    np.testing.assert_allclose(passed, (values > thresholds).sum(axis=1), atol=1e-3)


def test_a_pickle_holds_the_arrays_and_not_the_layout(ensemble, rows):
    expected = ensemble.score(rows)
    pickled = pickle.dumps(ensemble)
    assert b"numba" not in pickled and b"Forest" not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled).score(rows), expected)


@pytest.mark.parametrize(("processor", "features"), [("generic", ""), ("haswell", "+avx2,+fma")])
def test_a_saved_ensemble_scores_on_other_processors_without_the_libraries(
    ensemble, rows, tmp_path, processor, features
):
    if features and TABLE < 8:
        pytest.skip("this processor cannot run AVX2")
    np.savez(tmp_path / "model.npz", rows=rows, **ensemble.arrays())
    script = (
        "import sys, numpy as np; from scourcast.engine.models.scorer import from_arrays;"
        "stored = np.load('model.npz'); np.save('scores', from_arrays(stored).score(stored['rows']));"
        "assert not {'sklearn', 'xgboost'} & set(sys.modules)"
    )
    environment = os.environ | {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    scores, expected = np.load(tmp_path / "scores.npy"), ensemble.score(rows)
    trees = [isinstance(member, Trees) for member in ensemble.members.values()]
    np.testing.assert_array_equal(scores[:, trees], expected[:, trees])
    assert (np.abs(scores - expected) <= 2e-5 * np.abs(expected).max(axis=0)).all()


def changed(index, value):
    def change(array):
        array = array.copy()
        array[index] = value
        return array

    return change


@pytest.mark.parametrize(
    ("key", "damage", "cause"),
    [
        ("format_version", lambda _: np.array(2), "format 2"),
        ("features", lambda _: np.array(3), "column outside"),
        ("kinds", changed(0, "net"), "'net' is missing"),
        ("names", changed(0, "other"), "'other.feature' is missing"),
        ("boosting.feature", changed(0, 4), "column outside"),
        ("boosting.feature", changed(0, -2), "out of range"),
        ("boosting.feature", changed(0, -1), "whole trees"),
        ("boosting.feature", changed(-1, 0), "whole trees"),
        ("boosting.feature", lambda array: array + 0.5, "wrong type"),
        ("boosting.value", lambda array: array[:-1], "wrong shape"),
        ("boosting.threshold", changed(0, np.nan), "not finite"),
        ("adaboost.weight", lambda array: array[1:], "whole trees"),
        ("adaboost.weight", changed(0, -1), "out of range"),
        ("process.support", lambda array: array[:, 1:], "wrong shape"),
        ("process.columns", changed(0, -1), "column outside"),
        ("process.scale", changed(0, 0), "out of range"),
        ("cubic.parent", changed(3, 3), "out of range"),
        ("cubic.factor", changed(3, 4), "out of range"),
    ],
)
def test_a_newer_or_damaged_ensemble_is_refused(ensemble, key, damage, cause):
    arrays = ensemble.arrays()
    with pytest.raises(InputError, match=cause):
        from_arrays(arrays | {key: damage(arrays[key])})


def test_shap_explains_the_stored_trees_as_it_does_the_originals(ensemble, estimators, rows):
    import shap

    for name in ("boosting", "histogram", "xgboost"):
        member = ensemble.members[name]
        stored = shap.TreeExplainer({"trees": member.shap_trees(), "base_offset": member.base})
        expected = shap.TreeExplainer(estimators[name]).shap_values(rows[:50])
        np.testing.assert_allclose(stored.shap_values(rows[:50]), expected, atol=1e-5)
