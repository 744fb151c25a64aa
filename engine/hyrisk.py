"""HYRISK (Stein et al. 1999): what a bridge's failure would cost, and how likely it is, from its NBI record."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..sites.conditions import Floats
from ..sites.nbi import SCOUR_CODES, read_nbi
from ..sites.nbi.codes import DETOUR_CODES
from ..sites.notes import note
from ..sites.tables import Source
from ..sites.units import FOOT
from .assumptions import Assumptions
from .decisions.status import listed

MILE = 5280 * FOOT
OVERTOPPING = ("remote", "slight", "occasional", "frequent")
NOT_EVALUATED = 6  # item 113's code for it
# Item 26. Collectors count as arterials for overtopping, but not for deaths.
_INTERSTATES, _ARTERIALS, _COLLECTORS, _LOCAL = (1, 11), (2, 6, 12, 14, 16), (7, 17), (8, 9, 19)


def rating(codes: pd.Series) -> Floats:
    """A code from 0 to 9 as a number, and NaN for a letter or a blank."""
    position = codes.cat.codes.to_numpy()
    return np.where((position >= 0) & (position <= 9), position, np.nan)


def worst_rating(bridges: pd.DataFrame) -> Floats:
    """The lowest condition of the substructure, the channel, the culvert and, in SNBI, the scour that was seen."""
    parts = ("substructure", "channel", "culvert", "scour")
    return np.fmin.reduce([rating(bridges[f"{part}_rating"]) for part in parts])


def _exposure(bridges: pd.DataFrame, missing: Assumptions) -> tuple[dict[str, Floats], dict[str, np.ndarray]]:
    """The figures that cost depends on with their gaps filled, and where the gaps were."""
    positive = bridges[["length", "deck_width", "road_width"]].where(lambda sizes: sizes > 0)
    given = {
        "traffic": (bridges["traffic"], missing["traffic"]),
        "truck_share": (bridges["truck_percent"] / 100, missing["truck_share"]),
        "detour": (bridges["detour"].mask(bridges["detour"].isin(DETOUR_CODES)), missing["detour_km"] * 1000),
        "length": (positive["length"], missing["length_m"]),
        # A buried culvert has no deck, but the road over it must be rebuilt.
        "deck_width": (positive["deck_width"], positive["road_width"].fillna(missing["deck_width_m"])),
    }
    return (
        {name: values.fillna(default).to_numpy() for name, (values, default) in given.items()},
        {name: values.isna().to_numpy() for name, (values, _) in given.items()},
    )


def _costs(used: Mapping[str, Floats], road_class: pd.Series, prices: Assumptions) -> dict[str, Floats]:
    band = sum(used["traffic"] >= step for step in prices["traffic_steps"])
    trucks, cars = used["truck_share"], 1 - used["truck_share"]
    miles = used["detour"] / MILE * used["traffic"] * np.take(prices["detour_days"], band)
    per_mile = prices["car_cost_per_mile"] * cars + prices["truck_cost_per_mile"] * trucks
    per_hour = (
        prices["person_cost_per_hour"] * prices["people_per_car"] * cars
        + prices["truck_cost_per_hour"] * trucks
    )
    busiest = (band == len(prices["traffic_steps"])) & ~road_class.isin(_COLLECTORS + _LOCAL)
    deaths = np.where(busiest, prices["busiest_arterial_deaths"], np.take(prices["deaths"], band))
    rebuilding = prices["rebuild_cost_per_m2"] * np.take(prices["rebuild_multiplier"], band)
    return {
        "rebuild_cost": rebuilding * used["length"] * used["deck_width"],
        "detour_cost": miles * (per_mile + per_hour / prices["detour_speed_mph"]),
        "life_cost": deaths * float(prices["cost_per_death"]),
    }


def _overtopping(bridges: pd.DataFrame, lowest: Assumptions) -> np.ndarray:
    """Positions in OVERTOPPING. An unrated waterway counts as frequent, and an unknown road as local."""
    road = bridges["road_class"]
    kind = np.select([road.isin(_INTERSTATES), road.isin(_ARTERIALS + _COLLECTORS)], [0, 1], 2)
    steps = np.array([lowest[name] for name in ("interstate", "arterial", "local")])[kind]
    return (np.nan_to_num(rating(bridges["waterway_rating"]))[:, None] < steps).sum(axis=1)


def _probability(bridges: pd.DataFrame, overtopping: np.ndarray, rows: Assumptions) -> Floats:
    """A bridge with no scour evaluation takes the row for that, or its worst condition rating's if that is higher."""
    table = np.array([rows[f"code_{code}"] for code in range(10)], float)
    code = np.nan_to_num(rating(bridges["scour_code"]), nan=NOT_EVALUATED).astype(int)
    # Only item 113 can say that scour has already brought a bridge down.
    worst = np.fmin(worst_rating(bridges), NOT_EVALUATED).clip(min=1).astype(int)
    return np.maximum(table[code, overtopping], np.where(code == NOT_EVALUATED, table[worst, overtopping], 0))


