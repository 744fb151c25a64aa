"""The lines of a bridge, culvert or weir in a HEC-RAS geometry file."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...physics.hydraulics.geometry import FAR, Bridge, Face, Floats, Pier, Section, no_points
from .checks import check_line, check_outline, check_section
from .ras_lines import Lines, fields, figure, flag, size

_FACES = ("U", "D")


def deck_lines(stations: Floats, road: Floats, chord: Floats, bed: float) -> tuple[Floats, Floats]:
    """The road and the low chord. A blank low chord is solid embankment, and a blank road runs on."""
    known = ~np.isnan(road)
    if not known.any():
        return no_points(), no_points()
    road = np.where(known, road, np.interp(stations, stations[known], road[known]))
    lines = np.column_stack([stations, road]), np.column_stack([stations, np.nan_to_num(chord, nan=bed - 1)])
    return check_line(lines[0], "the road"), check_line(lines[1], "the low chord")


def stand_ins(momentum: bool, wspro: bool) -> str:
    """The low-flow methods that the model asks for and that the energy method stands in for."""
    return " and ".join(name for name, chosen in (("momentum", momentum), ("WSPRO", wspro)) if chosen)


@dataclass
class Structure:
    """What has been read of one structure. Lists have an entry for each face, upstream first."""

    unit: float
    options: dict[str, Any] = field(default_factory=lambda: {"distance": 0.0, "width": 0.0})
    decks: list[Floats] = field(default_factory=lambda: [no_points(3), no_points(3)])
    piers: tuple[list[Pier], list[Pier]] = field(default_factory=lambda: ([], []))
    abutments: tuple[list[Floats], list[Floats]] = field(default_factory=lambda: ([], []))
    inner: tuple[dict[str, Any], dict[str, Any]] = field(default_factory=lambda: ({}, {}))
    shrink: float = 1.0  # the cosine of the deck's skew
    crest: float = -math.inf
    culverts: bool = False
    stand_ins: str = ""

    def read(self, key: str, value: str, lines: Lines) -> None:
        words = key.split(maxsplit=2)
        if key.startswith("Bridge Culvert-"):
            self.options["start_by_energy"] = bool(figure(fields(key[15:], 4)[3], 1))
        elif key.startswith("Deck Dist"):
            self._deck(lines)
        elif key.startswith("Pier Skew"):
            self._pier(value, lines)
        elif key.startswith("Abutment Skew"):
            for tops, count in zip(self.abutments, fields(value, 3)[1:], strict=True):
                top = np.hstack([lines.block(size(count)) for _ in range(2)]) * self.unit
                tops += [check_line(top, "an abutment")] if len(top) > 1 else []
        elif key == "BR Coef":
            self._coefficients(fields(value, 12))
        elif len(words) == 3 and words[0] == "BR" and words[1] in _FACES:
            self._inner(self.inner[_FACES.index(words[1])], words[2], value, lines)
        elif key in ("Culvert", "Multiple Barrel Culv"):
            self.culverts = True
        elif key == "#Inline Weir SE":
            self.crest = float(lines.block(size(value), 2)[:, 1].min(initial=FAR)) * self.unit

    def _deck(self, lines: Lines) -> None:
        distance, width, weir, skew, up, down, start, _, limit = fields(lines.take(), 9)
        self.options |= {
            "distance": figure(distance, 0) * self.unit,
            "width": figure(width, 0) * self.unit,
            "weir_coefficient": figure(weir, 0) * math.sqrt(self.unit) or Bridge.weir_coefficient,
            "weir_start": figure(start, -FAR) * self.unit,
            "submergence_limit": figure(limit, Bridge.submergence_limit),
        }
        self.shrink = cosine(skew)
        counts = size(up), size(down)
        self.decks = [np.hstack([lines.block(count) for _ in range(3)]) * self.unit for count in counts]
        road = self.decks[0][:, 1]
        self.crest = float(np.nanmedian(road)) if np.isfinite(road).any() else -math.inf

    def _pier(self, value: str, lines: Lines) -> None:
        skew, up, up_count, down, down_count, *flags, raft_width, raft_height = fields(value, 10)
        raft = (figure(raft_width) * self.unit, figure(raft_height) * self.unit)
        if math.isnan(figure(up)):
            raise ValueError("the pier has no station")
        places = (figure(up), size(up_count)), (figure(down, figure(up)), size(down_count))
        for piers, (station, count) in zip(self.piers, places, strict=True):
            outline = check_outline(np.hstack([lines.block(count) for _ in range(2)]) * self.unit)
            piers.append(
                Pier(station * self.unit, outline, figure(skew, 0), raft if any(map(flag, flags)) else None)
            )

    def _coefficients(self, values: list[str]) -> None:
        energy, momentum, yarnell, k, wspro, _, sluice, orifice, high_by_energy, _, _, start = values
        self.stand_ins = stand_ins(flag(momentum), flag(wspro))
        self.options |= {
            "energy": flag(energy) or bool(self.stand_ins),
            "yarnell": figure(k, 0) if flag(yarnell) else 0.0,
            "pressure": not flag(high_by_energy),
            "sluice_coefficient": figure(sluice, 0),
            "orifice_coefficient": figure(orifice, 0) or Bridge.orifice_coefficient,
            "pressure_start": figure(start) * self.unit,
        }

    def _inner(self, changes: dict[str, Any], key: str, value: str, lines: Lines) -> None:
        if key == "#Sta/Elev" and size(value):
            changes["ground"] = check_line(lines.block(size(value), 2) * self.unit, "the bridge's ground")
        elif key == "#Mann" and (count := size(fields(value, 1)[0])):
            changes["roughness"] = lines.block(count, 2) * (self.unit, 1)
        elif key == "Banks" and all(fields(value, 2)):
            changes["banks"] = tuple(figure(text) * self.unit for text in fields(value, 2))

    def _face(self, side: int, beside: Section, shrink: float) -> Face:
        """`beside` is as typed, and `shrink` is the cosine of its own skew."""
        stations, road, chord = self.decks[side if len(self.decks[side]) else 0].T
        return Face(
            *deck_lines(stations * self.shrink, road, chord, beside.ground[:, 1].min()),
            [top * (self.shrink, 1) for top in self.abutments[side]],
            [replace(pier, station=pier.station * self.shrink) for pier in self.piers[side]],
            skewed(check_section(replace(beside, **self.inner[side])), shrink) if self.inner[side] else None,
        )

    def bridge(self, name: str, upstream: tuple[Section, float], downstream: tuple[Section, float]) -> Bridge:
        return Bridge(name, self._face(0, *upstream), self._face(1, *downstream), **self.options)


def cosine(skew: str) -> float:
    if abs(angle := figure(skew, 0)) >= 90:
        raise ValueError("a skew must be under 90 degrees")
    return math.cos(math.radians(angle))


def skewed(section: Section, shrink: float) -> Section:
    """A section that crosses the flow at an angle, as the flow sees it."""
    if shrink == 1:
        return section
    left, left_top, right, right_top = section.levees
    return replace(
        section,
        ground=section.ground * (shrink, 1),
        roughness=section.roughness * (shrink, 1),
        banks=(section.banks[0] * shrink, section.banks[1] * shrink),
        ineffective=section.ineffective * (shrink, shrink, 1, 1),
        obstructions=section.obstructions * (shrink, shrink, 1),
        levees=(left * shrink, left_top, right * shrink, right_top),
    )
