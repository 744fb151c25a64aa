"""How engineers write a figure: $6M, 4'-6", 44°34'59"N, Q100, 1% or 12+50."""

import re
from collections.abc import Callable

from ..columns import Column
from ..units import FOOT, Unit, find_unit
from .words import NO_VALUE

FIGURE = r"[+-]?[\d.,]+(?:[eE][+-]?\d+)?"
_PART = r"(\d{1,9}(?:\.\d+)?|\.\d+)"
# Full-width digits, the true minus, and the marks that a word processor curls. Unicode's folding would make 5² 52.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN |= str.maketrans("\u2212\u2013º\u02da\u2018\u2019\u2032\u201c\u201d\u2033", "--°°'''\"\"\"")
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[ ']\d{3})+(?![\d'\"])")
_MONEY = r"(?:us ?\$|usd|\$)? ?([\d.,]+) ?(k|thousand|m|mil|million|b|billion)? ?(?:\$|usd|dollars)?"
_POWERS = {"": "", "k": "e3", "t": "e3", "m": "e6", "b": "e9"}
_FLOOD = r"(?:q[ _-]?|1[ -]in[ -]|1:)?([\d.,]+)[ -]?(?:y|yrs?\.?|years?)?(?: (?:flood|storm|event|flow))?"
_CHANCE = (
    r"(\d{0,3}[.,]?\d{1,9})[ -]?(?:%|percent)[ -]?(?:aep|ace|(?:annual[ -])?chance)?(?: ?flood| ?event)?"
)
_INCHES = rf'{_PART}?(?:[ -]?(?<!\d)(\d\d?)/([1-9]\d?))? ?("|in\.?|inch(?:es)?)?'
_FEET_INCHES = rf"(-)?(?:{_PART} ?(?:'|ft\.?|feet)[ -]*)?{_INCHES}"
_MINUTES = rf"(?:(?<![\d.]){_PART}['m :-]? ?(?:(?<![\d.]){_PART}\"?)?)?"
_DEGREES = rf"([-+nsew])? ?{_PART}(?: ?(?:°|deg|d)|[ :-])? ?{_MINUTES} ?([nsew])?"


def _feet_and_inches(minus: str, feet: str, inches: str, upper: str, lower: str, mark: str) -> float | None:
    part = float(inches or 0) + int(upper or 0) / int(lower or 1)
    sound = part < 12 if feet else mark and (inches or upper)
    return (float(feet or 0) + part / 12) * FOOT * (-1 if minus else 1) if sound else None


def _degrees(before: str, degrees: str, minutes: str, seconds: str, after: str) -> float | None:
    signs = {-1 if side in "sw-" else 1 for side in (before + after).replace("+", "")} or {1}
    if len(signs) > 1 or (minutes and "." in degrees) or max(float(minutes or 0), float(seconds or 0)) >= 60:
        return None
    return signs.pop() * (float(degrees) + float(minutes or 0) / 60 + float(seconds or 0) / 3600)


# The end of a column's name or its dimension; a pattern; and what its groups stand for: a figure, or a value in SI.
_NOTATIONS: tuple[tuple[str, str, Callable[..., str | float | None]], ...] = (
    ("cost", _MONEY, lambda figure, word: figure + _POWERS[word[:1]]),
    ("years", _FLOOD, str),
    ("years", _CHANCE, lambda figure: 100 / chance if (chance := float(figure.replace(",", "."))) else None),
    ("station", r"(-?\d{1,6})\+(\d{2,3})(?:\.(\d+))?", lambda a, b, part: f"{a}{b}{part}e-{len(part)}"),
    ("length", _FEET_INCHES, _feet_and_inches),
    ("grain", _FEET_INCHES, _feet_and_inches),
    ("latitude", rf"(?!.*[ew]$|[ew]){_DEGREES}", _degrees),
    ("longitude", rf"(?!.*[ns]$|[ns]){_DEGREES}", _degrees),
    ("angle", rf"(?=[-+ \d.]+°[^nsew]*(?<!-)$){_DEGREES}", _degrees),
)


def bare_figure(cell: str, column: Column, unit: Unit) -> str:
    """The plain figure that a cell stands for. Empty if it means a blank, and unchanged if it means nothing."""
    cell = " ".join(cell[:200].translate(_PLAIN).casefold().replace("''", '"').split())
    if cell in NO_VALUE:
        return ""
    if column.exact and column.dimension == "angle":
        # (72.5) and 72.5- are negative, and the s of 34m59s is not south.
        cell = re.sub(r"(?<=m)( ?[\d.]+)s", r'\1"', re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", cell))
    else:
        cell = _SPACED.sub(lambda spaced: re.sub("[ ']", "", spaced[0]), cell, count=1)
    with_unit = re.fullmatch(rf"({FIGURE})[ -]?([^\d -].*)", cell)
    if with_unit and unit.suffix and find_unit(with_unit[2], column.dimension) is unit:
        return with_unit[1]
    for kind, pattern, meaning in _NOTATIONS:
        if kind in (column.dimension, column.name.split("_")[-1]) and (found := re.fullmatch(pattern, cell)):
            value = meaning(*found.groups(""))
            if isinstance(value, str):
                return value
            if value is not None and unit.system != "si":  # feet cast doubt on a metric header
                return f"{round(value / unit.factor * 1e9)}e-9"  # with no decimal mark to be in doubt
    return cell
