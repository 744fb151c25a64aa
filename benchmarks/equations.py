"""The five pier equations against the same formulas in plain NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from harness import Bench, Job, duration, markdown, ratio, seconds
from reference import conditions

from scourcast.engine.equations import equation_scour
from scourcast.physics.flow import G
from scourcast.physics.hec18 import hec18
from scourcast.physics.shapes import SHARP, SQUARE
from scourcast.physics.threshold import shields_velocity
from scourcast.sites.conditions import Conditions

K = 0.5
CACHED_ROWS = 8192  # NumPy is also timed in blocks that fit the cache, and gets its better time


def numpy_scour(c: Conditions) -> np.ndarray:
    """The peer. It shares what the formulas have in common, and takes the projected width as given."""
    a, y, v, vc, normal = c.width, c.depth, c.velocity, c.critical_velocity, c.width_normal
    square, sharp = c.nose == SQUARE, c.nose == SHARP
    angle = np.radians(c.attack_angle)
    froude, mobility = np.where(y > 0, v / np.sqrt(G * y), 0), v / vc
    capped = normal - np.maximum(c.length - 12 * a, 0) * np.sin(angle)
    k1 = np.where(square, 1.1, np.where(sharp & ~((angle == 0) & (normal > 1.1 * a)), 0.9, 1.0))
    csu = 2.2 * np.where(c.attack_angle > 5, 1, k1) * capped**0.65 * y**0.35 * froude**0.43

    effective = capped * np.where(square, 0.86 + 0.97 * np.square(np.square(angle - np.pi / 4)), 1)
    grains = effective / c.d50
    f2 = np.maximum(1 - 1.2 * np.log(mobility) ** 2, 0)
    f3 = 2.5 * grains / (0.4 * grains**1.2 + 10.6 * grains**-0.13)
    live = np.minimum((v - vc) / (np.maximum(5 * vc, 0.6 * np.sqrt(G * y)) - vc), 1)
    florida = (
        effective
        * np.tanh((y / effective) ** 0.4)
        * np.where(live < 0, f2 * f3, 2.2 * live + f3 * (1 - live))
    )

    size = np.where(a < 0.7 * y, 2.4 * a, np.where(a > 5 * y, 4.5 * y, 2 * np.sqrt(a * y)))
    kd = np.where(a <= 25 * c.d50, np.maximum(0.57 * np.log10(2.24 * a / c.d50), 0), 1)
    melville = size * np.minimum(mobility, 1) * kd * np.where(square, 1.1, 1) * (normal / a) ** 0.65

    phi = np.where(square, 1.3, np.where(sharp, 0.7, 1.0))
    froehlich = 0.32 * phi * normal**0.62 * y**0.47 * froude**0.22 * c.d50**-0.09
    return np.array([csu, florida, melville, froehlich, K * normal * froude**0.38 * y**0.33]).T


def tables(bench: Bench) -> Iterator[str]:
    lines = []
    for rows in (1, 1000, bench.size(1_000_000)):
        piers = conditions(rows)
        blocks = [piers.take(slice(at, at + CACHED_ROWS)) for at in range(0, rows, CACHED_ROWS)]
        with np.errstate(divide="ignore", invalid="ignore"):
            np.testing.assert_allclose(equation_scour(piers, K), numpy_scour(piers), rtol=1e-9, atol=1e-12)
            peer = min(seconds(partial(numpy_scour, piers)), seconds(partial(_each, blocks)))
        ours = seconds(partial(equation_scour, piers, K))
        lines.append([f"{rows:,}", duration(ours), duration(peer), ratio(peer, ours)])
    yield markdown(
        "Five pier equations, one core", ["Rows", "`equation_scour`", "NumPy", "Against NumPy"], lines
    )


def _each(blocks: list[Conditions]) -> None:
    for block in blocks:
        numpy_scour(block)


def jobs(bench: Bench) -> Iterator[Job]:
    calls: dict[str, Callable[[Conditions], Any]] = {
        "physics.hec18.hec18": lambda c: hec18(
            c.width, c.depth, c.velocity, c.length, c.attack_angle, c.nose
        ),
        "physics.threshold.shields_velocity": lambda c: shields_velocity(c.d50, c.depth),
    }
    for name, call in calls.items():
        yield Job(
            f"`{name}`", lambda rows, call=call: partial(call, conditions(rows)), 1, bench.size(1_000_000)
        )
