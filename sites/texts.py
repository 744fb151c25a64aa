"""Columns of text in results. Most repeat a few texts many times, so the work is done once for each text."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from .conditions import Texts

Coded = tuple[NDArray[np.intp], Texts]


def coded(texts: Texts) -> Coded:
    """Each row's number, and the different texts, as `pandas.factorize` gives them.

    >>> coded(np.array(["watch", "critical", "watch"], object))
    (array([0, 1, 0]), array(['watch', 'critical'], dtype=object))
    """
    texts = np.asarray(texts, object)
    # Rows that share one text share its address. Comparing those is five times as fast, and frees the GIL.
    same, addresses = pd.factorize(np.frombuffer(texts.tobytes(), np.intp))
    rows = np.empty(len(addresses), np.intp)
    rows[same] = np.arange(len(same))
    codes, distinct = pd.factorize(texts[rows], use_na_sentinel=False)
    return (same if len(distinct) == len(rows) else codes[same]), distinct


def in_arrow(texts: Texts) -> pa.DictionaryArray:
    codes, distinct = coded(texts)
    return pa.DictionaryArray.from_arrays(codes, pa.array(distinct, pa.large_string(), from_pandas=True))


def joined_bytes(items: pa.LargeBinaryArray) -> memoryview:
    """The items of a new array, end to end, with no copy."""
    _, offsets, data = items.buffers()
    return memoryview(data[: np.frombuffer(offsets, np.int64)[len(items)]])
