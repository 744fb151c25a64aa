"""The one pipeline: from a block of whole bridges to its results."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..scenarios.definitions import Scenario
from ..scenarios.stress import FileValues, expand, stress
from ..sites.gaps import ASSUMABLE, fill_gaps
from ..sites.grouping import Groups, bridge_numbers, group_max, group_min, number_groups, pier_numbers
from ..sites.rejection import numbers
from .envelopes import envelopes, keep_holes
from .equations import equation_scour
from .models.pier import PierModel
from .variables import PASSED_ON

Results = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Job:
    """All that the blocks of one run share. A cluster's workers each receive it once."""

    model: PierModel
    scenarios: tuple[Scenario, ...]
    confidence: float
    seed: int | None
    whole_file: FileValues | None = None


def _names(records: pd.DataFrame, column: str, rows: Groups) -> NDArray[np.object_]:
    if column not in records:
        return np.full(len(rows), "", dtype=object)
    return records[column].array.take(rows).to_numpy(dtype=object, na_value="")


def assess_block(job: Job, block: pd.DataFrame) -> Results:
    """The dataset's record and pier variables, and each record's `position` among the run's usable rows.

    `block` holds inventory records with that position, which is -1 for a rejected row.
    """
    usable = block["position"].to_numpy() >= 0
    bridge = bridge_numbers(block)
    pier = pier_numbers(block, bridge)
    lost = np.bincount(pier, ~usable)[pier][usable]
    records = block
    if not usable.all():
        records, bridge, pier = block[usable], number_groups(bridge[usable]), number_groups(pier[usable])

    base, assumed = fill_gaps(records, bridge, job.model.method)
    flood = expand(base, stress(base, bridge, job.scenarios, job.whole_file, job.seed))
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
    piers, governing = envelopes(cells["scour"], wet, pier, job.scenarios)
    source_row = records["source_row"].to_numpy()
    was_assumed = np.array([assumed & (1 << bit) > 0 for bit in range(len(ASSUMABLE))]).T
    given = {name: numbers(records, column) for column, name in PASSED_ON.items() if column in records}
    piers |= {
        "bridge_id": _names(records, "bridge_id", governing),
        "pier_id": _names(records, "pier_id", governing),
        "envelope_upper": group_max(cells["scour_upper"].max(axis=0), pier),
        "envelope_hec18": group_max(cells["equation_scour"][:, :, 0].max(axis=0), pier),
        "envelope_in_domain": group_min((cells["in_domain"] | ~wet).all(axis=0), pier),
        "governing_row": source_row[governing],
        "rejected_records": lost[governing].astype(np.int32),
        "pier_assumed": group_max(was_assumed, pier),
    }
    if "measured_scour" in given:
        piers["deepest_measured"] = group_max(given["measured_scour"], pier)
        piers["measured_above_bound"] = piers["deepest_measured"] > piers["envelope_upper"]
    return {
        "position": records["position"].to_numpy(),
        "pier_index": pier,
        "source_row": source_row,
        **base._asdict(),
        "assumed": was_assumed,
        **given,
        **{name: values.swapaxes(0, 1) for name, values in cells.items()},
        **piers,
    }
