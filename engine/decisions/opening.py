"""Contraction scour from the widths and flows of a bridge opening."""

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
from ...sites.conditions import Conditions, Flags, Floats
from ...sites.grouping import Groups
from ...sites.risk_columns import Given

_NEVER_OVERTOPPED = 1e3  # m: a deck thickness


def _or(values: Floats, otherwise: Floats | float) -> Floats:
    return np.where(values > 0, values, otherwise)


def computable(given: Given) -> Flags:
    """The records that give all that Laursen's equations need. For others, `contraction` is only a least figure."""
    needed = [given[name] > 0 for name in ("channel_width", "opening_width", "channel_discharge", "d50")]
    needed.append(np.fmax(given["opening_discharge"], given["discharge"]) > 0)
    needed.append(np.isnan(given["low_chord_height"]) | (given["deck_thickness"] > 0))
    return np.all(needed, axis=0)


def deck_unplaced(given: Given) -> Flags:
    """The records that speak of a deck, and do not say how far above the bed it is."""
    spoken = ~np.isnan([given[name] for name in ("low_chord_elevation", "deck_thickness")])
    return spoken.any(axis=0) & ~(given["low_chord_height"] > 0)


def contraction(given: Given, rows: Groups, base: Conditions, flow: Conditions) -> Floats:
    """Laursen's scour, or pressure flow's if deeper, when the records `rows` meet `flow`.

    The opening's depths grow as the pier's does, and its discharges as the pier's velocity times depth.
    """
    scour = np.zeros(len(rows))
    if "opening_width" not in given and "low_chord_height" not in given:
        return scour
    described = (given["opening_width"] > 0) | (given["low_chord_height"] > 0)
    at = np.flatnonzero(described[rows] & (flow.velocity > 0) & (flow.depth > 0))
    rows, velocity, depth, d50 = rows[at], flow.velocity[at], flow.depth[at], flow.d50[at]
    wet = (base.velocity[rows] > 0) & (base.depth[rows] > 0)
    deeper = depth / np.where(wet, base.depth[rows], np.nan)
    sized = wet & (given["opening_width"][rows] > 0)
    larger = deeper * velocity / np.where(sized, base.velocity[rows], np.nan)

    # What is not given is taken to narrow nothing.
    opening_width = _or(given["opening_width"][rows], 1.0)
    channel_width = np.where(sized, _or(given["channel_width"][rows], opening_width), opening_width)
    through = _or(given["opening_discharge"][rows], given["discharge"][rows]) * larger
    channel_discharge = given["channel_discharge"][rows] * larger
    opening_discharge = _or(through, _or(channel_discharge, velocity * depth * opening_width))
    # A pier may stand in the thalweg or on the floodplain, so one mean depth also limits a blank in the other.
    upstream, within = (given[name][rows] * deeper for name in ("channel_depth", "opening_depth"))
    channel_depth, opening_depth = (
        _or(upstream, np.fmax(within, depth)),
        _or(within, np.fmin(upstream, depth)),
    )
    approach = _or(channel_discharge / (given["channel_width"][rows] * channel_depth), velocity)
    channel_discharge = _or(channel_discharge, opening_discharge)

    live = approach > hec18_velocity(d50, channel_depth)
    k1 = _or(transport_exponent(d50, channel_depth, given["energy_slope"][rows]), SUSPENDED)
    clear = clear_water_depth(opening_discharge, opening_width, d50)

    def scoured(upstream_depth: Floats, upstream_discharge: Floats) -> Floats:
        moving = live_bed_depth(
            upstream_depth, upstream_discharge, opening_discharge, channel_width, opening_width, k1
        )
        return np.where(live, moving, clear)

    free = scoured(channel_depth, channel_discharge) - opening_depth
    scour[at] = np.maximum(free, 0.0)
    if "low_chord_height" in given:
        chord, deck = given["low_chord_height"][rows], _or(given["deck_thickness"][rows], _NEVER_OVERTOPPED)
        below = scoured(
            np.minimum(channel_depth, chord + deck),
            discharge_below_deck(channel_discharge, channel_depth, chord, deck),
        )
        scour[at] = np.fmax(scour[at], pressure_scour(below, channel_depth, chord, deck))
    return scour
