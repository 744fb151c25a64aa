"""The command-line options for gauges' files, which `floods`, `assess`, `forecast` and `watch` share."""

import argparse
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..sites.errors import InputError, UsageError


def _years(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{4})?-(\d{4})?", text)
    if not found or (first := int(found[1] or 0)) > (last := int(found[2] or 9999)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a span of years, such as 1947-2014")
    return first, last


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number") from None


def positive_quantity(dimension: str) -> Callable[[str], float]:
    """An argument's type: a figure with its unit, such as 15min, in SI."""

    def parse(text: str) -> float:
        from ..sites.units import split_quantity

        try:
            figure, unit = split_quantity(text, dimension)
        except InputError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        if figure <= 0:
            raise argparse.ArgumentTypeError(f"{text!r} must be more than 0")
        return figure * unit.factor

    return parse


# A field of GaugedPeaks, and its option's metavar, type and help.
_OPTIONS: dict[str, tuple[str, Callable[[str], Any], str]] = {
    "years": ("FIRST-LAST", _years, "fit these water years only"),
    "regional_skew": ("G", _number, "weight the station's skew with this one"),
    "regional_skew_mse": ("MSE", _number, "the regional skew's mean square error"),
    "area_ratio": ("R", _number, "the bridge's drainage area over the gauge's"),
    "area_exponent": ("E", _number, "floods grow as drainage area to this power (default 1)"),
    "gauge_area": ("AREA", positive_quantity("area"), "as in 730mi2: scales floods to each drainage_area"),
}
_KEEP = "fit the years before and after a dam together"


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _named(parse: Callable[[str], Any]) -> Callable[[str], tuple[str, Any]]:
    return lambda text: (text.rpartition("=")[0].strip(), parse(text.rpartition("=")[2]))


def named_file(text: str) -> tuple[str, Path]:
    """An argument's type: NAME=FILE, or FILE with the name ""."""
    name, _, path = ("", "", text) if Path(text).exists() else text.rpartition("=")
    return name.strip(), Path(path)


def add_dates_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--dates", choices=["mdy", "dmy"], help="the order of a date such as 4/2/2025")


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    """For one gauge."""
    for name, (metavar, parse, words) in _OPTIONS.items():
        if name != "gauge_area":
            parser.add_argument(_flag(name), metavar=metavar, type=parse, help=words)
    parser.add_argument("--keep-regulated", action="store_true", help=_KEEP)
    add_dates_option(parser)


def add_peaks_options(parser: argparse.ArgumentParser) -> None:
    """For the gauges of many bridges."""
    group = parser.add_argument_group(
        "annual peaks", "Each is repeatable. With no BRIDGE, it serves every bridge that has none of its own."
    )
    group.add_argument(
        "--peaks", metavar="[BRIDGE=]FILE", type=named_file, action="append", default=[], help="annual peaks"
    )
    for name, (metavar, parse, words) in _OPTIONS.items():
        group.add_argument(
            _flag(name),
            metavar=f"[BRIDGE=]{metavar}",
            type=_named(parse),
            action="append",
            default=[],
            help=words,
        )
    group.add_argument("--keep-regulated", action="store_true", help=_KEEP)
    add_dates_option(group)


def peaks_setting(args: argparse.Namespace) -> dict[str, Any] | None:
    """The keyword `peaks` for `assess`: each bridge's `GaugedPeaks`."""
    given = {name: dict(getattr(args, name)) for name in ("peaks", *_OPTIONS)}
    for name, values in given.items():
        if len(values) < len(getattr(args, name)):
            raise UsageError(f"Two {_flag(name)} are for the same bridge. Start each with BRIDGE=.")
    files = given.pop("peaks")
    for name, values in given.items():
        if values and "" not in files and (strays := set(values) - set(files) - ({""} if files else set())):
            raise UsageError(f"{_flag(name)} needs --peaks{f' for {min(strays)}' * bool(min(strays))}.")
    if not files:
        return None
    from ..scenarios.gauged import GaugedPeaks

    bridges = dict.fromkeys([*files, *(name for values in given.values() for name in values if name)])
    return {
        bridge: GaugedPeaks(
            files.get(bridge) or files[""],
            keep_regulated=args.keep_regulated,
            dates=args.dates,
            **{name: values.get(bridge, values.get("")) for name, values in given.items()},
        )
        for bridge in bridges
    }
