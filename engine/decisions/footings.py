"""Local scour at a pier on a footing or pile cap, as the bed sinks past it."""

from typing import NamedTuple

import numpy as np

from ...physics.compiled import kernel
from ...physics.complex_piers import complex_pier, pile_group_width, seated_scour
from ...physics.shapes import ROUND, SQUARE
from ...sites.arrays import or_else
from ...sites.conditions import Flags, Floats
from ...sites.flows import Flow
from ...sites.foundations import Foundations

_CAP = ("footing_width", "footing_thickness", "footing_top_depth")
_PILES = ("pile_width", "pile_spacing", "piles_across", "pile_rows")
_GRAVEL = 0.002  # m: from this d50, the bed's roughness is 3.5 d84 and not d84
_FILM = 1e-4  # m: in a shallower flow the velocity profile is 0 / 0
_GOLDEN, _CLOSE = 0.381966011250105, 1e-4  # a peak is placed within this many m
_MOST_LEVELS = 48
_NUDGE = 1e-6  # m

Row = tuple[float, ...]


class Cap(NamedTuple):
    """The arguments of `complex_pier`, but for the stem's scour."""

    width: Floats  # of the stem
    depth: Floats
    velocity: Floats
    cap_width: Floats
    cap_length: Floats
    cap_thickness: Floats
    cap_height: Floats  # of its underside, above today's bed
    overhang: Floats
    roughness: Floats
    attack_angle: Floats
    group_width: Floats  # 0 with no piles
    pile_nose: Floats


def _known(pier: Foundations, names: tuple[str, ...]) -> Flags:
    return np.array([~np.isnan(getattr(pier, name)) for name in names])


def has_footing(pier: Foundations) -> Flags:
    return _known(pier, _CAP).all(axis=0) & (pier.footing_width > 0)


def mentions_footing(pier: Foundations) -> Flags:
    others = _known(pier, (*_CAP[1:], "footing_length", "footing_top_elevation", "footing_overhang"))
    return others.any(axis=0) | (pier.footing_width > 0)


def lacks_footing(pier: Foundations) -> Flags:
    """Piers that mention a footing or piles, and give too little of the footing. Piles with no cap are a pile bent."""
    capped = mentions_footing(pier)
    whole = has_footing(pier) & ((pier.attack_angle == 0) | (pier.footing_length > 0))
    bent = ~capped & ((pier.pier_type == 1) | (pier.footing_width == 0))
    return (capped | _known(pier, _PILES).any(axis=0)) & ~whole & ~bent


def lacks_piles(pier: Foundations, lowering: Floats) -> Flags:
    """A cap that the bed's `lowering` leaves in the air can only stand on piles."""
    piles = _known(pier, _PILES)
    return (piles.any(axis=0) | (lowering > pier.footing_top_depth + pier.footing_thickness)) & ~piles.all(
        axis=0
    )


def pile_group(pier: Foundations) -> tuple[Floats, Floats]:
    """The width of the solid pier that scours as the piles do, or 0 with none; and their shape as a nose."""
    width = pier.pile_width
    if (width > 0).any():
        width = pile_group_width(*(getattr(pier, name) for name in _PILES), pier.attack_angle)
    return np.nan_to_num(width), np.where(pier.pile_shape == 1, float(ROUND), float(SQUARE))


def cap_of(pier: Foundations, flow: Flow) -> Cap:
    longer = np.maximum(pier.length + pier.footing_width - pier.width, pier.footing_width)
    return Cap(
        pier.width,
        np.maximum(flow.depth, _FILM),
        flow.velocity,
        pier.footing_width,
        or_else(pier.footing_length, longer),
        pier.footing_thickness,
        -pier.footing_top_depth - pier.footing_thickness,
        np.nan_to_num(pier.footing_overhang),
        or_else(pier.d84, pier.d50 * pier.sigma_g) * np.where(pier.d50 < _GRAVEL, 1.0, 3.5),
        pier.attack_angle,
        *pile_group(pier),
    )


@kernel(forceinline=True)
def _local(above: Row, height: float, rest: Row, piles: Row, lowered: float) -> float:
    """A footing can shield the bed, and gets no credit for it. Only a cap on piles above today's bed does."""
    pier = (*above, height + lowered, *rest)
    summed = complex_pier(*(pier + piles))
    return summed if height > 0.0 and piles[0] > 0.0 else max(summed, seated_scour(*pier), above[0])


@kernel
def _deepest(c: Cap, stem: Floats, lowering: Floats, weight: float, level: Floats, local: Floats) -> None:
    """The lowering, up to `lowering`, at which `weight` times it plus local scour is greatest; and that scour.

    The sum has few peaks, each about a stem's width across. So it is sampled, and every peak is then refined.
    """
    for i in range(len(stem)):
        height, level[i], local[i] = c.cap_height[i], lowering[i], stem[i]
        if stem[i] + lowering[i] <= -height - c.cap_thickness[i]:  # the cap stays buried
            continue
        above = (
            stem[i],
            c.width[i],
            c.depth[i],
            c.velocity[i],
            c.cap_width[i],
            c.cap_length[i],
            c.cap_thickness[i],
        )
        rest, piles = (c.overhang[i], c.roughness[i], c.attack_angle[i]), (c.group_width[i], c.pile_nose[i])
        steps = min(int(4 * lowering[i] / c.width[i]) + 2, _MOST_LEVELS) if lowering[i] > 4 * _NUDGE else 0
        best = before = now = -np.inf
        x_before = x_now = 0.0
        # A point just inside each end shows whether a peak hides in the first or the last step.
        for step in range(steps + 3 if steps else 1):
            x = lowering[i] * min(max(step - 1, 0), steps) / max(steps, 1)
            x += _NUDGE * (step == 1) - _NUDGE * (step == steps + 1) if steps else lowering[i]
            value = weight * x + _local(above, height, rest, piles, x)
            low, middle, high, peak = x_before, x_now, x, now
            peaks = step > 1 and now > before and now >= value
            while peaks and high - low > _CLOSE:
                wide = high - middle > middle - low
                trial = middle + _GOLDEN * ((high if wide else low) - middle)
                tried = weight * trial + _local(above, height, rest, piles, trial)
                if tried > peak:
                    low, high = (middle, high) if wide else (low, middle)
                    middle, peak = trial, tried
                else:
                    low, high = (low, trial) if wide else (trial, high)
            if peak > best:
                best, level[i] = peak, middle
            if value >= best:
                best, level[i] = value, x
            x_before, before, x_now, now = x_now, now, x, value
        local[i] = best - weight * level[i]


def deepest_hole(cap: Cap, stem: Floats, lowering: Floats, *, with_bed: bool = True) -> tuple[Floats, Floats]:
    """The bed's lowering when the hole was deepest, and the local scour then. `stem` is that of the stem alone.

    HEC-18's sum can fall faster than the bed sinks, and a hole does not refill. Without `with_bed`, the hole is
    measured from the bed around it, not from today's.
    """
    level, local = np.empty((2, len(stem)))
    columns = Cap(*(np.require(values, np.float64, ["C", "W"]) for values in cap))
    _deepest(columns, stem, lowering, float(with_bed), level, local)
    return level, local
