"""Cells as numbers: decimal marks, thousands separators, units and limits."""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..columns import Column
from ..conditions import Floats
from ..errors import InputError
from ..units import Unit, round_si
from .grid import Block, Grid, Mask, listed, mask
from .layout import Field
from .notations import FIGURE, bare_figure
from .words import Parsed, distinct

_WITH_POINT = r"^[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|[1-9]\d{0,2}(,\d{3})+(\.\d*)?)$"
_WITH_COMMA = r"^[+-]?((\d+,?\d*|,\d+)([eE][+-]?\d+)?|[1-9]\d{0,2}(\.\d{3})+(,\d*)?)$"


class _Typed(NamedTuple):
    """A column's distinct cells, and whether each can be read with a decimal point or a decimal comma."""

    figures: pa.Array
    of_row: np.ndarray  # which of the figures each row holds
    with_point: Mask
    with_comma: Mask

    def votes(self) -> np.ndarray:
        """How many rows can only be read with a point, and how many only with a comma."""
        only = (self.with_point & ~self.with_comma, self.with_comma & ~self.with_point)
        return np.array([rows[self.of_row].sum() for rows in only])


def _no_number(unit: Unit) -> str:
    return f"is not a number in {unit.label}" if unit.suffix else "is not a number"


def _typed(text: pa.Array, field: Field) -> _Typed:
    words, index = distinct(text)
    words = pc.utf8_trim_whitespace(words)
    unusual = pc.invert(pc.match_substring_regex(words, f"^{FIGURE}$"))
    bare = [bare_figure(word, field.column, field.unit) for word in words.filter(unusual).to_pylist()]
    figures = pc.replace_with_mask(words, unusual, pa.array(bare, words.type))
    point, comma = (mask(pc.match_substring_regex(figures, form)) for form in (_WITH_POINT, _WITH_COMMA))
    return _Typed(figures, index, point, comma)


def _cast(text: pa.Array) -> Floats | None:
    """The usual case at Arrow's speed: nothing but plain figures and empty cells."""
    with suppress(pa.ArrowInvalid):
        text[:100].cast(pa.float64())  # failing is slow, so fail early
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return None


def _read(typed: _Typed, unit: Unit, comma: bool, mixed: bool) -> Parsed:
    readable = typed.with_comma if comma else typed.with_point
    if mixed:
        readable = readable & ~_two_readings(typed)
    figures = pc.replace_substring(pc.if_else(readable, typed.figures, None), "." if comma else ",", "")
    values = pc.replace_substring(figures, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
    other_mark = (typed.with_point | typed.with_comma) & ~readable
    no_number = ~(typed.with_point | typed.with_comma) & mask(pc.not_equal(typed.figures, ""))
    faults = [
        (no_number[typed.of_row], _no_number(unit)),
        (other_mark[typed.of_row], "is unclear, as this column has both decimal points and decimal commas"),
    ]
    return Parsed(values[typed.of_row], faults)


def _two_readings(typed: _Typed) -> Mask:
    return typed.with_point & typed.with_comma & mask(pc.match_substring_regex(typed.figures, "[.,]"))


def _refuse_doubt(typed: _Typed, field: Field, block: Block, marks: str) -> None:
    """Stop at a figure such as 1,234 whose mark, one of `marks`, could be either kind."""
    doubtful = _two_readings(typed) & mask(pc.match_substring_regex(typed.figures, f"[{marks}]"))
    if doubtful.any():
        row = doubtful[typed.of_row].argmax()
        figure = typed.figures[typed.of_row[row]].as_py()
        raise InputError(
            f"row {block.rows[row]}, column {field.header!r}: {figure} is ambiguous, as nothing else shows "
            f"the decimal mark. Write it as {re.sub('[.,]', '', figure)} or as {figure}0."
        )


def _read_text(block: Block, fields: Mapping[int, Field], grid: Grid) -> dict[int, Parsed]:
    """A column's own figures settle its decimal mark. Failing that the other columns do, or the separator."""
    texts = {at: text for at in fields if (text := block.cells[at].text) is not None}
    plain = {at: values for at, text in texts.items() if (values := _cast(text)) is not None}
    typed = {at: _typed(text, fields[at]) for at, text in texts.items() if at not in plain}
    commas = any(pc.match_substring(column.figures, ",").true_count for column in typed.values())
    if commas or not grid.point_is_decimal:
        typed |= {at: _typed(texts[at], fields[at]) for at in plain}
    parsed = {at: Parsed(values) for at, values in plain.items()}
    votes = {at: column.votes() for at, column in typed.items()}
    overall = sum(votes.values(), np.zeros(2, int))
    for at, column in typed.items():
        points, commas = votes[at] if votes[at].any() else overall
        if not votes[at].any() and bool(points) == bool(commas):
            unsure = "." * bool(points or not grid.point_is_decimal) + "," * bool(
                points or not grid.comma_groups
            )
            if unsure and fields[at].lenient:
                parsed[at] = _read(column, fields[at].unit, False, True)
                continue
            if unsure:
                _refuse_doubt(column, fields[at], block, unsure)
        parsed[at] = _read(column, fields[at].unit, commas > points, bool(votes[at].all()))
    return parsed


def _limits(values: Floats, column: Column, unit: Unit) -> list[tuple[Mask, str]]:
    def limit(value: float) -> str:
        return f"{value / unit.factor:,.6g} {unit.label}".strip()

    least, most = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if (
        column.low <= least
        and most <= column.high
        and -np.inf < least
        and most < np.inf
        and (least > 0 or not column.positive)
    ):
        return []
    finite = np.isfinite(values)
    return [
        (np.isinf(values), _no_number(unit)),
        (
            finite & (values < column.low),
            f"is below the limit of {limit(column.low)}" if column.low else "is negative",
        ),
        (finite & (values > column.high), f"is above the limit of {limit(column.high)}"),
        ((values == 0) & (column.positive and column.low <= 0), "must be more than 0"),
    ]


def _without_codes(values: Floats, field: Field, block: Block) -> Floats:
    if (coded := np.isin(values, field.column.codes)).any():
        warnings.warn(
            f"Column {field.header!r}, row {listed(block.rows[coded])}: {values[coded][0]:g} is taken as blank, "
            "since it marks a missing value.",
            stacklevel=1,
        )
    return np.where(coded, np.nan, values)


def parse_numbers(block: Block, fields: Mapping[int, Field], grid: Grid) -> dict[int, Parsed]:
    """The numeric `fields` of a block, in SI. A value that is blank, unreadable or impossible is NaN."""
    parsed = _read_text(block, fields, grid)
    for at, field in fields.items():
        values, faults = parsed.get(at, Parsed(None))
        if (numbers := block.cells[at].numbers) is not None:
            stored = numbers.to_numpy(zero_copy_only=False).astype(np.float64, copy=False)
            values = stored if values is None else np.where(np.isnan(stored), values, stored)
        if field.column.codes and not np.fmax.reduce(np.abs(values), initial=0) < min(
            map(abs, field.column.codes)
        ):
            values = _without_codes(values, field, block)
        with np.errstate(over="ignore"):
            values = values * field.unit.factor
        if not field.column.exact:
            values = round_si(values)
        impossible = _limits(values, field.column, field.unit)
        for rows, _ in impossible:
            values[rows] = np.nan
        parsed[at] = Parsed(values, [*faults, *impossible])
    return parsed
