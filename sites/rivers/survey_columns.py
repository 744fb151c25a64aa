"""The four sheets of a survey workbook, and an example to fill in."""

from dataclasses import replace

import pandas as pd

from ..columns import Column
from ..display import Display
from ..risk_columns import LARGEST_DISCHARGE, elevation_column, size_column
from .details import DETAIL_COLUMNS

_DETAILS = {column.name: column for column in DETAIL_COLUMNS}
_BRIDGE = replace(_DETAILS["bridge_id"], required=True)
_STATION = Column(
    "station",
    "length",
    "distance across the river",
    ("offset", "sta"),
    required=True,
    low=-1e6,
    high=1e6,
    exact=True,
)


def _roughness(name: str, help: str, *aliases: str) -> Column:
    return Column(name, "number", help, aliases, low=0.008, high=1)


def _slope(name: str, help: str, *aliases: str) -> Column:
    return Column(name, "number", help, aliases, high=0.2, positive=True)


OWN_COLUMNS = {
    "Bridges": (
        _BRIDGE,
        replace(_DETAILS["low_chord_elevation"], required=True),
        replace(
            elevation_column("deck_elevation", "top of the deck, or of a solid parapet", "top of deck"),
            required=True,
        ),
        elevation_column("road_elevation", "low point of the approach roads; the deck's if blank"),
        replace(size_column("deck_width", "width of the deck, along the flow"), required=True),
        replace(_roughness("channel_n", "Manning's n of the channel", "n channel"), required=True),
        _roughness("floodplain_n", "Manning's n of the floodplains", "overbank n", "n floodplain"),
        _slope(
            "slope", "slope of the stream, as a fraction: 0.002 is 2 in 1,000", "stream slope", "bed slope"
        ),
        _slope("slope_low", "the least that the slope may be; half of it if blank"),
        _slope("slope_high", "the most that the slope may be; twice it if blank"),
        Column("roughness_range", "number", "share by which n may be wrong; 0.2 if blank", high=0.9),
    ),
    "Sections": (
        _BRIDGE,
        Column(
            "distance",
            "length",
            "from the bridge's upstream face: positive upstream, negative downstream",
            ("distance upstream",),
            low=-1e5,
            high=1e5,
            exact=True,
        ),
        _STATION,
        replace(
            elevation_column("elevation", "elevation of the ground", "ground elevation", "elev"),
            required=True,
        ),
        Column(
            "bank",
            help="marks the top of each bank of the channel",
            choices=("left", "right"),
            synonyms={
                "l": "left",
                "lb": "left",
                "left bank": "left",
                "r": "right",
                "rb": "right",
                "right bank": "right",
            },
        ),
        _roughness("manning_n", "Manning's n from this point to the next, if not the bridge's", "n"),
    ),
    "Supports": (
        _BRIDGE,
        replace(_DETAILS["pier_id"], required=True),
        replace(_DETAILS["kind"], required=True),
        replace(_STATION, help="a pier's centre, or the face of an abutment, on the section at the bridge"),
    ),
    "Floods": (
        _BRIDGE,
        Column("flow_name", help="name of the flood, if it has no return period", aliases=("flood",)),
        Column("return_period", "years", "return period", ("recurrence interval",), low=1, high=1e6),
        Column(
            "discharge",
            "discharge",
            "peak flow",
            (),
            ("Q", "flow"),
            required=True,
            high=LARGEST_DISCHARGE,
            positive=True,
            exact=True,
        ),
        elevation_column(
            "tailwater_elevation", "known water level at the section farthest downstream", "tailwater"
        ),
    ),
}


def _with_details(sheet: str) -> tuple[Column, ...]:
    own = {column.name for column in OWN_COLUMNS[sheet]} | {"pier_id", "kind", "station"}
    return (*OWN_COLUMNS[sheet], *(column for column in DETAIL_COLUMNS if column.name not in own))


# These two sheets also take any column of the inventory that does not change with the flow.
WITH_DETAILS = ("Bridges", "Supports")
SURVEY_COLUMNS = OWN_COLUMNS | {sheet: _with_details(sheet) for sheet in WITH_DETAILS}

EXAMPLE = "Example (replace these rows)"
_OFFERED = {
    "Bridges": ("d50", "degradation", "channel_stability", "datum", "latitude", "longitude"),
    "Supports": (
        "width",
        "length",
        "attack_angle",
        "nose",
        "debris",
        "abutment_shape",
        "foundation_depth",
        "critical_elevation",
    ),
}
_GROUND = [
    (0, 118),
    (60, 108),
    (190, 106),
    (205, 100),
    (250, 98),
    (295, 100),
    (310, 106),
    (440, 108),
    (500, 118),
]
_PIER = {"kind": "pier", "width": 3, "length": 30, "attack_angle": 0, "nose": "round", "foundation_depth": 20}
_EXAMPLE_ROWS: dict[str, list[dict]] = {  # in feet
    "Bridges": [
        {"low_chord_elevation": 113, "deck_elevation": 117, "deck_width": 30, "channel_n": 0.035}
        | {"floodplain_n": 0.08, "slope": 0.001, "d50": 1.8, "degradation": 0}
    ],
    "Sections": [
        {"distance": 0, "station": x, "elevation": z, "bank": {190: "left", 310: "right"}.get(x)}
        for x, z in _GROUND
    ],
    "Supports": [
        {"pier_id": "A", "kind": "abutment", "station": 170, "foundation_depth": 20},
        {"pier_id": "1", "station": 225} | _PIER,
        {"pier_id": "2", "station": 275} | _PIER,
        {"pier_id": "B", "kind": "abutment", "station": 330, "foundation_depth": 20},
    ],
    "Floods": [
        {"return_period": years, "discharge": flow} for years, flow in ((10, 3000), (100, 5500), (500, 7500))
    ],
}


def survey_template(system: str) -> dict[str, tuple[pd.DataFrame, tuple[Column, ...]]]:
    """Each sheet's table, with one made-up bridge in "us" or "si" units, and its columns in the same order."""
    scales = {name: Display("us").unit(name).factor for name in ("length", "discharge") if system == "si"}
    sheets = {}
    for sheet, rows in _EXAMPLE_ROWS.items():
        columns = (*OWN_COLUMNS[sheet], *(_DETAILS[name] for name in _OFFERED.get(sheet, ())))
        table = pd.DataFrame(rows, columns=[column.name for column in columns])
        table["bridge_id"] = EXAMPLE
        for column in columns:
            if column.dimension in scales:
                table[column.name] = (table[column.name].astype(float) * scales[column.dimension]).round(2)
        sheets[sheet] = table.set_axis([column.header(system) for column in columns], axis=1), columns
    return sheets
