"""One typed pier: its form, its figures, and its part of the page."""

from dataclasses import asdict
from typing import Any, Literal

import xarray as xr
from pydantic import Field, StrictFloat, create_model

from ...engine.assessment import assess
from ...engine.models.pier import load_model
from ...engine.plots.piers import member_spread, pier_scenarios, waterfall
from ...engine.plots.wording import bound_name, figure
from ...engine.results.digest import beyond_data, explained
from ...engine.results.records import record_figures
from ...sites.inventory import INVENTORY_COLUMNS
from ...sites.units import SYSTEMS, display_unit
from ..one_pier import INPUTS, pier_inventory
from ..pages import render

System = Literal["us", "si"]
Method = Literal["field", "published"]

_EXAMPLE = {"width": "5", "velocity": "6", "depth": "10", "d50": "1.8"}
_REQUIRED = ("width", "velocity", "depth")
_COLUMNS = {column.name: column for column in INVENTORY_COLUMNS}
_TYPED: dict[str, Any] = {
    name: (str | StrictFloat | None, Field(None, description=_COLUMNS[name].help)) for name in INPUTS
}
Pier: Any = create_model(
    "Pier",
    __config__={"extra": "forbid"},
    **_TYPED,
    units=(System | None, None),
    method=(Method, "field"),
    confidence=(float, 0.95),
)


def form_fields() -> list[dict[str, Any]]:
    return [
        {
            "name": column.name,
            "help": column.help,
            "choices": column.choices,
            "required": column.name in _REQUIRED,
            "example": _EXAMPLE.get(column.name, ""),
            "units": {
                system: asdict(display_unit(column.dimension, system)) for system in SYSTEMS if column.numeric
            },
        }
        for column in map(_COLUMNS.__getitem__, INPUTS)
    ]


def _assessed(pier: Any) -> tuple[xr.Dataset, dict[str, Any]]:
    typed = {name: str(value) for name in INPUTS if (value := getattr(pier, name)) is not None}
    model = load_model(pier.method)
    results = assess(
        pier_inventory(typed, pier.units), pier.method, 1, model=model, confidence=pier.confidence
    )
    results.attrs["unit_system"] = pier.units or results.attrs["unit_system"]
    return results, record_figures(results, 0) | {
        "beyond": beyond_data(results, 0, 0, model),
        "explanation": explained(results, 0, 0, model),
    }


def pier_figures(pier: Any) -> dict[str, Any]:
    return _assessed(pier)[1]


def pier_view(pier: Any) -> dict[str, Any]:
    """The results as HTML, the same in a sentence for screen readers, and a remark for each input beyond the data."""
    results, found = _assessed(pier)
    bound, unit = bound_name(pier.confidence), found["units"]["scour"]
    html = render(
        "one_pier.html",
        pier=found,
        bound=bound,
        system=results.attrs["unit_system"],
        spread=member_spread(results, 0, "baseline"),
        why=waterfall(found["explanation"]),
        scenarios=pier_scenarios(results, 0),
    )
    remarks = {
        name: f"Beyond the data: {figure(low)} to {figure(high)}"
        for name, (low, high) in found["beyond"].items()
    }
    if "width_normal" in remarks and not pier.width_normal:  # it follows from the width that was typed
        remarks.setdefault("width", remarks["width_normal"].replace("Beyond", "Projected, beyond"))
    return {
        "html": html,
        "spoken": f"Scour {figure(found['scour'], 2)} {unit}, {bound} {figure(found['scour_upper'], 2)} {unit}.",
        "beyond": remarks,
    }


def warm_up() -> None:
    """Load and compile all that the first keystroke needs."""
    pier_view(Pier(**_EXAMPLE, units="us"))
