"""The report's appendix: what the model makes of the most urgent piers. An abutment has no model."""

from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from ...engine.models.pier import PierModel, load_model
from ...engine.plots.elevation import elevation
from ...engine.plots.piers import member_spread, why
from ...engine.results import digest
from ...engine.results.records import record_figures
from ...sites.bridge_columns import KINDS, PIER
from ...sites.errors import InputError
from ...sites.notes import note

PIERS = 12


def _own_model(results: xr.Dataset, model_dir: Path | str | None) -> tuple[PierModel | None, str]:
    """The model that gave these results, or else why there is no explanation. No other model will do."""
    model = load_model(results.attrs["method"], model_dir)
    if model.estimates_as(results.attrs["model"]):
        return model, ""
    if model_dir is not None:
        raise InputError(
            f"{model_dir} holds model {model.fingerprint}, but model {results.attrs['model']} gave these results."
        )
    reason = (
        f"No explanation is shown: these results came from model {results.attrs['model']}, which is not at hand. "
        "Give its folder with `scourcast report DIR --model FOLDER`, or assess again."
    )
    note(reason)
    return None, reason


def _pier(results: xr.Dataset, row: dict[str, Any], model: PierModel | None) -> dict[str, Any]:
    pier = row["pier"]
    at = digest.governing_cell(results, pier)[0]
    record = record_figures(results, at)
    cells = dict(compress(record["scenarios"].items(), np.isfinite(digest.applying(results, "scour", at))))
    if "basis_row" in row:
        basis = record_figures(results, digest.record_at(results, row["basis_row"]))["scenarios"]
        scenario = digest.shown(results, "basis_scenario", pier)
        if row["basis_row"] != row["governing_row"]:
            cells[f"{scenario}, row {row['basis_row']}"] = basis[scenario]
        row = row | {"basis_scenario": scenario}
    return {
        "row": row,
        "record": record,
        "records": np.count_nonzero(results["pier_index"].values == pier),
        "cells": cells.items(),
        "nbi_assumed": digest.shown(results, "nbi_assumed", pier) if "nbi_assumed" in results else "",
        "elevation": elevation(results, pier),
        "spread": member_spread(results, pier),
        "why": why(results, pier, model=model) if model and row["stressed"] else None,
    }


def appendix(results: xr.Dataset, rows: list[dict[str, Any]], model_dir: Path | str | None) -> dict[str, Any]:
    """`rows` are the foundations, most urgent first."""
    model, unexplained = _own_model(results, model_dir)
    piers = [(rank, row) for rank, row in enumerate(rows, 1) if row["kind"] == KINDS[PIER]][:PIERS]
    return {
        "appendix": {rank: _pier(results, row, model) for rank, row in piers},
        "unexplained": unexplained or "This pier is dry, so there is no scour to explain.",
    }
