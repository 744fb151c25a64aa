"""When the bed begins to move: critical velocities in m/s, from d50 and depth in m."""

import math

from .compiled import Positive, equation
from .elementary import exp, log, power
from .flow import SUBMERGED_DENSITY, VISCOSITY, G

FINEST = 0.0002  # m; finer beds are held by cohesion, which these formulas ignore
SHALLOWEST = 2.0  # grain diameters; the logarithmic profile fails below it
_GRAIN_SCALE = (G * SUBMERGED_DENSITY / VISCOSITY**2) ** (1 / 3)
_LN10 = math.log(10)


@equation
def log_profile(d50: Positive, depth: float) -> float:
    """Mean velocity over shear velocity, 5.75 log10(5.53 y/D50), with D50 at least 0.2 mm and y/D50 at least 2."""
    return 5.75 / _LN10 * log(5.53 * max(depth / max(d50, FINEST), SHALLOWEST))


@equation
def shields_shear_velocity(d50: Positive) -> float:
    """sqrt(theta (s - 1) g D50), with theta from Soulsby and Whitehouse's (1997) fit to the Shields curve."""
    grain = max(d50, FINEST)
    size = grain * _GRAIN_SCALE
    theta = 0.30 / (1.0 + 1.2 * size) + 0.055 * (1.0 - exp(-0.020 * size))
    return math.sqrt(theta * SUBMERGED_DENSITY * G * grain)


@equation
def shields_velocity(d50: Positive, depth: float) -> float:
    """The Shields curve's critical velocity, averaged over the depth.

    >>> round(shields_velocity(d50=0.002, depth=3), 2)
    0.81
    """
    return shields_shear_velocity(d50) * log_profile(d50, depth)


@equation
def hec18_velocity(d50: Positive, depth: float) -> float:
    """6.19 y^(1/6) D50^(1/3), with D50 at least 0.2 mm (HEC-18 Eq. 6.1).

    >>> round(hec18_velocity(d50=0.001, depth=3.048) / 0.3048, 1)  # ft/s
    2.4
    """
    return 6.19 * power(depth, 1 / 6) * power(max(d50, FINEST), 1 / 3)


@equation
def melville_velocity(d50: Positive, depth: float) -> float:
    """The critical velocity of Melville (1997) and of the Sheppard-Melville method (HEC-18 Eqs. 7.12-7.14).

    >>> round(melville_velocity(d50=0.0073, depth=3.109) / 0.3048, 1)  # ft/s
    5.2
    """
    mm = 1000.0 * max(d50, FINEST)
    shear = 0.0115 + 0.0125 * power(mm, 1.4) if mm < 1.0 else 0.0305 * math.sqrt(mm) - 0.0065 / mm
    return shear * log_profile(d50, depth)


@equation
def khan_ismael_velocity(d50: Positive, sigma_g: Positive) -> float:
    """2.6 sqrt(g D50) sigma_g^0.15 (Khan and Ismael 2026, Eq. 6), with D50 at least 0.2 mm. It ignores depth.

    >>> round(khan_ismael_velocity(d50=0.0018, sigma_g=6.9), 3)
    0.462
    """
    return 2.6 * math.sqrt(G * max(d50, FINEST)) * power(sigma_g, 0.15)
