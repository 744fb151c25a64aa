"""The report: what each part of its templates is given."""

import json
import warnings
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from markupsafe import Markup

from ...engine.decisions.plan import plan_table, risk_statement
from ...engine.models.pier import PierModel, load_model
from ...engine.plots import results as plots
from ...engine.plots.elevation import elevation
from ...engine.plots.maps import pier_map
from ...engine.plots.piers import member_spread, why
from ...engine.plots.wording import bound_name
from ...engine.results import digest
from ...engine.results.bridges import ABUTMENTS, bridge_table
from ...engine.results.ranking import rejected_table, urgency_keys, urgency_order
from ...engine.results.records import record_figures
from ...engine.results.summary import summarise
from ...sites.errors import InputError
from ..about import about
from ..pages import render

ASSETS = ("report.css", "report.js")

# How much the page holds. It says where it stops, and which file has the rest.
FIRST = 5
SHEETS = 12
PAGE_ROWS = 25
RANKED_ROWS = 5_000
LISTED_ROWS = 100


def _answer(results: xr.Dataset, order: Any) -> dict[str, Any]:
    counts = summarise(results)
    return {
        "source": results.attrs["source"],
        "method": results.attrs["method"],
        "system": results.attrs["unit_system"],
        "unit": digest.unit_of(results).label,
        "bound": bound_name(results.attrs["confidence"]),
        "counts": counts,
        "first": digest.pier_rows(results, order[:FIRST]),
        "plan": counts.plan,
        "abutments": ABUTMENTS,
    }


def answer_html(results: xr.Dataset, report: str) -> Markup:
    """The first screen alone, with its links leading to the report at the address `report`."""
    return Markup(
        render("answer.html", report=report, **_answer(results, urgency_order(urgency_keys(results))))
    )


def _own_model(results: xr.Dataset, model_dir: Path | str | None) -> tuple[PierModel | None, str]:
    """The model that gave these results, or else why there is no explanation. No other model will do."""
    model = load_model(results.attrs["method"], model_dir)
    if model.fingerprint == results.attrs["model"]:
        return model, ""
    if model_dir is not None:
        raise InputError(
            f"{model_dir} holds model {model.fingerprint}, but model {results.attrs['model']} gave these results."
        )
    reason = (
        f"No explanation is shown: these results came from model {results.attrs['model']}, which is not at hand. "
        "Give its folder with `scourcast report DIR --model FOLDER`, or assess again."
    )
    warnings.warn(reason, stacklevel=4)
    return None, reason


def _sheet(results: xr.Dataset, row: dict[str, Any], model: PierModel | None) -> dict[str, Any]:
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


def _decisions(results: xr.Dataset, order: Any) -> dict[str, Any]:
    if "margin" not in results:
        return {"decided": False, "disagreements": [], "assumptions": {}}
    disagreeing = order[results["disagreement"].values[order] != ""]
    assumptions = json.loads(results.attrs["assumptions"])
    del assumptions["format_version"]
    if "in_nbi" not in results:
        del assumptions["hyrisk"]
    return {
        "decided": True,
        "ranked_by": results.attrs["ranked_by"],
        "disagreements": digest.pier_rows(results, disagreeing[:PAGE_ROWS]),
        "bridges": bridge_table(results).head(PAGE_ROWS).to_dict("records"),
        "risk_statement": risk_statement(results),
        "discharge_unit": digest.unit_of(results, "discharge").label,
        "assumptions": pd.json_normalize(assumptions).to_dict("records")[0],
    }


def report_html(results: xr.Dataset, model_dir: Path | str | None = None) -> str:
    """The report as one page that needs no other file and no network."""
    order = urgency_order(urgency_keys(results))
    answer, rows = _answer(results, order), digest.pier_rows(results, order[:RANKED_ROWS])
    model, unexplained = _own_model(results, model_dir)
    charts = {
        "envelopes": plots.envelopes(results),
        "margins": plots.margins(results) if answer["counts"].foundations else None,
        "comparison": plots.pier_comparison(results),
        "histograms": plots.scenario_histograms(results),
        "boxes": plots.scenario_boxes(results),
        "map": pier_map(results) if answer["counts"].placed else None,
        "budget": plots.risk_against_budget(results) if answer["counts"].treatable else None,
    }
    return render(
        "report.html",
        ASSETS,
        **answer,
        **_decisions(results, order),
        report="",
        rows=rows,
        work=plan_table(results).head(LISTED_ROWS).to_dict("records") if answer["plan"] else [],
        page_rows=PAGE_ROWS,
        charts=charts,
        sheets=[_sheet(results, row, model) for row in rows[:SHEETS]],
        unexplained=unexplained or "This pier is dry, so there is no scour to explain.",
        rejected=rejected_table(results.isel(rejected=slice(LISTED_ROWS))).to_dict("records"),
        faults=results.sizes["rejected"],
        scenarios=json.loads(results.attrs["scenarios"]),
        about=about(results),
    )
