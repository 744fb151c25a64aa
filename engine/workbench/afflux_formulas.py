"""The afflux formulas over a table of bridges. They need no training, and no scikit-learn."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ...physics import afflux
from ...physics.flow import froude
from ...sites.columns import Column

COLUMNS = (
    Column(
        "depth",
        "length",
        "normal depth downstream",
        ("downstream depth", "normal depth"),
        ("D3", "y3"),
        required=True,
        high=100,
        positive=True,
    ),
    Column(
        "velocity",
        "velocity",
        "mean velocity downstream",
        ("downstream velocity",),
        ("V3",),
        required="flow",
        high=15,
        positive=True,
    ),
    Column(
        "froude",
        "number",
        "Froude number downstream",
        ("froude number", "Fr3"),
        ("Fr",),
        required="flow",
        high=5,
        positive=True,
    ),
    Column(
        "blockage",
        "number",
        "share of the flow area that is blocked, downstream",
        ("downstream blockage", "J3"),
        ("blockage ratio",),
        required=True,
        high=0.99,
        positive=True,
    ),
    Column(
        "upstream_blockage",
        "number",
        "share of the flow area that is blocked, upstream",
        ("J1",),
        high=0.99,
        positive=True,
    ),
    Column(
        "bridge_type",
        help="arch unless it says otherwise",
        choices=("arch", "piers"),
        synonyms=dict.fromkeys(("beam", "girder", "slab", "truss", "pier"), "piers") | {"arched": "arch"},
    ),
    Column(
        "pier_shape",
        help="for Yarnell's formula",
        choices=tuple(afflux.PIER_COEFFICIENTS),
        synonyms={"circular": "round", "rectangular": "square", "triangular": "sharp"},
    ),
)


def complete(records: pd.DataFrame) -> dict[str, Any]:
    return {
        "froude": records.froude.fillna(pd.Series(froude(records.velocity, records.depth), records.index))
    }


def is_arch(records: pd.DataFrame) -> pd.Series:
    return records.bridge_type != "piers"


def _arch(formula: Callable[..., Any]) -> Callable[[pd.DataFrame], Any]:
    return lambda r: formula(r.depth, r.froude, r.blockage, r.upstream_blockage)


def _yarnell(records: pd.DataFrame) -> Any:
    coefficient = records.pier_shape.astype(object).fillna("round").map(afflux.PIER_COEFFICIENTS)
    return afflux.yarnell(records.depth, records.froude, records.blockage, coefficient.astype(float))


FORMULAS = {
    "biery_delleur": lambda r: afflux.biery_delleur(r.depth, r.froude, r.blockage),
    "mlr": _arch(afflux.mamak_linear),
    "mnlr": _arch(afflux.mamak_nonlinear),
    "ga": _arch(afflux.niazkar_genetic),
    "mhbmo_grg": _arch(afflux.niazkar_hybrid),
    "yarnell": _yarnell,
}


def _objection(name: str, bridge: pd.Series, arch: bool) -> str:
    if name == "yarnell":
        if arch:
            return "for bridges on piers"
        if bridge.froude >= 1 or bridge.blockage > afflux.choking_blockage(bridge.froude):
            return "the flow is choked or supercritical"
        return (
            f"blockage is over {afflux.YARNELL_BLOCKAGE}" if bridge.blockage > afflux.YARNELL_BLOCKAGE else ""
        )
    if name != "biery_delleur" and pd.isna(bridge.upstream_blockage):
        return "needs the upstream blockage"
    if not arch:
        return "for arch bridges"
    return "; ".join(
        f"{variable} is outside {low} to {high}"
        for variable, (low, high) in afflux.ARCH_RANGES.items()
        if bridge[variable] < low or bridge[variable] > high
    )


def afflux_at(record: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """For one bridge, each formula's `afflux` in m and `in_domain`, with a `note` that says why not."""
    record = record.reindex(columns=[column.name for column in COLUMNS])
    record = record.assign(**complete(record))
    found = {}
    for name, formula in FORMULAS.items():
        note = _objection(name, record.iloc[0], is_arch(record).item())
        found[name] = {"afflux": formula(record).item(), "in_domain": not note, "note": note}
    return found
