"""A foundation's whole calculation: from its flow, through each kind of scour, to the total."""

from math import isnan

from ...sites.bridge_columns import ABUTMENT
from ...sites.display import Display
from ..decisions.rules import Rules
from .abutments import abutment_lines
from .cases import Case
from .opening import contraction_lines, deepest
from .piers import pier_lines
from .working import Working

TOTAL_INPUTS = ("y_m", "Z_s", "R")  # no other line takes them


def _known(work: Working, *inputs: tuple[str, str, float]) -> list[str]:
    """The symbols of those that have a value."""
    for words, symbol, value in inputs:
        if not isnan(value):
            work.given(words, symbol, value)
    return [symbol for _, symbol, value in inputs if not isnan(value)]


def _drops(work: Working, case: Case) -> list[str]:
    own = case.own
    return _known(
        work,
        ("degradation", "Z_d", own.degradation),
        ("drop to the thalweg, if it moves here", "Z_m", own.migration),
    )


def _total(work: Working, case: Case, lowering: str, local: str) -> str:
    """The equation of `decisions.scour.total_scour`, with only the terms that this foundation has."""
    own = case.own
    measured = _known(work, ("measured hole", "y_m", own.scour))
    surveyed = _known(work, ("lowest surveyed bed, below today's", "Z_s", own.surveyed_scour))
    total = f"{lowering} + {deepest([local, *measured])}"
    if surveyed:
        total = f"max({total}, Z_s{'' if isnan(own.degradation) else ' + Z_d'})"
    if _known(work, ("depth to rock", "R", own.rock_depth)):
        total = f"min({total}, {deepest(['R', *measured, *surveyed])})"
    return total


def flood_working(case: Case, rules: Rules, display: Display) -> Working:
    """By the design equations. It ends in Z."""
    work, flow = Working(display), case.flow
    work.given("velocity", "V", flow.velocity, "velocity")
    work.given("depth", "y", flow.depth)
    if flow.depth > 0:
        work.step("Froude number", "Fr", f"V / √({work.constant(9.81)} × y)", case.scour.froude, None)
    contraction_lines(work, case)
    lowering = " + ".join([*_drops(work, case), "Z_c"])
    if case.own.kind == ABUTMENT:
        abutment_lines(work, case)
    else:
        if not isnan(case.pier.with_footing):
            work.step("lowering of the whole bed", "Z_b", lowering, case.scour.lowering)
            lowering = "Z_b"
        pier_lines(work, case, rules)
    work.step("total scour", "Z", _total(work, case, lowering, "y_s"), case.scour.total)
    return work


def bound_numbers(case: Case, contraction: float, local: float, display: Display) -> str:
    """The sum behind the total with the model's bound, which may be taken in another flow than HEC-18's."""
    work = Working(display)
    work.given("", "Z_c", 0.0 if isnan(contraction) else contraction)
    work.given("", "y_s", local)
    return work.numbers(_total(work, case, " + ".join([*_drops(work, case), "Z_c"]), "y_s"))
