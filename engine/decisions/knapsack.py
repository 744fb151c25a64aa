"""Choosing at most one package a bridge, for the most value within a budget."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...sites.conditions import Floats
from ...sites.grouping import Groups, number_groups
from ...sites.notes import note

SOLVER_SECONDS = 30
_CROWD, _NEAR = 500, 8  # bridges, and steps on each side of where the budget runs out
_PRESOLVED = 3_000  # packages: presolving speeds up a smaller problem, and swamps a larger one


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


def _solve(bridge: Groups, cost: Floats, value: Floats, budget: float) -> NDArray[np.bool_]:
    """Exactly one package a bridge. Figures are changes from a first choice, and values are scaled to dollars."""
    import highspy  # SciPy's copy of this solver prints debugging lines, which would break JSON output

    # Bridges that offer the same choice are counted, not listed: the solver would try their permutations.
    place = pd.Series(bridge).groupby(bridge).cumcount().to_numpy()
    offers = np.full((bridge.max() + 1, place.max() + 1, 2), np.inf)
    offers[bridge, place] = np.column_stack([cost, value])
    offers, kind, copies = np.unique(offers, axis=0, return_inverse=True, return_counts=True)
    owner, option = np.nonzero(np.isfinite(offers[:, :, 0]))
    cost, value = offers[owner, option].T
    unit = np.gcd.reduce(cost.astype(np.int64))  # in whole units, the solver cannot round past the budget
    needed = copies.astype(float)
    solver, everything = highspy.Highs(), np.arange(len(owner))
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("mip_rel_gap", 0.0)
    solver.setOptionValue("time_limit", float(SOLVER_SECONDS))
    solver.setOptionValue("presolve", "on" if len(owner) < _PRESOLVED else "off")
    solver.addVars(len(owner), np.zeros(len(owner)), needed[owner])
    solver.changeColsCost(len(owner), everything, -value / unit)
    solver.changeColsIntegrality(len(owner), everything, np.ones(len(owner), np.uint8))
    starts = np.searchsorted(owner, np.arange(len(copies)))
    solver.addRows(len(copies), needed, needed, len(owner), starts, everything, np.ones(len(owner)))
    solver.addRow(-np.inf, budget // unit, len(owner), everything, cost / unit)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        note(f"The plan is the best found in {SOLVER_SECONDS} s, not proven best.")
    taken = np.full(len(kind), -1)
    if (solution := solver.getSolution()).value_valid:
        taken[np.argsort(kind, kind="stable")] = np.repeat(option, np.rint(solution.col_value).astype(int))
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
    cost, value = np.append(np.zeros(count), cost[rows]), np.append(np.zeros(count), value[rows])
    rows = np.append(np.full(count, -1), rows)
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
        best = pd.Series(surplus).groupby(bridge).idxmax().to_numpy()
        regret = surplus[best][bridge] - surplus
        gap = regret[picked].sum() + price * left
        core = regret <= gap * (1 + 1e-9)
        open_ = np.bincount(bridge[core], minlength=count) > 1
        if open_.any():
            core = np.flatnonzero(core & open_[bridge])
            first = best[bridge[core]]
            changes = cost[core] - cost[first], (value[core] - value[first]) / price
            solved = _solve(number_groups(bridge[core]), *changes, budget - cost[best].sum())
            better = np.append(best[~open_], core[solved])
            if cost[better].sum() <= budget and value[better].sum() > value[picked].sum():
                picked = better
    return np.sort(rows[picked][rows[picked] >= 0])


def buy(bridge: Groups, cost: Floats, value: Floats, budget: float) -> Groups:
    """The packages that give most value, at most one a bridge.

    Among many bridges, hundreds are nearly equal where the budget runs out, and to prove the best of their
    combinations takes minutes. So only the nearest go to the solver, and the rest go by value for money. That
    forgoes less than one package's value.
    """
    open_ = np.flatnonzero(cost <= budget)
    if len(np.unique(bridge[open_])) <= _CROWD:
        return choose(bridge, cost, value, budget)
    steps, spent, _ = best_value_steps(bridge[open_], cost[open_], value[open_])
    steps, last = open_[steps], int(np.searchsorted(spent.cumsum(), budget, side="right"))
    near = np.isin(bridge, bridge[steps[max(last - _NEAR, 0) : last + _NEAR]])
    sure = steps[:last][~near[steps[:last]]][::-1]
    sure, unsure = sure[np.unique(bridge[sure], return_index=True)[1]], np.flatnonzero(near)
    rest = choose(bridge[unsure], cost[unsure], value[unsure], budget - cost[sure].sum())
    return np.sort(np.append(sure, unsure[rest]))


def as_arrays(packages: pd.DataFrame) -> tuple[Groups, Floats, Floats]:
    """The `bridge`, `cost` and `value` of a table of packages, as the functions here take them."""
    return (
        packages["bridge"].to_numpy(np.int64),
        packages["cost"].to_numpy(float),
        packages["value"].to_numpy(float),
    )


def value_curve(packages: pd.DataFrame) -> pd.DataFrame:
    """Risk removed against money spent. Each point is the best plan at its own cost."""
    _, cost, value = best_value_steps(*as_arrays(packages))
    return pd.DataFrame(
        {"cost": np.append(0.0, cost.cumsum()), "risk_removed": np.append(0.0, value.cumsum())}
    )
