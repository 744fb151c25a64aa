"""Where the piers are, on a grid of latitude and longitude: no tile server is asked."""

import math
from typing import Any

import numpy as np
import xarray as xr

from ...sites.errors import InputError
from ...sites.units import find_unit
from ..decisions.status import STATUSES
from ..results.digest import name_of, positions
from ..results.ranking import urgency_keys, urgency_order
from . import svg
from .palette import GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY
from .svg import Chart, Scale
from .wording import figure, label

_MARKS = [("triangle", RED), ("diamond", PURPLE), ("square", ORANGE), ("cross", SKY), ("circle", GREEN)]
STATUS_MARKS = dict(zip(STATUSES, _MARKS, strict=True))
_DEGREE = 111_195  # m along a meridian, on a sphere of the Earth's mean radius
_LEAST_SPAN = 0.02  # degrees: a lone bridge still gets a map
_CELL = 7  # of piers this close on the page, only the most urgent is drawn
_CROWD = 200  # more marks than this are drawn smaller
_NUMBERED = 10
_HALO: dict[str, Any] = {"stroke": "#fff", "stroke_width": 3, "paint_order": "stroke", "font_weight": 700}


def _degrees(value: float, sides: str) -> str:
    value = round((value + 180) % 360 - 180, 6)
    return f"{abs(value):g}°{sides[value < 0] if abs(value) % 180 else ''}"


def _scale_bar(results: xr.Dataset, x: float, y: float, metres_a_point: float) -> list[str]:
    unit = find_unit("mi" if results.attrs["unit_system"] == "us" else "km", "length")
    assert unit is not None
    length = svg.round_step(45 * metres_a_point / unit.factor)
    end = x + length * unit.factor / metres_a_point
    bar = svg.path([(x, y - 4), (x, y), (end, y), (end, y - 4)], INK, stroke_width=1.5)
    return [bar, svg.text(end + 6, y - 3, f"{figure(length)} {unit.label}")]


def pier_map(results: xr.Dataset) -> Chart:
    """Each pier with coordinates, marked by its status. The most urgent carry their rank."""
    order = urgency_order(urgency_keys(results))
    east, north = (values[order] for values in positions(results))
    ranks = np.flatnonzero(np.isfinite(east))
    if not len(ranks):
        raise InputError("A map needs the columns latitude and longitude.")
    east, north, status = east[ranks], north[ranks], results["status"].values[order[ranks]]
    if np.ptp(east % 360) < np.ptp(east) - 1:  # the Aleutians lie on both sides of 180 degrees
        east = east % 360

    parts, top = svg.legend([(label(name), *mark) for name, mark in STATUS_MARKS.items() if name in status])
    left, right, bottom = 78, svg.WIDTH - 20, top + 320
    middle_east, middle_north = (east.min() + east.max()) / 2, (north.min() + north.max()) / 2
    squeeze = max(math.cos(math.radians(middle_north)), 0.05)
    step = 1.25 * max(
        np.ptp(east) * squeeze / (right - left), max(np.ptp(north), _LEAST_SPAN) / (bottom - top)
    )
    across, up = step * (right - left) / 2 / squeeze, step * (bottom - top) / 2
    x = Scale(middle_east - across, middle_east + across, left, right)
    y = Scale(middle_north - up, middle_north + up, bottom, top)
    parts += svg.x_axis(x, top, bottom, "Longitude", lambda value: _degrees(value, "EW"))
    parts += svg.y_axis(y, left, right, "Latitude", lambda value: _degrees(value, "NS"))
    parts.append(svg.box(left, top, right, bottom, "none", stroke=GREY))
    parts += _scale_bar(results, left + 10, bottom - 10, step * _DEGREE)

    xs, ys = x(east), y(north)
    drawn = np.sort(np.unique(xs // _CELL * 1000 + ys // _CELL, return_index=True)[1])
    for at in drawn[::-1]:
        tip = f"{ranks[at] + 1}. {name_of(results, order[ranks[at]])}: {status[at]}"
        parts.append(
            svg.marker(xs[at], ys[at], *STATUS_MARKS[status[at]], tip, 0.6 if len(drawn) > _CROWD else 1)
        )
    numbered: list[int] = []
    for at in drawn[:_NUMBERED]:
        if all(math.hypot(xs[at] - xs[other], ys[at] - ys[other]) > 16 for other in numbered):
            numbered.append(at)
            parts.append(svg.text(xs[at] + 8, ys[at] - 6, str(ranks[at] + 1), **_HALO))
    return svg.chart("Map of the piers by status", parts, bottom + 42)
