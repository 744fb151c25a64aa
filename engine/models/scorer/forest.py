"""Trees (first version)."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ....physics.compiled import kernel
from .members import Trees


def forest_scorer(members: Mapping[int, Trees]) -> Any:
    parts = [
        partial(_walk, m.feature, m.threshold, m.right, m.value, m.roots, m.weight, m.base, m.median, slot)
        for slot, m in members.items()
    ]
    return lambda table, scores: [part(table, scores) for part in parts]


@kernel
def _walk(
    feature: Any,
    threshold: Any,
    right: Any,
    value: Any,
    roots: Any,
    weight: Any,
    base: Any,
    median: Any,
    slot: Any,
    table: Any,
    scores: Any,
) -> None:
    leaves = np.empty(len(roots))
    half = weight.sum() / 2
    for row in range(len(table)):
        for tree in range(len(roots)):
            node = roots[tree]
            while feature[node] >= 0:
                node = node + 1 if table[row, feature[node]] <= threshold[node] else right[node]
            leaves[tree] = value[node]
        result = np.inf if median else leaves.sum()
        for a in range(len(roots) if median else 0):
            below = 0.0
            for b in range(len(roots)):
                below += weight[b] * (leaves[b] <= leaves[a])
            if below >= half:
                result = min(result, leaves[a])
        scores[row, slot] = base + result
