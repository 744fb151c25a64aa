"""An inventory to fill in."""

from collections.abc import Sequence

import pandas as pd

from .columns import Column
from .inventory import INVENTORY_COLUMNS, PIER_COLUMNS

_FOR_A_MARGIN = ("foundation_depth", "degradation", "contraction_scour", "rock_depth", "discharge")
USUAL_COLUMNS = (*PIER_COLUMNS, *(column for column in INVENTORY_COLUMNS if column.name in _FOR_A_MARGIN))
_NAMES = {"bridge_id": "Example (replace this row)", "pier_id": "1", "nose": "round", "pier_type": "single"}
_FIGURES = {"attack_angle": 0, "return_period": 100, "d50": 1.8}
_EXAMPLE: dict[str, dict[str, float]] = {
    "us": {"width": 5, "length": 30, "velocity": 6, "depth": 10},
    "si": {"width": 1.5, "length": 9, "velocity": 1.8, "depth": 3},
}


def template(system: str, columns: Sequence[Column] = USUAL_COLUMNS) -> pd.DataFrame:
    """The columns of an inventory in "us" or "si" units, and one illustrative row."""
    row = _NAMES | _FIGURES | _EXAMPLE[system]
    return pd.DataFrame({column.header(system): [row.get(column.name)] for column in columns})
