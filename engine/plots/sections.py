"""A bridge's surveys: its ground lines one over another, and its thalweg through the years."""

from collections.abc import Sequence

import numpy as np

from ...sites.conditions import Floats
from ...sites.display import Display
from ..sections import Channels
from ..sections.thalweg import CONFIDENCE, FEWEST_YEARS
from ..wording import count, figure, label, rounded
from . import svg
from .palette import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED
from .svg import Chart, Scale

_LEFT, _RIGHT, _HEIGHT = 66, svg.WIDTH - 16, 200
_MOST_LINES = 40  # of a bridge with more, this many are drawn, evenly spaced
_FACES = (("circle", BLUE), ("square", ORANGE), ("diamond", GREEN), ("triangle", PURPLE))

Foundation = tuple[str, float, float]  # its name, station and the elevation of its base (m, or NaN)


def _scale(values: Floats, least: float, start: float, end: float) -> Scale:
    low, high = np.nanmin(values), np.nanmax(values)
    room = max(0.04 * (high - low), (least - (high - low)) / 2)
    return Scale(low - room, high + room, start, end)


def _level(value: float) -> str:
    return figure(value, 0 if abs(value - round(value)) < 1e-6 else 1)


def _when(date: np.datetime64) -> str:
    return "undated" if np.isnat(date) else str(date)


def _signed(rate: float, margin: float, unit: Display) -> str:
    decimals = 2 if unit.value(margin) < 1 else 1
    return f"{figure(unit.value(abs(rate)), decimals)} ± {figure(unit.value(margin), decimals)} {unit.label()} a year"


def trend_in_words(channels: Channels, bridge: int, system: str) -> str:
    """How the thalweg has moved, in height and sideways."""
    unit, trend, drift = Display(system), channels.trend, channels.drift
    if np.isnan(trend.rate[bridge]):
        return "A trend needs two dated surveys of the same side of the bridge."
    rate = _signed(trend.rate[bridge], trend.margin[bridge], unit)
    words = f"The thalweg has {'fallen' if trend.rate[bridge] < 0 else 'risen'} by {rate}"
    words += f" ({CONFIDENCE:.0%} interval, {count(channels.surveys[bridge], 'survey')})."
    if trend.years[bridge] < FEWEST_YEARS:
        words += f" Surveys in only {count(trend.years[bridge], 'year')} cannot establish a trend."
    elif not trend.clear[bridge]:
        words += " That is within the scatter of the surveys."
    left, right = (figure(unit.value(each[bridge]), 0) for each in (channels.leftmost, channels.rightmost))
    words += f" It has lain between stations {left} and {right} {unit.label()}"
    if not drift.clear[bridge]:
        return f"{words}, with no clear drift."
    way = "lower" if drift.rate[bridge] < 0 else "higher"
    return f"{words}, moving to {way} stations by {_signed(drift.rate[bridge], drift.margin[bridge], unit)}."


