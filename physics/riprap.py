"""Rock riprap at a pier, by HEC-23 (Lagasse et al. 2009). Lengths in m."""

from .compiled import Positive, equation
from .flow import SUBMERGED_DENSITY, G
from .shapes import CIRCULAR, ROUND, SQUARE, Nose

EXTENT = 2.0  # pier widths, out from every face
LAYERS = 3.0  # least thickness, in stone diameters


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
