"""Choosing at most one package a bridge, for the most value within a budget."""

import ctypes
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...sites.conditions import Floats
from ...sites.grouping import Groups, group_argmax, number_groups

SOLVER_SECONDS = 30
_PRESOLVED = 3_000  # packages: presolving speeds up a smaller problem, and swamps a larger one
_QUIET = Lock()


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


@contextmanager
def _quiet() -> Iterator[None]:
    """HiGHS prints debugging lines from C whatever its options say, which would break JSON output."""
    flush = ctypes.CDLL("ucrtbase" if os.name == "nt" else None).fflush
    with _QUIET, Path(os.devnull).open("wb") as nowhere:
        flush(None)
        kept = os.dup(1)
        os.dup2(nowhere.fileno(), 1)
        try:
            yield
        finally:
            flush(None)
            os.dup2(kept, 1)
            os.close(kept)


def _solve(bridge: Groups, cost: Floats, value: Floats, budget: float) -> NDArray[np.bool_]:
    """Exactly one package a bridge. Figures are changes from a first choice, and values are scaled to dollars."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import csr_array

    # Bridges that offer the same choice are counted, not listed: the solver would try their permutations.
    place = pd.Series(bridge).groupby(bridge).cumcount().to_numpy()
    offers = np.full((bridge.max() + 1, place.max() + 1, 2), np.inf)
    offers[bridge, place] = np.column_stack([cost, value])
    offers, kind, copies = np.unique(offers, axis=0, return_inverse=True, return_counts=True)
    owner, option = np.nonzero(np.isfinite(offers[:, :, 0]))
    cost, value = offers[owner, option].T
    one_each = csr_array((np.ones(len(owner)), (owner, np.arange(len(owner)))))
    unit = np.gcd.reduce(cost.astype(np.int64))  # in whole units, the solver cannot round past the budget
    limits = [LinearConstraint(one_each, copies, copies), LinearConstraint(cost / unit, ub=budget // unit)]
    with _quiet():
        options = {"mip_rel_gap": 0, "time_limit": SOLVER_SECONDS, "presolve": len(owner) < _PRESOLVED}
        solved = milp(-value / unit, constraints=limits, integrality=1, options=options)
    if solved.status:
        warnings.warn(f"The plan is the best found in {SOLVER_SECONDS} s, not proven best.", stacklevel=2)
    taken = np.full(len(kind), -1)
    if solved.x is not None:
        taken[np.argsort(kind, kind="stable")] = np.repeat(option, np.rint(solved.x).astype(int))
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
        best = group_argmax(surplus, bridge)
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
