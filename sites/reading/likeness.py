"""Which known column an unknown header resembles. A suspicion is generous; a hint is right or absent."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import combinations, islice
from typing import NamedTuple

from ..columns import Column
from ..units import SYSTEMS
from .headers import GAP, LONGEST_HEADER, Columns, dimensions, key, splits
from .words import NO_VALUE, choice_of

# Words that leave a quantity what it is, as in "Average approach velocity". "Flume width" is another width.
_NEUTRAL = frozenset(("the", "of", "at", "to", "avg", "average", "mean", "material", "size", "value"))
_LOOSE = _NEUTRAL | {"max", "maximum", "min", "minimum", "pier", "approach"}  # these may
# Words that say something about a quantity, and grain sizes that we do not use.
_ABOUT = re.compile(
    r"notes?|comments?|remarks?|source|method|code|rating|id|flag|class|status|accuracy|error|units|photos?"
    r"|critical|type|form|risk|history|date|slope|regime|score|rate|data|d(?!05|50|48|84)\d\d"
)
_SURE, _SUSPECT = 2, 4  # distances from a known name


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
    for slips in range(abs(len(typed) - len(known)), 3):
        kept = max(0, len(typed) - slips, len(known) - slips)
        if not set(combinations(typed, kept)).isdisjoint(combinations(known, kept)):
            return slips
    return 3


@lru_cache(maxsize=1024)
def _vocabulary(columns: Columns) -> frozenset[str]:
    return _words(" ".join(name for column in columns for name in (column.name, *column.aliases)))


def _distance(name: str, unit: str, column: Column, misspelt: bool) -> float:
    """Under `_SURE` or under `_SUSPECT`. "Pile length" is not `misspelt`, however like "pier length" it is."""
    fits = column.dimension in dimensions(unit)
    words, distances = _words(name), [float(_SUSPECT)]
    firm, vague = (column.name, *column.aliases), (*column.fallbacks, *column.others)
    symbols = {key(symbol) for symbol in column.fallbacks if len(symbol) <= 3}
    for known in (*firm, *(name for name in vague if len(name) > 3)):
        size, theirs = len(key(known)), _words(known)
        slips = _slips(key(name), key(known)) if misspelt else 3 * (key(name) != key(known))
        part = words < theirs and (known == column.name or key(known).startswith(key(name)))
        if unit and not fits:  # a known name, or nearly, with a unit that cannot be read
            if (column.numeric or known in firm) and slips <= (size > 5 and not dimensions(unit)):
                distances.append(3 + slips / 2)
        elif slips <= (size > 4) + (size > 12):
            distances.append(slips / 2)
        elif slips <= 1 + (size > 5 or (size > 4 and fits)):
            distances.append(2 + slips / 2)
        elif known in firm and theirs <= words and words - theirs <= _LOOSE | symbols:
            distances.append(1.5 if words - theirs <= _NEUTRAL | symbols else 3.5)
        elif known in firm and len(theirs - _LOOSE) > 1 and (theirs - _LOOSE <= words or (fits and part)):
            distances.append(3.5)
    return min(distances)


@lru_cache(maxsize=4096)
def _resemblance(header: str, columns: Columns) -> tuple[Likeness, ...]:
    """The columns that a header is most like. It is sure only of one that has no rival, and no strange unit."""
    if len(header) > LONGEST_HEADER:
        return ()
    about = set(filter(_ABOUT.fullmatch, _words(header)))
    with_unit = [(name, unit) for name, unit in splits(header) if dimensions(unit)]
    # With no unit that we know, the last word may be one that we do not.
    readings = with_unit[-1:] or [(header, ""), *islice(splits(header), 1)]
    scored = [
        (distance, column, unit)
        for name, unit in readings
        for column in columns
        if about <= _vocabulary((column,))
        if (distance := _distance(name, unit, column, not _words(name) <= _vocabulary(columns))) < _SUSPECT
    ]
    if not _words(readings[0][0]) <= _vocabulary(
        columns
    ):  # the slip may be in the unit, or the gap before it
        scored += [
            (3.75, column, "")
            for column in columns
            for whole in map(column.header, SYSTEMS)
            if about <= _vocabulary((column,)) and _slips(key(header), key(whole)) <= 1 + (len(whole) > 4)
        ]
    least = min((distance for distance, *_ in scored), default=_SUSPECT)
    best = {column: unit for distance, column, unit in scored if distance == least}
    strange = not with_unit and any(unit for _, column, unit in scored if column in best)
    return tuple(
        Likeness(column, unit, least < _SURE and len(best) == 1 and not strange)
        for column, unit in best.items()
    )


def likeness(header: str, cells: Collection[str], columns: Columns, present: set[Column]) -> Likeness | None:
    """The absent column that an unknown header, over these first `cells`, may be meant for."""
    cells = {cell.strip().casefold() for cell in cells} - NO_VALUE
    only_words = cells and not re.search(r"\d", "".join(cells))
    for like in _resemblance(header, columns):
        if like.column not in present and (like.sure or not (like.column.numeric and only_words)):
            return like
    # Two slips leave little of a name as short as "kind", so its cells must bear it out.
    near = (c for c in columns if c.choices and c not in present and _slips(key(header), key(c.name)) <= 2)
    return next(
        (Likeness(c, "", False) for c in near if any(choice_of(cell, c) >= 0 for cell in cells)), None
    )
