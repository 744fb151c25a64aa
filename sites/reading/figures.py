"""Cells as numbers: decimal marks, thousands separators, units and limits."""

import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..conditions import Floats
from ..errors import InputError
from ..units import round_si
from .grid import Cells, Grid, Mask, Rows, listed, mask, matches
from .layout import Field
from .notations import FIGURE, bare_figure
from .words import Parsed, distinct

_NUMBER = r"^[+-]?((\d+P?\d*|P\d+)([eE][+-]?\d+)?|[1-9]\d{0,2}(G\d{3})+(P\d*)?)$"


class _Typed(NamedTuple):
    """Each row's text as a number, if the decimal mark is a point and if it is a comma."""

    point: Floats
    comma: Floats
    given: Mask

    @property
    def votes(self) -> np.ndarray:
        """How many rows can only be read with a point, and how many only with a comma."""
        no_point, no_comma = np.isnan(self.point), np.isnan(self.comma)
        return np.array([(no_comma & ~no_point).sum(), (no_point & ~no_comma).sum()])


def _plain(text: pa.Array) -> Floats | None:
    """The usual case at Arrow's speed: nothing but plain figures and empty cells."""
    with suppress(pa.ArrowInvalid):
        text[:100].cast(pa.float64())  # failing is slow, so fail early
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return None


def _typed(text: pa.Array, field: Field) -> _Typed:
    words, index = distinct(text)
    unusual = ~matches(words := pc.utf8_trim_whitespace(words), f"^{FIGURE}$")
    bare = [bare_figure(word, field.column, field.unit) for word in words.filter(unusual).to_pylist()]
    words = pc.replace_with_mask(words, unusual, pa.array(bare, words.type))

    def read(mark: str, group: str) -> Floats:
        sound = matches(words, _NUMBER.replace("P", f"[{mark}]").replace("G", f"[{group}]"))
        figures = pc.replace_substring(pc.if_else(sound, words, None), group, "")
        return pc.replace_substring(figures, mark, ".").cast(pa.float64()).to_numpy(False)[index]

    return _Typed(read(".", ","), read(",", "."), mask(pc.not_equal(words, ""))[index])


def _settled(
    typed: _Typed, others: np.ndarray, text: pa.Array, field: Field, rows: Rows, grid: Grid
) -> Parsed:
    """A column's own figures settle its decimal mark. Failing that the `others` votes do, or the separator."""
    own = typed.votes
    points, commas = own if own.any() else others
    doubtful = (typed.point < typed.comma) | (typed.point > typed.comma)  # such as 1,234
    if not own.any() and bool(points) == bool(commas):
        if not points and grid.separator in (",", ""):
            doubtful &= (not grid.separator) & matches(text, ",")
        if doubtful.any() and not field.lenient:
            figure = re.findall(r"\d+[.,]\d+", text[doubtful.argmax()].as_py() + " 1,000")[0]
            raise InputError(
                f"row {rows[doubtful.argmax()]}, column {field.header!r}: {figure} is ambiguous, as nothing else "
                f"shows the decimal mark. Write it as {re.sub('[.,]', '', figure)} or as {figure}0."
            )
    elif not own.all():
        doubtful[:] = False
    values = np.where(doubtful, np.nan, typed.comma if commas > points else typed.point)
    no_number = np.isnan(typed.point) & np.isnan(typed.comma)
    unclear = "is unclear, as this column has both decimal points and decimal commas"
    return Parsed(
        values, [(no_number & typed.given, _no_number(field)), (np.isnan(values) & ~no_number, unclear)]
    )


def _no_number(field: Field) -> str:
    return f"is not a number in {field.unit.label}" if field.unit.suffix else "is not a number"


def _in_si(parsed: Parsed, field: Field, rows: Rows) -> Parsed:
    """Without the codes for a missing value, and without what is impossible."""
    values, column, unit = parsed.values, field.column, field.unit
    if (large := np.abs(values) >= min(map(abs, column.codes), default=np.nan)).any() and (
        coded := large & np.isin(values, column.codes)
    ).any():
        warnings.warn(
            f"Column {field.header!r}, row {listed(rows[coded])}: {values[coded][0]:g} is taken as blank, "
            "since it marks a missing value.",
            stacklevel=1,
        )
        values = np.where(coded, np.nan, values)
    with np.errstate(over="ignore"):
        values = values * unit.factor if column.exact else round_si(values * unit.factor)
    low, high = (f"{limit / unit.factor:,.6g} {unit.label}".strip() for limit in (column.low, column.high))
    faults = [*parsed.faults]
    for impossible, reason in (
        (np.isinf, _no_number(field)),
        (lambda v: v < column.low, f"is below the limit of {low}" if column.low else "is negative"),
        (lambda v: v > column.high, f"is above the limit of {high}"),
        (lambda v: (v == 0) & column.positive, "must be more than 0"),
    ):
        if (at := impossible(values)).any():
            values[at] = np.nan
            faults.append((at, reason))
    return Parsed(values, faults)


def parse_numbers(
    cells: Mapping[int, Cells], fields: Mapping[int, Field], rows: Rows, grid: Grid
) -> dict[int, Parsed]:
    """The numeric `fields`, in SI. A value that is blank, unreadable or impossible is NaN."""
    texts = {at: text for at in fields if (text := cells[at].text) is not None}
    plain = {at: values for at, text in texts.items() if (values := _plain(text)) is not None}
    typed = {at: _typed(text, fields[at]) for at, text in texts.items() if at not in plain}
    if grid.separator not in (",", "") or any(pc.match_substring(texts[at], ",").true_count for at in typed):
        typed |= {at: _typed(texts[at], fields[at]) for at in plain}
    votes, parsed = sum((column.votes for column in typed.values()), np.zeros(2, int)), {}
    for at, field in fields.items():
        found = (
            _settled(typed[at], votes, texts[at], field, rows, grid)
            if at in typed
            else Parsed(plain.pop(at, None))
        )
        if (numbers := cells[at].numbers) is not None:
            stored = numbers.to_numpy(zero_copy_only=False).astype(np.float64, copy=False)
            found = found._replace(
                values=np.where(np.isnan(stored), found.values, stored) if at in texts else stored
            )
        parsed[at] = _in_si(found, field, rows)
    return parsed
