"""Scour at the toe of a seawall, from wave groups, by four families with feature selection."""

from typing import Any

import pandas as pd

from ....physics.seawall import deep_water_wavelength, iribarren, xie
from ....sites.columns import Column
from ..task import SITE, STUDY, Form, Task, family_candidates

COLUMNS = (
    Column(
        "wave_height",
        "length",
        "significant wave height",
        ("significant wave height", "Hm0", "Hs"),
        ("H",),
        required=True,
        high=40,
        positive=True,
    ),
    Column(
        "wave_period",
        "time",
        "mean wave period",
        ("period", "Tm"),
        ("T",),
        required=True,
        high=60,
        positive=True,
    ),
    Column(
        "toe_depth",
        "length",
        "water depth at the toe",
        ("ht",),
        ("depth", "water depth"),
        required=True,
        high=100,
        positive=True,
    ),
    Column(
        "freeboard",
        "length",
        "height of the crest above still water",
        ("crest freeboard", "Rc"),
        required=True,
        low=-30,
        high=50,
    ),
    Column("slope", "number", "rise over run: 0.5 for a 1:2 wall", required=True, high=20, positive=True),
    Column("d50", "grain", "median grain size", high=3, positive=True),
    Column("duration", "time", "how long the waves lasted", positive=True),
    STUDY,
    SITE,
)


def _groups(r: pd.DataFrame) -> dict[str, Any]:
    length = deep_water_wavelength(r.wave_period)
    return {
        "Iribarren number": iribarren(r.slope, r.wave_height, r.wave_period),
        "ht/L0": r.toe_depth / length,
        "ht/H": r.toe_depth / r.wave_height,
        "Rc/H": r.freeboard / r.wave_height,
        "d50/H": r.d50 / r.wave_height,
        "number of waves": r.duration / r.wave_period,
    }


TASK = Task(
    name="seawall",
    title="Scour at the toe of a seawall",
    target=Column(
        "scour",
        "length",
        "measured at the toe; negative where the beach built up",
        ("toe scour", "scour depth", "St"),
        low=-30,
        high=30,
    ),
    columns=COLUMNS,
    inputs=("wave_height", "wave_period", "toe_depth", "freeboard", "slope"),
    domain="walls and beaches like those it was trained on",
    forms={"dimensionless": Form("St/H", lambda r: r.wave_height, _groups, knee=1.0)},
    equations={"xie": lambda r: xie(r.wave_height, r.wave_period, r.toe_depth)},
    candidates=family_candidates(
        ("svr", "perceptron", "random_forest", "gradient_boosting"), reduction="selection"
    ),
)
