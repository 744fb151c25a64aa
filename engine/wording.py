"""How figures and names are written, in charts and on pages."""

import math

from .equations import EQUATIONS

MISSING = "\N{EN DASH}"
_LABELS = {
    **{name: equation.label for name, equation in EQUATIONS.items()},
    "adaboost": "AdaBoost",
    "xgboost": "XGBoost",
    "nbi": "NBI",
    "d50": "D50",
    "d84": "D84",
    "sigma_g": "Gradation \N{GREEK SMALL LETTER SIGMA}g",
    "width_normal": "Projected width",
}


def label(name: str) -> str:
    """One of our names as words.

    >>> label("critical_velocity"), label("hec18")
    ('Critical velocity', 'HEC-18')
    """
    return _LABELS.get(name) or name[:1].upper() + name[1:].replace("_", " ")


def figure(value: float | None, decimals: int | None = None) -> str:
    """To `decimals` places, or else to three significant digits. An unknown value is a dash.

    >>> figure(1234.5), figure(0.012345), figure(1.5), figure(2, 1)
    ('1,234', '0.0123', '1.5', '2.0')
    """
    if value is None or not math.isfinite(value):
        return MISSING
    text = f"{value:.3g}" if decimals is None and abs(value) < 100 else f"{value:,.{decimals or 0}f}"
    return "\N{MINUS SIGN}" + text[1:] if text[0] == "-" else text


def dollars(value: float | None) -> str:
    text = figure(value, 0)
    return text if text == MISSING else f"${text}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def bound_name(confidence: float) -> str:
    return f"{confidence * 100:g}% bound"


def rounded(value: float | None, system: str) -> str:
    """A length or velocity to a tenth of a foot, or a centimetre."""
    return figure(value, 1 if system == "us" else 2)


def quantity(value: float, unit: str) -> str:
    return f"{figure(value)}{'' if unit in ('', '°') else ' '}{unit}"


def chance(probability: float) -> str:
    """No model of floods can tell rarer chances apart.

    >>> chance(0.0123), chance(1e-9)
    ('1.2%', 'under 0.001%')
    """
    return "under 0.001%" if probability < 1e-5 else f"{float(f'{probability * 100:.2g}'):g}%"
