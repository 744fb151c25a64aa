"""`scourcast forecast`: an inventory through a hydrograph."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..flood_options import add_dates_option
from ..options import add_json_option, add_model_options, add_output_option, add_table_options
from ..terminal import print_json, print_table, progress, say

_PIERS_SHOWN = 15
_GAPS_SHOWN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inventory", metavar="INVENTORY", type=Path, help="piers, with the discharge of each flow"
    )
    parser.add_argument(
        "hydrograph",
        metavar="HYDROGRAPH",
        type=Path,
        help="a file of USGS's or NOAA's, or a table of time and discharge",
    )
    parser.add_argument("--bridge", metavar="NAME", help="forecast this bridge_id only")
    parser.add_argument(
        "--rating", metavar="FILE", type=Path, help="stage and discharge, for readings of stage"
    )
    add_dates_option(parser)
    add_output_option(parser, "scourcast-forecast")
    add_table_options(parser)
    add_model_options(parser)
    parser.add_argument("--no-plot", action="store_true", help="draw no forecast.png")
    add_json_option(parser)


def _dated(table: Any) -> Any:
    """Times as text that spreadsheets and JSON readers take, and time since a start as hours."""
    import pandas as pd

    def written(times: Any) -> Any:
        if times.dtype.kind == "m":
            return times.dt.total_seconds() / 3600
        codes, moments = pd.factorize(times)
        texts = moments.strftime("%Y-%m-%d %H:%M:%S" + ("+00:00" if moments.tz else ""))
        return pd.Categorical.from_codes(codes, texts)

    return table.assign(
        **{name: written(column) for name, column in table.items() if column.dtype.kind in "mM"}
    )


def _print(figures: dict[str, Any]) -> None:
    from ...engine.decisions.decide import NOT_ASSESSED
    from ...engine.results.bridges import ABUTMENTS
    from ...engine.wording import count

    piers, gaps, unit = figures["piers"], figures["gaps"], figures["length_unit"]
    peak = figures["peak_discharge"]
    say(
        f"{count(figures['readings'], 'reading')} from {figures['start']} to {figures['end']}."
        + (
            f" Highest: {peak:,.0f} {figures['discharge_unit']} at {figures['peak_time']}."
            if peak is not None
            else ""
        )
    )
    say(f"Scour by the end, in {'feet' if unit == 'ft' else 'metres'}:\n")
    columns = {
        "bridge": "bridge_id",
        "foundation": "pier_id",
        "local": f"scour_{unit}",
        "total": f"total_scour_{unit}",
        "by HEC-18": f"total_scour_hec18_{unit}",
        "margin": f"governing_margin_{unit}",
        "hours mobile": "hours_mobile",
        "outcome": "outcome",
        "at": "trigger_time",
    }
    shown = [pier | {"pier_id": pier["pier_id"] or f"row {pier['row']}"} for pier in piers[:_PIERS_SHOWN]]
    print_table(
        list(columns), [[pier[name] for name in columns.values()] for pier in shown], digits=1 + (unit == "m")
    )
    say(f"... and {len(piers) - len(shown):,} more in forecast.csv\n" if len(piers) > len(shown) else "")
    if lacking := sum(bool(pier["missing"]) for pier in piers):
        say(
            f"Inputs are missing at {count(lacking, 'foundation')}, whose scour may be deeper: see forecast.csv."
        )
    if gaps:
        say(
            f"The record has {count(len(gaps), 'gap')}, of {figures['gap_hours']:,.1f} h in all, of unknown flow:"
        )
        for gap in sorted(gaps, key=lambda gap: (gap["hides_peak"], gap["hours"]), reverse=True)[
            :_GAPS_SHOWN
        ]:
            hidden = ", and the stage shows that it hides the peak" if gap["hides_peak"] else ""
            say(f"  {gap['start']} to {gap['end']} ({gap['hours']:g} h){hidden}")
    if figures["rejected_rows"]:
        say(f"Rejected, and listed in rejected.csv: {count(figures['rejected_rows'], 'row')}.")
    if any(pier["abutments"] == NOT_ASSESSED for pier in piers):
        say(ABUTMENTS)
    say(f"Wrote {', '.join(figures['files'])} to {figures['folder']}")


def _figures(found: Any) -> dict[str, Any]:
    from ...sites.display import Display

    readings = _dated(found.hydrograph.records[found.hydrograph.known])
    display = Display(found.unit_system)
    gauged = "discharge" in readings and readings["discharge"].notna().any()
    peak = readings.loc[readings["discharge"].idxmax()] if gauged else None
    return {
        "readings": len(readings),
        "start": readings["time"].iloc[0],
        "end": readings["time"].iloc[-1],
        "peak_discharge": None
        if peak is None
        else float(f"{display.value(peak['discharge'], 'discharge'):.5g}"),
        "peak_time": None if peak is None else peak["time"],
        "discharge_unit": display.label("discharge"),
        "length_unit": display.unit().suffix,
        "gap_hours": found.hydrograph.gaps["hours"].sum(),
        "gaps": _dated(found.hydrograph.gaps).to_dict("records"),
        "piers": _dated(found.piers).to_dict("records"),
        "rejected_rows": found.rejected["source_row"].nunique(),
    }


def run(args: argparse.Namespace) -> int:
    from ...engine.forecasting import forecast
    from ...engine.results.files import output_folder
    from ...engine.results.spreadsheets import write_csv
    from ...sites.gauges.readings import is_json
    from ...sites.gauges.series import HYDROGRAPH_COLUMNS
    from ...sites.hydrograph import read_hydrograph
    from ...sites.inventory import INVENTORY_COLUMNS, read_inventory
    from ...sites.tables import renames_for

    rename = dict(args.column)
    of_piers = renames_for(args.inventory, INVENTORY_COLUMNS, rename, args.sheet)
    of_flows = renames_for(args.hydrograph, HYDROGRAPH_COLUMNS, {} if is_json(args.hydrograph) else rename)
    of_piers |= {theirs: ours for theirs, ours in rename.items() if theirs not in of_flows}  # to be refused
    inventory = read_inventory(args.inventory, args.units, args.sheet, of_piers)
    hydrograph = read_hydrograph(
        args.hydrograph, units=args.units, rename=of_flows, dates=args.dates, rating=args.rating
    )
    options = {name: getattr(args, name) for name in ("bridge", "model", "confidence")}
    with progress("Forecasting") as update:
        found = forecast(inventory, hydrograph, args.method, progress=update, **options)
    tables = {
        "forecast": found.piers,
        "history": found.history,
        "gaps": hydrograph.gaps,
        "rejected": found.rejected,
    }
    inputs = [args.inventory, args.hydrograph, args.rating, args.model]
    # Arrow writes a long history without Python, so the plot is drawn meanwhile.
    with output_folder(args.output, "forecast", inputs) as folder, ThreadPoolExecutor(1) as pool:
        writing = [
            pool.submit(write_csv, _dated(table), folder / f"{name}.csv")
            for name, table in tables.items()
            if len(table)
        ]
        if not args.no_plot:
            from ...engine.plots.forecast import forecast_figure
            from ...engine.plots.style import save

            save(forecast_figure(found), folder / "forecast.png")
        for written in writing:
            written.result()
        files = sorted(path.name for path in folder.iterdir())
    figures = _figures(found) | {"folder": str(args.output), "files": files}
    (print_json if args.json else _print)(figures)
    return 3 if figures["rejected_rows"] else 0
