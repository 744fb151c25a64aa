"""A block of rows, resolved once into bridges, foundations and the conditions that a model scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..physics.shapes import projected_width
from .conditions import Conditions, Flags, Texts
from .foundations import Bridges, Foundations, as_records, resolve_bridges, resolve_foundations
from .gaps import as_the_flow_meets_it, fill_gaps, was_assumed
from .grouping import Groups, bridge_numbers, close_gaps, group_max, group_min, labels, pier_numbers


@dataclass(frozen=True)
class Resolved:
    """The usable records, and their owners. `bridge` and `foundation` number each record's from 0."""

    records: pd.DataFrame  # as typed
    base: Conditions
    assumed: NDArray[np.uint16]
    bridge: Groups
    foundation: Groups
    bridges: Bridges
    foundations: Foundations  # as typed
    lost_rows: Groups  # of each foundation
    bridge_lost_rows: Groups
    bridge_damaged: Flags  # a row or a cell that might be its own could not be used

    @cached_property
    def first_rows(self) -> Groups:
        """Of each foundation."""
        return group_min(np.arange(self.base.size), self.foundation)

    @cached_property
    def bridge_of(self) -> Groups:
        """Each foundation's bridge."""
        return self.bridge[self.first_rows]

    @cached_property
    def bridge_names(self) -> Texts:
        return labels(self.records, "bridge_id", group_min(np.arange(self.base.size), self.bridge))

    def anywhere(self, records: Flags) -> Flags:
        """Whether any record of each foundation is flagged."""
        return group_max(records, self.foundation)

    def at_bridge(self, foundations: Flags) -> Flags:
        """Whether any foundation of each foundation's bridge is flagged."""
        return group_max(foundations, self.bridge_of)[self.bridge_of]

    def was_assumed(self, name: str) -> Flags:
        """For each foundation."""
        return self.anywhere(was_assumed(self.assumed, name))


def resolve(block: pd.DataFrame, method: str, *, shared_shape: bool) -> Resolved:
    """`block` holds the rows of whole bridges, with a `position` of -1 for a rejected one.

    With `shared_shape`, every record takes its foundation's shape and bed. Without it each stands alone, as
    measurements of one pier over the years do.
    """
    usable = block["position"].to_numpy() >= 0
    bridge = bridge_numbers(block)
    foundation = pier_numbers(block, bridge)
    facts = block if shared_shape else block[[]]
    bridges, foundations = resolve_bridges(facts, bridge), resolve_foundations(facts, foundation)
    lost, bridge_lost = (np.bincount(group, ~usable).astype(np.int64) for group in (foundation, bridge))
    damaged = np.bincount(bridge, block["damaged"].to_numpy()) > 0
    if not usable.all():
        kept, kept_bridges = np.unique(foundation[usable]), np.unique(bridge[usable])
        foundations, lost = foundations.take(kept), lost[kept]
        bridges, bridge_lost, damaged = (
            bridges.take(kept_bridges),
            bridge_lost[kept_bridges],
            damaged[kept_bridges],
        )
        block, bridge, foundation = block[usable], close_gaps(bridge[usable]), close_gaps(foundation[usable])
    base, assumed = fill_gaps(as_records(block, foundations, foundation), bridge, method)
    base = as_the_flow_meets_it(base, assumed)
    if (
        shared_shape
    ):  # a projection shrinks again as the flow turns square to the pier, and must earn no credit
        widest = np.minimum(base.attack_angle, np.degrees(np.arctan2(base.length, base.width)))
        base = base._replace(
            width_normal=np.fmax(
                base.width_normal, projected_width(base.width, base.length, widest, base.nose)
            )
        )
    return Resolved(
        block, base, assumed, bridge, foundation, bridges, foundations, lost, bridge_lost, damaged
    )
