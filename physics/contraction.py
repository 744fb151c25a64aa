"""Scour across a narrowed or submerged bridge opening. Lengths in m, discharges in m3/s.

`opening_width` is the bottom width less the piers. Scour is the depth found here less the depth before scour.
"""

import math

from .compiled import Positive, equation
from .elementary import power
from .flow import SUBMERGED_DENSITY, VISCOSITY, G
from .threshold import FINEST

SUSPENDED = 0.69  # Laursen's k1 when the load is mostly suspended: the most scour in a narrowing


@equation
def fall_velocity(d50: Positive) -> float:
    """Settling velocity in m/s of natural grains (Ferguson and Church 2004), in place of HEC-18's chart.

    >>> round(fall_velocity(d50=0.0005), 3)
    0.071
    """
    weight = SUBMERGED_DENSITY * G * d50 * d50
    return weight / (18.0 * VISCOSITY + math.sqrt(0.75 * weight * d50))


@equation
def transport_exponent(d50: Positive, channel_depth: float, energy_slope: float) -> float:
    """Laursen's k1: 0.59, 0.64 or 0.69, as sqrt(g y S) over the fall velocity passes 0.5 and 2."""
    ratio = math.sqrt(G * channel_depth * energy_slope) / fall_velocity(d50)
    return 0.59 if ratio < 0.5 else 0.64 if ratio <= 2.0 else SUSPENDED


@equation
def live_bed_depth(
    channel_depth: float,
    channel_discharge: float,
    opening_discharge: float,
    channel_width: Positive,
    opening_width: Positive,
    k1: Positive = SUSPENDED,
) -> float:
    """Flow depth after scour, y2 = y1 (Q2/Q1)^(6/7) (W1/W2)^k1 (Laursen 1960; HEC-18 Eq. 6.2).

    `channel_discharge` counts only the flow that carries bed material.

    >>> round(live_bed_depth(10, channel_discharge=2000, opening_discharge=2800, channel_width=40, opening_width=40), 1)
    13.3
    """
    if channel_depth == 0.0 or opening_discharge == 0.0:
        return 0.0
    narrowing = power(channel_width / opening_width, k1)
    return channel_depth * power(opening_discharge / channel_discharge, 6 / 7) * narrowing


@equation
def clear_water_depth(opening_discharge: float, opening_width: Positive, d50: Positive) -> float:
    """Flow depth after scour, y2 = (0.025 Q^2 / (Dm^(2/3) W^2))^(3/7) (Laursen 1963; HEC-18 Eq. 6.4).

    Dm is 1.25 D50, with D50 at least 0.2 mm.

    >>> round(clear_water_depth(opening_discharge=10, opening_width=8, d50=0.005), 2)
    1.06
    """
    unit_discharge = opening_discharge / opening_width
    return power(0.025 * unit_discharge * unit_discharge / power(1.25 * max(d50, FINEST), 2 / 3), 3 / 7)


@equation
def discharge_below_deck(
    channel_discharge: float, channel_depth: float, low_chord_height: Positive, deck_thickness: Positive
) -> float:
    """The approach flow below the top of an overtopped deck, Q1 (hue/hu)^(8/7) (HEC-18 Eq. 6.15).

    Give it to `live_bed_depth`, with hue = `low_chord_height` + `deck_thickness` as the channel's depth.
    """
    return channel_discharge * power(min((low_chord_height + deck_thickness) / channel_depth, 1.0), 8 / 7)


@equation
def separation_thickness(channel_depth: float, low_chord_height: Positive, deck_thickness: Positive) -> float:
    """The dead water under a submerged deck, t = 0.5 hb (hb ht / hu^2)^0.2 (1 - hw/ht)^-0.1 (HEC-18 Eq. 6.16)."""
    submerged = channel_depth - low_chord_height
    if submerged <= 0.0:
        return 0.0
    blockage = power(low_chord_height * submerged / (channel_depth * channel_depth), 0.2)
    return 0.5 * low_chord_height * blockage * power(min(deck_thickness / submerged, 1.0), -0.1)


@equation
def pressure_scour(
    scoured_depth: float, channel_depth: float, low_chord_height: Positive, deck_thickness: Positive
) -> float:
    """ys = y2 + t - hb under a submerged deck (HEC-18 Eq. 6.14), and 0 while the water is below the low chord.

    `scoured_depth` is Laursen's y2 for the flow under the deck. This replaces contraction scour: never add the two.

    >>> round(pressure_scour(scoured_depth=10.5, channel_depth=10, low_chord_height=8, deck_thickness=3), 2)
    5.27
    """
    if channel_depth <= low_chord_height:
        return 0.0
    dead_water = separation_thickness(channel_depth, low_chord_height, deck_thickness)
    return max(scoured_depth + dead_water - low_chord_height, 0.0)


@equation
def dey_raikar(
    channel_depth: float,
    velocity: float,
    critical_velocity: Positive,
    channel_width: Positive,
    opening_width: Positive,
    d50: Positive,
) -> float:
    """Clear-water scour in a long contraction, ys/y1 = 0.368 F^0.55 (D50/y1)^-0.19 (W2/W1)^-1.26 (Dey and Raikar 2005).

    F = (V1 - Vc W2/W1) / sqrt((s - 1) g y1). Fitted near V1 = Vc, for W2/W1 of 0.4 to 0.7. The form is unconfirmed.
    """
    opening = opening_width / channel_width
    excess = velocity - critical_velocity * opening
    if excess <= 0.0 or channel_depth == 0.0:
        return 0.0
    number = excess / math.sqrt(SUBMERGED_DENSITY * G * channel_depth)
    return (
        0.368
        * channel_depth
        * power(number, 0.55)
        * power(d50 / channel_depth, -0.19)
        * power(opening, -1.26)
    )
