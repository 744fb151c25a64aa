"""How measured scour scatters about the estimate: one curve gives every bound and every chance.

A depth's `excess` is its distance above the estimate in spreads, or below it as a share of the estimate. So
-1 is no scour and 0 is the estimate, which is taken as the median.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ....sites.arrays import joined
from ....sites.conditions import Flags, Floats
from ....sites.errors import UsageError
from ..conformal import covering, level_for_groups

DEFAULT_CONFIDENCE = 0.95
# The curve's knots. Between them the logarithm of the chance is linear, and it goes on so past the last.
LEVELS = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999])
MEDIAN = 5
_BY_ROW = ("members", "scour", "in_domain", "spread", "floor")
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
        return float(self.quantile(confidence))

    def quantile(self, level: ArrayLike) -> Floats:
        """The excess that this share of measurements stay below, up to the last of `LEVELS`."""
        return np.interp(-np.log(1 - np.asarray(level)), _RARITY, self.knots)

    def chance(self, excess: Floats) -> Floats:
        """The chance of passing each `excess`."""
        decay = (_RARITY[-1] - _RARITY[-2]) / (self.knots[-1] - self.knots[-2])
        beyond = decay * np.maximum(excess - self.knots[-1], 0)
        return np.exp(-np.interp(excess, self.knots, _RARITY) - beyond)


@dataclass(frozen=True, eq=False)
class Prediction:
    """Depths in m, a row for each of the conditions scored."""

    members: Floats  # (rows, MEMBERS)
    scour: Floats
    in_domain: Flags
    spread: Floats  # the scale of the scatter above the estimate; 0 where dry
    floor: Floats  # the least that the 95% bound may be: HEC-18 beyond the records, else 0
    scatter: Scatter
    confidence: float
    upper: Floats = field(init=False)  # the bound at `confidence`

    def __post_init__(self) -> None:
        object.__setattr__(self, "upper", self.bound(self.confidence))

    def bound(self, confidence: float) -> Floats:
        reach = self.scatter.at(confidence)
        return np.maximum(
            self.scour + reach * self.spread, reach / self.scatter.at(DEFAULT_CONFIDENCE) * self.floor
        )

    def exceedance(self, depth: ArrayLike) -> Floats:
        """The chance that scour passes `depth`: the inverse of `bound`. Rows run along the last axis."""
        depth = np.asarray(depth, np.float64)
        with np.errstate(divide="ignore", invalid="ignore"):
            over_floor = np.maximum(depth, 0) / self.floor * self.scatter.at(DEFAULT_CONFIDENCE)
        chance = self.scatter.chance(np.fmin(excess(depth, self.scour, self.spread), over_floor))
        return np.where(self.spread > 0, np.where(depth <= 0, 1.0, chance), 0.0)

    def take(self, rows: Any) -> "Prediction":
        """The rows picked by an index array, a mask or a slice."""
        return replace(self, **{name: getattr(self, name)[rows] for name in _BY_ROW})

    def joined(self, more: "Prediction", rows: Any) -> "Prediction":
        """These `rows` of the two, end to end."""
        return replace(
            self, **{name: joined(getattr(self, name), getattr(more, name), rows) for name in _BY_ROW}
        )

    def adjusted(self, shift: Floats | float, stretch: Floats | float) -> "Prediction":
        """With the estimate moved to the excess `shift`, and the spread times `stretch`.

        The estimate and the spread both rise with the flow, so the results still do.
        """
        scour = self.scour + shift * np.where(shift < 0, self.scour, self.spread)
        return replace(self, scour=scour, spread=self.spread * stretch)


def least_stretch(predicted: Prediction, measured: Floats) -> Floats:
    """The factor on each spread that would put the 95% bound on the measurement."""
    return (measured - predicted.scour) / (predicted.scatter.at(DEFAULT_CONFIDENCE) * predicted.spread)


def fit_scatter(excesses: Floats, weights: Floats, groups: float = np.inf) -> Scatter:
    """The quantiles of held-out `excesses` from that many `groups`, each level above the median raised."""
    steps = np.arange(len(LEVELS)) - MEDIAN
    levels = np.where(steps > 0, level_for_groups(LEVELS, groups), LEVELS)
    knots = covering(excesses, levels, weights)
    knots = np.where(steps < 0, np.clip(knots, -0.999, 0), np.maximum(knots, 0)) + 1e-6 * steps
    knots[0], knots[MEDIAN] = -1, 0
    # Few records fix the last knot, so the tail may not thin faster there than just before.
    slope = (knots[-2] - knots[-3]) / (_RARITY[-2] - _RARITY[-3])
    knots[-1] = max(knots[-1], knots[-2] + slope * (_RARITY[-1] - _RARITY[-2]))
    return Scatter(knots)
