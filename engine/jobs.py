"""From a run's options and side files to its job, and from an inventory to the rows that the job takes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..scenarios.definitions import Scenario, with_built_in
from ..scenarios.gauged import GaugedPeaks, peak_quantiles
from ..sites.bridge_columns import ABUTMENT_COLUMNS
from ..sites.conditions import Flags
from ..sites.errors import InputError, UsageError
from ..sites.grouping import name_key
from ..sites.inventory import INVENTORY_COLUMNS
from ..sites.notes import note
from ..sites.quantiles import EVERY_BRIDGE, NO_QUANTILES, Quantiles, read_quantiles
from ..sites.rejection import Checked, reject_invalid_rows
from ..sites.risk_columns import RISK_COLUMNS
from ..sites.sections import read_sections
from ..sites.tables import Source, Table
from .assumptions import load_assumptions
from .block import Job
from .decisions.rules import read_rules
from .decisions.settings import Decisions
from .limits import check_budget, check_range
from .models.pier import PierModel, flow_model, load_model
from .sections import channels

File = Path | str
Peaks = File | GaugedPeaks

HORIZON, LONGEST_HORIZON = 50.0, 200.0  # years
FLOW_FACTORS, MOST_FACTORS = (0.2, 5.0), 20
_NAMES_SHOWN = 5
# All that a cluster's workers need to be sent.
_NBI_COLUMNS = [
    *("state", "structure_number", "search_key", "latitude", "longitude", "scour_code"),
    *(
        "annual_probability",
        "failure_cost",
        "assumed",
        "detour_flag",
        "year_built",
        "over_water",
        "unreadable",
    ),
]
# These alone decide nothing, and are often in a table for other reasons.
_DECIDING = {column.name for column in (*RISK_COLUMNS, *ABUTMENT_COLUMNS)} - {
    *("discharge", "energy_slope", "bed_elevation", "channel_width", "approach_depth")
}
_INFORMATIVE = {column.name for column in INVENTORY_COLUMNS if column.informative}


def _floods(
    peaks: Mapping[str, Peaks], stated: Quantiles, units: str | None, areas: Mapping[str, float] | None
) -> Quantiles:
    if not peaks:
        return stated
    spelled = dict(zip(name_key(list(peaks)), peaks, strict=True))
    if len(spelled) < len(peaks):
        raise UsageError("Two files of peaks are for the same bridge. Give it one.")
    for name in (name for key, name in spelled.items() if key in stated.places):
        raise UsageError(f"{name or 'Every bridge'} has both peaks and stated quantiles. Give it one.")
    fitted = peak_quantiles({key: peaks[name] for key, name in spelled.items()}, units, areas)
    return stated.joined(
        {spelled.get(key, key): table for key, table in fitted.items() if key not in stated.places}
    )


def _check_growth(factor: float | None, year: int | None, today: date) -> None:
    if year is None:
        return
    last = today.year + int(LONGEST_HORIZON)
    if not today.year < year <= last:
        raise UsageError(f"The flow year must be from {today.year + 1} to {last}.")
    if factor is None or factor < 1:  # statuses take the whole factor, and today's floods have not shrunk yet
        raise UsageError("A flow year needs a flow factor of 1 or more, to which floods grow by then.")


def read_decisions(
    columns: Collection[str],
    areas: Mapping[str, float] | None = None,
    *,
    peaks: Peaks | Mapping[str, Peaks] | None = None,
    quantiles: Source | None = None,
    flood_units: str | None = None,
    nbi: File | None = None,
    sections: Source | None = None,
    budget: float | None = None,
    horizon: float | None = None,
    flow_factor: float | None = None,
    flow_year: int | None = None,
    what_if: Sequence[float] | None = None,
    today: date | None = None,
    assumptions: File | Mapping[str, Any] | None = None,
    contraction_model: File | None = None,
) -> Decisions | None:
    """The settings for an inventory with these `columns`, or None if there is nothing to decide from."""
    today = today or date.today()
    check_budget(budget)
    check_range("horizon", horizon, 1, LONGEST_HORIZON, " years")
    _check_growth(flow_factor, flow_year, today)
    factors = tuple(sorted(set(what_if or ())))
    check_range("number of what-if factors", len(factors), 0, MOST_FACTORS)
    for factor in factors:
        check_range("what-if factor", factor, 1, FLOW_FACTORS[1])
    files = {
        "quantiles": quantiles,
        "nbi": nbi,
        "sections": sections,
        "assumptions": assumptions,
        "contraction_model": contraction_model,
    }
    if _DECIDING.isdisjoint(columns) and all(
        option is None for option in (peaks, budget, flow_factor, what_if, *files.values())
    ):
        return None
    stated = load_assumptions(assumptions)
    rules = read_rules(stated)
    peaks = {EVERY_BRIDGE: peaks} if isinstance(peaks, File | GaugedPeaks) else peaks or {}
    sources: dict[str, Any] = {
        name: Path(path).name for name, path in files.items() if isinstance(path, File)
    }
    if peaks:
        sources["peaks"] = {bridge: Path(getattr(path, "file", path)).name for bridge, path in peaks.items()}  # type: ignore[arg-type]
    floods = NO_QUANTILES if quantiles is None else read_quantiles(quantiles, flood_units)
    bridges = predict = None
    if nbi is not None:
        from .hyrisk import consequences

        bridges = consequences(nbi, stated)[_NBI_COLUMNS]
    if contraction_model is not None:
        from .workbench.prediction import predict_contraction
        from .workbench.stored import load_model

        predict = partial(predict_contraction, load_model(contraction_model))
    return Decisions(
        assumptions=stated,
        rules=rules,
        quantiles=_floods(peaks, floods, flood_units, areas),
        nbi=bridges,
        channels=None if sections is None else channels(read_sections(sections, flood_units)),
        budget=budget,
        horizon=horizon or HORIZON,
        flow_factor=flow_factor or 1.0,
        flow_year=flow_year,
        what_if=factors,
        today=today,
        contraction_model=predict,
        sources=sources,
    )


def make_job(
    method: str = "field",
    columns: Collection[str] = (),
    areas: Mapping[str, float] | None = None,
    *,
    scenarios: File | Sequence[Scenario] | None = None,
    model: File | PierModel | None = None,
    confidence: float = 0.95,
    seed: int | None = None,
    estimate_flow: bool = False,
    flow_factor: float | None = None,
    **deciding: Any,
) -> Job:
    """The job for an inventory that has `columns`, and these drainage `areas`. `deciding` goes to `read_decisions`."""
    if model is None or isinstance(model, File):
        model = load_model(method, model)
    if estimate_flow:
        flow_model(model)  # refuses a model that cannot
    check_range("flow factor", flow_factor, *FLOW_FACTORS)
    stresses = with_built_in(scenarios)
    if (largest := max(scenario.discharge for scenario in stresses)) > 1:
        flow_factor = max(largest, flow_factor or 1.0)
    decisions = read_decisions(columns, areas, flow_factor=flow_factor, **deciding)
    job = Job(
        model,
        tuple(scenario.at_the_pier() for scenario in stresses),
        confidence,
        seed,
        decisions,
        estimate_flow,
    )
    if len({scenario.name for scenario in job.all_scenarios}) < len(job.all_scenarios):
        raise InputError("With flood data, the scenario names 100-year and 500-year are taken: rename yours.")
    return job


def checked_rows(
    inventory: Table, method: str, flows: bool, strayed: Flags | bool, first: int = 0
) -> Checked:
    """With a `position` for each usable record, counted on from `first`, and -1 for a rejected one.

    A header that nearly names a column, and a row that may have `strayed` from its bridge, count as damage.
    """
    usable, faults, records = reject_invalid_rows(inventory, method, flows=flows)
    damaged = (
        records["damaged"].to_numpy() | strayed | (not _INFORMATIVE.issuperset(inventory.suspect.values()))
    )
    position = np.where(usable, np.cumsum(usable) - 1 + first, -1)
    return Checked(usable, faults, records.assign(position=position, damaged=damaged))


def warn_of(bridges: Collection[str], message: str) -> None:
    if names := sorted({name or "(no bridge_id)" for name in bridges}):
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
        note(f"{message}: {'; '.join(names[:_NAMES_SHOWN])}{more}.")


def with_side_files_matched(job: Job, records: pd.DataFrame) -> Job:
    """The job, knowing whether its side files name bridges that are not among the inventory's `records`."""
    if not (decisions := job.decisions) or not (decisions.quantiles or decisions.channels):
        return job
    names = records["bridge_id"].dropna().unique() if "bridge_id" in records else np.array([], object)
    places, unread, keys = decisions.quantiles.places, decisions.quantiles.unread, {*name_key(names)}
    if len(keys) > 1 and (named := keys.intersection(unread)):
        raise InputError(
            f"In the flood data, column {unread[min(named)]!r} names a bridge, yet its floods would serve every "
            "bridge. Rename the column bridge_id, or delete it."
        )
    floods = [decisions.quantiles.names[places[key]] for key in places.keys() - keys - {EVERY_BRIDGE}]
    surveyed: list[str] = []
    if decisions.channels:
        at = decisions.channels.sections.find(np.asarray(names, object))
        surveyed = np.delete(decisions.channels.sections.names, at[at >= 0]).tolist()
    for source, unmatched in {"Flood data": floods, "The sections": surveyed}.items():
        warn_of(
            unmatched,
            f"{source} name bridges that are not in the inventory, so no bridge that they omit is cleared",
        )
    return replace(
        job, decisions=replace(decisions, stray_floods=len(floods) > 0, stray_sections=len(surveyed) > 0)
    )
