"""Predictions against measurements. `predictions` maps a label to its values, in the unit named."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ...sites.conditions import Floats
from ..models.metrics import RELIABLE, r2, rmse
from .palette import BLUE, GREY, INK
from .style import new_figure, styled, with_unit

_ACROSS = 3
_DOTS: dict[str, Any] = {"s": 12, "alpha": 0.55, "color": BLUE, "linewidths": 0}


def _panels(count: int, height: float, **grid: Any) -> tuple[Figure, Any]:
    columns, rows = min(count, _ACROSS), -(-count // _ACROSS)
    figure, axes = new_figure(
        3.2 * columns + 0.4, height * rows, nrows=rows, ncols=columns, squeeze=False, **grid
    )
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, axes.flat[:count]


@styled
def parity(measured: Floats, predictions: Mapping[str, Floats], quantity: str, unit: str) -> Figure:
    """A panel for each model, with the line of agreement and 20% either side of it."""
    figure, panels = _panels(len(predictions), 3.8)
    for axes, (label, predicted) in zip(panels, predictions.items(), strict=True):
        both = np.concatenate([measured, predicted, [0]])
        ends = np.array([np.nanmin(both), np.nanmax(both)]) * 1.04
        axes.plot(ends, ends, color=INK, linewidth=1)
        for factor in (1 - RELIABLE, 1 + RELIABLE):
            axes.plot(ends, ends * factor, color=GREY, linewidth=0.7, linestyle="--")
        axes.scatter(measured, predicted, **_DOTS)
        scores = f"R² {r2(measured, predicted):.2f}, RMSE {rmse(measured, predicted):.3g} {unit}"
        axes.set(xlim=ends, ylim=ends, aspect="equal", title=f"{label}\n{scores}")
        axes.set(xlabel=with_unit(f"Measured {quantity}", unit), ylabel=with_unit("Predicted", unit))
    return figure


@styled
def residuals(measured: Floats, predictions: Mapping[str, Floats], quantity: str, unit: str) -> Figure:
    """Error against prediction. Below the line, the model fell short of the measurement."""
    figure, panels = _panels(len(predictions), 3.0, sharey=True)
    for axes, (label, predicted) in zip(panels, predictions.items(), strict=True):
        axes.axhline(0, color=INK, linewidth=1)
        axes.scatter(predicted, predicted - measured, **_DOTS)
        axes.set(title=label, xlabel=with_unit(f"Predicted {quantity}", unit))
        axes.set_ylabel(with_unit("Predicted - measured", unit))
    return figure
