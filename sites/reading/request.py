"""What a reader looks for in a table, what the user has said about it, and what they could say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..columns import Column
from ..errors import UsageError, as_typed
from ..units import CUSTOMARY, SYSTEMS, UNITS
from .headers import Claim, Columns, claim, claims, header_unit, key, tidy

IGNORE = "ignore"


@dataclass(frozen=True)
class Request:
    columns: Columns
    units: str | None
    rename: Mapping[str, str]
    has_option: bool = True  # whether --column reaches this table
    day_first: bool | None = None

    def __post_init__(self) -> None:
        if self.units not in (None, *SYSTEMS):
            raise UsageError(f"Unknown units {self.units!r}: use 'us' or 'si'.")
        for theirs, ours in self.rename.items():
            if ours != IGNORE and not claim(tidy(ours), self.columns):
                names = ", ".join(column.header(self.units or "us") for column in self.columns)
                raise UsageError(
                    f"--column '{theirs}={ours}': the new name must be one like {names}; or {IGNORE}."
                )

    def renames(self, header: str) -> bool:
        return any(key(header) == key(theirs) for theirs in self.rename)

    def claims(self, row: Sequence[str]) -> dict[int, Claim]:
        ours = {key(theirs): name for theirs, name in self.rename.items()}
        chosen = {at: ours[key(cell)] for at, cell in enumerate(row) if ours and key(cell) in ours}
        return claims([tidy(chosen.get(at, cell)) for at, cell in enumerate(row)], self.columns, chosen)

    def missing(self, found: Mapping[int, Claim], strict: bool = False) -> list[list[Column]]:
        """Each requirement that is not met, as the columns that would meet it. `strict` lifts none."""
        present = {item.column.name for item in found.values()}
        groups: dict[str, list[Column]] = {}
        for column in self.columns:
            if column.required and (strict or column.unless not in present):
                groups.setdefault(column.name if column.required is True else column.required, []).append(
                    column
                )
        return [group for group in groups.values() if not any(column.name in present for column in group)]

    def advice(self, header: str, column: Column, unit: str = "") -> str:
        """How to have `header` read as `column`. It keeps the header's `unit`, or else offers both systems."""
        if column.numeric and unit and (named := header_unit(unit, column.dimension)) and named.suffix:
            names = [f"{column.name}_{named.suffix}"]
        elif not column.numeric or column.dimension in CUSTOMARY:
            names = [column.name]
        else:
            names = [f"{column.name}_{item.suffix}" for item in UNITS[column.dimension][:2]]
            names = [*map(column.header, SYSTEMS)] if column.dimension == "area" else names
        if not self.has_option:
            return f"change the header to {' or '.join(names)}"
        return f"add --column {as_typed(f'{header}={names[0]}')}" + "".join(
            f" (or ={name})" for name in names[1:]
        )
