import numpy as np
import pytest

from scourcast.engine.models.metrics import exceedance, score

MEASURED, PREDICTED = np.array([0.0, 1, 2, 5]), np.array([1, 1.1, 1, 5.5])


def test_scores_worked_by_hand():
    assert score(MEASURED, PREDICTED) == pytest.approx(
        {
            "rmse": (2.26 / 4) ** 0.5,
            "mae": 0.65,
            "r2": 1 - 2.26 / 14,
            "nse": 1 - 2.26 / 14,
            "correlation": 13.4 / (14 * 14.97) ** 0.5,
            "bias": 0.15,
            "mape": 70 / 3,  # the measurement of zero has no relative error
            "max_relative_error": 50,
            "reliability": 200 / 3,
        }
    )
    assert exceedance(MEASURED, PREDICTED) == 0.25


@pytest.mark.filterwarnings("error")
def test_an_undefined_score_is_nan():
    assert np.isnan(list(score(np.array([]), np.array([])).values())).all()
    assert np.isnan(score(np.ones(3), np.arange(3.0))["r2"])
