"""`scourcast report`: the report, workbook and GeoJSON again, from stored results."""

import argparse
from pathlib import Path

from ..terminal import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a folder written by `scourcast assess`")
    parser.add_argument("--model", metavar="DIR", type=Path, help="the model of that run, if it was your own")
    parser.add_argument("--units", choices=["us", "si"], help="feet or metres (default: the inventory's)")


def run(args: argparse.Namespace) -> int:
    from ...engine.results.dataset import open_results, stored_results
    from ...engine.results.files import output_folder
    from ..report import write_report_files

    results = open_results(args.folder).load()
    results.attrs["unit_system"] = args.units or results.attrs["unit_system"]
    target = stored_results(args.folder).parent
    with output_folder(target, "assess", [args.model], update=True) as folder:
        write_report_files(results, folder, args.model)
        names = sorted(path.name for path in folder.iterdir())
    say(f"Wrote {', '.join(names)} to {target}")
    return 0
