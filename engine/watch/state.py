"""What a watch remembers from pass to pass: passed triggers, inspections, and each gauge's last readings.

It is one SQLite file, so that an inspection can be recorded while another process keeps watch.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...sites.errors import InputError
from .crossings import Event
from .rivers import Memory

FORMAT_VERSION = 1
STATE_FILE = "watch-state.sqlite"
NEVER = -1e18  # the time of the last inspection of a bridge that has had none
# Times are seconds from 1970. `bridge` is the name as it is matched; `after` is the inspection before the event.
_TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS listed (bridge TEXT PRIMARY KEY, name TEXT);
CREATE TABLE IF NOT EXISTS inspections (bridge TEXT, time REAL, PRIMARY KEY (bridge, time));
CREATE TABLE IF NOT EXISTS events (
    bridge TEXT, kind TEXT, after REAL, first REAL, last REAL, PRIMARY KEY (bridge, kind, after)
);
CREATE TABLE IF NOT EXISTS gauges (gauge TEXT PRIMARY KEY, time REAL, readings TEXT);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@dataclass(frozen=True)
class Known:
    """The state at one moment. Bridges go by their matched names."""

    inspected: dict[str, float] = field(default_factory=dict)
    events: dict[str, list[Event]] = field(default_factory=dict)  # those that no inspection has followed
    names: dict[str, str] = field(default_factory=dict)  # of the bridges that have events
    memory: dict[str, Memory] = field(default_factory=dict)


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction. A damaged file stops the watch, since starting afresh would reopen closed bridges."""
    new = not path.exists()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as store:
            if new:
                store.executescript(_TABLES)
            (version,) = store.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {version}; this scourcast reads {FORMAT_VERSION}. Upgrade it."
                )
            with store:
                yield store
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise InputError(
            f"{path} cannot be used: {error}. It lists the bridges that await inspection. If it is damaged, "
            "restore it, or note those bridges from watch.csv and then delete it."
        ) from error


def recall(path: Path | None, now: float) -> Known:
    """What was known at `now`: a replay sees nothing later."""
    known = Known()
    if path is None or not path.exists():
        return known
    with _opened(path) as store:
        known.inspected.update(
            store.execute("SELECT bridge, max(time) FROM inspections WHERE time <= ? GROUP BY bridge", (now,))
        )
        for bridge, name, *event in store.execute(
            "SELECT bridge, name, kind, first, last FROM events JOIN listed USING (bridge) WHERE first <= ?",
            (now,),
        ):
            if event[-1] > known.inspected.get(bridge, NEVER):
                known.events.setdefault(bridge, []).append(Event(*event))
                known.names[bridge] = name
        for gauge, text in store.execute("SELECT gauge, readings FROM gauges WHERE time <= ?", (now,)):
            known.memory[gauge] = json.loads(text)
    return known


def remember(
    path: Path,
    now: float,
    listed: Iterable[Sequence[str]],
    events: Iterable[tuple[str, float, Event]],
    memory: Mapping[str, Memory],
) -> None:
    """`listed` holds bridges with their names as written; `events`, each with its bridge's last inspection."""
    with _opened(path) as store:
        store.executemany("INSERT OR REPLACE INTO listed VALUES (?, ?)", listed)
        store.executemany(
            "INSERT INTO events (bridge, after, kind, first, last) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (bridge, kind, after) "
            "DO UPDATE SET first = min(first, excluded.first), last = max(last, excluded.last)",
            ((bridge, after, *event) for bridge, after, event in events),
        )
        store.executemany(
            "INSERT INTO gauges VALUES (?, ?, ?) ON CONFLICT (gauge) "
            "DO UPDATE SET time = excluded.time, readings = excluded.readings WHERE excluded.time >= time",
            ((gauge, now, json.dumps(rows)) for gauge, rows in memory.items() if rows),
        )


def ever_listed(path: Path) -> dict[str, str]:
    """The bridges that have had `close` or `inspect`, and their names as written."""
    if not path.exists():
        return {}
    with _opened(path) as store:
        return dict(store.execute("SELECT bridge, name FROM listed"))


def store_inspections(path: Path, bridges: Iterable[str], time: float) -> None:
    with _opened(path) as store:
        store.executemany(
            "INSERT OR IGNORE INTO inspections VALUES (?, ?)", ((bridge, time) for bridge in bridges)
        )
