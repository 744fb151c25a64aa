"""What a dropped file is for. Its contents say so, and the user can say otherwise."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ...engine.hydraulics.studies import river_format
from ...sites.columns import Column
from ...sites.errors import InputError
from ...sites.gauges.links import GAUGE_COLUMNS
from ...sites.gauges.readings import is_json
from ...sites.gauges.series import HYDROGRAPH_COLUMNS
from ...sites.inventory import INVENTORY_COLUMNS
from ...sites.nbi import looks_like_nbi
from ...sites.peaks import PEAK_COLUMNS, read_peaks
from ...sites.preview import preview
from ...sites.sections import SECTION_COLUMNS
from ...sites.toml_files import toml_file

_YEARS = ("water_year", "year", "year_last_pk")


class Role(NamedTuple):
    words: str
    fits: Callable[[Path], bool]
    piers: bool = False  # it gives the run its piers, so a run takes one such file
    several: bool = False
    needs: str = ""  # the role of another file, without which this one is of no use


def _fits(test: Callable[[Path], bool], path: Path) -> bool:
    try:
        return test(path)
    except (InputError, UnicodeError):
        return False


def _has(columns: Sequence[Column], *names: str) -> Callable[[Path], bool]:
    """A table with these columns, or else with all the required ones."""

    def fits(path: Path) -> bool:
        found = preview(path, columns)
        return set(names) <= set(found.read_as.values()) if names else not found.missing

    return fits


def _toml(scenarios: bool) -> Callable[[Path], bool]:
    def fits(path: Path) -> bool:
        if not scenarios and path.suffix.lower() == ".toml":  # damaged or not, so that its fault is named
            return True
        with toml_file(path) as document:
            return bool(document) and ("scenario" in document) == scenarios

    return fits


def _nbi(path: Path) -> bool:
    """An inventory of piers may quote a bridge's number and its item 113 too."""
    return looks_like_nbi(path) and not _fits(_has(INVENTORY_COLUMNS), path)


def _peaks(path: Path) -> bool:
    """Readings have times and flows too, but many in a year."""
    by_year = any(
        _fits(_has(PEAK_COLUMNS, year, flow), path) for year in _YEARS for flow in ("discharge", "value")
    )
    return by_year or len(read_peaks(path, "us", dates="mdy").records) > 1


def _readings(path: Path) -> bool:
    return is_json(path) or _has(HYDROGRAPH_COLUMNS)(path)


def _any(*names: str) -> Callable[[Path], bool]:
    return lambda path: not set(preview(path, INVENTORY_COLUMNS).read_as.values()).isdisjoint(names)


def _piers(path: Path) -> bool:
    """Loosely, so that its other headers can be matched on the page. Readings may have a velocity too."""
    return _any("width", "width_normal")(path) or (_any("velocity")(path) and not _readings(path))


# A file takes the first role that fits it.
ROLES = {
    "river": Role("HEC-RAS model or survey", lambda path: bool(river_format(path)), piers=True),
    "nbi": Role("National Bridge Inventory", _nbi),
    "inventory": Role("Inventory of piers", _piers, piers=True),
    "foundations": Role(
        "Foundations, for a model or survey",
        _any("foundation_depth", "critical_elevation", "d50"),
        needs="river",
    ),
    "sections": Role("Cross-sections", _has(SECTION_COLUMNS)),
    "quantiles": Role("Flood quantiles", _has(INVENTORY_COLUMNS, "return_period", "discharge")),
    "peaks": Role("Annual peaks", _peaks),
    "readings": Role("Gauge readings or forecast", _readings, several=True, needs="gauges"),
    "gauges": Role("Each bridge's gauge", _has(GAUGE_COLUMNS), needs="readings"),
    "scenarios": Role("Your scenarios", _toml(scenarios=True)),
    "assumptions": Role("Your costs and assumptions", _toml(scenarios=False)),
}
PIER_ROLES = tuple(name for name, role in ROLES.items() if role.piers)


def recognise(path: Path) -> str:
    """The file's role, or "" if none fits."""
    return next((name for name, role in ROLES.items() if _fits(role.fits, path)), "")


def slot(role: str) -> str:
    """Files with one slot are rivals. With none, there can be any number."""
    return "piers" if role in PIER_ROLES else role if role in ROLES and not ROLES[role].several else ""
