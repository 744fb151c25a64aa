"""`scourcast assess`: an inventory in, envelopes and a ranking out."""

import argparse
from pathlib import Path
from typing import Any

from ...sites.errors import require_extra
from ..decision_options import add_decision_options, decision_inputs, decision_settings
from ..options import (
    add_json_option,
    add_model_options,
    add_output_option,
    add_table_options,
    positive_int,
    table_options,
)
from ..terminal import note, print_json, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inventory",
        metavar="INVENTORY",
        nargs="?",
        type=Path,
        help="a CSV, Excel or Parquet table of piers (default: the bundled Knik River piers)",
    )
    add_output_option(parser, "scourcast-results")
    add_table_options(parser)
    add_model_options(parser)
    parser.add_argument("--scenarios", metavar="FILE", type=Path, help="a TOML file of your own scenarios")
    parser.add_argument("--seed", metavar="N", type=int, help="add the paper's small random noise to WC-Flow")
    parser.add_argument(
        "--estimate-flow",
        action="store_true",
        help="estimate a velocity and depth where none is given; such a pier is never cleared",
    )
    parser.add_argument("--workers", metavar="N", type=positive_int, help="threads (default: every core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this dask.distributed scheduler")
    parser.add_argument(
        "--format",
        choices=["netcdf", "zarr"],
        default="netcdf",
        help="the dataset's format; with zarr, a Parquet inventory of any size streams through",
    )
    parser.add_argument("--no-report", action="store_true", help="write no report, workbook or GeoJSON")
    add_json_option(parser)
    add_decision_options(parser)


def _assess_into(folder: Path, args: argparse.Namespace, options: dict[str, Any]) -> Any:
    from ...engine.assessment import assess
    from ...engine.results.summary import summarise
    from ...engine.results.writing import write_results
    from ...sites.bundled import knik_river
    from ...sites.inventory import read_inventory
    from ...sites.notes import recording

    with recording():  # the reader's warnings are stored too
        results = assess(
            read_inventory(args.inventory, **table_options(args), flows=not args.estimate_flow)
            if args.inventory
            else knik_river(),
            args.method,
            **options,
        )
    if args.inventory is None and args.units:
        results.attrs["unit_system"] = args.units
    write_results(results, folder, args.format)
    if not args.no_report:
        from ..report import write_report_files

        write_report_files(results, folder, args.model)
    return summarise(results)


def _stream_into(folder: Path, args: argparse.Namespace, options: dict[str, Any]) -> Any:
    from ...engine.streaming import stream

    found = stream(args.inventory, folder, units=args.units, rename=dict(args.column), **options)
    if not args.no_report:
        note(f"A streamed run writes no report. If the results fit in memory: scourcast report {args.output}")
    return found


def run(args: argparse.Namespace) -> int:
    from ...engine.results.files import example_folder, output_folder
    from ...sites.methods import method_named
    from ..summary import print_summary, summary

    if args.format == "zarr":
        require_extra("cluster", "zarr")
    parquet = args.inventory is not None and args.inventory.suffix.lower() in (".parquet", ".pq")
    streams = parquet and args.format == "zarr" and not method_named(args.method).needs_whole_file
    names = ("workers", "scheduler", "scenarios", "model", "confidence", "seed", "estimate_flow")
    options = {name: getattr(args, name) for name in names} | decision_settings(args)
    inputs = [args.inventory, args.scenarios, args.model, *decision_inputs(args)]
    if example := args.inventory is None:
        args.output = example_folder(args.output, "assess")
    with (
        output_folder(args.output, "assess", inputs, example=example) as folder,
        progress("Assessing") as options["progress"],
    ):
        found = (_stream_into if streams else _assess_into)(folder, args, options)
        figures = summary(found, folder, args.output)
    (print_json if args.json else print_summary)(figures)
    return 3 if figures["rejected_rows"] else 0
