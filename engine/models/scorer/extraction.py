"""Fitted scikit-learn and XGBoost estimators read into members. What has no exact equivalent is refused."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb, factorial, prod
from typing import Any, NamedTuple

import numpy as np

from .ensemble import Ensemble
from .members import LEAF, Member, Polynomial, RadialBasis, Trees, require

MOST_MONOMIALS = 100_000
SINGLE_PRECISION_ERROR = 2e-5  # of the largest fitted value: what float32 may cost a Gaussian process


@dataclass(frozen=True)
class _Inputs:
    """An estimator sees (x[columns] - centre) / scale."""

    columns: np.ndarray
    centre: np.ndarray
    scale: np.ndarray


class _Nodes(NamedTuple):
    """One tree in its library's order, with the root first. A leaf's `left` is below 1."""

    left: np.ndarray
    right: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    value: np.ndarray
    cover: np.ndarray


def compile_members(
    estimators: Mapping[str, Any],
    columns: Mapping[str, Sequence[int]] | None = None,
    features: int | None = None,
) -> Ensemble:
    """Read fitted regressors, bare or after a `StandardScaler` in a `Pipeline`, into one ensemble.

    `columns` names, for a member fitted on part of the table, the columns that it saw, in its order.
    `features` is the table's width, needed only if no member reads the last column.
    """
    members, width = {}, 0
    for name, estimator in estimators.items():
        try:
            model, inputs = _unwrap(estimator, (columns or {}).get(name))
            members[name] = _READERS[type(model).__name__](model, inputs)
        except ValueError as error:
            raise ValueError(f"Cannot compile {name}: {error}") from error
        width = max(width, int(inputs.columns.max()) + 1)
    return Ensemble(members, features or width)


def _unwrap(estimator: Any, columns: Sequence[int] | None) -> tuple[Any, _Inputs]:
    *before, model = [step for _, step in estimator.steps] if _is(estimator, "Pipeline") else [estimator]
    require(_is(model, *_READERS), f"{type(model).__name__} is not one of {', '.join(_READERS)}")
    require(hasattr(model, "n_features_in_"), "it is not fitted")
    count = model.n_features_in_
    require(columns is None or len(columns) == count, f"it was fitted on {count} columns")
    centre, scale = np.zeros(count), np.ones(count)
    if before:
        scaler = before[0]
        require(len(before) == 1 and _is(scaler, "StandardScaler"), "only a StandardScaler may come first")
        centre = scaler.mean_ if scaler.with_mean else centre
        scale = scaler.scale_ if scaler.with_std else scale
    return model, _Inputs(np.arange(count) if columns is None else np.array(columns), centre, scale)


def _is(thing: Any, *classes: str) -> bool:
    """By name: that imports nothing, and refuses subclasses, which may predict differently."""
    return type(thing).__name__ in classes


def _preorder(tree: _Nodes) -> _Nodes:
    left, right = tree.left.tolist(), tree.right.tolist()
    order, pending = [], [0]
    while pending:
        order.append(node := pending.pop())
        if left[node] > 0:
            pending += [right[node], left[node]]
    return _Nodes(*(array[order] for array in tree))


def _last_true(holds: Callable[[np.ndarray], np.ndarray], count: int) -> np.ndarray:
    """The largest float64 that passes each of `count` falling tests, by bisection on its bits."""
    sign = np.uint64(1 << 63)

    def number(key: np.ndarray) -> np.ndarray:  # keys rise as the numbers do
        return np.where(key & sign, key ^ sign, ~key).view(np.float64)

    key = np.zeros(count, np.uint64)
    with np.errstate(over="ignore", invalid="ignore"):
        for bit in reversed(range(64)):
            trial = key | np.uint64(1 << bit)
            key = np.where(np.isfinite(number(trial)) & holds(number(trial)), trial, key)
    return number(key)


def _trees(
    trees: Iterable[_Nodes],
    inputs: _Inputs,
    dtype: type,
    goes_left: np.ufunc,
    base: float = 0.0,
    weight: np.ndarray | None = None,
) -> Trees:
    """Scaling, rounding to `dtype` and the library's comparison all fold into one float64 threshold."""
    ordered = [_preorder(tree) for tree in trees]
    nodes = _Nodes(*map(np.concatenate, zip(*ordered, strict=True)))
    split = nodes.left > 0
    tested, limit = nodes.feature[split], nodes.threshold[split]
    centre, scale = inputs.centre[tested], inputs.scale[tested]
    feature, threshold = np.full(len(split), LEAF), np.zeros(len(split))
    feature[split] = inputs.columns[tested]
    threshold[split] = _last_true(
        lambda x: goes_left(((x - centre) / scale).astype(dtype), limit), len(limit)
    )
    median = weight is not None
    weight = np.ones(len(ordered)) if weight is None else weight
    return Trees(feature, threshold, np.where(split, 0.0, nodes.value), nodes.cover, weight, base, median)


