"""Each member against its own library."""

import json

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import AdaBoostRegressor, GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBRegressor

from scourcast.engine.models.scorer import Trees, compile_members


def assert_agrees(scores, expected, name=""):
    assert np.abs(scores - expected).max() <= 1e-4 * np.abs(expected).max(), name


@pytest.mark.parametrize("reach", [1, 4, 1e6])
def test_members_agree_inside_and_far_outside_the_training_range(ensemble, estimators, rows, reach):
    table = np.vstack([rows[:1], rows.mean(axis=0) + reach * (rows - rows.mean(axis=0))])
    for (name, estimator), scores in zip(estimators.items(), ensemble.score(table).T, strict=True):
        assert_agrees(scores, estimator.predict(table), name)


def library_splits(model):
    """(column, threshold) of every split, read from the library and not from the compiled member."""
    if isinstance(model, Pipeline):
        scaler, splits = model[0], library_splits(model[1])
        column = splits[:, 0].astype(int)
        splits[:, 1] = splits[:, 1] * scaler.scale_[column] + scaler.mean_[column] * scaler.with_mean
        return splits
    if isinstance(model, XGBRegressor):
        trees = json.loads(model.get_booster().save_raw("json"))["learner"]["gradient_booster"]["model"][
            "trees"
        ]
        nodes = [(t["split_indices"], np.float32(t["split_conditions"]), t["left_children"]) for t in trees]
    elif isinstance(model, HistGradientBoostingRegressor):
        nodes = [
            [p.nodes[key] for key in ("feature_idx", "num_threshold", "left")] for (p,) in model._predictors
        ]
    else:
        trees = [tree.tree_ for tree in np.ravel(model.estimators_)]
        nodes = [(tree.feature, tree.threshold, tree.children_left) for tree in trees]
    nodes = np.hstack(nodes).T
    return nodes[nodes[:, 2] > 0, :2]


def test_trees_agree_at_and_beside_every_threshold(ensemble, estimators, rows):
    for name, member in ensemble.members.items():
        if not isinstance(member, Trees) or name == "no_splits":
            continue
        compiled = np.column_stack([member.feature, member.threshold])[member.feature >= 0]
        column, at = np.vstack([library_splits(estimators[name]), compiled]).T
        beside = [
            np.nextafter(at.astype(kind), kind(to)) for kind in (np.float32, np.float64) for to in (-1e9, 1e9)
        ]
        values = np.concatenate([at, at.astype(np.float32), *beside])
        table = np.resize(rows[:-1], (len(values), 4))
        table[np.arange(len(values)), np.tile(column.astype(int), 6)] = values
        scores = ensemble.score(table)[:, ensemble.names.index(name)]
        np.testing.assert_allclose(scores, estimators[name].predict(table), rtol=0, atol=1e-5, err_msg=name)


def test_precision_follows_the_conditioning_of_a_gaussian_process(training, rows):
    table, target = (array[:120] for array in training)
    chosen = []
    for length in (0.3, 1, 3, 20):
        for noise in (1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-10):
            process = GaussianProcessRegressor(RBF(length), alpha=noise, optimizer=None, normalize_y=True)
            model = make_pipeline(StandardScaler(), process).fit(table, target)
            compiled = compile_members({"process": model})
            for sample in (table, rows[:300]):
                assert_agrees(compiled.score(sample)[:, 0], model.predict(sample), (length, noise))
            chosen.append(compiled.members["process"].single)
    assert 5 < sum(chosen) < len(chosen) - 5


def test_members_may_read_their_own_columns(training, rows):
    table, target = (array[:100] for array in training)
    columns = {"trees": [2, 0], "process": [1], "ridge": [3, 1, 0]}
    models = {
        "trees": GradientBoostingRegressor(n_estimators=5),
        "process": make_pipeline(
            StandardScaler(), GaussianProcessRegressor(RBF(), alpha=0.1, optimizer=None)
        ),
        "ridge": make_pipeline(StandardScaler(), KernelRidge(kernel="poly")),
    }
    fitted = {name: model.fit(table[:, columns[name]], target) for name, model in models.items()}
    scores = compile_members(fitted, columns, features=5).score(np.column_stack([rows, rows[:, 0]]))
    for name, column in zip(fitted, scores.T, strict=True):
        assert_agrees(column, fitted[name].predict(rows[:, columns[name]]), name)
    with pytest.raises(ValueError, match="fitted on 2 columns"):
        compile_members({"trees": fitted["trees"]}, {"trees": [0, 1, 2]})


