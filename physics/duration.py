"""How long a flow works on the bed, and how scour grows meanwhile. Times are in seconds."""

from .compiled import Positive, equation
from .elementary import exp, log, power

DAY = 86400.0
SHORTEST = 20 * 60.0
LONGEST = 21 * DAY
_PAPER_SCALE = 60 * 60.0  # the paper's 60 (y/V) is in minutes, with y/V in seconds


@equation
def baseline_duration(velocity: float, depth: float, critical_velocity: Positive) -> float:
    """60 (y/V)(V/Vc)^1.25 minutes, held within 20 minutes and 3 weeks (Khan and Ismael 2026).

    >>> round(baseline_duration(velocity=2, depth=4, critical_velocity=2) / 60)
    120
    """
    duration = _PAPER_SCALE * depth / critical_velocity * power(velocity / critical_velocity, 0.25)
    return min(max(duration, SHORTEST), LONGEST)


@equation
def stressed_duration(
    velocity: float, depth: float, critical_velocity: Positive, depth_ratio: float
) -> float:
    """60 (y/V)(V/Vc)^1.35 (y/y0)^0.55 minutes, without limits (Khan and Ismael 2026). A dry bed gets 20 minutes."""
    growth = power(velocity / critical_velocity, 0.35) * power(depth_ratio, 0.55)
    duration = _PAPER_SCALE * depth / critical_velocity * growth
    return SHORTEST if (velocity == 0.0) | (depth == 0.0) else duration


@equation
def melville_chiew_time(width: Positive, depth: float, velocity: float, critical_velocity: Positive) -> float:
    """Time to equilibrium scour (Melville and Chiew 1999), for 0.4 < V/Vc <= 1. It is 0 where nothing scours.

    te = 48.26 (b/V)(V/Vc - 0.4) days for y/b > 6, else 30.89 (b/V)(V/Vc - 0.4)(y/b)^0.25.

    >>> round(melville_chiew_time(width=2, depth=3, velocity=0.731, critical_velocity=0.86) / DAY, 1)
    42.1
    """
    excess = velocity / critical_velocity - 0.4
    days = 48.26 if depth > 6.0 * width else 30.89 * power(depth / width, 0.25)
    return DAY * days * width / velocity * excess if excess > 0.0 else 0.0


@equation
def melville_chiew_factor(
    width: Positive, depth: float, velocity: float, critical_velocity: Positive, duration: float
) -> float:
    """The share of equilibrium scour reached, Kt = exp(-0.03 |(Vc/V) ln(t/te)|^1.6) (Melville and Chiew 1999).

    It is 1 from te on, and outside the clear-water range that it was fitted to.

    >>> round(melville_chiew_factor(width=2, depth=3, velocity=0.731, critical_velocity=0.86, duration=7200), 3)
    0.484
    """
    equilibrium = melville_chiew_time(width, depth, velocity, critical_velocity)
    if duration >= equilibrium or velocity > critical_velocity:
        return 1.0
    return exp(-0.03 * power(critical_velocity / velocity * log(equilibrium / duration), 1.6))
