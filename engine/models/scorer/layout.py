"""The trees of an ensemble, rearranged for the kernels in `forest`. Built on loading, never stored.

Leaf values become integers: fixed point in a sum, ranks in a median. Integer sums are exact in any order,
and rounding keeps the order of a tree's leaves, so a monotone member stays monotone.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .members import LEAF, Trees

BYTE = 255  # thresholds that one byte of a binned row can tell apart
PADDING = 32  # a vector may be loaded from the last leaf

MEMBER = np.dtype(
    [(name, np.int64) for name in ("slot", "median", "first_tree", "trees", "first_level", "levels", "half")]
    + [("base", np.float64), ("step", np.float64)]
)
TREE = np.dtype([(name, np.int64) for name in ("root", "first_split", "first_leaf", "leaves", "weight")])
NODE = np.dtype(
    [("threshold", np.float64), ("children", np.uint32, 2), ("column", np.uint32), ("value", np.int32)]
)
SPLIT = np.dtype(
    [("plane", np.uint32), ("bin", np.int8), ("left", np.uint8), ("right", np.uint8)], align=True
)
COLUMN = np.dtype([(name, np.int64) for name in ("index", "first_edge", "edges", "first_plane")])


class Forest(NamedTuple):
    members: np.ndarray  # MEMBER: a sum is base + step x total; a median is base + levels[first_level + rank]
    trees: np.ndarray  # TREE
    nodes: np.ndarray  # NODE, for walking: a leaf is its own child
    splits: np.ndarray  # SPLIT, in preorder: `left` and `right` number the first leaf on each side
    leaves: np.ndarray  # int32 values, left to right
    levels: np.ndarray  # each median's distinct leaf values, rising
    columns: np.ndarray  # COLUMN, for each column that a tree tests; it takes a plane for every BYTE edges
    edges: np.ndarray  # each column's distinct thresholds, rising


def lay_out(members: Mapping[int, Trees]) -> Forest:
    """`members` are keyed by their column in the scores."""
    summary, values, weights, levels = _quantise(members)
    each = members.values()
    starts = np.cumsum([0, *(len(member.feature) for member in each)])
    feature = np.concatenate([member.feature for member in each])
    threshold = np.concatenate([member.threshold for member in each])
    right = np.concatenate([member.right + start for member, start in zip(each, starts, strict=False)])
    roots = np.concatenate([member.roots + start for member, start in zip(each, starts, strict=False)])
    leaf = feature == LEAF
    leaves_before = np.cumsum(leaf) - leaf

    trees = np.zeros(len(roots), TREE)
    trees["root"], trees["weight"] = roots, weights
    trees["first_leaf"] = leaves_before[roots]
    trees["first_split"] = roots - leaves_before[roots]
    trees["leaves"] = np.diff(leaves_before[roots], append=leaf.sum())

    nodes = np.zeros(len(feature), NODE)
    nodes["threshold"], nodes["column"], nodes["value"] = threshold, np.maximum(feature, 0), values
    nodes["children"] = np.column_stack([np.arange(len(leaf)) + ~leaf, right])

    splits = np.zeros((~leaf).sum(), SPLIT)
    first_leaf = np.repeat(trees["first_leaf"], trees["leaves"] - 1)
    splits["left"] = (
        leaves_before[~leaf] - first_leaf
    )  # wraps in trees too large for a byte, which are walked
    splits["right"] = leaves_before[right[~leaf]] - first_leaf
    columns, edges = _share_bins(feature[~leaf], threshold[~leaf], splits)
    return Forest(summary, trees, nodes, splits, np.pad(values[leaf], (0, PADDING)), levels, columns, edges)


def _quantise(members: Mapping[int, Trees]) -> tuple[np.ndarray, ...]:
    summary = np.zeros(len(members), MEMBER)
    values, weights, levels = [], [], np.empty(0)
    for row, (slot, member) in zip(summary, members.items(), strict=True):
        row["slot"], row["median"], row["base"] = slot, member.median, member.base
        row["first_tree"], row["trees"] = sum(map(len, weights)), len(member.roots)
        weights.append(np.rint(member.weight / member.weight.sum() * 2.0**60).astype(np.int64))
        if member.median:
            distinct = np.unique(member.value[member.feature == LEAF])
            row["first_level"], row["levels"] = len(levels), len(distinct)
            row["half"] = (weights[-1].sum() + 1) // 2
            levels = np.append(levels, distinct)
            values.append(np.searchsorted(distinct, member.value))
        else:
            largest = np.maximum.reduceat(np.abs(member.value), member.roots).sum()
            row["step"] = largest / 2**30 or 1.0
            values.append(np.rint(member.value / row["step"]))
    return summary, np.concatenate(values).astype(np.int32), np.concatenate(weights), levels


def _share_bins(feature: np.ndarray, threshold: np.ndarray, splits: np.ndarray) -> tuple[np.ndarray, ...]:
    """The columns and edges of all the splits, whose `plane` and `bin` are filled in."""
    tested = np.flatnonzero(np.bincount(feature))
    columns, edges, planes = np.zeros(len(tested), COLUMN), np.empty(0), 0
    for place, column in enumerate(tested):
        chosen = np.flatnonzero(feature == column)
        distinct, rank = np.unique(threshold[chosen], return_inverse=True)
        splits["plane"][chosen] = planes + rank // BYTE
        splits["bin"][chosen] = rank % BYTE - 128  # signed, since AVX2 compares only signed bytes
        columns[place] = column, len(edges), len(distinct), planes
        edges = np.append(edges, distinct)
        planes += -(-len(distinct) // BYTE)
    return columns, edges
