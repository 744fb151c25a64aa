"""`scourcast train`: compare models for a task and keep the best. For piers, also refit the ensembles."""

import argparse
from pathlib import Path
from typing import Any

from ...engine.workbench.tasks import task_names
from ...sites.errors import UsageError, require_extra
from ..options import add_json_option, add_output_option, add_table_options, positive_int, table_options
from ..terminal import print_json, progress, say


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**31:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**31 - 1}")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", choices=task_names(), help=", ".join(task_names()))
    parser.add_argument(
        "table",
        metavar="TABLE",
        nargs="?",
        type=Path,
        help="measurements (for pier: added to the bundled ones)",
    )
    add_output_option(parser, "scourcast-model")
    add_table_options(parser)
    parser.add_argument(
        "--only",
        choices=["ensemble", "comparison"],
        help="for pier: only the models that `assess --model` uses, or only the comparison",
    )
    add_json_option(parser)
    group = parser.add_argument_group("the comparison")
    group.add_argument(
        "--families",
        metavar="A,B",
        type=lambda text: [name.strip() for name in text.split(",")],
        default=[],
        help="compare these families, such as svr,xgboost, in place of the task's own list",
    )
    group.add_argument("--tuner", metavar="NAME", help="random, bayesian, pso, rfo or rpso, for every family")
    group.add_argument("--trials", metavar="N", type=positive_int, help="trials of each search")
    group.add_argument(
        "--by-study", action="store_true", help="tune and choose for a study that the model never saw"
    )
    group.add_argument(
        "--seed", metavar="N", type=_seed, default=0, help="of the folds and searches (default 0)"
    )
    group.add_argument(
        "--workers", metavar="N", type=positive_int, help="processes (default: the cores, up to 8)"
    )


def _fit_ensembles(args: argparse.Namespace, folder: Path) -> dict[str, Any]:
    from ...engine.models.pier.training import train_pier_models
    from ...sites.inventory import read_measurements

    table = read_measurements(args.table, **table_options(args)) if args.table else None
    with progress("Fitting the pier ensembles") as update:
        return train_pier_models(table, folder, update)


def run(args: argparse.Namespace) -> int:
    if args.only and args.task != "pier":
        raise UsageError("--only goes with the pier task.")
    require_extra("train", "optuna", "skops", "xgboost")
    from ...engine.results.files import output_folder
    from ...engine.workbench.comparison import compare, entrants
    from ...engine.workbench.samples import gather, read_task_table
    from ...engine.workbench.tasks import load_task
    from ..comparison_report import print_comparison, write_comparison

    task = load_task(args.task)
    candidates = entrants(task, args.families, args.tuner, args.trials)
    samples = comparison = None
    if args.only != "ensemble":
        samples = gather(
            task, read_task_table(task, args.table, **table_options(args)) if args.table else None
        )
    figures: dict[str, Any] = {"task": task.name, "folder": str(args.output)}
    with output_folder(args.output, "train", [args.table], update=bool(args.only)) as folder:
        if task.name == "pier" and args.only != "comparison":
            figures["ensemble"] = _fit_ensembles(args, folder)
        if samples:
            with progress("Comparing models") as update:
                settings = {"by_study": args.by_study, "seed": args.seed, "workers": args.workers}
                comparison = compare(task, samples, candidates, progress=update, **settings)
            write_comparison(comparison, folder)
            figures |= comparison.summary()
        figures["files"] = sorted(path.name for path in folder.iterdir())
    if args.json:
        print_json(figures)
    else:
        if comparison:
            print_comparison(comparison)
            say(f"Apply it with: scourcast predict --model {args.output} TABLE")
        if "ensemble" in figures:
            say(f"Use the refitted pier ensembles with: scourcast assess INVENTORY --model {args.output}")
        say(f"Wrote {', '.join(figures['files'])} to {args.output}")
    return 3 if samples and samples.unreadable else 0
