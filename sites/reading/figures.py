"""Cells as numbers: decimal marks, thousands separators, units and limits."""

import re
from collections.abc import Mapping
from contextlib import suppress
from numbers import Number

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..notes import note
from ..units import round_si
from .grid import distinct, listed, matches, text_of
from .layout import Field
from .notations import FIGURE, bare_figure
from .words import Parsed

# A number, where P is the decimal mark and G groups the thousands.
_NUMBER = r"^[+-]?((\d+P?\d*|P\d+)([eE][+-]?\d+)?|[1-9]\d{0,2}(G\d{3})+(P\d*)?)$"


def _plain(cells: pd.Series) -> np.ndarray | None:
    """The usual case at Arrow's speed: stored numbers, or nothing but plain figures and empty cells."""
    cells = cells.infer_objects()
    if cells.dtype.kind in "iu" or (cells.dtype.kind == "f" and getattr(cells.dtype, "itemsize", 0) == 8):
        return cells.to_numpy(np.float64, na_value=np.nan)
    with suppress(pa.ArrowInvalid):
        (text := text_of(cells))[:100].cast(pa.float64())  # failing is slow, so fail early
        return text.cast(pa.float64()).to_numpy()
    return None


def _both_ways(cells: pd.Series, field: Field) -> np.ndarray:
    """The cells as numbers if the decimal mark is a point, and if it is a comma. What is no number is infinite."""
    words, index = distinct(text_of(cells))
    unusual = ~matches(words := pc.utf8_trim_whitespace(words), f"^{FIGURE}$")
    bare = [bare_figure(word, field.column, field.unit) for word in words.filter(unusual).to_pylist()]
    words, ways = pc.replace_with_mask(words, unusual, pa.array(bare, words.type)), []
    for mark, group in (".,", ",."):
        sound = matches(words, _NUMBER.replace("P", f"[{mark}]").replace("G", f"[{group}]"))
        figures = pc.if_else(sound, words, pc.if_else(pc.equal(words, ""), "nan", "inf"))
        figures = pc.replace_substring(pc.replace_substring(figures, group, ""), mark, ".")
        ways.append(figures.cast(pa.float64()).to_numpy()[index])
    if pd.api.types.infer_dtype(cells) != "string":  # a stored number has no mark to be in doubt
        ways[1] = np.where([isinstance(cell, Number) for cell in cells], *ways)
    return np.array(ways)


def _votes(ways: np.ndarray) -> np.ndarray:
    """How many cells can only be read with a point, and how many only with a comma."""
    return (np.isfinite(ways) & np.isinf(ways[::-1])).sum(axis=1)


def _settled(cells: pd.Series, ways: np.ndarray, others: np.ndarray, field: Field, separator: str) -> Parsed:
    """A column's own figures settle its decimal mark. Failing that the `others` votes do, or the separator."""
    points, commas = own if (own := _votes(ways)).any() else others
    doubtful = np.isfinite(ways).all(axis=0) & (ways[0] != ways[1]) & (bool(points) == bool(commas))
    if not points and separator in (",", ""):  # only 1,234 in a workbook stays in doubt
        doubtful &= (not separator) & (np.abs(ways[0]) > np.abs(ways[1]))
    if doubtful.any() and not own.any() and not field.lenient:
        figure = re.findall(r"\d+[.,]\d+", f"{cells[doubtful].iloc[0]} 1,000")[0]
        raise InputError(
            f"row {cells.index[doubtful][0]}, column {field.header!r}: {figure} is ambiguous, as nothing else "
            f"shows the decimal mark. Write it as {re.sub('[.,]', '', figure)} or as {figure}0."
        )
    values, other = ways[::-1] if commas > points else ways
    unclear = doubtful | (np.isinf(values) & np.isfinite(other))
    reason = "is unclear, as this column has both decimal points and decimal commas"
    return Parsed(np.where(unclear, np.nan, values), [(unclear, reason)])


def _in_si(parsed: Parsed, field: Field, rows: pd.Index) -> Parsed:
    """Without the codes for a missing value, and without what is impossible."""
    values, column, unit = parsed.values, field.column, field.unit
    large = np.abs(values) >= min(map(abs, column.codes), default=np.inf)
    if large.any() and (coded := np.isin(values, column.codes)).any():
        where = f"Column {field.header!r}, row {listed(rows[coded])}"
        note(f"{where}: {values[coded][0]:g} is taken as blank, since it marks a missing value.")
        values = np.where(coded, np.nan, values)
    with np.errstate(over="ignore"):
        values = values * unit.factor if column.exact else round_si(values * unit.factor)
    low, high = (f"{limit / unit.factor:,.6g} {unit.label}".strip() for limit in (column.low, column.high))
    finite = np.isfinite(values)
    faults = [
        (np.isinf(values), f"is not a number in {unit.label}" if unit.suffix else "is not a number"),
        (finite & (values < column.low), f"is below the limit of {low}" if column.low else "is negative"),
        (finite & (values > column.high), f"is above the limit of {high}"),
        ((values == 0) & (column.positive and column.low <= 0), "must be more than 0"),
    ]
    faults = [fault for fault in faults if fault[0].any()]
    for impossible, _ in faults:
        values[impossible] = np.nan
    return Parsed(values, [*parsed.faults, *faults])


def parse_numbers(rows: pd.DataFrame, fields: Mapping[int, Field], separator: str) -> dict[int, Parsed]:
    """The numeric `fields`, in SI. A value that is blank, unreadable or impossible is NaN."""
    plain = {at: _plain(rows[at]) for at in fields}
    unusual = [at for at in fields if plain[at] is None]
    if separator not in (",", "") or any(matches(text_of(rows[at]), ",").any() for at in unusual):
        unusual = [at for at in fields if rows[at].dtype.kind not in "fiu"]  # even 1.234 may be 1234
    ways = {at: _both_ways(rows[at], fields[at]) for at in unusual}
    votes = sum(map(_votes, ways.values()), np.zeros(2, int))
    parsed = {at: _settled(rows[at], ways[at], votes, fields[at], separator) for at in unusual}
    return {at: _in_si(parsed.get(at) or Parsed(plain.pop(at)), fields[at], rows.index) for at in fields}
