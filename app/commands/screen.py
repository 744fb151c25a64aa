"""`scourcast screen`: rank a National Bridge Inventory file by expected annual loss."""

import argparse
from pathlib import Path

from ..decision_options import add_assumptions_option
from ..options import add_json_option, add_output_option, add_table_options, positive_int, table_options
from ..terminal import note, print_json, print_table, say

_SHOWN = {
    "rank": "Rank",
    "structure_number": "Structure",
    "crosses": "Crosses",
    "scour_code": "Item 113",
    "traffic": "Traffic",
    "failure_cost": "Failure ($)",
    "expected_annual_loss": "Loss ($/year)",
    "remark": "",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("nbi", metavar="NBI_FILE", type=Path, help="FHWA's comma-delimited file")
    add_output_option(parser, "screening")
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
        help="bridges to show, and to list piers for (default 25)",
    )
    add_assumptions_option(parser)
    add_table_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from ...engine.screening import screen, summary, write_screening

    result = screen(args.nbi, owners=args.owner, assumptions=args.assumptions, **table_options(args))
    write_screening(result, args.output, args.top, args.units or "us", [args.nbi, args.assumptions])
    figures, top = summary(result), result.bridges.head(args.top)
    if args.json:
        print_json({**figures, "output": args.output, "top": top.to_dict("records")})
    else:
        remark = top["closed"].map({True: "closed", False: ""}).mask(top["scour_code"] == "0", "failed")
        shown = top.assign(remark=remark, failure_cost=top["failure_cost"].astype(float))
        print_table(list(_SHOWN.values()), shown[list(_SHOWN)].to_numpy(), digits=0)
        say(
            "\nRanked {ranked:,} of {structures:,} structures: {not_over_water:,} are not over water, and "
            "{other_owners:,} have other owners.\n"
            "Scour critical (item 113 is 0-3): {scour_critical:,}, of which {failed:,} have already failed.\n"
            "Detours coded 199 or 999 km, for which an assumed length stands in: {detours_flagged:,}.\n"
            "Losses rest on unconfirmed tables and old prices (`scourcast assumptions`): use them to rank.".format(
                **figures
            )
        )
        say(
            f"Wrote bridges.csv in {args.output}. Fill in a copy of piers_to_fill.csv for `scourcast assess`."
        )
    if len(result.rejected):
        note(f"Unusable cells count as blank: {len(result.rejected):,}. See {args.output / 'rejected.csv'}.")
    return 3 if len(result.rejected) else 0
