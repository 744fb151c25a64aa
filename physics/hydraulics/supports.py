"""What the scour equations take at each pier and abutment, from a solved profile."""

from typing import NamedTuple

import numpy as np

from ..abutments import LIVE_BED_SHARE
from ..compiled import kernel
from .edges import GROUND, PIER
from .geometry import Floats
from .panels import CHANNEL
from .profile import INSIDE, LEVEL, THROUGH, Solver
from .section import Wet, of_kind, wet
from .tubes import between, fastest, stream_tubes

# A support's columns. `TOWARD` is +1 if an abutment's opening is on its right, -1 if on its left, and 0 at a pier.
# The next two are the stations, in the approach section, between which its embankment blocks the flow.
STATION, BED, PART, TOWARD, BLOCKS_FROM, BLOCKS_TO, SET_BACK = range(7)
WETS_AT = 7  # the level below which it is dry
FIGURES = (
    *("velocity", "depth", "channel_width", "opening_width", "channel_discharge", "opening_discharge"),
    *("channel_depth", "opening_depth", "energy_slope", "embankment_length", "floodplain_width"),
    *("approach_depth", "approach_unit_discharge", "opening_unit_discharge"),
    *("blocked_discharge", "blocked_area"),
)
_COUNT = len(FIGURES)
# In channel depths. Nearer the bank than this, an abutment feels the whole opening's velocity (HEC-23).
_SHORT_SET_BACK = 5.0
_FILM = 0.003  # m: shallower water is taken as none


class _Part(NamedTuple):
    """An overbank or the channel, in the approach section or in the opening."""

    flow: float
    area: float
    width: float


@kernel
def _part(water: Wet, flow: float, part: int, width: float) -> _Part:
    return _Part(flow * water.conveyances[part] / water.conveyance, water.areas[part], width)


@kernel
def _in_opening(opening: Floats, gap: Wet, through: float, part: int) -> _Part:
    """Its width is that of the bed less the piers, since a drowned opening has none at the surface."""
    ground, piers = (
        of_kind(opening, gap.level, GROUND, float(part)),
        of_kind(opening, gap.level, PIER, float(part)),
    )
    return _part(gap, through, part, ground[1] + piers[1])


@kernel
def _at_abutment(
    support: Floats,
    depth: float,
    tubes: Floats,
    ahead: Wet,
    flow: float,
    own: _Part,
    channel: _Part,
    mean: float,
) -> tuple[float, float, float, float, float, float, float]:
    """The last seven `FIGURES`. `own` and `channel` are parts of the opening, and `mean` is its velocity."""
    area, length, blocked = between(tubes, support[BLOCKS_FROM], support[BLOCKS_TO])
    side = int(support[PART]) if support[PART] != CHANNEL else 0 if support[TOWARD] > 0.0 else 2
    floodplain, unit = ahead.widths[side], own.flow / own.width
    if length >= LIVE_BED_SHARE * floodplain:  # NCHRP 24-20's condition A: the channel's flow scours it
        side, unit = CHANNEL if ahead.areas[CHANNEL] > 0.0 else side, channel.flow / channel.width
    elif support[SET_BACK] < _SHORT_SET_BACK * channel.area / channel.width:
        unit = max(unit, mean * depth)
    if depth == 0.0:
        unit = blocked = 0.0
    before = _part(ahead, flow, side, ahead.widths[side])
    return length, floodplain, before.area / before.width, before.flow / before.width, unit, blocked, area


@kernel
def _figures(
    sections: tuple[Floats, Floats, Floats], supports: Floats, flows: Floats, thalweg: float, chord: float
) -> Floats:
    """`flows` has a row for each profile: flow, flow under the deck, and level at each of the `sections`."""
    upstream, approach, opening = sections
    out = np.empty((len(supports), len(flows), _COUNT))
    for profile in range(len(flows)):
        flow, through, level = flows[profile, 0], flows[profile, 1], flows[profile, 2]
        ahead, gap = wet(approach, flows[profile, 3]), wet(opening, flows[profile, 4])
        near, far = stream_tubes(upstream, wet(upstream, level), flow), stream_tubes(approach, ahead, flow)
        # An overbank stands for the channel, should the opening miss the channel itself.
        main = CHANNEL if gap.areas[CHANNEL] > 0.0 else 0 if gap.areas[0] > gap.areas[2] else 2
        channel = _in_opening(opening, gap, through, main)
        for at in range(len(supports)):
            support, row = supports[at], out[at, profile]
            part, toe = int(support[PART]), support[STATION] + 0.02 * support[TOWARD]
            if part == CHANNEL and support[TOWARD] == 0.0:
                depth, velocity = level - thalweg, fastest(near, -np.inf, np.inf)
            else:
                depth, velocity = level - support[BED], fastest(near, toe - 0.01, toe + 0.01)
            within = _in_opening(opening, gap, through, part)
            if not within.area > _FILM * within.width > 0.0:
                part, within = main, channel
            before = _part(ahead, flow, part, ahead.widths[part])
            if before.area <= _FILM * before.width:  # nothing comes down this overbank, so its water is clear
                before = _Part(1e-3 * within.flow, within.area, within.width)
            if level - support[WETS_AT] <= _FILM:
                depth = velocity = 0.0
            elif velocity == 0.0 or level < chord:
                # A section drawn without the embankment's dead water, or with too much, would give too little.
                mean = within.flow / (within.area - of_kind(opening, gap.level, PIER, float(part))[0])
                velocity = max(velocity, mean * min(depth * within.width / within.area, 1.0) ** (2.0 / 3.0))
            figures = (
                velocity,
                depth,
                before.width,
                within.width,
                before.flow,
                within.flow if depth else 0.0,
            )
            means = (before.area / before.width, within.area / within.width, (flow / ahead.conveyance) ** 2)
            blocked = (np.nan, np.nan, np.nan, np.nan, np.nan, np.nan, np.nan)
            if support[TOWARD] != 0.0:
                blocked = _at_abutment(support, depth, far, ahead, flow, within, channel, through / gap.area)
            for column, figure in enumerate(figures + means + blocked):
                row[column] = figure
    return out


def scour_figures(
    solver: Solver,
    at: int,
    approach: int,
    supports: Floats,
    flows: Floats,
    solved: Floats,
    thalweg: float,
    chord: float,
) -> Floats:
    """`FIGURES` by support and profile, for the bridge below section `at`."""
    marks = solver.bridges["marks"][solver.nodes["bridge"][at]]
    sections = (solver.edges_of(at), solver.edges_of(approach), solver.edges[marks[2] : marks[3]])
    here = solved[:, at]
    table = np.array(
        [flows[:, at], here[:, THROUGH], here[:, LEVEL], solved[:, approach, LEVEL], here[:, INSIDE]]
    )
    return _figures(sections, supports, table.T.copy(), float(thalweg), float(chord))
