"""Likelihood times consequence, with stated figures standing in for either where it is not known."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...sites.grouping import Groups, group_max
from .status import CRITICAL, first_of

IN_DOLLARS = "dollars a year"


def weigh(piers: Mapping[str, Any], bridge: Groups, stated: Mapping[str, float]) -> dict[str, Any]:
    """Each pier's `risk`, and given a cost of failure its share of the bridge's expected annual loss."""
    blank = np.full(len(bridge), np.nan)
    probability, cost, rated = (
        piers.get(name, blank) for name in ("annual_probability", "failure_cost", "nbi_probability")
    )
    designed = ~np.isnan(piers["design_return_period"])
    scour = np.maximum(piers["total_scour"], np.where(designed, piers["total_scour_hec18"], 0.0))
    foundation = np.nan_to_num(piers["foundation_depth"], nan=stated["index_foundation_m"])
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        ratio = np.where(foundation > 0, scour / foundation, np.inf)
        odds = stated["index_probability"] * ratio ** stated["index_exponent"]
        index = np.nan_to_num(1 / (1 + 1 / odds))
    least = np.where(piers["status"] == CRITICAL, stated["critical_probability"], 0.0)
    unknown, unpriced = np.isnan(probability), np.isnan(cost)
    likelihood = np.maximum(np.where(unknown, np.fmax(index, rated), probability), least)
    floored = ~unknown & (least > probability)
    found = {
        "risk": likelihood * np.where(unpriced, stated["index_failure_cost"], cost),
        "risk_basis": first_of(
            {
                "index: no annual probability or cost of failure": unknown & unpriced,
                "index: no annual probability": unknown,
                "index: no cost of failure": unpriced,
                "index: least probability for a critical pier": floored,
            },
            IN_DOLLARS,
        ),
    }
    if "failure_cost" not in piers:
        return found
    chance = np.where(unknown, np.maximum(rated, least), probability)
    # The piers meet one flood and the bridge falls once: its chance is that of its weakest pier.
    total = np.bincount(bridge, np.nan_to_num(chance))[bridge]
    loss = group_max(chance, bridge)[bridge] * cost * chance / np.where(total > 0, total, 1.0)
    sources = {
        "not known": np.isnan(loss),
        "flood frequency": ~unknown,
        "least probability for a critical pier": least > rated,
    }
    return found | {"expected_annual_loss": loss, "loss_basis": first_of(sources, "NBI ratings")}
