"""Clear-water scour in a long contraction: SVR on principal components, beside the other families."""

from typing import Any

import numpy as np
import pandas as pd

from ....physics.contraction import clear_water_depth, dey_raikar
from ....physics.flow import SUBMERGED_DENSITY, froude
from ....physics.threshold import shields_velocity
from ....sites.columns import Column
from ....sites.gaps import SAND
from ...models.families import FAMILIES
from ..recipes import Candidate
from ..task import SITE, STUDY, Form, Task, family_candidates

LONG = 2.0  # approach widths: a contraction this long is long by every published definition


def _length(name: str, meaning: str, *aliases: str, **rules: Any) -> Column:
    return Column(name, "length", meaning, aliases, high=1e4, **rules)


COLUMNS = (
    _length(
        "approach_width",
        "upstream",
        "upstream width",
        "upstream width b1",
        "b1",
        required=True,
        positive=True,
    ),
    _length("contracted_width", "of the opening", "contracted width b2", "b2", required=True, positive=True),
    _length("depth", "of the approach flow", "approach depth", "upstream flow depth y1", "y1", required=True),
    Column(
        "velocity",
        "velocity",
        "of the approach flow",
        ("approach velocity", "upstream average flow velocity u1", "u1"),
        required=True,
        high=15,
    ),
    Column("d50", "grain", "median grain size", ("median diameter",), required=True, high=3, positive=True),
    Column("sigma_g", "number", "gradation", ("geometric standard deviation",), low=1, high=100),
    Column("specific_gravity", "number", "of the grains", ("specific density",), low=1.01, high=20),
    Column(
        "critical_velocity",
        "velocity",
        "at which the bed moves",
        ("critical velocity for sediment uc", "uc"),
        high=15,
        positive=True,
    ),
    _length("length", "of the contraction", "contraction length", "length of the contraction"),
    _length("scoured_depth", "flow depth in the contraction", "flow depth at contracted reach y2", "y2"),
    Column("regime", help="upstream", aliases=("type of scour",), choices=("clear-water", "live-bed")),
    STUDY,
    SITE,
)


def _complete(r: pd.DataFrame) -> dict[str, Any]:
    return {
        "sigma_g": r.sigma_g.fillna(SAND["sigma_g"]),
        "specific_gravity": r.specific_gravity.fillna(1 + SUBMERGED_DENSITY),
        "critical_velocity": r.critical_velocity.mask(
            r.critical_velocity.isna(), shields_velocity(r.d50, r.depth)
        ),
        "length": r.length.fillna(LONG * r.approach_width),
        "scour": r.scour.fillna((r.scoured_depth - r.depth).clip(lower=0)),
    }


def _applies(r: pd.DataFrame) -> pd.Series:
    """The experimenter's word for the regime outranks an estimate of the critical velocity."""
    clear = (r.regime == "clear-water") | (r.regime.isna() & (r.velocity <= r.critical_velocity))
    return clear & (r.contracted_width <= r.approach_width)


def _groups(r: pd.DataFrame) -> dict[str, Any]:
    return {
        "b2/b1": r.contracted_width / r.approach_width,
        "y/b1": r.depth / r.approach_width,
        "d50/b1": r.d50 / r.approach_width,
        "L/b1": r.length / r.approach_width,
        "V/Vc": r.velocity / r.critical_velocity,
        "grain Froude number": froude(r.velocity, (r.specific_gravity - 1) * r.d50),
        "gradation": r.sigma_g,
        "relative density": r.specific_gravity,
    }


def _laursen(r: pd.DataFrame) -> Any:
    scoured = clear_water_depth(r.velocity * r.depth * r.approach_width, r.contracted_width, r.d50)
    return np.maximum(scoured - r.depth, 0)


TASK = Task(
    name="contraction",
    title="Clear-water scour in a long contraction",
    target=_length(
        "scour", "measured", "contraction scour", "scour depth", "equilibrium scour depth ds", "ds"
    ),
    columns=COLUMNS,
    inputs=tuple(column.name for column in COLUMNS[:9]),
    complete=_complete,
    domain="clear-water flow through a contraction",
    applies=_applies,
    forms={"dimensionless": Form("ds/y", lambda r: r.depth, _groups, knee=0.5)},
    equations={
        "laursen": _laursen,
        "dey_raikar": lambda r: dey_raikar(
            r.depth, r.velocity, r.critical_velocity, r.approach_width, r.contracted_width, r.d50
        ),
    },
    candidates=(
        Candidate("cc_pca_4", "svr", "dimensionless", "bayesian", reduction="cc_pca"),
        Candidate("kernel_pca_4", "svr", "dimensionless", "bayesian", reduction="kernel_pca", eligible=False),
        Candidate("nmf_4", "svr", "dimensionless", "bayesian", reduction="nmf", eligible=False),
        *family_candidates(FAMILIES),
    ),
)
