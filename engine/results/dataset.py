"""The result dataset: building it from arrays, and opening a stored one."""

import json
from collections.abc import Hashable
from dataclasses import asdict
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.errors import InputError, require_extra
from ...sites.gaps import ASSUMABLE
from ...sites.tables import Table
from ...sites.units import UNITS
from ..block import Job, Results
from ..decisions.measures import ACTIONS
from ..decisions.status import NEEDS
from ..decisions.workings import FLOODS, RATING_STEPS, RETURN_PERIODS
from ..equations import EQUATIONS
from ..models.pier import MEMBERS
from .netcdf import read_netcdf
from .upgrades import from_version_1
from .variables import VARIABLES, Variable

FORMAT_VERSION = 2
NETCDF, ZARR = "envelopes.nc", "envelopes.zarr"
_VERSION = version("scourcast")
_SI_UNITS = {
    **{dimension: next(u.label for u in units if u.factor == 1) for dimension, units in UNITS.items()},
    **{
        "angle": "degree",
        "discharge": "m3/s",
        "unit_discharge": "m2/s",
        "area": "m2",
        "years": "year",
        "number": "1",
        "money": "USD",
    },
}


def _attributes(variable: Variable) -> dict[str, Any]:
    attributes: dict[str, Any] = {"long_name": variable.description}
    if variable.dimension:
        attributes["units"] = _SI_UNITS[variable.dimension]
    if variable.choices:
        attributes["flag_values"] = np.arange(-1, len(variable.choices), dtype=np.int8)
        attributes["flag_meanings"] = " ".join(["unknown", *variable.choices])
    return attributes


def run_attributes(job: Job, inventory: Table) -> dict[str, Any]:
    """What a reader needs to repeat the run."""
    return {
        "title": "Bridge pier scour envelopes",
        "format_version": FORMAT_VERSION,
        "scourcast_version": _VERSION,
        "assessed_on": date.today().isoformat(),
        "method": job.model.method,
        "model": job.model.fingerprint,
        "confidence": job.confidence,
        "seed": "none" if job.seed is None else str(job.seed),
        "scenarios": json.dumps([asdict(scenario) for scenario in job.scenarios]),
        "source": inventory.source.name if inventory.source else "",
        "unit_system": inventory.unit_system,
        "ignored_columns": json.dumps(list(inventory.ignored)),
        **(job.decisions.attributes if job.decisions else {}),
    }


def rejected_arrays(rejected: pd.DataFrame) -> Results:
    return {
        f"rejected_{name}": values.to_numpy(np.int64 if name == "source_row" else object)
        for name, values in rejected.items()
    }


def as_variables(arrays: Results) -> dict[Hashable, xr.Variable]:
    return {
        name: xr.Variable(variable.dims, arrays[name], _attributes(variable), fastpath=True)
        for name, variable in VARIABLES.items()
        if name in arrays
    }


def build_dataset(arrays: Results, job: Job, attributes: dict[str, Any]) -> xr.Dataset:
    labels = {
        "scenario": [scenario.name for scenario in job.all_scenarios],
        "member": MEMBERS,
        "equation": EQUATIONS,
        "input": ASSUMABLE,
        **({"need": NEEDS, "action": ACTIONS, "flood": FLOODS} if job.decisions else {}),
    }
    steps = {
        "period": ("frequency_discharge", RETURN_PERIODS),
        "rating_step": ("rating_discharge", RATING_STEPS),
        "what_if": ("what_if_margin", job.decisions.what_if if job.decisions else ()),
    }
    return xr.Dataset(
        as_variables(arrays),
        {name: np.array(list(values), dtype=object) for name, values in labels.items()}
        | {name: np.array(values) for name, (variable, values) in steps.items() if variable in arrays},
        attributes,
    )


def stored_results(path: Path | str) -> Path:
    """The netCDF file or Zarr store that `path` is, or holds."""
    path = Path(path)
    for candidate in (path / NETCDF, path / ZARR, path):
        if candidate.is_file() or (candidate / "zarr.json").is_file():
            return candidate
    raise InputError(f"{path} holds no {NETCDF} or {ZARR}. Give a folder written by `scourcast assess`.")


def open_results(path: Path | str) -> xr.Dataset:
    """Open stored results. A netCDF file is read whole and closed; a Zarr store is read as it is used."""
    path = stored_results(path)
    if path.is_dir():
        require_extra("cluster", "zarr")
    try:
        if path.is_dir():
            results = xr.open_zarr(path, chunks=None, consolidated=False, decode_timedelta=False)
        else:
            results = read_netcdf(path)
    except (OSError, ValueError, KeyError, RuntimeError, AttributeError, TypeError) as error:
        raise InputError(f"{path} is damaged, or is not a scourcast result: {error}") from error
    found = results.attrs.get("format_version")
    if found is None or "envelope" not in results:
        raise InputError(f"{path} is not a scourcast result.")
    if found == 1:
        return from_version_1(results)
    if found != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {found}; this scourcast reads up to {FORMAT_VERSION}. Upgrade it."
        )
    return results
