"""An inventory through a hydrograph: scour in time, and when each pier passes its trigger."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..sites.errors import InputError
from ..sites.hydrograph import Hydrograph, read_hydrograph
from ..sites.inventory import read_inventory
from ..sites.tables import Source, Table
from ..sites.units import display_unit
from .assessment import Progress, set_out
from .assumptions import load_assumptions
from .block import assess_block, survey
from .decisions.history import history, seconds_where
from .decisions.status import FAR_FLOOD, NEEDS, first_of, listed

MAX_POINTS = 10_000_000  # piers x readings
_POINTS_AT_ONCE = 100_000
_DEPTHS = ("scour", "scour_upper", "hec18", "total_scour", "total_scour_hec18", "margin", "margin_hec18")
NO_DISCHARGE = "not forecast: its most severe row has no discharge, or is dry"


@dataclass(frozen=True)
class Forecast:
    """Tables in the inventory's units. Times are in UTC where the hydrograph names its zones."""

    piers: pd.DataFrame  # the first to pass its trigger first
    history: (
        pd.DataFrame
    )  # a row for each pier and reading; `row`, an inventory row, tells unnamed piers apart
    hydrograph: Hydrograph
    rejected: pd.DataFrame
    unit_system: str


def _in_units(columns: Mapping[str, Any], system: str) -> pd.DataFrame:
    table = {}
    for name, values in columns.items():
        dimension = {"velocity": "velocity", "discharge": "discharge", "depth": "length"}.get(
            name.split("_")[-1]
        )
        if dimension or name in _DEPTHS:
            unit = display_unit(dimension or "length", system)
            name, values = (
                f"{name}_{unit.suffix}",
                np.round(values / unit.factor, 1 if dimension == "discharge" and system == "us" else 3),
            )
        table[name] = values
    return pd.DataFrame(table, copy=False)


def _one_bridge(inventory: Table, bridge: str) -> Table:
    records = inventory.records
    kept = records[records["bridge_id"] == bridge] if "bridge_id" in records else records[:0]
    if kept.empty:
        raise InputError(f"The inventory has no bridge_id {bridge!r}.")
    problems = inventory.problems[inventory.problems["source_row"].isin(kept["source_row"])]
    return replace(inventory, records=kept.reset_index(drop=True), problems=problems)


def _summary(
    assessed: Mapping[str, Any], piers: Any, series: Mapping[str, Any], hydrograph: Hydrograph, discharge: Any
) -> dict[str, Any]:
    """A row for every pier: those not among `piers` have blanks, and an outcome that says why."""
    trigger = assessed["trigger_discharge"][piers, None]
    # A long flood can use up the margin below the trigger discharge, which is for a flood of ordinary length.
    passed = (discharge >= trigger) | (np.minimum(series["margin"], series["margin_hec18"]) <= 0)
    passed = np.logical_or.accumulate(passed, axis=1)
    first, ever = passed.argmax(axis=1), passed[:, -1]
    known = np.flatnonzero(hydrograph.known)
    unknown = np.isnan(assessed["foundation_depth"][piers])
    outcomes = {
        "no trigger: the foundation is unknown": unknown,
        "past its trigger at the first reading": ever & (first == 0),
        "passes its trigger in or just after a gap": ever & ~hydrograph.bridged[known[first] - 1],
        "passes its trigger": ever,
        "below its trigger, but the record has gaps": np.full(len(piers), not hydrograph.bridged.all()),
    }
    above = seconds_where(discharge >= trigger, hydrograph)[:, -1] / 3600
    found = {
        "outcome": first_of(outcomes, "below its trigger"),
        "trigger_time": hydrograph.records["time"].iloc[known[first]].where(ever).array,
        "hours_above_trigger": np.where(unknown | np.isnan(discharge[0]), np.nan, above.round(2)),
        "hours_mobile": (series["mobile"][:, -1] / 3600).round(2),
        **{f"peak_{name}": series[name].max(axis=1) for name in ("velocity", "depth")},
        **{name: series[name][:, -1] for name in _DEPTHS},
    }
    rows = (
        pd.DataFrame(found, piers).reindex(range(len(assessed["status"]))).fillna({"outcome": NO_DISCHARGE})
    )
    return {
        **{name: assessed[name] for name in ("bridge_id", "pier_id")},
        **dict(rows.items()),
        **{
            name: assessed[name]
            for name in ("trigger_discharge", "trigger_velocity", "trigger_depth", "trigger_by")
        },
        "missing": listed(assessed["missing"], NEEDS),
        "row": assessed["basis_row"],
    }