def _decision_tree(model: Any, rate: float = 1.0) -> _Nodes:
    require(_is(model, "DecisionTreeRegressor"), "it is not built of decision trees")
    tree = model.tree_
    return _Nodes(
        tree.children_left,
        tree.children_right,
        tree.feature,
        tree.threshold,
        rate * tree.value[:, 0, 0],
        tree.weighted_n_node_samples,
    )


def _gradient_boosting(model: Any, inputs: _Inputs) -> Trees:
    require(model.init in (None, "zero"), "it starts from another estimator")
    base = 0.0 if model.init == "zero" else model.init_.constant_.item()
    trees = (_decision_tree(tree, model.learning_rate) for tree in model.estimators_[:, 0])
    return _trees(trees, inputs, np.float32, np.less_equal, base)


def _histogram_boosting(model: Any, inputs: _Inputs) -> Trees:
    require(model.loss in ("squared_error", "absolute_error", "quantile"), "its loss has a link function")
    require(model.is_categorical_ is None, "it has categorical features")
    names = ("left", "right", "feature_idx", "num_threshold", "value", "count")
    trees = (_Nodes(*(tree.nodes[name] for name in names)) for (tree,) in model._predictors)
    return _trees(trees, inputs, np.float64, np.less_equal, model._baseline_prediction.item())


def _adaboost(model: Any, inputs: _Inputs) -> Trees:
    weight = model.estimator_weights_[: len(model.estimators_)]
    if len(weight) == 1:  # a first tree no better than chance is kept with no weight
        weight = np.ones(1)
    trees = (_decision_tree(tree) for tree in model.estimators_)
    return _trees(trees, inputs, np.float32, np.less_equal, weight=weight)


def _xgboost(model: Any, inputs: _Inputs) -> Trees:
    learner = json.loads(model.get_booster().save_raw("json"))["learner"]
    booster, settings = learner["gradient_booster"], learner["learner_model_param"]
    unlinked = ("reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror", "reg:quantileerror")
    require(learner["objective"]["name"] in unlinked, "its objective has a link function")
    # Later XGBoost versions store dart as gbtree, with its weights beside or inside the model.
    plain = booster["name"] == "gbtree" and "weight_drop" not in {*booster, *booster["model"]}
    require(plain, "its booster is not gbtree")
    require(settings["num_target"] == "1", "it has several targets")
    require(np.isnan(model.missing), "it takes a number to mean missing")
    stored = booster["model"]["trees"]
    if "best_iteration" in learner["attributes"]:  # where early stopping makes `predict` end
        stored = stored[: booster["model"]["iteration_indptr"][model.best_iteration + 1]]
    require(not any(any(tree["split_type"]) for tree in stored), "it has categorical features")
    trees = (
        _Nodes(
            *(np.array(tree[name]) for name in ("left_children", "right_children", "split_indices")),
            # A leaf keeps its value where a split keeps its threshold.
            *(np.array(tree[name], np.float32) for name in ("split_conditions",) * 2 + ("sum_hessian",)),
        )
        for tree in stored
    )
    return _trees(trees, inputs, np.float32, np.less, float(settings["base_score"].strip("[]")))


