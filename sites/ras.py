"""A HEC-RAS 1D steady plan (`*.p01.hdf`) as an inventory: a record for each pier and profile."""

import re
import warnings
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import pandas as pd

from .conditions import Floats
from .errors import InputError
from .inventory import INVENTORY_COLUMNS
from .units import display_unit, find_unit, round_si

METHOD = "the main channel's maximum depth and mean velocity at the cross section upstream of the bridge"
_SYSTEMS = {"US Customary": "us", "SI Units": "si"}
_OUTPUT = "Results/Steady/Output"
_PROFILES = f"{_OUTPUT}/Output Blocks/Base Output/Steady Profiles"
_RESULTS = {  # by profile and cross section
    "Water Surface": "length",
    "Additional Variables/Velocity Channel": "velocity",
    "Flow": "discharge",
}
_STRUCTURES = ("Attributes", "Pier Attributes", "Pier Data", "Profile Data", "Table Info")
_RETURN_PERIOD = re.compile(r"(\d+)[ _-]?(?:yr|year)s?(?: flood)?", re.IGNORECASE)


class _Flow(NamedTuple):
    """One profile at the cross section upstream of a bridge, in the plan's units."""

    profile: str
    bed: float  # the main channel's lowest point
    surface: float
    velocity: float
    discharge: float


def _text(value: Any) -> str:
    return (value.decode("cp1252", "replace") if isinstance(value, bytes) else str(value)).strip()


def _check_plan(plan: h5py.File) -> str:
    """The plan's unit system, if it is one that can be imported."""
    if _text(plan.attrs.get("File Type", "")) != "HEC-RAS Results":
        raise InputError("it holds no HEC-RAS results. Give the plan's output, named like Project.p01.hdf.")
    if "Results/Unsteady" in plan:
        kind = "a 2D" if "Geometry/2D Flow Areas" in plan else "an unsteady"
        raise InputError(
            f"it is {kind} plan, and only 1D steady plans can be imported. Run the peak flows as steady "
            "profiles, or enter each pier's depth and velocity in the table from `scourcast template`."
        )
    if _PROFILES not in plan:
        raise InputError("it has no steady flow results. Compute the plan in HEC-RAS 6 or later.")
    solution = _text(plan["Results/Steady/Summary"].attrs["Solution"])
    if "Finished Successfully" not in solution:
        raise InputError(f"the run did not finish ({solution}). Compute the plan again.")
    structures = plan.get("Geometry/Structures", {})
    if not len(structures.get("Pier Attributes", ())):
        bridges = any(_text(row["Type"]) == "Bridge" for row in structures.get("Attributes", ()))
        raise InputError("none of its bridges has piers." if bridges else "it has no bridge.")
    system = _text(plan.attrs["Units System"])
    if system not in _SYSTEMS:
        raise InputError(f"its unit system, {system!r}, is not known.")
    return _SYSTEMS[system]


def _result(plan: h5py.File, name: str, system: str) -> Floats:
    """A result in the plan's units, which are checked against those that it states for itself."""
    values = plan[f"{_PROFILES}/Cross Sections/{name}"]
    stated = _text(values.attrs["Variable_Unit"].ravel()[-1])
    if find_unit(stated, _RESULTS[name]) is not display_unit(_RESULTS[name], system):
        raise InputError(f"its result {name!r} is in {stated!r}, which is not the unit of the plan.")
    return values[:].astype(float)


def _sections(table: np.ndarray, station: str) -> dict[tuple[str, ...], int]:
    return {
        tuple(_text(row[name]) for name in ("River", "Reach", station)): at for at, row in enumerate(table)
    }


def _channel_bed(sections: h5py.Group, at: int) -> float:
    banks = sections["Attributes"][at]
    start, count = sections["Station Elevation Info"][at]
    station, elevation = sections["Station Elevation Values"][start : start + count].T
    return float(elevation[(station >= banks["Left Bank"]) & (station <= banks["Right Bank"])].min())


def _points(data: np.ndarray, row: np.void, name: str) -> Floats:
    start = row[f"{name} (Index)"]
    return data[start : start + row[f"{name} (Count)"]].astype(float)


