"""Stream tubes: how a section's flow is shared across its width."""

import math

import numpy as np

from ..compiled import kernel
from . import edges as e
from .geometry import Floats
from .section import Wet, strip_conveyance, submerged

SLICES = 20  # of equal width, across the water in each overbank and in the channel
LEFT, RIGHT, AREA, WIDTH, FLOW = range(5)


@kernel
def _wet_span(edge: Floats, level: float) -> tuple[float, float]:
    """The stations between which an edge is under water; NaN if it carries nothing."""
    if level <= max(edge[e.LOW], edge[e.OPENS]):
        return math.nan, math.nan
    width = submerged(level - edge[e.LOW], edge[e.RISE])[0] * edge[e.WIDTH]
    left = edge[e.START] + (edge[e.WIDTH] - width if edge[e.FALLS] else 0.0)
    return left, left + width


@kernel
def stream_tubes(edges: Floats, water: Wet, flow: float) -> Floats:
    """The tubes of a section with no bridge in it, from left to right.

    Slices have more conveyance than the part that they make up, so they are scaled to carry just its flow.
    """
    tubes, drags = np.empty((3 * SLICES, FLOW + 1)), np.empty(SLICES)
    for part in range(3):
        own, first, last = tubes[part * SLICES : (part + 1) * SLICES], math.inf, -math.inf
        for at in range(len(edges)):
            if edges[at, e.PART] == part:
                left, right = _wet_span(edges[at], water.level)
                if right > left:
                    first, last = min(first, left), max(last, right)
        size = (last - first) / SLICES
        for tube in range(SLICES):
            own[tube, LEFT], own[tube, RIGHT] = first + tube * size, first + (tube + 1) * size
            own[tube, AREA] = own[tube, WIDTH] = own[tube, FLOW] = drags[tube] = 0.0
        if not size > 0.0:
            continue
        for at in range(len(edges)):
            if edges[at, e.PART] != part:
                continue
            edge = edges[at]
            left, right = _wet_span(edge, water.level)
            if math.isnan(left):
                continue
            tube = min(max(int((left - first) / size), 0), SLICES - 1)
            if edge[e.WIDTH] == 0.0:
                drags[tube] += edge[e.DRAG] * submerged(water.level - edge[e.LOW], edge[e.RISE])[0]
            while tube < SLICES and own[tube, LEFT] < right and right > left:
                a, b = max(left, own[tube, LEFT]), min(right, own[tube, RIGHT])
                along = (0.5 * (a + b) - edge[e.START]) / edge[e.WIDTH]
                bed = edge[e.LOW] + edge[e.RISE] * (1.0 - along if edge[e.FALLS] else along)
                own[tube, AREA] += (b - a) * (water.level - bed)
                own[tube, WIDTH] += b - a
                drags[tube] += edge[e.DRAG] * (b - a) / edge[e.WIDTH]
                tube += 1
        total = 0.0
        for tube in range(SLICES):
            own[tube, FLOW] = strip_conveyance(own[tube, AREA], drags[tube])
            total += own[tube, FLOW]
        for tube in range(SLICES if total > 0.0 else 0):
            own[tube, FLOW] *= flow * water.conveyances[part] / water.conveyance / total
    return tubes


@kernel
def between(tubes: Floats, left: float, right: float) -> tuple[float, float, float]:
    """The area, wet width and flow between two stations."""
    area = width = flow = 0.0
    for at in range(len(tubes)):
        if tubes[at, FLOW] > 0.0:
            overlap = min(right, tubes[at, RIGHT]) - max(left, tubes[at, LEFT])
            share = max(overlap, 0.0) / (tubes[at, RIGHT] - tubes[at, LEFT])
            area, width = area + share * tubes[at, AREA], width + share * tubes[at, WIDTH]
            flow += share * tubes[at, FLOW]
    return area, width, flow


@kernel
def fastest(tubes: Floats, left: float, right: float) -> float:
    """The greatest velocity among the tubes that reach between two stations."""
    velocity = 0.0
    for at in range(len(tubes)):
        if tubes[at, FLOW] > 0.0 and tubes[at, RIGHT] > left and tubes[at, LEFT] < right:
            velocity = max(velocity, tubes[at, FLOW] / tubes[at, AREA])
    return velocity
