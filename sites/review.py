"""How an inventory was understood, before anything is assessed."""

from typing import Any

from .gaps import ASSUMABLE, prepare
from .inventory import INVENTORY_COLUMNS, Inventory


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


def review(inventory: Inventory, method: str = "field") -> dict[str, Any]:
    """Each column's reading, the rows that `assess` would reject, and the rows where it would assume each input."""
    prepared = prepare(inventory, method)
    rows = prepared.records["source_row"].to_numpy()
    assumed = {name: rows[prepared.assumed >> bit & 1 == 1] for bit, name in enumerate(ASSUMABLE)}
    return {
        "unit_system": inventory.unit_system,
        "rows": len(inventory.records),
        "usable_rows": len(rows),
        "rejected_rows": len(inventory.records) - len(rows),
        "piers": int(prepared.pier.max(initial=-1)) + 1,
        "bridges": int(prepared.bridge.max(initial=-1)) + 1,
        "columns": [_column(inventory, name) for name in inventory.headers],
        "ignored": list(inventory.ignored),
        "absent": [column.name for column in INVENTORY_COLUMNS if column.name not in inventory.headers],
        "rejected": prepared.rejected.to_dict("records"),
        "assumed": {name: rows for name, rows in assumed.items() if len(rows)},
    }
