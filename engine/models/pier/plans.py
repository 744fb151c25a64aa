"""A flow for a pier that has plans and no hydraulic study.

It stands for the floods in which scour was measured at piers like it: a common flood, not a design flood.
"""

from dataclasses import dataclass

import numpy as np

from ....sites.conditions import Flags, Floats
from .distribution import Prediction

SHAPE = (2, 3, 2)  # without and with a drainage area; a constant, width and area; velocity and depth


@dataclass(frozen=True, eq=False)
class FlowModel:
    """Power laws for velocity and depth. The bed is no input to them: it told nothing more on unseen bridges."""

    slopes: Floats  # of logarithms, in SHAPE
    limits: Floats  # the least and the greatest logarithms of width and area, within which they are held
    stretch: float  # the factor on the spread that keeps the bound as safe as with a measured flow

    def __post_init__(self) -> None:
        finite = np.isfinite([*self.slopes.flat, *self.limits.flat, self.stretch]).all()
        if not (finite and self.slopes.shape == SHAPE and self.limits.shape == (2, 2) and self.stretch >= 1):
            raise ValueError("its flow estimate is malformed")

    def estimate(self, width: Floats, drainage_area: Floats) -> tuple[Floats, Floats]:
        """Velocity in m/s and depth in m, from m and m2. An unknown area is NaN."""
        size, area = np.log([width, drainage_area]).T.clip(*self.limits).T
        constant, by_size, by_area = self.slopes[np.isfinite(area).astype(int)].transpose(1, 2, 0)
        velocity, depth = np.exp(constant + by_size * size + by_area * np.nan_to_num(area), order="C")
        return velocity, depth

    def widen(self, predicted: Prediction, estimated: Flags) -> Prediction:
        """`predicted`, with the doubt about the flow added to the rows whose flow was `estimated`."""
        return (
            predicted.adjusted(0.0, np.where(estimated, self.stretch, 1.0)) if estimated.any() else predicted
        )
