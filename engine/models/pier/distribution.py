"""How measured scour scatters about the estimate: one curve gives every bound and every chance.

A depth's `excess` is its distance above the estimate in spreads, or below it as a share of the estimate. So
-1 is no scour and 0 is the estimate, which is taken as the median.
"""

from dataclasses import dataclass

import numpy as np

from ....sites.conditions import Floats
from ....sites.errors import UsageError

DEFAULT_CONFIDENCE = 0.95
# The curve's knots. Between them the logarithm of the chance is linear, and it goes on so past the last.
LEVELS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999])
MEDIAN = 5
_RARITY = -np.log(1 - LEVELS)


def excess(depth: Floats, scour: Floats, spread: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return (depth - scour) / np.where(depth < scour, scour, spread)


@dataclass(frozen=True, eq=False)
class Scatter:
    knots: Floats  # the excess at each of LEVELS

    def __post_init__(self) -> None:
        knots = self.knots
        if knots.shape != LEVELS.shape or knots[0] != -1 or knots[MEDIAN] or not (np.diff(knots) > 0).all():
            raise ValueError("its quantiles do not rise")

    def at(self, confidence: float) -> float:
        """The excess that is passed with a chance of 1 - `confidence`."""
        low, high = LEVELS[MEDIAN], LEVELS[-1]
        if not low <= confidence <= high:
            raise UsageError(
                f"The confidence must be from {low} to {high}, such as 0.95; not {confidence:g}."
            )
        return float(np.interp(-np.log(1 - confidence), _RARITY, self.knots))

    def chance(self, excess: Floats) -> Floats:
        """The chance of passing each `excess`."""
        decay = (_RARITY[-1] - _RARITY[-2]) / (self.knots[-1] - self.knots[-2])
        beyond = decay * np.maximum(excess - self.knots[-1], 0)
        return np.exp(-np.interp(excess, self.knots, _RARITY) - beyond)


def fit_scatter(excesses: Floats, weights: Floats, groups: float = np.inf) -> Scatter:
    """The quantiles of held-out `excesses`.

    Records of one bridge are not independent, so each level above the median is raised by one standard error
    of a share among that many `groups`.
    """
    steps = np.arange(len(LEVELS)) - MEDIAN
    levels = np.minimum(LEVELS + (steps > 0) * np.sqrt(LEVELS * (1 - LEVELS) / groups), 1)
    knots = np.quantile(excesses, levels, weights=weights, method="inverted_cdf")
    knots = np.where(steps < 0, np.clip(knots, -0.999, 0), np.maximum(knots, 0)) + 1e-6 * steps
    knots[0], knots[MEDIAN] = -1, 0
    # Few records fix the last knot, so the tail may not thin faster there than just before.
    slope = (knots[-2] - knots[-3]) / (_RARITY[-2] - _RARITY[-3])
    knots[-1] = max(knots[-1], knots[-2] + slope * (_RARITY[-1] - _RARITY[-2]))
    return Scatter(knots)
