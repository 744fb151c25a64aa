"""Which known column an unknown header resembles. A suspicion is generous; a hint is right or absent."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from ..columns import Column
from ..units import SYSTEMS
from .headers import GAP, LONGEST_HEADER, Columns, dimensions, key, splits

# Words that leave a quantity what it is, as in "Average approach velocity". "Flume width" is another width.
_NEUTRAL = {"the", "of", "at", "to", "avg", "average", "mean", "max", "maximum", "design", "est", "estimated"}
_NEUTRAL |= {"pier", "approach", "material", "size", "value"}
# Words that say something about a quantity, and grain sizes that we do not use.
_ABOUT = re.compile(
    r"notes?|comments?|remarks?|source|method|code|rating|id|flag|class|status|accuracy|error|units|photos?"
    r"|critical|d(?!05|50|84)\d\d"
)


class Likeness(NamedTuple):
    column: Column
    unit: str  # the unit that the header seems to name
    sure: bool  # enough to tell the user what to type


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    return frozenset(key(word) for word in re.split(r"[\s(\[]+", GAP.sub(" ", name))) - {""}


def _slips(typed: str, known: str) -> int:
    """How many letters are added, dropped, changed or swapped. Any count past 2 is given as 3."""
    if abs(len(typed) - len(known)) > 2 or len(set(typed) ^ set(known)) > 4:
        return 3
    matches = (SequenceMatcher(None, typed[::way], known[::way]).get_matching_blocks() for way in (1, -1))
    return min(3, max(len(typed), len(known)) - max(sum(run.size for run in runs) for runs in matches))


def _distance(name: str, unit: str, column: Column) -> float:
    """Under 2 is sure, and under 4 is suspect."""
    fits = column.dimension in dimensions(unit)
    words, distance = _words(name), 4.0
    symbols = {key(symbol) for symbol in column.fallbacks if len(symbol) <= 3}
    for known in (column.name, *column.aliases, *column.fallbacks, *column.others):
        size, slips, theirs = len(key(known)), _slips(key(name), key(known)), _words(known)
        if size < 3 or key(known) in symbols:
            continue
        if unit and not fits:  # a known name, or nearly, with a unit that cannot be read
            if slips <= (size > 5 and not dimensions(unit)) and (column.numeric or not slips):
                distance = min(distance, 3 + slips / 2)
        elif slips <= (size > 4) + (size > 9):
            distance = min(distance, slips / 2)
        elif slips <= 1 + (size > 7 or (size > 4 and fits)):
            distance = min(distance, 2 + slips / 2)
        elif known in (*column.fallbacks, *column.others):
            continue
        elif theirs <= words and words - theirs <= _NEUTRAL | symbols:
            distance = min(distance, 1.5)
        elif len(theirs) > 1 and (theirs - _NEUTRAL <= words or (fits and words < theirs)):
            distance = min(distance, 3.5 if len(theirs - _NEUTRAL) > 1 else 4)
    return distance


@lru_cache(maxsize=4096)
def resemblance(header: str, columns: Columns) -> tuple[Likeness, ...]:
    """The columns that a header is most like. It is sure only of one that has no rival."""
    if len(header) > LONGEST_HEADER:
        return ()
    about = set(filter(_ABOUT.fullmatch, _words(header)))
    columns = tuple(c for c in columns if about <= _words(" ".join((c.name, *c.aliases))))
    readings = list(splits(header))
    with_unit = [(name, unit) for name, unit in readings if dimensions(unit)]
    # With no unit that we know, the last word may be one that is misspelt, as may the whole header.
    readings = with_unit[-1:] or [(header, ""), *readings[:1]]
    scored = [(_distance(name, unit, column), column, unit) for name, unit in readings for column in columns]
    scored += [
        (3.75, column, "")
        for column in columns
        if column.numeric and not with_unit
        if any(
            _slips(key(header), key(whole)) <= 1 + (len(whole) > 7) for whole in map(column.header, SYSTEMS)
        )
    ]
    least = min((distance for distance, *_ in scored), default=4)
    best = {column: unit for distance, column, unit in scored if distance == least < 4}
    return tuple(Likeness(column, unit, least < 2 and len(best) == 1) for column, unit in best.items())
