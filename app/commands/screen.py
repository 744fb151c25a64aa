"""`scourcast screen`: rank a National Bridge Inventory file by expected annual loss, and plan for a budget."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..decision_options import add_assumptions_option, add_budget_option
from ..options import add_json_option, add_output_option, add_table_options, positive_int, table_options
from ..terminal import note, print_json, print_table, say

if TYPE_CHECKING:
    import pandas as pd

_SHOWN = {
    "rank": "Rank",
    "structure_number": "Structure",
    "crosses": "Crosses",
    "scour_code": "Item 113",
    "traffic": "Traffic",
    "expected_annual_loss": "Loss ($/year)",
    "assumed_share": "Assumed",
    "next_step": "Next step",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "nbi",
        metavar="NBI_FILE",
        type=Path,
        help="FHWA's delimited or fixed-width file, SNBI as JSON or tables, an InfoBridge or NTAD export, or a zip",
    )
    add_output_option(parser, "screening")
    add_budget_option(parser)
    parser.add_argument(
        "--owner",
        action="append",
        default=[],
        help="a code of item 22, or state, county, town, city, local, federal, tribal, railroad, private (repeatable)",
    )
    parser.add_argument(
        "--top",
        metavar="N",
        type=positive_int,
        default=25,
        help="bridges to show, and to list foundations for (default 25)",
    )
    parser.add_argument("--no-report", action="store_true", help="write no report, workbook or GIS layer")
    add_assumptions_option(parser)
    add_table_options(parser)
    add_json_option(parser)


def _print(top: "pd.DataFrame", figures: dict[str, Any], folder: Path) -> None:
    say(f"{figures['headline']}.\n")
    if len(top):
        shown = top.assign(
            assumed_share=top["assumed_share"].map(lambda share: f"{share:.0%}" if share else ""),
            next_step=("funded: " + top["funded"]).fillna(top["next_step"]),
        )
        print_table(list(_SHOWN.values()), shown[list(_SHOWN)].to_numpy(), digits=0)
        say()
    if figures["plan"] and (bought := figures["plan"]["by_action"]):
        rows = [(action, total["bridges"], float(total["cost"])) for action, total in bought.items()]
        print_table(["Programme", "Bridges", "Cost ($)"], rows, digits=0)
        say()
    say("\n".join(figures["statements"]))
    say(f"\nWrote in {folder}: {', '.join(figures['files'].values())}.")
    say(
        "Next, give each pier's width in a copy of piers_to_fill.csv, for `scourcast assess --estimate-flow`."
    )


def run(args: argparse.Namespace) -> int:
    from ...engine.programme.digest import open_bridges
    from ...engine.screening import screen
    from ..programme import write_screening

    result = screen(
        args.nbi, owners=args.owner, budget=args.budget, assumptions=args.assumptions, **table_options(args)
    )
    figures = write_screening(
        result,
        args.output,
        top=args.top,
        system=args.units or "us",
        report=not args.no_report,
        inputs=[args.nbi, args.assumptions],
    )
    if args.json:
        print_json(
            {**figures, "output": args.output, "top": result.bridges.head(args.top).to_dict("records")}
        )
    else:
        _print(open_bridges(result).head(args.top), figures, args.output)
    if len(result.rejected):
        note(
            f"Unusable rows and cells: {len(result.rejected):,}. See {args.output / figures['files']['rejected.csv']}."
        )
    return 3 if len(result.rejected) else 0
