"""Each bridge's thalweg, and how it has moved from survey to survey. Lengths are in m, and times in years."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...sites.conditions import Flags, Floats
from ...sites.grouping import Groups, group_argmax, group_max, group_min, number_groups
from ...sites.sections import Sections

CONFIDENCE = 0.9  # of a trend's interval
FEWEST_YEARS = 4  # with surveys in fewer, no trend is called clear
FURTHEST = 10  # a trend is carried forward for at most this many times the length of its record
# A thalweg is taken to scatter by this much about its trend, in height and sideways, until the surveys show
# otherwise. That counts as two more surveys, so that a line through two or three points is not taken as exact.
_SCATTER, _WANDER, _WORTH = 0.3, 5.0, 2


class Trend(NamedTuple):
    """Straight lines through surveys. All but `years` are NaN with fewer than two dates."""

    rate: Floats  # m a year
    error: Floats  # its standard error
    margin: Floats  # half the width of its interval at CONFIDENCE
    span: Floats  # years from the first survey to the last
    years: Groups  # calendar years with a survey
    year: Floats  # the line passes through this year and
    level: Floats  # this value

    def take(self, rows: Groups) -> "Trend":
        return Trend(**{name: values[rows] for name, values in self._asdict().items()})

    @property
    def clear(self) -> Flags:
        """Whether the surveys rule out no change."""
        return (self.years >= FEWEST_YEARS) & (np.abs(self.rate) > self.margin)

    def fall(self, horizon: float) -> Floats:
        """Over `horizon` years. Its rate gains a standard error, but no more than doubles; a rise counts as 0."""
        falling = np.maximum(-self.rate, 0)
        return (falling + np.minimum(falling, self.error)) * np.minimum(horizon, FURTHEST * self.span)


class Thalwegs(NamedTuple):
    """The lowest point of each line of a `Sections`."""

    station: Floats
    elevation: Floats
    year: Floats  # with its fraction; NaN if undated
    face: Groups  # numbers each side of each bridge
    counted: Flags  # false where the survey stopped short of the channel


@dataclass(frozen=True)
class Channels:
    """Every array has a value for each of `sections.names`, and `sections.find` gives a bridge's place."""

    sections: Sections
    thalwegs: Thalwegs
    surveys: Groups  # dates surveyed
    latest: Groups  # the line of the last survey across the channel, on the side where it is deeper
    faces: Trend  # of the thalweg's elevation, for each of `thalwegs.face`
    face: Groups  # the side whose thalweg falls fastest, which `trend` and `drift` describe
    drift: Trend  # of the thalweg's station
    leftmost: Floats  # the least and greatest station of the thalweg in any survey
    rightmost: Floats

    @cached_property
    def trend(self) -> Trend:
        """Of the thalweg's elevation: a falling bed has a negative rate."""
        return self.faces.take(self.face)

    @property
    def date(self) -> NDArray[np.datetime64]:
        return self.sections.date[self.latest]

    @property
    def thalweg_elevation(self) -> Floats:
        return self.thalwegs.elevation[self.latest]

    def ground_line(self, bridge: int) -> tuple[Floats, Floats]:
        """The latest stations and elevations."""
        return self.sections.points(self.latest[bridge])

    def degradation(self, horizon: float) -> Floats:
        """The fall of the bed to allow for, on the worse side. 0 where it is rising, and NaN with no trend."""
        return group_max(self.faces.fall(horizon), group_max(self.sections.bridge, self.thalwegs.face))


def _thalwegs(sections: Sections) -> Thalwegs:
    starts = sections.starts
    lowest = group_argmax(-sections.elevation, np.repeat(np.arange(len(starts) - 1), np.diff(starts)))
    station, elevation = sections.station[lowest], sections.elevation[lowest]
    side, sides = pd.factorize(sections.side)
    face = number_groups(sections.bridge * len(sides) + side)
    # A survey of the bank alone would pass for a bed that had risen.
    usual = pd.DataFrame({"station": station, "elevation": elevation}).groupby(face).transform("median")
    across = usual["station"].between(sections.station[starts[:-1]], sections.station[starts[1:] - 1])
    year = 1970 + (sections.date - np.datetime64("1970-01-01")) / np.timedelta64(1, "D") / 365.2425
    return Thalwegs(station, elevation, year, face, (across | (elevation <= usual["elevation"])).to_numpy())


def _trends(thalwegs: Thalwegs, values: Floats, scatter: float) -> Trend:
    """Least squares for each face. Surveys in one year share their floods, so they count as one for the error."""
    from scipy.special import stdtrit

    face, year, values = (
        thalwegs.face[thalwegs.counted],
        thalwegs.year[thalwegs.counted],
        values[thalwegs.counted],
    )
    count, years = np.bincount(face), pd.Series(np.floor(year)).groupby(face).nunique().to_numpy()
    span = group_max(year, face) - group_min(year, face)
    span[span == 0] = np.nan
    middle, level = (np.where(span > 0, np.bincount(face, each) / count, np.nan) for each in (year, values))
    time, change = year - middle[face], values - level[face]
    squares = np.bincount(face, time**2)
    rate = np.bincount(face, time * change) / squares
    share = years / count
    misfit = share * np.bincount(face, (change - rate[face] * time) ** 2)
    freedom = np.maximum(years - 2, 0) + _WORTH
    error = np.sqrt((misfit + _WORTH * scatter**2) / freedom / (share * squares))
    return Trend(rate, error, error * stdtrit(freedom, (1 + CONFIDENCE) / 2), span, years, middle, level)


def channels(sections: Sections) -> Channels:
    """Each side of a bridge has its own trend, since one is often deeper and some surveys take only the other."""
    thalwegs, bridge = _thalwegs(sections), sections.bridge
    faces = _trends(thalwegs, thalwegs.elevation, _SCATTER)
    face = group_argmax(np.nan_to_num(-faces.rate, nan=-np.inf), group_max(bridge, thalwegs.face))
    when = np.where(thalwegs.counted, np.nan_to_num(thalwegs.year), -np.inf)
    last = when == group_max(when, bridge)[bridge]
    stations = np.where(thalwegs.counted, thalwegs.station, np.nan)
    return Channels(
        sections=sections,
        thalwegs=thalwegs,
        surveys=pd.Series(sections.date).groupby(bridge).nunique(dropna=False).to_numpy(),
        latest=group_argmax(np.where(last, -thalwegs.elevation, -np.inf), bridge),
        faces=faces,
        face=face,
        drift=_trends(thalwegs, thalwegs.station, _WANDER).take(face),
        leftmost=group_min(stations, bridge),
        rightmost=group_max(stations, bridge),
    )
