"""Many short curves held end to end, so that one call looks up a point on each."""

from dataclasses import dataclass

import numpy as np

from ..physics.compiled import kernel
from ..sites.conditions import Floats
from ..sites.grouping import Groups


@kernel
def _bracket(knots: Floats, first: Groups, last: Groups, curves: Groups, x: Floats, found: Groups) -> None:
    for point in range(len(x)):
        start = low = first[curves[point]]
        high = last[curves[point]]
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if knots[middle] < x[point] else (low, middle)
        found[0, point] = low - 1 if low > start and not knots[low] <= x[point] else low
        found[1, point] = low


@dataclass(frozen=True)
class Curves:
    """Curve i has the knots `first[i]` to `last[i]`, along which `x` rises."""

    x: Floats
    first: Groups
    last: Groups

    def bracket(self, curves: Groups, x: Floats) -> tuple[Groups, Groups]:
        """The knots just below and at or above each `x`. Beyond a curve's end, both are that end."""
        found = np.empty((2, len(curves)), np.int64)
        arrays = (
            (self.x, np.float64),
            (self.first, np.int64),
            (self.last, np.int64),
            (curves, np.int64),
            (x, np.float64),
        )
        _bracket(*(np.require(values, kind, ["C", "W"]) for values, kind in arrays), found)
        return found[0], found[1]


def sort_knots(curve: Groups, count: int, x: Floats, *preference: Floats) -> tuple[Curves, Groups]:
    """`count` curves through the points, and the point at each knot. At one `x`, the most preferred stays."""
    if preference or x.min(initial=0) < 0:
        order = np.lexsort((*preference[::-1], x, curve))
        points = order[(np.diff(curve[order], append=-1) != 0) | (np.diff(x[order], append=np.inf) != 0)]
    else:
        # One key sorts five times as fast as two. A size's leading bits rise with it, and tell apart all but
        # sizes within a few billionths, which become one knot at the largest.
        keys = curve.astype(np.uint64) << np.uint64(40) | (x + 0.0).view(np.uint64) >> np.uint64(23)
        order = np.argsort(keys, kind="stable")  # which merges the runs that are in order already
        starts = np.flatnonzero(np.diff(keys[order], prepend=np.uint64(2**64 - 1)))
        points = order[starts]
        x = x.copy()
        x[points] = np.maximum.reduceat(x[order], starts) if len(starts) else []
    sizes = np.bincount(curve[points], minlength=count)
    ends = np.cumsum(sizes)
    return Curves(x[points], ends - sizes, ends - 1), points
