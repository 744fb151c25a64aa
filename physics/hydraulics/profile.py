"""Water-surface profiles: a river laid out for the kernels, and the march upstream through it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..compiled import kernel
from . import panels as p
from .bridge import cross
from .edges import LID, pier_edges, trace
from .geometry import FAR, Bridge, Face, Floats, River, Section
from .section import critical_level, froude_squared, level_of_conveyance, lowest, of_kind, wet
from .step import ABOVE_ENDS, CHOKED, CRITICAL, NEAR_CRITICAL, Step, balance

# The columns of a solution. The last three are filled at the section just upstream of a bridge.
LEVEL, ENERGY, CHANNEL_VELOCITY, FAULTS, INSIDE, THROUGH, REGIME = range(7)
AT_CRITICAL = -FAR  # as a known level


def _record(whole: str, real: str, *others: tuple[Any, ...]) -> np.dtype:
    fields = [(name, np.int64) for name in whole.split()] + [(name, np.float64) for name in real.split()]
    return np.dtype([*fields, *others])


_NODE = _record("start stop below bridge", "bed brim left channel right contraction expansion friction")
# `marks` bound the edges of the downstream face, the upstream face, the opening and the crest.
_BRIDGE = _record(
    "energy pressure start_by_energy",
    "distance width contraction expansion bed_below yarnell weir weir_start submergence sluice orifice "
    "pressure_start soffit area span",
    ("marks", np.int64, 5),
)


@kernel
def _march(edges: Floats, nodes: Any, bridges: Any, flows: Floats, known: Floats, out: Floats) -> None:
    """One profile, as far as `out` goes."""
    water, last = wet(edges[:0], 0.0), -1
    for at in range(len(out)):
        node, flow, row = nodes[at], flows[at], out[at]
        own, level, energy, faults = edges[node.start : node.stop], known[at], math.nan, 0
        row[INSIDE] = row[THROUGH] = row[REGIME] = math.nan
        if node.below >= 0 and (node.bridge >= 0 or math.isnan(level)):
            below, flow_below = nodes[node.below], flows[node.below]
            if node.below != last:
                water = wet(edges[below.start : below.stop], out[node.below, LEVEL])
            if node.bridge >= 0:
                passage = cross(edges, node, bridges[node.bridge], flow, water, flow_below)
                water, energy, faults = passage.upstream, passage.energy, passage.faults
                row[INSIDE], row[THROUGH], row[REGIME] = passage.inside, passage.through, passage.regime
            else:
                lengths, target = (node.left, node.channel, node.right), out[node.below, ENERGY]
                step = Step(
                    target, water, flow_below, lengths, node.contraction, node.expansion, node.friction
                )
                water, faults = balance(own, node.bed, flow, step, water.level - below.bed + node.bed)
        if node.below < 0 or not math.isnan(level):
            water, energy, faults = wet(own, level), math.nan, faults & CHOKED
            if froude_squared(water, flow) > NEAR_CRITICAL:
                critical = critical_level(own, flow)
                if not level > critical + 0.01:
                    faults |= CRITICAL
                    if node.below < 0 or water.area == 0.0:
                        water = wet(own, critical)
        row[LEVEL], last = water.level, at
        row[ENERGY] = water.level + water.head * flow * flow if math.isnan(energy) else energy
        row[CHANNEL_VELOCITY] = flow * water.conveyances[1] / water.conveyance / max(water.areas[1], 1e-12)
        row[FAULTS] = faults | (ABOVE_ENDS if water.level > node.brim else 0)


@kernel
def _solve(edges: Floats, nodes: Any, bridges: Any, flows: Floats, known: Floats, out: Floats) -> None:
    for profile in range(len(flows)):
        _march(edges, nodes, bridges, flows[profile], known[profile], out[profile])


@kernel
def _first_reaching(
    edges: Floats, nodes: Any, bridges: Any, flows: Floats, known: Floats, at: int, column: int, target: float
) -> tuple[float, float]:
    low, high = 0.0, 1.0
    flow, level, out = np.empty(at + 1), np.empty(at + 1), np.empty((at + 1, REGIME + 1))
    for _ in range(9):
        share = 0.5 * (low + high)
        for node in range(at + 1):
            flow[node] = flows[0, node] + share * (flows[1, node] - flows[0, node])
            level[node] = known[0, node] + share * (known[1, node] - known[0, node])
        _march(edges, nodes, bridges, flow, level, out)
        low, high = (low, share) if out[at, column] >= target else (share, high)
    return low, high


@dataclass(frozen=True)
class Solver:
    """A river laid out once, to be solved for any number of flows."""

    river: River
    edges: Floats
    nodes: np.ndarray
    bridges: np.ndarray
    faces: dict[int, Floats]  # the panels of each bridge's upstream face

    def edges_of(self, at: int) -> Floats:
        return self.edges[self.nodes["start"][at] : self.nodes["stop"][at]]

    def conveyance(self, at: int, level: float) -> float:
        return wet(self.edges_of(at), float(level)).conveyance

    def level(self, at: int, conveyance: float) -> float:
        return level_of_conveyance(self.edges_of(at), float(conveyance))

    def solve(self, flows: Floats, known: Floats) -> Floats:
        """The solution by profile, section and column.

        `flows` and `known` go by profile and section. A level is `known` at each outlet, and is NaN wherever it
        is to be worked out.
        """
        flows, known = (np.array(values, np.float64, order="C") for values in (flows, known))
        out = np.empty((*flows.shape, REGIME + 1))
        _solve(self.edges, self.nodes, self.bridges, flows, known, out)
        return out

    def first_reaching(
        self, flows: Floats, known: Floats, at: int, column: int, target: float
    ) -> tuple[float, float]:
        """The shares of the way from one profile to a second, just before and after `column` reaches `target`."""
        flows, known = (np.array(values, np.float64, order="C") for values in (flows, known))
        return _first_reaching(self.edges, self.nodes, self.bridges, flows, known, at, column, float(target))


def _inner(section: Section, face: Face) -> Section:
    """The ground under a face, with the dead water and the fills of the section beside it."""
    if face.section is None:
        return section
    return replace(face.section, ineffective=section.ineffective, obstructions=section.obstructions)


def _lay_bridge(river: River, at: int, bridge: Bridge, start: int) -> tuple[list[Floats], Any, Floats]:
    below, each = river.sections[river.below[at]], river.strip_each_point
    down, up = _inner(below, bridge.downstream), _inner(river.sections[at], bridge.upstream)
    back, front = p.cut(down, bridge.downstream), p.cut(up, bridge.upstream)
    piers, gap = bridge.upstream.piers, p.spanned(front)
    bare = pier_edges(front, piers, bridge.width)
    loaded = pier_edges(front, piers, bridge.width, rafts=True) if any(pier.raft for pier in piers) else bare
    opening = trace(p.under_deck(front), up, each, bare)
    edges = [
        trace(back, down, each, pier_edges(back, bridge.downstream.piers, bridge.width)),
        trace(front, up, each, loaded),
        opening,
        trace(p.over_road(front), up, each),
    ]
    soffit = front[gap, p.CHORD : p.CHORD + 2].max() if gap.any() else FAR
    area, span = wet(opening, soffit + 1e-3).area, -of_kind(opening, soffit + 1e-3, LID, -1.0)[1]
    record = (
        *(bridge.energy, bridge.pressure and gap.any() and min(area, span) > 0, bridge.start_by_energy),
        *(bridge.distance, bridge.width, below.contraction, below.expansion, below.ground[:, 1].min()),
        *(bridge.yarnell, bridge.weir_coefficient, bridge.weir_start, bridge.submergence_limit),
        *(bridge.sluice_coefficient, bridge.orifice_coefficient),
        *(soffit if math.isnan(bridge.pressure_start) else bridge.pressure_start, soffit, area, span),
        np.cumsum([start, *map(len, edges)]),
    )
    return edges, record, front


def _brim(section: Section, panels: Floats) -> float:
    """The level at which water would leave the section. A levee holds it to its own top."""
    ends = (
        max(section.ground[0, 1], panels[0, p.FLOOR]),
        max(section.ground[-1, 1], panels[-1, p.FLOOR + 1]),
    )
    return min(max(end, top) for end, top in zip(ends, section.levees[1::2], strict=True))


def lay_out(river: River) -> Solver:
    edges: list[Floats] = []
    bridges: list[Any] = []
    nodes, faces, start = [], {}, 0
    for at, section in enumerate(river.sections):
        panels = p.cut(section)
        own = trace(panels, section, river.strip_each_point)
        place = (start, start + len(own), river.below[at], len(bridges) if at in river.bridges else -1)
        losses = (section.contraction, section.expansion, river.friction)
        nodes.append((*place, lowest(own), _brim(section, panels), *section.lengths, *losses))
        edges.append(own)
        start += len(own)
        if at in river.bridges:
            inner, record, faces[at] = _lay_bridge(river, at, river.bridges[at], start)
            edges += inner
            bridges.append(record)
            start = record[-1][-1]
    return Solver(river, np.concatenate(edges), np.array(nodes, _NODE), np.array(bridges, _BRIDGE), faces)
