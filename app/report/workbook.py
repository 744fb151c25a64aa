"""Tables as an Excel workbook, in which text is never a formula.

XlsxWriter lays out the workbook and its headers. It would take half a minute over the cells of 100,000 piers,
so Arrow spells those, a column at a time, as ECMA-376 inline strings, numbers and booleans.
"""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

MAX_ROWS = 2**20 - 1  # Excel's limits
MAX_LETTERS = 32_767
_BATCH = 20_000
_ESCAPES = [
    ("&", "&amp;"),
    ("<", "&lt;"),
    (">", "&gt;"),
    ("_(x[0-9A-Fa-f]{4})", r"_x005F_\1"),  # Excel reads _x0041_ as a character code
    (r"[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]", " "),  # XML cannot hold these
]


def _joined(*parts: object) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _cells(values: pa.Array, column: int, rows: pa.Array) -> pa.Array:
    start = f'<c r="{xl_col_to_name(column)}'
    if pa.types.is_boolean(values.type):
        cells = _joined(start, rows, '" t="b"><v>', pc.if_else(values, "1", "0"), "</v></c>")
    elif pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
        figures = pc.if_else(pc.is_finite(values), values, None).cast(pa.string())
        cells = _joined(start, rows, '"><v>', figures, "</v></c>")
    else:
        texts = values.cast(pa.string()).dictionary_encode()
        words = pc.utf8_slice_codeunits(texts.dictionary, 0, MAX_LETTERS)
        for pattern, replacement in _ESCAPES:
            words = pc.replace_substring_regex(words, pattern, replacement)
        words = pc.if_else(pc.equal(words, ""), None, words).take(texts.indices)
        cells = _joined(start, rows, '" t="inlineStr"><is><t xml:space="preserve">', words, "</t></is></c>")
    return cells.fill_null("")


def _rows(table: pd.DataFrame) -> Iterator[pa.Buffer]:
    for first in range(0, len(table), _BATCH):
        batch = table.iloc[first : first + _BATCH]
        rows = pa.arange(first + 2, first + 2 + len(batch)).cast(pa.string())
        columns = pa.Table.from_pandas(batch, preserve_index=False).columns
        cells = [_cells(values.combine_chunks(), at, rows) for at, values in enumerate(columns)]
        lines = _joined('<row r="', rows, '">', *cells, "</row>")
        yield pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _layout(tables: Mapping[str, pd.DataFrame], about: Mapping[str, str]) -> io.BytesIO:
    layout = io.BytesIO()
    with Workbook(layout, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True, "bottom": 1, "bg_color": "#E8F2F8"})
        wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            for at, (header, values) in enumerate(table.head(100).items()):
                sheet.write_string(0, at, header, bold)
                longest = max((len(value) for value in values if isinstance(value, str)), default=0)
                sheet.set_column(at, at, min(50, max(len(header) + 4, longest + 1)))
        sheet = book.add_worksheet("About")
        sheet.set_column(0, 0, 28)
        sheet.set_column(1, 1, 100)
        for row, texts in enumerate(about.items()):
            for column, words in enumerate(texts):
                sheet.write_string(row, column, words, wrapped)
    return layout


def write_workbook(tables: Mapping[str, pd.DataFrame], about: Mapping[str, str], path: Path) -> None:
    """A sheet for each table, and a last one of notes."""
    for name, table in tables.items():
        if len(table) > MAX_ROWS:
            cut = f"Excel holds only the first {MAX_ROWS:,} of the {len(table):,} rows of the sheet {name}."
            about = {f"{name} is cut short": cut, **about}
            warnings.warn(cut, stacklevel=2)
    tables = {name: table.head(MAX_ROWS) for name, table in tables.items()}
    sheets = {f"xl/worksheets/sheet{number}.xml": table for number, table in enumerate(tables.values(), 1)}
    with ZipFile(_layout(tables, about)) as layout, ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in layout.namelist():
            if (table := sheets.get(name)) is None:
                book.writestr(name, layout.read(name))
                continue
            head, end, tail = layout.read(name).decode().partition("</sheetData>")
            extent = f'<dimension ref="A1:{xl_rowcol_to_cell(len(table), table.shape[1] - 1)}"/>'
            with book.open(name, "w", force_zip64=table.size > 20_000_000) as sheet:  # XML may pass 2 GB
                sheet.write(re.sub("<dimension [^>]*>", extent, head, count=1).encode())
                for rows in _rows(table):
                    sheet.write(rows)
                sheet.write((end + tail).encode())
