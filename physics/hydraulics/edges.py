"""A section as the straight edges that water can wet. Ground, deck and piers then take one loop.

An edge with water above it has a positive width, and one with water below it a negative width. Summing the
area between each edge and the water surface leaves the area of flow.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..compiled import kernel
from . import panels as p
from .geometry import FAR, Floats, Pier, Section, no_points

WIDTH, LOW, RISE = range(3)
DRAG = 3  # its length times n^1.5, so that a strip's conveyance is A^(5/3) / sum(drag)^(2/3) for any mix of n
OPENS = 4  # it is dry until the water is higher than this
PARTS_AT = 5  # a strip of conveyance ends here, unless the water is higher than this
PART, KIND, START = 6, 7, 8
FALLS = 9  # 1 if it is lower at the right
GROUND, LID, PIER, RAFT = 0.0, 1.0, 2.0, 3.0

_STEEP_BANK = 1 / 5  # a channel with several n and a steeper side takes a composite n


@kernel
def _add(edges: Floats, count: int, panel: Floats, x0: float, z0: float, x1: float, z1: float) -> int:
    if min(z0, z1) >= FAR:
        return count
    edge, n = edges[count], panel[p.ROUGHNESS]
    edge[WIDTH], edge[LOW], edge[RISE] = x1 - x0, min(z0, z1), abs(z1 - z0)
    edge[DRAG] = math.sqrt(((x1 - x0) ** 2 + (z1 - z0) ** 2) * n * n * n)
    edge[OPENS], edge[PARTS_AT], edge[PART] = panel[p.OPENS], -math.inf, panel[p.PART]
    edge[KIND], edge[START], edge[FALLS] = LID if x1 < x0 else GROUND, x0, z1 < z0
    return count + 1


@kernel
def _add_walls(edges: Floats, count: int, panels: Floats, at: int, side: int, levees: Floats) -> int:
    """Where this panel's water meets what is solid in its neighbour. A section's end is a wall too."""
    panel, beside = panels[at], at + 2 * side - 1
    x = panel[p.LEFT + side]
    floor = chord = road = FAR
    if 0 <= beside < len(panels):
        other = panels[beside]
        floor, chord, road = other[p.FLOOR + 1 - side], other[p.CHORD + 1 - side], other[p.ROAD + 1 - side]
    if abs(x - levees[2 * side]) < 1e-6:
        floor = max(floor, levees[2 * side + 1])
    for bottom, top in ((panel[p.FLOOR + side], panel[p.CHORD + side]), (panel[p.ROAD + side], FAR)):
        for low, high in ((bottom, min(top, floor)), (max(bottom, chord), min(top, road))):
            if high > low + 1e-6:
                count = _add(edges, count, panel, x, low, x, high)
    return count


@kernel
def _trace(panels: Floats, piers: Floats, levees: Floats, one_channel: bool, each_point: bool) -> Floats:
    edges = np.empty((11 * len(panels) + len(piers), FALLS + 1))
    count = pier = np.int64(0)
    for at in range(len(panels)):
        panel, last = panels[at], at == len(panels) - 1
        left, right, dead = panel[p.LEFT], panel[p.RIGHT], panel[p.DEAD]
        for side in range(2):
            count = _add_walls(edges, count, panels, at, side, levees)
        while pier < len(piers) and (piers[pier, START] < right or last):
            for column in range(FALLS + 1):
                edges[count, column] = piers[pier, column]
            edges[count, DRAG] *= panel[p.ROUGHNESS] * math.sqrt(panel[p.ROUGHNESS])
            edges[count, OPENS], edges[count, PART] = panel[p.OPENS], panel[p.PART]
            count, pier = count + 1, pier + 1
        count = _add(edges, count, panel, right, panel[p.CHORD + 1], left, panel[p.CHORD])
        count = _add(edges, count, panel, left, panel[p.ROAD], right, panel[p.ROAD + 1])
        floor = max(panel[p.FLOOR + 1], dead)
        count = _add(edges, count, panel, left, max(panel[p.FLOOR], dead), right, floor)

        after = panels[at if last else at + 1]
        new_n = after[p.ZONE] != panel[p.ZONE]
        if last or after[p.PART] != panel[p.PART]:
            parts_at = math.inf
        elif panel[p.PART] == p.CHANNEL:
            parts_at = math.inf if new_n and not one_channel else -math.inf
        else:  # pools parted by dry ground are separate strips
            parts_at = math.inf if new_n or each_point else max(floor, after[p.FLOOR], after[p.OPENS])
        if count:
            edges[count - 1, PARTS_AT] = max(edges[count - 1, PARTS_AT], parts_at)
    return edges[:count]


def _one_channel(section: Section) -> bool:
    """Whether the channel is one strip: it has one n, or a steep side between its outer n stations."""
    left, right = section.banks
    marks = [station for station in section.roughness[:, 0].tolist() if left < station < right]
    if not marks:
        return True
    stations = np.array([left, marks[0], marks[-1], right])
    rises = np.diff(np.interp(stations, *section.ground.T))
    return bool((np.abs(rises) > _STEEP_BANK * np.diff(stations))[::2].any())


def pier_edges(panels: Floats, piers: Sequence[Pier], deck_width: float, rafts: bool = False) -> Floats:
    """Each pier as the flow sees it, between the bed and the deck."""
    rows = []
    for pier in sorted(piers, key=lambda pier: pier.station):
        widths, heights = pier.outline.T
        floor, chord = (p.elevation(panels, line, pier.station) for line in (p.FLOOR, p.CHORD))
        bottom, top = max(floor, heights[0]), min(chord, heights[-1])
        if top <= bottom or (chord == FAR and p.spanned(panels).any()):
            continue
        foot, head = np.interp((bottom, top), heights, widths).tolist()
        outline = [(foot, bottom), *(at for at in pier.outline.tolist() if bottom < at[1] < top), (head, top)]
        along, across = math.cos(math.radians(pier.angle)), abs(math.sin(math.radians(pier.angle)))
        outline = [(width * along + deck_width * across, height) for width, height in outline]
        foot, head = outline[0][0], outline[-1][0]
        # (width, low, rise, length, kind). Bed and deck that the pier covers are wetted no more.
        sides = [(-foot, bottom, 0.0, -foot if bottom == floor else foot, PIER)]
        for (w0, z0), (w1, z1) in pairwise(outline):
            sides.append((w0 - w1, z0, z1 - z0, math.hypot(w1 - w0, 2 * (z1 - z0)), PIER))
        sides.append((head, top, 0.0, -head, LID) if top == chord else (head, top, 0.0, head, PIER))
        if rafts and pier.raft and pier.raft[0] > head and pier.raft[1] > 0:
            # A raft floats, but blocks the same area as if it lay on the bed.
            excess, raft_top = pier.raft[0] - head, min(bottom + pier.raft[1], top)
            sides += [(-excess, bottom, 0.0, 0.0, RAFT), (excess, raft_top, 0.0, excess, RAFT)]
        rows += [(*side[:4], 0.0, -math.inf, 0.0, side[4], pier.station, 0.0) for side in sides]
    return np.array(rows, np.float64).reshape(-1, FALLS + 1)


_NO_PIERS = no_points(FALLS + 1)


def trace(panels: Floats, section: Section, each_point: bool, piers: Floats = _NO_PIERS) -> Floats:
    """The edges of a section's panels, strip by strip from the left."""
    return _trace(panels, piers, np.array(section.levees, np.float64), _one_channel(section), each_point)
