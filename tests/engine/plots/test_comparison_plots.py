import io

import numpy as np
import pytest

from scourcast.engine.plots.comparison import taylor
from scourcast.engine.plots.diagnostics import parity
from scourcast.engine.plots.style import save

MEASURED = np.array([1.0, 2, 3, 4])


def test_distance_on_the_taylor_diagram_is_the_centred_error():
    predicted = np.array([4.0, 5, 1, 2])
    (axes,) = taylor(MEASURED, {"poor": predicted}, "m").axes
    star, point = (line.get_ydata()[0] * np.exp(1j * line.get_xdata()[0]) for line in axes.lines[-2:])
    assert abs(point - star) == pytest.approx(np.std(predicted - MEASURED))
    assert axes.get_thetamax() == 180  # the correlation is negative


def test_a_label_is_not_read_as_tex_and_the_axes_have_units():
    figure = parity(MEASURED, {r"$\broken{$": MEASURED}, "scour", "ft")
    save(figure, io.BytesIO())
    assert (figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()) == (
        "Measured scour (ft)",
        "Predicted (ft)",
    )
