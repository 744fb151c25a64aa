"""The watch page: who must act, and each bridge's hydrograph against its triggers."""

import math
from typing import Any

from ...engine.watch import Action, Watch
from ...engine.watch.charts import bridge_chart
from ...engine.watch.rules import when
from ...engine.wording import count, figure
from ...sites.display import Display
from ..pages import render

ASSETS = ("watch.css", "watch.js")
_CARDS = 300  # bridges shown in full; the others that need action get a line each
_NORMAL_LINES = 2000
_PROBLEMS_SHOWN = 10


def headline(found: Watch) -> str:
    close, inspect, silent, normal = found.counts.values()
    parts = [
        f"Close {count(close, 'bridge')}." * bool(close),
        f"Inspect {f'{inspect:,} more' if close else count(inspect, 'bridge')}." * bool(inspect),
        f"No data for {count(silent, 'bridge')}." * bool(silent),
    ]
    return " ".join(filter(None, parts)) or f"No action: {count(normal, 'bridge')} normal."


def _time(moment: float) -> str:
    return "" if math.isnan(moment) else when(moment)


def _card(found: Watch, row: dict[str, Any]) -> dict[str, Any]:
    display = Display(found.unit_system)

    def level(name: str, discharge: str, stage: str, time: float = math.nan) -> dict[str, str]:
        return {
            "name": name,
            "discharge": figure(display.value(row[discharge], "discharge")),
            "stage": figure(display.value(row[stage]), 2),
            "time": _time(time),
        }

    levels = [
        level("Last reading", "discharge", "stage", row["reading_time"]),
        level("Forecast crest", "crest", "crest_stage", row["crest_time"]),
        level("Inspect at", "inspect_discharge", "inspect_stage"),
        level("Trigger", "trigger_discharge", "trigger_stage"),
    ]
    known = not math.isnan(row["trigger_elevation"])
    elevation = f"{figure(display.value(row['trigger_elevation']), 2)} {display.label()}" * known
    return row | {"levels": levels, "elevation": elevation, "chart": bridge_chart(found, row)}


def watch_page(found: Watch, every: float | None = None) -> str:
    """A self-contained page. With `every` (seconds), it reloads itself."""
    bridges, counts = found.bridges, found.counts
    cards = [_card(found, row) for row in bridges[:_CARDS].to_dict("records")]
    rest = bridges[_CARDS : _CARDS + _NORMAL_LINES + len(bridges) - counts[Action.NORMAL.words]]
    sections = [
        {
            "action": action,
            "total": total,
            "cards": [card for card in cards if card["action"] == action],
            "lines": rest.loc[rest["action"] == action, ["bridge_id", "reason"]].to_numpy(object).tolist(),
        }
        for action, total in counts.items()
        if total
    ]
    return render(
        "watch.html",
        ASSETS,
        headline=headline(found),
        counts=counts,
        sections=sections,
        found=found,
        time=when(found.time),
        newest=_time(bridges["reading_time"].max()),
        problems=found.problems[:_PROBLEMS_SHOWN],
        every=every or 0,
        flow=Display(found.unit_system).label("discharge"),
        length=Display(found.unit_system).label(),
    )
