"""A river as it is surveyed: cross sections and the bridges between them. Left and right face downstream."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
FAR = 1e6  # m: stands for no limit, where a sum or a difference must stay finite

# How the friction slopes of two sections are averaged. BY_PROFILE picks the mean or the harmonic mean.
CONVEYANCE, ARITHMETIC, GEOMETRIC, HARMONIC, BY_PROFILE = range(1, 6)


def no_points(columns: int = 2) -> Floats:
    return np.empty((0, columns))


@dataclass(frozen=True)
class Section:
    """A cross section. Its lengths and loss coefficients serve the step to the next section downstream."""

    name: str
    ground: Floats  # (station, elevation), from left to right
    roughness: Floats  # (station, Manning's n from there rightward)
    banks: tuple[float, float]
    lengths: tuple[float, float, float] = (0.0, 0.0, 0.0)  # left overbank, channel, right overbank
    contraction: float = 0.1
    expansion: float = 0.3
    ineffective: Floats = field(default_factory=lambda: no_points(4))  # (left, right, top, 1 if permanent)
    obstructions: Floats = field(default_factory=lambda: no_points(3))  # (left, right, top)
    # The left levee's station and top, then the right's.
    levees: tuple[float, float, float, float] = (math.nan,) * 4
    reach: str = ""


@dataclass(frozen=True)
class Pier:
    station: float
    outline: Floats  # (width, elevation), from the bottom up
    angle: float = 0.0  # degrees to the flow
    raft: tuple[float, float] | None = None  # width and height of floating debris; NaN if its size is unknown
    name: str = ""


@dataclass(frozen=True)
class Face:
    """One side of a bridge. Below the road, all is solid but the gap between the ground and the low chord."""

    road: Floats = field(default_factory=no_points)  # (station, elevation)
    low_chord: Floats = field(default_factory=no_points)
    abutments: Sequence[Floats] = ()  # the top of each sloping abutment
    piers: Sequence[Pier] = ()
    section: Section | None = None  # the ground under it, if not that of the section beside it


@dataclass(frozen=True)
class Bridge:
    name: str
    upstream: Face
    downstream: Face
    distance: float  # from the section upstream to the deck
    width: float  # of the deck, along the flow
    weir_coefficient: float = 1.44
    weir_start: float = -FAR  # no weir flow is counted below this energy level
    submergence_limit: float = 0.95
    energy: bool = True  # low flow takes the higher of the energy method, if chosen, and Yarnell's
    yarnell: float = 0.0  # K; 0 leaves the method out
    pressure: bool = True  # high flow is by pressure and weir; else by energy
    sluice_coefficient: float = 0.0  # 0 takes it from the depth upstream
    orifice_coefficient: float = 0.8
    pressure_start: float = math.nan  # the highest low chord, if blank
    start_by_energy: bool = True  # it is the energy level, not the water, that must reach `pressure_start`
    abutment_names: tuple[str, str] = ("left abutment", "right abutment")


@dataclass(frozen=True)
class River:
    """Sections in an order in which each follows the one that it flows into."""

    sections: Sequence[Section]
    below: Sequence[int]  # the section that each flows into; -1 at an outlet
    bridges: Mapping[int, Bridge] = field(default_factory=dict)  # by the section just upstream
    friction: int = CONVEYANCE
    strip_each_point: bool = False  # overbank conveyance is summed between ground points, as in HEC-2
