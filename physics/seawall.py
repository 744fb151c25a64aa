"""Waves at a seawall, and the scour at its toe. Lengths are in m and periods in s."""

import math

from .compiled import Positive, equation
from .flow import G


@equation
def deep_water_wavelength(period: Positive) -> float:
    return G * period**2 / (2 * math.pi)


@equation
def wavelength(period: Positive, depth: Positive) -> float:
    """From the linear dispersion relation, by Newton's method.

    >>> round(wavelength(period=10.0, depth=10.0), 1)
    92.4
    """
    deep = 2 * math.pi * depth / deep_water_wavelength(period)
    kh = deep / math.sqrt(math.tanh(deep))  # Eckart's estimate, within 5%
    for _ in range(4):
        tanh = math.tanh(kh)
        kh -= (kh * tanh - deep) / (tanh + kh * (1 - tanh**2))
    return 2 * math.pi * depth / kh


@equation
def iribarren(slope: float, wave_height: Positive, period: Positive) -> float:
    """The surf similarity number: `slope` (rise over run) over the root of the deep-water steepness."""
    return slope / math.sqrt(wave_height / deep_water_wavelength(period))


@equation
def xie(wave_height: float, period: Positive, depth: Positive) -> float:
    """Xie (1981): S / H = 0.4 / sinh(kh)^1.35.

    For regular waves that stand, unbroken, before a vertical wall on fine sand. It diverges in shallow water.
    """
    return 0.4 * wave_height / math.sinh(2 * math.pi * depth / wavelength(period, depth)) ** 1.35
