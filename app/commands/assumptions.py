"""`scourcast assumptions`: the costs and tables that decisions rest on."""

import argparse

from ..decision_options import add_assumptions_option
from ..options import add_json_option
from ..terminal import print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_assumptions_option(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from ...engine.assumptions import default_text, load_assumptions

    if args.json or args.assumptions:
        print_json(load_assumptions(args.assumptions))
    else:
        say(default_text().rstrip())
    return 0
