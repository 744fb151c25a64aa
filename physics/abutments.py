"""Scour at an abutment, by the three methods of HEC-18 chapter 8. Lengths in m, velocities in m/s.

`embankment_length` is projected across the flow. `embankment_angle` is over 90 degrees if it points upstream.
"""

from typing import Annotated

import numpy as np

from .compiled import Domain, Positive, equation
from .elementary import log, power
from .flow import froude
from .threshold import FINEST

ABUTMENT_SHAPES = ("spill-through", "vertical", "wing wall")
SPILL_THROUGH, VERTICAL, WING_WALL = range(3)
Shape = Annotated[int, Domain(SPILL_THROUGH, WING_WALL, ABUTMENT_SHAPES)]

LONG_EMBANKMENT = 25.0  # flow depths: HIRE applies beyond it, and Froehlich up to it
LIVE_BED_SHARE = 0.75  # of the floodplain's width: an embankment this long is NCHRP 24-20's condition A
_KU = 11.17 * 0.3048**0.5  # HEC-18's constant for feet. Its 6.19 for metres gives 0.3% less depth.


def _chart(*points: tuple[float, float]) -> np.ndarray:
    ratios, factors = np.array(points).T
    return np.array([np.log(ratios), factors])


# HEC-18 Figs. 8.9-8.12 as (q2/q1, alpha), read by eye to about 0.03. No second reading has confirmed them.
# fmt: off
_A_SPILL = _chart(
    (1, 1.2), (1.05, 1.52), (1.1, 1.59), (1.2, 1.67), (1.25, 1.675), (1.3, 1.65), (1.4, 1.53), (1.5, 1.41),
    (1.6, 1.31), (1.75, 1.25), (2, 1.17), (2.5, 1.12), (3, 1.1),
)
_A_WALL = _chart(
    (1, 1.2), (1.05, 1.51), (1.1, 1.58), (1.2, 1.73), (1.28, 1.76), (1.4, 1.72), (1.5, 1.6), (1.6, 1.51),
    (1.7, 1.41), (1.8, 1.34), (2, 1.23), (2.2, 1.16), (2.5, 1.12), (3, 1.1),
)
_B_SPILL = _chart(
    (1, 1), (1.05, 1.38), (1.1, 1.69), (1.2, 1.97), (1.3, 2.1), (1.45, 2.19), (1.6, 2.16), (1.8, 2.09), (2, 2),
    (2.5, 1.75), (3, 1.5), (3.5, 1.35), (4, 1.24), (5, 1.13),
)
_B_WALL = _chart(
    (1, 1), (1.05, 2.26), (1.1, 2.49), (1.2, 2.62), (1.3, 2.57), (1.4, 2.47), (1.6, 2.23), (1.8, 2.11),
    (2, 1.99), (2.5, 1.74), (3, 1.5), (3.5, 1.35), (4, 1.24), (5, 1.14),
)
# fmt: on


@equation
def shape_coefficient(shape: Shape) -> float:
    """K1: 1 for a vertical wall, 0.82 with wing walls, and 0.55 for a spill-through slope."""
    return 0.55 if shape == SPILL_THROUGH else 0.82 if shape == WING_WALL else 1.0


@equation
def angle_coefficient(embankment_angle: Positive) -> float:
    """K2 = (angle / 90)^0.13."""
    return power(embankment_angle / 90.0, 0.13)


@equation
def froehlich_abutment(
    depth: float,
    velocity: float,
    embankment_length: float,
    shape: Shape = VERTICAL,
    embankment_angle: Positive = 90.0,
) -> float:
    """Local scour, ys = ya (2.27 K1 K2 (L/ya)^0.43 Fr^0.61 + 1), with Froehlich's design margin (Eq. 8.1).

    `depth` and `velocity` are the means of the approach flow that the embankment blocks.

    >>> round(froehlich_abutment(depth=1, velocity=1, embankment_length=20, shape="spill-through"), 2)
    3.26
    """
    if depth == 0.0 or velocity == 0.0 or embankment_length == 0.0:
        return 0.0
    factors = 2.27 * shape_coefficient(shape) * angle_coefficient(embankment_angle)
    return depth * (
        factors * power(embankment_length / depth, 0.43) * power(froude(velocity, depth), 0.61) + 1
    )


