"""The chance of undermining next year and over the horizon, given that the bridge has stood."""

from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ...physics.elementary import power
from ...scenarios.curves import Curves
from ...scenarios.design_floods import Frequency, annual_chance
from ...sites.arrays import or_else
from ...sites.conditions import Flags, Floats
from ...sites.grouping import Groups
from ..models.pier.distribution import DEFAULT_CONFIDENCE, Scatter
from ..models.pier.history import USUAL_LASTING
from .curve import Curve
from .lives import EXCESSES, MOST_LASTING, OFFSETS, SCORES, Knots, Lives, Rows, Stages, hazards
from .scour import total_scour
from .settings import Decisions
from .site import Site
from .triggers import Triggers

RAREST = 10_000.0  # years: no flood frequency curve means anything beyond this

# The year's flood is cut into classes by its normal variate: finest from the 15- to the 4,000-year flood.
_EDGES = np.concatenate(
    [np.arange(-3, 0, 0.75), np.arange(0, 1.5, 0.25), np.arange(1.5, 3.5, 0.125), np.arange(3.5, 5.3, 0.25)]
)
_CHANCES = -np.diff([1.0, *annual_chance(_EDGES[1:-1]), 0.0])
_VARIATES = -np.diff(np.exp(-(_EDGES**2) / 2)) / np.sqrt(2 * np.pi) / -np.diff(annual_chance(_EDGES))  # means
_STRAIGHT = 0.25  # the score is nearly a straight line in this power of the discharge
# The past is two spans, by years ago, each taken at its middle. Earlier years earn no credit.
_PAST = np.array([100.0, 20.0, 0.0])
# The future is taken at Lobatto's four points, of which the first is next year.
_POINTS, _WEIGHTS = np.array([0, 0.5 - 0.05**0.5, 0.5 + 0.05**0.5, 1]), np.array([1, 5, 5, 1]) / 12
# A chance is held to its milder versions' only where it matters, and only if their hazard is this many times its own.
_HELD_ABOVE, _SLACK, _STEPS = 5e-4, 1.2, 4
_TINY, _ALMOST = 1e-15, 1 - 1e-6
_AT_ONCE = 4096  # foundations: their hazards fit in the processor's cache


class Record(NamedTuple):
    """What counts at each foundation besides its scour."""

    year_built: Floats
    exposed: Floats  # the share of floods in which its protection fails; 1 with none
    armourable: Flags  # false where the whole bed may sink past any protection


class Probabilities(NamedTuple):
    annual: Floats
    lifetime: Floats


def over_horizon(annual: Floats, horizon: float) -> Floats:
    """The chance in `horizon` independent years."""
    with np.errstate(divide="ignore"):
        return -np.expm1(horizon * np.log1p(-annual))


@lru_cache(8)
def _score_tables(scatter: Scatter, abutment_spread: float) -> Floats:
    """The normal score of each of EXCESSES: at a pier by the model's scatter, and at an abutment log-normal."""
    chances = scatter.chance(EXCESSES).clip(1e-300, 1 - 1e-16)
    with np.errstate(divide="ignore"):
        abutment = np.log1p(EXCESSES) / max(abutment_spread, 1e-9)
    return np.clip([[-NormalDist().inv_cdf(chance) for chance in chances.tolist()], abutment], *SCORES)


def _knots(curve: Curve, contraction_spread: float) -> Knots:
    """An abutment's contraction and local scour are one figure, as NCHRP 24-20 gives them."""
    own, design, predicted = curve.scour.foundations, curve.scour.design, curve.scour.predicted
    assert predicted is not None
    pier, factor, whole = ~own.is_abutment, design.model_factor, design.contraction + design.local
    return Knots(
        x=power(curve.knots.x, _STRAIGHT),
        room=own.foundation_depth - np.nan_to_num(own.migration) - pier * design.contraction,
        estimate=np.where(pier, predicted.scour * factor, whole),
        spread=np.where(pier, predicted.spread * factor, whole),
        floor=np.where(pier, predicted.floor * factor / predicted.scatter.at(DEFAULT_CONFIDENCE), 0.0),
        contraction=pier * design.contraction * contraction_spread,
    )


