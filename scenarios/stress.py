"""Applying stress scenarios to records: each record becomes one set of conditions per scenario."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..physics.duration import baseline_duration, stressed_duration
from ..physics.flow import G, froude
from ..physics.threshold import khan_ismael_velocity
from ..sites.conditions import Conditions, Floats
from ..sites.grouping import Groups, group_quantile
from .definitions import Scenario

RANKED = ("velocity", "depth", "d50", "sigma_g")
PERCENTILE = 0.99
_NOISE_LIMIT = 3.0  # standard deviations; keeps WC-Flow above WC-VcT whatever the seed

FileValues = dict[str, Floats]


def file_values(conditions: Conditions) -> FileValues:
    """The whole file's sorted values, among which `published` ranks each record."""
    return {name: np.sort(getattr(conditions, name)) for name in RANKED}


def _standing(values: Floats, ordered: Floats) -> tuple[Floats, float]:
    """Average rank over n, and the 99th percentile."""
    rank = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right") + 1) / 2
    place = PERCENTILE * (len(ordered) - 1)
    return rank / len(ordered), float(
        np.interp(place % 1, [0, 1], ordered[[int(place), int(np.ceil(place))]])
    )


def _noise(base: Conditions, seed: int | None) -> tuple[Floats, Floats]:
    """Two standard normal draws a record (Box-Muller), hashed from the seed and the record's own values."""
    if seed is None:
        return np.zeros((1, 1)), np.zeros((1, 1))
    state = np.full(base.size, seed % 2**64, np.uint64)
    for values in (base.width, base.velocity, base.depth, base.d50):
        state = pd.util.hash_array(state + (values + 0.0).view(np.uint64))
    radius = np.sqrt(-2 * np.log(((state >> 32) + 0.5) / 2**32))
    draws = radius * np.exp(2j * np.pi * (state & 0xFFFFFFFF) / 2**32)
    first, second = (np.clip(part, -_NOISE_LIMIT, _NOISE_LIMIT) for part in (draws.real, draws.imag))
    return first, second


def flood_threshold(base: Conditions, depth: Floats) -> tuple[Floats, Floats]:
    """The critical velocity at a new depth (Khan and Ismael's Eq. 7), and y/y0, which is 1 for a dry record."""
    wet = (base.velocity > 0) & (base.depth > 0)
    ratio = np.where(wet, depth / np.where(wet, base.depth, 1.0), 1.0)
    return base.critical_velocity * ratio**-0.12, ratio


def flood_duration(
    base: Conditions, velocity: Floats, depth: Floats, threshold: Floats, ratio: Floats
) -> Floats:
    """The `field` method's duration: the baseline's, grown as the paper's formula grows, and never shortened."""
    wet = (base.velocity > 0) & (base.depth > 0)
    before = stressed_duration(base.velocity, base.depth, base.critical_velocity, 1.0)
    grown = base.duration * stressed_duration(velocity, depth, threshold, ratio) / np.where(wet, before, 1.0)
    if not wet.all():  # a record that only the scenario wets has no ratio to grow by
        grown[..., ~wet] = baseline_duration(velocity[..., ~wet], depth[..., ~wet], threshold[..., ~wet])
    return np.maximum(grown, base.duration)


def stress(
    base: Conditions,
    bridge: Groups,
    scenarios: Sequence[Scenario],
    whole_file: FileValues | None = None,
    seed: int | None = None,
) -> dict[str, Floats]:
    """The inputs that change, as arrays of (scenario, record). The first scenario is the baseline.

    With `whole_file` the rules are the `published` method's, and without it the `field` method's.
    """

    def setting(key: str) -> Floats:
        return np.array([np.atleast_1d(getattr(scenario, key)) for scenario in scenarios], np.float64)

    def factor(key: str, rank: Floats | float) -> Floats:
        return setting(key)[:, :1] + setting(key)[:, 1:] * rank

    rank: dict[str, Floats | float] = {}
    changed = {}
    for name, switch in zip(RANKED, ["flow_percentile"] * 2 + ["sediment_percentile"] * 2, strict=True):
        values = getattr(base, name)
        if whole_file is not None:
            rank[name], top = _standing(values, whole_file[name])
            changed[name] = values + setting(switch) * rank[name] * np.maximum(top - values, 0)
        elif switch == "flow_percentile":
            rank[name], tops = 1.0, group_quantile(values, bridge, PERCENTILE)
            changed[name] = np.where(setting(switch), np.maximum(tops[bridge], values), values)
    for name, noise in zip(("velocity", "depth"), _noise(base, seed), strict=True):
        changed[name] *= np.maximum(factor(name, rank[name]) * (1 + setting(f"{name}_noise") * noise), 1.0)

    velocity, depth = changed["velocity"], changed["depth"]
    threshold, ratio = flood_threshold(base, depth)
    if whole_file is None:
        # Before the limit, or a faster baseline would have less room to grow and so scour less.
        duration = flood_duration(base, velocity, depth, threshold, ratio)
        fastest = np.maximum(froude(base.velocity, base.depth), 1.0) * np.sqrt(G * depth)
        np.clip(velocity, base.velocity, np.fmax(fastest, base.velocity), out=velocity)
    else:
        threshold *= khan_ismael_velocity(changed["d50"], changed["sigma_g"])
        threshold /= khan_ismael_velocity(base.d50, base.sigma_g)
        duration = stressed_duration(velocity, depth, threshold, ratio)
    changed["critical_velocity"] = threshold * factor("critical_velocity", rank["velocity"])
    wet = (velocity > 0) & (depth > 0)
    changed["duration"] = np.where(wet, duration * factor("duration", rank["velocity"]), base.duration)
    for name, values in changed.items():
        values[0] = getattr(base, name)
    return changed


def expand(base: Conditions, changed: dict[str, Floats]) -> Conditions:
    """Conditions for every scenario in turn, each running over all the records."""
    count = len(changed["velocity"])
    return Conditions._make(
        changed[name].ravel() if name in changed else np.tile(values, count)
        for name, values in base._asdict().items()
    )
