"""A HEC-RAS steady flow file (`.f01`), in today's layout or the old one."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...physics.hydraulics.geometry import Floats, River, Section
from ...physics.hydraulics.profile import AT_CRITICAL
from ..errors import InputError
from .model import MOST_LEVELS, MOST_PROFILES, Flood, Omission, return_period
from .ras_geometry import reach_name
from .ras_lines import Lines, fields, figure, size

_KNOWN, _CRITICAL, _NORMAL, _RATING = range(1, 5)
_VALUES = {"Dn Known WS": _KNOWN, "Dn Slope": _NORMAL}
_STEEPEST = 1.0


@dataclass
class _Boundary:
    line: int
    kind: int = 0
    values: dict[int, float] = field(default_factory=dict)  # by the kind that each serves
    rating: Floats | None = None


def _plain(name: str) -> str:
    """A station is text, but 5.0 and 5.00 are one station, and so are 5.24 and the interpolated 5.24*."""
    try:
        return repr(float(name.rstrip("* ")))
    except ValueError:
        return name.casefold()


class _Places:
    """Finds a section by its reach and station. Old files name the reach and not its river."""

    def __init__(self, river: River) -> None:
        self.reaches: dict[str, dict[str, int]] = {}
        for at, section in enumerate(river.sections):
            self.reaches.setdefault(section.reach, {})[_plain(section.name)] = at

    def reach(self, *names: str) -> str:
        wanted = reach_name(*names).casefold()
        for name in self.reaches:
            if wanted in (name.casefold(), name.casefold().rpartition(", ")[2]):
                return name
        raise ValueError(f"the geometry has no reach {reach_name(*names)!r}")

    def section(self, *names: str) -> int:
        at = self.reaches[self.reach(*names[:-1])].get(_plain(names[-1]))
        if at is None:
            raise ValueError(f"the geometry has no cross section {names[-1]}")
        return at


def _start(boundary: _Boundary, section: Section, flow: float, unit: float) -> tuple[float, float]:
    """The level or the slope at an outlet."""
    value, bed = boundary.values.get(boundary.kind, math.nan), section.ground[:, 1].min()
    if boundary.kind == _CRITICAL:
        return AT_CRITICAL, math.nan
    if boundary.kind == _NORMAL and 0 < value < _STEEPEST:
        return math.nan, value
    if boundary.kind == _RATING and boundary.rating is not None and len(boundary.rating) > 1:
        # Of the two columns, the levels are the one that stays near the section's bed.
        order = np.argsort(np.abs(boundary.rating * unit - bed).max(axis=0))
        levels, flows = boundary.rating.T[order]
        if not (np.diff(flows) >= 0).all() or not flows[0] <= flow / unit**3 * (1 - 1e-9) <= flows[-1]:
            raise ValueError("the rating curve does not span the profile's flow")
        return float(np.interp(flow / unit**3, flows, levels)) * unit, math.nan
    if boundary.kind == _KNOWN and value * unit > bed:
        return value * unit, math.nan
    raise ValueError("the downstream boundary needs a level above the bed, a slope, or a rating curve")


def read_flows(path: Path, river: River, unit: float) -> tuple[list[Flood], list[Omission]]:
    lines, places = Lines(path), _Places(river)
    names: list[str] = []
    changes: dict[int, Floats] = {}
    boundaries: dict[tuple[str, int], _Boundary] = {}
    omissions: dict[int, Omission] = {}
    count, title, boundary = 0, "", _Boundary(0)
    with lines.naming():
        for key, value in lines:
            words = [word.strip() for word in value.split(",")]
            if key.startswith("Number of") and "Profiles" in key:
                count = size(fields(value, 2)[1 if "Flows" in key else 0])
                if count > MOST_PROFILES or count * len(river.sections) > MOST_LEVELS:
                    raise ValueError(
                        f"the limits are {MOST_PROFILES:,} profiles, and {MOST_LEVELS:,} levels in all"
                    )
            elif key == "Flow Title":
                title = value.strip()
            elif key == "Profile Names":
                names = words
            elif key.endswith("Rch & RM"):
                at = places.section(*words)
                changes[at] = lines.block(count)[:, 0] * unit**3
                if not ((changes[at] > 0) & (changes[at] < 1e6)).all():
                    raise ValueError("a flow is blank, not above 0, or impossibly large")
            elif key.startswith("Boundary for"):
                boundary = boundaries[places.reach(*words[:-1]), size(words[-1])] = _Boundary(lines.number)
            elif key == "Dn Type":
                boundary.kind = size(value)
            elif key in _VALUES or key == "Dn Value":
                boundary.values[_VALUES.get(key, boundary.kind)] = figure(value)
            elif key.startswith("Dn Rating Curve"):
                boundary.rating = lines.block(size(words[0]), 2)
            elif key.startswith("Set Internal Change"):
                at = places.section(*words[:3])
                name = f"Section {river.sections[at].reach} ({river.sections[at].name})"
                omissions[at] = Omission(name, "the flow file sets its level", at, is_crossing=False)
    if not count or not changes:
        raise InputError(f"{path}: it holds no steady flows.")

    flows = np.empty((count, len(river.sections)))
    levels, slopes = np.full_like(flows, np.nan), np.full_like(flows, np.nan)
    for reach, sections in places.reaches.items():
        foot, head = min(sections.values()), max(sections.values())
        if head not in changes:
            raise InputError(f"{path}: it has no flow at {river.sections[head].name}, the head of {reach}.")
        for at in range(head, foot - 1, -1):
            flows[:, at] = changes[at] if at in changes else flows[:, at + 1]
        for profile in range(count if river.below[foot] < 0 else 0):
            if (reach, profile + 1) not in boundaries:
                raise InputError(f"{path}: profile {profile + 1} has no boundary at the foot of {reach}.")
            boundary = boundaries[reach, profile + 1]
            with lines.naming(boundary.line):
                start = _start(boundary, river.sections[foot], flows[profile, foot], unit)
            levels[profile, foot], slopes[profile, foot] = start
    names = names or [title]  # old files name no profiles, but a lone one is what the title says
    names = names if len(names) == count else [""] * count  # a comma within a name leaves them all in doubt
    floods = [
        Flood(name or f"PF {at + 1}", flows[at], levels[at], slopes[at], return_period(name))
        for at, name in enumerate(names)
    ]
    return floods, list(omissions.values())
