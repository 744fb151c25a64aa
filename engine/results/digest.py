"""Views of a result dataset that figures, pages and exports share. Lengths stay in SI unless a name says not."""

import json
import re
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.bridge_columns import ABUTMENT, KINDS
from ...sites.conditions import Conditions, Floats
from ...sites.display import Display
from ...sites.grouping import group_argmax, group_max
from ...sites.units import UNITS, Unit
from ..decisions.status import listed
from .names import pier_name
from .ranking import pier_columns
from .variables import VARIABLES


def display_of(results: xr.Dataset) -> Display:
    return Display(results.attrs["unit_system"])


def unit_of(results: xr.Dataset, dimension: str = "length") -> Unit:
    return display_of(results).unit(dimension)


def shown(results: xr.Dataset, name: str, at: Any = ...) -> Any:
    """A variable's values in the inventory's units; NaN where the dataset has no such variable."""
    if name not in results.variables:
        return np.full(results.sizes["pier"], np.nan)[at]
    return display_of(results).value(results.variables[name].values[at], VARIABLES[name].dimension)


def run_warnings(results: xr.Dataset) -> list[str]:
    return json.loads(results.attrs.get("warnings", "[]"))


def labels(results: xr.Dataset, dim: str) -> list[str]:
    return [str(name) for name in results.variables[dim].values]


def name_of(results: xr.Dataset, pier: int) -> str:
    return pier_name(
        *(shown(results, name, pier) for name in ("bridge_id", "pier_id", "governing_row", "kind"))
    )


def is_abutment(results: xr.Dataset, at: Any = ...) -> Any:
    return shown(results, "kind", at) == KINDS[ABUTMENT]


def applying(results: xr.Dataset, name: str, record: Any = ...) -> Floats:
    """A (record, scenario) variable as shown, with NaN for a design flood that the record does not have."""
    values = shown(results, name, record)
    return np.where(shown(results, "applies", record), values, np.nan) if "applies" in results else values


def by_scenario(results: xr.Dataset) -> Floats:
    """Each foundation's deepest scour under each scenario, as shown: (pier, scenario)."""
    return group_max(applying(results, "scour"), results["pier_index"].values)


def record_at(results: xr.Dataset, source_row: int) -> int:
    return int(np.argmax(results.variables["source_row"].values == source_row))


def governing_cell(results: xr.Dataset, pier: int, scenario: str | None = None) -> tuple[int, int]:
    """The record that gives a pier's envelope, and the position of `scenario` (default: the governing one)."""
    scenario = scenario or shown(results, "governing_scenario", pier)
    return record_at(results, shown(results, "governing_row", pier)), labels(results, "scenario").index(
        scenario
    )


def conditions_at(results: xr.Dataset, record: int, scenario: int) -> Conditions:
    """What the model scored for one record under one scenario, in SI."""

    def value(name: str) -> Any:
        values = results.variables.get(f"scenario_{name}", results.variables[name]).values
        return np.array([values[record, scenario] if values.ndim > 1 else values[record]])

    return Conditions(*map(value, Conditions._fields))


def positions(results: xr.Dataset) -> tuple[Floats, Floats]:
    """Each pier's longitude and latitude, from its first record that has both; else NaN."""
    if "latitude" not in results or "longitude" not in results:
        return np.full(results.sizes["pier"], np.nan), np.full(results.sizes["pier"], np.nan)
    longitude, latitude = results["longitude"].values, results["latitude"].values
    placed = np.isfinite(longitude + latitude)
    first = group_argmax(placed.astype(float), results["pier_index"].values)
    return np.where(placed, longitude, np.nan)[first], np.where(placed, latitude, np.nan)[first]


def pier_rows(results: xr.Dataset, piers: Any) -> list[dict[str, Any]]:
    """The rows of piers.csv for these piers, with no units in their keys, and with `pier`, `name` and `funded`."""
    part = results[[name for name, values in results.items() if "pier" in values.dims]].isel(pier=piers)
    suffixes = "|".join({unit_of(results, dimension).suffix for dimension in UNITS} - {""})
    table = pier_columns(part).rename(columns=lambda header: re.sub(f"_({suffixes})$", "", header))
    funded: dict[int, list[str]] = {}
    if "budget" in results.attrs:
        for pier, measure in zip(results["plan_pier"].values, results["plan_measure"].values, strict=True):
            funded.setdefault(pier, []).append(measure)
    rows = table.to_dict("records")
    for pier, row in zip(piers, rows, strict=True):
        row["name"] = pier_name(row["bridge_id"], row["pier_id"], row["governing_row"], row["kind"])
        row["pier"], row["funded"] = int(pier), " and ".join(funded.get(pier, ()))
    return rows


def record_table(results: xr.Dataset) -> pd.DataFrame:
    """A row for each record: its inputs as used, then its estimate and bound under each scenario."""

    def header(name: str) -> str:
        return display_of(results).header(name, VARIABLES[name].dimension)

    pier = results["pier_index"].values
    columns = {name: shown(results, name, pier) for name in ("bridge_id", "pier_id")}
    for name in ("source_row", "width", "width_normal", "length", "attack_angle", "d50", "sigma_g"):
        columns[header(name)] = shown(results, name)
    for name in ("velocity", "depth", "critical_velocity", "duration"):
        columns[header(name)] = shown(results, name, np.s_[:, 0])
    columns["assumed"] = listed(results["assumed"].values, labels(results, "input"))
    for name in ("scour", "scour_upper"):
        for scenario, values in zip(labels(results, "scenario"), applying(results, name).T, strict=True):
            columns[f"{scenario} {header(name)}"] = values
    return pd.DataFrame(columns).round(3)
