"""The command-line options that turn scour into decisions."""

import argparse
from pathlib import Path


def add_assumptions_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--assumptions", metavar="FILE", type=Path, help="your changes to what `scourcast assumptions` prints"
    )
