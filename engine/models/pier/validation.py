"""Scores of both methods and every equation against measured scour."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....sites.conditions import Floats
from ....sites.rejection import METHODS
from ...equations import EQUATIONS, equation_scour
from .. import metrics
from ..splits import Split
from ..tuning import Progress
from .groups import group_masks
from .measurements import Mask, Measurements, bundled_measurements
from .model import PierModel

FOLDS = 8
CALIBRATION_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
PREDICTORS = (*METHODS, *EQUATIONS)


@dataclass(frozen=True)
class Scored:
    """What was predicted for each record, in m. Arrays are (repeat, record, predictor)."""

    found: Measurements
    estimates: Floats
    bounds: Floats  # an equation is its own bound
    chances: Floats  # that each method gave to scour deeper than was measured
    sets: dict[str, Mask]  # the records that are reported together


def _predict(models: Mapping[str, PierModel], found: Measurements, confidence: float) -> tuple[Floats, ...]:
    predictions = [models[method].predict(found.conditions[method], confidence) for method in METHODS]
    equations = equation_scour(found.conditions["field"], models["field"].khan_ismael_k)
    return (
        np.column_stack([*(each.scour for each in predictions), equations]),
        np.column_stack([*(each.upper for each in predictions), equations]),
        np.column_stack([each.exceedance(found.scour) for each in predictions]),
    )


def score_models(models: Mapping[str, PierModel], found: Measurements, confidence: float) -> Scored:
    """Records that the model was trained on are set apart, since they say nothing of its skill."""
    seen = found.among(models["field"].seen)
    if seen.any():
        warnings.warn(
            f"The model was trained on {seen.sum():,} of these {len(found):,} records. They are scored apart, "
            "and flatter it; so do other records of the same bridges.",
            stacklevel=2,
        )
    estimates, bounds, chances = (values[None] for values in _predict(models, found, confidence))
    sets = {"new records": ~seen, "training records": seen}
    return Scored(
        found, estimates, bounds, chances, {name: rows for name, rows in sets.items() if rows.any()}
    )


def _held_out(found: Measurements, split: Split, confidence: float) -> tuple[Floats, ...]:
    from .training import fit_model

    models = {method: fit_model(found.take(split.train), method) for method in METHODS}
    return _predict(models, found.take(split.test), confidence)


def cross_validate(repeats: int, confidence: float, workers: int = 1, progress: Progress = None) -> Scored:
    """Train and calibrate afresh without each fold's bridges and laboratories, then score those."""
    from joblib import Parallel, delayed

    found = bundled_measurements()
    splits = found.folds(FOLDS, repeats)
    filled = [np.empty((repeats, len(found), len(names))) for names in (PREDICTORS, PREDICTORS, METHODS)]
    folds = Parallel(workers, return_as="generator")(
        delayed(_held_out)(found, split, confidence) for split in splits
    )
    for at, (split, parts) in enumerate(zip(splits, folds, strict=True)):
        for whole, part in zip(filled, parts, strict=True):
            whole[at // FOLDS, split.test] = part
        if progress:
            progress(at + 1, len(splits))
    sets = {"field records": ~found.flume & found.notes["d50"].notna().to_numpy(), "flume tests": found.flume}
    return Scored(found, filled[0], filled[1], filled[2], sets)


def _scores(scored: Scored, rows: Mask, unit: float) -> dict[str, Any]:
    """Each figure is its mean over the repeats."""
    measured = scored.found.scour[rows] / unit

    def figures(estimate: Floats, bound: Floats) -> dict[str, float]:
        return {
            **{name: metrics.METRICS[name](measured, estimate) for name in ("r2", "rmse", "mae", "bias")},
            "exceedance": metrics.exceedance(measured, bound),
            "overshoot": float(np.maximum(bound - measured, 0).mean()),
        }

    predictors = {}
    for at, name in enumerate(PREDICTORS):
        repeats = map(figures, scored.estimates[:, rows, at] / unit, scored.bounds[:, rows, at] / unit)
        predictors[name] = pd.DataFrame(repeats).mean().to_dict()
    for each in predictors.values():
        hec18 = predictors["hec18"]["overshoot"]
        each["overshoot_ratio"] = each["overshoot"] / hec18 if hec18 else np.nan
    return {
        "records": int(rows.sum()),
        "sites": len(np.unique(scored.found.site[rows])),
        "scores": predictors,
    }


def calibration(scored: Scored, rows: Mask) -> dict[str, dict[float, float]]:
    """For each method, the share of records above its bound at each confidence."""
    return {
        method: {
            level: float(np.mean(scored.chances[:, rows, at] < 1 - level)) for level in CALIBRATION_LEVELS
        }
        for at, method in enumerate(METHODS)
    }


def summary(scored: Scored, unit: float = 1.0) -> dict[str, Any]:
    """The scores of each set, overall and by group, with depths in `unit` metres."""
    groups = group_masks(scored.found)
    return {
        name: _scores(scored, rows, unit)
        | {
            "calibration": calibration(scored, rows),
            "groups": {
                group: _scores(scored, rows & members, unit)
                for group, members in groups.items()
                if (rows & members).any()
            },
        }
        for name, rows in scored.sets.items()
    }


def prediction_table(scored: Scored, unit: float, suffix: str) -> pd.DataFrame:
    """A row for each scored record, from the first repeat."""
    depths = {
        "measured": scored.found.scour,
        **dict(zip(PREDICTORS, scored.estimates[0].T, strict=True)),
        **{f"{method}_upper": scored.bounds[0, :, at] for at, method in enumerate(METHODS)},
    }
    table = pd.DataFrame({f"{name}_{suffix}": (values / unit).round(4) for name, values in depths.items()})
    table.insert(0, "source_row", scored.found.notes["source_row"].to_numpy())
    return pd.concat([table[rows].assign(set=name) for name, rows in scored.sets.items()])
