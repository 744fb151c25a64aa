"""The foundations of a block as they stand in their rivers."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ...scenarios.design_floods import Frequency, RowFloods, bridge_frequency, row_floods
from ...scenarios.ratings import Ratings, rate
from ...scenarios.reach import Reach, reach
from ...sites.arrays import is_blank, joined, or_else
from ...sites.bridge_columns import CHANNELS
from ...sites.conditions import Flags, Floats
from ...sites.flows import Flow, resolve_flows
from ...sites.foundations import Bridges, Foundations, column, with_assumptions
from ...sites.grouping import Groups, group_max, name_key
from ...sites.rejection import is_choice
from ...sites.resolved import Resolved
from ..models.pier import Prediction
from .abutments import by_length, needs_local_scour, with_methods
from .opening import contraction
from .piers import with_shape_factors
from .rules import Rules
from .scour import DesignScour, Scorer, design_scour, total_scour, with_model
from .settings import Decisions

UNSTABLE = CHANNELS.index("unstable")
_ROCK_ERROR = 0.3  # m


@dataclass(frozen=True)
class Scour:
    """Foundations in given flows."""

    foundations: Foundations
    flow: Flow
    design: DesignScour
    predicted: Prediction | None

    def total(self, local: Floats) -> Floats:
        return total_scour(self.foundations, self.design.lowering, local)

    def joined(self, more: "Scour", rows: Groups) -> "Scour":
        """These `rows` of the two, end to end."""
        return Scour(
            self.foundations.joined(more.foundations, rows),
            self.flow.joined(more.flow, rows),
            DesignScour(*(joined(*pair, rows) for pair in zip(self.design, more.design, strict=True))),
            self.predicted and more.predicted and self.predicted.joined(more.predicted, rows),
        )

    @cached_property
    def by_equation(self) -> Floats:
        return self.total(self.design.local)

    @cached_property
    def by_bound(self) -> Floats:
        return self.total(self.local_bound)

    @cached_property
    def local_bound(self) -> Floats:
        return self.design.local if self.predicted is None else with_model(self.design, self.predicted.upper)

    @cached_property
    def local_estimate(self) -> Floats:
        return self.design.local if self.predicted is None else with_model(self.design, self.predicted.scour)

    @cached_property
    def governing(self) -> Floats:
        return self.by_equation if self.predicted is None else np.maximum(self.by_bound, self.by_equation)


def _in_channel(rows: Resolved, floods: RowFloods, values: Floats) -> Floats:
    """For each record, the most at any pier of its bridge in its flood; for an abutment's, at any foundation."""
    unplaced, abutment = ~(floods.discharge > 0), rows.foundations.is_abutment[rows.foundation]

    def most(values: Floats) -> Floats:  # a row with no discharge might be of any flood
        anywhere = (
            group_max(np.where(unplaced, values, 0.0), rows.bridge)[rows.bridge] if unplaced.any() else 0.0
        )
        return np.maximum(group_max(values, floods.number)[floods.number], anywhere)

    return (
        np.where(abutment, most(values), most(np.where(abutment, 0.0, values)))
        if abutment.any()
        else most(values)
    )


