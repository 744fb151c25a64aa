"""`scourcast template`: an inventory table to fill in."""

import argparse
from pathlib import Path

from ...sites.errors import InputError
from ..terminal import print_table, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        default="inventory.csv",
        help="a .csv or .xlsx file (default inventory.csv)",
    )
    parser.add_argument("--units", choices=["us", "si"], default="us", help="feet (default) or metres")


def run(args: argparse.Namespace) -> int:
    from ...sites.inventory import INVENTORY_COLUMNS
    from ...sites.template import template
    from ..inventory_file import write_inventory

    if args.output.is_file() and args.output.stat().st_size:
        raise InputError(f"{args.output} exists, and may be filled in already. Choose another name with -o.")
    write_inventory(template(args.units), args.output)
    needs: dict[bool | str, str] = {True: "yes", False: ""}
    print_table(
        ["Column", "Required", "Meaning"],
        [
            (
                column.header(args.units),
                needs.get(column.required, f"one {column.required}"),
                f"{column.help}: {', '.join(column.choices)}" if column.choices else column.help,
            )
            for column in INVENTORY_COLUMNS
        ],
    )
    say(f"\nWrote {args.output}. Give each pier a row for each flow, and leave blank what you do not know.")
    say(f"Then run: scourcast check {args.output}")
    return 0
