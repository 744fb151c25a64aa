"""A HEC-RAS plan's output (`.p01.hdf`): its geometry, and the levels that HEC-RAS computed."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from ...physics.hydraulics import geometry
from ...physics.hydraulics.geometry import FAR, Bridge, Face, Floats, Pier, River, Section, no_points
from ..display import Display
from ..errors import InputError
from ..units import find_unit
from .checks import check_line, check_outline, check_section
from .model import MOST_LEVELS, MOST_PROFILES, MOST_SECTIONS, Flood, Model, Omission, Results, return_period
from .ras_bridge import stand_ins
from .ras_geometry import reach_name, whole_blocks, whole_levees
from .ras_project import METHOD as SOLVED

METHOD = "HEC-RAS's own 1D steady levels; stream tubes, and flows other than its profiles, by scourcast"
SECTIONS, STRUCTURES = "Geometry/Cross Sections", "Geometry/Structures"
_SYSTEMS = {"US Customary": "us", "SI Units": "si"}
_OUTPUT = "Results/Steady/Output"
_PROFILES = f"{_OUTPUT}/Output Blocks/Base Output/Steady Profiles"
_FRICTION = {"friction": geometry.ARITHMETIC, "geometric": geometry.GEOMETRIC, "harmonic": geometry.HARMONIC}
_MISSING = 1e30  # HEC-RAS writes 3.4e38
_LARGEST_TABLE = 2**29  # bytes
_UNKNOWN_N = 0.05  # for a section whose level is always HEC-RAS's


def text(value: Any) -> str:
    return (value.decode("cp1252", "replace") if isinstance(value, bytes) else str(value)).strip()


def number(row: Any, name: str, blank: float = math.nan) -> float:
    """A field that may be blank, or absent from this version's layout."""
    value = float(row[name]) if row is not None and name in row.dtype.names else math.nan
    return value if abs(value) < _MISSING else blank


def place(row: Any, prefix: str = "", station: str = "RS") -> tuple[str, str]:
    return reach_name(text(row[f"{prefix}River"]), text(row[f"{prefix}Reach"])), text(row[prefix + station])


class Plan:
    """An open output file, checked to be a finished steady run."""

    def __init__(self, file: h5py.File) -> None:
        self.file, self._tables = file, dict[str, Any]()
        if "Results/Unsteady" in file:
            kind = "a 2D" if "Geometry/2D Flow Areas" in file else "an unsteady"
            raise InputError(
                f"it is {kind} plan, and only 1D steady plans can be imported. Run the peak flows as steady "
                "profiles, or enter each pier's depth and velocity in the table from `scourcast template`."
            )
        if _PROFILES not in file:
            raise InputError("it has no steady flow results. Give the text plan, named like Project.p01.")
        if "Finished Successfully" not in (end := text(file["Results/Steady/Summary"].attrs["Solution"])):
            raise InputError(f"the run did not finish ({end}). Compute the plan again.")
        if not any(text(row["Type"]) != "Lateral" for row in self.table(f"{STRUCTURES}/Attributes")):
            raise InputError("it has no bridge. If it is from before HEC-RAS 6, give the text plan (.p01).")
        if (system := text(file.attrs["Units System"])) not in _SYSTEMS:
            raise InputError(f"its unit system, {system!r}, is not known.")
        self.system = _SYSTEMS[system]
        self.unit = Display(self.system).unit().factor
        self.profiles = [text(name) for name in self.table(f"{_PROFILES}/Profile Names")]
        computed = self.table(f"{_OUTPUT}/Geometry Info/Cross Section Attributes")
        count, profiles = len(computed), len(self.profiles)
        if count > MOST_SECTIONS or profiles > MOST_PROFILES or count * profiles > MOST_LEVELS:
            raise InputError(f"the limits are {MOST_SECTIONS:,} sections and {MOST_LEVELS:,} levels in all.")
        self.computed = {place(row, station="Station"): at for at, row in enumerate(computed)}

    def table(self, name: str) -> Any:
        """A dataset; empty if the file has none."""
        if name not in self._tables:
            if name in self.file and self.file[name].nbytes > _LARGEST_TABLE:
                raise InputError(f"its table {name!r} is larger than the limit of {_LARGEST_TABLE >> 20} MB.")
            self._tables[name] = self.file[name][:] if name in self.file else np.empty(0)
        return self._tables[name]

    def result(self, name: str, dimension: str, optional: bool = False) -> Floats:
        """A result in SI, by profile and section. The unit that it states must be the plan's."""
        path, unit = f"{_PROFILES}/Cross Sections/{name}", Display(self.system).unit(dimension)
        if optional and path not in self.file:
            return np.full((len(self.profiles), len(self.computed)), np.nan)
        stated = text(self.file[path].attrs["Variable_Unit"].ravel()[-1])
        if find_unit(stated, dimension) is not unit:
            raise InputError(f"its result {name!r} is in {stated!r}, which is not the unit of the plan.")
        values = np.where(np.abs(self.table(path)) < _MISSING, self.table(path), np.nan).astype(float)
        if not optional and np.isnan(values).any():
            raise InputError(f"its result {name!r} has gaps. Compute the plan again.")
        return values * unit.factor

    def of_section(self, at: int, name: str, values: str = "Values") -> Any:
        info = self.table(f"{SECTIONS}/{name} Info")
        start, count = info[at][:2] if len(info) else (0, 0)
        return self.table(f"{SECTIONS}/{name} {values}")[start : start + count]

    def of_structure(self, name: str) -> Any:
        return self.table(f"{STRUCTURES}/{name}")

    def rows_of(self, at: int, name: str) -> list[Any]:
        table = self.of_structure(name)
        return list(table[table["Structure ID"] == at]) if len(table) else []

    def points(self, data: str, row: Any, name: str) -> Floats:
        start, count = (int(number(row, f"{name} ({field})", 0)) for field in ("Index", "Count"))
        return self.of_structure(data)[start : start + count].astype(float).reshape(count, 2) * self.unit

    def piers(self, at: int, side: str) -> list[Pier]:
        skew = number(self.of_structure("Attributes")[at], "Pier Skew", 0)
        return [
            Pier(
                float(row[f"{side} Station"]) * self.unit,
                check_outline(self.points("Pier Data", row, f"{side} Profile")),
                skew,
                (number(row, "Debris Width") * self.unit, number(row, "Debris Height") * self.unit)
                if row["Use Debris"]
                else None,
            )
            for row in self.rows_of(at, "Pier Attributes")
        ]


