"""What a row owns: one flow at one foundation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .arrays import Arrays, is_blank, or_else, pick
from .conditions import Conditions, Flags, Floats
from .foundations import Bridges, Foundations, column
from .grouping import Groups, group_max, group_min

# Manning's equation in a wide channel: depth goes as the discharge to this power, and velocity as the rest.
DEPTH_EXPONENT = 0.6
_LEAST_HEIGHT = 0.01  # m: of a low chord that the figures put at or under the mean bed


@dataclass(frozen=True)
class Flow(Arrays):
    """Fields are named for their columns, but for those with a comment."""

    discharge: Floats
    velocity: Floats
    depth: Floats
    water_offset: Floats  # the water surface's elevation less `depth`
    raft_share: Floats  # a surveyed raft's thickness over the depth
    contraction_scour: Floats  # typed, or scaled from the foundation's other rows
    channel_width: Floats
    opening_width: Floats
    channel_discharge: Floats
    opening_discharge: Floats
    channel_depth: Floats
    opening_depth: Floats
    energy_slope: Floats
    low_chord_height: Floats  # HEC-18's hb: above the mean bed
    deck_depth: Floats  # HEC-18's hu: of the water upstream, above the same bed
    deck_thickness: Floats
    approach_depth: Floats
    approach_unit_discharge: Floats
    opening_unit_discharge: Floats
    amplification: Floats
    blocked_discharge: Floats
    blocked_area: Floats
    embankment_length: Floats
    floodplain_width: Floats
    by_nchrp: Floats  # above 0 where this abutment method applies
    by_hire: Floats
    by_froehlich: Floats
    by_length: Floats  # above 0 where the embankment's length chooses between those two

    @property
    def wet(self) -> Flags:
        return (self.velocity > 0) & (self.depth > 0)

    @property
    def water_elevation(self) -> Floats:
        return self.water_offset + self.depth


_AS_TYPED = (
    *("channel_discharge", "energy_slope", "approach_depth", "approach_unit_discharge"),
    *("opening_unit_discharge", "blocked_discharge", "blocked_area"),
)
# A blank takes this of the foundation's other rows.
_BORROWED = {
    "channel_width": group_max,
    "opening_width": group_min,
    "embankment_length": group_max,
    "floodplain_width": group_max,
    "amplification": group_max,
}


def _typed_contraction(typed: Floats, discharge: Floats, foundation: Groups) -> Floats:
    """A row with none takes the most that the foundation's others give, scaled to its discharge."""
    size = np.where(discharge > 0, discharge, np.nan) ** DEPTH_EXPONENT
    scaled = group_max(typed / size, foundation)[foundation] * size
    unscalable = group_max(np.where(np.isnan(size), typed, np.nan), foundation)[foundation]
    return or_else(typed, or_else(np.fmax(scaled, unscalable), group_max(typed, foundation)[foundation]))


def _low_chord_height(
    own: Foundations, bridges: Bridges, at: tuple[Groups, Groups, Groups], water: Floats, mean_depth: Floats
) -> Floats:
    """Above the mean bed. An elevation is measured down from the water surface, so a pier's own bed plays no part.

    A foundation that gives no deck takes the bridge's: its least height, or as far under water as elsewhere.
    """
    bridge, foundation, flood = at
    chord = or_else(pick(own.low_chord_elevation, foundation), pick(bridges.low_chord_elevation, bridge))
    height = np.fmin(pick(own.low_chord_height, foundation), mean_depth - (water - chord))
    submerged = group_max(np.where(mean_depth > 0, mean_depth - height, np.nan), flood)[flood]
    borrowed = np.fmin(pick(bridges.low_chord_height, bridge), mean_depth - submerged)
    unstated = np.isnan(pick(own.low_chord_height, foundation)) & np.isnan(
        pick(own.low_chord_elevation, foundation)
    )
    return np.maximum(np.where(unstated | np.isnan(height), np.fmin(height, borrowed), height), _LEAST_HEIGHT)


def resolve_flows(
    records: pd.DataFrame,
    base: Conditions,
    discharge: Floats,
    owners: tuple[Bridges, Foundations],
    at: tuple[Groups, Groups, Groups],
) -> Flow:
    """Each record's flow. `at` numbers its bridge, its foundation, and its flood at that bridge."""
    (bridges, foundations), (bridge, foundation, _) = owners, at
    depth = base.depth
    known = {"discharge": np.array(discharge), "velocity": base.velocity, "depth": depth}
    if (
        "opening_unit_discharge" in records
    ):  # NCHRP 24-20 needs no velocity, but a larger flood is scaled by it
        with np.errstate(divide="ignore", invalid="ignore"):
            implied = column(records, "opening_unit_discharge") / depth
        untyped = (
            np.isnan(column(records, "velocity")) & np.isfinite(implied) & foundations.is_abutment[foundation]
        )
        known["velocity"] = np.where(untyped, implied, base.velocity)
    known |= {name: column(records, name) for name in _AS_TYPED}
    for name, cautious in _BORROWED.items():
        if name in records:
            known[name] = or_else(
                column(records, name), cautious(column(records, name), foundation)[foundation]
            )
    if "contraction_scour" in records:
        known["contraction_scour"] = _typed_contraction(
            column(records, "contraction_scour"), discharge, foundation
        )
    if not is_blank(foundations.debris_height):
        with np.errstate(divide="ignore", invalid="ignore"):
            known["raft_share"] = np.minimum(foundations.debris_height[foundation] / depth, 2.0)
    bed = or_else(column(records, "bed_elevation"), pick(foundations.bed_elevation, foundation))
    water = or_else(column(records, "water_surface_elevation"), bed + depth)
    if "bed_elevation" in records or "water_surface_elevation" in records:
        known["water_offset"] = water - depth
    upstream, within = column(records, "channel_depth"), column(records, "opening_depth")
    mean_depth = or_else(upstream, or_else(within, depth))
    if "opening_width" in records:
        known["opening_discharge"] = or_else(column(records, "opening_discharge"), discharge)
        known |= {"channel_depth": mean_depth, "opening_depth": or_else(within, mean_depth)}
    if not (is_blank(bridges.low_chord_elevation) and is_blank(bridges.low_chord_height)):
        height = _low_chord_height(foundations, bridges, at, water, mean_depth)
        # Under a submerged deck, the opening is no deeper than the low chord is high.
        lowered = np.where(mean_depth > height, np.fmin(height, within), height)
        known |= {"low_chord_height": lowered, "deck_depth": mean_depth}
        known["deck_thickness"] = pick(bridges.deck_thickness, bridge)
    return Flow.of(base.size, **known)
