"""Where a grid's header is, and which column in which unit stands under each name."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from ..columns import Column
from ..errors import InputError, as_typed
from ..notes import note
from ..units import SYSTEMS, UNITS, Unit, implied_unit
from .grid import Head
from .headers import Claim, Claims, Request, claim, header_unit, key, named_unit, tidy
from .likeness import likeness
from .limits import TITLE_ROWS
from .words import NO_VALUE

_QUOTED = 30  # headers in a message
_NUMBERED = re.compile(r"\s*[+-]?[.,]?\d")
_FIGURE = re.compile(r"\s*[+-]?[\d.,]*\d\s*")
_RDB_FORMATS = re.compile(r"(?i)\d*[sdn](\s+\d*[sdn])+")  # the row under an RDB header: widths and types


class Header(NamedTuple):
    names: list[str]
    units: Mapping[int, str]  # the cells of a row of units under or over the names
    row: int  # indices into the grid's head: of the last row of names, and of the first record
    start: int


class Field(NamedTuple):
    """A known column as the table has it. Text has the unit of a plain number."""

    column: Column
    header: str
    unit: Unit
    lenient: bool
    joined: int | None  # the position of a column whose text completes this one's


class Layout(NamedTuple):
    header: int  # indices into the grid's head
    start: int
    fields: Mapping[int, Field]  # by position
    ignored: Mapping[str, Sequence[str]]  # each such header, and its first cells
    suspect: Mapping[str, str]
    positions: Sequence[int]  # of all that is read: the fields, what they are joined to, and the first column


def find_header(head: Head, request: Request) -> int:
    """The first row that has every required column; or the one with most known names; or with most words."""
    rows = (at for at, row in enumerate(head) if "".join(row).strip() and (len(row) > 2 or row[0][:1] != "#"))
    scores = {}
    for at in islice(rows, TITLE_ROWS + 1):
        found = request.claims(head[at])
        if found and not request.missing(found, strict=True):
            return at
        words = sum(cell.strip()[:1].isalpha() for cell in head[at])
        scores[at] = (len({item.column for item in found.values()}), 0 if found else words)
    return max(scores, key=scores.__getitem__, default=0)


def _stacked(above: Sequence[str], below: Sequence[str], request: Request) -> list[str]:
    """Two rows as one header. "Scour" over "Depth" is read whole, and "Footing" holds until the next group."""
    if not "".join(above[1:]).strip():  # a title
        return [tidy(cell) for cell in below]
    known, headers, groups, group = request.claims(below), [], [], ""
    taken = [item.column for item in known.values()]
    for at, (upper, lower) in enumerate(zip_longest(map(tidy, above), map(tidy, below), fillvalue="")):
        groups.append(group := upper or group)
        alone, whole = claim(lower, request.columns), claim(f"{group} {lower}".strip(), request.columns)
        if not whole or request.renamed(lower) or (alone and alone.column is whole.column):
            headers.append(lower)
        elif lower:
            headers.append(f"{group} {lower}" if key(lower) else lower)
        else:  # a name merged over both rows is saved to CSV in the upper one
            headers.append("" if whole.vagueness and whole.column in taken else upper)
        if at in known and not known[at].column.numeric:
            group = ""  # a word over names is more likely a caption, such as "Subject, Scour"
    found = request.claims(headers)
    counts = Counter(item.column for item in found.values())
    for at, item in found.items():  # "Deck" tells its "Width" from the pier's
        if counts[item.column] > 1 and not headers[at].startswith(groups[at]):
            headers[at] = f"{groups[at]} {headers[at]}"
    return headers


def units_row(row: Sequence[str], columns: Mapping[int, Column]) -> dict[int, str]:
    """The row's text under each numeric column, if it is a row of units: one with a unit and no figure."""
    cells = {at: tidy(row[at]) for at, column in columns.items() if column.numeric and at < len(row)}
    cells = {at: cell for at, cell in cells.items() if cell.strip("()[]").casefold() not in NO_VALUE}
    measured = [at for at in cells if columns[at].dimension != "number"]
    if any(_NUMBERED.match(cells[at]) for at in measured):
        return {}
    return cells if any(header_unit(cells[at], columns[at].dimension) for at in measured) else {}


def read_header(head: Head, request: Request) -> Header:
    at, rows = find_header(head, request), [*head, (), ()]  # so that the first and last rows have neighbours
    names, lower = (_stacked(rows[row - 1], rows[row], request) for row in (at, at + 1))
    has_figures = any(map(_NUMBERED.match, rows[at + 1]))
    if not has_figures and len(request.claims(lower)) > len(request.claims(names)):
        at, names = at + 1, lower
    columns = {place: item.column for place, item in request.claims(names).items()}
    below = next((row for row in range(at + 1, len(head)) if "".join(head[row]).strip()), at)
    if below > at and _RDB_FORMATS.fullmatch(" ".join(rows[below]).strip()):
        return Header(names, {}, at, below + 1)
    for row, start in ((below, below + 1), (at - 1, at + 1)):
        # A name that is merged over both rows stands in both.
        cells = [cell * (cell != name) for cell, name in zip_longest(rows[row], rows[at], fillvalue="")]
        if units := units_row(cells, columns):
            return Header(names, units, at, start)
    return Header(names, {}, at, at + 1)


def _quoted(names: Iterable[str]) -> str:
    shown = [repr(name[:60]) for name in islice(names, _QUOTED + 1)]
    return ", ".join(shown[:_QUOTED]) + (", ..." if len(shown) > _QUOTED else "")


