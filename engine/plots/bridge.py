"""A bridge in elevation: its ground, deck, water levels, foundations and scour lines."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...sites.bridge_columns import ABUTMENT, KINDS
from ...sites.conditions import Floats
from ...sites.display import Display
from ..decisions.status import Need
from ..decisions.workings import FLOODS
from ..results.names import capitalised
from ..wording import figure
from . import svg
from .palette import BLUE, GREY, INK, ORANGE, PURPLE, RED
from .svg import Chart, Scale

Foundation = Mapping[str, Any]  # as in `evaluation.foundations`

WIDTH, _LEFT, _RIGHT, _HEIGHT = 900, 62, 892, 235
_WATER, _SOIL, _ROCK, _CONCRETE, _EARTH = "#DCEDF8", "#EFE6D5", "#A8A094", "#C4CAD1", "#7A6544"
_LINES = dict(zip(FLOODS, ((BLUE, "none"), (ORANGE, "8 4"), (PURPLE, "2 3"), (RED, "10 3 2 3")), strict=True))
_HOLE_SIDE = 2.0  # a hole reaches this many depths from the face
_SPACING = 20.0  # m: between foundations that have no stations


class _Frame(NamedTuple):
    """Lengths are in m. Without elevations, each foundation's bed is at 0."""

    x: Scale
    y: Scale
    stations: Floats
    beds: Floats
    halves: Floats  # of each foundation's width, as drawn
    ground: Floats  # stations and elevations


def _of(foundations: Sequence[Foundation], name: str) -> Floats:
    return np.array([own[name] for own in foundations], float)


def _totals(foundations: Sequence[Foundation]) -> Floats:
    """(foundation, flood): the deeper of the two totals. In the governing flow, the one behind the margin."""
    totals = np.fmax(_of(foundations, "flood_total_scour_hec18"), _of(foundations, "flood_total_scour"))
    totals[:, -1] = np.fmax(_of(foundations, "total_scour_hec18"), _of(foundations, "total_scour"))
    return totals


def _line(frame: _Frame, stations: Any, levels: Any, colour: str, fill: str = "none", **style: Any) -> str:
    points = zip(frame.x(np.asarray(stations)).tolist(), frame.y(np.asarray(levels)).tolist(), strict=True)
    return svg.path(points, colour, fill, **style)


def _across(frame: _Frame, levels: Floats) -> tuple[Any, Any]:
    """Through each foundation's known level, and on to both edges."""
    known = ~np.isnan(levels)
    stations = np.r_[frame.x.low, frame.stations[known], frame.x.high]
    return stations, np.interp(stations, frame.stations[known], levels[known])


def _scour_line(
    frame: _Frame, lowering: Floats, total: Floats, ends: Sequence[bool]
) -> tuple[Floats, Floats]:
    """The lowered bed, with a hole at each foundation. It stops at an abutment that `ends` the bridge."""
    known = ~np.isnan(total)
    room = np.diff(np.r_[frame.x.low, frame.stations, frame.x.high])
    at, half, total, bed = frame.stations[known], frame.halves[known], total[known], frame.beds[known]
    lowering = np.minimum(lowering[known], total)
    reach = np.minimum(half + _HOLE_SIDE * (total - lowering), 0.5 * np.minimum(room[:-1], room[1:])[known])
    reach = np.maximum(reach, 1.05 * half)
    beside = np.abs(frame.ground[0][:, None] - at) > reach
    between = frame.ground[0][beside.all(axis=1) & (frame.ground[0] > at[0]) & (frame.ground[0] < at[-1])]
    rim = np.r_[between, at - reach, at + reach]
    stations = np.r_[rim, at - half, at + half]
    levels = np.r_[np.interp(rim, *frame.ground) - np.interp(rim, at, lowering), bed - total, bed - total]
    order = np.argsort(stations, kind="stable")
    order = order[int(ends[0] and known[0]) : len(order) - int(ends[1] and known[-1])]
    return stations[order], levels[order]


