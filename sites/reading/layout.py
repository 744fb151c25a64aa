"""Where a grid's header is, and which column in which unit stands under each name."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import NamedTuple

from ..columns import Column
from ..errors import InputError, as_typed
from ..units import SYSTEMS, UNITS, Unit, implied_unit
from .grid import Head
from .headers import Claim, claim, header_unit, key, named_unit, tidy
from .likeness import Likeness, likeness
from .limits import TITLE_ROWS
from .request import IGNORE, Request
from .words import NO_VALUE

_RDB_FORMAT = re.compile(r"\d*[sdn]", re.IGNORECASE)  # the row under an RDB header: widths and types


class Field(NamedTuple):
    """A known column as the table has it. Text has the unit of a plain number."""

    column: Column
    header: str
    unit: Unit
    lenient: bool = False
    joined: int | None = None  # the position of a column whose text completes this one's


@dataclass(frozen=True)
class Layout:
    header: int  # indices into the grid's head
    start: int
    fields: Mapping[int, Field]  # by position
    ignored: tuple[str, ...]
    suspect: Mapping[str, str]
    positions: Sequence[int]  # of all that is read: the fields, what they are joined to, and the first column


def find_header(head: Head, request: Request) -> int:
    """The row with the most known names; with none, the one with the most words."""
    rows = (at for at, row in enumerate(head) if "".join(row).strip() and (len(row) > 2 or row[0][:1] != "#"))
    best, best_score, last = 0, (False, -1, 0), len(head)
    for at in islice(rows, TITLE_ROWS + 1):
        if at > last:
            break
        found = request.claims(head[at])
        complete = bool(found) and not request.missing(found, strict=True)
        words = 0 if found else sum(cell.strip()[:1].isalpha() for cell in head[at])
        if (score := (complete, len({item.column for item in found.values()}), words)) > best_score:
            best, best_score = at, score
        if complete:
            last = min(last, at + 1)  # a row of group names may stand over the true header
    return best


def _stacked(above: Sequence[str], below: Sequence[str], request: Request) -> list[str]:
    """Two rows as one header: "Scour" over "Depth" is read whole, and "Footing" holds until the next group."""
    above = [tidy(cell) for cell in (*above, *[""] * len(below))[: len(below)]]
    headers = [tidy(cell) for cell in below]
    if not any(above[1:]):  # a title
        return headers
    # A word over the names of bridges or piers is more likely a caption, such as "Subject, Scour".
    names = {at for at, item in request.claims(headers).items() if not item.column.numeric}
    starts = accumulate((at if cell else 0 for at, cell in enumerate(above)), max)
    groups = [above[start] if start == at or start not in names else "" for at, start in enumerate(starts)]
    for at, (group, lower) in enumerate(zip(groups, headers, strict=True)):
        whole, alone = claim(f"{group} {lower}", request.columns), claim(lower, request.columns)
        if (
            group
            and key(lower)
            and whole
            and not request.renames(lower)
            and not (alone and alone.column is whole.column)
        ):
            headers[at] = f"{group} {lower}"
    # A name merged over both rows is saved to CSV in the upper one.
    taken = {item.column for item in request.claims(headers).values()}
    for at, item in request.claims(above).items():
        if not headers[at] and (item.column not in taken or not item.vagueness):
            headers[at] = above[at]
    # "Deck" tells its "Width" from the pier's.
    found = request.claims(headers)
    counts = Counter(item.column for item in found.values())
    for at, item in found.items():
        if counts[item.column] > 1 and groups[at] and not headers[at].startswith(groups[at]):
            headers[at] = f"{groups[at]} {headers[at]}"
    return headers


def read_header(head: Head, request: Request) -> tuple[int, list[str]]:
    """The header's last row, and its names."""
    at = find_header(head, request)
    headers = _stacked(head[at - 1] if at else (), head[at], request) if head else []
    below = head[at + 1] if at + 1 < len(head) else ()
    if any(cell.strip() and not above for cell, above in zip(below, headers, strict=False)) and not any(
        re.match(r"\s*[-+.]?\d", cell) for cell in below
    ):
        lower = _stacked(head[at], below, request)  # a group at the right-hand end of a one-row header
        if len(request.claims(lower)) > len(request.claims(headers)):
            return at + 1, lower
    return at, headers


