"""The one reader of users' tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from .columns import DATETIME, Column
from .errors import InputError
from .headers import claims, key
from .units import Unit, implied_unit, round_si

__all__ = ["Column", "Source", "Table", "read_table"]

Source = str | Path | pd.DataFrame


@dataclass(frozen=True)
class Table:
    """A table as it was understood."""

    records: pd.DataFrame
    problems: pd.DataFrame
    unit_system: str
    headers: Mapping[str, str]
    units: Mapping[str, Unit]
    ignored: tuple[str, ...]
    source: Path | None


def read_table(
    source: Source,
    columns: Sequence[Column],
    *,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
) -> Table:
    """Read the known `columns` of a file or DataFrame, in SI."""
    path = None if isinstance(source, pd.DataFrame) else Path(source)
    frame = (
        source.reset_index(drop=True) if isinstance(source, pd.DataFrame) else pd.read_csv(source, dtype=str)
    )
    found = claims(list(frame), tuple(columns), {key(a): b for a, b in (rename or {}).items()})
    rows = np.arange(len(frame)) + (2 if path else 1)
    records, problems, headers, used = {"source_row": rows}, [], {}, {}
    for at, item in found.items():
        column, cells = item.column, frame.iloc[:, at]
        headers[column.name] = frame.columns[at]
        if column.numeric:
            unit = item.unit or implied_unit(column.dimension, units)
            if unit is None:
                raise InputError(f"{frame.columns[at]} names no unit: add --units us or --units si.")
            used[column.name] = unit
            values = round_si(pd.to_numeric(cells, errors="coerce") * unit.factor)
            values[(values < column.low) | (values > column.high) | ((values == 0) & column.positive)] = (
                np.nan
            )
        elif column.choices:
            values = pd.Categorical(cells.where(cells.isin(column.choices)), column.choices)
        else:
            values = pd.to_datetime(cells) if column.dimension == DATETIME else cells.astype("str")
        records[column.name] = values
        bad = np.flatnonzero(pd.isna(values) & cells.notna())
        problems += [(rows[row], frame.columns[at], str(cells[row]), "is impossible") for row in bad]
    system = next((unit.system for unit in used.values() if unit.system), units or "si")
    ignored = tuple(name for at, name in enumerate(frame) if at not in found)
    faults = pd.DataFrame(problems, columns=["source_row", "column", "value", "reason"]).astype(
        {"source_row": int}
    )
    return Table(pd.DataFrame(records), faults, system, headers, used, ignored, path)
