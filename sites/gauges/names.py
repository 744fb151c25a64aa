"""The one spelling of each kind of gauge id."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

USGS, NOAA, REACH = "USGS", "NOAA", "NWM"
_USGS_DIGITS = 8


@lru_cache(maxsize=2**16)
def gauge_name(text: str) -> str:
    """`USGS-01234567`, `ABCD1` or `NWM-1234567`. Any other name is kept, in capitals.

    A bare number of under eight digits is kept too: it is a reach, or a USGS number that lost its zero.

    >>> [gauge_name(text) for text in ("01234567", "usgs 1234567", "abcd1", "reach 77", "1234567")]
    ['USGS-01234567', 'USGS-01234567', 'ABCD1', 'NWM-77', '1234567']
    """
    text = " ".join(text.upper().split())
    if found := re.fullmatch(r"(USGS|NWM|REACH|COMID|)[-_: ]*([0-9]{1,15})(\.0)?", text):
        prefix, digits = found[1], found[2]
        if prefix == USGS or (not prefix and len(digits) >= _USGS_DIGITS):
            return f"{USGS}-{digits.zfill(_USGS_DIGITS)}"
        return f"{REACH}-{int(digits)}" if prefix else digits
    return re.sub(r"^(NOAA|NWS|NWPS)[-_: ]+", "", text)


def service_of(name: str) -> str | None:
    """Which service knows a gauge by this name, if any."""
    if found := re.fullmatch(rf"({USGS}|{REACH})-[0-9]+", name):
        return found[1]
    return NOAA if re.fullmatch("[A-Z][A-Z0-9]{4}", name) else None


def _number(name: str) -> str:
    """The name without its prefix and leading zeros, as a spreadsheet would leave it."""
    return re.sub(rf"^(({USGS}|{REACH})-)?0*(?=[0-9]+$)", "", name)


class GaugeNames:
    """The names in a gauge table, found from the names in the readings."""

    def __init__(self, known: Iterable[str], aliases: Mapping[str, str] | None = None) -> None:
        self.known = set(known)
        self._aliases = dict(aliases or {}) | {other: name for name, other in (aliases or {}).items()}
        self._bare = {_number(name): name for name in self.known if name.isdecimal()}
        self._numbered = {_number(name): name for name in sorted(self.known)}

    def find(self, name: str) -> str | None:
        """A bare number on either side matches by its digits, and a NOAA gauge by its USGS number too."""
        for other in (name, self._aliases.get(name, "")):
            by_number = self._numbered if other.isdecimal() else self._bare
            if found := other if other in self.known else by_number.get(_number(other)):
                return found
        return None

    def all_of(self, name: str) -> set[str]:
        """A table may name one gauge in several ways."""
        return {self.find(name) or "", self._bare.get(_number(name), "")} - {""}
