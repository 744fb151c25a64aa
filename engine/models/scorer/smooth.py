"""Kernels for the smooth members: radial basis functions and polynomials."""

from collections.abc import Callable
from functools import partial
from math import log, sqrt

import numpy as np

from ....physics.compiled import kernel
from .members import Polynomial, RadialBasis
from .vectors import as_exponent, load, multiply_add, repeat, store, total, where

POINTS = 64  # support points taken at once
ROWS = 32  # rows that a polynomial takes at once
_FARTHEST = 1e15  # scaled inputs are held here, so that their squares fit a float32

Scorer = Callable[[np.ndarray, np.ndarray], None]


def radial_basis_scorer(member: RadialBasis, slot: int) -> Scorer:
    dtype = np.float32 if member.single else np.float64
    stretch = sqrt(0.5 / log(2))  # turns exp(-d^2 / 2) into 2^-(d^2)
    points = np.column_stack([member.support * stretch, member.coefficient])
    points = np.pad(points, ((0, -len(points) % POINTS), (0, 0)))
    groups = points.reshape(-1, POINTS, points.shape[1]).transpose(0, 2, 1).astype(dtype, order="C")
    # 2^-x on [-1/2, 1/2], to the last place of each type
    series = np.polynomial.Chebyshev.interpolate(lambda x: 2.0**-x, 5 if member.single else 11, [-0.5, 0.5])
    powers = tuple(series.convert(kind=np.polynomial.Polynomial).coef[::-1].astype(dtype))
    limits = np.finfo(dtype)
    rounder = dtype(1.5 * 2.0**limits.nmant + limits.maxexp - 1)
    scaling = (member.columns, member.centre, stretch / member.scale)
    return partial(_radial_basis, *scaling, groups, powers, rounder, member.base, slot)


@kernel
def _radial_basis(
    columns: np.ndarray,
    centre: np.ndarray,
    gain: np.ndarray,
    groups: np.ndarray,
    powers: tuple[float, ...],
    rounder: float,
    base: float,
    slot: int,
    table: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Support points lie across the lanes. `groups` is (group, coordinates then coefficient, POINTS)."""
    count = len(columns)
    point = np.empty(count, groups.dtype)
    zero = repeat(rounder - rounder, POINTS)
    for row in range(len(table)):
        for c in range(count):
            point[c] = min(max((table[row, columns[c]] - centre[c]) * gain[c], -_FARTHEST), _FARTHEST)
        result = zero
        for start in range(0, groups.size, (count + 1) * POINTS):
            distance = zero
            for c in range(count):
                gap = load(groups, start + c * POINTS, POINTS) - point[c]
                distance = multiply_add(gap, gap, distance)
            distance = where(distance < 80, distance, 80)  # 2^-80 is nothing, yet far from slow subnormals
            # Taking it from `rounder` leaves the biased exponent of 2^-round(distance) in the lowest bits.
            rounded = repeat(rounder, POINTS) - distance
            fraction = distance + (rounded - rounder)
            series = repeat(powers[0], POINTS)
            for power in powers[1:]:
                series = multiply_add(series, fraction, power)
            coefficient = load(groups, start + count * POINTS, POINTS)
            result = multiply_add(series, as_exponent(rounded) * coefficient, result)
        scores[row, slot] = base + total(result)


def polynomial_scorer(member: Polynomial, slot: int) -> Scorer:
    scaling = (member.columns, member.centre, 1 / member.scale)
    return partial(_polynomial, *scaling, member.parent, member.factor, member.coefficient, slot)


@kernel
def _polynomial(
    columns: np.ndarray,
    centre: np.ndarray,
    gain: np.ndarray,
    parent: np.ndarray,
    factor: np.ndarray,
    coefficient: np.ndarray,
    slot: int,
    table: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Rows lie across the lanes."""
    scaled = np.empty((len(columns), ROWS))
    terms = np.empty((len(parent), ROWS))
    for start in range(0, len(table), ROWS):
        rows = min(ROWS, len(table) - start)
        for c in range(len(columns)):
            store(scaled, c * ROWS, repeat(0.0, ROWS))
            for row in range(rows):
                scaled[c, row] = (table[start + row, columns[c]] - centre[c]) * gain[c]
        store(terms, 0, repeat(1.0, ROWS))
        result = repeat(coefficient[0], ROWS)
        for k in range(1, len(parent)):
            term = load(terms, parent[k] * ROWS, ROWS) * load(scaled, factor[k] * ROWS, ROWS)
            store(terms, k * ROWS, term)
            result = multiply_add(term, coefficient[k], result)
        store(terms, 0, result)
        for row in range(rows):
            scores[start + row, slot] = terms[0, row]
