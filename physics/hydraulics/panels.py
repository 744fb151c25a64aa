"""Cutting a section into panels: upright slices across which every line is straight."""

import math

import numpy as np

from ..compiled import kernel
from .geometry import FAR, Face, Floats, Section

# A panel's columns. Each line takes two: its elevation at the left and at the right. The floor is the top of
# whatever stands on the ground. Where no deck spans a gap, the chord and the road are FAR.
LEFT, RIGHT, FLOOR, CHORD, ROAD = 0, 1, 2, 4, 6
DEAD = 8  # top of a permanently ineffective area
OPENS = 9  # it carries no flow until the water is higher than this
ROUGHNESS, ZONE = 10, 11  # Manning's n, and which entry of the section's table gives it
PART = 12  # 0 left overbank, 1 channel, 2 right overbank
FILLED = 13  # 1 on a sloping abutment
CHANNEL = 1

_GROUND, _BLOCK, _FILL, _CHORD, _ROAD, _DEAD = range(6)
_HAIR = 1e-6  # m
_NO_BRIDGE = Face()


@kernel
def _ends(line: Floats, left: float, right: float) -> tuple[float, float]:
    """A line's elevations at the ends of a span that holds none of its points."""
    middle, low, high = 0.5 * (left + right), 0, len(line) - 1
    if high < 1 or not line[low, 0] < middle < line[high, 0]:
        return -FAR, -FAR
    while high - low > 1:
        half = (low + high) // 2
        low, high = (half, high) if line[half, 0] < middle else (low, half)
    slope = (line[high, 1] - line[low, 1]) / (line[high, 0] - line[low, 0])
    return line[low, 1] + slope * (left - line[low, 0]), line[low, 1] + slope * (right - line[low, 0])


@kernel
def _next_crossing(lines: Floats, start: float) -> float:
    """The first share of the span, past `start`, at which two lines cross; else 1."""
    end = 1.0
    for i in range(1, len(lines)):
        for j in range(i if lines[i, 0] > -FAR else 0):
            before, after = lines[i, 0] - lines[j, 0], lines[i, 1] - lines[j, 1]
            if before * after < 0.0 and start + _HAIR < before / (before - after) < end - _HAIR:
                end = before / (before - after)
    return end


@kernel
def _shape(panel: Floats, lines: Floats, start: float, end: float) -> None:
    """Write a panel's floor, chord and road, for a share of the span in which no lines cross."""
    middle = 0.5 * (start + end)
    floor, height = 0, -math.inf
    for line in range(_FILL + 1):
        at_middle = lines[line, 0] + middle * (lines[line, 1] - lines[line, 0])
        if at_middle > height + _HAIR:
            floor, height = line, at_middle
    chord = lines[_CHORD, 0] + middle * (lines[_CHORD, 1] - lines[_CHORD, 0])
    road = lines[_ROAD, 0] + middle * (lines[_ROAD, 1] - lines[_ROAD, 0])
    spanned, top = chord > height + _HAIR, _ROAD if road > chord else _CHORD
    panel[FILLED] = floor == _FILL
    if road > height and not spanned:
        floor = _ROAD
    for side in range(2):
        share = end if side else start
        panel[FLOOR + side] = lines[floor, 0] + share * (lines[floor, 1] - lines[floor, 0])
        panel[CHORD + side] = panel[ROAD + side] = FAR
        if spanned:
            panel[CHORD + side] = lines[_CHORD, 0] + share * (lines[_CHORD, 1] - lines[_CHORD, 0])
            panel[ROAD + side] = lines[top, 0] + share * (lines[top, 1] - lines[top, 0])


