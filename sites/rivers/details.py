"""What only the owner knows: bed material and foundations, kept in a small table that outlives each import."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...physics.hydraulics.supports import FIGURES
from ..errors import InputError
from ..grouping import name_key
from ..inventory import INVENTORY_COLUMNS
from ..missing_codes import blank_unlikely_codes
from ..notes import note
from ..tables import Source, Table, read_table
from ..unknowns import stated_unknown

_SELECTORS = ("pier_id", "bridge_id", "kind")  # which foundations a row is for, the narrowest first
_OF_A_FLOW = {
    *FIGURES,
    *("discharge", "return_period", "water_surface_elevation", "flow_name", "rating_only", "timing"),
    *("hydraulics_warning", "hydraulics_note", "low_chord_height", "contraction_scour"),
}
DETAIL_COLUMNS = tuple(
    replace(column, required=False, lenient=False)
    for column in INVENTORY_COLUMNS
    if column.name not in _OF_A_FLOW
)
_MEASURED = ["scour", "date", "scour_method"]
# Two ways to say one thing. The engine takes the more cautious, so a narrower row must clear a wider one's.
_ALTERNATIVES = (("foundation_depth", "critical_elevation"), ("footing_top_depth", "footing_top_elevation"))
# "Unknown" in one of these undoes a wider row's value. The assessment is cautious about each when it is blank.
_MAY_BE_UNKNOWN = (
    *("foundation_depth", "critical_elevation", "d50", "nose", "attack_angle"),
    *("debris", "degradation", "channel_stability"),
)
_UNKNOWN = "unknown "  # before a column's name, marks the rows that say so
# What a header that is not read may hold: how deep a foundation goes, or which foundations its row is for.
_FOOT = r"(?=.*(footing|foundation|pile|shaft))(?=.*(bottom|base|tip|elev|depth|length))"
_NAMING = {
    "bridge_id": r"bridge|crossing|(?<!sub)structure|river",
    "pier_id": r"pier|bent|support|substructure|abutment|unit|element",
}


def keys(names: pd.Series) -> pd.Series:
    """Names as the inventory compares them. A blank stays blank."""
    return pd.Series(name_key(names.astype("str").array), names.index, "str").mask(names.isna())


def check_headers(table: Table, where: object, **patterns: str) -> None:
    """Stop at a header that may be a misspelled one: the assessment would never learn that it was ignored.

    `patterns` find the headers that may be meant for a column, besides those that the reader suspects.
    """
    meant = {
        header: column
        for column, pattern in {**patterns, "foundation_depth or critical_elevation": _FOOT}.items()
        for header in table.ignored
        if re.search(pattern, header, re.IGNORECASE)
    }
    for header, column in {**meant, **table.suspect}.items():
        raise InputError(
            f"{where}: the column {header!r} is not read. If it is {column}, name it so, with any unit. "
            "If not, delete it."
        )
    if table.ignored:
        note(f"{where}: not read: {', '.join(table.ignored)}.")


def with_unknowns(table: Table, source: Source, **options: Any) -> pd.DataFrame:
    """The table's records, with a mark for each cell that says "unknown"."""
    unknown = stated_unknown(source, table, _MAY_BE_UNKNOWN, **options)
    marks = {_UNKNOWN + name: np.where(rows, 1.0, np.nan) for name, rows in unknown.items() if rows.any()}
    return table.records.assign(**marks)


def read_details(source: Source, **options: Any) -> pd.DataFrame:
    table = read_table(source, DETAIL_COLUMNS, **options)
    where = table.source or "The foundations table"
    check_headers(table, where, **{name: _NAMING[name] for name in _NAMING if name not in table.records})
    for fault in table.problems.head(1).itertuples():
        raise InputError(f"{where}, row {fault.source_row}, column {fault.column}: {fault.reason}.")
    blank_unlikely_codes(table)
    records = with_unknowns(table, source, **options)
    pier, bridge, kind = (named for _, named in records.reindex(columns=_SELECTORS).notna().items())
    for row in records["source_row"][~bridge & pier & bridge.any()].head(1):
        raise InputError(
            f"{where}, row {row}: it has a pier_id and no bridge_id. Fill the bridge's name down."
        )
    for row in records["source_row"][~bridge & kind & bridge.cummax()].head(1):
        raise InputError(
            f"{where}, row {row}: it has a kind and no bridge_id. Fill the bridge's name down, "
            "or move the row to the top if it is for every bridge."
        )
    return records.assign(source=str(where))


