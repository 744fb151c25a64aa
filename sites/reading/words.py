"""Cells as text and as choices, and the words that mean a blank."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..columns import Column
from .grid import STRING, distinct, text_of
from .headers import key

# Blank in any column. A name may be "NA" or "None", so the longer list serves numbers, dates and choices.
NO_TEXT = ("", "-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "N/A", "n/a", "#N/A")
NO_VALUE = frozenset(
    (*NO_TEXT, "#n/a", "na", "n.a.", "nan", "nat", "<na>", "null", "none", "unknown", "?", "nd", "n.d.")
) | {"unk", "unk.", "unkn", "tbd", "not known", "not available", "no data", "missing"}
UNCALCULATED = "#UNCALCULATED!"
_FAILURES = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!")
_RECALCULATE = (
    "is a formula with no stored result: open the workbook in a spreadsheet, recalculate and save it"
)
ERRORS = dict.fromkeys(_FAILURES, "is a spreadsheet error") | {UNCALCULATED: _RECALCULATE}
_BLANK, _WRONG = -1, -2
_STR = pd.StringDtype("pyarrow", np.nan)


class Parsed(NamedTuple):
    """A column's values, and for each kind of fault the rows that have it and what to say of their cells."""

    values: Any
    faults: Iterable[tuple[np.ndarray, str]] = ()


def parse_text(cells: pd.Series) -> Parsed:
    """Names that look alike are made alike: one form of each accent, and plain spaces."""
    text = text_of(cells)
    if pc.all(pc.ascii_is_printable(text)).as_py() is False:
        words, index = distinct(text)
        spaced = pc.replace_substring_regex(words, r"[\p{Z}\p{Cc}\x{200B}\x{FEFF}]+", " ").to_pylist()
        text = pa.array([unicodedata.normalize("NFC", word) for word in spaced], STRING).take(index)
    text = pc.ascii_trim_whitespace(text)
    failed, blank = (pc.is_in(text, pa.array(words, STRING)) for words in (ERRORS, NO_TEXT))
    names = pc.if_else(pc.or_(failed, blank), pa.scalar(None, STRING), text)
    return Parsed(pd.array(names, _STR), [(failed.to_numpy(zero_copy_only=False), "")])


def _choice_key(word: str) -> str:
    return word.strip() if re.search(r"\d", word) else key(word)  # 1.5 is not 15


@lru_cache(maxsize=256)
def _meanings(column: Column) -> dict[str, int]:
    words = {choice: choice for choice in column.choices} | dict(column.synonyms)
    return {_choice_key(word): column.choices.index(choice) for word, choice in words.items()}


def choice_of(word: str, column: Column) -> int:
    """Its place among the column's choices, or `_BLANK` or `_WRONG`."""
    return _meanings(column).get(_choice_key(word), _BLANK if word.strip().casefold() in NO_VALUE else _WRONG)


def parse_choices(cells: pd.Series, column: Column) -> Parsed:
    words, index = distinct(text_of(cells))
    codes = np.array([choice_of(word, column) for word in words.to_pylist()], np.int8)[index]
    values = pd.Categorical.from_codes(np.maximum(codes, _BLANK), list(column.choices), validate=False)
    return Parsed(values, [(codes == _WRONG, f"is not one of: {', '.join(column.choices)}")])


def is_foreign(cells: pd.Series, column: Column) -> bool:
    """Whether a column of choices has words, and not one of them is like a choice."""
    words = text_of(cells).drop_null().unique()[:500].to_pylist() if column.choices else []
    words, known = [word for word in words if word.strip().casefold() not in NO_VALUE], _meanings(column)
    return bool(words) and not any(
        get_close_matches(word, known, 1, 0.7) or any(k in word or k.startswith(word) for k in known)
        for word in map(_choice_key, words)
    )
