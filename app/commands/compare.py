"""`scourcast compare`: what changed between two runs."""

import argparse
from pathlib import Path

from ..options import add_json_option, add_output_option
from ..terminal import note, print_json, print_table, say

_SHOWN = 15


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE", type=Path, help="a folder written by `scourcast assess`")
    parser.add_argument("after", metavar="AFTER", type=Path, help="another, to set beside it")
    add_output_option(parser, "scourcast-changes")
    parser.add_argument("--units", choices=["us", "si"], help="feet or metres (default: those of AFTER)")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from ..changes import bridges_shown, headline, overall, write_changes

    found, files = write_changes(args.before, args.after, args.output, args.units)
    if args.json:
        figures = {name: getattr(found, name) for name in ("counts", "totals", "settings", "notes")}
        leading = found.bridges.head(_SHOWN).to_dict("records")
        print_json(figures | {"leading_bridges": leading, "folder": args.output, "files": files})
        return 0
    for text in found.notes:
        note(f"Note: {text}")
    say(f"{headline(found)}.\n")
    bridges = bridges_shown(found, _SHOWN)
    print_table(bridges.headers, bridges.rows)
    say(f"... and {bridges.more:,} more in {files[0]}\n" if bridges.more else "")
    print_table(["", "Before", "After"], overall(found))
    say(f"\nWrote {', '.join(files)} to {args.output}")
    return 0
