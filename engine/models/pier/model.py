"""A fitted pier model: plain arrays that give an estimate, its bound, and the chance of passing any depth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ....physics.compiled import kernel
from ....sites.conditions import Conditions, Flags, Floats
from ...equations import hec18_scour
from ..scorer import Ensemble
from . import field, published
from .distribution import DEFAULT_CONFIDENCE, Scatter, excess

MEMBERS = ("gradient_boosting", "adaboost", "xgboost", "gaussian_process", "kernel_ridge")
# Past the largest of these in the records, the field method's 95% bound is at least HEC-18.
GUARDED = ("width", "width_normal", "velocity", "depth")


@dataclass(frozen=True, eq=False)
class Prediction:
    """Depths in m, a row for each of the conditions scored."""

    members: Floats  # (rows, MEMBERS)
    scour: Floats
    upper: Floats
    in_domain: Flags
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


@kernel
def _mark_range(values: Floats, low: float, high: float, guarded: bool, inside: Flags, beyond: Flags) -> None:
    for i in range(len(values)):
        inside[i] &= (values[i] >= low) & (values[i] <= high)
        beyond[i] |= guarded & (values[i] > high)


@dataclass(frozen=True, eq=False)
class PierModel:
    method: str
    ensemble: Ensemble
    parameters: Floats  # the field method's: see `field.PARAMETERS`
    scatter: Scatter
    ranges: published.Ranges  # of the training records, in SI, by the names of `Conditions`
    typical: Mapping[str, float]  # their medians, which explanations start from
    khan_ismael_k: float  # m^-0.33
    seen: Floats  # width, velocity, depth and scour of each training record, to tell them from new ones
    about: Mapping[str, Any]  # the training data's hash, and the held-out scores
    fingerprint: str = ""  # of the stored arrays

    def predict(self, conditions: Conditions, confidence: float = DEFAULT_CONFIDENCE) -> Prediction:
        """Each row's result depends on that row alone."""
        floor = np.zeros(conditions.size)
        inside, beyond = np.ones(conditions.size, bool), np.zeros(conditions.size, bool)
        for name, (low, high) in self.ranges.items():
            _mark_range(getattr(conditions, name), low, high, name in GUARDED, inside, beyond)
        if self.method == "field":
            members, scour, table = field.estimate(self.ensemble, conditions, self.parameters[0])
            spread = field.spread(table, scour, self.parameters[1:])
            if beyond.any():
                floor = np.where(beyond & (scour > 0), hec18_scour(conditions), 0)
        else:
            members, scour = published.estimate(self.ensemble, conditions, self.ranges)
            spread = published.is_wet(conditions).astype(float)
        upper = _bound(scour, spread, floor, self.scatter, confidence)
        return Prediction(members, scour, upper, inside, spread, floor, self.scatter)

    def exceedance(self, conditions: Conditions, depth: ArrayLike) -> Floats:
        """The chance that scour passes `depth` (m). For many depths, call `Prediction.exceedance`."""
        return self.predict(conditions).exceedance(depth)
