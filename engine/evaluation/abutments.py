"""The lines that lead to an abutment's scour, by each design equation that can be worked out."""

from math import isclose, isnan

from ...physics.abutments import (
    ABUTMENT_SHAPES,
    LONG_EMBANKMENT,
    SPILL_THROUGH,
    VERTICAL,
    amplification_factor,
    angle_coefficient,
    shape_coefficient,
)
from ..decisions.abutments import SQUARE_TO_FLOW
from .cases import Case
from .opening import deepest, grain
from .working import Working

_KU = 11.17 * 0.3048**0.5


def _unless(used: float) -> str:
    return "" if used > 0 else " (not used)"


def _alpha(case: Case) -> str:
    """Where the amplification factor comes from."""
    flow, found, shape = case.flow, case.abutment, case.own.abutment_shape
    if not isnan(flow.amplification):
        return "from the inventory"
    ratio = flow.opening_unit_discharge / max(flow.approach_unit_discharge, 1e-9)
    shapes = (SPILL_THROUGH, VERTICAL) if isnan(shape) else (shape,)
    charted = max(amplification_factor(ratio, found.live_bed, each) for each in shapes)
    if isclose(charted, found.amplification):
        return "read from Figs. 8.9–8.12 at q_2 / q_1"
    return "held above Figs. 8.9–8.10, so that a larger q_2 never scours less"


def _nchrp(work: Working, case: Case) -> None:
    flow, found = case.flow, case.abutment
    work.given("unit discharge upstream", "q_1", flow.approach_unit_discharge, "unit_discharge")
    work.given("unit discharge in the opening", "q_2", flow.opening_unit_discharge, "unit_discharge")
    if isnan(flow.embankment_length + flow.floodplain_width):
        why = "The embankment's share of the floodplain is not known, so the worse condition is taken."
    else:
        work.given("embankment length", "L", flow.embankment_length)
        work.given("floodplain width", "B_f", flow.floodplain_width)
        why = "L is at least 0.75 B_f." if found.live_bed else ""
    if found.live_bed:
        work.given("depth upstream", "y_u", flow.depth if isnan(flow.approach_depth) else flow.approach_depth)
        words, equation = "condition A, Eq. 8.5", "y_u × (q_2 / q_1)^(6/7)"
    else:
        grain(work, case)
        words, equation = "condition B, Eq. 8.6", f"(q_2 / ({work.constant(_KU, 0.5)} × D_m^(1/3)))^(6/7)"
    work.step(words, "y_c", equation, found.contracted_depth, note=why)
    work.given("amplification", "α", found.amplification, None, _alpha(case))
    work.step(f"NCHRP 24-20{_unless(flow.by_nchrp)}", "y_N", "max(α × y_c − y, 0)", found.nchrp)


def _factors(work: Working, case: Case) -> None:
    shape, angle = case.own.abutment_shape, case.own.embankment_angle
    note = "vertical, as no shape is given" if isnan(shape) else ABUTMENT_SHAPES[int(shape)]
    work.given("shape factor", "K_1", shape_coefficient(VERTICAL if isnan(shape) else shape), None, note)
    angle = SQUARE_TO_FLOW if isnan(angle) else angle
    work.given("angle factor", "K_2", angle_coefficient(angle), None, f"({angle:g} / 90)^0.13")


def _froehlich(work: Working, case: Case) -> None:
    flow, found = case.flow, case.abutment
    work.given("embankment length", "L", flow.embankment_length)
    work.given("blocked flow", "Q_e", flow.blocked_discharge, "discharge")

    work.given("its mean depth", "y_a", found.blocked_depth, note="its area over L")
    froude = f"Q_e / (L × y_a) / √({work.constant(9.81)} × y_a)"
    equation = f"y_a × (2.27 × K_1 × K_2 × (L / y_a)^0.43 × ({froude})^0.61 + 1)"
    work.step(f"Froehlich, Eq. 8.1{_unless(flow.by_froehlich)}", "y_F", equation, found.froehlich)


def abutment_lines(work: Working, case: Case) -> None:
    """They end in y_s, which is what the abutment adds to contraction scour."""
    flow, found, parts, note = case.flow, case.abutment, [], ""
    if not isnan(found.nchrp):
        _nchrp(work, case)
        if flow.by_nchrp > 0:
            parts.append("y_N − Z_c")
            note = "NCHRP 24-20's figure already holds contraction scour." * (case.opening.scour > 0)
    if found.hire > 0:
        _factors(work, case)
        equation = "4 × y × Fr^0.33 × K_1 / 0.55 × K_2"
        work.step(f"HIRE, Eq. 8.2{_unless(flow.by_hire)}", "y_H", equation, found.hire)
        parts += ["y_H"] * (flow.by_hire > 0)
    if found.froehlich > 0:
        _factors(work, case)
        _froehlich(work, case)
        parts += ["y_F"] * (flow.by_froehlich > 0)
    if found.held_hire > 0 and isclose(found.held_hire, found.scour):
        _factors(work, case)
        work.given("embankment length", "L", flow.embankment_length)
        depth = f"L / {LONG_EMBANKMENT:g}"
        equation = f"4 × {depth} × (V / √({work.constant(9.81)} × {depth}))^0.33 × K_1 / 0.55 × K_2"
        why = f"HIRE applied until the flow was {depth} deep, and its hole does not refill."
        work.step("HIRE in a shallower flow", "y_Hs", equation, found.held_hire, note=why)
        parts.append("y_Hs")
    if parts:
        work.step("local scour", "y_s", deepest(parts + ["0"] * (found.scour == 0)), found.scour, note=note)
    elif flow.by_nchrp + flow.by_hire + flow.by_froehlich > 0 and not flow.depth * flow.velocity > 0:
        work.given("local scour", "y_s", found.scour, note="no flow at the toe")
    else:
        work.given("local scour", "y_s", found.scour, note="NOT COUNTED: see the notes on this foundation")
