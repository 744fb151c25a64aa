"""Particle swarm, relativistic particle swarm and red fox search, after Eini et al. (2023), Eqs. 7-18.

Each works in the unit cube. It yields a batch of points, one a row, and is sent their losses.
"""

from collections.abc import Callable, Generator

import numpy as np
from numpy.random import Generator as Random

from ...sites.conditions import Floats

Proposals = Generator[Floats, Floats, None]

# The paper gives no values: these are Clerc and Kennedy's (2002), with which a swarm converges.
INERTIA, ATTRACTION = 0.7298, 1.49618
TOP_SPEED = 0.5  # along each axis, in a step
UNSEEN = 0.75  # a fox stalks when a uniform draw passes this (Eq. 13)
WIDEST_SIGHT = 0.2  # the largest alpha (Eq. 14)


def _scatter(dimensions: int, trials: int, random: Random) -> Floats:
    """The first positions. The budget is shared evenly between the swarm's size and its steps."""
    return random.random((int(np.clip(trials**0.5, 4, 40)), dimensions))


def _fly(position: Floats, momentum: Callable[[Floats], Floats], random: Random) -> Proposals:
    velocity = np.zeros_like(position)
    own_best, own_loss = position.copy(), np.full(len(position), np.inf)
    while True:
        loss = yield position
        better = loss < own_loss
        own_best[better], own_loss[better] = position[better], loss[better]
        own, social = ATTRACTION * random.random((2, *position.shape))
        pull = own * (own_best - position) + social * (own_best[own_loss.argmin()] - position)
        moved = np.clip(position + np.clip(momentum(velocity) + pull, -TOP_SPEED, TOP_SPEED), 0, 1)
        position, velocity = moved, moved - position


def particle_swarm(dimensions: int, trials: int, random: Random) -> Proposals:
    return _fly(_scatter(dimensions, trials, random), lambda velocity: INERTIA * velocity, random)


def relativistic_swarm(dimensions: int, trials: int, random: Random) -> Proposals:
    """Momentum is Lorentz factor x mass x velocity. Light crosses the cube's diagonal in a step."""
    position = _scatter(dimensions, trials, random)
    mass = random.random((len(position), 1))

    def momentum(velocity: Floats) -> Floats:
        return mass * velocity / np.sqrt(1 - (velocity**2).sum(axis=1, keepdims=True) / dimensions)

    return _fly(position, momentum, random)


def _stalk(count: int, dimensions: int, random: Random) -> Floats:
    """The short steps of foxes that circle their prey (Eqs. 14 and 15)."""
    alpha = random.uniform(0, WIDEST_SIGHT, (count, 1))
    angles = random.uniform(0, 2 * np.pi, (count, dimensions))
    radius = alpha * np.sinc(random.uniform(0, 2, (count, 1)))  # alpha sin(phi) / phi, phi in 0 to 2 pi
    step = np.cumsum(np.sin(angles), axis=1) - np.sin(angles)
    turning = max(dimensions - 1, 1)  # the last of several coordinates has no cosine
    step[:, :turning] += np.cos(angles[:, :turning])
    return alpha * radius * step


def red_fox(dimensions: int, trials: int, random: Random) -> Proposals:
    """Foxes run toward the best one, then some stalk nearby. A fox keeps a move only if it is better."""
    foxes = _scatter(dimensions, trials, random)
    loss = yield foxes.copy()

    def move(movers: np.ndarray, steps: Floats) -> Proposals:
        if len(movers):
            tried = np.clip(foxes[movers] + steps, 0, 1)
            found = yield tried
            better = found < loss[movers]
            foxes[movers[better]], loss[movers[better]] = tried[better], found[better]

    while True:
        gap = foxes[loss.argmin()] - foxes
        runners = np.flatnonzero(gap.any(axis=1))
        reach = np.sqrt(np.linalg.norm(gap[runners], axis=1, keepdims=True))  # Eq. 11
        yield from move(runners, random.uniform(0, reach) * np.sign(gap[runners]))
        stalkers = np.flatnonzero(random.random(len(foxes)) > UNSEEN)
        yield from move(stalkers, _stalk(len(stalkers), dimensions, random))
