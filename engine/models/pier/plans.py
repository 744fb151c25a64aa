"""A flow for a pier that has plans and no hydraulic study.

It stands for the floods in which scour was measured at piers like it: a common flood, not a design flood.
"""

from dataclasses import dataclass

import numpy as np

from ....sites.conditions import Flags, Floats
from .distribution import Prediction

INPUTS = ("width", "drainage_area", "d50")
# Which inputs each regression takes. Its number is 1 for a known drainage area, plus 2 for a known D50.
FORMS = np.array([[1, 0, 0], [1, 1, 0], [1, 0, 1], [1, 1, 1]], bool)


@dataclass(frozen=True, eq=False)
class FlowModel:
    """Power laws for velocity and depth."""

    slopes: Floats  # (form, a constant and the logarithms of INPUTS, velocity and depth)
    limits: Floats  # (low and high, INPUTS): logarithms, within which the inputs are held
    stretch: float  # the factor on the spread that keeps the bound as safe as with a measured flow

    def __post_init__(self) -> None:
        shaped = self.slopes.shape == (len(FORMS), 1 + len(INPUTS), 2) and self.limits.shape == (
            2,
            len(INPUTS),
        )
        if not (
            shaped and np.isfinite([*self.slopes.flat, *self.limits.flat]).all() and 1 <= self.stretch < 99
        ):
            raise ValueError("its flow estimate is malformed")

    def estimate(self, width: Floats, drainage_area: Floats, d50: Floats) -> tuple[Floats, Floats]:
        """Velocity in m/s and depth in m, from m, m2 and m. The last two are NaN where unknown."""
        logs = np.log([width, drainage_area, d50]).T.clip(*self.limits)
        slopes = self.slopes[np.isfinite(drainage_area) + 2 * np.isfinite(d50)]
        logs[:, 1:] = np.nan_to_num(logs[:, 1:])
        velocity, depth = np.exp(slopes[:, 0] + np.einsum("ri,rio->ro", logs, slopes[:, 1:])).T.copy()
        return velocity, depth

    def widen(self, predicted: Prediction, estimated: Flags) -> Prediction:
        """`predicted`, with the doubt about the flow added to the rows whose flow was `estimated`."""
        return (
            predicted.adjusted(0.0, np.where(estimated, self.stretch, 1.0)) if estimated.any() else predicted
        )
