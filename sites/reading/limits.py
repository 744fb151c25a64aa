"""The largest inputs that are read. Each is well above real use."""

from ..errors import InputError

MB = 2**20
TEXT_BYTES = 2048 * MB
WORKBOOK_BYTES = 1024 * MB  # unpacked
COMPRESSION = 100  # real workbooks pack about tenfold
WORKBOOK_CELLS = 50_000_000
ROWS = 10_000_000  # held in memory: a Parquet file read in batches may have any number
COLUMNS = 2_000
ROW_BYTES = MB
TITLE_ROWS = 100  # above the header, comments and empty rows aside


def check_limit(count: int, limit: int, what: str, advice: str = "Split it into smaller files.") -> None:
    if count > limit:
        raise InputError(f"it has more than the limit of {limit:,} {what}. {advice}")


def check_rows(count: int) -> None:
    check_limit(count, ROWS, "rows", "Split it, or stream it from Parquet with --format zarr.")


def check_columns(count: int) -> None:
    check_limit(count, COLUMNS, "columns", "Delete those that are not needed.")
