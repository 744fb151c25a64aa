"""Foundations in the floods of a sheet: rebuilt from the results, and worked out again by the engine's equations."""

import json
from collections.abc import Mapping
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import xarray as xr

from ...physics.flow import froude
from ...sites.conditions import Floats
from ...sites.errors import InputError
from ...sites.flows import Flow
from ...sites.foundations import Foundations
from ..decisions.abutments import abutment_scour
from ..decisions.footings import cap_of
from ..decisions.opening import contraction
from ..decisions.piers import optional_forms, pier_scour
from ..decisions.rules import Rules, read_rules
from ..decisions.scour import design_scour, total_scour
from ..decisions.workings import FLOODS
from ..results.digest import name_of

_SAME_TOTAL = 1e-4  # m


class Mismatch(InputError):
    """Today's equations do not give a stored total."""


class Case(NamedTuple):
    """One foundation in one flood. Each part has the fields of the engine's record, as plain numbers in SI."""

    own: SimpleNamespace  # Foundations
    flow: SimpleNamespace  # Flow
    opening: SimpleNamespace  # Contraction
    pier: SimpleNamespace  # PierScour
    forms: SimpleNamespace  # optional_forms
    cap: SimpleNamespace  # Cap
    abutment: SimpleNamespace  # AbutmentScour
    scour: SimpleNamespace  # DesignScour, with `total` and `froude`


def rules_of(results: xr.Dataset) -> Rules:
    return read_rules(json.loads(results.attrs["assumptions"]))


def _stored(results: xr.Dataset, prefix: str, names: list[str]) -> dict[str, Floats]:
    return {name: results[prefix + name].values.astype(float) for name in names if prefix + name in results}


def _rows(columns: Mapping[str, Floats]) -> list[SimpleNamespace]:
    rows = zip(*(values.tolist() for values in columns.values()), strict=True)
    return [SimpleNamespace(**dict(zip(columns, row, strict=True))) for row in rows]


def flood_cases(results: xr.Dataset) -> list[dict[str, Case]]:
    """For each foundation, its case in each of the FLOODS that it has."""
    stored, rules = results["flood_total_scour_hec18"].values, rules_of(results)
    at, flood = np.nonzero(~np.isnan(stored))
    own = Foundations.of(len(stored), **_stored(results, "given_", Foundations.names())).take(at)
    flows = _stored(results, "flow_", Flow.names())
    flow = Flow.of(len(at), **{name: values[at, flood] for name, values in flows.items()})
    design = design_scour(own, flow, rules)
    total = total_scour(own, design.lowering, design.local)
    for case in np.flatnonzero(~(np.abs(total - stored[at, flood]) <= _SAME_TOTAL)):
        raise Mismatch(
            f"{name_of(results, at[case])}: in the {FLOODS[flood[case]]} flood, today's equations give a total scour "
            f"of {total[case]:.3f} m, but the results hold {stored[at, flood][case]:.3f} m. They were edited, or "
            "made by another version of scourcast. Assess the inventory again."
        )
    pier = pier_scour(own, flow, design.lowering, rules)
    parts = (
        vars(own),
        vars(flow),
        vars(contraction(flow, own.d50)),
        vars(pier),
        optional_forms(own, flow, pier.plain),
        cap_of(own, flow)._asdict(),
        vars(abutment_scour(own, flow, design.contraction)),
        design._asdict() | {"total": total, "froude": froude(flow.velocity, flow.depth)},
    )
    found: list[dict[str, Case]] = [{} for _ in stored]
    for foundation, number, *records in zip(at, flood, *map(_rows, parts), strict=True):
        found[foundation][FLOODS[number]] = Case(*records)
    return found
