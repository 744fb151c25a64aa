"""`scourcast template`: an inventory or a survey to fill in."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ...sites.errors import InputError, as_typed
from ..options import add_inventory_output_option
from ..terminal import print_table, say

if TYPE_CHECKING:
    from ...sites.columns import Column


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inventory_output_option(parser)
    parser.set_defaults(output=None)
    parser.add_argument("--units", choices=["us", "si"], default="us", help="feet (default) or metres")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--all",
        action="store_true",
        help="add the columns for footings, piles, decks, elevations and soundings",
    )
    kind.add_argument(
        "--survey",
        action="store_true",
        help="write a workbook for `scourcast hydraulics` (default survey.xlsx)",
    )


def _describe(columns: Iterable["Column"], system: str) -> None:
    def need(column: "Column") -> str:
        words = f"one {column.required}" if isinstance(column.required, str) else "yes" * column.required
        return f"{words}, at a pier" if column.unless else words

    def meaning(column: "Column") -> str:
        listed = all(choice in column.help for choice in column.choices)
        return column.help if listed else f"{column.help}: {', '.join(column.choices)}"

    print_table(
        ["Column", "Required", "Meaning"],
        [(column.header(system), need(column), meaning(column)) for column in columns],
    )


def _survey(path: Path, system: str) -> None:
    from ...sites.rivers.survey_columns import survey_template
    from ..inventory_file import write_sheets

    sheets = survey_template(system)
    write_sheets(sheets, path)
    for name, (_, columns) in sheets.items():
        say(f"\nSheet {name}:")
        _describe(columns, system)
    say(f"\nWrote {path}. Replace the example's rows on each sheet, and leave blank what you do not know.")
    say(f"Then run: scourcast hydraulics {as_typed(path)}")


def _inventory(path: Path, system: str, everything: bool) -> None:
    from ...sites.template import ALL_COLUMNS, USUAL_COLUMNS, template
    from ..inventory_file import write_inventory

    columns = ALL_COLUMNS if everything else USUAL_COLUMNS
    write_inventory(template(system, columns), path)
    _describe(columns, system)
    say(f"\nWrote {path}. Give each pier and abutment a row for each flow.")
    say("Replace the example's rows, and leave blank what you do not know.")
    say(f"Then run: scourcast check {as_typed(path)}")


def run(args: argparse.Namespace) -> int:
    path = args.output or Path("survey.xlsx" if args.survey else "inventory.csv")
    if path.is_file() and path.stat().st_size:
        raise InputError(f"{path} exists, and may be filled in already. Choose another name with -o.")
    if args.survey:
        _survey(path, args.units)
    else:
        _inventory(path, args.units, args.all)
    return 0