def test_boosting_that_stopped_early_agrees(training, rows):
    table, target = training
    xgboost = XGBRegressor(n_estimators=60, learning_rate=1, early_stopping_rounds=4, n_jobs=1)
    xgboost.fit(table[:200], target[:200], eval_set=[(table[200:], target[200:])], verbose=False)
    adaboost = AdaBoostRegressor(DecisionTreeRegressor(), random_state=0).fit(table, table[:, 3] > 0)
    assert xgboost.best_iteration < 50 and len(adaboost.estimators_) < 50
    for model in (xgboost, adaboost):
        assert_agrees(compile_members({"model": model}).score(rows)[:, 0], model.predict(rows))


@pytest.mark.parametrize("count", [2, 4, 7])
def test_a_tied_weighted_median_takes_the_lower_value(training, rows, count):
    model = AdaBoostRegressor(n_estimators=count, random_state=0).fit(*training)
    model.estimator_weights_[:] = 1
    np.testing.assert_array_equal(compile_members({"model": model}).score(rows)[:, 0], model.predict(rows))


@pytest.mark.parametrize(
    ("model", "targets", "cause"),
    [
        (LinearRegression(), 1, "LinearRegression is not one of"),
        (TransformedTargetRegressor(KernelRidge(kernel="poly")), 1, "is not one of"),
        (make_pipeline(MinMaxScaler(), KernelRidge(kernel="poly")), 1, "only a StandardScaler"),
        (GradientBoostingRegressor(n_estimators=2, init=LinearRegression()), 1, "another estimator"),
        (HistGradientBoostingRegressor(max_iter=2, loss="poisson"), 1, "link function"),
        (HistGradientBoostingRegressor(max_iter=2, categorical_features=[0]), 1, "categorical"),
        (AdaBoostRegressor(LinearRegression(), n_estimators=2), 1, "not built of decision trees"),
        (XGBRegressor(n_estimators=2, n_jobs=1, objective="reg:gamma"), 1, "link function"),
        (XGBRegressor(n_estimators=2, n_jobs=1, booster="dart", rate_drop=0.5), 1, "not gbtree"),
        (XGBRegressor(n_estimators=2, n_jobs=1, missing=0), 1, "missing"),
        (XGBRegressor(n_estimators=2, n_jobs=1), 2, "several targets"),
        (GaussianProcessRegressor(Matern(), alpha=1, optimizer=None), 1, "kernel is not"),
        (GaussianProcessRegressor(RBF() + RBF(3), alpha=1, optimizer=None), 1, "kernel is not"),
        (GaussianProcessRegressor(RBF() + 2, alpha=1, optimizer=None), 1, "kernel is not"),
        (GaussianProcessRegressor(RBF(), alpha=1, optimizer=None), 2, "several targets"),
        (KernelRidge(kernel="rbf"), 1, "not polynomial"),
        (KernelRidge(kernel="poly", degree=1.5, gamma=0.01), 1, "whole number"),
    ],
)
def test_what_cannot_be_scored_exactly_is_refused(model, targets, cause):
    table = np.random.default_rng(0).integers(1, 5, (50, 3)).astype(float)
    model.fit(table, table[:, :targets].squeeze())
    with pytest.raises(ValueError, match=f"Cannot compile odd: .*{cause}"):
        compile_members({"odd": model})


def test_trees_that_split_on_missing_values_agree_on_present_ones(training, rows):
    table, target = (array.copy() for array in training)
    table[target > 3, 0] = np.nan
    for model in (HistGradientBoostingRegressor(max_iter=5), XGBRegressor(n_estimators=5, n_jobs=1)):
        model.fit(table, target)
        assert_agrees(compile_members({"model": model}).score(rows)[:, 0], model.predict(rows))


def test_an_unfitted_estimator_is_refused():
    with pytest.raises(ValueError, match="not fitted"):
        compile_members({"new": GradientBoostingRegressor()})
