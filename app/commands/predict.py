"""`scourcast predict`: one pier, afflux at one bridge, or a trained model on a table."""

import argparse
import warnings
from pathlib import Path
from typing import Any

from ...sites.errors import UsageError
from ..one_pier import (
    CAUTION_NOTE,
    add_pier_arguments,
    assess_pier,
    pier_inventory,
    typed_figures,
    typed_inputs,
    warnings_about,
)
from ..options import add_json_option, add_model_options, add_output_option, add_table_options
from ..terminal import print_json, print_table, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "For the rise in water level at a bridge, see `scourcast predict afflux --help`."
    parser.add_argument("table", metavar="TABLE", nargs="?", type=Path, help="rows to apply --model to")
    add_pier_arguments(parser)
    add_model_options(parser)
    add_table_options(parser)
    add_output_option(parser, None)
    add_json_option(parser)


def _print_pier(pier: dict[str, Any]) -> None:
    units = pier["units"]
    length, bound = units["scour"], f"{pier['confidence'] * 100:g}% bound"
    say(
        f"Scour {pier['scour']:.2f} {length}, {bound} {pier['scour_upper']:.2f} {length}, "
        f"HEC-18 {pier['equations']['hec18']:.2f} {length} ({pier['method']} method)"
    )
    for warning in warnings_about(pier):
        say(warning)
    if not pier["in_domain"]:
        say("This pier lies outside the range of the model's training data.")
    say()
    estimates = [
        (kind, name, value) for kind in ("member", "equation") for name, value in pier[f"{kind}s"].items()
    ]
    print_table(["", "estimate", f"scour ({length})"], estimates)
    say()
    flow = {"V": "velocity", "y": "depth", "Vc": "critical_velocity", "T": "duration", "scour": "scour"}
    print_table(
        [
            "scenario",
            *(f"{symbol} ({units[name]})" for symbol, name in flow.items()),
            bound,
            "HEC-18",
            "in domain",
        ],
        [
            [
                scenario,
                *(cell[name] for name in (*flow.values(), "scour_upper")),
                cell["equations"]["hec18"],
                "yes" if cell["in_domain"] else "no",
            ]
            for scenario, cell in pier["scenarios"].items()
        ],
    )
    assumed = {name: pier["inputs"][name] for name in pier["assumed"]}
    texts = [
        f"{name} {value:.3g} {units[name]}".strip() if name in units else f"{name} {value}"
        for name, value in assumed.items()
    ]
    if texts:
        say(f"\nAssumed: {', '.join(texts)}.")


def run(args: argparse.Namespace) -> int:
    typed = typed_inputs(args)
    if args.table is not None:
        if typed or args.model is None:
            raise UsageError(
                "Give a TABLE with --model DIR, or one pier. For an inventory: scourcast assess TABLE"
            )
        from ..task_prediction import run_table

        return run_table(args)
    if args.output is not None:
        raise UsageError("-o goes with a TABLE. For one pier, use --json.")
    inventory = pier_inventory(typed, args.units)
    warnings.filterwarnings("ignore", CAUTION_NOTE)
    results = assess_pier(inventory, args.method, args.units, model=args.model, confidence=args.confidence)
    (print_json if args.json else _print_pier)(typed_figures(results))
    return 0