def _radial_kernel(kernel: Any) -> tuple[float, Any]:
    """The amplitude and length scale. White noise adds nothing to a prediction."""
    if _is(kernel, "RBF"):
        return 1.0, kernel.length_scale
    if _is(kernel, "Sum", "Product"):
        for one, other in ((kernel.k1, kernel.k2), (kernel.k2, kernel.k1)):
            if _is(one, "WhiteKernel" if _is(kernel, "Sum") else "ConstantKernel"):
                amplitude, length = _radial_kernel(other)
                return amplitude * getattr(one, "constant_value", 1.0), length
    raise ValueError("its kernel is not a constant times an RBF, plus white noise")


def _one_target(coefficient: np.ndarray) -> np.ndarray:
    require(coefficient.size == len(coefficient), "it has several targets")
    return coefficient.ravel()


def _gaussian_process(model: Any, inputs: _Inputs) -> RadialBasis:
    amplitude, length = _radial_kernel(model.kernel_)
    coefficient = _one_target(model.alpha_) * amplitude * model._y_train_std
    # An ill-conditioned fit has large terms that cancel, and their roundings add up as a random walk.
    error = 4 * np.finfo(np.float32).eps * np.linalg.norm(coefficient)
    support = np.asarray(model.X_train_, float) / length
    middle = support.mean(axis=0)
    error *= max(1.0, np.abs(support - middle).max() / 8)  # far from the middle, coordinates round coarsely
    return RadialBasis(
        inputs.columns,
        inputs.centre + middle * length * inputs.scale,
        inputs.scale * length,
        support - middle,
        coefficient,
        base=np.asarray(model._y_train_mean).item(),
        single=error <= SINGLE_PRECISION_ERROR * np.abs(model.predict(model.X_train_)).max(),
    )


def _kernel_ridge(model: Any, inputs: _Inputs) -> Polynomial:
    """sum(dual (gamma z.support + coef0)^degree), expanded by the multinomial theorem."""
    require(model.kernel in ("poly", "polynomial"), "its kernel is not polynomial")
    count, degree = len(inputs.columns), int(model.degree)
    require(degree == model.degree, "its degree is not a whole number")
    require(comb(count + degree, degree) <= MOST_MONOMIALS, f"it has over {MOST_MONOMIALS:,} monomials")
    dual = _one_target(model.dual_coef_)
    support = np.asarray(model.X_fit_, float) * (1 / count if model.gamma is None else model.gamma)
    terms = [term for n in range(degree + 1) for term in combinations_with_replacement(range(count), n)]
    position = {term: index for index, term in enumerate(terms)}

    def coefficient(term: tuple[int, ...]) -> float:
        rest = degree - len(term)
        ways = factorial(degree) // prod(map(factorial, [rest, *Counter(term).values()]))
        return ways * model.coef0**rest * (dual @ support[:, list(term)].prod(axis=1))

    return Polynomial(
        inputs.columns,
        inputs.centre,
        inputs.scale,
        parent=np.array([position[term[:-1]] for term in terms]),
        factor=np.array([term[-1] if term else 0 for term in terms]),
        coefficient=np.array([coefficient(term) for term in terms]),
    )


_READERS: dict[str, Callable[[Any, _Inputs], Member]] = {
    "GradientBoostingRegressor": _gradient_boosting,
    "HistGradientBoostingRegressor": _histogram_boosting,
    "AdaBoostRegressor": _adaboost,
    "XGBRegressor": _xgboost,
    "GaussianProcessRegressor": _gaussian_process,
    "KernelRidge": _kernel_ridge,
}
