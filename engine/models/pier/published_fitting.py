"""Fitting the published method's members."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..families import build
from ..scorer import Ensemble, compile_members
from ..splits import fit
from . import published
from .field import TREES
from .measurements import Measurements
from .model import MEMBERS

Recipes = Mapping[str, Mapping[str, Any]]
RECIPES: Recipes = {
    "gradient_boosting": {"n_estimators": 200, "learning_rate": 0.12, "max_depth": 3, "subsample": 0.8},
    "adaboost": {"n_estimators": 30, "max_depth": 8},
    "xgboost": {"n_estimators": 250, "learning_rate": 0.12, "max_depth": 3, "subsample": 0.8},
    # A length scale for each input, in standard deviations.
    "gaussian_process": {
        "length_scale": [4.84, 2.53, 5.5, 4.73, 3.19, 33, 3.52],
        "amplitude": 3,
        "noise": 0.015,
    },
    "kernel_ridge": {"degree": 4, "gamma": 0.05, "alpha": 0.05},
}
_MOST_KERNEL_ROWS = 1000  # a kernel fit grows with the cube of its rows


def fit_members(found: Measurements, ranges: published.Ranges, recipes: Recipes = RECIPES) -> dict[str, Any]:
    """The library estimators."""
    table = published.features(found.conditions["published"], ranges)
    some = np.linspace(0, len(found) - 1, min(len(found), _MOST_KERNEL_ROWS)).astype(int)
    targets, members = published.targets(table, found.scour), {}
    for at, name in enumerate(MEMBERS):
        rows = slice(None) if at < TREES else some
        members[name] = fit(build(name, recipes[name]), table[rows], targets[rows, at])
    return members


def fit_ensemble(found: Measurements, ranges: published.Ranges, recipes: Recipes = RECIPES) -> Ensemble:
    return compile_members(fit_members(found, ranges, recipes), features=len(published.INPUTS))