def hyrisk(bridges: pd.DataFrame, assumptions: Assumptions) -> pd.DataFrame:
    """The records of `read_nbi`, with `failure_cost` and its parts in dollars, and the annual risk.

    `detour` (m) becomes NaN where it was a code, which `detour_flag` names. `assumed` names every stand-in, and
    `known_share` is the part of the loss that would remain if they added nothing.
    """
    settings = assumptions["hyrisk"]
    used, blanks = _exposure(bridges, settings["missing"])
    costs = _costs(used, bridges["road_class"], settings)
    overtopping = _overtopping(bridges, settings["overtopping"])
    probability = _probability(bridges, overtopping, settings["annual_probability"])
    blanks["road_class"] = (
        ~bridges["road_class"].isin(_INTERSTATES + _ARTERIALS + _COLLECTORS + _LOCAL).to_numpy()
    )
    blanks["overtopping"] = np.isnan(rating(bridges["waterway_rating"]))
    known, _ = _exposure(bridges, dict.fromkeys(settings["missing"], 0))
    known_cost = sum(_costs(known, bridges["road_class"], settings).values())
    driest = np.where(blanks["overtopping"], 0, overtopping)
    known_loss = known_cost * _probability(bridges, driest, settings["annual_probability"])
    loss = probability * sum(costs.values())
    blanks["scour_vulnerability"] = (
        ~bridges["scour_code"].isin(set(SCOUR_CODES[:10]) - {str(NOT_EVALUATED)}).to_numpy()
    )
    return bridges.assign(
        **costs,
        failure_cost=sum(costs.values()),
        annual_probability=probability,
        expected_annual_loss=loss,
        known_share=np.divide(known_loss, loss, out=np.ones(len(loss)), where=loss > known_loss),
        critical_probability=np.take(settings["annual_probability"]["code_3"], overtopping),
        width=used["deck_width"],
        overtopping=pd.Categorical.from_codes(overtopping, OVERTOPPING),
        deck_area=used["length"] * used["deck_width"],
        detour=bridges["detour"].mask(blanks["detour"]),
        detour_flag=bridges["detour"].map(DETOUR_CODES).astype("str"),
        scour_code=bridges["scour_code"].astype("str"),
        assumed=pd.Categorical(listed(np.column_stack(list(blanks.values())), list(blanks))),
    )


def consequences(source: Source, assumptions: Assumptions) -> pd.DataFrame:
    """`hyrisk` for every structure of an NBI file. One whose row or scour code is damaged is `unreadable`."""
    table = read_nbi(source, keep_rejected=True)
    if len(table.problems):
        note(
            f"Unusable rows and cells of the NBI file count as blank: {len(table.problems):,}. "
            "`scourcast screen` lists them."
        )
    return hyrisk(table.records, assumptions)
