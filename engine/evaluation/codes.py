"""The NBI item 113 and SNBI B.AP.03 that a bridge's status supports. They are proposals for the engineer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...sites.bridge_columns import ABUTMENT, COUNTERMEASURES, KINDS
from ...sites.nbi import SCOUR_CRITICAL
from ..decisions.status import ADEQUATE, CRITICAL, INCOMPLETE, UNKNOWN_FOUNDATION
from ..wording import count
from .foundations import Foundation


class Proposal(NamedTuple):
    item_113: str
    snbi: str  # B.AP.03
    reason: str


def _above_footing(foundation: Foundation) -> bool:
    """Even with every unknown input at its worst."""
    margin = np.fmin(foundation["governing_margin"], foundation["worst_case_margin"])
    return bool(foundation["foundation_depth"] - margin < foundation["given_footing_top_depth"])


def _protected(foundation: Foundation) -> bool:
    """Whether the evaluation relies on protection."""
    number = foundation["given_countermeasure"]
    designed = number >= 0 and COUNTERMEASURES[int(number)].startswith("designed")
    return foundation["abutments"] == "protected" or (designed and foundation["kind"] == KINDS[ABUTMENT])


def propose(status: str, foundations: Sequence[Foundation], coded: str, flow_factor: float) -> Proposal:
    """`foundations` are most urgent first, and `coded` is item 113 in the NBI file.

    A calculation cannot overrule what was seen in the field, so it never improves on a code of 0, 1, 2 or 4.
    """
    if status == CRITICAL:
        why = "The NBI rates the bridge scour critical"
        why = f"At {foundations[0]['name']}, {foundations[0]['reason']}" if foundations else why
        if others := sum(own["status"] == CRITICAL for own in foundations[1:]):
            why += f". {count(others, 'other foundation')} {'is' if others == 1 else 'are'} critical too"
        if coded in SCOUR_CRITICAL and coded != "3":
            return Proposal(
                coded, "D", f"{why}. The NBI's code of {coded} rests on field evidence, and stands."
            )
        further = (
            "Codes 2 to 0 need field evidence, and B.AP.03 is C with a temporary countermeasure in place."
        )
        return Proposal("3", "D", f"{why}. {further}")
    if status == UNKNOWN_FOUNDATION:
        where = (
            f"{foundations[0]['name']} is not known" if foundations else "the bridge is unknown in the NBI"
        )
        return Proposal("U", "U", f"The foundation of {where}, so scour cannot be judged against it.")
    if status == INCOMPLETE:
        return Proposal(
            "6", "0", "The evaluation is not complete, so no code for a stable bridge is proposed."
        )
    if flow_factor < 1:
        return Proposal("6", "0", "The floods are scaled down, so no code for a stable bridge is proposed.")
    snbi = "B" if any(map(_protected, foundations)) else "A"
    relies = " It relies on designed protection at the abutments: confirm that it is sound." * (snbi == "B")
    clear = "Scour in the check flood stays above each foundation's critical level"
    if coded == "4":
        return Proposal(
            "4", snbi, f"{clear}. The NBI's code of 4 rests on a field review, and stands.{relies}"
        )
    if status == ADEQUATE and snbi == "A" and all(map(_above_footing, foundations)):
        return Proposal("8", snbi, "Scour in the check flood stays above the top of every footing.")
    stress = "" if status == ADEQUATE else ", though not under stress"
    check = "Code 5 takes those levels to come from a structural check."
    return Proposal("5", snbi, f"{clear}{stress}. {check}{relies}")
