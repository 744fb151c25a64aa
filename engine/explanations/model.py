"""What drives a model over many records, by the shap library."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shap

from ...sites.conditions import Conditions, Floats
from ...sites.errors import InputError
from ...sites.units import display_unit
from ..models.metrics import correlation
from ..models.pier import PierModel, published
from ..models.pier.field import FEATURES, features
from ..models.pier.measurements import bundled_measurements
from ..models.scorer.members import Trees
from ..results.variables import VARIABLES
from ..wording import label
from .pier import PLAYERS, game, players

MOST_RECORDS = 500  # a larger table is sampled
# The input that a plot shows for a player of several.
_PLOTTED = {"skew": "attack_angle", "bed": "d50"}
_RANKED = {"shape": "bluntness", "debris": "debris"}


@dataclass(frozen=True)
class Drivers:
    """A row for each record and a column for each input, in the units that `axes` and `unit` name."""

    explainer: str
    names: list[str]
    labels: list[str]
    axes: list[str]
    values: Floats
    shap: Floats
    base: float
    scour: Floats  # measured where the records are the bundled ones, else predicted
    unit: str

    def ranking(self) -> list[dict[str, Any]]:
        size = np.abs(self.shap).mean(axis=0)
        return [
            {
                "input": self.names[at],
                "label": self.labels[at],
                "mean_abs_shap": size[at],
                "share": size[at] / size.sum(),
                "correlation": correlation(self.scour, self.values[:, at]),
            }
            for at in np.argsort(-size)
        ]


def kernel_shap(model: PierModel, conditions: Conditions) -> tuple[float, Floats]:
    """Shap's model-agnostic explainer on the compiled scorer. It tries every coalition, so it is exact."""
    count, rows = len(players(model)), []
    for row in range(conditions.size):
        explainer = shap.KernelExplainer(game(model, conditions.take([row])), np.zeros((1, count)))
        rows.append(explainer.shap_values(np.ones(count), nsamples=2**count, l1_reg=False, silent=True))
    return float(explainer.expected_value), np.array(rows)


def tree_shap(model: PierModel, conditions: Conditions) -> tuple[float, Floats]:
    """TreeSHAP of the published method's gradient boosting, the member whose trees add up to scour itself."""
    trees = model.ensemble.members["gradient_boosting"]
    assert isinstance(trees, Trees)
    explainer = shap.TreeExplainer({"trees": trees.shap_trees(), "base_offset": trees.base})
    values = explainer.shap_values(published.features(conditions, model.ranges))
    return float(np.squeeze(explainer.expected_value)), values


def _axis(model: PierModel, conditions: Conditions, name: str, system: str) -> tuple[str, Floats]:
    if name in _RANKED:
        column = list(FEATURES).index(_RANKED[name])
        return f"{label(_RANKED[name])} (rank)", features(conditions, model.parameters[0])[0][:, column]
    name = _PLOTTED.get(name, name)
    unit = display_unit(VARIABLES[name].dimension or "number", system)
    return f"{label(name)} ({unit.label})".removesuffix(" ()"), getattr(conditions, name) / unit.factor


def _records(model: PierModel, conditions: Conditions | None) -> tuple[Conditions, Floats]:
    if conditions is None:
        found = bundled_measurements()
        found = found.take(~found.flume if model.method == "field" else found.complete)
        conditions, scour = found.conditions[model.method], found.scour
    else:
        conditions = conditions.take(published.is_wet(conditions))
        scour = model.predict(conditions).scour
    if conditions.size < 2:
        raise InputError(
            "It takes two usable records with a flow to compare inputs. For one pier, add --row N."
        )
    rows = np.random.default_rng(0).permutation(conditions.size)[:MOST_RECORDS]
    return conditions.take(rows), scour[rows]


def explain_model(model: PierModel, conditions: Conditions | None = None, system: str = "si") -> Drivers:
    """Over `conditions`, or else the bundled records of the kind that the method is meant for."""
    conditions, scour = _records(model, conditions)
    if model.method == "field":
        explainer, names, (base, values) = (
            "kernel SHAP against the typical pier",
            players(model),
            kernel_shap(model, conditions),
        )
    else:
        explainer, names, (base, values) = (
            "TreeSHAP of gradient boosting",
            published.INPUTS,
            tree_shap(model, conditions),
        )
    active = np.abs(values).max(axis=0) > 1e-9
    names = tuple(name for name, acts in zip(names, active, strict=True) if acts)
    axes, shown = zip(*(_axis(model, conditions, name, system) for name in names), strict=True)
    unit = display_unit("length", system)
    return Drivers(
        explainer=explainer,
        names=list(names),
        labels=[PLAYERS[name][0] if name in PLAYERS else label(name) for name in names],
        axes=list(axes),
        values=np.column_stack(shown),
        shap=values[:, active] / unit.factor,
        base=base / unit.factor,
        scour=scour / unit.factor,
        unit=unit.label,
    )
