"""Readings from many files. A file that fails is reported, and the others are read."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

import pandas as pd

from ..errors import InputError, UsageError
from ..reading.limits import MB
from ..tables import Source, Table
from . import usgs
from .answers import read_answer, understood
from .joined import read_joined
from .names import GaugeNames, gauge_name, service_of
from .readings import Readings, json_file
from .series import holds_reading, read_rating, read_series, table_readings, times_of
from .tables import name_of

Named = Source | tuple[str, Source]  # a file, or a gauge and its file
_WORD = re.compile(r"(?i)(?:(?:USGS|NWM)[-_])?[a-z0-9]+")
_CUT = 0.3  # of the figure before: a tenth, on a river that is rising fast


class _Page(NamedTuple):
    name: str
    gauges: set[str]
    own: str | None  # the addresses of this page and the next
    following: str | None


def _name(source: Source) -> str:
    return "The table" if isinstance(source, pd.DataFrame) else str(source)


def _mentioned(text: str, names: GaugeNames) -> set[str]:
    """The gauges of the table that a text names. A short number, such as a page's or a flow, names none."""
    words = {word for word in _WORD.findall(text) if len(word) > 6 or not word.isdecimal()}
    return {found for word in words if (found := names.find(gauge_name(word)))}


def _owner(source: Source, names: GaugeNames) -> str:
    """Whose readings a file holds if it does not say: the gauge in its name, or the table's only one."""
    stem = "" if isinstance(source, pd.DataFrame) else Path(source).stem
    whole = names.find(gauge_name(stem))
    found = {whole} if whole else _mentioned(stem, names)
    if not found and len(names.known) == 1:
        others = {service_of(gauge_name(word)) for word in _WORD.findall(stem) if word[-1].isdigit()} - {None}
        found = {name for name in names.known if service_of(name) not in others}  # unless it names another
    return next(iter(found)) if len(found) == 1 else ""


def _start(source: Source) -> str:
    try:
        with Path(source).open("rb") as file:
            return file.read(MB).decode("ascii", "ignore")
    except (OSError, TypeError):
        return ""


def _ends_within_a_figure(table: Table) -> bool:
    """A text file that is cut off in its last figure still reads, as a tenth or less of that figure."""
    if not table.source:
        return False
    with table.source.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        if not file.read().isdigit():
            return False
    series = usgs.text_columns(table, "site", "parameter", "unit", "issued")
    own = table.records[(series == series.iloc[-1]).all(axis=1)]
    figures = own.filter([*usgs.PARAMETERS.values(), "value"]).tail(2).to_numpy()
    return bool((figures[-1] < _CUT * figures[0]).any())


def _table_faults(table: Table, times: pd.Series, gauges: Iterable[str]) -> dict[str, str]:
    """A row that is lost may be the crest: of its own gauge, or of any if it names none or ends the file."""
    records, name = table.records, Path(name_of(table)).name
    if usgs.is_full_page(table):
        return dict.fromkeys(gauges, f"{name} {usgs.full_page_message(table)}")
    if _ends_within_a_figure(table):
        return dict.fromkeys(gauges, f"{name} seems cut off in its last figure. If it is whole, end the line")
    broken = table.problems["source_row"][table.problems["column"] == ""]
    sites = usgs.text_columns(table, "site")["site"]
    undated = times.isna() | ((sites == "") & (sites != "").any())
    lost = (undated & holds_reading(table)) | records["source_row"].isin(broken)
    faults: dict[str, str] = {}
    for row, site in zip(records["source_row"][lost], sites[lost], strict=True):
        named = site and row != records["source_row"].iloc[-1]
        faults |= dict.fromkeys([gauge_name(site)] if named else gauges, f"row {row} of {name} is unreadable")
        if not named:
            break
    return faults


def _read_table(source: Source, owner: str, units: str | None, dates: str | None) -> Readings:
    table = read_series(source, units=units)
    times = times_of(table, dates)
    frame = table_readings(table, times, dates)
    gauges = set(frame["gauge"].unique())
    if gauges == {""}:
        frame["gauge"], gauges = owner, {owner}
    faults = _table_faults(table, times, gauges)
    return Readings(frames=[frame], faults=faults, unzoned=set() if times.dt.tz else gauges)


def _gauges_in(readings: Readings) -> set[str]:
    named = (name for frame in readings.frames for name in frame["gauge"].unique())
    return {row[0] for row in readings.rows} | {*named, *readings.ratings}


def _query(address: str | None) -> Any:
    return parse_qs(urlsplit(address).query) if address else None


def _cut_off(pages: Sequence[_Page]) -> dict[str, str]:
    """The gauges of each answer whose last page is not there. A page goes on in the next file, or by its address."""
    own = [_query(page.own) for page in pages] if any(page.following for page in pages) else []
    faults: dict[str, str] = {}
    gauges: set[str] = set()
    for page, after in zip(pages, [*pages[1:], None], strict=False):
        gauges |= page.gauges
        goes_on = after and not after.own and not after.gauges.isdisjoint(gauges)
        if page.following and (goes_on or _query(page.following) in own):
            continue
        if page.following:
            faults |= dict.fromkeys(gauges, f"{Path(page.name).name} is one page of a longer answer")
        gauges = set()
    return faults


def _read_one(
    source: Source, owner: str, pages: list[_Page], units: str | None, dates: str | None
) -> Readings:
    name = _name(source)
    if (document := json_file(source)) is None:
        return _read_table(source, owner, units, dates)
    found = read_answer(document, name, owner)
    if "features" in document:
        with understood(name):
            pages.append(
                _Page(name, _gauges_in(found), usgs.link(document, "self"), usgs.link(document, "next"))
            )
    return found


def _failure(error: Exception, source: Source, gauges: Iterable[str]) -> Readings:
    cause = str(error).replace(_name(source), Path(_name(source)).name, 1).rstrip(".")
    return Readings(faults=dict.fromkeys(gauges, cause), problems=[str(error)])


def _with_owners(sources: Iterable[Named], names: GaugeNames) -> list[tuple[str, Source]]:
    pairs = (item if isinstance(item, tuple) else ("", item) for item in sources)
    return [(gauge_name(stated) or _owner(source, names), source) for stated, source in pairs]


def _check_owner(found: Readings, source: Source) -> Readings:
    if _gauges_in(found) == {""}:
        name = _name(source)
        raise InputError(f"{name} does not say which gauge it is for. Give it as GAUGE={name}.")
    return found


def read_readings(
    sources: Iterable[Named],
    gauges: Iterable[str],
    *,
    ratings: Iterable[Named] = (),
    units: str | None = None,
    dates: str | None = None,
) -> Readings:
    """The readings, forecasts and ratings in `sources`. `gauges` are the names in the gauge table."""
    found, names = Readings(), GaugeNames(gauges)
    files = _with_owners(sources, names)
    left = dict(enumerate(files))
    for part, done in read_joined(files, units, dates):
        found.add(part)
        for index in done:
            del left[index]
    pages: list[_Page] = []
    for owner, source in left.values():
        try:
            found.add(_check_owner(_read_one(source, owner, pages, units, dates), source))
        except UsageError:
            raise
        except (InputError, OSError) as error:
            found.add(_failure(error, source, {owner} - {""} | _mentioned(_start(source), names)))
    for owner, source in _with_owners(ratings, names):
        try:
            found.add(_check_owner(Readings(ratings={owner: read_rating(source, units)}), source))
        except (InputError, OSError) as error:
            found.add(_failure(error, source, ()))
    found.faults |= _cut_off(pages)
    return found
