"""Finding one record among the results, and the whole account of its scour."""

from typing import Any

import numpy as np
import xarray as xr

from ...sites.bridge_columns import ABUTMENT, KINDS
from ...sites.errors import InputError, UsageError
from ..models.pier import PierModel
from ..results.digest import applying, display_of, labels, name_of
from ..results.records import record_figures
from ..results.variables import VARIABLES
from .pier import typical_pier
from .shares import beyond_data, count_debris, explained

_NAMES_SHOWN = 8


def _chosen_records(results: xr.Dataset, bridge: str | None, pier: str | None, row: int | None) -> np.ndarray:
    owner = results["pier_index"].values
    wanted = {"bridge_id": bridge, "pier_id": pier}
    chosen = np.ones(len(owner), bool) if row is None else results["source_row"].values == row
    for name, text in wanted.items():
        if text is not None:
            chosen &= results[name].values[owner] == text.strip()
    piers = np.unique(owner[chosen])
    if len(piers) == 1:
        return np.flatnonzero(chosen)
    if len(faults := results["rejected_reason"].values[results["rejected_source_row"].values == row]):
        raise InputError(f"Row {row} cannot be assessed: {faults[0]}.")
    choices = piers if len(piers) else np.arange(results.sizes["pier"])
    names = "".join(f"\n  {name_of(results, each)}" for each in choices[:_NAMES_SHOWN])
    more = f"\n  and {len(choices) - _NAMES_SHOWN:,} more" if len(choices) > _NAMES_SHOWN else ""
    raise UsageError(
        f"{len(piers) or 'No'} piers match. Choose one with --bridge and --pier, or --row:{names}{more}"
    )


def find_cell(
    results: xr.Dataset, bridge: str | None, pier: str | None, row: int | None, scenario: str | None
) -> tuple[int, int]:
    """The record and scenario with the deepest scour, among those that match and belong to one pier."""
    records, names = _chosen_records(results, bridge, pier, row), labels(results, "scenario")
    scour = applying(results, "scour", records)
    known = [name for name, values in zip(names, scour.T, strict=True) if not np.isnan(values).all()]
    if scenario is not None and scenario not in known:
        raise UsageError(f"This pier has no scenario {scenario!r}. Choose from: {', '.join(known)}.")
    allowed = np.where(np.isin(names, scenario or known), scour, np.nan)
    record, column = np.unravel_index(np.nanargmax(allowed), allowed.shape)
    return int(records[record]), int(column)


def record_explanation(results: xr.Dataset, record: int, scenario: int, model: PierModel) -> dict[str, Any]:
    """In the inventory's units, ready for JSON. `base` plus the `contributions` is `scour`."""
    pier = int(results["pier_index"].values[record])
    if results["kind"].values[pier] == KINDS[ABUTMENT]:
        raise InputError(
            f"{name_of(results, pier)} is an abutment, which has no model. `scourcast sheet` shows its equation."
        )
    count_debris(results, record)
    figures, name = record_figures(results, record), labels(results, "scenario")[scenario]
    cell, typical = figures["scenarios"][name], typical_pier(model)

    def shown(input_name: str) -> float:
        return display_of(results).value(getattr(typical, input_name)[0], VARIABLES[input_name].dimension)

    return {
        "name": name_of(results, pier),
        "source_row": int(results["source_row"].values[record]),
        "scenario": name,
        **{key: figures[key] for key in ("method", "confidence")},
        **{key: cell[key] for key in ("scour", "scour_upper", "in_domain")},
        "hec18": cell["equations"]["hec18"],
        **explained(results, record, scenario, model),
        "inputs": {key: cell.get(key, value) for key, value in figures["inputs"].items()},
        "typical": {key: shown(key) for key in ("width", "velocity", "depth", "d50")},
        "assumed": figures["assumed"],
        "beyond_data": beyond_data(results, record, scenario, model),
        "units": figures["units"],
    }
