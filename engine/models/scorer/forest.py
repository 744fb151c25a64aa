"""Kernels for the tree members.

Rows go in blocks, as sets with one bit a row. For every distinct threshold, the set of rows beyond it is
found once, for all members. A split then costs one AND and one OR for the whole block, with no branch and no
gather. A few rows, or a very large tree, are walked node by node instead, to exactly the same integers.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba import uint64, uintp

from ....physics.compiled import kernel
from .layout import Forest, lay_out
from .members import Trees
from .vectors import TABLE, bits, load, look_up, packed, repeat, store, where, widen

BLOCK = 1024  # rows
WORDS = BLOCK // 64  # in a set of rows
RUN = 32 * TABLE  # rows whose leaf numbers, a byte each, fill eight registers
RUN_WORDS = RUN // 64
GROUP = 32  # rows whose medians are found together
FEW = 24  # fewer rows are quicker to walk
WALKED_FIRST = 10_000  # rows, which take about as long as loading the block kernels does
MOST_LEAVES = 256  # that a byte can number
PERMUTED = {16: 256, 8: 64, 4: 0}[TABLE]  # the most leaves for which `look_up` beats plain loads
COMPARED = {16: 100, 8: 40, 4: 16}[TABLE]  # the most edges for which testing each beats bisection

# Counting references to arrays would cost more than a tree does, and only allocation needs it.
_inner = kernel(_nrt=False)
_rows_seen = 0


class _Scratch(NamedTuple):
    beyond: np.ndarray  # for each edge, the set of rows above it
    passed: np.ndarray  # for each leaf of a tree, the set of rows that end there or further right
    positions: np.ndarray  # each row's leaf in that tree
    found: np.ndarray  # a member's results: (group, tree, GROUP) ranks of a median, or each row's sum
    values: np.ndarray  # one column of the block
    cursors: np.ndarray  # where each bisection, or each walk, stands


def forest_scorer(members: Mapping[int, Trees]) -> Callable[[np.ndarray, np.ndarray], None]:
    return partial(_score, lay_out(members))


def _score(forest: Forest, table: np.ndarray, scores: np.ndarray) -> None:
    """The block kernels take seconds to compile, so a process walks its first rows. Both give the same scores."""
    global _rows_seen
    _rows_seen += len(table)
    (_score_few if len(table) < FEW or _rows_seen < WALKED_FIRST else _score_many)(forest, table, scores)


@kernel
def _score_few(forest: Forest, table: np.ndarray, scores: np.ndarray) -> None:
    found = np.empty(len(forest.trees) * GROUP, np.int32)
    cursors = np.empty(len(forest.trees), np.uint32)
    for start in range(0, len(table), GROUP):
        rows = table[start : start + GROUP]
        for member in forest.members:
            trees = forest.trees[member.first_tree : member.first_tree + member.trees]
            for row in range(GROUP):
                found[row] = 0
            _walk(forest.nodes, trees, rows, cursors, found, GROUP * member.median, GROUP)
            _conclude(forest.levels, member, trees, found, scores[start : start + GROUP])


@kernel
def _score_many(forest: Forest, table: np.ndarray, scores: np.ndarray) -> None:
    most_ranks = 1
    for member in forest.members:
        most_ranks = max(most_ranks, member.trees * member.median)
    scratch = _Scratch(
        _lined(len(forest.edges) * WORDS * 8).view(np.uint64),
        _lined((MOST_LEAVES + 1) * WORDS * 8).view(np.uint64),
        _lined(BLOCK),
        _lined(most_ranks * BLOCK * 4).view(np.int32),
        _lined(BLOCK * 8).view(np.float64),
        _lined(max(BLOCK, len(forest.trees)) * 4).view(np.uint32),
    )
    for start in range(0, len(table), BLOCK):
        _score_block(forest, table[start : start + BLOCK], scratch, scores[start : start + BLOCK])


@kernel
def _lined(size: int) -> np.ndarray:
    """Bytes that start on a cache line: a vector that straddles two takes twice as long to load."""
    buffer = np.empty(size + 64, np.uint8)
    return buffer[-np.int64(buffer.ctypes.data) % 64 :][:size]


@_inner
def _score_block(forest: Forest, rows: np.ndarray, scratch: _Scratch, scores: np.ndarray) -> None:
    found = scratch.found
    for column in forest.columns:
        for row in range(BLOCK):  # a short block is filled with its last row
            scratch.values[row] = rows[uintp(min(row, len(rows) - 1)), uintp(column.index)]
        if column.edges <= COMPARED:
            _compare(column, forest.edges, scratch)
        else:
            _bisect(column, forest.edges, scratch)
    for member in forest.members:
        trees = forest.trees[member.first_tree : member.first_tree + member.trees]
        spacing = GROUP * member.median  # in `found`, from tree to tree; a sum's trees share one place
        stride = max(GROUP, spacing * len(trees))  # and from group to group
        for row in range(BLOCK):
            found[row] = 0
        for t in range(len(trees)):
            own = found[t * spacing :]
            if trees[t].leaves > MOST_LEAVES:
                _walk(forest.nodes, trees[t : t + 1], rows, scratch.cursors, own, spacing, stride)
            else:
                _descend(forest.splits, trees[t], scratch.beyond, scratch.passed)
                _number(scratch.passed, trees[t].leaves, scratch.positions)
                _collect(forest.leaves, trees[t], scratch.positions, own, spacing, stride)
        for first in range(0, len(rows), GROUP):
            _conclude(
                forest.levels, member, trees, found[first // GROUP * stride :], scores[first : first + GROUP]
            )


@_inner
def _conclude(
    levels: np.ndarray, member: Any, trees: np.ndarray, group: np.ndarray, scores: np.ndarray
) -> None:
    """A member's scores for one group of rows, from its sums or its trees' ranks."""
    if member.median:
        _median(member, trees, group)
    for row in range(len(scores)):
        result = levels[member.first_level + group[row]] if member.median else group[row]
        scores[row, member.slot] = member.base + member.step * result


@_inner
def _compare(column: Any, edges: np.ndarray, scratch: _Scratch) -> None:
    """Test the column's values against each of its edges."""
    for word in range(WORDS):
        values = load(scratch.values, word * 64, 64)
        for edge in range(column.first_edge + 1, column.first_edge + column.edges):
            scratch.beyond[uintp(edge * WORDS + word)] = packed(values > edges[uintp(edge)])