def _foundation(frame: _Frame, own: Foundation, at: int, top: float) -> Iterator[str]:
    x, y, station, bed, half = frame.x, frame.y, frame.stations[at], frame.beds[at], frame.halves[at]
    base, left, right = bed - own["foundation_depth"], x(station - half), x(station + half)
    cap = bed - own["given_footing_top_depth"]
    under = cap - own["given_footing_thickness"]
    wide = max(np.nan_to_num(own["given_footing_width"] / 2), half)
    solid = {"stroke": INK, "stroke_width": 0.7}
    if not np.isnan(rock := bed - own["rock_depth"]) and rock > y.low:
        yield svg.box(left - 14, y(rock), right + 14, y.start, _ROCK, tip="Rock")
    piled = own["given_pile_width"] > 0 and base < under
    for offset in (-0.7, 0, 0.7) if piled else ():
        yield _line(frame, [station + offset * wide] * 2, [under, base], GREY, stroke_width=2)
    stem = under if piled else bed if np.isnan(base) else min(base, bed)
    yield svg.box(left, y(top), right, y(stem), _CONCRETE, **solid)
    if not np.isnan(under):
        yield svg.box(x(station - wide), y(cap), x(station + wide), y(under), _CONCRETE, **solid)
    if np.isnan(base):
        yield svg.box(
            left, y(np.fmin(bed, under)), right, y.start - 18, "none", stroke=GREY, stroke_dasharray="3 3"
        )
        yield svg.text(x(station), y.start - 9, "?", "middle", font_weight=700)
    else:
        ends = x(station - wide) - 5, x(station + wide) + 5
        yield svg.path([(end, y(base)) for end in ends], INK, stroke_width=3)


def _names(frame: _Frame, foundations: Sequence[Foundation]) -> Iterator[str]:
    """In full where they all fit. Otherwise as their ids, on two lines in turn if need be, and cut to fit."""
    places = frame.x(frame.stations)
    full = [capitalised(own["name"]) for own in foundations]
    ids = [own["pier_id"] or name for own, name in zip(foundations, full, strict=True)]
    for names, lines in ((full, 1), (ids, 1), (ids, 2)):
        padded = np.r_[[-places[0]] * lines, places, [2 * WIDTH - places[-1]] * lines]
        room = np.minimum(places - padded[: -2 * lines], padded[2 * lines :] - places) - 8
        if all(svg.text_width(name) <= free for name, free in zip(names, room, strict=True)):
            break
    for at, (name, free) in enumerate(zip(names, room, strict=True)):
        if free > 30 or svg.text_width(name) <= free + 6:
            yield svg.text(places[at], frame.y.end - 8 - 13 * (at % lines), name, "middle", max(free, 30))


def _legend(keys: Sequence[tuple[str, str, str, float]], top: float) -> Iterator[str]:
    x = 4.0
    for words, colour, dashes, width in keys:
        yield svg.path([(x, top), (x + 26, top)], colour, stroke_dasharray=dashes, stroke_width=width)
        yield svg.text(x + 31, top, words)
        x += 46 + svg.text_width(words)


def _frame(
    foundations: Sequence[Foundation], ground: Any, stations: Floats, beds: Floats, levels: Floats, top: float
) -> _Frame:
    room = max(0.08 * np.ptp(stations), 3.0 if np.ptp(stations) else _SPACING / 2)
    low, high = stations[0] - room, stations[-1] + room
    if ground is not None:  # a survey may run far over the floodplain
        low, high = (
            min(low, max(ground[0][0], low - 2 * room)),
            max(high, min(ground[0][-1], high + 2 * room)),
        )
    known = np.array([stations, beds] if ground is None else ground)
    inside = known[:, (known[0] > low) & (known[0] < high)]
    line = np.column_stack([(low, np.interp(low, *known)), inside, (high, np.interp(high, *known))])
    least, most = np.nanmin(np.r_[levels, line[1]]), np.nanmax(np.r_[levels, line[1]])
    spare = 0.07 * max(most - least, 1.0)
    x, y = Scale(low, high, _LEFT, _RIGHT), Scale(least - spare, most + spare, top + _HEIGHT, top)
    abutment = np.array([own["kind"] == KINDS[ABUTMENT] for own in foundations])
    pixel = (high - low) / (_RIGHT - _LEFT)
    halves = np.where(abutment, 5 * pixel, np.fmax(_of(foundations, "given_width") / 2, 1.5 * pixel))
    return _Frame(x, y, stations, beds, halves, line)


def _axes(frame: _Frame, display: Display, title: str, placed: bool) -> list[str]:
    x, y = (Scale(display.value(s.low), display.value(s.high), s.start, s.end) for s in (frame.x, frame.y))

    def tick(value: float) -> str:
        return figure(value, 0 if abs(value - round(value)) < 1e-6 else 1)

    parts = svg.y_axis(y, _LEFT - 4, _LEFT, f"{title} ({display.label()})", tick)
    for value in x.ticks(10) if placed else ():
        parts.append(svg.path([(x(value), y.start), (x(value), y.start + 4)]))
        parts.append(svg.text(x(value), y.start + 13, tick(value), "middle", fill=GREY))
    stretch = (y.start - y.end) / (y.high - y.low) / ((x.end - x.start) / (x.high - x.low))
    words = f"Station ({display.label()}). Heights are drawn at {stretch:.1f} times the scale of lengths."
    unplaced = "Heights are to scale. Spacing is not, as a foundation has no station."
    return [
        *parts,
        svg.text(WIDTH / 2, y.start + (30 if placed else 14), words if placed else unplaced, "middle"),
    ]


