"""From measurements to calibrated models. The bound is always set on sites that the members did not see."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ....physics.piers import khan_ismael
from ....sites.conditions import Floats
from ....sites.methods import METHODS
from ....sites.notes import note
from ....sites.tables import Table
from ..conformal import bound_by_groups
from ..metrics import mae, rmse
from ..scorer import Ensemble
from ..tuning import Progress
from . import field, field_fitting, published, published_fitting
from .distribution import (
    DEFAULT_CONFIDENCE,
    Prediction,
    Scatter,
    excess,
    fit_scatter,
    least_stretch,
)
from .history import SiteError
from .history_fitting import fit_site_error
from .measurements import (
    Measurements,
    bundled_measurements,
    joined,
    left_out_note,
    measurements,
)
from .methods import PIER_METHODS
from .model import PierModel
from .plans import FlowModel
from .plans_fitting import fit_flow, from_plans
from .storage import save_model

CALIBRATION_FOLDS = 5


class _Fitted(NamedTuple):
    ensemble: Ensemble
    parameters: Floats
    scatter: Scatter
    held_out: Floats  # each record's estimate, by members that did not see its site
    site_error: SiteError | None = None
    flow: FlowModel | None = None


def input_ranges(found: Measurements, method: str) -> published.Ranges:
    """What the records cover. A stand-in for a blank cell is no evidence, so only given figures of the bed count."""
    columns = {name: getattr(found.conditions[method], name) for name in PIER_METHODS[method].ranged}
    columns |= {name: found.notes[name].to_numpy(float) for name in ("d50", "sigma_g")}
    return {name: (float(np.nanmin(values)), float(np.nanmax(values))) for name, values in columns.items()}


def _held_out(found: Measurements) -> tuple[Floats, Floats]:
    """Estimates and features of unseen sites: at the measured flow, then from plans with and without an area."""
    scour, tables = np.empty((3, len(found))), np.empty((3, len(found), len(field.FEATURES)))
    for train, test in found.folds(CALIBRATION_FOLDS):
        known, unseen = found.take(train), found.take(test)
        (ensemble, exponent), flow = field_fitting.fit_ensemble(known), fit_flow(known)
        views = [unseen.conditions["field"], *(from_plans(flow, unseen, area) for area in (True, False))]
        for at, conditions in enumerate(views):
            _, scour[at, test], tables[at, test] = field.estimate(ensemble, conditions, exponent)
    return scour, tables


def _fit_field(found: Measurements) -> _Fitted:
    scour, tables = _held_out(found)
    ensemble, exponent = field_fitting.fit_ensemble(found)
    slopes = field_fitting.fit_spread(found, tables[0], scour[0])
    # Flume tests scatter less than bridges, and would make the bound look safer than it is.
    rows = ~found.flume
    bridges = found.take(rows)
    spread = np.array([field.spread(table, each, slopes) for table, each in zip(tables, scour, strict=True)])
    excesses = excess(found.scour, scour[0], spread[0])[rows]
    sites = len(np.unique(bridges.site))
    scatter = fit_scatter(excesses, bridges.weights, sites)
    none = np.zeros(len(bridges))
    measured_flow, *estimated_flows = (
        Prediction(none, each, none == 0, its_spread, none, scatter, DEFAULT_CONFIDENCE)
        for each, its_spread in zip(scour[:, rows], spread[:, rows], strict=True)
    )
    stretches = [
        bound_by_groups(least_stretch(each, bridges.scour), bridges.weights, sites, DEFAULT_CONFIDENCE)
        for each in estimated_flows
    ]
    return _Fitted(
        ensemble,
        np.r_[exponent, slopes],
        scatter,
        scour[0],
        fit_site_error(measured_flow, bridges.soundings, bridges.weights),
        replace(fit_flow(found), stretch=round(max(1.0, *stretches), 3)),
    )


def _fit_published(found: Measurements) -> _Fitted:
    conditions, scour = found.conditions["published"], np.empty(len(found))
    for train, test in found.folds(CALIBRATION_FOLDS):
        ranges = input_ranges(found.take(train), "published")
        ensemble = published_fitting.fit_ensemble(found.take(train), ranges)
        scour[test] = published.estimate(ensemble, conditions.take(test), ranges)[1]
    ones = np.ones(len(found))
    scatter = fit_scatter(np.nan_to_num(excess(found.scour, scour, ones)), ones)
    return _Fitted(
        published_fitting.fit_ensemble(found, input_ranges(found, "published")),
        np.empty(0),
        scatter,
        scour,
    )


_FITTERS: dict[str, Callable[[Measurements], _Fitted]] = {"field": _fit_field, "published": _fit_published}


def fit_model(found: Measurements, method: str) -> PierModel:
    found = found if PIER_METHODS[method].from_bridges else found.take(found.complete)
    with threadpool_limits(1):  # the same sums on any number of cores, and faster on tables this small
        ensemble, parameters, scatter, held_out, site_error, flow = _FITTERS[method](found)
    c, ranges = found.conditions[method], input_ranges(found, method)
    scored = found.meant_for(method)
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
        site_error=site_error,
        flow=flow,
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
        note(left_out_note(rejected))
    if (known := own.among(bundled.marks)).any():
        note(f"{known.sum()} rows are USGS records that ship with scourcast. They count once.")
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
