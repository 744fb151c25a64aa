"""The equations for a circular pier that Eini et al. (2023) compare in their Table A.

Each gives equilibrium scour in m, never below 0, from SI inputs: one that was fitted in feet converts inside.
HEC-18, Melville (1997) and Sheppard-Melville, which complete the table, are in `hec18` and `piers`.
"""

import math

from .compiled import Positive, equation
from .flow import VISCOSITY, G, froude
from .piers import melville
from .shapes import CIRCULAR

FOOT = 0.3048


@equation
def inglis_poona_1(width: Positive, depth: float, velocity: float) -> float:
    """Inglis (1949): ys + y = 1.7 b^0.22 (V y)^0.52, in feet."""
    return max(1.7 * FOOT * (width / FOOT) ** 0.22 * (velocity * depth / FOOT**2) ** 0.52 - depth, 0.0)


@equation
def inglis_poona_2(width: Positive, depth: float) -> float:
    """Inglis (1949): ys + y = 1.73 b^0.22 y^0.78."""
    return max(1.73 * width**0.22 * depth**0.78 - depth, 0.0)


@equation
def laursen_toch(width: Positive, depth: float) -> float:
    """Laursen and Toch (1956): ys = 1.35 b^0.7 y^0.3.

    >>> laursen_toch(width=1.0, depth=1.0)
    1.35
    """
    return 1.35 * width**0.7 * depth**0.3


@equation
def chitale(depth: float, velocity: float) -> float:
    """Chitale (1962): ys / y = 6.65 Fr - 0.51 - 5.49 Fr^2."""
    number = froude(velocity, depth)
    return depth * max(6.65 * number - 0.51 - 5.49 * number**2, 0.0)


@equation
def blench_inglis_1(width: Positive, depth: float) -> float:
    """Blench et al. (1962): ys + y = 1.8 b^0.25 y^0.75."""
    return max(1.8 * width**0.25 * depth**0.75 - depth, 0.0)


@equation
def blench_inglis_2(width: Positive, depth: float, velocity: float, d50: Positive) -> float:
    """Blench et al. (1962): ys + y = 1.53 b^0.25 (V y)^0.5 d50^-0.125, in feet but for d50 in mm."""
    scoured = 1.53 * (width / FOOT) ** 0.25 * (velocity * depth / FOOT**2) ** 0.5 * (1000 * d50) ** -0.125
    return max(FOOT * scoured - depth, 0.0)


@equation
def larras(width: Positive) -> float:
    """Larras (1963): ys = 1.42 b^0.75, in feet."""
    return 1.42 * FOOT * (width / FOOT) ** 0.75


@equation
def neill_1964(width: Positive, depth: float) -> float:
    """Neill (1964): ys = 1.5 b^0.7 y^0.3, the Laursen-Toch curve with a larger constant."""
    return 1.5 / 1.35 * laursen_toch(width, depth)


@equation
def breusers_1965(width: Positive) -> float:
    """Breusers (1965): ys = 1.4 b."""
    return 1.4 * width


@equation
def shen_1969(width: Positive, depth: float, velocity: float) -> float:
    """Shen et al. (1969): ys / b = 3.4 Fr^(2/3) (y / b)^(1/3)."""
    return 3.4 * width * froude(velocity, depth) ** (2 / 3) * (depth / width) ** (1 / 3)


@equation
def blench_1969(width: Positive, depth: float, velocity: float, d50: Positive) -> float:
    """Blench (1969): ys + y = 1.8 b^0.25 yr^0.75, with yr = 1.48 (q^2 / (1.9 sqrt(d50 in mm)))^(1/3).

    Table A prints the last exponent as D/3. With 1/3 this is `blench_inglis_2` in metres, as it should be.
    """
    regime_depth = 1.48 * ((velocity * depth) ** 2 / (1.9 * math.sqrt(1000 * d50))) ** (1 / 3)
    return max(1.8 * width**0.25 * regime_depth**0.75 - depth, 0.0)


@equation
def shen_1971(width: Positive, velocity: float) -> float:
    """Shen (1971): ys = 0.00022 Re^0.619 m, with the pier's Reynolds number."""
    return 0.00022 * (velocity * width / VISCOSITY) ** 0.619


@equation
def _intensity(velocity: float, critical_velocity: Positive) -> float:
    """Scour starts at half the critical velocity, and is full once the whole bed moves."""
    return min(max(2 * velocity / critical_velocity - 1, 0.0), 1.0)


@equation
def hancu(width: Positive, velocity: float, critical_velocity: Positive) -> float:
    """Hancu (1971): ys / b = 2.42 (2 V / Vc - 1)(Vc^2 / g b)^(1/3)."""
    return (
        2.42 * width * _intensity(velocity, critical_velocity) * froude(critical_velocity, width) ** (2 / 3)
    )


@equation
def coleman(width: Positive, velocity: float) -> float:
    """Coleman (1971): V / sqrt(2 g ys) = 0.6 (V / sqrt(2 g b))^0.9.

    Table A prints V / b on the right, which is not dimensionless and gives next to no scour.
    """
    return width / 0.6**2 * (velocity**2 / (2 * G * width)) ** 0.1


