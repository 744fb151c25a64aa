"""Tables as an Excel workbook, in which text is never a formula."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa
from xlsxturbo import dfs_to_xlsx
from xlsxturbo.types import SheetOptions

from ..sites.notes import note

MAX_ROWS = 2**20 - 1  # Excel's limits
MAX_LETTERS = 32_767
_TABLE: SheetOptions = {
    "freeze_panes": True,
    "autofilter": True,
    "header_format": {"bold": True, "border_bottom": "thin", "bg_color": "#E8F2F8"},
}
_NOTES: SheetOptions = {
    "header": False,
    "column_widths": {0: 28, 1: 100},
    "column_formats": {"*": {"wrap_text": True, "align_vertical": "top"}},
}


def _storable(values: pd.Series) -> pd.Series:
    if values.dtype == "float32":  # by way of text, so that 0.1 does not become 0.10000000149
        return pa.array(values).cast(pa.string()).cast(pa.float64()).to_pandas()
    if pd.api.types.is_string_dtype(values.dropna()) and values.notna().any():
        return values.str.slice(stop=MAX_LETTERS)
    return values


def _width(header: str, values: pd.Series) -> int:
    longest = max((len(value) for value in values.head(100) if isinstance(value, str)), default=0)
    return min(50, max(len(header) + 4, longest + 1))


def write_workbook(tables: Mapping[str, pd.DataFrame], about: Mapping[str, str], path: Path) -> None:
    """A sheet for each table, and a last one of notes."""
    sheets: list[tuple[pd.DataFrame, str, SheetOptions]] = []
    for name, table in tables.items():
        if len(table) > MAX_ROWS:
            cut = f"Excel holds only the first {MAX_ROWS:,} of the {len(table):,} rows of the sheet {name}."
            about = {f"{name} is cut short": cut, **about}
            note(cut)
        columns = {
            header: _storable(values)
            for header, values in table.head(MAX_ROWS).reset_index(drop=True).items()
        }
        widths = {at: _width(*column) for at, column in enumerate(columns.items())}
        sheets.append((pd.DataFrame(columns), name, {**_TABLE, "column_widths": widths}))
    notes = pd.DataFrame(
        [(item, words[:MAX_LETTERS]) for item, words in about.items()], columns=["item", "note"]
    )
    dfs_to_xlsx([*sheets, (notes, "About", _NOTES)], path, constant_memory=True, compression_level=1)
