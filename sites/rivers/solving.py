"""Solving one model: the rows of all its bridges, its levels, and what could not be done."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...physics.hydraulics.bridge import REGIMES
from ...physics.hydraulics.geometry import Bridge, Floats
from ...physics.hydraulics.profile import CHANNEL_VELOCITY, ENERGY, LEVEL, REGIME, THROUGH, lay_out
from .crossing import Crossing, describe_crossing
from .doubts import geometry_warnings
from .ladder import Profiles, ladder, named_profiles, within_sections
from .model import Model, Omission
from .rows import Columns, bridge_rows, ladder_flows, named_flows, turning_flows

_FELT = 0.03  # m: a change of level that a bridge feels


@dataclass(frozen=True)
class Solved:
    model: Model
    named: Floats  # the solution, by named flood, section and column
    crossings: list[Crossing] = field(default_factory=list)
    rows: list[Columns] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # a crossing, and why
    unreliable: dict[str, list[str]] = field(default_factory=dict)  # an omission, and who feels it

    def levels(self) -> Columns:
        """Each named flood at each section, from upstream."""
        model, sections = self.model, self.model.river.sections[::-1]
        solved, count = self.named[:, ::-1].reshape(-1, self.named.shape[2]), len(model.floods)
        flows = np.concatenate([flood.flows[::-1] for flood in model.floods])
        regimes = np.array([*REGIMES, None], object)[np.nan_to_num(solved[:, REGIME], nan=-1).astype(int)]
        names = [model.label(flood.name) for flood in model.floods]
        levels = {
            "reach": np.array([section.reach for section in sections] * count, object),
            "river_station": np.array([section.name for section in sections] * count, object),
            "profile": np.array(names, object).repeat(len(sections)),
            "discharge": flows,
            "water_surface": solved[:, LEVEL],
            "energy_grade": solved[:, ENERGY],
            "channel_velocity": solved[:, CHANNEL_VELOCITY],
            "bridge_method": regimes,
            "discharge_over_road": np.maximum(flows - solved[:, THROUGH], 0),
        }
        if model.results:
            levels["hec_ras_water_surface"] = model.results.levels[:, ::-1].ravel()
            levels["hec_ras_channel_velocity"] = model.results.channel_velocities[:, ::-1].ravel()
        return levels


def _affected_bridges(
    omission: Omission, profiles: Profiles, crossings: Sequence[Crossing]
) -> list[Crossing]:
    """The bridges whose levels would move if the omission dammed the river up to its crest."""
    at, known = omission.at, profiles.known.copy()
    stations = profiles.solver.river.sections[at].ground[:, 0]
    head = (profiles.flows[:, at] / (Bridge.weir_coefficient * np.ptp(stations))) ** (2 / 3)
    known[:, at] = np.maximum(profiles.solved[:, at, LEVEL], omission.crest) + np.maximum(head, 1.0)
    moved = np.abs(profiles.solver.solve(profiles.flows, known) - profiles.solved)[:, :, LEVEL].max(axis=0)
    return [crossing for crossing in crossings if at == crossing.at or moved[crossing.at] > _FELT]


def _doubts(found: Solved, profiles: Profiles) -> dict[int, list[str]]:
    """What keeps each bridge from being cleared in any flow. It also fills `found.unreliable`."""
    doubts: dict[int, list[str]] = defaultdict(
        list, {at: [doubt] for at, doubt in found.model.doubts.items()}
    )
    for crossing in found.crossings:
        at = crossing.at
        doubts[at] += geometry_warnings(
            crossing, found.model.river.sections[at], found.named[:, at, LEVEL].max()
        )
    for omission in found.model.omissions:
        if omission.at >= 0 and (felt := _affected_bridges(omission, profiles, found.crossings)):
            found.unreliable[omission.name] = [crossing.bridge.name for crossing in felt]
            doubt = f"its levels depend on {omission.name}, which is not computed: {omission.reason}"
            for crossing in felt:
                doubts[crossing.at].append(doubt)
    return doubts


def _solution(named: Sequence[tuple[list[int], Profiles]]) -> Floats:
    numbers = [number for group, _ in named for number in group]
    return np.concatenate([profiles.solved for _, profiles in named])[np.argsort(numbers)]


def solve_cases(models: Sequence[Model]) -> list[Solved]:
    """Solve one river under each of its cases, which differ only in roughness and tailwater."""
    solvers = [lay_out(model.river) for model in models]
    named = [list(named_profiles(*pair)) for pair in zip(models, solvers, strict=True)]
    first = Solved(models[0], _solution(named[0]))
    first.left_out.update({each.name: each.reason for each in first.model.omissions if each.is_crossing})
    for at, bridge in sorted(first.model.river.bridges.items(), reverse=True):
        if bridge.name not in first.left_out:
            crossing = describe_crossing(solvers[0], at)
            if not crossing.supports or (first.named[:, at, THROUGH] <= 0).any():
                first.left_out[bridge.name] = "it has no opening under a deck"
            else:
                first.crossings.append(crossing)
    doubts = _doubts(first, named[0][0][1])
    cases = [
        replace(first, model=model, named=_solution(own), rows=[])
        for model, own in zip(models, named, strict=True)
    ]
    ladders = [ladder(solver, model.floods) for solver, model in zip(solvers, models, strict=True)]
    for crossing in first.crossings:
        rungs = [within_sections(each, crossing.nearby) for each in ladders]
        turns = [turning_flows(crossing, each) for each in rungs]
        # Every case is solved at every case's turns, so that no discharge has only a milder case's row.
        shared = {flow: "" for each in turns for flow in each}
        for number, case in enumerate(cases):
            floods = named_flows(case.model, crossing, named[number])
            flows = floods + ladder_flows(crossing, rungs[number], shared | turns[number], floods)
            case.rows.append(bridge_rows(case.model, crossing, flows, doubts[crossing.at]))
    return cases
