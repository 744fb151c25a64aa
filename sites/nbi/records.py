"""One row per structure, whatever the layout."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..notes import note
from ..tables import Source, Table
from . import items, snbi
from .codes import CULVERT, RATINGS, SCOUR_CODES, SCOUR_CRITICAL, WATERWAY, translated
from .matching import search_key
from .sources import Part, read_parts

_KEY = ["state", "structure_number"]
_COSTED = {
    "traffic": ("ADT_029", "BH09"),
    "detour": ("DETOUR_KILOS_019", "BH17"),
    "length": ("STRUCTURE_LEN_MT_049", "BG02"),
}
_SCOUR = (items.SCOUR, "BAP03", "BC11")
_SOUTHERN, _EASTERN = ["60"], ["66", "69"]  # American Samoa; Guam and the Northern Marianas
_COLUMNS = (
    *("source_row", "state", "structure_number", "county", "carries", "crosses", "latitude", "longitude"),
    *("owner", "road_class", "year_built", "traffic", "truck_percent", "detour", "closed", "service_under"),
    *("structure_type", "spans", "length", "deck_width", "road_width", "foundation", "substructure_rating"),
    *("channel_rating", "culvert_rating", "waterway_rating", "scour_rating", "scour_code", "snbi_codes"),
    *("has_plan_of_action", "rejected", "unreadable"),
)


def _problems(rows: pd.Series, column: str, value: Any, reason: str) -> pd.DataFrame:
    return rows.to_frame("source_row").assign(column=column, value=value, reason=reason)


def _checked(table: Table) -> Table:
    """Without the records of routes under a structure, and with the rows that cannot be trusted `rejected`."""
    records, problems = table.records, table.problems
    number = snbi.NUMBER if snbi.NUMBER in records else items.NUMBER
    if "RECORD_TYPE_005A" in records:
        under = records["RECORD_TYPE_005A"].str.fullmatch(r"[A-Za-z]|2(\.0)?")
        # A row that has lost its first cells can have anything there.
        whole = ~records["source_row"].isin(list(table.short_rows))
        # A record that has a scour code of its own is kept, unless its structure is listed anyway.
        coded = records.reindex(columns=[items.SCOUR])[items.SCOUR].isin(set(SCOUR_CODES) - {"N"})
        under &= (whole & ~coded) | records[number].isin(records[number][~under])
        problems = problems[~problems["source_row"].isin(records["source_row"][under])]
        records = records[~under]
    rows = records["source_row"]
    short = rows.isin(list(table.short_rows))
    if short.any() and {"YEAR_OF_FUTURE_ADT_115", items.SCOUR} <= set(records):
        # Item 115 follows all that we read. If it is in its place, the row has lost only its tail.
        in_place = (
            records["YEAR_OF_FUTURE_ADT_115"].str.fullmatch(r"(19|20)\d\d") & records[items.SCOUR].notna()
        )
        short &= ~in_place | rows.isin(problems["source_row"])
    rejected = short | rows.isin(problems["source_row"][problems["column"] == ""])
    lost = "the row is shorter or longer than it should be, so its figures may be in the wrong columns"
    found = [
        problems[~problems["source_row"].isin(rows[short])],
        _problems(rows[short], "", records[number][short].fillna(""), lost),
        _problems(rows[records[number].isna() & ~rejected], table.headers[number], "", "no structure number"),
    ]
    if rejected.any():
        keys = ["source_row", number, "STATE_CODE_001", snbi.STATE]
        records = records.assign(
            **{name: records[name].mask(rejected) for name in records if name not in keys}
        )
    problems = pd.concat(found).sort_values("source_row", kind="stable")
    return replace(
        table, records=records.assign(rejected=rejected)[records[number].notna()], problems=problems
    )


def _latest(records: pd.DataFrame) -> pd.DataFrame:
    """An InfoBridge export may have a row for each year."""
    year = pd.to_numeric(records.pop("inventory_year"), errors="coerce")
    if year.nunique() < 2:
        return records
    note("The file has several years: each bridge's latest row is read.")
    return records[~(year < year.groupby([records[name] for name in _KEY], dropna=False).transform("max"))]


def _joined(parts: Sequence[Part]) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    """The bridges of every part, and each part's problems."""
    tables = [_checked(part.table) for part in parts]
    problems = [table.problems for table in tables]
    if all(snbi.NUMBER in table.headers for table in tables):
        records, strays = snbi.snbi_records(tables)
        for at in range(len(tables)):
            rows = strays[strays["part"] == at]
            stray = _problems(
                rows["source_row"], snbi.NUMBER, rows[snbi.NUMBER], "no single bridge has this number"
            )
            problems[at] = pd.concat([problems[at], stray])
    elif all({items.NUMBER, items.SCOUR} <= table.headers.keys() for table in tables):
        found = [
            items.item_records(table).assign(part=at, rejected=table.records["rejected"])
            for at, table in enumerate(tables)
        ]
        records = _latest(pd.concat(found, ignore_index=True)).assign(has_plan_of_action=False)
    else:
        raise InputError(
            f"each table needs {items.NUMBER} with {items.SCOUR}, or else all need SNBI's {snbi.NUMBER}."
        )
    records["unreadable"] = records["rejected"]
    for at, (table, faults) in enumerate(zip(tables, problems, strict=True)):
        in_code = faults["column"].isin([table.headers.get(name) for name in _SCOUR])
        records["unreadable"] |= (records["part"] == at) & records["source_row"].isin(
            faults["source_row"][in_code]
        )
    # SNBI has two scour codes, and the one that can be read must not clear the bridge by itself.
    doubtful = records["unreadable"] & ~records["scour_code"].isin([*SCOUR_CRITICAL, "U"])
    return records.assign(scour_code=records["scour_code"].mask(doubtful)), problems


