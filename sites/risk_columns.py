"""The inventory's optional columns for foundation margin and risk."""

from .columns import Column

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
        low=-100,  # it is undermined already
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
    Column(
        "failure_cost",
        "number",
        "dollars lost if the bridge fails",
        ("failure cost usd",),
        high=1e12,
        informative=True,
    ),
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
    size_column("low_chord_height", "height of the low chord above the mean bed"),
    elevation_column(
        "low_chord_elevation",
        "elevation of the low chord",
        "low chord elev",
        "low steel elevation",
        "low steel elev",
        "low beam elevation",
        "soffit elevation",
    ),
    size_column("deck_thickness", "height of girders, deck and parapet together", high=50),
    Column(
        "footing_width",
        "length",
        "width of the footing or pile cap; 0 if there is none",
        ("pile cap width",),
        high=100,
    ),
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
