"""Ranking the bridges of a National Bridge Inventory file by expected annual loss, with no pier data."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..sites.errors import InputError
from ..sites.nbi import SCOUR_CRITICAL, owner_codes, qualified_numbers, read_nbi
from ..sites.tables import Source
from ..sites.template import template
from .assumptions import Assumptions, load_assumptions
from .hyrisk import hyrisk
from .results.files import Inputs, output_folder
from .results.spreadsheets import write_csv

FORMAT_VERSION = 1
TOP_BRIDGES = 25
MOST_PIERS = 100  # rows for one bridge in the table to fill in
CULVERT = 19  # item 43B
_DOLLARS = ("failure_cost", "rebuild_cost", "detour_cost", "life_cost")
_COLUMNS = (
    *("rank", "state", "structure_number", "carries", "crosses", "owner", "latitude", "longitude"),
    *("expected_annual_loss", "annual_probability", *_DOLLARS, "scour_code", "scour_critical", "closed"),
    *("overtopping", "traffic", "detour_km", "detour_flag", "deck_area_m2", "piers", "assumed", "source_row"),
)


@dataclass(frozen=True)
class Screening:
    bridges: pd.DataFrame  # the rows of bridges.csv, highest loss first
    rejected: pd.DataFrame  # cells that could not be read
    counts: dict[str, int]
    assumptions: Assumptions


def _over_water(records: pd.DataFrame) -> pd.Series:
    """Item 113 decides, unless item 42B names a waterway (5-9). With no word from either, a bridge stays in."""
    code, under = records["scour_code"], records["service_under"]
    dry = (code == "N") | (code.isna() & under.between(1, 4))
    return ~dry | (under >= 5)


def _ranked(risks: pd.DataFrame) -> pd.DataFrame:
    spans = risks["main_spans"] + risks["approach_spans"].fillna(0)
    table = risks.assign(
        **{name: risks[name].round().astype("int64") for name in _DOLLARS},
        expected_annual_loss=risks["expected_annual_loss"].round(2),
        owner=risks["owner"].round().astype("Int64").astype("str").str.zfill(2),
        scour_critical=risks["scour_code"].isin(SCOUR_CRITICAL),
        closed=risks["open_code"].str.upper() == "K",
        detour_km=risks["detour"] / 1000,
        deck_area_m2=risks["deck_area"].round(1),
        piers=(spans.where(spans >= 1) - 1).mask(risks["structure_type"] == CULVERT, 0),
    )[list(_COLUMNS[1:])]
    order = {"expected_annual_loss": False, "state": True, "structure_number": True}
    table = table.sort_values(list(order), ascending=list(order.values()), ignore_index=True)
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table


def screen(
    source: Source,
    *,
    owners: Iterable[str | int] | str = (),
    assumptions: Path | str | Mapping[str, Any] | None = None,
    **table_options: Any,
) -> Screening:
    """Rank the bridges over water that belong to `owners` (codes of item 22 or words; all if there are none)."""
    codes, settings = (
        owner_codes([owners] if isinstance(owners, str) else owners),
        load_assumptions(assumptions),
    )
    table = read_nbi(source, **table_options)
    records = table.records
    wet = _over_water(records)
    chosen = wet & records["owner"].isin(codes) if codes else wet
    if not chosen.any():
        present = ", ".join(f"{code:02.0f}" for code in sorted(records["owner"][wet].dropna().unique()))
        whose = f" of that owner. Its owners are: {present or 'not given'}" if wet.any() else ""
        raise InputError(f"{table.source or 'The table'} has no bridge over water{whose}.")
    bridges = _ranked(hyrisk(records[chosen], settings))
    counts = {
        "structures": len(records),
        "not_over_water": (~wet).sum(),
        "other_owners": (wet & ~chosen).sum(),
        "ranked": len(bridges),
        "scour_critical": bridges["scour_critical"].sum(),
        "failed": (bridges["scour_code"] == "0").sum(),
        "detours_flagged": bridges["detour_flag"].notna().sum(),
        "no_position": bridges["latitude"].isna().sum(),
        "rejected_cells": len(table.problems),
    }
    return Screening(bridges, table.problems, {name: int(count) for name, count in counts.items()}, settings)


def pier_table(bridges: pd.DataFrame, top: int = TOP_BRIDGES, system: str = "us") -> pd.DataFrame:
    """An inventory to fill in: a row for each pier of the `top` standing bridges that have piers, or may have."""
    chosen = bridges[(bridges["piers"] != 0) & (bridges["scour_code"] != "0")].head(top)
    names = qualified_numbers(chosen) if bridges["state"].nunique() > 1 else chosen["structure_number"]
    rows = chosen.index.repeat(chosen["piers"].fillna(1).clip(1, MOST_PIERS).astype(int))
    piers = chosen.assign(bridge_id=names).loc[rows, ["bridge_id", "latitude", "longitude"]]
    piers = piers.assign(pier_id=piers.groupby(level=0).cumcount().to_numpy() + 1).reset_index(drop=True)
    blank = template(system).iloc[:0].reindex(piers.index)
    return blank.assign(
        **{header: piers[name] for header in blank if (name := header.removesuffix("_deg")) in piers}
    )


def summary(screening: Screening) -> dict[str, Any]:
    loss = round(float(screening.bridges["expected_annual_loss"].sum()), 2)
    return {**screening.counts, "expected_annual_loss": loss}


def write_screening(
    screening: Screening, folder: Path | str, top: int = TOP_BRIDGES, system: str = "us", inputs: Inputs = ()
) -> None:
    """Write bridges.csv, piers_to_fill.csv, screening.json (the counts and assumptions) and any rejected.csv."""
    record = {
        "format_version": FORMAT_VERSION,
        **summary(screening),
        "hyrisk": screening.assumptions["hyrisk"],
    }
    with output_folder(folder, "screen", inputs) as new:
        write_csv(screening.bridges, new / "bridges.csv")
        write_csv(pier_table(screening.bridges, top, system), new / "piers_to_fill.csv")
        (new / "screening.json").write_text(json.dumps(record, indent=2), encoding="utf-8")
        if len(screening.rejected):
            write_csv(screening.rejected, new / "rejected.csv")
