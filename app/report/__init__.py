"""What `scourcast assess` writes for people: the report, the Excel workbook and the GeoJSON layer."""

from pathlib import Path

import numpy as np
import xarray as xr

from ...engine.decisions.plan import plan_table, risk_statement
from ...engine.results.digest import positions, record_table, run_warnings
from ...engine.results.files import output_folder
from ...engine.results.leaders import rank_bridges
from ...engine.results.plain import plain_table
from ...engine.results.ranking import pier_table, rejected_table
from ...engine.results.variables import VARIABLES
from ..about import about
from ..geojson import write_geojson
from ..workbook import write_workbook
from .page import OUTDATED, report_html

REPORT, WORKBOOK, LAYER = "report.html", "piers.xlsx", "piers.geojson"
_ABUTMENTS = (
    "An abutment's figure is a design equation's alone: no measurement has checked it, and it has no bound. "
    "No bridge is cleared until both its abutments are assessed, or are stated to be on rock or protected."
)


def _notes(results: xr.Dataset) -> dict[str, str]:
    notes = {"Out of date": OUTDATED} if results.attrs["format_version"] == 1 else {}
    notes |= {f"Warning {number}": words for number, words in enumerate(run_warnings(results), 1)}
    return notes | about(results) | {"Abutments": _ABUTMENTS}


def write_report(
    results: xr.Dataset, folder: Path | str, model_dir: Path | str | None = None, *, sheet_url: str = ""
) -> None:
    """Write report.html, piers.xlsx and, where piers have coordinates, piers.geojson.

    `model_dir` holds the model that gave `results`, if that was not the shipped one. It serves the explanations.
    A file in the way that scourcast did not write is kept as `.bak`. For `sheet_url`, see `report_html`.
    """
    with output_folder(folder, "assess", [model_dir], update=True) as new:
        write_report_files(results, new, model_dir, sheet_url=sheet_url)


def write_report_files(
    results: xr.Dataset, folder: Path, model_dir: Path | str | None = None, *, sheet_url: str = ""
) -> None:
    """The same, into an empty folder."""
    ranked = rank_bridges(results)
    (folder / REPORT).write_text(
        report_html(results, model_dir, sheet_url, ranked), encoding="utf-8", newline="\n"
    )

    piers = pier_table(results)
    tables, notes = {"Summary": plain_table(results, ranked), "Piers": piers}, _notes(results)
    if "margin" in results:
        tables["Bridges"], notes["Risk"] = ranked.table, risk_statement(results)
    if "budget" in results.attrs:
        tables["Plan"] = plan_table(results)
    tables["Records"] = record_table(results)
    if results.sizes["rejected"]:
        tables["Rejected"] = rejected_table(results)
    for name, variable in VARIABLES.items():
        if name in results and variable.dims[0] == "pier" and variable.tabled:
            notes[variable.column or name] = variable.description
    write_workbook(tables, notes, folder / WORKBOOK)

    longitude, latitude = (values[piers.index] for values in positions(results))
    if np.isfinite(longitude).any():
        write_geojson(piers, longitude, latitude, folder / LAYER)
