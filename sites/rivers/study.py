"""What an import gives: the inventory, the ground lines and the levels, in the units of its source."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...physics.hydraulics.supports import FIGURES
from ..columns import Column
from ..display import Display
from ..errors import InputError
from ..inventory import INVENTORY_COLUMNS
from ..units import round_si
from .details import apply_details
from .rows import Columns
from .solving import Solved

MOST_PICTURED = 200  # bridges
_FIRST = (
    *(
        "bridge_id",
        "pier_id",
        "kind",
        "flow_name",
        "return_period",
        "discharge",
        "rating_only",
        "velocity",
        "depth",
    ),
    *("width", "length", "attack_angle", "nose", "d50", "debris", "foundation_depth"),
)
_LAST = (*FIGURES[2:], "hydraulics_warning", "hydraulics_note")
_UNITS = {
    "length": ("elevation", "water_surface", "energy_grade", "hec_ras_water_surface"),
    "velocity": ("channel_velocity", "hec_ras_channel_velocity"),
    "discharge": ("discharge_over_road",),
}
_COLUMNS = {column.name: column for column in INVENTORY_COLUMNS} | {
    name: Column(name, dimension, exact=True) for dimension, names in _UNITS.items() for name in names
}


@dataclass
class Findings:
    """What some models gave, in SI."""

    rows: list[Columns] = field(default_factory=list)
    ground: list[Columns] = field(default_factory=list)
    levels: list[Columns] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    unreliable: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    solved: list[Sequence[Solved]] = field(default_factory=list)

    def add(self, cases: Sequence[Solved], keep: bool = True) -> None:
        """Add the runs of one river. With `keep`, their geometry stays for pictures."""
        first = cases[0]
        self.left_out |= first.left_out
        self.unreliable |= first.unreliable
        self.notes += first.model.notes
        self.notes += [
            f"{each.name} is not computed: {each.reason}."
            for each in first.model.omissions
            if not each.is_crossing
        ]
        self.levels += [case.levels() for case in cases]
        self.solved += [cases] if keep else []
        for crossing, *rows in zip(first.crossings, *(case.rows for case in cases), strict=True):
            count = len(crossing.supports)  # each foundation's rows stay together
            self.rows.append(
                {
                    name: np.hstack([each[name].reshape(count, -1) for each in rows]).ravel()
                    for name in rows[0]
                }
            )
            name = np.full(len(crossing.ground), crossing.bridge.name, object)
            self.ground.append(
                {"bridge_id": name, "station": crossing.ground[:, 0], "elevation": crossing.ground[:, 1]}
            )

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        return _table(self.rows), _table(self.ground), _table(self.levels)


@dataclass(frozen=True)
class Study:
    inventory: pd.DataFrame  # ready for `read_inventory`
    ground: pd.DataFrame  # the ground line under each bridge
    levels: pd.DataFrame  # each named flood at each section
    system: str
    left_out: Mapping[str, str]  # a crossing, and why
    unreliable: Mapping[
        str, Sequence[str]
    ]  # what was not computed, and the bridges whose levels depend on it
    notes: Sequence[str]
    solved: Sequence[
        Sequence[Solved]
    ]  # each river's cases; of a survey, only its first `MOST_PICTURED` bridges
    sources: Sequence[Path]

    def remarks(self) -> list[str]:
        """All that the user should know of what was not done."""
        left_out = [f"Left out: {name}: {reason}." for name, reason in self.left_out.items()]
        unreliable = [
            f"Not to be relied on, since their levels depend on {name}: {'; '.join(bridges)}."
            for name, bridges in self.unreliable.items()
            if bridges
        ]
        return [*left_out, *self.notes, *unreliable]

    def _header(self, name: str) -> str:
        return _COLUMNS[name].header(self.system)

    def counts(self) -> dict[str, int]:
        rows = self.inventory
        kinds = rows.drop_duplicates(["bridge_id", "pier_id"])["kind"]
        return {
            "bridges": rows["bridge_id"].nunique(),
            "piers": int((kinds == "pier").sum()),
            "abutments": int((kinds == "abutment").sum()),
            "profiles": rows["flow_name"][rows["rating_only"] == "no"].nunique(),
            "records": len(rows),
        }

    def flows(self) -> pd.DataFrame:
        """By bridge, each flow that has a name: its discharge, water surface, fastest velocity and warning."""
        rows = self.inventory[self.inventory["flow_name"].notna()]
        by = ["bridge_id", "flow_name", self._header("discharge"), self._header("water_surface_elevation")]
        most = {self._header("velocity"): "max", "hydraulics_warning": "first"}
        return rows.groupby(by, sort=False).agg(most).fillna({"hydraulics_warning": ""}).reset_index(by[1:])

    def flagged(self) -> list[str]:
        """The bridges with a warning in a named flood."""
        rows = self.inventory
        return (
            rows["bridge_id"][rows["hydraulics_warning"].notna() & (rows["rating_only"] == "no")]
            .unique()
            .tolist()
        )

    def lacking(self) -> list[str]:
        """The headers that the owner should fill, and has not for every foundation."""
        rows, header = self.inventory, self._header
        piers, floods = rows[rows["kind"] == "pier"], rows[rows["rating_only"] == "no"]
        depths = rows.reindex(columns=[header("foundation_depth"), header("critical_elevation")])
        blank = {
            name: piers[header(name)].isna().any() for name in ("length", "attack_angle", "nose", "debris")
        }
        blank |= {
            "d50": rows[header("d50")].isna().any(),
            "foundation_depth": depths.isna().all(axis=1).any(),
        }
        blank["return_period"] = not floods.groupby("bridge_id")[header("return_period")].count().all()
        return [header(name) for name, lacks in blank.items() if lacks]

    def differences(self) -> dict[str, Any]:
        """How far the recomputed levels and channel velocities are from HEC-RAS's; empty if none were recomputed."""
        if not any(cases[0].model.results and not cases[0].model.keep_results for cases in self.solved):
            return {}
        ours, theirs, speed, their_speed = (
            self.levels[self._header(prefix + name)]
            for name in ("water_surface", "channel_velocity")
            for prefix in ("", "hec_ras_")
        )
        gaps, shares = (ours - theirs).abs(), (speed / their_speed[their_speed > 0] - 1).abs()
        unit = Display(self.system).label()
        return {"mean": gaps.mean(), "worst": gaps.max(), "unit": unit, "velocity": shares.max()}


