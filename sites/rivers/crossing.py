"""What a bridge's geometry says about its foundations: where they stand, their bed, and the deck above them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...physics.hydraulics import panels as p
from ...physics.hydraulics.geometry import FAR, Bridge, Floats, Pier, River, Section
from ...physics.hydraulics.profile import Solver
from ...physics.hydraulics.supports import PART, TOWARD, WETS_AT
from ..bridge_columns import CHANNELS

_SMALLEST_GAP = 0.3  # m, in height and in width: less is a flaw in the drawing
_WIDEST_PIER = 10.0  # m: a wider wall between two openings is an embankment, with an abutment at each end
_TALL_WALL = 1.5  # m of headroom at the end of an opening: the abutment is a wall, whatever lies before it
_SPILL_SLOPE = 1 / 4  # ground that falls more steeply from an abutment is its spill slope
_SUBMERGED_SHARE = 0.25  # of the span: a sloping or arched soffit counts from where this much is under water


class Support(NamedTuple):
    name: str
    station: float
    bed: float
    toward: int = 0  # +1 for an abutment whose opening is on its right, -1 on its left; 0 for a pier
    pier: Pier | None = None
    shape: str | None = None
    behind: float = math.nan  # the station at which an abutment's embankment stops sending flow its way
    only_if: str | None = None  # the channel's stability under which its rows hold


@dataclass(frozen=True)
class Crossing:
    bridge: Bridge
    at: int  # the section just upstream
    approach: int  # the same, if the model has none farther up
    nearby: list[int]  # the sections whose faults are the bridge's
    supports: list[Support]
    table: Floats  # the supports, in the columns of `physics.hydraulics.supports`
    panels: Floats  # of the upstream face
    ground: Floats  # under it
    thalweg: float
    low_chord: float  # NaN with no deck
    deck_thickness: float
    road: float  # the lowest way over or round


def _openings(panels: Floats) -> list[Floats]:
    """The panels of each gap under the deck."""
    headroom = (panels[:, p.CHORD : p.CHORD + 2] - panels[:, p.FLOOR : p.FLOOR + 2]).max(axis=1)
    clear = np.concatenate([[False], p.spanned(panels) & (headroom > _SMALLEST_GAP), [False]])
    turns = np.flatnonzero(clear[1:] != clear[:-1]).tolist()
    gaps = [panels[first:stop] for first, stop in zip(turns[::2], turns[1::2], strict=True)]
    return [gap for gap in gaps if gap[-1, p.RIGHT] - gap[0, p.LEFT] > _SMALLEST_GAP]


def _abutment(name: str, gap: Floats, toward: int, behind: float, piers: list[Pier]) -> Support:
    """The abutment at one end of a gap. Its toe is where its fill ends, or its spill slope, short of any pier."""
    rows, near, far = gap[::toward].tolist(), int(toward < 0), int(toward > 0)
    end = station = rows[0][p.LEFT + near]
    top = bed = rows[0][p.FLOOR + near]
    wall = rows[0][p.CHORD + near] - bed >= _TALL_WALL
    room = min((span for pier in piers if (span := toward * (pier.station - end)) > 0), default=FAR)
    for row in rows:
        fall = row[p.FLOOR + near] - row[p.FLOOR + far]
        steep = fall > _SPILL_SLOPE * (row[p.RIGHT] - row[p.LEFT])
        if not (
            (row[p.FILLED] and fall >= 0) or (steep and not wall and abs(row[p.LEFT + far] - end) < room)
        ):
            bed = min(bed, row[p.FLOOR + near])
            break
        station, bed = row[p.LEFT + far], row[p.FLOOR + far]
    shape = "spill-through" if abs(station - end) > top - bed > _SMALLEST_GAP else "vertical"
    return Support(name, station, bed, toward, None, shape, behind)


def _supports(bridge: Bridge, panels: Floats, natural: Floats) -> Iterator[Support]:
    piers = [pier for pier in bridge.upstream.piers if pier.outline[:, 0].max() > 0]
    left, right = bridge.abutment_names
    if gaps := _openings(panels):
        yield _abutment(left, gaps[0], 1, -FAR, piers)
        yield _abutment(right, gaps[-1], -1, FAR, piers)
    for number, (before, after) in enumerate(pairwise(gaps), 1):
        a, b = before[-1, p.RIGHT], after[0, p.LEFT]
        chord = min(gap[:, p.CHORD : p.CHORD + 2].max() for gap in (before, after))
        if np.interp(np.linspace(a, b, 5), *natural.T).min() >= chord - 1.01 * _SMALLEST_GAP:
            continue  # only a hump in the ground parts them
        if b - a > _WIDEST_PIER:
            yield _abutment(f"{right} of opening {number}", before, -1, (a + b) / 2, piers)
            yield _abutment(f"{left} of opening {number + 1}", after, 1, (a + b) / 2, piers)
        elif not any(a <= pier.station <= b for pier in piers):
            # A pier that is drawn as part of the deck, as between arches.
            piers.append(Pier((a + b) / 2, np.array([[b - a, 0.0]])))
    floor = np.concatenate(gaps) if gaps else panels
    ground = floor[:, p.LEFT : p.RIGHT + 1].ravel(), floor[:, p.FLOOR : p.FLOOR + 2].ravel()
    for number, pier in enumerate(sorted(piers, key=lambda pier: pier.station), 1):
        bed = float(np.interp(pier.station, *ground))
        yield Support(pier.name or str(number), pier.station, bed, 0, pier)


def _with_channel_pier(supports: list[Support], banks: tuple[float, float]) -> list[Support]:
    """The channel may move to a floodplain pier. If it has no pier of its own, the nearest must carry its flow."""
    offsets = {at: _set_back(each.station, banks) for at, each in enumerate(supports) if each.pier}
    if not offsets or not all(offsets.values()):
        return supports
    at = min(offsets, key=offsets.__getitem__)
    twins = [supports[at]._replace(only_if=channel) for channel in CHANNELS]
    return [*supports[:at], *twins, *supports[at + 1 :]]


def _set_back(station: float, banks: tuple[float, float]) -> float:
    return max(banks[0] - station, station - banks[1], 0)


def _deck(panels: Floats) -> tuple[float, float]:
    """The low chord and the deck's thickness, over the channel if the deck spans it."""
    gap = p.spanned(panels)
    if not gap.any():
        return math.nan, math.nan
    span = panels[over] if (over := gap & (panels[:, p.PART] == p.CHANNEL)).any() else panels[gap]
    stations = span[:, p.LEFT : p.RIGHT + 1]
    along = np.cumsum(np.diff(stations.ravel(), prepend=stations[0, 0]) * np.tile([0, 1], len(span)))
    places = (np.arange(40) + 0.5) / 40 * along[-1]
    chords, roads = (np.interp(places, along, span[:, line : line + 2].ravel()) for line in (p.CHORD, p.ROAD))
    chord = float(np.sort(chords)[int(_SUBMERGED_SHARE * len(chords))])
    return chord, max(float(roads.mean()) - chord, 0.01)


