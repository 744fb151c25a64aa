"""The flood watch's files: its table, and a page that reads on a phone."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

from ...engine.results.files import Inputs, output_folder
from ...engine.results.spreadsheets import write_csv
from ...engine.watch import Watch, inventory_triggers, watch
from ...engine.watch.rules import when
from ...engine.watch.state import STATE_FILE
from ...sites.gauges.files import Named
from ...sites.tables import Source, Table
from .page import ASSETS, headline, watch_page

__all__ = ["ASSETS", "summary", "watch_page", "watch_to_folder", "write_watch"]


def write_watch(found: Watch, folder: Path, inputs: Inputs = (), every: float | None = None) -> None:
    """Write watch.csv and watch.html. With `every` (seconds), the page reloads itself."""
    inputs = list(inputs)
    # One after the other, so that a spreadsheet that has the table locked cannot hold up the page.
    with output_folder(folder, "watch", inputs, update=True) as draft:
        (draft / "watch.html").write_text(watch_page(found, every), encoding="utf-8")
    with output_folder(folder, "watch", inputs, update=True) as draft:
        write_csv(found.table(), draft / "watch.csv")


def summary(found: Watch, folder: Path) -> dict[str, Any]:
    """What `watch --json` prints, less the bridges."""
    return {
        "time": when(found.time),
        "headline": headline(found),
        "counts": found.counts,
        "problems": found.problems,
        "folder": str(folder),
        "files": ["watch.csv", "watch.html"],
    }


def watch_to_folder(
    inventory: Table | Source,
    gauges: Source,
    readings: Iterable[Named],
    folder: Path,
    *,
    at: str | datetime | None = None,
    units: str | None = None,
    dates: str | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """One pass from files, written to `folder`. `settings` go to `assess`. Returns the summary."""
    triggers = inventory_triggers(inventory, **settings)
    found = watch(triggers, gauges, readings, at=at, state=folder / STATE_FILE, units=units, dates=dates)
    write_watch(found, folder)
    return summary(found, folder)
