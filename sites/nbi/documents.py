"""The two forms of an inventory that are not tables, as DataFrames of text: JSON, and FHWA's fixed-width file."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..columns import Column
from ..errors import InputError
from ..reading.encoding import text_encoding
from ..reading.headers import claim
from ..reading.limits import MB, TEXT_BYTES, check_limit, check_rows
from .snbi import DATASETS, NUMBER, STATE

# Each item's first and last character, counted from 1.
_PLACES = {
    "STATE_CODE_001": (1, 2),
    "STRUCTURE_NUMBER_008": (4, 18),
    "RECORD_TYPE_005A": (19, 19),
    "COUNTY_CODE_003": (30, 32),
    "FEATURES_DESC_006A": (38, 61),
    "FACILITY_CARRIED_007": (63, 80),
    "LAT_016": (130, 137),
    "LONG_017": (138, 146),
    "DETOUR_KILOS_019": (147, 149),
    "OWNER_022": (153, 154),
    "FUNCTIONAL_CLASS_026": (155, 156),
    "YEAR_BUILT_027": (157, 160),
    "ADT_029": (165, 170),
    "APPR_WIDTH_MT_032": (176, 179),
    "OPEN_CLOSED_POSTED_041": (199, 199),
    "SERVICE_UND_042B": (201, 201),
    "STRUCTURE_TYPE_043B": (203, 204),
    "MAIN_UNIT_SPANS_045": (208, 210),
    "APPR_SPANS_046": (211, 214),
    "STRUCTURE_LEN_MT_049": (223, 228),
    "DECK_WIDTH_MT_052": (239, 242),
    "SUBSTRUCTURE_COND_060": (261, 261),
    "CHANNEL_COND_061": (262, 262),
    "CULVERT_COND_062": (263, 263),
    "WATERWAY_EVAL_071": (276, 276),
    "PERCENT_ADT_TRUCK_109": (370, 371),
    "SCOUR_CRITICAL_113": (375, 375),
    "YEAR_OF_FUTURE_ADT_115": (382, 385),
}
_LAST_NEEDED, _WHOLE_LINE = 375, 432  # FHWA adds 13 characters of its own to a state's 432
_BATCH = 50_000


def _text(path: Path) -> str:
    check_limit(path.stat().st_size // MB, TEXT_BYTES // MB, "MB")
    return path.read_text(encoding=text_encoding(path)).removeprefix("\ufeff")


def is_fixed_width(top: str) -> bool:
    lines = top.splitlines()[:20]
    return any(
        re.fullmatch(r"\d\d[^\t]{373,500}", line) and len(re.findall("[,;|]", line)) < 10 for line in lines
    )


def fixed_width_frame(path: Path) -> tuple[pd.DataFrame, dict[int, int]]:
    """The items by line number, and the length of each line that has lost or gained characters."""
    lines = pc.split_pattern(pa.array([_text(path)], pa.large_string()), "\n").flatten()
    filled = pc.match_substring_regex(lines, r"[^\s\x1a]").to_numpy(zero_copy_only=False)
    numbers, lines = np.flatnonzero(filled) + 1, lines.filter(filled)
    lengths = pc.utf8_length(lines).to_numpy()
    usual, count = Counter(lengths.tolist()).most_common(1)[0]
    # An editor may have trimmed the spaces that end each line. Then only a line that stops early shows.
    odd = lengths != usual if usual >= _WHOLE_LINE and count > len(lines) / 2 else lengths < _LAST_NEEDED
    items = {}
    for name, (first, last) in _PLACES.items():
        cells = pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(lines, first - 1, last))
        items[name] = (
            pc.replace_substring_regex(cells, r"^(\d*)(\d)$", r"0\1.\2") if "_MT_" in name else cells
        )
    frame = pa.table(items).to_pandas().set_axis(numbers)
    return frame, dict(zip(numbers[odd].tolist(), lengths[odd].tolist(), strict=True))


def _texts(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values, pa.large_string())
    except (pa.ArrowException, TypeError):  # true, or a list where a figure belongs: the reader will name it
        return pa.array([None if value is None else str(value) for value in values], pa.large_string())


class _Rows:
    """One dataset's rows, packed into columns a batch at a time to save memory."""

    def __init__(self) -> None:
        self.open: list[dict[str, Any]] = []
        self.packed: list[pd.DataFrame] = []

    def add(self, row: dict[str, Any]) -> None:
        self.open.append(row)
        if len(self.open) == _BATCH:
            self.pack()
            check_rows(len(self.packed) * _BATCH)

    def pack(self) -> None:
        rows, self.open = self.open, []
        if rows:
            names = dict.fromkeys(chain.from_iterable(rows))
            places = [row["place"] for row in rows]
            cells = {name: _texts([row.get(name) for row in rows]) for name in names if name != "place"}
            self.packed.append(pa.table({"place": places, **cells}).to_pandas())


def json_frames(path: Path, columns: Sequence[Column]) -> list[pd.DataFrame]:
    """A table for each dataset, indexed by its bridge's place in the file. Other keys are dropped as they are met.

    This serves an SNBI submission, and the properties of a GeoJSON or ArcGIS layer.
    """
    homes = {column.name: name for name, items in DATASETS.items() for column in items}
    datasets = {name: _Rows() for name in DATASETS}
    bridges = 0

    @lru_cache(maxsize=4096)
    def shape(keys: tuple[str, ...]) -> tuple[dict[str, str], list[str], str]:
        """For an object with these keys: those that are read, with their columns; the others; and its dataset."""
        found = {key: item for key in keys if (item := claim(key, tuple(columns))) and not item.vagueness}
        names = {key: item.column.name for key, item in found.items() if item.column.name.isupper()}
        among = [homes.get(name, "bridge") for name in names.values() if name not in (STATE, NUMBER)]
        home = "bridge" if "bridge" in among else next(iter(among), "")
        return names, [key for key in keys if key not in names], home

    def gather(entry: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
        """Called for each object, innermost first. A set with no bridge number is handed up to its bridge."""
        nonlocal bridges
        names, others, home = shape(tuple(entry))
        row = {name: entry[key] for key, name in names.items()}
        if home != "bridge" and row.get(NUMBER) is None:
            return (home, row) if home else None
        home = home or "bridge"
        bridges += home == "bridge"
        owner = {name: row[name] for name in (STATE, NUMBER) if name in row}
        owner["place"] = bridges + (home != "bridge")
        datasets[home].add(row | owner)
        for key in others:
            if type(entry[key]) is list:
                for item in entry[key]:
                    if type(item) is tuple:
                        datasets[item[0]].add(item[1] | owner)
        return None

    try:
        json.loads(
            _text(path), object_hook=gather, parse_int=str, parse_float=str, parse_constant=lambda _: None
        )
        for rows in datasets.values():
            rows.pack()
    except json.JSONDecodeError as error:
        raise InputError(
            f"it is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from error
    except UnicodeError as error:
        raise InputError("its text is damaged. Save it again.") from error
    except RecursionError as error:
        raise InputError("its JSON is nested too deeply to be a list of bridges.") from error
    if not bridges:
        raise InputError(
            "it holds no bridge. SNBI's JSON is a list of objects with the keys BID01 and BAP03."
        )
    return [pd.concat(rows.packed).set_index("place") for rows in datasets.values() if rows.packed]
