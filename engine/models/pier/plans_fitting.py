"""Fitting the estimate of a flow from plans, and the records as it would see them."""

import numpy as np
from scipy.optimize import lsq_linear

from ....physics.duration import baseline_duration
from ....physics.threshold import shields_velocity
from ....sites.conditions import Conditions
from ....sites.gaps import SAND
from .measurements import Measurements
from .plans import SHAPE, FlowModel

_LEAST_SLOPES = np.array([-np.inf, 0, 0])  # a wider pier or a larger basin never gets a smaller flow


def fit_flow(found: Measurements) -> FlowModel:
    """Weighted least squares on the field records. The stretch is left for calibration."""
    found = found.take(~found.flume)
    c, root = found.conditions["field"], np.sqrt(found.weights)
    logs = np.log([c.width, found.notes["drainage_area"]]).T
    table, slopes = np.column_stack([root, logs * root[:, None]]), np.zeros(SHAPE)
    for form, terms in enumerate((2, 3)):
        rows, limits = np.isfinite(table[:, :terms]).all(axis=1), (_LEAST_SLOPES[:terms], np.inf)
        for at, flow in enumerate(np.log([c.velocity, c.depth]) * root):
            slopes[form, :terms, at] = lsq_linear(table[rows, :terms], flow[rows], limits, "bvls").x
    return FlowModel(slopes, np.array([np.nanmin(logs, axis=0), np.nanmax(logs, axis=0)]), 1.0)


def from_plans(flow: FlowModel, found: Measurements, area: bool, bed: bool = True) -> Conditions:
    """The records with an estimated flow, as `fill_gaps` would complete them. `area` and `bed` say what is known."""
    c = found.conditions["field"]
    velocity, depth = flow.estimate(c.width, np.where(area, found.notes["drainage_area"], np.nan))
    if not bed:
        c = c._replace(**{name: np.full_like(getattr(c, name), value) for name, value in SAND.items()})
    critical = shields_velocity(c.d50, depth)
    duration = baseline_duration(velocity, depth, critical)
    return c._replace(velocity=velocity, depth=depth, critical_velocity=critical, duration=duration)
