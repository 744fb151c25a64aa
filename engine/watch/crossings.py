"""One track of a river against the triggers of the bridges that it serves."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ...sites.conditions import Floats
from .rivers import Track
from .rules import HOUR, Action, Rules, when

PASSED, HIDDEN = "passed", "hidden"
_CELLS = 2_000_000  # bridges times readings, at once


class Event(NamedTuple):
    """What keeps a bridge listed until it is inspected: its trigger was PASSED, or a crest near it was HIDDEN."""

    kind: str
    first: float
    last: float


class Finding(NamedTuple):
    action: Action = Action.NORMAL
    due: float = math.inf  # when the trigger is passed
    reason: str = ""
    events: tuple[Event, ...] = ()


class Levels(NamedTuple):
    """For each bridge, in the track's own terms. A level is NaN where the bridge has none."""

    inspect: Floats
    close: Floats
    inspected: Floats  # the time of the last inspection


def _span(times: Floats, holds: Any) -> tuple[Floats, Floats]:
    """The first and last time at which each row holds, or NaN."""
    if not len(times):
        return np.full(len(holds), np.nan), np.full(len(holds), np.nan)
    ever = np.where(holds.any(axis=1), 0, np.nan)
    return times[holds.argmax(axis=1)] + ever, times[::-1][holds[:, ::-1].argmax(axis=1)] + ever


def _forecast_due(track: Track, levels: Levels, now: float) -> tuple[Floats, Any]:
    """When the forecast reaches each closing level (infinity if never), and whether it reaches `inspect`."""
    due = np.full(len(levels.close), np.inf)
    if not len(track.ahead):
        return due, np.zeros(len(due), bool)
    counts = track.ahead_time > np.minimum(levels.inspected, now)[:, None]
    over = counts & (track.ahead >= levels.close[:, None])
    rows = np.flatnonzero(over.any(axis=1))
    at = over[rows].argmax(axis=1)
    # The river runs from the last reading to the forecast's first point. With no reading, it may be there now.
    start = (track.time[-1], track.value[-1]) if len(track.time) else (now, -np.inf)
    times, values = (
        np.append(min(start[0], track.ahead_time[0]), track.ahead_time),
        np.append(start[1], track.ahead),
    )
    with np.errstate(all="ignore"):
        share = np.nan_to_num((levels.close[rows] - values[at]) / (values[at + 1] - values[at]), nan=1.0)
    due[rows] = times[at] + np.clip(share, 0, 1) * (times[at + 1] - times[at])
    return due, (counts & (track.ahead >= levels.inspect[:, None])).any(axis=1)


def _rise(track: Track, rules: Rules) -> Floats:
    """How much the river had risen, at each reading, in the `rise_hours` before it."""
    if not len(track.time):
        return track.value
    return np.maximum(
        track.value - np.interp(track.time - rules.rise_hours * HOUR, track.time, track.value), 0
    )


def _hidden(track: Track, levels: Levels, rules: Rules) -> tuple[Floats, Floats]:
    """When a crest may have gone unmeasured: in a gap beside high water, or above the top of the rating."""
    gaps = np.flatnonzero(np.diff(track.time) > rules.gap_hours * HOUR)
    blind = np.searchsorted(track.time, track.blind)
    starts, ends = np.append(gaps, blind), np.append(gaps + 1, blind)
    order = np.argsort(starts, kind="stable")
    starts, ends = starts[order], ends[order]
    # An inspection during a gap answers for the high water before it.
    high = [
        (track.value[edge] >= levels.inspect[:, None]) & (track.time[edge] > levels.inspected[:, None])
        for edge in (starts, ends)
    ]
    holds = high[0] | high[1]
    return _span(track.time[starts], holds)[0], _span(track.time[ends], holds)[1]


