"""Scores of predictions against measurements. Each takes (measured, predicted)."""

from collections.abc import Callable

import numpy as np

from ...sites.conditions import Floats

RELIABLE = 0.2  # a prediction within this share of the measurement counts as reliable


def _mean(values: np.ndarray) -> float:
    return float(np.mean(values)) if len(values) else np.nan


def rmse(measured: Floats, predicted: Floats) -> float:
    return _mean((predicted - measured) ** 2) ** 0.5


def mae(measured: Floats, predicted: Floats) -> float:
    return _mean(np.abs(predicted - measured))


def bias(measured: Floats, predicted: Floats) -> float:
    """Positive when the predictions run high."""
    return _mean(predicted - measured)


def r2(measured: Floats, predicted: Floats) -> float:
    """1 - SSE / SST: the coefficient of determination, which hydrologists call Nash-Sutcliffe efficiency."""
    if not len(measured) or np.ptp(measured) == 0:
        return np.nan
    return 1 - rmse(measured, predicted) ** 2 / float(np.var(measured))


def correlation(measured: Floats, predicted: Floats) -> float:
    """Pearson's r. Its square, which some papers call R2, is blind to bias and scale."""
    if not len(measured) or np.ptp(measured) == 0 or np.ptp(predicted) == 0:
        return np.nan
    return float(np.corrcoef(measured, predicted)[0, 1])


def _relative_errors(measured: Floats, predicted: Floats) -> Floats:
    """A measurement of zero has no relative error, and is left out."""
    some = measured != 0
    return np.abs(predicted[some] / measured[some] - 1)


def mape(measured: Floats, predicted: Floats) -> float:
    """Mean absolute error in percent of the measurement."""
    return 100 * _mean(_relative_errors(measured, predicted))


def max_relative_error(measured: Floats, predicted: Floats) -> float:
    """In percent of the measurement."""
    errors = _relative_errors(measured, predicted)
    return 100 * float(errors.max()) if len(errors) else np.nan


def reliability(measured: Floats, predicted: Floats) -> float:
    """Percent of predictions within 20% of the measurement."""
    return 100 * _mean(_relative_errors(measured, predicted) <= RELIABLE)


def exceedance(measured: Floats, bound: Floats) -> float:
    """Share (0 to 1) of measurements above the bound."""
    return _mean(measured > bound)


METRICS: dict[str, Callable[[Floats, Floats], float]] = {
    "rmse": rmse,
    "mae": mae,
    "r2": r2,
    "nse": r2,
    "correlation": correlation,
    "bias": bias,
    "mape": mape,
    "max_relative_error": max_relative_error,
    "reliability": reliability,
}


def score(measured: Floats, predicted: Floats) -> dict[str, float]:
    return {name: metric(measured, predicted) for name, metric in METRICS.items()}
