"""Places on a map that needs no network. In a page with map.js it can be zoomed and moved."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from ...sites.conditions import Floats
from ...sites.errors import InputError
from ...sites.units import find_unit
from ..decisions.status import STATUSES
from ..results.digest import name_of, positions
from ..results.ranking import urgency_keys, urgency_order
from ..wording import figure, label
from . import geography, svg
from .geography import Crowd, Window, mercator
from .palette import GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY
from .svg import Chart, Scale

_MARKS = [("triangle", RED), ("diamond", PURPLE), ("square", ORANGE), ("cross", SKY), ("circle", GREEN)]
STATUS_MARKS = dict(zip(STATUSES, _MARKS, strict=True))
MOST_PLACES = 10_000  # zooming in reveals no more than these, the most urgent

_WIDTH, _HEIGHT = svg.WIDTH, 340
_LEAST_SPAN = 0.3  # degrees: a lone bridge still gets some of its county around it
_CLOSEST = 200_000  # points a degree: about half a metre a point
_CELL = 7  # of places this close on the page, only the most urgent is drawn
_CROWD = 200  # more marks than this are drawn smaller
_NUMBERED = 10
_STRAYS_NAMED = 3
_SEA, _ABROAD, _LAND, _BORDER = "#E3EEF5", "#F1F1EE", "#FCFCFA", "#9AA1AA"
_HALO: dict[str, Any] = {"stroke": "#fff", "stroke_width": 3, "paint_order": "stroke"}


class _View(NamedTuple):
    """The middle of the frame on Mercator's plane, and the points of the page to a degree."""

    east: float
    north: float
    scale: float

    def window(self, times: float = 1, least: float = 0) -> Window:
        up = max(times * _HEIGHT / self.scale, least) / 2
        across = up * _WIDTH / _HEIGHT
        return Window(self.east - across, self.north - up, self.east + across, self.north + up)

    def page(self, east: Any, north: Any) -> tuple[Any, Any]:
        return _WIDTH / 2 + (east - self.east) * self.scale, _HEIGHT / 2 - (north - self.north) * self.scale


def _fit(east: Floats, north: Floats) -> _View:
    scale = min(_WIDTH / max(np.ptp(east), _LEAST_SPAN), _HEIGHT / max(np.ptp(north), _LEAST_SPAN)) / 1.2
    return _View((east.min() + east.max()) / 2, (north.min() + north.max()) / 2, scale)


def _part(name: str, parts: Any, **style: Any) -> str:
    """A group that map.js finds by its name."""
    return svg.element("g", "".join(parts), data_part=name, **style)


def _degrees(value: float, sides: str) -> str:
    value = round((value + 180) % 360 - 180, 6)
    return f"{abs(value):g}°{sides[int(value < 0)] if abs(value) % 180 else ''}"


def _land(window: Window, grain: float, counties: bool) -> str:
    """On Mercator's plane, not the page, so that one transform zooms it."""

    def layer(name: str, fill: str, stroke: str) -> str:
        steps = "".join(
            "M{} {}l".format(*line[0]) + " ".join(map(str, np.diff(line, axis=0).ravel().tolist()))
            for line in geography.outlines(name, window, grain)
        )
        return svg.element("path", d=steps, fill=fill, stroke=stroke, vector_effect="non-scaling-stroke")

    west, south, east, north = (edge / grain for edge in window)
    layers = [
        svg.box(west, south, east, north, _SEA),
        layer("countries", _ABROAD, _BORDER),
        layer("states", _LAND, "none"),
        layer("counties", "none", "#D5D9DE") if counties else "",
        layer("states", "none", _BORDER),
    ]
    return svg.element("g", "".join(layers), transform=f"scale({grain})", stroke_linejoin="round")


def _graticule(view: _View) -> Iterator[str]:
    window, style = view.window(), {"fill": GREY, "font_size": 10.5, **_HALO}
    for east in Scale(window.west, window.east, 0, 1).ticks(5):
        x = view.page(east, 0)[0]
        yield svg.path([(x, 0), (x, _HEIGHT)], GREY, opacity=0.15)
        yield svg.text(x + 3, 9, _degrees(east, "EW"), **style)
    for north in Scale(geography.latitude_at(window.south), geography.latitude_at(window.north), 0, 1).ticks(
        4
    ):
        y = view.page(0, mercator(north))[1]
        yield svg.path([(0, y), (_WIDTH, y)], GREY, opacity=0.15)
        yield svg.text(3, y - 7, _degrees(north, "NS"), **style) if 28 < y < _HEIGHT - 20 else ""


