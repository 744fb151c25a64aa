"""What a footing or pile cap adds to local scour, once it is exposed."""

import numpy as np

from ...physics.complex_piers import cap_scour, complex_pier, pile_group_width, stem_factor
from ...physics.shapes import ROUND, SQUARE
from ...sites.conditions import Conditions, Flags, Floats
from ...sites.grouping import Groups
from ...sites.risk_columns import Given
from ..equations import hec18_scour

_CAP = ("footing_width", "footing_thickness", "footing_top_depth")
_PILES = ("pile_width", "pile_spacing", "piles_across", "pile_rows")
_GRAVEL = 0.002  # m: from this d50, the bed's roughness is 3.5 d84 and not d84
_FILM = 1e-4  # m: a trigger search can go shallower, until the velocity profile is 0 / 0


def _known(given: Given, names: tuple[str, ...]) -> Flags:
    return ~np.isnan([given[name] for name in names])


def _clearance(given: Given) -> Floats:
    """The height of the cap's underside above today's bed."""
    return -given["footing_top_depth"] - given["footing_thickness"]


def half_described(given: Given, base: Conditions, lowering: Floats) -> Flags:
    """The records that speak of a footing or piles, and say too little to work out their scour.

    A cap that the bed's `lowering` leaves in the air can only stand on piles.
    """
    cap, piles = _known(given, _CAP), _known(given, _PILES)
    on_piles = piles.any(axis=0) | (_clearance(given) + lowering > 0)
    spoken = on_piles | _known(given, (*_CAP, "footing_length", "footing_top_elevation")).any(axis=0)
    whole = cap.all(axis=0) & ((base.attack_angle == 0) | (given["footing_length"] > 0))
    return (spoken & ~whole) | (on_piles & ~piles.all(axis=0))


def with_footing(
    given: Given, rows: Groups, flow: Conditions, lowering: Floats, simple: Floats
) -> tuple[Floats, Floats]:
    """The factor on the model's scour, and HEC-18's scour, where `simple` is HEC-18's for the stem alone.

    A footing can shield the bed, and is given no credit for it. Only a cap that stands on piles above the bed
    may take HEC-18's figure below the stem's, and nothing lowers the model's.
    """
    factor, scour = np.ones(len(rows)), simple.copy()
    if not all(name in given for name in _CAP):
        return factor, scour
    at = np.flatnonzero(_known(given, _CAP)[:, rows].all(axis=0) & (simple > 0) & (flow.depth > _FILM))
    rows, flow, simple = rows[at], flow.take(at), simple[at]
    width, clearance = given["footing_width"][rows], _clearance(given)[rows]
    length = given["footing_length"][rows]
    d84 = np.where(np.isnan(given["d84"][rows]), flow.d50 * flow.sigma_g, given["d84"][rows])
    group = np.nan_to_num(pile_group_width(*(given[name][rows] for name in _PILES), flow.attack_angle))
    cap = {
        "cap_width": width,
        "cap_length": np.where(np.isnan(length), np.maximum(flow.length + width - flow.width, width), length),
        "cap_thickness": given["footing_thickness"][rows],
        "roughness": d84 * np.where(flow.d50 < _GRAVEL, 1.0, 3.5),
        "attack_angle": flow.attack_angle,
    }
    height, overhang = clearance + lowering[at], np.nan_to_num(given["footing_overhang"][rows])
    raised = (clearance > 0) & (group > 0)

    def whole(stem_alone: Floats) -> Floats:
        summed = complex_pier(
            stem_alone,
            flow.width,
            flow.depth,
            flow.velocity,
            cap_height=height,
            overhang=overhang,
            group_width=group,
            pile_nose=np.where(given["round_piles"][rows] == 1, ROUND, SQUARE),
            **cap,
        )
        # HEC-18's sum drops once flow passes under the cap, but the hole dug until then does not refill.
        stem = stem_factor(flow.width, height + cap["cap_thickness"], overhang) * stem_alone
        seated = stem + cap_scour(flow.depth, flow.velocity, stem, cap_height=-stem / 2, **cap)
        return np.where(~raised & (height + stem / 2 > 0), np.maximum(summed, seated), summed)

    total = whole(simple)
    scour[at] = np.where(raised, total, np.maximum(total, simple))
    # The model makes less of a square nose than HEC-18 does: its ratio would make the blunter pier the safer.
    rounded = hec18_scour(flow._replace(nose=np.where(flow.nose == SQUARE, ROUND, flow.nose)))
    factor[at] = np.maximum(np.maximum(total / simple, whole(rounded) / rounded), 1.0)
    return factor, scour
