"""Fitting the estimate of a flow from plans, and the records as it would see them."""

import numpy as np
from scipy.optimize import lsq_linear

from ....physics.duration import baseline_duration
from ....physics.threshold import FINEST, shields_velocity
from ....sites.conditions import Conditions, Floats
from ....sites.gaps import SAND
from .measurements import Measurements
from .plans import FORMS, INPUTS, FlowModel

_LEAST_SLOPES = np.array([-np.inf, 0, 0, -np.inf])  # a wider pier or a larger basin never gets a smaller flow


def _inputs(found: Measurements) -> Floats:
    given = [found.notes[name].to_numpy(float) for name in INPUTS[1:]]
    return np.column_stack([found.conditions["field"].width, *given])


def fit_flow(found: Measurements) -> FlowModel:
    """Weighted least squares on the field records. The stretch is left for calibration."""
    found = found.take(~found.flume)
    c, logs = found.conditions["field"], np.log(_inputs(found))
    limits = np.array([np.nanmin(logs, axis=0), np.nanmax(logs, axis=0)])
    limits[0, INPUTS.index("d50")] = np.log(FINEST)
    table = np.column_stack([np.ones(len(found)), logs.clip(*limits)])
    slopes, root = np.zeros((len(FORMS), table.shape[1], 2)), np.sqrt(found.weights)
    for form, taken in enumerate(FORMS):
        columns = np.r_[True, taken]
        rows = np.isfinite(table[:, columns]).all(axis=1)
        for at, flow in enumerate((c.velocity, c.depth)):
            known, wanted = (table[:, columns] * root[:, None])[rows], (np.log(flow) * root)[rows]
            slopes[form, columns, at] = lsq_linear(known, wanted, (_LEAST_SLOPES[columns], np.inf), "bvls").x
    return FlowModel(slopes, limits, 1.0)


def from_plans(flow: FlowModel, found: Measurements, area: bool, bed: bool = True) -> Conditions:
    """The records with an estimated flow, as `fill_gaps` would complete them. `area` and `bed` say what is known."""
    c = found.conditions["field"]
    velocity, depth = flow.estimate(*np.where([True, area, bed], _inputs(found), np.nan).T)
    if not bed:
        c = c._replace(**{name: np.full_like(getattr(c, name), value) for name, value in SAND.items()})
    critical = shields_velocity(c.d50, depth)
    duration = baseline_duration(velocity, depth, critical)
    return c._replace(velocity=velocity, depth=depth, critical_velocity=critical, duration=duration)
