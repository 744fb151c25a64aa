"""An inventory through a hydrograph: scour in time, and when each foundation passes its trigger."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..sites.conditions import Flags, Floats
from ..sites.display import Display
from ..sites.errors import InputError
from ..sites.grouping import Groups, name_key
from ..sites.hydrograph import Hydrograph, read_hydrograph
from ..sites.inventory import read_inventory
from ..sites.notes import note
from ..sites.tables import Source, Table
from .assessment import Progress, nothing_usable, prepare_run
from .block import Results, run_block
from .decisions.decide import Decided
from .decisions.history import History, by_discharge, by_velocity, seconds_where
from .decisions.status import NEEDS, first_of, listed

MAX_POINTS = 10_000_000  # foundations x readings
_POINTS_AT_ONCE = 200_000
_FLOWS = History._fields[:3]
NO_DISCHARGE = "not forecast: its most severe row has no discharge, or is dry"
NO_SCOUR = "not forecast: too little is given to work out its scour"


@dataclass(frozen=True)
class Forecast:
    """Tables in the inventory's units. Times are in UTC where the hydrograph names its zones."""

    piers: pd.DataFrame  # the first to pass its trigger first
    # A row for each foundation and reading. `row`, an inventory row, tells unnamed piers apart.
    history: pd.DataFrame
    hydrograph: Hydrograph
    rejected: pd.DataFrame
    unit_system: str


def _in_units(columns: Mapping[str, Any], display: Display) -> dict[str, Any]:
    def dimension(name: str) -> str | None:
        kinds = {"velocity": "velocity", "discharge": "discharge", "depth": "length", "elevation": "length"}
        return "length" if name in History._fields[3:] else kinds.get(name.rpartition("_")[2])

    return display.columns({name: (values, dimension(name)) for name, values in columns.items()})


def _rows_of(records: pd.DataFrame, bridge: str) -> Flags:
    keys = name_key(records["bridge_id"].array) if "bridge_id" in records else np.full(len(records), "")
    if not (rows := (keys == name_key([bridge])[0]) & (keys != "")).any():
        raise InputError(f"The inventory has no bridge_id {bridge!r}.")
    return rows


def _outcomes(
    series: History, decided: Decided, at: Groups, hydrograph: Hydrograph, discharge: Floats
) -> pd.DataFrame:
    passed = series.governing_margin <= 0
    first, ever, known = passed.argmax(axis=1), passed[:, -1], np.flatnonzero(hydrograph.known)
    unknown = np.isnan(decided.site.foundations.foundation_depth[at])
    outcomes = {
        "no trigger: the foundation is unknown": unknown,
        "past its trigger at the first reading": ever & (first == 0),
        "passes its trigger in or just after a gap": ever & ~hydrograph.bridged[known[first] - 1],
        "passes its trigger": ever,
        "below its trigger, but the record has gaps": np.full(len(at), not hydrograph.bridged.all()),
    }
    above = seconds_where(discharge >= decided.crossings.at[decided.leading[at], None], hydrograph)
    mobile = seconds_where((series.velocity > series.critical_velocity) & (series.depth > 0), hydrograph)
    found = {
        "outcome": first_of(outcomes, "below its trigger"),
        "trigger_time": hydrograph.records["time"].iloc[known[first]].where(ever).array,
        "hours_above_trigger": np.where(unknown | np.isnan(discharge[0]), np.nan, (above / 3600).round(2)),
        "hours_mobile": (mobile / 3600).round(2),
        "peak_velocity": series.velocity.max(axis=1),
        "peak_depth": series.depth.max(axis=1),
        **{name: values[:, -1] for name, values in series._asdict().items() if name not in _FLOWS},
    }
    return pd.DataFrame(found, at)


def _pier_table(assessed: Results, outcomes: pd.DataFrame, display: Display) -> pd.DataFrame:
    """A row for every foundation. One that was not forecast has blanks, and an outcome that says why."""
    rows = outcomes.reindex(range(len(assessed["status"])))
    why = np.where(np.isnan(assessed["total_scour_hec18"]), NO_SCOUR, NO_DISCHARGE)
    rows["outcome"] = rows["outcome"].fillna(pd.Series(why))
    triggers = ("trigger_discharge", "trigger_velocity", "trigger_depth", "trigger_elevation", "trigger_by")
    columns = {
        **{name: assessed[name] for name in ("bridge_id", "pier_id", "kind", "abutments")},
        **dict(rows.items()),
        **{name: assessed[name] for name in triggers},
        "missing": listed(assessed["missing"], NEEDS),
        "row": assessed["basis_row"],
    }
    order = ["trigger_time", display.header("governing_margin", "length"), "bridge_id", "pier_id"]
    return pd.DataFrame(_in_units(columns, display)).sort_values(order)


