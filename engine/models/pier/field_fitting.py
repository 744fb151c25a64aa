"""Fitting the field method: its duration factor, its members, and the spread of scour about their estimate."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from ....physics.duration import DAY
from ....sites.conditions import Floats
from ..families import build
from ..scorer import Ensemble, compile_members
from ..splits import fit
from . import field
from .distribution import DEFAULT_CONFIDENCE
from .groups import group_masks
from .measurements import Measurements
from .model import MEMBERS

RECIPES: dict[str, dict[str, Any]] = {
    "gradient_boosting": {
        "n_estimators": 80,
        "learning_rate": 0.06,
        "max_depth": 4,
        "max_features": 0.4,
        "max_bins": 64,
    },
    "adaboost": {"n_estimators": 20, "learning_rate": 0.05, "max_depth": 6, "min_samples_leaf": 5},
    "xgboost": {
        "n_estimators": 120,
        "learning_rate": 0.05,
        "max_depth": 4,
        "objective": "reg:pseudohubererror",
        "huber_slope": 0.25,
        "base_score": 0.75,
        "min_child_weight": 3,
        "reg_lambda": 10,
        "subsample": 0.6,
        "colsample_bynode": 0.5,
        "max_bin": 64,
    },
    "gaussian_process": {"length_scale": 3.0, "noise": 1.0},
    "kernel_ridge": {"degree": 2, "gamma": 0.1, "alpha": 3.0},
}
_NAMES = list(field.FEATURES)
# Debris acts through the backbone alone: a tree would learn where it goes unrecorded.
_TREE_COLUMNS = [at for at, name in enumerate(_NAMES) if name != "debris"]
_KERNEL_COLUMNS = [_NAMES.index(name) for name in ("gradation", "group", "cohesive")]
COLUMNS = {name: _TREE_COLUMNS if at < field.TREES else _KERNEL_COLUMNS for at, name in enumerate(MEMBERS)}
_FLUME_WEIGHT = 0.3  # of a flume test, against an average field record
_FEWEST_IN_CELL = 3
_GRAVE = ("debris", "radar surveys", "floods of 50 years or more")
_GRAVE_COST = 2.0  # of falling short in those groups, against any other record


def fit_duration_exponent(found: Measurements) -> float:
    """n in (T / (T + 1 day))^n, by regression on the timed clear-water flume tests, their other inputs allowed for."""
    c = found.conditions["field"]
    rows = found.complete & (c.velocity < c.critical_velocity) & (found.scour > 0)
    inputs = [c.duration / (c.duration + DAY), c.width, c.depth, c.velocity, c.critical_velocity, c.sigma_g]
    table = np.column_stack([np.log(inputs).T, np.ones(c.size)])
    return float(np.linalg.lstsq(table[rows], np.log(found.scour[rows]))[0][0].clip(0.03, 0.15))


def _cell_means(table: Floats, target: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted means over similar records. They keep the kernel members small, however many records there are."""
    cells = pd.DataFrame(np.column_stack([table, target, np.ones(len(target))]) * weights[:, None])
    grouped = cells.groupby(list(np.rint(6 * table).T))
    sums = grouped.sum()[grouped.size() >= _FEWEST_IN_CELL].to_numpy()
    means = sums[:, :-1] / sums[:, -1:]
    return means[:, :-1], means[:, -1]


def fit_members(found: Measurements, duration_exponent: float) -> dict[str, Any]:
    """The library estimators. Each sees its `COLUMNS` of the feature table."""
    table, backbone = field.features(found.conditions["field"], duration_exponent)
    # An error in the factor costs in proportion to the backbone.
    weights = backbone * found.weights
    weights /= np.where(
        found.flume, weights[found.flume].mean() / _FLUME_WEIGHT, weights[~found.flume].mean()
    )
    members = {}
    for at, name in enumerate(MEMBERS):
        seen = table[:, COLUMNS[name]]
        if at < field.TREES:
            monotone = [field.FEATURES[_NAMES[column]] for column in COLUMNS[name]]
            target = (found.scour / backbone) ** (1 / field.POWER)
            members[name] = fit(build(name, RECIPES[name], monotone=monotone), seen, target, weights)
        else:
            target = (found.scour / field.kernel_backbone(backbone)) ** (1 / field.POWER)
            members[name] = fit(build(name, RECIPES[name]), *_cell_means(seen, target, weights))
    return members


def fit_ensemble(found: Measurements) -> tuple[Ensemble, float]:
    exponent = fit_duration_exponent(found)
    return compile_members(fit_members(found, exponent), COLUMNS, len(_NAMES)), exponent


def fit_spread(found: Measurements, table: Floats, scour: Floats) -> Floats:
    """The slopes that put held-out `scour` plus one spread at the 95th percentile, each held to its feature's sign."""
    terms = field.spread_terms(table, scour)
    centre = np.r_[0, terms[:, 1:].mean(axis=0)]
    terms -= centre
    groups = group_masks(found)
    grave = np.any([groups[name] for name in _GRAVE], axis=0)
    short = DEFAULT_CONFIDENCE / (1 - DEFAULT_CONFIDENCE) * np.where(grave, _GRAVE_COST, 1)
    weights = found.weights * (1 - DEFAULT_CONFIDENCE) / 2
    shrunk = np.r_[0, 0, np.ones(len(field.SPREAD_TERMS))]

    def loss(slopes: Floats) -> tuple[float, Floats]:
        """The pinball loss with its corner rounded, and a ridge."""
        spread = np.exp(terms @ slopes)
        miss = found.scour - scour - spread
        size = np.hypot(miss, 0.05 * scour)
        cost = weights @ (short * (size + miss) + size - miss)
        slope = weights * (short * (miss / size + 1) + miss / size - 1) * spread
        return cost + shrunk @ slopes**2, 2 * shrunk * slopes - terms.T @ slope

    signs = [(0, 1.5) if field.FEATURES[term.feature] > 0 else (-1.5, 0) for term in field.SPREAD_TERMS]
    limits = [(-5, 5), (0.3, 1), *signs]
    slopes = minimize(loss, np.r_[0, 0.5, np.zeros(len(signs))], jac=True, bounds=limits).x
    return np.r_[slopes[0] - centre @ slopes, slopes[1:]]
