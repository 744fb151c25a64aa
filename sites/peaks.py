"""A gauge's annual peak discharges, from USGS's JSON, CSV, RDB or WATSTORE files or any table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .columns import Column
from .errors import InputError
from .gauges import usgs
from .gauges.answers import understood, whole
from .gauges.readings import json_file, measure
from .gauges.tables import DISCHARGE, SITE, as_times, first_problem, name_of, one_site, stop_at
from .reading.encoding import text_encoding
from .reading.limits import MB
from .reading.words import NO_VALUE
from .tables import Source, Table, read_table
from .units import FOOT, Unit

MOST_PEAKS = 1000
FIRST_MONTH = 10  # a water year starts in October of the year before


def _year(name: str, *aliases: str) -> Column:
    return Column(name, "number", aliases=aliases, required="year", low=1, high=9999)


PEAK_COLUMNS = (
    _year("water_year", "WY"),
    _year("year"),
    Column("date", aliases=("peak_dt", "peak date", "date of peak"), required="year"),
    Column("time", required="year"),  # the API's name for the date
    replace(
        DISCHARGE,
        aliases=(*DISCHARGE.aliases, "peak", "peak flow", "peak discharge", "annual peak", "peak streamflow"),
        fixed={"peak[ _]?va": "cfs"},
        required="peak",
        exact=True,
    ),
    replace(usgs.VALUE, required="peak"),
    *usgs.API_COLUMNS,
    Column("codes", aliases=("peak_cd", "qualification code", "qualification codes", "peak code", "code")),
    Column("year_last_pk"),  # unused, but USGS's own: it is no misspelling of `year`
    SITE,
)
_API_KEYS = ("monitoring_location_id", "parameter_code", "unit_of_measure", "value", "time", "water_year")
_CODES = r"(([1-9A-FHOR]|BM)*|[A-Z])(,(([1-9A-FHOR]|BM)*|[A-Z]))*"  # run together, or with commas

# A WATSTORE peak is a line of type 3 with fixed-width fields. Its station's number may stand anywhere in its own.
_WATSTORE_PEAK = re.compile(
    rb"(^|[\r\n\xbf])3(?= {0,7}\d{8})[\d ]{15}\d{4}[\d ]{4}"
)  # \xbf ends a byte-order mark
_WATSTORE_FIELDS = {"site_no": (1, 16), "peak_dt": (16, 24), "peak_va": (24, 31), "peak_cd": (31, 43)}
_WATSTORE_AREA = slice(48, 55)  # of the line of type H, in square miles
_WATSTORE_BYTES = 20 * MB


@dataclass(frozen=True)
class Peaks:
    """`records` has `source_row`, `year`, `discharge` (m3/s; NaN if only a stage is known) and USGS `codes`."""

    records: pd.DataFrame
    site: str | None
    unit: Unit  # of the file's discharges
    name: str  # of the source, for messages
    area: float | None = None  # that drains to the gauge, in m2, if the file says


def _is_watstore(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_WATSTORE_PEAK.search(file.read(2**16).replace(b"\0", b"")))


def _read_watstore(path: Path) -> tuple[Table, float | None]:
    """The peaks, and the drainage area."""
    if path.stat().st_size > _WATSTORE_BYTES:
        raise InputError(f"{path} is over the limit of {_WATSTORE_BYTES // MB} MB. Give one gauge a file.")
    lines = pd.Series(
        path.read_text(encoding=text_encoding(path), errors="replace").lstrip("\ufeff").splitlines()
    )
    miles = pd.to_numeric(lines[lines.str.startswith("H")].str[_WATSTORE_AREA], errors="coerce").max()
    lines = lines[lines.str.startswith("3")]
    fields = pd.DataFrame({name: lines.str.slice(*span) for name, span in _WATSTORE_FIELDS.items()})
    dates = fields["peak_dt"].str.pad(8, "right").str.replace(" ", "0")
    fields["peak_dt"] = dates.str[:4] + "-" + dates.str[4:6] + "-" + dates.str[6:]
    table = read_table(fields, PEAK_COLUMNS)
    line_of = pd.Series(lines.index + 1, table.records["source_row"])
    for frame in (table.records, table.problems):
        frame["source_row"] = frame["source_row"].map(line_of)
    return replace(table, source=path), float(miles) * (5280 * FOOT) ** 2 if miles > 0 else None


def _read_json(document: dict[str, Any], path: Path) -> Table:
    whole(document, path)
    with understood(path):
        if "features" not in document or not (rows := usgs.properties(document)):
            raise InputError("holds no peaks")
        cells = [[*map(row.get, _API_KEYS), ",".join(row.get("qualifier") or ())] for row in rows]
    frame = pd.DataFrame(cells, columns=[*_API_KEYS, "qualifier"], dtype=object)
    return replace(read_table(frame, PEAK_COLUMNS), source=path)


def _flow_rows(table: Table) -> Table:
    """The API's rows of discharge, each in its own unit. Those of stage come mixed with them."""
    if usgs.is_full_page(table):
        raise InputError(f"{name_of(table)} {usgs.full_page_message(table)}.")
    text = usgs.text_columns(table, "parameter", "unit")
    flows = np.array([usgs.quantity_of(*row) == "discharge" for row in text.itertuples(index=False)])
    if not flows.any():
        raise InputError(f"{name_of(table)} holds no discharges. Download USGS parameter 00060, not stage.")
    found = [measure(unit) for unit in text["unit"]]
    units = [item[1] if item and item[0] == "discharge" else None for item in found]
    stop_at(table, flows & pd.isna(units), "unit", "is not a unit of discharge")
    discharge = usgs.stated_figures(table) * [unit.factor if unit else np.nan for unit in units]
    column = "value" if "value" in table.records else "discharge"
    stop_at(table, (discharge < 0) | (discharge > DISCHARGE.high), column, "is not a possible discharge")
    records = table.records.assign(discharge=discharge)[flows].reset_index(drop=True)
    return replace(table, records=records, units={"discharge": next(filter(None, units))})


