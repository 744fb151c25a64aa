"""The yearly hazard of undermining, summed over spans of a foundation's life, for each value of its lasting error.

A flood's error, as a normal score, has a part that stays with the foundation and a part that is drawn each year. Given
the first, the years are independent. So every figure here is a row over OFFSETS, the values that the first may take.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...physics.compiled import kernel
from ...sites.conditions import Floats
from ...sites.grouping import Groups

OFFSETS = np.arange(-9, 7, 0.5)  # the lasting part, in standard deviations of the yearly part
SCORES = (-9.0, 9.0)  # a score is held within these
# Scores are tabulated against a depth's excess over the estimate, as in `models.pier.distribution`.
_PER_EXCESS = 128
EXCESSES = np.arange(-_PER_EXCESS, 48 * _PER_EXCESS) / _PER_EXCESS
_WIDTH, _WIDEST, _PER_SCORE = len(OFFSETS), 16.0, 32
MOST_LASTING = 0.68  # share of the variance: with more, the offsets and the scores would run off their tables
# Pade's form of -ln(1 - p) in s = p / (2 - p). It is within 0.1% up to p = 0.85, and stays finite at 1.
_OVER, _UNDER = tuple(map(np.float32, (1890, -1470, 128))), tuple(map(np.float32, (945, -1050, 225)))

Rows = NDArray[np.float32]


class Knots(NamedTuple):
    """The scour at each knot of the curves, in m."""

    x: Floats  # the discharge, to the power in which scour is nearly straight
    room: Floats  # for local scour, before any degradation
    estimate: Floats
    spread: Floats
    floor: Floats  # a second scale of the excess, measured from no scour
    contraction: Floats  # its standard deviation


class Lives(NamedTuple):
    """A value for each foundation."""

    first: Groups  # knot
    last: Groups
    river: Groups  # row of the floods
    table: Groups  # row of the scores
    measured: Floats  # local scour that is there already
    yearly: Floats  # standard deviation of the score's yearly part
    degradation: Floats


class Stages(NamedTuple):
    """Moments of a life, at which the hazard is worked out."""

    degraded: Floats  # share of the degradation that has arrived; negative in the past
    flow: Floats  # factor on `Knots.x`


@cache
def _passing() -> Rows:
    """The chance that the yearly part and each offset together pass each score."""
    scores = np.arange(-_WIDEST * _PER_SCORE, _WIDEST * _PER_SCORE + 2) / _PER_SCORE
    gaps, which = np.unique(scores[:, None] - OFFSETS, return_inverse=True)
    chances = np.array([math.erfc(gap / math.sqrt(2)) / 2 for gap in gaps])
    return chances.clip(1e-18).astype(np.float32)[which.reshape(-1, _WIDTH)]  # smaller numbers are slow


@kernel(fastmath={"contract"})
def _hazards(
    knots: Knots,
    lives: Lives,
    stages: Stages,
    floods: Floats,
    chances: Floats,
    tables: Floats,
    passing: Rows,
    score: Floats,
    below: Groups,
    onward: Floats,
    hazards: Rows,
) -> None:
    x, room, estimate, spread, floor, contraction = knots
    chance = np.empty(_WIDTH, np.float32)  # made here, so that the compiler can keep it in registers
    for life in range(len(lives.first)):
        first, last, river, table = lives.first[life], lives.last[life], lives.river[life], lives.table[life]
        measured, per_yearly, degradation = (
            lives.measured[life],
            1 / lives.yearly[life],
            lives.degradation[life],
        )
        for stage in range(len(stages.flow)):
            factor = stages.flow[stage]
            if stage > 0 and degradation == 0 and factor == stages.flow[stage - 1]:
                for at in range(_WIDTH):
                    hazards[life, stage, at] = hazards[life, stage - 1, at]
                continue

            # The least score that undermines the foundation at each knot, or in a smaller flow.
            least = SCORES[1]
            for knot in range(np.uintp(first), np.uintp(last + 1)):
                left = room[knot] - degradation * stages.degraded[stage]
                spare, found = left - estimate[knot], SCORES[0]
                if left > measured:
                    excess = spare / (spread[knot] if spare > 0 else estimate[knot])
                    excess = excess if excess * floor[knot] < left else left / floor[knot]
                    place = (excess + 1) * _PER_EXCESS if excess < 47 else 47.9 * _PER_EXCESS
                    row = np.intp(place)
                    found = tables[table, row] + (place - row) * (tables[table, row + 1] - tables[table, row])
                    if found > 0:
                        share = found * contraction[knot] / spare
                        found /= np.sqrt(1 + share * share)
                least = found if found < least else least
                score[knot] = (least * per_yearly + _WIDEST) * _PER_SCORE

            # Where each class of flood lies among the knots.
            if stage == 0 or factor != stages.flow[stage - 1]:
                low = first
                for flood in range(len(chances)):
                    size = floods[river, flood] * factor
                    while low + 1 < last and x[low + 1] < size:
                        low += 1
                    below[flood] = low
                    onward[flood] = (size - x[low]) / (x[low + 1] - x[low]) if size < x[low + 1] else 1.0

            for at in range(_WIDTH):
                chance[at] = 0
            for flood in range(len(chances)):
                start = score[below[flood]]
                place = start + onward[flood] * (score[below[flood] + np.uintp(1)] - start)
                step = np.uint32(place)
                upper = np.float32(chances[flood] * (place - step))
                lower = np.float32(chances[flood]) - upper
                for at in range(_WIDTH):
                    chance[at] += lower * passing[step, at] + upper * passing[step + np.uint32(1), at]
            for at in range(_WIDTH):
                s = chance[at] / (np.float32(2) - chance[at])
                square = s * s + np.float32(1e-12)  # smaller numbers are slow
                over = _OVER[0] + square * (_OVER[1] + square * _OVER[2])
                hazards[life, stage, at] = s * over / (_UNDER[0] + square * (_UNDER[1] + square * _UNDER[2]))


def hazards(
    knots: Knots, lives: Lives, stages: Stages, floods: Floats, chances: Floats, tables: Floats
) -> Rows:
    """(foundation, stage, offset): minus the logarithm of the chance of standing for a year.

    `floods` holds each river's classes of the year's flood, as `Knots.x`, and `chances` their shares of the years.
    Each row of `tables` holds the normal score of each of EXCESSES.
    """
    found = np.empty((len(lives.first), len(stages.flow), _WIDTH), np.float32)
    scratch = np.empty(len(knots.x)), np.empty(len(chances), np.uintp), np.empty(len(chances))
    _hazards(knots, lives, stages, floods, chances, tables, _passing(), *scratch, found)
    return found
