"""Why the winner predicts what it does, and whether more measurements would help it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...sites.conditions import Floats
from ..models.splits import Split
from .recipes import Design, Recipe

EXPLAINED, BACKGROUND = 120, 12
SHUFFLES = 3
SHARES = (0.2, 0.4, 0.6, 0.8, 1.0)
FEWEST_TO_LEARN = 10
MOST_TO_REFIT = 1000


@dataclass(frozen=True)
class Insight:
    """Errors are RMSE in metres. The importances are the rise in held-out error."""

    rows: np.ndarray  # the records that `shap` explains
    shap: Floats  # of the form's ratio
    permutation: Floats
    drop_one: Floats
    sizes: Floats  # of the training sets of the learning curve
    training_error: Floats
    held_out_error: Floats


def _shap_values(model: Any, features: Floats, background: Floats, knee: float) -> Floats:
    """With so few inputs the kernel explainer tries every coalition, so the values are exact."""
    import shap

    explainer = shap.KernelExplainer(lambda rows: knee * np.sinh(model.predict(rows)), background)
    return explainer.shap_values(features, nsamples=2 ** features.shape[1], l1_reg=False, silent=True)


def _with_column(design: Design, at: int, values: Any) -> Design:
    features = design.features.copy()
    features[:, at] = values
    return replace(design, features=features)


def examine(
    model: Any, design: Design, knee: float, folds: list[Split], recipes: list[Recipe], seed: int
) -> Insight:
    """`model` was fitted on all of `design`, and each of `recipes` was tuned inside its fold."""
    random = np.random.default_rng(seed)
    size, inputs = design.features.shape
    trains = [random.permutation(train)[:MOST_TO_REFIT] for train, _ in folds]

    def refit(seen: Design, share: float = 1.0) -> tuple[list[Any], list[Design]]:
        sizes = [max(round(share * len(train)), FEWEST_TO_LEARN) for train in trains]
        parts = [seen.take(np.sort(train[:count])) for train, count in zip(trains, sizes, strict=True)]
        return [part.fit(recipe) for part, recipe in zip(parts, recipes, strict=True)], parts

    def held_out(models: list[Any], seen: Design) -> float:
        learned = np.empty(size)
        for fitted, (_, test) in zip(models, folds, strict=True):
            learned[test] = fitted.predict(seen.features[test])
        return design.error(learned)

    curve = []
    for share in SHARES:
        models, parts = refit(design, share)
        own = [part.error(fitted.predict(part.features)) for fitted, part in zip(models, parts, strict=True)]
        curve.append(
            (np.mean([len(part.measured) for part in parts]), np.mean(own), held_out(models, design))
        )
    sizes, training_error, held_out_error = np.array(curve).T

    shuffled, dropped = np.empty((inputs, SHUFFLES)), np.empty(inputs)
    for at, column in enumerate(design.features.T):
        shuffled[at] = [
            held_out(models, _with_column(design, at, random.permutation(column))) for _ in range(SHUFFLES)
        ]
        blind = _with_column(design, at, 0.0)
        dropped[at] = held_out(refit(blind)[0], blind)

    rows = random.permutation(size)[:EXPLAINED]
    shap = _shap_values(model, design.features[rows], design.features[rows[:BACKGROUND]], knee)
    whole = held_out_error[-1]
    return Insight(
        rows, shap, shuffled.mean(axis=1) - whole, dropped - whole, sizes, training_error, held_out_error
    )
