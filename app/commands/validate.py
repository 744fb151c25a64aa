"""`scourcast validate`: the models and equations against measured scour."""

import argparse
import json
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ...sites.errors import UsageError, require_extra
from ..options import (
    add_json_option,
    add_model_options,
    add_output_option,
    add_table_options,
    positive_int,
    table_options,
)
from ..terminal import note, plain, print_json, print_table, progress, say

_ERRORS = ("r2", "rmse", "mae", "bias")
_RIVALS = {"hec18_refined": "HEC-18, refined"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Both methods are scored. --method picks the one that is printed group by group."
    parser.add_argument(
        "table",
        metavar="TABLE",
        nargs="?",
        type=Path,
        help="piers with measured scour (default: cross-validate on the bundled records, in a few minutes)",
    )
    add_model_options(parser)
    add_table_options(parser)
    add_output_option(parser, None)
    add_json_option(parser)
    group = parser.add_argument_group("with no table")
    group.add_argument(
        "--repeats", metavar="N", type=positive_int, default=5, help="of the folds (default 5)"
    )
    group.add_argument(
        "--trials", metavar="N", type=positive_int, default=50, help="of the paper's search (default 50)"
    )
    group.add_argument(
        "--splits",
        metavar="N",
        type=positive_int,
        default=20,
        help="of the paper's 80/20 splits (default 20)",
    )
    group.add_argument("--workers", metavar="N", type=positive_int, help="processes (default: every core)")


def _cross_validate(args: argparse.Namespace) -> tuple[Any, str, dict[str, Any]]:
    if args.model:
        raise UsageError("--model goes with a TABLE. Cross-validation trains its own models.")
    require_extra("train", "xgboost")
    from ...engine.models.pier import load_model
    from ...engine.models.pier.protocol import paper_protocol
    from ...engine.models.pier.validation import FOLDS, cross_validate

    load_model().scatter.at(args.confidence)  # refuse a bad level before minutes of work
    workers = args.workers or -1
    with progress("Cross-validating") as update:
        scored = cross_validate(args.repeats, args.confidence, workers, update)
    with progress("Following the paper's protocol") as update:
        protocol = paper_protocol(args.splits, args.trials, workers, update)
    return scored, args.units or "si", {"folds": FOLDS, "repeats": args.repeats, "paper_protocol": protocol}


def _score_table(args: argparse.Namespace) -> tuple[Any, str, dict[str, Any]]:
    from ...engine.models.pier import load_model
    from ...engine.models.pier.measurements import left_out_note, measurements
    from ...engine.models.pier.validation import score_models
    from ...sites.inventory import read_measurements
    from ...sites.methods import METHODS

    models = {method: load_model(method, args.model) for method in METHODS}
    table = read_measurements(args.table, **table_options(args))
    found, rejected = measurements(table)
    if len(rejected):
        note(f"Note: {left_out_note(rejected)}")
    about = {"model": models["field"].fingerprint, "rejected": rejected.to_dict("records")}
    return score_models(models, found, args.confidence), table.unit_system, about


def _write(folder: Path, scored: Any, display: Any, figures: dict[str, Any]) -> None:
    from ...engine.models.pier.validation import prediction_table
    from ...engine.plots.style import save
    from ...engine.plots.validation import validation_figures
    from ...engine.results.spreadsheets import write_csv

    (folder / "validation.json").write_text(json.dumps(plain(figures), indent=2), encoding="utf-8")
    write_csv(prediction_table(scored, display), folder / "predictions.csv")
    for name, rows in scored.sets.items():
        for kind, figure in validation_figures(scored, rows, display).items():
            save(figure, folder / f"{name.replace(' ', '-')}-{kind}.png")


def _print_set(name: str, result: dict[str, Any], figures: dict[str, Any]) -> None:
    from ...engine.wording import count, label

    say(
        f"\n{label(name)}: {result['records']:,} from {count(result['sites'], 'site')}, in {figures['unit']}\n"
    )
    print_table(
        ["", "R2", "RMSE", "MAE", "bias", "exceeded %", "overshoot", "of HEC-18's"],
        [
            [
                _RIVALS.get(predictor) or label(predictor),
                *(s[key] for key in _ERRORS),
                100 * s["exceedance"],
                s["overshoot"],
                s["overshoot_ratio"],
            ]
            for predictor, s in result["scores"].items()
        ],
        digits=3,
    )
    rows = []
    for group, each in result["groups"].items():
        ours, hec18 = each["scores"][figures["method"]], each["scores"]["hec18"]
        exceeded = 100 * ours["exceedance"], 100 * hec18["exceedance"]
        rows.append([group, each["records"], ours["mae"], hec18["mae"], *exceeded, ours["overshoot_ratio"]])
    say()
    print_table(
        [
            f"{figures['method']} method",
            "records",
            "MAE",
            "HEC-18",
            "exceeded %",
            "HEC-18",
            "overshoot ratio",
        ],
        rows,
    )


def _print_trials(result: dict[str, Any]) -> None:
    def bound(scores: dict[str, float]) -> list[float]:
        return [scores["mae"], 100 * scores["exceedance"], scores["overshoot_ratio"]]

    headers = ["MAE", "exceeded %", "overshoot ratio"]
    if result["forward"]:
        say("\nForward test: the field method, learning from the earlier dates of each record's own bridge\n")
        rows = [
            [name, each["records"], each["scores"]["field"]["mae"], *bound(each["scores"]["with_history"])]
            for name, each in result["forward"].items()
        ]
        print_table(["", "records", "MAE before", *headers], rows, digits=3)
    say("\nThe field method with an estimated flow (--estimate-flow)\n")
    scores = result["estimated_flow"]["scores"]
    names = {name: f"from {name.replace('_', ' ')}" for name in scores if name != "hec18"} | {
        "field": "the flow as given"
    }
    print_table(["", *headers], [[words, *bound(scores[name])] for name, words in names.items()], digits=3)
    if growth := result["growth"]:
        measured, ours, hec18 = (growth[name] for name in ("measured", "field", "hec18"))
        say(
            f"\nAt one pier, measured scour grows as velocity x depth to the power {measured['power']:.2f} "
            f"(standard error {measured['error']:.2f}, {measured['bridges']} bridges). "
            f"The field method has {ours['power']:.2f}, and HEC-18 {hec18['power']:.2f}."
        )


def _print_protocol(protocol: dict[str, Any]) -> None:
    from ...engine.wording import label

    say(f"\nThe published method by the paper's protocol, on {protocol['tests']} flume tests, in ft")
    say(f"\nShipped settings, median of {protocol['splits']} stratified 80/20 splits:\n")
    rows = [[label(name), *(each[key] for key in _ERRORS[:3])] for name, each in protocol["median"].items()]
    print_table(["", "R2", "RMSE", "MAE"], rows, digits=3)
    say(f"\nThe first split, after a random search of {protocol['trials']} trials:\n")
    tested = (*_ERRORS[:3], "residual_p05", "residual_p95")
    print_table(
        ["", "train R2", "5-fold R2", "test R2", "RMSE", "MAE", "residual 5%", "95%"],
        [
            [
                label(name),
                each["train"]["r2"],
                each["cross_validation"]["r2"],
                *(each["test"][key] for key in tested),
            ]
            for name, each in protocol["searched"].items()
        ],
        digits=3,
    )


def _print(figures: dict[str, Any]) -> None:
    if "folds" in figures:
        say(
            f"Nested cross-validation: {figures['folds']} folds by bridge and laboratory, x {figures['repeats']}."
        )
    say(
        f"Exceeded and overshoot are of a method's {figures['confidence'] * 100:g}% bound, or of an equation itself."
    )
    for name, result in figures["sets"].items():
        _print_set(name, result, figures)
        if "forward" in result:
            _print_trials(result)
    if "paper_protocol" in figures:
        _print_protocol(figures["paper_protocol"])


def run(args: argparse.Namespace) -> int:
    from ...engine.models.pier.validation import summary
    from ...engine.results.files import output_folder
    from ...sites.display import Display

    writing = (
        output_folder(args.output, "validate", [args.table, args.model]) if args.output else nullcontext()
    )
    with writing as folder:
        scored, system, about = (_score_table if args.table else _cross_validate)(args)
        display = Display(system)
        figures = {"method": args.method, "unit": display.label(), "confidence": args.confidence}
        figures |= {"sets": summary(scored, display), **about}
        if folder:
            _write(folder, scored, display, figures)
    (print_json if args.json else _print)(figures)
    if not args.json:
        say(f"\nWrote plots and predictions to {args.output}" if args.output else "\nFor plots, add -o DIR.")
    return 3 if about.get("rejected") else 0
