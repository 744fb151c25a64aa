"""Likelihood times consequence, with stated figures standing in for either where it is not known."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...sites.conditions import Flags, Floats, Texts
from ...sites.grouping import Groups, group_max
from .side_files import Consequences
from .status import first_of

IN_DOLLARS = "dollars a year"


class Risk(NamedTuple):
    risk: Floats
    risk_basis: Texts
    expected_annual_loss: Floats | None = None
    loss_basis: Texts | None = None


def risk_index(scour: Floats, foundation: Floats, stated: Mapping[str, float]) -> Floats:
    """Stands in for the annual probability."""
    foundation = np.nan_to_num(foundation, nan=stated["index_foundation_m"])
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        odds = (
            stated["index_probability"]
            * np.where(foundation > 0, scour / foundation, np.inf) ** stated["index_exponent"]
        )
        return np.nan_to_num(1 / (1 + 1 / odds))


def risk(
    probability: Floats | None,
    index: Floats,
    critical: Flags,
    known: Consequences,
    bridge: Groups,
    stated: Mapping[str, float],
) -> Risk:
    """Each foundation's `risk`, and given a cost of failure its share of the bridge's expected annual loss."""
    probability, cost, rated = (
        np.full(len(bridge), np.nan) if values is None else values
        for values in (probability, known.failure_cost, known.nbi_probability)
    )
    least = np.where(critical, stated["critical_probability"], 0.0)
    unknown, unpriced = np.isnan(probability), np.isnan(cost)
    likelihood = np.maximum(np.where(unknown, np.fmax(index, rated), probability), least)
    stand_ins = {
        "index: no annual probability or cost of failure": unknown & unpriced,
        "index: no annual probability": unknown,
        "index: no cost of failure": unpriced,
        "index: least probability for a critical pier": least > probability,
    }
    found = Risk(
        likelihood * np.where(unpriced, stated["index_failure_cost"], cost), first_of(stand_ins, IN_DOLLARS)
    )
    if known.failure_cost is None:
        return found
    chance = np.where(unknown, np.maximum(rated, least), probability)
    # The foundations meet one flood and the bridge falls once: its chance is that of the weakest.
    total = np.bincount(bridge, np.nan_to_num(chance))[bridge]
    loss = group_max(chance, bridge)[bridge] * cost * chance / np.where(total > 0, total, 1.0)
    sources = {
        "not known": np.isnan(loss),
        "flood frequency": ~unknown,
        "least probability for a critical pier": least > rated,
    }
    return found._replace(expected_annual_loss=loss, loss_basis=first_of(sources, "NBI ratings"))
