"""From rows to their owners: a bridge owns its deck and thalweg, a foundation its shape, bed and elevations.

What any row says of an owner holds for all its rows, even if that row is rejected. Where rows differ, the more
cautious figure is taken.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..physics.shapes import CIRCULAR, ROUND, SHARP, SQUARE, fold_angle
from .arrays import Arrays, blank, is_blank, or_else, pick
from .bridge_columns import ABUTMENT
from .conditions import Conditions, Flags, Floats
from .grouping import Groups, group_max, group_min
from .inventory import INVENTORY_COLUMNS
from .units import round_si

Reduce = Callable[[Floats, Groups], Floats]


@dataclass(frozen=True)
class Bridges(Arrays):
    abutments: Floats  # a statement that they need no assessment
    channel_stability: Floats
    thalweg_elevation: Floats
    low_chord_elevation: Floats
    low_chord_height: Floats
    deck_thickness: Floats
    failure_cost: Floats
    year_built: Floats


@dataclass(frozen=True)
class Foundations(Arrays):
    """Piers and abutments. Fields are named for their columns, and depths are below today's bed."""

    kind: Floats
    foundation_depth: Floats
    degradation: Floats
    migration: Floats  # the drop to the thalweg, where the channel is taken to move to the pier
    rock_depth: Floats
    scour: Floats  # the deepest measured
    surveyed_scour: Floats  # how far below today's bed a cross-section has found it
    deepest_surveyed: Floats  # the same, anywhere across the river
    bed_elevation: Floats
    station: Floats
    countermeasure: Floats
    width: Floats
    width_normal: Floats
    length: Floats
    attack_angle: Floats
    nose: Floats
    k1: Floats  # HEC-18's factors for the nose and the skew
    k2: Floats
    pier_type: Floats
    debris: Floats
    debris_width: Floats
    debris_height: Floats
    debris_shape: Floats
    bed: Floats
    d50: Floats
    d84: Floats
    sigma_g: Floats
    critical_velocity: Floats
    dune_height: Floats
    footing_width: Floats
    footing_length: Floats
    footing_thickness: Floats
    footing_top_depth: Floats
    footing_top_elevation: Floats
    footing_overhang: Floats
    pile_width: Floats
    pile_spacing: Floats
    pile_shape: Floats
    piles_across: Floats
    pile_rows: Floats
    abutment_shape: Floats
    embankment_angle: Floats
    low_chord_elevation: Floats  # its own, where the deck slopes
    low_chord_height: Floats

    @property
    def is_abutment(self) -> Flags:
        return self.kind == ABUTMENT


def _worst_of(*order: int) -> Reduce:
    """Reduces a choice to the last of `order` that any row gives."""

    def reduce(codes: Floats, group: Groups) -> Floats:
        place = group_max(
            np.append(np.argsort(order), np.nan)[np.nan_to_num(codes, nan=-1).astype(int)], group
        )
        return np.append(order, np.nan)[np.nan_to_num(place, nan=-1).astype(int)]

    return reduce


# The cautious figure is the largest, but for these.
_CAUTIOUS: dict[str, Reduce] = {
    **dict.fromkeys(("foundation_depth", "bed_elevation", "thalweg_elevation", "countermeasure"), group_min),
    **dict.fromkeys(("low_chord_height", "low_chord_elevation", "channel_stability"), group_min),
    **dict.fromkeys(("bed", "d50", "d84", "sigma_g", "critical_velocity", "debris_shape"), group_min),
    **dict.fromkeys(("footing_top_depth", "footing_overhang", "pile_spacing", "pile_shape"), group_min),
    "nose": _worst_of(SHARP, CIRCULAR, ROUND, SQUARE),
    "abutment_shape": _worst_of(0, 2, 1),
    "attack_angle": lambda angles, group: group_max(fold_angle(angles), group),
}
# The model's inputs that belong to the foundation.
_SHAPE = ("width", "width_normal", "length", "attack_angle", "nose", "pier_type", "debris")
_BED = ("bed", "d50", "sigma_g")


def column(records: pd.DataFrame, name: str) -> Floats:
    """Figures, or choices as their positions; `blank` where the table has no such column."""
    if name not in records:
        return blank(len(records))
    if isinstance(records[name].dtype, pd.CategoricalDtype):
        codes = records[name].array.codes
        return np.where(codes < 0, np.nan, codes)
    return records[name].to_numpy(np.float64)


def _cautious(records: pd.DataFrame, names: list[str], group: Groups) -> Mapping[str, Floats]:
    return {
        name: _CAUTIOUS.get(name, group_max)(column(records, name), group)
        for name in names
        if name in records
    }


def resolve_bridges(records: pd.DataFrame, bridge: Groups) -> Bridges:
    found = Bridges.of(bridge.max() + 1, **_cautious(records, Bridges.names(), bridge))
    if "bed_elevation" not in records:
        return found
    lowest = group_min(column(records, "bed_elevation"), bridge)
    return replace(found, thalweg_elevation=np.fmin(found.thalweg_elevation, lowest))


def resolve_foundations(records: pd.DataFrame, foundation: Groups) -> Foundations:
    """As typed: `with_assumptions` fills the gaps in shape and bed."""
    size = foundation.max() + 1
    known = dict(_cautious(records, [*Foundations.names(), "critical_elevation"], foundation))
    levels = {
        "foundation_depth": known.pop("critical_elevation", None),
        "footing_top_depth": known.get("footing_top_elevation"),
    }
    for name, level in levels.items():
        if level is not None and "bed_elevation" in known:
            depth = round_si(np.round(known["bed_elevation"] - level, 9))
            known[name] = np.fmin(known.get(name, np.nan), depth)
    if "debris_width" in known:  # a surveyed raft is debris, whether or not that is stated
        known["debris"] = or_else(
            known.get("debris", blank(size)), np.where(known["debris_width"] > 0, 2, np.nan)
        )
    return Foundations.of(size, **known)


def as_records(records: pd.DataFrame, foundations: Foundations, foundation: Groups) -> pd.DataFrame:
    """`records` with each foundation's shape and bed on every row of it."""
    choices = {each.name: each.choices for each in INVENTORY_COLUMNS}

    def spread(name: str) -> Floats | pd.Categorical:
        values = pick(getattr(foundations, name), foundation)
        if not choices[name]:
            return values
        return pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.int8), choices[name])

    names = (*_SHAPE, *_BED, "d84", "kind")
    return records.assign(
        **{name: spread(name) for name in names if not is_blank(getattr(foundations, name))}
    )


def with_assumptions(foundations: Foundations, filled: Conditions) -> Foundations:
    """With the shape and bed of `filled`, which has a row for each foundation and no gaps."""
    found = {name: getattr(filled, name).astype(np.float64) for name in (*_SHAPE, *_BED)}
    for name in ("pier_type", "debris"):
        found[name] = np.where(found[name] < 0, np.nan, found[name])
    return replace(foundations, **found)
