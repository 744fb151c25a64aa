"""The funded plan: the countermeasures that save most over the horizon, and the investigations that come first."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.conditions import Flags, Floats, Texts
from ...sites.errors import InputError
from ...sites.grouping import Groups, group_argmax, group_max, pier_bridges
from ...sites.units import round_si
from ..assumptions import Assumptions
from .knapsack import as_arrays, buy, undominated, value_curve
from .measures import ABUTMENT_ASSESSMENT, CONSTRUCTION, INVESTIGATIONS, MEASURES, RE_EVALUATION, rates
from .offers import Offer
from .probability import over_horizon
from .risk import IN_DOLLARS, present_share
from .status import CRITICAL

_COLUMNS = ("pier", "measure", "cost", "risk_removed", "mobilisation", "benefit")
_NOTHING = -1  # in place of an action


@dataclass(frozen=True)
class _Market:
    """The foundations of the bridges at which something can be bought, in order of name.

    So a tie between plans does not fall by the order of the inventory's rows. Arrays over the actions have a last
    entry for `_NOTHING`.
    """

    piers: Groups  # positions along the dataset's `pier`
    bridge: Groups
    critical: Flags
    counted: Flags  # its risk limits what its bridge can gain
    actions: Texts
    cost: Floats  # (foundation, action): infinite where it does not suit
    left: Floats  # the share of the risk that each action leaves
    builds: Flags
    assumptions: Assumptions

    def of(self, results: xr.Dataset, name: str) -> Any:
        return results[name].values[self.piers]

    def costs(self, chosen: Groups) -> tuple[Floats, Floats]:
        """Of each foundation's measure, and the part that is mobilisation: the bridge's first to build pays it."""
        building = np.flatnonzero(self.builds[chosen])
        fee = np.zeros(len(chosen))
        fee[building[np.diff(self.bridge[building], prepend=-1) != 0]] = self.mobilisation
        return self.cost[np.arange(len(chosen)), chosen] + fee, fee

    def removed(self, risk: Floats, chosen: Groups) -> Floats:
        """At each bridge, which gains only as far as its weakest foundation does."""
        risk = risk * self.counted
        return group_max(risk, self.bridge) - group_max(risk * self.left[chosen], self.bridge)

    def shared(self, total: Floats, weights: Floats) -> Floats:
        """Each bridge's `total`, among its foundations."""
        whole = np.bincount(self.bridge, weights)[self.bridge]
        return total[self.bridge] * weights / np.where(whole > 0, whole, 1.0)

    @property
    def mobilisation(self) -> float:
        return float(np.ceil(self.assumptions["plan"]["mobilisation"]))

    def offers(self, risk: Floats) -> list[Offer]:
        """The countermeasures: without construction, and with it."""
        at, measure = np.flatnonzero(self.counted), np.isin(self.actions, MEASURES)
        found = []
        for among, fee in ((measure & ~self.builds, 0.0), (measure, self.mobilisation)):
            actions = np.flatnonzero(among)[np.argsort(-self.left[among], kind="stable")]
            cost = self.cost[np.ix_(at, actions)]
            found.append(Offer(at, self.bridge[at], risk[at], actions, cost, self.left[actions], fee))
        return found


def _market(results: xr.Dataset) -> _Market:
    if "action_cost" not in results:
        raise InputError(
            "These results hold nothing to plan from. Assess again, with foundations or a budget."
        )
    assumptions, actions = json.loads(results.attrs["assumptions"]), results["action"].values.astype(object)
    cost, bridge = results["action_cost"].values, pier_bridges(results["bridge_id"].values)
    open_ = group_max(~np.isnan(cost).all(axis=1), bridge)
    open_[0] = True  # an empty market would need a branch at every step
    piers = np.flatnonzero(open_[bridge])
    names = pd.DataFrame(
        {name: results[name].values[piers] for name in ("bridge_id", "pier_id", "risk")}, piers
    )
    piers = names.sort_values(list(names)).index.to_numpy()
    cost, bridge = np.nan_to_num(cost[piers], nan=np.inf), pier_bridges(results["bridge_id"].values[piers])
    treatable = np.isfinite(cost[:, np.isin(actions, MEASURES)]).any(axis=1)
    critical = results["status"].values[piers] == CRITICAL
    # A foundation that must first be investigated must not hide the gain from mending its neighbour.
    settled = ~np.isnan(results["margin_hec18"].values[piers]) & ~critical
    left = [1 - rates(assumptions, name)["effectiveness"] if name in MEASURES else 1.0 for name in actions]
    return _Market(
        piers=piers,
        bridge=bridge,
        critical=critical,
        counted=group_max(treatable, bridge)[bridge] & (treatable | settled),
        actions=np.append(actions, ""),
        cost=np.column_stack([cost, np.zeros(len(cost))]),
        left=np.append(left, 1.0),
        builds=np.append(np.isin(actions, CONSTRUCTION), False),
        assumptions=assumptions,
    )


