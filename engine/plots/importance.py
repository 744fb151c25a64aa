"""What drives a model. `shap` and `values` have a row for each record and a column for each of `names`."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from ...sites.conditions import Floats
from ..models.metrics import correlation
from .palette import BLUE, INK, ORANGE
from .style import new_figure, plain_log_ticks, styled, with_unit


@styled
def importance(names: Sequence[str], measures: Mapping[str, Floats]) -> Figure:
    """A panel of bars for each measure (its key labels the axis), in the order of the first."""
    order = np.argsort(next(iter(measures.values())))
    figure, panels = new_figure(
        2.2 + 2.7 * len(measures), 1 + 0.3 * len(names), ncols=len(measures), sharey=True, squeeze=False
    )
    for axes, (label, values) in zip(panels.flat, measures.items(), strict=True):
        axes.barh(range(len(names)), np.asarray(values)[order], tick_label=[names[at] for at in order])
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_xlabel(label)
        axes.locator_params(axis="x", nbins=4)
        axes.grid(axis="y", visible=False)
    return figure


def _swarm(values: Floats) -> Floats:
    """Offsets within ±0.4 that spread the dots as widely as they are dense."""
    bins = np.digitize(values, np.linspace(values.min(), values.max(), 40))
    crowd = np.bincount(bins)[bins]
    return np.random.default_rng(0).uniform(-0.4, 0.4, len(values)) * np.sqrt(crowd / crowd.max())


@styled
def beeswarm(names: Sequence[str], shap: Floats, values: Floats, unit: str) -> Figure:
    order = np.argsort(np.abs(shap).mean(axis=0))
    figure, axes = new_figure(7, 1.2 + 0.42 * len(names))
    for row, at in enumerate(order):
        column, ranked = values[:, at], np.sort(values[:, at])
        rank = (ranked.searchsorted(column) + ranked.searchsorted(column, "right")) / (2 * len(column))
        dots = axes.scatter(shap[:, at], row + _swarm(shap[:, at]), c=rank, vmin=0, vmax=1, s=9, linewidths=0)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.set_yticks(range(len(names)), [names[at] for at in order])
    axes.set_xlabel(with_unit("SHAP value: effect on the prediction", unit))
    bar = figure.colorbar(dots, ax=axes, aspect=35, label="Value of the input")
    bar.set_ticks([0, 1], labels=["low", "high"])
    return figure


@styled
def dependence(names: Sequence[str], shap: Floats, values: Floats, unit: str, count: int = 6) -> Figure:
    """The effect of each of the `count` leading inputs against its value. Put units in `names`."""
    leading = np.argsort(-np.abs(shap).mean(axis=0))[:count]
    rows = -(-len(leading) // 3)
    figure, panels = new_figure(9.6, 2.7 * rows, nrows=rows, ncols=3, sharey=True, squeeze=False)
    for spare in panels.flat[len(leading) :]:
        spare.remove()
    for axes, at in zip(panels.flat, leading, strict=False):
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.scatter(values[:, at], shap[:, at], s=10, alpha=0.55, linewidths=0)
        axes.set_xlabel(names[at])
        if 0 < 100 * values[:, at].min() < values[:, at].max():
            axes.set_xscale("log")
            plain_log_ticks(axes.xaxis)
    for axes in panels[:, 0]:
        axes.set_ylabel(with_unit("SHAP value", unit))
    return figure


@styled
def correlation_against_shap(names: Sequence[str], shap: Floats, values: Floats, target: Floats) -> Figure:
    """Each input's linear correlation with `target`, beside its share of the mean absolute SHAP value."""
    share = np.abs(shap).mean(axis=0) / np.abs(shap).mean(axis=0).sum()
    order, rows = np.argsort(share), np.arange(len(names))
    linear = [abs(correlation(target, values[:, at])) for at in order]
    figure, axes = new_figure(6.5, 1.4 + 0.4 * len(names))
    axes.barh(rows + 0.2, share[order], 0.4, color=BLUE, label="Share of mean |SHAP|")
    axes.barh(rows - 0.2, linear, 0.4, color=ORANGE, label="|Pearson correlation|")
    axes.set_yticks(rows, [names[at] for at in order])
    axes.set_xlabel("Share, or correlation (0 to 1)")
    axes.grid(axis="y", visible=False)
    figure.legend(loc="outside upper center", ncols=2)
    return figure
