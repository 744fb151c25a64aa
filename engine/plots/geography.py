"""The ground under a map: Mercator's projection, outlines with their names, and which places lie far from the rest."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...sites.conditions import Flags, Floats

CREDIT = "Approximate outlines: US Census Bureau and Natural Earth."
DEGREE = 111_195  # m along the equator, on a sphere of the Earth's mean radius
_FAR = 1_500_000  # m: farther than any two bridges of one state, Alaska's islands apart


class Window(NamedTuple):
    """A part of Mercator's plane, in degrees of longitude both ways."""

    west: float
    south: float
    east: float
    north: float


def mercator(latitude: Any) -> Any:
    return np.degrees(np.arcsinh(np.tan(np.radians(np.clip(latitude, -85, 85)))))


def latitude_at(northing: Any) -> Any:
    return np.degrees(np.arctan(np.sinh(np.radians(northing))))


def near(longitude: Any, middle: float) -> Any:
    """The same meridians, within half a turn of `middle`: the Aleutians lie on both sides of 180 degrees."""
    return (longitude - middle + 180) % 360 - 180 + middle


def distance(longitude: Any, latitude: Any, to_longitude: Any, to_latitude: Any) -> Any:
    """Along a great circle, in metres."""
    first, second, apart = np.radians(latitude), np.radians(to_latitude), np.radians(longitude - to_longitude)
    cosine = np.sin(first) * np.sin(second) + np.cos(first) * np.cos(second) * np.cos(apart)
    return DEGREE * np.degrees(np.arccos(np.clip(cosine, -1, 1)))


class Crowd(NamedTuple):
    """Where most of the places are."""

    longitude: float
    latitude: float
    radius: float  # m

    def holds(self, longitude: Any, latitude: Any) -> Flags:
        return distance(longitude, latitude, self.longitude, self.latitude) <= self.radius


def find_crowd(longitude: Floats, latitude: Floats) -> Crowd:
    """Around the most central place, out to the first wide gap that has at least half of the places within it."""
    every = -(-len(longitude) // 200)
    east, north = longitude[::every], latitude[::every]
    apart = distance(east[:, None], north[:, None], east, north).sum(axis=1)
    centre = np.lexsort((east, apart.round(-3)))[0]  # a tie goes west, since minus signs get lost
    reach = np.sort(distance(longitude, latitude, east[centre], north[centre]))[(len(longitude) - 1) // 2 :]
    limits = np.maximum(2 * reach, _FAR)
    return Crowd(east[centre], north[centre], limits[np.argmax(np.append(reach[1:], np.inf) > limits)])


@cache
def _stored() -> dict[str, Any]:
    with np.load(Path(__file__).parent / "data" / "outlines.npz") as file:
        return dict(file)


@cache
def _layer(name: str) -> tuple[Floats, Any, Floats, Floats]:
    """The points of every line, where each line starts and ends, and each line's corners."""
    points = np.cumsum(_stored()[f"{name}_steps"], axis=1).T * _stored()["step"]
    points[:, 1] = mercator(points[:, 1])
    edges = np.append(0, np.cumsum(_stored()[f"{name}_sizes"]))
    return points, edges, np.minimum.reduceat(points, edges[:-1]), np.maximum.reduceat(points, edges[:-1])


def outlines(layer: str, window: Window, grain: float) -> list[Any]:
    """The lines of `countries`, `states` or `counties` in a window, in whole multiples of `grain`.

    A line that leaves the window runs along its edge, so that a closed one can still be filled.
    """
    points, edges, low, high = _layer(layer)
    lines = []
    for turn in ([-360, 0], [0, 0], [360, 0]):
        inside = (high + turn >= window[:2]).all(axis=1) & (low + turn <= window[2:]).all(axis=1)
        if not inside.any():
            continue
        line = np.repeat(np.flatnonzero(inside), np.diff(edges)[inside])  # of each point
        kept = np.clip(points[np.repeat(inside, np.diff(edges))] + turn, window[:2], window[2:])
        kept = np.rint(kept / grain).astype(np.int64)
        moved = np.diff(np.column_stack([line, kept]), axis=0, prepend=-1).any(axis=1)
        line, kept = line[moved], kept[moved]
        first, last = np.diff(line, prepend=-1) != 0, np.diff(line, append=-1) != 0
        # A point in the middle of a level or an upright run adds nothing, and nor does a line of one point.
        moves = np.sign(np.diff(kept, axis=0, prepend=0, append=0))
        straight = (moves[1:] == moves[:-1]).all(axis=1) & ~moves[1:].all(axis=1)
        needed = np.where(first | last, first != last, ~straight)
        lines += np.split(kept[needed], np.flatnonzero(first[needed]))[1:]
    return lines


def region_names(window: Window, counties: bool) -> list[tuple[str, float, float, float]]:
    """Each region in a window: its name, its middle and about how wide it is."""
    east, north, size = _stored()["name_places"] / 100
    east, size = near(east, (window.west + window.east) / 2), size / np.sqrt(np.cos(np.radians(north)))
    north = mercator(north)
    inside = (window.west < east) & (east < window.east) & (window.south < north) & (north < window.north)
    shown = np.flatnonzero(inside & (counties | ~_stored()["name_is_county"]))
    return [(_stored()["names"][at].decode(), east[at], north[at], size[at]) for at in shown]
