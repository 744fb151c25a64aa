"""The regressor families: how each is built, and where its hyperparameters are searched for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import (
    AdaBoostRegressor,
    GradientBoostingRegressor,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
)
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from .tuning import Range, Space

Monotone = Sequence[int] | None  # per feature: 1 rising, -1 falling, 0 free


@dataclass(frozen=True)
class Family:
    label: str
    builder: Callable[..., Any]  # (seed, monotone, **parameters) -> estimator
    space: Space
    takes_monotone: bool = False


def _scaled(model: Any) -> Pipeline:
    return Pipeline([("scale", StandardScaler()), ("model", model)])


def _scaled_both(model: Any) -> TransformedTargetRegressor:
    """For a family whose settings are in the target's unit, so that one search space fits every task."""
    return TransformedTargetRegressor(_scaled(model), transformer=StandardScaler(), check_inverse=False)


def _gradient_boosting(seed: int, monotone: Monotone, n_estimators: int = 100, **rest: Any) -> Any:
    """Only the histogram version takes constraints; the exact one is faster on small tables."""
    if monotone is None:
        return GradientBoostingRegressor(n_estimators=n_estimators, random_state=seed, **rest)
    return HistGradientBoostingRegressor(
        max_iter=n_estimators, monotonic_cst=monotone, early_stopping=False, random_state=seed, **rest
    )


def _adaboost(
    seed: int, monotone: Monotone, max_depth: int = 3, min_samples_leaf: int = 1, **rest: Any
) -> Any:
    tree = _decision_tree(seed, monotone, max_depth=max_depth, min_samples_leaf=min_samples_leaf)
    return AdaBoostRegressor(tree, random_state=seed, **rest)


def _xgboost(seed: int, monotone: Monotone, **parameters: Any) -> Any:
    from xgboost import XGBRegressor

    constraints = None if monotone is None else tuple(monotone)
    return XGBRegressor(monotone_constraints=constraints, random_state=seed, n_jobs=1, **parameters)


def _gaussian_process(
    shape: Callable[..., Any],
    seed: int,
    _: Monotone,
    length_scale: Any = 2.0,
    amplitude: float = 1.0,
    noise: float = 0.05,
    optimizer: str | None = None,
) -> Any:
    """Amplitude and noise are shares of the target's variance. `length_scale` may be one a feature."""
    kernel = ConstantKernel(amplitude) * shape(length_scale) + WhiteKernel(noise)
    return _scaled(GaussianProcessRegressor(kernel, optimizer=optimizer, normalize_y=True, random_state=seed))


def _kernel_ridge(seed: int, _: Monotone, **parameters: Any) -> Any:
    return _scaled(KernelRidge(kernel="poly", **parameters))


def _svr(seed: int, _: Monotone, **parameters: Any) -> Any:
    return _scaled_both(SVR(**parameters))


def _random_forest(seed: int, monotone: Monotone, **parameters: Any) -> Any:
    return RandomForestRegressor(monotonic_cst=monotone, random_state=seed, **parameters)


def _decision_tree(seed: int, monotone: Monotone, **parameters: Any) -> Any:
    return DecisionTreeRegressor(monotonic_cst=monotone, random_state=seed, **parameters)


def _nearest_neighbours(seed: int, _: Monotone, **parameters: Any) -> Any:
    return _scaled(KNeighborsRegressor(weights="distance", algorithm="brute", **parameters))


def _perceptron(seed: int, _: Monotone, neurons: int = 12, layers: int = 1, alpha: float = 0.1) -> Any:
    """L-BFGS, which on a few hundred rows converges where stochastic gradients wander."""
    network = MLPRegressor(
        hidden_layer_sizes=(neurons,) * layers,
        activation="tanh",
        solver="lbfgs",
        alpha=alpha,
        max_iter=200,
        random_state=seed,
    )
    return _scaled_both(network)


_TREES = Range(40, 300, log=True, integer=True)
_LEAF = Range(1, 12, log=True, integer=True)
_PROCESS = {"length_scale": Range(0.5, 20, log=True), "noise": Range(1e-4, 0.5, log=True)}

FAMILIES = {
    "gradient_boosting": Family(
        "Gradient boosting",
        _gradient_boosting,
        {
            "n_estimators": _TREES,
            "learning_rate": Range(0.03, 0.3, log=True),
            "max_depth": Range(2, 6, integer=True),
            "min_samples_leaf": _LEAF,
            "max_features": Range(0.4, 1.0),
        },
        takes_monotone=True,
    ),
    "adaboost": Family(
        "AdaBoost",
        _adaboost,
        {
            "n_estimators": Range(20, 100, log=True, integer=True),
            "learning_rate": Range(0.05, 1.5, log=True),
            "max_depth": Range(3, 9, integer=True),
        },
        takes_monotone=True,
    ),
    "xgboost": Family(
        "XGBoost",
        _xgboost,
        {
            "n_estimators": _TREES,
            "learning_rate": Range(0.03, 0.3, log=True),
            "max_depth": Range(2, 7, integer=True),
            "min_child_weight": Range(1, 10, log=True),
            "subsample": Range(0.5, 1.0),
            "colsample_bytree": Range(0.5, 1.0),
            "reg_lambda": Range(0.05, 10, log=True),
        },
        takes_monotone=True,
    ),
    "gaussian_process": Family("Gaussian process (RBF)", partial(_gaussian_process, RBF), _PROCESS),
    "kernel_ridge": Family(
        "Kernel ridge (polynomial)",
        _kernel_ridge,
        {
            "alpha": Range(1e-3, 10, log=True),
            "gamma": Range(0.005, 0.5, log=True),
            "degree": Range(2, 3, integer=True),
        },
    ),
    "gaussian_process_matern": Family(
        "Gaussian process (Matern 5/2)", partial(_gaussian_process, partial(Matern, nu=2.5)), _PROCESS
    ),
    "svr": Family(
        "Support vector regression",
        _svr,
        {
            "C": Range(0.5, 200, log=True),
            "gamma": Range(0.005, 1, log=True),
            "epsilon": Range(0.01, 0.3, log=True),
        },
    ),
    "random_forest": Family(
        "Random forest",
        _random_forest,
        {"min_samples_leaf": Range(1, 5, log=True, integer=True), "max_features": Range(0.3, 1.0)},
        takes_monotone=True,
    ),
    "decision_tree": Family(
        "Decision tree",
        _decision_tree,
        {"max_depth": Range(3, 14, integer=True), "min_samples_leaf": _LEAF},
        takes_monotone=True,
    ),
    "nearest_neighbours": Family(
        "Nearest neighbours",
        _nearest_neighbours,
        {"n_neighbors": Range(1, 8, integer=True), "p": Range(1, 2, integer=True)},
    ),
    "perceptron": Family(
        "Multilayer perceptron",
        _perceptron,
        {
            "neurons": Range(4, 24, log=True, integer=True),
            "layers": Range(1, 2, integer=True),
            "alpha": Range(1e-3, 3, log=True),
        },
    ),
}


def build(
    family: str, parameters: Mapping[str, Any] | None = None, *, seed: int = 0, monotone: Monotone = None
) -> Any:
    """An unfitted scikit-learn estimator. Parameters left out keep the library's defaults."""
    if monotone is not None and not FAMILIES[family].takes_monotone:
        raise ValueError(f"{family} takes no monotone constraints")
    return FAMILIES[family].builder(seed, monotone, **(parameters or {}))
