"""The lines for a pier on a footing or pile cap: HEC-18's sum of stem, cap and piles (section 7.5)."""

from math import isclose

from ...physics.complex_piers import cap_scour, complex_pier, pile_scour, seated_scour, stem_factor
from ...physics.hec18 import PLANE_BED, shape_factor
from ...physics.shapes import SQUARE
from .cases import Case
from .opening import deepest
from .working import Working


def pile_shape(case: Case) -> str:
    """K1 of the piles."""
    return "1.1" if case.cap.pile_nose == SQUARE else "1.0"


def _csu(work: Working, shape: str, width: str, depth: str, velocity: str) -> str:
    froude = f"{velocity} / √({work.constant(9.81)} × {depth})"
    return f"2 × {shape} × {PLANE_BED} × {width}^0.65 × {depth}^0.35 × ({froude})^0.43"


def _on_the_bed(work: Working, case: Case, exposed: str) -> str:
    """The equation of a footing that stands in the slow foot of the velocity profile."""
    work.given("bed roughness", "k_s", case.cap.roughness)
    velocity = f"V′ × ln(10.93 × {exposed} / k_s + 1) / ln(10.93 × y′ / k_s + 1)"
    return _csu(work, "K_f", "a_f", exposed, velocity)


def _cap(work: Working, case: Case, stem: float, height: float) -> float:
    cap = case.cap
    deepened, clearance = cap.depth + stem / 2, height + stem / 2
    exposed = min(clearance + cap.cap_thickness, deepened) - max(clearance, 0.0)
    sizes = cap.cap_width, cap.cap_length, cap.cap_thickness
    scour = cap_scour(cap.depth, cap.velocity, stem, *sizes, height, cap.roughness, cap.attack_angle)
    shape = shape_factor(cap.cap_width, cap.cap_length, cap.attack_angle, SQUARE, 0.0)
    work.given("footing's K_1 K_2", "K_f", shape, None)
    work.step("depth at the footing", "y′", "y + y_1s / 2", deepened)
    work.step("velocity at the footing", "V′", "V × y / y′", cap.velocity * cap.depth / deepened, "velocity")
    work.step("its underside above that bed", "h′", "h_0 + y_1s / 2", clearance)
    work.step("its height in the flow", "y_f", "max(min(h′ + T, y′) − max(h′, 0), 0)", max(exposed, 0.0))
    if scour == 0:
        work.given("footing's part", "y_2s", scour, note="it is not in the flow")
    elif clearance <= 0:
        work.step("footing's part, on the bed", "y_2s", _on_the_bed(work, case, "y_f"), scour)
    else:
        work.step("depth that counts", "y_r", "min(y′, 3.5 × a_f)", min(deepened, 3.5 * cap.cap_width))
        share = "exp(−2.705 + 0.51 × ln(y_f / y_r) − 2.783 × (h′ / y_r)^3 + 1.751 × exp(−h′ / y_r))"
        work.step(
            "pile cap's part, in the flow", "y_2s", _csu(work, "K_f", f"(a_f × {share})", "y′", "V′"), scour
        )
    return scour


def _piles(work: Working, case: Case, above: float, height: float) -> None:
    cap = case.cap
    deepened = cap.depth + above / 2
    reach = min(deepened, 3.5 * cap.group_width)
    work.step("depth at the piles", "y″", "y + (y_1s + y_2s) / 2", deepened)
    work.step("depth that counts", "y_g", "min(y″, 3.5 × a_pg)", reach)
    bared = min((height + above / 2) / reach, 1.0)
    work.step("share of it with bare piles", "r", "min((h_0 + (y_1s + y_2s) / 2) / y_g, 1)", bared, None)
    factor = "(3.08 × r − 5.23 × r^2 + 5.25 × r^3 − 2.1 × r^4)^(1/0.65)"
    equation = f"{factor} × {_csu(work, pile_shape(case), 'a_pg', 'y_g', 'V × y / y″')}"
    scour = pile_scour(cap.depth, cap.velocity, above, cap.group_width, height, cap.pile_nose)
    work.step("piles' part", "y_3s", equation, scour)


def _components(work: Working, case: Case, plain: str, height: float) -> list[str]:
    """The holes of which the deepest counts."""
    cap, whole = case.cap, case.pier.stem
    top = height + cap.cap_thickness
    work.given("footing's overhang", "f", cap.overhang)
    shield = "f / a" if cap.overhang <= 1.5 * cap.width else "1.5"
    cubic = (
        f"0.4075 − 0.0669 × {shield} − (0.4271 − 0.0778 × {shield}) × x + (0.1615 − 0.0455 × {shield}) × x^2"
        f" − (0.0269 − 0.012 × {shield}) × x^3"
    )
    factor = stem_factor(cap.width, top, cap.overhang)
    work.step("its top above that bed, in widths", "x", "(h_0 + T) / a", top / cap.width, None)
    work.step("stem's share", "K_h", f"min(max({cubic}, 0), 1)", factor, None)
    work.step("stem's part", "y_1s", f"K_h × {plain}", stem := factor * whole)
    above, parts = stem + _cap(work, case, stem, height), "y_1s + y_2s"
    if cap.group_width > 0 and height + stem / 2 > 0:
        _piles(work, case, above, height)
        parts += " + y_3s"
    sizes = cap.cap_width, cap.cap_length, cap.cap_thickness
    given = (
        whole,
        cap.width,
        cap.depth,
        cap.velocity,
        *sizes,
        height,
        cap.overhang,
        cap.roughness,
        cap.attack_angle,
    )
    summed = complex_pier(*given, cap.group_width, cap.pile_nose)
    work.step("sum, Eq. 7.22", "y_sum", f"max({parts}, −h_0 − T)" if isclose(summed, -top) else parts, summed)
    if cap.cap_height > 0 and cap.group_width > 0:
        return ["y_sum"]
    if not (seated := seated_scour(*given)) > 0:
        return ["y_sum", plain]
    note = "HEC-18's sum drops when the flow gets under the footing, but the hole dug until then does not refill."
    equation = f"y_1s + {_on_the_bed(work, case, 'min(T, y′)')}"
    work.step("just before it is undercut", "y_se", equation, seated, note=note)
    return ["y_sum", "y_se", plain]


def footing_lines(work: Working, case: Case, plain: str) -> None:
    """They end in y_s. `plain` is the symbol of the stem's scour with no footing, and Z_b is the bed's lowering."""
    cap, found, lowering = case.cap, case.pier, case.scour.lowering
    level = found.footing_lowering
    height, sunk = cap.cap_height + level, "Z_b"
    work.given("footing's width", "a_f", cap.cap_width)
    work.given("footing's thickness", "T", cap.cap_thickness)
    work.given("depth to its top", "d_f", case.own.footing_top_depth)
    if earlier := level < lowering - 1e-4:
        note = "The hole is deepest before the bed has sunk all the way, and does not refill."
        work.given("lowering when the hole is deepest", sunk := "Z_h", level, note=note)
    work.step("underside above the bed", "h_0", f"{sunk} − d_f − T", height)
    if found.stem <= -height - cap.cap_thickness:
        words, equation = "hole, which does not reach the footing", plain
    else:
        words, equation = "deepest hole with the footing", deepest(_components(work, case, plain, height))
    work.step(words, "y_h", equation, found.with_footing)
    equation = "y_h + Z_h − Z_b" if earlier else "y_h"
    if found.scour > level + found.with_footing - lowering + 1e-9:
        equation = f"max({equation}, {'y_d' if found.scour > 0 else 0})"
    work.step("local scour", "y_s", equation, found.scour)