@contextmanager
def open_plan(path: Path) -> Iterator[Plan]:
    try:
        with h5py.File(path, "r", locking=False) as file:  # HEC-RAS may have it open
            yield Plan(file)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (OSError, LookupError, ValueError, TypeError, RuntimeError) as error:
        message = f"{path} is not a whole HEC-RAS 6 plan output, named like Project.p01.hdf ({error})."
        raise InputError(message) from error


def _blocks(plan: Plan, at: int, name: str) -> Floats:
    rows = [
        (
            number(row, "Left Sta"),
            number(row, "Right Sta"),
            number(row, "Elevation"),
            number(row, "Permanent", 0),
        )
        for row in plan.of_section(at, name, "Blocks")
    ]
    return whole_blocks(np.array(rows).reshape(-1, 4) * plan.unit)


def _section(plan: Plan, at: int, row: Any) -> Section:
    def lengths(*names: str) -> Any:
        return tuple(number(row, name) * plan.unit for name in names)

    ground = plan.of_section(at, "Station Elevation").astype(float) * plan.unit
    roughness = plan.of_section(at, "Manning's n").astype(float) * (plan.unit, 1)
    levees = lengths("Left Levee Sta", "Left Levee Elev", "Right Levee Sta", "Right Levee Elev")
    reach, name = place(row)
    section = Section(
        name,
        ground,
        roughness[~np.isnan(roughness[:, 1])] if len(roughness) else np.array([[-FAR, _UNKNOWN_N]]),
        lengths("Left Bank", "Right Bank"),
        tuple(np.nan_to_num(lengths("Len Left", "Len Channel", "Len Right"))),
        number(row, "Contr", 0),
        number(row, "Expan", 0),
        _blocks(plan, at, "Ineffective"),
        _blocks(plan, at, "Obstruction")[:, :3],
        whole_levees(list(levees), ground),
        reach,
    )
    return check_section(section)


def _face(plan: Plan, at: int, side: str, beside: Section) -> Face:
    info, changes = plan.of_structure("Table Info")[at], dict[str, Any]()
    road, chord, ground = (
        plan.points("Profile Data", info, f"{side} BR{n} Profile") for n in (" Weir", " Lid", "")
    )
    chord[:, 1] = np.where(np.abs(chord[:, 1]) < FAR, chord[:, 1], beside.ground[:, 1].min() - 1)
    if len(ground):
        changes["ground"] = ground
    if len(plan.of_structure("Mannings Data")) and len(
        n := plan.points("Mannings Data", info, f"{side} BR Mann")
    ):
        changes["roughness"] = n / (1, plan.unit)
    row = plan.of_structure("Attributes")[at]
    if not np.isnan(banks := [number(row, f"BR {side} {bank} Bank") for bank in ("Left", "Right")]).any():
        changes["banks"] = (banks[0] * plan.unit, banks[1] * plan.unit)
    tops = [
        plan.points("Abutment Data", row, f"{side} Profile")
        for row in plan.rows_of(at, "Abutment Attributes")
    ]
    return Face(
        check_line(road[np.abs(road[:, 1]) < FAR], "a road") if len(road) else no_points(),
        check_line(chord, "a low chord"),
        [check_line(top, "an abutment") for top in tops if len(top) > 1],
        plan.piers(at, side),
        check_section(replace(beside, **changes)) if changes else None,
    )


