"""An inventory to fill in."""

from collections.abc import Sequence

import pandas as pd

from .columns import Column
from .example import example_rows
from .inventory import INVENTORY_COLUMNS
from .pier_columns import PIER_COLUMNS

_COLUMNS = {column.name: column for column in INVENTORY_COLUMNS}
_NAMES = ("bridge_id", "pier_id", "kind")
_FOR_A_MARGIN = ("foundation_depth", "degradation", "contraction_scour", "rock_depth", "discharge")
_FOR_AN_ABUTMENT = (
    *("abutment_shape", "embankment_length", "floodplain_width"),
    *("approach_depth", "approach_unit_discharge", "opening_unit_discharge"),
)
_USUAL = (*_NAMES, *(column.name for column in PIER_COLUMNS), *_FOR_A_MARGIN, *_FOR_AN_ABUTMENT)
USUAL_COLUMNS = tuple(_COLUMNS[name] for name in dict.fromkeys(_USUAL))
ALL_COLUMNS = tuple(dict.fromkeys((*USUAL_COLUMNS, *INVENTORY_COLUMNS)))


def template(system: str, columns: Sequence[Column] = USUAL_COLUMNS) -> pd.DataFrame:
    """The columns of an inventory in "us" or "si" units, with a pier and two abutments to show how."""
    rows = example_rows(system)
    return pd.DataFrame({column.header(system): [row.get(column.name) for row in rows] for column in columns})
