"""What is known of the river at each gauge at one moment: its flow and stage so far, and their forecasts."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...sites.conditions import Floats
from ...sites.gauges.names import REACH, GaugeNames, service_of
from ...sites.gauges.ratings import Rating
from ...sites.gauges.readings import UNDATED, Readings
from .faults import OTHER_DATUM, contradiction
from .rules import HOUR, Rules, when

Memory = list[list[Any]]  # rows of time, quantity, value and the time of issue (None for an observation)

NO_READINGS = "no readings"
_ESTIMATED = "only the stage is known"
_OFF_RATING = ("ice", "backwater")  # these raise the stage without raising the flow
_NONE: Floats = np.empty(0)


class _Rows(NamedTuple):
    """One quantity's readings or forecasts at one gauge, by time and then by value."""

    time: Floats = _NONE
    value: Floats = _NONE
    doubt: Any = np.empty(0, object)
    issued: Floats = _NONE

    def take(self, rows: Any) -> "_Rows":
        return _Rows(*(column[rows] for column in self))

    def plus(self, other: "_Rows") -> "_Rows":
        if not len(other.time):
            return self
        both = _Rows(*map(np.concatenate, zip(self, other, strict=True)))
        return both.take(np.lexsort((both.value, both.time)))

    def highest(self) -> tuple[Floats, Floats]:
        """Each time that has a value, and the highest of its values."""
        known = ~np.isnan(self.value)
        time, value = self.time[known], self.value[known]
        last = np.ones(len(time), bool)
        last[:-1] = time[1:] > time[:-1]
        return time[last], value[last]


@dataclass(frozen=True)
class Track:
    """Discharge or stage through time, in SI and in seconds from 1970."""

    time: Floats  # of the readings up to now
    value: Floats
    ahead_time: Floats  # of the forecast, from the last reading on
    ahead: Floats
    no_data: str  # why the readings do not show the river as it is now, or ""
    blind: Floats = field(default_factory=lambda: _NONE)  # times at which the stage was above any with a flow

    @property
    def absent(self) -> bool:
        return self.no_data == NO_READINGS


@dataclass(frozen=True)
class River:
    flow: Track
    stage: Track
    rating: Rating | None
    fault: str  # why the gauge's sources are not all here, or cannot be right; or ""
    memory: Memory  # what the next pass must know if the gauge falls silent


def _why_no_data(rows: _Rows, now: float, rules: Rules) -> str:
    if not len(rows.time):
        return NO_READINGS
    clear = rows.doubt == ""
    sound, doubted = rows.time[clear & ~np.isnan(rows.value)], np.flatnonzero(~clear)
    last = sound[-1] if len(sound) else -math.inf
    fresh = now - last <= rules.stale_hours * HOUR
    later = list(dict.fromkeys(rows.doubt[doubted[rows.time[doubted] > last]][::-1]))
    stated = [doubt for doubt in later if doubt != _ESTIMATED]
    if fresh and not stated:
        return ""
    age = f"the last good reading is from {when(last)}" if len(sound) else "no good reading"
    return "; ".join([*(stated or later)[:1], age if stated or later or not len(sound) else f"stale: {age}"])


def _latest_issue(rows: _Rows) -> _Rows:
    """A forecast replaces earlier ones over the time that it covers. One of unknown age replaces none."""
    if not len(rows.time) or (rows.issued == rows.issued[0]).all():
        return rows
    kept, known = np.ones(len(rows.time), bool), ~np.isnan(rows.value)
    for issue in np.unique(rows.issued[known]):
        covered = rows.time[known & (rows.issued == issue)]
        older = (rows.issued < issue) & (rows.issued != UNDATED)
        kept &= ~(older & (rows.time >= covered[0]) & (rows.time <= covered[-1]))
    return rows.take(kept)


def _paired(flow: _Rows, stage: _Rows) -> bool:
    """The usual case: every stage has its flow, and none is in doubt."""
    same = np.array_equal(flow.time, stage.time) and (flow.time[1:] > flow.time[:-1]).all()
    return bool(same and not (np.isnan(flow.value).any() or flow.doubt.any() or stage.doubt.any()))


