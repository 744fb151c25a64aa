"""Where a grid's header is, and which column in which unit stands under each name."""

import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ..columns import Column
from ..errors import InputError, UsageError, as_typed
from ..units import CUSTOMARY, SYSTEMS, UNITS, Unit, find_unit, implied_unit
from .headers import Claim, Columns, claim, claims, header_unit, key, named_unit, tidy
from .likeness import Likeness, resemblance
from .limits import TITLE_ROWS
from .words import NO_VALUE

IGNORE = "ignore"
_RDB_FORMAT = re.compile(r"\d*[sdn]", re.IGNORECASE)  # the row under an RDB header: widths and types

Head = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Request:
    """What a reader looks for, and what the user has said about the table."""

    columns: Columns
    units: str | None
    rename: Mapping[str, str]
    has_option: bool = True  # whether --column reaches this table

    def __post_init__(self) -> None:
        if self.units not in (None, *SYSTEMS):
            raise UsageError(f"Unknown units {self.units!r}: use 'us' or 'si'.")
        for theirs, ours in self.rename.items():
            if ours != IGNORE and not claim(tidy(ours), self.columns):
                names = ", ".join(column.header(self.units or "us") for column in self.columns)
                raise UsageError(
                    f"--column '{theirs}={ours}': the new name must be one like {names}; or {IGNORE}."
                )

    def claims(self, row: Sequence[str]) -> dict[int, Claim]:
        ours = {key(theirs): name for theirs, name in self.rename.items()}
        chosen = {at: ours[key(cell)] for at, cell in enumerate(row) if ours and key(cell) in ours}
        return claims([tidy(chosen.get(at, cell)) for at, cell in enumerate(row)], self.columns, chosen)

    def missing(self, found: Mapping[int, Claim]) -> list[list[Column]]:
        """Each requirement that is not met, as the columns that would meet it."""
        groups: dict[str, list[Column]] = {}
        for column in self.columns:
            if column.required:
                groups.setdefault(column.name if column.required is True else column.required, []).append(
                    column
                )
        present = {item.column for item in found.values()}
        return [group for group in groups.values() if present.isdisjoint(group)]


class Field(NamedTuple):
    """A known column as the table has it. Text has the unit of a plain number."""

    column: Column
    header: str
    unit: Unit
    joined: int | None = None  # the position of a column whose text completes this one's


@dataclass(frozen=True)
class Layout:
    header: int  # indices into the grid's head
    start: int
    fields: Mapping[int, Field]  # by position
    ignored: tuple[str, ...]
    suspect: Mapping[str, str]


def find_header(head: Head, request: Request) -> int:
    """The row with the most known names; with none, the one with the most words."""
    rows = (at for at, row in enumerate(head) if "".join(row).strip() and (len(row) > 2 or row[0][:1] != "#"))
    best, best_score, last = 0, (False, -1, 0), len(head)
    for at in islice(rows, TITLE_ROWS + 1):
        if at > last:
            break
        found = request.claims(head[at])
        complete = bool(found) and not request.missing(found)
        words = 0 if found else sum(cell.strip()[:1].isalpha() for cell in head[at])
        if (score := (complete, len({item.column for item in found.values()}), words)) > best_score:
            best, best_score = at, score
        if complete:
            last = min(last, at + 1)  # a row of group names may stand over the true header
    return best


