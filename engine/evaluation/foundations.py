"""Foundations as a sheet shows them: each one's variables in SI, with its name, its rows and its calculation."""

from itertools import compress
from math import isnan
from typing import Any

import numpy as np
import xarray as xr

from ...sites.display import Display
from ...sites.flows import Flow
from ...sites.foundations import Foundations
from ...sites.grouping import Groups
from ..decisions.rules import Rules
from ..decisions.workings import FLOODS
from ..results.digest import display_of, labels
from ..results.names import foundation_name
from ..results.variables import VARIABLES
from ..wording import figure
from .cases import Case, flood_cases, rules_of
from .totals import TOTAL_INPUTS, bound_numbers, flood_working
from .working import Calculation, side_by_side

Foundation = dict[str, Any]


def _members(group: Groups) -> list[Groups]:
    return np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])


def _flood_title(own: Foundation, flood: str, factor: float) -> str:
    at = FLOODS.index(flood)
    if own["flood_stands_in"][at]:
        return f"Check ({figure(factor)} × design)"
    years = own["flood_return_period"][at]
    return f"{flood.capitalize()}{'' if isnan(years) else f' ({figure(years)}-yr)'}"


def _same(one: Case, other: Case) -> bool:
    return all(
        a == b or (a != a and b != b)
        for a, b in zip(vars(one.flow).values(), vars(other.flow).values(), strict=True)
    )


def _scaled(cases: dict[str, Case], velocities: list[float], depths: list[float]) -> list[str]:
    """The floods that are none of a foundation's rows, and whose flow is scaled from those rows."""
    rows = list(zip(velocities, depths, strict=True))
    return [
        flood
        for flood, case in list(cases.items())[:-1]
        if all(
            abs(case.flow.velocity - velocity) + abs(case.flow.depth - depth) > 1e-3
            for velocity, depth in rows
        )
    ]


def _calculation(own: Foundation, cases: dict[str, Case], rules: Rules, display: Display) -> dict[str, Any]:
    """The governing flow has a column of its own only where it is none of the floods."""
    if FLOODS[-1] not in cases:  # an abutment with too little to compute
        return {"floods": {}, "titles": {}, "calculation": None, "lowering": {}}
    *others, governing = cases
    leading = next((flood for flood in others if _same(cases[flood], cases[governing])), governing)
    floods = others if leading in others else list(cases)
    workings = [flood_working(cases[flood], rules, display) for flood in floods]
    return {
        "floods": {flood: FLOODS.index(flood) for flood in floods},
        "titles": {flood: _flood_title(own, flood, rules.floods.stand_in_factor) for flood in cases},
        "leading": leading,
        "calculation": side_by_side(workings, floods.index(leading)),
        "bound_numbers": bound_numbers(
            cases[governing], own["contraction_scour"], own["local_scour"], display
        ),
        "lowering": {flood: case.scour.lowering for flood, case in cases.items()},
    }


def _columns(part: xr.Dataset) -> dict[str, list[Any]]:
    """An input that the inventory lacks is NaN."""
    blanks: dict[str, Any] = {f"given_{name}": np.nan for name in Foundations.names()}
    blanks |= {f"flow_{name}": [np.nan] * len(FLOODS) for name in Flow.names()}
    stored = (name for name, variable in VARIABLES.items() if variable.dims[0] == "pier" and name in part)
    columns = {name: [blank] * part.sizes["pier"] for name, blank in blanks.items()}
    return columns | {name: part[name].values.tolist() for name in stored}


def mark_repeats(foundations: list[Foundation]) -> None:
    """Gives each foundation whose lines repeat an earlier one's, all but the total, that one's name as `like`."""
    first: dict[str, Foundation] = {}
    for own in (own for own in foundations if own["calculation"]):
        inputs, rows = own["calculation"]
        shared = [each for each in inputs if each[0].symbol not in TOTAL_INPUTS]
        if (earlier := first.setdefault(repr((own["floods"], shared, rows[:-1])), own)) is not own:
            own["like"] = earlier["name"]
            own["calculation"] = Calculation([each for each in inputs if each not in shared], rows[-1:])


def sheet_foundations(results: xr.Dataset, piers: Groups, part: xr.Dataset) -> list[Foundation]:
    """`piers` are positions in rising order, and `part` is the results at them."""
    owner, rules, display = results["pier_index"].values, rules_of(results), display_of(results)
    records = np.flatnonzero(np.isin(owner, piers))
    rows = results["source_row"].values[records]
    flows = results["velocity"].values[records, 0], results["depth"].values[records, 0]
    needs, inputs, columns = labels(results, "need"), labels(results, "input"), _columns(part)
    own_records, found = _members(np.searchsorted(piers, owner[records])), []
    for pier, cases, at, *values in zip(
        piers, flood_cases(part), own_records, *columns.values(), strict=True
    ):
        own = dict(zip(columns, values, strict=True))
        own |= {
            "pier": pier,
            "name": foundation_name(own["pier_id"], own["governing_row"], own["kind"]),
            "rows": rows[at].tolist(),
            "scaled": _scaled(cases, *(values[at].tolist() for values in flows)),
            "missing": list(compress(needs, own["missing"])),
            "assumed": list(compress(inputs, own["pier_assumed"])),
        }
        found.append(own | _calculation(own, cases, rules, display))
    return found