def _forecastable(decided: Decided, readings: pd.DataFrame) -> tuple[Groups, bool]:
    """The foundations that can follow these readings, and whether they do so by discharge."""
    gauged, at_pier = (
        readings["discharge"].notna().all(),
        readings[["velocity", "depth"]].notna().all(axis=None),
    )
    site = decided.site
    rated = site.ratings.gauged[decided.leading] & site.rows.at_bridge(site.rows.anywhere(site.flows.wet))
    if not (gauged or at_pier):
        raise InputError(
            "The hydrograph mixes discharges with velocities and depths. Give one kind in every row."
        )
    discharges = bool(gauged and (rated.any() or not at_pier))
    if not len(
        at := np.flatnonzero(
            (rated | (not discharges)) & ~np.isnan(decided.figures.margins.total_scour_hec18)
        )
    ):
        raise InputError(
            "A forecast needs to know the discharge of the flows in the inventory. Add a discharge_cfs or "
            "discharge_cms column, or give a hydrograph of velocity and depth at the pier."
        )
    if len(at) * len(readings) > MAX_POINTS:
        raise InputError(
            f"{len(at):,} piers at {len(readings):,} readings pass the limit of {MAX_POINTS:,} points. "
            "Shorten the hydrograph, or choose a bridge with --bridge."
        )
    if (bridges := len(set(site.rows.bridge_names[site.rows.bridge_of[at]]))) > 1:
        note(f"One hydrograph is applied to {bridges:,} bridges. To choose one, use --bridge.")
    if not discharges and len(at) > 1:
        note("The hydrograph's velocity and depth are applied to every pier alike.")
    return at, discharges


def forecast(
    inventory: Table | Source,
    hydrograph: Hydrograph | Source,
    method: str = "field",
    *,
    bridge: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> Forecast:
    """Run every foundation, or those of one `bridge`, through the hydrograph. `settings` are those of `assess`."""
    inventory = inventory if isinstance(inventory, Table) else read_inventory(inventory)
    hydrograph = hydrograph if isinstance(hydrograph, Hydrograph) else read_hydrograph(hydrograph)
    wanted = None if bridge is None else _rows_of(inventory.records, bridge)
    job, records, rejected = prepare_run(
        inventory, method, **{**settings, "assumptions": settings.get("assumptions") or {}}
    )
    if wanted is not None:
        records, rejected = (
            records[wanted],
            rejected[rejected["source_row"].isin(records["source_row"][wanted])],
        )
        if records["position"].max() < 0:
            raise nothing_usable(rejected)
    readings = hydrograph.records[hydrograph.known].reindex(
        columns=["time", "discharge", "velocity", "depth"]
    )
    assert job.decisions
    # The hydrograph is the flood here, so what is missing is judged at its peak.
    peak = readings["discharge"].max()
    assessed, decided = run_block(
        replace(job, decisions=replace(job.decisions, peak=peak if peak > 0 else None)), records
    )
    assert decided
    at, discharges = _forecastable(decided, readings)
    discharge = (
        np.maximum(readings["discharge"].to_numpy(), 0) if discharges else np.full(len(readings), np.nan)
    )

    display, step = Display(inventory.unit_system), max(_POINTS_AT_ONCE // len(readings), 1)
    outcomes, points = [], {name: np.empty((len(at), len(readings))) for name in History._fields}
    for start in range(0, len(at), step):
        some = at[start : start + step]
        if discharges:
            series = by_discharge(decided, some, discharge)
        else:
            series = by_velocity(decided, some, readings["velocity"].to_numpy(), readings["depth"].to_numpy())
        outcomes.append(_outcomes(series, decided, some, hydrograph, discharge))
        for whole, part in zip(points.values(), _in_units(series._asdict(), display).values(), strict=True):
            whole[start : start + step] = part
        if progress:
            progress(start + len(some), len(at))
    each, count = at.repeat(len(readings)), len(at)
    headers = _in_units(dict.fromkeys(points, np.zeros(0)), display)
    history = {
        **{name: pd.Categorical(assessed[name]).take(each) for name in ("bridge_id", "pier_id")},
        "row": assessed["basis_row"][each],
        "time": readings["time"].array.take(np.tile(np.arange(len(readings)), count)),
        "after_gap": np.tile(np.append(False, ~hydrograph.bridged)[hydrograph.known], count),
        **{
            header: np.tile(values, count)
            for header, values in _in_units({"discharge": discharge}, display).items()
        },
        **{header: values.ravel() for header, values in zip(headers, points.values(), strict=True)},
    }
    piers = _pier_table(assessed, pd.concat(outcomes), display)
    return Forecast(piers, pd.DataFrame(history, copy=False), hydrograph, rejected, display.system)
