"""The lines that lead to HEC-18's local scour at a pier."""

from math import cos, isclose, isnan, radians, sin

from ...physics.complex_piers import pile_projection
from ...physics.hec18 import ALIGNED, TRIANGULAR
from ...physics.shapes import CIRCULAR, LONGEST_PIER, NOSES
from ...sites.conditions import DEBRIS
from ..decisions.rules import Rules
from .cases import Case
from .footings import footing_lines, pile_shape
from .opening import deepest
from .working import Working

_FLOW = "y^0.35 × Fr^0.43"


def _shape(work: Working, case: Case) -> None:
    own = case.own
    width, length, angle, nose = own.width, own.length, own.attack_angle, int(own.nose)
    work.given("width", "a", width)
    work.given("attack angle", "θ", angle, "angle")
    note = f"{NOSES[nose]} nose"
    if angle > ALIGNED and nose != CIRCULAR:
        held = own.k1 > 1.0005
        note += (
            f", held so that K_1 K_2 is no less than at {ALIGNED:g}°"
            if held
            else f", skewed past {ALIGNED:g}°"
        )
    work.given("nose factor", "K_1", own.k1, None, note)
    textbook = (cos(radians(angle)) + min(length / width, LONGEST_PIER) * sin(radians(angle))) ** 0.65
    if isclose(own.k2, 1.0):
        work.given("skew factor", "K_2", own.k2, None)
    elif isclose(own.k2, textbook, rel_tol=1e-4):
        work.given("length", "L", length)
        ratio = "L / a" if length <= LONGEST_PIER * width else f"{LONGEST_PIER:g}"
        work.step("skew factor, Eq. 7.4", "K_2", f"(cos(θ) + {ratio} × sin(θ))^0.65", own.k2, None)
    else:
        work.given("width shown to the flow", "a_n", width * own.k2 ** (1 / 0.65))
        note = "a_n is as given, or is held at its widest so that more skew never scours less."
        work.step("skew factor", "K_2", "(a_n / a)^0.65", own.k2, None, note)
    work.given("bed factor", "K_3", case.pier.k3, None)


def _optional_forms(work: Working, case: Case, rules: Rules) -> list[str]:
    """The symbols of those that the agency allows."""
    own, forms, allowed = case.own, case.forms, []
    gravity = work.constant(9.81)

    def form(name: str, words: str, symbol: str, equation: str) -> None:
        used = getattr(rules, name)
        work.step(f"{words}{'' if used else ' (not used)'}", symbol, equation, getattr(forms, name))
        allowed.extend([symbol] * used)

    if not isnan(forms.coarse_bed):
        work.given("median grain", "D_50", own.d50)
        work.given("coarse grain", "D_84", own.d84)
        mobility = f"V^2 / ({gravity} × 1.65 × D_50) / (1.97 × (D_84 / D_50)^1.5)"
        form(
            "coarse_bed",
            "coarse bed, Eq. 7.34",
            "y_cb",
            f"1.1 × K_1 × K_2 × a^0.62 × y^0.38 × tanh({mobility})",
        )
    if not isnan(forms.wide_pier):
        live = (case.flow.depth / own.width) ** 0.13 * case.scour.froude**0.25
        factor = "2.58 × (y / a)^0.34 × Fr^0.65"
        if isclose(forms.wide_pier, live * case.pier.plain):
            factor = "(y / a)^0.13 × Fr^0.25"
        form("wide_pier", "wide pier, Eq. 7.20–21", "y_w", f"{factor} × y_p")
    if not isnan(forms.cohesive):
        work.given("the soil's critical velocity", "V_e", own.critical_velocity, "velocity")
        excess = f"max(2.6 × V − V_e, 0) / √({gravity})"
        form("cohesive", "clay, Eq. 7.35", "y_cl", f"2.2 × K_1 × K_2 × a^0.65 × ({excess})^0.7")
    return allowed


def _debris(work: Working, case: Case) -> None:
    own, found = case.own, case.pier
    surveyed = own.debris_width >= 0 and case.flow.raft_share >= 0
    source = "surveyed" if surveyed else f"assumed for {DEBRIS[int(own.debris)]} debris"
    work.given("raft's width", "W", found.raft_width, note=source)
    work.given("raft's thickness", "H", found.raft_thickness)
    shape = 0.21 if surveyed and own.debris_shape == TRIANGULAR else 0.79
    shown = "a"
    if not isclose(own.k2, 1.0):
        work.step(
            "width shown to the flow", shown := "a_n", "a × K_2^(1/0.65)", own.width * own.k2 ** (1 / 0.65)
        )
    equation = f"{shown} + max(W − {shown}, 0) × min({shape} × H / y, 1)"
    work.step("width with debris, Eq. 7.32", "a_d", equation, found.debris_width)
    work.step("scour with debris", "y_d", f"2 × K_3 × a_d^0.65 × {_FLOW}", found.with_debris)


def _pile_group(work: Working, case: Case) -> None:
    own = case.own
    piles = own.pile_width, own.pile_spacing, own.piles_across, own.pile_rows
    work.given("pile width", "d", own.pile_width)
    work.given("pile spacing", "S", own.pile_spacing)
    layout = f"{own.piles_across:g} across, {own.pile_rows:g} along the flow"
    work.given("piles' projected width", "a_pr", pile_projection(*piles, own.attack_angle), note=layout)
    spacing = "S / d" if own.pile_spacing > own.pile_width else "1"
    equation = f"a_pr × (1 − 4/3 × (1 − d / a_pr) × (1 − ({spacing})^(−0.6)))"
    if own.attack_angle <= ALIGNED:
        rows = f"{0.9 + 0.1 * own.pile_rows:g} − {0.0714 * (own.pile_rows - 1):g}"
        equation += f" × max({rows} × (2.4 − 1.1 × {spacing} + 0.1 × ({spacing})^2), 1)"
    work.step("pile group as one pier", "a_pg", f"max({equation}, d)", case.cap.group_width)


def pier_lines(work: Working, case: Case, rules: Rules) -> None:
    """They end in y_s."""
    found = case.pier
    _shape(work, case)
    if not found.plain > 0:
        work.given("local scour", "y_s", found.scour, note="no flow at the pier")
        return
    forms = [name for name, depth in vars(case.forms).items() if not isnan(depth)]
    others = [depth for depth in (found.with_debris, found.of_bent, found.with_footing) if not isnan(depth)]
    equation = f"2 × K_1 × K_2 × K_3 × a^0.65 × {_FLOW}"
    if not forms and not others:
        work.step("local scour, Eq. 7.1", "y_s", equation, found.scour)
        return
    work.step("plain pier, Eq. 7.1", "y_p", equation, found.plain)
    parts = [deepest(["y_p", *_optional_forms(work, case, rules)], "min")]
    if not isnan(found.with_debris):
        _debris(work, case)
        parts.append("y_d")
    if case.cap.group_width > 0:
        _pile_group(work, case)
    if not isnan(found.of_bent):
        equation = f"2 × {pile_shape(case)} × K_3 × a_pg^0.65 × {_FLOW}"
        work.step("scour at the pile bent", "y_b", equation, found.of_bent)
        parts.append("y_b")
    if isnan(found.with_footing):
        work.step("local scour", "y_s", deepest(parts), found.scour)
        return
    if (stem := deepest(parts)) != "y_p":
        work.step("stem with no footing", "y_st", stem, found.stem)
    footing_lines(work, case, "y_p" if stem == "y_p" else "y_st")
