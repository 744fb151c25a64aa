"""Scoring by the field method: a physics backbone, times a factor that the members learn.

Every step rises with width, velocity, depth and duration and falls with critical velocity, so the result does too.
"""

import math
from typing import NamedTuple

import numpy as np

from ....physics.compiled import kernel
from ....physics.duration import DAY, baseline_duration
from ....physics.elementary import exp, log
from ....physics.shapes import CIRCULAR, CYLINDER_LENGTH, SHARP, SQUARE
from ....physics.threshold import FINEST, log_profile
from ....sites.conditions import BEDS, DEBRIS, PIER_TYPES, Conditions, Floats
from ....sites.grouping import as_slice
from ..scorer import Ensemble

# The feature table's columns, each with the way it may move scour. The first eight are logarithms.
FEATURES = {
    "width": 1,
    "width_normal": 1,
    "depth": 1,
    "velocity": 1,
    "mobility": 1,
    "grain": -1,  # D50 above 0.2 mm
    "silt": 1,  # D50 below 0.2 mm, so that the sand which stands in for an unknown bed is the worst case
    "gradation": -1,
    "attack_angle": 1,
    "bluntness": 1,
    "group": 0,
    "cohesive": -1,
    "debris": 1,
}
WEIGHTS = (0.4, 0.1, 0.4, 0.05, 0.05)  # of the members, in their order
# The kernels index flattened tables by these constants: a stride known only at run time stops vectorising.
_COLUMNS, _MEMBERS = len(FEATURES), len(WEIGHTS)
TREES = 3  # the first members; the others are the kernel members
POWER = 1.5  # scour = backbone x score^POWER; the root evens out the scatter without logarithms of zero scour
# Debris was moderate on 11% and substantial on 12% of the records that say. Unknown debris counts as that mix.
UNKNOWN_DEBRIS = 0.175
_GRADATIONS = (1.3, 12.0)  # a bed is uniform below the first, and few records lie above the second
_HALF_DEPTH = 5.75 * math.log10(2)  # what halving the depth takes from `log_profile`
_LOGARITHMS, _GRID = 8, 2.0**24
_LEAST_SCORE = 0.1
_AT_ONCE = 16_384  # rows, whose features stay in the processor's cache
_MOST_WIDTHS, _MOST_DEPTHS = 3.5, 6.0  # the estimate approaches these multiples and never passes them
_GROUP, _COHESIVE, _MOST_DEBRIS = PIER_TYPES.index("group"), BEDS.index("cohesive"), len(DEBRIS) - 1


class SpreadTerm(NamedTuple):
    """A feature, held within limits, on which the logarithm of the spread depends linearly."""

    feature: str
    low: float = -math.inf
    high: float = math.inf


SPREAD_TERMS = (
    SpreadTerm("width_normal", math.log(0.03), math.log(0.4)),  # flume scale, where scatter is small
    SpreadTerm("depth", math.log(0.05), 0.0),
    SpreadTerm("width_normal", math.log(1.5)),
    SpreadTerm("gradation", high=math.log(2.0)),
    SpreadTerm("grain", math.log(0.002), math.log(0.25)),  # gravel
    SpreadTerm("attack_angle", high=1.0),
    SpreadTerm("debris"),
    SpreadTerm("cohesive"),
)
_TERM_COLUMNS = np.array([list(FEATURES).index(term.feature) for term in SPREAD_TERMS])
_TERM_LOW, _TERM_HIGH = np.array([term[1:] for term in SPREAD_TERMS]).T.copy()
# The duration exponent; then the spread's constant, its exponent on the estimate, and a slope for each term.
PARAMETERS = 3 + len(SPREAD_TERMS)


@kernel
def _features(c: Conditions, duration_exponent: float, table: Floats, backbone: Floats) -> None:
    for i in range(len(backbone)):
        at = i * _COLUMNS
        wet = (c.velocity[i] > 0) & (c.depth[i] > 0)
        velocity, depth = max(c.velocity[i], 1e-30), max(c.depth[i], 1e-30)
        width, normal = log(c.width[i]), log(c.width_normal[i])
        speed = log(velocity)
        # About velocity over critical shear velocity. The profile at half the depth grows faster with depth than
        # an estimated Vc does, even once a stress has doubled the depth, so a deeper flow never lowers this.
        profile = log_profile(c.d50[i], depth) - _HALF_DEPTH
        mobility = log(velocity * profile / c.critical_velocity[i])
        grain = log(c.d50[i])
        cylinder = (c.nose[i] == CIRCULAR) & (c.length[i] <= CYLINDER_LENGTH * c.width[i])
        debris = UNKNOWN_DEBRIS if c.debris[i] < 0 else c.debris[i] / _MOST_DEBRIS
        table[at], table[at + 1], table[at + 2] = width, normal, log(depth)
        table[at + 3], table[at + 4] = speed, mobility
        table[at + 5], table[at + 6] = max(grain, math.log(FINEST)), min(grain, math.log(FINEST))
        table[at + 7] = log(min(max(c.sigma_g[i], _GRADATIONS[0]), _GRADATIONS[1]))
        table[at + 8] = 0.0 if cylinder else c.attack_angle[i] / 45
        table[at + 9] = 1.0 + (c.nose[i] == SQUARE) - (c.nose[i] == SHARP)
        table[at + 10], table[at + 11] = c.pier_type[i] == _GROUP, c.bed[i] == _COHESIVE
        table[at + 12] = debris
        for column in range(
            _LOGARITHMS
        ):  # a split can lie on a record's own value, so its last bit must not count
            table[at + column] = np.rint(table[at + column] * _GRID) / _GRID

        # No field record has a duration, so a short one is given no credit.
        duration = max(c.duration[i], baseline_duration(velocity, depth, c.critical_velocity[i]))
        felt_depth = -log(1 / depth + 0.05 / c.width_normal[i])  # depth fades out beyond 20 widths
        size = 0.35 * width + 0.05 * normal + 0.13 * felt_depth
        flow = 0.06 * speed + 0.03 * mobility - duration_exponent * log(1 + DAY / duration)
        shape = 0.4 * debris - 0.1 * (c.nose[i] == SHARP)
        still = 1 + 0.02 / velocity  # scour dies away below a few cm/s
        backbone[i] = exp(size + flow + shape) / still if wet else 0.0


