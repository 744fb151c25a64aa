"""One pass of the watch: read the gauges, decide for each bridge, and remember what must not be forgotten."""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.errors import InputError, UsageError
from ...sites.gauges.files import Named, read_readings
from ...sites.gauges.links import read_gauge_table
from ...sites.gauges.readings import seconds
from ...sites.grouping import name_key
from ...sites.notes import note
from ...sites.tables import Source
from .links import link_bridges
from .rivers import Memory, River, rivers_at
from .rules import HOUR, Action, Rules
from .state import ever_listed, recall, remember, store_inspections
from .table import bridge_rows, in_units
from .triggers import Triggers, bridge_triggers
from .verdicts import check_gauges, decide

if TYPE_CHECKING:
    from ...sites.gauges.live import Live

# How far back a live pass asks: for a gauge that is new to it, at least, and at most.
_FIRST, _LEAST, _MOST = 72 * HOUR, 24 * HOUR, 30 * 24 * HOUR


_UNZONED = "its times name no zone. Add UTC offsets, or a time_zone column"
_EAST = re.compile(r"\+(?!00:?00)\d\d")


@dataclass(frozen=True)
class Watch:
    """The outcome of a pass."""

    bridges: pd.DataFrame  # most urgent first, in SI and in seconds from 1970
    rivers: Mapping[str, River]
    time: float
    replay: bool
    problems: list[str]  # files and rows that could not be used
    rules: Rules
    unit_system: str

    def table(self, units: str | None = None) -> pd.DataFrame:
        """The table of watch.csv, in `units` ("us" or "si"; default: the inventory's)."""
        return in_units(self.bridges, units or self.unit_system)

    @property
    def counts(self) -> dict[str, int]:
        return {action.words: int((self.bridges["action"] == action.words).sum()) for action in Action}


def _moment(at: str | datetime | None) -> float | None:
    if at is None:
        return None
    try:
        moment = seconds(
            at.isoformat() if isinstance(at, datetime) else at.strip().upper().replace(" UTC", "Z")
        )
    except ValueError:
        moment = np.nan
    if not moment > 0:
        raise UsageError(f"{at!r} is not a time such as 2014-02-05T18:00Z or 2014-02-05T13:00-05:00.")
    return moment


def _since(memory: Memory, now: float) -> float:
    last = max((row[0] for row in memory if row[3] is None), default=now - _FIRST)
    return max(min(last, now - _LEAST), now - _MOST)


def watch(
    results: xr.Dataset | Triggers,
    gauges: Source,
    readings: Iterable[Named] = (),
    *,
    live: "Live | None" = None,
    at: str | datetime | None = None,
    state: Path | str | None = None,
    ratings: Iterable[Named] = (),
    units: str | None = None,
    dates: str | None = None,
) -> Watch:
    """What to do at each bridge of `results` (from `assess`), now or as it was known `at` another time.

    `readings` and `ratings` are files, or pairs of a gauge and its file. `live` asks the services too.
    `state` is the file in which passed triggers are remembered. Times with no zone are in UTC.
    """
    triggers = results if isinstance(results, Triggers) else bridge_triggers(results)
    moment, state, rules = _moment(at), state and Path(state), triggers.rules
    table = read_gauge_table(gauges, units)
    readings = [readings] if isinstance(readings, str | Path | pd.DataFrame) else readings
    found = read_readings(readings, table.gauges, ratings=ratings, units=units, dates=dates)
    if live:
        start = moment or time.time()
        memory = recall(state or None, start).memory
        found.add(live.read({gauge: _since(memory.get(gauge, []), start) for gauge in table.gauges}, moment))
    # A wrong guess could make an old reading look new. In a replay, that happens only east of UTC.
    if time.localtime().tm_gmtoff if moment is None else _EAST.search(str(at)):
        found.faults |= dict.fromkeys(found.unzoned, _UNZONED)
    elif found.unzoned:
        note("Readings that name no time zone are taken to be in UTC.")
    clock = time.time()
    now = moment or clock
    known = recall(state or None, now)
    rivers = rivers_at(table.gauges, found, known.memory, rules, max(clock, now), moment)
    links = link_bridges(triggers, table, known)
    checks = check_gauges(links, rivers, now, rules)
    reached = (links["close"] == 0).tolist()
    rows: dict[str, list[int]] = {}
    for row, key in enumerate(links["key"].tolist()):
        rows.setdefault(key, []).append(row)
    verdicts = [decide(own, checks, known.events.get(key, ()), reached[own[0]]) for key, own in rows.items()]
    if state:
        named: Any = links[["key", "bridge_id", "inspected"]].to_numpy(object).tolist()
        events: Any = [(*named[verdict.link][::2], event) for verdict in verdicts for event in verdict.events]
        listed = [named[verdict.link][:2] for verdict in verdicts if verdict.action <= Action.INSPECT]
        remember(state, now, listed, events, {gauge: river.memory for gauge, river in rivers.items()})
    bridges = bridge_rows(links, verdicts, rivers, now, rules)
    problems = [*triggers.problems, *table.problems, *found.problems]
    return Watch(bridges, rivers, now, moment is not None, problems, rules, triggers.unit_system)


def record_inspections(state: Path | str, bridges: Sequence[str], at: str | datetime | None = None) -> float:
    """Record that `bridges` were inspected and may reopen, now or `at` an earlier time. Returns that time.

    Only a bridge that the watch has listed is accepted, so that a misspelt name or folder cannot pass for one.
    """
    now = _moment(at) or time.time()
    if now > time.time():
        raise UsageError("An inspection cannot be recorded for a time to come.")
    listed = ever_listed(Path(state))
    names = dict(zip(name_key(list(bridges)), bridges, strict=True))
    for key, name in names.items():
        if key not in listed:
            like = "".join(f" Is it {other!r}?" for other in get_close_matches(name, listed.values(), 1))
            raise InputError(f"No bridge named {name!r} has been listed in {state}.{like}")
    store_inspections(Path(state), list(names), now)
    return now
