"""Models side by side. `predictions` maps a label to its values, in the unit named."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ...sites.conditions import Floats
from ..models.metrics import correlation
from .palette import BLUE, GREY, INK, ORANGE
from .style import COLOURS, MARKERS, new_figure, styled, with_unit

_CORRELATIONS = np.array([0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99])


@styled
def violins(measured: Floats, predictions: Mapping[str, Floats], quantity: str, unit: str) -> Figure:
    """The spread of the measurements and of each model's predictions, with quartiles and median."""
    series = {"measured": measured, **predictions}
    figure, axes = new_figure(6.4, 1 + 0.55 * len(series))
    for row, values in enumerate(series.values()):
        if np.ptp(values) > 0:  # a density needs a spread
            shape = axes.violinplot(values, [row], orientation="horizontal", widths=0.85, showextrema=False)
            shape["bodies"][0].set(facecolor=BLUE if row else ORANGE, alpha=0.55)
        low, median, high = np.percentile(values, [25, 50, 75])
        axes.plot([low, high], [row, row], color=INK, linewidth=3)
        axes.plot(median, row, "o", color="white", markeredgecolor=INK, markersize=5)
    axes.set_yticks(range(len(series)), list(series))
    axes.invert_yaxis()
    axes.set_xlabel(with_unit(quantity.capitalize(), unit))
    return figure


@styled
def taylor(measured: Floats, predictions: Mapping[str, Floats], unit: str) -> Figure:
    """Radius is standard deviation, angle is correlation, and distance from the star is centred RMSE."""
    spread = measured.std()
    angles = {
        name: np.arccos(np.nan_to_num(correlation(measured, each))) for name, each in predictions.items()
    }
    reach = 1.15 * max(spread, *(values.std() for values in predictions.values()))
    half = max(angles.values()) > np.pi / 2
    ticks = np.concatenate([_CORRELATIONS, [0], -_CORRELATIONS if half else []])
    figure, axes = new_figure(6.6, 4.6, subplot_kw={"projection": "polar"})
    axes.set_thetagrids(np.degrees(np.arccos(ticks)), [f"{tick:g}" for tick in ticks])
    axes.set(thetamin=0, thetamax=180 if half else 90, rlim=(0, reach))
    arc = np.linspace(0, np.pi, 90)
    axes.plot(arc, np.full_like(arc, spread), color=GREY, linewidth=0.8, linestyle="--")
    for share in (0.25, 0.5, 0.75):
        ring = spread * (1 + share * np.exp(1j * arc))
        axes.plot(np.angle(ring), np.abs(ring), color=GREY, linewidth=0.6, linestyle=":")
    axes.plot(0, spread, "*", color=INK, markersize=13, label="measured", clip_on=False)
    for at, (name, values) in enumerate(predictions.items()):
        look = {"marker": MARKERS[at % len(MARKERS)], "color": COLOURS[at % len(COLOURS)], "linestyle": ""}
        axes.plot(angles[name], values.std(), label=name, markersize=7, alpha=0.85, **look)
    axes.set_rticks([tick for tick in MaxNLocator(5).tick_values(0, reach) if 0 < tick < reach])
    axes.set_xlabel(with_unit("Standard deviation", unit), labelpad=-45 if half else 20)
    axes.text(np.pi / 4, 1.16 * reach, "Correlation", rotation=-45, ha="center", va="center")
    figure.legend(loc="outside right center")
    return figure


@styled
def learning_curve(sizes: Floats, training: Floats, held_out: Floats, unit: str) -> Figure:
    figure, axes = new_figure(5.2, 3.4)
    axes.plot(sizes, held_out, "o-", label="Held-out rows")
    axes.plot(sizes, training, "s--", label="Training rows")
    axes.set(
        xlabel="Training rows", ylabel=with_unit("RMSE", unit), ylim=(0, 1.1 * max(*held_out, *training))
    )
    axes.legend()
    return figure


@styled
def convergence(losses: Mapping[str, Floats], unit: str) -> Figure:
    """The best error so far against the trials spent. `losses` are (fold, trial); folds are averaged."""
    figure, axes = new_figure(5.6, 4.2)
    for at, (name, trials) in enumerate(losses.items()):
        best = np.minimum.accumulate(trials, axis=1).mean(axis=0)
        axes.plot(
            np.arange(1, len(best) + 1), best, marker=MARKERS[at % len(MARKERS)], markersize=3, label=name
        )
    axes.set(xlabel="Trials", ylabel=with_unit("Best tuning MAE", unit))
    axes.locator_params(axis="x", integer=True)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


@styled
def safety_factors(curves: Mapping[str, Mapping[str, Floats]]) -> Figure:
    """What a safety factor buys and costs. A curve has `safety_factor`, `conservative` and `mape`."""
    figure, (covered, cost) = new_figure(9.6, 3.4, ncols=2)
    for at, (name, curve) in enumerate(curves.items()):
        look = {"marker": MARKERS[at % len(MARKERS)], "markersize": 4}
        covered.plot(curve["safety_factor"], curve["conservative"], label=name, **look)
        cost.plot(curve["safety_factor"], curve["mape"], **look)
    covered.set(xlabel="Safety factor", ylabel="Measurements not above it (%)", ylim=(0, 103))
    cost.set(xlabel="Safety factor", ylabel="MAPE (%)", ylim=(0, None))
    figure.legend(loc="outside right center")
    return figure