@equation
def neill_1973(width: Positive) -> float:
    """Neill (1973): ys = Ks b, with Ks = 1.5 for a round nose."""
    return 1.5 * width


@equation
def breusers_1977(width: Positive, depth: float, velocity: float, critical_velocity: Positive) -> float:
    """Breusers et al. (1977): ys / b = 2 (2 V / Vc - 1) tanh(y / b)."""
    return 2 * width * _intensity(velocity, critical_velocity) * math.tanh(depth / width)


@equation
def jain_fischer(width: Positive, depth: float, velocity: float, critical_velocity: Positive) -> float:
    """Jain and Fischer (1979): the larger of a clear-water and a live-bed law until Fr - Frc is 0.2."""
    excess = froude(velocity, depth) - froude(critical_velocity, depth)
    clear_water = 1.84 * width * froude(critical_velocity, depth) ** 0.25 * (depth / width) ** 0.3
    live_bed = 2 * width * max(excess, 0.0) ** 0.25 * (depth / width) ** 0.5
    return live_bed if excess >= 0.2 else max(clear_water, live_bed)


@equation
def froehlich_1988(width: Positive, depth: float, velocity: float, d50: Positive) -> float:
    """Froehlich (1988): ys / b = 0.32 Fr^0.2 (y / b)^0.46 (b / d50)^0.08. HEC-RAS has his later exponents."""
    return 0.32 * width * froude(velocity, depth) ** 0.2 * (depth / width) ** 0.46 * (width / d50) ** 0.08


@equation
def froehlich_1988_design(width: Positive, depth: float, velocity: float, d50: Positive) -> float:
    """The same, with one pier width added as a margin."""
    return froehlich_1988(width, depth, velocity, d50) + width


@equation
def melville_sutherland(
    width: Positive, depth: float, velocity: float, critical_velocity: Positive, d50: Positive
) -> float:
    """Melville and Sutherland (1988), for a uniform bed: ys / b = 2.4 KI Ky Kd."""
    shallowness = 0.78 * (depth / width) ** 0.255 if depth / width < 2.6 else 1.0
    in_deep_flow = melville(width, 2.6 * width, velocity, d50, critical_velocity, 0.0, 0.0, CIRCULAR, 0.0)
    return shallowness * in_deep_flow


@equation
def ansari_qadar(width: Positive) -> float:
    """Ansari and Qadar (1994): ys = 0.024 b^3 for b under 7.2 ft, else 2.238 b^0.4.

    Table A names no unit for ys. With b in feet and ys in m, both laws are the metric 0.86 b^3 and 3.6 b^0.4.
    """
    feet = width / FOOT
    return 0.024 * feet**3 if feet < 7.2 else 2.238 * feet**0.4


@equation
def simplified_chinese(
    width: Positive, depth: float, velocity: float, critical_velocity: Positive, d50: Positive
) -> float:
    """Landers and Mueller (1996): ys = 1.141 b^0.6 y^0.15 d50^-0.07 (V - Vi) / (Vc - Vi), all in feet."""
    onset = 0.645 * (d50 / width) ** 0.053 * critical_velocity
    size = 1.141 * FOOT * (width / FOOT) ** 0.6 * (depth / FOOT) ** 0.15 * (d50 / FOOT) ** -0.07
    return size * max((velocity - onset) / (critical_velocity - onset), 0.0)


@equation
def lyn(depth: float, velocity: float, critical_velocity: Positive) -> float:
    """Lyn (2008): ys / y = 0.21 (V / Vc)^2.95, at most 0.6."""
    return depth * min(0.21 * (velocity / critical_velocity) ** 2.95, 0.6)


@equation
def choi(width: Positive, depth: float, velocity: float, critical_velocity: Positive, d50: Positive) -> float:
    """Choi et al. (2017): ys / b = 9.694 (V / sqrt(g b))^0.64 (y / b)^0.056 (d50 / b)^0.082 (V / Vc)^1.53."""
    flow = froude(velocity, width) ** 0.64 * (velocity / critical_velocity) ** 1.53
    return 9.694 * width * flow * (depth / width) ** 0.056 * (d50 / width) ** 0.082


@equation
def shamshirband(
    width: Positive, depth: float, velocity: float, critical_velocity: Positive, d50: Positive
) -> float:
    """Shamshirband et al. (2020): ys / y = 0.893 Fr^1.016 (b / y)^0.625 (d50 / y)^-0.262 (V / Vc)^-0.836."""
    if velocity == 0.0 or depth == 0.0:
        return 0.0
    flow = froude(velocity, depth) ** 1.016 * (velocity / critical_velocity) ** -0.836
    return 0.893 * depth * flow * (width / depth) ** 0.625 * (d50 / depth) ** -0.262


TABLE_A = (
    inglis_poona_1,
    inglis_poona_2,
    laursen_toch,
    chitale,
    blench_inglis_1,
    blench_inglis_2,
    larras,
    neill_1964,
    breusers_1965,
    shen_1969,
    blench_1969,
    shen_1971,
    hancu,
    coleman,
    neill_1973,
    breusers_1977,
    jain_fischer,
    froehlich_1988,
    froehlich_1988_design,
    melville_sutherland,
    ansari_qadar,
    simplified_chinese,
    lyn,
    choi,
    shamshirband,
)
