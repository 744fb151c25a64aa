"""One action for each bridge, from its gauges, its trigger and what earlier passes saw."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .crossings import HIDDEN, PASSED, Event, Finding, Levels, findings
from .faults import OTHER_DATUM
from .rivers import River, Track
from .rules import HOUR, Action, Rules, when

NO_GAUGE = "No gauge: add the bridge to the gauge table."
NO_TRIGGER = (
    "No flood is known for this bridge. Give the inventory a discharge, or add --quantiles, "
    "or put close_discharge or close_stage in the gauge table."
)
_ELSEWHERE = "gauge_datum is for a gauge at the bridge, and its area_ratio puts it elsewhere. Add its rating"
_FAR_BELOW = "its stage is far below the trigger's, so the two may not share a datum"
_RECENT = 7 * 24 * HOUR  # a gap this recent is mentioned, even where it changes no action


class GaugeCheck(NamedTuple):
    """What one row of the gauge table says about its bridge."""

    finding: Finding
    no_data: str  # why it cannot show that the bridge is safe, or ""
    forecast_only: bool = False  # then another of the bridge's gauges may show it
    notes: str = ""
    share: float = math.nan  # of the trigger: the higher of the flow now and the forecast


class Verdict(NamedTuple):
    action: Action
    due: float
    reason: str
    link: int  # the row of the gauge table that governs
    events: tuple[Event, ...]  # new in this pass


def _gap_note(track: Track, now: float, rules: Rules) -> str:
    if len(track.blind) and now - track.blind[-1] <= _RECENT:
        return "A gap in the flow record hides the crest: the stage passed every stage that has a flow."
    gaps = np.flatnonzero(np.diff(track.time) > rules.gap_hours * HOUR)
    if len(gaps) and now - (end := track.time[gaps[-1] + 1]) <= _RECENT:
        return f"The readings have a gap from {when(track.time[gaps[-1]])} to {when(end)}."
    return ""


def _why_no_data(river: River, by_flow: bool, by_stage: bool, stated_stage: bool) -> str:
    """Every trigger must be checked, except that a gauge with no flows at all may be judged by its stage."""
    flow, stage = river.flow, river.stage
    if river.fault:
        return river.fault
    if by_flow and flow.absent and not stage.absent and not by_stage:
        return "it gives stage alone. Add its rating, or put close_stage or gauge_datum in the gauge table"
    if not (by_stage or len(flow.ahead)) and stage.ahead.max(initial=-np.inf) > stage.value[-1:].max(
        initial=-np.inf
    ):
        return "it is forecast to rise, but as stage alone. Add its rating, or put close_stage in the gauge table"
    if by_flow and not (flow.absent and by_stage):
        return flow.no_data or (stage.no_data and f"for close_stage, {stage.no_data}") * stated_stage
    return stage.no_data


def check_gauge(
    gauge: str, river: River, links: Mapping[str, Any], now: float, rules: Rules
) -> list[GaugeCheck]:
    """`links` holds the columns of the gauge table's rows for this gauge, with their bridges' triggers."""
    flow, stage = river.flow, river.stage
    close, close_stage = links["close"] / links["factor"], links["stage_trigger"]
    by_flow = findings(flow, Levels(rules.inspect_share * close, close, links["inspected"]), now, rules)
    by_stage = [Finding()] * len(close)
    if not np.isnan(close_stage).all():
        levels = Levels(close_stage - rules.inspect_below_m, close_stage, links["inspected"])
        by_stage = findings(stage, levels, now, rules)
    highest = max(flow.value[-1:].max(initial=0), flow.ahead.max(initial=0))
    forecast_only = not river.fault and flow.absent and stage.absent and (flow.ahead_time > now).any()
    notes = _gap_note(stage if flow.absent else flow, now, rules)
    # Where a stage is all that is known, it must be one that can be set against the trigger's.
    far = close_stage > stage.value[-1:].max(initial=-np.inf) + OTHER_DATUM
    unfit = np.where(far, _FAR_BELOW, np.where(links["stage_holds"], "", _ELSEWHERE))
    unfit[~(flow.absent | np.isnan(close) | ~np.isnan(links["close_stage"])) | np.isnan(close_stage)] = ""
    checks = []
    kinds = (
        ~np.isnan(close),
        ~np.isnan(close_stage),
        ~np.isnan(links["close_stage"]),
        links["fault"],
        close,
        unfit,
    )
    for first, second, has_flow, has_stage, stated, fault, trigger, misfit in zip(
        by_flow, by_stage, *(column.tolist() for column in kinds), strict=True
    ):
        no_data = fault or _why_no_data(river, has_flow, has_stage, stated) or misfit
        if forecast_only and not fault:
            no_data = "a forecast, but no readings"
        no_data = no_data and f"Gauge {gauge}: {no_data}."
        finding = (
            first if second == Finding() else min(first, second)._replace(events=first.events + second.events)
        )
        alone = "Judged by stage alone. " * (not no_data and has_flow and flow.absent)
        checks.append(
            GaugeCheck(
                finding,
                no_data if has_flow or has_stage or fault else NO_TRIGGER,
                bool(forecast_only and not fault),
                (alone + notes).strip(),
                highest / trigger if trigger else math.inf,
            )
        )
    return checks


def until_inspected(events: Sequence[Event]) -> Finding:
    """What a bridge's events call for until it is inspected."""
    if passed := [event.first for event in events if event.kind == PASSED]:
        words = (
            f"It passed its trigger at {when(min(passed))}: keep it closed until an inspection is recorded."
        )
        return Finding(Action.CLOSE, min(passed), words)
    if hidden := [event.first for event in events if event.kind == HIDDEN]:
        words = f"A gap in the readings from {when(min(hidden))} may hide a crest above the trigger."
        return Finding(Action.INSPECT, math.inf, f"{words} It stays listed until an inspection is recorded.")
    return Finding()


