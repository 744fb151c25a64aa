"""Readings and forecasts from USGS's and NOAA's services. Only gauge ids and a span of time are sent."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import groupby, islice
from typing import Any, Self

from ..errors import InputError
from . import usgs
from .answers import read_answer, understood
from .client import Service, Services, origin
from .names import NOAA, REACH, USGS, service_of
from .ratings import Rating
from .readings import Readings

BATCH = 100  # gauges a request: three days of their readings fill about one page
_DAY = 86400
_MOST_PAGES = 100
_AT_ONCE = 4  # requests to NOAA, which takes one gauge each
_MODEL_RUNS = ("analysis_assimilation", "short_range")
_NO_SERVICE = "no service knows this id. Write it as USGS-01234567, as NOAA's ABCD1, or as NWM-1234567"


def _iso(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


@contextmanager
def _for(gauges: Sequence[str], found: Readings) -> Iterator[None]:
    """A failure is these gauges' alone. What arrived before it is kept, since it may already say close."""
    try:
        yield
    except InputError as error:
        found.faults |= dict.fromkeys(gauges, str(error).rstrip("."))


class Live:
    """The two services, for as many passes as are wanted. Use it in a `with` block."""

    def __init__(self, services: Services | None = None) -> None:
        self._settings = settings = services or Services.from_environment()
        self._usgs = Service(USGS, settings, {"X-Api-Key": settings.key} if settings.key else None)
        self._noaa = Service(NOAA, settings)
        self._ratings: dict[str, Rating] = {}
        self._renewal: dict[str, float] = {}  # when to ask for each gauge's rating again

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._usgs.close()
        self._noaa.close()

    def _from_usgs(self, gauges: Sequence[str], start: float, end: float | None) -> Readings:
        found, base = Readings(), self._settings.usgs.rstrip("/")
        address: str | None = f"{base}/collections/continuous/items"
        query: dict[str, Any] | None = {
            "f": "json",
            "monitoring_location_id": ",".join(gauges),
            "parameter_code": ",".join(usgs.PARAMETERS),
            "time": f"{_iso(start)}/{'..' if end is None else _iso(end)}",
            "limit": usgs.LARGEST_PAGE,
            "skipGeometry": "true",
        }
        with _for(gauges, found):
            seen: set[str] = set()
            while address:
                if origin(address) != origin(base):  # the key goes nowhere else
                    raise InputError("USGS's answer goes on at another server, which is not asked")
                if address in seen or len(seen) == _MOST_PAGES:
                    raise InputError("USGS's answer has no last page")
                seen.add(address)
                page = self._usgs.get(address, query)
                with understood("USGS's answer"):
                    found.add(usgs.read_page(page))
                    address, query = usgs.link(page, "next"), None
            silent = set(gauges) - {row[0] for row in found.rows}
            found.faults |= dict.fromkeys(silent, "USGS has no recent readings, or does not know this id")
        return found

    def _from_noaa(self, gauge: str) -> Readings:
        found, base = Readings(), self._settings.noaa.rstrip("/")
        if service_of(gauge) == NOAA:
            requests: list[Any] = [(f"{base}/gauges/{gauge}/stageflow", None)]
        else:
            address = f"{base}/reaches/{gauge.removeprefix(f'{REACH}-')}/streamflow"
            requests = [(address, {"series": run}) for run in _MODEL_RUNS]
        for request in requests:
            with _for([gauge], found):
                found.add(read_answer(self._noaa.get(*request), "NOAA's answer", gauge))
        return found

    def _fetch_rating(self, gauge: str) -> None:
        """Many gauges have none, so a failure is no fault."""
        address = f"{self._settings.noaa.rstrip('/')}/gauges/{gauge}/ratings"
        with suppress(InputError):
            answer = self._noaa.get(address, {"limit": 10000, "sort": "ASC", "onlyTenths": "false"})
            self._ratings.update(read_answer(answer, NOAA, gauge).ratings)
        self._renewal[gauge] = time.monotonic() + (_DAY if gauge in self._ratings else _DAY / 24)

    def read(self, since: Mapping[str, float], until: float | None = None) -> Readings:
        """Each gauge's readings from its time in `since` (seconds from 1970), and its forecast."""
        self._usgs.start_pass()
        self._noaa.start_pass()
        kinds = {gauge: service_of(gauge) for gauge in sorted(since, key=since.__getitem__)}
        found = Readings(faults={gauge: _NO_SERVICE for gauge, kind in kinds.items() if kind is None})
        of_usgs = [gauge for gauge, kind in kinds.items() if kind == USGS]
        of_noaa = [gauge for gauge, kind in kinds.items() if kind in (NOAA, REACH)]
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            answers = pool.map(self._from_noaa, of_noaa)
            # A gauge that has long been silent must not make a whole batch go back as far.
            for _, alike in groupby(of_usgs, lambda gauge: (since[of_usgs[-1]] - since[gauge]) // _DAY):
                while batch := list(islice(alike, BATCH)):
                    found.add(self._from_usgs(batch, since[batch[0]], until))
            for answer in answers:
                found.add(answer)
            # Ratings come last and seldom, so that they never use up the requests that readings need.
            due = {gauge for gauge in of_noaa if self._renewal.get(gauge, 0) <= time.monotonic()} - set(
                found.faults
            )
            list(pool.map(self._fetch_rating, sorted(gauge for gauge in due if kinds[gauge] == NOAA)))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        found.ratings |= self._ratings
        return found
