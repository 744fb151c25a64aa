"""Units: how they are spelled, what they are in SI, and which one a result is shown in."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

FOOT = 0.3048
SYSTEMS = ("us", "si")
DIGITS = 6


@dataclass(frozen=True)
class Unit:
    """`suffix` ends a header, `label` follows a figure, and a figure times `factor` is in SI."""

    suffix: str
    label: str
    factor: float
    system: str | None = None  # None where both systems use it
    spellings: str = ""


_FT = Unit("ft", "ft", FOOT, "us", "feet foot '")
_M = Unit("m", "m", 1.0, "si", "meter meters metre metres")
_MM = Unit("mm", "mm", 0.001, None, "millimeter millimeters millimetre millimetres")
_SMALL = (
    Unit("in", "in", 0.0254, "us", 'inch inches "'),
    Unit("cm", "cm", 0.01, "si", "centimeters centimetres"),
)

# Results are shown in a dimension's first unit that belongs to the system.
UNITS: dict[str, tuple[Unit, ...]] = {
    "length": (
        _FT,
        _M,
        *_SMALL,
        _MM,
        Unit("yd", "yd", 3 * FOOT, "us", "yds yard yards"),
        Unit("km", "km", 1000.0, "si"),
        Unit("mi", "mi", 5280 * FOOT, "us", "miles"),
    ),
    "grain": (_MM, _FT, _M, *_SMALL, Unit("um", "µm", 1e-6, None, "micron microns")),
    "velocity": (
        Unit("fps", "ft/s", FOOT, "us", "ftps fts-1"),
        Unit("mps", "m/s", 1.0, "si", "ms ms-1"),
        Unit("cmps", "cm/s", 0.01, "si", "cms-1"),
        Unit("mph", "mph", 5280 * FOOT / 3600, "us", "mi/h"),
        Unit("kph", "km/h", 1 / 3.6, "si", "kmh"),
        Unit("kn", "knots", 1852 / 3600, None, "knot kt"),
    ),
    "time": (
        Unit("h", "h", 3600.0, None, "hr hrs hour hours"),
        Unit("min", "min", 60.0, None, "mins minute minutes"),
        Unit("s", "s", 1.0, None, "sec secs second seconds"),
        Unit("d", "days", 86400.0, None, "day"),
    ),
    "discharge": (
        Unit("cfs", "cfs", FOOT**3, "us", "ft3/s ft3s ft3s-1 cuft/s cubicfeet/s"),
        Unit("cms", "m³/s", 1.0, "si", "m3s m3ps m3s-1 cumec cumecs cubicmeters/s cubicmetres/s"),
        Unit("lps", "L/s", 0.001, "si"),
        Unit("kcfs", "kcfs", 1000 * FOOT**3, "us", "1000cfs kft3/s thousandcfs"),
    ),
    "unit_discharge": (
        Unit("ft2ps", "ft²/s", FOOT**2, "us", "ft2s ft2s-1 cfs/ft cfsft sqft/s"),
        Unit("m2ps", "m²/s", 1.0, "si", "m2s m2s-1 cms/m m3/s/m"),
    ),
    "area": (
        Unit("ft2", "ft²", FOOT**2, "us", "sqft"),
        Unit("m2", "m²", 1.0, "si", "sqm"),
        Unit("mi2", "mi²", (5280 * FOOT) ** 2, "us", "sqmi sqmiles squaremiles"),
        Unit("ac", "acres", 43560 * FOOT**2, "us", "acre"),
        Unit("km2", "km²", 1e6, "si", "sqkm"),
    ),
    "angle": (
        Unit("deg", "°", 1.0, None, "degree degrees degs º dd decimaldegrees"),
        Unit("rad", "rad", 180 / math.pi, None, "radian radians"),
    ),
    "years": (Unit("yr", "years", 1.0, None, "yrs year y a"),),
    "number": (Unit("", "", 1.0, None, "- 1 none dimensionless unitless ft/ft m/m $ usd dollars"),),
}
# Engineers write these in one unit only, so a header need not name it.
CUSTOMARY = ("angle", "years", "number")


def _spelling(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-")
    return re.sub(r"[\s_^.·*()\[\]]", "", re.sub(r"(?<=[\s_])per(?=[\s_])", "/", text))


def _index(units: tuple[Unit, ...]) -> dict[str, Unit]:
    return {
        _spelling(name): unit for unit in units for name in (unit.suffix, unit.label, *unit.spellings.split())
    }


_SPELLED = {dimension: _index(units) for dimension, units in UNITS.items()}
_SPELLED["velocity"] |= {
    f"{name}{per}s": _SPELLED["velocity"][f"{unit.suffix}/s"]
    for name, unit in _SPELLED["length"].items()
    for per in ("/", "")
    if unit.suffix in ("ft", "m", "cm")
}


def find_unit(text: str, dimension: str) -> Unit | None:
    """The unit of `dimension` that `text` spells, such as `ft/s`, `ft_per_sec` or `FPS`."""
    spelled = _spelling(text)
    units = _SPELLED[dimension]
    return units.get(spelled) or units.get(re.sub(r"(?<=.)sec(ond)?$", "s", spelled))


def display_unit(dimension: str, system: str) -> Unit:
    """The unit that results are shown in: divide an SI value by its `factor`."""
    return next(unit for unit in UNITS[dimension] if unit.system in (system, None))


def implied_unit(dimension: str, system: str | None) -> Unit | None:
    """The unit of a bare figure. No system says whether a time is in hours, or an area in square miles."""
    if dimension in CUSTOMARY:
        return UNITS[dimension][0]
    return None if system is None or dimension in ("time", "area") else display_unit(dimension, system)


# By a value's power of ten, from -16 up: what brings its first six digits before the point. Both stay exact.
_UP = 10.0 ** np.maximum(DIGITS - 1 - np.arange(-16, 17), 0)
_DOWN = 10.0 ** np.maximum(np.arange(-16, 17) - DIGITS + 1, 0)
_CACHE_ROWS = 8192


def round_si(values: Any) -> NDArray[np.float64]:
    """Round to six significant digits, so that one figure in feet and in metres is one number."""
    rounded = np.array(values, np.float64, order="C")
    flat = rounded.reshape(-1)
    with np.errstate(all="ignore"):
        for start in range(0, len(flat), _CACHE_ROWS):
            part = flat[start : start + _CACHE_ROWS]
            power = (np.log10(np.fmax(np.abs(part), 1e-16)) + 16).astype(np.intp)
            up, down = _UP.take(power, mode="clip"), _DOWN.take(power, mode="clip")
            # The nudge sends a tie the same way whatever its last bit, which a change of unit moves.
            part[:] = np.rint(part * up / down * (1 + 1e-13)) * down / up + 0.0
    return rounded


def split_quantity(text: str, dimension: str, system: str | None = None) -> tuple[float, Unit]:
    """A typed quantity such as `5ft`, as its figure and its unit. `system` serves a bare figure."""
    parts = re.fullmatch(r"\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(.*?)\s*", text)
    if parts and math.isfinite(figure := float(parts[1])):
        unit = find_unit(parts[2], dimension) if parts[2] else implied_unit(dimension, system)
        if unit:
            return figure, unit
    examples = " or ".join(f"5{unit.suffix}" for unit in UNITS[dimension][:2])
    wanted = "a number" if dimension in CUSTOMARY else "a number with its unit"
    raise InputError(f"{text!r} is not {wanted}: write it as {examples}.")
