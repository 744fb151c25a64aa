"""Many short curves held end to end, so that one call looks up a point on each."""

from dataclasses import dataclass

import numpy as np

from ..sites.conditions import Floats
from ..sites.grouping import Groups


@dataclass(frozen=True)
class Curves:
    """Curve i has the knots `first[i]` to `last[i]`, along which `x` rises."""

    x: Floats
    first: Groups
    last: Groups

    def bracket(self, curves: Groups, x: Floats) -> tuple[Groups, Groups]:
        """The knots just below and at or above each `x`. Beyond a curve's end, both are that end."""
        low, high = self.first[curves], self.last[curves]
        while (open_ := low < high).any():
            middle = (low + high) // 2
            short = open_ & (self.x[middle] < x)
            low, high = np.where(short, middle + 1, low), np.where(short, high, middle)
        return np.where(self.x[low] <= x, low, np.maximum(low - 1, self.first[curves])), low


def sort_knots(curve: Groups, count: int, x: Floats, *preference: Floats) -> tuple[Curves, Groups]:
    """`count` curves through the points, and the point at each knot. At one `x`, the most preferred stays."""
    order = np.lexsort((*preference[::-1], x, curve))
    points = order[(np.diff(curve[order], append=-1) != 0) | (np.diff(x[order], append=np.inf) != 0)]
    sizes = np.bincount(curve[points], minlength=count)
    ends = np.cumsum(sizes)
    return Curves(x[points], ends - sizes, ends - 1), points
