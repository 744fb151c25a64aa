"""Local scour at a simple pier by HEC-18, 5th edition (Arneson et al. 2012). Lengths in m, velocities in m/s."""

import math
from typing import Annotated

from .compiled import Domain, Positive, Signed, equation
from .elementary import power, tanh
from .flow import SUBMERGED_DENSITY, G, froude
from .shapes import CIRCULAR, ROUND, SHARP, SQUARE, Nose, capped_width, fold_angle
from .threshold import hec18_velocity

PLANE_BED = 1.1  # K3 for clear water, plane bed, antidunes and small dunes; large dunes take 1.3
ALIGNED = 5.0  # degrees; beyond it the nose no longer matters
RAFTS = ("rectangular", "triangular")
RECTANGULAR, TRIANGULAR = range(2)
Raft = Annotated[int, Domain(RECTANGULAR, TRIANGULAR, RAFTS)]


@equation
def shape_factor(
    width: Positive, length: float, attack_angle: Signed, nose: Nose, width_normal: float
) -> float:
    """K1 K2: 1.1 for a square nose and 0.9 for a sharp one when aligned, times (projected width / a)^0.65.

    >>> round(shape_factor(width=4, length=59, attack_angle=20, nose="round", width_normal=0), 2)
    2.86
    """
    angle = fold_angle(attack_angle)
    # With no angle on record, a projection well over the width shows skew, which a sharp nose does not ease.
    skewed = (angle == 0.0) & (width_normal > 1.1 * width)
    k1 = 1.1 if nose == SQUARE else 0.9 if (nose == SHARP) & (not skewed) else 1.0
    k2 = power(capped_width(width, length, attack_angle, nose, width_normal) / width, 0.65)
    return k2 if angle > ALIGNED else k1 * k2


@equation
def plain_scour(width: Positive, depth: float, velocity: float) -> float:
    """Eq. 7.1 with no K factor: 2 a^0.65 y^0.35 Fr^0.43.

    >>> round(1.1 * plain_scour(width=1.219, depth=3.109, velocity=3.359) / 0.3048, 1)  # ft
    9.9
    """
    return 2.0 * width * power(depth / width, 0.35) * power(froude(velocity, depth), 0.43)


@equation
def hec18(
    width: Positive,
    depth: float,
    velocity: float,
    length: float = 0.0,
    attack_angle: Signed = 0.0,
    nose: Nose = SQUARE,
    width_normal: float = 0.0,
    k3: Positive = PLANE_BED,
    limit: bool = False,
) -> float:
    """The CSU equation, ys = 2 K1 K2 K3 a^0.65 y^0.35 Fr^0.43 (Eq. 7.1).

    `limit` holds a round nose aligned with the flow to 2.4 a, or to 3 a above Fr = 0.8 (Eq. 7.2).

    >>> round(hec18(width=1.219, depth=3.109, velocity=3.359, nose="round") / 0.3048, 1)  # ft
    9.9
    """
    shape = shape_factor(width, length, attack_angle, nose, width_normal)
    scour = shape * k3 * plain_scour(width, depth, velocity)
    if (limit != 0) & ((nose == ROUND) | (nose == CIRCULAR)) & (shape < 1.001):
        return min(scour, (3.0 if froude(velocity, depth) > 0.8 else 2.4) * width)
    return scour


@equation
def bed_form_factor(dune_height: float) -> float:
    """K3: 1.1, but 1.2 for dunes of 3 m and more, and 1.3 from 9 m (Table 7.3).

    >>> bed_form_factor([0, 4, 10]).tolist()
    [1.1, 1.2, 1.3]
    """
    return 1.3 if dune_height >= 9.0 else 1.2 if dune_height >= 3.0 else PLANE_BED


