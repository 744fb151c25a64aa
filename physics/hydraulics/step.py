"""The standard step: the subcritical level at which a section's energy balances that of the one downstream."""

import math
from typing import NamedTuple

from ..compiled import kernel
from .geometry import ARITHMETIC, BY_PROFILE, CONVEYANCE, GEOMETRIC, Floats
from .section import TOLERANCE, Parts, Wet, critical_level, froude_squared, wet

# What can be wrong with a level, as bits.
CRITICAL, JUMP, ABOVE_ENDS, CHOKED = 1, 2, 4, 8
NEAR_CRITICAL = 0.8  # Froude number squared, past which the critical level is worked out
_BALANCED = 0.003  # m: HEC-RAS's own tolerance of 0.01 ft


class Step(NamedTuple):
    """The energy to be matched, and all that the losses on the way to it depend on."""

    energy: float
    below: Wet
    flow_below: float
    lengths: Parts
    contraction: float
    expansion: float
    friction: float  # the way of averaging


@kernel
def _surplus(water: Wet, flow: float, step: Step) -> float:
    """How much more energy `water` has than the step needs."""
    if water.conveyance <= 0.0:
        return -math.inf
    below, both, length = step.below, flow + step.flow_below, 0.0
    up, down = flow / water.conveyance, step.flow_below / below.conveyance  # roots of the friction slopes
    for part in range(3):
        length += step.lengths[part] * (up * water.conveyances[part] + down * below.conveyances[part]) / both
    if step.friction == CONVEYANCE:
        slope = (both / (water.conveyance + below.conveyance)) ** 2
    elif step.friction == GEOMETRIC:
        slope = up * down
    elif step.friction == ARITHMETIC or (step.friction == BY_PROFILE and up > down):
        slope = 0.5 * (up * up + down * down)
    else:
        slope = 2.0 * (up * down) ** 2 / (up * up + down * down)
    head = water.head * flow * flow
    gain = below.head * step.flow_below * step.flow_below - head
    eddies = step.contraction * gain if gain > 0.0 else -step.expansion * gain
    return water.level + head - step.energy - length * slope - eddies


@kernel
def _search(edges: Floats, flow: float, step: Step, level: float, floor: float) -> tuple[Wet, float]:
    """Secant steps from `level`, kept inside a bracket. A surplus is left where the bracket closes on a jump."""
    low, high, slope = floor, math.inf, 1.0
    water = wet(edges, level)
    surplus = _surplus(water, flow, step)
    for trial in range(80):
        if abs(surplus) < TOLERANCE:
            break
        low, high = (level, high) if surplus < 0.0 else (low, level)
        if high - low < 0.1 * TOLERANCE:
            water = wet(edges, low)  # the faster side of the jump
            return water, _surplus(water, flow, step)
        room = max(level - floor, 0.1)
        better = level - max(min(surplus / slope, 0.5 * room), -room)
        if high < math.inf and (not low < better < high or (trial > 6 and trial % 2 == 1)):
            better = 0.5 * (low + high)
        water, before = wet(edges, better), surplus
        surplus = _surplus(water, flow, step)
        slope = (surplus - before) / (better - level)
        slope, level = slope if 0.05 < slope < math.inf else 1.0, better
    return water, surplus


@kernel
def balance(edges: Floats, bed: float, flow: float, step: Step, guess: float) -> tuple[Wet, int]:
    """The balanced level, and its faults. With no subcritical balance it is the critical level."""
    guess = max(guess, bed + 0.01)
    water, surplus = _search(edges, flow, step, guess, bed)
    if abs(surplus) > _BALANCED or froude_squared(water, flow) > NEAR_CRITICAL:
        critical = wet(edges, critical_level(edges, flow))
        if water.level < critical.level or abs(surplus) > _BALANCED:
            if _surplus(critical, flow, step) > 0.0:
                return critical, CRITICAL
            water, surplus = _search(edges, flow, step, max(guess, critical.level + 0.01), critical.level)
    return water, JUMP if abs(surplus) > _BALANCED else 0