def ground_lines(
    channels: Channels, bridge: int, system: str, foundations: Sequence[Foundation] = ()
) -> Chart:
    """Every survey of one bridge, with the first and the latest picked out."""
    sections, unit = channels.sections, Display(system)
    lines, latest = sections.lines(bridge), channels.latest[bridge]
    deepest = lines[channels.thalwegs.elevation[lines].argmin()]
    first = next(line for line in lines if sections.side[line] == sections.side[latest])
    picked = {first: ("First", ORANGE), latest: ("Latest", BLUE)}
    others = {deepest, *np.linspace(lines[0], lines[-1], _MOST_LINES).round().astype(int)} - set(picked)
    points = {line: unit.value(np.array(sections.points(line))) for line in [*sorted(others), *picked]}
    placed = unit.value(np.array([each[1:] for each in foundations], float).reshape(-1, 2).T)
    stations, elevations = np.hstack([*points.values(), placed])

    def named(line: int) -> str:
        return f"{_when(sections.date[line])} {sections.side[line]}".strip()

    keys = [(f"{name}: {named(line)}", "bar", colour) for line, (name, colour) in picked.items()]
    keys += [("Other surveys", "bar", "#B8BFC7")] * bool(others)
    low = unit.value(channels.thalwegs.station[deepest]), unit.value(channels.thalwegs.elevation[deepest])
    parts, top = svg.legend([*keys, (f"Lowest: {rounded(low[1], system)} {unit.label()}", "triangle", RED)])
    top += svg.LINE * bool(foundations)
    x, y = _scale(stations, 1, _LEFT, _RIGHT), _scale(elevations, 1, top + _HEIGHT, top)
    parts += svg.x_axis(x, top, top + _HEIGHT, f"Station ({unit.label()})", _level)
    parts += svg.y_axis(y, _LEFT, _RIGHT, f"Elevation ({unit.label()})", _level)
    for line, (across, up) in points.items():
        colour, width = (picked[line][1], 2) if line in picked else ("#B8BFC7", 0.8)
        parts.append(
            svg.path(zip(x(across), y(up), strict=True), colour, stroke_width=width, tip=named(line))
        )
    free = -np.inf  # where the last name ended
    for at in placed[0].argsort():
        name, (station, base) = foundations[at][0], placed[:, at]
        if np.isfinite(station):
            end, dashes = (y(base), "none") if np.isfinite(base) else (y.start, "3 3")
            parts.append(
                svg.path(
                    [(x(station), top), (x(station), end)],
                    INK,
                    stroke_width=2.5,
                    stroke_dasharray=dashes,
                    tip=name,
                )
            )
            half = min(svg.text_width(name), 80) / 2
            if x(station) - half > free:
                parts.append(svg.text(x(station), top - 9, name, "middle", 80))
                free = x(station) + half + 4
    parts.append(svg.marker(x(low[0]), y(low[1]) + 6, "triangle", RED, named(deepest)))
    return svg.chart(f"Cross-sections at {sections.names[bridge]}", parts, top + _HEIGHT + 42)


def thalweg_history(channels: Channels, bridge: int, system: str) -> Chart | None:
    """The thalweg's elevation in each survey, and the trend with its interval. None where there is no trend."""
    if np.isnan(channels.trend.rate[bridge]):
        return None
    sections, thalwegs, unit = channels.sections, channels.thalwegs, Display(system)
    lines = [line for line in sections.lines(bridge) if thalwegs.counted[line]]
    years, levels = thalwegs.year[lines], unit.value(thalwegs.elevation[lines])
    rate, _, margin, _, _, middle, level = (values[bridge] for values in channels.trend)
    fitted_to = [line for line in lines if thalwegs.face[line] == channels.face[bridge]]
    ends, own = thalwegs.year[[fitted_to[0], fitted_to[-1]]], sections.side[fitted_to[0]]
    fitted, steep, gentle = (
        unit.value(level + (rate + off) * (ends - middle)) for off in (0, -margin, margin)
    )
    sides = sorted(set(sections.side[lines]), reverse=True)
    marks = {side: _FACES[at % len(_FACES)] for at, side in enumerate(sides)}
    keys = [(label(side or "survey"), *mark) for side, mark in marks.items()][: len(_FACES)]
    parts, top = svg.legend(
        [*keys, (f"Trend and {CONFIDENCE:.0%} interval {own and f'({own})'}", "bar", GREY)]
    )
    x = _scale(years, 4, _LEFT, _RIGHT)
    y = _scale(np.r_[levels, steep, gentle], unit.value(1.0), top + _HEIGHT, top)
    parts += svg.x_axis(x, top, top + _HEIGHT, "Year", lambda year: f"{year:.0f}")
    parts += svg.y_axis(y, _LEFT, _RIGHT, f"Thalweg elevation ({unit.label()})", _level)
    fan = zip(x(np.r_[ends, ends[::-1]]), y(np.r_[steep, gentle[::-1]]), strict=True)
    parts.append(svg.path(fan, "none", GREY, fill_opacity=0.18))
    parts.append(svg.path(zip(x(ends), y(fitted), strict=True), GREY, stroke_width=2))
    for line, year, elevation in zip(lines, years, levels, strict=True):
        tip = f"{sections.date[line]}: {rounded(elevation, system)} {unit.label()}"
        parts.append(svg.marker(x(year), y(elevation), *marks[sections.side[line]], tip))
    return svg.chart(trend_in_words(channels, bridge, system), parts, top + _HEIGHT + 42)
