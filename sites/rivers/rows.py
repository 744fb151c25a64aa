"""One bridge's rows of the inventory: each foundation in each named flood and each rung of the ladder."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...physics.hydraulics.geometry import FAR, Floats
from ...physics.hydraulics.profile import CHANNEL_VELOCITY, ENERGY, FAULTS, LEVEL
from ...physics.hydraulics.step import ABOVE_ENDS, CHOKED, CRITICAL, JUMP
from ...physics.hydraulics.supports import FIGURES, scour_figures
from .crossing import Crossing, Support, wetted_widths
from .ladder import Profiles, between, first_reaching
from .model import Model

Columns = dict[str, Any]  # arrays of one length, in SI

_FAULTS = {
    CRITICAL: "the flow is critical or supercritical at section {}",
    CHOKED: "the opening chokes the flow below section {}",
    ABOVE_ENDS: "the water is above an end of section {}",
    JUMP: "no level balances the energy at section {}, so it stops on a jump in conveyance",
}
_SAME_FLOW = 0.01
_AGREEMENT = 0.1  # between our channel velocity and HEC-RAS's, at its own level
_STEEPEST = 0.2


class Flow(NamedTuple):
    name: str
    discharge: float
    level: float
    return_period: float
    named: bool
    warning: str
    figures: Floats  # by support


def _faults(crossing: Crossing, profiles: Profiles) -> np.ndarray:
    """By profile and nearby section."""
    return profiles.solved[:, crossing.nearby, FAULTS].astype(np.int64)


def _flows(crossing: Crossing, profiles: Profiles, names: Sequence[str], named: bool = False) -> list[Flow]:
    solver, at, sections = profiles.solver, crossing.at, profiles.solver.river.sections
    chord = FAR if math.isnan(crossing.low_chord) else crossing.low_chord
    figures = scour_figures(
        solver,
        at,
        crossing.approach,
        crossing.table,
        profiles.flows,
        profiles.solved,
        crossing.thalweg,
        chord,
    )
    flows, levels, found = profiles.flows[:, at].tolist(), profiles.solved[:, at, LEVEL].tolist(), []
    for number, faults in enumerate(_faults(crossing, profiles).tolist()):
        warnings = [
            words.format(", ".join(places))
            for bit, words in (_FAULTS.items() if any(faults) else ())
            if (
                places := [
                    sections[at].name for at, f in zip(crossing.nearby, faults, strict=True) if f & bit
                ]
            )
        ]
        found.append(
            Flow(
                names[number],
                flows[number],
                levels[number],
                math.nan,
                named,
                "; ".join(warnings),
                figures[:, number],
            )
        )
    return found


def _warned(flow: Flow, *warnings: str) -> Flow:
    return flow._replace(warning="; ".join(filter(None, (flow.warning, *warnings))))


def _named(model: Model, crossing: Crossing, group: Sequence[int], profiles: Profiles) -> list[Flow]:
    found = _flows(crossing, profiles, [model.floods[at].name for at in group], named=True)
    found = [
        flow._replace(return_period=model.floods[at].return_period)
        for at, flow in zip(group, found, strict=True)
    ]
    if model.results and model.keep_results:
        sections = [crossing.at, crossing.approach]
        theirs = model.results.channel_velocities[group][:, sections]
        gap = np.abs(profiles.solved[:, sections, CHANNEL_VELOCITY] - theirs)
        for at in np.flatnonzero((gap > _AGREEMENT * theirs + 0.01).any(axis=1)):
            found[at] = _warned(found[at], "the sections as read do not give HEC-RAS's own channel velocity")
    return found


def named_flows(model: Model, crossing: Crossing, named: Sequence[tuple[list[int], Profiles]]) -> list[Flow]:
    """The named floods, in their own order."""
    by_number = {
        at: flow
        for group, profiles in named
        for at, flow in zip(group, _named(model, crossing, group, profiles), strict=True)
    }
    return [by_number[at] for at in sorted(by_number)]


def turning_flows(crossing: Crossing, rungs: Profiles) -> dict[float, str]:
    """The discharges at which the bridge's regime changes, and their names."""
    at, spills = crossing.at, ENERGY if crossing.bridge.pressure else LEVEL
    dead_water = rungs.solver.river.sections[at].ineffective[:, 2].min(initial=FAR)
    turns = {
        "": first_reaching(rungs, at, LEVEL, dead_water)[0],  # the fastest, before the floodplain helps
        "low chord": first_reaching(rungs, at, LEVEL, crossing.low_chord)[1],
        "overtopping": first_reaching(rungs, at, spills, crossing.road)[1],
    }
    found: dict[float, str] = {}
    for name, flow in turns.items():
        if not math.isnan(flow):  # one jump can carry the water past both the deck and the road
            found[flow] = " and ".join(filter(None, (found.get(flow), name)))
    return found