def _wetted_width(outline: Floats, flow: _Flow) -> float:
    """The pier's greatest width between the channel's bed and the water surface. A buried footing is left out."""
    width, elevation = outline.T
    if (np.diff(elevation) < 0).any():
        raise InputError("a pier's widths are not listed from the bottom up. Mend it in HEC-RAS.")
    ends = np.interp([flow.bed, max(flow.bed, flow.surface)], elevation, width)
    return float(np.max([*ends, *width[(elevation > flow.bed) & (elevation < flow.surface)]]))


def _bridge_records(
    structures: dict[str, np.ndarray], at: int, flows: list[_Flow]
) -> Iterator[dict[str, Any]]:
    bridge = structures["Attributes"][at]
    piers = structures["Pier Attributes"]
    name = _text(bridge["Groupname"])
    skew = float(np.nan_to_num(bridge["Pier Skew"]))  # 0 unless it was entered, so 0 says nothing
    low_chord = _points(structures["Profile Data"], structures["Table Info"][at], "US BR Lid Profile")[:, 1]
    if len(low_chord) and (drowned := [flow.profile for flow in flows if flow.surface > low_chord.max()]):
        warnings.warn(
            f"{name}: the water is above the low chord in {', '.join(drowned)}, so pressure flow adds to the scour.",
            stacklevel=1,
        )
    for number, pier in enumerate(np.sort(piers[piers["Structure ID"] == at], order="US Station"), 1):
        outline = _points(structures["Pier Data"], pier, "US Profile")
        for flow in flows:
            years = _RETURN_PERIOD.fullmatch(flow.profile)
            yield {
                "bridge_id": name,
                "pier_id": str(number),
                "profile": flow.profile,
                "width": _wetted_width(outline, flow),
                "length": float(bridge["Weir Width"]) if skew else np.nan,  # the deck's width along the flow
                "attack_angle": skew or np.nan,
                "nose": None,
                "velocity": abs(flow.velocity),
                "depth": max(flow.surface - flow.bed, 0.0),
                "discharge": abs(flow.discharge),
                "return_period": float(years[1]) if years else np.nan,
                "d50": np.nan,
                "debris": "substantial" if pier["Use Debris"] else None,
                "foundation_depth": np.nan,
                "hydraulics_method": f"HEC-RAS 1D steady: {METHOD} (RS {_text(bridge['US RS'])})",
            }


def _records(plan: h5py.File, system: str) -> Iterator[dict[str, Any]]:
    structures = {name: plan[f"Geometry/Structures/{name}"][:] for name in _STRUCTURES}
    sections = plan["Geometry/Cross Sections"]
    drawn = _sections(sections["Attributes"][:], "RS")
    computed = _sections(plan[f"{_OUTPUT}/Geometry Info/Cross Section Attributes"][:], "Station")
    profiles = [_text(name) for name in plan[f"{_PROFILES}/Profile Names"]]
    results = np.stack([_result(plan, name, system) for name in _RESULTS], axis=-1)
    with_piers = set(structures["Pier Attributes"]["Structure ID"])
    for at, bridge in enumerate(structures["Attributes"]):
        upstream = tuple(_text(bridge[f"US {name}"]) for name in ("River", "Reach", "RS"))
        if at in with_piers and upstream in computed:
            bed = _channel_bed(sections, drawn[upstream])
            figures = results[:, computed[upstream]].tolist()
            flows = [_Flow(name, bed, *row) for name, row in zip(profiles, figures, strict=True)]
            yield from _bridge_records(structures, at, flows)
        elif at in with_piers or _text(bridge["Type"]) == "Bridge":
            lack = "cross section upstream" if at in with_piers else "piers"
            warnings.warn(f"{_text(bridge['Groupname'])} is left out: it has no {lack}.", stacklevel=1)


def import_ras(path: str | PathLike[str]) -> pd.DataFrame:
    """The piers of a plan, in its own units and ready for `read_inventory`. What it does not hold is blank."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file.")
    try:
        with h5py.File(path, "r", locking=False) as plan:  # HEC-RAS may have it open
            system = _check_plan(plan)
            piers = pd.DataFrame(_records(plan, system))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, LookupError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"{path} is not a whole HEC-RAS 6 plan output, named like Project.p01.hdf ({error})."
        ) from error
    if piers.empty:
        raise InputError(f"{path}: none of its piers has a cross section upstream.")
    known = [column for column in INVENTORY_COLUMNS if column.name in piers]
    piers = piers.assign(**{column.name: round_si(piers[column.name]) for column in known if column.numeric})
    return piers.rename(columns={column.name: column.header(system) for column in known})
