"""A fitted pier model: plain arrays that give an estimate, its bound, and the chance of passing any depth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ....sites.conditions import Conditions, Floats
from ...equations import hec18_scour
from ..scorer import Ensemble
from .distribution import DEFAULT_CONFIDENCE, Scatter, excess

MEMBERS = ("gradient_boosting", "adaboost", "xgboost", "gaussian_process", "kernel_ridge")
INPUTS = ("width_normal", "velocity", "critical_velocity", "depth", "d50", "sigma_g", "duration")


def table(method: str, c: Conditions) -> tuple[Floats, Floats]:
    if method == "published":
        return np.column_stack([getattr(c, name) for name in INPUTS]), np.ones(c.size)
    columns = [c.width, c.width_normal, c.depth, c.velocity, c.d50, c.sigma_g]
    logs = np.log(np.clip(np.column_stack(columns), 1e-4, 30))
    return logs, c.width**0.4 * c.width_normal**0.05 * c.depth**0.25 * c.velocity**0.1


@dataclass(frozen=True, eq=False)
class Prediction:
    """Depths in m, a row for each of the conditions scored."""

    members: Floats  # (rows, MEMBERS)
    scour: Floats
    upper: Floats
    in_domain: NDArray[np.bool_]
    spread: Floats  # the scale of the scatter above the estimate; 0 where dry
    floor: Floats  # the least that the 95% bound may be: HEC-18 beyond the records, else 0
    scatter: Scatter

    def bound(self, confidence: float) -> Floats:
        return _bound(self.scour, self.spread, self.floor, self.scatter, confidence)

    def exceedance(self, depth: ArrayLike) -> Floats:
        """The chance that scour passes `depth`: the inverse of `bound`. Rows run along the last axis."""
        depth = np.asarray(depth, np.float64)
        with np.errstate(divide="ignore", invalid="ignore"):
            over_floor = np.maximum(depth, 0) / self.floor * self.scatter.at(DEFAULT_CONFIDENCE)
        chance = self.scatter.chance(np.fmin(excess(depth, self.scour, self.spread), over_floor))
        return np.where(self.spread > 0, np.where(depth <= 0, 1.0, chance), 0.0)


def _bound(scour: Floats, spread: Floats, floor: Floats, scatter: Scatter, confidence: float) -> Floats:
    reach = scatter.at(confidence)
    return np.maximum(scour + reach * spread, reach / scatter.at(DEFAULT_CONFIDENCE) * floor)


@dataclass(frozen=True, eq=False)
class PierModel:
    method: str
    ensemble: Ensemble
    scatter: Scatter
    ranges: Mapping[str, tuple[float, float]]  # of the training records, by the names of `Conditions`
    khan_ismael_k: float
    about: Mapping[str, Any]
    fingerprint: str = ""

    def predict(self, conditions: Conditions, confidence: float = DEFAULT_CONFIDENCE) -> Prediction:
        c = conditions
        wet = (c.velocity > 0) & (c.depth > 0)
        features, backbone = table(self.method, c)
        scores = self.ensemble.score(features)
        inside = np.all(
            [(getattr(c, n) >= lo) & (getattr(c, n) <= hi) for n, (lo, hi) in self.ranges.items()], axis=0
        )
        if self.method == "field":
            members = backbone[:, None] * np.maximum(scores, 0.05) ** 2
            scour = members.mean(axis=1)
            spread = scour**0.7
            beyond = np.any(
                [getattr(c, n) > self.ranges[n][1] for n in ("width", "width_normal", "velocity", "depth")],
                axis=0,
            )
            floor = np.where(beyond, hec18_scour(c), 0)
        else:
            members = scores * wet[:, None]
            scour, spread, floor = np.maximum(np.median(members, axis=1), 0), wet * 1.0, np.zeros(c.size)
        upper = _bound(scour, spread, floor, self.scatter, confidence)
        return Prediction(members, scour, upper, inside, spread, floor, self.scatter)

    def exceedance(self, conditions: Conditions, depth: ArrayLike) -> Floats:
        """The chance that scour passes `depth` (m)."""
        return self.predict(conditions).exceedance(depth)
