"""What differs between the `field` and the `published` model. `sites.methods` has what differs in their inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ....physics.duration import baseline_duration
from ....physics.threshold import shields_velocity
from ....sites.conditions import Conditions, Flags, Floats
from ...equations import hec18_scour
from . import field, published

if TYPE_CHECKING:
    from .model import PierModel

Scores = tuple[Floats, Floats, Floats, Floats]  # the members, the estimate, the spread and the bound's floor


@dataclass(frozen=True)
class PierMethod:
    score: Callable[["PierModel", Conditions, Flags], Scores]  # the flags mark rows larger than any record
    features: int  # the columns that its members see
    parameters: int
    ranged: tuple[str, ...]  # the inputs whose training range is kept
    # It learns from field records, and so can learn from a bridge's history and estimate a flow. Otherwise it
    # learns only from the flume tests that give all of its inputs.
    from_bridges: bool
    # An explanation shares the scour among these groups of inputs. `apart` restates the inputs so that each group
    # can change alone, and `together` undoes that.
    players: tuple[str, ...]
    apart: Callable[[Conditions], Conditions]
    together: Callable[[Conditions], Conditions]
    derived: tuple[str, ...]  # inputs that `apart` gives as multiples of their estimates
    additive_member: str | None  # one whose trees add up to scour itself, as TreeSHAP needs


def _field_scores(model: "PierModel", conditions: Conditions, beyond: Flags) -> Scores:
    members, scour, spread = field.predict(model.ensemble, conditions, model.parameters)
    floor = np.zeros(len(scour))
    if len(at := np.flatnonzero(beyond & (scour > 0))):
        floor[at] = hec18_scour(conditions.take(at))
    return members, scour, spread, floor


def _published_scores(model: "PierModel", conditions: Conditions, beyond: Flags) -> Scores:
    members, scour = published.estimate(model.ensemble, conditions, model.ranges)
    return members, scour, published.is_wet(conditions).astype(float), np.zeros(len(scour))


def _as_multiples(c: Conditions) -> Conditions:
    """Length and projected width over the width; critical velocity and duration over their estimates."""
    return c._replace(
        length=c.length / c.width,
        width_normal=c.width_normal / c.width,
        critical_velocity=c.critical_velocity / shields_velocity(c.d50, c.depth),
        duration=c.duration / baseline_duration(c.velocity, c.depth, c.critical_velocity),
    )


def _from_multiples(c: Conditions) -> Conditions:
    threshold = c.critical_velocity * shields_velocity(c.d50, c.depth)
    return c._replace(
        length=c.length * c.width,
        width_normal=c.width_normal * c.width,
        critical_velocity=threshold,
        duration=c.duration * baseline_duration(c.velocity, c.depth, threshold),
    )


def _projected(c: Conditions) -> Conditions:
    """The published method sees the projected width, and nothing else of the pier."""
    return c._replace(width=c.width_normal)


_BED_AND_FLOW = ("bed", "velocity", "depth", "critical_velocity", "duration")
PIER_METHODS = {
    "field": PierMethod(
        score=_field_scores,
        features=len(field.FEATURES),
        parameters=field.PARAMETERS,
        ranged=("width", "attack_angle", *published.INPUTS),
        from_bridges=True,
        players=("width", "skew", "shape", "debris", *_BED_AND_FLOW),
        apart=_as_multiples,
        together=_from_multiples,
        derived=("critical_velocity", "duration"),
        additive_member=None,
    ),
    "published": PierMethod(
        score=_published_scores,
        features=len(published.INPUTS),
        parameters=0,
        ranged=published.INPUTS,
        from_bridges=False,
        players=("width", *_BED_AND_FLOW),
        apart=_projected,
        together=_projected,
        derived=(),
        additive_member="gradient_boosting",
    ),
}