@equation
def hire_abutment(
    depth: float, velocity: float, shape: Shape = VERTICAL, embankment_angle: Positive = 90.0
) -> float:
    """Local scour, ys = 4 y Fr^0.33 (K1/0.55) K2, from the flow at the toe (Eq. 8.2).

    >>> round(hire_abutment(depth=2, velocity=2, shape="spill-through"), 2)
    6.15
    """
    factors = shape_coefficient(shape) / 0.55 * angle_coefficient(embankment_angle)
    return 4.0 * depth * power(froude(velocity, depth), 0.33) * factors


@equation
def _read_chart(place: float, live_bed: bool, shape: Shape) -> float:
    if live_bed:
        chart = _A_SPILL if shape == SPILL_THROUGH else _A_WALL
    else:
        chart = _B_SPILL if shape == SPILL_THROUGH else _B_WALL
    for at in range(1, chart.shape[1]):
        if place < chart[0, at]:
            share = (place - chart[0, at - 1]) / (chart[0, at] - chart[0, at - 1])
            return chart[1, at - 1] + share * (chart[1, at] - chart[1, at - 1])
    return chart[1, -1]


@equation
def amplification_factor(discharge_ratio: float, live_bed: bool, shape: Shape = VERTICAL) -> float:
    """NCHRP 24-20's alpha at q2/q1, for condition A (`live_bed`) or B. A vertical wall takes the wing wall's.

    >>> round(amplification_factor(discharge_ratio=1.4, live_bed=True, shape="wing wall"), 2)
    1.72
    """
    return _read_chart(log(max(discharge_ratio, 1.0)), live_bed, shape)


@equation
def held_amplification(discharge_ratio: float, live_bed: bool, shape: Shape = VERTICAL) -> float:
    """`amplification_factor`, raised where its chart falls so fast that a larger q2 would scour less.

    That is in condition A, for q2/q1 from about 1.3 to 2, and by 5% at most.

    >>> round(held_amplification(discharge_ratio=1.6, live_bed=True, shape="spill-through"), 2)
    1.38
    """
    factor = amplification_factor(discharge_ratio, live_bed, shape)
    peak = 1.3 if shape == SPILL_THROUGH else 1.4
    if not live_bed or discharge_ratio <= peak:
        return factor
    return max(factor, amplification_factor(peak, live_bed, shape) * power(peak / discharge_ratio, 6 / 7))


@equation
def nchrp_live_bed_depth(approach_depth: float, discharge_ratio: float) -> float:
    """Flow depth after contraction scour in condition A, yc = y1 (q2/q1)^(6/7) (Eq. 8.5).

    >>> round(nchrp_live_bed_depth(approach_depth=10, discharge_ratio=1.4), 1)
    13.3
    """
    return approach_depth * power(discharge_ratio, 6 / 7)


@equation
def nchrp_clear_water_depth(opening_unit_discharge: float, d50: Positive) -> float:
    """Flow depth after contraction scour in condition B, yc = (q2 / (Ku D50^(1/3)))^(6/7) (Eq. 8.6).

    >>> round(nchrp_clear_water_depth(opening_unit_discharge=10.1 * 0.3048**2, d50=0.0003048) / 0.3048, 1)  # ft
    6.6
    """
    return power(opening_unit_discharge / (_KU * power(max(d50, FINEST), 1 / 3)), 6 / 7)


@equation
def nchrp_shear_depth(opening_unit_discharge: float, critical_shear: Positive, manning_n: Positive) -> float:
    """Condition B's depth from a tested soil, yc = (gamma/tau)^(3/7) (n q2)^(6/7), with tau in Pa (Eq. 8.7).

    >>> round(nchrp_shear_depth(10.1 * 0.3048**2, critical_shear=1.915, manning_n=0.025) / 0.3048, 1)  # ft
    5.1
    """
    return power(9802.0 / critical_shear, 3 / 7) * power(manning_n * opening_unit_discharge, 6 / 7)
