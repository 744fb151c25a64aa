"""The template's made-up bridge, which must not be ranked among real ones."""

from dataclasses import replace
from typing import Any

import numpy as np

from .notes import note
from .reading.grid import listed
from .tables import Table
from .units import FOOT

NAME = "Example (replace this row)"
_BRIDGE = {"bridge_id": NAME, "return_period": 100, "d50": 1.8}
_PIER = {"pier_id": "1", "kind": "pier", "attack_angle": 0, "nose": "round", "pier_type": "single"}
_ABUTMENT = {"kind": "abutment", "abutment_shape": "spill-through"}
# In "us" units, and in "si".
_PIER_FIGURES = {"width": (5, 1.5), "length": (30, 9), "velocity": (6, 1.8), "depth": (10, 3)}
_ABUTMENT_FIGURES = {
    "velocity": (3.5, 1.1),
    "depth": (4, 1.2),
    "embankment_length": (60, 18),
    "floodplain_width": (200, 60),
    "approach_depth": (4, 1.2),
    "approach_unit_discharge": (8, 0.75),
    "opening_unit_discharge": (14, 1.3),
}


def example_rows(system: str) -> list[dict[str, Any]]:
    pier, abutment = (
        _BRIDGE | {name: both[system == "si"] for name, both in figures.items()}
        for figures in (_PIER_FIGURES, _ABUTMENT_FIGURES)
    )
    return [pier | _PIER, *(abutment | _ABUTMENT | {"pier_id": name} for name in ("A1", "A2"))]


def without_example(table: Table) -> Table:
    """A row with the example's name and flow is left out. An untouched template is read, to try things on."""
    records = table.records
    if (
        "bridge_id" not in records
        or not (example := (records["bridge_id"] == NAME).to_numpy(copy=True)).any()
    ):
        return table
    for name in {"velocity", "depth"} & set(records):
        ours = np.multiply([_PIER_FIGURES[name], _ABUTMENT_FIGURES[name]], [FOOT, 1]).round(4)
        example &= (records[name].round(4).isin(ours.flat) | records[name].isna()).to_numpy()
    rows = records["source_row"][example].to_numpy()
    if example.all():
        note("These are the template's made-up figures. Replace them with your own.")
    elif example.any():
        note(f"Left out as the template's example: row {listed(rows)}.")
        problems = table.problems[~table.problems["source_row"].isin(rows)]
        return replace(table, records=records[~example].reset_index(drop=True), problems=problems)
    return table