def _packages(offers: Sequence[Offer]) -> pd.DataFrame:
    return pd.concat(
        [offer.packages().assign(offer=at) for at, offer in enumerate(offers)], ignore_index=True
    )


def _paying(market: _Market, risk: Floats, budget: float) -> Groups:
    """Each foundation's measure in the best plan of which every extra dollar saves more than a dollar."""
    offers = market.offers(risk)
    packages = _packages(offers)
    bridge, cost, value = as_arrays(packages)
    packages = packages.iloc[undominated(bridge, cost, np.maximum(value - cost, 0))]
    bought, chosen = packages.iloc[buy(*as_arrays(packages), budget)], np.full(len(risk), _NOTHING)
    for at, offer in enumerate(offers):
        piers, actions = offer.chosen(bought[bought["offer"] == at])
        chosen[piers] = actions
    return chosen


def _with_critical(market: _Market, risk: Floats, chosen: Groups, budget: float) -> Groups:
    """What is left builds for the critical foundations that were passed over, or failing that monitors them."""
    for among in (market.builds, np.isin(market.actions, MEASURES) & ~market.builds):
        cost = np.where(among, market.cost, np.inf)
        waiting = market.critical & ~(market.builds | among)[chosen] & np.isfinite(cost).any(axis=1)
        # The first that suits is the one advised.
        wanted = np.where(waiting, np.isfinite(cost).argmax(axis=1), chosen)
        spent = market.costs(chosen)[0]
        extra = np.maximum(np.bincount(market.bridge, market.costs(wanted)[0] - spent), 0)
        # One that is not its bridge's weakest gains the bridge nothing yet, and still has a claim.
        value = market.removed(risk, wanted) - market.removed(risk, chosen)
        value = np.maximum(value, 0) + 1e-3 * np.bincount(market.bridge, waiting * (risk + 1))
        bridges = np.unique(market.bridge[waiting])
        bought = bridges[buy(bridges, extra[bridges], value[bridges], budget - spent.sum())]
        chosen = np.where(np.isin(market.bridge, bought), wanted, chosen)
    return chosen


def _works(market: _Market, annual: Floats, lifetime: Floats, budget: float) -> pd.DataFrame:
    paying = _paying(market, lifetime, budget)
    chosen = _with_critical(market, lifetime, paying, budget)
    (cost, fee), first = market.costs(chosen), market.removed(lifetime, paying)
    # Foundations that are mended together gain together, so they share the benefit as they share the cost.
    benefit = market.shared(
        first, np.where(chosen == paying, cost, market.costs(paying)[0]) + 1e-9 * (paying >= 0)
    )
    benefit += market.shared(market.removed(lifetime, chosen) - first, (cost + 1e-9) * (chosen != paying))
    worth = np.bincount(market.bridge, benefit) / np.maximum(np.bincount(market.bridge, cost), 1.0)
    rows = {
        "pier": market.piers,
        "measure": market.actions[chosen],
        "cost": cost,
        "risk_removed": market.shared(market.removed(annual, chosen), annual * (1 - market.left[chosen])),
        "mobilisation": fee,
        "benefit": benefit,
        "worth": worth[market.bridge],
    }
    return pd.DataFrame(rows)[chosen != _NOTHING]


