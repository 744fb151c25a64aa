"""Figures such as 999 and -9999, which databases write for a blank."""

import numpy as np

from .columns import Column
from .notes import note
from .reading.grid import listed
from .tables import Table

NINES = (999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999)
_RELIEF = 60  # m: the most that two elevations at one foundation are taken to differ
_CONTRACTION = 1.5  # the most that an opening is taken to exceed the channel upstream


def codes_for(column: Column) -> tuple[float, ...]:
    """The codes that are no likely value of a column. 999 may well be a flow, an elevation or a river's width."""
    if not column.numeric:
        return ()
    large = column.dimension in ("discharge", "area") or (column.dimension == "length" and column.high > 5000)
    return (*(-code for code in NINES), *(() if large else NINES))


def blank_unlikely_codes(table: Table) -> None:
    """Where 999 may be real, the row's other figures must bear it out, as it could clear a foundation."""
    records = table.records
    elevations = [name for name in table.units if name.endswith("_elevation")]
    coded = {
        name: np.isin((records[name].to_numpy() / table.units[name].factor).round(2), NINES)
        for name in (*elevations, "opening_width")
        if name in records
    }
    for name, rows in coded.items():
        if not rows.any():
            continue
        if name in elevations:
            near = [
                ((records[name] - records[other]).abs() < _RELIEF) & ~coded[other] for other in elevations
            ]
        else:
            near = [records[name] < _CONTRACTION * records.get("channel_width", np.nan)]
        if (unlikely := rows & ~np.any(near, axis=0)).any():
            records.loc[unlikely, name] = np.nan
            note(
                f"Column {table.headers[name]!r}, row {listed(records['source_row'].to_numpy()[unlikely])}: "
                "taken as blank, since a run of nines far from the row's other figures marks a missing value."
            )
