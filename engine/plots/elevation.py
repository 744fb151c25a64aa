"""A pier in elevation: the bed, the scour holes and the foundation."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from ..results.digest import is_abutment, name_of, shown, unit_of
from ..wording import bound_name, rounded
from . import svg
from .palette import BLUE, GREY, INK, ORANGE, PURPLE, SKY
from .svg import Chart, Scale

_WATER, _SOIL, _ROCK, _CONCRETE = "#DCEDF8", "#EFE6D5", "#C9C2B6", "#B8BFC7"
_LEFT, _CENTRE, _RIGHT, _HALF_PIER = 48, 158, 268, 15
_BED, _BOTTOM = 58, 290


class Level(NamedTuple):
    name: str
    depth: float  # below today's bed
    colour: str
    dashes: str = "none"


def _holes(results: xr.Dataset, pier: int) -> tuple[float, list[Level]]:
    """How far the whole bed falls, and each hole: the total scour behind the margin, or else the envelope."""

    def depth(name: str) -> float:
        return float(shown(results, name, pier))

    bound = bound_name(results.attrs["confidence"])
    if is_abutment(results, pier) and "margin" in results:
        holes = [Level("Design equation", depth("total_scour_hec18"), ORANGE, "2 3")]
        holes += [Level("Under stress", depth("stress_scour"), PURPLE, "9 3 2 3")]
        return min(np.nansum([depth("degradation"), depth("contraction_scour")]), holes[0].depth), holes
    if "margin" not in results:
        return 0.0, [
            Level("Estimate", depth("envelope"), BLUE),
            Level(bound, depth("envelope_upper"), BLUE, "7 3"),
            Level("HEC-18", depth("envelope_hec18"), ORANGE, "2 3"),
            Level("Measured", depth("deepest_measured"), GREY, "9 3 2 3"),
        ]
    measured = shown(results, "basis", pier) == "measured scour"
    holes = [
        Level("Estimate", depth("total_scour_expected"), BLUE),
        Level("Measured" if measured else bound, depth("total_scour"), BLUE, "7 3"),
        Level("HEC-18", depth("total_scour_hec18"), ORANGE, "2 3"),
    ]
    if depth("stress_scour") > depth("total_scour") + 0.005:
        holes.append(Level("Bound under stress", depth("stress_scour"), PURPLE, "9 3 2 3"))
    lowering = np.nansum([depth("degradation"), depth("contraction_scour")])
    return float(np.nanmin([lowering, *(hole.depth for hole in holes)])), holes


def _labels(levels: list[Level], y: Scale, unit: str, system: str) -> list[str]:
    """Each level's name at the right, moved apart where levels are close."""
    levels = sorted(levels, key=lambda level: level.depth)
    steps = svg.LINE * np.arange(len(levels))
    wanted = y(np.array([level.depth for level in levels]))
    places = np.minimum(np.maximum.accumulate(wanted - steps), _BOTTOM - steps[-1]) + steps
    parts = []
    for level, true, place in zip(levels, wanted, places, strict=True):
        parts.append(svg.path([(_RIGHT, true), (_RIGHT + 16, place), (_RIGHT + 22, place)], level.colour))
        words = (
            f"{level.name} {rounded(level.depth, system)} {unit}" if level is not levels[0] else level.name
        )
        parts.append(
            svg.text(_RIGHT + 26, place, words, font_weight=700 if level.name == "Foundation" else 400)
        )
    return parts


def elevation(results: xr.Dataset, pier: int) -> Chart:
    """Depths are to scale. Widths, the shape of the holes and the water are not."""
    unit = unit_of(results).label
    lowering, holes = _holes(results, pier)
    holes = [hole for hole in holes if np.isfinite(hole.depth)]
    foundation, rock = (float(shown(results, name, pier)) for name in ("foundation_depth", "rock_depth"))
    deepest = 1.08 * svg.span([foundation, *(hole.depth for hole in holes)])[1]
    y = Scale(0, deepest, _BED, _BOTTOM)
    levels = [Level("Today's bed", 0, GREY), *holes]

    def line(depth: float, colour: str, **style: object) -> str:
        return svg.path([(_LEFT, y(depth)), (_RIGHT, y(depth))], colour, "none", **style)

    def hole_outline(depth: float) -> list[tuple[float, float]]:
        reach = _HALF_PIER + 12 + 75 * (depth - lowering) / deepest
        side = [(reach, y(lowering)), (_HALF_PIER + 10, y(depth))]
        return [(_CENTRE - dx, at) for dx, at in side] + [(_CENTRE + dx, at) for dx, at in side[::-1]]

    parts = svg.y_axis(y, _LEFT - 4, _LEFT, f"Depth below the bed ({unit})")
    parts += [
        svg.box(_LEFT, 20, _RIGHT, y(lowering), _WATER),
        svg.box(_LEFT, y(lowering), _RIGHT, _BOTTOM, _SOIL),
    ]
    parts += [
        svg.path([(_LEFT, 20), (_RIGHT, 20)], SKY),
        svg.text(_LEFT + 8, 38, "Flow →", fill=GREY),
        line(0, GREY),
    ]
    if rock < deepest:
        parts.append(svg.box(_LEFT, y(rock), _RIGHT, _BOTTOM, _ROCK))
        levels.append(Level("Rock", rock, GREY))
    if lowering > 0:
        parts.append(svg.box(_LEFT, _BED, _RIGHT, y(lowering), _SOIL, fill_opacity=0.55))
        parts.append(line(lowering, GREY, stroke_dasharray="3 3"))
        levels.append(Level("General lowering", lowering, GREY))
    parts += [svg.path(hole_outline(hole.depth), "none", _WATER) for hole in holes[:1]]
    for hole in holes:
        parts.append(
            svg.path([(_CENTRE, y(hole.depth)), (_RIGHT, y(hole.depth))], hole.colour, stroke_width=0.6)
        )
        parts.append(
            svg.path(hole_outline(hole.depth), hole.colour, stroke_width=2, stroke_dasharray=hole.dashes)
        )

    left, right = _CENTRE - _HALF_PIER, _CENTRE + _HALF_PIER
    if np.isfinite(foundation):
        parts += [
            svg.box(left, 2, right, y(foundation), _CONCRETE, stroke=INK),
            line(foundation, INK, stroke_width=2.5),
        ]
        levels.append(Level("Foundation", foundation, INK))
    else:
        parts.append(
            svg.box(left, _BED, right, _BOTTOM, "#fff", fill_opacity=0.7, stroke=GREY, stroke_dasharray="3 3")
        )
        parts.append(svg.box(left, 2, right, _BED, _CONCRETE, stroke=INK))
        middle = (_BED + _BOTTOM) / 2
        parts.append(
            svg.text(
                _CENTRE, middle, "Foundation unknown", "middle", transform=f"rotate(-90 {_CENTRE} {middle})"
            )
        )
    return svg.chart(
        f"Elevation of {name_of(results, pier)}",
        parts + _labels(levels, y, unit, results.attrs["unit_system"]),
        _BOTTOM + 10,
    )
