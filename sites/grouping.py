"""Which records share a bridge or a pier, and figures taken over such groups."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..physics.compiled import kernel
from .conditions import Floats
from .texts import coded

Groups = NDArray[np.int64]


def number_groups(keys: Any, alone: Any = False) -> Groups:
    """Number `keys` from 0 by first appearance. A blank key, or a row marked `alone`, is its own group."""
    codes = pd.factorize(keys)[0]
    alone = alone | (codes < 0)
    if alone.any():
        codes = pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]
    return codes.astype(np.int64, copy=False)


def close_gaps(group: Groups) -> Groups:
    """Number from 0 again, in the same order, after some groups have lost all their rows."""
    return (np.cumsum(np.bincount(group) > 0) - 1)[group]


def name_key(names: Any) -> NDArray[np.object_]:
    """Names as they are compared: in lower case, with single spaces.

    >>> name_key(["Mill  Road", "MILL ROAD"]).tolist()
    ['mill road', 'mill road']
    """
    return folded(names).fill_null("").to_numpy(zero_copy_only=False)


def folded(names: Any) -> pa.Array:
    """The same in Arrow, where a blank stays null."""
    texts = pa.array(names, pa.large_string())
    texts = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_lower(texts)), pa.scalar(" ", texts.type))


def _name_codes(names: Any) -> Groups:
    """The same number for names that match, and -1 for a blank."""
    codes, spellings = pd.factorize(names)
    same = folded(spellings).dictionary_encode().indices
    return np.append(same.to_numpy(), -1)[codes]


def bridge_numbers(records: pd.DataFrame) -> Groups:
    if "bridge_id" not in records:
        return np.arange(len(records))
    name = _name_codes(records["bridge_id"].array)
    return number_groups(name, alone=name < 0)


def pier_numbers(records: pd.DataFrame, bridge: Groups) -> Groups:
    if "pier_id" not in records:
        return np.arange(len(records))
    name = _name_codes(records["pier_id"].array)
    # Pier 1 and abutment 1 are two foundations.
    abutment = (records["kind"] == "abutment").to_numpy(bool) if "kind" in records else 0
    return number_groups(2 * (bridge * (name.max(initial=0) + 1) + name) + abutment, alone=name < 0)


def pier_bridges(bridge_ids: NDArray[np.object_]) -> Groups:
    """The number of each foundation's bridge, in results. A foundation with no bridge is its own."""
    return number_groups(coded(bridge_ids)[0], alone=bridge_ids == "")


def labels(records: pd.DataFrame, column: str, rows: Groups) -> NDArray[np.object_]:
    """A text column at `rows`, with "" for a blank."""
    if column not in records:
        return np.full(len(rows), "", dtype=object)
    codes, distinct = pd.factorize(records[column].array.take(rows))
    return np.append(distinct.to_numpy(object), "")[codes]


@kernel
def _raise_to(largest: Floats, values: Floats, group: Groups) -> None:
    for column in range(len(values)):
        for row in range(len(group)):
            value, held = values[column, row], largest[column, group[row]]
            largest[column, group[row]] = value if value > held or held != held else held


def group_max(values: NDArray[Any], group: Groups) -> NDArray[Any]:
    """The largest value in each group, along the first axis. NaN counts only where there is nothing else."""
    # One compiled loop serves flags and row numbers too, which floats hold exactly.
    columns = np.require(np.atleast_2d(values.T), np.float64, ["C", "W"])
    largest = np.full((len(columns), group.max(initial=-1) + 1), np.nan)
    _raise_to(largest, columns, np.require(group, np.int64, ["C", "W"]))
    return (largest.T if values.ndim > 1 else largest[0]).astype(values.dtype, copy=False)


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


def as_slice(rows: Groups) -> slice | Groups:
    """Rows that follow one another need no copy."""
    return slice(rows[0], rows[-1] + 1) if (np.diff(rows) == 1).all() else rows


def block_numbers(bridge: Groups, size: int) -> Groups:
    """The block of each bridge: consecutive bridges, of about `size` records in all."""
    records = np.bincount(bridge)
    return (np.cumsum(records) - records) // size


def split(bridge: Groups, size: int) -> list[slice | Groups]:
    """The rows of each block, grouped by bridge."""
    order = None if (np.diff(bridge) >= 0).all() else np.argsort(bridge, kind="stable")
    block = block_numbers(bridge, size)[bridge if order is None else bridge[order]]
    edges = [0, *(np.flatnonzero(np.diff(block)) + 1), len(bridge)]
    spans = map(slice, edges, edges[1:])
    return [span if order is None else order[span] for span in spans]
