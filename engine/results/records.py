"""One record of a result dataset, as plain figures."""

from typing import Any

import xarray as xr

from ...sites.display import Display
from .variables import VARIABLES

_INPUTS = (
    "width",
    "width_normal",
    "length",
    "attack_angle",
    "nose",
    "pier_type",
    "debris",
    "bed",
    "d50",
    "sigma_g",
)
_FLOW = ("velocity", "depth", "critical_velocity", "duration")
_SCORES = ("scour", "scour_upper", "in_domain")


def record_figures(results: xr.Dataset, record: int) -> dict[str, Any]:
    """A record's inputs and its results by scenario, in the inventory's units, ready for JSON."""
    display = Display(results.attrs["unit_system"])
    labels = {}

    def shown(name: str) -> Any:
        variable, values = VARIABLES[name], results.variables[name].values[record]
        if variable.choices:
            return variable.choices[values] if values >= 0 else "unknown"
        if variable.dimension is None:
            return values.tolist()
        labels[name] = display.label(variable.dimension)
        return display.value(values, variable.dimension).tolist()

    def named(dim: str, values: list[Any]) -> dict[str, Any]:
        return dict(zip(map(str, results.variables[dim].values), values, strict=True))

    cells = {name: shown(name) for name in (*_FLOW, *_SCORES)}
    cells["members"] = [named("member", row) for row in shown("member_scour")]
    cells["equations"] = [named("equation", row) for row in shown("equation_scour")]
    scenarios = named(
        "scenario", [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    )
    baseline = scenarios["baseline"]
    return {
        "method": results.attrs["method"],
        "confidence": float(results.attrs["confidence"]),
        **{name: baseline[name] for name in (*_SCORES, "members", "equations")},
        "inputs": {name: shown(name) for name in _INPUTS} | {name: baseline[name] for name in _FLOW},
        "assumed": [name for name, assumed in named("input", shown("assumed")).items() if assumed],
        "scenarios": scenarios,
        "units": labels,
    }
