"""Results of an earlier format, with the variables that today's tables and pages need."""

import numpy as np
import xarray as xr

from ...sites.bridge_columns import KINDS, PIER
from ...sites.grouping import group_min, pier_bridges
from ..decisions.decide import NOT_ASSESSED
from ..decisions.status import INCOMPLETE, STATUSES, urgency


def from_version_1(results: xr.Dataset) -> xr.Dataset:
    """Nothing stored is changed, and no status is judged again. `format_version` stays 1, so that pages can say so."""

    def filled(dim: str, text: str) -> tuple[str, np.ndarray]:
        return dim, np.full(results.sizes[dim], text, object)

    added = {
        "kind": filled("pier", KINDS[PIER]),
        "caution": filled("pier", ""),
        "rejected_bridge_id": filled("rejected", ""),
        "rejected_pier_id": filled("rejected", ""),
        "rejected_left_out": filled("rejected", "row"),
    }
    if "margin" in results:
        bridge = pier_bridges(results["bridge_id"].values)
        best = np.where(results["bridge_rejected_records"].values, STATUSES.index(INCOMPLETE), len(STATUSES))
        worst = np.minimum(group_min(urgency(results["status"].values), bridge)[bridge], best)
        added |= {
            "governing_margin": (
                "pier",
                np.minimum(results["margin"].values, results["margin_hec18"].values),
            ),
            "bridge_status": ("pier", np.array(STATUSES, object)[worst]),
            "abutments": filled("pier", NOT_ASSESSED),
        }
    return results.assign(added)
