"""Scour at an abutment. No measurement has checked these figures: they are design equations' alone."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ...physics.abutments import (
    LIVE_BED_SHARE,
    LONG_EMBANKMENT,
    SPILL_THROUGH,
    VERTICAL,
    froehlich_abutment,
    held_amplification,
    hire_abutment,
    nchrp_clear_water_depth,
    nchrp_live_bed_depth,
)
from ...sites.arrays import Arrays, is_blank, or_else
from ...sites.bridge_columns import COUNTERMEASURES
from ...sites.conditions import Flags, Floats
from ...sites.flows import Flow
from ...sites.foundations import Foundations
from .rules import Rules

SQUARE_TO_FLOW = 90.0
_DESIGNED = [at for at, name in enumerate(COUNTERMEASURES) if name.startswith("designed")]


@dataclass(frozen=True)
class AbutmentScour(Arrays):
    """Each method's figure, or NaN where it cannot be worked out."""

    scour: Floats  # what the methods that apply add to contraction scour
    nchrp: Floats  # holds contraction scour already
    live_bed: Floats  # 1 in NCHRP 24-20's condition A, and 0 in B
    contracted_depth: Floats  # its yc
    amplification: Floats
    hire: Floats
    froehlich: Floats
    held_hire: Floats  # where Froehlich applies: HIRE in the deepest flow to which it did. The hole stays.
    blocked_depth: Floats  # Froehlich's ya


def needs_local_scour(abutments: Foundations, rules: Rules) -> Flags:
    """Designed protection takes the place of local scour, and an agency may use contraction scour alone."""
    return (
        abutments.is_abutment
        & ~np.isin(abutments.countermeasure, _DESIGNED)
        & (rules.abutment_method != "contraction")
    )


def with_methods(flow: Flow, needed: Flags, rules: Rules) -> Flow:
    """With each row's method: the agency's, else NCHRP 24-20 given unit discharges, else `by_length`."""
    nchrp = (flow.approach_unit_discharge >= 0) & (flow.opening_unit_discharge >= 0)
    dry = flow.depth == 0  # only a larger flood wets it, and HIRE needs nothing but that flood's flow
    short = (flow.embankment_length <= LONG_EMBANKMENT * flow.depth) & ~dry
    sized = ~nchrp & (dry | (flow.embankment_length >= 0))
    chosen = {"nchrp": nchrp, "hire": sized & ~short, "froehlich": sized & short, "length": sized}
    if rules.abutment_method in chosen:
        chosen = {name: np.full(flow.size, name == rules.abutment_method) for name in chosen}
    return replace(flow, **{f"by_{name}": 1.0 * (needed & used) for name, used in chosen.items()})


def by_length(flow: Flow) -> Flow:
    """With HIRE or Froehlich chosen afresh, for a flow between or beyond the rows."""
    if is_blank(flow.by_length):
        return flow
    length, chosen = flow.embankment_length, flow.by_length > 0
    short = length <= LONG_EMBANKMENT * flow.depth
    # A long embankment keeps HIRE in a deeper flow, if nothing is known of the flow that it blocks.
    short &= (flow.by_hire == 0) | (flow.blocked_discharge * flow.blocked_area * length > 0)
    return replace(
        flow,
        by_hire=np.where(chosen, ~short, flow.by_hire),
        by_froehlich=np.where(chosen, short, flow.by_froehlich),
    )


def _nchrp(abutment: Foundations, flow: Flow) -> dict[str, Floats]:
    """Where the condition or the shape is unknown, the worse."""
    q1, q2 = flow.approach_unit_discharge, flow.opening_unit_discharge
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(q2 == 0, 0.0, q2 / q1)
    shapes = [or_else(abutment.abutment_shape, shape) for shape in (SPILL_THROUGH, VERTICAL)]
    factors = [
        or_else(flow.amplification, np.maximum(*(held_amplification(ratio, live, shape) for shape in shapes)))
        for live in (0.0, 1.0)
    ]
    depths = [
        nchrp_clear_water_depth(q2, abutment.d50),
        nchrp_live_bed_depth(
            or_else(flow.approach_depth, flow.depth), np.where(np.isinf(ratio), np.nan, ratio)
        ),
    ]
    spare = flow.embankment_length - LIVE_BED_SHARE * flow.floodplain_width
    live = np.where(
        np.isnan(spare),
        factors[1] * depths[1] > factors[0] * depths[0],
        spare >= -1e-5 * flow.floodplain_width,
    )
    live &= q1 > 0
    factor, depth = np.where(live, factors[1], factors[0]), np.where(live, depths[1], depths[0])
    scour = np.maximum(factor * depth - flow.depth, 0.0)
    return {"nchrp": scour, "live_bed": 1.0 * live, "contracted_depth": depth, "amplification": factor}


def abutment_scour(abutment: Foundations, flow: Flow, contraction: Floats) -> AbutmentScour:
    shape, angle = (
        or_else(abutment.abutment_shape, VERTICAL),
        or_else(abutment.embankment_angle, SQUARE_TO_FLOW),
    )
    length, area = flow.embankment_length, flow.blocked_area
    shallower = np.where((flow.by_length > 0) & (flow.by_froehlich > 0), length / LONG_EMBANKMENT, np.nan)
    known = {
        "hire": hire_abutment(flow.depth, flow.velocity, shape, angle),
        "held_hire": hire_abutment(shallower, flow.velocity, shape, angle),
    }
    added = [known["held_hire"], np.where(flow.by_hire > 0, known["hire"], 0.0)]
    if not is_blank(flow.opening_unit_discharge):
        known |= _nchrp(abutment, flow)
        added.append(np.where(flow.by_nchrp > 0, known["nchrp"] - contraction, 0.0))
    with np.errstate(divide="ignore", invalid="ignore"):
        depth = np.where(area * length == 0, 0.0, area / length)
        velocity = np.where(area == 0, 0 * flow.blocked_discharge, flow.blocked_discharge / area)
    if not is_blank(area):
        known["froehlich"] = froehlich_abutment(depth, velocity, length, shape, angle)
        added.append(np.where(flow.by_froehlich > 0, known["froehlich"], 0.0))
    scour = reduce(np.fmax, added, np.zeros(flow.size))
    return AbutmentScour.of(flow.size, scour=scour, blocked_depth=depth, **known)
