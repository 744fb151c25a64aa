"""Choosing at most one package a bridge, for the most value within a budget."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...sites.conditions import Floats
from ...sites.grouping import Groups, group_argmax, number_groups

SOLVER_SECONDS = 30


def undominated(bridge: Groups, cost: Floats, value: Floats) -> Groups:
    """The packages worth more than every cheaper one at their bridge, in order of bridge and cost."""
    order = np.lexsort((-value, cost, bridge))
    best = pd.Series(value[order]).groupby(bridge[order]).cummax().to_numpy()
    return order[value[order] > _before(best, bridge[order])]


def _before(values: Floats, bridge: Groups) -> Floats:
    """The value of the row above at the same bridge, else 0."""
    return np.where(np.diff(bridge, prepend=-1) == 0, np.roll(values, 1), 0.0)


def best_value_steps(bridge: Groups, cost: Floats, value: Floats) -> tuple[Groups, Floats, Floats]:
    """Upgrades in order of value for money: the package that each reaches, and the cost and value it adds."""
    rows = undominated(bridge, cost, value)
    while True:  # thin each bridge's packages to their concave hull
        spent, gained = (values[rows] - _before(values[rows], bridge[rows]) for values in (cost, value))
        with np.errstate(divide="ignore"):
            rate = gained / spent
        hollow = (np.diff(bridge[rows], append=-1) == 0) & (np.roll(rate, -1) > rate)
        if not hollow.any():
            order = np.argsort(-rate, kind="stable")
            return rows[order], spent[order], gained[order]
        rows = rows[~hollow]


def _solve(bridge: Groups, cost: Floats, regret: Floats, price: float, budget: float) -> NDArray[np.bool_]:
    """One package a bridge, for the least regret plus the worth, at `price`, of the money left over."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import csr_array

    # Bridges that offer the same choice are counted, not listed: the solver would try their permutations.
    place = pd.Series(bridge).groupby(bridge).cumcount().to_numpy()
    offers = np.full((bridge.max() + 1, place.max() + 1, 2), -1.0)
    offers[bridge, place] = np.column_stack([cost, regret])
    offers, kind, copies = np.unique(offers, axis=0, return_inverse=True, return_counts=True)
    offered = offers[:, :, 0] >= 0
    (cost, regret), size = offers[offered].T, offered.sum()
    one_each = csr_array((np.ones(size), (np.nonzero(offered)[0], np.arange(size))), (len(copies), size + 1))
    unit = max(np.gcd.reduce(cost.astype(np.int64)), 1)  # in whole units, the solver cannot round past it
    solved = milp(
        np.append(regret / (price * unit), 1.0),
        constraints=[
            LinearConstraint(one_each, copies, copies),
            LinearConstraint(np.append(cost / unit, 1.0), budget // unit, budget // unit),
        ],
        integrality=np.ones(size + 1),
        options={"mip_rel_gap": 0, "time_limit": SOLVER_SECONDS, "presolve": False},
    )
    if solved.status:
        warnings.warn(
            f"The plan is the best found in {SOLVER_SECONDS} s, and is not proven best.", stacklevel=2
        )
    taken = np.full(len(kind), -1)
    if solved.x is not None:
        taken[np.argsort(kind, kind="stable")] = np.repeat(
            np.nonzero(offered)[1], np.rint(solved.x[:-1]).astype(int)
        )
    return place == taken[bridge]


def choose(bridge: Groups, cost: Floats, value: Floats, budget: float) -> Groups:
    """The packages of an optimal plan. Costs are whole dollars.

    Buying by value for money gives a plan, and a bound on the best. A package whose regret at the marginal
    price exceeds the gap between the two cannot be in the best plan, which leaves the solver a small core.
    """
    rows = undominated(bridge, cost, value)
    rows = rows[cost[rows] <= budget]
    bridge = number_groups(bridge[rows])
    count = bridge.max(initial=-1) + 1
    # Doing nothing is a package too, and comes first.
    rows, cost, value = (
        np.append(np.full(count, none), v) for none, v in ((-1, rows), (0, cost[rows]), (0, value[rows]))
    )
    bridge = np.append(np.arange(count), bridge)

    reached, spent, gained = best_value_steps(bridge, cost, value)
    picked, left, price = np.arange(count), budget, 0.0
    for package, money, worth in zip(reached.tolist(), spent.tolist(), gained.tolist(), strict=True):
        extra = cost[package] - cost[picked[bridge[package]]]
        if extra <= left:
            picked[bridge[package]], left = package, left - extra
        elif not price:
            price = worth / money
    if price:
        surplus = value - price * cost
        best = group_argmax(surplus, bridge)
        regret = surplus[best][bridge] - surplus
        gap = regret[picked].sum() + price * left
        core = regret <= gap * (1 + 1e-9)
        open_ = np.bincount(bridge[core], minlength=count) > 1
        if open_.any():
            core = np.flatnonzero(core & open_[bridge])
            money = budget - cost[best[~open_]].sum()
            solved = core[_solve(number_groups(bridge[core]), cost[core], regret[core], price, money)]
            better = np.append(best[~open_], solved)
            if cost[better].sum() <= budget and value[better].sum() > value[picked].sum():
                picked = better
    return np.sort(rows[picked][rows[picked] >= 0])