@equation
def wide_pier_factor(width: Positive, depth: float, velocity: float, d50: Positive) -> float:
    """Kw, a multiplier on `hec18` where y/a < 0.8, a/D50 > 50 and Fr < 1, and 1 elsewhere (Eqs. 7.20, 7.21).

    Kw = 2.58 (y/a)^0.34 Fr^0.65 in clear water, where it may pass 1, and (y/a)^0.13 Fr^0.25 on a live bed.

    >>> round(wide_pier_factor(width=10, depth=4, velocity=2, d50=0.0005), 2)
    0.67
    """
    number, shallowness = froude(velocity, depth), depth / width
    if shallowness >= 0.8 or width <= 50.0 * d50 or number >= 1.0:
        return 1.0
    if velocity < hec18_velocity(d50, depth):
        return 2.58 * power(shallowness, 0.34) * power(number, 0.65)
    return power(shallowness, 0.13) * power(number, 0.25)


@equation
def hec18_coarse_bed(
    width: Positive,
    depth: float,
    velocity: float,
    d50: Positive,
    d84: Positive,
    length: float = 0.0,
    attack_angle: Signed = 0.0,
    nose: Nose = SQUARE,
    width_normal: float = 0.0,
) -> float:
    """ys = 1.1 K1 K2 a^0.62 y^0.38 tanh(H^2 / (1.97 (D84/D50)^1.5)), H = V / sqrt(g (s - 1) D50) (Eq. 7.34).

    NaN outside its range: clear water, D50 of 20 mm or more, and D84/D50 of 1.5 or more.

    >>> round(hec18_coarse_bed(width=1, depth=2, velocity=2, d50=0.05, d84=0.1, nose="round"), 2)
    1.02
    """
    if velocity == 0.0 or depth == 0.0:
        return 0.0
    spread = d84 / d50
    if d50 < 0.02 or spread < 1.5 - 1e-9 or velocity >= hec18_velocity(d50, depth):
        return math.nan
    mobility = velocity * velocity / (G * SUBMERGED_DENSITY * d50) / (1.97 * power(spread, 1.5))
    shape = shape_factor(width, length, attack_angle, nose, width_normal)
    return 1.1 * shape * width * power(depth / width, 0.38) * tanh(mobility)


@equation
def hec18_cohesive(
    width: Positive,
    velocity: float,
    critical_velocity: float,
    length: float = 0.0,
    attack_angle: Signed = 0.0,
    nose: Nose = SQUARE,
    width_normal: float = 0.0,
) -> float:
    """The ultimate depth in clay, ys = 2.2 K1 K2 a^0.65 ((2.6 V - Vc) / sqrt(g))^0.7 (Eq. 7.35).

    `critical_velocity` is the soil's own, from an erosion test.

    >>> round(hec18_cohesive(width=1.219, velocity=3.359, critical_velocity=3.2, nose="round") / 0.3048, 1)  # ft
    12.2
    """
    excess = max(2.6 * velocity - critical_velocity, 0.0) / math.sqrt(G)
    shape = shape_factor(width, length, attack_angle, nose, width_normal)
    return 2.2 * shape * power(width, 0.65) * power(excess, 0.7)


@equation
def cohesive_growth(ultimate: float, erosion_rate: float, duration: float) -> float:
    """Scour in clay after `duration` s, t / (1/z + t/ys), from the initial erosion rate z in m/s (Eq. 6.8)."""
    unchecked = erosion_rate * duration
    return 1.0 / (1.0 / unchecked + 1.0 / ultimate)


@equation
def debris_width(
    width: Positive, depth: float, raft_width: float, raft_thickness: float, raft: Raft = RECTANGULAR
) -> float:
    """The width to give `hec18` for a pier with a debris raft, (Kd H W + (y - Kd H) a) / y (Eq. 7.32).

    Kd is 0.79 for a rectangular raft and 0.21 for a triangular one. A raft never makes a pier narrower.

    >>> round(debris_width(width=2.5, depth=11.5, raft_width=20, raft_thickness=4, raft="triangular"), 2)
    3.78
    """
    blocked = min((0.21 if raft == TRIANGULAR else 0.79) * raft_thickness, depth)
    return width + max(raft_width - width, 0.0) * blocked / depth if depth > 0.0 else width
