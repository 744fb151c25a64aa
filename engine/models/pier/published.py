"""Scoring by the published method: five members that learn scour from seven inputs, and their median."""

from collections.abc import Mapping

import numpy as np

from ....sites.conditions import Conditions, Floats
from ..scorer import Ensemble

INPUTS = ("width_normal", "velocity", "critical_velocity", "depth", "d50", "sigma_g", "duration")
Ranges = Mapping[str, tuple[float, float]]
# A member learns scour over a power of the width, or the square root of that. Members that learn different
# forms err in different ways on the few large piers, which is what makes their median better than any one.
_WIDTH_POWERS = np.array([0, 0, 0.7, 0.7, 0])
_ROOTED = np.array([False, False, True, True, True])


def features(conditions: Conditions, ranges: Ranges) -> Floats:
    """Logarithms of the inputs, held within the flume range, outside which the polynomial runs wild."""
    low, high = np.array([ranges[name] for name in INPUTS]).T
    return np.log(np.column_stack([getattr(conditions, name) for name in INPUTS]).clip(low, high))


def targets(table: Floats, scour: Floats) -> Floats:
    """What each member learns, a column each."""
    return (scour[:, None] / np.exp(table[:, :1] * _WIDTH_POWERS)) ** np.where(_ROOTED, 0.5, 1)


def estimate(ensemble: Ensemble, conditions: Conditions, ranges: Ranges) -> tuple[Floats, Floats]:
    """The members' depths and their median."""
    table = features(conditions, ranges)
    scores = ensemble.score(table)
    members = np.where(_ROOTED, np.maximum(scores, 0) ** 2, scores) * np.exp(table[:, :1] * _WIDTH_POWERS)
    members[~is_wet(conditions)] = 0
    return members, np.maximum(np.sort(members, axis=1)[:, members.shape[1] // 2], 0)


def is_wet(conditions: Conditions) -> np.ndarray:
    return (conditions.velocity > 0) & (conditions.depth > 0)
