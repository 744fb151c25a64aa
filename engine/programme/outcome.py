"""What a screening finds."""

from dataclasses import dataclass

import pandas as pd

from ..assumptions import Assumptions
from .chance import Score


@dataclass(frozen=True)
class Screening:
    bridges: pd.DataFrame  # the rows of bridges.csv, highest loss first
    plan: pd.DataFrame | None  # the rows of plan.csv, if there is a budget, indexed as their bridges are
    offered: pd.DataFrame  # every action that the budget could have bought
    rejected: pd.DataFrame  # rows and cells that could not be read
    counts: dict[str, int]
    score: Score
    budget: float | None
    assumptions: Assumptions
    source: str  # the file's name

    @property
    def out_of_service(self) -> pd.Series:
        """Which bridges have failed or are closed. They are ranked, but are no part of the programme."""
        return is_out_of_service(self.bridges)


def is_out_of_service(bridges: pd.DataFrame) -> pd.Series:
    """Code 1 should be closed too, but stays in the programme until the file says that it is."""
    return bridges["closed"] | (bridges["scour_code"] == "0")
