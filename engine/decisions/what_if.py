"""Margins in floods that are larger by several factors at once, read off the curve that is already traced."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...sites.conditions import Floats
from .curve import Curve
from .site import Site
from .triggers import Crossings

_LEAST_MARGIN = 1e-3  # m: short of its trigger, a foundation has some


class WhatIf(NamedTuple):
    what_if_margin: NDArray[np.float32] | None = None  # (foundation, factor)


def what_if(site: Site, curve: Curve, crossed: Crossings, today: Floats, factors: Sequence[float]) -> WhatIf:
    """The governing margin with every stated flood times each factor. `today` is the margin without one.

    Between the curve's knots it is interpolated, but the trigger decides its sign.
    """
    if not factors:
        return WhatIf()
    every, reach = np.arange(len(site.ratings.gauged)), site.reach
    size = np.outer(np.nan_to_num(np.where(np.isnan(reach.stated), reach.rarer, reach.stated)), factors)
    total = curve.reader(every.repeat(len(factors)), size.ravel())(curve.scour.governing).reshape(size.shape)
    margin = site.foundations.foundation_depth[site.ratings.foundation, None] - total
    margin = np.where(size >= crossed.at[:, None], np.minimum(margin, 0), np.maximum(margin, _LEAST_MARGIN))
    return WhatIf(np.minimum(-site.over_ratings(-margin), today[:, None]).astype(np.float32))
