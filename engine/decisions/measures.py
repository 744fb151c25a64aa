"""What can be done for each pier, and what it costs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...physics.riprap import EXTENT, riprap_area, riprap_size, riprap_thickness
from ...sites.conditions import Conditions, Floats
from ...sites.units import FOOT
from ..assumptions import Assumptions
from .status import CRITICAL, FULL_CONFIDENCE, INCOMPLETE, NEEDS, WATCH

# A critical pier is advised the first of these that suits it.
CONSTRUCTION = ("flow training", "riprap", "cut-off", "underpinning")
MONITORING = ("quick-trigger monitoring", "long-term monitoring")
MEASURES = (*CONSTRUCTION, *MONITORING)
INVESTIGATIONS = ("foundation testing", "hydraulic study")
ACTIONS = (*MEASURES, *INVESTIGATIONS)

# The gaps that an engineer's study fills. The others are mended at the desk.
_STUDIED = [
    at
    for at, need in enumerate(NEEDS)
    if need not in ("foundation depth", "its rejected rows", FULL_CONFIDENCE)
]
_INCH = FOOT / 12


def rates(assumptions: Assumptions, action: str) -> dict[str, float]:
    return assumptions["measures" if action in MEASURES else "investigations"][
        action.replace("-", " ").replace(" ", "_")
    ]


def _riprap(
    pier: Conditions, velocity: Floats, lowering: Floats, stated: Mapping[str, Any]
) -> dict[str, Floats]:
    """The smallest standard class that HEC-23 allows, and its apron. NaN where no class is large enough."""
    classes = np.sort(stated["class_d50_in"]) * _INCH
    stone = np.append(classes, np.nan)[np.searchsorted(classes, riprap_size(velocity, pier.nose))]
    return {
        "riprap_d50": stone,
        "riprap_extent": EXTENT * np.maximum(pier.width, pier.width_normal),
        "riprap_thickness": riprap_thickness(stone, lowering) * stated["underwater_thickness_factor"],
    }


def measures(piers: Mapping[str, Any], pier: Conditions, assumptions: Assumptions) -> dict[str, Any]:
    """The actions that suit each pier with their costs, the one advised, and the size of its riprap."""
    critical, watch = piers["status"] == CRITICAL, piers["status"] == WATCH
    peak, duration = piers["driver"] != "duration", np.isin(piers["driver"], ("duration", "both"))
    foundation, total = (
        piers["foundation_depth"],
        np.maximum(piers["total_scour"], piers["total_scour_hec18"]),
    )
    lowering = np.nan_to_num(piers["degradation"]) + np.nan_to_num(piers["contraction_scour"])
    # Armour at the pier cannot hold up a bed that sinks across the river, or refill an undermined footing.
    armourable = ~(lowering + np.nan_to_num(piers["measured"]) >= foundation)
    slight = total <= assumptions["plan"]["flow_training_reach"] * foundation
    calculated = (piers["margin"] <= 0) | (piers["margin_hec18"] <= 0)
    riprap = _riprap(pier, piers["fastest"], lowering, assumptions["riprap"])
    unknown, needy = np.isnan(foundation), piers["missing"][:, _STUDIED].any(axis=1)
    suits = {
        "flow training": peak & (watch | (critical & armourable & slight & calculated)),
        "riprap": ((critical & armourable) | (watch & duration)) & ~np.isnan(riprap["riprap_d50"]),
        "cut-off": critical & armourable & duration,
        "underpinning": critical,
        "quick-trigger monitoring": (critical | watch) & peak,
        "long-term monitoring": (critical | watch) & duration,
        "foundation testing": unknown,
        "hydraulic study": ~unknown & needy & (critical | (piers["status"] == INCOMPLETE)),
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
    return {
        "measure": np.array([*ACTIONS, ""], object)[np.where(some, advised, -1)],
        "measure_cost": np.where(some, cost[np.arange(pier.size), advised], np.nan),
        "action_cost": cost,
        **{name: np.where(suits["riprap"], values, np.nan) for name, values in riprap.items()},
    }
