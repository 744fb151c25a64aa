"""Reading flood quantiles that the user states, such as those of a regional regression."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .columns import Column
from .conditions import Floats
from .errors import InputError
from .grouping import Groups, bridge_numbers, group_min, labels, name_key
from .inventory import INVENTORY_COLUMNS
from .tables import Source, read_table

EVERY_BRIDGE = ""  # the name of a flood frequency curve that serves them all

_KNOWN = {column.name: column for column in INVENTORY_COLUMNS}
_COLUMNS: tuple[Column, ...] = (
    _KNOWN["bridge_id"],
    *(replace(_KNOWN[name], required=True, positive=True) for name in ("return_period", "discharge")),
)


@dataclass(frozen=True)
class Quantiles:
    """Bridges' flood quantiles, end to end."""

    names: Sequence[str]
    counts: Groups  # of each bridge's quantiles
    values: Floats  # a row of return periods (years) over a row of discharges (m3/s)
    # In a table with no bridge_id: each cell that was not read, by `name_key`, and its header.
    unread: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.names)

    def joined(self, others: Mapping[str, Floats]) -> "Quantiles":
        counts = np.array([table.shape[1] for table in others.values()], np.int64)
        names, values = [*self.names, *others], np.hstack([self.values, *others.values()])
        return replace(self, names=names, counts=np.append(self.counts, counts), values=values)

    @cached_property
    def places(self) -> dict[str, int]:
        """By `name_key`."""
        return dict(zip(name_key(self.names).tolist(), range(len(self)), strict=True))

    @cached_property
    def _starts(self) -> Groups:
        return np.append(0, np.cumsum(self.counts))

    def of(self, keys: Iterable[str]) -> tuple[Groups, Floats]:
        """How many quantiles each `name_key` has, and all of them. The curve for EVERY_BRIDGE serves one with none."""
        shared = self.places.get(EVERY_BRIDGE, -1)
        at = np.array([self.places.get(key, shared) for key in keys], np.int64)
        counts = np.where(at < 0, 0, self._starts[at + 1] - self._starts[at])
        shifts = self._starts[at] - (np.cumsum(counts) - counts)
        return counts, self.values[:, shifts.repeat(counts) + np.arange(counts.sum())]


NO_QUANTILES = Quantiles((), np.zeros(0, np.int64), np.empty((2, 0)))


def read_quantiles(source: Source, units: str | None = None) -> Quantiles:
    """A table with no `bridge_id` column serves every bridge."""
    table = read_table(source, _COLUMNS, units=units)
    where = f"{table.source}: " if table.source else "Quantiles: "
    for row, column, value, reason in table.problems.head(1).itertuples(index=False):
        raise InputError(f"{where}row {row}, column {column!r}, value {value!r}: {reason}")
    for header in (header for header, name in table.suspect.items() if name == "bridge_id"):
        raise InputError(f"{where}column {header!r} looks like bridge_id. Rename it, or delete it.")
    records = table.records
    bridge = bridge_numbers(records) if "bridge_id" in records else np.zeros(len(records), np.int64)
    values = records[["return_period", "discharge"]].to_numpy().T
    rows = np.lexsort((values[0], bridge))
    same, steps = np.diff(bridge[rows], prepend=-1) == 0, np.diff(values[:, rows], prepend=0)
    repeated = same & (steps == 0).all(axis=0)
    counts = np.bincount(bridge[rows[~repeated]])
    faults = {
        **{f"{header} is blank": records[name].isna().to_numpy() for name, header in table.headers.items()},
        "a return period must be more than 1 year": values[0] <= 1,
        "each return period must have one discharge, larger than that of the last": rows[
            same & ~repeated & (steps <= 0).any(axis=0)
        ],
        "a bridge needs at least two quantiles": counts[bridge] < 2,
    }
    for fault, found in faults.items():
        if len(faulty := records["source_row"].to_numpy()[found]):
            raise InputError(f"{where}row {faulty.min()}: {fault}.")
    names = labels(records, "bridge_id", group_min(np.arange(len(records)), bridge))
    unread = {} if "bridge_id" in records else table.unread
    cells = {key: header for header, column in unread.items() for key in name_key(column) if key}
    return Quantiles(names.tolist(), counts, values[:, rows[~repeated]], cells)
