"""Ways of writing `bridge_id` that turn one bridge into several."""

import warnings

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .reading.grid import listed


def note_split_bridges(records: pd.DataFrame) -> None:
    """A bridge's rows share their floods and sediment, so a row that strays from its bridge changes results."""
    if "bridge_id" not in records:
        return
    names = pc.unique(pa.array(records["bridge_id"])).drop_null()
    blank = records["bridge_id"].isna()
    if "pier_id" in records and len(names) and (strays := blank & records["pier_id"].notna()).any():
        rows = listed(records["source_row"][strays].to_numpy())
        warnings.warn(
            f"A pier with no bridge_id counts as a bridge of its own: row {rows}. "
            "If it belongs to the bridge above, fill that name down.",
            stacklevel=1,
        )
    folded = pc.replace_substring(pc.utf8_lower(names), " ", "")
    if not folded.equals(names) and len(pc.unique(folded)) < len(names):
        keys = folded.to_pandas()
        first, second, *_ = names.filter(pc.equal(folded, keys[keys.duplicated()].iloc[0])).to_pylist()
        warnings.warn(
            f"Names that differ only in case or spaces count as different bridges, such as {first!r} and {second!r}. "
            "If they are one, spell them alike.",
            stacklevel=1,
        )
