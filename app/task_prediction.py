"""`scourcast predict afflux`, and `scourcast predict --model DIR TABLE`."""

import argparse
from typing import TYPE_CHECKING, Any

from .options import add_json_option, table_options
from .terminal import note, print_json, print_table, say

if TYPE_CHECKING:
    import pandas as pd

PREDICTIONS, REJECTED = "predictions.csv", "rejected.csv"
_ROWS_SHOWN, _FAULTS_SHOWN = 40, 3
_AFFLUX_INPUTS = {
    "depth": "normal depth downstream of the bridge, such as 3m or 10ft",
    "velocity": "mean velocity there, such as 1.5m/s",
    "froude": "Froude number there, in place of the velocity",
    "blockage": "share (0 to 1) of the flow area that the bridge blocks at that depth",
    "upstream_blockage": "the same at the upstream water level; four of the formulas need it",
    "bridge_type": "arch (default) or piers",
    "pier_shape": "for Yarnell: round (default), twin-diaphragm, twin, sharp, square or trestle",
}


def add_afflux_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "The rise in water level upstream of a bridge, by six published formulas."
    parser.epilog = "For example: --depth 3m --velocity 1.5m/s --blockage 0.3 --upstream-blockage 0.35"
    flow = parser.add_mutually_exclusive_group()
    for name, meaning in _AFFLUX_INPUTS.items():
        (flow if name in ("velocity", "froude") else parser).add_argument(
            "--" + name.replace("_", "-"), metavar="X", help=meaning
        )
    parser.add_argument("--units", choices=["us", "si"], help="units of figures typed with none")
    add_json_option(parser)


def run_afflux(args: argparse.Namespace) -> int:
    from ..engine.workbench.afflux_formulas import COLUMNS, afflux_at
    from ..sites.display import Display
    from .one_pier import typed_table

    typed = {name: getattr(args, name) for name in _AFFLUX_INPUTS if getattr(args, name) is not None}
    table = typed_table(typed, COLUMNS, args.units)
    display = Display(args.units or table.unit_system)
    formulas = afflux_at(table.records)
    for found in formulas.values():
        found["afflux"] = display.value(found["afflux"])
    if args.json:
        print_json({"unit": display.label(), "formulas": formulas})
        return 0
    rows = [
        (name, each["afflux"], "yes" if each["in_domain"] else "no", each["note"])
        for name, each in formulas.items()
    ]
    print_table(["formula", f"afflux ({display.label()})", "in domain", ""], rows, digits=3)
    return 0


def _print_rows(rows: "pd.DataFrame", confidence: float) -> None:
    shown = rows.head(_ROWS_SHOWN)
    shown = shown.assign(in_domain=shown["in_domain"].map({True: "yes", False: "no"}))
    say(f"The interval from lower to upper is meant to hold {100 * confidence:g}% of measurements.\n")
    print_table(list(shown), shown.itertuples(index=False), digits=3)
    if len(rows) > len(shown):
        say(f"... and {len(rows) - len(shown):,} more: -o DIR writes them all to {PREDICTIONS}.")


def run_table(args: argparse.Namespace) -> int:
    from ..engine.results.files import output_folder
    from ..engine.results.spreadsheets import write_csv
    from ..engine.workbench.prediction import predict_table
    from ..engine.workbench.stored import load_model
    from ..sites.display import Display
    from ..sites.units import round_si

    model = load_model(args.model)
    found = predict_table(model, args.table, args.confidence, **table_options(args))
    display = Display(found.table.unit_system)
    lengths = {name: display.header(name, "length") for name in found.rows.select_dtypes("float64")}
    rows = found.rows.assign(**{name: round_si(display.value(found.rows[name])) for name in lengths})
    rows = rows.rename(columns=lengths)
    if args.output:
        with output_folder(args.output, "predict", [args.table, args.model]) as folder:
            write_csv(rows, folder / PREDICTIONS)
            if len(found.rejected):
                write_csv(found.rejected, folder / REJECTED)
    if args.json:
        about: dict[str, Any] = {"task": model.task, "model": model.name, "confidence": args.confidence}
        tables = {"predictions": rows.to_dict("records"), "rejected": found.rejected.to_dict("records")}
        print_json(about | {"unit": display.label()} | tables)
    elif args.output:
        say(f"Wrote the {found.task.quantity} of {len(rows):,} rows to {args.output / PREDICTIONS}")
    else:
        say(f"{found.task.title}, by {model.name}.")
        _print_rows(rows.drop(columns=[lengths[name] for name in found.task.equations]), args.confidence)
    if outside := int((~rows["in_domain"]).sum()):
        share = f"{outside:,} of {len(rows):,} rows"
        note(f"Outside the model's domain, so not to be relied on: {share}. {found.task.advice}".strip())
    if len(found.rejected):
        note(f"Rows rejected: {found.rejected['source_row'].nunique():,}.")
        for fault in found.rejected[:_FAULTS_SHOWN].itertuples():
            note(f"  row {fault.source_row}, column {fault.column}: {fault.reason}")
    return 3 if len(found.rejected) else 0
