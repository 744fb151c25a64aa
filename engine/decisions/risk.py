"""Likelihood times consequence, with stated figures standing in for either where it is not known."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...sites.conditions import Flags, Floats, Texts
from ...sites.grouping import Groups, group_max
from .probability import Probabilities, over_horizon
from .settings import Decisions
from .side_files import SCOUR_SEEN, Consequences
from .status import first_of

IN_DOLLARS = "dollars a year"


class Risk(NamedTuple):
    risk: Floats
    lifetime_risk: Floats
    risk_basis: Texts
    annual_probability: Floats | None = None
    lifetime_probability: Floats | None = None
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
        return np.nan_to_num(1 / (1 / np.float64(stated["index_largest_probability"]) + 1 / odds))


def present_share(lifetime: Any, horizon: float, discount_rate: float) -> Any:
    """Today's value of a dollar that is lost with this chance, at a steady hazard over the horizon.

    >>> [round(float(present_share(0.5, 50, rate)), 3) for rate in (0, 0.02)]
    [0.5, 0.335]
    """
    hazard = -np.log1p(-np.minimum(lifetime, 1 - 1e-15)) / horizon
    fading = np.maximum(hazard + np.log1p(discount_rate), 1e-300)
    return hazard / fading * -np.expm1(-fading * horizon)


def risk(
    modelled: Probabilities | None,
    least: Probabilities,
    index: Floats,
    critical: Flags,
    known: Consequences,
    bridge: Groups,
    decisions: Decisions,
) -> Risk:
    """Each foundation's `risk`, and given a cost of failure its share of the bridge's expected annual loss.

    No model outweighs `least`, or the NBI's probability where an inspector has seen scour.
    """
    stated, horizon, none = decisions.assumptions["risk"], decisions.horizon, np.full(len(bridge), np.nan)
    cost, rated = (
        none if values is None else values for values in (known.failure_cost, known.nbi_probability)
    )
    seen = np.zeros(len(bridge))
    if known.nbi_scour_code is not None:
        seen = np.where(np.isin(known.nbi_scour_code, SCOUR_SEEN), rated, 0.0)
    calculated, lifetime = modelled or (none, none)
    floor = np.maximum(least.annual, seen)
    probability = np.where(floor == 1, 1.0, np.maximum(calculated, floor))
    lifetime = np.maximum.reduce([lifetime, probability, over_horizon(seen, horizon)])
    lifetime = np.where((least.lifetime == 1) | (floor == 1), 1.0, lifetime)

    planned = np.where(critical, stated["critical_probability"], 0.0)
    unknown, unpriced = np.isnan(probability), np.isnan(cost)
    stand_in = np.maximum(np.where(unknown, np.fmax(index, rated), 0.0), planned)
    stand_ins = {
        "index: no annual probability or cost of failure": unknown & unpriced,
        "index: no annual probability": unknown,
        "index: no cost of failure": unpriced,
        "index: least probability for a critical pier": planned > probability,
    }
    price = np.where(unpriced, stated["index_failure_cost"], cost)
    ever = np.fmax(lifetime, over_horizon(stand_in, horizon))
    found = Risk(
        np.fmax.reduce([probability, floor, stand_in]) * price,
        present_share(ever, horizon, decisions.assumptions["plan"]["discount_rate"]) * price,
        first_of(stand_ins, IN_DOLLARS),
        *((probability, lifetime) if modelled else ()),
    )
    if known.failure_cost is None:
        return found
    chance = np.where(unknown, np.maximum.reduce([rated, planned, floor]), probability)
    # The foundations meet one flood and the bridge falls once: its chance is that of the weakest.
    total = np.bincount(bridge, np.nan_to_num(chance))[bridge]
    loss = group_max(chance, bridge)[bridge] * cost * chance / np.where(total > 0, total, 1.0)
    sources = {
        "not known": np.isnan(loss),
        "no margin with no flow": (least.annual == chance) & (chance > 0),
        "flood frequency": calculated >= seen,
        "least probability for a critical pier": unknown & (planned > rated),
    }
    return found._replace(expected_annual_loss=loss, loss_basis=first_of(sources, "NBI ratings"))
