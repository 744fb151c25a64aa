"""Conformal calibration: the held-out error that a stated share of new errors will stay within.

Both kinds of model take an actual held-out error, a little above the stated level. They differ in how far above.
A pier model's records come in bridges, which share their errors, so its level gains a standard error for the number
of bridges. A workbench model's rows count as independent, and it takes the usual rank for a finite sample.
"""

from typing import Any

import numpy as np

from ...sites.conditions import Floats


def covering(errors: Floats, level: Any, weights: Floats | None = None) -> Any:
    """The least of `errors` that this share of them do not pass."""
    return np.quantile(errors, level, weights=weights, method="inverted_cdf")


def level_for_groups(confidence: Any, groups: float) -> Any:
    return np.minimum(confidence + np.sqrt(confidence * (1 - confidence) / groups), 1)


def bound_by_groups(errors: Floats, weights: Floats, groups: int, confidence: float) -> float:
    """For errors that come in that many independent `groups`."""
    return float(covering(errors, level_for_groups(confidence, groups), weights))


def half_width(errors: Floats, confidence: float) -> float:
    """Of an interval, for independent errors. It is infinite if they are too few for this confidence.

    >>> half_width(-np.arange(1.0, 40), 0.95), half_width(np.arange(1.0, 19), 0.95)
    (38.0, inf)
    """
    rank = np.ceil(round((len(errors) + 1) * confidence, 9))
    return float(covering(np.abs(errors), (rank - 0.5) / len(errors))) if rank <= len(errors) else np.inf
