"""SI figures as users see them. Every table, chart and page converts units here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .units import Unit, display_unit, round_si

_DECIMALS = 3
_UNITLESS = ("number", "money")


@dataclass(frozen=True)
class Display:
    """A `dimension` is a key of `units.UNITS`, "money", or None for text, flags and counts.

    >>> Display("us").header("margin", "length"), Display("us").value(0.3048, "length")
    ('margin_ft', 1.0)
    """

    system: str

    def unit(self, dimension: str | None = "length") -> Unit:
        return display_unit("number" if dimension in (None, *_UNITLESS) else str(dimension), self.system)

    def label(self, dimension: str | None = "length") -> str:
        return self.unit(dimension).label

    def value(self, si: Any, dimension: str | None = "length") -> Any:
        return si if dimension is None else si / self.unit(dimension).factor

    def header(self, name: str, dimension: str | None) -> str:
        return f"{name}_{self.unit(dimension).suffix}".rstrip("_")

    def rounded(self, si: Any, dimension: str | None) -> Any:
        """As a table holds it."""
        if dimension is None:
            return si
        return round_si(si) if dimension in _UNITLESS else np.round(self.value(si, dimension), _DECIMALS)

    def columns(self, table: Mapping[str, tuple[Any, str | None]]) -> dict[str, Any]:
        """Headers and figures, from each column's name, SI values and dimension."""
        return {
            self.header(name, dimension): self.rounded(si, dimension)
            for name, (si, dimension) in table.items()
        }
