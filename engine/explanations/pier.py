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

from ...physics.duration import baseline_duration
from ...physics.shapes import ROUND
from ...physics.threshold import shields_velocity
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
# The published method sees the projected width alone, and nothing else of the pier.
_PUBLISHED = ("width", "bed", "velocity", "depth", "critical_velocity", "duration")
_CODES = {"nose": ROUND, "pier_type": 0, "debris": 0, "bed": 0}  # single, free of debris, non-cohesive
Columns = dict[str, Any]


@dataclass(frozen=True)
class Explanation:
    """Depths in m. `base`, the scour at the typical pier, plus the contributions is `scour`."""

    base: float
    scour: float
    contributions: dict[str, float]  # by the names of PLAYERS


def players(model: PierModel) -> tuple[str, ...]:
    return tuple(PLAYERS) if model.method == "field" else _PUBLISHED


def typical_pier(model: PierModel) -> Conditions:
    """An aligned, round-nosed pier with the median width, bed and flow of the model's training records."""
    values = dict(model.typical)
    width = values.get("width", values["width_normal"])
    values |= {"width": width, "width_normal": width, "length": width, "attack_angle": 0.0}
    if model.method == "field":
        values["critical_velocity"] = shields_velocity(values["d50"], values["depth"])
        values["duration"] = baseline_duration(
            values["velocity"], values["depth"], values["critical_velocity"]
        )
    codes = {name: np.array([code], np.int8) for name, code in _CODES.items()}
    return Conditions(**{name: np.array([value]) for name, value in values.items()}, **codes)  # type: ignore[arg-type]


def _relative(method: str, c: Conditions) -> Columns:
    if method != "field":
        return c._asdict() | {"width": c.width_normal}
    return c._asdict() | {
        "length": c.length / c.width,
        "width_normal": c.width_normal / c.width,
        "critical_velocity": c.critical_velocity / shields_velocity(c.d50, c.depth),
        "duration": c.duration / baseline_duration(c.velocity, c.depth, c.critical_velocity),
    }


def _absolute(method: str, relative: Columns) -> Conditions:
    c = Conditions(**relative)
    if method != "field":
        return c._replace(width_normal=c.width)
    threshold = c.critical_velocity * shields_velocity(c.d50, c.depth)
    return c._replace(
        length=c.length * c.width,
        width_normal=c.width_normal * c.width,
        critical_velocity=threshold,
        duration=c.duration * baseline_duration(c.velocity, c.depth, threshold),
    )


def game(model: PierModel, pier: Conditions) -> Callable[[np.ndarray], Floats]:
    """Scour as a function of coalitions: rows of flags, set where a player takes its values from the one `pier`."""
    own, typical = _relative(model.method, pier), _relative(model.method, typical_pier(model))
    slot = {name: at for at, player in enumerate(players(model)) for name in PLAYERS[player][1]}

    def scour(coalitions: np.ndarray) -> Floats:
        mixed = {name: np.where(coalitions[:, slot.get(name, 0)], own[name], typical[name]) for name in own}
        return model.predict(_absolute(model.method, mixed)).scour

    return scour


@cache
def _shapley(count: int) -> tuple[np.ndarray, Floats]:
    """Every coalition of `count` players, and the weights that turn their values into Shapley values."""
    coalitions = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    others = coalitions.sum(axis=1, keepdims=True) - coalitions
    weight = np.array([1 / (count * comb(count - 1, size)) for size in range(count)])[others]
    return coalitions, np.where(coalitions, weight, -weight)


def explain_pier(model: PierModel, conditions: Conditions, row: int = 0) -> Explanation:
    """The values that shap's exact explainer gives for `game`, without the seconds that importing it takes."""
    pier, names = conditions.take([row]), players(model)
    coalitions, weights = _shapley(len(names))
    values = game(model, pier)(coalitions)
    shares = (values @ weights).round(12) + 0.0  # a player that changes nothing gets a clean zero
    return Explanation(float(values[0]), float(values[-1]), dict(zip(names, shares.tolist(), strict=True)))
