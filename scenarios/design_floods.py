"""The floods of each bridge: its frequency curve, and which flood each row is."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..sites.arrays import or_else
from ..sites.conditions import Flags, Floats
from ..sites.grouping import Groups, group_min, number_groups
from ..sites.quantiles import Quantiles
from ..sites.units import round_si
from .curves import Curves, sort_knots

DESIGN_FLOODS = {"100-year": 100.0, "500-year": 500.0}  # the scenarios that flood data add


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
    """Each bridge's floods, as straight lines between its quantiles on log-normal paper."""

    curves: Curves
    log_discharge: Floats
    known: Flags
    given: Flags  # by peaks or stated quantiles, not merely by the bridge's own rows

    def discharge(self, bridges: Groups, variates: Floats) -> Floats:
        """For bridges that are `known`. The end segments run on beyond the quantiles."""
        high = np.maximum(self.curves.bracket(bridges, variates)[1], self.curves.first[bridges] + 1)
        x, y = self.curves.x, self.log_discharge
        return np.exp(y[high] + (variates - x[high]) * (y[high] - y[high - 1]) / (x[high] - x[high - 1]))

    def of(self, bridges: Groups, years: Floats | float) -> Floats:
        """The flood of that return period, at bridges that are `known`."""
        # Rounded as a typed discharge is, so that a row and the table agree on the flood that they share.
        return round_si(self.discharge(bridges, np.broadcast_to(variate(np.atleast_1d(years)), len(bridges))))

    def stated(self, bridges: Groups, years: Floats | float) -> Floats:
        """The same, or NaN where the curve is not `given`."""
        years = np.broadcast_to(years, len(bridges))
        found, at = np.full(len(bridges), np.nan), np.flatnonzero(self.given[bridges] & (years > 1))
        found[at] = self.of(bridges[at], years[at])
        return found


def bridge_frequency(
    quantiles: Quantiles, names: NDArray[Any], bridge: Groups, return_period: Floats, discharge: Floats
) -> Frequency:
    """Each bridge's stated curve, else one through its rows that have both figures. `names` are `name_key`s."""
    sizes, stated = quantiles.of(names)
    own = (sizes == 0)[bridge] & (return_period > 1) & (discharge > 0)
    years, flows = np.hstack([stated, [return_period[own], discharge[own]]])
    owner = np.append(np.repeat(np.arange(len(sizes)), sizes), bridge[own])
    curves, points = sort_knots(owner, len(sizes), variate(years), flows)
    flows, owner = flows[points], owner[points]
    falling = owner[1:][(np.diff(owner) == 0) & (np.diff(flows) <= 0)]
    known = (curves.last > curves.first) & ((sizes > 0) | ~np.isin(np.arange(len(sizes)), falling))
    return Frequency(curves, np.log(np.maximum(flows, 1e-9)), known, sizes > 0)


class RowFloods(NamedTuple):
    """Which of its bridge's floods each record is."""

    years: Floats
    discharge: Floats  # typed, else that of the bridge's other rows of that return period, else the curve's
    from_curve: Flags
    number: Groups  # shared by the records of one flood at one bridge
    stated: Flags  # false for a row that only traces the rating


def row_floods(
    frequency: Frequency, bridge: Groups, years: Floats, typed: Floats, stated: Flags
) -> RowFloods:
    def within_bridge(values: Floats) -> Groups:
        return number_groups(bridge * (len(bridge) + 1) + number_groups(np.nan_to_num(values)))

    discharge, from_curve = typed, np.zeros(len(bridge), bool)
    if (lacking := np.isnan(typed) & (years > 0)).any():
        period = within_bridge(years)
        discharge = np.where(lacking, group_min(typed, period)[period], typed)
        curve = frequency.stated(bridge, years)
        discharge, from_curve = or_else(discharge, curve), np.isnan(discharge) & (curve > 0)
    number = within_bridge(np.where(discharge > 0, discharge, -years))
    return RowFloods(years, discharge, from_curve, number, stated | (years > 0))