@dataclass(frozen=True)
class Site:
    rows: Resolved
    floods: RowFloods
    flows: Flow  # of each record
    bridges: Bridges
    foundations: Foundations  # with the gaps in shape and bed filled
    frequency: Frequency  # before `flow_factor`
    flow_factor: float
    ratings: Ratings
    reach: Reach
    rules: Rules
    scorer: Scorer

    def scour(self, at: Groups, flow: Flow, *, modelled: bool = True) -> Scour:
        """The foundations `at`, each in its row of `flow`. Unless `modelled`, by the design equations alone."""
        foundations, flow = self.foundations.take(at), by_length(flow)
        predicted = self.scorer.predict(at, foundations, flow) if modelled else None
        return Scour(foundations, flow, design_scour(foundations, flow, self.rules), predicted)

    def along(self, ratings: Groups, size: Floats, *, modelled: bool = True) -> Scour:
        """Points on ratings."""
        return self.scour(
            self.ratings.foundation[ratings], self.ratings.flow(ratings, size), modelled=modelled
        )

    def over_ratings(self, values: Floats) -> Floats:
        """Each foundation's largest."""
        return group_max(values, self.ratings.foundation)

    @cached_property
    def gauged(self) -> Flags:
        return group_max(self.ratings.gauged, self.ratings.foundation)

    @cached_property
    def designed(self) -> Flags:
        """Whether each foundation's flow is known in a flood at least as rare as the design flood."""
        return self.over_ratings(np.fmax.reduce([self.reach.design, self.reach.check, self.reach.rarer])) > 0

    @cached_property
    def judged(self) -> Floats:
        """Along each rating, the largest flood that sets a margin. A rarer one counts only if it is the only one."""
        counts = self.over_ratings(self.reach.stated) > 0
        return np.nan_to_num(np.where(counts[self.ratings.foundation], self.reach.stated, self.reach.rarer))

    def channel_flows(self) -> Flow:
        """At each knot of the ratings: the bridge's worst velocity, depth and contraction scour in that flood."""
        ratings = self.ratings
        narrowed = contraction(self.flows, self.foundations.d50[self.rows.foundation]).scour
        return Flow.of(
            ratings.flows.size,
            velocity=ratings.channel_velocity,
            depth=ratings.channel_depth,
            contraction_scour=_in_channel(self.rows, self.floods, narrowed)[ratings.records],
        )

    @property
    def above_thalweg(self) -> Floats:
        """With no elevations, a pier in under half the channel's depth is on the floodplain: one surface spans both."""
        ratings = self.ratings
        shallower = ratings.channel_depth - ratings.flows.depth
        drop = group_max(
            np.where(shallower > ratings.flows.depth, shallower, np.nan),
            self.rows.foundation[ratings.records],
        )
        return or_else(
            self.foundations.bed_elevation - self.bridges.thalweg_elevation[self.rows.bridge_of], drop
        )

    def in_channel(self, moved: Flags) -> "Site":
        """With the channel at the `moved` foundations: its lowest bed, and its worst flow."""
        own, flows = self.foundations, self.ratings.flows
        knots = moved[self.rows.foundation[self.ratings.records]]
        worst = {
            name: np.where(knots, most, getattr(flows, name))
            for name, most in self.channel_flows().known().items()
        }
        if not is_blank(flows.water_offset):
            worst["water_offset"] = flows.water_elevation - worst["depth"]
        foundations = replace(own, migration=np.where(moved, self.above_thalweg, own.migration))
        return replace(
            self, foundations=foundations, ratings=replace(self.ratings, flows=replace(flows, **worst))
        )


def stated_rows(rows: Resolved) -> Flags:
    """The records that are floods to check. A foundation's rows cannot all merely trace its rating."""
    stated = ~is_choice(rows.records, "rating_only", "yes") | (column(rows.records, "return_period") > 0)
    return stated if stated.all() else stated | ~rows.anywhere(stated)[rows.foundation]


def build_site(rows: Resolved, scorer: Scorer, decisions: Decisions) -> Site:
    rules, quantiles, flow_factor = decisions.rules, decisions.quantiles, decisions.flow_factor
    bridge, foundation, base = rows.bridge, rows.foundation, rows.base
    foundations = with_shape_factors(with_assumptions(rows.foundations, base.take(rows.first_rows)))
    if not is_blank(
        foundations.rock_depth
    ):  # a hole well below the rock shows that it erodes, or is not there
        eroded = np.fmax(foundations.scour, foundations.surveyed_scour) > foundations.rock_depth + _ROCK_ERROR
        foundations = replace(foundations, rock_depth=np.where(eroded, np.nan, foundations.rock_depth))
    years, typed = (column(rows.records, name) for name in ("return_period", "discharge"))
    names = name_key(rows.bridge_names) if quantiles else rows.bridge_names
    frequency = bridge_frequency(quantiles, names, bridge, years, typed)
    floods = row_floods(frequency, bridge, years, typed, stated_rows(rows))
    owners = rows.bridges, foundations
    flows = resolve_flows(rows.records, base, floods.discharge, owners, (bridge, foundation, floods.number))
    if not is_blank(foundations.kind):
        flows = with_methods(flows, needs_local_scour(foundations, rules)[foundation], rules)

    def severity() -> Floats:
        found = design_scour(foundations.take(foundation), flows, rules)
        return found.lowering + np.where(np.isnan(found.model_factor), found.local, 0.0)

    ratings = rate(flows, foundation, partial(_in_channel, rows, floods), severity)
    reached = reach(floods, frequency, ratings, bridge, foundation, rules.floods).times(flow_factor)
    if decisions.peak is not None:
        reached = reached.with_peak(decisions.peak, ratings.gauged)
    site = Site(rows, floods, flows, *owners, frequency, flow_factor, ratings, reached, rules, scorer)
    moving = (rows.bridges.channel_stability[rows.bridge_of] == UNSTABLE) & ~foundations.is_abutment
    return site if is_blank(rows.bridges.channel_stability) else site.in_channel(moving)