def bridge_elevation(
    foundations: Sequence[Foundation], ground: tuple[Floats, Floats] | None, display: Display
) -> Chart:
    """`ground` is the latest survey. It is drawn where every foundation has a station and a bed on its datum."""
    stations, beds = _of(foundations, "given_station"), _of(foundations, "given_bed_elevation")
    placed, levelled = (
        bool((np.diff(stations) > 0).all() and not np.isnan(stations[0])),
        not np.isnan(beds).any(),
    )
    if not (placed and levelled) or Need.ONE_DATUM in foundations[0]["missing"]:
        ground = None
    stations = stations if placed else _SPACING * np.arange(len(stations), dtype=float)
    beds, depth, totals = (
        beds if levelled else np.zeros(len(beds)),
        _of(foundations, "flow_depth"),
        _totals(foundations),
    )
    surface: Any = depth + (_of(foundations, "flow_water_offset") if levelled else 0.0)
    chord: Any = surface - _of(foundations, "flow_deck_depth") + _of(foundations, "flow_low_chord_height")
    chord = np.fmin.reduce(np.where(depth > 0, chord, np.nan), axis=1)
    if levelled and not np.isnan(stated := _of(foundations, "given_low_chord_elevation")).all():
        chord = stated
    deck = np.nan_to_num(np.fmax.reduce(_of(foundations, "flow_deck_thickness"), axis=None))
    water = np.where(depth > 0, surface, np.nan)
    bases = beds - _of(foundations, "foundation_depth")
    levels = np.r_[beds + 0.5, bases, (beds[:, None] - totals).ravel(), water.ravel(), chord + deck]
    frame = _frame(foundations, ground, stations, beds, levels, 46)
    x, y = frame.x, frame.y

    repeated = (np.abs(totals[:, :-1] - totals[:, -1:]) < 0.01).any(axis=1).all()
    floods = [at for at in range(len(FLOODS) - repeated) if not np.isnan(totals[:, at]).all()]
    wet = [
        at
        for at in floods
        if not np.isnan(water[:, at]).all() and (FLOODS[at] != FLOODS[-1] or len(floods) == 1)
    ]
    parts = []
    for at in wet:
        across, surface = _across(frame, water[:, at])
        if at == wet[0]:
            parts.append(_line(frame, [*across, x.high, x.low], [*surface, y.low, y.low], "none", _WATER))
        colour, dashes = _LINES[FLOODS[at]]
        parts.append(_line(frame, across, surface, colour, stroke_dasharray=dashes, stroke_width=0.9))
        parts.append(
            svg.text(x(np.median(across[1:3])), y(np.median(surface[1:3])) - 5, "▽", "middle", fill=colour)
        )
    parts.append(
        _line(frame, [*frame.ground[0], x.high, x.low], [*frame.ground[1], y.low, y.low], "none", _SOIL)
    )
    dashes = "4 3" if ground is None else "none"
    parts.append(
        _line(frame, frame.ground[0], frame.ground[1], _EARTH, stroke_width=1.5, stroke_dasharray=dashes)
    )

    ends = [foundations[at]["kind"] == KINDS[ABUTMENT] and len(foundations) > 1 for at in (0, -1)]
    tops: Any = np.full(len(beds), y.high)
    if not np.isnan(chord).all():
        tops = np.interp(stations, *_across(frame, chord))
        first, last = stations[0] - frame.halves[0], stations[-1] + frame.halves[-1]
        span = np.r_[first if ends[0] else x.low, stations, last if ends[1] else x.high]
        under: Any = np.interp(span, stations, tops)
        outline = np.r_[span, span[::-1], span[0]], np.r_[under, under[::-1] + deck, under[0]]
        parts.append(_line(frame, *outline, INK, _CONCRETE, stroke_width=0.7, fill_opacity=0.8))
    for at, own in enumerate(foundations):
        parts += _foundation(frame, own, at, tops[at])
    parts += _names(frame, foundations)

    keys = [("Ground" if ground is not None else "Bed, between foundations", _EARTH, dashes, 1.5)]
    for at in floods:
        lowering = np.array([own["lowering"].get(FLOODS[at], np.nan) for own in foundations])
        colour, dashes = _LINES[FLOODS[at]]
        line = _scour_line(frame, lowering, totals[:, at], ends)
        parts.append(_line(frame, *line, colour, stroke_width=1.8, stroke_dasharray=dashes))
        title = next(own["titles"][FLOODS[at]] for own in foundations if FLOODS[at] in own["titles"])
        keys.append((title, colour, dashes, 1.8))
    parts += _legend([*keys, ("Critical level", INK, "none", 3)], 9)
    parts += _axes(frame, display, "Elevation" if levelled else "Height above each bed", placed)
    return svg.chart("The bridge in elevation", parts, y.start + (40 if placed else 24), WIDTH)
