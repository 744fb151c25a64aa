"""How figures and names are written, in charts and on pages."""

import math

MISSING = "\N{EN DASH}"
_LABELS = {
    "hec18": "HEC-18",
    "sheppard_melville": "Sheppard-Melville",
    "khan_ismael": "Khan-Ismael",
    "adaboost": "AdaBoost",
    "xgboost": "XGBoost",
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
    if decimals is None:
        text = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    else:
        text = f"{value:,.{decimals}f}"
    return "\N{MINUS SIGN}" + text[1:] if text[0] == "-" else text


def dollars(value: float | None) -> str:
    text = figure(value, 0)
    return text if text == MISSING else f"${text}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def pier_name(bridge: str, pier: str, row: int) -> str:
    """A pier without a name goes by its row in the inventory."""
    name = f"pier {pier}" if pier else f"row {row}"
    return f"{bridge}, {name}" if bridge else name.capitalize()[0] + name[1:]
