"""What can be done for each pier, and what it costs."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ...physics.riprap import EXTENT, riprap_area, riprap_size, riprap_thickness
from ...sites.conditions import Flags, Floats, Texts
from ...sites.foundations import Foundations
from ...sites.units import FOOT
from ..assumptions import Assumptions
from .margins import Reading
from .status import CRITICAL, INCOMPLETE, WATCH, Need

# A critical pier is advised the first of these that suits it.
CONSTRUCTION = ("flow training", "riprap", "cut-off", "underpinning")
MONITORING = ("quick-trigger monitoring", "long-term monitoring")
MEASURES = (*CONSTRUCTION, *MONITORING)
INVESTIGATIONS = ("foundation testing", "hydraulic study")
ACTIONS = (*MEASURES, *INVESTIGATIONS)

# The gaps that an engineer's study fills. The others are mended at the desk.
_STUDIED = np.isin(
    list(Need),
    [
        *(
            Need.DESIGN_FLOOD,
            Need.CHECK_FLOOD,
            Need.ATTACK_ANGLE,
            Need.CONTRACTION,
            Need.DEGRADATION,
            Need.DEBRIS,
        ),
        *(
            Need.CHANNEL_STABILITY,
            Need.BED,
            Need.DUNES,
            Need.MEAN_DEPTHS,
            Need.FOOTING,
            Need.LOW_CHORD,
            Need.TOE_FLOW,
        ),
        *(Need.EMBANKMENT, Need.UNIT_DISCHARGES, Need.BLOCKED_FLOW, Need.OWN_FLOWS, Need.FAR_FLOOD),
        *(Need.SOUND_HYDRAULICS, Need.STUDIED_FLOW, Need.WETTING_FLOW, Need.IN_RANGE),
    ],
)
_INCH = FOOT / 12


class Measures(NamedTuple):
    measure: Texts
    measure_cost: Floats
    action_cost: Floats  # (foundation, action)
    riprap_d50: Floats
    riprap_extent: Floats
    riprap_thickness: Floats


def rates(assumptions: Assumptions, action: str) -> dict[str, float]:
    return assumptions["measures" if action in MEASURES else "investigations"][
        action.replace("-", " ").replace(" ", "_")
    ]


def _riprap(
    pier: Foundations, velocity: Floats, lowering: Floats, stated: Mapping[str, Any]
) -> dict[str, Floats]:
    """The smallest standard class that HEC-23 allows, and its apron. NaN where no class is large enough."""
    classes = np.sort(stated["class_d50_in"]) * _INCH
    stone = np.append(classes, np.nan)[np.searchsorted(classes, riprap_size(velocity, pier.nose))]
    return {
        "riprap_d50": stone,
        "riprap_extent": EXTENT * np.maximum(pier.width, pier.width_normal),
        "riprap_thickness": riprap_thickness(stone, lowering) * stated["underwater_thickness_factor"],
    }


def measures(
    pier: Foundations, read: Reading, status: Texts, missing: Flags, driver: Texts, assumptions: Assumptions
) -> Measures:
    """The actions that suit each foundation with their costs, the one advised, and the size of its riprap."""
    critical, watch = status == CRITICAL, status == WATCH
    peak, duration = driver != "duration", np.isin(driver, ("duration", "both"))
    foundation, total = (
        pier.foundation_depth,
        np.maximum(read.margins.total_scour, read.margins.total_scour_hec18),
    )
    # Armour at the pier cannot hold up a bed that sinks across the river, or refill an undermined footing.
    armourable = ~(read.lowering + np.nan_to_num(pier.scour) >= foundation)
    slight = total <= assumptions["plan"]["flow_training_reach"] * foundation
    calculated = read.margins.governing_margin <= 0
    riprap = _riprap(pier, read.fastest, read.lowering, assumptions["riprap"])
    unknown, needy = np.isnan(foundation), missing[:, _STUDIED].any(axis=1)
    suits = {
        "flow training": peak & (watch | (critical & armourable & slight & calculated)),
        "riprap": ((critical & armourable) | (watch & duration)) & ~np.isnan(riprap["riprap_d50"]),
        "cut-off": critical & armourable & duration,
        "underpinning": critical,
        "quick-trigger monitoring": (critical | watch) & peak,
        "long-term monitoring": (critical | watch) & duration,
        "foundation testing": unknown,
        "hydraulic study": ~unknown & needy & (critical | (status == INCOMPLETE)),
    }
    apron = riprap_area(pier.width, pier.length, pier.width_normal)
    sizes = {
        "riprap": ("cost_per_m3", apron * riprap["riprap_thickness"]),
        "cut-off": ("cost_per_m2", 2 * (pier.width + pier.length) * total),
        "underpinning": ("cost_per_m2", pier.width * pier.length),
    }
    cost = np.empty((pier.size, len(ACTIONS)))
    for at, action in enumerate(ACTIONS):
        price, (rate, size) = rates(assumptions, action), sizes.get(action, ("cost", 0.0))
        estimate = np.ceil(np.round(price["cost"] + price[rate] * size, 2) / 100) * 100
        cost[:, at] = np.where(suits[action], estimate, np.nan)
    advisable = ~np.isnan(cost)
    advisable[watch, : len(CONSTRUCTION)] = False
    advised, some = advisable.argmax(axis=1), advisable.any(axis=1)
    return Measures(
        measure=np.array([*ACTIONS, ""], object)[np.where(some, advised, -1)],
        measure_cost=np.where(some, cost[np.arange(pier.size), advised], np.nan),
        action_cost=cost,
        **{name: np.where(suits["riprap"], values, np.nan) for name, values in riprap.items()},
    )
