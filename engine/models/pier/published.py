"""Scoring by the published method: five members that learn scour from seven inputs, and their median."""

from collections.abc import Mapping

import numpy as np

from ....sites.conditions import Conditions, Floats
from ..scorer import Ensemble
from .field import TREES

INPUTS = ("width_normal", "velocity", "critical_velocity", "depth", "d50", "sigma_g", "duration")
Ranges = Mapping[str, tuple[float, float]]


def features(conditions: Conditions, ranges: Ranges) -> Floats:
    """Logarithms of the inputs, held within the flume range, outside which the polynomial runs wild."""
    low, high = np.array([ranges[name] for name in INPUTS]).T
    return np.log(np.column_stack([getattr(conditions, name) for name in INPUTS]).clip(low, high))


def to_target(scour: Floats, member: int) -> Floats:
    """The trees learn scour in m, and the kernel members its square root."""
    return scour if member < TREES else np.sqrt(scour)


def from_target(score: Floats, member: int) -> Floats:
    return score if member < TREES else np.maximum(score, 0) ** 2


def estimate(ensemble: Ensemble, conditions: Conditions, ranges: Ranges) -> tuple[Floats, Floats]:
    """The members' depths and their median."""
    scores = ensemble.score(features(conditions, ranges))
    members = np.column_stack([from_target(score, member) for member, score in enumerate(scores.T)])
    members[~is_wet(conditions)] = 0
    return members, np.maximum(np.sort(members, axis=1)[:, members.shape[1] // 2], 0)


def is_wet(conditions: Conditions) -> np.ndarray:
    return (conditions.velocity > 0) & (conditions.depth > 0)
