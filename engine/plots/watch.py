"""A bridge's hydrograph and forecast against its triggers."""

import math
from typing import NamedTuple

import numpy as np

from ...sites.conditions import Floats
from . import svg
from .palette import BLUE, GREY, INK, ORANGE, RED

_HOUR = 3600
_WIDTH, _HEIGHT = 360, 170  # a phone's
_PAST, _AHEAD = 72 * _HOUR, 240 * _HOUR
_POINTS = 100


class Line(NamedTuple):
    time: Floats  # seconds from 1970
    value: Floats


def _thinned(line: Line) -> Line:
    """The highest point of each stretch, and both ends."""
    if len(line.time) <= _POINTS:
        return line
    starts = np.linspace(0, len(line.time), _POINTS, endpoint=False).astype(int)
    tops = [
        start + part.argmax() for start, part in zip(starts, np.split(line.value, starts[1:]), strict=True)
    ]
    kept = np.unique([0, *tops, len(line.time) - 1])
    return Line(line.time[kept], line.value[kept])


def _drawn(line: Line, x: svg.Scale, y: svg.Scale, **style: float | str) -> str:
    line = _thinned(line)
    points = list(zip(x(line.time).tolist(), y(line.value).tolist(), strict=True))
    return svg.path(points * (2 if len(points) == 1 else 1), BLUE, stroke_linecap="round", **style)  # type: ignore[arg-type]


def _time_axis(x: svg.Scale, now: float, top: float, bottom: float) -> list[str]:
    """Hours from now, which need no time zone."""
    hours = (x.high - x.low) / _HOUR
    step = next(step for step in (1, 3, 6, 12, 24, 48, 96) if hours / step <= 5)
    parts = [svg.path([(x(now), top), (x(now), bottom)], INK), svg.path([(x.start, bottom), (x.end, bottom)])]
    for count in range(
        math.ceil((x.low - now) / _HOUR / step), math.floor((x.high - now) / _HOUR / step) + 1
    ):
        words = f"{count * step:+} h".replace("-", "\N{MINUS SIGN}") if count else "now"
        parts.append(svg.text(x(now + count * step * _HOUR), bottom + 12, words, "middle", fill=GREY))
    return parts


def hydrograph_chart(
    seen: Line, forecast: Line, inspect: float, close: float, now: float, title: str, gap: float
) -> svg.Chart | None:
    """Values are in the unit that `title` names. The line breaks where readings are over `gap` seconds apart."""
    seen = Line(*(column[seen.time >= now - _PAST] for column in seen))
    forecast = Line(
        *(
            column[np.abs(forecast.time - now - (_AHEAD - _PAST) / 2) <= (_AHEAD + _PAST) / 2]
            for column in forecast
        )
    )
    times, values = np.concatenate([seen.time, forecast.time]), np.concatenate([seen.value, forecast.value])
    if not len(times):
        return None
    top, bottom = 22, _HEIGHT - 24
    start, end = min(times.min(), now - 3 * _HOUR), max(times.max(), now)
    x = svg.Scale(start, end + 0.06 * (end - start), 52, _WIDTH - 50)
    y = svg.Scale(*svg.span(np.append(values, close)), bottom, top)
    parts = [svg.text(0, 8, title + "; the forecast is dashed" * bool(len(forecast.time)), fill=GREY)]
    parts += [svg.text(x.start - 5, y(value), svg.figure(value), "end", fill=GREY) for value in y.ticks(4)]
    parts += _time_axis(x, now, top, bottom)
    if math.isfinite(close):
        for level, words, colour, place in (
            (inspect, "inspect", ORANGE, max(y(inspect), y(close) + 13)),
            (close, "trigger", RED, y(close)),
        ):
            parts.append(svg.path([(x.start, y(level)), (x.end, y(level))], colour, stroke_width=1.5))
            parts.append(svg.text(x.end + 4, place, words))
    breaks = np.flatnonzero(np.diff(seen.time) > gap) + 1
    for run in zip(np.split(seen.time, breaks), np.split(seen.value, breaks), strict=True):
        parts += [_drawn(Line(*run), x, y, stroke_width=2.5)] if len(run[0]) else []
    if len(forecast.time):
        joined = Line(*(np.append(last[-1:], ahead) for last, ahead in zip(seen, forecast, strict=True)))
        parts.append(_drawn(joined, x, y, stroke_width=2, stroke_dasharray="4 5"))
    if len(seen.time):
        parts.append(svg.marker(x(seen.time[-1]), y(seen.value[-1]), "circle", BLUE))
    return svg.chart(f"{title}, against the levels for inspection and closure", parts, _HEIGHT, _WIDTH)
