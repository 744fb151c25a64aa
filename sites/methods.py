"""Everything that differs between the two methods, apart from their fitted models."""

from collections.abc import Callable
from dataclasses import dataclass

from ..physics.threshold import khan_ismael_velocity, shields_velocity
from .conditions import Floats
from .errors import UsageError


@dataclass(frozen=True)
class Method:
    critical_velocity: Callable[[Floats, Floats, Floats], Floats]  # from d50, sigma_g and depth
    # Gaps are filled from the nearest rows, and stresses go by a row's rank in the file. So it cannot stream.
    needs_whole_file: bool
    keeps_holes: bool  # a severe scenario scours at least as much as every milder one
    holds_beyond_data: bool  # outside its training data, it may still clear a pier and give a probability


def _shields(d50: Floats, sigma_g: Floats, depth: Floats) -> Floats:
    return shields_velocity(d50, depth)


def _khan_ismael(d50: Floats, sigma_g: Floats, depth: Floats) -> Floats:
    return khan_ismael_velocity(d50, sigma_g)


METHODS = {
    "field": Method(_shields, needs_whole_file=False, keeps_holes=True, holds_beyond_data=True),
    "published": Method(_khan_ismael, needs_whole_file=True, keeps_holes=False, holds_beyond_data=False),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UsageError(f"Unknown method {name!r}: use {' or '.join(map(repr, METHODS))}.")
    return METHODS[name]
