"""The gauge table, which ties each bridge to one or more gauges."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..columns import Column
from ..errors import InputError
from ..inventory import INVENTORY_COLUMNS
from ..risk_columns import elevation_column, flow_column
from ..tables import Source, read_table
from ..unknowns import stated_unknown
from .names import gauge_name
from .tables import name_of

AREA_RATIOS = (0.001, 1000.0)
_SCALING = re.compile(r"(?i)(?<![a-z])(ratio|factor|scale|multiplier|dar|gau?ge.*area|area.*gau?ge)(?![a-z])")
_CLOSING = {
    "close_stage": re.compile(r"(?i)(?=.*(clos|trigger))(?=.*(stage|level|height))"),
    "close_discharge": re.compile(r"(?i)(?=.*(clos|trigger))(?=.*(flow|discharge))"),
}
_BRIDGE = next(column for column in INVENTORY_COLUMNS if column.name == "bridge_id")
GAUGE_COLUMNS = (
    Column("bridge_id", aliases=_BRIDGE.aliases, fallbacks=_BRIDGE.fallbacks, required=True),
    Column(
        "gauge",
        help="a USGS number, a NOAA id, or NWM- and a reach's number",
        aliases=("gage", "gauge id", "gage id"),
        fallbacks=("usgs gauge", "usgs gage", "monitoring_location_id", "site_no", "station", "lid"),
        required=True,
    ),
    Column(
        "area_ratio",
        "number",
        "the bridge's drainage area over the gauge's",
        ("drainage area ratio", "ratio"),
        low=AREA_RATIOS[0],
        high=AREA_RATIOS[1],
    ),
    flow_column(
        "close_discharge",
        "the agency's own trigger, as discharge at the bridge",
        "closing discharge",
        "trigger discharge",
    ),
    elevation_column(
        "close_stage", "the agency's own trigger, as the gauge's stage", "closing stage", "trigger stage"
    ),
    elevation_column(
        "gauge_datum", "the water's elevation at the bridge when the gauge reads 0", "gage datum"
    ),
)


@dataclass(frozen=True)
class GaugeTable:
    """`links` has every one of GAUGE_COLUMNS, in SI, and a `fault`: why its row cannot be trusted, or ""."""

    links: pd.DataFrame
    problems: list[str]  # rows that name no bridge

    @property
    def gauges(self) -> list[str]:
        return [name for name in self.links["gauge"].unique() if name]


def read_gauge_table(source: Source, units: str | None = None) -> GaugeTable:
    """A bad row stays, with its fault, so that one typing error cannot stop the watch on other bridges."""
    table = read_table(source, GAUGE_COLUMNS, units=units)
    for header in table.ignored:
        like = (name for name, words in {"area_ratio": _SCALING, **_CLOSING}.items() if words.search(header))
        column = next(like, "")
        if not column and (table.suspect.get(header) == "area_ratio" or "clos" in header.lower()):
            column = table.suspect.get(header, "")
        if column and column not in table.records:
            raise InputError(
                f"{name_of(table)}: column {header!r} looks like {column}, which moves a trigger. "
                "Give it that name, or delete it."
            )
    links = table.records.reindex(columns=["source_row", *(column.name for column in GAUGE_COLUMNS)])
    faults = {
        row: f"row {row} of the gauge table: {reason} ({value!r})"
        for row, _, value, reason in table.problems[::-1].itertuples(index=False)
    }
    for _, unknown in stated_unknown(source, table, ["area_ratio"]).items():
        faults |= {
            row: f"row {row} of the gauge table: area_ratio is not known"
            for row in links["source_row"][unknown]
        }
    links["fault"] = np.array([faults.get(row, "") for row in links["source_row"]], object)
    links["gauge"] = np.array([gauge_name(name) for name in links["gauge"].fillna("")], object)
    links["area_ratio"] = links["area_ratio"].fillna(1.0)
    nameless = links["bridge_id"].isna()
    problems = [f"Row {row} of the gauge table names no bridge." for row in links["source_row"][nameless]]
    return GaugeTable(links[~nameless].reset_index(drop=True), problems)
