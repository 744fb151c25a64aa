"""The annual probability of undermining, over both the year's flood and the model's error."""

import numpy as np

from ...scenarios.design_floods import annual_chance
from ...sites.conditions import Floats
from ...sites.grouping import Groups
from .curve import Curve
from .site import Site

# The year's flood is cut into classes by its normal variate: finest from the 2- to the 30,000-year flood.
_EDGES = np.concatenate([np.arange(-3, 0, 0.375), np.arange(0, 4, 0.125), np.arange(4, 5.3, 0.25)])
_VARIATES = (_EDGES[1:] + _EDGES[:-1]) / 2
_CHANCES = -np.diff([1.0, *annual_chance(_EDGES[1:-1]), 0.0])


def annual_probability(site: Site, curve: Curve, leading: Groups) -> Floats:
    """The chance that total scour reaches the foundation in a year. NaN where that cannot be worked out."""
    own, scour = curve.scour.foundations, curve.scour
    assert scour.predicted is not None
    room = np.maximum(own.foundation_depth - scour.design.lowering, 0)
    chance = np.where(
        own.is_abutment,
        scour.design.local >= room,
        scour.predicted.exceedance(room / scour.design.model_factor),
    )
    chance = np.where(scour.total(0 * room) >= own.foundation_depth, 1.0, chance)
    chance = np.where(scour.total(np.full(own.size, np.inf)) >= own.foundation_depth, chance, 0.0)
    bridge = site.rows.bridge_of
    known = (
        site.frequency.known[bridge]
        & site.ratings.gauged[leading]
        & ~np.isnan(site.foundations.foundation_depth)
    )
    at, probability = np.flatnonzero(known), np.full(len(known), np.nan)
    discharge = site.frequency.discharge(bridge[at].repeat(len(_VARIATES)), np.tile(_VARIATES, len(at)))
    read = curve.reader(leading[at].repeat(len(_VARIATES)), discharge * site.flow_factor)
    probability[at] = np.minimum(
        np.exp(read(np.log(chance + 1e-300))).reshape(-1, len(_VARIATES)) @ _CHANCES, 1.0
    )
    return probability
