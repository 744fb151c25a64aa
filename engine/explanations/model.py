"""What drives a model over many records, by SHAP values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...sites.conditions import Conditions, Floats
from ...sites.display import Display
from ...sites.errors import InputError
from ..models.metrics import correlation
from ..models.pier import PierModel, published
from ..models.pier.field import FEATURES, features
from ..models.pier.measurements import bundled_measurements
from ..models.scorer.members import Trees
from ..results.variables import VARIABLES
from ..wording import label
from .pier import PLAYERS, shapley_values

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


def _tree_shap(model: PierModel, conditions: Conditions, member: str) -> tuple[float, Floats]:
    import shap

    trees = model.ensemble.members[member]
    assert isinstance(trees, Trees)
    explainer = shap.TreeExplainer({"trees": trees.shap_trees(), "base_offset": trees.base})
    values = explainer.shap_values(published.features(conditions, model.ranges))
    return float(np.squeeze(explainer.expected_value)), values


def _axis(model: PierModel, conditions: Conditions, name: str, display: Display) -> tuple[str, Floats]:
    if name in _RANKED:
        column = list(FEATURES).index(_RANKED[name])
        return f"{label(_RANKED[name])} (rank)", features(conditions, model.parameters[0])[0][:, column]
    name = _PLOTTED.get(name, name)
    dimension = VARIABLES[name].dimension
    axis = f"{label(name)} ({display.label(dimension)})".removesuffix(" ()")
    return axis, display.value(getattr(conditions, name), dimension)


def _records(model: PierModel, conditions: Conditions | None) -> tuple[Conditions, Floats]:
    if conditions is None:
        found = bundled_measurements()
        found = found.take(found.meant_for(model.method))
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
    if member := model.traits.additive_member:
        explainer, names = f"TreeSHAP of {member.replace('_', ' ')}", model.traits.ranged
        base, values = _tree_shap(model, conditions, member)
    else:
        explainer, names = "exact SHAP against the typical pier", model.traits.players
        base, _, values = shapley_values(model, conditions)
    active = np.abs(values).max(axis=0) > 1e-9
    names = tuple(name for name, acts in zip(names, active, strict=True) if acts)
    display = Display(system)
    axes, shown = zip(*(_axis(model, conditions, name, display) for name in names), strict=True)
    return Drivers(
        explainer=explainer,
        names=list(names),
        labels=[PLAYERS[name][0] if name in PLAYERS else label(name) for name in names],
        axes=list(axes),
        values=np.column_stack(shown),
        shap=display.value(values[:, active]),
        base=display.value(base),
        scour=display.value(scour),
        unit=display.label(),
    )
