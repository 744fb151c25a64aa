"""Filling the gaps in an inventory, and keeping a note of each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..physics.duration import baseline_duration
from ..physics.shapes import ROUND, SHARP, SQUARE, fold_angle, projected_width
from .arrays import or_else
from .conditions import BEDS, PIER_TYPES, UNKNOWN, Codes, Conditions, Flags, Floats
from .grouping import Groups, bridge_numbers, group_min, pier_numbers
from .methods import method_named
from .rejection import ESSENTIAL, essentials, is_choice, numbers, reject_invalid_rows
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
_BOULDERS, _WELL_GRADED, _IMMOBILE = 0.25, 12.0, 15.0  # d50 in m, sigma_g, and a critical velocity in m/s
NEIGHBOURS = 5
SIDE_ON = 45.0  # degrees of skew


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
    """Add `estimated_width` and the like: each gap's distance-weighted mean over the nearest whole records."""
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
    return records.assign(**{f"estimated_{name}": given[:, at] for at, name in enumerate(ESSENTIAL)})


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

    def essential(name: str, otherwise: Floats, at_abutment: float) -> Floats:
        """An abutment has no width, and is kept even with no flow. No pier model's figure for it is used."""
        return column(name, np.where(is_choice(records, "kind", "abutment"), at_abutment, otherwise))

    given_normal = numbers(records, "width_normal")
    width = essential("width", or_else(given_normal, numbers(records, "estimated_width")), 1.0)
    velocity = essential("velocity", numbers(records, "estimated_velocity"), 0.0)
    depth = essential("depth", numbers(records, "estimated_depth"), 0.0)
    length = column("length", width)
    angle = fold_angle(column("attack_angle", 0.0))
    nose = fill("nose", choice("nose"), SQUARE).astype(np.int8)
    d50 = sediment("d50", numbers(records, "d50"))
    spread = numbers(records, "d84") / numbers(records, "d50")  # sigma_g of a log-normal bed
    sigma_g = sediment("sigma_g", column("sigma_g", spread))
    critical_velocity = column(
        "critical_velocity", method_named(method).critical_velocity(d50, sigma_g, depth)
    )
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


def was_assumed(assumed: NDArray[np.uint16], name: str) -> Flags:
    return assumed & (1 << ASSUMABLE.index(name)) > 0


def as_the_flow_meets_it(conditions: Conditions, assumed: NDArray[np.uint16]) -> Conditions:
    """With two rules for skewed piers that the models' training records leave open.

    A pier known only by its projected width is not projected again: its length becomes 0, for "not given". And a
    flow that meets mostly the side of a pier gains nothing from a sharp nose.
    """
    c = conditions
    if (projected := was_assumed(assumed, "width") & (c.attack_angle > 0)).any():
        side = np.where(was_assumed(assumed, "length"), 0.0, c.length * np.sin(np.radians(c.attack_angle)))
        width = np.where(projected, np.maximum(c.width, side), c.width)
        c = c._replace(
            width=width,
            width_normal=np.where(projected, width, c.width_normal),
            length=np.where(projected, 0.0, c.length),
        )
    return c._replace(nose=np.where((c.nose == SHARP) & (c.attack_angle > SIDE_ON), np.int8(ROUND), c.nose))


def mildest(c: Conditions, assumed: NDArray[np.uint16]) -> Conditions:
    """With whatever was not given of the pier and its bed as kind to it as it could be."""

    def given(name: str, values: Any, otherwise: Any) -> Any:
        return np.where(was_assumed(assumed, name), otherwise, values).astype(values.dtype)

    width = given("width", c.width, c.width / 4)
    return c._replace(
        width=width,
        width_normal=given("nose", c.width_normal, width),
        attack_angle=given("nose", c.attack_angle, 0.0),
        nose=given("nose", c.nose, SHARP),
        pier_type=np.where(c.pier_type == UNKNOWN, np.int8(PIER_TYPES.index("group")), c.pier_type),
        debris=np.maximum(c.debris, 0),
        bed=given("bed", c.bed, BEDS.index("cohesive")),
        d50=given("d50", c.d50, _BOULDERS),
        sigma_g=given("sigma_g", c.sigma_g, _WELL_GRADED),
        critical_velocity=given("critical_velocity", c.critical_velocity, _IMMOBILE),
        duration=given("duration", c.duration, 0.0),
    )


def prepare(inventory: Table, method: str = "field") -> Prepared:
    """The piers' rows that have no fault, with their gaps filled: what a model may learn from or be scored on."""
    usable, rejected, records = reject_invalid_rows(inventory, method)
    usable = usable & ~records["damaged"].to_numpy() & ~is_choice(records, "kind", "abutment")
    records = with_neighbours(inventory.records, usable)[usable].reset_index(drop=True)
    bridge = bridge_numbers(records)
    return Prepared(
        records, *fill_gaps(records, bridge, method), bridge, pier_numbers(records, bridge), rejected
    )
