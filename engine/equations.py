"""The published pier equations that stand beside the models: one table, and one pass that evaluates them all."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..physics.compiled import kernel
from ..physics.hec18 import hec18
from ..physics.piers import froehlich, khan_ismael, melville, sheppard_melville
from ..sites.conditions import Conditions, Floats


class Equation(NamedTuple):
    label: str
    function: Callable[..., Any]
    source: str


EQUATIONS = {
    "hec18": Equation("HEC-18", hec18, "HEC-18, 5th edition, Eq. 7.1"),
    "sheppard_melville": Equation(
        "Sheppard-Melville", sheppard_melville, "HEC-18, 5th edition, Eqs. 7.5-7.19"
    ),
    "melville": Equation("Melville", melville, "Melville (1997)"),
    "froehlich": Equation("Froehlich", froehlich, "Froehlich (1991), without the design margin"),
    "khan_ismael": Equation("Khan-Ismael", khan_ismael, "Khan and Ismael (2026), Eq. 12"),
}


@kernel
def _evaluate(c: Conditions, k: float, out: Floats) -> None:
    for i in range(len(c.width)):
        flow = (c.width[i], c.depth[i], c.velocity[i])
        bed = (c.d50[i], c.critical_velocity[i])
        shape = (c.length[i], c.attack_angle[i], c.nose[i], c.width_normal[i])
        out[0, i] = hec18(*flow, *shape)
        out[1, i] = sheppard_melville(*flow, *bed, *shape)
        out[2, i] = melville(*flow, *bed, *shape)
        out[3, i] = froehlich(*flow, bed[0], *shape)
        out[4, i] = khan_ismael(shape[3], flow[1], flow[2], k)
    for i in range(len(c.width)):
        sizes = (c.width[i] > 0) & (c.width_normal[i] > 0) & (c.length[i] >= 0) & (c.d50[i] > 0)
        flows = (c.depth[i] >= 0) & (c.velocity[i] >= 0) & (c.critical_velocity[i] > 0)
        if not (sizes & flows & np.isfinite(c.attack_angle[i])):
            out[:, i] = np.nan


def equation_scour(conditions: Conditions, khan_ismael_k: float) -> Floats:
    """Scour in m, a row per record and a column per entry of `EQUATIONS`. `khan_ismael_k` is in m^-0.33.

    A record with a NaN or an impossible figure gives NaN.
    """
    out = np.empty((len(EQUATIONS), conditions.size))
    _evaluate(conditions, float(khan_ismael_k), out)
    return out.T


def hec18_scour(conditions: Conditions) -> Floats:
    """The first column of `equation_scour` alone."""
    c = conditions
    return hec18(c.width, c.depth, c.velocity, c.length, c.attack_angle, c.nose, c.width_normal)
