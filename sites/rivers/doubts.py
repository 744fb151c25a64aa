"""Mistakes in a model that the solver would accept, though the real bridge cannot be like that."""

from collections.abc import Iterator

import numpy as np

from ...physics.hydraulics import panels as p
from ...physics.hydraulics.geometry import Floats, Section
from .crossing import Crossing

_ALOFT = 30.0  # m above the section's highest ground
_TRICKLE_DEPTH, _TRICKLE_SHARE = 1.0, 0.2  # m, and of the channel's area when it is full


def _is_trickle(bed: Floats, level: float) -> bool:
    """`bed` is the ground at even steps from bank to bank."""
    wet, full = (np.maximum(top - bed, 0).sum() for top in (level, min(bed[0], bed[-1])))
    return bool(level - bed.min() < _TRICKLE_DEPTH and wet < _TRICKLE_SHARE * full)


def geometry_warnings(crossing: Crossing, upstream: Section, highest_level: float) -> Iterator[str]:
    """Why no foundation of the bridge can be cleared. `highest_level` is that of its named floods."""
    x, z = crossing.ground.T
    bed = np.interp(np.linspace(*upstream.banks, 41), *upstream.ground.T)
    if not p.spanned(crossing.panels).any():
        yield "the bridge has no deck or embankments, so contraction and pressure flow are unknown"
    elif crossing.road < min(crossing.low_chord, (bed.min() + min(bed[0], bed[-1])) / 2):
        yield "the deck and its embankments do not reach across the channel"
    if crossing.low_chord > z.max() + _ALOFT:
        yield "the deck is far above the whole section, so it may be on another datum"
    if any(not x[0] <= each.station <= x[-1] for each in crossing.supports if each.pier):
        yield "a pier's station is beyond the ends of the section"
    if _is_trickle(bed, highest_level):
        yield "the largest flood barely covers the channel's bed, so its discharge may be in another unit"
    if crossing.approach == crossing.at:
        yield "the model has no approach section upstream, so contraction is unknown"
