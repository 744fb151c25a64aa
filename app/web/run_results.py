"""What is drawn afresh from a run's stored results, so that an earlier release's run suits this one's page."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import xarray as xr

from ...engine.evaluation.bridges import why_no_sheets
from ...engine.results.bridges import bridge_table
from ...engine.results.dataset import open_results
from ..report.page import answer_html

MOST_SUGGESTED = 5_000  # bridges' names; any other can be typed


@lru_cache(maxsize=1)
def stored_results(folder: Path) -> xr.Dataset:
    with open_results(folder) as results:
        return results.load()


@lru_cache(maxsize=16)
def first_screen(folder: Path, report: str) -> dict[str, Any]:
    results = stored_results(folder)
    no_sheets = why_no_sheets(results)
    bridges = (
        []
        if no_sheets
        else bridge_table(results)[["bridge_id", "status"]].head(MOST_SUGGESTED).to_numpy().tolist()
    )
    return {
        "answer": answer_html(results, report),
        "ignored": json.loads(results.attrs["ignored_columns"]),
        "no_sheets": no_sheets,
        "bridges": bridges,
    }
