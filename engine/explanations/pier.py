"""Why a pier's scour is what it is: Shapley values of its inputs, against the model's typical pier.

The players are what an engineer can change alone. Length and projected width are taken as multiples of the
width. Under the field method, critical velocity and duration are multiples of their estimates, so one that was
not given contributes nothing itself: its effect goes to the inputs that it was estimated from.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import comb
from typing import Any

import numpy as np

from ...physics.shapes import ROUND
from ...sites.conditions import Conditions, Floats
from ..models.pier import PierModel

PLAYERS = {
    "width": ("Pier width", ("width",)),
    "skew": ("Skew", ("attack_angle", "length", "width_normal")),
    "shape": ("Nose and pier type", ("nose", "pier_type")),
    "debris": ("Debris", ("debris",)),
    "bed": ("Bed material", ("d50", "sigma_g", "bed")),
    "velocity": ("Velocity", ("velocity",)),
    "depth": ("Depth", ("depth",)),
    "critical_velocity": ("Critical velocity", ("critical_velocity",)),
    "duration": ("Duration", ("duration",)),
}
_CODES = {"nose": ROUND, "pier_type": 0, "debris": 0, "bed": 0}  # single, free of debris, non-cohesive


@dataclass(frozen=True)
class Explanation:
    """Depths in m. `base`, the scour at the typical pier, plus the contributions is `scour`."""

    base: float
    scour: float
    contributions: dict[str, float]  # by the names of PLAYERS


def typical_pier(model: PierModel) -> Conditions:
    """An aligned, round-nosed pier with the median width, bed and flow of the model's training records."""
    values = dict(model.typical)
    width = values.get("width", values["width_normal"])
    values |= {"width": width, "width_normal": width, "length": width, "attack_angle": 0.0}
    codes = {name: np.array([code], np.int8) for name, code in _CODES.items()}
    pier = Conditions(**{name: np.array([value]) for name, value in values.items()}, **codes)  # type: ignore[arg-type]
    estimated: dict[str, Any] = dict.fromkeys(model.traits.derived, np.ones(1))
    return model.traits.together(model.traits.apart(pier)._replace(**estimated))


def game(model: PierModel, piers: Conditions) -> Callable[[np.ndarray], Floats]:
    """The scour of (pier, coalition). A coalition is a row of flags, set where a player takes the pier's values."""
    traits = model.traits
    own, typical = traits.apart(piers), traits.apart(typical_pier(model))
    slot = {name: at for at, player in enumerate(traits.players) for name in PLAYERS[player][1]}

    def scour(coalitions: np.ndarray) -> Floats:
        mixed: list[Any] = [
            np.where(coalitions[:, slot.get(name, 0)], values[:, None], getattr(typical, name)).ravel()
            for name, values in own._asdict().items()
        ]
        return model.predict(traits.together(Conditions(*mixed))).scour.reshape(piers.size, -1)

    return scour


@cache
def _shapley(count: int) -> tuple[np.ndarray, Floats]:
    """Every coalition of `count` players, and the weights that turn their values into Shapley values."""
    coalitions = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    others = coalitions.sum(axis=1, keepdims=True) - coalitions
    weight = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])[others]
    return coalitions, np.where(coalitions, weight, -weight)


def shapley_values(model: PierModel, piers: Conditions) -> tuple[float, Floats, Floats]:
    """The typical pier's scour, each pier's, and the share of each (pier, player).

    They are what shap's exact explainer gives for `game`, without the seconds that importing it takes.
    """
    coalitions, weights = _shapley(len(model.traits.players))
    values = game(model, piers)(coalitions)
    shares = (values @ weights).round(12) + 0.0  # a player that changes nothing gets a clean zero
    return float(values[0, 0]), values[:, -1], shares


def explain_pier(model: PierModel, conditions: Conditions, row: int = 0) -> Explanation:
    base, (scour,), (shares,) = shapley_values(model, conditions.take([row]))
    return Explanation(base, float(scour), dict(zip(model.traits.players, shares.tolist(), strict=True)))
