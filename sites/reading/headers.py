"""Which known column, in which unit, a header stands for."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..columns import Column
from ..units import UNITS, Unit, find_unit

Columns = tuple[Column, ...]

LONGEST_HEADER = 120
_OTHERS = 100
_BRACKETED = re.compile(r"(.+?)\s*[(\[{]([^(\[{]*)[)\]}][\s*:.]*")
_WITH_SYMBOL = re.compile(r"(.+?)[, (]+(\w{1,3})\)?")
GAP = re.compile(r"[\s_,./:-]+|(?<=[a-z0-9])(?=[A-Z])")


class Claim(NamedTuple):
    column: Column
    unit: Unit | None = None  # None where the header names none
    vagueness: int = 0  # 0 for a name or alias; from 1 for the fallbacks, in their order; then the others

    @property
    def lenient(self) -> bool:
        return self.column.lenient or self.column.informative or self.vagueness >= _OTHERS


def tidy(header: str) -> str:
    """A header on one line, with single spaces."""
    return " ".join(header.split())


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """A name without its case, spaces and punctuation. V/Vc and V* are not V, so those marks stay."""
    return re.sub(r"[^\w/#%*]|_", "", unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=64)
def _names(columns: Columns) -> Mapping[str, Claim]:
    vague = {key(name): Claim(c, None, rank) for c in columns for rank, name in enumerate(c.fallbacks, 1)}
    aliases = {key(name): Claim(c) for c in columns for name in (*c.aliases, *c.joined)}
    others = {key(name): Claim(c, None, rank) for c in columns for rank, name in enumerate(c.others, _OTHERS)}
    return others | aliases | vague | {key(c.name): Claim(c) for c in columns}


def _named(name: str, names: Mapping[str, Claim]) -> Claim | None:
    """A known name, which its own symbol may follow: "Pier length, L", but not "Depth, max"."""
    if key(name) in names or not (parts := _WITH_SYMBOL.fullmatch(name)):
        return names.get(key(name))
    found, symbol = names.get(key(parts[1])), names.get(key(parts[2]))
    return found if found and symbol and found.column is symbol.column else None


def splits(header: str) -> Iterator[tuple[str, str]]:
    """Each way to read a header as a name and then a unit, longest name first."""
    if bracketed := _BRACKETED.fullmatch(header):
        yield bracketed[1], bracketed[2]
    for gap in reversed(list(GAP.finditer(header))):
        yield header[: gap.start()], header[gap.end() :]


def header_unit(text: str, dimension: str) -> Unit | None:
    """The unit in the end of a header or a row of units, which may read "in feet"."""
    return find_unit(text, dimension) or find_unit(re.sub(r"(?i)^\W*in[ _]", "", text), dimension)


def named_unit(header: str, dimension: str) -> Unit | None:
    """The unit that ends a header whose name is not known, as in "Flow speed (ft/s)"."""
    units = [header_unit(rest, dimension) for _, rest in splits(header)]
    return next(filter(None, reversed(units)), None)


@lru_cache(maxsize=4096)
def claim(header: str, columns: Columns) -> Claim | None:
    """The column that a tidy header stands for, if any."""
    if not header or len(header) > LONGEST_HEADER:
        return None
    for column in columns:
        for pattern, unit in column.fixed.items():
            if re.fullmatch(pattern, header, re.IGNORECASE):
                return Claim(column, find_unit(unit, column.dimension) if column.numeric else None)
    names = _names(columns)
    # NumPy writes "# " before a header, forms mark it with a star, and pandas adds ".1" to a repeated one.
    header = re.sub(r"^# |(?<=[\w)\]]{3}) ?\*$|(?<=\D)\.\d$", "", unicodedata.normalize("NFKC", header))
    if found := names.get(key(header)):
        return found
    for name, rest in splits(header):
        found = _named(name, names)
        if found and found.column.numeric and (spelled := header_unit(rest, found.column.dimension)):
            return found._replace(unit=spelled)
        if found and found.column.choices and f"({rest})" in header and not dimensions(rest):
            return found  # as in "Nose (round or square)"
    return _named(header, names)


def claims(headers: Sequence[str], columns: Columns, chosen: Container[int] = ()) -> dict[int, Claim]:
    """A row's claims by position. A vague name gives way to a firm one, or to one that the user has `chosen`."""
    found = {at: item for at, header in enumerate(headers) if (item := claim(header, columns))}
    if "X" in headers or "x" in headers:  # then Y is a map coordinate, not a depth
        found = {at: item for at, item in found.items() if headers[at] not in ("Y", "y")}
    found = {at: item._replace(vagueness=0) if at in chosen else item for at, item in found.items()}
    firm = {item.column for item in found.values() if not item.vagueness}
    lent = {column.borrows: column for column in columns if column.borrows and column not in firm}
    found = {at: item._replace(column=lent.get(item.column.name, item.column)) for at, item in found.items()}

    def rank(item: Claim) -> int:  # two symbols for one figure are never chosen between
        return min(item.vagueness, 1) if item.column.numeric and item.vagueness < _OTHERS else item.vagueness

    best = {item.column: rank(item) for item in sorted(found.values(), key=rank, reverse=True)}
    return {at: item for at, item in found.items() if rank(item) == best[item.column]}


@lru_cache(maxsize=4096)
def dimensions(unit: str) -> set[str]:
    return {dimension for dimension in UNITS if unit.strip() and find_unit(unit, dimension)}
