"""Which records share a bridge or a pier, and figures taken over such groups."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .conditions import Floats

Groups = NDArray[np.int64]


def number_groups(keys: Any, alone: Any = False) -> Groups:
    """Number `keys` from 0 by first appearance. A blank key, or a row marked `alone`, is its own group."""
    codes = pd.factorize(keys)[0]
    alone = alone | (codes < 0)
    if alone.any():
        codes = pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]
    return codes.astype(np.int64, copy=False)


def bridge_numbers(records: pd.DataFrame) -> Groups:
    if "bridge_id" not in records:
        return np.arange(len(records))
    return number_groups(records["bridge_id"].array)


def pier_numbers(records: pd.DataFrame, bridge: Groups) -> Groups:
    if "pier_id" not in records:
        return np.arange(len(records))
    name, names = pd.factorize(records["pier_id"].array)
    return number_groups(bridge * len(names) + name, alone=name < 0)


def labels(records: pd.DataFrame, column: str, rows: Groups) -> NDArray[np.object_]:
    """A text column at `rows`, with "" for a blank."""
    if column not in records:
        return np.full(len(rows), "", dtype=object)
    return records[column].array.take(rows).to_numpy(dtype=object, na_value="")


def group_max(values: NDArray[Any], group: Groups) -> NDArray[Any]:
    """The largest value in each group, along the first axis. NaN counts only where there is nothing else."""
    if values.ndim > 1:
        return np.stack([group_max(column, group) for column in values.T], axis=1)
    largest = np.empty(group.max(initial=-1) + 1, values.dtype)
    largest[group] = values
    (np.fmax if np.isnan(values).any() else np.maximum).at(largest, group, values)
    return largest


def group_min(values: NDArray[Any], group: Groups) -> NDArray[Any]:
    return ~group_max(~values, group) if values.dtype == bool else -group_max(-values, group)


def group_argmax(values: Floats, group: Groups) -> Groups:
    """The first row that holds each group's largest value."""
    rows = np.arange(len(values))
    return group_min(np.where(values == group_max(values, group)[group], rows, len(rows)), group)


def group_quantile(values: Floats, group: Groups, share: float) -> Floats:
    """Each group's quantile, as the value of an actual row (NumPy's method "higher")."""
    sizes = np.bincount(group)
    place = np.ceil(share * (sizes - 1)).astype(np.int64)
    if (place == sizes - 1).all():
        return group_max(values, group)
    return values[np.lexsort((values, group))][np.cumsum(sizes) - sizes + place]
