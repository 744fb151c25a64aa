"""Writing an inventory for someone to go on filling in."""

from pathlib import Path

import pandas as pd

from ..engine.results.files import Inputs, output_file
from ..engine.results.spreadsheets import write_csv
from ..sites.errors import UsageError
from ..sites.inventory import INVENTORY_COLUMNS
from ..sites.units import SYSTEMS

_LAST_ROW = 2**20 - 1
_COLUMNS = {column.header(system): column for column in INVENTORY_COLUMNS for system in SYSTEMS}


def _write_workbook(piers: pd.DataFrame, path: Path) -> None:
    """Each cell shows what its column means. Choices are lists, and ids are formatted as text to keep 007."""
    from xlsxwriter import Workbook

    with Workbook(path, {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}) as book:
        sheet = book.add_worksheet("Piers")
        text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True, "bottom": 1})
        sheet.freeze_panes(1, 2)
        for at, (header, values) in enumerate(piers.items()):
            column = _COLUMNS.get(header)
            cells = values.astype(object).where(values.notna(), None).tolist()
            width = min(40, 2 + max(len(str(cell)) for cell in [header, *cells]))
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


def write_inventory(piers: pd.DataFrame, path: Path, inputs: Inputs = ()) -> None:
    """Write a .csv or .xlsx file, whole or not at all."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise UsageError(f"{path}: the name must end in .csv or .xlsx.")
    with output_file(path, inputs) as draft:
        (write_csv if path.suffix.lower() == ".csv" else _write_workbook)(piers, draft)
