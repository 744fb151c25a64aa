"""The few SVG parts that the result figures are made of. A figure takes about a millisecond."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from ..wording import figure
from .palette import GREY, INK, PALE

WIDTH = 480  # half of a laptop's page, and still legible when shrunk to a phone's
LINE = 18
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_SHAPES = {
    "circle": "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
    "square": "m-4-4h8v8h-8z",
    "diamond": "m0-6l6 6l-6 6l-6-6z",
    "triangle": "m0-7l6.5 11h-13z",
    "cross": "m-5.5-2h3.5v-3.5h4v3.5h3.5v4h-3.5v3.5h-4v-3.5h-3.5z",
    "tick": "m-2-8h4v16h-4z",
    "bar": "m-7-4h14v8h-14z",
}

Key = tuple[str, str, str]  # a legend's entry: words, shape, colour


@dataclass(frozen=True, repr=False)
class Chart:
    """An SVG figure. It shows itself in a notebook and in a Jinja template."""

    svg: str
    width: float

    def _repr_svg_(self) -> str:
        return self.svg

    __html__ = _repr_svg_

    def save(self, path: Path | str) -> None:
        Path(path).write_text(self.svg, encoding="utf-8")


@dataclass(frozen=True)
class Scale:
    """Maps the values from `low` to `high` onto the positions from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: Any) -> Any:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self, most: int = 6) -> list[float]:
        step = round_step((self.high - self.low) / most)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [number * step for number in range(first, last + 1)]


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, ... (or 0.1, 0.2, ...) that reaches `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)


def span(values: Any) -> tuple[float, float]:
    """The limits of an axis that holds zero and every known value, with a little room."""
    known = np.asarray(values, float)[np.isfinite(values)]
    low, high = 1.05 * known.min(initial=0), 1.05 * known.max(initial=0)
    return low, high if high - low > 1e-6 else 1.0


def text_width(words: str) -> float:
    """A little generous, for Arial. Capitals and other scripts are wider."""
    return sum(5.9 if letter.isascii() and not letter.isupper() else 9.5 for letter in words)


def _plain(words: str) -> str:
    return escape(_NOT_XML.sub(" ", words))


def element(tag: str, inner: str = "", *, tip: str = "", **attributes: Any) -> str:
    """`inner` is markup, and everything else is escaped. `tip` shows under the pointer."""
    pairs = ""
    for name, value in attributes.items():
        written = _plain(value) if isinstance(value, str) else f"{value:.5g}"
        pairs += f' {name.replace("_", "-")}="{written}"'
    title = f"<title>{_plain(tip)}</title>" if tip else ""
    return f"<{tag}{pairs}>{title}{inner}</{tag}>"


def text(x: float, y: float, words: str, anchor: str = "start", room: float = WIDTH, **style: Any) -> str:
    """Centred on `y`. Words too long for their `room` lose their middle: a pier's number is at the end."""
    if text_width(words) > room:
        letters = int(len(words) * room / text_width(words))
        style["tip"], tail = words, letters * 2 // 5
        words = f"{words[: letters - tail - 1]}\N{HORIZONTAL ELLIPSIS}{words[-tail:]}"
    return element("text", _plain(words), x=x, y=y + 4, text_anchor=anchor, **style)


def path(points: Iterable[tuple[float, float]], stroke: str = GREY, fill: str = "none", **style: Any) -> str:
    steps = "L".join(f"{x:.1f} {y:.1f}" for x, y in points)
    return element("path", d=f"M{steps}", stroke=stroke, fill=fill, **style)


def box(x: float, y: float, right: float, bottom: float, fill: str, **style: Any) -> str:
    """Nothing is drawn for an unknown value, such as an abutment's bound."""
    if not math.isfinite(x + y + right + bottom):
        return ""
    size: dict[str, Any] = {"width": abs(right - x), "height": abs(bottom - y)}
    return element("rect", x=min(x, right), y=min(y, bottom), fill=fill, **size, **style)


def marker(x: float, y: float, shape: str, colour: str, tip: str = "", size: float = 1) -> str:
    """Nothing is drawn for an unknown value."""
    if not math.isfinite(x + y):
        return ""
    return element(
        "path",
        d=_SHAPES[shape],
        transform=f"translate({x:.1f} {y:.1f}) scale({size})",
        fill=colour,
        stroke="#fff",
        tip=tip,
    )


def legend(keys: Sequence[Key]) -> tuple[list[str], float]:
    """The legend along a figure's top, and its height."""
    parts, x, y = [], 0.0, 10.0
    for words, shape, colour in keys:
        width = 30 + text_width(words)
        if x and x + width > WIDTH + 30:
            x, y = 0, y + LINE
        parts += [marker(x + 8, y, shape, colour), text(x + 19, y, words)]
        x += width
    return parts, y + 16 if keys else 4


def x_axis(
    x: Scale, top: float, bottom: float, title: str, tick: Callable[[float], str] = figure
) -> list[str]:
    """Grid lines, their figures and the axis title, which take 42 below `bottom`."""
    parts = [text((x.start + x.end) / 2, bottom + 31, title, "middle")]
    for value in x.ticks():
        parts.append(path([(x(value), top), (x(value), bottom)], PALE if value else GREY))
        parts.append(text(x(value), bottom + 11, tick(value), "middle", fill=GREY))
    return parts


def y_axis(
    y: Scale, left: float, right: float, title: str, tick: Callable[[float], str] = figure
) -> list[str]:
    middle = (y.start + y.end) / 2
    parts = [text(8, middle, title, "middle", transform=f"rotate(-90 8 {middle:.1f})")]
    for value in y.ticks():
        parts.append(path([(left, y(value)), (right, y(value))], PALE))
        parts.append(text(left - 6, y(value), tick(value), "end", fill=GREY))
    return parts


def chart(description: str, parts: Iterable[str], height: float, width: float = WIDTH) -> Chart:
    """`description` is what a screen reader says."""
    frame = {"width": width, "height": height, "viewBox": f"0 0 {width:.5g} {height:.5g}"}
    font = {"font_family": "Arial, Helvetica, sans-serif", "font_size": 12.5, "fill": INK}
    body = box(0, 0, width, height, "#fff") + "".join(parts)
    names = {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "aria_label": description}
    return Chart(element("svg", body, tip="", **names, **frame, **font), width)


def label_room(labels: Sequence[str]) -> float:
    return min(210, max(map(text_width, labels)) + 2)


def row_chart(
    description: str,
    labels: Sequence[str],
    draw: Callable[[int, Scale, float], Iterable[str]],
    limits: tuple[float, float],
    axis: str,
    keys: Sequence[Key] = (),
    *,
    row: float = 26,
    margin: float = 14,
) -> Chart:
    """Labelled rows over one axis. `draw(number, x, y)` gives a row's marks; `margin` is free to their right."""
    parts, top = legend(keys)
    room, bottom = label_room(labels), top + row * len(labels)
    x = Scale(*limits, room + 12, WIDTH - margin)
    parts += x_axis(x, top, bottom, axis)
    for number, words in enumerate(labels):
        y = top + row * (number + 0.5)
        parts += [text(room + 2, y, words, "end", room), *draw(number, x, y)]
    return chart(description, parts, bottom + 42)