def _with_usual_names(table: Table) -> Table:
    names = {"time": "date", "qualifier": "codes"}
    if not usgs.has_row_units(table) and {"water_year", "year"} & set(table.records):
        del names["time"]  # a time of day
    names = {old: new for old, new in names.items() if new not in table.records}
    headers = {names.get(name, name): header for name, header in table.headers.items()}
    return replace(table, records=table.records.rename(columns=names), headers=headers)


def _years(table: Table, order: str | None) -> pd.Series:
    """A stated water year, else that of the date, else the stated year."""
    records = table.records
    blank = pd.Series(np.nan, records.index)
    stated, year = records.get("water_year", blank), records.get("year", blank)
    if "date" not in records:
        return stated.fillna(year)
    # USGS writes an unknown month or day as 00, and then gives the water year.
    text = records["date"].str.replace(r"^(\d{4})(-00-00|\.0)?$", r"\1-01-01", regex=True)
    text = text.str.replace(r"^(\d{4}-\d\d)(-00)?$", r"\1-01", regex=True)
    dates = as_times(table, text, "date", order)
    stop_at(table, dates.isna() & text.notna() & stated.isna(), "date", "is not a date such as 2014-02-28")
    calendar = dates.dt.year.astype(float)
    water = calendar + (dates.dt.month >= FIRST_MONTH)
    # Outside the United States, an annual series often runs by calendar years.
    by_calendar = water.dropna().duplicated().any() and not calendar.dropna().duplicated().any()
    return stated.fillna(calendar if by_calendar else water).fillna(year)


def _codes(table: Table) -> pd.Series:
    """A remark must not pass for codes: the O of "OK" would remove its peak."""
    codes = (
        table.records["codes"]
        .fillna("")
        .str.upper()
        .str.removesuffix(".0")
        .str.replace(r"^C\(|[][{}()'\"]", "", regex=True)  # a list, as Python, R or a database writes it
        .str.replace(r"[,;|\s]+", ",", regex=True)
        .str.replace("[A-Z]{4,}", lambda word: usgs.PEAK_CODES.get(word[0], word[0]), regex=True)
    )
    codes = codes.mask(codes.str.lower().isin(NO_VALUE), "")
    stop_at(
        table, ~codes.str.fullmatch(_CODES), "codes", "is not a USGS qualification code, such as 7 or 2,6"
    )
    return codes.str.replace("H", "7")  # PeakFQ's letter for a historic peak


def read_peaks(
    source: Source,
    units: str | None = None,
    sheet: str | None = None,
    rename: Mapping[str, str] | None = None,
    *,
    dates: str | None = None,
) -> Peaks:
    """Read one gauge's peaks. Any bad row stops the reading, since a lost peak would bias every quantile."""
    area = None
    if (document := json_file(source)) is not None:
        table = _read_json(document, Path(source))
    elif not isinstance(source, pd.DataFrame) and _is_watstore(Path(source)):
        table, area = _read_watstore(Path(source))
    else:
        table = read_table(source, PEAK_COLUMNS, units=units, sheet=sheet, rename=rename)
    name, site = name_of(table), one_site(table)
    if len(table.records) > MOST_PEAKS:
        raise InputError(f"{name} has more than the limit of {MOST_PEAKS:,} rows. Give one peak a year.")
    if len(table.problems):
        raise InputError(f"{name}: {first_problem(table.problems)}")
    table = _with_usual_names(_flow_rows(table) if usgs.has_row_units(table) else table)
    if "discharge" not in table.records:
        raise InputError(f"{name}: nothing says what {table.headers['value']!r} holds. Name it as peak_cfs.")
    records = table.records.assign(year=_years(table, dates))
    dating = next(column for column in ("water_year", "date", "year") if column in table.records)
    stop_at(table, (records["year"] % 1 != 0) & records["discharge"].notna(), dating, "gives no year")
    records["codes"] = _codes(table) if "codes" in records else ""
    records = records[records["year"] % 1 == 0].astype({"year": int})
    records = records.sort_values(["year", "discharge"]).drop_duplicates(["year", "discharge"])
    records = records[records["discharge"].notna() | ~records["year"].duplicated()]
    if len(clash := records[records["year"].duplicated(keep=False)]):
        first, second = sorted(clash["source_row"].iloc[:2])
        raise InputError(
            f"{name}: rows {first} and {second} are both in water year {clash['year'].iloc[0]}. "
            "Give the largest flow of each year only."
        )
    records = records[["source_row", "year", "discharge", "codes"]].reset_index(drop=True)
    return Peaks(records, site, table.units["discharge"], name, area)
