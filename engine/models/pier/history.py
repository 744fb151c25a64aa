"""Learning from the scour measured at a bridge.

A measurement's error, as a normal score, is the sum of a part that stays with its bridge, a part that stays with its
pier, and a part that belongs to its flood. The first two are estimated from the site's own floods.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....sites.bridge_columns import COUNTERMEASURES
from ....sites.conditions import Conditions, Flags, Floats
from ....sites.gaps import codes
from ....sites.grouping import Groups, group_max, group_min, number_groups
from ....sites.rejection import numbers
from .distribution import Prediction, excess

MOVES_BED = 0.5  # of the critical velocity: the faster water beside a pier starts to dig at about this flow
# The share of the error's variance that stays with a pier, for a model that has not measured its own.
USUAL_LASTING = 0.6
_RADAR = r"(ground[- ]?penetrating )?radar( surveys?)?|gpr( surveys?)?"
_RIPRAP = [code for code, name in enumerate(COUNTERMEASURES) if "riprap" in name]
_CHANCES = (0.001, 0.95)  # a measurement counts as no rarer than these, deep or shallow
_LEAST_SCALE = 0.5  # the spread falls with the estimate, but not below what this share of it would have
_SHARED = 0.25  # the variance that the piers of a bridge share in one flood, over that which lasts
Dates = NDArray[np.datetime64]


@dataclass(frozen=True)
class SiteError:
    """Shares of the variance of the error's normal score. The rest belongs to the flood."""

    bridge: float
    pier: float
    narrowest: float  # the spread at a pier whose lasting error is known, as a share of the usual one

    def __post_init__(self) -> None:
        if not (min(self.bridge, self.pier) > 0 and self.flood > 0 and 0 < self.narrowest <= 1):
            raise ValueError("its shares of the error are impossible")

    @property
    def flood(self) -> float:
        return 1 - self.bridge - self.pier


class Soundings(NamedTuple):
    """What was measured at each record. `bridge` and `pier` number its groups from 0."""

    measured: Floats  # m; NaN where nothing was
    could_see: Flags
    date: Dates  # NaT where unknown
    bridge: Groups
    pier: Groups


class SiteEffect(NamedTuple):
    """How each pier differs from one that nothing is known about. Every array has a value for each pier."""

    shift: Floats  # of the estimate, as an excess (see `distribution`); 0 changes nothing
    stretch: Floats  # a factor on the spread; 1 changes nothing
    lasting: Floats  # the share of the remaining error's variance that stays from flood to flood
    floods: Groups  # in which the pier's own hole could be seen
    measurements: Groups  # at the pier, of any kind
    neighbours: Groups  # measurements at the other piers of its bridge

    def apply(self, predicted: Prediction, pier: Groups) -> Prediction:
        """`predicted`, whose rows are at these piers, with the effect. Its members and its floor stay as they are."""
        if not self.shift.any() and (self.stretch == 1).all():
            return predicted
        return predicted.adjusted(self.shift[pier], self.stretch[pier])


def by_radar(records: pd.DataFrame) -> Flags:
    if "scour_method" not in records:
        return np.zeros(len(records), bool)
    return records["scour_method"].str.strip().str.fullmatch(_RADAR, case=False, na=False).to_numpy(bool)


def during_flow(records: pd.DataFrame) -> Flags:
    if "timing" not in records:
        return np.zeros(len(records), bool)
    return (records["timing"] == "during flow").to_numpy(bool)


def could_see(records: pd.DataFrame, conditions: Conditions) -> Flags:
    """Whether a measurement would have found the whole hole: by radar, or during a flow that moved the bed.

    An assumed bed moves in almost any flow, so the row must give its own `d50` or `critical_velocity`.
    """
    known = ~np.isnan(np.fmax(numbers(records, "d50"), numbers(records, "critical_velocity")))
    moved = known & (conditions.velocity >= MOVES_BED * conditions.critical_velocity)
    return by_radar(records) | (during_flow(records) & moved)


def soundings(records: pd.DataFrame, conditions: Conditions, bridge: Groups, pier: Groups) -> Soundings:
    """The measurements in inventory `records`, whose gaps `conditions` fills."""
    date = np.full(len(records), np.datetime64("NaT", "s"))
    if "date" in records:
        date = records["date"].dt.tz_localize(None).to_numpy()
    measured = numbers(records, "scour")
    # A hole that riprap or rock held back says nothing of what the river would dig.
    armoured = np.isin(codes(records, "countermeasure"), _RIPRAP)
    held = group_max(armoured, pier)[pier] | (
        measured >= group_min(numbers(records, "rock_depth"), pier)[pier]
    )
    return Soundings(measured, could_see(records, conditions) & ~held, date, bridge, pier)


def normal_scores(predicted: Prediction, measured: Floats) -> Floats:
    """How unusual each measurement is. NaN where there is none, or the row is dry."""
    from scipy.special import ndtri

    chance = predicted.scatter.chance(excess(measured, predicted.scour, predicted.spread))
    return np.where(predicted.spread > 0, -ndtri(chance.clip(*_CHANCES)), np.nan)


class Floods(NamedTuple):
    """One score for each day on which a pier was measured."""

    score: Floats
    seen: Flags  # whether it may lower the estimate as well as raise it
    pier: Groups