def _scale_bar(view: _View, unit: str, degree: float) -> list[str]:
    """`degree` is the length of a degree at the equator, in `unit`."""
    a_point = degree * math.cos(math.radians(geography.latitude_at(view.north))) / view.scale
    length = svg.round_step(45 * a_point)
    y, end = _HEIGHT - 10, 10 + length / a_point
    bar = svg.path([(10, y - 4), (10, y), (end, y), (end, y - 4)], INK, stroke_width=1.5)
    return [bar, svg.text(end + 6, y - 3, f"{figure(length)} {unit}", **_HALO)]


def _first_scales(east: Floats, north: Floats, scale: float) -> Floats:
    """The scale from which each place is drawn: 0 at once, and infinity if a more urgent one always covers it."""
    first, among = np.full(len(east), np.inf), slice(None)
    for level in scale * 2.0 ** np.arange(max(math.log2(_CLOSEST / scale), 1)):
        cells = (east[among] * level // _CELL) * 2**26 + north[among] * level // _CELL
        leading = np.unique(cells, return_index=True)[1]
        first[leading] = np.minimum(first[leading], level if level > scale else 0)
        among = slice(MOST_PLACES)
    return first


def _stray_note(crowd: Crowd, longitude: float, latitude: float) -> str:
    slips = {
        "is the longitude's sign wrong?": (-longitude, latitude),
        "is the latitude's sign wrong?": (longitude, -latitude),
        "are the two swapped?": (latitude, longitude),
    }
    slip = next((f": {words}" for words, place in slips.items() if crowd.holds(*place)), "")
    return f"Far off, at {_degrees(latitude, 'NS')}, {_degrees(longitude, 'EW')}{slip}"


def place_map(
    longitude: Any,
    latitude: Any,
    labels: Sequence[str],
    classes: Sequence[str],
    links: Sequence[str] | None = None,
    *,
    marks: Mapping[str, tuple[str, str]] = STATUS_MARKS,
    system: str = "us",
    description: str = "Map",
    numbered: bool = True,
) -> Chart:
    """Places, most urgent first, each marked by its class. One without a position is left out.

    `marks` gives each class a shape and a colour. The first places carry their rank, if `numbered`.
    The view fits the main body of places. Those far from it are named under the map.
    """
    longitude, latitude = np.asarray(longitude, float), np.asarray(latitude, float)
    ranks = np.flatnonzero((np.abs(longitude) <= 180) & (np.abs(latitude) <= 90))
    if not len(ranks):
        raise InputError("A map needs the columns latitude and longitude.")
    longitude, latitude, kinds = longitude[ranks], latitude[ranks], np.asarray(classes, object)[ranks]
    crowd = geography.find_crowd(longitude, latitude)
    together = crowd.holds(longitude, latitude)
    east, north = geography.near(longitude, crowd.longitude), mercator(latitude)
    view, whole = _fit(east[together], north[together]), _fit(east, north)

    def tip(at: Any) -> str:
        return f"{ranks[at] + 1}. " * numbered + f"{labels[ranks[at]][:200]}: {kinds[at]}"

    def link(at: Any) -> str:
        return links[ranks[at]] if links is not None else ""

    first = _first_scales(east, north, view.scale)
    drawn = np.flatnonzero((first == 0) & together)
    xs, ys = view.page(east, north)
    places: list[str] = []
    counted: list[int] = []
    for at in drawn[::-1]:
        mark = svg.marker(xs[at], ys[at], *marks[kinds[at]], tip(at), 0.6 if len(drawn) > _CROWD else 1)
        places.append(svg.element("a", mark, href=link(at)) if link(at) else mark)
    for at in drawn[: _NUMBERED * numbered]:
        if all(math.hypot(xs[at] - xs[other], ys[at] - ys[other]) > 16 for other in counted):
            counted.append(at)
            places.append(svg.text(xs[at] + 8, ys[at] - 6, str(ranks[at] + 1), font_weight=700, **_HALO))

    around, counties = view.window(2, least=5), view.scale > 12
    land = _land(around, max(0.002, round(0.25 / view.scale, 3)), counties)
    if not together.all():
        land = _land(whole.window(1.5), round(1 / whole.scale, 3), False) + land
    # A region is named from the scale at which its name fits it, until it is far wider than the frame.
    names = [
        (
            name,
            round(x, 2),
            round(y, 2),
            round(svg.text_width(name) / max(size, 0.01)),
            round(900 / max(size, 0.01)),
        )
        for name, x, y, size in geography.region_names(around, counties)
    ]
    regions = (
        svg.text(*view.page(x, y), name, "middle")
        for name, x, y, low, high in names
        if low <= view.scale <= high
    )
    unit = find_unit("mi" if system == "us" else "km", "length")
    assert unit is not None
    present = [kind for kind in marks if kind in kinds]
    x, y = view.page(0, 0)
    frame = [
        svg.box(0, 0, _WIDTH, _HEIGHT, _ABROAD),
        _part("land", land, transform=f"matrix({view.scale} 0 0 {-view.scale} {x} {y})"),
        _part("regions", regions, fill="#7C838D", font_size=10.5, font_style="italic"),
        _part("grid", _graticule(view)),
        _part("places", places),
        _part("scale", _scale_bar(view, unit.label, geography.DEGREE / unit.factor)),
        _part("marks", (svg.marker(0, 0, *marks[kind]) for kind in present), display="none"),
        svg.box(0, 0, _WIDTH, _HEIGHT, "none", stroke=GREY),
    ]
    reachable = np.flatnonzero((np.arange(len(ranks)) < MOST_PLACES) | (first == 0))
    data = {
        "size": [_WIDTH, _HEIGHT],
        "home": view,
        "whole": None if together.all() else whole,
        "scales": [min(_HEIGHT / (around.north - around.south), whole.scale), _CLOSEST],
        "unit": [unit.label, geography.DEGREE / unit.factor],
        "crowd": _CROWD,
        "numbered": _NUMBERED * numbered,
        "regions": names,
        "places": [
            [
                *np.round([east[at], north[at], min(first[at], 2 * _CLOSEST)], 6),
                *(present.index(kinds[at]), int(ranks[at]) + 1, tip(at), link(at)),
            ]
            for at in reachable
        ],
    }
    parts, top = svg.legend([(label(kind), *marks[kind]) for kind in present])
    parts.append(svg.element("clipPath", svg.box(0, 0, _WIDTH, _HEIGHT, "none"), id="map-frame"))
    placed = {"transform": f"translate(0 {top})", "clip_path": "url(#map-frame)"}
    parts.append(svg.element("g", "".join(frame), data_map=json.dumps(data, separators=(",", ":")), **placed))

    y, strays = top + _HEIGHT + 12, np.flatnonzero(~together)
    for at in strays[:_STRAYS_NAMED]:
        note = _stray_note(crowd, longitude[at], latitude[at])
        parts += [
            svg.marker(8, y, *marks[kinds[at]]),
            svg.text(19, y, tip(at), room=_WIDTH - 19, font_weight=700),
        ]
        parts.append(svg.text(19, y + 15, note))
        y += 34
    notes = [
        f"{len(strays) - _STRAYS_NAMED:,} more are far off." if len(strays) > _STRAYS_NAMED else "",
        f"Zooming in reveals only the {MOST_PLACES:,} most urgent." if len(reachable) < len(ranks) else "",
        geography.CREDIT,
    ]
    for note in filter(None, notes):
        parts.append(svg.text(0, y, note, fill=GREY, font_size=10.5))
        y += 15
    return svg.chart(description, parts, y - 5)


def pier_map(results: xr.Dataset) -> Chart:
    """Each pier with coordinates, marked by its status. In the report, a mark leads to the pier's row."""
    order = urgency_order(urgency_keys(results))
    longitude, latitude = (values[order] for values in positions(results))
    return place_map(
        longitude,
        latitude,
        [name_of(results, pier) for pier in order],
        results["status"].values[order].tolist(),
        [f"#rank-{rank}" for rank in range(1, len(order) + 1)],
        system=results.attrs["unit_system"],
        description="Map of the piers by status",
    )
