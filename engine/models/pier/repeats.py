"""What the piers that were measured more than once can test."""

import numpy as np
import pandas as pd

from ....sites.conditions import Floats
from .measurements import Mask, Measurements


def forward_masks(found: Measurements) -> dict[str, Mask]:
    """The records that have an earlier date at their bridge, by what was measured then."""
    c = found.conditions["field"]
    notes = found.notes.reset_index(drop=True).assign(width=c.width, flow=c.velocity * c.depth)
    day = notes["date"].dt.normalize()

    def after(rows: pd.Series, *same: str) -> Mask:
        return (day > day.where(rows).groupby([notes[name] for name in same]).transform("min")).to_numpy()

    largest = (
        notes["flow"].groupby([notes["pier"], day]).max().groupby(level=0).cummax().groupby(level=0).shift()
    )
    larger = (
        notes["flow"] > largest.reindex(pd.MultiIndex.from_arrays([notes["pier"], day])).to_numpy()
    ).to_numpy()
    seen = after(notes["could_see"], "pier")
    return {
        "the hole was seen before": seen,
        "and earlier floods were all smaller": seen & larger,
        "flood-time or radar record, same width": after(
            notes["during_flow"] | notes["radar"], "pier", "width"
        ),
        "only neighbours or blind soundings": after(day.notna(), "site") & ~seen,
    }


def growth(found: Measurements, depths: dict[str, Floats]) -> dict[str, dict[str, float]]:
    """The power of velocity times depth with which each of `depths` grows at one pier, and its standard error.

    It uses the holes that were measured during a flow. The error is clustered by bridge.
    """
    rows = found.notes["during_flow"].to_numpy() & (found.scour > 0)
    c, notes = found.conditions["field"].take(rows), found.notes[rows]
    logs = np.log(
        pd.DataFrame({"flow": c.velocity * c.depth, **{name: each[rows] for name, each in depths.items()}})
    )
    change = logs - logs.groupby(notes["pier"].to_numpy()).transform("mean")
    flow = change.pop("flow").to_numpy()
    site = notes["site"].to_numpy()
    bridges = len(np.unique(site[np.abs(flow) > 1e-9]))
    if bridges < 10:  # too few for a clustered error
        return {}
    power = flow @ change / (flow @ flow)
    misses = (change - np.outer(flow, power)).mul(flow, axis=0).groupby(site).sum()
    error = np.sqrt((misses**2).sum()) / (flow @ flow)
    return {name: {"power": power[name], "error": error[name], "bridges": bridges} for name in depths}
