"""Inputs that a margin can be given without, but that might be worse than was assumed.

A foundation is cleared only if it would also stand with every one of them at its worst. So leaving one out never
clears a foundation that it would have failed.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...scenarios.ratings import scaled
from ...sites.arrays import is_blank, or_else
from ...sites.conditions import DEBRIS, Flags, Floats
from ...sites.flows import DEPTH_EXPONENT
from ...sites.foundations import column
from ...sites.gaps import SAND
from ...sites.grouping import group_argmax, group_max
from ..cautions import impossible_bed
from .curve import trace
from .opening import contraction
from .site import Site
from .status import Need

_UPSTREAM = 180.0  # degrees: an embankment that points upstream scours most
_DEEPER = 1.5  # an unknown mean depth upstream may be this many times the one that stands in for it
_HIGHEST_DUNE = 0.5  # of the flow's depth
_COARSEST_DUNES = 0.002  # m: gravel forms no large dunes


class Doubt(NamedTuple):
    """Where an input is unknown, and the site with it at its worst there."""

    unknown: Flags
    worst: Callable[[Site], Site]


def _facts(unknown: Flags, **worst: Floats | float) -> Doubt:
    def change(site: Site) -> Site:
        own = site.foundations
        changed = {name: np.where(unknown, value, getattr(own, name)) for name, value in worst.items()}
        return replace(site, foundations=replace(own, **changed))

    return Doubt(unknown, change)


def _check_flood(site: Site) -> Doubt:
    unknown = group_max(site.reach.stand_in > np.nan_to_num(site.reach.stated), site.ratings.foundation)
    return Doubt(unknown, lambda site: replace(site, reach=site.reach._replace(stated=site.reach.to_clear)))


def _check_row(site: Site) -> Doubt:
    """A check flood's row that is no faster or deeper than a more frequent flood's may have been left unfilled."""
    flows, years, foundation, rules = site.flows, site.floods.years, site.rows.foundation, site.rules.floods
    lesser = group_argmax(
        np.where(years < rules.check_years, flows.velocity * flows.depth, -1.0), foundation
    )[foundation]
    slack = (years >= rules.check_years) & (years[lesser] < rules.check_years) & flows.wet[lesser]
    slack &= (flows.velocity <= flows.velocity[lesser]) & (flows.depth <= flows.depth[lesser])

    def change(site: Site) -> Site:
        ratings, larger = site.ratings, np.full(site.ratings.flows.size, rules.stand_in_factor)
        flow, deeper = flows.take(lesser[ratings.records]), larger**DEPTH_EXPONENT
        grown = scaled(flow, larger, deeper, flow.velocity * larger / deeper, flow.depth * deeper).known()
        changed = {
            name: np.where(slack[ratings.records], each, getattr(ratings.flows, name))
            for name, each in grown.items()
        }
        channel = {
            f"channel_{name}": np.maximum(getattr(ratings, f"channel_{name}"), changed[name])
            for name in ("velocity", "depth")
        }
        return replace(site, ratings=replace(ratings, flows=replace(ratings.flows, **changed), **channel))

    return Doubt(site.rows.anywhere(slack), change)


def _station(site: Site) -> Doubt:
    """A foundation that is not placed along a surveyed section may stand in its deepest hole."""
    own = site.foundations
    return _facts(np.isnan(own.station) & (own.deepest_surveyed > 0), surveyed_scour=own.deepest_surveyed)


def _debris(site: Site) -> Doubt:
    return _facts(np.isnan(site.foundations.debris) & ~site.foundations.is_abutment, debris=len(DEBRIS) - 1)


def _channel(site: Site) -> Doubt:
    rows, own, flows, channel = site.rows, site.foundations, site.ratings.flows, site.channel_flows()
    at = rows.foundation[site.ratings.records]
    milder = (flows.velocity < channel.velocity) | (flows.depth < channel.depth)
    milder |= contraction(flows, own.d50[at]).scour < channel.contraction_scour
    aside = (group_max(milder, at) | (site.above_thalweg > 0)) & ~own.is_abutment
    unknown = aside & np.isnan(site.bridges.channel_stability[rows.bridge_of])
    return Doubt(unknown, lambda site: site.in_channel(unknown))


def _bed(site: Site) -> Doubt:
    """What was borrowed from the bridge's other foundations, or cannot be true, may be fine uniform sand."""
    typed, own = site.rows.foundations, site.foundations
    wrong = impossible_bed(own.bed, own.d50, own.sigma_g)
    worst = {
        name: np.where(np.isnan(getattr(typed, name)) | wrong, SAND[name], getattr(own, name))
        for name in SAND
    }
    unknown = np.any([worst[name] != getattr(own, name) for name in SAND], axis=0)
    if not is_blank(own.footing_width):  # a smoother bed lets faster water reach the footing
        worst["d84"] = or_else(own.d84, worst["d50"])
        unknown |= np.isnan(own.d84) & (own.footing_width > 0)
    return _facts(unknown, **worst)


