"""Each bridge's gauges beside its trigger."""

import numpy as np
import pandas as pd

from ...sites.gauges.links import GaugeTable
from ...sites.grouping import name_key
from .state import NEVER, Known
from .triggers import Triggers

_STATED = "stated in the gauge table"
_AT_THE_BRIDGE = (0.9, 1.1)  # area ratios
_STRANGER = "the inventory has no bridge of this name"


def link_bridges(triggers: Triggers, gauges: GaugeTable, known: Known) -> pd.DataFrame:
    """A row for each row of the gauge table, and for each other bridge that is in the inventory or is listed.

    The discharge at the bridge is `factor` times the gauge's. It closes at `close`, or at the gauge's `stage_trigger`.
    Unless `stage_holds`, a low stage does not show that the bridge is safe.
    """
    links = gauges.links.assign(key=name_key(gauges.links["bridge_id"].array))
    listed = pd.DataFrame({"key": list(known.names), "bridge_id": list(known.names.values())}, dtype=object)
    others = pd.concat([triggers.bridges[["key", "bridge_id"]], listed]).drop_duplicates("key")
    others = others[~others["key"].isin(links["key"])].assign(gauge="", fault="", area_ratio=1.0)
    links = pd.concat([links, others], ignore_index=True)
    own = triggers.bridges.set_index("key").reindex(links["key"]).reset_index(drop=True)
    # An agency's own trigger can only bring the closure forward.
    stated = links.groupby("key")["close_discharge"].transform("min")
    governs = stated.notna() & ~(own["close"] <= stated)
    stranger = own["bridge_id"].isna() & stated.isna() & links["close_stage"].isna() & (links["fault"] == "")
    by_stage = links["close_stage"].notna() & own["close"].isna()
    return links.assign(
        bridge_id=own["bridge_id"].fillna(links["bridge_id"]),
        pier_id=own["pier_id"].mask(governs).fillna(""),
        fault=links["fault"].mask(stranger, _STRANGER),
        factor=links["area_ratio"] ** triggers.rules.area_exponent,
        close=np.fmin(own["close"], stated),
        trigger_elevation=own["trigger_elevation"].mask(governs),
        stage_trigger=np.fmin(links["close_stage"], own["trigger_elevation"] - links["gauge_datum"]),
        stage_holds=links["close_stage"].notna() | links["area_ratio"].between(*_AT_THE_BRIDGE),
        trigger_basis=own["trigger_basis"].mask(governs | by_stage, _STATED).fillna(""),
        inspected=[known.inspected.get(key, NEVER) for key in links["key"].tolist()],
    )
