"""Rock riprap at a pier or an abutment, by HEC-23 (Lagasse et al. 2009). Lengths in m."""

import numpy as np
from numpy.typing import NDArray

from .compiled import Positive, equation
from .flow import SUBMERGED_DENSITY, G
from .shapes import CIRCULAR, ROUND, SQUARE, Nose

EXTENT = 2.0  # pier widths, out from every face
LAYERS = 3.0  # least thickness, in stone diameters
ABUTMENT_LAYERS = 2.0  # the largest stone of a class, which is thicker than the other rule's 1.5 d50
_LONGEST_APRON, _FREEBOARD = 7.62, 0.6096  # 25 ft and 2 ft

Values = NDArray[np.float64]


@equation
def riprap_size(velocity: float, nose: Nose = SQUARE, position_factor: Positive = 1.0) -> float:
    """The median stone, d50 = 0.692 (K V)^2 / (2 g (s - 1)), with K = 1.5 for a round nose and otherwise 1.7.

    `velocity` is that just upstream of the pier. For a mean over the section, give a `position_factor`.

    >>> round(riprap_size(velocity=3, nose="round"), 2)
    0.43
    """
    design = (1.5 if (nose == ROUND) | (nose == CIRCULAR) else 1.7) * position_factor * velocity
    return 0.692 * design * design / (2.0 * G * SUBMERGED_DENSITY)


@equation
def riprap_thickness(stone: float, bed_lowering: float = 0.0) -> float:
    """Three stones, or the depth of contraction scour plus degradation if that is more."""
    return max(LAYERS * stone, bed_lowering)


@equation
def riprap_area(width: Positive, length: float = 0.0, width_normal: float = 0.0) -> float:
    """The plan area in m2 of a rectangular apron. At a skewed pier its extent follows `width_normal`."""
    extent = EXTENT * max(width, width_normal)
    return 2.0 * extent * (width + max(length, width) + 2.0 * extent)


def abutment_riprap_size(velocity: Values, depth: Values, spill_through: NDArray[np.bool_]) -> Values:
    """The median stone at an abutment's toe: d50/y = K Fr^2 / (s - 1), or K Fr^0.28 / (s - 1) above Fr = 0.8.

    >>> abutment_riprap_size(np.array([3.0, 3.0]), np.array([2.0, 1.0]), np.array([True, False])).round(2)
    array([0.49, 0.41])
    """
    froude = velocity / np.sqrt(G * depth)
    slow = np.where(spill_through, 0.89, 1.02) * froude**2
    fast = np.where(spill_through, 0.61, 0.69) * froude**0.28
    return depth * np.where(froude <= 0.8, slow, fast) / SUBMERGED_DENSITY


def apron_extent(depth: Values) -> Values:
    """How far the apron reaches from an abutment's toe."""
    return np.minimum(2 * depth, _LONGEST_APRON)


def slope_length(depth: Values) -> Values:
    """Up a slope of 2 to 1, from the toe to 2 ft above the water."""
    return np.sqrt(5) * (depth + _FREEBOARD)
