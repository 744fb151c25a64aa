"""The approach flow, and the constants of water and sediment."""

import math

from .compiled import equation

G = 9.81  # m/s2
SUBMERGED_DENSITY = 1.65  # s - 1, for quartz
VISCOSITY = 1.0e-6  # m2/s, fresh water at 20 C


@equation
def froude(velocity: float, depth: float) -> float:
    """V / sqrt(g y), and 0 on a dry bed.

    >>> round(froude(velocity=3.359, depth=3.109), 2)
    0.61
    """
    return 0.0 if depth == 0.0 else velocity / math.sqrt(G * depth)