def decide(
    rows: Sequence[int], checks: Sequence[GaugeCheck], earlier: Sequence[Event], reached: bool
) -> Verdict:
    """The worst of what a bridge's `rows` say. A trigger that is `reached` at no flow needs no gauge."""
    link = rows[0]
    if len(rows) > 1:
        link = min(
            rows, key=lambda row: (*checks[row].finding[:2], bool(checks[row].no_data), -checks[row].share)
        )
    own = [checks[row] for row in rows]
    found = checks[link].finding
    if reached:
        found = Finding(Action.CLOSE, -math.inf, "A foundation is at its scour limit even at low flow.")
    events = () if reached else tuple(event for item in own for event in item.finding.events)
    listed = until_inspected([*earlier, *events])
    checked = any(not item.no_data for item in own)
    no_data_reasons = [item.no_data for item in own if item.no_data and not (checked and item.forecast_only)]
    action = min(found.action, listed.action, Action.NO_DATA if no_data_reasons else Action.NORMAL)
    reasons = [item.reason for item in (found, listed) if item.action == action]
    if action == Action.NORMAL:
        reasons = ["The river is below the level for inspection."]
    words = dict.fromkeys([*reasons, *no_data_reasons, *(item.notes for item in own)])
    return Verdict(action, min(found.due, listed.due), " ".join(filter(None, words)), link, events)


def check_gauges(
    links: pd.DataFrame, rivers: Mapping[str, River], now: float, rules: Rules
) -> list[GaugeCheck]:
    """What each row of `links` says."""
    columns = {name: values.to_numpy() for name, values in links.items()}
    checks = [
        GaugeCheck(Finding(), f"{fault[:1].upper()}{fault[1:]}." if fault else NO_GAUGE)
        for fault in columns["fault"]
    ]
    for gauge, rows in links.groupby("gauge", sort=False).indices.items():
        if gauge:
            chosen = {name: values[rows] for name, values in columns.items()}
            for row, item in zip(
                rows.tolist(), check_gauge(gauge, rivers[gauge], chosen, now, rules), strict=True
            ):
                checks[row] = item
    return checks
