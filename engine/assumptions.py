"""Every cost, effectiveness and unconfirmed table: the defaults, and a user's overrides."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..sites.errors import InputError
from ..sites.toml_files import toml_file

Assumptions = dict[str, Any]

_LARGEST = 1e12
# What a key's last word says about its figures.
_FRACTIONS = ("share", "effectiveness", "probability")
_POSITIVE = ("exponent", "scaling", "m", "in", "mph", "kph", "speed")


def default_text() -> str:
    """The defaults as commented TOML, for users to edit."""
    parts = sorted(Path(__file__).with_name("defaults").glob("*.toml"))
    return "\n".join(part.read_text(encoding="utf-8") for part in parts)


def _merged(default: Any, given: Any, keys: tuple[str, ...]) -> Any:
    """`given` in place of `default`, whose shape it must have."""
    name = ".".join(keys)
    if isinstance(default, dict):
        if not isinstance(given, Mapping):
            raise InputError(f"{name} must be a [section].")
        if unknown := [key for key in given if key not in default]:
            raise InputError(f"{'.'.join((*keys, unknown[0]))} is unknown. Use: {', '.join(default)}.")
        return default | {key: _merged(default[key], value, (*keys, key)) for key, value in given.items()}
    if isinstance(default, list):
        if not isinstance(given, list | tuple) or len(given) != len(default):
            raise InputError(f"{name} must be a list of {len(default)}, such as {default}.")
        return [_merged(old, new, keys) for old, new in zip(default, given, strict=True)]
    if isinstance(default, bool | str):
        if type(given) is not type(default):
            raise InputError(f"{name} is {given!r}, and must be written like {json.dumps(default)}.")
        return given
    words = {key.rpartition("_")[2] for key in keys}
    high = 1 if words.intersection(_FRACTIONS) else _LARGEST
    if isinstance(given, bool) or not isinstance(given, int | float) or not 0 <= given <= high:
        raise InputError(f"{name} is {given!r}, and must be a number from 0 to {high:g}.")
    if given == 0 and words.intersection(_POSITIVE):
        raise InputError(f"{name} must be above 0.")
    return given


def load_assumptions(overrides: Path | str | Mapping[str, Any] | None = None) -> Assumptions:
    """The defaults as nested dictionaries, with `overrides` (a TOML file or a mapping) laid over them.

    >>> load_assumptions({"plan": {"mobilisation": 5000}})["plan"]["mobilisation"]
    5000
    """
    defaults = tomllib.loads(default_text())
    if isinstance(overrides, Path | str):
        with toml_file(overrides) as document:
            return _merged(defaults, document, ())
    return _merged(defaults, overrides or {}, ())
