"""The velocity and depth at each pier as functions of the river's discharge."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..sites.conditions import Conditions, Floats
from ..sites.grouping import Groups, group_max, number_groups
from ..sites.inventory import PIER_COLUMNS
from .curves import Curves, sort_knots

# Manning's equation in a wide channel: Q goes as y^(5/3), and V as y^(2/3).
_DEPTH_EXPONENT = 0.6
_VELOCITY_EXPONENT = 2 / 3
FASTEST, DEEPEST = (next(c.high for c in PIER_COLUMNS if c.name == name) for name in ("velocity", "depth"))


class Flow(NamedTuple):
    """Points on ratings, each `share` of the way from the record `below` to the record `above`."""

    below: Groups
    above: Groups
    share: Floats
    velocity: Floats
    depth: Floats


@dataclass(frozen=True)
class Rating:
    """A curve for each pier through its records. One that is not `gauged` has one record, at discharge 1."""

    curves: Curves
    records: Groups  # the record at each knot, to which the next three belong as well
    velocity: Floats
    depth: Floats
    channel_depth: Floats  # the deepest flow at the bridge in that discharge
    gauged: NDArray[np.bool_]

    @property
    def lowest(self) -> Floats:
        return self.curves.x[self.curves.first]

    @property
    def highest(self) -> Floats:
        return self.curves.x[self.curves.last]

    @cached_property
    def largest(self) -> Floats:
        """The discharge at which scaling passes any velocity or depth that an inventory may hold."""
        top = self.curves.last
        with np.errstate(divide="ignore", invalid="ignore"):
            growth = np.minimum(
                (FASTEST / self.velocity[top]) ** (1 / _VELOCITY_EXPONENT), DEEPEST / self.depth[top]
            )
            rise = np.maximum(growth - 1, 0) * self.depth[top] / self.channel_depth[top]
        return self.highest * (1 + rise) ** (1 / _DEPTH_EXPONENT)

    def flow(self, piers: Groups, discharge: Floats) -> Flow:
        """Power laws between a pier's records, and Manning scaling beyond them."""
        low, high = self.curves.bracket(piers, discharge)
        beyond = low == high
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = discharge / self.curves.x[low]
            share = np.where(beyond, 1.0, np.log(ratio) / np.log(self.curves.x[high] / self.curves.x[low]))
            growth = ratio**_DEPTH_EXPONENT
            # One water surface spans the bridge: a pier on the floodplain gains the channel's rise.
            shallowness = np.where(ratio > 1, self.channel_depth[high] / self.depth[high], 1.0)
            growth = np.where(beyond, 1 + (growth - 1) * shallowness, 1.0)

            def between(values: Floats) -> Floats:
                start, end = values[low], values[high]
                return np.where(
                    start * end > 0, start * (end / start) ** share, start + share * (end - start)
                )

            velocity, depth = (
                between(self.velocity) * growth**_VELOCITY_EXPONENT,
                between(self.depth) * growth,
            )
        return Flow(self.records[low], self.records[high], share, velocity, depth)


def rate(base: Conditions, discharge: Floats, bridge: Groups, pier: Groups, severity: Floats) -> Rating:
    """The piers' ratings. Of records at one discharge, or with none, the most severe stands for them all."""
    wet = (base.velocity > 0) & (base.depth > 0)
    known = discharge > 0
    ranked = np.where(wet, severity, -1.0)
    # A rating needs a wet record to scale up from, and must not leave out the pier's worst.
    gauged = group_max(known & wet & (discharge == group_max(discharge, pier)[pier]), pier)
    gauged &= group_max(known & (ranked == group_max(ranked, pier)[pier]), pier)
    rows = np.flatnonzero(known | ~gauged[pier])
    preference = (values[rows] for values in (ranked, base.velocity, base.depth))
    curves, points = sort_knots(
        pier[rows], len(gauged), np.where(gauged[pier], discharge, 1.0)[rows], *preference
    )
    records = rows[points]
    flood = number_groups(bridge * base.size + number_groups(np.where(known, discharge, np.nan)))
    channel_depth = group_max(base.depth, flood)[flood]
    return Rating(
        curves, records, base.velocity[records], base.depth[records], channel_depth[records], gauged
    )
