"""The piers of a block as they stand in their rivers: total scour in any flow."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...physics.duration import baseline_duration
from ...physics.threshold import shields_velocity
from ...scenarios.design_floods import Frequency, Quantiles, pier_frequency, variate
from ...scenarios.ratings import Flow, Rating, rate
from ...sites.conditions import Conditions, Flags, Floats
from ...sites.gaps import ASSUMABLE
from ...sites.grouping import Groups, group_max, group_min, labels
from ...sites.risk_columns import Given
from ..equations import hec18_scour
from ..models.pier import PierModel
from .footings import with_footing
from .opening import computable, contraction
from .status import Texts


class Exposure(NamedTuple):
    """What a flow does at a pier, apart from the model's local scour."""

    contraction: Floats
    lowering: Floats  # degradation and contraction scour together
    footing: Floats  # the factor, 1 or more, by which an exposed footing deepens local scour
    hec18: Floats  # local scour, with the footing


@dataclass(frozen=True)
class Site:
    """A block's usable records. Totals here are not yet stopped at rock: see `on_rock`."""

    model: PierModel
    confidence: float
    quantiles: Quantiles
    records: pd.DataFrame
    spread: dict[str, Floats]  # from `spread_over_piers`
    base: Conditions
    assumed: Any
    bridge: Groups
    pier: Groups

    @cached_property
    def given(self) -> Given:
        return Given(self.records, self.spread)

    @cached_property
    def first_rows(self) -> Groups:
        return group_min(np.arange(self.base.size), self.pier)

    @cached_property
    def bridge_ids(self) -> Texts:
        return labels(self.records, "bridge_id", self.first_rows)

    def of_pier(self, name: str) -> Floats:
        return self.given[name][self.first_rows]

    def was_assumed(self, name: str) -> Flags:
        return self.assumed & (1 << ASSUMABLE.index(name)) > 0

    @cached_property
    def stated_contraction(self) -> Floats:
        """As typed. A record that can give none takes the most that the pier's others give."""
        typed, able = self.given["contraction_scour"], computable(self.given)
        if not able.any():
            return np.nan_to_num(typed)
        worked = contraction(self.given, np.arange(self.base.size), self.base, self.base)
        borrowed = np.where(able, 0.0, group_max(np.where(able, worked, 0.0), self.pier)[self.pier])
        return np.where(np.isnan(typed), borrowed, typed)

    @cached_property
    def _contraction_varies(self) -> Flags:
        typed = self.given["contraction_scour"]
        return group_max(typed, self.pier) > group_min(typed, self.pier)

    def exposure(self, rows: Groups, flow: Conditions, stated: Floats) -> Exposure:
        """For the records `rows` in a new `flow`, with the contraction scour `stated` for it."""
        narrowed = np.maximum(stated, contraction(self.given, rows, self.base, flow))
        lowering = narrowed + np.nan_to_num(self.given["degradation"][rows])
        return Exposure(
            narrowed, lowering, *with_footing(self.given, rows, flow, lowering, hec18_scour(flow))
        )

    def total(self, rows: Groups, exposure: Exposure, local: Floats) -> Floats:
        """Never from less local scour than was measured."""
        return exposure.lowering + np.fmax(local, self.given["scour"][rows])

    def on_rock(self, rows: Groups, total: Floats) -> Floats:
        """Scour stops at rock, unless it was measured below it."""
        return np.fmin(
            total, np.maximum(self.given["rock_depth"][rows], np.nan_to_num(self.given["scour"][rows]))
        )

    def bound_total(self, rows: Groups, flow: Conditions, exposure: Exposure) -> Floats:
        return self.total(rows, exposure, self.model.predict(flow, self.confidence).upper * exposure.footing)

    @cached_property
    def within_reach(self) -> Flags:
        """Piers whose foundation is known, and not sealed in rock."""
        return self.on_rock(self.first_rows, np.full(len(self.first_rows), np.inf)) >= self.of_pier(
            "foundation_depth"
        )

    @cached_property
    def severity(self) -> Floats:
        """Each record's unstressed total, by the bound or by HEC-18, whichever is deeper."""
        rows = np.arange(self.base.size)
        exposure = self.exposure(rows, self.base, self.stated_contraction)
        return np.maximum(
            self.bound_total(rows, self.base, exposure), self.total(rows, exposure, exposure.hec18)
        )

    @cached_property
    def frequency(self) -> Frequency:
        return pier_frequency(
            self.quantiles, self.bridge_ids, self.pier, self.given["return_period"], self.given["discharge"]
        )

    @cached_property
    def curve_discharge(self) -> Floats:
        """What the frequency curve gives for each record's return period."""
        discharge, years = np.full(self.base.size, np.nan), self.given["return_period"]
        rows = (years > 1) & self.frequency.known[self.pier]
        discharge[rows] = self.frequency.discharge(self.pier[rows], variate(years[rows]))
        return discharge

    @cached_property
    def discharge(self) -> Floats:
        return np.where(np.isnan(self.given["discharge"]), self.curve_discharge, self.given["discharge"])

    @cached_property
    def rating(self) -> Rating:
        return rate(self.base, self.discharge, self.bridge, self.pier, self.severity)

    def in_flow(self, rows: Groups, velocity: Floats, depth: Floats) -> Conditions:
        """The records `rows` with another velocity and depth, and their gaps filled afresh."""
        flow = self.base.take(rows)
        threshold = flow.critical_velocity
        if self.model.method == "field":
            threshold = np.where(
                self.was_assumed("critical_velocity")[rows], shields_velocity(flow.d50, depth), threshold
            )
        duration = np.where(
            self.was_assumed("duration")[rows], baseline_duration(velocity, depth, threshold), flow.duration
        )
        return flow._replace(velocity=velocity, depth=depth, critical_velocity=threshold, duration=duration)

    def stated_at(self, point: Flow) -> Floats:
        """One typed contraction scour holds in every flow. Several are interpolated, then grow with depth."""
        below, above = self.stated_contraction[point.below], self.stated_contraction[point.above]
        grows = (point.below == point.above) & self._contraction_varies[self.pier[point.above]]
        with np.errstate(divide="ignore", invalid="ignore"):
            growth = np.where(grows, np.fmax(point.depth / self.base.depth[point.above], 1.0), 1.0)
        return (below + point.share * (above - below)) * growth

    def at(self, piers: Groups, discharge: Floats) -> tuple[Groups, Conditions, Exposure]:
        """Unstressed points on the piers' ratings: the record that each rests on, the flow and its effects."""
        point = self.rating.flow(piers, discharge)
        flow = self.in_flow(point.above, point.velocity, point.depth)
        return point.above, flow, self.exposure(point.above, flow, self.stated_at(point))
