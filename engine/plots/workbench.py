"""The plots of a workbench comparison."""

import numpy as np
from matplotlib.figure import Figure

from ...sites.display import Display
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


def draw(comparison: Comparison, display: Display) -> dict[str, Figure]:
    """Each plot by name."""
    scoring, insight, model = comparison.scoring, comparison.insight, comparison.model
    quantity, form = comparison.task.quantity, comparison.task.forms[model.form]
    measured = display.value(comparison.measured)
    few, many = _leaders(comparison, 2, 1), _leaders(comparison, 4, 3)

    def shown(source: Scoring, names: list[str]) -> dict[str, np.ndarray]:
        return {name: display.value(source.predictions[name]) for name in names}

    names = varying(model.groups)
    groups = group_values(form, comparison.samples.records)[names].to_numpy()[insight.rows]
    measures = {
        f"Mean |SHAP| ({form.ratio})": np.abs(insight.shap).mean(axis=0),
        f"Shuffled: rise in RMSE ({display.label()})": display.value(insight.permutation),
        f"Dropped: rise in RMSE ({display.label()})": display.value(insight.drop_one),
    }
    searches = {name: display.value(scoring.losses[name]) for name in _leaders(comparison, 6, 0)}
    curves = {name: conservatism(comparison.measured, scoring.predictions[name]) for name in few}
    errors = (display.value(insight.training_error), display.value(insight.held_out_error))
    figures = {
        "parity": diagnostics.parity(measured, shown(scoring, few), quantity, display.label()),
        "residuals": diagnostics.residuals(measured, shown(scoring, few), quantity, display.label()),
        "violins": side_by_side.violins(measured, shown(scoring, many), quantity, display.label()),
        "taylor": side_by_side.taylor(measured, shown(scoring, many), display.label()),
        "safety_factors": side_by_side.safety_factors(curves),
        "learning_curve": side_by_side.learning_curve(insight.sizes, *errors, display.label()),
        "convergence": side_by_side.convergence(searches, display.label()),
        "importance": importance.importance(names, measures),
        "beeswarm": importance.beeswarm(names, insight.shap, groups, form.ratio),
        "dependence": importance.dependence(names, insight.shap, groups, form.ratio),
    }
    for by_study in comparison.scorings[1:]:
        figures["parity_by_study"] = diagnostics.parity(
            measured, shown(by_study, few), quantity, display.label()
        )
    return figures
