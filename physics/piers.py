"""Local pier scour by methods other than HEC-18's own. Lengths in m, velocities in m/s, angles in degrees."""

import math

from .compiled import Positive, Signed, equation
from .elementary import log, power, tanh
from .flow import G, froude
from .shapes import SHARP, SQUARE, Nose, capped_width, fold_angle, governing_width

_LN10 = math.log(10)


@equation
def sheppard_melville(
    width: Positive,
    depth: float,
    velocity: float,
    d50: Positive,
    critical_velocity: Positive,
    length: float = 0.0,
    attack_angle: Signed = 0.0,
    nose: Nose = SQUARE,
    width_normal: float = 0.0,
) -> float:
    """Florida's method, after Sheppard and Melville (HEC-18 Eqs. 7.5-7.19). Its own Vc is `melville_velocity`.

    ys/a* is 2.5 f1 f2 f3 in clear water, runs straight from there to 2.2 f1 at the live-bed peak, and stays.

    >>> round(sheppard_melville(width=2, depth=3, velocity=0.731, d50=0.002, critical_velocity=0.86, nose="round"), 2)
    2.51
    """
    corner = (fold_angle(attack_angle) - 45.0) * (math.pi / 180)
    shape = 0.86 + 0.97 * (corner * corner) * (corner * corner) if nose == SQUARE else 1.0
    effective = shape * capped_width(width, length, attack_angle, nose, width_normal)
    mobility = log(velocity / critical_velocity)
    f1 = tanh(power(depth / effective, 0.4))
    f2 = max(1.0 - 1.2 * mobility * mobility, 0.0)  # 0 from V = 0.4 Vc down
    f3 = 1.0 / (0.4 * power(effective / d50, 0.2) + 10.6 * power(effective / d50, -1.13))
    peak = max(5.0 * critical_velocity, 0.6 * math.sqrt(G * depth))
    live = min((velocity - critical_velocity) / (peak - critical_velocity), 1.0)
    return effective * f1 * (2.5 * f2 * f3 if live < 0.0 else 2.2 * live + 2.5 * f3 * (1.0 - live))


@equation
def melville(
    width: Positive,
    depth: float,
    velocity: float,
    d50: Positive,
    critical_velocity: Positive,
    length: float = 0.0,
    attack_angle: Signed = 0.0,
    nose: Nose = SQUARE,
    width_normal: float = 0.0,
) -> float:
    """ys = Kyb KI Kd Ks Ktheta (Melville 1997) on a uniform bed, with no credit for armouring or a sharp nose.

    >>> round(melville(width=1, depth=3, velocity=2, d50=0.001, critical_velocity=0.6, nose="round"), 2)
    2.4
    """
    size = 2.0 * math.sqrt(depth * width)
    size = 2.4 * width if width < 0.7 * depth else 4.5 * depth if width > 5.0 * depth else size
    intensity = min(velocity / critical_velocity, 1.0)
    coarse = max(0.57 / _LN10 * log(2.24 * width / d50), 0.0)
    skew = power(governing_width(width, length, attack_angle, nose, width_normal) / width, 0.65)
    return (
        size * intensity * (coarse if width <= 25.0 * d50 else 1.0) * (1.1 if nose == SQUARE else 1.0) * skew
    )


@equation
def froehlich(
    width: Positive,
    depth: float,
    velocity: float,
    d50: Positive,
    length: float = 0.0,
    attack_angle: Signed = 0.0,
    nose: Nose = SQUARE,
    width_normal: float = 0.0,
    design: bool = False,
) -> float:
    """ys = 0.32 phi a'^0.62 y^0.47 Fr^0.22 D50^-0.09 (Froehlich 1991), a best estimate.

    `design` adds one pier width as a margin, as HEC-RAS does.

    >>> round(froehlich(width=1, depth=3, velocity=2, d50=0.001, nose="round"), 2)
    0.8
    """
    phi = 1.3 if nose == SQUARE else 0.7 if nose == SHARP else 1.0
    projection = governing_width(width, length, attack_angle, nose, width_normal)
    flow = power(depth, 0.47) * power(froude(velocity, depth), 0.22)
    scour = 0.32 * phi * power(projection, 0.62) * flow * power(d50, -0.09)
    return scour + width if (design != 0) & (scour > 0.0) else scour


@equation
def khan_ismael(width_normal: Positive, depth: float, velocity: float, k: float) -> float:
    """ys = k bn Fr^0.38 y^0.33 (Khan and Ismael 2026, Eq. 12).

    The equation is dimensional and the paper gives no k. Here k is in m^-0.33; multiply it by 0.3048^0.33 for feet.

    >>> round(khan_ismael(width_normal=1.5, depth=3, velocity=2, k=1), 2)
    1.48
    """
    return k * width_normal * power(froude(velocity, depth), 0.38) * power(depth, 0.33)
