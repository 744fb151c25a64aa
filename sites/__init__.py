"""The pier inventory: columns, units, gaps, and a reader for each outside format."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .bundled import field_records, knik_river, lab_records
    from .errors import InputError
    from .inventory import Inventory, read_inventory, read_measurements

__all__ = [
    "InputError",
    "Inventory",
    "field_records",
    "knik_river",
    "lab_records",
    "read_inventory",
    "read_measurements",
]
_HOMES = {"InputError": "errors"} | dict.fromkeys(("field_records", "knik_river", "lab_records"), "bundled")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `scourcast --help` does not wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES.get(name, 'inventory')}", __name__), name)