def _stages(decisions: Decisions) -> Stages:
    """The bed has been sinking at the rate at which it will. Past floods had no flow factor."""
    years = np.append(-(_PAST[1:] + _PAST[:-1]) / 2, 1 + _POINTS * (decisions.horizon - 1))
    return Stages(years / decisions.horizon, decisions.flow_factor_in(years) ** _STRAIGHT)


def _floods(frequency: Frequency, bridges: Groups) -> Floats:
    """(bridge, class). Bridges whose quantiles have the same return periods share the work of placing the classes."""
    curves, found = frequency.curves, np.empty((len(bridges), len(_VARIATES)))
    first, count = curves.first[bridges], (curves.last - curves.first + 1)[bridges]
    for size in np.unique(count):
        at = np.flatnonzero(count == size)
        knots = first[at, None] + np.arange(size)
        x, y = curves.x[knots], frequency.log_discharge[knots]
        slopes = np.diff(y) / np.diff(x)
        line = y[:, :1] + slopes[:, :1] * (_VARIATES - x[:, :1])
        for bend in range(1, size - 1):
            line += (slopes[:, [bend]] - slopes[:, [bend - 1]]) * np.maximum(_VARIATES - x[:, [bend]], 0)
        found[at] = line
    return np.exp(_STRAIGHT * found)


def rarest_flood(site: Site) -> Floats:
    """Along each rating, the largest flood that a probability counts. NaN with no flood frequency curve."""
    known, found = np.flatnonzero(site.frequency.known), np.full(len(site.frequency.known), np.nan)
    found[known] = site.frequency.discharge(known, np.full(len(known), _VARIATES[-1]))
    found = max(site.flow_factor, 1.0) * found[site.rows.bridge_of[site.ratings.foundation]]
    return np.where(site.ratings.gauged, found, np.nan)


def _standing(prior: Rows, past: Rows) -> Rows:
    """The weight of each lasting error, given that it let the bridge stand. `prior` is a logarithm."""
    weight = prior - past
    weight -= weight.max(axis=0)
    weight = np.exp(np.maximum(weight, -35, out=weight), out=weight)
    weight /= weight.sum(axis=0)
    return weight


def _failing(weight: Rows, hazard: Rows) -> Rows:
    half = np.tanh(
        hazard / 2
    )  # 1 - exp(-hazard) follows from it, as exactly as by expm1 and several times as fast
    return np.minimum(2 * np.einsum("of,of->f", weight, half / (1 + half)), 1)


def _given_standing(lasting: Floats, past: Rows, futures: list[Rows]) -> list[Rows]:
    """The chance of failing under each future hazard, the first being next year's. Hazards are (offset, foundation).

    Worse inputs make standing better evidence, and by Bayes' rule alone that can lower a large chance. So it is held
    near the largest that any milder hazard would have: Dinkelbach's iteration, whose every step has a closed form.
    """
    prior = np.outer((OFFSETS**2).astype(np.float32), ((1 - 1 / lasting) / 2).astype(np.float32))
    weight = _standing(prior, past)
    found = [_failing(weight, future) for future in futures]
    at = np.flatnonzero(found[0] > _HELD_ABOVE)
    prior, past = prior.take(at, 1), past.take(at, 1) + _TINY
    for chance, future in zip(found, (future.take(at, 1) + _TINY for future in futures), strict=True):
        most, reach = chance[at], np.log(1 + future / past)
        for _ in range(_STEPS):
            kept = np.minimum((reach - np.log1p(-most * _ALMOST)) / future, 1)
            most = _failing(_standing(prior, kept * past), kept * future)
        chance[at] = np.maximum(chance[at], 1 - (1 - most) ** (1 / _SLACK))
    return found


def least_probabilities(site: Site, horizon: float) -> Probabilities:
    """Whatever the floods: 1 where the margin is gone today, and one over the years left where degradation ends it."""
    own = site.foundations
    degradation = np.nan_to_num(own.degradation)
    seen = np.fmax(np.nan_to_num(own.migration) + np.nan_to_num(own.scour), own.surveyed_scour)
    spare = own.foundation_depth - seen
    ended = (degradation >= spare) & _reachable(site)
    with np.errstate(divide="ignore", invalid="ignore"):
        annual = np.where(spare > 0, np.minimum(degradation / horizon / spare, 1.0), 1.0)
    return Probabilities(np.where(ended, annual, 0.0), np.where(ended, 1.0, 0.0))


