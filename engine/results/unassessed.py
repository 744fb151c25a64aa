"""Bridges that have no usable row: those whose rows were all rejected, and those known only from the NBI."""

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.grouping import name_key
from ...sites.nbi import SCOUR_CRITICAL, match_bridges
from ..block import Results
from ..decisions.status import CRITICAL, INCOMPLETE, UNKNOWN_FOUNDATION, first_of

INVENTORY_ONLY, ALL_REJECTED = "inventory only", "every row rejected"
_FROM_NBI = ("failure_cost", "annual_probability", "latitude", "longitude")


def unassessed_arrays(results: xr.Dataset, nbi: pd.DataFrame | None) -> Results:
    """The dataset's `unassessed` variables. None of these bridges is cleared."""
    lost = pd.unique(results["rejected_bridge_id"].values)
    if not len(lost := lost[lost != ""]) and nbi is None:
        return {}
    assessed = pd.unique(results["bridge_id"].values)
    keys = pd.Index(name_key(lost), object)
    lost = lost[~keys.isin(name_key(assessed)) & ~keys.duplicated()]
    names, listed = lost.astype(object), pd.DataFrame(np.nan, range(len(lost)), [*_FROM_NBI, "scour_code"])
    if nbi is not None:
        rows, others = match_bridges(lost, nbi), nbi["over_water"].to_numpy().copy()
        for known in (rows, match_bridges(assessed, nbi)):
            others[known[known >= 0]] = False
        listed = nbi.reindex([*rows, *np.flatnonzero(others)])
        names = np.append(names, nbi["structure_number"].to_numpy(object)[others])
    if not len(names):
        return {}
    code = listed["scour_code"].to_numpy(object, na_value="")
    return {
        "unassessed_bridge_id": names,
        "unassessed_status": first_of(
            {CRITICAL: np.isin(code, SCOUR_CRITICAL), UNKNOWN_FOUNDATION: code == "U"}, INCOMPLETE
        ),
        "unassessed_evidence": first_of({ALL_REJECTED: np.arange(len(names)) < len(lost)}, INVENTORY_ONLY),
        "unassessed_nbi_scour_code": code,
        **{f"unassessed_{name}": listed[name].to_numpy(np.float64) for name in _FROM_NBI},
    }
