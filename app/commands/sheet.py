"""`scourcast sheet`: a bridge's scour evaluation, from stored results."""

import argparse
import re
from pathlib import Path

from ...sites.errors import InputError, UsageError
from ..options import positive_int
from ..terminal import progress, say

MOST_IN_ONE_FILE = 2_000
_STATUSES = ("critical", "unknown foundation", "incomplete", "watch", "adequate")


def _status(text: str) -> str:
    words = text.lower().replace("-", " ").replace("_", " ").strip()
    return _STATUSES[1] if words == "unknown" else words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", metavar="RESULTS", type=Path, help="a folder written by `scourcast assess`"
    )
    which = parser.add_argument_group("which bridges (each option can be repeated)")
    which.add_argument(
        "--bridge", metavar="NAME", action="append", default=[], help="a bridge_id, in any case"
    )
    which.add_argument(
        "--rank",
        metavar="N",
        type=positive_int,
        action="append",
        default=[],
        help="a bridge's rank in the report",
    )
    which.add_argument("--status", type=_status, choices=_STATUSES, action="append", default=[])
    which.add_argument("--all", action="store_true", help="every bridge")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="an HTML file (default sheet.html)")
    parser.add_argument(
        "--each", action="store_true", help="write a file for each bridge, in the folder -o (default sheets)"
    )
    parser.add_argument("--units", choices=["us", "si"], help="feet or metres (default: the inventory's)")
    parser.add_argument(
        "--rating", metavar="FILE", type=Path, help="one bridge's gauge rating, for its triggers as stages"
    )
    parser.add_argument(
        "--area-ratio",
        metavar="X",
        type=float,
        default=1.0,
        help="the bridge's drainage area over that gauge's",
    )


def _file_name(rank: int, bridge: str, count: int) -> str:
    """The rank keeps apart names that a file system cannot."""
    words = "-".join(re.findall(r"[^\W_]+", bridge))[:50]
    return f"{rank:0{len(str(count))}}-{words or 'bridge'}.html"


def run(args: argparse.Namespace) -> int:
    from ...engine.evaluation.bridges import Evaluator
    from ...engine.results.dataset import open_results, stored_results
    from ...engine.results.files import output_file, output_folder
    from ...engine.wording import count
    from ...sites.gauges.series import read_rating
    from ..sheet import bridge_title, sheet_bodies, sheets_page

    target = args.output or Path("sheets" if args.each else "sheet.html")
    if not args.each and target.suffix.lower() in (".pdf", ".csv", ".xlsx", ".docx"):
        raise UsageError("A sheet is an HTML page: name a .html file. For a PDF, print it from a browser.")
    if not 0 < args.area_ratio < 1e3:
        raise UsageError("The area ratio must be above 0 and under 1,000.")
    results = open_results(args.results)
    results.attrs["unit_system"] = args.units or results.attrs["unit_system"]
    evaluator = Evaluator(results)
    names = evaluator.table["bridge_id"].tolist()
    if not (asked := args.bridge or args.rank or args.status) and not args.all and len(names) > 1:
        raise UsageError(
            f"The results have {len(names):,} bridges. Choose with --bridge NAME, --status or --all."
        )
    ranks = sorted(
        {*evaluator.find(args.bridge, args.status if asked and not args.all else _STATUSES), *args.rank}
    )
    if not ranks:
        raise InputError(f"No bridge is {' or '.join(args.status)}, so no sheet is written.")
    if args.rating and len(ranks) > 1:
        raise UsageError("A rating belongs to one gauge. Choose one bridge with it.")
    if len(ranks) > MOST_IN_ONE_FILE and not args.each:
        raise UsageError(
            f"{len(ranks):,} sheets pass the limit of {MOST_IN_ONE_FILE:,} in one file. Add --each."
        )
    rating = read_rating(args.rating) if args.rating else None
    bodies = sheet_bodies(results, evaluator.evaluate(ranks, rating, args.area_ratio))
    inputs = [stored_results(args.results), args.rating]
    if args.each:
        with output_folder(target, "sheet", inputs) as folder, progress("Writing sheets") as update:
            for done, (body, rank) in enumerate(zip(bodies, ranks, strict=True), 1):
                page = sheets_page([body], bridge_title(names[rank - 1], rank))
                (folder / _file_name(rank, names[rank - 1], len(names))).write_text(
                    page, "utf-8", newline="\n"
                )
                update(done, len(ranks))
    else:
        bodies = iter(list(bodies))
        title = (
            bridge_title(names[ranks[0] - 1], ranks[0]) if len(ranks) == 1 else count(len(ranks), "bridge")
        )
        with output_file(target, inputs) as file:
            file.write_text(sheets_page(bodies, title), "utf-8", newline="\n")
    say(f"Wrote {count(len(ranks), 'sheet')} to {target}")
    return 0
