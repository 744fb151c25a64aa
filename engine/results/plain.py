"""The workbook's first sheet: the answer for each foundation under plain headings, bridge by bridge."""

import numpy as np
import pandas as pd
import xarray as xr

from ..decisions.status import listed
from .digest import display_of, labels, shown
from .leaders import Ranked

_FIGURES = {
    "governing_margin": "Margin",
    "total_scour_hec18": "Total scour by HEC-18",
    "total_scour": "Total scour by the model's bound",
    "foundation_depth": "Critical depth",
    "scour_elevation": "Scour elevation",
    "critical_elevation": "Critical elevation",
}
# In their place, where there was nothing to take a margin from.
_ENVELOPES = {
    "envelope": "Local scour under stress, estimate",
    "envelope_upper": "Local scour under stress, bound",
    "envelope_hec18": "Local scour under stress, HEC-18",
}


def plain_table(results: xr.Dataset, ranked: Ranked) -> pd.DataFrame:
    """A bridge with no assessed foundation has one row too. Columns that are empty throughout are left out."""
    decided, unit = "margin" in results, display_of(results).label()
    figures = {
        f"{words} ({unit})": np.round(shown(results, name), 2)
        for name, words in (_FIGURES if decided else _ENVELOPES).items()
    }
    texts = {"Why": "reason", "Next step": "measure", "Figures from": "scour_method_used"}
    own = pd.DataFrame(
        {
            "Foundation": results["pier_id"].values,
            "Kind": results["kind"].values,
            "Status": results["status"].values,
            **{words: values for words, values in figures.items() if not np.isnan(values).all()},
            **{words: results[name].values for words, name in texts.items() if name in results},
            **({"Missing": listed(results["missing"].values, labels(results, "need"))} if decided else {}),
        },
        ranked.row,
    ).take(np.argsort(ranked.rank))
    bridges = ranked.table[["bridge_id", "status"]].set_axis(["Bridge", "Bridge's status"], axis=1)
    bridges.insert(0, "Bridge's rank", bridges.index + 1)
    if (bare := ranked.governing < 0).any():
        notes = ranked.table.loc[bare, ["note", "next_input"]].set_axis(["Why", "Missing"], axis=1)
        own = pd.concat([own, notes])
    own = own.sort_index(kind="stable")
    return pd.concat([bridges.take(own.index).reset_index(drop=True), own.reset_index(drop=True)], axis=1)