def _approach(river: River, at: int, span: float) -> list[int]:
    """The sections up to the first that is clear of every bridge, and half an opening or more upstream."""
    path, distance = [at], 0.0
    while (up := path[-1] + 1) < len(river.sections) and river.below[up] == path[-1]:
        path.append(up)
        distance += river.sections[up].lengths[1]
        if distance >= span / 2 and not {up, up + 1} & river.bridges.keys():
            break
    return path


def _carried(station: float, origin: Section, target: Section) -> float:
    """A station of one section in another: as far from the bank, or as far across the channel."""
    across = float(np.interp(station, origin.banks, target.banks))
    return across + min(station - origin.banks[0], 0) + max(station - origin.banks[1], 0)


def describe_crossing(solver: Solver, at: int) -> Crossing:
    river, panels = solver.river, solver.faces[at]
    bridge = river.bridges[at]
    face = bridge.upstream.section or river.sections[at]
    supports = _with_channel_pier(
        sorted(_supports(bridge, panels, face.ground), key=lambda each: each.station), face.banks
    )
    gap = panels[p.spanned(panels)] if p.spanned(panels).any() else panels
    channel = gap[gap[:, p.PART] == p.CHANNEL] if (gap[:, p.PART] == p.CHANNEL).any() else gap
    path = _approach(river, at, min(gap[-1, p.RIGHT] - gap[0, p.LEFT], 2 * (face.banks[1] - face.banks[0])))
    ahead, (left, right) = river.sections[path[-1]], face.banks
    table = []
    for support in supports:
        inward = support.station + 1e-3 * support.toward
        part = 0 if inward < left else 2 if inward > right else p.CHANNEL
        part = p.CHANNEL if support.only_if == "unstable" else part
        blocks = sorted(_carried(station, face, ahead) for station in (support.station, support.behind))
        set_back = _set_back(support.station, face.banks)
        table.append((support.station, support.bed, part, support.toward, *blocks, set_back, support.bed))
    rows = np.array(table, np.float64).reshape(-1, WETS_AT + 1)
    thalweg = float(channel[:, p.FLOOR : p.FLOOR + 2].min())
    if len(piers := np.flatnonzero((rows[:, PART] == p.CHANNEL) & (rows[:, TOWARD] == 0))):
        rows[piers, WETS_AT] = np.maximum(rows[piers, WETS_AT], thalweg)
        # The lowest is never dry, so that the channel's flow is on some row of every flood.
        rows[piers[rows[piers, WETS_AT].argmin()], WETS_AT] = thalweg
    exit_ = river.below[river.below[at]]
    crest = p.over_road(panels)[:, p.FLOOR : p.FLOOR + 2]
    return Crossing(
        bridge,
        at,
        path[-1],
        [*([exit_] if exit_ >= 0 else []), river.below[at], *path],
        supports,
        rows,
        panels,
        face.ground,
        thalweg,
        *_deck(panels),
        float(crest.min(initial=FAR)),
    )


def wetted_widths(outline: Floats, bed: float, levels: Floats) -> Floats:
    """A pier's greatest width between the channel's bed and each water level. A buried footing is left out."""
    widths, heights = outline.T
    if widths.min() == widths.max():
        return np.full(len(levels), widths[0])
    ends = np.maximum(np.interp(bed, heights, widths), np.interp(np.maximum(levels, bed), heights, widths))
    found = np.maximum(ends, np.where((heights > bed) & (heights < levels[:, None]), widths, 0).max(axis=1))
    return np.where(found > 0, found, widths.max())
