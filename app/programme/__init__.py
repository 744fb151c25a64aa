"""What `scourcast screen` writes: the tables, and for people the report, the workbook and a GIS layer."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ...engine.programme import digest
from ...engine.programme.fill_in import TOP_BRIDGES
from ...engine.results.files import Inputs, output_folder, placed_name
from ...engine.results.spreadsheets import write_csv
from ...engine.screening import Screening, pier_table, screen
from . import wording

FORMAT_VERSION = 1  # of screening.json
KIND = "screen"
REPORT, WORKBOOK, LAYER, RECORD = "screening.html", "screening.xlsx", "bridges.geojson", "screening.json"
ASSETS = ("report.css", "programme.css", "map.js", "ranking.js")
SHEET_ROWS = 100_000  # twice the largest state
_NAMES = ["rank", "state", "structure_number", "carries", "crosses", "scour_code"]
_MAPPED = [*_NAMES, "expected_annual_loss", "assumed_share", "critical_chance", "next_step", "funded"]


def _tables(screening: Screening, top: int, system: str) -> dict[str, pd.DataFrame]:
    tables = {"bridges.csv": screening.bridges}
    if screening.plan is not None:
        tables["plan.csv"] = screening.plan
    tables["closed.csv"] = digest.closed_bridges(screening)
    tables["piers_to_fill.csv"] = pier_table(screening.bridges, top, system)
    if len(screening.rejected):
        tables["rejected.csv"] = screening.rejected
    return tables


def _write_workbook(screening: Screening, figures: Mapping[str, Any], path: Path) -> None:
    from ..workbook import write_workbook

    reasons = ["chance_reasons", "risk_examined", "next_step", "funded", "assumed_share", "county", "owner"]
    sheets = {
        "Plan": screening.plan,
        "Bridges": screening.bridges,
        "To evaluate": digest.to_evaluate(screening)[[*_NAMES, "critical_chance", *reasons]],
        "Look critical": digest.to_re_evaluate(screening)[[*_NAMES, "likeness", *reasons]],
        "Failed or closed": digest.closed_bridges(screening),
        "Rejected": screening.rejected,
    }
    filled = {name: rows for name, rows in sheets.items() if rows is not None and len(rows)}
    notes = {
        "Source": screening.source,
        "Summary": "\n".join([f"{figures['headline']}.", *figures["statements"]]),
    }
    if any(len(rows) > SHEET_ROWS for rows in filled.values()):
        notes["Cut short"] = f"A sheet holds its first {SHEET_ROWS:,} rows. The CSV files have them all."
    write_workbook(
        {name: rows.head(SHEET_ROWS) for name, rows in filled.items()}, notes | wording.COLUMN_NOTES, path
    )


def write_screening(
    screening: Screening,
    folder: Path | str,
    *,
    top: int = TOP_BRIDGES,
    system: str = "us",
    report: bool = True,
    inputs: Inputs = (),
) -> dict[str, Any]:
    """Write a screening's files, and return its summary. `files` there gives the name that each one got."""
    figures, tables, bridges = (
        digest.summary(screening, top),
        _tables(screening, top, system),
        screening.bridges,
    )
    mapped = report and bridges["latitude"].notna().any()
    names = [*[REPORT, WORKBOOK] * report, *tables, *[LAYER] * bool(mapped), RECORD]
    figures |= {
        "headline": wording.headline(figures),
        "statements": wording.statements(figures),
        "files": {name: placed_name(folder, KIND, name) for name in names},
    }
    used = {
        name: screening.assumptions[name]
        for name in ("hyrisk", "programme", "plan", "measures", "investigations")
    }
    record = {
        "format_version": FORMAT_VERSION,
        **figures,
        "hyrisk": used.pop("hyrisk"),
        "plan_assumptions": used,
    }
    with output_folder(folder, KIND, inputs) as new:
        for name, table in tables.items():
            write_csv(table, new / name)
        (new / RECORD).write_text(json.dumps(record, indent=2), encoding="utf-8")
        if report:
            from .page import report_html

            (new / REPORT).write_text(report_html(screening, figures, system), encoding="utf-8", newline="\n")
            _write_workbook(screening, figures, new / WORKBOOK)
        if mapped:
            from ..geojson import write_geojson

            write_geojson(
                bridges[_MAPPED], bridges["longitude"].to_numpy(), bridges["latitude"].to_numpy(), new / LAYER
            )
    return figures


def screen_to_folder(
    source: Path | str,
    folder: Path | str,
    *,
    budget: float | None = None,
    owners: Iterable[str | int] | str = (),
    assumptions: Path | str | None = None,
    top: int = TOP_BRIDGES,
    system: str = "us",
    report: bool = True,
) -> dict[str, Any]:
    """`screen`, then `write_screening`."""
    screening = screen(source, owners=owners, budget=budget, assumptions=assumptions)
    return write_screening(
        screening, folder, top=top, system=system, report=report, inputs=[source, assumptions]
    )