def _quoted(names: Iterable[str], most: int = 30) -> str:
    shown = [repr(name[:60]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def _mapping(header: str, column: Column, unit: str, request: Request) -> str:
    """How to have `header` read as `column`. It offers both systems rather than pick a unit."""
    if not column.numeric or column.dimension in CUSTOMARY:
        names = [column.name]
    elif named := unit and find_unit(unit, column.dimension):
        names = [f"{column.name}_{named.suffix}"]
    else:
        names = [f"{column.name}_{item.suffix}" for item in UNITS[column.dimension][:2]]
    if not request.has_option:
        return f"change the header to {' or '.join(names)}"
    return f"add --column {as_typed(f'{header}={names[0]}')}" + "".join(
        f" (or ={name})" for name in names[1:]
    )


def _suspects(found: Mapping[int, Claim], ignored: Sequence[str], request: Request) -> dict[str, Likeness]:
    """The ignored headers that look like an absent column, less those that the user has set aside."""
    present = {item.column for item in found.values()}
    dismissed = {key(name) for name in request.rename}
    alike = {name: resemblance(name, request.columns) for name in ignored if key(name) not in dismissed}
    return {
        name: likes[0]
        for name, likes in alike.items()
        if likes and not any(like.column in present for like in likes)
    }


def _check_absent(
    found: Mapping[int, Claim], ignored: Sequence[str], suspects: Mapping[str, Likeness], request: Request
) -> None:
    """Stop if a required column is absent, and point out the headers that are surely an absent one."""
    near = {name: (like.column, like.unit) for name, like in suspects.items() if like.sure}
    present = {item.column.name for item in found.values()}
    missing = [group for group in request.missing(found) if group[0].unless not in present]
    if missing and not found and len(ignored) == 1:
        raise InputError(
            f"it has one column, {_quoted(ignored)}. Separate columns with commas, semicolons or tabs."
        )
    if missing:
        wanted = "; ".join(" or ".join(column.name for column in group) for group in missing)
        hints = [
            f"If {name!r} is its {column.name}, {_mapping(name, column, unit, request)}."
            for name, (column, unit) in near.items()
            if any(column in group for group in missing)
        ]
        first = missing[0][0]
        usual = " or ".join(dict.fromkeys(first.header(system) for system in SYSTEMS))
        advice = (
            " ".join(hints[:3])
            or f"Add {usual}. If it has another name, {_mapping('Your header', first, '', request)}."
        )
        unknown = f" Headers not recognised: {_quoted(ignored)}." if ignored else ""
        raise InputError(f"no column gives {wanted}. {advice}{unknown}")
    for name, (column, unit) in near.items():
        warnings.warn(
            f"Column {name!r} is ignored, but looks like {column.name}. "
            f"If it is, {_mapping(name, column, unit, request)}.",
            stacklevel=1,
        )


def _set_aside(header: str, column: Column, why: str) -> None:
    warnings.warn(f"Column {header!r} is not read as {column.name}: {why}.", stacklevel=1)


def _repeats(headers: Sequence[str], found: Mapping[int, Claim], request: Request) -> set[int]:
    """Two headers for one column stop the run. If the column is lenient, both are set aside."""
    seen: dict[Column, int] = {}
    aside = set()
    for at, item in found.items():
        if (first := seen.setdefault(item.column, at)) == at:
            continue
        if item.column.lenient or item.column.informative:
            aside |= {first, at}
            _set_aside(headers[first], item.column, f"{headers[at]!r} gives it too. Delete or rename one")
            continue
        alike = key(headers[at]) == key(headers[first]) or not request.has_option
        option = "" if alike else f", or add --column {as_typed(f'{headers[at]}={IGNORE}')}"
        raise InputError(
            f"columns {first + 1} ({headers[first]!r}) and {at + 1} ({headers[at]!r}) both give "
            f"{item.column.name}. Delete or rename one{option}."
        )
    return aside


def units_row(row: Sequence[str], columns: Mapping[int, Column]) -> dict[int, str] | None:
    """The row's text under each numeric column, if it is a row of units: one with a unit and no figure."""
    cells = {at: tidy(row[at]) for at, column in columns.items() if column.numeric and at < len(row)}
    cells = {at: cell for at, cell in cells.items() if cell.strip("()[]").casefold() not in NO_VALUE}
    measured = [at for at in cells if columns[at].dimension != "number"]
    if any(re.match(r"[+-]?[.,]?\d", cells[at]) for at in measured):
        return None
    return cells if any(header_unit(cells[at], columns[at].dimension) for at in measured) else None


def _stated_units(head: Head, header: int, columns: Mapping[int, Column]) -> tuple[int, Mapping[int, str]]:
    """Where the records start, and the cells of a row of units under the header or just over it."""
    if below := next((at for at in range(header + 1, len(head)) if "".join(head[at]).strip()), None):
        row = [cell.strip() for cell in head[below]]
        if len(row) > 1 and all(map(_RDB_FORMAT.fullmatch, filter(None, row))):
            return below + 1, {}
        if stated := units_row(row, columns):
            return below + 1, stated
    return header + 1, (units_row(head[header - 1], columns) if header else None) or {}


def _unit(header: str, item: Claim, cell: str, request: Request) -> Unit | None:
    column, unit = item.column, item.unit
    if not column.numeric or column.dimension == "number":
        return UNITS["number"][0]
    if cell:
        stated = header_unit(cell, column.dimension)
        if stated is None or unit not in (None, stated):
            if column.lenient or column.informative:
                return None
            known = unit.label if unit else " or ".join(item.label for item in UNITS[column.dimension])
            raise InputError(f"column {header!r} is in {known}, but the row of units says {cell!r}.")
        return stated
    if any(key(header) == key(theirs) for theirs in request.rename):
        named = named_unit(header, column.dimension)
        if unit and named and unit is not named:
            raise InputError(
                f"column {header!r} is in {named.label}, but --column says {unit.label}. "
                f"Write ={column.name}_{named.suffix}, or mend the header."
            )
        unit = unit or named
    if unit is None and column.dimension == "grain" and request.units:
        warnings.warn(f"Column {header!r} names no unit, and is read in mm.", stacklevel=1)
    return unit or implied_unit(column.dimension, request.units)


def _refuse_bare(bare: Mapping[str, Column], request: Request) -> None:
    header, column = min(bare.items(), key=lambda item: implied_unit(item[1].dimension, "si") is not None)
    examples = " or ".join(f"{column.name}_{unit.suffix}" for unit in UNITS[column.dimension][:2])
    option = (
        _mapping(header, column, "", request)
        if implied_unit(column.dimension, "si") is None
        else "add --units us or --units si"
    )
    others = " The others can take theirs from --units us or --units si." * (
        implied_unit(column.dimension, "si") is None and len(bare) > 1
    )
    raise InputError(
        f"no unit is given for {_quoted(bare)}. Put it in the header, as in {examples}, or {option}.{others}"
    )


def _headers(head: Head, header: int, request: Request) -> list[str]:
    """The header's cells. One whose name starts in the row above, as "Scour" over "Depth", is read whole."""
    headers = [tidy(cell) for cell in head[header]]
    above = [tidy(cell) for cell in head[header - 1]] if header else []
    if sum(map(bool, above)) > 1:  # not a title
        renamed = {key(name) for name in request.rename}
        for at, (upper, lower) in enumerate(zip(above, headers, strict=False)):
            whole, alone = claim(f"{upper} {lower}", request.columns), claim(lower, request.columns)
            if upper and key(lower) and whole and key(lower) not in renamed:
                headers[at] = lower if alone and alone.column is whole.column else f"{upper} {lower}"
        # A name merged over both rows is saved to CSV in the upper one.
        taken = {item.column for item in request.claims(headers).values()}
        for at, item in request.claims(above).items():
            if at < len(headers) and not headers[at] and item.column not in taken:
                headers[at] = above[at]
    return headers


def find_layout(head: Head, request: Request) -> Layout:
    header = find_header(head, request)
    headers = _headers(head, header, request) if head else []
    keys = [key(name) for name in headers]
    if unknown := [name for name in request.rename if key(name) not in keys]:
        raise InputError(
            f"--column names {_quoted(unknown)}, but the headers are {_quoted(filter(None, headers))}."
        )
    found = request.claims(headers)
    joined = {
        at: keys.index(key(second))
        for at, item in found.items()
        for first, second in item.column.joined.items()
        if keys[at] == key(first) and key(second) in keys
    }
    ignored = [
        name for at, name in enumerate(headers) if name and at not in found and at not in joined.values()
    ]
    suspects = _suspects(found, ignored, request)
    _check_absent(found, ignored, suspects, request)
    if not found:
        raise InputError(f"none of its headers is known: {_quoted(ignored)}.")
    aside = _repeats(headers, found, request)

    start, stated = _stated_units(head, header, {at: item.column for at, item in found.items()})
    units = {at: _unit(headers[at], item, stated.get(at, ""), request) for at, item in found.items()}
    bare = {at: found[at].column for at, unit in units.items() if unit is None}
    if needed := {headers[at]: c for at, c in bare.items() if not (c.lenient or c.informative)}:
        _refuse_bare(needed, request)
    for at, column in bare.items():
        _set_aside(
            headers[at], column, f"it has no unit. To use it, {_mapping(headers[at], column, '', request)}"
        )
    unused = {headers[at]: found[at].column.name for at in sorted({*aside, *bare})}
    fields = {
        at: Field(found[at].column, headers[at], unit, joined.get(at))
        for at, unit in units.items()
        if unit and at not in aside
    }
    suspect = {name: like.column.name for name, like in suspects.items()} | unused
    return Layout(header, start, fields, tuple(dict.fromkeys([*ignored, *unused])), suspect)
