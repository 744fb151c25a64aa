"""`scourcast predict afflux`: by formula from typed figures, or by the solver from a model, beside the formulas."""

import argparse
from pathlib import Path

from ...sites.errors import UsageError
from ..task_prediction import add_afflux_arguments, run_afflux
from ..terminal import note, print_json, print_table, say

_TYPED = ("depth", "velocity", "froude", "blockage", "upstream_blockage")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_afflux_arguments(parser)
    parser.add_argument(
        "model",
        metavar="MODEL",
        nargs="?",
        type=Path,
        help="a HEC-RAS plan or a survey workbook, in place of the figures: its backwater is solved as well",
    )


def _run_model(args: argparse.Namespace) -> int:
    from ...engine.hydraulics.afflux import study_afflux
    from ...engine.hydraulics.studies import read_study
    from ...engine.workbench.afflux_formulas import COLUMNS
    from ...sites.rivers.study import MOST_PICTURED
    from ..one_pier import typed_table

    words = {name: getattr(args, name) for name in ("bridge_type", "pier_shape") if getattr(args, name)}
    if words:
        columns = [column for column in COLUMNS if column.name in words]
        words = typed_table(words, columns).records[list(words)].iloc[0].to_dict()
    study = read_study(args.model, units=args.units)
    if not study.solved or study.counts()["bridges"] > sum(len(each[0].crossings) for each in study.solved):
        raise UsageError(
            f"{args.model}: afflux needs roughness, and a survey of {MOST_PICTURED} bridges at most."
        )
    table, units = study_afflux(study, **words)
    for remark in study.remarks():
        note(remark)
    if args.json:
        print_json({"units": units, "floods": table.to_dict("records")})
        return 0
    table = table.drop(columns=["depth", "upstream_blockage"]).dropna(axis=1, how="all")
    table["flagged"] = table["flagged"].map({True: "yes", False: ""})
    headers = [f"{name} ({units[name]})" if name in units else name for name in table]
    print_table(headers, table.itertuples(index=False))
    say(
        "\nA formula is shown only within its domain. Yarnell's counts the piers alone, and the others are for arches."
    )
    return 0


def run(args: argparse.Namespace) -> int:
    typed = {name for name in _TYPED if getattr(args, name) is not None}
    if args.model and not typed:
        return _run_model(args)
    if args.model or not (typed >= {"depth", "blockage"} and typed & {"velocity", "froude"}):
        raise UsageError("Give --depth, --blockage, and --velocity or --froude; or else only a MODEL.")
    return run_afflux(args)
