"""The command-line options that turn scour into decisions."""

import argparse
import re
from pathlib import Path
from typing import Any

from .flood_options import add_peaks_options, peaks_setting

_MULTIPLES = {"": 1, "k": 1e3, "m": 1e6}


def parse_dollars(text: str) -> float:
    amount = re.fullmatch(
        r"\$?((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?:e\+?\d+)?)([km]?)", text.strip().lower()
    )
    if not amount:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not an amount of dollars, such as 750000, 750k or 1.5M"
        )
    return round(float(amount[1]) * _MULTIPLES[amount[2]], 2)


def add_assumptions_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--assumptions", metavar="FILE", type=Path, help="your changes to what `scourcast assumptions` prints"
    )


def add_budget_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--budget",
        metavar="DOLLARS",
        type=parse_dollars,
        help="write the plan that saves most for this money",
    )


def add_decision_options(parser: argparse.ArgumentParser) -> None:
    add_peaks_options(parser)
    group = parser.add_argument_group("risk and plan")
    group.add_argument(
        "--quantiles",
        metavar="FILE",
        type=Path,
        help="stated floods: a table of bridge_id, return_period, discharge",
    )
    group.add_argument(
        "--nbi", metavar="FILE", type=Path, help="a National Bridge Inventory file, for consequences"
    )
    group.add_argument(
        "--sections",
        metavar="FILE",
        type=Path,
        help="ground lines: a table of bridge_id, station, elevation and, if repeated, date",
    )
    group.add_argument(
        "--flow-factor",
        metavar="X",
        type=float,
        help="make every flood this many times as large, such as 1.2",
    )
    group.add_argument(
        "--what-if",
        metavar="X",
        type=float,
        action="append",
        help="also give each margin in floods this many times as large (repeatable)",
    )
    group.add_argument(
        "--flow-year", metavar="YEAR", type=int, help="let floods grow to the flow factor by this year"
    )
    group.add_argument(
        "--horizon", metavar="YEARS", type=float, help="the life over which risk is counted (default 50)"
    )
    add_budget_option(group)
    add_assumptions_option(group)
    group.add_argument(
        "--contraction-model",
        metavar="DIR",
        type=Path,
        help="a trained model, to show beside Laursen's scour",
    )


def decision_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `assess`."""
    names = (
        "quantiles",
        "nbi",
        "sections",
        "budget",
        "horizon",
        "flow_factor",
        "flow_year",
        "what_if",
        "assumptions",
        "contraction_model",
    )
    return {"peaks": peaks_setting(args), "flood_units": args.units} | {
        name: getattr(args, name) for name in names
    }


def decision_inputs(args: argparse.Namespace) -> list[Path | None]:
    """The files that those options read."""
    return [
        *dict(args.peaks).values(),
        args.quantiles,
        args.nbi,
        args.sections,
        args.assumptions,
        args.contraction_model,
    ]
