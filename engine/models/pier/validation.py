"""Scores of both methods and every equation against measured scour."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ....sites.conditions import Floats
from ....sites.display import Display
from ....sites.methods import METHODS
from ....sites.notes import note
from ...equations import EQUATIONS, equation_scour
from .. import metrics
from ..splits import Split
from ..tuning import Progress
from .distribution import Prediction
from .groups import group_masks
from .history_fitting import forward_effect
from .measurements import Mask, Measurements, bundled_measurements
from .model import PierModel
from .plans_fitting import from_plans
from .repeats import forward_masks, growth
from .rivals import PowerLaw, fit_power_law, hec18_refined

FOLDS = 8
CALIBRATION_LEVELS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
PREDICTORS = (*METHODS, *EQUATIONS, "hec18_refined", "power_law")
# With an estimated flow: whether the drainage area and the bed are known.
PLANS = {"width_bed_and_area": (True, True), "width_and_bed": (False, True), "width_alone": (False, False)}
TRIALS = ("with_history", *PLANS)  # the field method, knowing more or less than a record's own row
_COLUMNS = (*PREDICTORS, *TRIALS)


@dataclass(frozen=True)
class Scored:
    """What was predicted for each record, in m. Arrays are (repeat, record, predictor or trial)."""

    found: Measurements
    estimates: Floats
    bounds: Floats  # an equation is its own bound
    chances: Floats  # that each method gave to scour deeper than was measured
    sets: dict[str, Mask]  # the records that are reported together
    tried: bool = True  # false for a model of format 1


def _trials(model: PierModel, found: Measurements, plain: Prediction) -> list[Prediction]:
    """The field method in each of `TRIALS`. A model of format 1 has none of them, and repeats `plain`."""
    if model.flow is None:
        return [plain] * len(TRIALS)
    every = np.arange(len(found))
    flows = (from_plans(model.flow, found, *known) for known in PLANS.values())
    return [
        forward_effect(model.site_error, plain, found.soundings).apply(plain, every),
        *(model.flow.widen(model.predict(each, plain.confidence), every >= 0) for each in flows),
    ]


def _predict(
    models: Mapping[str, PierModel], power_law: PowerLaw, found: Measurements, confidence: float
) -> tuple[Floats, ...]:
    methods = [models[method].predict(found.conditions[method], confidence) for method in METHODS]
    trials = _trials(models["field"], found, methods[0])
    equations = equation_scour(found.conditions["field"], models["field"].khan_ismael_k)
    rival, rival_bound = power_law.predict(found.conditions["field"])
    refined = hec18_refined(found)
    return (
        np.column_stack(
            [*(each.scour for each in methods), equations, refined, rival, *(each.scour for each in trials)]
        ),
        np.column_stack(
            [
                *(each.upper for each in methods),
                equations,
                refined,
                rival_bound,
                *(each.upper for each in trials),
            ]
        ),
        np.column_stack([each.exceedance(found.scour) for each in methods]),
    )


def score_models(models: Mapping[str, PierModel], found: Measurements, confidence: float) -> Scored:
    """Records that the model was trained on are set apart, since they say nothing of its skill."""
    seen = found.among(models["field"].seen)
    if seen.any():
        note(
            f"The model was trained on {seen.sum():,} of these {len(found):,} records. They are scored apart, "
            "and flatter it; so do other records of the same bridges."
        )
    power_law = fit_power_law(bundled_measurements(), confidence)
    estimates, bounds, chances = (values[None] for values in _predict(models, power_law, found, confidence))
    sets = {"new records": ~seen, "training records": seen}
    return Scored(
        found,
        estimates,
        bounds,
        chances,
        {name: rows for name, rows in sets.items() if rows.any()},
        models["field"].flow is not None,
    )


def _held_out(found: Measurements, split: Split, confidence: float) -> tuple[Floats, ...]:
    from .training import fit_model

    known = found.take(split.train)
    models = {method: fit_model(known, method) for method in METHODS}
    return _predict(models, fit_power_law(known, confidence), found.take(split.test), confidence)


def cross_validate(repeats: int, confidence: float, workers: int = 1, progress: Progress = None) -> Scored:
    """Train and calibrate afresh without each fold's bridges and laboratories, then score those."""
    from joblib import Parallel, delayed

    found = bundled_measurements()
    splits = found.folds(FOLDS, repeats)
    filled = [np.empty((repeats, len(found), len(names))) for names in (_COLUMNS, _COLUMNS, METHODS)]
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


def _scores(
    scored: Scored, rows: Mask, display: Display, names: Sequence[str] = PREDICTORS
) -> dict[str, Any]:
    """Each figure is its mean over the repeats."""
    measured = display.value(scored.found.scour[rows])

    def figures(estimate: Floats, bound: Floats) -> dict[str, float]:
        return {
            **{name: metrics.METRICS[name](measured, estimate) for name in ("r2", "rmse", "mae", "bias")},
            "exceedance": metrics.exceedance(measured, bound),
            "overshoot": float(np.maximum(bound - measured, 0).mean()),
        }

    predictors = {}
    for name in names:
        at = _COLUMNS.index(name)
        repeats = map(
            figures, *(display.value(values[:, rows, at]) for values in (scored.estimates, scored.bounds))
        )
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


def _trial_scores(scored: Scored, rows: Mask, display: Display) -> dict[str, Any]:
    """The forward test, the estimated flow, and the growth of scour with the flood. Flume tests have none."""
    found = scored.found
    rows = rows & ~found.flume
    if not (scored.tried and rows.any()):
        return {}
    depths = {
        name: scored.estimates[:, rows, _COLUMNS.index(name)].mean(axis=0) for name in ("field", "hec18")
    }
    return {
        "forward": {
            name: _scores(scored, rows & later, display, ("field", "with_history", "hec18", "hec18_refined"))
            for name, later in forward_masks(found).items()
            if (rows & later).any()
        },
        "estimated_flow": _scores(scored, rows, display, ("field", *PLANS, "hec18")),
        "growth": growth(found.take(rows), {"measured": found.scour[rows], **depths}),
    }


def summary(scored: Scored, display: Display) -> dict[str, Any]:
    """The scores of each set, overall and by group."""
    groups = group_masks(scored.found)
    return {
        name: _scores(scored, rows, display)
        | _trial_scores(scored, rows, display)
        | {
            "calibration": calibration(scored, rows),
            "groups": {
                group: _scores(scored, rows & members, display)
                for group, members in groups.items()
                if (rows & members).any()
            },
        }
        for name, rows in scored.sets.items()
    }


def prediction_table(scored: Scored, display: Display) -> pd.DataFrame:
    """A row for each scored record, from the first repeat."""
    depths = {
        "measured": scored.found.scour,
        **dict(zip(_COLUMNS, scored.estimates[0].T, strict=True)),
        **{f"{method}_upper": scored.bounds[0, :, at] for at, method in enumerate(METHODS)},
        "with_history_upper": scored.bounds[0, :, _COLUMNS.index("with_history")],
    }
    if not scored.tried:
        depths = {name: values for name, values in depths.items() if not name.startswith(TRIALS)}
    shown = {display.header(name, "length"): display.value(values) for name, values in depths.items()}
    table = pd.DataFrame(shown).round(4)
    table.insert(0, "source_row", scored.found.notes["source_row"].to_numpy())
    return pd.concat([table[rows].assign(set=name) for name, rows in scored.sets.items()])
