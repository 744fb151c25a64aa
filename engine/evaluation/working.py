"""A calculation as a checker reads it: each figure with its symbol, its equation, and the numbers put in.

An equation is text, such as "V / √(g × y_1)^0.5". The figure beside it is the engine's own.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from ...sites.display import Display
from ..wording import figure

_SYMBOL = re.compile(r"\b(?!(?:max|min|ln|exp|tanh|sin|cos)\()([^\W\d]\w*[′″]?)")


class Line(NamedTuple):
    words: str
    symbol: str
    unit: str
    equation: str  # empty for an input
    note: str


class Row(NamedTuple):
    line: Line
    numbers: str  # the equation with the numbers of the column `worked` put in
    worked: int
    figures: list[str]  # for each flood; empty where the line does not apply


class Calculation(NamedTuple):
    inputs: list[tuple[Line, str]]  # those that are the same in every flood
    rows: list[Row]


def precise(value: float, least: int = 2) -> str:
    """To `least` decimals, and to three significant digits or more, so that a total can be worked out again.

    >>> precise(12.3456), precise(0.0039370), precise(9000.0), precise(0.0)
    ('12.35', '0.00394', '9,000', '0')
    """
    size = abs(value)
    if not math.isfinite(size):
        return figure(value)
    if size < 5e-7:
        return "0"
    return figure(value, 0 if size >= 1000 else max(least, 2 - math.floor(math.log10(size) + 1e-9)))


class Working:
    """The lines of one foundation in one flood. Values are given in SI."""

    def __init__(self, display: Display) -> None:
        self.display, self._per_metre = display, display.value(1.0)
        self.lines: dict[Line, str] = {}
        self._figures: dict[str, str] = {}
        self._units: dict[str | None, tuple[float, str]] = {}

    def step(
        self,
        words: str,
        symbol: str,
        equation: str,
        value: float,
        dimension: str | None = "length",
        note: str = "",
    ) -> None:
        """A symbol that is already defined is left as it is."""
        if symbol in self._figures:
            return
        if dimension not in self._units:
            self._units[dimension] = self.display.value(1.0, dimension), self.display.label(dimension)
        factor, unit = self._units[dimension]
        least = 1 if dimension == "angle" else 2 if factor > 1 else 3
        self._figures[symbol] = precise(value * factor, least)
        self.lines[Line(words, symbol, unit, equation, note)] = self._figures[symbol]

    def given(
        self, words: str, symbol: str, value: float, dimension: str | None = "length", note: str = ""
    ) -> None:
        self.step(words, symbol, "", value, dimension, note)

    def constant(self, si: float, power: float = 1.0) -> str:
        """An equation's constant, whose unit holds a length to this power."""
        return f"{si * self._per_metre**power:.4g}"

    def numbers(self, equation: str) -> str:
        def number(symbol: re.Match[str]) -> str:
            text = self._figures[symbol[0]].replace(",", "")
            return text if text[0].isdigit() else f"({text})"

        return _SYMBOL.sub(number, equation)


def side_by_side(workings: Sequence[Working], leading: int) -> Calculation:
    """A row for each line of any flood. Numbers are put in for the `leading` flood, or else the first with the line."""
    order: list[Line] = []
    for working in workings:
        after = len(order)
        for line in reversed(working.lines):
            if line in order:
                after = order.index(line)
            else:
                order.insert(after, line)
    found = Calculation([], [])
    for line in order:
        figures = [working.lines.get(line, "") for working in workings]
        if (
            not line.equation
            and len(distinct := set(figures) - {""}) == 1
            and (all(figures) or not line.note)
        ):
            found.inputs.append((line, distinct.pop()))
        else:
            worked = leading if figures[leading] else next(at for at, text in enumerate(figures) if text)
            found.rows.append(Row(line, workings[worked].numbers(line.equation), worked, figures))
    return found
