"""Total scour at foundations of any kind, each in a given flow."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...physics.duration import baseline_duration
from ...sites.arrays import is_blank
from ...sites.conditions import UNKNOWN, Conditions, Flags, Floats
from ...sites.flows import Flow
from ...sites.foundations import Foundations
from ...sites.grouping import Groups
from ...sites.methods import method_named
from ..models.pier import PierModel, Prediction, SiteEffect
from .abutments import abutment_scour
from .opening import contraction
from .piers import pier_scour
from .rules import Rules


class DesignScour(NamedTuple):
    """What the design equations give."""

    contraction: Floats
    lowering: Floats  # of the whole bed: degradation, migration and contraction scour
    local: Floats
    model_factor: Floats  # on the model's local scour; NaN at a kind of foundation that has no model


Local = Callable[[Foundations, Flow, Floats, Floats, Rules], tuple[Floats, Floats]]


def _at_pier(
    pier: Foundations, flow: Flow, _: Floats, lowering: Floats, rules: Rules
) -> tuple[Floats, Floats]:
    found = pier_scour(pier, flow, lowering, rules)
    return found.scour, found.model_factor


def _at_abutment(
    abutment: Foundations, flow: Flow, narrowed: Floats, _: Floats, __: Rules
) -> tuple[Floats, Floats]:
    return abutment_scour(abutment, flow, narrowed).scour, np.full(flow.size, np.nan)


# In the order of `sites.bridge_columns.KINDS`: each kind's local scour, and the factor on the model's.
_LOCAL: tuple[Local, ...] = (_at_pier, _at_abutment)


def design_scour(foundations: Foundations, flow: Flow, rules: Rules) -> DesignScour:
    """`foundations` and `flow` have a row for each case."""
    narrowed = lowering = contraction(flow, foundations.d50).scour
    for drop in (foundations.degradation, foundations.migration):
        lowering = lowering if is_blank(drop) else lowering + np.nan_to_num(drop)
    if is_blank(foundations.kind):
        return DesignScour(narrowed, lowering, *_LOCAL[0](foundations, flow, narrowed, lowering, rules))
    found, kinds = np.empty((2, flow.size)), np.nan_to_num(foundations.kind)
    for kind, local in enumerate(_LOCAL):
        if len(at := np.flatnonzero(kinds == kind)):
            found[:, at] = local(foundations.take(at), flow.take(at), narrowed[at], lowering[at], rules)
    return DesignScour(narrowed, lowering, *found)


def total_scour(foundations: Foundations, lowering: Floats, local: Floats) -> Floats:
    """Never less than was measured. Scour stops at rock, unless it was measured below it."""
    total = lowering + np.fmax(local, foundations.scour)
    if not is_blank(foundations.surveyed_scour):
        total = np.fmax(total, foundations.surveyed_scour + np.nan_to_num(foundations.degradation))
    if is_blank(foundations.rock_depth):
        return total
    seen = np.nan_to_num(np.fmax(foundations.scour, foundations.surveyed_scour))
    return np.fmin(total, np.maximum(foundations.rock_depth, seen))


def with_model(design: DesignScour, modelled: Floats) -> Floats:
    """Local scour from a figure of the model's. Where there is no model, the design equation's stands."""
    return np.where(np.isnan(design.model_factor), design.local, modelled * design.model_factor)


@dataclass(frozen=True)
class Scorer:
    """The pier model, with what each pier's own measurements have taught it."""

    model: PierModel
    confidence: float
    effect: SiteEffect
    worst_effect: SiteEffect  # that the blanks at its bridge's other measured piers allow

    def threshold(self, piers: Foundations, depth: Floats) -> Floats:
        """The critical velocity: as estimated, or as typed if that is higher."""
        estimated = method_named(self.model.method).critical_velocity(piers.d50, piers.sigma_g, depth)
        return np.fmax(estimated, piers.critical_velocity)

    def conditions(self, piers: Foundations, flow: Flow) -> Conditions:
        """As the bound was calibrated: no field record gives a duration or a critical velocity.

        So a typed duration, or a low critical velocity, acts in the stress scenarios and not here.
        """
        threshold = self.threshold(piers, flow.depth)
        codes = {
            name: np.nan_to_num(getattr(piers, name), nan=UNKNOWN).astype(np.int8)
            for name in ("nose", "debris", "bed")
        }
        return Conditions(
            **{
                name: getattr(piers, name)
                for name in ("width", "width_normal", "length", "attack_angle", "d50", "sigma_g")
            },
            **codes,
            pier_type=np.full(
                flow.size, UNKNOWN, np.int8
            ),  # a group's slight credit would be lost with its cell
            velocity=flow.velocity,
            depth=flow.depth,
            critical_velocity=threshold,
            duration=baseline_duration(flow.velocity, flow.depth, threshold),
        )

    def predict(self, at: Groups, piers: Foundations, flow: Flow) -> Prediction:
        """`at` numbers each case's foundation."""
        return self.effect.apply(self.plain(self.conditions(piers, flow), piers.is_abutment), at)

    def plain(self, conditions: Conditions, abutment: Flags) -> Prediction:
        """Before the site's measurements. The model knows no abutment, and spends no time on still water."""
        if abutment.any():
            conditions = conditions._replace(velocity=np.where(abutment, 0.0, conditions.velocity))
        return self.model.predict(conditions, self.confidence)
