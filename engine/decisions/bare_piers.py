"""HEC-18's scour at piers of which only the shape, the bed and the flow are known."""

from functools import cache

import numpy as np

from ...sites.conditions import Conditions, Floats
from ...sites.flows import Flow
from ...sites.foundations import Foundations, with_assumptions
from ..assumptions import load_assumptions
from .piers import pier_scour, with_shape_factors
from .rules import Rules, read_rules


@cache
def _default_rules() -> Rules:
    return read_rules(load_assumptions())


def bare_pier_hec18(conditions: Conditions) -> Floats:
    """Local scour as a margin takes it: with the usual raft for its class of debris, and K1 and K2 held."""
    size = conditions.size
    piers = with_shape_factors(with_assumptions(Foundations.of(size), conditions))
    flow = Flow.of(size, velocity=conditions.velocity, depth=conditions.depth)
    return pier_scour(piers, flow, np.zeros(size), _default_rules()).scour
