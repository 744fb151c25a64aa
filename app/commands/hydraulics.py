"""`scourcast hydraulics`: surveyed cross-sections in, an inventory out."""

import argparse
from pathlib import Path

from ..options import positive_int
from ..study_command import add_study_options, finish, study_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "survey",
        metavar="SURVEY",
        type=Path,
        help="a workbook from `scourcast template --survey`, or a folder with a CSV file for each of its sheets",
    )
    parser.add_argument("--workers", metavar="N", type=positive_int, help="cores to use (default: all)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on a dask cluster")
    add_study_options(parser)


def run(args: argparse.Namespace) -> int:
    from ...engine.hydraulics.surveys import survey_study

    study = survey_study(
        args.survey, workers=args.workers, processes=True, scheduler=args.scheduler, **study_options(args)
    )
    finish(study, args)
    return 3 if study.left_out else 0
