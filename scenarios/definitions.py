"""Stress scenarios as data: the built-in five, and users' own from TOML."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from ..sites.errors import InputError
from ..sites.flows import DEPTH_EXPONENT
from ..sites.toml_files import toml_file

MAX_SCENARIOS = 50

Factor = tuple[float, float]  # (a, b) stands for the multiplier a + b r, where r is the record's rank

# A scenario is a stress: none may make the flood milder than the baseline.
_RANGES = {"velocity": (1, 5), "depth": (1, 5), "critical_velocity": (0.05, 1), "duration": (1, 1000)}
_PLAIN_RANGES = {"velocity_noise": (0, 0.2), "depth_noise": (0, 0.2), "discharge": (1, 5)}


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


@dataclass(frozen=True)
class Scenario:
    """Multipliers on a record's inputs, each a number or a pair (a, b) for a + b x rank."""

    name: str
    velocity: Factor | float = 1.0
    depth: Factor | float = 1.0
    critical_velocity: Factor | float = 1.0
    duration: Factor | float = 1.0
    velocity_noise: float = 0.0
    depth_noise: float = 0.0
    flow_percentile: bool = False  # first raise velocity and depth toward their 99th percentiles
    sediment_percentile: bool = False  # the same for d50 and sigma_g, under `published` only
    discharge: float = 1.0  # on the whole flood frequency curve, and so on every decision

    def __post_init__(self) -> None:
        if (
            not isinstance(self.name, str)
            or not 0 < len(self.name.strip()) <= 60
            or not self.name.isprintable()
        ):
            raise InputError('Each scenario needs a name of 1 to 60 characters, as in name = "Spring melt".')
        for key, (low, high) in _RANGES.items():
            given = getattr(self, key)
            pair = (given, 0.0) if _is_number(given) else given
            if not (isinstance(pair, list | tuple) and len(pair) == 2 and all(map(_is_number, pair))):
                raise InputError(
                    f"Scenario {self.name!r}: {key} must be a number, or [a, b] for a + b x rank."
                )
            if not (low <= pair[0] <= high and low <= pair[0] + pair[1] <= high):
                raise InputError(
                    f"Scenario {self.name!r}: {key} is a multiplier, and must lie from {low} to {high}."
                )
            object.__setattr__(self, key, (float(pair[0]), float(pair[1])))
        for key, (least, most) in _PLAIN_RANGES.items():
            if not (_is_number(getattr(self, key)) and least <= getattr(self, key) <= most):
                raise InputError(f"Scenario {self.name!r}: {key} must be a number from {least} to {most}.")
        for key in ("flow_percentile", "sediment_percentile"):
            if not isinstance(getattr(self, key), bool):
                raise InputError(f"Scenario {self.name!r}: {key} must be true or false.")

    def at_the_pier(self) -> "Scenario":
        """With `discharge` turned into the velocity and depth that Manning's equation gives it."""
        if self.discharge == 1:
            return self
        gains: dict[str, Any] = {
            key: tuple(part * self.discharge**exponent for part in getattr(self, key))
            for key, exponent in (("velocity", 1 - DEPTH_EXPONENT), ("depth", DEPTH_EXPONENT))
        }
        return replace(self, discharge=1.0, **gains)

    def largest(self, key: str) -> float:
        """A multiplier at the highest rank."""
        return sum(getattr(self, key))

    @property
    def severity(self) -> tuple[float, ...]:
        """Sorts scenarios from mild to severe: by their flow, then by their persistence."""
        velocity, depth, threshold, duration = map(self.largest, _RANGES)
        return velocity * depth, duration / threshold, self.flow_percentile, self.sediment_percentile


_FLOW: dict[str, Any] = {
    "velocity": (1.45, 0.60),
    "depth": (1.35, 0.45),
    "velocity_noise": 0.03,
    "depth_noise": 0.02,
    "sediment_percentile": True,
}
_PERSISTENCE: dict[str, Any] = {"critical_velocity": (0.65, -0.15), "duration": (3.0, 3.0)}

# Khan and Ismael (2026), Eqs. 8-11. They give no figures for WC-VcT's small rise in flow.
BUILT_IN = (
    Scenario("baseline"),
    Scenario("Q99", flow_percentile=True, sediment_percentile=True),
    Scenario("WC-Flow", **_FLOW),
    Scenario("WC-VcT", velocity=(1.0, 0.10), depth=(1.0, 0.05), **_PERSISTENCE),
    Scenario("WC-Flow+VcT", **_FLOW, **_PERSISTENCE),
)


def read_scenarios(path: Path | str) -> list[Scenario]:
    """The scenarios of a TOML file."""
    keys = [field.name for field in fields(Scenario)]
    with toml_file(path) as document:
        entries = document.pop("scenario", None)
        if document or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise InputError(
                'Start each scenario with a line [[scenario]], then name = "..." and velocity = 1.5.'
            )
        for number, entry in enumerate(entries, 1):
            if unknown := sorted(set(entry) - set(keys)):
                raise InputError(
                    f"Scenario {number} has the unknown key {unknown[0]!r}. Use: {', '.join(keys)}."
                )
        return [Scenario(**{"name": "", **entry}) for entry in entries]


def with_built_in(own: Path | str | Sequence[Scenario] | None) -> tuple[Scenario, ...]:
    """The built-in scenarios, followed by the user's."""
    scenarios = (*BUILT_IN, *(read_scenarios(own) if isinstance(own, Path | str) else own or ()))
    if len(scenarios) > MAX_SCENARIOS:
        raise InputError(
            f"{len(scenarios)} scenarios, with the built-in five, pass the limit of {MAX_SCENARIOS}."
        )
    names = [scenario.name.strip().casefold() for scenario in scenarios]
    for scenario, name in zip(scenarios[::-1], names[::-1], strict=True):
        if names.count(name) > 1:
            raise InputError(f"The scenario name {scenario.name!r} is taken: give each its own.")
    return scenarios
