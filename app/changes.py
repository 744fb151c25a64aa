"""The files and the words of `scourcast compare`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..engine.decisions.probability import RAREST
from ..engine.results.changes import SIDES, Comparison, compare
from ..engine.results.dataset import open_results, stored_results
from ..engine.results.files import output_folder, placed_name
from ..engine.results.spreadsheets import write_csv
from ..engine.wording import chance, count, dollars, figure, rounded
from ..sites.display import Display
from .pages import render

CHANGES, FOUNDATIONS, PAGE = "changes.csv", "foundations.csv", "changes.html"
_ON_PAGE = 500


class Shown(NamedTuple):
    """A table in words. A cell reads "before -> after" where the two differ."""

    headers: list[str]
    rows: list[list[str]]
    more: int  # rows left out


def _flood(years: float) -> str:
    return f"over {RAREST:,.0f}" if years >= RAREST else figure(years, 0 if years >= 10 else 1)


def _shown(
    table: pd.DataFrame, names: dict[str, str], columns: dict[str, Any], most: int, arrow: str
) -> Shown:
    def cell(row: dict[Any, Any], name: str, word: Callable[[Any], str]) -> str:
        was, now = (
            "-" if pd.isna(v) or v == "" else word(v) for v in (row[f"{name}_{side}"] for side in SIDES)
        )
        return (
            now if was == now else f" {arrow} ".join("none" if text == "-" else text for text in (was, now))
        )

    rows = table.head(most).to_dict("records")
    cells = {header: [row[name] or "-" for row in rows] for header, name in names.items()}
    cells |= {header: [cell(row, *column) for row in rows] for header, column in columns.items()}
    cells = {header: texts for header, texts in cells.items() if set(texts) != {"-"}}
    return Shown(
        list(cells), [list(row) for row in zip(*cells.values(), strict=True)], len(table) - len(rows)
    )


def _margin(found: Comparison, name: str) -> dict[str, Any]:
    display = Display(found.units)
    column = display.header(name, "length"), lambda value: rounded(value, found.units)
    return {f"Margin ({display.label()})": column}


def bridges_shown(found: Comparison, most: int, arrow: str = "->", *, whole: bool = False) -> Shown:
    columns = {
        "Status": ("status", str),
        **_margin(found, "least_margin"),
        "Critical at (years)": ("critical_return_period", _flood),
        **({"Chance in its life": ("lifetime_probability", chance)} if whole else {}),
        "Loss a year": ("expected_annual_loss", dollars),
        "Plan": ("plan", str),
    }
    return _shown(found.bridges, {"Bridge": "bridge_id", "Change": "change"}, columns, most, arrow)


def _foundations_shown(found: Comparison) -> Shown:
    columns = {
        "Status": ("status", str),
        **_margin(found, "governing_margin"),
        "Advised": ("measure", str),
        "Funded": ("plan", str),
    }
    return _shown(found.foundations, {"Bridge": "bridge_id", "Foundation": "pier_id"}, columns, _ON_PAGE, "→")


def headline(found: Comparison) -> str:
    counts = ", ".join(f"{number:,} {change}" for change, number in found.counts.items() if number)
    return f"{count(len(found.bridges), 'bridge')}: {counts}"


def overall(found: Comparison) -> list[list[str]]:
    """The totals, then the settings that differ: each name, before and after."""
    totals = {
        name: ["-" if pd.isna(value) else figure(value, 0) for value in pair]
        for name, pair in found.totals.items()
        if any(map(pd.notna, pair))
    }
    settings = {
        name.replace("_", " "): [
            f"{value:,.12g}" if isinstance(value, float) else str(value) for value in pair
        ]
        for name, pair in found.settings.items()
    }
    return [[name.capitalize(), *pair] for name, pair in (totals | settings).items()]


def write_changes(
    before: Path, after: Path, folder: Path, units: str | None = None
) -> tuple[Comparison, list[str]]:
    """Compare two stored results into `folder`. Also returns the names of the files written."""
    stored = [stored_results(path) for path in (before, after)]
    found = compare(open_results(stored[0]), open_results(stored[1]), units)
    page = render(
        "changes.html",
        ["changes.css"],
        runs=[path.resolve().parent.name for path in stored],
        headline=headline(found),
        notes=found.notes,
        overall=overall(found),
        bridges=bridges_shown(found, _ON_PAGE, "→", whole=True),
        foundations=_foundations_shown(found),
    )
    with output_folder(folder, "compare", stored) as new:
        write_csv(found.bridges, new / CHANGES)
        write_csv(found.foundations, new / FOUNDATIONS)
        (new / PAGE).write_text(page, encoding="utf-8")
    return found, [placed_name(folder, "compare", name) for name in (CHANGES, FOUNDATIONS, PAGE)]
