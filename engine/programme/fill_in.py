"""The inventory that `screen` hands on to `assess`: a row for each pier and abutment of the leading bridges."""

import numpy as np
import pandas as pd

from ...sites.bridge_columns import ABUTMENT, KINDS, PIER
from ...sites.inventory import INVENTORY_COLUMNS
from ...sites.nbi import qualified_numbers
from ...sites.template import USUAL_COLUMNS

TOP_BRIDGES = 25
MOST_PIERS = 100  # rows for one bridge
# What the plans give comes first: a pier needs only its width for `assess --estimate-flow`.
_FIRST = ("bridge_id", "pier_id", "kind", "width", "drainage_area", "foundation_depth")
_LAST = ("abutment_shape", "embankment_length", "year_built", "latitude", "longitude")


def pier_table(bridges: pd.DataFrame, top: int = TOP_BRIDGES, system: str = "us") -> pd.DataFrame:
    """For the `top` open rows of bridges.csv that are not culverts. An unknown number of piers counts as one."""
    chosen = bridges[~bridges["culvert"] & ~bridges["closed"] & (bridges["scour_code"] != "0")].head(top)
    names = qualified_numbers(chosen) if bridges["state"].nunique() > 1 else chosen["structure_number"]
    piers = chosen["piers"].fillna(1).clip(upper=MOST_PIERS).astype(int)
    rows = chosen.assign(bridge_id=names, piers=piers).loc[chosen.index.repeat(piers + 2)]
    place = rows.groupby(level=0).cumcount().to_numpy()
    first, last = place == 0, place > rows["piers"].to_numpy()
    rows = rows.reset_index(drop=True).assign(
        pier_id=np.select([first, last], ["A1", "A2"], place.astype(str)),
        kind=np.where(first | last, KINDS[ABUTMENT], KINDS[PIER]),
    )
    filled = ("bridge_id", "pier_id", "kind", "year_built", "latitude", "longitude")
    columns = {column.name: column for column in INVENTORY_COLUMNS}
    order = dict.fromkeys(
        [*_FIRST, *(column.name for column in USUAL_COLUMNS if column.name not in _LAST), *_LAST]
    )
    return pd.DataFrame(
        {columns[name].header(system): rows[name] if name in filled else np.nan for name in order}
    )
