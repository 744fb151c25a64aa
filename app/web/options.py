"""A run's options. They are stored as they were typed, and read here."""

import argparse
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from ...engine.wording import bound_name, dollars, label
from ...sites.errors import UsageError
from ..decision_options import parse_dollars
from .pier import Method, System


def _amount(text: Any) -> Any:
    try:
        return parse_dollars(text) if isinstance(text, str) else text
    except argparse.ArgumentTypeError as error:
        raise ValueError(str(error)) from None


class Options(BaseModel, extra="forbid"):
    budget: Annotated[float | None, BeforeValidator(_amount), Field(allow_inf_nan=False)] = None
    units: System | None = None
    sheet: str | None = None
    method: Method = "field"
    confidence: float = Field(0.95, gt=0, lt=1)
    horizon: float | None = None
    flow_factor: float | None = None
    estimate_flow: bool = False
    owners: str | None = None  # of the bridges to screen
    at: str | None = None  # the moment for the flood watch to replay
    dates: Literal["mdy", "dmy"] | None = None
    plan: str | None = None  # of a zipped HEC-RAS project
    d50: str | None = None
    foundation_depth: str | None = None
    degradation: str | None = None


# What a HEC-RAS model or a survey does not say. Each holds wherever no table gives it.
SITE_FIGURES = ("d50", "foundation_depth", "degradation")
RIVER_OPTIONS = ("plan", *SITE_FIGURES)


def fault_words(fault: Mapping[str, Any]) -> str:
    """One of pydantic's errors."""
    return str(fault["msg"]).removeprefix("Value error, ")


def read_options(typed: Mapping[str, str]) -> Options:
    try:
        return Options(**{name: text for name, text in typed.items() if text.strip()})  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{label(str(fault['loc'][0]))}: {fault_words(fault)}.") from None


_WORDS: dict[str, Any] = {
    "budget": lambda budget: f"budget {dollars(budget)}",
    "units": {"us": "feet where no unit is named", "si": "metres where no unit is named"}.get,
    "method": "{} method".format,
    "confidence": bound_name,
    "at": "as known at {}".format,
    "dates": {"mdy": "month before day", "dmy": "day before month"}.get,
    "horizon": "a life of {:g} years".format,
    "flow_factor": "floods times {:g}".format,
    "estimate_flow": lambda _: "flows estimated where blank",
}


def options_in_words(typed: Mapping[str, str]) -> list[str]:
    """Those that differ from the defaults, as they were understood."""
    try:
        options = read_options(typed)
    except UsageError:
        return []
    given = options.model_dump(exclude_defaults=True).items()
    return [
        _WORDS[name](value) if name in _WORDS else f"{name.replace('_', ' ')} {value}"
        for name, value in given
    ]