def _own_rating(pairs: Sequence[tuple[_Rows, _Rows]]) -> Rating | None:
    """The rating that the gauge's own stages and flows show."""
    stages, flows = [], []
    for flow, stage in pairs:
        if len(flow.time) and _paired(flow, stage):
            flows.append(flow.value)
            stages.append(stage.value)
        elif len(flow.time) and len(stage.time):
            (at, discharge), (stage_at, height) = (
                rows.take(rows.doubt == "").highest() for rows in (flow, stage)
            )
            _, first, second = np.intersect1d(at, stage_at, assume_unique=True, return_indices=True)
            flows.append(discharge[first])
            stages.append(height[second])
    return Rating.through(np.concatenate(stages), np.concatenate(flows)) if stages else None


def _from_stage(flow: _Rows, stage: _Rows, rating: Rating | None, stated: bool) -> _Rows:
    """Flows for the times that have only a stage. Unless the rating is `stated`, they can only raise an alarm."""
    if rating is None or not len(stage.time) or _paired(flow, stage):
        return _Rows()
    doubted = flow.take(flow.doubt != "")
    off = [at for at, doubt in zip(doubted.time, doubted.doubt, strict=True) if doubt.startswith(_OFF_RATING)]
    taken = np.append(flow.time[~np.isnan(flow.value)], off)
    rows = stage.take(~np.isnan(stage.value) & ~np.isin(stage.time, taken))
    rated = (rows.value > rating.stages[0] - OTHER_DATUM) & (rows.value <= rating.stages[-1])
    trusted = stated & rated & ~np.isin(rows.time, doubted.time)
    doubt = np.where(trusted | (rows.doubt != ""), rows.doubt, _ESTIMATED)
    return rows._replace(value=rating.discharge(rows.value), doubt=doubt)


def _modelled_now(ahead: _Rows, now: float, rules: Rules) -> _Rows:
    """A reach has no gauge: without an analysis, the first hours of a recent forecast stand for one."""
    stale = rules.stale_hours * HOUR
    recent = ahead.take((now - ahead.issued <= 2 * stale) & (ahead.time <= now + stale))
    rows = recent.take(slice(max(int(np.searchsorted(recent.time, now, "right")), 1)))
    return rows._replace(time=np.minimum(rows.time, now))


def _remembered(memory: Memory, quantity: str, forecast: bool) -> _Rows:
    rows = [
        (t, value, issued)
        for t, of, value, issued in memory
        if of == quantity and (issued is not None) == forecast
    ]
    if not rows:
        return _Rows()
    time, value, issued = np.array(rows, float).T
    return _Rows(time, value, np.full(len(rows), "", object), issued)


def _track(seen: _Rows, ahead: _Rows, memory: Memory, quantity: str, no_data: str, failed: bool) -> Track:
    time, value = seen.highest()
    if memory:
        earlier = _remembered(memory, quantity, False)
        earlier = earlier.take(earlier.time < (time[0] if len(time) else math.inf))
        time, value = np.append(earlier.time, time), np.append(earlier.value, value)
        if (no_data or failed) and np.isnan(ahead.value).all():
            ahead = _remembered(memory, quantity, True)
    if not len(ahead.time):
        return Track(time, value, _NONE, _NONE, no_data)
    ahead_time, forecast = _latest_issue(ahead).highest()
    sound = seen.time[(seen.doubt == "") & ~np.isnan(seen.value)]
    later = ahead_time > (sound[-1] if len(sound) else -math.inf)
    return Track(time, value, ahead_time[later], forecast[later], no_data)


def _memory(tracks: Mapping[str, Track], rules: Rules) -> Memory:
    rows: Memory = []
    for quantity, track in tracks.items():
        if len(track.time):
            first = max(
                int(np.searchsorted(track.time, track.time[-1] - rules.rise_hours * HOUR, "right")) - 1, 0
            )
            seen = zip(track.time[first:].tolist(), track.value[first:].tolist(), strict=True)
            rows += [[time, quantity, value, None] for time, value in seen]
        ahead = zip(track.ahead_time.tolist(), track.ahead.tolist(), strict=True)
        rows += [[time, quantity, value, UNDATED] for time, value in ahead]
    return rows


