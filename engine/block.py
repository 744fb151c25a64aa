"""The one pipeline: from a block of whole bridges to its results."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..scenarios.definitions import Scenario
from ..scenarios.design_floods import DESIGN_FLOODS
from ..scenarios.stress import FileValues, expand, stress
from ..sites.gaps import ASSUMABLE, fill_gaps
from ..sites.grouping import bridge_numbers, close_gaps, group_max, group_min, labels, pier_numbers
from ..sites.rejection import numbers
from ..sites.risk_columns import spread_over_piers
from .decisions.margins import design_floods
from .decisions.piers import decide
from .decisions.settings import Decisions
from .decisions.site import Site
from .decisions.status import UNKNOWN_FOUNDATION
from .envelopes import envelopes, keep_holes
from .equations import equation_scour
from .models.pier import PierModel
from .results.variables import PASSED_ON

Results = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Job:
    """All that the blocks of one run share. A cluster's workers each receive it once."""

    model: PierModel
    scenarios: tuple[Scenario, ...]
    confidence: float
    seed: int | None
    decisions: Decisions | None = None
    whole_file: FileValues | None = None

    @cached_property
    def all_scenarios(self) -> tuple[Scenario, ...]:
        """The stress scenarios, then the names of any design floods."""
        added = DESIGN_FLOODS if self.decisions and self.decisions.quantiles else ()
        return (*self.scenarios, *map(Scenario, added))


def survey(job: Job, block: pd.DataFrame) -> tuple[Site, Results]:
    """The block's usable records with their gaps filled, and the rows that each one's pier and bridge lost.

    `block` holds inventory records with their `position` among the run's usable rows: -1 for a rejected one.
    """
    usable = block["position"].to_numpy() >= 0
    bridge = bridge_numbers(block)
    pier = pier_numbers(block, bridge)
    losers = {"rejected_records": pier} | ({"bridge_rejected_records": bridge} if job.decisions else {})
    lost = {
        name: np.bincount(group, ~usable)[group][usable].astype(np.int32) for name, group in losers.items()
    }
    spread = spread_over_piers(block, pier) if job.decisions else {}
    if not usable.all():
        block, bridge, pier = block[usable], close_gaps(bridge[usable]), close_gaps(pier[usable])
        spread = {name: values[usable] for name, values in spread.items()}
    base, assumed = fill_gaps(block, bridge, job.model.method)
    quantiles = job.decisions.quantiles if job.decisions else {}
    return Site(job.model, job.confidence, quantiles, block, spread, base, assumed, bridge, pier), lost


def assess_block(job: Job, block: pd.DataFrame) -> Results:
    """The dataset's record and pier variables, and each record's `position` among the run's usable rows."""
    site, lost = survey(job, block)
    records, base, assumed, pier = site.records, site.base, site.assumed, site.pier
    changed = stress(base, site.bridge, job.scenarios, job.whole_file, job.seed)
    derived = design_floods(site, changed) if site.quantiles else None
    flood = expand(base, derived.changed if derived else changed)
    predicted = job.model.predict(flood, job.confidence)
    flat = {
        "scour": predicted.scour,
        "scour_upper": predicted.upper,
        "in_domain": predicted.in_domain,
        "member_scour": predicted.members.astype(np.float32, copy=False),
        "equation_scour": equation_scour(flood, job.model.khan_ismael_k),
        **{name: getattr(flood, name) for name in ("velocity", "depth", "critical_velocity", "duration")},
    }
    if job.model.method == "published":
        flat |= {"scenario_d50": flood.d50, "scenario_sigma_g": flood.sigma_g}
    cells = {name: values.reshape(-1, base.size, *values.shape[1:]) for name, values in flat.items()}
    if job.model.method == "field":
        keep_holes(flood, cells["scour"])
        keep_holes(flood, cells["scour_upper"])

    wet = (cells["velocity"] > 0) & (cells["depth"] > 0)
    piers, governing = envelopes(cells["scour"], wet, pier, job.all_scenarios)
    source_row = records["source_row"].to_numpy()
    was_assumed = np.array([assumed & (1 << bit) > 0 for bit in range(len(ASSUMABLE))]).T
    given = {name: numbers(records, column) for column, name in PASSED_ON.items() if column in records}
    piers |= {
        "bridge_id": labels(records, "bridge_id", governing),
        "pier_id": labels(records, "pier_id", governing),
        "envelope_upper": group_max(cells["scour_upper"].max(axis=0), pier),
        "envelope_hec18": group_max(cells["equation_scour"][:, :, 0].max(axis=0), pier),
        "envelope_in_domain": group_min((cells["in_domain"] | ~wet).all(axis=0), pier),
        "governing_row": source_row[governing],
        **{name: values[governing] for name, values in lost.items()},
        "pier_assumed": group_max(was_assumed, pier),
    }
    if "measured_scour" in given:
        piers["deepest_measured"] = group_max(given["measured_scour"], pier)
        piers["measured_above_bound"] = piers["deepest_measured"] > piers["envelope_upper"]
    if derived:
        cells["applies"] = derived.applies
    if job.decisions:
        names = [scenario.name for scenario in job.all_scenarios]
        piers = decide(site, job.decisions, flood, cells, derived, piers, names)
    else:
        piers["status"] = np.array([UNKNOWN_FOUNDATION], object).repeat(len(governing))
    return {
        "position": records["position"].to_numpy(),
        "pier_index": pier,
        "source_row": source_row,
        **base._asdict(),
        "assumed": was_assumed,
        **given,
        **{name: np.ascontiguousarray(values.swapaxes(0, 1)) for name, values in cells.items()},
        **piers,
    }
