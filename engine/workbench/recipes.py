"""A model's recipe: how the inputs are reduced, which family learns, and how it is tuned."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.decomposition import NMF, PCA, KernelPCA
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.feature_selection import SelectFromModel, SelectKBest, f_regression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from ...sites.conditions import Floats
from ..models.families import FAMILIES, build
from ..models.metrics import mae, rmse
from ..models.splits import Split, cross_predict, fit
from ..models.tuning import TUNERS, Parameters, Range, Search, Space, tune

COMPONENTS = 4


@dataclass(frozen=True)
class Reduction:
    label: str
    steps: Callable[[int, int], list[Any]]  # (how many inputs to keep, seed) -> transformers
    tuned: bool = False  # the number kept is a hyperparameter


REDUCTIONS = {
    # The F statistic of one regressor ranks as its correlation with the target does.
    "cc_pca": Reduction(
        "4 components ranked by correlation",
        lambda keep, seed: [StandardScaler(), PCA(svd_solver="full"), SelectKBest(f_regression, k=keep)],
    ),
    "kernel_pca": Reduction(
        "4 kernel PCA components",
        lambda keep, seed: [StandardScaler(), KernelPCA(keep, kernel="rbf", random_state=seed)],
    ),
    "nmf": Reduction(
        "4 NMF components", lambda keep, seed: [NMF(keep, init="nndsvda", tol=1e-3, random_state=seed)]
    ),
    "selection": Reduction(
        "selected inputs",
        lambda keep, seed: [
            SelectFromModel(ExtraTreesRegressor(15, random_state=seed), threshold=-np.inf, max_features=keep)
        ],
        tuned=True,
    ),
}


@dataclass(frozen=True)
class Candidate:
    """One entry in a comparison. With no tuner it keeps the library's default settings."""

    name: str
    family: str
    form: str
    tuner: str | None
    trials: int = 24
    reduction: str | None = None
    eligible: bool = True  # False: shown for comparison, never kept
    space: Space | None = None  # in place of the family's own
    settings: Parameters = field(default_factory=dict)  # fixed

    @property
    def label(self) -> str:
        reduced = f" on {REDUCTIONS[self.reduction].label}" if self.reduction else ""
        tuned = f"{TUNERS[self.tuner].label} ({self.trials} trials)" if self.tuner else "default settings"
        return f"{FAMILIES[self.family].label}{reduced}, {self.form}, {tuned}"


@dataclass(frozen=True)
class Recipe:
    """All that, with the training rows, determines a fitted model."""

    family: str
    reduction: str | None
    parameters: Mapping[str, Any]
    seed: int

    def make(self, inputs: int) -> Pipeline:
        """Inputs are held to the training range first, so that no family runs wild beyond it."""
        parameters = dict(self.parameters)
        keep = min(parameters.pop("keep", COMPONENTS), inputs)
        steps = REDUCTIONS[self.reduction].steps(keep, self.seed) if self.reduction else []
        return make_pipeline(MinMaxScaler(clip=True), *steps, build(self.family, parameters, seed=self.seed))


@dataclass(frozen=True)
class Design:
    """Rows as a model sees them. It learns asinh(measured / unit): a logarithm that also takes 0 and below."""

    features: Floats
    unit: Floats  # the form's scale times its knee, m
    measured: Floats
    floor: float  # the lowest value that the quantity can take

    @property
    def target(self) -> Floats:
        return np.arcsinh(self.measured / self.unit)

    def restore(self, learned: Floats) -> Floats:
        return np.maximum(np.sinh(learned) * self.unit, self.floor)

    def take(self, rows: Any) -> "Design":
        return Design(self.features[rows], self.unit[rows], self.measured[rows], self.floor)

    def fit(self, recipe: Recipe) -> Pipeline:
        return fit(recipe.make(self.features.shape[1]), self.features, self.target)

    def cross_predict(self, recipe: Recipe, folds: list[Split]) -> Floats:
        return cross_predict(lambda: recipe.make(self.features.shape[1]), self.features, self.target, folds)

    def error(self, learned: Floats) -> float:
        """RMSE in metres."""
        return rmse(self.measured, self.restore(learned))


def search(
    candidate: Candidate, design: Design, folds: list[Split], seed: int, workers: int = 1
) -> tuple[Recipe, Search]:
    """Tune a candidate by cross-validation over `folds`, which must test every row of `design`.

    The loss is MAE in metres. RMSE hangs on the few deepest holes, and a search would fit their noise.
    """
    inputs = design.features.shape[1]
    space = dict(candidate.space or FAMILIES[candidate.family].space)
    if candidate.reduction and REDUCTIONS[candidate.reduction].tuned:
        space["keep"] = Range(min(2, inputs), inputs, integer=True)

    def recipe(parameters: Parameters) -> Recipe:
        return Recipe(candidate.family, candidate.reduction, candidate.settings | parameters, seed)

    found = tune(
        lambda parameters: recipe(parameters).make(inputs),
        space if candidate.tuner else {},
        design.features,
        design.target,
        folds,
        metric=lambda _, learned: mae(design.measured, design.restore(learned)),
        tuner=candidate.tuner or "random",
        trials=candidate.trials if candidate.tuner else 1,
        seed=seed,
        workers=workers,
    )
    return recipe(found.parameters), found
