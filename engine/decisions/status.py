"""A foundation's status, the reason for it, and where its sources disagree."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...sites.conditions import Flags, Texts
from ...sites.texts import coded


class Status(StrEnum):
    """Most urgent first. A foundation takes the first that applies."""

    CRITICAL = "critical"
    UNKNOWN_FOUNDATION = "unknown foundation"
    INCOMPLETE = "incomplete"
    WATCH = "watch"
    ADEQUATE = "adequate"


class Need(StrEnum):
    """What keeps a foundation from being cleared."""

    FOUNDATION_DEPTH = "foundation depth"
    DESIGN_FLOOD = "design flood"
    CHECK_FLOOD = "check flood"
    CHECK_ROW = "a check flood that is faster or deeper than the design flood"
    ATTACK_ANGLE = "attack angle"
    CONTRACTION = "contraction scour"
    DEGRADATION = "degradation"
    DEBRIS = "debris"
    CHANNEL_STABILITY = "channel stability"
    CHANNEL = "bed elevations and contraction scour across the unstable channel"
    BED_ELEVATION = "bed elevation"
    BED = "bed material"
    DUNES = "dune height"
    MEAN_DEPTHS = "mean depths upstream and in the opening"
    FOOTING = "footing geometry"
    PILES = "the piles under the cap"
    STATION = "its station along the sections"
    LOW_CHORD = "the low chord's height above the bed"
    DECK_THICKNESS = "deck thickness"
    MEASURED_SCOUR = "measured scour, as at the bridge's other foundations"
    MEASURED_PIERS = "the nose, debris and bed of the bridge's measured piers"
    TOE_FLOW = "velocity and depth at the abutment's toe"
    EMBANKMENT = "embankment length, or both unit discharges"
    UNIT_DISCHARGES = "both unit discharges"
    BLOCKED_FLOW = "blocked discharge and area"
    EMBANKMENT_ANGLE = "embankment angle"
    OWN_FLOWS = "a row for each of the bridge's floods"
    FAR_FLOOD = "hydraulics near the flood's size"
    SOUND_HYDRAULICS = "hydraulics with no warning"
    STUDIED_FLOW = "a flow that is not estimated"
    WETTING_FLOW = "a flow that wets the pier"
    REJECTED_ROWS = "its rejected rows"
    DAMAGED_INPUT = "a row, cell, name or header that could not be used"
    ONE_DATUM = "one datum for the bridge"
    SIDE_FILE = "a match in the flood data or the sections"
    NBI = "item 113 in the NBI file"
    IN_RANGE = "inputs that the published method covers"
    FULL_CONFIDENCE = "a bound of at least 95% confidence"


STATUSES = CRITICAL, UNKNOWN_FOUNDATION, INCOMPLETE, WATCH, ADEQUATE = tuple(
    status.value for status in Status
)
NEEDS = tuple(need.value for need in Need)


class Findings(NamedTuple):
    """What a status is judged from, for each foundation."""

    measured: Flags  # a measured hole has reached the foundation
    bound: Flags  # reaches it
    by_stress: Flags  # that was under stress, for want of a design flood
    equation: Flags  # HEC-18 reaches it in a stated flow
    coded_critical: Flags  # by NBI item 113
    coded_stable: Flags
    unknown: Flags  # there is no foundation depth
    lacking: Flags
    stress: Flags  # a stress scenario or a rarer flood reaches it
    modelled: Flags  # it has a bound of its own


class Judgement(NamedTuple):
    status: Texts
    reason: Texts
    disagreement: Texts


def urgency(statuses: Texts) -> NDArray[np.intp]:
    """Each status's place in STATUSES."""
    codes, distinct = coded(statuses)
    return pd.Index(STATUSES, object).get_indexer(distinct)[codes]


def first_of(cases: Mapping[str, Flags], otherwise: str = "") -> Texts:
    """For each row, the text of the first case that holds."""
    return np.array([*cases, otherwise], object)[
        np.select(list(cases.values()), range(len(cases)), len(cases))
    ]


def listed(flags: Flags, labels: Sequence[str]) -> Texts:
    """For each row, the labels of its true flags as one text."""
    codes, masks = pd.factorize(flags @ (1 << np.arange(len(labels))))
    texts = ["; ".join(label for bit, label in enumerate(labels) if mask >> bit & 1) for mask in masks]
    return np.array(texts, object)[codes]


def judge(found: Findings, remarks: Mapping[str, Flags]) -> Judgement:
    """`remarks` are further disagreements, by their text."""
    bound, calculated = found.bound & found.modelled, found.bound | found.equation
    rules = (
        (CRITICAL, "measured scour has reached the foundation", calculated & found.measured),
        (CRITICAL, "the bound reaches the foundation in a stated flow", bound & ~found.by_stress),
        (CRITICAL, "HEC-18 reaches the foundation in a stated flow", found.equation),
        (CRITICAL, "the bound reaches the foundation under stress, and no design flood is known", bound),
        (CRITICAL, "NBI item 113 rates the bridge scour critical", found.coded_critical),
        (UNKNOWN_FOUNDATION, "no foundation depth is known", found.unknown),
        (INCOMPLETE, "clear on what is known, but inputs are missing", found.lacking),
        (WATCH, "clear at the check flood, but not under stress", found.stress),
        (ADEQUATE, "clear at the check flood and under stress", np.ones_like(bound)),
    )
    statuses, reasons, holds = zip(*rules, strict=True)
    rule = np.argmax(holds, axis=0)
    conflicts = {
        "the bound reaches the foundation and HEC-18 does not": bound & ~found.equation,
        "HEC-18 reaches the foundation and the bound does not": found.equation & ~found.bound,
        "NBI item 113 is critical and the calculation is clear": found.coded_critical
        & ~calculated
        & ~found.unknown,
        "NBI item 113 is stable and the calculation is critical": calculated & found.coded_stable,
        **remarks,
    }
    return Judgement(
        np.array(statuses, object)[rule],
        np.array(reasons, object)[rule],
        listed(np.column_stack(list(conflicts.values())), list(conflicts)),
    )
