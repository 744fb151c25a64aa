"""Which known column, in which unit, a header stands for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..columns import Column
from ..errors import UsageError, as_typed
from ..units import SYSTEMS, UNITS, Unit, find_unit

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


Claims = dict[int, Claim]  # by position


def tidy(header: str) -> str:
    """A header on one line, with single spaces."""
    return " ".join(header.split())


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """A name without its case, spaces and punctuation. V/Vc and V* are not V, so those marks stay."""
    return re.sub(r"[^\w/#%*]|_", "", unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=64)
def _names(columns: Columns) -> Mapping[str, Claim]:
    vague = {  # two symbols for one figure are never chosen between
        key(name): Claim(c, None, 1 if c.numeric else n)
        for c in columns
        for n, name in enumerate(c.fallbacks, 1)
    }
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
    return next(filter(None, [header_unit(rest, dimension) for _, rest in splits(header)][::-1]), None)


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


@lru_cache(maxsize=4096)
def dimensions(unit: str) -> set[str]:
    return {dimension for dimension in UNITS if unit.strip() and find_unit(unit, dimension)}


@dataclass(frozen=True)
class Request:
    """What a reader looks for in a table, and what the user has said about it."""

    columns: Columns
    units: str | None = None
    rename: Mapping[str, str] | None = None  # None where --column does not reach the table

    def __post_init__(self) -> None:
        if self.units not in (None, *SYSTEMS):
            raise UsageError(f"Unknown units {self.units!r}: use 'us' or 'si'.")
        for theirs, ours in (self.rename or {}).items():
            if ours != "ignore" and not claim(tidy(ours), self.columns):
                names = ", ".join([*(column.header(self.units or "us") for column in self.columns), "ignore"])
                raise UsageError(f"--column '{theirs}={ours}': the new name must be one like {names}.")

    def renamed(self, header: str) -> str | None:
        return {key(theirs): ours for theirs, ours in (self.rename or {}).items()}.get(key(header))

    def claims(self, row: Sequence[str]) -> Claims:
        """A vague name gives way to a firm one, or to one that the user has chosen."""
        found, on_map = {}, "X" in row or "x" in row  # then Y is a coordinate, not a depth
        for at, cell in enumerate(row):
            item = claim(tidy((chosen := self.renamed(cell)) or cell), self.columns)
            if item and (chosen or not (on_map and cell in ("Y", "y"))):
                found[at] = item._replace(vagueness=0) if chosen else item
        firm = {item.column for item in found.values() if not item.vagueness}
        lent = {column.borrows: column for column in self.columns if column.borrows and column not in firm}
        least: dict[Column, int] = {}
        for at, item in found.items():
            found[at] = item = item._replace(column=lent.get(item.column.name, item.column))
            least[item.column] = min(item.vagueness, least.get(item.column, item.vagueness))
        return {at: item for at, item in found.items() if item.vagueness == least[item.column]}

    def missing(self, found: Claims, strict: bool = False) -> list[list[Column]]:
        """Each requirement that is not met, as the columns that would meet it. `strict` lifts none."""
        present, groups = {item.column.name for item in found.values()}, defaultdict(list)
        for column in self.columns:
            if column.required and (strict or column.unless not in present):
                groups[column.name if column.required is True else column.required].append(column)
        return [group for group in groups.values() if not any(column.name in present for column in group)]

    def advice(self, header: str, column: Column, unit: str = "") -> str:
        """How to have `header` read as `column`. It keeps the header's `unit`, or else offers two."""
        names = list(dict.fromkeys(map(column.header, SYSTEMS)))
        if column.numeric and unit and (named := header_unit(unit, column.dimension)) and named.suffix:
            names = [f"{column.name}_{named.suffix}"]
        elif column.dimension in ("time", "grain"):
            names = [f"{column.name}_{item.suffix}" for item in UNITS[column.dimension][:2]]
        if self.rename is None:
            return f"change the header to {' or '.join(names)}"
        return f"add --column {as_typed(f'{header}={names[0]}')}" + "".join(f" (or ={n})" for n in names[1:])