def _findings(track: Track, rise: Floats, levels: Levels, now: float, rules: Rules) -> Iterator[Finding]:
    time, value = track.time, track.value
    inspect, close, inspected = (column[:, None] for column in levels)
    since = time > inspected
    passed, hidden = _span(time, (value >= close) & since), _hidden(track, levels, rules)
    forecast, forecast_near = _forecast_due(track, levels, now)
    # Once a fast rise has closed a bridge, it stays closed until the river is below the level for inspection.
    low = np.nan_to_num(_span(time, value < inspect)[1], nan=-np.inf)
    rushed = ((value + rise >= close) & since & (time > low[:, None])).any(axis=1)
    last, height, rate = (time[-1], value[-1], rise[-1]) if len(time) else (-math.inf, math.nan, 0.0)
    ahead = rules.rise_hours * HOUR
    rising = last + (levels.close - height) / rate * ahead if rate > 0 else np.full(len(low), np.inf)
    known_to = min(now, last + rules.stale_hours * HOUR)
    current = (last > levels.inspected) | (known_to == now)
    columns = (*levels[:2], current, forecast, forecast_near, rising, rushed, *passed, *hidden)
    for row in zip(*(column.tolist() for column in columns), strict=True):
        near, trigger, counts, by_forecast, nearing, by_rise, was_rushed = row[:7]
        spans = {PASSED: row[7:9], HIDDEN: row[9:]}
        if by_forecast <= now and track.no_data and math.isnan(spans[HIDDEN][0]):
            spans[HIDDEN] = (by_forecast, now)
        events = tuple(Event(kind, *span) for kind, span in spans.items() if not math.isnan(span[0]))
        by_rise = by_rise if counts and by_rise <= known_to + 6 * ahead else math.inf
        due, river = min(by_forecast, by_rise), "The last reading was" if track.no_data else "The river is"
        if counts and height >= trigger:
            found = Action.CLOSE, last, f"{river} above the trigger."
        elif by_forecast <= now + rules.forecast_lead_hours * HOUR:
            found = Action.CLOSE, due, f"The forecast passes the trigger at {when(by_forecast)}."
        elif by_rise <= known_to + ahead:
            found = (
                Action.CLOSE,
                due,
                f"At its rate of rise, the river passes the trigger at {when(by_rise)}.",
            )
        elif was_rushed and math.isnan(spans[PASSED][0]):
            found = Action.CLOSE, due, f"{river} still near the trigger, after a fast rise."
        elif by_forecast < math.inf:
            start = when(by_forecast - rules.forecast_lead_hours * HOUR)
            found = (
                Action.INSPECT,
                due,
                f"The forecast passes the trigger at {when(by_forecast)}. Close at {start}.",
            )
        elif counts and height >= near:
            found = Action.INSPECT, due, f"{river} near the trigger."
        elif by_rise <= known_to + 2 * ahead:
            found = (
                Action.INSPECT,
                due,
                f"At its rate of rise, the river passes the trigger at {when(by_rise)}.",
            )
        elif nearing:
            found = Action.INSPECT, due, "The forecast comes near the trigger."
        else:
            found = Action.NORMAL, math.inf, ""
        yield Finding(*found, events)


def findings(track: Track, levels: Levels, now: float, rules: Rules) -> list[Finding]:
    """What the readings and the forecast call for at each bridge, even if the gauge has stopped reporting."""
    rise = _rise(track, rules)
    horizon = 2 + rules.stale_hours / rules.rise_hours if rules.rise_hours else 0
    highest = max((track.value + horizon * rise).max(initial=-np.inf), track.ahead.max(initial=-np.inf))
    found = [Finding()] * len(levels.close)
    near = np.flatnonzero(levels.inspect <= highest)
    step = max(_CELLS // max(len(track.time) + len(track.ahead), 1), 1)
    for start in range(0, len(near), step):
        rows = near[start : start + step]
        chosen = Levels(*(column[rows] for column in levels))
        for row, finding in zip(rows.tolist(), _findings(track, rise, chosen, now, rules), strict=True):
            found[row] = finding
    return found
