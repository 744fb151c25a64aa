"""How an inventory was understood, before anything is assessed."""

from typing import Any

import numpy as np

from .gaps import ASSUMABLE, fill_gaps, was_assumed, with_neighbours
from .grouping import bridge_numbers, pier_numbers
from .inventory import INVENTORY_COLUMNS, Inventory
from .methods import method_named
from .rejection import is_choice, reject_invalid_rows
from .strays import strays

_INFORMATIVE = {column.name for column in INVENTORY_COLUMNS if column.informative}


def _column(inventory: Inventory, name: str) -> dict[str, Any]:
    """The range is in the column's own unit, where a wrong unit or a slipped decimal point stands out."""
    given = inventory.records[name].dropna()
    unit = inventory.units.get(name)
    low, high = (
        (float(f"{end / unit.factor:.5g}") for end in given.agg(["min", "max"])) if unit else (None, None)
    )
    return {
        "header": inventory.headers[name],
        "name": name,
        "unit": unit.label if unit else "",
        "values": len(given),
        "min": low,
        "max": high,
        "examples": [] if unit else given.unique()[:4].tolist(),
    }


def review(inventory: Inventory, method: str = "field", *, flows: bool = True) -> dict[str, Any]:
    """Each column's reading, the faults that `assess` would find, and the rows where it would assume each input."""
    usable, faults, records = reject_invalid_rows(inventory, method, flows=flows)
    strays(records, bridge_numbers(records))  # for its notes
    if method_named(method).needs_whole_file:
        records = with_neighbours(records, usable)
    records = records[usable].reset_index(drop=True)
    rows, bridge = records["source_row"].to_numpy(), bridge_numbers(records)
    place, abutment = pier_numbers(records, bridge), is_choice(records, "kind", "abutment")
    filled = fill_gaps(records, bridge, method)[1]
    assumed = {name: rows[was_assumed(filled, name) & ~abutment] for name in ASSUMABLE}
    return {
        "unit_system": inventory.unit_system,
        "rows": len(inventory.records),
        "usable_rows": len(rows),
        "rejected_rows": faults["source_row"].nunique(),
        "rows_left_out": len(inventory.records) - len(rows),
        "piers": len(np.unique(place[~abutment])),
        "abutments": len(np.unique(place[abutment])),
        "bridges": len(np.unique(bridge)),
        "columns": [_column(inventory, name) for name in inventory.headers],
        "ignored": list(inventory.ignored),
        "suspect": {header: name for header, name in inventory.suspect.items() if name not in _INFORMATIVE},
        "absent": [column.name for column in INVENTORY_COLUMNS if column.name not in inventory.headers],
        "rejected": faults.to_dict("records"),
        "assumed": {name: rows for name, rows in assumed.items() if len(rows)},
    }
