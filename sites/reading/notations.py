"""How engineers write a figure: $6M, 4'-6", 44°34'59"N, Q100, 1% or 12+50."""

import re

from ..columns import Column
from ..units import FOOT, Unit, find_unit
from .words import NO_VALUE

FIGURE = r"[+-]?[\d.,]+(?:[eE][+-]?\d+)?"
_PART = r"(\d{1,9}(?:\.\d+)?|\.\d+)"
# Full-width digits, the true minus, and the marks that a word processor curls. Unicode's folding would make 5² 52.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    0x2212: 45,
    0x2013: 45,
    0xBA: 0xB0,
    0x2DA: 0xB0,
}
_PLAIN |= dict.fromkeys((0x2018, 0x2019, 0x2032), ord("'")) | dict.fromkeys(
    (0x201C, 0x201D, 0x2033), ord('"')
)
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[ ']\d{3})+(?![\d'\"])")
_MONEY = re.compile(
    r"(?:us ?\$|usd|\$)? ?([\d.,]+) ?(k|thousand|m|mil|million|b|billion)? ?(?:\$|usd|dollars)?"
)
_INCHES = rf'{_PART}?(?:[ -]?(?<!\d)(\d\d?)/([1-9]\d?))? ?("|in\.?|inch(?:es)?)?'
_FEET_INCHES = re.compile(rf"(-)?(?:{_PART} ?(?:'|ft\.?|feet)[ -]*)?{_INCHES}")
_MINUTES = rf"(?:(?<![\d.]){_PART}['m :-]? ?(?:(?<![\d.]){_PART}\"?)?)?"
_DEGREES = re.compile(rf"([-+nsew])? ?{_PART}(?: ?(?:°|deg|d)|[ :-])? ?{_MINUTES} ?([nsew])?")
_FLOOD = re.compile(
    r"(?:q[ _-]?|1[ -]in[ -]|1:)?([\d.,]+)[ -]?(?:y|yrs?\.?|years?)?(?: (?:flood|storm|event|flow))?"
)
_CHANCE = re.compile(
    r"(\d{0,3}[.,]?\d{1,9})[ -]?(?:%|percent)(?:[ -]?(?:aep|ace|annual[ -]chance|chance))?(?: flood| event)?"
)


def _feet_and_inches(cell: str) -> float | None:
    """In metres."""
    if not (found := _FEET_INCHES.fullmatch(cell)):
        return None
    minus, feet, inches, upper, lower, mark = found.groups()
    part = float(inches or 0) + int(upper or 0) / int(lower or 1)
    sound = part < 12 if feet else mark and (inches or upper)
    return (float(feet or 0) + part / 12) * FOOT * (-1 if minus else 1) if sound else None


def _degrees(cell: str, column: Column) -> float | None:
    cell = re.sub(r"^\((.*)\)$|^(.*)-$", r"-\1\2", cell)  # a minus as a spreadsheet may show it
    found = _DEGREES.fullmatch(re.sub(r"(?<=m)( ?[\d.]+)s", r'\1"', cell))
    if not found or not (column.exact or "°" in cell):
        return None
    before, degrees, minutes, seconds, after = found.groups("")
    sides = set(before + after) - {"+"}
    allowed = {"latitude": "ns-", "longitude": "ew-"}.get(column.name, "-")
    southern = sides & set("sw-")
    if not sides <= set(allowed) or (southern and sides - southern) or (minutes and "." in degrees):
        return None
    if max(float(minutes or 0), float(seconds or 0)) >= 60:
        return None
    return (float(degrees) + float(minutes or 0) / 60 + float(seconds or 0) / 3600) * (-1 if southern else 1)


def _worked_out(cell: str, column: Column, unit: Unit) -> float | None:
    """The value, in `unit`, of a notation that takes arithmetic."""
    if column.dimension == "years" and (chance := _CHANCE.fullmatch(cell)):
        return 100 / percent if (percent := float(chance[1].replace(",", "."))) else None
    if column.name == "station" and re.fullmatch(r"-?\d{1,6}\+\d{2,3}(\.\d+)?", cell):
        return float(cell.replace("+", ""))
    if column.dimension == "angle":
        value = _degrees(cell, column)
    else:  # feet under a metric header cast doubt on the header
        value = (
            _feet_and_inches(cell)
            if column.dimension in ("length", "grain") and unit.system != "si"
            else None
        )
    return None if value is None else value / unit.factor


def bare_figure(cell: str, column: Column, unit: Unit) -> str:
    """The plain figure that a cell stands for. Empty if it means a blank, and unchanged if it means nothing."""
    cell = " ".join(cell[:200].translate(_PLAIN).casefold().replace("''", '"').split())
    if cell in NO_VALUE:
        return ""
    if not (column.exact and column.dimension == "angle") and (spaced := _SPACED.search(cell)):
        cell = cell.replace(spaced[0], re.sub("[ ']", "", spaced[0]), 1)
    if (
        (parts := re.fullmatch(rf"({FIGURE})[ -]?([^\d -].*)", cell))
        and unit.suffix
        and find_unit(parts[2], column.dimension) is unit
    ):
        return parts[1]
    if column.dimension == "years" and (flood := _FLOOD.fullmatch(cell)):
        return flood[1]
    if column.name.endswith("cost") and (money := _MONEY.fullmatch(cell)):
        return money[1] + {"k": "e3", "t": "e3", "m": "e6", "b": "e9"}.get((money[2] or " ")[0], "")
    value = _worked_out(cell, column, unit)
    return cell if value is None else f"{round(value * 1e9)}e-9"  # with no decimal mark to be in doubt
