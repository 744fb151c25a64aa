"""Inventories of any size that vary as real ones do. No two records are alike."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from scourcast.sites.bundled import FIELD_FILE

PIECE = 1_000_000  # records generated at once


@cache
def _measured() -> pd.DataFrame:
    records = pd.read_csv(FIELD_FILE)
    return records[records["velocity_fps"].gt(0) & records["width_ft"].notna()]


def inventory(records: int, seed: int = 0, foundations: bool = True) -> pd.DataFrame:
    """A table as an engineer keeps it: US units, a few decimals, text ids, gaps, and a rare unusable row.

    Each bridge is a USGS field record, blanks and all, with its sizes scattered by bridge and again by pier.
    It has one to five piers, each at the 100-year flood and most at the 500-year flood too.
    `foundations` adds the depths that turn on margins, triggers and measures.
    """
    random = np.random.default_rng(seed)
    pier = np.repeat(np.arange(records), 1 + (random.random(records) < 0.7))[:records]
    bridge = np.repeat(np.arange(records), random.integers(1, 6, records))[pier]
    larger = np.diff(pier, prepend=-1) == 0
    like = _measured().iloc[random.integers(len(_measured()), size=records)[bridge]].reset_index(drop=True)

    def scatter(column: str, by_bridge: float, by_pier: float, most: float) -> pd.Series:
        noise = random.normal(0, by_bridge, records)[bridge] + random.normal(0, by_pier, records)[pier]
        return (like[column] * np.exp(noise)).clip(0.01, most)

    velocity = scatter("velocity_fps", 0.2, 0.2, 25) * np.where(larger, 1.2, 1)
    width = scatter("width_ft", 0.3, 0.1, 150)
    table = pd.DataFrame(
        {
            "bridge_id": f"{seed:02d}-" + pd.Series(bridge).astype("str").str.zfill(6),
            "pier_id": pd.Series(pier - pier[np.searchsorted(bridge, bridge)] + 1).astype("str"),
            "width_ft": width.round(2),
            "length_ft": np.fmax(scatter("length_ft", 0.2, 0, 300), width).round(2),
            "attack_angle_deg": like["attack_angle_deg"],
            "nose": like["nose"],
            "return_period_yr": np.where(larger, 500, 100),
            "velocity_fps": velocity.round(2).mask(random.random(records) < 0.001),
            "depth_ft": (scatter("depth_ft", 0.2, 0.3, 150) * np.where(larger, 1.15, 1)).round(2),
            "d50_mm": scatter("d50_mm", 0.4, 0, 500).round(3),
            "sigma_g": scatter("sigma_g", 0.1, 0, 30).clip(lower=1.05).round(2),
            "debris": like["debris"],
            "latitude": random.uniform(30, 48, records)[bridge].round(5),
            "longitude": random.uniform(-122, -75, records)[bridge].round(5),
        }
    )
    depth = (width * random.uniform(1.5, 6, records)[pier] + 5).clip(upper=200).round(1)
    return table.assign(foundation_depth_ft=depth.mask(bridge % 7 == 6)) if foundations else table


def write_inventory(path: Path, records: int, foundations: bool) -> None:
    """The suffix picks the format. CSV and Parquet are written in pieces, so any size fits in memory."""
    if path.suffix == ".xlsx":
        inventory(records, 0, foundations).to_excel(path, index=False)
        return
    pieces = (
        pa.Table.from_pandas(inventory(min(PIECE, records - start), seed, foundations), preserve_index=False)
        for seed, start in enumerate(range(0, records, PIECE))
    )
    first = next(pieces)
    with (csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter)(path, first.schema) as writer:
        writer.write_table(first)
        for piece in pieces:
            writer.write_table(piece)
