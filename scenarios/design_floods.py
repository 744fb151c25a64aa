"""Flood frequency at each pier, and the design floods that follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..sites.conditions import Floats
from ..sites.grouping import Groups
from .curves import Curves, sort_knots

DESIGN_FLOODS = {"100-year": 100.0, "500-year": 500.0}
EVERY_BRIDGE = ""

# A bridge's flood quantiles: a row of return periods (years) over a row of discharges (m3/s).
Quantiles = Mapping[str, Floats]


def variate(return_period: Any) -> Floats:
    """The standard normal variate that is exceeded once in `return_period` years."""
    periods, which = np.unique(return_period, return_inverse=True)
    return -np.array([NormalDist().inv_cdf(1 / years) for years in periods.tolist()])[which]


def annual_chance(variates: Floats) -> Floats:
    """The probability that a year's flood passes each variate."""
    return np.array([NormalDist().cdf(-value) for value in variates])


# Where a fitted curve is tabulated: from the flood of nearly every year to that of ten million.
TABULATED = np.union1d(1 / annual_chance(np.arange(-3, 5.3, 0.25)), list(DESIGN_FLOODS.values()))


@dataclass(frozen=True)
class Frequency:
    """Each pier's floods, as straight lines between its quantiles on log-normal paper."""

    curves: Curves
    log_discharge: Floats
    known: NDArray[np.bool_]
    given: NDArray[np.bool_]  # by peaks or stated quantiles, not merely by the pier's own records

    def discharge(self, piers: Groups, variates: Floats) -> Floats:
        """For piers that are `known`. The end segments run on beyond the quantiles."""
        high = np.maximum(self.curves.bracket(piers, variates)[1], self.curves.first[piers] + 1)
        x, y = self.curves.x, self.log_discharge
        return np.exp(y[high] + (variates - x[high]) * (y[high] - y[high - 1]) / (x[high] - x[high - 1]))


def pier_frequency(
    quantiles: Quantiles, bridge_ids: NDArray[Any], pier: Groups, return_period: Floats, discharge: Floats
) -> Frequency:
    """The curve of each pier's bridge, else one through the pier's records that have both figures."""
    none = np.empty((2, 0))
    shared = quantiles.get(EVERY_BRIDGE, none)
    tables = [quantiles.get(name, shared) for name in bridge_ids] if quantiles else []
    sizes = np.array([table.shape[1] for table in tables] or np.zeros(len(bridge_ids)), np.int64)
    own = (sizes == 0)[pier] & (return_period > 1) & (discharge > 0)
    years, flows = np.hstack([*tables, [return_period[own], discharge[own]]])
    owner = np.append(np.repeat(np.arange(len(sizes)), sizes), pier[own])
    curves, points = sort_knots(owner, len(sizes), variate(years), flows)
    flows, owner = flows[points], owner[points]
    falling = owner[1:][(np.diff(owner) == 0) & (np.diff(flows) <= 0)]
    known = (curves.last > curves.first) & ((sizes > 0) | ~np.isin(np.arange(len(sizes)), falling))
    return Frequency(curves, np.log(np.maximum(flows, 1e-9)), known, sizes > 0)