def _table(parts: Sequence[Columns]) -> pd.DataFrame:
    columns = {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}
    return pd.DataFrame(
        {
            name: pd.array(values, "str") if values.dtype == object else values
            for name, values in columns.items()
        }
    )


def _shown(table: pd.DataFrame, system: str) -> pd.DataFrame:
    shown = {}
    for name, values in table.items():
        column = _COLUMNS.get(name, Column(name))
        if column.numeric:
            figures = values.to_numpy(float) / column.usual_unit(system).factor
            values = (
                figures.round(7 if column.dimension == "angle" else 4) if column.exact else round_si(figures)
            )
        shown[column.header(system)] = values
    return pd.DataFrame(shown, copy=False)


def assemble(
    tables: Iterable[pd.DataFrame],
    found: Findings,
    details: Sequence[pd.DataFrame],
    system: str,
    sources: Sequence[Path],
) -> Study:
    """`tables` are the rows, ground and levels that were `found`."""
    rows, ground, levels = tables
    if rows.empty:
        reasons = "".join(f"\n  {name}: {reason}." for name, reason in list(found.left_out.items())[:20])
        source = sources[0] if sources else "The survey"
        raise InputError(f"{source}: it has no bridge{' that can be solved.' if reasons else '.'}{reasons}")
    rows = apply_details(rows, details, list(found.left_out))
    stability = rows.get("channel_stability", pd.Series("unstable", rows.index)).fillna("unstable")
    if not (holds := rows["only_if"].isna() | (rows["only_if"] == stability)).all():
        rows = rows[holds].reset_index(drop=True)
    others = [
        name
        for name in _COLUMNS
        if name in rows and name not in (*_FIRST, *_LAST) and rows[name].notna().any()
    ]
    rows = rows.reindex(columns=[*_FIRST, *others, *(name for name in _LAST if name in rows)])
    rows, ground, levels = (_shown(table, system) for table in (rows, ground, levels))
    return Study(
        rows, ground, levels, system, found.left_out, found.unreliable, found.notes, found.solved, sources
    )
