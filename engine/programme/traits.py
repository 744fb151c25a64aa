"""What the inventory says of a bridge that bears on scour, as figures for a model and as words for a reason.

Every layout has these items. None of them is derived from the scour code.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...sites.display import Display
from ...sites.nbi.codes import CULVERT, FOUNDATIONS, OWNERS, translated
from ..hyrisk import rating

# Item 26 without its division into rural and urban, which SNBI drops.
_ROAD_RANKS = {1: 1, 11: 1, 12: 2, 2: 2, 14: 2, 6: 6, 16: 6, 7: 7, 17: 7, 8: 8, 9: 9, 19: 9}


class Trait(NamedTuple):
    figures: tuple[str, ...]  # columns of `figures`
    words: Callable[[pd.DataFrame], "pd.Series | str"]


def figures(bridges: pd.DataFrame) -> pd.DataFrame:
    """NaN where the file is silent."""
    length = bridges["length"].where(bridges["length"] > 0)
    width = bridges["deck_width"].where(bridges["deck_width"] > 0, bridges["road_width"])
    founded = bridges["foundation"].isin(FOUNDATIONS[1:])
    columns = {
        **{name: bridges[name] for name in ("year_built", "latitude", "longitude")},
        "spans": np.log(bridges["spans"]),
        "length": np.log(length),
        "span_length": np.log(length / bridges["spans"]),
        "width": np.log(width.where(width > 0)),
        "culvert": (bridges["structure_type"] == CULVERT).where(bridges["structure_type"].notna()),
        "condition": _condition(bridges),
        "channel": rating(bridges["channel_rating"]),
        "waterway": rating(bridges["waterway_rating"]),
        "traffic": np.log1p(bridges["traffic"]),
        "road": bridges["road_class"].map(_ROAD_RANKS),
        **{
            name: bridges["owner"].isin(OWNERS[name]).where(bridges["owner"].notna())
            for name in ("state", "federal")
        },
        **{name: (bridges["foundation"] == name).where(founded) for name in FOUNDATIONS[1:]},
    }
    return pd.DataFrame(columns, bridges.index).astype(float)


def _condition(bridges: pd.DataFrame) -> pd.Series:
    return pd.Series(
        np.fmin(rating(bridges["substructure_rating"]), rating(bridges["culvert_rating"])), bridges.index
    )


def _spelled(form: str, values: pd.Series) -> pd.Series:
    return translated(values.round(), form.format, "str")


def _size(bridges: pd.DataFrame) -> pd.Series:
    spans = translated(bridges["spans"], lambda spans: f"{spans:.0f} span{'s' * (spans != 1)}", "str")
    length = _spelled("{:,.0f} ft long", Display("us").value(bridges["length"]))
    return (spans + ", " + length).fillna(spans).fillna(length)


def _rated(bridges: pd.DataFrame) -> pd.Series:
    condition = _condition(bridges)
    of_culvert = condition == rating(bridges["culvert_rating"])
    return _spelled("substructure rated {:.0f}", condition).mask(
        of_culvert, _spelled("culvert rated {:.0f}", condition)
    )


TRAITS = (
    Trait(("year_built",), lambda bridges: _spelled("built in {:.0f}", bridges["year_built"])),
    Trait(("spans", "length", "span_length"), _size),
    Trait(("condition",), _rated),
    Trait(("channel",), lambda bridges: "channel rated " + bridges["channel_rating"].astype("str")),
    Trait(("waterway",), lambda bridges: bridges["overtopping"].astype("str") + " overtopping"),
    Trait(("latitude", "longitude", "state_rate"), lambda _: "its place"),
    Trait(
        ("culvert",),
        lambda bridges: (bridges["structure_type"] == CULVERT).map(
            {True: "a culvert", False: "not a culvert"}
        ),
    ),
    Trait(("traffic", "road", "width"), lambda _: "its kind of road"),
    Trait(("state", "federal"), lambda _: "its owner"),
    Trait(FOUNDATIONS[1:], lambda bridges: "on " + bridges["foundation"].replace("footing", "footings")),
)
