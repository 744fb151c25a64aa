"""A pier's status, the reason for it, and where its sources disagree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...sites.conditions import Flags
from ...sites.nbi import SCOUR_CRITICAL

Texts = NDArray[np.object_]

# Most urgent first. A pier takes the first that applies.
STATUSES = CRITICAL, UNKNOWN_FOUNDATION, INCOMPLETE, WATCH, ADEQUATE = (
    "critical",
    "unknown foundation",
    "incomplete",
    "watch",
    "adequate",
)
FAR_FLOOD = "hydraulics near the flood's size"
OUT_OF_RANGE = "inputs that the published method covers"
LOW_CHORD = "the low chord's height above the bed"
FULL_CONFIDENCE = "a bound of at least 95% confidence"
# What keeps a pier from being cleared.
NEEDS = (
    "foundation depth",
    "design flood",
    "attack angle",
    "contraction scour",
    "degradation",
    "footing geometry",
    LOW_CHORD,
    FAR_FLOOD,
    "a flow that wets the pier",
    "its rejected rows",
    OUT_OF_RANGE,
    FULL_CONFIDENCE,
)
_NBI_STABLE = ("4", "5", "7", "8", "9")


def urgency(statuses: Texts) -> NDArray[np.intp]:
    """Each status's place in STATUSES."""
    return pd.Index(STATUSES, object).get_indexer(statuses)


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


def judge(piers: Mapping[str, Any]) -> dict[str, Texts]:
    """`status`, `reason` and `disagreement`, from the margins, `missing` and the bridge's NBI item 113."""
    code = piers.get("nbi_scour_code", np.full(len(piers["margin"]), "", object))
    bound, hec18, coded = piers["margin"] <= 0, piers["margin_hec18"] <= 0, np.isin(code, SCOUR_CRITICAL)
    designed = ~np.isnan(piers["design_return_period"])
    calculated, unknown = bound | (hec18 & designed), np.isnan(piers["margin"])
    rules = (
        (CRITICAL, "measured scour has reached the foundation", bound & piers["measured_governs"]),
        (CRITICAL, "the bound reaches the foundation at the design flood", bound & designed),
        (CRITICAL, "the bound reaches the foundation under stress, and no design flood is known", bound),
        (CRITICAL, "HEC-18 reaches the foundation at the design flood", calculated),
        (CRITICAL, "NBI item 113 rates the bridge scour critical", coded),
        (UNKNOWN_FOUNDATION, "no foundation depth is known", unknown),
        (INCOMPLETE, "clear on what is known, but inputs are missing", piers["missing"].any(axis=1)),
        (WATCH, "clear at the design flood, but not under stress", ~(piers["stress_margin"] > 0)),
        (ADEQUATE, "clear at the design flood and under stress", np.ones_like(bound)),
    )
    statuses, reasons, holds = zip(*rules, strict=True)
    rule = np.argmax(holds, axis=0)
    conflicts = {
        "the bound reaches the foundation and HEC-18 does not": bound & ~hec18,
        "HEC-18 reaches the foundation and the bound does not": hec18 & ~bound,
        "NBI item 113 is critical and the calculation is clear": coded & ~calculated & ~unknown,
        "NBI item 113 is stable and the calculation is critical": calculated & np.isin(code, _NBI_STABLE),
    }
    if "off_curve" in piers:
        conflicts["a row's return period and discharge do not fit the flood frequency curve"] = piers[
            "off_curve"
        ]
    if "model_contraction_scour" in piers:
        extra = piers["model_contraction_scour"] - np.nan_to_num(piers["contraction_scour"])
        conflicts["the trained contraction model would use up the margin"] = ~bound & (
            extra >= piers["margin"]
        )
    return {
        "status": np.array(statuses, object)[rule],
        "reason": np.array(reasons, object)[rule],
        "disagreement": listed(np.column_stack(list(conflicts.values())), list(conflicts)),
    }
