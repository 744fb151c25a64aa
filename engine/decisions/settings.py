"""What a run's decisions rest on, besides the inventory."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from ...sites.conditions import Flags, Floats
from ...sites.quantiles import Quantiles
from ..assumptions import Assumptions
from ..sections import Channels
from .rules import Rules

# Contraction scour and whether it is in the model's domain, from keyword arrays in SI.
ContractionModel = Callable[..., tuple[Floats, Flags]]


@dataclass(frozen=True)
class Decisions:
    assumptions: Assumptions
    rules: Rules
    quantiles: Quantiles
    nbi: pd.DataFrame | None
    channels: Channels | None
    budget: float | None
    horizon: float  # years
    flow_factor: float
    flow_year: int | None  # by which the factor has grown from 1; None if it holds at once
    what_if: tuple[float, ...]  # further factors on floods, each from 1 up
    today: date
    contraction_model: ContractionModel | None
    sources: dict[str, Any]  # the names of the files that were read
    # These files name bridges that are not in the inventory, which may be the ones that they seem to leave out.
    stray_floods: bool = False
    stray_sections: bool = False
    peak: float | None = None  # m3/s: a hydrograph's, which takes the place of the design and check floods

    def flow_factor_in(self, years: Floats) -> Floats:
        """The factor on floods that many years from now. It is 1 in the past."""
        growing = 1 if self.flow_year is None else self.flow_year - self.today.year
        return 1 + (self.flow_factor - 1) * np.clip(years / growing, 0, 1)

    @property
    def attributes(self) -> dict[str, Any]:
        """For the dataset. Without flood frequency or consequences, a margin says more than an index does."""
        return {
            "assumptions": json.dumps(self.assumptions),
            "decision_sources": json.dumps(self.sources),
            "ranked_by": "risk" if self.quantiles or self.nbi is not None else "margin",
            "horizon": float(self.horizon),
            "flow_factor": float(self.flow_factor),
            "assessed_on": self.today.isoformat(),
            **({} if self.flow_year is None else {"flow_year": self.flow_year}),
            **({} if self.budget is None else {"budget": float(self.budget)}),
        }
