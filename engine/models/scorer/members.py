"""The stored form of each kind of member. A constructor refuses arrays that a kernel could not safely run."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

LEAF = -1


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _settle(member: Any, **forms: tuple[type, str]) -> None:
    """Give each field its type, and check that fields agree on the length of each axis (one letter each)."""
    lengths: dict[str, int] = {}
    for field in fields(member):
        dtype, axes = forms[field.name]
        array = np.asarray(getattr(member, field.name))
        require(np.can_cast(array.dtype, dtype), f"{field.name} has the wrong type")
        shape = tuple(lengths.setdefault(axis, n) for axis, n in zip(axes, array.shape, strict=False))
        require(array.ndim == len(axes) and array.shape == shape, f"{field.name} has the wrong shape")
        require(array.size and np.isfinite(array).all(), f"{field.name} is empty or not finite")
        array = array.astype(dtype, order="C")
        object.__setattr__(member, field.name, array if axes else array.item())


@dataclass(frozen=True, eq=False)
class Trees:
    """Decision trees end to end, each in preorder: a node, its left subtree, then its right subtree.

    That order fixes the children, so no stored index can point astray. The result is `base` plus the sum,
    or the weighted median, of the leaves reached.
    """

    feature: np.ndarray  # the column that a node tests, or LEAF
    threshold: np.ndarray  # a row goes left if its float64 value is <= this
    value: np.ndarray  # of a leaf, learning rate included
    cover: np.ndarray  # training weight that reached the node
    weight: np.ndarray  # of each tree in the median; 1 in a sum
    base: float
    median: bool

    def __post_init__(self) -> None:
        nodes = (float, "n")
        _settle(
            self,
            feature=(np.int64, "n"),
            threshold=nodes,
            value=nodes,
            cover=nodes,
            weight=(float, "t"),
            base=(float, ""),
            median=(bool, ""),
        )
        require(self.feature.min() == LEAF, "feature is out of range")
        last = 1 - len(self.weight)
        whole = self._height.min() == self._height[-1] == last and self.feature[-1] == LEAF
        require(whole, "the nodes do not form whole trees")
        require((self.weight > 0 if self.median else self.weight == 1).all(), "weight is out of range")

    @property
    def columns(self) -> np.ndarray:
        return np.unique(self.feature[self.feature != LEAF])

    @cached_property
    def _height(self) -> np.ndarray:
        """Splits less leaves before each node. A whole subtree lowers it by one."""
        step = np.where(self.feature == LEAF, -1, 1)
        return np.cumsum(step) - step

    @cached_property
    def roots(self) -> np.ndarray:
        return np.flatnonzero(np.diff(np.minimum.accumulate(self._height), prepend=1))

    @cached_property
    def right(self) -> np.ndarray:
        """Each split's right child, which is the next node of its height. A leaf points to itself."""
        order = np.argsort(self._height, kind="stable")
        following = np.empty_like(order)
        following[order] = np.roll(order, -1)
        return np.where(self.feature == LEAF, np.arange(len(order)), following)

    def shap_trees(self) -> list[dict[str, np.ndarray]]:
        """Each tree in the form that `shap.TreeExplainer` takes under the key "trees"."""
        trees = []
        for root, end in zip(self.roots, [*self.roots[1:], len(self.feature)], strict=True):
            leaf = self.feature[root:end] == LEAF
            left = np.where(leaf, -1, np.arange(1, end - root + 1))
            trees.append(
                {
                    "children_left": left,
                    "children_right": np.where(leaf, -1, self.right[root:end] - root),
                    "children_default": left,
                    "features": self.feature[root:end],
                    "thresholds": self.threshold[root:end],
                    "values": self.value[root:end, None].copy(),
                    "node_sample_weight": self.cover[root:end],
                }
            )
        return trees


@dataclass(frozen=True, eq=False)
class RadialBasis:
    """base + sum(coefficient exp(-|z - support|^2 / 2)), where z = (x[columns] - centre) / scale."""

    columns: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    support: np.ndarray  # (points, columns)
    coefficient: np.ndarray
    base: float
    single: bool  # whether the fit is conditioned well enough for float32

    def __post_init__(self) -> None:
        _settle(
            self,
            columns=(np.int64, "c"),
            centre=(float, "c"),
            scale=(float, "c"),
            support=(float, "pc"),
            coefficient=(float, "p"),
            base=(float, ""),
            single=(bool, ""),
        )
        require((self.scale > 0).all(), "scale is out of range")


@dataclass(frozen=True, eq=False)
class Polynomial:
    """sum(coefficient term), where z = (x[columns] - centre) / scale.

    Term 0 is 1, and term k is term `parent[k]` times `z[factor[k]]`.
    """

    columns: np.ndarray
    centre: np.ndarray
    scale: np.ndarray
    parent: np.ndarray
    factor: np.ndarray
    coefficient: np.ndarray

    def __post_init__(self) -> None:
        _settle(
            self,
            columns=(np.int64, "c"),
            centre=(float, "c"),
            scale=(float, "c"),
            parent=(np.int64, "t"),
            factor=(np.int64, "t"),
            coefficient=(float, "t"),
        )
        earlier = self.parent[1:] < np.arange(1, len(self.parent))
        require(self.parent.min() >= 0 and earlier.all(), "parent is out of range")
        require(self.factor.min() >= 0 and self.factor.max() < len(self.columns), "factor is out of range")
        require((self.scale > 0).all(), "scale is out of range")


Member = Trees | RadialBasis | Polynomial
KINDS: dict[str, type[Member]] = {"trees": Trees, "radial_basis": RadialBasis, "polynomial": Polynomial}
