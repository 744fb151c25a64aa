"""A HEC-RAS geometry file (`.g01`): reaches of cross sections, their structures, and the junctions between."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...physics.hydraulics.geometry import FAR, Bridge, Floats, River, Section, no_points
from ..errors import InputError
from .checks import check_line, check_section
from .model import MOST_SECTIONS, Omission
from .ras_bridge import Structure, cosine, skewed
from .ras_lines import Lines, fields, figure, flag, size

SECTION, CULVERT, BRIDGE, MULTIPLE, INLINE, LATERAL = range(1, 7)
_KINDS = {
    CULVERT: "a culvert",
    MULTIPLE: "a multiple opening",
    INLINE: "an inline structure",
    LATERAL: "a lateral structure",
}
_NOT_COMPUTED = {
    "roughness that varies with depth": re.compile(r"Vertical n"),
    "a lid": re.compile(r".*\bLid\b"),
    "ice": re.compile(r"Ice Thickness"),
    "a rating curve": re.compile(r"XS Rating Curve$"),
}


class Geometry(NamedTuple):
    river: River
    omissions: list[Omission]
    stand_ins: dict[str, str]  # by bridge: the methods that the energy method stands in for


@dataclass
class _Node:
    kind: int
    name: str
    line: int
    structure: Structure
    given: dict[str, Any]  # of a Section
    shrink: float = 1.0
    n_by_part: bool = False  # its three n change at the banks, whatever stations they carry
    oddity: str = ""


@dataclass
class _Junction:
    line: int
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    lengths: list[float] = field(default_factory=list)


def reach_name(*names: str) -> str:
    return ", ".join(name.strip() for name in names if name.strip())


def whole_blocks(blocks: Floats) -> Floats:
    """Blocks of (left, right, top, ...). A blank top is never overtopped."""
    blocks = blocks[~np.isnan(blocks[:, :2]).any(axis=1)]
    blocks[:, 2] = np.nan_to_num(blocks[:, 2], nan=FAR)
    return blocks


def whole_levees(levees: list[float], ground: Floats) -> tuple[float, float, float, float]:
    """A levee with no elevation is as high as the ground there."""
    for at in (0, 2):
        if math.isnan(levees[at] + levees[at + 1]):
            levees[at + 1] = float(np.interp(levees[at], *ground.T))
    return levees[0], levees[1], levees[2], levees[3]


def _blocks(value: str, lines: Lines, unit: float) -> Floats:
    count, literal = fields(value, 2)
    blocks = lines.block(size(count), 3) * unit
    # Unless they are literal, there is one a side, and each reaches to the section's end.
    for at, block in enumerate(() if flag(literal) else blocks):
        left, right, top = np.nan_to_num(block)
        if not (left or right or top):
            block[:] = math.nan
        elif at or (left and not right):
            block[1] = FAR
        else:
            block[0] = -FAR
    return blocks


def _read_section(node: _Node, key: str, value: str, lines: Lines, unit: float) -> None:
    given = node.given
    if key == "#Sta/Elev":
        if "ground" in given:
            raise ValueError(f"section {node.name} has its ground twice: a line `Type RM Length` is lost")
        given["ground"] = check_line(lines.block(size(value), 2) * unit, f"section {node.name}")
    elif key == "#Mann":
        count, varied, heights = fields(value, 3)
        if flag(heights):
            raise ValueError("roughness is given as k, and only Manning's n is read")
        table = lines.block(size(count), 3)[:, :2] * (unit, 1)
        given["roughness"], node.n_by_part = table, not flag(varied) and len(table) == 3
    elif key == "Bank Sta":
        given["banks"] = tuple(figure(text) * unit for text in fields(value, 2))
    elif key == "Exp/Cntr":
        given["expansion"], given["contraction"] = (figure(text, 0) for text in fields(value, 2))
    elif key == "#XS Ineff":
        given["ineffective"] = np.pad(_blocks(value, lines, unit), ((0, 0), (0, 1)))
    elif key == "Permanent Ineff" and "ineffective" in given:
        given["ineffective"][:, 3] = [cell.strip() == "T" for cell in lines.cells(len(given["ineffective"]))]
    elif key == "#Block Obstruct":
        given["obstructions"] = _blocks(value, lines, unit)
    elif key == "Levee":
        values = fields(value, 6)
        given["levees"] = [
            figure(values[at]) * unit if flag(values[at // 3 * 3]) else math.nan for at in (1, 2, 4, 5)
        ]
    elif key == "Skew Angle":
        node.shrink = cosine(value)
    elif re.search("[1-9]", value.partition(",")[0] if "Rating" in key else value):
        node.oddity = next((what for what, keys in _NOT_COMPUTED.items() if keys.match(key)), node.oddity)


def _read(lines: Lines, unit: float) -> tuple[dict[str, list[_Node]], list[_Junction]]:
    reaches: dict[str, list[_Node]] = {}
    junctions: list[_Junction] = []
    reach, node, count = "", None, 0
    for key, value in lines:
        if key in ("River Reach", "Reach"):
            reach, node = reach_name(*fields(value, 2)), None
        elif key.startswith("Type RM Length"):
            kind, name, *lengths = fields(value, 5)
            given = {
                "name": name,
                "reach": reach,
                "lengths": tuple(figure(text, 0) * unit for text in lengths),
            }
            node, count = _Node(size(kind), name, lines.number, Structure(unit), given), count + 1
            reaches.setdefault(reach, []).append(node)
            if count > MOST_SECTIONS:
                raise ValueError(f"the model has more than the limit of {MOST_SECTIONS:,} sections")
        elif key == "Junct Name":
            junctions.append(_Junction(lines.number))
        elif junctions and key.startswith(("Up River,Reach", "Dn River,Reach", "Up Reach", "Dn Reach")):
            (junctions[-1].above if key[0] == "U" else junctions[-1].below).append(
                reach_name(*fields(value, 2))
            )
        elif junctions and key == "Junc L&A":
            junctions[-1].lengths.append(figure(fields(value, 1)[0], 0) * unit)
        elif key in ("Storage Area", "Connection"):
            node = None
        elif node and node.kind == SECTION:
            _read_section(node, key, value, lines, unit)
        elif node:
            node.structure.read(key, value, lines)
    return reaches, junctions


def _section(node: _Node) -> Section:
    """The section as typed, before any skew."""
    blank: dict[str, Any] = {"ground": no_points(), "roughness": no_points(), "banks": (math.nan, math.nan)}
    section = Section(**blank | node.given)
    n = section.roughness
    if node.n_by_part and section.banks[0] < section.banks[1]:
        n = np.column_stack([(-FAR, *section.banks), n[:, 1]])
    section = check_section(replace(section, roughness=n[~np.isnan(n[:, 1])]))
    return replace(
        section,
        ineffective=whole_blocks(section.ineffective),
        obstructions=whole_blocks(section.obstructions),
        levees=whole_levees(list(section.levees), section.ground),
    )


def _downstream_first(reaches: dict[str, list[_Node]], into: dict[str, str], path: Path) -> Iterator[str]:
    done: set[str] = set()
    while len(done) < len(reaches):
        ready = [name for name in reaches if name not in done and (name not in into or into[name] in done)]
        if not ready:
            raise InputError(f"{path}: its junctions join the reaches in a ring.")
        yield from ready
        done.update(ready)


def read_geometry(path: Path, unit: float) -> Geometry:
    """`unit` is the file's unit of length, in m."""
    lines = Lines(path)
    with lines.naming():
        reaches, junctions = _read(lines, unit)
    if not reaches:
        raise InputError(f"{path}: it holds no cross sections. Give a one-dimensional HEC-RAS model.")
    into, gaps, split = dict[str, str](), dict[str, float](), set[str]()
    for junction in junctions:
        with lines.naming(junction.line):
            if not junction.below or not {*junction.above, *junction.below} <= set(reaches):
                raise ValueError("the junction names a reach that has no sections")
        into |= dict.fromkeys(junction.above, junction.below[0])
        gaps |= dict(zip(junction.above, junction.lengths, strict=False))
        split |= set(junction.above if len(junction.below) > 1 else ())

    sections: list[Section] = []
    below: list[int] = []
    bridges: dict[int, Bridge] = {}
    found = Geometry(River(sections, below, bridges), [], {})
    heads: dict[str, int] = {}
    for reach in _downstream_first(reaches, into, path):
        last, between = None, []
        if reach in split:
            found.omissions.append(
                Omission(f"The foot of {reach}", "the flow splits", len(sections), is_crossing=False)
            )
        for node in reversed(reaches[reach]):
            if node.kind != SECTION:
                between.append(node)
                continue
            with lines.naming(node.line):
                typed = _section(node), node.shrink
            section, at = skewed(*typed), len(sections)
            if last is None:
                section = replace(section, lengths=(gaps.get(reach, 0.0),) * 3)
            sections.append(section)
            below.append(at - 1 if last else heads[into[reach]] if reach in into else -1)
            if node.oddity:
                reason = f"it has {node.oddity}"
                found.omissions.append(
                    Omission(f"Section {reach} ({node.name})", reason, at, is_crossing=False)
                )
            for structure in between:
                with lines.naming(structure.line):
                    _place(found, structure, f"{reach} ({structure.name})", at, typed, last)
            last, between = typed, []
        for structure in between:
            with lines.naming(structure.line):
                _place(found, structure, f"{reach} ({structure.name})", -1, None, None)
        heads[reach] = len(sections) - 1
    return found


def _place(found: Geometry, node: _Node, name: str, at: int, upstream: Any, downstream: Any) -> None:
    """Put a structure between its two sections, or among the omissions."""
    structure, bridges = node.structure, found.river.bridges
    assert isinstance(bridges, dict)
    if node.kind == LATERAL:
        found.omissions.append(Omission(name, f"it is {_KINDS[LATERAL]}", is_crossing=False))
        return
    if not (upstream and downstream) or at in bridges:
        raise ValueError(f"structure {node.name} needs a cross section on each side")
    # Solved as one opening, a multiple one gives fair levels upstream.
    if node.kind in (BRIDGE, MULTIPLE) and not structure.culverts:
        bridges[at] = structure.bridge(name, upstream, downstream)
    if node.kind != BRIDGE or structure.culverts:
        kind = _KINDS.get(
            node.kind, "a bridge with culverts" if node.kind == BRIDGE else "of an unknown kind"
        )
        found.omissions.append(Omission(name, f"it is {kind}", at, structure.crest))
    elif structure.stand_ins:
        found.stand_ins[name] = structure.stand_ins
