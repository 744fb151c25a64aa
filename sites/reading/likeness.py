"""Which known column an unknown header resembles. A suspicion is generous; a hint is right or absent."""

import re
from bisect import bisect_left
from collections.abc import Collection
from functools import lru_cache
from itertools import combinations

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


@lru_cache(maxsize=4096)
def _words(*names: str) -> frozenset[str]:
    return frozenset(map(key, re.split(r"[\s(\[]+", GAP.sub(" ", " ".join(names))))) - {""}


def _within(typed: str, known: str, slips: int) -> bool:
    """Whether no more letters than `slips` are added, dropped, changed or swapped."""
    if abs(len(typed) - len(known)) > slips or len(set(typed) ^ set(known)) > 2 * slips:
        return False
    kept = max(len(typed) - slips, len(known) - slips, 0)
    return not set(combinations(typed, kept)).isdisjoint(combinations(known, kept))


@lru_cache(maxsize=1024)
def _spellings(column: Column) -> tuple[list[frozenset[str]], frozenset[str], list[str]]:
    """The words of each firm name; the symbols; and the letters of each name that is no symbol."""
    firm, vague = (column.name, *column.aliases), (*column.fallbacks, *column.others)
    letters = [key(name) for name in (*firm, *vague) if name in firm or len(name) > 3]
    return [*map(_words, firm)], _words(*(name for name in vague if len(name) <= 3)), letters


def _is_like(name: str, column: Column, extra: frozenset[str], lengths: tuple[int, ...]) -> bool:
    """Whether it is a known name with `extra` words, or with a slip for each of `lengths` that the name exceeds."""
    (phrases, symbols, letters), words, typed = _spellings(column), _words(name), key(name)
    if any(known <= words and words - known <= extra | symbols for known in phrases):
        return True
    return any(_within(typed, known, bisect_left(lengths, len(known))) for known in letters)


def _overlaps(name: str, unit: str, column: Column) -> bool:
    """Whether it has more than a known name, as in "Left footing width", or less, as in "Foundation (ft)"."""
    firm = (column.name, *column.aliases)
    if any(len(core := _words(known) - _LOOSE) > 1 and core <= _words(name) for known in firm):
        return True
    is_part = _words(name) < _words(column.name) or any(key(known).startswith(key(name)) for known in firm)
    return is_part and column.dimension in dimensions(unit)


@lru_cache(maxsize=4096)
def _resembled(header: str, columns: Columns) -> tuple[list[Column], str | None]:
    name, unit = [(header, ""), *(split for split in splits(header) if dimensions(split[1]))][-1]
    stem = next(splits(header), [name])[0]  # its last word may be a unit that we do not know
    # "Pile length" is no slip for "Pier length", since we use both words.
    misspelt = not _words(name) <= _words(*(known for c in columns for known in (c.name, *c.aliases)))
    few, many = ((4, 12), (0, 5)) if misspelt else ((), ())
    about = set(filter(_ABOUT.fullmatch, _words(header)))
    allowed = [column for column in columns if about <= _words(column.name, *column.aliases)]
    odd_unit = [c for c in allowed if c.numeric and not unit and _is_like(stem, c, frozenset(), few[:1])]
    fitting = [column for column in allowed if not unit or column.dimension in dimensions(unit)]
    if sure := [column for column in fitting if _is_like(name, column, _NEUTRAL, few)]:
        return sure, unit if len(sure) == 1 and sure[0] not in odd_unit else None
    near = odd_unit + [column for column in allowed if _is_like(name, column, _LOOSE, many)]
    if misspelt:  # a slip may be in the unit, or in the gap before it
        usual = {column.header(system): column for column in allowed for system in SYSTEMS}
        near += [c for ours, c in usual.items() if _within(key(header), key(ours), 1 + (len(ours) > 4))]
    return near or [column for column in allowed if _overlaps(name, unit, column)], None


def likeness(header: str, cells: Collection[str], columns: Columns) -> tuple[list[Column], str | None]:
    """The columns that a header over these first `cells` may be meant for. If it is surely one, also its unit."""
    found, unit = _resembled(header[:LONGEST_HEADER], columns)
    cells = {cell.strip().casefold() for cell in cells} - NO_VALUE
    if unit is None and cells and not re.search(r"\d", "".join(cells)):
        found = [column for column in found if not column.numeric]
    # Two slips leave little of a name as short as "kind", so its cells must bear it out.
    near = [column for column in columns if column.choices and _within(key(header), key(column.name), 2)]
    return found + [column for column in near if any(choice_of(cell, column) >= 0 for cell in cells)], unit
