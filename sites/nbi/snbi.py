"""The Specifications for the National Bridge Inventory (FHWA 2022), converted to the 1995 items.

A bridge has sets of features, spans, substructures and postings. They may come as tables of their own, or joined to
the bridge's row. Where a code stands for several of the old ones, the conversion takes a cautious one.
"""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..columns import Column
from ..tables import Table
from .codes import (
    AS_DECIMALS,
    CULVERT,
    DETOUR_CODES,
    FOUNDATIONS,
    RATINGS,
    SCOUR_CODES,
    WATERWAY,
    first_match,
    translated,
)
from .items import with_every

NUMBER, STATE = "BID01", "BL01"
_NO_DETOUR = 1_607_000  # m: 999 miles is a code
# B.AP.03 as item 113. Its "0" means not appraised, where item 113's means failed.
_APPRAISALS = {
    **dict.fromkeys(("C", "D", "CD-T"), "3"),
    **dict.fromkeys(("B", "BCE-T"), "7"),
    **dict.fromkeys(("A", "AB-T"), "5"),
    **dict.fromkeys(("0", "E"), "6"),
    "U": "U",
    "N": "N",
}
# B.C.11, the scour that was seen, as item 113. From 4 down, it affects the bridge's stability.
_CONDITIONS = dict(zip(RATINGS, "0122345889N", strict=True)) | {"MA-T": "2", "MO-T": "4", "MI-T": "5"}
# B.AP.02 as an item 71 that means the same on any class of road. Items 71 of both 9 and 8 became its 1.
_OVERTOPPING = dict(zip("0123456", "9877740", strict=True)) | {"VLM-T": "7", "HVH-T": "2"}
_ROAD_CLASSES = {"1": 1, "2": 12, "3": 2, "4": 6, "5": 7, "C-T": 17, "6": 8, "7": 9}  # busiest first
_OWNERS = {
    "^S01": 1,
    "^S02": 11,
    "^S03": 31,
    "^S": 21,
    "^L01": 2,
    "^L02": 3,
    "^L03": 4,
    "^L04": 12,
    "^L05": 32,
}
_OWNERS |= {"^L": 25, "^P": 26, "^R": 27, "^I": 61, "^[FD]": 60, "": 80}
_FOUNDATIONS = {
    "^U": "unknown",
    "^(F02|E03)": "rock",
    "^[FE]": "footing",
    "^P05": "timber piles",
    "^P": "piles",
    "^S": "shafts",
}


def _item(name: str, dimension: str = "text", unit: str = "", **options: Any) -> Column:
    """Known by its id, with or without dots, before or after its title."""
    code = "[._ ]?".join(["B", name[1:-2], name[-2:]])
    header = rf"({code}(?!\d).*|.*\({code}\).*)"
    metric = {rf"(?=.*\({other}\.?\)){header}": other for other in ("m", "km") if unit}
    return Column(name, dimension, fixed=metric | {header: unit}, exact=not unit, **options)


def _choice(name: str, choices: Sequence[str], **options: Any) -> Column:
    decimals = {text: code for text, code in AS_DECIMALS.items() if code in choices}
    return _item(name, choices=tuple(choices), synonyms=decimals, **options)


KEYS = (_item(STATE, "number", high=99), _item(NUMBER, required="number"))
DATASETS: Mapping[str, tuple[Column, ...]] = {
    "bridge": (
        _item("BL02"),
        *(_item(name, "number", low=-np.inf) for name in ("BL05", "BL06")),
        _item("BCL01"),
        _item("BW01", "number", high=9999),
        _item("BG02", "length", "ft", high=100_000),
        *(_item(name, "length", "ft", high=1000) for name in ("BG05", "BG09")),
        *(_choice(name, RATINGS) for name in ("BC03", "BC04", "BC09")),
        _choice("BC11", list(_CONDITIONS), required="scour"),
        _choice("BAP02", [*_OVERTOPPING, "N"]),
        _choice("BAP03", list(_APPRAISALS), required="scour"),
        _item("BAP04"),
    ),
    "features": (
        *map(_item, ("BF01", "BF02", "BF03")),
        _choice("BH01", list(_ROAD_CLASSES)),
        *(_item(name, "number", high=999_999) for name in ("BH09", "BH10")),
        _item("BH17", "length", "mi", high=1_610_000),
    ),
    "spans": (_item("BSP01"), _item("BSP02", "number", high=9999)),
    "substructures": (_item("BSB01"), _item("BSB06")),
    "postings": (_item("BPS01"), _item("BPS02")),
}
SNBI_COLUMNS = (*KEYS, *(column for columns in DATASETS.values() for column in columns))


