"""Kernels for the tree members, with rows across the vector lanes.

A block of rows is binned to bytes once, for all members. Each split is then tested on the whole block, with
no branch and no gather. A few rows, or a very large tree, are walked node by node, to the same integers.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
from numba import config, uintp
from numba.core.codegen import get_host_cpu_features

from ....physics.compiled import kernel
from .layout import BYTE, Forest, lay_out
from .members import Trees
from .vectors import load, look_up, repeat, store, where, widen

BLOCK = 256  # rows
GROUP = 32  # rows whose medians are found together
FEW = 8  # a block of fewer rows is quicker to walk

# The longest table that one instruction can look up in, and the most leaves for which that beats plain loads.
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
TABLE, PERMUTED = (16, 256) if "+avx512f" in _FEATURES else (8, 32) if "+avx2" in _FEATURES else (4, 0)


def forest_scorer(members: Mapping[int, Trees]) -> Callable[[np.ndarray, np.ndarray], None]:
    return partial(_score, lay_out(members))


@kernel
def _score(forest: Forest, table: np.ndarray, scores: np.ndarray) -> None:
    """`found` is (group, tree, GROUP) ranks for a median, and one total a row for a sum."""
    most = 1
    for member in forest.members:
        most = max(most, member.trees * member.median)
    found = np.empty(most * BLOCK, np.int32)
    planes = _lined(np.empty((len(forest.edges) // BYTE + len(forest.columns) + 1) * BLOCK, np.int8))
    positions = np.empty(BLOCK, np.uint8)
    cursors = np.empty(len(forest.trees), np.uint32)
    for start in range(0, len(table), BLOCK):
        rows, out = table[start : start + BLOCK], scores[start : start + BLOCK]
        if len(rows) >= FEW:
            _bin(forest.columns, forest.edges, rows, planes)
        for member in forest.members:
            trees = forest.trees[member.first_tree : member.first_tree + member.trees]
            spacing = GROUP * member.median  # from one tree's results to the next's
            stride = max(GROUP, spacing * len(trees))  # from one group's results to the next's
            for row in range(BLOCK):
                found[row] = 0
            if len(rows) < FEW:
                _walk(forest.nodes, trees, rows, cursors, found, spacing, stride)
            else:
                for t in range(len(trees)):
                    if trees[t].leaves > 256:
                        _walk(
                            forest.nodes,
                            trees[t : t + 1],
                            rows,
                            cursors,
                            found[t * spacing :],
                            spacing,
                            stride,
                        )
                    else:
                        _descend(forest.splits, trees[t], planes, positions)
                        _collect(forest.leaves, trees[t], positions, found, t * spacing, stride, spacing == 0)
            for first in range(0, len(rows), GROUP):
                at = first // GROUP * stride
                if member.median:
                    _median(member, trees, found, at)
                for row in range(min(GROUP, len(rows) - first)):
                    result = found[at + row]
                    level = (
                        forest.levels[member.first_level + result] if member.median else member.step * result
                    )
                    out[first + row, member.slot] = member.base + level


@kernel
def _lined(buffer: np.ndarray) -> np.ndarray:
    """From its first cache-line boundary: a vector that straddles two lines takes twice as long to load."""
    return buffer[-np.int64(buffer.ctypes.data) % 64 // buffer.itemsize :]


@kernel
def _bin(columns: np.ndarray, edges: np.ndarray, rows: np.ndarray, planes: np.ndarray) -> None:
    """Count the edges below each value, and deal the count out over its column's planes, BYTE to each."""
    values, below = np.empty(BLOCK), np.empty(BLOCK, np.uint32)
    for column in columns:
        own = edges[column.first_edge :]
        for row in range(len(rows)):
            values[row], below[row] = rows[row, column.index], 0
        span = column.edges + 1
        while span > 1:  # every row's bisection takes the same steps, so they overlap in the processor
            half = span // 2
            for row in range(len(rows)):
                below[row] += half * (own[uintp(below[row] + half - 1)] < values[row])
            span -= half
        for plane in range((column.edges + BYTE - 1) // BYTE):
            target = planes[(column.first_plane + plane) * BLOCK :]
            for row in range(BLOCK):
                target[row] = min(max(np.int32(below[row] - plane * BYTE), 0), BYTE) - 128


@kernel(forceinline=True)
def _descend(splits: np.ndarray, tree: Any, planes: np.ndarray, positions: np.ndarray) -> None:
    """Each row's leaf. A row stands at the leftmost leaf still open to it, until a split sends it right."""
    position = repeat(np.uint8(0), BLOCK)
    for s in range(tree.first_split, tree.first_split + tree.leaves - 1):
        split = splits[uintp(s)]
        beyond = load(planes, split.plane * BLOCK, BLOCK) > split.bin
        position = where(beyond & (position == split.left), split.right, position)
    store(positions, 0, position)


@kernel(forceinline=True)
def _collect(
    leaves: np.ndarray, tree: Any, positions: np.ndarray, found: np.ndarray, at: int, stride: int, add: bool
) -> None:
    """Put, or add, the value of each row's leaf in `found`."""
    first_leaf, count = tree.first_leaf, tree.leaves
    for row in range(0, BLOCK, TABLE):
        target = at + row // GROUP * stride + row % GROUP
        if count <= PERMUTED:
            position = widen(load(positions, row, TABLE))
            value = look_up(load(leaves, first_leaf, TABLE), position)
            for part in range(TABLE, count, TABLE):
                value = where(
                    position < part, value, look_up(load(leaves, first_leaf + part, TABLE), position)
                )
            store(found, target, load(found, target, TABLE) + value if add else value)
        else:
            for lane in range(TABLE):
                leaf = leaves[uintp(first_leaf + positions[uintp(row + lane)])]
                found[uintp(target + lane)] = found[uintp(target + lane)] * add + leaf


@kernel
def _walk(
    nodes: np.ndarray,
    trees: np.ndarray,
    rows: np.ndarray,
    cursors: np.ndarray,
    found: np.ndarray,
    spacing: int,
    stride: int,
) -> None:
    """All the trees step down together, so that their loads overlap."""
    for row in range(len(rows)):
        for t in range(len(trees)):
            cursors[t] = trees[t].root
        moved = True
        while moved:
            moved = False
            for t in range(len(trees)):
                node = nodes[cursors[t]]
                child = node.children[uintp(rows[row, node.column] > node.threshold)]
                moved |= child != cursors[t]
                cursors[t] = child
        for t in range(len(trees)):
            target = row // GROUP * stride + t * spacing + row % GROUP
            found[target] = found[target] * (spacing == 0) + nodes[cursors[t]].value


@kernel(forceinline=True)
def _median(member: Any, trees: np.ndarray, found: np.ndarray, at: int) -> None:
    """The lowest rank with half the weight at or below it, bit by bit. It replaces the first tree's ranks."""
    rank = repeat(np.int32(0), GROUP)
    bit = 1
    while 2 * bit < member.levels:
        bit *= 2
    while bit:
        trial = rank + bit
        lighter = repeat(0, GROUP)
        for t in range(len(trees)):
            lighter = where(load(found, at + t * GROUP, GROUP) < trial, lighter + trees[t].weight, lighter)
        rank = where(lighter < member.half, trial, rank)
        bit //= 2
    store(found, at, rank)
