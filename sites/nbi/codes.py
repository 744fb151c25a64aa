"""The codes of the 1995 Coding Guide, and the words that InfoBridge writes in their place."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..errors import UsageError

RATINGS = tuple("0123456789N")
SCOUR_CODES = (*RATINGS, "T", "U")  # item 113
SCOUR_CRITICAL = RATINGS[:4]
OBSERVED = ("1", "2")  # serious scour has been seen
STABLE = ("4", "5", "8", "9")  # without countermeasures, which code 7 has
# As pandas saves a column with blanks, and as a database pads one.
AS_DECIMALS = {form.format(code): code for code in RATINGS[:10] for form in ("{}.0", "0{}")}
CULVERT = 19  # item 43B
WATERWAY = 5  # item 42B: this code and those above it have water below
DETOUR_CODES = {199_000: "199 km: a cap or no detour", 999_000: "999 km: no detour"}
FOUNDATIONS = ("unknown", "footing", "timber piles", "piles", "shafts", "rock")  # least secure first
# Item 22's codes, by the words that `owner_codes` takes.
OWNERS = {
    "state": (1, 11, 21, 31),
    "county": (2,),
    "town": (3,),
    "city": (4,),
    "local": (2, 3, 4, 12, 25, 32),
    "private": (26,),
    "railroad": (27,),
    "tribal": (61,),
    "federal": tuple(code for code in range(60, 80) if code != 61),
}
_STATES = """Alabama, Alaska, , Arizona, Arkansas, California, , Colorado, Connecticut, Delaware,
    District of Columbia, Florida, Georgia, , Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana,
    Maine, Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada,
    New Hampshire, New Jersey, New Mexico, New York, North Carolina, North Dakota, Ohio, Oklahoma, Oregon,
    Pennsylvania, , Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, ,
    Washington, West Virginia, Wisconsin, Wyoming"""  # in order of FIPS code, which skips five numbers
# For each item, patterns of its words and their codes. The first pattern found decides.
WORDS: Mapping[str, Mapping[str, int]] = {
    "state": {f"^{name.strip()}$": code for code, name in enumerate(_STATES.split(","), 1) if name.strip()}
    | {"samoa": 60, "guam": 66, "mariana": 69, "puerto rico": 72, "virgin islands": 78},
    "owner": {
        "state highway": 1,
        "county": 2,
        "town": 3,
        "city|municipal": 4,
        "state park": 11,
        "local park": 12,
        "other state": 21,
        "other local": 25,
        "private": 26,
        "railroad": 27,
        "state toll": 31,
        "local toll": 32,
        "tribal": 61,
        "indian affairs": 62,
        "fish and wildlife": 63,
        "forest service": 64,
        "national park": 66,
        "tennessee valley": 67,
        "land management": 68,
        "reclamation": 69,
        "corps of engineers.*military": 71,
        "corps of engineers": 70,
        "air force": 72,
        "navy|marines": 73,
        "army": 74,
        "nasa": 75,
        "washington airports": 76,
        "federal": 60,
        "unknown": 80,
    },
    "road_class": {
        "urban.*interstate": 11,
        "interstate": 1,
        "freeway|expressway": 12,
        "urban.*principal": 14,
        "principal": 2,
        "urban.*minor arterial": 16,
        "minor arterial": 6,
        "major collector": 7,
        "minor collector": 8,
        "collector": 17,
        "urban.*local": 19,
        "local": 9,
    },
    "service_under": {
        "relief": 9,
        "waterway": WATERWAY,
        "highway": 1,
        "railroad": 2,
        "pedestrian": 3,
        "other": 0,
    },
    "structure_type": {"culvert": CULVERT, "[a-z]": 0},  # only a culvert is told apart
}


def translated(values: pd.Series, meaning: Callable[[str], object], dtype: str = "float64") -> pd.Series:
    """`meaning` of each cell, worked out once for each different one. A blank stays blank."""
    which, distinct = pd.factorize(values)
    meanings = pd.array([*map(meaning, distinct), np.nan], dtype)
    return pd.Series(meanings.take(which), values.index, dtype)


def first_match(patterns: Mapping[str, Any], text: str) -> Any:
    return next((code for pattern, code in patterns.items() if re.search(pattern, text, re.IGNORECASE)), None)


def code_of(words: str, item: str) -> float:
    """The code in "2", in "02 - County" or in "County Highway Agency". NaN if there is none."""
    digits = re.match(r"\d{1,3}\b", words)
    code = digits[0] if digits else first_match(WORDS[item], words)
    return np.nan if code is None else float(code)


def owner_codes(owners: Iterable[str | int]) -> list[int]:
    """Item 22's codes for words such as "county", or for the codes themselves."""
    codes: list[int] = []
    for owner in (part.strip().lower() for item in owners for part in str(item).split(",")):
        if owner not in OWNERS and not (owner.isdecimal() and len(owner) <= 2):
            raise UsageError(
                f"Unknown owner {owner!r}. Use a code of item 22, such as 01, or: {', '.join(OWNERS)}."
            )
        codes += OWNERS.get(owner) or [int(owner)]
    return codes
