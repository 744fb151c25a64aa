"""The funded plan: the countermeasures that remove most risk, and the investigations that come first."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.conditions import Floats
from ...sites.errors import InputError
from ...sites.grouping import Groups, group_max, pier_bridges
from ...sites.units import round_si
from .knapsack import best_value_steps, choose
from .measures import ACTIONS, CONSTRUCTION, INVESTIGATIONS, MEASURES, rates
from .risk import IN_DOLLARS

_COLUMNS = ("pier", "measure", "cost", "risk_removed", "mobilisation")


@dataclass(frozen=True)
class Offer:
    """Actions open to piers. A bridge is as much at risk as its weakest pier, and pays `fee` once."""

    piers: Groups  # positions along the dataset's `pier`, grouped by bridge
    bridge: Groups
    risk: Floats
    actions: tuple[str, ...]  # least effective first
    cost: Floats  # (pier, action): infinite where the action does not suit the pier
    residual: Floats  # the share of its risk that each action leaves
    fee: float

    def _ladder(self) -> tuple[Floats, Floats]:
        """Each pier's risk and cost under each action, after a first rung for doing nothing."""
        return self.risk[:, None] * np.append(1.0, self.residual), np.insert(self.cost, 0, 0.0, axis=1)

    def packages(self) -> pd.DataFrame:
        """For each level of risk that a bridge can be brought to, the least that it costs."""
        level, cost = self._ladder()
        cheapest = np.minimum.accumulate(cost[:, ::-1], axis=1)[:, ::-1]
        with np.errstate(invalid="ignore"):
            step = np.diff(cheapest, axis=1, append=np.inf)  # what the pier pays to get below each level
        reachable = np.isfinite(cheapest)
        steps = pd.DataFrame(
            {
                "bridge": self.bridge[np.nonzero(reachable)[0]],
                "level": level[reachable],
                "step": step[reachable],
            }
        ).sort_values(["bridge", "level"], ascending=[True, False], kind="stable")
        paid = pd.DataFrame(
            {"cost": steps["step"].replace(np.inf, 0.0), "stuck": np.isinf(steps["step"]) * 1}
        )
        before = paid.groupby(steps["bridge"]).cumsum() - paid
        steps["cost"] = before["cost"] + self.fee
        steps["value"] = steps.groupby("bridge")["level"].transform("first") - steps["level"]
        return steps[(before["stuck"] == 0) & (steps["value"] > 0)]

    def rows(self, bought: pd.DataFrame) -> pd.DataFrame:
        """The actions in the packages bought. A package's value is shared by what each pier gains."""
        level, cost = self._ladder()
        package = bought.set_index("bridge").reindex(self.bridge)
        cost = np.where(level <= package["level"].fillna(np.inf).to_numpy()[:, None], cost, np.inf)
        rung = np.where(cost[:, 0] == 0, 0, cost.shape[1] - 1 - cost[:, ::-1].argmin(axis=1))
        at = np.flatnonzero(rung)
        rung, bridge = rung[at], self.bridge[at]
        gain = self.risk[at] - level[at, rung]
        fee = np.where(np.diff(bridge, prepend=-1) != 0, self.fee, 0.0)
        value = package["value"].to_numpy()[at]
        return pd.DataFrame(
            {
                "pier": self.piers[at],
                "measure": np.array(self.actions, object)[rung - 1],
                "cost": cost[at, rung] + fee,
                "risk_removed": value * gain / np.bincount(bridge, gain)[bridge],
                "mobilisation": fee,
                "worth": value / np.maximum(package["cost"].to_numpy()[at], 1.0),
            }
        )