def _river(
    parts: Sequence[_Rows], stated: Rating | None, fault: str, memory: Memory, now: float, rules: Rules
) -> River:
    flow, stage, flow_ahead, stage_ahead = parts
    rating = stated or _own_rating([(flow, stage), (flow_ahead, stage_ahead)])
    rated = _from_stage(flow, stage, rating, stated is not None)
    flow = flow.plus(rated)
    flow_ahead = flow_ahead.plus(_from_stage(flow_ahead, stage_ahead, rating, stated is not None))
    tracks = {
        quantity: _track(seen, ahead, memory, quantity, _why_no_data(seen, now, rules), bool(fault))
        for quantity, seen, ahead in (("discharge", flow, flow_ahead), ("stage", stage, stage_ahead))
    }
    if not (fault or (tracks["discharge"].no_data and tracks["stage"].no_data)):
        fault = contradiction(*((track.time, track.value) for track in tracks.values()))
    blind = rated.time[rated.value > rating.discharges[-1]] if rating else _NONE
    return River(
        replace(tracks["discharge"], blind=blind), tracks["stage"], rating, fault, _memory(tracks, rules)
    )


def _by_gauge(table: pd.DataFrame, clock: float, at: float | None) -> Iterator[tuple[str, list[_Rows]]]:
    """Each gauge's flows, stages, forecast flows and forecast stages. A replay sees nothing after `at`."""
    time, value, issued = (table[name].to_numpy() for name in ("time", "value", "issued"))
    issued = np.where(np.isnan(issued) & (time > clock), UNDATED, issued)  # no gauge reads the future
    forecast = ~np.isnan(issued)
    seen = ~np.isnan(time) & (np.where(forecast, issued, time) <= (math.inf if at is None else at))
    number, names = pd.factorize(table["gauge"])
    group = 4 * number + 2 * forecast + (table["quantity"] == "stage").to_numpy()
    order = np.flatnonzero(seen)
    order = order[np.lexsort((value[order], time[order], group[order]))]
    codes, doubts = pd.factorize(table["doubt"])
    rows = _Rows(time, value, doubts.to_numpy(object)[codes], issued).take(order)
    edges = np.searchsorted(group[order], np.arange(4 * len(names) + 1)).tolist()
    for index, name in enumerate(names):
        yield name, [rows.take(slice(*edges[part : part + 2])) for part in range(4 * index, 4 * index + 4)]


def rivers_at(
    gauges: Sequence[str],
    readings: Readings,
    memory: Mapping[str, Memory],
    rules: Rules,
    clock: float,
    at: float | None,
) -> dict[str, River]:
    """The river at each of `gauges`, by the `clock` or as it was known `at` an earlier time."""
    names, now = GaugeNames(gauges, readings.aliases), clock if at is None else at
    parts = {gauge: [_Rows()] * 4 for gauge in gauges}
    reaches = set()
    for name, found in _by_gauge(readings.table(), clock, at):
        for gauge in names.all_of(name):
            parts[gauge] = [new.plus(old) for new, old in zip(found, parts[gauge], strict=True)]
            if service_of(name) == REACH:
                reaches.add(gauge)
    for gauge in reaches:
        if not len(parts[gauge][0].time):
            parts[gauge][0] = _modelled_now(parts[gauge][2], now, rules)
    ratings = {gauge: rating for name, rating in readings.ratings.items() for gauge in names.all_of(name)}
    faults = {gauge: fault for name, fault in readings.faults.items() for gauge in names.all_of(name)}
    return {
        gauge: _river(
            parts[gauge], ratings.get(gauge), faults.get(gauge, ""), memory.get(gauge, []), now, rules
        )
        for gauge in gauges
    }
