"""Local scour at a pier by HEC-18, with its debris raft, its piles and its footing."""

from dataclasses import dataclass, replace

import numpy as np

from ...physics.elementary import power
from ...physics.hec18 import (
    ALIGNED,
    PLANE_BED,
    RECTANGULAR,
    bed_form_factor,
    debris_width,
    hec18,
    hec18_coarse_bed,
    hec18_cohesive,
    plain_scour,
    shape_factor,
    wide_pier_factor,
)
from ...physics.shapes import LONGEST_PIER, ROUND, SQUARE, capped_width
from ...sites.arrays import Arrays, blank, is_blank, or_else
from ...sites.conditions import BEDS, Floats
from ...sites.flows import Flow
from ...sites.foundations import Foundations
from .footings import cap_of, deepest_hole, has_footing, mentions_footing, pile_group
from .rules import Rules

_COHESIVE = BEDS.index("cohesive")


@dataclass(frozen=True)
class PierScour(Arrays):
    """`scour` is the result. A step that does not apply is NaN."""

    scour: Floats
    model_factor: Floats  # by which an exposed footing deepens the model's scour
    k3: Floats
    plain: Floats  # Eq. 7.1
    raft_width: Floats
    raft_thickness: Floats
    debris_width: Floats  # Eq. 7.32
    with_debris: Floats
    bent_width: Floats  # of piles with no cap, as one solid pier
    of_bent: Floats
    stem: Floats  # the deepest of the above, after any form that the agency allows
    footing_lowering: Floats  # how far the bed had sunk when the hole at the footing was deepest
    with_footing: Floats  # below that bed


def with_shape_factors(piers: Foundations) -> Foundations:
    """With `k1` and `k2`, held so that more skew never scours less.

    A projection shrinks again as the flow turns square to the pier, and a square nose's K1 drops at 5 degrees.
    """
    width, length, angle, nose = piers.width, piers.length, piers.attack_angle, piers.nose
    widest = np.minimum(angle, np.degrees(np.arctan2(np.minimum(length, LONGEST_PIER * width), width)))
    k2 = (capped_width(width, length, widest, nose, piers.width_normal) / width) ** 0.65
    plain = shape_factor(width, length, angle, nose, piers.width_normal)
    aligned = shape_factor(width, length, ALIGNED, np.where(nose == SQUARE, SQUARE, np.nan), 0.0)
    both = np.where(angle > ALIGNED, np.fmax(np.maximum(plain, k2), aligned), plain)
    return replace(piers, k1=both / k2, k2=k2)


def optional_forms(pier: Foundations, flow: Flow, plain: Floats) -> dict[str, Floats]:
    """HEC-18's forms for a coarse bed, a wide pier and clay. NaN where one does not apply."""
    shape, wide = pier.k1 * pier.k2, wide_pier_factor(pier.width, flow.depth, flow.velocity, pier.d50)
    coarse = clay = blank(flow.size)
    if not is_blank(pier.d84):
        coarse = hec18_coarse_bed(pier.width, flow.depth, flow.velocity, pier.d50, pier.d84, nose=ROUND)
    if not is_blank(pier.critical_velocity):
        clay = hec18_cohesive(pier.width, flow.velocity, pier.critical_velocity, nose=ROUND)
    forms = {
        "coarse_bed": shape * coarse,
        "wide_pier": np.where(wide != 1, wide * plain, np.nan),
        "cohesive": np.where(pier.bed == _COHESIVE, shape * clay, np.nan),
    }
    return {name: np.where(flow.wet, values, np.nan) for name, values in forms.items()}


def _raft(pier: Foundations, flow: Flow, rules: Rules) -> tuple[Floats, Floats, Floats]:
    """Its width, its thickness over the flow's depth, and its shape: as surveyed, else as stated for its class."""
    surveyed, size = (pier.debris_width >= 0) & (flow.raft_share >= 0), np.nan_to_num(pier.debris).astype(int)
    return (
        np.where(surveyed, pier.debris_width, np.take(rules.raft_widths, size)),
        np.where(surveyed, flow.raft_share, np.take(rules.raft_shares, size)),
        np.where(surveyed, or_else(pier.debris_shape, RECTANGULAR), RECTANGULAR),
    )


def pier_scour(pier: Foundations, flow: Flow, lowering: Floats, rules: Rules) -> PierScour:
    """`lowering` is how far the whole bed has sunk, which exposes a footing."""
    k3 = bed_form_factor(np.nan_to_num(pier.dune_height)) if (pier.dune_height > 0).any() else PLANE_BED
    rounded = k3 * pier.k2 * plain_scour(pier.width, flow.depth, flow.velocity)
    stem = plain = rounded * pier.k1
    known = {"k3": np.broadcast_to(k3, flow.size), "plain": plain}
    if rules.lowers_hec18:
        allowed = [form for name, form in optional_forms(pier, flow, plain).items() if getattr(rules, name)]
        stem = np.fmin.reduce([plain, *allowed])
    least = np.zeros(flow.size)
    if (pier.debris > 0).any() or not is_blank(pier.debris_width):
        raft, share, shape = _raft(pier, flow, rules)
        shown = pier.width * power(pier.k2, 1 / 0.65)  # the raft hides the nose, and K2 is in this width
        width = np.where((raft > 0) & (share > 0), debris_width(shown, 1.0, raft, share, shape), np.nan)
        known |= {"raft_width": raft, "raft_thickness": share * flow.depth, "debris_width": width}
        known["with_debris"] = k3 * plain_scour(width, flow.depth, flow.velocity)
        stem, least = np.fmax(stem, known["with_debris"]), np.where(width > shown, known["with_debris"], 0.0)
    if not is_blank(pier.pile_width):
        width, nose = pile_group(pier)
        known["bent_width"] = width = np.where((width > 0) & ~mentions_footing(pier), width, np.nan)
        known["of_bent"] = hec18(width, flow.depth, flow.velocity, nose=nose, k3=k3)
        stem = np.fmax(stem, known["of_bent"])

    scour, factor = stem, np.ones(flow.size)
    if not is_blank(pier.footing_width) and len(at := np.flatnonzero(has_footing(pier) & (plain > 0))):
        cap, scour = cap_of(pier.take(at), flow.take(at)), stem.copy()
        level, local = known["footing_lowering"], known["with_footing"] = np.full((2, flow.size), np.nan)
        level[at], local[at] = deepest_hole(cap, stem[at], lowering[at])
        scour[at] = np.maximum(level[at] + local[at] - lowering[at], least[at])
        # The model has its own allowance for debris, dunes and the nose.
        bare = (rounded * PLANE_BED / k3)[at]
        factor[at] = np.maximum(deepest_hole(cap, bare, lowering[at], with_bed=False)[1] / bare, 1.0)
    return PierScour.of(flow.size, scour=scour, model_factor=factor, stem=stem, **known)
