"""What a task declares. `records` are always in SI, with a column for each one declared."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ...sites.columns import Column
from ...sites.tables import Table
from .recipes import Candidate

Formula = Callable[[pd.DataFrame], Any]  # records -> a value for each

STUDY = Column(
    "study", help="who measured it", aliases=("authors of the study",), fallbacks=("laboratory", "lab")
)
SITE = Column(
    "site", help="where, if it was measured more than once", fallbacks=("site id", "bridge id", "bridge")
)

# A trial of these costs about ten times one of the other families.
_SLOW = ("gradient_boosting", "adaboost", "xgboost", "random_forest", "perceptron")


@dataclass(frozen=True)
class Form:
    """One way to pose a task: the measurement over `scale`, as a function of `groups`."""

    ratio: str  # the name of measurement / scale
    scale: Formula
    groups: Callable[[pd.DataFrame], Mapping[str, Any]]  # one that the table cannot fill is left out
    knee: float  # errors count as relative where the ratio is above this, and as absolute below


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    target: Column  # a length
    columns: tuple[Column, ...]
    inputs: tuple[str, ...]  # what every row needs, once `complete` has run
    forms: Mapping[str, Form]
    equations: Mapping[str, Formula]
    candidates: tuple[Candidate, ...]
    domain: str  # completes "The model is for ..."
    applies: Formula = lambda records: True  # whether a row is in that domain
    complete: Formula = lambda records: {}  # columns with their gaps filled
    bundled: Callable[[], Table] | None = None  # measurements that a user's table adds to
    usual_sheet: str | None = None  # read where several sheets of a workbook would do
    advice: str = ""  # for rows outside the domain

    @property
    def quantity(self) -> str:
        return self.target.name.replace("_", " ")


def family_candidates(
    families: Iterable[str], tuner: str = "bayesian", reduction: str | None = None
) -> tuple[Candidate, ...]:
    """A candidate for each family, under the family's name."""
    return tuple(
        Candidate(name, name, "dimensionless", tuner, 8 if name in _SLOW else 24, reduction)
        for name in families
    )
