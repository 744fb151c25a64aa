"""Ranking the bridges of a National Bridge Inventory file by expected annual loss, with no pier data."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..sites.errors import InputError
from ..sites.nbi import SCOUR_CRITICAL, owner_codes, read_nbi
from ..sites.nbi.codes import CULVERT
from ..sites.notes import note
from ..sites.tables import Source, Table
from .assumptions import load_assumptions
from .hyrisk import hyrisk
from .limits import check_budget
from .programme.chance import critical_chances
from .programme.fill_in import pier_table
from .programme.outcome import Screening, is_out_of_service
from .programme.plan import next_steps, plan_table, suitable_actions

__all__ = ["Screening", "pier_table", "screen"]

_DOLLARS = ("failure_cost", "rebuild_cost", "detour_cost", "life_cost")
_COLUMNS = (
    *("rank", "state", "structure_number", "carries", "crosses", "owner", "latitude", "longitude"),
    *("expected_annual_loss", "annual_probability", *_DOLLARS, "scour_code", "scour_critical", "closed"),
    *("overtopping", "traffic", "detour_km", "detour_flag", "deck_area_m2", "piers", "assumed", "source_row"),
    *(
        "assumed_share",
        "rank_without_stand_ins",
        "critical_chance",
        "looks_critical",
        "likeness",
        "chance_reasons",
    ),
    *("next_step", "funded", "county", "year_built", "culvert", "foundation", "snbi_codes"),
)


def _ranked(risks: pd.DataFrame) -> pd.DataFrame:
    risks = risks.assign(expected_annual_loss=risks["expected_annual_loss"].round(2))
    order = {"expected_annual_loss": False, "state": True, "structure_number": True}
    table = risks.sort_values(list(order), ascending=list(order.values()), ignore_index=True)
    known = table["expected_annual_loss"] * table["known_share"]
    return table.assign(
        rank=np.arange(1, len(table) + 1),
        rank_without_stand_ins=known.rank(method="first", ascending=False).astype("int64"),
        assumed_share=(1 - table["known_share"]).round(3),
        out_of_service=is_out_of_service(table),
    )


def _shown(bridges: pd.DataFrame, offered: pd.DataFrame, plan: pd.DataFrame | None) -> pd.DataFrame:
    culvert = bridges["structure_type"] == CULVERT
    funded = pd.Series(np.nan, bridges.index, "str")
    if plan is not None:
        for action, rows in plan.groupby("action"):
            funded[rows.index] = (funded[rows.index] + f"; {action}").fillna(action)
    return bridges.assign(
        **{name: bridges[name].round().astype("int64") for name in _DOLLARS},
        owner=bridges["owner"].round().astype("Int64").astype("str").str.zfill(2),
        scour_critical=bridges["scour_code"].isin(SCOUR_CRITICAL),
        detour_km=(bridges["detour"] / 1000).round(3),
        deck_area_m2=bridges["deck_area"].round(1),
        piers=(bridges["spans"] - 1).mask(culvert, 0),
        culvert=culvert,
        next_step=next_steps(offered).astype("str"),
        funded=funded,
    )[list(_COLUMNS)]


def _chosen(table: Table, codes: list[int]) -> pd.Series:
    records, name = table.records, table.source or "The table"
    wet = records["over_water"]
    chosen = wet & records["owner"].isin(codes) if codes else wet
    if records.empty and len(table.problems):
        first = table.problems.iloc[0]
        raise InputError(f"{name} has no row that can be read. Row {first['source_row']}: {first['reason']}.")
    if not chosen.any():
        present = ", ".join(f"{code:02.0f}" for code in sorted(records["owner"][wet].dropna().unique()))
        whose = f" of that owner. Its owners are: {present or 'not given'}" if wet.any() else ""
        raise InputError(f"{name} has no bridge over water{whose}.")
    if codes and (unowned := (wet & records["owner"].isna()).sum()):
        note(f"Bridges whose owner is blank or not understood are left out: {unowned:,}.")
    return chosen


def screen(
    source: Source,
    *,
    owners: Iterable[str | int] | str = (),
    budget: float | None = None,
    assumptions: Path | str | Mapping[str, Any] | None = None,
    **table_options: Any,
) -> Screening:
    """Rank the bridges over water that belong to `owners` (codes of item 22 or words; all if there are none).

    With a `budget` in dollars, plan for them too. `critical_chance` is learned from every owner's bridges.
    """
    check_budget(budget)
    codes = owner_codes([owners] if isinstance(owners, str) else owners)
    settings = load_assumptions(assumptions)
    table = read_nbi(source, **table_options)
    chosen, wet = _chosen(table, codes), table.records["over_water"]
    rejected, name = table.problems, table.source.name if table.source else ""
    bridges = hyrisk(table.records[wet], settings)
    del table  # a national file is large
    chances, score = critical_chances(bridges, settings)
    bridges = _ranked(bridges.join(chances)[chosen[wet]])
    offered = suitable_actions(bridges, settings)
    plan = None if budget is None else plan_table(bridges, offered, budget, settings)
    bridges = _shown(bridges, offered, plan)
    counts = {
        "structures": len(wet),
        "not_over_water": (~wet).sum(),
        "other_owners": (wet & ~chosen).sum(),
        "ranked": len(bridges),
        "scour_critical": bridges["scour_critical"].sum(),
        "failed": (bridges["scour_code"] == "0").sum(),
        "detours_flagged": bridges["detour_flag"].notna().sum(),
        "no_position": bridges["latitude"].isna().sum(),
        "rejected_cells": len(rejected),
        "rejected_rows": (rejected["column"] == "").sum(),
    }
    whole = {name: int(count) for name, count in counts.items()}
    return Screening(bridges, plan, offered, rejected, whole, score, budget, settings, name)
