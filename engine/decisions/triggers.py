"""The flow at which each foundation's governing margin reaches zero."""

from typing import NamedTuple

import numpy as np

from ...sites.conditions import Floats, Texts
from ...sites.grouping import Groups, group_argmax, group_min
from .curve import Curve, first_change
from .site import Site
from .status import first_of

NOT_REACHED, ALREADY_REACHED = "not reached", "already reached"


class Crossings(NamedTuple):
    """Along each rating: the last size with a margin, and the first without. NaN if the margin holds."""

    before: Floats
    at: Floats


class Triggers(NamedTuple):
    trigger_velocity: Floats
    trigger_depth: Floats
    trigger_discharge: Floats
    trigger_elevation: Floats
    trigger_by: Texts
    largest_flood: Floats


def crossings(site: Site, curve: Curve) -> Crossings:
    scour, count = curve.scour, len(site.ratings.gauged)
    depth = scour.foundations.foundation_depth
    failing = np.flatnonzero(scour.governing >= depth)
    knot = failing[np.diff(curve.rating[failing], prepend=-1) != 0]
    found = Crossings(*np.full((2, count), np.nan))
    found.before[curve.rating[knot]] = found.at[curve.rating[knot]] = 0.0
    knot = knot[curve.knots.x[knot] > 0]
    ratings, low, high = curve.rating[knot], curve.knots.x[knot - 1], curve.knots.x[knot]

    def search(some: Groups, total: Floats, modelled: bool) -> None:
        def excess(at: Groups, size: Floats) -> Floats:
            there = site.along(ratings[some[at]], size, modelled=modelled)
            return there.governing - there.foundations.foundation_depth

        ends = total[knot[some] - 1] - depth[knot[some]], total[knot[some]] - depth[knot[some]]
        low[some], high[some] = first_change(site, excess, ratings[some], (low[some], high[some]), ends)

    # The model costs most of a search, and is left out where the bound holds even at the knot that fails.
    by_bound = scour.by_bound[knot] >= depth[knot]
    search(np.flatnonzero(~by_bound), scour.by_equation, modelled=False)
    search(np.flatnonzero(by_bound), scour.governing, modelled=True)
    found.before[ratings], found.at[ratings] = low, high
    return found


def leading_ratings(site: Site, curve: Curve) -> Groups:
    """The rating that speaks for each foundation: the one that holds its worst row, by discharge if that ties."""
    ratings = site.ratings
    if len(ratings.gauged) == site.foundations.size:
        return np.arange(site.foundations.size)
    total = curve.scour.governing
    worst = total[curve.deepest(total)[curve.knot(np.arange(len(ratings.gauged)), ratings.highest)]]
    return group_argmax(worst + 1e-9 * ratings.gauged, ratings.foundation)


def largest_flood(site: Site) -> Floats:
    """Along each rating, the flow beyond which a trigger would mean nothing."""
    known = np.fmax.reduce([site.ratings.highest, site.reach.to_clear, site.reach.rarer])
    unknown = np.where(site.designed[site.ratings.foundation], 1.0, site.rules.longest_scaling)
    return site.rules.largest_flood * known * unknown


def triggers(site: Site, leading: Groups, crossed: Crossings) -> Triggers:
    gauged, largest = site.ratings.gauged[leading], largest_flood(site)[leading]
    size = np.where(crossed.at[leading] <= largest, crossed.at[leading], np.nan)
    size[group_min(crossed.at, site.ratings.foundation) == 0] = 0.0
    velocity, depth, elevation = np.full((3, len(leading)), np.nan)
    by_equation = np.zeros(len(leading), bool)
    if len(at := np.flatnonzero(size >= 0)):
        there = site.along(leading[at], size[at], modelled=False)
        velocity[at], depth[at], elevation[at] = (
            there.flow.velocity,
            there.flow.depth,
            there.flow.water_elevation,
        )
        by_equation[at] = there.by_equation >= there.foundations.foundation_depth
    wet = site.rows.at_bridge(site.rows.anywhere(site.flows.wet))
    cases = {
        ALREADY_REACHED: size == 0,
        "": np.isnan(site.foundations.foundation_depth) | ~wet,
        NOT_REACHED: np.isnan(size),
        "HEC-18": by_equation,
    }
    discharge = np.where(gauged | (size == 0), size, np.nan)
    return Triggers(
        velocity, depth, discharge, elevation, first_of(cases, "bound"), np.where(gauged, largest, np.nan)
    )
