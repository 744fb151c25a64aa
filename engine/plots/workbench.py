"""The plots of a workbench comparison."""

import numpy as np
from matplotlib.figure import Figure

from ...sites.units import Unit
from ..workbench.comparison import Comparison, Scoring
from ..workbench.ranking import conservatism
from ..workbench.samples import group_values, varying
from . import comparison as side_by_side
from . import diagnostics, importance


def _leaders(comparison: Comparison, models: int, equations: int) -> list[str]:
    """The winner, then the other models and the equations with the lowest held-out error."""
    best, ranked = comparison.model.name, comparison.scoring.scores.index
    others = [name for name in ranked if name != best and name not in comparison.task.equations]
    return [
        best,
        *others[: models - 1],
        *[name for name in ranked if name in comparison.task.equations][:equations],
    ]


def draw(comparison: Comparison, unit: Unit) -> dict[str, Figure]:
    """Each plot by name, with lengths in `unit`."""
    scoring, insight, model = comparison.scoring, comparison.insight, comparison.model
    quantity, form = comparison.task.quantity, comparison.task.forms[model.form]
    measured = comparison.measured / unit.factor
    few, many = _leaders(comparison, 2, 1), _leaders(comparison, 4, 3)

    def shown(source: Scoring, names: list[str]) -> dict[str, np.ndarray]:
        return {name: source.predictions[name] / unit.factor for name in names}

    names = varying(model.groups)
    groups = group_values(form, comparison.samples.records)[names].to_numpy()[insight.rows]
    measures = {
        f"Mean |SHAP| ({form.ratio})": np.abs(insight.shap).mean(axis=0),
        f"Shuffled: rise in RMSE ({unit.label})": insight.permutation / unit.factor,
        f"Dropped: rise in RMSE ({unit.label})": insight.drop_one / unit.factor,
    }
    searches = {name: scoring.losses[name] / unit.factor for name in _leaders(comparison, 6, 0)}
    curves = {name: conservatism(comparison.measured, scoring.predictions[name]) for name in few}
    errors = (insight.training_error / unit.factor, insight.held_out_error / unit.factor)
    figures = {
        "parity": diagnostics.parity(measured, shown(scoring, few), quantity, unit.label),
        "residuals": diagnostics.residuals(measured, shown(scoring, few), quantity, unit.label),
        "violins": side_by_side.violins(measured, shown(scoring, many), quantity, unit.label),
        "taylor": side_by_side.taylor(measured, shown(scoring, many), unit.label),
        "safety_factors": side_by_side.safety_factors(curves),
        "learning_curve": side_by_side.learning_curve(insight.sizes, *errors, unit.label),
        "convergence": side_by_side.convergence(searches, unit.label),
        "importance": importance.importance(names, measures),
        "beeswarm": importance.beeswarm(names, insight.shap, groups, form.ratio),
        "dependence": importance.dependence(names, insight.shap, groups, form.ratio),
    }
    for by_study in comparison.scorings[1:]:
        figures["parity_by_study"] = diagnostics.parity(measured, shown(by_study, few), quantity, unit.label)
    return figures
