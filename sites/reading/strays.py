"""Rows under the header that are not records: totals, footnotes, and the header again."""

import re
import warnings

import numpy as np
import pandas as pd

from ..errors import InputError
from .delimited import WHOLE
from .grid import Mask, cells_of, listed, matches, texts
from .headers import claim, header_unit, key, tidy
from .layout import Layout, units_row
from .request import Request
from .words import NO_VALUE, distinct

_TOTAL = r"(?i)^\s*((grand |sub-? ?)?totals?|sum)\s*:?\s*$"
_AVERAGE = r"(?i)\s*(average|avg|mean|median|max(imum)?|min(imum)?|std?\.? ?dev|count)\.?\s*:?\s*$"
_NOTE = r"(?i)\s*([*†]|#\s|(foot)?notes?\b|sources?\s*:)"
_LAST_ROWS = 20
_MOST_SUSPECTS = 200  # rows looked at one by one for a second header


def _is_header(row: list[str], after_gap: bool, layout: Layout, request: Request) -> bool | None:
    """True for the header or its units again, False for another table's, and None for a record."""
    fields = layout.fields
    if stated := units_row(row, {at: field.column for at, field in fields.items()}):
        return all(header_unit(stated[at], fields[at].column.dimension) is fields[at].unit for at in stated)
    words = [row[at].strip() for at, field in fields.items() if field.column.required]
    names = {word for word in words if word[:1].isalpha() and word.casefold() not in NO_VALUE}
    if len(request.claims(row)) > 1 or (after_gap and len(names) == len(words) > 1):
        return all(key(row[at]) == key(field.header) for at, field in fields.items())
    return None


def _headers(rows: pd.DataFrame, layout: Layout, request: Request) -> Mask:
    """Rows that repeat the header or its units. One that differs would change the meaning of what follows."""
    columns = {at: field.column for at, field in layout.fields.items()}
    at = min(columns, key=lambda at: (not columns[at].numeric, not columns[at].required))
    found = np.zeros(len(rows), bool)
    if (text := cells_of(rows[at]).text) is None or not columns[at].numeric:
        return found
    words, index = distinct(text)
    if not (worded := matches(words, r"^\s*[\pL(\[]")).any() and WHOLE not in rows:
        return found
    telling = worded.copy()
    telling[worded] = [
        key(word) == key(layout.fields[at].header)
        or bool(claim(tidy(word), request.columns) or header_unit(word, columns[at].dimension))
        for word in words.filter(worded).to_pylist()
    ]
    numbers = pd.Series(rows.index)  # just under an empty row, or under one and a title
    after_gap = ((numbers.diff() > 1) | (numbers.diff(2) > 2)).to_numpy()
    odd = worded[index] & after_gap | (rows[WHOLE].notna().to_numpy() if WHOLE in rows else False)
    suspects = np.union1d(np.flatnonzero(telling[index]), np.flatnonzero(odd)[:_MOST_SUSPECTS])
    for place, row in zip(suspects, texts(rows.iloc[suspects]), strict=True):
        if (same := _is_header(row, after_gap[place], layout, request)) is False:
            raise InputError(
                f"row {numbers[place]} starts a table with other headers or units. Give it its own file."
            )
        found[place] = bool(same)
    return found


def _summaries(rows: pd.DataFrame, layout: Layout) -> Mask:
    """Totals anywhere, and averages and footnotes at the foot, known by the word in the first column."""
    worded = [at for at, field in layout.fields.items() if not field.column.numeric]
    found = np.zeros(len(rows), bool)
    for at in {0, *worded[:1]} & {*rows}:
        if (text := cells_of(rows[at]).text) is None:
            continue
        total = matches(text, _TOTAL)
        if at not in layout.fields and worded and total.any():  # a flow case, if the row names its pier
            total = total & ~(rows[worded[:2]].notna() & (rows[worded[:2]] != "")).all(axis=1).to_numpy(bool)
        found |= total
        for back, word in enumerate(reversed(text[-_LAST_ROWS:].fill_null("").to_pylist()), 1):
            if (average := re.match(_AVERAGE, word)) or re.match(_NOTE, word):
                others = {
                    other
                    for other, cell in enumerate(texts(rows.iloc[[-back]])[0])
                    if cell and other in layout.positions
                } - {at}
                # "Mean" may also name a flow case, but then the row names its pier as well.
                unnamed = bool(worded or at in layout.fields) and others.isdisjoint(worded)
                split = WHOLE in rows and isinstance(rows[WHOLE].iloc[-back], list)  # by the note's commas
                found[-back] |= unnamed if average else len(others) <= 2 * split
    if found.any():
        numbers = listed(rows.index[found].to_numpy())
        warnings.warn(f"Left out as a total, average or footnote: row {numbers}.", stacklevel=1)
    return found


def without_strays(rows: pd.DataFrame, layout: Layout, request: Request) -> pd.DataFrame:
    strays = _headers(rows, layout, request) | _summaries(rows, layout)
    return rows[~strays] if strays.any() else rows
