"""The answers of NOAA's National Water Prediction Service. A figure's unit says what it is, never its place."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ..errors import InputError
from .names import REACH, USGS, gauge_name
from .ratings import Rating
from .readings import UNDATED, Reading, Readings, in_si, measure, seconds

Document = Mapping[str, Any]

_PLACES = ("primary", "secondary")
_ANALYSIS = "analysisAssimilation"
_MODEL_RUNS = (_ANALYSIS, "shortRange", "mediumRangeBlend", "mediumRange", "longRange")
_DOUBTS = {"out_of_service": "out of service", "obs_not_current": "not current"}


def _issued(text: str | None) -> float:
    return UNDATED if math.isnan(time := seconds(text)) else time


def _point(
    gauge: str, point: Document, units: Mapping[str, Any], issued: float, doubt: str = ""
) -> Iterator[Reading]:
    if not math.isnan(time := seconds(point["validTime"])):
        for place, unit in units.items():
            if found := measure(unit or ""):
                value = in_si(point.get(place), found[0], found[1].factor)
                yield Reading(gauge, time, found[0], value, doubt, issued)


def _series(gauge: str, series: Document, kind: str | None = None) -> Iterator[Reading]:
    """The fourth letter of `pedts` is F for a forecast and R for a reading."""
    units = {place: series.get(f"{place}Units") for place in _PLACES}
    kind = kind or {"F": "forecast", "R": "observed"}.get((series.get("pedts") or "")[3:4])
    issued, stated = _issued(series.get("issuedTime")), seconds(series.get("issuedTime"))
    for point in series.get("data") or ():
        ahead = kind == "forecast" if kind else seconds(point["validTime"]) > stated
        yield from _point(gauge, point, units, issued if ahead else math.nan)


def _gauge(document: Document) -> Readings:
    """The latest reading, and the highest forecast still to come."""
    gauge, found = gauge_name(document["lid"]), Readings()
    for kind, issued in (("observed", math.nan), ("forecast", UNDATED)):
        if point := document["status"].get(kind):
            units = {place: point.get(f"{place}Unit") for place in _PLACES}
            found.rows += _point(gauge, point, units, issued, _DOUBTS.get(point.get("floodCategory"), ""))
    if document.get("usgsId"):
        found.aliases[gauge] = gauge_name(f"{USGS}-{document['usgsId']}")
    if (document.get("inService") or {}).get("enabled") is False:
        found.faults[gauge] = "NOAA lists the gauge as out of service"
    return found


def _reach(gauge: str, document: Document) -> Iterator[Reading]:
    """The model's analysis stands for readings. Of an ensemble, the mean is taken."""
    for run in _MODEL_RUNS:
        members = document.get(run) or {}
        series = members.get("series") or members.get("mean") or {}
        issued = math.nan if run == _ANALYSIS else _issued(series.get("referenceTime"))
        for point in series.get("data") or ():
            yield from _point(gauge, point, {"flow": series.get("units")}, issued)


def _rating(document: Document) -> Rating | None:
    columns = []
    for name, quantity in (("stage", "stage"), ("flow", "discharge")):
        found = measure(document.get(f"{name}Units") or "")
        factor = found[1].factor if found and found[0] == quantity else math.nan
        columns.append([in_si(point[name], quantity, factor) for point in document["data"] or ()])
    return Rating.through(*columns)


def read_answer(document: Document, gauge: str = "") -> Readings:
    """A gauge, its series or its rating, or a reach. `gauge` names the answers that do not name themselves."""
    if "lid" in document:
        return _gauge(document)
    if "reach" in document:
        return Readings(list(_reach(gauge_name(f"{REACH}-{document['reach']['reachId']}"), document)))
    if "flowUnits" in document:
        return Readings(ratings={gauge: rating} if (rating := _rating(document)) else {})
    if "data" in document:
        return Readings(list(_series(gauge, document)))
    if kinds := [kind for kind in ("observed", "forecast") if kind in document]:
        return Readings([row for kind in kinds for row in _series(gauge, document[kind] or {}, kind)])
    raise InputError("is an error message" if "code" in document else "is not an answer of USGS or NOAA")
