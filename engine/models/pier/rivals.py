"""Two rivals that `validate` scores beside the plain equations, since each is harder to beat."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from ....physics.hec18 import hec18, hec18_coarse_bed, wide_pier_factor
from ....sites.conditions import Conditions, Floats
from ..conformal import bound_by_groups
from .measurements import Measurements


class PowerLaw(NamedTuple):
    """Scour as a product of powers of width, depth, velocity and D50."""

    slopes: Floats
    reach: float  # the bound is the estimate plus this many times its square root

    def predict(self, conditions: Conditions) -> tuple[Floats, Floats]:
        """The estimate and its bound."""
        scour = np.exp(_logs(conditions) @ self.slopes)
        return scour, scour + self.reach * np.sqrt(scour)


def _logs(c: Conditions) -> Floats:
    return np.column_stack([np.ones(c.size), np.log([c.width, c.depth, c.velocity, c.d50]).T])


def fit_power_law(found: Measurements, confidence: float) -> PowerLaw:
    """For the least absolute error on the field records, with its bound set by the rule that sets ours."""
    found = found.take(~found.flume)
    logs, measured = _logs(found.conditions["field"]), found.scour
    slopes = least_squares(lambda x: np.exp(logs @ x) - measured, np.zeros(5), loss="soft_l1", f_scale=0.1).x
    scour = np.exp(logs @ slopes)
    needed = (measured - scour) / np.sqrt(scour)
    return PowerLaw(slopes, bound_by_groups(needed, found.weights, len(np.unique(found.site)), confidence))


def hec18_refined(found: Measurements) -> Floats:
    """HEC-18 with every reduction that it offers: its coarse-bed equation, or its wide-pier factor and 2.4a limit."""
    c, d84 = found.conditions["field"], found.notes["d84"].to_numpy(float)
    flow, shape = (c.width, c.depth, c.velocity), (c.length, c.attack_angle, c.nose, c.width_normal)
    coarse = hec18_coarse_bed(*flow, c.d50, np.where(np.isnan(d84), c.d50 * c.sigma_g, d84), *shape)
    wide = hec18(*flow, *shape) * np.minimum(wide_pier_factor(*flow, c.d50), 1)
    return np.where(np.isnan(coarse), np.minimum(wide, hec18(*flow, *shape, limit=True)), coarse)
