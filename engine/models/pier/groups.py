"""The kinds of record in which the bound must hold, and not only on average."""

import numpy as np

from ....sites.conditions import BEDS, PIER_TYPES
from ....sites.units import FOOT
from .measurements import Mask, Measurements

_SILT, _GRAVEL = 0.000062, 0.002  # m, Wentworth's limits of sand
_ROUNDING = 1e-5  # m; inputs are held to six digits


def group_masks(found: Measurements) -> dict[str, Mask]:
    c, notes = found.conditions["field"], found.notes
    d50 = notes["d50"].to_numpy(float)
    return {
        "sand": (d50 >= _SILT) & (d50 < _GRAVEL),
        "gravel": d50 >= _GRAVEL,
        "piers 8 ft or wider": c.width >= 8 * FOOT - _ROUNDING,
        "depth over 25 ft": c.depth > 25 * FOOT + _ROUNDING,
        "debris": c.debris > 0,
        "radar surveys": notes["radar"].to_numpy(bool),
        "floods of 50 years or more": notes["return_period"].to_numpy(float) >= 50,
        "projected width 8 ft or more": c.width_normal >= 8 * FOOT - _ROUNDING,
        "skew of 15 degrees or more": c.attack_angle >= 15,
        "pile groups": c.pier_type == PIER_TYPES.index("group"),
        "cohesive beds": c.bed == BEDS.index("cohesive"),
        "clear water": np.asarray(c.velocity < c.critical_velocity),
        "live bed": np.asarray(c.velocity >= c.critical_velocity),
    }
