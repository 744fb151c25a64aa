"""The USGS pier-scour measurements that ship with the package (credit: data/README.md)."""

from dataclasses import replace
from pathlib import Path

from .inventory import Inventory, read_measurements
from .notes import gathering

FIELD_FILE = Path(__file__).with_name("data") / "field.csv"
LAB_FILE = FIELD_FILE.with_name("lab.csv")
KNIK_BRIDGES = {"B001": "Knik River, Old Glenn Hwy", "B002": "Knik River, S.R. 1"}


def field_records() -> Inventory:
    """Scour measured at bridges."""
    with gathering():  # 22 records have no usable date
        return read_measurements(FIELD_FILE)


def lab_records() -> Inventory:
    """Scour measured in flumes. `source` names the laboratory."""
    return read_measurements(LAB_FILE)


def knik_river() -> Inventory:
    """The 20 records of eight piers on the Knik River, Alaska, measured in 1965 and 1966."""
    field = field_records()
    records = field.records[field.records["bridge_id"].isin(KNIK_BRIDGES)]
    records = records.assign(bridge_id=records["bridge_id"].map(KNIK_BRIDGES)).reset_index(drop=True)
    problems = field.problems[field.problems["source_row"].isin(records["source_row"])]
    return replace(field, records=records, problems=problems, ignored=(), source=Path("Knik River example"))
