"""From the section just downstream of a bridge to the one just upstream: low flow, pressure flow and weir flow."""

import math
from typing import Any, NamedTuple

from ..compiled import kernel
from ..flow import G
from .edges import LOW, PIER, RISE, WIDTH
from .geometry import Floats
from .section import TOLERANCE, Wet, lowest, of_kind, submerged, wet
from .step import CHOKED, CRITICAL, JUMP, Step, balance

REGIMES = ("energy", "Yarnell", "pressure flow", "pressure and weir flow")
ENERGY, YARNELL, PRESSURE, WEIR = range(4)

# The sluice's Cd against the depth upstream over the opening's height, and what is left of a weir's flow against
# its submergence. Both approximate the charts of FHWA's Hydraulics of Bridge Waterways.
_SLUICE = ((1.0, 1.1, 1.2, 1.3, 1.6), (0.27, 0.37, 0.44, 0.47, 0.5))
_DROWNED = ((0.76, 0.85, 0.9, 0.95, 1.0), (1.0, 0.97, 0.92, 0.8, 0.0))


class Passage(NamedTuple):
    upstream: Wet
    energy: float
    faults: int
    inside: float  # the level under the upstream face
    through: float  # the flow under the deck
    regime: int


@kernel
def _read(chart: Any, value: float) -> float:
    xs, ys = chart
    for at in range(1, len(xs)):
        if value < xs[at]:
            return ys[at - 1] + max(value - xs[at - 1], 0.0) / (xs[at] - xs[at - 1]) * (ys[at] - ys[at - 1])
    return ys[len(ys) - 1]


@kernel
def weir_flow(crest: Floats, coefficient: float, energy: float, tailwater: float) -> float:
    """C L H^1.5, integrated along a crest whose height varies."""
    flow = 0.0
    for at in range(len(crest)):
        head, rise = energy - crest[at, LOW], crest[at, RISE]
        if head > 0.0:
            least, mean = max(head - rise, 0.0), submerged(head, rise)[1]
            power = head * math.sqrt(head)
            if rise > 1e-6:
                power = 0.4 * (head * power - least * least * math.sqrt(least)) / rise
            flow += crest[at, WIDTH] * power * _read(_DROWNED, 1.0 - (energy - tailwater) / mean)
    return coefficient * flow


@kernel
def _pressure(bridge: Any, crest: Floats, flow: float, tailwater: float, head: float) -> tuple[float, float]:
    """The energy upstream that drives `flow` under and over the deck, and the flow over it."""
    height = bridge.area / bridge.span
    drowned = tailwater >= bridge.soffit
    datum = tailwater if drowned else bridge.soffit - 0.5 * height
    low, high, over = datum, datum + (flow / (0.1 * bridge.area)) ** 2 / (2.0 * G), 0.0
    while high - low > TOLERANCE:
        energy = 0.5 * (low + high)
        coefficient = bridge.orifice if drowned else bridge.sluice
        if coefficient == 0.0:
            coefficient = _read(_SLUICE, 1.0 + (energy - head - bridge.soffit) / height)
        under = coefficient * bridge.area * math.sqrt(2.0 * G * (energy - datum))
        over = weir_flow(crest, bridge.weir, energy, tailwater) if energy > bridge.weir_start else 0.0
        low, high = (energy, high) if under + over < flow else (low, energy)
        over = min(over, max(flow - under, 0.0))
    return high, over


@kernel
def _low_flow(edges: Floats, node: Any, bridge: Any, flow: float, below: Wet, flow_below: float) -> Passage:
    """Standard steps through both faces, or Yarnell's pier loss if that is chosen and higher."""
    marks, water, inside, faults = bridge.marks, below, 0.0, 0
    for at in range(3):  # to the downstream face, the upstream face, and the section beyond
        faced = edges[marks[at] : marks[at + 1]] if at < 2 else edges[node.start : node.stop]
        rest = bridge.distance + bridge.width
        lengths = (max(node.left - rest, 0.0), max(node.channel - rest, 0.0), max(node.right - rest, 0.0))
        losses = (bridge.contraction, bridge.expansion)
        if at:
            length = bridge.width if at == 1 else bridge.distance
            lengths, losses, flow_below = (length, length, length), (node.contraction, node.expansion), flow
        energy = water.level + water.head * flow_below * flow_below
        step = Step(energy, water, flow_below, lengths, losses[0], losses[1], node.friction)
        inside = water.level
        water, fault = balance(faced, lowest(faced), flow, step, water.level)
        faults |= CHOKED if fault == CRITICAL and at < 2 else fault
    regime = ENERGY
    if bridge.yarnell > 0.0 and not faults & CHOKED and below.level < bridge.soffit:
        blocked = -of_kind(edges[marks[0] : marks[1]], below.level, PIER, -1.0)[0] / below.area
        head, k = (flow / below.area) ** 2 / (2.0 * G), bridge.yarnell
        shallow = head / (below.level - bridge.bed_below)
        rise = 2.0 * k * (k + 10.0 * shallow - 0.6) * (blocked + 15.0 * blocked**4) * head
        other = wet(edges[node.start : node.stop], below.level + rise)
        higher = other.level + other.head * flow * flow > water.level + water.head * flow * flow
        subcritical = other.level > node.bed and other.head * flow * flow < 0.5 * (other.level - node.bed)
        if subcritical and (higher or not bridge.energy):
            water, regime = other, YARNELL
    # Flow that crosses the road takes the lesser of its shares by area and by conveyance.
    under, over = wet(edges[marks[2] : marks[3]], inside), wet(edges[marks[3] : marks[4]], inside)
    share = 1.0
    if over.area > 0.0:
        share = under.conveyance / (under.conveyance + over.conveyance)
        share = max(share, under.area / (under.area + over.area))
    return Passage(water, water.level + water.head * flow * flow, faults, inside, share * flow, regime)


@kernel
def cross(edges: Floats, node: Any, bridge: Any, flow: float, below: Wet, flow_below: float) -> Passage:
    """Low flow, unless it reaches the deck and pressure flow needs more energy."""
    low = _low_flow(edges, node, bridge, flow, below, flow_below)
    reached = low.energy if bridge.start_by_energy else low.upstream.level
    if not bridge.pressure or reached <= bridge.pressure_start:
        return low
    crest, upstream = edges[bridge.marks[3] : bridge.marks[4]], edges[node.start : node.stop]
    water, energy, over, fault = low.upstream, low.energy, 0.0, 0
    for _ in range(3 if bridge.sluice == 0.0 else 1):  # the chart's Cd depends on the level that it gives
        energy, over = _pressure(bridge, crest, flow, below.level, water.head * flow * flow)
        step = Step(energy, below, flow_below, (0.0, 0.0, 0.0), 0.0, 0.0, node.friction)
        water, fault = balance(upstream, node.bed, flow, step, energy)
    # Under a drowned deck there is no low flow to compare with: pressure flow need only lose energy.
    rival = below.level + below.head * flow_below * flow_below if below.level >= bridge.soffit else low.energy
    road = lowest(crest)
    if energy <= rival or (over > 0.0 and below.level - road > bridge.submergence * (energy - road)):
        return low
    regime = WEIR if over > 0.0 else PRESSURE
    return Passage(water, energy, fault & (JUMP | CRITICAL), bridge.soffit + 1e-3, flow - over, regime)
