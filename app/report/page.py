"""The report: what each part of its templates is given."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from markupsafe import Markup

from ...engine.decisions.plan import plan_table, risk_statement
from ...engine.decisions.status import STATUSES, urgency
from ...engine.evaluation.bridges import Evaluator, why_no_sheets
from ...engine.evaluation.cases import Mismatch
from ...engine.plots import results as plots
from ...engine.plots.maps import place_map
from ...engine.plots.svg import Chart
from ...engine.results import digest
from ...engine.results.leaders import Ranked, bridge_names, bridge_places, bridge_rows, rank_bridges
from ...engine.results.ranking import rejected_table
from ...engine.results.summary import summarise
from ...engine.wording import bound_name
from ..about import about
from ..pages import render
from ..sheet import sheet_bodies
from .appendix import appendix

ASSETS = ("report.css", "sheet.css", "report.js")
OUTDATED = (
    "These results are from an earlier scourcast, and their statuses predate today's rules: abutments were not "
    "assessed, and a pier that is shown as clear may not be cleared now. Assess the inventory again."
)

# How much the page holds. It says where it stops, and which file has the rest.
FIRST = 5
SHEETS, SHEET_FOUNDATIONS = 12, 120
PAGE_ROWS = 25
BRIDGE_ROWS = 2_000
RANKED_ROWS = 5_000
LISTED_ROWS = 100
INDEX_BYTES, INDEX_LETTERS = 4_000_000, 80  # of the list in which any bridge is found, and of a name in it


def _answer(results: xr.Dataset, ranked: Ranked, bridges: int, piers: int) -> dict[str, Any]:
    counts = summarise(results)
    return {
        "source": results.attrs["source"],
        "method": results.attrs["method"],
        "outdated": OUTDATED if results.attrs["format_version"] == 1 else "",
        "flow_factor": results.attrs.get("flow_factor", 1),
        "system": results.attrs["unit_system"],
        "unit": digest.display_of(results).label(),
        "bound": bound_name(results.attrs["confidence"]),
        "counts": counts,
        "first": FIRST,
        "bridges": bridge_rows(results, ranked, bridges),
        "rows": digest.pier_rows(results, np.argsort(ranked.rank)[:piers]),
        "plan": counts.plan,
    }


def answer_html(results: xr.Dataset, report: str) -> Markup:
    """The first screen alone, with its links leading to the report at the address `report`."""
    return Markup(
        render("answer.html", report=report, **_answer(results, rank_bridges(results), FIRST, FIRST))
    )


def _sheets(results: xr.Dataset, ranked: Ranked) -> dict[str, Any]:
    """Those of the first bridges, or else why there are none."""
    if reason := why_no_sheets(results):
        return {"sheets": [], "no_sheets": reason}
    sizes = np.bincount(ranked.row, minlength=len(ranked.table))[:SHEETS]
    held = np.count_nonzero(np.cumsum(sizes) <= SHEET_FOUNDATIONS)
    try:
        bodies = list(sheet_bodies(results, Evaluator(results, ranked).evaluate(range(1, held + 1))))
    except Mismatch as error:
        return {"sheets": [], "no_sheets": str(error)}
    return {"sheets": bodies, "no_sheets": ""}


def _index(names: list[str], statuses: Any) -> dict[str, Any]:
    """A line for each bridge, in order of rank: its status as a digit, then its name."""
    lines = [
        f"{status}{' '.join(name[:INDEX_LETTERS].split())}"
        for status, name in zip(urgency(statuses).tolist(), names, strict=True)
    ]
    text = Markup.escape("\n".join(lines)).encode()
    if len(text) > INDEX_BYTES:
        text = text[: text.rindex(b"\n", 0, INDEX_BYTES)]
    return {"index": Markup(text.decode()), "indexed": text.count(b"\n") + 1, "statuses": STATUSES}


def _map(results: xr.Dataset, ranked: Ranked, names: list[str]) -> tuple[Chart | None, int]:
    """Also the number of bridges that it cannot place."""
    longitude, latitude = bridge_places(results, ranked)
    if (unplaced := int(np.isnan(longitude + latitude).sum())) == len(names):
        return None, unplaced
    links = [f"#bridge-{rank}" for rank in range(1, len(names) + 1)]
    style = {"system": results.attrs["unit_system"], "description": "Map of the bridges by status"}
    return place_map(longitude, latitude, names, ranked.table["status"].tolist(), links, **style), unplaced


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
        "risk_statement": risk_statement(results),
        "discharge_unit": digest.display_of(results).label("discharge"),
        "assumptions": pd.json_normalize(assumptions).to_dict("records")[0],
    }


def report_html(
    results: xr.Dataset,
    model_dir: Path | str | None = None,
    sheet_url: str = "",
    ranked: Ranked | None = None,
) -> str:
    """The report as one page that needs no other file and no network.

    Where a server gives it out, `sheet_url` followed by a bridge's rank is the address of that bridge's sheet.
    """
    ranked = ranked or rank_bridges(results)
    answer, names = _answer(results, ranked, BRIDGE_ROWS, RANKED_ROWS), bridge_names(results, ranked)
    counts, (places, unplaced) = answer["counts"], _map(results, ranked, names)
    charts = {
        "envelopes": plots.envelopes(results),
        "margins": plots.margins(results) if counts.foundations else None,
        "comparison": plots.pier_comparison(results),
        "histograms": plots.scenario_histograms(results),
        "boxes": plots.scenario_boxes(results),
        "map": places,
        "budget": plots.risk_against_budget(results) if counts.treatable else None,
    }
    return render(
        "report.html",
        ASSETS,
        **answer,
        **_decisions(results, np.argsort(ranked.rank)),
        **_sheets(results, ranked),
        **_index(names, ranked.table["status"].to_numpy(object)),
        **appendix(results, answer["rows"], model_dir),
        report="",
        sheet_url=sheet_url,
        warnings=digest.run_warnings(results),
        unplaced=unplaced,
        work=plan_table(results).head(LISTED_ROWS).to_dict("records") if answer["plan"] else [],
        page_rows=PAGE_ROWS,
        charts=charts,
        rejected=rejected_table(results.isel(rejected=slice(LISTED_ROWS))).to_dict("records"),
        faults=results.sizes["rejected"],
        scenarios=json.loads(results.attrs["scenarios"]),
        about=about(results),
    )
