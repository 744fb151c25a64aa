"""Writing an inventory or a survey for someone to go on filling in."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ..engine.results.files import Inputs, output_file
from ..engine.results.spreadsheets import write_csv
from ..sites.columns import Column
from ..sites.errors import UsageError
from ..sites.inventory import INVENTORY_COLUMNS
from ..sites.units import SYSTEMS

_LAST_ROW = 2**20 - 1


def _fill(sheet: Any, table: pd.DataFrame, columns: Iterable[Column], text: Any, bold: Any) -> None:
    """Each cell shows what its column means. Choices are lists, and ids are formatted as text to keep 007."""
    known = {column.header(system): column for column in columns for system in SYSTEMS}
    sheet.freeze_panes(1, min(2, table.shape[1] - 1))
    for at, (header, values) in enumerate(table.items()):
        column = known.get(header)
        cells = values.astype(object).where(values.notna(), None).tolist()
        width = min(40, 2 + max(len(str(cell)) for cell in [header, *cells[:100]]))
        sheet.set_column(at, at, width, None if column and column.numeric else text)
        sheet.write_string(0, at, header, bold)
        for row, cell in enumerate(cells, 1):
            if cell is not None:
                (sheet.write_string if isinstance(cell, str) else sheet.write_number)(row, at, cell)
        if column:
            rule = (
                {"validate": "list", "source": list(column.choices)}
                if column.choices
                else {"validate": "any"}
            )
            sheet.data_validation(1, at, _LAST_ROW, at, {**rule, "input_message": column.help[:255]})


def write_sheets(
    sheets: Mapping[str, tuple[pd.DataFrame, Iterable[Column]]], path: Path, inputs: Inputs = ()
) -> None:
    """Write an .xlsx file with a sheet for each table and its columns, whole or not at all."""
    from xlsxwriter import Workbook

    if path.suffix.lower() != ".xlsx":
        raise UsageError(f"{path}: the name must end in .xlsx, since there are several sheets.")
    with output_file(path, inputs) as draft, Workbook(draft, {"in_memory": True}) as book:
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True, "bottom": 1})
        for name, (table, columns) in sheets.items():
            _fill(book.add_worksheet(name), table, columns, text, bold)


def write_inventory(piers: pd.DataFrame, path: Path, inputs: Inputs = ()) -> None:
    """Write a .csv or .xlsx file, whole or not at all."""
    if path.suffix.lower() == ".xlsx":
        write_sheets({"Piers": (piers, INVENTORY_COLUMNS)}, path, inputs)
    elif path.suffix.lower() == ".csv":
        with output_file(path, inputs) as draft:
            write_csv(piers, draft)
    else:
        raise UsageError(f"{path}: the name must end in .csv or .xlsx.")
