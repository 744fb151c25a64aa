"""Afflux from the solver: each flood with a bridge, and again with the bridge and its dead water taken away."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...physics.flow import froude
from ...physics.hydraulics.edges import GROUND, PIER
from ...physics.hydraulics.geometry import Section
from ...physics.hydraulics.profile import FAULTS, LEVEL, THROUGH, lay_out
from ...physics.hydraulics.section import of_kind, wet
from ...sites.display import Display
from ...sites.rivers.crossing import Crossing
from ...sites.rivers.ladder import named_profiles
from ...sites.rivers.model import Model
from ...sites.rivers.solving import Solved
from ...sites.rivers.study import Study
from ..workbench.afflux_formulas import FORMULAS, afflux_at


def _without(model: Model, crossing: Crossing) -> Model:
    river = model.river
    sections = list(river.sections)
    for at in crossing.nearby:
        beside = at in (crossing.at, river.below[crossing.at])
        sections[at] = replace(
            sections[at],
            ineffective=sections[at].ineffective[: 0 if beside else None],
            contraction=min(sections[at].contraction, Section.contraction),
            expansion=min(sections[at].expansion, Section.expansion),
        )
    bridges = {at: bridge for at, bridge in river.bridges.items() if at != crossing.at}
    return replace(model, river=replace(river, sections=sections, bridges=bridges), keep_results=False)


def _bridge_afflux(solved: Solved, crossing: Crossing) -> pd.DataFrame:
    """A row for each named flood, in SI: the greatest rise upstream, and what the afflux formulas take.

    `depth`, `froude` and `blockage` are those of the section at the bridge in its natural state. Yarnell's
    formula takes those of the opening instead, which start with `pier_`.
    """
    model, at, rows = _without(solved.model, crossing), crossing.at, {}
    built = lay_out(solved.model.river)
    marks = built.bridges["marks"][built.nodes["bridge"][at]]
    opening, upstream = built.edges[marks[2] : marks[3]], np.arange(at, crossing.approach + 1)
    for group, natural in named_profiles(model, lay_out(model.river)):
        for number, levels in zip(group, natural.solved[:, :, LEVEL], strict=True):
            flood, raised = model.floods[number], solved.named[number]
            low, high = (wet(natural.solver.edges_of(at), level) for level in (levels[at], raised[at, LEVEL]))
            depth = low.area / sum(low.widths)
            piers, span = (
                -of_kind(opening, low.level, PIER, -1.0)[0],
                of_kind(opening, low.level, GROUND, -1.0)[1],
            )
            clear = max(wet(opening, low.level).area + piers, 1e-9)
            rows[number] = {
                "bridge_id": crossing.bridge.name,
                "flood": model.label(flood.name),
                "discharge": flood.flows[at],
                "solver": (raised[upstream, LEVEL] - levels[upstream]).max(),
                "flagged": bool(raised[crossing.nearby, FAULTS].any()),
                "depth": depth,
                "froude": froude(flood.flows[at] / low.area, depth),
                "blockage": 1 - wet(opening, low.level).area / low.area,
                "pier_depth": (between := clear / max(span, 1e-9)),
                "pier_froude": froude(raised[at, THROUGH] / clear, between),
                "pier_blockage": piers / clear,
                "upstream_blockage": 1 - wet(opening, high.level).area / high.area,
            }
    return pd.DataFrame([rows[number] for number in sorted(rows)])


def study_afflux(
    study: Study, bridge_type: str | None = None, pier_shape: str | None = None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The solver's afflux beside each formula's, which is blank outside its domain; and the columns' units."""
    parts = [
        _bridge_afflux(case, each) for cases in study.solved for case in cases for each in case.crossings
    ]
    table, kind = pd.concat(parts, ignore_index=True), bridge_type or "piers"
    opening = {name: table.pop(f"pier_{name}") for name in ("depth", "froude", "blockage")}
    inputs = table.assign(bridge_type=kind, pier_shape=pier_shape, **(opening if kind == "piers" else {}))
    found = [afflux_at(inputs.iloc[[at]]) for at in range(len(table))]
    for name in FORMULAS:
        table[name] = [each[name]["afflux"] if each[name]["in_domain"] else np.nan for each in found]
    dimensions = dict.fromkeys(("solver", "depth", *FORMULAS), "length") | {"discharge": "discharge"}
    shown = Display(study.system)
    table = table.assign(**{name: shown.value(table[name], kind) for name, kind in dimensions.items()})
    return table, {name: shown.label(kind) for name, kind in dimensions.items()}
