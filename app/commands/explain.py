"""`scourcast explain`: why one pier's scour is what it is, or what drives a model."""

import argparse
from pathlib import Path
from typing import Any

from ...sites.errors import UsageError
from ..one_pier import add_pier_arguments, pier_inventory, typed_inputs
from ..options import (
    add_json_option,
    add_model_options,
    add_output_option,
    add_table_options,
    positive_int,
    table_options,
)
from ..terminal import note, print_json, print_table, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With no pier, it explains the model: over INVENTORY, or else over the bundled records."
    parser.add_argument("inventory", metavar="INVENTORY", nargs="?", type=Path, help="a table of piers")
    group = parser.add_argument_group("a pier of the inventory (default: Knik River)")
    group.add_argument("--bridge", metavar="ID", help="its bridge_id")
    group.add_argument("--pier", metavar="ID", help="its pier_id")
    group.add_argument("--row", metavar="N", type=positive_int, help="or one record, by its row in the file")
    group.add_argument(
        "--scenario",
        metavar="NAME",
        help="default: the one with the deepest scour; for a typed pier, baseline",
    )
    group.add_argument("--scenarios", metavar="FILE", type=Path, help="a TOML file of your own scenarios")
    add_pier_arguments(parser)
    add_model_options(parser)
    add_table_options(parser)
    add_output_option(parser, None)
    add_json_option(parser)


def _inventory(args: argparse.Namespace) -> Any:
    from ...sites.bundled import knik_river
    from ...sites.inventory import read_inventory

    return read_inventory(args.inventory, **table_options(args)) if args.inventory else knik_river()


def _print_pier(pier: dict[str, Any]) -> None:
    from ...engine.explanations.pier import PLAYERS
    from ...engine.wording import bound_name, label, quantity

    unit = pier["unit"]

    def described(inputs: dict[str, Any], names: tuple[str, ...], assumed: Any = ()) -> str:
        def one(name: str) -> str:
            value = (
                inputs[name] if isinstance(inputs[name], str) else quantity(inputs[name], pier["units"][name])
            )
            return f"{name} " * (len(names) > 1) + value + "*" * (name in assumed)

        return ", ".join(map(one, names))

    say(f"{pier['name']}, {pier['scenario']}, by the {pier['method']} method")
    say(
        f"Scour {pier['scour']:.2f} {unit}, {bound_name(pier['confidence'])} {pier['scour_upper']:.2f} {unit}, "
        f"HEC-18 {pier['hec18']:.2f} {unit}\n"
    )
    rows = [["Typical pier", pier["base"], ""]]
    for player, share in pier["contributions"].items():
        title, names = PLAYERS.get(player, (label(player), ()))
        rows.append([title, round(share, 2) + 0.0, described(pier["inputs"], names, pier["assumed"])])
    print_table(["", f"scour ({unit})", "input"], [*rows, ["This pier", pier["scour"], ""]])
    if pier["assumed"]:
        say("\n* Assumed or estimated.")
    say(f"The typical pier is round-nosed and aligned: {described(pier['typical'], tuple(pier['typical']))}.")
    if pier["beyond_data"]:
        say(f"Outside the model's training data: {', '.join(pier['beyond_data'])}.")


def _explain_pier(args: argparse.Namespace, model: Any, typed: dict[str, str]) -> dict[str, Any]:
    from ...engine.assessment import assess
    from ...engine.explanations.record import find_cell, record_explanation
    from ...engine.plots.piers import waterfall
    from ...engine.results.files import output_folder

    inventory = pier_inventory(typed, args.units) if typed else _inventory(args)
    results = assess(
        inventory, args.method, model=model, confidence=args.confidence, scenarios=args.scenarios
    )
    if args.units and not args.inventory:
        results.attrs["unit_system"] = args.units
    scenario = args.scenario or ("baseline" if typed else None)
    pier = record_explanation(results, *find_cell(results, args.bridge, args.pier, args.row, scenario), model)
    if typed:
        pier["name"] = "One pier"
    if args.output:
        with output_folder(args.output, "explain", [args.inventory, args.model, args.scenarios]) as folder:
            waterfall(pier).save(folder / "waterfall.svg")
    return pier


def _print_model(figures: dict[str, Any]) -> None:
    say(
        f"What drives the {figures['method']} method: {figures['explainer']}, on {figures['records']} records.\n"
    )
    print_table(
        ["input", f"mean |SHAP| ({figures['unit']})", "share", "correlation with scour"],
        [
            [row[key] for key in ("label", "mean_abs_shap", "share", "correlation")]
            for row in figures["ranking"]
        ],
        digits=3,
    )


def _explain_model(args: argparse.Namespace, model: Any) -> dict[str, Any]:
    from ...engine.explanations.model import explain_model
    from ...engine.models.pier.measurements import left_out_note
    from ...engine.plots import importance, style
    from ...engine.results.files import output_folder
    from ...sites.gaps import prepare

    conditions, system = None, args.units or "si"
    if args.inventory:
        inventory = _inventory(args)
        prepared = prepare(inventory, args.method)
        conditions, system = prepared.conditions, inventory.unit_system
        if len(prepared.rejected):
            note(f"Note: {left_out_note(prepared.rejected)}")
    found = explain_model(model, conditions, system)
    if args.output:
        sizes = {f"Mean |SHAP| ({found.unit})": abs(found.shap).mean(axis=0)}
        plots = {
            "importance": importance.importance(found.labels, sizes),
            "beeswarm": importance.beeswarm(found.labels, found.shap, found.values, found.unit),
            "dependence": importance.dependence(found.axes, found.shap, found.values, found.unit),
            "correlation": importance.correlation_against_shap(
                found.labels, found.shap, found.values, found.scour
            ),
        }
        with output_folder(args.output, "explain", [args.inventory, args.model]) as folder:
            for name, figure in plots.items():
                style.save(figure, folder / f"{name}.png")
    about = {
        "method": model.method,
        "model": model.fingerprint,
        "explainer": found.explainer,
        "unit": found.unit,
    }
    return about | {"records": len(found.scour), "base": found.base, "ranking": found.ranking()}


def run(args: argparse.Namespace) -> int:
    from ...engine.models.pier import load_model

    typed = typed_inputs(args)
    chosen = any(choice is not None for choice in (args.bridge, args.pier, args.row))
    if typed and (chosen or args.inventory):
        raise UsageError(
            "Either type a pier's inputs, or choose one from an inventory with --bridge and --pier."
        )
    if (args.scenario or args.scenarios) and not (typed or chosen):
        raise UsageError("A scenario goes with one pier: add --bridge and --pier, or --row.")
    model = load_model(args.method, args.model)
    figures = _explain_pier(args, model, typed) if typed or chosen else _explain_model(args, model)
    if args.json:
        print_json(figures)
    else:
        (_print_pier if typed or chosen else _print_model)(figures)
        say(f"\nWrote the plots to {args.output}" if args.output else "\nFor plots, add -o DIR.")
    return 0
