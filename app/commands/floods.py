"""`scourcast floods`: Bulletin 17C flood quantiles from a gauge's annual peaks."""

import argparse
from pathlib import Path

from ..flood_options import add_fit_options
from ..options import add_json_option, add_table_options, table_options
from ..terminal import print_json, print_table, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "peaks", metavar="PEAKS", type=Path, help="a USGS file of peaks, or a table of year and peak"
    )
    add_fit_options(parser)
    add_table_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from ...sites.peaks import read_peaks

    # Before the slow import, so that a bad file fails at once.
    peaks = read_peaks(args.peaks, **table_options(args), dates=args.dates)

    from ...scenarios.frequency import CONFIDENCE, fit_frequency, flood_figures
    from ...scenarios.gauged import area_factor

    factor = area_factor(1.0 if args.area_ratio is None else args.area_ratio, args.area_exponent)
    options = ("years", "regional_skew", "regional_skew_mse", "keep_regulated")
    curve = fit_frequency(peaks, **{name: getattr(args, name) for name in options})
    figures = flood_figures(peaks, curve.scaled(factor))
    figures["area_factor"] = round(factor, 6)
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
    if factor != 1:
        say(f"Scaled by {factor:.3f} for drainage area.\n")
    print_table(
        ["Years", f"Discharge ({peaks.unit.label})", f"{CONFIDENCE:.0%} limits: lower", "upper"],
        [
            [years, flow, figures["lower"][years], figures["upper"][years]]
            for years, flow in figures["quantiles"].items()
        ],
        digits=0 if min(figures["quantiles"].values()) >= 100 else 2,
    )
    return 0
