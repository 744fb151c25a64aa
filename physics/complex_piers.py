"""A stem on a footing or pile cap, by HEC-18's sum of components (section 7.5). Lengths in m, velocities in m/s.

`cap_height` is the height of the cap's underside above the bed after degradation and contraction scour. It is
negative for a buried cap. A footing is a cap with no piles.
"""

import math
from typing import Annotated

from .compiled import Domain, Positive, Signed, equation
from .elementary import cosine, exp, log, polynomial, power, sine
from .hec18 import ALIGNED, hec18, shape_factor
from .shapes import ROUND, SQUARE, Nose, fold_angle

_MOST_PILES = 1000
Count = Annotated[float, Domain(1, _MOST_PILES)]

_DEEPEST = 3.5  # widths; deeper flow adds no scour at a cap or pile group
_NO_SHARE = 1e-100  # of a cap's width, far above the bed: the depth over a smaller one would overflow
_LONGEST_OVERHANG = 1.5  # stem widths; further out the fitted curves turn over


@equation
def stem_factor(width: Positive, cap_top: Signed, overhang: float) -> float:
    """Kh: the share of a full-depth pier's scour left to a stem that starts `cap_top` above the bed."""
    shield = min(overhang / width, _LONGEST_OVERHANG)
    cubic = (
        0.4075 - 0.0669 * shield,
        0.0778 * shield - 0.4271,
        0.1615 - 0.0455 * shield,
        0.012 * shield - 0.0269,
    )
    return min(max(polynomial(cap_top / width, cubic), 0.0), 1.0)


@equation
def cap_scour(
    depth: float,
    velocity: float,
    stem_scour: float,
    cap_width: Positive,
    cap_length: float,
    cap_thickness: Positive,
    cap_height: Signed,
    roughness: Positive,
    attack_angle: Signed = 0.0,
) -> float:
    """The component of a square-nosed cap. `roughness` is D84 for sand and 3.5 D84 for gravel."""
    deepened, clearance = depth + stem_scour / 2, cap_height + stem_scour / 2
    exposed = min(clearance + cap_thickness, deepened) - max(clearance, 0.0)
    if exposed <= 0.0 or depth == 0.0:
        return 0.0
    slowed = velocity * depth / deepened
    shape = shape_factor(cap_width, cap_length, attack_angle, SQUARE, 0.0)
    if clearance <= 0.0:  # on the bed, in the slow foot of the velocity profile
        share = log(10.93 * exposed / roughness + 1.0) / log(10.93 * deepened / roughness + 1.0)
        return shape * hec18(cap_width, exposed, slowed * share, nose=ROUND)
    reach = min(deepened, _DEEPEST * cap_width)
    gap = clearance / reach
    share = exp(-2.705 + 0.51 * log(exposed / reach) - 2.783 * gap * gap * gap + 1.751 * exp(-gap))
    return shape * hec18(cap_width * share, deepened, slowed, nose=ROUND) if share > _NO_SHARE else 0.0


@equation
def pile_projection(
    pile_width: Positive,
    pile_spacing: Positive,
    piles_across: Count,
    pile_rows: Count,
    attack_angle: Signed,
) -> float:
    """The width that the first two rows and one side of a pile group show to the flow, overlaps counted once."""
    angle = fold_angle(attack_angle)
    across, along = pile_spacing * cosine(angle), pile_spacing * sine(angle)
    total, previous, first, second, side = 0.0, -math.inf, 0, 0, 2
    for _ in range(3 * _MOST_PILES):  # take the piles in their order across the flow
        in_first = first * across if first < piles_across else math.inf
        in_second = second * across + along if second < piles_across and pile_rows > 1 else math.inf
        on_side = (piles_across - 1) * across + side * along if side < pile_rows else math.inf
        place = min(in_first, in_second, on_side)
        if not place < math.inf:
            break
        total += min(place - previous, pile_width)
        previous = place
        first, second, side = (
            first + (in_first == place),
            second + (in_second == place),
            side + (on_side == place),
        )
    return total


