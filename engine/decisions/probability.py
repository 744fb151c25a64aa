"""The annual probability of undermining, over both the year's flood and the model's error."""

import numpy as np

from ...scenarios.design_floods import annual_chance
from ...sites.conditions import Floats
from .site import Site

# The year's flood is cut into classes by its normal variate: finest from the 2- to the 30,000-year flood.
_EDGES = np.concatenate([np.arange(-3, 0, 0.375), np.arange(0, 4, 0.125), np.arange(4, 5.3, 0.25)])
_VARIATES = (_EDGES[1:] + _EDGES[:-1]) / 2
_CHANCES = -np.diff([1.0, *annual_chance(_EDGES[1:-1]), 0.0])
_PIERS_AT_ONCE = 1_000


def annual_probability(site: Site) -> Floats:
    """The chance that total scour reaches the foundation in a year. NaN where that cannot be worked out."""
    foundation = site.of_pier("foundation_depth")
    known = site.frequency.known & site.rating.gauged & ~np.isnan(foundation)
    probability = np.where(known, 0.0, np.nan)
    exposed = np.flatnonzero(known & site.within_reach)
    for start in range(0, len(exposed), _PIERS_AT_ONCE):
        some = exposed[start : start + _PIERS_AT_ONCE]
        piers = np.repeat(some, len(_VARIATES))
        discharge = site.frequency.discharge(piers, np.tile(_VARIATES, len(some)))
        rows, flow, exposure = site.at(piers, np.minimum(discharge, site.rating.largest[piers]))
        room = foundation[piers] - exposure.lowering
        chance = site.model.exceedance(flow, np.maximum(room, 0) / exposure.footing)
        chance = np.where(room <= np.nan_to_num(site.given["scour"][rows]), 1.0, chance)
        # A flood passes through every smaller one on its way up.
        chance = np.maximum.accumulate(chance.reshape(len(some), -1), axis=1)
        probability[some] = np.minimum((chance * _CHANCES).sum(axis=1), 1.0)
    return probability