@_inner
def _bisect(column: Any, edges: np.ndarray, scratch: _Scratch) -> None:
    """Enter each row in the set of the last edge below it, then join the sets from the top down."""
    values, cursors, beyond = scratch.values, scratch.cursors, scratch.beyond
    first, span = column.first_edge, column.edges
    for row in range(BLOCK):
        cursors[row] = first
    while span > 1:  # every row's bisection takes the same steps, so they overlap in the processor
        half = span // 2
        for row in range(BLOCK):
            # By the sign bit: LLVM would turn a comparison into a branch, which cannot be predicted.
            gap = np.float64(edges[uintp(cursors[row] + half)] - values[row])
            cursors[row] += half & (gap.view(np.int64) >> 63)
        span -= half
    above = repeat(uint64(0), WORDS)
    for edge in range(first, first + column.edges):
        store(beyond, edge * WORDS, above)
    for row in range(BLOCK):
        beyond[uintp(cursors[row] * WORDS + row // 64)] |= uint64(1) << uint64(row % 64)
    for edge in range(first + column.edges - 1, first, -1):
        above = above | load(beyond, edge * WORDS, WORDS)
        store(beyond, edge * WORDS, above)


@_inner
def _descend(splits: np.ndarray, tree: Any, beyond: np.ndarray, passed: np.ndarray) -> None:
    """A row passes to a split's right side if it came to the split and is beyond its edge, or ends further on."""
    store(passed, 0, repeat(~uint64(0), WORDS))
    store(passed, tree.leaves * WORDS, repeat(uint64(0), WORDS))
    for s in range(tree.first_split, tree.first_split + tree.leaves - 1):
        split = splits[uintp(s)]
        turned = load(passed, split.left * WORDS, WORDS) & load(beyond, split.edge * WORDS, WORDS)
        store(passed, split.right * WORDS, turned | load(passed, split.end * WORDS, WORDS))


@_inner
def _number(passed: np.ndarray, leaves: int, positions: np.ndarray) -> None:
    """A row's leaf number has a bit set if the row passed an odd count of that bit's multiples."""
    for row in range(0, BLOCK, RUN):
        position = repeat(np.uint8(0), RUN)
        odd = repeat(uint64(0), RUN_WORDS)
        bit = _top_bit(leaves)
        while bit:
            leaf = bit
            while leaf < leaves:  # the even multiples are in `odd` already
                odd = odd ^ load(passed, leaf * WORDS + row // 64, RUN_WORDS)
                leaf += 2 * bit
            position = where(bits(odd), position + bit, position)
            bit //= 2
        store(positions, row, position)


@_inner
def _top_bit(count: int) -> int:
    """The highest bit that a number below `count` can have."""
    bit = 1
    while 2 * bit < count:
        bit *= 2
    return bit


@_inner
def _collect(
    leaves: np.ndarray, tree: Any, positions: np.ndarray, found: np.ndarray, spacing: int, stride: int
) -> None:
    """Enter the value of each row's leaf in `found`."""
    first, count = tree.first_leaf, tree.leaves
    first_table = load(leaves, first, TABLE)
    for group in range(BLOCK // GROUP):
        for lane in range(0, GROUP, TABLE):
            row, at = group * GROUP + lane, group * stride + lane
            if count <= PERMUTED:
                position = widen(load(positions, row, TABLE))
                value = look_up(first_table, position)
                for part in range(TABLE, count, TABLE):
                    value = where(
                        position < part, value, look_up(load(leaves, first + part, TABLE), position)
                    )
                store(found, at, value if spacing else load(found, at, TABLE) + value)
            else:
                for k in range(TABLE):
                    leaf = leaves[uintp(first + positions[uintp(row + k)])]
                    found[uintp(at + k)] = leaf if spacing else found[uintp(at + k)] + leaf


@_inner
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
        for _ in range(len(nodes)):  # as `while moved`, LLVM merges the two loops into one slower one
            moved = 0
            for t in range(len(trees)):
                node = nodes[cursors[t]]
                child = node.children[uintp(rows[row, node.column] > node.threshold)]
                moved |= child ^ cursors[t]
                cursors[t] = child
            if not moved:
                break
        at = row // GROUP * stride + row % GROUP
        for t in range(len(trees)):
            leaf = nodes[cursors[t]].value
            found[uintp(at + t * spacing)] = leaf if spacing else found[uintp(at)] + leaf


@_inner
def _median(member: Any, trees: np.ndarray, ranks: np.ndarray) -> None:
    """The lowest rank with half the weight at or below it, bit by bit. It replaces the first tree's ranks."""
    rank = repeat(np.int32(0), GROUP)
    bit = _top_bit(member.levels)
    while bit:
        trial = rank + bit
        below = repeat(0, GROUP)
        for t in range(len(trees)):
            below = where(load(ranks, t * GROUP, GROUP) < trial, below + trees[t].weight, below)
        rank = where(below < member.half_weight, trial, rank)
        bit //= 2
    store(ranks, 0, rank)
