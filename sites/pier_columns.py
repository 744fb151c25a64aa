"""The inventory's columns for a pier and its flow."""

from ..physics.shapes import NOSES
from .columns import Column
from .conditions import BEDS, DEBRIS, PIER_TYPES

YEAR = 365.25 * 86400
RAREST = 10_000  # years: more is two return periods run together, such as "100 500"


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


def _synonyms(**words: str) -> dict[str, str]:
    return {word: choice.replace("_", "-") for choice, text in words.items() for word in _names(text)}


PIER_COLUMNS = (
    Column(
        "bridge_id",
        help="the bridge's name or number",
        aliases=_names("bridge no, bridge number, bridge #, structure number, structure no, structure id"),
        fallbacks=_names("bridge, bridge name, Stream or Site Name"),
        joined={"Stream or Site Name": "Road"},  # the USGS workbook
    ),
    Column(
        "pier_id",
        help="the pier's name or number on its bridge",
        aliases=_names("pier no, pier number, pier #"),
        fallbacks=_names("pier, pier name, bent, bent no, bent id"),
    ),
    Column(
        "width",
        "length",
        "pier width",
        _names("pier width, nominal pier width"),
        _names("b, diameter, pier diameter"),
        required="width",
        unless="kind",
        high=100,
        positive=True,
    ),
    Column(
        "width_normal",
        "length",
        "pier width projected on the flow",
        _names("pier width normal to flow, width normal to flow, normal width, projected width"),
        ("bn",),
        required="width",
        unless="kind",
        high=100,
        positive=True,
    ),
    Column("length", "length", "pier length", ("pier length",), ("L",), high=300, positive=True),
    Column(
        "attack_angle",
        "angle",
        "angle between the flow and the pier's long axis",
        _names("angle of attack, flow angle of attack, flow angle"),
        _names("angle, attack, skew, skew angle, pier skew, theta, θ"),
        low=-180,
        high=180,
    ),
    Column(
        "nose",
        help="shape of the pier's nose",
        aliases=_names("nose shape, pier nose, pier nose shape"),
        fallbacks=("pier shape",),
        choices=NOSES,
        synonyms=_synonyms(
            round="rounded, round nose, round nosed, semi-circular",
            circular="cylinder, cylindrical, circle, circular cylinder, group of cylinders",
            square="rectangular, rectangle, square nose, square nosed, blunt, flat",
            sharp="triangular, pointed, sharp nose, sharp nosed",
        ),
    ),
    Column(
        "velocity",
        "velocity",
        "approach velocity",
        _names("approach velocity, flow velocity, approach flow velocity"),
        _names("V, Vo, V0, V1, vel"),
        required=True,
        unless="kind",
        high=15,
    ),
    Column(
        "depth",
        "length",
        "approach flow depth; 0 is dry",
        _names("flow depth, approach flow depth, water depth"),
        _names("y, yo, y0, y1"),
        required=True,
        unless="kind",
        borrows="approach_depth",
        high=100,
    ),
    Column(
        "return_period",
        "years",
        "return period of this flow, if it is a design flood",
        _names("recurrence, recurrence interval"),
        low=1,  # less is a probability, put in the wrong column
        high=RAREST,
    ),
    Column(
        "d50",
        "grain",
        "median grain size",
        _names("median grain size, median diameter, bed d50"),
        high=3,
        positive=True,
    ),
    Column(
        "sigma_g",
        "number",
        "gradation of the bed, the root of d84/d16",
        _names("\N{GREEK SMALL LETTER SIGMA}g, geometric standard deviation"),
        _names("sigma, gradation"),
        low=1,
        high=100,
    ),
    Column("d84", "grain", "grain size with 84% finer", high=5, positive=True),
    Column(
        "bed",
        help="bed material",
        aliases=_names("bed material type, bed type"),
        choices=BEDS,
        synonyms=_synonyms(
            non_cohesive="cohesionless, granular, sand, gravel, cobble, cobbles, sand and gravel, sandy gravel",
            cohesive="clay",
        ),
    ),
    Column(
        "critical_velocity",
        "velocity",
        "velocity at which the bed starts to move",
        ("sediment critical velocity",),
        ("Vc",),
        high=15,
        positive=True,
    ),
    Column(
        "duration",
        "time",
        "how long the flow lasts",
        _names("duration of flow, flow duration, flood duration"),
        high=10 * YEAR,
        positive=True,
    ),
    Column(
        "debris",
        help="debris on the pier",
        aliases=_names("debris effects, debris effect"),
        choices=DEBRIS,
        synonyms=_synonyms(
            insignificant="none, no, n, false, negligible, low, light, minor",
            moderate="medium",
            substantial="yes, y, true, heavy, high, severe, significant",
        ),
    ),
    Column(
        "pier_type",
        help="one shaft, or a group of columns or piles",
        choices=PIER_TYPES,
        synonyms=_synonyms(
            single="wall, solid, hammerhead, single column", group="pile group, pile bent, multiple, columns"
        ),
    ),
    Column(
        "scour",
        "length",
        "measured local scour, to show beside the result",
        _names("measured scour, observed scour, scour depth, pier scour depth"),
        ("ys",),
        high=100,
    ),
    Column(
        "latitude",
        "angle",
        "decimal degrees, north positive",
        ("lat",),
        low=-90,
        high=90,
        exact=True,
        informative=True,
    ),
    Column(
        "longitude",
        "angle",
        "decimal degrees, east positive",
        _names("lon, lng, long"),
        low=-180,
        high=180,
        exact=True,
        informative=True,
    ),
)