def floods(score: Floats, could_see: Flags, date: Dates, pier: Groups) -> Floods:
    """A flood takes the highest score among its rows.

    A row with no date might be a flood of its own, or part of any other at its pier. It is taken as both, and can
    only raise, so that losing a date never lowers a result.
    """
    undated = np.isnat(date)
    day, days = pd.factorize(date.astype("datetime64[D]").astype(np.int64))
    flood = number_groups(pier * len(days) + day, alone=undated)
    deepest = np.fmax(score, group_max(np.where(undated, score, np.nan), pier)[pier])
    return Floods(*(group_max(values, flood) for values in (deepest, could_see & ~undated, pier)))


def _lasting_error(error: SiteError, found: Floods, counted: Flags, bridge: Groups) -> tuple[Floats, Floats]:
    """The mean and variance of each pier's lasting error, given the `counted` floods. `bridge` is each pier's."""
    count, total = (np.bincount(found.pier, each, len(bridge)) for each in (counted, counted * found.score))
    weight = 1 / (error.flood + count * error.pier)
    bridge_variance = error.bridge / (1 + error.bridge * np.bincount(bridge, weight * count))
    bridge_mean = bridge_variance * np.bincount(bridge, weight * total)
    borrowed = error.flood * weight  # how far the pier leans on its bridge
    return (
        borrowed * bridge_mean[bridge] + error.pier * weight * total,
        borrowed * error.pier + borrowed**2 * bridge_variance[bridge],
    )


def _highest_mean(error: SiteError, found: Floods, mean: Floats, bridge: Groups) -> Floats:
    """`mean`, with the floods that may only raise counted wherever they do."""
    raising = ~found.seen & (found.score > mean[found.pier])
    while raising.any():
        mean = _lasting_error(error, found, found.seen | raising, bridge)[0]
        overtaken = raising & (found.score < mean[found.pier] - 1e-12)
        if not overtaken.any():
            break
        raising &= ~overtaken
    return mean


def _trust(found: Soundings, rows: Groups, bridge: Groups) -> Floats:
    """How much of a lowering each pier is allowed. Piers err together in one flood, so it grows with the dates."""
    seen = pd.DataFrame({"bridge": found.bridge[rows], "day": found.date[rows].astype("datetime64[D]")})
    seen = seen[found.could_see[rows]].dropna().drop_duplicates()
    dates = np.bincount(seen["bridge"], minlength=bridge.max() + 1)[bridge]
    return dates / (dates + _SHARED)


def _most_from_neighbours(error: SiteError, found: Floods, rise: Floats, bridge: Groups) -> Floats:
    """The most that each pier's mean can gain if the scores at its bridge's other piers are higher by up to `rise`."""
    count, seen = (np.bincount(found.pier, each, len(bridge)) for each in (None, found.seen))
    weight = count / (error.flood + count * error.pier)
    others = error.bridge * np.maximum(np.bincount(bridge, weight)[bridge] - weight, 0)
    return error.flood / (error.flood + seen * error.pier) * others / (1 + others) * rise[bridge]


def site_effect(
    error: SiteError | None, predicted: Prediction, found: Soundings, least: Prediction | None = None
) -> SiteEffect:
    """What the measurements say of each pier. `predicted` is the model's own prediction for the same records.

    A model with no `error` (the published method's, or one of format 1) learns nothing. With `least`, the lowest
    prediction that the records' blanks allow, each pier's neighbours are taken to have dug their holes against that.
    """
    bridge = group_max(found.bridge, found.pier)
    none, lasting = np.zeros(len(bridge), np.int64), 1 - error.flood if error else USUAL_LASTING
    effect = SiteEffect(
        np.zeros(len(none)), np.ones(len(none)), np.full(len(none), lasting), none, none, none
    )
    rows = np.flatnonzero(~np.isnan(found.measured) & (predicted.spread > 0))
    if error is None or not len(rows):
        return effect
    from scipy.special import ndtr

    score = normal_scores(predicted.take(rows), found.measured[rows])
    each = floods(score, found.could_see[rows], found.date[rows], found.pier[rows])
    mean, variance = _lasting_error(error, each, each.seen, bridge)
    mean = _highest_mean(error, each, mean, bridge)
    if least is not None:
        rise = np.zeros(bridge.max() + 1)
        np.fmax.at(rise, found.bridge[rows], normal_scores(least.take(rows), found.measured[rows]) - score)
        mean = mean + _most_from_neighbours(error, each, rise, bridge)
    seen = np.bincount(each.pier[each.seen], minlength=len(bridge))
    measurements = np.bincount(found.pier[rows], minlength=len(bridge))
    trust = _trust(found, rows, bridge)
    mean, variance = np.maximum(mean, trust * mean), lasting - trust * (lasting - variance)
    shift = np.where(mean == 0, 0, predicted.scatter.quantile(ndtr(mean)))
    narrowing = 1 - (1 - error.narrowest) * (1 - variance / lasting)
    return SiteEffect(
        shift=shift,
        stretch=narrowing * np.sqrt(np.clip(1 + shift, _LEAST_SCALE, 1)),
        lasting=np.where(variance == lasting, lasting, variance / (variance + error.flood)),
        floods=seen,
        measurements=measurements,
        neighbours=np.bincount(bridge, measurements).astype(np.int64)[bridge] - measurements,
    )
