"""`scourcast template`: an inventory table to fill in."""

import argparse

from ...sites.errors import InputError, as_typed
from ..options import add_inventory_output_option
from ..terminal import print_table, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inventory_output_option(parser)
    parser.add_argument("--units", choices=["us", "si"], default="us", help="feet (default) or metres")
    parser.add_argument(
        "--all", action="store_true", help="add the columns for footings, piles and contraction scour"
    )


def run(args: argparse.Namespace) -> int:
    from ...sites.inventory import INVENTORY_COLUMNS
    from ...sites.template import USUAL_COLUMNS, template
    from ..inventory_file import write_inventory

    if args.output.is_file() and args.output.stat().st_size:
        raise InputError(f"{args.output} exists, and may be filled in already. Choose another name with -o.")
    columns = INVENTORY_COLUMNS if args.all else USUAL_COLUMNS
    write_inventory(template(args.units, columns), args.output)
    needs: dict[bool | str, str] = {True: "yes", False: ""}
    print_table(
        ["Column", "Required", "Meaning"],
        [
            (
                column.header(args.units),
                needs.get(column.required, f"one {column.required}"),
                f"{column.help}: {', '.join(column.choices)}" if column.choices else column.help,
            )
            for column in columns
        ],
    )
    say(f"\nWrote {args.output}. Give each pier a row for each flow, and leave blank what you do not know.")
    say(f"Then run: scourcast check {as_typed(args.output)}")
    return 0
