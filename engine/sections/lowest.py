"""The lowest bed that any survey found at a foundation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...physics.compiled import kernel
from ...sites.conditions import Floats
from ...sites.grouping import Groups
from ...sites.sections import Sections

NEAR = 3.0  # m each side of a foundation's station: a hole lies beside a pier, and stations are not exact
# Ground that falls on past the reach is a slope, unless it climbs by _RIM m again within _WIDEST reaches.
_WIDEST, _RIM = 5.0, 0.1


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
def _slope_fall(station: Floats, elevation: Floats, at: float, step: float) -> float:
    """How much of the fall from `at` to `at + step` belongs to a slope. 0 if it may be the side of a hole."""
    far = at + _WIDEST * step
    if not (station[0] <= min(at, far) and max(at, far) <= station[-1]):
        return 0.0
    here, edge, beyond, end = np.interp(np.array([at, at + step, at + 2 * step, far]), station, elevation)
    between = elevation[
        np.searchsorted(station, min(at, far), "right") : np.searchsorted(station, max(at, far))
    ]
    lowest = here
    for ground in between[:: 1 if step > 0 else -1]:
        lowest = min(lowest, ground)
        if ground > lowest + _RIM:
            return 0.0
    if end > lowest + _RIM:
        return 0.0
    return max(min(here - edge, 2 * (edge - beyond)), 0.0)  # a floor just beyond the reach is a hole's


@kernel
def _search(
    station: Floats, elevation: Floats, starts: Groups, lines: Groups, places: Floats, reach: Floats
) -> tuple[Floats, Groups]:
    lowest, found = np.full(len(lines), np.inf), np.full(len(lines), -1)
    for place in range(len(lines)):
        at = places[place]
        for step in (-reach[place], reach[place]):
            # Only the fall that every survey shows is the lie of the land. Any more was scoured.
            slope = np.inf
            for line in range(lines[place, 0], lines[place, 1]):
                x, z = station[starts[line] : starts[line + 1]], elevation[starts[line] : starts[line + 1]]
                if x[0] <= at <= x[-1]:
                    slope = min(slope, _slope_fall(x, z, at, step))
            for line in range(lines[place, 0], lines[place, 1]):
                x, z = station[starts[line] : starts[line + 1]], elevation[starts[line] : starts[line + 1]]
                bed = _lowest_between(x, z, np.minimum(at, at + step), np.maximum(at, at + step))
                if x[0] <= at <= x[-1]:
                    bed += slope
                if bed < lowest[place]:
                    lowest[place], found[place] = bed, line
    return lowest, found


def lowest_bed(sections: Sections, bridge: Groups, station: Floats, reach: ArrayLike = NEAR) -> LowestBed:
    """Within `reach` of each `station`, on any date and side, but for the fall of a slope that leads away.

    `bridge` is from `sections.find`, and may be -1.
    """
    lines = np.searchsorted(sections.bridge, np.add.outer(bridge, [0, 1]))
    places, reaches = np.array(station, float), np.zeros(len(station)) + np.asarray(reach, float)
    lowest, line = _search(sections.station, sections.elevation, sections.starts, lines, places, reaches)
    return LowestBed(
        np.where(line < 0, np.nan, lowest), np.where(line < 0, np.datetime64("NaT"), sections.date[line])
    )
