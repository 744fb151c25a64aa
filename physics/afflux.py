"""Afflux: how far a bridge raises the water upstream of it, in m.

`depth` and `froude` describe the normal flow downstream. `blockage` is the share of the flow area that the
bridge blocks at that depth (J3), and `upstream_blockage` the share at the upstream level (J1). All but
Yarnell's formula are fits to measurements at arch bridges.
"""

from typing import Annotated

from .compiled import Domain, equation

Share = Annotated[float, Domain(1e-9, 1 - 1e-9)]

# The span of the 268 flume and field measurements behind the arch formulas.
ARCH_RANGES = {"upstream_blockage": (0.064, 0.803), "blockage": (0.047, 0.742), "froude": (0.008, 1.809)}
# Yarnell's K. "twin" is a pair of cylinders, and "trestle" a bent of ten piles.
PIER_COEFFICIENTS = {
    "round": 0.9,
    "twin-diaphragm": 0.95,
    "twin": 1.05,
    "sharp": 1.05,
    "square": 1.25,
    "trestle": 2.5,
}
YARNELL_BLOCKAGE = 0.5  # the most that it is used for


@equation
def biery_delleur(depth: float, froude: float, blockage: Share) -> float:
    """Biery and Delleur: dh / y = 0.47 (Fr / (1 - J3))^2.26.

    >>> round(biery_delleur(depth=2.0, froude=0.3, blockage=0.4), 3)
    0.196
    """
    return 0.47 * depth * (froude / (1 - blockage)) ** 2.26


@equation
def mamak_linear(depth: float, froude: float, blockage: Share, upstream_blockage: Share) -> float:
    """Mamak et al.'s linear regression: dh / y = 1.62 J1 - 1.54 J3 + 0.429 Fr, never below 0."""
    return depth * max(1.62 * upstream_blockage - 1.54 * blockage + 0.429 * froude, 0.0)


@equation
def mamak_nonlinear(depth: float, froude: float, blockage: Share, upstream_blockage: Share) -> float:
    """Mamak et al.'s power law: dh / y = 1.311 J1^1.8 Fr^1.23 / J3^0.744."""
    return 1.311 * depth * upstream_blockage**1.8 * froude**1.23 / blockage**0.744


@equation
def niazkar_genetic(depth: float, froude: float, blockage: Share, upstream_blockage: Share) -> float:
    """Niazkar et al.'s two power laws fitted by a genetic algorithm, which part at Fr = 1.179."""
    if froude < 1.179:
        return 4.49 * depth * upstream_blockage**1.39 * blockage**0.514 * froude**1.421
    return 4.946 * depth * upstream_blockage**1.519 * blockage**-0.267 * froude**-3.242


@equation
def niazkar_hybrid(depth: float, froude: float, blockage: Share, upstream_blockage: Share) -> float:
    """Niazkar et al.'s two power laws fitted by the hybrid MHBMO-GRG search, which part at Fr = 0.2."""
    if froude < 0.2:
        return 2.274 * depth * upstream_blockage**5.328 * blockage**-0.899 * froude**0.596
    return 5.243 * depth * upstream_blockage**1.102 * blockage**0.822 * froude**1.523


@equation
def yarnell(depth: float, froude: float, blockage: Share, pier_coefficient: float = 0.9) -> float:
    """Yarnell, for piers: dh / y = K (K + 5 Fr^2 - 0.6)(J3 + 15 J3^4) Fr^2."""
    shape = pier_coefficient * (pier_coefficient + 5 * froude**2 - 0.6)
    return depth * shape * (blockage + 15 * blockage**4) * froude**2


@equation
def choking_blockage(froude: float) -> float:
    """The blockage at which the flow in the opening turns critical, with no loss of energy."""
    return 1 - (27 * froude**2 / (2 + froude**2) ** 3) ** 0.5