def _suspects(ignored: Mapping[str, list[str]], found: Claims, request: Request) -> dict[str, str]:
    """The ignored headers, given with their cells, that are like an absent column. Stops if one is required."""
    suspect, advice, present = {}, [], {item.column for item in found.values()}
    missing = request.missing(found)
    for name, cells in ignored.items():
        like, unit = likeness(name, cells, request.columns)
        if request.renamed(name) or present.issuperset(like):
            continue
        column = next(column for column in like if column not in present)
        suspect[name], how = column.name, request.advice(name, column, unit or "")
        if unit is not None and not missing:
            note(f"Column {name!r} is ignored, but looks like {column.name}. If it is, {how}.")
        elif unit is not None and any(column in group for group in missing):
            advice.append(f"If {name!r} is its {column.name}, {how}.")
    if not found and len(ignored) == 1:
        raise InputError(
            f"it has one column, {_quoted(ignored)}. Separate columns with commas, semicolons or tabs."
        )
    if missing:
        wanted = "; ".join(" or ".join(column.name for column in group) for group in missing)
        usual = " or ".join(dict.fromkeys(map(missing[0][0].header, SYSTEMS)))
        general = f"Add {usual}. If it has another name, {request.advice('Your header', missing[0][0])}."
        unknown = f" Headers not recognised: {_quoted(ignored)}." if ignored else ""
        raise InputError(f"no column gives {wanted}. {' '.join(advice[:3]) or general}{unknown}")
    if not found:
        raise InputError(f"none of its headers is known: {_quoted(ignored)}.")
    return suspect


def _unit(name: str, item: Claim, stated: str, request: Request) -> Unit:
    """The header, --column and a row of units must agree. --units serves only if none of them names a unit."""
    column, dimension, unit = item.column, item.column.dimension, item.unit
    if not column.numeric or dimension == "number":
        return UNITS["number"][0]
    if request.renamed(name) and (own := named_unit(name, dimension)):
        if unit not in (None, own):
            advice = f"Write ={column.name}_{own.suffix}, or mend the header"
            raise InputError(f"column {name!r} is in {own.label}, but --column says {unit.label}. {advice}.")
        unit = own
    if stated:
        allowed = [unit] if unit else UNITS[dimension]
        if (unit := header_unit(stated, dimension)) not in allowed:
            labels = " or ".join(each.label for each in allowed)
            raise InputError(f"column {name!r} is in {labels}, but the row of units says {stated!r}.")
    if not unit and dimension == "grain" and request.units:
        note(f"Column {name!r} names no unit, and is read in mm.")
    if unit := unit or implied_unit(dimension, request.units):
        return unit
    examples = " or ".join(f"{column.name}_{unit.suffix}" for unit in UNITS[dimension][:2])
    option = "add --units us or --units si" if implied_unit(dimension, "si") else request.advice(name, column)
    raise InputError(f"no unit is given for {name!r}. Put it in the header, as in {examples}, or {option}.")


def _refuse_rivals(column: Column, names: Sequence[str], found: Claims, request: Request) -> None:
    if len(rivals := [at for at, item in found.items() if item.column is column]) > 1:
        both = " and ".join(f"{at + 1} ({names[at]!r})" for at in rivals[:2])
        can_ignore = request.rename is not None and key(names[rivals[0]]) != key(names[rivals[1]])
        option = f", or add --column {as_typed(f'{names[rivals[1]]}=ignore')}" if can_ignore else ""
        raise InputError(f"columns {both} both give {column.name}. Delete or rename one{option}.")


def _refuse_records_above(titles: Head, found: Claims) -> None:
    """A bad sort leaves rows above the header, where they would be lost as titles."""
    numeric = [at for at, item in found.items() if item.column.numeric]
    for number, row in enumerate(titles, 1):
        figures = {at: row[at].strip() for at in numeric if at < len(row) and _FIGURE.fullmatch(row[at])}
        counting = all(figure == str(at + 1) for at, figure in figures.items())  # the columns' own numbers
        if len(figures) > max(1, len(numeric) / 3) and not counting and not row[0].startswith("#"):
            raise InputError(
                f"row {number} has figures, but stands above the header. Move it below, or delete it."
            )


def find_layout(head: Head, request: Request) -> Layout:
    names, units, row, start = read_header(head, request)
    places, found = {key(name): at for at, name in enumerate(names)}, request.claims(names)
    if unknown := [name for name in request.rename or () if key(name) not in places]:
        known = _quoted(filter(None, names))
        raise InputError(f"--column names {_quoted(unknown)}, but the headers are {known}.")
    pairs = [map(key, pair) for column in request.columns for pair in column.joined.items()]
    joined = {places[a]: places[b] for a, b in pairs if places.get(a) in found and b in places}
    unread = {name: at for at, name in enumerate(names) if name and at not in {*found, *joined.values()}}
    ignored = {name: [cells[at] for cells in head[start:] if at < len(cells)] for name, at in unread.items()}
    fields, suspect = {}, _suspects(ignored, found, request)
    _refuse_records_above(head[:row], found)
    for at, item in found.items():
        try:
            _refuse_rivals(item.column, names, found, request)
            unit = _unit(names[at], item, units.get(at, ""), request)
            fields[at] = Field(item.column, names[at], unit, item.lenient, joined.get(at))
        except InputError as error:
            if item.column.required or not item.lenient:
                raise
            note(f"Column {names[at]!r} is not read as {item.column.name}: {error}")
            ignored[names[at]], suspect[names[at]] = [], item.column.name
    return Layout(row, start, fields, ignored, suspect, sorted({0, *fields, *joined.values()}))
