"""Two runs side by side."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.display import Display
from ...sites.grouping import group_min, name_key, pier_bridges
from ..decisions.plan import plan_table
from ..decisions.status import CRITICAL, first_of, urgency
from .bridges import bridge_table

SIDES = ("before", "after")
# In the order in which they are listed. The first two are of the status.
CHANGES = WORSE, BETTER, ADDED, REMOVED, SAME = ("worse", "better", "added", "removed", "same status")
_OF_RISK = ("critical_return_period", "annual_probability", "lifetime_probability", "expected_annual_loss")
_SETTINGS = (
    *("source", "scourcast_version", "method", "model", "confidence"),
    *("assessed_on", "flow_factor", "flow_year", "horizon", "budget"),
)


@dataclass(frozen=True)
class Comparison:
    bridges: pd.DataFrame  # changes.csv: every bridge of either run, those that got worse first
    foundations: pd.DataFrame  # foundations.csv: those whose status, advice or funding changed
    totals: dict[str, tuple[float, float]]  # before and after; NaN where a run has no such figure
    settings: dict[str, tuple[Any, Any]]  # those that differ
    notes: list[str]
    units: str

    @property
    def counts(self) -> dict[str, int]:
        return {change: int((self.bridges["change"] == change).sum()) for change in CHANGES}


def _named(results: xr.Dataset) -> xr.Dataset:
    """With a bridge or a foundation that has no name called by its first row, so that it can be matched."""
    row = group_min(results["source_row"].values, results["pier_index"].values)
    for key in ("bridge_id", "pier_id"):
        names = results[key].values.astype(object)
        names[names == ""] = [f"row {number}" for number in row[names == ""]]
        results = results.assign({key: ("pier", names)})
    return results


def _values(results: xr.Dataset, name: str, otherwise: Any = np.nan) -> np.ndarray:
    return results[name].values if name in results else np.full(results.sizes["pier"], otherwise)


def _foundations(results: xr.Dataset, display: Display) -> pd.DataFrame:
    funded, cost = np.full(results.sizes["pier"], "", object), np.zeros(results.sizes["pier"])
    if "budget" in results.attrs:
        plan = plan_table(results).assign(pier=results["plan_pier"].values).sort_values("measure")
        np.add.at(
            funded,
            plan["pier"],
            np.where(plan["pier"].duplicated(), "; ", "") + plan["measure"].to_numpy(object),
        )
        np.add.at(cost, plan["pier"], plan["cost"])
    table = {
        **{name: (results[name].values, None) for name in ("bridge_id", "pier_id", "status")},
        "governing_margin": (_values(results, "governing_margin"), "length"),
        **{name: (_values(results, name), "number") for name in _OF_RISK[:3]},
        "measure": (_values(results, "measure", ""), None),
        "plan": (funded, None),
        "plan_cost": (cost, None),
    }
    return pd.DataFrame(display.columns(table))


def _bridges(results: xr.Dataset, foundations: pd.DataFrame, display: Display) -> pd.DataFrame:
    table = bridge_table(results, display.system).reindex(columns=["bridge_id", "status", *_OF_RISK])
    bridge = pier_bridges(results["bridge_id"].values)
    first = group_min(np.arange(len(bridge)), bridge)
    margin = group_min(foundations[display.header("governing_margin", "length")].to_numpy(), bridge)
    own = {display.header("least_margin", "length"): margin}
    own["plan_cost"] = np.bincount(bridge, foundations["plan_cost"])
    funded = foundations[foundations["plan"] != ""]
    actions = (
        funded["plan"]
        .str.split("; ")
        .groupby(funded["bridge_id"])
        .sum()
        .map(lambda names: "; ".join(sorted(set(names))))
    )
    table = table.join(pd.DataFrame(own, results["bridge_id"].values[first]), on="bridge_id")
    return table.assign(plan=table["bridge_id"].map(actions).to_numpy(object, na_value=""))


def _paired(tables: list[pd.DataFrame], names: list[str]) -> pd.DataFrame:
    """Each column before and after, by names that match whatever their case."""
    keyed = []
    for table in tables:
        keys = pd.DataFrame({f"key_{name}": name_key(table[name].to_numpy(object)) for name in names})
        keys["repeat"] = keys.groupby(list(keys)).cumcount()  # version 1 told names apart by their case
        keyed.append(table.set_index(pd.MultiIndex.from_frame(keys)))
    before, after = keyed[0].align(keyed[1], axis=0)
    was, now = (urgency(side["status"].to_numpy(object)) for side in (before, after))
    change = first_of({ADDED: was < 0, REMOVED: now < 0, WORSE: now < was, BETTER: now > was}, SAME)
    columns = {name: after[name].fillna(before[name]) for name in names} | {"change": change}
    for name in before.columns.drop(names):
        columns |= {f"{name}_{side}": table[name] for side, table in zip(SIDES, (before, after), strict=True)}
    order = np.lexsort((np.where(now < 0, was, now), pd.Index(CHANGES).get_indexer(change)))
    return pd.DataFrame(columns).take(order).reset_index(drop=True)


def _totals(bridges: pd.DataFrame, foundations: pd.DataFrame, results: xr.Dataset) -> dict[str, float]:
    return {
        "bridges": len(bridges),
        "critical bridges": (bridges["status"] == CRITICAL).sum(),
        "critical foundations": (foundations["status"] == CRITICAL).sum(),
        "expected annual loss ($)": bridges["expected_annual_loss"].sum(min_count=1),
        "cost of the plan ($)": foundations["plan_cost"].sum() if "budget" in results.attrs else np.nan,
    }


def _notes(runs: tuple[xr.Dataset, xr.Dataset], bridges: pd.DataFrame) -> list[str]:
    before, after = (run.attrs for run in runs)
    stated = [json.loads(attrs.get("assumptions", "{}")) for attrs in (before, after)]
    one_format = before["format_version"] == after["format_version"]
    priced = bridges["expected_annual_loss_before"].notna(), bridges["expected_annual_loss_after"].notna()
    notes = {
        "One run has format version 1, which assessed no abutments, cleared foundations by other rules and gave no "
        "credit for having stood. Much of the change may come from that.": not one_format,
        "The runs' assumptions differ.": one_format and all(stated) and stated[0] != stated[1],
        "No bridge is in both runs: check that their names agree.": bridges["change"]
        .isin([ADDED, REMOVED])
        .all(),
        "The two totals of loss do not cover the same bridges.": (priced[0] != priced[1]).any(),
    }
    return [note for note, holds in notes.items() if holds]


def compare(before: xr.Dataset, after: xr.Dataset, units: str | None = None) -> Comparison:
    """What changed between two results, in `units` ("us" or "si"; default: those of `after`)."""
    display, runs = Display(units or after.attrs["unit_system"]), (_named(before), _named(after))
    foundations = [_foundations(run, display) for run in runs]
    bridges = [_bridges(run, table, display) for run, table in zip(runs, foundations, strict=True)]
    totals = [_totals(*side) for side in zip(bridges, foundations, runs, strict=True)]
    by_bridge, by_foundation = _paired(bridges, ["bridge_id"]), _paired(foundations, ["bridge_id", "pier_id"])
    changed = by_foundation["change"] != SAME
    for name in ("measure", "plan"):
        changed |= by_foundation[f"{name}_before"] != by_foundation[f"{name}_after"]
    settings = {
        name: tuple(np.asarray(run.attrs.get(name, "none")).item() for run in runs) for name in _SETTINGS
    }
    return Comparison(
        bridges=by_bridge,
        foundations=by_foundation[changed].reset_index(drop=True),
        totals={name: (float(totals[0][name]), float(totals[1][name])) for name in totals[0]},
        settings={name: (was, now) for name, (was, now) in settings.items() if was != now},
        notes=_notes(runs, by_bridge),
        units=display.system,
    )