def forecast(
    inventory: Table | Source,
    hydrograph: Hydrograph | Source,
    method: str = "field",
    *,
    bridge: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Forecast:
    """Run every pier, or those of one `bridge`, through the hydrograph. `settings`: `model`, `confidence`."""
    inventory = inventory if isinstance(inventory, Table) else read_inventory(inventory)
    hydrograph = hydrograph if isinstance(hydrograph, Hydrograph) else read_hydrograph(hydrograph)
    if bridge is not None:
        inventory = _one_bridge(inventory, bridge)
    job, records, rejected = set_out(inventory, method, assumptions={}, **settings)
    site = survey(job, records)[0]
    readings = hydrograph.records[hydrograph.known].reindex(
        columns=["time", "discharge", "velocity", "depth"]
    )
    gauged, at_pier = (
        readings["discharge"].notna().all(),
        readings[["velocity", "depth"]].notna().all(axis=None),
    )
    by_discharge = bool(gauged and (site.rating.gauged.any() or not at_pier))
    if not (gauged or at_pier):
        raise InputError(
            "The hydrograph mixes discharges with velocities and depths. Give one kind in every row."
        )
    piers = np.flatnonzero(site.rating.gauged | (not by_discharge))
    if not len(piers):
        raise InputError(
            "A forecast needs to know the discharge of the flows in the inventory. Add a discharge_cfs or "
            "discharge_cms column, or give a hydrograph of velocity and depth at the pier."
        )
    if len(piers) * len(readings) > MAX_POINTS:
        raise InputError(
            f"{len(piers):,} piers at {len(readings):,} readings pass the limit of {MAX_POINTS:,} points. "
            "Shorten the hydrograph, or choose a bridge with --bridge."
        )
    if (bridges := len(set(site.bridge_ids[piers]))) > 1:
        warnings.warn(
            f"One hydrograph is applied to {bridges:,} bridges. To choose one, use --bridge.", stacklevel=2
        )
    if not by_discharge and len(piers) > 1:
        warnings.warn("The hydrograph's velocity and depth are applied to every pier alike.", stacklevel=2)

    parts, step = [], max(_POINTS_AT_ONCE // len(readings), 1)
    for start in range(0, len(piers), step):
        parts.append(history(site, piers[start : start + step], hydrograph, by_discharge))
        if progress:
            progress(min(start + step, len(piers)), len(piers))
    series = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    discharge = readings["discharge"].to_numpy() if by_discharge else np.full(len(readings), np.nan)
    assessed = assess_block(job, records)
    # The hydrograph is the flood here, and it is its peak that the records should come near.
    reach = load_assumptions()["floods"]["longest_scaling"] * site.rating.highest
    assessed["missing"][:, NEEDS.index("design flood")] = False
    assessed["missing"][:, NEEDS.index(FAR_FLOOD)] = site.rating.gauged & (discharge.max() > reach)
    system = inventory.unit_system
    table = _in_units(_summary(assessed, piers, series, hydrograph, discharge), system)
    pier, reading = np.repeat(piers, len(readings)), np.tile(np.arange(len(readings)), len(piers))
    after_gap = np.append(False, ~hydrograph.bridged)[hydrograph.known]
    del series["mobile"]
    points = {
        **{name: pd.Categorical(assessed[name]).take(pier) for name in ("bridge_id", "pier_id")},
        "row": assessed["basis_row"][pier],
        "time": readings["time"].array.take(reading),
        "after_gap": after_gap[reading],
        "discharge": discharge[reading],
        **{name: values.ravel() for name, values in series.items()},
    }
    margin = f"margin_{display_unit('length', system).suffix}"
    table = table.sort_values(["trigger_time", margin, "bridge_id", "pier_id"])
    return Forecast(table, _in_units(points, system), hydrograph, rejected, system)
