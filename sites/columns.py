"""The declaration of a column: its names, what it holds, and what it cannot be."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from .units import UNITS, Unit, display_unit

TEXT = "text"
DATETIME = "datetime"
_WATERSHED = 1e9  # m2


@dataclass(frozen=True, eq=False)
class Column:
    """One column that a reader knows. Names match whatever their case, spaces and punctuation."""

    name: str
    dimension: str = TEXT  # a key of units.UNITS, TEXT or DATETIME
    help: str = ""
    aliases: tuple[str, ...] = ()
    fallbacks: tuple[str, ...] = ()  # vague names, which count only if no other header gives this column
    others: tuple[str, ...] = ()  # other programs' names: the first one present counts, as a last resort
    fixed: Mapping[str, str] = field(default_factory=dict)  # a format's own header (a regex), and its unit
    joined: Mapping[str, str] = field(default_factory=dict)  # a header, and another whose text completes it
    required: bool | str = False  # columns that share a word here are alternatives: one is required
    unless: str = ""  # a column whose presence lifts that requirement
    borrows: str = ""  # a column whose header gives this one, if no other header does
    low: float = 0.0  # limits, in SI
    high: float = math.inf
    positive: bool = False  # zero is impossible
    exact: bool = False  # keep every digit: a position, an elevation or a code
    informative: bool = False  # no status rests on it, so a bad cell is only noted, and taken as blank
    lenient: bool = False  # a header with no unit, or a second one, is set aside and does not stop the run
    codes: tuple[float, ...] = ()  # figures that mean a blank, as typed
    choices: tuple[str, ...] = ()
    synonyms: Mapping[str, str] = field(default_factory=dict)  # another word, and the choice that it means

    @property
    def numeric(self) -> bool:
        return self.dimension in UNITS

    def usual_unit(self, system: str) -> Unit:
        """The unit that engineers give it in: a watershed's area is in square miles or kilometres."""
        if self.dimension == "area" and self.high > _WATERSHED:
            return next(unit for unit in UNITS["area"] if unit.system == system and unit.factor >= 1e6)
        return display_unit(self.dimension, system)

    def header(self, system: str) -> str:
        """The header that we write for it, such as `width_ft`."""
        suffix = self.usual_unit(system).suffix if self.numeric else ""
        return f"{self.name}_{suffix}" if suffix else self.name
