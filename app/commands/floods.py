"""`scourcast floods`: Bulletin 17C flood quantiles from a gauge's annual peaks."""

import argparse
import re
from pathlib import Path

from ..options import add_json_option, add_table_options, table_options
from ..terminal import print_json, print_table, say


def _years(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d{4})?-(\d{4})?", text)
    if not found or (first := int(found[1] or 0)) > (last := int(found[2] or 9999)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a span of years, such as 1947-2014")
    return first, last


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "peaks", metavar="PEAKS", type=Path, help="USGS RDB or WATSTORE file, or a table of year and peak"
    )
    parser.add_argument("--years", metavar="FIRST-LAST", type=_years, help="fit these water years only")
    parser.add_argument(
        "--regional-skew", metavar="G", type=float, help="weight the station's skew with this one"
    )
    parser.add_argument(
        "--regional-skew-mse", metavar="MSE", type=float, help="the regional skew's mean square error"
    )
    parser.add_argument("--keep-regulated", action="store_true", help="fit the peaks with code 6 too")
    add_table_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from ...sites.peaks import read_peaks

    peaks = read_peaks(
        args.peaks, **table_options(args)
    )  # before the slow import, so that a bad file fails at once

    from ...scenarios.frequency import CONFIDENCE, fit_frequency, flood_figures

    options = ("years", "regional_skew", "regional_skew_mse", "keep_regulated")
    figures = flood_figures(peaks, fit_frequency(peaks, **{name: getattr(args, name) for name in options}))
    if args.json:
        print_json(figures)
        return 0
    say(
        "{0}: {peaks} peaks in water years {first_year}-{last_year} (historic: {historic_peaks}; low outliers: "
        "{low_outliers}).\nBulletin 17C, with a {1} skew of {skew:.3f}.\n".format(
            f"Gauge {peaks.site}" if peaks.site else "Record",
            "station" if args.regional_skew is None else "weighted",
            **figures,
        )
    )
    print_table(
        ["Years", f"Discharge ({peaks.unit.label})", f"{CONFIDENCE:.0%} limits: lower", "upper"],
        [
            [years, flow, figures["lower"][years], figures["upper"][years]]
            for years, flow in figures["quantiles"].items()
        ],
        digits=0 if min(figures["quantiles"].values()) >= 100 else 2,
    )
    return 0
