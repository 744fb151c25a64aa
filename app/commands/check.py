"""`scourcast check`: how an inventory is understood, without assessing it."""

import argparse
from pathlib import Path
from typing import Any

from ...sites.errors import as_typed
from ..options import add_json_option, add_table_options, table_options
from ..terminal import print_json, print_table, say

SHOWN_FAULTS = 30
SHOWN_ROWS = 8
_FAULT = {
    "source_row": "Row",
    "bridge_id": "Bridge",
    "pier_id": "Pier",
    "column": "Column",
    "value": "Value",
    "reason": "Reason",
    "left_out": "Left out",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inventory", metavar="FILE", type=Path, help="a CSV, Excel or Parquet table of piers")
    add_table_options(parser)
    parser.add_argument(
        "--method",
        choices=["field", "published"],
        default="field",
        help="whose rules for gaps to apply (default field)",
    )
    parser.add_argument(
        "--estimate-flow", action="store_true", help="need no velocity or depth, as `assess --estimate-flow`"
    )
    add_json_option(parser)


def _contents(column: dict[str, Any]) -> str:
    if column["min"] is None or not column["values"]:
        return ", ".join(word[:30] for word in column["examples"])
    return f"{column['min']:g} to {column['max']:g}"


def _rows(rows: Any, usable: int) -> str:
    return (
        "all"
        if len(rows) == usable
        else ", ".join(map(str, rows[:SHOWN_ROWS])) + ", ..." * (len(rows) > SHOWN_ROWS)
    )


def _print(found: dict[str, Any]) -> None:
    print_table(
        ["Header", "Read as", "Unit", "Values", "Range or examples"],
        [(c["header"], c["name"], c["unit"], c["values"], _contents(c)) for c in found["columns"]],
    )
    if found["ignored"]:
        say(f"\nIgnored: {', '.join(found['ignored'])}")
    for header, name in found["suspect"].items():
        say(
            f"{header!r} may be {name}, so nothing would be cleared. "
            f"Mend the header, or add --column {as_typed(f'{header}=ignore')}."
        )
    if faults := found["rejected"]:
        say("\nRejected:")
        print_table(
            list(_FAULT.values()), [[fault[key] for key in _FAULT] for fault in faults[:SHOWN_FAULTS]]
        )
        if len(faults) > SHOWN_FAULTS:
            say(f"... and {len(faults) - SHOWN_FAULTS:,} more, which --json lists.")
    if found["assumed"]:
        say("\nAssumed:")
        print_table(
            ["Input", "Count", "Rows"],
            [(name, len(rows), _rows(rows, found["usable_rows"])) for name, rows in found["assumed"].items()],
        )
    counts = ("rows", "usable_rows", "rejected_rows", "piers", "abutments", "bridges")
    say("\n" + " ".join(f"{name.replace('_', ' ').capitalize()}: {found[name]:,}." for name in counts))


def run(args: argparse.Namespace) -> int:
    """The exit code is the one that `assess` would give."""
    from ...sites.inventory import read_inventory
    from ...sites.review import review

    flows = not args.estimate_flow
    inventory = read_inventory(args.inventory, **table_options(args), flows=flows)
    found = review(inventory, args.method, flows=flows)
    (print_json if args.json else _print)(found)
    return 1 if not found["usable_rows"] else 3 if found["rejected_rows"] else 0
