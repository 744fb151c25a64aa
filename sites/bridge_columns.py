"""The inventory's optional columns for whole bridges: abutments, elevations, debris, history and hydraulics."""

from ..physics.abutments import ABUTMENT_SHAPES
from ..physics.hec18 import RAFTS
from .columns import DATETIME, Column
from .risk_columns import elevation_column, flow_column

KINDS = ("pier", "abutment")
PIER, ABUTMENT = range(2)
# What stands in for an assessment of a bridge's abutments.
ABUTMENT_STATEMENTS = ("on rock", "protected")
CHANNELS = ("unstable", "stable")
TIMINGS = ("during flow", "post flood", "historical")
COUNTERMEASURES = (
    "none",
    "monitoring",
    "flow training",
    "riprap",
    "guide bank",
    "cut-off",
    "designed riprap",
    "designed guide bank",
)
NO_YES = ("no", "yes")

ABUTMENT_COLUMNS = (
    Column(
        "kind",
        help="pier (if blank) or abutment",
        aliases=("foundation kind", "support type", "substructure type"),
        choices=KINDS,
        synonyms={"bent": "pier", "abut": "abutment", "end bent": "abutment"},
    ),
    Column(
        "abutment_shape",
        help="shape of the abutment",
        aliases=("abutment type",),
        choices=ABUTMENT_SHAPES,
        synonyms={
            "sloping": "spill-through",
            "vertical wall": "vertical",
            "wing walls": "wing wall",
            "vertical with wing walls": "wing wall",
            "vertical wall with wing walls": "wing wall",
        },
    ),
    Column(
        "embankment_length",
        "length",
        "length of the embankment, projected across the flow",
        ("abutment length",),
        high=50_000,
    ),
    Column("floodplain_width", "length", "width of the floodplain on the abutment's side", high=50_000),
    Column(
        "embankment_angle",
        "angle",
        "angle of the embankment to the flow; over 90 if it points upstream",
        ("abutment angle",),
        high=180,
        positive=True,
    ),
    Column("approach_depth", "length", "flow depth upstream of the abutment, y1", high=100),
    Column("approach_unit_discharge", "unit_discharge", "discharge per unit width upstream, q1", high=1500),
    Column(
        "opening_unit_discharge", "unit_discharge", "discharge per unit width in the opening, q2", high=1500
    ),
    Column("amplification", "number", "NCHRP 24-20's factor, in place of its charts", low=1, high=5),
    flow_column("blocked_discharge", "approach flow that the embankment blocks"),
    Column("blocked_area", "area", "area of the approach flow that the embankment blocks", high=5e6),
    Column(
        "abutments",
        help="why the bridge's abutments need no assessment",
        choices=ABUTMENT_STATEMENTS,
        synonyms={"rock": "on rock", "protected by design": "protected"},
    ),
)
SITE_COLUMNS = (
    Column(
        "station", "length", "position along the bridge", low=-1e6, high=1e6, exact=True, informative=True
    ),
    Column("datum", help="vertical datum of the elevations, such as NAVD88", aliases=("vertical datum",)),
    elevation_column(
        "water_surface_elevation", "elevation of the water just upstream, in this flow", "WSE", "WSEL"
    ),
    elevation_column("thalweg_elevation", "elevation of the lowest bed at the bridge", "thalweg elev"),
    Column(
        "channel_stability",
        help="stable, if a study shows that the channel will not move to the floodplain piers",
        aliases=("lateral stability",),
        choices=CHANNELS,
        synonyms={"migrating": "unstable", "meandering": "unstable"},
    ),
    Column("dune_height", "length", "height of dunes on the bed, for HEC-18's K3", high=30),
    Column("debris_width", "length", "width of a surveyed debris raft, across the flow", high=100),
    Column("debris_height", "length", "thickness of a surveyed debris raft", high=50),
    Column("debris_shape", help="shape of the raft's section", choices=RAFTS),
)
HISTORY_COLUMNS = (
    Column(
        "date",
        DATETIME,
        "date of the measured scour",
        ("measurement date", "date measured"),
        informative=True,
    ),
    Column(
        "timing",
        help="when the scour was measured",
        choices=TIMINGS,
        synonyms={"during flood": "during flow", "after flood": "post flood", "low water": "historical"},
        informative=True,
    ),
    Column("scour_method", help="how the scour was measured"),
    Column(
        "year_built",
        "number",
        "year that the bridge was built",
        low=1000,
        high=2200,
        exact=True,
        informative=True,
    ),
    Column(
        "countermeasure",
        help="protection already in place",
        choices=COUNTERMEASURES,
        synonyms={
            "no": "none",
            "rock riprap": "riprap",
            "sheet piling": "cut-off",
            "spur dike": "guide bank",
            "designed": "designed riprap",
            "protected by design": "designed riprap",
        },
        informative=True,
    ),
    Column(
        "drainage_area", "area", "drainage area at the bridge", high=1e13, positive=True, informative=True
    ),
)
# Written by `import-ras` and `hydraulics`. An engineer may fill them in too.
HYDRAULICS_COLUMNS = (
    Column("flow_name", help="name of this flow, such as overtopping", aliases=("profile",)),
    Column(
        "rating_only",
        help="yes if this flow only traces the rating, and is not a flood to check",
        choices=NO_YES,
        synonyms={"true": "yes", "false": "no", "y": "yes", "n": "no"},
    ),
    Column("hydraulics_warning", help="why this row's hydraulics cannot clear the foundation"),
    Column("hydraulics_note", help="how this row's hydraulics were found, for the sheet"),
)
BRIDGE_COLUMNS = (*ABUTMENT_COLUMNS, *SITE_COLUMNS, *HISTORY_COLUMNS, *HYDRAULICS_COLUMNS)
