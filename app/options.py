"""Command-line options that several commands share."""

import argparse
from pathlib import Path
from typing import Any


def _mapping(text: str) -> tuple[str, str]:
    theirs, _, ours = text.rpartition("=")
    if not theirs.strip() or not ours.strip():
        raise argparse.ArgumentTypeError(f"{text!r}: write it as 'Their header=velocity_fps'")
    return theirs.strip(), ours.strip()


def positive_int(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--units", choices=["us", "si"], help="units of the columns whose header names none")
    parser.add_argument("--sheet", metavar="NAME", help="the workbook's sheet to read")
    parser.add_argument(
        "--column",
        metavar="THEIRS=OURS",
        type=_mapping,
        action="append",
        default=[],
        help="read a header under a known name, as in 'Flow speed=velocity_fps' (repeatable)",
    )


def table_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords that every table reader takes."""
    return {"units": args.units, "sheet": args.sheet, "rename": dict(args.column)}


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        choices=["field", "published"],
        default="field",
        help="field (default) learns from bridges and flumes; published is Khan and Ismael's flume model",
    )
    parser.add_argument("--model", metavar="DIR", type=Path, help="a model written by `scourcast train`")
    parser.add_argument(
        "--confidence", metavar="P", type=float, default=0.95, help="level of the upper bound (default 0.95)"
    )


def add_output_option(parser: argparse.ArgumentParser, default: str | None) -> None:
    where = f" (default {default})" if default else ""
    parser.add_argument(
        "-o", "--output", metavar="DIR", type=Path, default=default, help=f"output folder{where}"
    )


def add_inventory_output_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        default="inventory.csv",
        help="a .csv or .xlsx file (default inventory.csv)",
    )


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
