"""What a footing or pile cap adds to local scour, once it is exposed."""

import numpy as np

from ...physics.complex_piers import complex_pier, pile_group_width
from ...physics.shapes import ROUND, SQUARE
from ...sites.conditions import Conditions, Floats
from ...sites.grouping import Groups
from ...sites.risk_columns import Given
from .status import Flags

_CAP = ("footing_width", "footing_thickness", "footing_top_depth")
_PILES = ("pile_width", "pile_spacing", "piles_across", "pile_rows")
_GRAVEL = 0.002  # m: from this d50, the bed's roughness is 3.5 d84 and not d84


def _known(given: Given, names: tuple[str, ...]) -> Flags:
    return ~np.isnan([given[name] for name in names])


def _clearance(given: Given) -> Floats:
    """The height of the cap's underside above today's bed."""
    return -given["footing_top_depth"] - given["footing_thickness"]


def half_described(given: Given) -> Flags:
    """The records that speak of a footing or piles, and say too little to work out their scour."""
    cap, piles = _known(given, _CAP), _known(given, _PILES)
    on_piles = piles.any(axis=0) | (_clearance(given) > 0)
    return ((cap.any(axis=0) | on_piles) & ~cap.all(axis=0)) | (on_piles & ~piles.all(axis=0))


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
    at = np.flatnonzero(_known(given, _CAP)[:, rows].all(axis=0) & (simple > 0))
    rows, flow, simple = rows[at], flow.take(at), simple[at]
    width, clearance = given["footing_width"][rows], _clearance(given)[rows]
    length = given["footing_length"][rows]
    d84 = np.where(np.isnan(given["d84"][rows]), flow.d50 * flow.sigma_g, given["d84"][rows])
    group = np.nan_to_num(pile_group_width(*(given[name][rows] for name in _PILES), flow.attack_angle))
    whole = complex_pier(
        simple,
        flow.width,
        flow.depth,
        flow.velocity,
        cap_width=width,
        cap_length=np.where(np.isnan(length), np.maximum(flow.length + width - flow.width, width), length),
        cap_thickness=given["footing_thickness"][rows],
        cap_height=clearance + lowering[at],
        overhang=np.nan_to_num(given["footing_overhang"][rows]),
        roughness=d84 * np.where(flow.d50 < _GRAVEL, 1.0, 3.5),
        attack_angle=flow.attack_angle,
        group_width=group,
        pile_nose=np.where(given["round_piles"][rows] == 1, ROUND, SQUARE),
    )
    factor[at] = np.maximum(whole / simple, 1.0)
    scour[at] = np.where((clearance > 0) & (group > 0), whole, factor[at] * simple)
    return factor, scour
