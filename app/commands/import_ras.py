"""`scourcast import-ras`: a HEC-RAS 1D steady model in, an inventory out."""

import argparse
from pathlib import Path

from ..study_command import add_study_options, finish, study_options


def _years(text: str) -> tuple[str, float]:
    profile, _, years = text.rpartition("=")
    try:
        return profile, float(years)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r}: write it as 'PF 1=100'") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="PLAN",
        type=Path,
        help="a text plan (Project.p01), its output (Project.p01.hdf), a geometry (.g01), or a zipped project",
    )
    parser.add_argument(
        "--solve", action="store_true", help="recompute an output's levels, and print the difference"
    )
    parser.add_argument(
        "--flows", metavar="FILE", type=Path, help="a steady flow file, in place of the plan's"
    )
    parser.add_argument(
        "--plan", metavar="NAME", help="which plan of a zip, such as p02; its current one by default"
    )
    parser.add_argument(
        "--return-period",
        metavar="PROFILE=YEARS",
        type=_years,
        action="append",
        default=[],
        help="for a profile whose name does not give it, as in 'PF 1=100' (repeatable)",
    )
    add_study_options(parser)


def run(args: argparse.Namespace) -> int:
    from ...sites.ras import ras_study

    options = {"solve": args.solve, "flows": args.flows, "plan": args.plan} | study_options(args)
    finish(ras_study(args.model, return_periods=dict(args.return_period), **options), args)
    return 0
