"""A HEC-RAS project in text: the plan, and the geometry, flows and units that go with it."""

import re
from dataclasses import replace
from pathlib import Path

from ...physics.hydraulics.geometry import BY_PROFILE, CONVEYANCE, River
from ..display import Display
from ..errors import InputError, UsageError
from .model import Model
from .ras_flows import read_flows
from .ras_geometry import read_geometry
from .ras_lines import Lines, figure, flag

METHOD = "1D steady flow, solved by scourcast from the HEC-RAS model; stream tubes upstream of the bridge"
_SYSTEMS = {"English Units": "us", "SI Units": "si"}
_WEIRS = (1.0, 2.3)  # a road's weir coefficient in SI: usually 1.44, which is 2.6 in feet


def kind_of(path: Path) -> str:
    """`p`, `g` or `f` for a plan, geometry or flow file, `prj` for a project, and else nothing."""
    found = re.fullmatch(r"\.(?:(prj)|([pgf])\d\d)", path.suffix.lower())
    return found[1] or found[2] if found else ""


def beside(path: Path, extension: str) -> Path | None:
    """The project's file with this extension. Windows wrote the names, so case does not count."""
    wanted = f"{path.stem}.{extension.strip()}".casefold()
    return next((other for other in sorted(path.parent.iterdir()) if other.name.casefold() == wanted), None)


def _named(path: Path, keys: dict[str, str], key: str) -> Path:
    if not keys.get(key, "").strip():
        raise InputError(f"{path}: it has no line `{key}=`. Give a HEC-RAS plan, named like Project.p01.")
    if not (found := beside(path, keys[key])):
        raise InputError(f"{path} needs {path.stem}.{keys[key].strip()}, which is not in its folder.")
    return found


def _keys(path: Path) -> dict[str, str]:
    lines = Lines(path)
    with lines.naming():
        return dict(lines)


def is_project(path: Path) -> bool:
    """A map's projection file is named `.prj` too."""
    return "Proj Title" in _keys(path)


def current_plan(project: Path) -> Path:
    return _named(project, _keys(project), "Current Plan")


def _system(path: Path, units: str | None) -> tuple[str, list[Path]]:
    project = beside(path, "prj")
    keys = _keys(project) if project else {}
    stated = next((system for key, system in _SYSTEMS.items() if key in keys), None)
    if stated and units and stated != units:
        raise UsageError(f"{project} says that the model's units are {stated}, not {units}.")
    if not (system := stated or units):
        raise InputError(
            f"{path}: only {path.stem}.prj says whether the model is in feet or metres. "
            "Put it in the same folder, or give --units us or --units si."
        )
    return system, [project] if project and stated else []


def _check_system(path: Path, river: River, system: str) -> None:
    """The weir coefficient is the one figure in a geometry that shows its units."""
    weirs = [bridge.weir_coefficient for bridge in river.bridges.values()]
    if weirs and not any(_WEIRS[0] <= weir <= _WEIRS[1] for weir in weirs):
        other = "si" if weirs[0] < _WEIRS[0] else "us"
        if other != system:
            raise UsageError(
                f"{path}: its weir coefficients show that its units are {other}, not {system}. "
                f"Give --units {other}, or put {path.stem}.prj in the same folder."
            )


def _only_flows(geometry: Path) -> Path:
    found = [path for path in geometry.parent.iterdir() if kind_of(path) == "f"]
    found = [path for path in found if path.stem.casefold() == geometry.stem.casefold()]
    if len(found) != 1:
        raise InputError(
            f"{geometry}: say which steady flow file goes with it, as in --flows {geometry.stem}.f01"
        )
    return found[0]


def _plan_notes(path: Path, plan: dict[str, str]) -> list[str]:
    if plan.get("Flow File", "f").strip()[:1].lower() != "f":
        raise InputError(
            f"{path}: it is an unsteady plan, and only steady ones are solved. Put the peak flows in a steady "
            f"flow file, and give it as in --flows {path.stem}.f01"
        )
    if "Supercritical Flow" in plan:
        raise InputError(f"{path}: it is a supercritical plan, and only subcritical flow is solved.")
    notes = {
        "Mixed Flow": "The plan is for mixed flow. It is solved as subcritical, and flagged where it is not.",
        "Encroach Node": "The plan's floodway encroachments are left out: every profile has the whole floodplain.",
    }
    return [note for key, note in notes.items() if key in plan]


def read_project(path: Path, flows: Path | None, units: str | None) -> tuple[Model, list[Path]]:
    """The model of a plan, or of a geometry with no plan, and the files that it was read from."""
    if kind_of(path) == "f":
        raise InputError(f"{path} holds only flows. Give the plan, named like {path.stem}.p01.")
    plan = {} if kind_of(path) == "g" else _keys(path)
    notes = _plan_notes(path, plan | ({"Flow File": "f"} if flows else {}))
    drawing = path if kind_of(path) == "g" else _named(path, plan, "Geom File")
    flows = flows or (_named(path, plan, "Flow File") if plan else _only_flows(path))
    system, project = _system(path, units)
    try:
        friction = figure(plan.get("Friction Slope Method", ""), CONVEYANCE)
        each_point = flag(plan.get("K Sum by GR", ""))
        if friction not in range(CONVEYANCE, BY_PROFILE + 1):
            raise ValueError(f"friction slope method {friction:g} is not known")
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None
    unit = Display(system).unit().factor
    river, omissions, stand_ins = read_geometry(drawing, unit)
    if not project:
        _check_system(drawing, river, system)
    floods, set_levels = read_flows(flows, river, unit)
    notes += [f"{name}: the energy method stands in for {methods}." for name, methods in stand_ins.items()]
    river = replace(river, friction=int(friction), strip_each_point=each_point)
    return Model(river, floods, system, METHOD, [*omissions, *set_levels], notes), [
        path,
        drawing,
        flows,
        *project,
    ]
