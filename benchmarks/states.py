"""Made-up bridge inventories. `python benchmarks/states.py` writes examples/state.csv again."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

NBI_WIDTH = 123  # columns in FHWA's files
_NAMES = ["ALDER", "BEAR", "CEDAR", "DEER", "ELM", "FOX", "GOOSE", "HAY", "IRON", "MILL", "OTTER", "PINE"]


def _packed(degrees: np.ndarray) -> np.ndarray:
    whole, rest = np.divmod((degrees * 360_000).astype(int), 360_000)
    return whole * 10**6 + rest // 6000 * 10**4 + rest % 6000


def made_up(bridges: int, states: int = 1) -> pd.DataFrame:
    """Bridges over water. Old ones with several spans and a poor channel are more often scour critical."""
    random = np.random.default_rng(0)
    pick, between = partial(random.choice, size=bridges), partial(random.integers, size=bridges)
    state, north, west = between(states), random.random(bridges), random.random(bridges)
    year, spans = between(1925, 2021), pick([1, 2, 3, 4, 6], p=[0.45, 0.2, 0.2, 0.1, 0.05])
    condition, channel = (
        np.clip(random.normal(6.5 + (year - 1972) / 45, 1).round(), 3, 9).astype(int) for _ in "ab"
    )
    culvert = random.random(bridges) < 0.15
    road = pick([1, 2, 6, 7, 9], p=[0.04, 0.1, 0.16, 0.25, 0.45])
    traffic = (10 ** random.normal(4.3 - 0.22 * road, 0.3)).astype(int)
    odds = np.exp(
        -2.6 + (1972 - year) / 30 + 0.6 * (6.5 - channel) + np.log(spans) - 2 * culvert + north - 0.5
    )
    critical, stable = pick(list("2333333333")), pick(list("45555788888888888889"))
    code = np.where(random.random(bridges) < odds / (1 + odds), critical, stable)
    code = np.where(random.random(bridges) < 0.12, pick(list("6UU")), code)
    closed = random.random(bridges) < 0.025
    return pd.DataFrame(
        {
            "STATE_CODE_001": (state + 54) % 56 + 1,
            "STRUCTURE_NUMBER_008": "X" + pd.Series(np.arange(bridges) + 1).astype("str").str.zfill(4),
            "COUNTY_CODE_003": 1 + 2 * (3 * (north * 3).astype(int) + (west * 3).astype(int)),
            "FEATURES_DESC_006A": "'"
            + pd.Series(pick(_NAMES))
            + pick([" CREEK'", " RIVER'", " RIVER; NORTH FORK'"], p=[0.6, 0.38, 0.02]),
            "FACILITY_CARRIED_007": "'ROUTE " + pd.Series(between(1, 200)).astype("str") + "'",
            "LAT_016": _packed(43.5 - 2 * (state % 7) + 2 * north),
            "LONG_017": _packed(88.5 + 3 * (state // 7) + 2.5 * west),
            "DETOUR_KILOS_019": np.where(random.random(bridges) < 0.03, 199, between(1, 30)),
            "OWNER_022": np.where(road < 7, 1, pick([2, 2, 3, 4])),
            "FUNCTIONAL_CLASS_026": road,
            "YEAR_BUILT_027": year,
            "ADT_029": traffic,
            "OPEN_CLOSED_POSTED_041": np.where(closed, "K", "A"),
            "STRUCTURE_TYPE_043B": np.where(culvert, 19, 2),
            "MAIN_UNIT_SPANS_045": spans,
            "STRUCTURE_LEN_MT_049": (spans * np.where(culvert, 6.5, random.uniform(8, 30, bridges))).round(1),
            "DECK_WIDTH_MT_052": (random.uniform(14, 18, bridges) - road).round(1),
            "SUBSTRUCTURE_COND_060": np.where(culvert, "N", condition.astype(str)),
            "CHANNEL_COND_061": channel,
            "CULVERT_COND_062": np.where(culvert, condition.astype(str), "N"),
            "WATERWAY_EVAL_071": pick([5, 6, 7, 8, 8, 8, 9]),
            "PERCENT_ADT_TRUCK_109": between(25),
            "SCOUR_CRITICAL_113": code,
        }
    )


def _write(table: pa.Table, path: Path) -> None:
    csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
    path.write_bytes(path.read_bytes().replace(b'"', b"").replace(b";", b","))


def nbi_file(folder: Path, bridges: int) -> Path:
    """FHWA's delimited layout, with rows as long as real ones and a comma in some names."""
    path = folder / f"nbi-{bridges}.txt"
    if not path.exists():
        table = pa.Table.from_pandas(made_up(bridges, 1 + bridges // 10_000))
        unused = pa.array(np.random.default_rng(0).integers(1000, size=bridges))
        for at in range(NBI_WIDTH - table.num_columns):
            table = table.append_column(f"UNUSED_{at}", unused)
        _write(table, path)
    return path


def snbi_file(folder: Path, bridges: int) -> Path:
    """The same bridges as an SNBI submission, with only the keys that are read."""
    appraisals = {"2": "CD-T", "3": "CD-T", "6": "0", "7": "BCE-T", "U": "U"}

    def entry(row: dict) -> str:
        item = {name.rpartition("_")[2]: value for name, value in row.items()}
        road = {"BF01": "H01", "BF02": "C", "BF03": item["007"], "BH01": "7", "BH17": item["019"]}
        bridge = {"BL01": item["001"], "BID01": item["008"], "BL02": item["003"], "BW01": item["027"]}
        bridge |= {"BL05": item["016"] / 1e6, "BL06": -item["017"] / 1e6, "BAP02": "1", "BCL01": "S01"}
        bridge |= {"BG02": round(item["049"] * 3.28, 1), "BG05": round(item["052"] * 3.28, 1)}
        bridge |= {
            "BC03": item["060"],
            "BC09": str(item["061"]),
            "BAP03": appraisals.get(item["113"], "AB-T"),
        }
        sets = {
            "Features": [
                road | {"BH09": item["029"], "BH10": item["029"] // 10},
                {"BF01": "W01", "BF02": "B"},
            ],
            "SpanSets": [{"BSP01": "M01", "BSP02": item["045"]}],
            "SubstructureSets": [{"BSB01": "A01", "BSB06": "P01"}],
            "PostingStatuses": [{"BPS01": "PO", "BPS02": "20240315"}],
        }
        return json.dumps(bridge | sets)

    path = folder / f"snbi-{bridges}.json"
    if not path.exists():
        rows = made_up(bridges, 1 + bridges // 10_000).to_dict("records")
        path.write_text("[" + ",\n".join(map(entry, rows)) + "]", encoding="utf-8")
    return path


if __name__ == "__main__":
    _write(pa.Table.from_pandas(made_up(400)), Path(__file__).parents[1] / "examples/state.csv")