def _reachable(site: Site) -> Flags:
    """False where rock stops scour above the foundation."""
    own = site.foundations
    return total_scour(own, np.zeros(own.size), np.full(own.size, np.inf)) >= own.foundation_depth


def probabilities(
    site: Site, curve: Curve, leading: Groups, record: Record, decisions: Decisions
) -> Probabilities:
    """The chances that total scour reaches each foundation. NaN where they cannot be worked out."""
    own, bridge, stated = site.foundations, site.rows.bridge_of, decisions.assumptions["risk"]
    known = site.frequency.known[bridge] & site.ratings.gauged[leading] & ~np.isnan(own.foundation_depth)
    found = np.tile(np.where(known, 0.0, np.nan), (2, 1))
    if not len(open_ := np.flatnonzero(known & _reachable(site))):
        return Probabilities(*found)
    assert curve.scour.predicted is not None
    knots, stages = _knots(curve, stated["contraction_spread"]), _stages(decisions)
    tables = _score_tables(curve.scour.predicted.scatter, stated["abutment_spread"])
    lasting = np.where(own.is_abutment, USUAL_LASTING, site.scorer.effect.lasting).clip(max=MOST_LASTING)
    age = or_else(decisions.today.year - record.year_built, np.full(own.size, stated["years_stood"]))
    spans = (np.clip(age[:, None] - _PAST[1:], 0, -np.diff(_PAST)) * record.exposed[:, None]).astype(
        np.float32
    )
    exposed = np.where(record.armourable, record.exposed, 1.0).astype(np.float32)[:, None]
    years = (decisions.horizon * _WEIGHTS).astype(np.float32)
    measured, degradation = np.nan_to_num(own.scour), np.nan_to_num(own.degradation)
    for at in np.split(open_, range(_AT_ONCE, len(open_), _AT_ONCE)):
        bridges, river = np.unique(bridge[at], return_inverse=True)
        ends = curve.knots.first[leading[at]], curve.knots.last[leading[at]]
        lives = Lives(
            *ends, river, 1 * own.is_abutment[at], measured[at], np.sqrt(1 - lasting[at]), degradation[at]
        )
        hazard = hazards(knots, lives, stages, _floods(site.frequency, bridges), _CHANCES, tables)
        past, future = np.split(hazard, [spans.shape[1]], axis=1)
        futures = future[:, 0], np.einsum("s,fso->fo", years, future)
        sums = np.einsum("fs,fso->fo", spans[at], past), *(each * exposed[at] for each in futures)
        stood, *ahead = (np.ascontiguousarray(each.T) for each in sums)
        found[:, at] = _given_standing(lasting[at], stood, ahead)
    return Probabilities(*found)


def critical_return_period(site: Site, triggered: Triggers) -> Floats:
    """Of the flood that uses up each margin: 1 if it is gone at rest, and at most RAREST. NaN if unknown."""
    frequency, bridge, trigger = site.frequency, site.rows.bridge_of, triggered.trigger_discharge
    sought = frequency.known[bridge] & (triggered.largest_flood > 0) & (triggered.trigger_by != "")
    years = np.where(trigger == 0, 1.0, np.where(sought, RAREST, np.nan))
    at = np.flatnonzero(sought & (trigger > 0))
    x, y, size = frequency.curves.x, frequency.log_discharge, np.log(trigger[at] / site.flow_factor)
    turned = Curves(y, frequency.curves.first, frequency.curves.last)
    high = np.maximum(turned.bracket(bridge[at], size)[1], turned.first[bridge[at]] + 1)
    variates = x[high] + (size - y[high]) * (x[high] - x[high - 1]) / np.maximum(y[high] - y[high - 1], 1e-12)
    table = np.arange(-4, 4, 1 / 64)
    years[at] = np.minimum(np.exp(-np.interp(variates, table, np.log(annual_chance(table)))), RAREST)
    return years
