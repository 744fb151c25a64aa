"""`scourcast watch`: which bridges to close or inspect, from gauges and forecasts."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from ...sites.errors import InputError, UsageError
from ..decision_options import add_decision_options, decision_inputs, decision_settings
from ..flood_options import named_file, positive_quantity
from ..options import add_json_option, add_model_options, add_output_option, add_table_options, table_options
from ..terminal import note, print_json, print_table, say

# The first that applies. With none of them, 3 says that something could not be used, and 0 that all is normal.
EXIT_CODES = {"close": 6, "inspect": 5, "no data": 4}
_SHOWN = 25
_SHORTEST_LIVE = 60  # s between live passes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exit 6: close. 5: inspect. 4: no data. 3: all normal, but an input was faulty. 0: all normal."
    )
    parser.add_argument(
        "inventory", metavar="INVENTORY", nargs="?", type=Path, help="the table of foundations"
    )
    parser.add_argument(
        "--gauges", metavar="FILE", type=Path, help="a table of bridge_id, gauge and area_ratio"
    )
    for name, words in (
        ("--readings", "files or folders of readings and forecasts: USGS's, NOAA's, or any table"),
        ("--ratings", "tables of stage and discharge, or NOAA's ratings"),
    ):
        parser.add_argument(
            name, metavar="[GAUGE=]FILE", type=named_file, nargs="+", action="extend", default=[], help=words
        )
    parser.add_argument("--live", action="store_true", help="ask USGS and NOAA over the network")
    parser.add_argument("--at", metavar="TIME", help="replay this moment, as in 2014-02-05T18:00Z")
    duration = positive_quantity("time")
    parser.add_argument("--every", metavar="TIME", type=duration, help="keep watching, as in 15min")
    parser.add_argument(
        "--timeout", metavar="TIME", type=duration, default=30.0, help="for a service (default 30s)"
    )
    parser.add_argument(
        "--inspected",
        metavar="BRIDGE",
        action="append",
        default=[],
        help="record that this bridge was inspected and may reopen (repeatable)",
    )
    add_output_option(parser, "scourcast-watch")
    add_table_options(parser)
    add_model_options(parser)
    add_json_option(parser)
    add_decision_options(parser)


def _files(given: list[tuple[str, Path]]) -> list[tuple[str, Path]]:
    """A folder stands for the files that it holds at each pass."""
    return [
        (gauge, file)
        for gauge, path in given
        for file in (sorted(path.iterdir()) if path.is_dir() else [path])
        if file == path or (file.is_file() and not file.name.startswith((".", "~$")))
    ]


def _print(found: Any, figures: dict[str, Any]) -> None:
    from ...sites.display import Display

    say(f"{figures['time']}. {figures['headline']}\n")
    flow = Display(found.unit_system).unit("discharge")
    table = found.table()
    acting = len(table) - found.counts["normal"]
    shown = table[: min(acting, _SHOWN) or _SHOWN]
    flows = [shown[f"{name}_{flow.suffix}"] for name in ("discharge", "crest", "trigger_discharge")]
    hours = [f"{left:g}" if left >= 0 else None for left in shown["hours_left"]]
    print_table(
        ["bridge", "action", "foundation", f"last ({flow.label})", "crest", "trigger", "hours left"],
        zip(shown["bridge_id"], shown["action"], shown["pier_id"], *flows, hours, strict=True),
        digits=0 if found.unit_system == "us" else 1,
    )
    say(f"... and {len(table) - len(shown):,} more in watch.csv\n" if len(table) > len(shown) else "")
    for bridge, reason in zip(shown["bridge_id"][:acting], shown["reason"], strict=False):
        say(f"{bridge}: {reason}")


class _Watcher:
    """Runs passes. The triggers are worked out again only when a file that they rest on has changed."""

    def __init__(self, args: argparse.Namespace, live: Any) -> None:
        self._args, self._live = args, live
        self._inputs = [path for path in (args.inventory, args.model, *decision_inputs(args)) if path]
        self._stamps: list[int] = []
        self._triggers: Any = None

    def _renew(self) -> None:
        from ...engine.watch.triggers import inventory_triggers
        from ...sites.inventory import read_inventory

        args = self._args
        stamps = [path.stat().st_mtime_ns if path.exists() else 0 for path in self._inputs]
        if stamps == self._stamps:
            return
        try:
            inventory = read_inventory(args.inventory, **table_options(args))
            settings = {"model": args.model, "confidence": args.confidence} | decision_settings(args)
            self._triggers, self._stamps = inventory_triggers(inventory, args.method, **settings), stamps
        except (InputError, OSError) as error:
            if self._triggers is None:
                raise
            note(f"The earlier triggers stay in use: {error}")

    def once(self) -> int:
        from ...engine.watch import watch
        from ...engine.watch.state import STATE_FILE
        from ..watch import summary, write_watch

        args = self._args
        self._renew()
        readings, ratings = _files(args.readings), _files(args.ratings)
        options = {name: getattr(args, name) for name in ("at", "units", "dates")}
        state = args.output / STATE_FILE
        found = watch(
            self._triggers, args.gauges, readings, live=self._live, state=state, ratings=ratings, **options
        )
        for problem in found.problems:
            note(f"Not used: {problem}")
        figures = summary(found, args.output)
        try:
            write_watch(found, args.output, [*self._inputs, args.gauges], args.every)
        except (InputError, OSError):
            # A spreadsheet may have watch.csv locked, and the list must still reach someone.
            _print(found, figures)
            raise
        if args.json:
            print_json(figures | {"bridges": found.table().to_dict("records")})
        else:
            _print(found, figures)
            say(f"Wrote {', '.join(figures['files'])} to {figures['folder']}")
        return next(
            (code for action, code in EXIT_CODES.items() if found.counts[action]), 3 * bool(found.problems)
        )

    def forever(self) -> int:
        """Only the first pass may stop the watch."""
        due = monotonic()
        self.once()
        while True:
            sys.stdout.flush()
            due = max(due + self._args.every, monotonic())
            sleep(max(due - monotonic(), 0))
            try:
                self.once()
            except (InputError, OSError) as error:
                note(f"scourcast: this pass failed, and will be tried again: {error}")


def _record(args: argparse.Namespace) -> None:
    from ...engine.watch import record_inspections
    from ...engine.watch.rules import when
    from ...engine.watch.state import STATE_FILE

    moment = record_inspections(args.output / STATE_FILE, args.inspected, args.at)
    note(
        f"Recorded as inspected at {when(moment)}: {'; '.join(args.inspected)}. It counts from the next pass."
    )


def run(args: argparse.Namespace) -> int:
    passing = bool(args.readings or args.live or not args.inspected)
    if passing and not (args.inventory and args.gauges):
        raise UsageError("Give an INVENTORY and --gauges FILE. Put the inventory before --readings.")
    if args.every and args.at:
        raise UsageError("--every watches the present, so it cannot go with --at.")
    if args.every and args.live and args.every < _SHORTEST_LIVE:
        raise UsageError("With --live, --every is at least 1min. Most gauges report every 15 minutes.")
    if args.inspected:
        _record(args)
    if not passing:
        return 0
    if not (args.readings or args.live):
        note("Note: there are no readings. Add --readings FILE or --live.")
    services: Any = nullcontext()
    if args.live:
        from ...sites.gauges.client import Services
        from ...sites.gauges.live import Live

        services = Live(Services.from_environment(timeout=args.timeout))
    with services as live:
        watcher = _Watcher(args, live)
        return watcher.forever() if args.every else watcher.once()
