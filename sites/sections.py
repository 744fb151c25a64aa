"""Reading cross-sections of the channel at bridges, surveyed once or many times."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .columns import Column
from .conditions import Flags, Floats
from .errors import InputError
from .grouping import Groups
from .inventory import INVENTORY_COLUMNS
from .missing_codes import codes_for
from .notes import note
from .reading.dates import parse_dates
from .reading.grid import listed
from .tables import Source, Table, read_table

_RELIEF = 200  # m: a point further than this from its bridge's median elevation is a slip
# A survey that took several days lists them, and the first stands for it.
_LATER_DATES = r"(\s+(and|&|to)\s+|;).*|(?<=\d{4}),\s*\d+[/-].*"
_BRIDGE = next(column for column in INVENTORY_COLUMNS if column.name == "bridge_id")
_POINT = (
    Column(
        "station",
        "length",
        "position across the channel",
        fallbacks=("distance", "offset", "sta"),
        fixed={"(distance|station)[ _]ift": "ft"},  # the USGS writes iFT for the international foot
        low=-1e6,
        high=1e6,
    ),
    Column(
        "elevation",
        "length",
        "elevation of the ground",
        ("bed elevation", "ground elevation", "streambed elevation"),
        ("elev",),
        fixed={"elevation[ _]ift": "ft"},
        low=-500,
        high=6000,
    ),
)
SECTION_COLUMNS = (
    replace(_BRIDGE, aliases=(*_BRIDGE.aliases, "bridge structure number"), joined={}, required=True),
    *(replace(column, required=True, exact=True, codes=codes_for(column)) for column in _POINT),
    Column("date", help="date or year of the survey", aliases=("survey date",), fallbacks=("year",)),
    Column("side", help="face of the bridge, such as upstream", aliases=("side of bridge", "face")),
)


def _folded(names: pd.Series) -> pd.Series:
    return names.str.replace(r"\s", "", regex=True).str.upper()


def _as_in_nbi(names: pd.Series) -> pd.Series:
    return names.str.replace(".", "").str.lstrip("0")


@dataclass(frozen=True)
class Sections:
    """Ground lines in m: one for each bridge, date and side, in that order, with its points in order of station."""

    names: NDArray[np.object_]  # of the bridges, as first written
    bridge: Groups  # each line's place in `names`
    date: NDArray[np.datetime64]  # NaT where a bridge's one survey has none
    side: NDArray[np.object_]  # in lower case; "" where not given
    starts: Groups  # line i has the points from starts[i] up to starts[i + 1]
    station: Floats
    elevation: Floats
    unit_system: str

    def points(self, line: int) -> tuple[Floats, Floats]:
        """The stations and elevations of one line."""
        span = slice(self.starts[line], self.starts[line + 1])
        return self.station[span], self.elevation[span]

    def lines(self, bridge: int) -> range:
        return range(*np.searchsorted(self.bridge, [bridge, bridge + 1]))

    def find(self, bridge_ids: Iterable[str]) -> Groups:
        """Each id's place in `names`, or -1. Case and spaces never count; dots and leading zeros only break a tie."""
        which, ids = pd.factorize(pd.Series(bridge_ids, dtype="str").fillna(""))
        wanted, names = _folded(pd.Series(ids)), _folded(pd.Series(self.names, dtype="str"))
        found = pd.Index(names).get_indexer(wanted)
        spare = _as_in_nbi(names[~names.isin(wanted)]).drop_duplicates(keep=False)
        loose = np.append(spare.index, -1)[pd.Index(spare).get_indexer(_as_in_nbi(wanted))]
        return np.where((found < 0) & (wanted != ""), loose, found).astype(np.int64)[which]


def _refuse(table: Table, rows: Flags | pd.Series, name: str, reason: str) -> None:
    if rows.any():
        row = table.records["source_row"][rows].iloc[0]
        raise InputError(f"row {row}, column {table.headers[name]!r}: {reason}.")


def _dates(table: Table) -> NDArray[np.datetime64]:
    """A bare year counts as its middle."""
    records = table.records
    if "date" not in records:
        return np.full(len(records), np.datetime64("NaT", "D"))
    which, written = pd.factorize(records["date"].fillna(""))
    first = pd.Series(written, dtype=object).str.replace(_LATER_DATES, "", regex=True)
    cells = first.str.replace(r"^(\d{4})$", r"\1-07-01", regex=True)
    rows = records["source_row"].to_numpy()[np.unique(which, return_index=True)[1]]
    parsed = parse_dates(cells.set_axis(rows), table.headers["date"])
    for faulty, reason in parsed.faults:
        _refuse(table, faulty[which], "date", f"{written[faulty.argmax()]!r} {reason}")
    return pd.DatetimeIndex(parsed.values).tz_localize(None).to_numpy().astype("datetime64[D]")[which]


def _points(table: Table) -> pd.DataFrame:
    """The usable rows, with each one's bridge as a number."""
    for row, column, value, reason in table.problems.head(1).itertuples(index=False):
        raise InputError(f"row {row}, column {column!r}, value {value!r}: {reason}.")
    points = table.records.assign(date=_dates(table))
    whole = points[["station", "elevation"]].notna().all(axis=1)
    _refuse(
        table, whole & points["bridge_id"].isna(), "bridge_id", "it is blank. Name the bridge on every row"
    )
    if not whole.any():
        raise InputError("no row has both a station and an elevation.")
    bridges = points.groupby(bridge := _folded(points["bridge_id"]))
    undated = whole & points["date"].isna() & (bridges["date"].transform("count") > 0)
    _refuse(table, undated, "date", "it is blank, though other rows of the bridge are dated. Date every row")
    stray = (points["elevation"] - bridges["elevation"].transform("median")).abs() > _RELIEF
    _refuse(table, stray, "elevation", "it is far from the bridge's other elevations. Check it and its datum")
    if not whole.all():
        rows = listed(points["source_row"][~whole].to_numpy())
        note(f"Points with no station or no elevation are left out: row {rows}.")
    side = points["side"].fillna("").str.lower() if "side" in points else ""
    return points.assign(side=side)[whole].assign(bridge=pd.factorize(bridge[whole])[0])


def read_sections(
    source: Source,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
) -> Sections:
    """Read a row for each surveyed point. A bad cell stops the run, since it might be the deepest point."""
    table = read_table(source, SECTION_COLUMNS, units=units, sheet=sheet, rename=rename)
    try:
        points = _points(table)
    except InputError as error:
        raise InputError(f"{table.source or 'Sections'}: {error}") from None
    line = points.groupby(["bridge", "date", "side"], dropna=False).ngroup().to_numpy()
    order = np.lexsort((points["station"], line))
    starts = np.r_[0, np.cumsum(np.bincount(line))]
    lines = points.iloc[order[starts[:-1]]]
    return Sections(
        names=points.drop_duplicates("bridge")["bridge_id"].to_numpy(object),
        bridge=lines["bridge"].to_numpy(np.int64),
        date=lines["date"].to_numpy().astype("datetime64[D]"),
        side=lines["side"].to_numpy(object),
        starts=starts,
        station=points["station"].to_numpy()[order],
        elevation=points["elevation"].to_numpy()[order],
        unit_system=table.unit_system,
    )
