"""What a run's decisions rest on, besides the inventory."""

import json
import math
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...scenarios.design_floods import EVERY_BRIDGE, TABULATED, Quantiles
from ...sites.errors import UsageError
from ...sites.quantiles import read_quantiles
from ...sites.risk_columns import RISK_COLUMNS
from ...sites.tables import Source
from ..assumptions import Assumptions, load_assumptions

File = Path | str

LARGEST_BUDGET = 1e13
_NAMES_SHOWN = 5
# All that a cluster's workers need to be sent.
_NBI_COLUMNS = [
    *("state", "structure_number", "search_key", "latitude", "longitude", "scour_code"),
    *("annual_probability", "failure_cost", "assumed", "detour_flag"),
]
# A discharge alone decides nothing, and is often in a table for other reasons.
_DECIDING = {column.name for column in RISK_COLUMNS} - {
    "discharge",
    "energy_slope",
    "bed_elevation",
    "channel_width",
}


@dataclass(frozen=True)
class Decisions:
    assumptions: Assumptions
    quantiles: Quantiles
    nbi: pd.DataFrame | None
    budget: float | None
    contraction_model: Any
    sources: dict[str, Any]  # the names of the files that were read

    @property
    def attributes(self) -> dict[str, Any]:
        """For the dataset. Without flood frequency or consequences, a margin says more than an index does."""
        return {
            "assumptions": json.dumps(self.assumptions),
            "decision_sources": json.dumps(self.sources),
            "ranked_by": "risk" if self.quantiles or self.nbi is not None else "margin",
            **({} if self.budget is None else {"budget": float(self.budget)}),
        }


def _fitted(peaks: Mapping[str, File], units: str | None) -> Quantiles:
    from ...scenarios.frequency import fit_frequency
    from ...sites.peaks import read_peaks

    curves = {}
    for path in dict.fromkeys(peaks.values()):
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always", UserWarning)
            curves[path] = fit_frequency(read_peaks(path, units)).discharge(TABULATED)
        for note in notes:  # a run may have many gauges
            warnings.warn(f"{Path(path).name}: {note.message}", note.category, stacklevel=5)
    return {bridge: np.array([TABULATED, curves[path]]) for bridge, path in peaks.items()}


def read_decisions(
    columns: Collection[str],
    *,
    peaks: File | Mapping[str, File] | None = None,
    quantiles: Source | None = None,
    flood_units: str | None = None,
    nbi: File | None = None,
    budget: float | None = None,
    assumptions: File | Mapping[str, Any] | None = None,
    contraction_model: File | None = None,
) -> Decisions | None:
    """The settings for an inventory with these `columns`, or None if there is nothing to decide from."""
    if budget is not None and not (math.isfinite(budget) and 0 <= budget <= LARGEST_BUDGET):
        raise UsageError(f"The budget must be from 0 to {LARGEST_BUDGET:,.0f} dollars.")
    options = (peaks, quantiles, nbi, budget, assumptions, contraction_model)
    if _DECIDING.isdisjoint(columns) and all(option is None for option in options):
        return None
    stated = load_assumptions(assumptions)
    peaks = {EVERY_BRIDGE: peaks} if isinstance(peaks, File) else peaks or {}
    floods = {} if quantiles is None else read_quantiles(quantiles, flood_units)
    if twice := sorted(set(peaks) & set(floods)):
        raise UsageError(f"{twice[0] or 'Every bridge'} has both peaks and stated quantiles. Give it one.")
    files = {
        "quantiles": quantiles,
        "nbi": nbi,
        "assumptions": assumptions,
        "contraction_model": contraction_model,
    }
    sources: dict[str, Any] = {
        name: Path(path).name for name, path in files.items() if isinstance(path, File)
    }
    if peaks:
        floods |= _fitted(peaks, flood_units)
        sources["peaks"] = {bridge: Path(path).name for bridge, path in peaks.items()}
    bridges = model = None
    if nbi is not None:
        from ..hyrisk import consequences

        bridges = consequences(nbi, stated)[_NBI_COLUMNS]
    if contraction_model is not None:
        from ..workbench.stored import load_model

        model = load_model(contraction_model)
    return Decisions(stated, floods, bridges, budget, model, sources)


def _warn(bridges: Collection[str], message: str) -> None:
    if names := sorted({name or "(no bridge_id)" for name in bridges}):
        more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
        warnings.warn(f"{message}: {'; '.join(names[:_NAMES_SHOWN])}{more}.", stacklevel=4)


def report_unmatched(results: xr.Dataset, decisions: Decisions) -> None:
    """Name the bridges that the flood data or the NBI file did not reach, and flood data that reached none."""
    if not decisions.quantiles and decisions.nbi is None:
        return
    bridges = results["bridge_id"].values
    if decisions.nbi is not None:
        _warn(
            bridges[~results["in_nbi"].values],
            "Not in the NBI file, so item 113 and consequences are unknown",
        )
    if decisions.quantiles:
        named = set(decisions.quantiles) - {EVERY_BRIDGE}
        _warn(named - set(bridges), "Flood data name bridges that are not in the inventory")
        unrated = results["hydraulics"].values == ""
        _warn(
            bridges[unrated],
            "No 100- or 500-year scenario, for want of flood data or a discharge, at piers of",
        )
        if EVERY_BRIDGE in decisions.quantiles and len(shared := set(bridges) - named) > 1:
            _warn(shared, "One flood frequency curve serves all of these bridges, so they must share a river")
