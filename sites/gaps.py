"""Filling the gaps in an inventory, and keeping a note of each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..physics.duration import baseline_duration
from ..physics.shapes import SQUARE, fold_angle, projected_width
from ..physics.threshold import khan_ismael_velocity, shields_velocity
from .conditions import BEDS, UNKNOWN, Codes, Conditions, Floats
from .grouping import Groups, bridge_numbers, group_min, pier_numbers
from .rejection import ESSENTIAL, essentials, numbers, sort_rows
from .tables import Table

# The inputs that can be filled in. Bit i of a record's `assumed` stands for ASSUMABLE[i].
ASSUMABLE = (
    "width",
    "length",
    "attack_angle",
    "nose",
    "velocity",
    "depth",
    "d50",
    "sigma_g",
    "bed",
    "critical_velocity",
    "duration",
)
# A fine, uniform sand moves at the lowest velocity and cannot armour.
SAND = {"d50": 0.0002, "sigma_g": 1.3, "bed": BEDS.index("non-cohesive")}
NEIGHBOURS = 5


@dataclass(frozen=True)
class Prepared:
    """The usable records of an inventory, ready to score. `bridge` and `pier` number each record's group."""

    records: pd.DataFrame
    conditions: Conditions
    assumed: NDArray[np.uint16]
    bridge: Groups
    pier: Groups
    rejected: pd.DataFrame


def codes(records: pd.DataFrame, name: str) -> Codes:
    """A column of choices as codes: all UNKNOWN where the table has no such column."""
    if name not in records:
        return np.full(len(records), UNKNOWN, np.int8)
    return np.array(records[name].array.codes, np.int8)


def with_neighbours(records: pd.DataFrame, usable: NDArray[np.bool_]) -> pd.DataFrame:
    """Add `neighbours_width` and the like: each gap's distance-weighted mean over the nearest whole records."""
    given = np.column_stack(list(essentials(records).values()))
    blank = np.isnan(given)
    if not blank[usable].any():
        return records
    from scipy.spatial import KDTree

    donors = given[usable & ~blank.any(axis=1)]
    scale = np.where(donors.std(axis=0) > 0, donors.std(axis=0), 1.0)
    for gap in np.unique(blank[usable & blank.any(axis=1)], axis=0):
        rows = usable & (blank == gap).all(axis=1)
        # Donors at one point are pooled, so that ties do not depend on the order of the rows.
        points, pool = np.unique(donors[:, ~gap] / scale[~gap], axis=0, return_inverse=True)
        means = pd.DataFrame(donors[:, gap]).groupby(pool.ravel()).mean().to_numpy()
        nearest = list(range(1, min(NEIGHBOURS, len(points)) + 1))
        distance, index = KDTree(points).query(given[np.ix_(rows, ~gap)] / scale[~gap], nearest)
        weight = 1 / np.maximum(distance, 1e-12)[:, :, None]
        given[np.ix_(rows, gap)] = (weight * means[index]).sum(axis=1) / weight.sum(axis=1)
    return records.assign(**{f"neighbours_{name}": given[:, at] for at, name in enumerate(ESSENTIAL)})


def fill_gaps(records: pd.DataFrame, bridge: Groups, method: str) -> tuple[Conditions, NDArray[np.uint16]]:
    """Usable records as conditions to score, and the bit mask of what was assumed for each."""
    assumed = np.zeros(len(records), np.uint16)

    def fill(name: str, values: Floats, default: Floats | float) -> Floats:
        blank = np.isnan(values)
        assumed[:] |= blank.astype(np.uint16) << ASSUMABLE.index(name)
        return np.where(blank, default, values)

    def column(name: str, default: Floats | float) -> Floats:
        return fill(name, numbers(records, name), default)

    def choice(name: str) -> Floats:
        given = codes(records, name)
        return np.where(given == UNKNOWN, np.nan, given)

    def sediment(name: str, values: Floats) -> Floats:
        """The bridge's most erodible record stands in for a blank one."""
        if not np.isnan(values).any():
            return values.copy()
        return fill(name, values, np.nan_to_num(group_min(values, bridge), nan=SAND[name])[bridge])

    given_normal = numbers(records, "width_normal")
    width = column(
        "width", np.where(np.isnan(given_normal), numbers(records, "neighbours_width"), given_normal)
    )
    velocity = column("velocity", numbers(records, "neighbours_velocity"))
    depth = column("depth", numbers(records, "neighbours_depth"))
    length = column("length", width)
    angle = fold_angle(column("attack_angle", 0.0))
    nose = fill("nose", choice("nose"), SQUARE).astype(np.int8)
    d50 = sediment("d50", numbers(records, "d50"))
    spread = numbers(records, "d84") / numbers(records, "d50")  # sigma_g of a log-normal bed
    sigma_g = sediment("sigma_g", column("sigma_g", spread))
    threshold = khan_ismael_velocity(d50, sigma_g) if method == "published" else shields_velocity(d50, depth)
    critical_velocity = column("critical_velocity", threshold)
    conditions = Conditions(
        width=width,
        width_normal=np.fmax(given_normal, projected_width(width, length, angle, nose)),
        length=length,
        attack_angle=angle,
        nose=nose,
        pier_type=codes(records, "pier_type"),
        debris=codes(records, "debris"),
        bed=sediment("bed", choice("bed")).astype(np.int8),
        d50=d50,
        sigma_g=sigma_g,
        velocity=velocity,
        depth=depth,
        critical_velocity=critical_velocity,
        duration=column("duration", baseline_duration(velocity, depth, critical_velocity)),
    )
    return conditions, assumed


def prepare(inventory: Table, method: str = "field") -> Prepared:
    """Reject the rows that `method` cannot use, and fill the gaps in the others."""
    usable, rejected = sort_rows(inventory, method)
    records = with_neighbours(inventory.records, usable)[usable].reset_index(drop=True)
    bridge = bridge_numbers(records)
    return Prepared(
        records, *fill_gaps(records, bridge, method), bridge, pier_numbers(records, bridge), rejected
    )