def features(conditions: Conditions, duration_exponent: float) -> tuple[Floats, Floats]:
    """The table that the members score, and the backbone in m."""
    table, backbone = np.empty((conditions.size, len(FEATURES))), np.empty(conditions.size)
    _features(conditions, duration_exponent, table.ravel(), backbone)
    return table, backbone


@kernel(forceinline=True)
def kernel_backbone(backbone: Floats) -> Floats:
    """The kernel members take no monotone constraint, so width and flow reach them by a steeper backbone."""
    return backbone * np.sqrt(backbone)


@kernel
def _combine(
    width_normal: Floats,
    depth: Floats,
    backbone: Floats,
    most: Floats,
    base: Floats,
    members: Floats,
    scour: Floats,
) -> None:
    """Turn the members' scores into depths, in place, and average them. Only a flat loop over them vectorises."""
    for i in range(len(scour)):
        for member in range(_MEMBERS):
            most[i * _MEMBERS + member] = min(_MOST_WIDTHS * width_normal[i], _MOST_DEPTHS * depth[i])
            base[i * _MEMBERS + member] = backbone[i] if member < TREES else kernel_backbone(backbone[i])
    for at in range(len(members)):
        score = max(members[at], _LEAST_SCORE)
        room = (most[at] / (base[at] * score * math.sqrt(score))) ** 2
        held = most[at] / math.sqrt(math.sqrt(1 + min(room * room, 1e300)))
        members[at] = held if base[at] > 0 else 0.0
    for i in range(len(scour)):
        total = 0.0
        for member in range(_MEMBERS):
            total += WEIGHTS[member] * members[i * _MEMBERS + member]
        scour[i] = total


def estimate(
    ensemble: Ensemble, conditions: Conditions, duration_exponent: float
) -> tuple[Floats, Floats, Floats]:
    """The members' depths, their combination, and the feature table."""
    table, backbone = features(conditions, duration_exponent)
    members, scour = ensemble.score(table), np.empty(conditions.size)
    scratch = np.empty((2, members.size))
    _combine(conditions.width_normal, conditions.depth, backbone, *scratch, members.ravel(), scour)
    return members, scour, table


def spread_terms(table: Floats, scour: Floats) -> Floats:
    """What `spread` is log-linear in, for fitting its slopes."""
    held = np.clip(table[:, _TERM_COLUMNS], _TERM_LOW, _TERM_HIGH)
    return np.column_stack([np.ones(len(scour)), np.log(scour), held])


@kernel
def spread(table: Floats, scour: Floats, slopes: Floats) -> Floats:
    flat, out = table.flat, np.empty(len(scour))
    for i in range(len(scour)):
        total = slopes[0] + slopes[1] * log(scour[i])
        for term in range(len(_TERM_COLUMNS)):
            total += slopes[2 + term] * min(
                max(flat[i * _COLUMNS + _TERM_COLUMNS[term]], _TERM_LOW[term]), _TERM_HIGH[term]
            )
        out[i] = exp(total) if scour[i] > 0 else 0.0
    return out


def predict(ensemble: Ensemble, conditions: Conditions, parameters: Floats) -> tuple[Floats, Floats, Floats]:
    """The members' depths, their combination and its spread. All are 0 in a dry row, which is not scored."""
    members, (scour, scatter) = np.zeros((conditions.size, _MEMBERS)), np.zeros((2, conditions.size))
    wet = np.flatnonzero((conditions.velocity != 0) & (conditions.depth != 0))
    for start in range(0, len(wet), _AT_ONCE):
        rows = as_slice(wet[start : start + _AT_ONCE])
        members[rows], scour[rows], table = estimate(ensemble, conditions.take(rows), parameters[0])
        scatter[rows] = spread(table, scour[rows], parameters[1:])
    return members, scour, scatter
