"""Figures of one pier, at the record that gives its envelope. `pier` is a position along that dimension."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from ...sites.errors import InputError
from ..explanations.pier import PLAYERS
from ..explanations.shares import explained
from ..models.pier import PierModel, load_model
from ..results.digest import applying, governing_cell, is_abutment, labels, name_of, shown
from ..wording import bound_name, figure, label, rounded
from . import svg
from .palette import BLUE, GREY, INK, ORANGE, RED, SKY
from .results import scour_axis, scour_keys, scour_marks
from .svg import Chart, Scale


def pier_scenarios(results: xr.Dataset, pier: int) -> Chart:
    """The estimate, its bound and HEC-18 under each scenario."""
    record, _ = governing_cell(results, pier)
    scour = np.array(
        [
            applying(results, "scour", record),
            shown(results, "scour_upper", record),
            shown(results, "equation_scour", record)[:, labels(results, "equation").index("hec18")],
        ]
    ).T
    rows = {
        name: row for name, row in zip(labels(results, "scenario"), scour, strict=True) if np.isfinite(row[0])
    }
    values = list(rows.values())
    return svg.row_chart(
        "Scour by scenario",
        list(rows),
        lambda at, x, y: scour_marks(x, y, *values[at]),
        svg.span(values),
        scour_axis(results),
        scour_keys(results),
    )


def _modelled_cell(results: xr.Dataset, pier: int, scenario: str | None) -> tuple[int, int]:
    if is_abutment(results, pier):
        raise InputError(
            f"{name_of(results, pier)} has a design equation's figure and no model's: see its sheet."
        )
    return governing_cell(results, pier, scenario)


def member_spread(results: xr.Dataset, pier: int, scenario: str | None = None) -> Chart:
    """Each member and each published equation, under `scenario` (default: the governing one)."""
    cell = _modelled_cell(results, pier, scenario)
    members, equations = labels(results, "member"), labels(results, "equation")
    scour = np.concatenate([shown(results, "member_scour", cell), shown(results, "equation_scour", cell)])
    estimate, bound = shown(results, "scour", cell), shown(results, "scour_upper", cell)
    # A member that is far below zero, as `published` gives outside its flumes, would flatten all the others.
    drawn = np.maximum(scour, 0)

    def marks(at: int, x: Scale, y: float) -> Iterator[str]:
        yield svg.box(x(estimate), y - 11, x(bound), y + 11, SKY, fill_opacity=0.3)
        yield svg.path([(x(estimate), y - 11), (x(estimate), y + 11)], BLUE, stroke_width=1.5)
        if at == len(members):
            yield svg.path([(0, y - 11), (svg.WIDTH, y - 11)], GREY, stroke_width=0.5)
        yield svg.marker(x(drawn[at]), y, *(("circle", BLUE) if at < len(members) else ("diamond", ORANGE)))
        yield svg.text(svg.WIDTH - 2, y, rounded(scour[at], results.attrs["unit_system"]), "end")

    keys = [
        ("Member", "circle", BLUE),
        ("Equation", "diamond", ORANGE),
        (f"From the estimate to the {bound_name(results.attrs['confidence'])}", "bar", "#CCE8F8"),
    ]
    names, limits = [label(name) for name in members + equations], svg.span(np.append(drawn, bound))
    return svg.row_chart(
        "Scour by member and equation", names, marks, limits, scour_axis(results), keys, row=22, margin=48
    )


def why(results: xr.Dataset, pier: int, scenario: str | None = None, model: PierModel | None = None) -> Chart:
    """Each input's share (SHAP) of the scour under `scenario`. Give `model` if it was not the shipped one."""
    model = model or load_model(results.attrs["method"])
    return waterfall(explained(results, *_modelled_cell(results, pier, scenario), model))


def waterfall(explanation: dict[str, Any]) -> Chart:
    """From the model's typical scour to this pier's, for what `explained` gives."""
    shares = {name: share for name, share in explanation["contributions"].items() if abs(share) > 1e-4}
    names, steps = [PLAYERS[name][0] if name in PLAYERS else name for name in shares], list(shares.values())
    ends = explanation["base"] + np.cumsum([0, *steps])
    rows = ["Typical pier", *map(label, names), "This pier"]

    def bars(at: int, x: Scale, y: float) -> Iterator[str]:
        whole = at in (0, len(rows) - 1)
        start, end = (0, ends[min(at, len(steps))]) if whole else ends[at - 1 : at + 1]
        colour = GREY if at == 0 else BLUE if whole else RED if end > start else SKY
        yield svg.box(x(start), y - 7, x(end) + (abs(x(end) - x(start)) < 1), y + 7, colour)
        if at < len(rows) - 1:
            yield svg.path([(x(end), y + 7), (x(end), y + 15)], INK, stroke_width=0.6)
        yield svg.text(
            svg.WIDTH - 2, y, ("" if whole or end < start else "+") + figure(end - start, 2), "end"
        )

    keys = [("Adds scour", "bar", RED), ("Takes away", "bar", SKY)]
    axis = f"Local scour ({explanation['unit']})"
    return svg.row_chart(
        "What each input adds to the scour", rows, bars, svg.span(ends), axis, keys, row=22, margin=50
    )
