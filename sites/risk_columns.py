"""The inventory's optional columns for foundation margin and risk, and how they spread over a pier."""

import numpy as np
import pandas as pd

from .columns import Column
from .conditions import Floats
from .grouping import Groups, group_max, group_min
from .units import round_si

LARGEST_DISCHARGE = 400_000  # m3/s: more than the Amazon in flood


def elevation_column(name: str, help: str, *aliases: str) -> Column:
    return Column(name, "length", help, aliases, low=-500, high=6000, exact=True)


def size_column(name: str, help: str, *aliases: str, high: float = 300) -> Column:
    return Column(name, "length", help, aliases, high=high, positive=True)


def flow_column(name: str, help: str, *aliases: str) -> Column:
    return Column(name, "discharge", help, aliases, high=LARGEST_DISCHARGE)


RISK_COLUMNS = (
    Column(
        "foundation_depth",
        "length",
        "scour at which the foundation becomes unstable",
        ("critical scour depth", "allowable scour"),
        high=200,
    ),
    Column("degradation", "length", "long-term lowering of the bed", ("long term degradation",), high=100),
    Column(
        "contraction_scour",
        "length",
        "contraction scour at the design flood, or at each row's flow",
        high=100,
    ),
    Column(
        "rock_depth",
        "length",
        "depth from the bed to rock that does not erode",
        ("depth to rock",),
        high=1000,
    ),
    Column(
        "discharge",
        "discharge",
        "river discharge of this flow",
        fallbacks=("Q", "flow"),
        high=LARGEST_DISCHARGE,
    ),
    elevation_column("bed_elevation", "elevation of the bed at the pier", "streambed elevation", "bed elev"),
    elevation_column(
        "critical_elevation",
        "elevation at which the foundation becomes unstable",
        "critical scour elevation",
        "scour critical elevation",
        "critical elev",
    ),
    Column("failure_cost", "number", "dollars lost if the bridge fails", ("failure cost usd",), high=1e12),
    size_column("channel_width", "bottom width of the channel upstream", "approach width", high=50_000),
    size_column(
        "opening_width", "bottom width of the bridge opening, less its piers", "contracted width", high=50_000
    ),
    flow_column(
        "channel_discharge", "the part of the flow upstream that is in the channel", "approach discharge"
    ),
    flow_column(
        "opening_discharge", "flow through the opening, if not the whole discharge", "contracted discharge"
    ),
    size_column("channel_depth", "mean depth of the channel upstream, if not the pier's", high=100),
    size_column("opening_depth", "mean depth in the opening before scour, if not the pier's", high=100),
    Column("energy_slope", "number", "slope of the energy line upstream", high=0.2, positive=True),
    size_column("low_chord_height", "height of the low chord above the bed"),
    elevation_column("low_chord_elevation", "elevation of the low chord", "low chord elev"),
    size_column("deck_thickness", "height of girders, deck and parapet together", high=50),
    size_column("footing_width", "width of the footing or pile cap", "pile cap width", high=100),
    size_column("footing_length", "length of the footing or pile cap", "pile cap length"),
    size_column("footing_thickness", "thickness of the footing or pile cap", "pile cap thickness", high=50),
    Column(
        "footing_top_depth",
        "length",
        "depth of the footing's top below the bed; negative if above",
        low=-100,
        high=200,
    ),
    elevation_column("footing_top_elevation", "elevation of the footing's top", "top of footing elevation"),
    Column("footing_overhang", "length", "how far the footing reaches upstream of the stem", high=100),
    size_column("pile_width", "width of one pile", "pile diameter", high=20),
    size_column("pile_spacing", "distance between pile centres", high=50),
    Column(
        "pile_shape",
        help="shape of the piles",
        choices=("square", "round"),
        synonyms={"circular": "round", "pipe": "round", "h": "square"},
    ),
    Column("piles_across", "number", "number of piles across the flow", low=1, high=100),
    Column("pile_rows", "number", "number of rows of piles along the flow", low=1, high=100),
)

# What belongs to a pier and not to one of its flows, and which figure is the cautious one where rows differ.
_CAUTIOUS = {
    group_min: (
        *("foundation_depth", "bed_elevation", "low_chord_height", "low_chord_elevation"),
        *("footing_top_depth", "footing_overhang", "pile_spacing"),
    ),
    group_max: (
        *("critical_elevation", "degradation", "rock_depth", "scour", "failure_cost", "deck_thickness"),
        *("footing_width", "footing_length", "footing_thickness", "footing_top_elevation"),
        *("pile_width", "piles_across", "pile_rows"),
    ),
}
# What may change with the flow: only a blank takes the pier's cautious figure.
_CAUTIOUS_IF_BLANK = {"contraction_scour": group_max, "channel_width": group_max, "opening_width": group_min}
# Heights that two elevations give as well: (the upper, the lower).
_BETWEEN = {
    "foundation_depth": ("bed_elevation", "critical_elevation"),
    "footing_top_depth": ("bed_elevation", "footing_top_elevation"),
    "low_chord_height": ("low_chord_elevation", "bed_elevation"),
}


class Given(dict[str, Floats]):
    """The numeric columns of some records. One that they lack reads as blank, and is not `in` them."""

    def __init__(self, records: pd.DataFrame, spread: dict[str, Floats]) -> None:
        numeric = [name for name, kind in records.dtypes.items() if kind == np.float64]
        super().__init__({name: records[name].to_numpy() for name in numeric} | spread)
        self._blank = np.full(len(records), np.nan)

    def __missing__(self, name: str) -> Floats:
        return self._blank


def spread_over_piers(records: pd.DataFrame, pier: Groups) -> dict[str, Floats]:
    """Columns with what any row says about a pier on every row of it, and with elevations as heights."""
    spread = {
        name: cautious(records[name].to_numpy(np.float64), pier)[pier]
        for cautious, names in _CAUTIOUS.items()
        for name in names
        if name in records
    }
    for name, cautious in _CAUTIOUS_IF_BLANK.items():
        if name in records:
            values = records[name].to_numpy(np.float64)
            spread[name] = np.where(np.isnan(values), cautious(values, pier)[pier], values)
    if "pile_shape" in records:
        shape = records["pile_shape"].array.codes
        spread["round_piles"] = np.nan_to_num(group_min(np.where(shape < 0, np.nan, shape), pier)[pier])
    for name, (upper, lower) in _BETWEEN.items():
        if upper in spread and lower in spread:
            height = round_si(np.round(spread[upper] - spread[lower], 9))
            spread[name] = np.fmin(spread.get(name, np.nan), height)
    return spread