def _dataset(tables: Sequence[Table], name: str) -> pd.DataFrame:
    """One dataset's rows from every table that has any of its items. A join repeats them, so each is kept once."""
    columns = (*KEYS, *DATASETS[name])
    names = [column.name for column in columns]
    parts = [
        with_every(columns, table.records.filter([*names, "source_row", "rejected"])).assign(part=at)
        for at, table in enumerate(tables)
        if not table.headers.keys().isdisjoint(names[len(KEYS) :])
    ]
    rows = pd.concat(
        parts or [with_every(columns, tables[0].records[["source_row", "rejected"]][:0])], ignore_index=True
    )
    rows = rows[rows[NUMBER].notna()]
    empty = rows[names[len(KEYS) :]].isna().all(axis=1)
    if name == "bridge":  # a row that only carries on with a bridge's sets is no bridge
        empty &= rows[NUMBER].isin(rows[NUMBER][~empty])
    return rows[~empty].drop_duplicates(names)


def _linked(rows: pd.DataFrame, keys: pd.DataFrame) -> pd.DataFrame:
    """`rows`, indexed by their bridge's place in `keys`. They need no state if their number is enough."""
    keys = keys.reset_index(names="bridge")
    stated = rows[STATE].notna() & keys[STATE].notna().any()
    alone = keys.drop(columns=STATE).drop_duplicates(NUMBER, keep=False)
    found = [rows[stated].merge(keys, on=[STATE, NUMBER]), rows[~stated].merge(alone, on=NUMBER)]
    return pd.concat(found).set_index("bridge")


def _letter(codes: pd.Series) -> pd.Series:
    return codes.str[:1].str.upper()


