"""Rows under the header that are not records: totals, footnotes, and the header again."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..errors import InputError
from ..notes import note
from ..units import UNITS
from .grid import Body, lacking, listed, matches, text_of, texts
from .headers import Request, header_unit, key
from .layout import Layout, units_row
from .words import NO_VALUE

_TOTAL = r"(?i)^\s*((grand |sub-? ?)?totals?|sum)\s*:?\s*$"
_AVERAGE = r"(?i:^\s*(average|avg|mean|median|max(imum)?|min(imum)?|std?\.? ?dev|count)[\s.:]*$)"
_FOOTNOTE = r"(?i:^\s*([*†]|#\s|(foot)?notes?\b|sources?\s*:))"
_VALUE = r"^\W*([02-9]|1\S)[\d\W]*.{0,5}$"  # such as 5 ft. A lone 1 may be the unit of a ratio
_FOOT = 20  # rows


def _is_header(row: list[str], after_gap: bool, layout: Layout, request: Request) -> bool | None:
    """True for the header or its units again, False for another table's, and None for a record."""
    fields, columns = layout.fields, {at: field.column for at, field in layout.fields.items()}
    if stated := units_row(row, columns):
        return all(header_unit(stated[at], columns[at].dimension) is fields[at].unit for at in stated)
    needed = [row[at].strip().casefold() for at, column in columns.items() if column.required]
    worded = len(needed) > 1 and all(word[:1].isalpha() and word not in NO_VALUE for word in needed)
    if (worded and after_gap) or len(request.claims(row)) > 1:
        return all(key(row[at]) == key(field.header) for at, field in fields.items())
    return None


def _headers(rows: pd.DataFrame, layout: Layout, request: Request) -> Iterator[int]:
    """A header has no figures. One that differs from the first would change the meaning of what follows."""
    numeric = [at for at, field in layout.fields.items() if field.column.numeric]
    if not numeric or not len(worded := lacking(rows, numeric, _VALUE)):
        return
    gaps = rows.index[1:][np.diff(rows.index) > 1]
    after_gap = worded[worded.isin(gaps) | worded.isin(gaps + 1)]  # a title may stand between
    cells = rows.loc[worded, numeric]
    words = [
        word
        for word in pd.unique(cells.to_numpy(object).ravel())
        if isinstance(word, str) and not word.isdigit()
    ]
    telling = [word for word in words if request.claims([word]) or any(header_unit(word, d) for d in UNITS)]
    for number, row in texts(rows, after_gap.union(worded[cells.isin(telling).any(axis=1)])).items():
        if (same := _is_header(row, number in after_gap, layout, request)) is False:
            raise InputError(
                f"row {number} starts a table with other headers or units. Give it its own file."
            )
        if same:
            yield number


def _summaries(body: Body, layout: Layout) -> Iterator[int]:
    """Totals anywhere, and averages and footnotes at the foot, known by the word in the first column."""
    names = [at for at, field in layout.fields.items() if not field.column.numeric]
    for at in {0, *names[:1]}.intersection(body.rows.columns):
        if (labels := body.rows[at]).dtype.kind in "fiu":
            continue
        foot = labels.index[-_FOOT:][matches(text_of(labels[-_FOOT:]), f"{_AVERAGE}|{_FOOTNOTE}")]
        for number, row in texts(body.rows, [*labels.index[matches(text_of(labels), _TOTAL)], *foot]).items():
            others = {other for other, cell in enumerate(row) if cell and other in layout.positions} - {at}
            # "Total" and "Mean" may also name a flow case, but then the row names its pier as well.
            if re.match(_TOTAL, row[at]):
                left_out = at in layout.fields or not names or not others.issuperset(names[:2])
            elif re.match(_AVERAGE, row[at]):
                left_out = bool(names or at in layout.fields) and others.isdisjoint(names)
            else:  # a footnote is alone in its row, unless its own commas split it
                left_out = len(others) <= 2 * (number in body.uneven)
            if left_out:
                yield number


def without_strays(body: Body, layout: Layout, request: Request) -> Body:
    headers = list(_headers(body.rows, layout, request))
    if summaries := sorted(set(_summaries(body, layout))):
        note(f"Left out as a total, average or footnote: row {listed(summaries)}.")
    return body._replace(rows=body.rows.drop(headers + summaries)) if headers or summaries else body
