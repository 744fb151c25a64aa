"""The actions of a watch, and the assumptions that decide between them."""

import time
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import lru_cache

from ...sites.errors import InputError
from ..assumptions import Assumptions

HOUR = 3600.0


class Action(IntEnum):
    """Most urgent first."""

    CLOSE = 0
    INSPECT = 1
    NO_DATA = 2
    NORMAL = 3

    @property
    def words(self) -> str:
        return self.name.lower().replace("_", " ")


@dataclass(frozen=True)
class Rules:
    """The section [watch] of the assumptions, which explains each."""

    inspect_share: float
    inspect_below_m: float
    forecast_lead_hours: float
    rise_hours: float
    stale_hours: float
    gap_hours: float
    area_exponent: float
    unknown_foundation_years: float
    missing_input_years: float
    unchecked_years: float
    flood_growth: float

    @classmethod
    def of(cls, assumptions: Assumptions) -> "Rules":
        rules = cls(**{field.name: assumptions["watch"][field.name] for field in fields(cls)})
        if rules.area_exponent > 1.5 or min(rules.inspect_share, rules.gap_hours, rules.stale_hours) == 0:
            raise InputError(
                "In [watch], area_exponent is at most 1.5, and inspect_share, stale_hours and gap_hours are above 0."
            )
        years = rules.unknown_foundation_years, rules.missing_input_years, rules.unchecked_years
        if not 2 <= years[0] <= years[1] <= years[2] <= 500 or rules.flood_growth <= 1:
            raise InputError(
                "In [watch], unknown_foundation_years, missing_input_years and unchecked_years lie from 2 to 500, "
                "in that order, and flood_growth is above 1."
            )
        return rules


@lru_cache(maxsize=4096)
def _minute(minutes: int) -> str:
    return time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(60 * minutes))


def when(moment: float) -> str:
    """Seconds from 1970, as people read them.

    >>> when(86_459.0)
    '1970-01-02 00:00 UTC'
    """
    return _minute(int(moment // 60))