def _features(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """Traffic is that of every highway carried. A highway below has its own."""
    kind, place = _letter(rows["BF01"]), _letter(rows["BF02"])
    roads = rows[(kind.fillna("H") == "H") & ~place.isin(["A", "B"])]
    roads = roads.assign(BH01=roads["BH01"].cat.codes.replace(-1, np.nan))
    # Trucks are a count, and so only tell their share where both counts are given.
    counted = roads[["BH09", "BH10"]].dropna().groupby(level=0).sum()
    by_bridge = roads.groupby(level=0)
    detour = by_bridge["BH17"].max()
    wet = kind.isin(["W", "F"])
    below = rows.assign(under=np.where(wet, WATERWAY, 1))[wet | (place == "B")]
    below = below.sort_values("under", ascending=False, kind="stable").groupby(level=0)
    return {
        "carries": by_bridge["BF03"].first(),
        "traffic": by_bridge["BH09"].sum(min_count=1),
        "truck_percent": (100 * counted["BH10"] / counted["BH09"].clip(lower=1)).clip(upper=100),
        "detour": detour.mask(detour >= _NO_DETOUR, max(DETOUR_CODES)),
        "road_class": by_bridge["BH01"].min().map(dict(enumerate(_ROAD_CLASSES.values()))),
        "crosses": below["BF03"].first(),
        "service_under": below["under"].max(),
    }


def _spans(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """A widening or an extension lies beside the spans, and adds none."""
    kind = _letter(rows["BSP01"])
    culvert = (kind[kind.isin(["M", "C"])] == "C").groupby(level=0).all()
    return {
        "spans": rows["BSP02"][~kind.isin(["W", "V"])].groupby(level=0).sum(min_count=1),
        "structure_type": culvert * float(CULVERT),
    }


def _substructures(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """A bridge takes its least secure foundation."""
    places = {pattern: FOUNDATIONS.index(name) for pattern, name in _FOUNDATIONS.items()}
    place = translated(rows["BSB06"], partial(first_match, places)).groupby(level=0).min()
    return {"foundation": place.map(dict(enumerate(FOUNDATIONS)))}


def _postings(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """The latest posting governs. In doubt a bridge is open, which keeps it in the programme."""
    day = translated(rows["BPS02"], lambda text: re.sub(r"\.0$", "", text), "str")
    postings = pd.DataFrame(
        {
            "day": pd.to_datetime(day, format="mixed", errors="coerce", utc=True),
            "open": _letter(rows["BPS01"]) != "C",
        }
    )
    undated_open = (postings["open"] & postings["day"].isna()).groupby(level=0).any()
    latest = postings.sort_values(["day", "open"], na_position="first").groupby(level=0)["open"].last()
    return {"closed": (~latest & ~undated_open).astype(float)}


def _item_113(bridges: pd.DataFrame, unknown_foundation: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The worse of the appraisal and the scour seen; and the scour seen, which alone clears no bridge."""
    appraised = translated(bridges["BAP03"], _APPRAISALS.get, "str")
    seen = translated(bridges["BC11"], _CONDITIONS.get, "str")
    cases = [
        (seen.isin(list("012")), seen),
        ((seen == "3") | (appraised == "3"), "3"),
        (appraised.isin(["5", "7"]) & (seen == "4"), "4"),
        ((appraised == "5") & seen.isin(["8", "9"]), seen),
        (appraised.isna() & (seen == "N"), "N"),
        ((appraised.fillna("6") == "6") & unknown_foundation, "U"),
    ]
    return appraised.case_when(cases).astype(pd.CategoricalDtype(SCOUR_CODES)), seen.mask(seen == "N")


def snbi_records(tables: Sequence[Table]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per bridge, with the columns of `item_records`; and the rows of sets that belong to no bridge."""
    bridges = _dataset(tables, "bridge").reset_index(drop=True)
    keys, strays = bridges[[STATE, NUMBER]], []
    found: dict[str, pd.Series] = {}
    readers = {"features": _features, "spans": _spans, "substructures": _substructures, "postings": _postings}
    for name, reader in readers.items():
        rows = _dataset(tables, name).reset_index(names="row")
        linked = _linked(rows, keys)
        strays.append(rows[~rows["row"].isin(linked["row"])].reindex(columns=["part", "source_row", NUMBER]))
        found |= reader(linked)
    records = pd.DataFrame({name: values.reindex(bridges.index) for name, values in found.items()})
    scour_code, seen = _item_113(bridges, records["foundation"] == "unknown")
    ratings = pd.CategoricalDtype(RATINGS)
    names = {STATE: "state", NUMBER: "structure_number", "BL02": "county", "BW01": "year_built"}
    names |= {"BG02": "length", "BG05": "deck_width", "BG09": "road_width"}
    names |= {"BC03": "substructure_rating", "BC04": "culvert_rating", "BC09": "channel_rating"}
    stated = [bridges[name].astype("str").fillna("blank") for name in ("BAP03", "BC11")]
    records = records.assign(
        **{ours: bridges[theirs] for theirs, ours in names.items()},
        **{name: bridges[name] for name in ("part", "source_row", "rejected")},
        latitude=bridges["BL05"].abs(),
        longitude=bridges["BL06"].abs(),
        owner=translated(bridges["BCL01"], partial(first_match, _OWNERS)),
        waterway_rating=translated(bridges["BAP02"], _OVERTOPPING.get, "str").astype(ratings),
        scour_code=scour_code,
        scour_rating=seen.astype(ratings),
        snbi_codes="B.AP.03 " + stated[0] + ", B.C.11 " + stated[1],
        # Y-T was filled in from item 113, and is no word from the owner.
        has_plan_of_action=bridges["BAP04"].str.upper() == "Y",
        foundation=records["foundation"].astype("str"),
        closed=records["closed"] == 1,
    )
    return records, pd.concat(strays).drop_duplicates()