def _bridge(plan: Plan, at: int, upstream: Section, downstream: Section) -> tuple[Bridge, str]:
    row, unit = plan.of_structure("Attributes")[at], plan.unit
    methods = next(iter(plan.rows_of(at, "Bridge Coefficient Attributes")), None)
    others = stand_ins(number(methods, "Use Momentum", 0) != 0, number(methods, "Use WSPro", 0) != 0)
    bridge = Bridge(
        text(row["Groupname"]),
        _face(plan, at, "US", upstream),
        _face(plan, at, "DS", downstream),
        number(row, "Upstream Distance", 0) * unit,
        number(row, "Weir Width", 0) * unit,
        number(row, "Weir Coef", 0) * math.sqrt(unit) or Bridge.weir_coefficient,
        number(row, "Weir Min Elevation", -FAR) * unit,
        number(row, "Weir Max Submergence", Bridge.submergence_limit),
        energy=bool(number(methods, "Low Standard Step", 1) or others),
        yarnell=number(methods, "Yarnell K", 0) if number(methods, "Use Yarnell", 0) else 0.0,
        pressure=not number(methods, "Use High Standard Step", 0),
        sluice_coefficient=number(methods, "Submerged Inlet Cd", 0),
        orifice_coefficient=number(methods, "Submerged Inlet-Outlet Cd", 0) or Bridge.orifice_coefficient,
        pressure_start=number(methods, "Low Cord Weir Check") * unit,
        start_by_energy=bool(number(row, "Use EG for Pressure Criteria", 1)),
    )
    return bridge, others


def read_output(plan: Plan, solve: bool) -> Model:
    """Each reach starts at HEC-RAS's level, and so does the section above anything that is not solved."""
    rows = [
        (at, row)
        for at, row in enumerate(plan.table(f"{SECTIONS}/Attributes"))
        if place(row) in plan.computed
    ]
    rows.reverse()
    sections = [_section(plan, at, row) for at, row in rows]
    index = {(section.reach, section.name): at for at, section in enumerate(sections)}
    below = [
        at - 1 if at and sections[at - 1].reach == each.reach else -1 for at, each in enumerate(sections)
    ]
    rough = [len(plan.of_section(at, "Manning's n")) > 0 for at, _ in rows]
    anchors = [at for at in range(len(sections)) if below[at] < 0 or not rough[at]]
    bridges, omissions, notes = {}, [], []
    for number_, row in enumerate(plan.of_structure("Attributes")):
        kind, name, at = text(row["Type"]), text(row["Groupname"]), index.get(place(row, "US "), -1)
        if kind in ("Lateral", "Connection"):
            continue
        if kind == "Bridge" and not number(row, "Culvert Groups", 0) and at >= 0 and below[at] >= 0:
            bridges[at], others = _bridge(plan, number_, sections[at], sections[below[at]])
            notes += [f"{name}: the energy method stands in for {others}."] if others and solve else []
            continue
        reason = (
            "it has culverts, or lacks a cross section" if kind == "Bridge" else f"its type is {kind.lower()}"
        )
        omissions.append(Omission(name, reason))
        anchors += [at] if at >= 0 else []

    order = [plan.computed[key] for key in index]
    levels, flows = (
        plan.result("Water Surface", "length")[:, order],
        plan.result("Flow", "discharge")[:, order],
    )
    velocities = plan.result("Additional Variables/Velocity Channel", "velocity")[:, order]
    names = (f"Additional Variables/Encroachment Station {side}" for side in ("Left", "Right"))
    limits = np.stack([plan.result(name, "length", optional=True)[:, order] for name in names], axis=-1)
    known, blank = np.full_like(levels, np.nan), np.full(len(order), np.nan)
    known[:, anchors] = levels[:, anchors]
    floods = [
        Flood(
            name,
            np.maximum(np.abs(flow), 1e-6),
            level,
            blank,
            return_period(name),
            None if np.isnan(limit).all() else limit,
        )
        for name, flow, level, limit in zip(plan.profiles, flows, known, limits, strict=True)
    ]
    options = plan.file.get("Plan Data/Plan Parameters")
    averaging = text(
        options.attrs.get("Friction Slope Average Method (XS)", "") if options is not None else ""
    )
    friction = max(
        [geometry.CONVEYANCE, *(way for word, way in _FRICTION.items() if word in averaging.lower())]
    )
    river, results = River(sections, below, bridges, friction), Results(levels, np.abs(velocities))
    method = SOLVED if solve else METHOD
    return Model(
        river, floods, plan.system, method, omissions, notes, results=results, keep_results=not solve
    )
