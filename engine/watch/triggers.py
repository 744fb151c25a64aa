"""Each bridge's trigger, read from the results of `assess`, so that the two cannot disagree."""

import json
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.conditions import Floats
from ...sites.errors import InputError
from ...sites.gauges.ratings import Rating
from ...sites.gauges.series import read_rating
from ...sites.grouping import group_min, name_key
from ...sites.inventory import read_inventory
from ...sites.notes import gathering
from ...sites.quantiles import NO_QUANTILES
from ...sites.tables import Source, Table
from ..assessment import assess, prepare_run
from ..assumptions import load_assumptions
from ..decisions.triggers import ALREADY_REACHED, NOT_REACHED
from ..results.unassessed import ALL_REJECTED
from .cautious import cautious_flood, doubts, figures, stated_floods
from .rules import Rules

_COMPUTED = {
    "HEC-18": "HEC-18's scour reaches the foundation",
    "bound": "the model's bound reaches the foundation",
    ALREADY_REACHED: "scour has already reached the foundation",
}
_SEARCHED = "the largest flow that was searched, as scour does not reach a foundation"
_NO_ROWS = "no row of the bridge could be used"


@dataclass(frozen=True)
class Triggers:
    """`bridges` has a row for each, in SI.

    `key` is the name as it is matched. `close` is the discharge at which to close: NaN if no flood is known.
    `years` and `doubt` give the cautious flood that it is held to, if any, and why.
    """

    bridges: pd.DataFrame  # also bridge_id, pier_id, trigger_basis, trigger_elevation and inspect_elevation
    rules: Rules
    unit_system: str
    problems: list[str]


def _cautious_basis(years: Any, why: Any) -> list[str]:
    return [f"the {period:g}-year flood, as {words}" for period, words in zip(years, why, strict=True)]


def _elevations(results: xr.Dataset, discharge: Floats) -> Floats:
    """The water surface at each foundation in its `discharge`, within its rating."""
    if "rating_elevation" not in results:
        return np.full(len(discharge), np.nan)
    flows, levels = (results[f"rating_{name}"].values.astype(float) for name in ("discharge", "elevation"))
    rows, low = (
        np.arange(len(flows)),
        np.clip((flows <= discharge[:, None]).sum(axis=1) - 1, 0, flows.shape[1] - 2),
    )
    share = (discharge - flows[rows, low]) / (flows[rows, low + 1] - flows[rows, low])
    level = levels[rows, low] + share * (levels[rows, low + 1] - levels[rows, low])
    return np.where((share >= 0) & (share <= 1), level, np.nan)


def _assessed(results: xr.Dataset, rules: Rules) -> pd.DataFrame:
    bridge, keys = pd.factorize(name_key(results["bridge_id"].values))
    by, doubt = results["trigger_by"].values, doubts(results, rules)
    overtopping = np.full(len(by), np.nan)
    if "flow_discharge" in results:
        overtopping = results["flow_discharge"].sel(flood="overtopping").values
    candidates = np.column_stack(
        [
            results["trigger_discharge"].values,
            cautious_flood(results, bridge, doubt.years, rules),
            overtopping,
            np.where(by == NOT_REACHED, figures(results, "largest_flood"), np.nan),
        ]
    )
    flows = np.nan_to_num(candidates, nan=np.inf)
    order = np.lexsort((np.nan_to_num(doubt.years, nan=np.inf), flows.min(axis=1), bridge))
    first = order[np.diff(bridge[order], prepend=-1) != 0]  # each bridge's governing foundation
    kind = flows[first].argmin(axis=1)
    close, years = candidates[first, kind], group_min(doubt.years, bridge)
    bases = [
        [_COMPUTED.get(name, "") for name in by[first]],
        _cautious_basis(doubt.years[first], doubt.why[first]),
        ["water goes over the deck or the road"] * len(first),
        [_SEARCHED] * len(first),
    ]
    rated = np.where(kind == 0, np.nan, group_min(_elevations(results, close[bridge]), bridge))
    # An elevation must not stand for a cautious trigger that lies below it.
    computed = group_min(figures(results, "trigger_elevation"), bridge)
    sound = np.where(np.isnan(close), np.isnan(years), kind == 0) | ~np.isnan(rated)
    return pd.DataFrame(
        {
            "key": keys,
            "bridge_id": results["bridge_id"].values[first],
            "pier_id": results["pier_id"].values[first],
            "close": close,
            "years": years,
            "doubt": doubt.why[first],
            "trigger_basis": np.array(bases, object)[kind, np.arange(len(first))],
            "trigger_elevation": np.where(sound, np.fmin(computed, rated), np.nan),
            "inspect_elevation": group_min(_elevations(results, rules.inspect_share * close[bridge]), bridge),
        }
    )


