"""A gauge's rating: the discharge at each stage."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..conditions import Floats

_TOP = 0.8  # of the largest discharge: the part of a rating whose slope is carried on above it


@dataclass(frozen=True)
class Rating:
    """Two or more points in SI, both figures rising."""

    stages: Floats
    discharges: Floats

    @classmethod
    def through(cls, stages: Any, discharges: Any) -> "Rating | None":
        """The rating through scattered pairs. Where they loop, a stage gets the largest flow seen at or below it."""
        stages, discharges = np.asarray(stages, float), np.asarray(discharges, float)
        known = np.isfinite(stages + discharges)
        order = np.lexsort((-discharges[known], stages[known]))
        stages, discharges = stages[known][order], np.maximum.accumulate(discharges[known][order])
        rising = np.diff(discharges, prepend=-np.inf) > 0
        return cls(stages[rising], discharges[rising]) if rising.sum() > 1 else None

    def discharge(self, stage: Any) -> Floats:
        """Above the rating its top slope runs on. Rivers widen, so the true flow there is likely to be more."""
        stages, flows = self.stages, self.discharges
        base = max(int(np.searchsorted(flows, _TOP * flows[-1])) - 1, 0)
        slope = (flows[-1] - flows[base]) / (stages[-1] - stages[base])
        return np.interp(stage, stages, flows) + slope * np.maximum(stage - stages[-1], 0)

    def stage(self, discharge: Any) -> Floats:
        """NaN outside the rating."""
        return np.interp(discharge, self.discharges, self.stages, np.nan, np.nan)
