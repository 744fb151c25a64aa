"""Eini et al. (2023): XGBoost under three swarm tuners, against the 28 equations of their Table A."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from ....physics.circular_pier import TABLE_A, laursen_toch
from ....physics.flow import VISCOSITY, froude
from ....physics.hec18 import hec18
from ....physics.piers import melville, sheppard_melville
from ....physics.threshold import shields_velocity
from ....sites.bundled import lab_records
from ....sites.gaps import SAND
from ....sites.inventory import MEASUREMENT_COLUMNS, USGS_SHEET
from ...models.tuning import Range
from ..recipes import Candidate
from ..task import Form, Formula, Task

INPUTS = ("width", "depth", "velocity", "d50", "critical_velocity")
_DESCRIPTION = ("bridge_id", "pier_id", "source", "width_normal", "length", "nose", "pier_type", "bed")
_EINI = (None, "random", "pso", "rfo", "rpso")  # default settings, and random search as a control
# Eini's five hyperparameters and the sampling of rows, in ranges narrow enough for a short search.
_SPACE = {
    "n_estimators": Range(80, 250, log=True, integer=True),
    "learning_rate": Range(0.07, 0.3, log=True),
    "max_depth": Range(2, 5, integer=True),
    "min_child_weight": Range(0.5, 3, log=True),
    "max_delta_step": Range(1, 10, log=True),
    "subsample": Range(0.6, 1.0),
}
_KNOWN = {column.name: column for column in MEASUREMENT_COLUMNS}


def _complete(r: pd.DataFrame) -> dict[str, Any]:
    return {
        "width": r.width.fillna(r.width_normal),
        "critical_velocity": r.critical_velocity.mask(
            r.critical_velocity.isna(), shields_velocity(r.d50, r.depth)
        ),
        "sigma_g": r.sigma_g.fillna(SAND["sigma_g"]),
        "site": r.bridge_id,
        "study": r.source,
    }


def _applies(r: pd.DataFrame) -> pd.Series:
    """A blank nose counts as a cylinder only in a table that states no nose at all, as flume tables do."""
    rounded = (r.nose == "circular") | ((r.nose == "round") & r.length.notna()) | r.nose.isna().all()
    single = ~(r.length > r.width) & ~(r.width_normal > r.width) & (r.pier_type != "group")
    return rounded & single & (r.bed != "cohesive") & (r.velocity <= r.critical_velocity)


def _on_records(equation: Callable[..., Any]) -> Formula:
    taken = inspect.signature(equation).parameters
    shape = {"nose": "circular"} if "nose" in taken else {}
    return lambda r: equation(**{name: r[name] for name in INPUTS if name in taken}, **shape)


def _groups(r: pd.DataFrame) -> dict[str, Any]:
    return {
        "V/Vc": r.velocity / r.critical_velocity,
        "Fr": froude(r.velocity, r.depth),
        "b/y": r.width / r.depth,
        "d50/y": r.d50 / r.depth,
        "Re": r.velocity * r.width / VISCOSITY,
    }


def _raw(r: pd.DataFrame) -> dict[str, Any]:
    return dict(
        zip(("b (m)", "y (m)", "V (m/s)", "d50 (m)", "Vc (m/s)"), (r[name] for name in INPUTS), strict=True)
    )


def _scaled_groups(r: pd.DataFrame) -> dict[str, Any]:
    """Ours: Eini's groups, and the two of the bed that they lack."""
    return _groups(r) | {"b/d50": r.width / r.d50, "gradation": r.sigma_g}


def _xgboost(form: str, tuner: str | None) -> Candidate:
    name = "_".join(filter(None, ("xgboost", tuner, form))).removesuffix("_dimensional")
    settings = {"tree_method": "exact"} if tuner else {}  # splits midway between the few sizes of pier
    eligible = form != "dimensional"  # trees in metres never predict a hole deeper than they have seen
    return Candidate(name, "xgboost", form, tuner, 16, eligible=eligible, space=_SPACE, settings=settings)


TASK = Task(
    name="pier",
    title="Clear-water scour at circular piers",
    target=replace(_KNOWN["scour"], help="measured local scour"),
    columns=tuple(_KNOWN[name] for name in (*INPUTS, "sigma_g", *_DESCRIPTION)),
    inputs=INPUTS,
    complete=_complete,
    domain="clear-water flow at circular piers",
    applies=_applies,
    advice="For piers in a river, use `scourcast assess`.",
    bundled=lab_records,
    usual_sheet=USGS_SHEET,
    forms={
        "dimensional": Form("ys in m", lambda r: 1.0, _raw, knee=0.1),
        "dimensionless": Form("ys/y", lambda r: r.depth, _groups, knee=0.1),
        "scaled": Form("ys/Laursen-Toch", lambda r: laursen_toch(r.width, r.depth), _scaled_groups, knee=0.7),
    },
    equations={each.__name__: _on_records(each) for each in (*TABLE_A, hec18, melville, sheppard_melville)},
    candidates=(
        *(_xgboost("dimensional", tuner) for tuner in _EINI),
        *(_xgboost("dimensionless", tuner) for tuner in _EINI),
        *(_xgboost("scaled", tuner) for tuner in (None, "bayesian")),
    ),
)