def bridge_triggers(results: xr.Dataset) -> Triggers:
    """The trigger of every named bridge of `results`, including those that have no usable row."""
    if "trigger_discharge" not in results:
        raise InputError(
            "These results hold no triggers. Give the inventory foundation depths and discharges."
        )
    stated = json.loads(results.attrs.get("assumptions", "{}"))
    rules = Rules.of(load_assumptions({"watch": stated.get("watch", {})}))
    bridges = _assessed(results, rules)
    if "unassessed_bridge_id" in results:
        names = results["unassessed_bridge_id"].values[results["unassessed_evidence"].values == ALL_REJECTED]
        others = {"key": name_key(names), "bridge_id": names, "years": rules.unknown_foundation_years}
        bridges = pd.concat([bridges, pd.DataFrame(others).assign(doubt=_NO_ROWS)], ignore_index=True)
    problems = []
    if nameless := int((results["bridge_id"].values == "").sum()):
        problems.append(f"Foundations with no bridge_id are not watched: {nameless:,}.")
    if rejected := len(np.unique(results["rejected_source_row"].values)):
        problems.append(f"Rows of the inventory have faults: {rejected:,}. `scourcast check` lists them.")
    bridges = bridges[bridges["key"] != ""].drop_duplicates("key", ignore_index=True)
    return Triggers(bridges, rules, results.attrs["unit_system"], problems)


def inventory_triggers(inventory: Table | Source, method: str = "field", **settings: Any) -> Triggers:
    """Assess an inventory for its triggers. A bridge that the results give no flood takes one from the inputs."""
    inventory = inventory if isinstance(inventory, Table) else read_inventory(inventory)
    if "bridge_id" not in inventory.records:
        raise InputError("The inventory needs a bridge_id, by which the gauge table names each bridge.")
    settings["assumptions"] = settings.get("assumptions") or {}  # decide even with no foundation depths
    triggers = bridge_triggers(assess(inventory, method, **settings))
    bridges = triggers.bridges
    if not len(lacking := bridges[bridges["close"].isna() & bridges["years"].notna()]):
        return triggers
    with gathering():  # `assess` has given these notes
        floods = {name: settings.get(name) for name in ("peaks", "quantiles", "flood_units")}
        decisions = prepare_run(inventory, method, assumptions={}, **floods)[0].decisions
    years = dict(zip(lacking["key"], lacking["years"], strict=True))
    close = stated_floods(
        inventory.records, decisions.quantiles if decisions else NO_QUANTILES, years, triggers.rules
    )
    found = lacking.assign(close=close, trigger_basis=_cautious_basis(lacking["years"], lacking["doubt"]))
    found = found[found["close"].notna()]
    return replace(triggers, bridges=pd.concat([bridges.drop(found.index), found], ignore_index=True))


class Level(NamedTuple):
    """In SI, and NaN where unknown. The discharge and elevation are at the bridge, and the stage at its gauge."""

    discharge: float
    stage: float
    elevation: float


class ActionLevels(NamedTuple):
    inspect: Level
    close: Level
    pier_id: str  # of the governing foundation
    basis: str  # follows "Trigger: "; empty if no flood is known
    rules: Rules


def action_levels(
    results: xr.Dataset, bridge: str, rating: Rating | Source | None = None, area_ratio: float = 1.0
) -> ActionLevels:
    """When to inspect and when to close one bridge, as `watch` would. `rating` is its gauge's."""
    (key,) = name_key([bridge])
    if not len(own := np.flatnonzero(name_key(results["bridge_id"].values) == key)):
        raise InputError(f"The results have no assessed bridge named {bridge!r}.")
    triggers = bridge_triggers(results.isel(pier=own).assign(bridge_id=("pier", ["this"] * len(own))))
    row, rules = triggers.bridges.iloc[0], triggers.rules
    rating = rating if rating is None or isinstance(rating, Rating) else read_rating(rating)

    def level(discharge: float, elevation: float) -> Level:
        stage = rating.stage(discharge / area_ratio**rules.area_exponent) if rating else np.nan
        return Level(float(discharge), float(stage), float(elevation))

    return ActionLevels(
        level(rules.inspect_share * row["close"], row["inspect_elevation"]),
        level(row["close"], row["trigger_elevation"]),
        row["pier_id"],
        row["trigger_basis"],
        rules,
    )
