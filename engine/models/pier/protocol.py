"""Khan and Ismael's own test of the published method: stratified 80/20 splits of the complete flume tests.

One laboratory is on both sides of such a split, so it shows skill within known studies only. Depths are in feet.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ....sites.conditions import Floats
from ....sites.units import FOOT
from .. import metrics
from ..families import FAMILIES, build
from ..splits import Split, make_folds
from ..tuning import Progress, tune
from . import published
from .measurements import Measurements, bundled_measurements
from .model import MEMBERS
from .published_fitting import RECIPES, Recipes, fit_ensemble
from .training import input_ranges

FOLDS = 5


def _scores(measured: Floats, predicted: Floats) -> dict[str, float]:
    measured, predicted = measured / FOOT, predicted / FOOT
    low, high = np.quantile(measured - predicted, [0.05, 0.95])
    errors = {name: metrics.METRICS[name](measured, predicted) for name in ("r2", "rmse", "mae")}
    return errors | {"residual_p05": low, "residual_p95": high}


def _trial(tests: Measurements, split: Split, recipes: Recipes) -> dict[str, dict[str, Any]]:
    """The scores of each member and of their median, on both sides of the split."""
    ranges = input_ranges(tests.take(split.train), "published")
    ensemble = fit_ensemble(tests.take(split.train), ranges, recipes)
    members, median = published.estimate(ensemble, tests.conditions["published"], ranges)
    return {
        name: {side: _scores(tests.scour[rows], values[rows]) for side, rows in split._asdict().items()}
        for name, values in zip((*MEMBERS, "ensemble"), (*members.T, median), strict=True)
    }


def repeated_splits(tests: Measurements, splits: int) -> dict[str, dict[str, float]]:
    """The shipped settings' median test scores."""
    trials = [_trial(tests, make_folds(tests.scour, seed=seed)[0], RECIPES) for seed in range(splits)]
    return {
        name: pd.DataFrame(trial[name]["test"] for trial in trials).median().to_dict() for name in trials[0]
    }


def searched_split(tests: Measurements, trials: int, workers: int, progress: Progress) -> dict[str, Any]:
    """One split, with each member tuned by random search and five-fold cross-validation on its training side."""
    split = make_folds(tests.scour)[0]
    train = tests.take(split.train)
    table = published.features(train.conditions["published"], input_ranges(train, "published"))
    folds, recipes = make_folds(train.scour, FOLDS), {}
    for at, name in enumerate(MEMBERS):
        target, space = published.targets(table, train.scour)[:, at], FAMILIES[name].space
        search = tune(partial(build, name), space, table, target, folds, trials=trials, workers=workers)
        recipes[name] = search.parameters
        if progress:
            progress(at + 1, len(MEMBERS))
    figures = _trial(tests, split, recipes)
    inner = [_trial(train, fold, recipes) for fold in folds]
    for name, each in figures.items():
        each["cross_validation"] = pd.DataFrame(fold[name]["test"] for fold in inner).mean().to_dict()
        each["parameters"] = recipes.get(name)
    return figures


def paper_protocol(splits: int, trials: int, workers: int = 1, progress: Progress = None) -> dict[str, Any]:
    found = bundled_measurements()
    tests = found.take(found.complete)
    return {
        "unit": "ft",
        "tests": len(tests),
        "splits": splits,
        "trials": trials,
        "median": repeated_splits(tests, splits),
        "searched": searched_split(tests, trials, workers, progress),
    }