def ladder_flows(
    crossing: Crossing, rungs: Profiles, turns: dict[float, str], named: Sequence[Flow]
) -> list[Flow]:
    """The rungs and the `turns`, from the smallest."""
    turns = {flow: name for flow, name in turns.items() if flow <= rungs.flows[-1, crossing.at]}
    runs = [(rungs, [""] * len(rungs.flows))]
    runs += [(between(rungs, crossing.at, np.array(list(turns))), list(turns.values()))] if turns else []
    found = []
    for profiles, names in runs:
        faults = np.bitwise_or.reduce(_faults(crossing, profiles), axis=1).tolist()
        for flow, fault in zip(_flows(crossing, profiles, names), faults, strict=True):
            apart = all(abs(flow.discharge / flood.discharge - 1) > _SAME_FLOW for flood in named)
            # A rung is ours to choose, so one that merely lands on a jump gives way to its neighbours.
            found += [flow] if flow.name or (apart and fault != JUMP) else []
    return sorted(found, key=lambda flow: flow.discharge)


def support_facts(support: Support, deck_width: float) -> dict[str, Any]:
    """What does not change with the flow."""
    pier = support.pier
    raft = pier.raft if pier and pier.raft else (math.nan, math.nan)
    angle = pier.angle if pier and pier.angle else math.nan  # 0 unless it was entered, so 0 says nothing
    return {
        "pier_id": support.name,
        "kind": "pier" if pier else "abutment",
        "station": support.station,
        "bed_elevation": support.bed,
        "length": deck_width if abs(angle) > 0 and deck_width > 0 else math.nan,
        "attack_angle": angle,
        "debris": "substantial" if pier and pier.raft else None,
        "debris_width": raft[0],
        "debris_height": raft[1],
        "abutment_shape": support.shape,
        "only_if": support.only_if,
    }


def _array(values: Any) -> np.ndarray:
    return np.array(values, np.float64 if isinstance(values[0], float) else object)


def bridge_rows(model: Model, crossing: Crossing, flows: Sequence[Flow], doubts: Sequence[str]) -> Columns:
    flows = [_warned(flow, *doubts) for flow in flows] if doubts else flows
    supports, count = crossing.supports, len(flows)
    levels = np.array([flow.level for flow in flows])
    figures = np.stack([flow.figures for flow in flows], axis=1).reshape(-1, len(FIGURES))
    by_flow: Columns = {
        "flow_name": [model.label(flow.name) if flow.name else None for flow in flows],
        "discharge": [flow.discharge for flow in flows],
        "return_period": [flow.return_period for flow in flows],
        "rating_only": ["no" if flow.named else "yes" for flow in flows],
        "water_surface_elevation": levels,
        "hydraulics_warning": [flow.warning or None for flow in flows],
        "hydraulics_note": [model.method if flow.named else None for flow in flows],
    }
    by_bridge = {
        "bridge_id": crossing.bridge.name,
        "thalweg_elevation": min(crossing.thalweg, *(support.bed for support in supports)),
        "deck_thickness": crossing.deck_thickness,
    }
    facts = [support_facts(support, crossing.bridge.width) | by_bridge for support in supports]
    widths = [
        wetted_widths(support.pier.outline, crossing.thalweg, levels)
        if support.pier
        else np.full(count, np.nan)
        for support in supports
    ]
    rows = {name: _array([fact[name] for fact in facts]).repeat(count) for name in facts[0]}
    rows |= {name: np.concatenate([_array(values)] * len(supports)) for name, values in by_flow.items()}
    rows |= dict(zip(FIGURES, figures.T, strict=True))
    return rows | {
        "width": np.concatenate(widths),
        "low_chord_elevation": np.maximum(crossing.low_chord, rows["bed_elevation"]),  # a deck may slope
        "energy_slope": np.minimum(rows["energy_slope"], _STEEPEST),
    }
