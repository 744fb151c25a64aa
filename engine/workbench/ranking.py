"""The statistics that rank models and equations."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from ...sites.conditions import Floats
from ..models.metrics import correlation, exceedance, mape, score

# The six criteria of the rank-sum table, and whether lower is better.
CRITERIA = {
    "rmse": True,
    "mae": True,
    "mape": True,
    "max_relative_error": True,
    "nse": False,
    "correlation": False,
}
SAFETY_FACTORS = np.round(np.arange(1, 2.01, 0.1), 1)


def f_test(measured: Floats, predicted: Floats) -> dict[str, float]:
    """Whether the predictions explain more than the mean does: F with 1 and n - 2 degrees of freedom."""
    explained, freedom = correlation(measured, predicted) ** 2, len(measured) - 2
    statistic = freedom * explained / max(1 - explained, np.finfo(float).eps)
    return {"f_statistic": statistic, "f_p_value": float(fdtrc(1, freedom, statistic))}


def rank_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Each row's place under each criterion, their sum, and its place by that sum."""
    ranks = pd.DataFrame(
        {
            name: scores[name].rank(method="min", ascending=lower, na_option="bottom")
            for name, lower in CRITERIA.items()
        }
    )
    total = ranks.sum(axis=1)
    return ranks.assign(rank_sum=total, rank=total.rank(method="min")).astype(int)


def score_table(measured: Floats, predictions: Mapping[str, Floats]) -> pd.DataFrame:
    """A row for each model or equation, lowest RMSE first."""
    rows = {name: score(measured, values) | f_test(measured, values) for name, values in predictions.items()}
    scores = pd.DataFrame.from_dict(rows, orient="index").sort_values("rmse", kind="stable")
    return scores.join(rank_table(scores)[["rank_sum", "rank"]])


def conservatism(measured: Floats, predicted: Floats) -> dict[str, Floats]:
    """For each safety factor on the prediction: the percent of measurements that it covers, and its MAPE."""
    raised = [predicted + (factor - 1) * np.abs(predicted) for factor in SAFETY_FACTORS]
    return {
        "safety_factor": SAFETY_FACTORS,
        "conservative": np.array([100 * (1 - exceedance(measured, values)) for values in raised]),
        "mape": np.array([mape(measured, values) for values in raised]),
    }
