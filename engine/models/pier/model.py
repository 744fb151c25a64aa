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
from .distribution import DEFAULT_CONFIDENCE, Prediction, Scatter
from .history import SiteError
from .plans import FlowModel

MEMBERS = ("gradient_boosting", "adaboost", "xgboost", "gaussian_process", "kernel_ridge")
# Past the largest of these in the records, the field method's 95% bound is at least HEC-18.
GUARDED = ("width", "width_normal", "velocity", "depth")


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
    site_error: SiteError | None = None  # these two are the field method's, from format 2 on
    flow: FlowModel | None = None
    fingerprint: str = ""  # of the stored arrays

    def estimates_as(self, fingerprint: str) -> bool:
        """Whether this is that model, or the same fit in a later format."""
        return fingerprint in (self.fingerprint, *self.about.get("same_fit_as", ()))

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
        return Prediction(members, scour, inside, spread, floor, self.scatter, confidence)

    def exceedance(self, conditions: Conditions, depth: ArrayLike) -> Floats:
        """The chance that scour passes `depth` (m). For many depths, call `Prediction.exceedance`."""
        return self.predict(conditions).exceedance(depth)
