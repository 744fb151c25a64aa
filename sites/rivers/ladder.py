"""The profiles of a model: its named floods, and a ladder of other flows that traces each bridge's rating."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...physics.hydraulics.geometry import FAR, Floats, River, Section
from ...physics.hydraulics.profile import AT_CRITICAL, FAULTS, Solver, lay_out
from ...physics.hydraulics.step import ABOVE_ENDS
from .model import Flood, Model

# Shares of the largest named flood. Past ALWAYS, a rung is kept only while the sections hold it.
RUNGS = np.array([0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9, 1.15, 1.3, 1.5, 1.7, 2.0, 2.5, 3.0, 4.0])
ALWAYS = 2.0
_FITTED = 20  # sections, for the slope of the bed


class Profiles(NamedTuple):
    """Some flows solved on one geometry. The arrays go by profile and section."""

    solver: Solver
    flows: Floats
    known: Floats
    solved: Floats


def solve(solver: Solver, flows: Floats, known: Floats) -> Profiles:
    return Profiles(solver, flows, known, solver.solve(flows, known))


def starting_levels(solver: Solver, flood: Flood) -> Floats:
    """The flood's known levels, with normal depth wherever it gives a slope."""
    levels = flood.levels.copy()
    for at in np.flatnonzero(flood.slopes > 0).tolist():
        levels[at] = solver.level(at, flood.flows[at] / math.sqrt(flood.slopes[at]))
    return levels


def bed_slope(river: River, at: int) -> float:
    """The slope of the line that best fits the bed of the reach above a section."""
    last = at
    while last + 1 < min(len(river.sections), at + _FITTED) and river.below[last + 1] == last:
        last += 1
    sections = river.sections[at : last + 1]
    x = np.cumsum([0, *(section.lengths[1] for section in sections[1:])])
    return float(np.polyfit(x, [section.ground[:, 1].min() for section in sections], 1)[0]) if x[-1] else 0.0


def rated_levels(
    solver: Solver, at: int, flows: Floats, levels: Floats, wanted: Floats, slope: float
) -> Floats:
    """The levels of the `wanted` flows at a section where those of some `flows` are known.

    Conveyance is interpolated against flow on logarithmic scales, which is exact at normal depth. A lake or a tide
    must not be raised as a river would be, which would slow the larger flows. So above the largest known flow,
    conveyance keeps its last trend; and where there is none, the level holds until normal depth at `slope` is higher.
    """
    pairs: dict[float, float] = {}
    for flow, level in sorted(zip(flows.tolist(), levels.tolist(), strict=True)):
        if (conveyance := solver.conveyance(at, level)) > 0:
            pairs.setdefault(math.log(flow), math.log(conveyance))  # of two levels at one flow, the faster
    if not pairs:
        return np.full(len(wanted), AT_CRITICAL)
    known, conveyances, asked = np.array(list(pairs)), np.array(list(pairs.values())), np.log(wanted)
    rise = np.maximum(asked - known[-1], 0)
    if len(earlier := np.flatnonzero(known < known[-1] - 0.05)):
        rise *= np.clip((conveyances[-1] - conveyances[earlier[-1]]) / (known[-1] - known[earlier[-1]]), 0, 1)
    elif slope > 0:
        rise = np.clip(asked - math.log(slope) / 2 - conveyances[-1], 0, rise)
    found = np.exp(np.interp(asked, known, conveyances) + np.minimum(asked - known[0], 0) + rise)
    return np.array([solver.level(at, conveyance) for conveyance in found])


def _encroached(section: Section, left: float, right: float) -> Section:
    fills = [fill for fill in ((-FAR, left, FAR), (right, FAR, FAR)) if not math.isnan(sum(fill))]
    return replace(section, obstructions=np.vstack([section.obstructions, *fills]))


def _floodway(river: River, limits: Floats) -> River:
    sections = [_encroached(section, *limit) for section, limit in zip(river.sections, limits, strict=True)]
    return replace(river, sections=sections)


def named_profiles(model: Model, solver: Solver) -> Iterator[tuple[list[int], Profiles]]:
    """The named floods, grouped by the geometry that they run on: a floodway has its own."""
    plain = [at for at, flood in enumerate(model.floods) if flood.encroachments is None]
    for group in filter(None, [plain, *([at] for at in range(len(model.floods)) if at not in plain)]):
        floods = [model.floods[at] for at in group]
        own = (
            solver if (limits := floods[0].encroachments) is None else lay_out(_floodway(model.river, limits))
        )
        known = np.array([starting_levels(own, flood) for flood in floods])
        if model.results and model.keep_results:
            known = model.results.levels[group]
        yield group, solve(own, np.array([flood.flows for flood in floods]), known)


def ladder(solver: Solver, floods: Sequence[Flood]) -> Profiles:
    """The `RUNGS` of each section's largest flood."""
    flows = RUNGS[:, None] * np.max([flood.flows for flood in floods], axis=0)
    natural = [flood for flood in floods if flood.encroachments is None] or floods
    named = np.array([flood.flows for flood in natural])
    levels = np.array([starting_levels(solver, flood) for flood in natural])
    known = np.full_like(flows, np.nan)
    for at in np.flatnonzero(~np.isnan(levels).any(axis=0)).tolist():
        slope = natural[-1].slopes[at] if natural[-1].slopes[at] > 0 else bed_slope(solver.river, at)
        known[:, at] = rated_levels(solver, at, named[:, at], levels[:, at], flows[:, at], slope)
    return solve(solver, flows, known)


def within_sections(rungs: Profiles, sections: Sequence[int]) -> Profiles:
    """The ladder without the rungs past `ALWAYS` that these sections cannot hold."""
    spilled = (rungs.solved[:, sections, FAULTS].astype(np.int64) & ABOVE_ENDS).any(axis=1) & (RUNGS > ALWAYS)
    count = int(np.argmax(spilled)) if spilled.any() else len(RUNGS)
    return Profiles(rungs.solver, rungs.flows[:count], rungs.known[:count], rungs.solved[:count])


def first_reaching(rungs: Profiles, at: int, column: int, target: float) -> tuple[float, float]:
    """A section's flows just before and after a figure first reaches `target`. NaN if that is off the ladder."""
    above = int(np.argmax(rungs.solved[:, at, column] >= target))
    if above == 0:  # at no rung, or at every one
        return math.nan, math.nan
    pair = slice(above - 1, above + 1)
    before, after = rungs.solver.first_reaching(rungs.flows[pair], rungs.known[pair], at, column, target)
    low, high = rungs.flows[pair, at].tolist()
    return low + before * (high - low), low + after * (high - low)


def between(rungs: Profiles, at: int, flows: Floats) -> Profiles:
    """The profiles, between the rungs, that have these flows at a section."""
    place = np.interp(flows, rungs.flows[:, at], np.arange(len(rungs.flows)))
    below = np.minimum(place.astype(int), len(rungs.flows) - 2)
    share = (place - below)[:, None]
    flows, known = (
        each[below] + share * (each[below + 1] - each[below]) for each in (rungs.flows, rungs.known)
    )
    return solve(rungs.solver, flows, known)
