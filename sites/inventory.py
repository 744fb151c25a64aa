"""The columns of a pier inventory, and reading one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from .bridge_columns import BRIDGE_COLUMNS
from .columns import Column
from .example import without_example
from .missing_codes import blank_unlikely_codes, codes_for
from .other_headers import OTHER_HEADERS
from .pier_columns import PIER_COLUMNS
from .reading.headers import key
from .risk_columns import RISK_COLUMNS
from .tables import Source, Table, read_batches, read_table

Inventory = Table

USGS_SHEET = "Field Data"  # the USGS workbook's other table holds flume tests, which are not bridges


# "Date", "Station" and "Kind" head columns in many tables that mean something else by them.
INVENTORY_COLUMNS = tuple(
    replace(
        column,
        others=OTHER_HEADERS.get(column.name, ()),
        codes=codes_for(column),
        lenient=column in BRIDGE_COLUMNS,
    )
    for column in (*PIER_COLUMNS, *RISK_COLUMNS, *BRIDGE_COLUMNS)
)
_WITHOUT_FLOWS = tuple(
    replace(column, required=False) if column.name in ("velocity", "depth") else column
    for column in INVENTORY_COLUMNS
)
MEASUREMENT_COLUMNS = (
    *INVENTORY_COLUMNS,
    Column("scour_accuracy", "length", "accuracy of the measured scour", ("accuracy of ys",), high=100),
    Column("source", help="the laboratory or study", fallbacks=("laboratory", "lab", "study")),
)


def _with_approach_depth(table: Table) -> Table:
    """A lone "Approach depth" is a pier's depth. At an abutment it is not the depth at the toe."""
    header, records = table.headers.get("depth", ""), table.records
    if "kind" not in records or "approach_depth" in records or not key(header).startswith("approachdepth"):
        return table
    depth, abutment = records["depth"], records["kind"] == "abutment"
    return replace(
        table,
        records=records.assign(depth=depth.mask(abutment), approach_depth=depth.where(abutment)),
        headers={**table.headers, "approach_depth": header},
        units={**table.units, "approach_depth": table.units["depth"]},
    )


def _with_short_rows(table: Table) -> Table:
    """A row that may have lost or gained a cell is read as it stands, but has a fault: it clears nothing."""
    if not table.short_rows:
        return table
    reason = (
        "the row has {} cells, unlike the header, so its figures may be under the wrong headers. "
        "If they are right, save the file from a spreadsheet, which writes the empty cells"
    )
    rows = [(row, "(end of row)", "", reason.format(size)) for row, size in table.short_rows.items()]
    doubts = pd.DataFrame(rows, columns=table.problems.columns).astype(table.problems.dtypes)
    problems = pd.concat([table.problems, doubts]).sort_values("source_row", kind="stable", ignore_index=True)
    return replace(table, problems=problems)


def _may_be_assessed(table: Table, flows: bool) -> bool:
    """A table that has only piers needs their columns, even if it has a `kind`."""
    records = table.records
    sized = "width" in records or "width_normal" in records
    complete = sized and (not flows or ("velocity" in records and "depth" in records))
    return complete or ("kind" in records and bool((records["kind"] == "abutment").any()))


def read_inventory(
    source: Source,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
    *,
    flows: bool = True,
) -> Inventory:
    """Read piers from a CSV, Excel or Parquet file, or a DataFrame, into SI.

    `units` ("us" or "si") serves the headers that name none, and `rename` maps other headers to ours.
    With `flows=False`, the table needs no velocity or depth.
    """
    (inventory,) = read_inventory_batches(source, None, units, sheet, rename, flows=flows)
    return inventory


def read_inventory_batches(
    source: Source,
    rows: int | None,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
    *,
    flows: bool = True,
) -> Iterator[Inventory]:
    """Read a Parquet inventory of any size, `rows` at a time. Any other source comes whole."""
    columns = INVENTORY_COLUMNS if flows else _WITHOUT_FLOWS
    read = partial(
        read_batches, source, units=units, sheet=sheet, rename=rename or {}, usual_sheet=USGS_SHEET
    )
    for batch in read(columns, rows):
        if rows is None and not _may_be_assessed(batch, flows):
            strict = [replace(column, unless="") for column in columns]
            next(read(strict, None))  # stops, and says which column is absent
        batch = without_example(_with_short_rows(batch))
        blank_unlikely_codes(batch)
        yield _with_approach_depth(batch)


def read_measurements(
    source: Source,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
) -> Inventory:
    """Read an inventory with the columns that say how, how well and by whom its scour was measured."""
    return _with_short_rows(read_table(source, MEASUREMENT_COLUMNS, units=units, sheet=sheet, rename=rename))
