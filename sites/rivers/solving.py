"""Solving one model: the rows of all its bridges, its levels, and what could not be done."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ...physics.hydraulics.bridge import REGIMES
from ...physics.hydraulics.geometry import Bridge, Floats
from ...physics.hydraulics.profile import CHANNEL_VELOCITY, ENERGY, LEVEL, REGIME, THROUGH, lay_out
from .crossing import Crossing, describe
from .ladder import Profiles, ladder, named_profiles
from .model import Model, Omission
from .rows import Columns, bridge_flows, bridge_rows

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


def _felt(omission: Omission, profiles: Profiles, crossings: Sequence[Crossing]) -> list[Crossing]:
    """The bridges whose levels would move if the omission dammed the river up to its crest."""
    at, known = omission.at, profiles.known.copy()
    stations = profiles.solver.river.sections[at].ground[:, 0]
    head = (profiles.flows[:, at] / (Bridge.weir_coefficient * np.ptp(stations))) ** (2 / 3)
    known[:, at] = np.maximum(profiles.solved[:, at, LEVEL], omission.crest) + np.maximum(head, 1.0)
    moved = np.abs(profiles.solver.solve(profiles.flows, known) - profiles.solved)[:, :, LEVEL].max(axis=0)
    return [crossing for crossing in crossings if at == crossing.at or moved[crossing.at] > _FELT]


def solve_model(model: Model) -> Solved:
    solver = lay_out(model.river)
    named = list(named_profiles(model, solver))
    solution = np.empty((len(model.floods), *named[0][1].solved.shape[1:]))
    for group, profiles in named:
        solution[group] = profiles.solved
    found = Solved(model, solution)
    found.left_out.update({each.name: each.reason for each in model.omissions if each.is_crossing})
    for at, bridge in sorted(model.river.bridges.items(), reverse=True):
        if bridge.name not in found.left_out:
            crossing = describe(solver, at)
            if not crossing.supports or (solution[:, at, THROUGH] <= 0).any():
                found.left_out[bridge.name] = "it has no opening under a deck"
            else:
                found.crossings.append(crossing)

    doubts = {
        crossing.at: [model.doubts[crossing.at]] if crossing.at in model.doubts else []
        for crossing in found.crossings
    }
    for omission in model.omissions:
        felt = _felt(omission, named[0][1], found.crossings) if omission.at >= 0 else []
        if felt or not omission.is_crossing:
            found.unreliable[omission.name] = [crossing.bridge.name for crossing in felt]
        for crossing in felt:
            doubts[crossing.at].append(
                f"its levels depend on {omission.name}, which is not computed: {omission.reason}"
            )
    rungs = ladder(solver, model.floods)
    for crossing in found.crossings:
        if crossing.approach == crossing.at:
            doubts[crossing.at].append(
                "the model has no approach section upstream, so contraction is unknown"
            )
        found.rows.append(
            bridge_rows(model, crossing, bridge_flows(model, crossing, named, rungs, doubts[crossing.at]))
        )
    return found