def _tidy(records: pd.DataFrame) -> pd.DataFrame:
    """Spell alike what the layouts spell differently."""
    records = records.reindex(columns=_COLUMNS)
    state = translated(records["state"], "{:02.0f}".format, "str")
    latitude, longitude = records["latitude"].round(6), records["longitude"].round(6)
    placed = latitude.between(13, 72) & longitude.between(64, 180)  # in the United States
    rated_culvert = records["culvert_rating"].isin(RATINGS[:10])
    return records.assign(
        state=state,
        county=translated(records["county"], lambda code: code.removesuffix(".0").zfill(3), "str"),
        latitude=latitude.mask(state.isin(_SOUTHERN), -latitude).where(placed),
        longitude=longitude.where(state.isin(_EASTERN), -longitude).where(placed),
        year_built=records["year_built"].where(records["year_built"].between(1600, 2200)),
        spans=records["spans"].where(records["spans"] >= 1),
        structure_type=records["structure_type"].mask(
            records["structure_type"].isna() & rated_culvert, CULVERT
        ),
        # The 1995 items are in tenths of a metre, and figures in feet were converted from them.
        **{name: records[name].round(1) for name in ("length", "deck_width", "road_width")},
        **{name: records[name].astype("str") for name in ("carries", "crosses", "foundation", "snbi_codes")},
        scour_rating=records["scour_rating"].astype(pd.CategoricalDtype(RATINGS)),
    )


def _once_each(records: pd.DataFrame) -> pd.DataFrame:
    if (shared := records.duplicated(_KEY, keep=False)).any():
        records = records.drop(records.index[shared][records[shared].iloc[:, 1:].duplicated()])
        if len(rivals := records[records.duplicated(_KEY)]):
            note(
                f"Rows that share a structure number with another but differ from it are all kept: {len(rivals):,}, "
                f"the first in row {rivals['source_row'].iloc[0]}."
            )
    return records


def _over_water(records: pd.DataFrame) -> pd.Series:
    """Item 113 decides, unless item 42B names a waterway. If both are blank, a bridge stays in.

    So does one with a word from only one of them, if its channel and waterway are rated.
    """
    code, under = records["scour_code"], records["service_under"]
    dry = (code == "N") | (code.isna() & under.between(1, WATERWAY - 1) & ~records["unreadable"])
    rated = records[["channel_rating", "waterway_rating"]].isin(RATINGS[:10]).all(axis=1)
    return ~dry | (under >= WATERWAY) | (rated & (code.isna() | under.isna()))


def read_nbi(source: Source, *, keep_rejected: bool = False, **options: Any) -> Table:
    """A row per structure, in the terms of the 1995 items: lengths in m, positions in degrees, codes as text.

    Records of routes under a structure are left out, and so are exact repeats. A row that has lost or gained cells
    is among the `problems`; `keep_rejected` keeps it too, with nothing but its number. `unreadable` marks such a row,
    and one whose scour code is no code. The `options` are those of `read_table`.
    """
    parts = read_parts(source, **options)
    path = None if isinstance(source, pd.DataFrame) else Path(source)
    headers = {name: header for part in parts for name, header in part.table.headers.items()}
    try:
        if headers.keys().isdisjoint(_SCOUR):
            raise InputError(f"no column gives {items.SCOUR}, or SNBI's BAP03 or BC11.")
        records, problems = _joined(parts)
    except InputError as error:
        raise InputError(f"{path or 'The table'}: {error}") from None
    layout = int(snbi.NUMBER in headers)
    if lacking := [names[layout] for names in _COSTED.values() if names[layout] not in headers]:
        note(f"The NBI file has no {', '.join(lacking)}: stand-ins are used for every bridge.")
    records = _once_each(_tidy(records if keep_rejected else records[~records["rejected"]]))
    records = records.assign(
        over_water=_over_water(records), search_key=search_key(records["structure_number"])
    )
    if len({part.name for part in parts}) > 1:
        problems = [
            found.assign(reason=f"{part.name}: " + found["reason"].astype("str"))
            for part, found in zip(parts, problems, strict=True)
        ]
    faults = (
        pd.concat(problems, ignore_index=True)
        .astype(parts[0].table.problems.dtypes)
        .drop_duplicates(ignore_index=True)
    )
    return replace(
        parts[0].table, records=records.reset_index(drop=True), problems=faults, headers=headers, source=path
    )
