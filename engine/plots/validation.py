"""The plots of a validation: parity, residuals, and whether the bounds mean what they say."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from ...sites.display import Display
from ...sites.methods import METHODS
from ..models.pier.measurements import Mask
from ..models.pier.validation import CALIBRATION_LEVELS, PREDICTORS, Scored, calibration
from ..wording import label
from .diagnostics import parity, residuals
from .palette import INK
from .style import MARKERS, new_figure, styled

_SHOWN = (*METHODS, "hec18", "sheppard_melville", "melville", "froehlich")


@styled
def calibration_curve(exceeded: Mapping[str, Mapping[float, float]]) -> Figure:
    """How often each method's bound was passed, against how often it should be."""
    figure, axes = new_figure(5.6, 4.2)
    levels = [100 * level for level in CALIBRATION_LEVELS]
    axes.plot(levels, [100 - level for level in levels], color=INK, linewidth=1, label="As stated")
    for marker, (method, shares) in zip(MARKERS, exceeded.items(), strict=False):
        axes.plot(levels, [100 * share for share in shares.values()], marker=marker, label=label(method))
    axes.set(xlabel="Confidence of the bound (%)", ylabel="Measurements above the bound (%)", xticks=levels)
    axes.set_ylim(bottom=0)
    axes.set_title("A bound below the black line errs on the safe side")
    axes.legend()
    return figure


def validation_figures(scored: Scored, rows: Mask, display: Display) -> dict[str, Figure]:
    """Parity and residuals are those of the first repeat."""
    measured = display.value(scored.found.scour[rows])
    estimates = {
        label(name): display.value(scored.estimates[0, rows, PREDICTORS.index(name)]) for name in _SHOWN
    }
    return {
        "parity": parity(measured, estimates, "scour", display.label()),
        "residuals": residuals(measured, estimates, "scour", display.label()),
        "calibration": calibration_curve(calibration(scored, rows)),
    }
