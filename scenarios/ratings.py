"""The flow at each foundation as a function of the river's discharge."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..physics.elementary import power
from ..sites.conditions import Flags, Floats
from ..sites.flows import DEPTH_EXPONENT, Flow
from ..sites.grouping import Groups, group_argmax, group_max
from .curves import Curves, sort_knots

_LINEAR = ("contraction_scour", "water_offset", "by_nchrp", "by_hire", "by_froehlich", "by_length")


def scaled(flow: Flow, larger: Floats, deeper: Floats, velocity: Floats, depth: Floats) -> Flow:
    """`flow` with a discharge `larger` times and a channel `deeper` times, and this velocity and depth at its place.

    The floodplain gains far more than the channel does. So in a larger flood, what stands on it gains at least the
    depth and the discharge per unit width that the foundation has gained.
    """
    known, growing = flow.known(), larger > 1
    rise = np.where(growing, depth - flow.depth, -np.inf)
    changed = {"velocity": velocity, "depth": depth}
    for name in known.keys() & {"discharge", "channel_discharge", "opening_discharge"}:
        changed[name] = known[name] * larger
    for name in known.keys() & {"contraction_scour", "channel_depth", "opening_depth"}:
        changed[name] = known[name] * deeper
    for name in known.keys() & {"deck_depth", "approach_depth"}:
        changed[name] = np.maximum(known[name] * deeper, known[name] + rise)
    if known.keys() & {"opening_unit_discharge", "blocked_discharge", "blocked_area"}:
        gain = np.where(growing, velocity * depth - flow.velocity * flow.depth, 0.0)
        q1, q2, length = flow.approach_unit_discharge, flow.opening_unit_discharge, flow.embankment_length
        grown = np.maximum(q1 * larger, np.where(growing, q1 + gain, 0.0))
        blocked, area = flow.blocked_discharge, flow.blocked_area
        with np.errstate(divide="ignore", invalid="ignore"):
            changed |= {
                "approach_unit_discharge": grown,
                "opening_unit_discharge": np.where(q1 > 0, q2 * grown / q1, q2 * larger + grown),
                "blocked_discharge": np.maximum(
                    blocked * larger, np.where(growing, blocked + gain * length, 0)
                ),
                "blocked_area": np.maximum(area * deeper, np.where(growing, area + rise * length, 0.0)),
            }
    return replace(flow, **{name: changed[name] for name in changed.keys() & known.keys()})


def _between(name: str, start: Floats, end: Floats, share: Floats) -> Floats:
    """A power law through both ends, or a straight line where one is 0. A blank end takes the other."""
    start, end = np.where(np.isnan(start), end, start), np.where(np.isnan(end), start, end)
    line = start + share * (end - start)
    if name in _LINEAR:
        return line
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(start * end > 0, start * (end / start) ** share, line)


@dataclass(frozen=True)
class Ratings:
    """Curves of flow against size. A foundation's rows with a discharge make one, and its size is the discharge.

    A row with no discharge cannot be placed among the others. It is a rating of its own, on which it has size 1.
    """

    foundation: Groups  # of each rating
    gauged: Flags
    curves: Curves
    records: Groups  # the record at each knot, to which the next three belong as well
    flows: Flow
    channel_velocity: Floats  # the fastest at the bridge in that flood
    channel_depth: Floats  # the deepest

    @cached_property
    def lowest(self) -> Floats:
        return self.curves.x[self.curves.first]

    @cached_property
    def highest(self) -> Floats:
        return self.curves.x[self.curves.last]

    @cached_property
    def of_knot(self) -> Groups:
        return np.repeat(np.arange(len(self.gauged)), self.curves.last - self.curves.first + 1)

    def easing(self) -> Groups:
        """The knots after which the flow slows or falls as the discharge rises, as it does over a flooded road."""
        flows = self.flows
        return np.flatnonzero(
            (np.diff(self.of_knot) == 0) & ((np.diff(flows.velocity) < 0) | (np.diff(flows.depth) < 0))
        )

    def record_at(self, ratings: Groups, size: Floats) -> Groups:
        """The record that a flow rests on: the next larger, or the largest."""
        return self.records[self.curves.bracket(ratings, size)[1]]

    def flow(self, ratings: Groups, size: Floats) -> Flow:
        """Power laws between a rating's records, and Manning scaling beyond them."""
        low, high = self.curves.bracket(ratings, size)
        x, inside, flow = self.curves.x, np.flatnonzero(low != high), self.flows.take(high)
        larger = size / x[high]
        larger[inside] = 1.0
        deeper = power(larger, DEPTH_EXPONENT)
        faster = larger / np.where(larger > 0, deeper, 1.0)
        # One water surface spans the bridge: a foundation on the floodplain gains all that the channel gains.
        growing = larger > 1
        velocity = flow.velocity + (faster - 1) * np.where(
            growing, self.channel_velocity[high], flow.velocity
        )
        depth = flow.depth + (deeper - 1) * np.where(growing, self.channel_depth[high], flow.depth)
        flow = scaled(flow, larger, deeper, velocity, depth)
        if len(inside):
            low, high = low[inside], high[inside]
            share = np.log(size[inside] / x[low]) / np.log(x[high] / x[low])
            for name, values in self.flows.known().items():
                getattr(flow, name)[inside] = _between(name, values[low], values[high], share)
        return flow


def rate(
    flows: Flow, foundation: Groups, in_channel: Callable[[Floats], Floats], severity: Callable[[], Floats]
) -> Ratings:
    """The ratings through the records' `flows`. `in_channel` gives the most of a figure across the river.

    Records at one discharge become one knot: the most severe of them, with the greatest velocity and depth of any.
    """
    gauged = flows.discharge > 0
    keys, rating = np.unique(
        foundation * (flows.size + 1) + np.where(gauged, 0, 1 + np.arange(flows.size)), return_inverse=True
    )
    size = np.where(gauged, flows.discharge, 1.0)
    curves, records = sort_knots(rating, len(keys), size)
    knots = flows.take(records)
    if len(records) < flows.size:
        knot = curves.bracket(rating, size)[1]
        records = group_argmax(severity(), knot)
        knots = replace(
            flows.take(records), velocity=group_max(flows.velocity, knot), depth=group_max(flows.depth, knot)
        )
    first = records[curves.first]
    return Ratings(
        foundation[first],
        gauged[first],
        curves,
        records,
        knots,
        in_channel(flows.velocity)[records],
        in_channel(flows.depth)[records],
    )