def _matches(rules: pd.DataFrame, foundations: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Each foundation's values from the rules that choose by the columns `by`."""
    values = [name for name in rules if name not in (*_SELECTORS, "source", "source_row")]
    chosen = pd.MultiIndex.from_frame(rules[by].assign(every=0))
    wanted = pd.MultiIndex.from_frame(foundations[by].assign(every=0))
    for rule in rules[~chosen.isin(wanted)].head(1).itertuples():
        names = ", ".join(map(repr, foundations["name"].unique()[:3]))
        raise InputError(
            f"{rule.source}, row {rule.source_row}: no foundation has this {' and '.join(by)}. "
            f"Use the names in the inventory, such as {names}."
        )
    table = rules[values].set_axis(chosen)
    if not chosen.is_unique:
        groups = table.groupby(level=list(range(len(by) + 1)))
        for rule in rules[(groups.transform("nunique") > 1).any(axis=1).to_numpy()].tail(1).itertuples():
            raise InputError(
                f"{rule.source}, row {rule.source_row}: an earlier row says otherwise of the same foundations."
            )
        table = groups.first()
    return table.reindex(wanted).set_axis(foundations.index)


def _with_full_names(rules: pd.DataFrame, bridges: pd.Series) -> pd.DataFrame:
    """Selectors as keys. A HEC-RAS bridge also answers to its river station alone, if no other has it."""
    rules = rules.assign(**{name: keys(rules[name]) if name in rules else None for name in _SELECTORS})
    full = pd.Series(bridges.unique())
    stations = pd.to_numeric(full.str.extract(r"\(([^()]+)\)$")[0], errors="coerce")
    short = dict(
        zip(stations[sole := stations.notna() & ~stations.duplicated(keep=False)], full[sole], strict=True)
    )
    named = rules["bridge_id"]
    by_station = pd.to_numeric(named, errors="coerce").map(short).where(~named.isin(full))
    return rules.assign(bridge_id=by_station.astype(object).fillna(named))


def apply_details(rows: pd.DataFrame, tables: Sequence[pd.DataFrame], absent: Sequence[str]) -> pd.DataFrame:
    """Later tables overrule earlier ones, and within one, narrower rows overrule wider ones.

    Each foundation's `rows` are together. A table's rows for the `absent` bridges are passed over.
    """
    names = rows[list(_SELECTORS)]
    starts = names.ne(names.shift()).any(axis=1).to_numpy()
    foundations = names[starts].reset_index(drop=True)
    foundations = foundations.apply(keys).assign(
        name=foundations["bridge_id"] + ": " + foundations["pier_id"]
    )
    skipped, given = keys(pd.Series(absent, dtype="str")), dict[str, pd.Series]()
    for table in tables:
        rules = _with_full_names(table, pd.concat([foundations["bridge_id"], skipped]))
        rules = rules[~rules["bridge_id"].isin(skipped)]
        for pattern, group in rules.groupby([rules[name].notna() for name in _SELECTORS]):
            found = _matches(
                group, foundations, [name for name, used in zip(_SELECTORS, pattern, strict=True) if used]
            )
            for names_of_one in (*_ALTERNATIVES, *zip(_MAY_BE_UNKNOWN)):
                said = [prefix + name for name in names_of_one for prefix in ("", _UNKNOWN)]
                stated = found.reindex(columns=said).notna().any(axis=1)
                given |= {name: given[name].mask(stated) for name in names_of_one if name in given}
            given |= {
                name: new.where(new.notna(), given[name]) if name in given else new
                for name, new in found.items()
                if not name.startswith(_UNKNOWN)
            }
    owner = np.cumsum(starts) - 1
    spread = {
        name: values.take(owner).set_axis(rows.index)
        for name, values in given.items()
        if values.notna().any()
    }
    if "scour" in spread:
        # Its flow is not known, so it stands on one row, as a sounding that can only raise the estimate.
        largest = (
            rows["discharge"]
            .where(rows["rating_only"] == "no")
            .groupby([owner, rows["only_if"].fillna("")])
            .idxmax()
        )
        spread |= {name: spread[name].where(rows.index.isin(largest)) for name in _MEASURED if name in spread}
        spread["timing"] = pd.Series("historical", rows.index).where(spread["scour"].notna())
    for name, values in spread.items():
        values = values.astype("str") if values.dtype == "category" else values
        rows[name] = values.where(values.notna(), rows[name]) if name in rows else values
    return rows
