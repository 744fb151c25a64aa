"""A river with its floods, as any of the readers gives it. All figures are in SI."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...physics.hydraulics.geometry import Floats, River

# The largest model that is solved. The longest flood studies have a few thousand sections.
MOST_SECTIONS, MOST_POINTS, MOST_PROFILES, MOST_LEVELS = 50_000, 20_000, 2_000, 5_000_000

_YEARS = re.compile(
    r"(?<![\d.,])(\d{1,4}(?:\.\d+)?)[ _-]?(?:yrs?|years?)(?![a-z])|^q[ _-]?(\d{1,3})(?![\d.,])"
)
_CHANCE = re.compile(r"(?<![\d.])(\d*\.?\d+)[ _-]?(?:%|pct|percent)")
_CHANCE_WORDS = {
    "annual",
    "chance",
    "aep",
    "ace",
    "ac",
    "flood",
    "event",
    "flow",
    "exceedance",
    "probability",
}
_ALTERED = re.compile(r"[+*%]|\bplus\b|\dx|\bx ?\d|\d x\b")


@dataclass(frozen=True)
class Flood:
    """One profile. Its arrays go by section."""

    name: str
    flows: Floats
    levels: Floats  # where the level is known; else NaN
    slopes: Floats  # at an outlet that is at normal depth; else NaN
    return_period: float = math.nan
    encroachments: Floats | None = None  # (left, right) stations outside which a floodway is filled


@dataclass(frozen=True)
class Omission:
    """Something in the model that the solver does not compute."""

    name: str
    reason: str
    at: int = -1  # the section whose level it leaves in doubt
    crest: float = -math.inf  # the highest that it could dam the water before spilling
    is_crossing: bool = True


@dataclass(frozen=True)
class Results:
    """Another program's figures, by profile and section."""

    levels: Floats
    channel_velocities: Floats


@dataclass(frozen=True)
class Model:
    river: River
    floods: Sequence[Flood]
    system: str
    method: str  # for the sheet
    omissions: Sequence[Omission] = ()
    notes: Sequence[str] = ()
    doubts: Mapping[int, str] = field(default_factory=dict)  # why a bridge cannot be cleared, by its section
    results: Results | None = None
    keep_results: bool = False  # named floods take the levels of `results`
    case: str = ""  # tells apart the runs of one bridge over a range of slope and roughness

    def label(self, flow: str) -> str:
        return f"{flow}, {self.case}" if self.case else flow


def return_period(profile: str) -> float:
    """The years in a name such as `100-yr`, `Q500` or `1% annual chance`. `100-yr + 20%` has none."""
    name = profile.strip().casefold()
    if (years := _YEARS.search(name)) and not _ALTERED.search(name):
        period = float(years[1] or years[2])
    elif (chance := _CHANCE.match(name)) and set(
        re.findall(r"[^\s_-]+", name[chance.end() :])
    ) <= _CHANCE_WORDS:
        period = 100 / float(chance[1]) if float(chance[1]) else math.nan
    else:
        return math.nan
    return period if period >= 1 else math.nan
