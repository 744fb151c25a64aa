"""A fitted pier model: plain arrays that give an estimate, its bound, and the chance of passing any depth."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ....physics.compiled import kernel
from ....sites.conditions import Conditions, Flags, Floats
from ..scorer import Ensemble
from . import published
from .distribution import DEFAULT_CONFIDENCE, Prediction, Scatter
from .history import SiteError
from .methods import PIER_METHODS, PierMethod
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

    @property
    def traits(self) -> PierMethod:
        return PIER_METHODS[self.method]

    def estimates_as(self, fingerprint: str) -> bool:
        """Whether this is that model, or the same fit in a later format."""
        return fingerprint in (self.fingerprint, *self.about.get("same_fit_as", ()))

    def predict(self, conditions: Conditions, confidence: float = DEFAULT_CONFIDENCE) -> Prediction:
        """Each row's result depends on that row alone."""
        inside, beyond = np.ones(conditions.size, bool), np.zeros(conditions.size, bool)
        for name, (low, high) in self.ranges.items():
            _mark_range(getattr(conditions, name), low, high, name in GUARDED, inside, beyond)
        members, scour, spread, floor = self.traits.score(self, conditions, beyond)
        return Prediction(members, scour, inside, spread, floor, self.scatter, confidence)

    def exceedance(self, conditions: Conditions, depth: ArrayLike) -> Floats:
        """The chance that scour passes `depth` (m). For many depths, call `Prediction.exceedance`."""
        return self.predict(conditions).exceedance(depth)