def _quoted(names: Iterable[str], most: int = 30) -> str:
    shown = [repr(name[:60]) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def _check_absent(
    found: Mapping[int, Claim], ignored: Sequence[str], suspects: Mapping[str, Likeness], request: Request
) -> None:
    """Stop if a required column is absent, and point out the headers that are surely an absent one."""
    hints = {
        name: (like.column, request.advice(name, like.column, like.unit))
        for name, like in suspects.items()
        if like.sure
    }
    missing = request.missing(found)
    if missing and not found and len(ignored) == 1:
        raise InputError(
            f"it has one column, {_quoted(ignored)}. Separate columns with commas, semicolons or tabs."
        )
    if missing:
        wanted = "; ".join(" or ".join(column.name for column in group) for group in missing)
        advice = [
            f"If {name!r} is its {column.name}, {how}."
            for name, (column, how) in hints.items()
            if any(column in group for group in missing)
        ]
        usual = " or ".join(dict.fromkeys(missing[0][0].header(system) for system in SYSTEMS))
        general = f"Add {usual}. If it has another name, {request.advice('Your header', missing[0][0])}."
        unknown = f" Headers not recognised: {_quoted(ignored)}." if ignored else ""
        raise InputError(f"no column gives {wanted}. {' '.join(advice[:3]) or general}{unknown}")
    if not found:
        raise InputError(f"none of its headers is known: {_quoted(ignored)}.")
    for name, (column, how) in hints.items():
        warnings.warn(
            f"Column {name!r} is ignored, but looks like {column.name}. If it is, {how}.", stacklevel=1
        )


def _repeats(headers: Sequence[str], found: Mapping[int, Claim], request: Request) -> dict[int, str]:
    """Two headers for one column stop the run. If the column is lenient, both are set aside: this says why."""
    seen: dict[Column, int] = {}
    aside: dict[int, str] = {}
    for at, item in found.items():
        if (first := seen.setdefault(item.column, at)) == at:
            continue
        if not item.lenient:
            alike = key(headers[at]) == key(headers[first]) or not request.has_option
            raise InputError(
                f"columns {first + 1} ({headers[first]!r}) and {at + 1} ({headers[at]!r}) both give "
                f"{item.column.name}. Delete or rename one"
                + ("." if alike else f", or add --column {as_typed(f'{headers[at]}={IGNORE}')}.")
            )
        aside |= dict.fromkeys((first, at), "another column gives it too. Delete or rename one")
    return aside


def units_row(row: Sequence[str], columns: Mapping[int, Column]) -> dict[int, str] | None:
    """The row's text under each numeric column, if it is a row of units: one with a unit and no figure."""
    cells = {at: tidy(row[at]) for at, column in columns.items() if column.numeric and at < len(row)}
    cells = {at: cell for at, cell in cells.items() if cell.strip("()[]").casefold() not in NO_VALUE}
    measured = [at for at in cells if columns[at].dimension != "number"]
    if any(re.match(r"[+-]?[.,]?\d", cells[at]) for at in measured):
        return None
    return cells if any(header_unit(cells[at], columns[at].dimension) for at in measured) else None


def stated_units(head: Head, header: int, found: Mapping[int, Claim]) -> tuple[int, Mapping[int, str]]:
    """Where the records start, and the cells of a row of units under the header or just over it."""
    columns = {at: item.column for at, item in found.items()}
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
        if (stated := header_unit(cell, column.dimension)) and unit in (None, stated):
            return stated
        if item.lenient:
            return None
        known = unit.label if unit else " or ".join(item.label for item in UNITS[column.dimension])
        raise InputError(f"column {header!r} is in {known}, but the row of units says {cell!r}.")
    if request.renames(header):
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
    option = "add --units us or --units si."
    if not implied_unit(column.dimension, "si"):
        option = (
            request.advice(header, column)
            + "."
            + " The others can take theirs from --units us or --units si." * (len(bare) > 1)
        )
    raise InputError(
        f"no unit is given for {_quoted(bare)}. Put it in the header, as in {examples}, or {option}"
    )


def find_layout(head: Head, request: Request) -> Layout:
    header, headers = read_header(head, request)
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
    used = {*found, *joined.values()}
    unread = {at: name for at, name in enumerate(headers) if name and at not in used}
    start, stated = stated_units(head, header, found)
    ignored, present = [*unread.values()], {item.column for item in found.values()}
    suspects = {
        name: like
        for at, name in unread.items()
        if not request.renames(name)
        if (
            like := likeness(
                name, [row[at] for row in head[start:] if at < len(row)], request.columns, present
            )
        )
    }
    _check_absent(found, ignored, suspects, request)
    aside = _repeats(headers, found, request)

    units = {at: _unit(headers[at], item, stated.get(at, ""), request) for at, item in found.items()}
    bare = {at: item for at, item in found.items() if units[at] is None}
    if needed := {
        headers[at]: item.column for at, item in bare.items() if not item.lenient or item.column.required
    }:
        _refuse_bare(needed, request)
    aside |= {
        at: f"it has no unit. To use it, {request.advice(headers[at], item.column)}"
        for at, item in bare.items()
    }
    for at, why in aside.items():
        warnings.warn(f"Column {headers[at]!r} is not read as {found[at].column.name}: {why}.", stacklevel=1)
    fields = {
        at: Field(found[at].column, headers[at], unit, found[at].lenient, joined.get(at))
        for at, unit in units.items()
        if unit and at not in aside
    }
    positions = sorted({0, *fields, *joined.values()})
    unused = {headers[at]: found[at].column.name for at in aside}
    suspect = {name: like.column.name for name, like in suspects.items()} | unused
    return Layout(header, start, fields, tuple(dict.fromkeys([*ignored, *unused])), suspect, positions)