def _offers(results: xr.Dataset) -> tuple[list[Offer], list[Offer]]:
    """The countermeasures (without construction, and with it) and the investigations."""
    if "action_cost" not in results:
        raise InputError(
            "These results hold nothing to plan from. Assess again, with foundations or a budget."
        )
    assumptions = json.loads(results.attrs["assumptions"])
    risk, cost = results["risk"].values, np.nan_to_num(results["action_cost"].values, nan=np.inf)
    # In order of name, so that a tie between plans does not fall by the order of the inventory's rows.
    names = pd.DataFrame({name: results[name].values for name in ("bridge_id", "pier_id", "risk")})
    order = names.sort_values(list(names)).index.to_numpy()
    bridge = np.empty_like(order)
    bridge[order] = pier_bridges(results["bridge_id"].values[order])
    suits = dict(zip(ACTIONS, np.isfinite(cost).T, strict=True))

    def offer(among: Any, left: Mapping[str, float], fee: float, shift: int = 0) -> Offer:
        piers, actions = order[among[order]], tuple(sorted(left, key=lambda action: -left[action]))
        costs = cost[np.ix_(piers, [ACTIONS.index(action) for action in actions])]
        residual = np.array([left[action] for action in actions])
        return Offer(
            piers, bridge[piers] + shift * len(bridge), risk[piers], actions, costs, residual, np.ceil(fee)
        )

    treatable = np.any([suits[measure] for measure in MEASURES], axis=0)
    # A pier whose risk rests on an unknown foundation must not hide the gain from mending its neighbour.
    counted = group_max(treatable, bridge)[bridge] & (treatable | ~np.isnan(results["margin_hec18"].values))
    left = {measure: 1 - rates(assumptions, measure)["effectiveness"] for measure in MEASURES}
    watching = {measure: share for measure, share in left.items() if measure not in CONSTRUCTION}
    works = [offer(counted, watching, 0), offer(counted, left, assumptions["plan"]["mobilisation"])]
    return works, [
        offer(suits[action], {action: 0.0}, rates(assumptions, action)["cost_per_bridge"], shift)
        for shift, action in enumerate(INVESTIGATIONS)
    ]


def _packages(offers: list[Offer]) -> pd.DataFrame:
    return pd.concat(
        [offer.packages().assign(offer=at) for at, offer in enumerate(offers)], ignore_index=True
    )


def _arrays(packages: pd.DataFrame) -> tuple[Groups, Floats, Floats]:
    return packages["bridge"].to_numpy(), packages["cost"].to_numpy(), packages["value"].to_numpy()


def _buy(offers: list[Offer], packages: pd.DataFrame, budget: float) -> pd.DataFrame:
    bought = packages.iloc[choose(*_arrays(packages), budget)]
    rows = pd.concat([offer.rows(bought[bought["offer"] == at]) for at, offer in enumerate(offers)])
    return rows.sort_values("worth", ascending=False, kind="stable")


def plan_arrays(results: xr.Dataset, budget: float) -> dict[str, Any]:
    """The dataset's `plan` variables: countermeasures, then investigations, each best value first."""
    works, investigations = _offers(results)
    enquiries = _packages(investigations)
    share = json.loads(results.attrs["assumptions"])["plan"]["investigation_share"]
    set_aside = min(share * budget, enquiries.groupby("bridge")["cost"].max().sum())
    built = _buy(works, _packages(works), budget - set_aside)
    # An investigation is chosen by the risk that it looks into, and removes none of it.
    asked = _buy(investigations, enquiries, budget - built["cost"].sum()).assign(risk_removed=0.0)
    plan = pd.concat([built, asked])
    return {f"plan_{name}": plan[name].to_numpy(object if name == "measure" else None) for name in _COLUMNS}


def plan_table(results: xr.Dataset) -> pd.DataFrame:
    """The table of plan.csv. A bridge's mobilisation is part of the `cost` of its first row."""
    piers = results["plan_pier"].values
    table = {name: results[name].values[piers] for name in ("bridge_id", "pier_id")}
    table |= {name: results[f"plan_{name}"].values for name in _COLUMNS[1:]}
    table["risk_removed"] = round_si(table["risk_removed"])
    return pd.DataFrame(
        table | {name: results[name].values[piers] for name in ("status", "risk_basis", "governing_row")}
    )


def budget_curve(results: xr.Dataset) -> pd.DataFrame:
    """Risk removed against money spent on countermeasures. Each point is the best plan at its own cost."""
    _, cost, value = best_value_steps(*_arrays(_packages(_offers(results)[0])))
    return pd.DataFrame(
        {"cost": np.append(0.0, cost.cumsum()), "risk_removed": np.append(0.0, value.cumsum())}
    )


def risk_statement(results: xr.Dataset) -> str:
    """What the figures of risk are."""
    indexed = results["risk_basis"].values != IN_DOLLARS
    if not indexed.any():
        return "Risk is in dollars a year: the annual probability of undermining times the cost of failure."
    where = (
        f"{indexed.sum():,} of {results.sizes['pier']:,} piers a stated figure stands in for the annual "
        "probability or the cost of failure (see risk_basis)."
    )
    treatable = results["action_cost"].sel(action=list(MEASURES)).notnull().any("action").values
    if treatable.any() and not (indexed & treatable).any():
        return f"Risk removed is in dollars a year. Other risk is an index: at {where}"
    return f"Risk is an index, not dollars: at {where}"
