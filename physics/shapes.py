"""The shape of a pier, and the width that it shows to the flow.

Throughout `physics`, a `length` or `width_normal` of 0 means that it is not given.
"""

import math
from typing import Annotated

import numpy as np

from .compiled import Domain, Positive, Signed, equation
from .elementary import cosine, sine

NOSES = ("round", "circular", "square", "sharp")
ROUND, CIRCULAR, SQUARE, SHARP = range(4)
Nose = Annotated[int, Domain(ROUND, SHARP, NOSES)]

CYLINDER_LENGTH = 1.1  # widths; a longer "circular" pier is a row of columns
LONGEST_PIER = 12.0  # widths; HEC-18 counts no length beyond it


@equation
def fold_angle(angle: Signed) -> float:
    """The angle between the flow and the pier's axis, within 0 to 90 degrees.

    >>> fold_angle([-20, 160, 200]).tolist()
    [20.0, 20.0, 20.0]
    """
    return abs(angle - 180.0 * np.rint(angle * (1 / 180)))


@equation
def projected_width(
    width: Positive, length: float = 0.0, attack_angle: Signed = 0.0, nose: Nose = SQUARE
) -> float:
    """a cos(angle) + L sin(angle). A cylinder has no attack angle; any other skewed pier needs its length.

    >>> round(projected_width(width=1, length=10, attack_angle=30), 3)
    5.866
    """
    angle = fold_angle(attack_angle)
    projection = width * cosine(angle) + length * sine(angle)
    projection = math.nan if (length == 0.0) & (angle > 0.0) else projection
    return width if (nose == CIRCULAR) & (length <= CYLINDER_LENGTH * width) else projection


@equation
def governing_width(
    width: Positive, length: float, attack_angle: Signed, nose: Nose, width_normal: float
) -> float:
    """The larger of the computed projection and a given one."""
    projection = projected_width(width, length, attack_angle, nose)
    return width_normal if (width_normal > 0.0) & (not projection > width_normal) else projection


@equation
def capped_width(
    width: Positive, length: float, attack_angle: Signed, nose: Nose, width_normal: float
) -> float:
    """The governing width, less what the length beyond 12 widths adds to it (HEC-18's limit on L/a).

    >>> round(capped_width(width=4, length=59, attack_angle=20, nose="round", width_normal=0), 2)
    20.18
    """
    surplus = max(length - LONGEST_PIER * width, 0.0) * sine(fold_angle(attack_angle))
    return governing_width(width, length, attack_angle, nose, width_normal) - surplus
