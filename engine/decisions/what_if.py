"""Margins in floods that are larger by several factors at once: one more point on each scour curve for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...sites.conditions import Floats
from .curve import Curve
from .site import Site


class WhatIf(NamedTuple):
    what_if_margin: NDArray[np.float32] | None = None  # (foundation, factor)


def what_if(site: Site, curve: Curve, today: Floats, factors: Sequence[float]) -> WhatIf:
    """The governing margin with every stated flood times each factor. `today` is the margin without one.

    It is blank with no design flood, where the margin is taken under stress and not on the curve.
    """
    if not factors:
        return WhatIf()
    every, governing = np.arange(len(site.ratings.gauged)), curve.scour.governing
    held, margins = governing[curve.deepest(governing)], []
    for factor in factors:
        size = factor * site.judged
        total = np.maximum(site.along(every, size).governing, held[curve.knots.bracket(every, size)[0]])
        margins.append(np.minimum(site.foundations.foundation_depth - site.over_ratings(total), today))
    return WhatIf(np.where(site.designed, margins, np.nan).T.astype(np.float32))
