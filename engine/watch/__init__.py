"""Flood watch: which bridges to close or inspect, from their triggers and their rivers' gauges and forecasts."""

from .passes import Watch, record_inspections, watch
from .rules import Action
from .triggers import ActionLevels, Triggers, action_levels, bridge_triggers, inventory_triggers

__all__ = [
    "Action",
    "ActionLevels",
    "Triggers",
    "Watch",
    "action_levels",
    "bridge_triggers",
    "inventory_triggers",
    "record_inspections",
    "watch",
]
