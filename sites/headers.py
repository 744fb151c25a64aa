"""Which known column, in which unit, each header of a table stands for."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from .columns import Column
from .units import Unit, find_unit

LONGEST_HEADER = 200
_BRACKETED = re.compile(r"(.+?)\s*[(\[{]([^(\[{]*)[)\]}][\s*:.]*")
_SYMBOL = re.compile(r",\s*\w{1,3}\s*$")  # as in "Pier length, L"


@dataclass(frozen=True)
class Claim:
    """A header's reading. `unit` is None where it names none."""

    column: Column
    unit: Unit | None = None
    vague: bool = False


@lru_cache(maxsize=4096)
def key(text: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[^\w/#%]|_", "", unicodedata.normalize("NFKC", text).casefold())


@lru_cache(maxsize=64)
def names(columns: tuple[Column, ...]) -> Mapping[str, tuple[Column, bool]]:
    """Each known name's key, with its column and whether the name is vague."""
    vague = {key(name): (column, True) for column in columns for name in column.fallbacks}
    aliases = {key(name): (column, False) for column in columns for name in column.aliases}
    return vague | aliases | {key(column.name): (column, False) for column in columns}


def splits(header: str) -> Iterator[tuple[str, str]]:
    """Each way to read a header as a name and then a unit, longest name first."""
    yield header, ""
    if bracketed := _BRACKETED.fullmatch(header):
        yield bracketed[1], bracketed[2]
    for gap in reversed(list(re.finditer(r"[\s_,./:-]+|(?<=[a-z0-9])(?=[A-Z])", header))):
        yield header[: gap.start()], header[gap.end() :]


@lru_cache(maxsize=4096)
def claim(header: str, columns: tuple[Column, ...]) -> Claim | None:
    """The column that a header stands for, if any."""
    if not header or len(header) > LONGEST_HEADER:
        return None
    for column in columns:
        for pattern, unit in column.fixed.items():
            if re.fullmatch(pattern, header, re.IGNORECASE):
                return Claim(column, find_unit(unit, column.dimension) if column.numeric else None)
    known = names(columns)
    for name, rest in splits(header):
        found = known.get(key(name)) or known.get(key(_SYMBOL.sub("", name)))
        if found is None:
            continue
        column, vague = found
        if not rest or (column.choices and _BRACKETED.fullmatch(header) and name == header[: len(name)]):
            return Claim(column, None, vague)
        spelled = column.numeric and (
            find_unit(rest, column.dimension) or find_unit(rest.removeprefix("in"), column.dimension)
        )
        if spelled:
            return Claim(column, spelled, vague)
    return None


def claims(
    headers: Sequence[str], columns: tuple[Column, ...], rename: Mapping[str, str]
) -> dict[int, Claim]:
    """The claims of a row of headers, by position. `rename` is keyed by the `key` of their header."""
    found = {at: claim(rename.get(key(header), header), columns) for at, header in enumerate(headers)}
    firm = {item.column for item in found.values() if item and not item.vague}
    return {at: item for at, item in found.items() if item and not (item.vague and item.column in firm)}
