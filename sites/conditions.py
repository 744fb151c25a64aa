"""What a model or an equation scores: piers, their beds and one flow each, with no gaps."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Codes = NDArray[np.int8]
Texts = NDArray[np.object_]

# A code is a position in its tuple. UNKNOWN is pandas' code for a blank category.
UNKNOWN = -1
PIER_TYPES = ("single", "group")
BEDS = ("non-cohesive", "cohesive")
DEBRIS = ("insignificant", "moderate", "substantial")


class Conditions(NamedTuple):
    """Contiguous arrays of one length, in m, m/s, s and degrees. Numba kernels take the tuple whole."""

    width: Floats
    width_normal: Floats  # projected on the flow: the larger of the given and the computed projection
    length: Floats
    attack_angle: Floats  # folded into 0-90
    nose: Codes  # physics.shapes.NOSES; never unknown
    pier_type: Codes
    debris: Codes
    bed: Codes
    d50: Floats
    sigma_g: Floats
    velocity: Floats
    depth: Floats
    critical_velocity: Floats
    duration: Floats

    @property
    def size(self) -> int:
        return len(self.width)

    def take(self, rows: Any) -> "Conditions":
        """The rows picked by an index array, a mask or a slice."""
        return Conditions(*(np.ascontiguousarray(values[rows]) for values in self))
