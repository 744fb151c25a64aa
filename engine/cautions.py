"""Combinations of inputs that cannot all be true. Each lowers the estimate, or means that a figure was mistyped."""

import numpy as np

from ..physics.flow import G
from ..sites.conditions import BEDS, Codes, Conditions, Flags, Floats

_COARSEST_COHESIVE = 0.002  # m: gravel does not stick together
_WIDEST_GRADATION = 20.0
_HIGHEST_FROUDE = 2.0  # a movable bed holds the flow near 1


def _beds(bed: Floats | Codes, d50: Floats, sigma_g: Floats) -> dict[str, Flags]:
    return {
        "a cohesive bed cannot have a D50 over 2 mm": (bed == BEDS.index("cohesive"))
        & (d50 > _COARSEST_COHESIVE),
        f"no river bed has a gradation over {_WIDEST_GRADATION:g}": sigma_g > _WIDEST_GRADATION,
    }


def impossible_bed(bed: Floats, d50: Floats, sigma_g: Floats) -> Flags:
    return np.any(list(_beds(bed, d50, sigma_g).values()), axis=0)


def cautions(c: Conditions) -> dict[str, Flags]:
    """Each caution's text, and the records that it is for."""
    wet = (c.velocity > 0) & (c.depth > 0)
    return {
        **_beds(c.bed, c.d50, c.sigma_g),
        "the median stone is taller than the flow is deep": wet & (c.d50 > c.depth),
        f"a Froude number over {_HIGHEST_FROUDE:g} is too fast for a river at this depth": wet
        & (c.velocity**2 > _HIGHEST_FROUDE**2 * G * c.depth),
    }
