"""Finding an inventory's bridges in the NBI."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError


def qualified_numbers(bridges: pd.DataFrame) -> pd.Series:
    """Structure numbers that are unique across states, as in 02-0539."""
    return (bridges["state"] + "-" + bridges["structure_number"]).fillna(bridges["structure_number"])


def search_key(numbers: pd.Series) -> pd.Series:
    """A spreadsheet drops leading zeros."""
    return numbers.str.upper().str.lstrip("0")


def match_bridges(bridge_ids: Iterable[str], bridges: pd.DataFrame) -> NDArray[np.intp]:
    """Each id's row in `bridges`, or -1. An id is a structure number, with or without its state or leading zeros."""
    which, distinct = pd.factorize(
        pd.Series(list(bridge_ids), dtype="str").fillna("").str.strip().str.upper()
    )
    ids = pd.Series(distinct)
    sought = pa.array(search_key(pd.concat([ids, ids.str[3:]])))
    candidates = np.flatnonzero(pc.is_in(pa.array(bridges["search_key"]), sought))
    near = bridges.iloc[candidates]
    rows = np.full(len(ids), -1, np.intp)
    for wanted, keys in (
        (ids, near["structure_number"].str.upper()),
        (ids, qualified_numbers(near).str.upper()),
        (search_key(ids), near["search_key"]),
    ):
        wanted = wanted[(rows < 0) & (wanted != "")]
        repeated = keys.duplicated(keep=False).to_numpy()
        if len(unclear := wanted[wanted.isin(keys[repeated])]):
            rivals = qualified_numbers(near[keys == unclear.iloc[0]])
            raise InputError(
                f"Bridge {ids[unclear.index[0]]!r} matches {len(rivals)} rows of the NBI file. Keep one of them, "
                f"or write its id in full with its state's code, as in {rivals.iloc[0]}."
            )
        rows[wanted.index] = np.append(candidates[~repeated], -1)[
            pd.Index(keys[~repeated]).get_indexer(wanted)
        ]
    return rows[which]
