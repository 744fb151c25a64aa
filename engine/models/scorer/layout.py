"""The trees of an ensemble, rearranged for the kernels in `forest`. Built on loading, never stored.

Leaf values become integers: fixed point in a sum, ranks in a median. Integer sums are exact in any order,
and rounding keeps the order of a tree's leaves, so a monotone member stays monotone.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .members import LEAF, Trees
from .vectors import TABLE


def _integers(names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names.split()]


_SUMMARY = _integers("slot median first_tree trees first_level levels half_weight")
MEMBER = np.dtype([*_SUMMARY, ("base", float), ("step", float)])
TREE = np.dtype(_integers("root first_split first_leaf leaves weight"))
NODE = np.dtype([("threshold", float), ("children", "2u4"), ("column", "u4"), ("value", "i4")])
SPLIT = np.dtype([("edge", "u4"), ("left", "u1"), ("right", "u1"), ("end", "u2")])
COLUMN = np.dtype(_integers("index first_edge edges"))


class Forest(NamedTuple):
    members: np.ndarray  # a result is base + step x (the sum, or else levels[first_level + median rank])
    trees: np.ndarray
    nodes: np.ndarray  # for walking: a leaf is its own child
    splits: np.ndarray  # in preorder; the two sides hold the tree's leaves left:right and right:end
    leaves: np.ndarray  # their values, left to right
    levels: np.ndarray  # each median's distinct leaf values, rising
    columns: np.ndarray  # those that a tree tests
    edges: np.ndarray  # for each of them, minus infinity and then its distinct thresholds, rising


def lay_out(members: Mapping[int, Trees]) -> Forest:
    """`members` are keyed by their column in the scores."""
    summary, values, weights, levels = _quantise(members)
    each = members.values()
    starts = np.cumsum([0, *(len(member.feature) for member in each)])[:-1]
    feature = np.concatenate([member.feature for member in each])
    threshold = np.concatenate([member.threshold for member in each])
    right = np.concatenate([member.right + start for member, start in zip(each, starts, strict=True)])
    roots = np.concatenate([member.roots + start for member, start in zip(each, starts, strict=True)])
    leaf, split = feature == LEAF, feature != LEAF
    leaves_before = np.cumsum(leaf) - leaf

    trees = np.zeros(len(roots), TREE)
    trees["root"], trees["weight"] = roots, weights
    trees["first_leaf"] = leaves_before[roots]
    trees["first_split"] = roots - leaves_before[roots]
    trees["leaves"] = np.diff(leaves_before[roots], append=leaf.sum())

    nodes = np.zeros(len(feature), NODE)
    nodes["threshold"], nodes["column"], nodes["value"] = threshold, np.maximum(feature, 0), values
    nodes["children"] = np.column_stack([np.arange(len(leaf)) + split, right])

    rightmost = right
    while not leaf[rightmost].all():
        rightmost = rightmost[rightmost]
    splits = np.zeros(split.sum(), SPLIT)
    first_leaf = np.repeat(trees["first_leaf"], trees["leaves"] - 1)
    splits["left"] = leaves_before[split] - first_leaf  # overflows only in trees that are walked instead
    splits["right"] = leaves_before[right[split]] - first_leaf
    splits["end"] = leaves_before[rightmost[split]] + 1 - first_leaf
    columns, edges, splits["edge"] = _share_edges(feature[split], threshold[split])
    leaves = np.pad(values[leaf], (0, TABLE))  # a whole vector is loaded from the last leaf
    return Forest(summary, trees, nodes, splits, leaves, levels, columns, edges)


def _quantise(members: Mapping[int, Trees]) -> tuple[np.ndarray, ...]:
    """The members' summaries, every node's value and tree's weight as integers, and the medians' levels."""
    summary = np.zeros(len(members), MEMBER)
    values: list[np.ndarray] = []
    weights: list[np.ndarray] = []
    levels = np.empty(0)
    for row, (slot, member) in zip(summary, members.items(), strict=True):
        row["slot"], row["median"], row["base"] = slot, member.median, member.base
        row["first_tree"], row["trees"] = sum(map(len, weights)), len(member.roots)
        weights.append(np.rint(member.weight / member.weight.sum() * 2.0**60).astype(np.int64))
        if member.median:
            distinct = np.unique(member.value[member.feature == LEAF])
            row["first_level"], row["levels"], row["step"] = len(levels), len(distinct), 1.0
            row["half_weight"] = (weights[-1].sum() + 1) // 2
            levels = np.append(levels, distinct)
            values.append(np.searchsorted(distinct, member.value))
        else:
            largest_sum = np.maximum.reduceat(np.abs(member.value), member.roots).sum()
            row["step"] = largest_sum / 2**30 or 1.0
            values.append(np.rint(member.value / row["step"]))
    return summary, np.concatenate(values).astype(np.int32), np.concatenate(weights), levels


def _share_edges(feature: np.ndarray, threshold: np.ndarray) -> tuple[np.ndarray, ...]:
    """The columns and edges that the splits test, and each split's place among the edges."""
    tested = np.flatnonzero(np.bincount(feature))
    columns, edges, places = np.zeros(len(tested), COLUMN), np.empty(0), np.empty(len(feature), np.int64)
    for position, column in enumerate(tested):
        distinct, rank = np.unique(threshold[feature == column], return_inverse=True)
        places[feature == column] = len(edges) + 1 + rank
        columns[position] = column, len(edges), 1 + len(distinct)
        edges = np.concatenate([edges, [-np.inf], distinct + 0.0])  # a -0.0 would mislead the bisection
    return columns, edges, places
