"""A forecast: the flood above, and the leading piers' scour below."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from ...sites.display import Display
from ..forecasting import Forecast
from .palette import BLUE, GREY, INK, ORANGE, PALE, RED
from .style import new_figure, styled, with_unit

PIERS_SHOWN = 4
_LONGEST_NAME = 45


def _axis_times(times: pd.Series) -> Any:
    if times.dtype.kind == "m":
        return times.dt.total_seconds().to_numpy() / 3600
    return times.dt.tz_localize(None).to_numpy()


def _line(axes: Any, points: pd.DataFrame, column: str, **look: Any) -> None:
    """Broken at each gap in the record."""
    breaks, times = np.flatnonzero(points["after_gap"]), _axis_times(points["time"])
    axes.plot(
        np.insert(times, breaks, times[breaks]), np.insert(points[column].to_numpy(), breaks, np.nan), **look
    )


@styled
def forecast_figure(forecast: Forecast) -> Figure:
    """The piers shown are the first to pass their triggers."""
    display = Display(forecast.unit_system)
    length = display.unit()
    leading = forecast.piers[forecast.piers["hours_mobile"].notna()].head(PIERS_SHOWN)
    figure, panels = new_figure(8.0, 2.4 + 1.7 * len(leading), nrows=len(leading) + 1, sharex=True)
    for axes, (_, pier) in zip(panels[1:], leading.iterrows(), strict=True):
        points = forecast.history[forecast.history["row"] == pier["row"]]
        _line(axes, points, f"total_scour_{length.suffix}", color=BLUE, label="Total, by the bound")
        _line(
            axes,
            points,
            f"total_scour_hec18_{length.suffix}",
            color=ORANGE,
            ls="--",
            label="Total, by HEC-18",
        )
        _line(axes, points, f"scour_{length.suffix}", color=GREY, lw=1, label="Expected local scour")
        foundation = pier[f"margin_hec18_{length.suffix}"] + pier[f"total_scour_hec18_{length.suffix}"]
        if np.isfinite(foundation):
            axes.axhline(foundation, color=INK, lw=2, label="Foundation")
        if pd.notna(pier["trigger_time"]):
            axes.axvline(
                _axis_times(pd.Series([pier["trigger_time"]]))[0], color=RED, ls=":", label="Trigger passed"
            )
        name = f"{pier['bridge_id']} pier {pier['pier_id']}" if pier["pier_id"] else f"Row {pier['row']}"
        axes.set(
            title=f"{name.strip()[-_LONGEST_NAME:]}: {pier['outcome']}",
            ylabel=with_unit("Scour", length.label),
        )
        axes.set_ylim(1.05 * axes.get_ylim()[1], 0)
    flow = "discharge" if points.filter(like="discharge").notna().all(axis=None) else "velocity"
    unit = display.unit(flow)
    _line(panels[0], points, f"{flow}_{unit.suffix}", color=INK, lw=1.2)
    panels[0].set(ylabel=with_unit(flow.capitalize(), unit.label), ylim=(0, None))
    gaps, times = forecast.hydrograph.gaps, points["time"]
    for start, end in zip(_axis_times(gaps["start"]), _axis_times(gaps["end"]), strict=True):
        panels[0].axvspan(start, end, facecolor=PALE, edgecolor=GREY, lw=0.4, label="Gap in the record")
    if times.dtype.kind == "m":
        panels[-1].set_xlabel("Time (h)")
    else:
        panels[-1].xaxis.set_major_formatter(ConciseDateFormatter(panels[-1].xaxis.get_major_locator()))
        panels[-1].set_xlabel("Time (UTC)" if times.dt.tz else "Time")
    keys = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(keys.values(), keys, loc="outside lower center", ncols=3)
    return figure
