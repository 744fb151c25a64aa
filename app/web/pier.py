"""One typed pier: its form, its figures, and its part of the page."""

import re
from dataclasses import asdict
from typing import Any, Literal

import xarray as xr
from pydantic import Field, StrictFloat, create_model

from ...engine.explanations.shares import beyond_data, explained
from ...engine.models.pier import load_model
from ...engine.plots.piers import member_spread, pier_scenarios, waterfall
from ...engine.wording import bound_name, figure
from ...sites.inventory import INVENTORY_COLUMNS
from ...sites.notes import gathering
from ...sites.units import SYSTEMS, display_unit, split_quantity
from ..one_pier import CAUTION_NOTE, INPUTS, assess_pier, pier_inventory, typed_figures, warnings_about
from ..pages import render
from .notes import in_form_words

System = Literal["us", "si"]
Method = Literal["field", "published"]

_EXAMPLE = {"width": "5", "velocity": "6", "depth": "10", "d50": "1.8"}
_SAID = re.compile(f"{CAUTION_NOTE}|flume")  # the page has its own words for these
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


def _typed(pier: Any) -> dict[str, str]:
    given = {name: str(value) for name in INPUTS if (value := getattr(pier, name)) is not None}
    return {name: text for name, text in given.items() if text.strip()}


def _assessed(pier: Any) -> tuple[xr.Dataset, dict[str, Any]]:
    model = load_model(pier.method)
    inventory = pier_inventory(_typed(pier), pier.units)
    results = assess_pier(inventory, pier.method, pier.units, model=model, confidence=pier.confidence)
    return results, typed_figures(results) | {
        "beyond": beyond_data(results, 0, 0, model),
        "explanation": explained(results, 0, 0, model),
    }


def pier_figures(pier: Any) -> dict[str, Any]:
    return _assessed(pier)[1]


def _as_typed(pier: Any) -> dict[str, str]:
    """Each input that was given, with every digit."""
    shown = {}
    for name, text in _typed(pier).items():
        if _COLUMNS[name].numeric:
            value, unit = split_quantity(text, _COLUMNS[name].dimension, pier.units)
            text = f"{value:.12g} {unit.label}".replace(" °", "°")
        shown[name] = text
    return shown


def pier_view(pier: Any) -> dict[str, Any]:
    """The results as HTML, the same in a sentence, and a remark for each input beyond the data."""
    with gathering() as notes:
        results, found = _assessed(pier)
    alarms, notes = warnings_about(found), [in_form_words(note) for note in notes if not _SAID.search(note)]
    bound, unit = bound_name(pier.confidence), found["units"]["scour"]
    html = render(
        "one_pier.html",
        pier=found,
        typed=_as_typed(pier),
        alarms=alarms,
        notes=notes,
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
    scour, upper, hec18 = (
        f"{figure(value, 2)} {unit}"
        for value in (found["scour"], found["scour_upper"], found["equations"]["hec18"])
    )
    warned = (
        " See the warning." if alarms or notes or pier.method == "published" or not found["in_domain"] else ""
    )
    return {
        "html": html,
        "brief": f"Scour {scour}, {bound} {upper}, HEC-18 {hec18}.{warned}",
        "beyond": remarks,
    }


def warm_up() -> None:
    """Load and compile all that the first keystroke needs."""
    pier_view(Pier(**_EXAMPLE, units="us"))
