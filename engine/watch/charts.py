"""The chart of one bridge of a watch."""

import math
from collections.abc import Mapping
from typing import Any

from ...sites.display import Display
from ..plots.svg import Chart
from ..plots.watch import Line, hydrograph_chart
from .passes import Watch
from .rules import HOUR


def bridge_chart(found: Watch, row: Mapping[str, Any]) -> Chart | None:
    """Discharge for a row of `found.bridges`, or stage where only that can be set against a trigger."""
    if (river := found.rivers.get(row["gauge"])) is None:
        return None
    flows = len(river.flow.time) + len(river.flow.ahead)
    by_flow = flows and (math.isnan(row["trigger_stage"]) or not math.isnan(row["trigger_discharge"]))
    name, track, factor = ("discharge", river.flow, row["factor"]) if by_flow else ("stage", river.stage, 1)
    display, dimension = Display(found.unit_system), "discharge" if by_flow else "length"
    return hydrograph_chart(
        Line(track.time, display.value(track.value * factor, dimension)),
        Line(track.ahead_time, display.value(track.ahead * factor, dimension)),
        display.value(row[f"inspect_{name}"], dimension),
        display.value(row[f"trigger_{name}"], dimension),
        found.time,
        f"{name.capitalize()} ({display.label(dimension)})",
        found.rules.gap_hours * HOUR,
    )
