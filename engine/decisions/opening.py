"""Contraction scour in a bridge opening: typed, by Laursen's equations, or under a submerged deck."""

from dataclasses import dataclass

import numpy as np

from ...physics.contraction import (
    SUSPENDED,
    clear_water_depth,
    discharge_below_deck,
    live_bed_depth,
    pressure_scour,
    transport_exponent,
)
from ...physics.threshold import hec18_velocity
from ...sites.arrays import Arrays, is_blank, or_else
from ...sites.conditions import Flags, Floats
from ...sites.flows import Flow
from ...sites.grouping import Groups

_NEVER_OVERTOPPED = 1e3  # m: stands in for an unknown deck's thickness
_BED_LOAD = 0.59  # Laursen's least k1: the most scour in an opening that is wider than its channel
LIVE_BED, DECK_WET, OVERTOPPED = 1, 2, 4  # the bits of a regime


@dataclass(frozen=True)
class Contraction(Arrays):
    """The deepest of the typed figure, `free` and `pressure` counts. Never add them."""

    scour: Floats
    channel_velocity: Floats
    critical_velocity: Floats  # above it, the bed is live
    k1: Floats
    free_depth: Floats  # Laursen's y2
    free: Floats
    pressure_depth: Floats  # y2 for the flow under the deck
    pressure: Floats


def has_opening(flow: Flow) -> Flags:
    """Whether Laursen's equations have their widths and discharges."""
    return (
        (flow.channel_width > 0)
        & (flow.opening_width > 0)
        & (flow.channel_discharge > 0)
        & (flow.opening_discharge > 0)
    )


def _velocities(flow: Flow, d50: Floats) -> tuple[Floats, Floats]:
    with np.errstate(divide="ignore", invalid="ignore"):
        return flow.channel_discharge / (flow.channel_width * flow.channel_depth), hec18_velocity(
            d50, flow.channel_depth
        )


def for_regime(flow: Flow) -> Flow:
    """With only the velocity, the depth and what `regime` reads, since each field slows a search."""
    channel = ("channel_discharge", "channel_width", "channel_depth", "opening_width")
    names = ("velocity", "depth", *channel, "deck_depth", "low_chord_height", "deck_thickness")
    return Flow.of(flow.size, **{name: getattr(flow, name) for name in names})


def regime(flow: Flow, d50: Floats) -> Groups:
    """Scour can jump, or turn down, wherever this changes."""
    found = np.zeros(flow.size, np.int64)
    if not is_blank(flow.opening_width):
        found += LIVE_BED * np.greater(*_velocities(flow, d50))
    if not is_blank(flow.low_chord_height):
        above = flow.deck_depth - flow.low_chord_height
        found += DECK_WET * (above > 0) + OVERTOPPED * (above > flow.deck_thickness)
    return found


def contraction(flow: Flow, d50: Floats) -> Contraction:
    typed = np.nan_to_num(flow.contraction_scour)
    if is_blank(flow.opening_width) and is_blank(flow.low_chord_height):
        return Contraction.of(flow.size, scour=typed)
    sized = has_opening(flow) & (flow.channel_depth > 0)
    velocity, threshold = _velocities(flow, d50)
    worst_k1 = np.where(flow.opening_width <= flow.channel_width, SUSPENDED, _BED_LOAD)
    k1 = or_else(transport_exponent(d50, flow.channel_depth, flow.energy_slope), worst_k1)
    clear = clear_water_depth(flow.opening_discharge, flow.opening_width, d50)

    def scoured(upstream_depth: Floats, upstream_discharge: Floats) -> Floats:
        widths = flow.channel_width, flow.opening_width
        moving = live_bed_depth(upstream_depth, upstream_discharge, flow.opening_discharge, *widths, k1)
        return np.where(sized, np.where(velocity > threshold, moving, clear), np.nan)

    free_depth = scoured(flow.channel_depth, flow.channel_discharge)
    free = np.maximum(free_depth - flow.opening_depth, 0.0)
    known = {
        "channel_velocity": velocity,
        "critical_velocity": threshold,
        "k1": k1,
        "free_depth": free_depth,
        "free": free,
    }
    if is_blank(flow.low_chord_height):
        return Contraction.of(flow.size, scour=np.fmax(typed, free), **known)

    upstream, chord, deck = (
        flow.deck_depth,
        flow.low_chord_height,
        or_else(flow.deck_thickness, _NEVER_OVERTOPPED),
    )
    below_top = np.minimum(upstream, chord + deck)
    share = discharge_below_deck(1.0, upstream, chord, deck)
    # An opening that is not described is taken to narrow nothing, and to pass the whole flow.
    depth = or_else(
        scoured(below_top, flow.channel_discharge * share), live_bed_depth(below_top, share, 1.0, 1.0, 1.0)
    )
    submerged = upstream > chord
    pressure = np.where(submerged, pressure_scour(depth, upstream, chord, deck), np.nan)
    return Contraction.of(
        flow.size,
        scour=np.fmax(np.fmax(typed, free), pressure),
        pressure_depth=np.where(submerged, depth, np.nan),
        pressure=pressure,
        **known,
    )
