"""Rows under the header that are not records: totals, footnotes, and the header again."""

import re
import warnings
from itertools import islice

import numpy as np
import pyarrow.compute as pc

from ..errors import InputError
from .grid import Block, Rows, listed, mask
from .headers import claim, header_unit, key, tidy
from .layout import Layout, units_row
from .request import Request
from .words import NO_VALUE

_TOTAL = r"(?i)^\s*((grand |sub-? ?)?totals?|sum)\s*:?\s*$"
_AVERAGE = r"(?i)^\s*(average|avg|mean|median|max(imum)?|min(imum)?|std?\.? ?dev|count)\.?\s*:?\s*$"
_NOTE = r"(?i)^\s*([*†]|#\s|(foot)?notes?\b|sources?\s*:)"
_LAST_ROWS = 20
_MOST_SUSPECTS = 200  # rows looked at one by one for a second header


def _row(block: Block, index: int) -> list[str]:
    cells = {at: cells.take(np.array([index])).shown()[0].as_py() for at, cells in block.cells.items()}
    return [cells.get(at) or "" for at in range(max(cells) + 1)]


def _second_table(row: int) -> InputError:
    return InputError(f"row {row} starts a table with other headers or units. Give it its own file.")


def _refuse_wider_or_narrower_table(block: Block, request: Request) -> None:
    for number, (text, _) in islice(block.faults.items(), _MOST_SUSPECTS):
        if len(request.claims(re.split("[\t;|,]", text.replace('"', "")))) > 2:
            raise _second_table(number)


def _all_names(row: list[str], layout: Layout) -> bool:
    """Whether a row has a different word under each required figure, as a header would."""
    words = [row[at].strip() for at, field in layout.fields.items() if field.column.required]
    names = {word for word in words if word[:1].isalpha() and word.casefold() not in NO_VALUE}
    return len(names) == len(words) > 1


def _repeated_headers(block: Block, layout: Layout, request: Request) -> list[int]:
    """Rows that repeat the header or its units. One that differs would change the meaning of what follows."""
    columns = {at: field.column for at, field in layout.fields.items()}
    at = min(columns, key=lambda at: (not columns[at].numeric, not columns[at].required))
    if (text := block.cells[at].text) is None or not columns[at].numeric:
        return []
    worded = mask(pc.match_substring_regex(text, r"^\s*[\pL(\[]"))
    if not worded.any():
        return []
    words = pc.unique(text.filter(worded))
    telling = [
        key(word) == key(layout.fields[at].header)
        or bool(claim(tidy(word), request.columns) or header_unit(word, columns[at].dimension))
        for word in words.to_pylist()
    ]
    after_gap = np.zeros(len(worded), bool)  # just under an empty row, or under one and a title
    after_gap[2:] = block.rows[2:] - block.rows[:-2] > 2
    after_gap[1:] |= np.diff(block.rows) > 1
    suspects = mask(pc.is_in(text, words.filter(telling)))
    suspects[np.flatnonzero(worded & after_gap)[:_MOST_SUSPECTS]] = True
    repeats: list[int] = []
    for index in np.flatnonzero(suspects).tolist():
        row = _row(block, index)
        if stated := units_row(row, columns):
            same = all(
                header_unit(cell, columns[at].dimension) is layout.fields[at].unit
                for at, cell in stated.items()
            )
        elif len(request.claims(row)) > 1 or (after_gap[index] and _all_names(row, layout)):
            same = all(key(row[at]) == key(field.header) for at, field in layout.fields.items())
        else:
            continue
        if not same:
            raise _second_table(block.rows[index])
        repeats.append(index)
    return repeats


def _summaries(block: Block, layout: Layout) -> Rows:
    """Totals anywhere, and averages and footnotes at the foot, known by the word in the first column."""
    worded = [at for at, field in layout.fields.items() if not field.column.numeric]
    found = np.zeros(len(block.rows), bool)
    for at in {0, *worded[:1]}:
        if at not in block.cells or (text := block.cells[at].text) is None:
            continue
        found |= mask(pc.match_substring_regex(text, _TOTAL))
        foot = text[-_LAST_ROWS:]
        average, note = (mask(pc.match_substring_regex(foot, words)) for words in (_AVERAGE, _NOTE))
        for index in np.flatnonzero(average | note).tolist():
            row = _row(block, len(text) - len(foot) + index)
            row[at] = ""
            # "Mean" may also name a flow case, but then the row names its pier as well.
            unnamed = (worded or at in layout.fields) and not any(row[other] for other in worded)
            found[index - len(foot)] |= bool(unnamed) if average[index] else not any(row)
    return np.flatnonzero(found)


def without_strays(block: Block, layout: Layout, request: Request) -> Block:
    _refuse_wider_or_narrower_table(block, request)
    summaries = _summaries(block, layout)
    if len(summaries):
        rows = listed(block.rows[summaries])
        warnings.warn(f"Left out as a total, average or footnote: row {rows}.", stacklevel=1)
    strays = [*summaries, *_repeated_headers(block, layout, request)]
    return block.take(np.delete(np.arange(len(block.rows)), strays)) if strays else block
