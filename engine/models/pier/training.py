"""From measurements to calibrated models. The bound is always set on sites that the members did not see."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ....physics.piers import khan_ismael
from ....sites.conditions import Floats
from ....sites.rejection import METHODS
from ....sites.tables import Table
from ..metrics import mae, rmse
from ..scorer import Ensemble
from ..tuning import Progress
from . import field, field_fitting, published, published_fitting
from .distribution import Scatter, excess, fit_scatter
from .measurements import (
    Measurements,
    bundled_measurements,
    joined,
    left_out_note,
    measurements,
)
from .model import PierModel
from .storage import save_model

CALIBRATION_FOLDS = 5
_RANGED = {"field": ("width", "attack_angle", *published.INPUTS), "published": published.INPUTS}
_Fitted = tuple[Ensemble, Floats, Scatter, Floats]  # members, parameters, scatter, held-out estimates


def input_ranges(found: Measurements, method: str) -> published.Ranges:
    columns = {name: getattr(found.conditions[method], name) for name in _RANGED[method]}
    return {name: (float(values.min()), float(values.max())) for name, values in columns.items()}


def _fit_field(found: Measurements) -> _Fitted:
    conditions, scour = found.conditions["field"], np.empty(len(found))
    for train, test in found.folds(CALIBRATION_FOLDS):
        ensemble, exponent = field_fitting.fit_ensemble(found.take(train))
        scour[test] = field.estimate(ensemble, conditions.take(test), exponent)[1]
    ensemble, exponent = field_fitting.fit_ensemble(found)
    table = field.features(conditions, exponent)[0]
    slopes = field_fitting.fit_spread(found, table, scour)
    # Flume tests scatter less than bridges, and would make the bound look safer than it is.
    bridges = ~found.flume
    excesses = excess(found.scour, scour, field.spread(table, scour, slopes))[bridges]
    scatter = fit_scatter(excesses, found.weights[bridges], len(np.unique(found.site[bridges])))
    return ensemble, np.r_[exponent, slopes], scatter, scour


def _fit_published(found: Measurements) -> _Fitted:
    conditions, scour = found.conditions["published"], np.empty(len(found))
    for train, test in found.folds(CALIBRATION_FOLDS):
        ranges = input_ranges(found.take(train), "published")
        ensemble = published_fitting.fit_ensemble(found.take(train), ranges)
        scour[test] = published.estimate(ensemble, conditions.take(test), ranges)[1]
    ones = np.ones(len(found))
    scatter = fit_scatter(np.nan_to_num(excess(found.scour, scour, ones)), ones)
    return (
        published_fitting.fit_ensemble(found, input_ranges(found, "published")),
        np.empty(0),
        scatter,
        scour,
    )


_FITTERS: dict[str, Callable[[Measurements], _Fitted]] = {"field": _fit_field, "published": _fit_published}


def fit_model(found: Measurements, method: str) -> PierModel:
    """The published method learns only from the flume tests that give all seven of its inputs."""
    found = found if method == "field" else found.take(found.complete)
    with threadpool_limits(1):  # the same sums on any number of cores, and faster on tables this small
        ensemble, parameters, scatter, held_out = _FITTERS[method](found)
    c, ranges = found.conditions[method], input_ranges(found, method)
    scored = ~found.flume if method == "field" else np.ones(len(found), bool)
    shape = khan_ismael(c.width_normal, c.depth, c.velocity, 1.0)
    return PierModel(
        method=method,
        ensemble=ensemble,
        parameters=parameters,
        scatter=scatter,
        ranges=ranges,
        typical={name: float(np.median(getattr(c, name)[scored])) for name in ranges},
        khan_ismael_k=float(
            np.quantile(found.scour / shape, 0.5, weights=shape, method="inverted_cdf")
        ),  # least MAE
        seen=found.marks,
        about={
            "field_records": int((~found.flume).sum()),
            "flume_tests": int(found.flume.sum()),
            "data_sha256": found.digest(method),
            "held_out_mae_m": round(mae(found.scour[scored], held_out[scored]), 4),
            "held_out_rmse_m": round(rmse(found.scour[scored], held_out[scored]), 4),
        },
    )


def _new_records(table: Table, bundled: Measurements) -> Measurements:
    own, rejected = measurements(table)
    if len(rejected):
        warnings.warn(left_out_note(rejected), stacklevel=3)
    if (known := own.among(bundled.marks)).any():
        warnings.warn(
            f"{known.sum()} rows are USGS records that ship with scourcast. They count once.", stacklevel=3
        )
    return own.take(~known)


def train_pier_models(table: Table | None, folder: Path | str, progress: Progress = None) -> dict[str, Any]:
    """Fit both methods on the bundled measurements and those of `table`, and store them under `folder`."""
    found = bundled_measurements()
    bundled = len(found)
    if table is not None:
        found = joined(found, _new_records(table, found))
    figures: dict[str, Any] = {"added_records": len(found) - bundled}
    for done, method in enumerate(METHODS, 1):
        model = fit_model(found, method)
        save_model(model, Path(folder))
        figures[method] = dict(model.about)
        if progress:
            progress(done, len(METHODS))
    return figures
