"""One section at one water level: area, conveyance and velocity head; and its critical and normal levels."""

import math
from typing import NamedTuple

from ..compiled import kernel
from ..flow import G
from .edges import DRAG, KIND, LOW, OPENS, PART, PARTS_AT, RISE, WIDTH
from .geometry import FAR, Floats

Parts = tuple[float, float, float]  # left overbank, channel, right overbank
TOLERANCE = 1e-4  # m
_SCAN = 40
_GOLDEN = (math.sqrt(5.0) - 1.0) / 2.0


class Wet(NamedTuple):
    """What carries flow at one water level."""

    level: float
    areas: Parts
    conveyances: Parts
    widths: Parts  # at the surface
    area: float
    conveyance: float
    head: float  # the velocity head of a unit flow, alpha / (2 g A^2)


@kernel(forceinline=True)
def submerged(depth: float, rise: float) -> tuple[float, float]:
    """The wet share of an edge whose foot is `depth` under water, and the mean depth over that share."""
    return (1.0, depth - 0.5 * rise) if depth >= rise else (depth / rise, 0.5 * depth)


@kernel(forceinline=True)
def strip_conveyance(area: float, drag: float) -> float:
    return area * math.exp(math.log(area / drag) * (2.0 / 3.0)) if area > 0.0 and drag > 0.0 else 0.0


@kernel
def wet(edges: Floats, level: float) -> Wet:
    a0 = a1 = a2 = k0 = k1 = k2 = t0 = t1 = t2 = area = drag = width = 0.0
    for at in range(len(edges)):
        depth = level - edges[at, LOW]
        if depth > 0.0 and level > edges[at, OPENS]:
            share, mean = submerged(depth, edges[at, RISE])
            width += share * edges[at, WIDTH]
            area += share * edges[at, WIDTH] * mean
            drag += share * edges[at, DRAG]
        if level <= edges[at, PARTS_AT] and drag != 0.0:
            conveyance = strip_conveyance(area, drag)
            if conveyance > 0.0:
                if edges[at, PART] == 0:
                    a0, k0, t0 = a0 + area, k0 + conveyance, t0 + width
                elif edges[at, PART] == 1:
                    a1, k1, t1 = a1 + area, k1 + conveyance, t1 + width
                else:
                    a2, k2, t2 = a2 + area, k2 + conveyance, t2 + width
            area = drag = width = 0.0
    total, energy = k0 + k1 + k2, 0.0
    for a, k in ((a0, k0), (a1, k1), (a2, k2)):
        energy += k * k * k / (a * a) if k > 0.0 else 0.0
    head = energy / (2.0 * G * total * total * total) if total > 0.0 else math.inf
    return Wet(level, (a0, a1, a2), (k0, k1, k2), (t0, t1, t2), a0 + a1 + a2, total, head)


@kernel
def of_kind(edges: Floats, level: float, kind: float, part: float) -> tuple[float, float]:
    """The area and width that the edges of one kind add to one part, or to all if `part` is negative."""
    area = width = 0.0
    for at in range(len(edges)):
        depth = level - edges[at, LOW]
        chosen = edges[at, KIND] == kind and (part < 0 or edges[at, PART] == part)
        if chosen and depth > 0.0 and level > edges[at, OPENS]:
            share, mean = submerged(depth, edges[at, RISE])
            area, width = area + share * edges[at, WIDTH] * mean, width + share * edges[at, WIDTH]
    return area, width


@kernel
def lowest(edges: Floats) -> float:
    """The level at which a section starts to carry flow."""
    level = FAR
    for at in range(len(edges)):
        level = min(level, max(edges[at, LOW], edges[at, OPENS]))
    return level


@kernel
def froude_squared(water: Wet, flow: float) -> float:
    """The greater of the whole section's and the channel's."""
    if water.area <= 0.0:
        return math.inf
    width = water.widths[0] + water.widths[1] + water.widths[2]
    whole = 2.0 * water.head * flow * flow * width / water.area
    if water.areas[1] <= 0.0:
        return whole
    velocity = flow * water.conveyances[1] / water.conveyance / water.areas[1]
    return max(whole, velocity * velocity * water.widths[1] / (G * water.areas[1]))


@kernel
def critical_level(edges: Floats, flow: float) -> float:
    """The level of least energy. A compound section has several minima, so it is scanned first."""
    bed, depth = lowest(edges), 0.01
    while wet(edges, bed + depth).head * flow * flow > depth and depth < 1e3:
        depth *= 2.0
    step = 2.0 * depth / _SCAN  # no higher level can have less energy than this one has
    best, least = bed, math.inf
    for at in range(1, _SCAN + 1):
        energy = at * step + wet(edges, bed + at * step).head * flow * flow
        if energy < least:
            best, least = bed + at * step, energy
    low, high = best - step, best + step
    while high - low > TOLERANCE:
        a, b = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
        if a + wet(edges, a).head * flow * flow < b + wet(edges, b).head * flow * flow:
            high = b
        else:
            low = a
    return high


@kernel
def level_of_conveyance(edges: Floats, conveyance: float) -> float:
    """With the flow over the root of the slope as `conveyance`, this is normal depth."""
    low, depth = lowest(edges), 1.0
    while wet(edges, low + depth).conveyance < conveyance and depth < 1e3:
        low, depth = low + depth, 2.0 * depth
    high = low + depth
    while high - low > TOLERANCE:
        middle = 0.5 * (low + high)
        low, high = (middle, high) if wet(edges, middle).conveyance < conveyance else (low, middle)
    return 0.5 * (low + high)
