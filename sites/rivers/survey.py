"""Reading a survey workbook into one record for each bridge."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError
from ..missing_codes import blank_unlikely_codes
from ..notes import note
from ..tables import Source, Table, read_table
from .details import check_headers, keys, with_unknowns
from .survey_columns import EXAMPLE, OWN_COLUMNS, SURVEY_COLUMNS, WITH_DETAILS

SurveySource: TypeAlias = str | Path | Mapping[str, pd.DataFrame]
Sheet = dict[str, np.ndarray]  # one bridge's rows of a sheet, in SI

MOST_BRIDGES = 20_000
# What the water feels of a pier.
_SHAPE = ("width", "length", "attack_angle", "debris_width", "debris_height")


@dataclass(frozen=True)
class Survey:
    name: str
    bridge: dict[str, Any]
    sections: Sheet
    supports: Sheet
    floods: Sheet


@dataclass(frozen=True)
class Workbook:
    surveys: list[Survey]
    faulty: dict[str, str]  # a bridge, and the first bad cell in its rows
    details: list[pd.DataFrame]
    system: str
    sources: list[Path]


def _find_sheet(source: SurveySource, sheet: str) -> tuple[Source, str | None, str]:
    """The table's source, its sheet there, and its name in messages."""
    if isinstance(source, Mapping):
        tables = {name.casefold(): table for name, table in source.items()}
        if sheet.casefold() not in tables:
            raise InputError(f"A survey needs the tables {', '.join(SURVEY_COLUMNS)}; {sheet} is missing.")
        return tables[sheet.casefold()], None, sheet
    path = Path(source)
    if path.is_dir():
        name = f"{sheet.lower()}.csv"
        path = next((file for file in path.iterdir() if file.name.lower() == name), path / name)
        return path, None, str(path)
    if path.is_file() and path.suffix.lower() not in (".xlsx", ".xlsm", ".xls"):
        raise InputError(
            f"{path} is not a survey workbook. Start one with: scourcast template --survey -o survey.xlsx"
        )
    return path, sheet, f"{path}, sheet {sheet}"


def _read_sheet(survey: SurveySource, title: str, units: str | None) -> tuple[Table, str]:
    source, sheet, where = _find_sheet(survey, title)
    table = read_table(source, SURVEY_COLUMNS[title], units=units, sheet=sheet)
    check_headers(table, where)
    blank_unlikely_codes(table)
    if title in WITH_DETAILS:
        table = replace(table, records=with_unknowns(table, source, sheet=sheet))
    return table, where


def _owners(records: pd.DataFrame, bridges: pd.Index, where: str) -> np.ndarray:
    """The bridge of each row. A misspelled name stops the run, or its bridge would lose a pier or a flood."""
    owners = bridges.get_indexer(keys(records["bridge_id"]))
    for row in records[owners < 0].head(1).itertuples():
        name = (
            "no bridge_id" if pd.isna(row.bridge_id) else f"the bridge {row.bridge_id!r}, which Bridges lacks"
        )
        raise InputError(f"{where}, row {row.source_row}: it has {name}.")
    return owners


def _by_bridge(records: pd.DataFrame, names: list[str], owners: np.ndarray, count: int) -> list[Sheet]:
    order = np.argsort(owners, kind="stable")
    table = records.reindex(columns=["source_row", *names]).iloc[order]
    columns = {name: np.asarray(values) for name, values in table.items()}
    edges = np.searchsorted(owners[order], np.arange(count + 1)).tolist()
    return [
        {name: values[edges[at] : edges[at + 1]] for name, values in columns.items()} for at in range(count)
    ]


def read_survey(source: SurveySource, units: str | None = None) -> Workbook:
    """`source` is a workbook, a folder with a CSV file for each sheet, or a DataFrame by each sheet's name."""
    tables = {sheet: _read_sheet(source, sheet, units) for sheet in SURVEY_COLUMNS}
    listed, where = tables["Bridges"][0].records, tables["Bridges"][1]
    if len(listed) > MOST_BRIDGES:
        raise InputError(f"{where}: it has more than the limit of {MOST_BRIDGES:,} bridges. Split it.")
    bridges, names = pd.Index(keys(listed["bridge_id"])), listed["bridge_id"].tolist()
    for row in listed["source_row"][bridges.duplicated() | bridges.isna()].head(1):
        raise InputError(f"{where}, row {row}: each row needs a bridge_id of its own.")

    faulty, details, split = dict[str, str](), [], []
    for sheet, (table, where) in tables.items():
        records = table.records.assign(bridge_id=table.records["bridge_id"].ffill())
        owners = _owners(records, bridges, where)
        rows = np.searchsorted(records["source_row"], table.problems["source_row"])
        for owner, fault in zip(owners[rows], table.problems.itertuples(), strict=True):
            place = f"{where}, row {fault.source_row}, column {fault.column}"
            faulty.setdefault(names[owner], f"{place}: {fault.reason}")
        own = [column.name for column in OWN_COLUMNS[sheet] if column.name != "bridge_id"]
        split.append(
            _by_bridge(records, [*own, *(_SHAPE if sheet in WITH_DETAILS else ())], owners, len(names))
        )
        if sheet in WITH_DETAILS:
            others = [name for name in records if name not in own or name == "pier_id"]
            details.append(records[others].assign(source=where))
    surveys = [
        Survey(name, {column: values[0] for column, values in bridge.items()}, *sheets)
        for name, bridge, *sheets in zip(names, *split, strict=True)
        if name not in faulty
    ]
    if EXAMPLE in names and len(names) > 1:
        note("The template's example bridge is left out.")
        surveys = [survey for survey in surveys if survey.name != EXAMPLE]
        details = [table[table["bridge_id"] != EXAMPLE] for table in details]
    sources = [table.source for table, _ in tables.values() if table.source]
    return Workbook(surveys, faulty, details, tables["Sections"][0].unit_system, sources)