def _enquiries(market: _Market, results: xr.Dataset) -> pd.DataFrame:
    """A row for each foundation and each investigation that is worth its cost. A bridge buys each kind whole."""
    stated, horizon = market.assumptions, results.attrs["horizon"]
    price = (
        market.of(results, "failure_cost")
        if "failure_cost" in results
        else np.full(len(market.piers), np.nan)
    )
    unknown = present_share(
        over_horizon(stated["plan"]["unknown_probability"], horizon), horizon, stated["plan"]["discount_rate"]
    ) * np.nan_to_num(price, nan=stated["risk"]["index_failure_cost"])
    at_stake, found = np.maximum(market.of(results, "lifetime_risk"), unknown), []
    urgent = group_max(market.critical, market.bridge)
    for number, action in enumerate(INVESTIGATIONS):
        cost = market.cost[:, list(market.actions).index(action)]
        suits = np.isfinite(cost)
        if action in (RE_EVALUATION, ABUTMENT_ASSESSMENT):  # these are of the whole bridge, and take one row
            one = group_argmax(np.where(suits, at_stake, -1.0), market.bridge)
            suits &= np.isin(np.arange(len(suits)), one)
        at = np.flatnonzero(suits)
        bridge = market.bridge[at]
        fee = np.ceil(rates(stated, action)["cost_per_bridge"]) * (np.diff(bridge, prepend=-1) != 0)
        total = np.bincount(bridge, cost[at] + fee)[bridge]
        value = group_max((unknown if action == ABUTMENT_ASSESSMENT else at_stake) * suits, market.bridge)[
            bridge
        ]
        rows = {"pier": market.piers[at], "measure": action, "cost": cost[at] + fee, "mobilisation": fee}
        rows |= {"package": bridge * len(INVESTIGATIONS) + number, "total": total, "value": value}
        found.append(pd.DataFrame(rows)[urgent[bridge] | (value >= total)])
    return pd.concat(found)


def _investigations(enquiries: pd.DataFrame, budget: float) -> pd.DataFrame:
    """They are chosen by the risk that they look into, and remove none of it."""
    packages = enquiries.drop_duplicates("package")
    number, total, value = (packages[name].to_numpy() for name in ("package", "total", "value"))
    bought = enquiries[enquiries["package"].isin(number[buy(number, total, value, budget)])]
    return bought.assign(
        risk_removed=0.0, benefit=0.0, worth=bought["value"] / np.maximum(bought["total"], 1.0)
    )


def plan_arrays(results: xr.Dataset, budget: float) -> dict[str, Any]:
    """The dataset's `plan` variables: countermeasures, then investigations, each best value first."""
    market = _market(results)
    enquiries = _enquiries(market, results)
    set_aside = min(market.assumptions["plan"]["investigation_share"] * budget, enquiries["cost"].sum())
    built = _works(
        market, market.of(results, "risk"), market.of(results, "lifetime_risk"), budget - set_aside
    )
    parts = built, _investigations(enquiries, budget - built["cost"].sum())
    plan = pd.concat([rows.sort_values("worth", ascending=False, kind="stable") for rows in parts])
    return {f"plan_{name}": plan[name].to_numpy(object if name == "measure" else None) for name in _COLUMNS}


def plan_table(results: xr.Dataset) -> pd.DataFrame:
    """The table of plan.csv. A bridge's mobilisation is part of the `cost` of its first row that needs it."""
    piers = results["plan_pier"].values
    table = {name: results[name].values[piers] for name in ("bridge_id", "pier_id")}
    table |= {name: results[f"plan_{name}"].values for name in _COLUMNS[1:] if f"plan_{name}" in results}
    table["pier_id"] = np.where(table["measure"] == ABUTMENT_ASSESSMENT, "abutments", table["pier_id"])
    table["risk_removed"] = round_si(table["risk_removed"])
    if "benefit" in table:
        works = np.isin(table["measure"], MEASURES)
        table["benefit_cost_ratio"] = np.where(
            works, table["benefit"] / np.maximum(table["cost"], 1), np.nan
        ).round(2)
        table["benefit"] = table["benefit"].round()
    return pd.DataFrame(
        table | {name: results[name].values[piers] for name in ("status", "risk_basis", "governing_row")}
    )


def budget_curve(results: xr.Dataset) -> pd.DataFrame:
    """The most risk a year that countermeasures can remove for each sum, whether or not they repay it."""
    market = _market(results)
    return value_curve(_packages(market.offers(market.of(results, "risk"))))


def risk_statement(results: xr.Dataset) -> str:
    """What the figures of risk are."""
    indexed = results["risk_basis"].values != IN_DOLLARS
    if not indexed.any():
        return "Risk is in dollars a year: the annual probability of undermining times the cost of failure."
    where = (
        f"{indexed.sum():,} of {results.sizes['pier']:,} piers a stated figure stands in for the annual "
        "probability or the cost of failure (see risk_basis)."
    )
    treatable = (
        results["action_cost"].notnull().values[:, np.isin(results["action"].values, MEASURES)].any(axis=1)
    )
    if treatable.any() and not (indexed & treatable).any():
        return f"Risk removed is in dollars a year. Other risk is an index: at {where}"
    return f"Risk is an index, not dollars: at {where}"