def _measured_neighbours(site: Site) -> Doubt:
    """A hole raises the bound across its bridge, and by more if its pier and its bed should have resisted it."""
    scorer = site.scorer
    unknown = (scorer.worst_effect.shift > scorer.effect.shift) & ~site.foundations.is_abutment
    return Doubt(unknown, lambda site: replace(site, scorer=replace(scorer, effect=scorer.worst_effect)))


def _dunes(site: Site) -> Doubt:
    own = site.foundations
    highest = _HIGHEST_DUNE * group_max(
        np.where(site.floods.stated, site.flows.depth, 0.0), site.rows.foundation
    )
    sand = ~(site.rows.foundations.d50 > _COARSEST_DUNES)
    return _facts(np.isnan(own.dune_height) & sand & (highest >= 3) & ~own.is_abutment, dune_height=highest)


def _embankment(site: Site) -> Doubt:
    own = site.foundations
    return _facts(own.is_abutment & np.isnan(own.embankment_angle), embankment_angle=_UPSTREAM)


def _mean_depths(site: Site) -> Doubt:
    """Where the foundation's own depth stood in, it may be deeper upstream, and next to nothing in the opening."""
    flows, records = site.ratings.flows, site.ratings.records
    upstream, within, approach = (
        np.isnan(column(site.rows.records, name)[records])
        for name in ("channel_depth", "opening_depth", "approach_depth")
    )
    sized = flows.opening_width > 0
    upstream, within, approach = upstream & sized, within & sized, approach & (flows.by_nchrp > 0)

    def change(site: Site) -> Site:
        flows = site.ratings.flows
        deeper = _DEEPER * np.fmax(flows.channel_depth, flows.depth)
        flows = replace(
            flows,
            channel_depth=np.where(upstream, deeper, flows.channel_depth),
            deck_depth=np.where(upstream, deeper, flows.deck_depth),
            opening_depth=np.where(within, 0.0, flows.opening_depth),
            approach_depth=np.where(approach, _DEEPER * flows.depth, flows.approach_depth),
        )
        return replace(site, ratings=replace(site.ratings, flows=flows))

    return Doubt(group_max((upstream | within | approach) & flows.wet, site.rows.foundation[records]), change)


# In the order in which they are applied.
DOUBTS: dict[Need, Callable[[Site], Doubt]] = {
    Need.CHECK_FLOOD: _check_flood,
    Need.CHECK_ROW: _check_row,
    Need.STATION: _station,
    Need.DEBRIS: _debris,
    Need.BED: _bed,
    Need.MEASURED_PIERS: _measured_neighbours,
    Need.DUNES: _dunes,
    Need.EMBANKMENT_ANGLE: _embankment,
    Need.CHANNEL_STABILITY: _channel,
    Need.MEAN_DEPTHS: _mean_depths,
}


def _margin(site: Site, doubts: list[Doubt], among: Flags) -> Floats:
    """The governing margin with `doubts` at their worst. NaN but `among` these foundations."""
    if not among.any():
        return np.full(len(among), np.nan)
    site = reduce(
        lambda site, doubt: doubt.worst(site) if (doubt.unknown & among).any() else site, doubts, site
    )
    end = np.where(among[site.ratings.foundation], np.nan_to_num(site.reach.stated), np.nan)
    curve = trace(site, [end], up_to=end, peaks_only=True)
    total = np.full(len(among), np.nan)
    np.fmax.at(total, site.ratings.foundation[curve.rating], curve.scour.governing)
    return site.foundations.foundation_depth - total


def doubts(site: Site, margin: Floats) -> tuple[Floats, dict[Need, Flags]]:
    """The margin with every unknown at its worst, and the unknowns that keep each foundation from being cleared.

    Those are the ones that would fail it alone. If none would, they are all that it has.
    """
    found = {need: doubt(site) for need, doubt in DOUBTS.items()}
    doubtful = np.any([doubt.unknown for doubt in found.values()], axis=0)
    open_ = (margin > 0) | ~(site.over_ratings(site.reach.stated) > 0) & ~np.isnan(margin)
    worst = np.fmin(margin, _margin(site, list(found.values()), doubtful & open_))
    failing = {need: doubt.unknown & open_ & (worst <= 0) for need, doubt in found.items()}
    several = np.sum(list(failing.values()), axis=0) > 1
    alone = {need: _margin(site, [doubt], failing[need] & several) <= 0 for need, doubt in found.items()}
    explained = np.any(list(alone.values()), axis=0)
    return np.where(open_, worst, np.nan), {
        need: np.where(explained, alone[need], failing[need]) for need in found
    }