@equation
def pile_group_width(
    pile_width: Positive,
    pile_spacing: Positive,
    piles_across: Count,
    pile_rows: Count,
    attack_angle: Signed = 0.0,
) -> float:
    """The width of the solid pier that scours as the group does: its projection times Ksp and Km.

    >>> round(pile_group_width(pile_width=5.5, pile_spacing=13.75, piles_across=4, pile_rows=3), 1)
    14.7
    """
    projection = pile_projection(pile_width, pile_spacing, piles_across, pile_rows, attack_angle)
    spacing = max(pile_spacing / pile_width, 1.0)
    ksp = 1.0 - 4 / 3 * (1.0 - pile_width / projection) * (1.0 - power(spacing, -0.6))
    km = 0.9 + 0.1 * pile_rows - 0.0714 * (pile_rows - 1) * (2.4 - 1.1 * spacing + 0.1 * spacing * spacing)
    km = 1.0 if fold_angle(attack_angle) > ALIGNED else max(km, 1.0)
    return max(projection * ksp * km, pile_width)  # at wide spacings the fits fall below a single pile


@equation
def pile_scour(
    depth: float,
    velocity: float,
    scour_above: float,
    group_width: Positive,
    cap_height: Signed,
    pile_nose: Nose = SQUARE,
) -> float:
    """The component of the piles. `scour_above` is the stem's component plus the cap's."""
    deepened, clearance = depth + scour_above / 2, cap_height + scour_above / 2
    if clearance <= 0.0 or depth == 0.0:
        return 0.0
    reach = min(deepened, _DEEPEST * group_width)
    height_factor = power(polynomial(min(clearance / reach, 1.0), (0.0, 3.08, -5.23, 5.25, -2.1)), 1 / 0.65)
    return height_factor * hec18(group_width, reach, velocity * depth / deepened, nose=pile_nose)


@equation
def complex_pier(
    simple_scour: float,
    width: Positive,
    depth: float,
    velocity: float,
    cap_width: Positive,
    cap_length: float,
    cap_thickness: Positive,
    cap_height: Signed,
    overhang: float,
    roughness: Positive,
    attack_angle: Signed = 0.0,
    group_width: float = 0.0,
    pile_nose: Nose = SQUARE,
) -> float:
    """Local scour of stem, cap and piles together, from `simple_scour`: that of the stem as a full-depth pier.

    `group_width` is `pile_group_width`, or 0 with no piles. A cap that the stem's hole does not reach changes
    nothing, and one that it does reach never holds the hole above its own top.
    """
    cap_top = cap_height + cap_thickness
    if simple_scour <= -cap_top:
        return simple_scour
    stem = stem_factor(width, cap_top, overhang) * simple_scour
    scour = stem + cap_scour(
        depth, velocity, stem, cap_width, cap_length, cap_thickness, cap_height, roughness, attack_angle
    )
    if group_width > 0.0 and cap_height + stem / 2 > 0.0:
        scour += pile_scour(depth, velocity, scour, group_width, cap_height, pile_nose)
    return -cap_top if scour < -cap_top else scour


@equation
def seated_scour(
    simple_scour: float,
    width: Positive,
    depth: float,
    velocity: float,
    cap_width: Positive,
    cap_length: float,
    cap_thickness: Positive,
    cap_height: Signed,
    overhang: float,
    roughness: Positive,
    attack_angle: Signed = 0.0,
) -> float:
    """Stem and cap just before the flow passes under the cap, or 0 if it has not yet done so.

    HEC-18's sum drops at that moment, but the hole dug until then does not refill.
    """
    stem = stem_factor(width, cap_height + cap_thickness, overhang) * simple_scour
    if cap_height + stem / 2 <= 0.0:
        return 0.0
    return stem + cap_scour(
        depth, velocity, stem, cap_width, cap_length, cap_thickness, -stem / 2, roughness, attack_angle
    )