@kernel
def _cut(
    stations: Floats,
    outlines: tuple[Floats, Floats, Floats, Floats],
    roughness: Floats,
    ineffective: Floats,
    obstructions: Floats,
    banks: tuple[float, float],
    levees: tuple[float, float, float, float],
    panels: Floats,
) -> int:
    """Fill `panels` as far as they go, and return how many there must be."""
    ground, fill, chord, road = outlines
    lines, count, zone = np.empty((6, 2)), 0, 0
    for at in range(len(stations) - 1):
        left, right = stations[at], stations[at + 1]
        middle = 0.5 * (left + right)
        if right - left < _HAIR or not ground[0, 0] < middle < ground[-1, 0]:
            continue
        block = dead = opens = -FAR
        for row in range(len(obstructions)):
            if obstructions[row, 0] < middle < obstructions[row, 1]:
                block = max(block, obstructions[row, 2])
        for row in range(len(ineffective)):
            if ineffective[row, 0] < middle < ineffective[row, 1]:
                opens = max(opens, ineffective[row, 2])
                dead = max(dead, ineffective[row, 2] if ineffective[row, 3] else -FAR)
        opens = max(opens, levees[1] if middle < levees[0] else levees[3] if middle > levees[2] else -FAR)
        while zone + 1 < len(roughness) and roughness[zone + 1, 0] < middle:
            zone += 1
        lines[_GROUND, 0], lines[_GROUND, 1] = _ends(ground, left, right)
        lines[_FILL, 0], lines[_FILL, 1] = _ends(fill, left, right)
        lines[_CHORD, 0], lines[_CHORD, 1] = _ends(chord, left, right)
        lines[_ROAD, 0], lines[_ROAD, 1] = _ends(road, left, right)
        lines[_BLOCK, 0] = lines[_BLOCK, 1] = block
        lines[_DEAD, 0] = lines[_DEAD, 1] = dead
        start = 0.0
        while start < 1.0:
            end = _next_crossing(lines, start)
            panel = panels[min(count, len(panels) - 1)]
            panel[LEFT], panel[RIGHT] = left + start * (right - left), right - (1.0 - end) * (right - left)
            _shape(panel, lines, start, end)
            panel[DEAD], panel[OPENS], panel[ROUGHNESS], panel[ZONE] = dead, opens, roughness[zone, 1], zone
            panel[PART] = 0 if middle < banks[0] else CHANNEL if middle < banks[1] else 2
            start, count = end, count + 1
    return count


def _fill(face: Face) -> Floats:
    """The sloping abutments as one line, which drops out of sight between them."""
    if not face.abutments:
        return _NO_BRIDGE.road
    tops = sorted(face.abutments, key=lambda top: top[0, 0])
    line = np.concatenate([[(top[0, 0], -FAR), *top, (top[-1, 0], -FAR)] for top in tops])
    line[:, 0] = np.maximum.accumulate(line[:, 0])
    return line


def _plain(values: Floats) -> Floats:
    """One array type for the kernel, whatever came in, so that it compiles once."""
    return np.array(values, np.float64, order="C")


def cut(section: Section, face: Face = _NO_BRIDGE) -> Floats:
    """The panels of a section, from left to right, with one face of a bridge standing on it."""
    outlines = tuple(map(_plain, (section.ground, _fill(face), face.low_chord, face.road)))
    tables = tuple(map(_plain, (section.roughness, section.ineffective, section.obstructions)))
    banks, levees = tuple(map(float, section.banks)), tuple(map(float, section.levees))
    marks = [line[:, 0] for line in (*outlines, *tables)] + [blocks[:, 1] for blocks in tables[1:]]
    stations = np.concatenate([*marks, [mark for mark in (*banks, *levees[::2]) if not math.isnan(mark)]])
    stations.sort()
    panels = np.empty((len(stations) + 8, FILLED + 1))
    while (count := _cut(stations, outlines, *tables, banks, levees, panels)) > len(panels):
        panels = np.empty((count, FILLED + 1))
    return panels[:count]


def spanned(panels: Floats) -> np.ndarray:
    """Which panels lie under a deck."""
    return panels[:, CHORD] < FAR


def under_deck(panels: Floats) -> Floats:
    """The bridge's opening alone. With no deck, that is the whole section."""
    gap, opening = spanned(panels), panels.copy()
    if gap.any():
        opening[~gap, FLOOR : FLOOR + 2] = opening[:, ROAD : ROAD + 2] = FAR
    return opening


def over_road(panels: Floats) -> Floats:
    """What the flow that misses the opening must cross: the higher of the road and the ground."""
    gap, crest = spanned(panels), panels.copy()
    crest[gap, FLOOR : FLOOR + 2] = panels[gap, ROAD : ROAD + 2]
    crest[:, CHORD : ROAD + 2], crest[:, DEAD : OPENS + 1] = FAR, -FAR
    return crest if gap.any() else crest[:0]


@kernel
def elevation(panels: Floats, line: int, station: float) -> float:
    """A line's elevation at a station: at a wall, its foot."""
    station, lowest = min(max(station, panels[0, LEFT]), panels[-1, RIGHT]), math.inf
    for at in range(len(panels)):
        left, right = panels[at, LEFT], panels[at, RIGHT]
        if left - _HAIR <= station <= right + _HAIR:
            rise = panels[at, line + 1] - panels[at, line]
            lowest = min(lowest, panels[at, line] + rise * min(max((station - left) / (right - left), 0), 1))
    return lowest
