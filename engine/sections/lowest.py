"""The lowest bed that any survey found at a foundation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...physics.compiled import kernel
from ...sites.conditions import Floats
from ...sites.grouping import Groups
from ...sites.sections import Sections

NEAR = 3.0  # m each side of a foundation's station: a hole lies beside a pier, and stations are not exact


class LowestBed(NamedTuple):
    elevation: Floats  # m; NaN where no survey reached the place
    date: NDArray[np.datetime64]


@kernel
def _lowest_between(station: Floats, elevation: Floats, left: float, right: float) -> float:
    """On one line, which runs straight from point to point."""
    if not (left <= station[-1] and right >= station[0]):
        return np.inf
    first, after = np.searchsorted(station, left), np.searchsorted(station, right, "right")
    lowest = np.inf
    for point in range(first, after):
        lowest = min(lowest, elevation[point])
    for at, edge in ((first, left), (after, right)):
        if 0 < at < len(station):
            share = (edge - station[at - 1]) / (station[at] - station[at - 1])
            lowest = min(lowest, elevation[at - 1] + share * (elevation[at] - elevation[at - 1]))
    return lowest


@kernel
def _search(
    station: Floats, elevation: Floats, starts: Groups, lines: Groups, edges: Floats
) -> tuple[Floats, Groups]:
    lowest, found = np.full(len(lines), np.inf), np.full(len(lines), -1)
    for place in range(len(lines)):
        for line in range(lines[place, 0], lines[place, 1]):
            start, end = starts[line], starts[line + 1]
            bed = _lowest_between(station[start:end], elevation[start:end], edges[place, 0], edges[place, 1])
            if bed < lowest[place]:
                lowest[place], found[place] = bed, line
    return lowest, found


def lowest_bed(sections: Sections, bridge: Groups, station: Floats, reach: ArrayLike = NEAR) -> LowestBed:
    """Within `reach` of each `station`, on any date and side. `bridge` is from `sections.find`, and may be -1."""
    lines = np.searchsorted(sections.bridge, np.add.outer(bridge, [0, 1]))
    edges = np.column_stack([station - np.asarray(reach, float), station + np.asarray(reach, float)])
    lowest, line = _search(sections.station, sections.elevation, sections.starts, lines, edges)
    return LowestBed(
        np.where(line < 0, np.nan, lowest), np.where(line < 0, np.datetime64("NaT"), sections.date[line])
    )
