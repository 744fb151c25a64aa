"""The one pipeline: from a block of whole bridges to its results."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..scenarios.definitions import Scenario
from ..scenarios.design_floods import DESIGN_FLOODS
from ..scenarios.stress import FileValues
from ..sites.bridge_columns import KINDS
from ..sites.conditions import Flags, Floats, Texts
from ..sites.gaps import ASSUMABLE, mildest, was_assumed
from ..sites.grouping import Groups, group_max, labels
from ..sites.methods import method_named
from ..sites.rejection import numbers
from ..sites.resolved import Resolved, resolve
from .cautions import cautions
from .cells import Scored, score
from .decisions.decide import Decided, decide
from .decisions.scour import Scorer
from .decisions.settings import Decisions
from .decisions.side_files import lacks_floods, with_sections
from .decisions.site import build_site, stated_rows
from .decisions.status import UNKNOWN_FOUNDATION, Need, listed
from .envelopes import Envelopes, envelopes
from .models.pier import PierModel, Prediction, SiteEffect, flow_model, site_effect, soundings
from .models.pier.distribution import DEFAULT_CONFIDENCE

# The dataset's variables, by name.
Results = dict[str, NDArray[Any]]

# Inventory columns that the dataset holds as given, and their names there.
PASSED_ON = {
    "scour": "measured_scour",
    "d84": "d84",
    "return_period": "return_period",
    "latitude": "latitude",
    "longitude": "longitude",
}
# Text columns that the dataset holds for each foundation.
NOTES = ("datum", "hydraulics_note", "hydraulics_warning")


@dataclass(frozen=True)
class Job:
    """All that the blocks of one run share. A cluster's workers each receive it once."""

    model: PierModel
    scenarios: tuple[Scenario, ...]
    confidence: float
    seed: int | None
    decisions: Decisions | None = None
    estimate_flow: bool = False
    whole_file: FileValues | None = None

    @property
    def has_floods(self) -> bool:
        return bool(self.decisions and self.decisions.quantiles)

    @cached_property
    def all_scenarios(self) -> tuple[Scenario, ...]:
        """The stress scenarios, then the names of any design floods."""
        return (*self.scenarios, *map(Scenario, DESIGN_FLOODS if self.has_floods else ()))


class Described(NamedTuple):
    """Who each foundation is, and what its figures leave out."""

    bridge_id: Texts
    pier_id: Texts
    kind: Texts
    governing_row: Groups
    caution: Texts
    pier_assumed: Flags
    rejected_records: Groups
    bridge_rejected_records: Groups | None
    flow_estimated: Flags | None


class History(NamedTuple):
    """What was measured at each foundation, and what the model made of it."""

    deepest_measured: Floats | None = None
    measured_above_bound: Flags | None = None
    envelope_before_history: Floats | None = None
    envelope_upper_before_history: Floats | None = None
    history_measurements: Groups | None = None
    history_floods: Groups | None = None
    history_neighbours: Groups | None = None
    history_shift: Floats | None = None
    history_stretch: Floats | None = None


def _with_estimated_flows(job: Job, block: pd.DataFrame) -> pd.DataFrame:
    """A pier's row that lacks its velocity or depth takes that of a common flood, and so is no design flood."""
    width = np.fmin(numbers(block, "width"), numbers(block, "width_normal"))
    velocity, depth = flow_model(job.model).estimate(
        np.nan_to_num(width, nan=1.0), numbers(block, "drainage_area")
    )
    estimated = np.isnan(numbers(block, "velocity") + numbers(block, "depth")) & ~np.isnan(width)
    floods = {name: block[name].mask(estimated) for name in ("return_period", "discharge") if name in block}
    return block.assign(estimated_velocity=velocity, estimated_depth=depth, **floods)


def _estimated(rows: Resolved) -> Flags:
    return (rows.was_assumed("velocity") | rows.was_assumed("depth")) & ~rows.foundations.is_abutment


def _scorer(job: Job, rows: Resolved) -> Scorer:
    """With what each pier's measurements teach. Where a measurement may have been lost, the others can only raise."""
    model, found = job.model, soundings(rows.records, rows.base, rows.bridge, rows.foundation)
    measured = np.where(rows.foundations.is_abutment[rows.foundation], np.nan, found.measured)
    guessed = was_assumed(rows.assumed, "velocity") | was_assumed(rows.assumed, "depth")
    found = found._replace(
        measured=measured, could_see=found.could_see & ~guessed & ~rows.bridge_damaged[rows.bridge]
    )
    # With nothing to learn, one row's prediction serves as well as all: none is looked at.
    learns = model.site_error is not None and (measured >= 0).any()
    predicted = model.predict(rows.base if learns else rows.base.take(slice(1)))
    stretch = np.where(_estimated(rows), flow_model(model).stretch, 1.0) if job.estimate_flow else 1.0

    def learned(least: Prediction | None = None) -> SiteEffect:
        effect = site_effect(model.site_error, predicted, found, least)
        return effect._replace(stretch=effect.stretch * stretch)

    effect = worst = learned()
    if learns and job.decisions:
        worst = learned(model.predict(mildest(rows.base, rows.assumed)))
    return Scorer(model, job.confidence, effect, worst)


def _history(rows: Resolved, scored: Scored, found: Envelopes, effect: SiteEffect) -> History:
    if "scour" not in rows.records:
        return History()
    deepest = group_max(numbers(rows.records, "scour"), rows.foundation)
    if scored.unlearned is None:
        return History(deepest, deepest > found.envelope_upper)
    scour, upper = (group_max(values.max(axis=0), rows.foundation) for values in scored.unlearned)
    counts = effect.measurements, effect.floods, effect.neighbours
    return History(deepest, deepest > upper, scour, upper, *counts, effect.shift, effect.stretch)


def _described(job: Job, rows: Resolved, governing: Groups, assumed: Flags) -> Described:
    wrong = cautions(rows.base)
    return Described(
        bridge_id=rows.bridge_names[rows.bridge_of],
        pier_id=labels(rows.records, "pier_id", rows.first_rows),
        kind=np.array(KINDS, object)[1 * rows.foundations.is_abutment],
        governing_row=rows.records["source_row"].to_numpy()[governing],
        caution=listed(group_max(np.column_stack(list(wrong.values())), rows.foundation), list(wrong)),
        pier_assumed=group_max(assumed, rows.foundation),
        rejected_records=rows.lost_rows,
        bridge_rejected_records=rows.bridge_lost_rows[rows.bridge_of] if job.decisions else None,
        flow_estimated=_estimated(rows) if job.estimate_flow else None,
    )


def _notes(rows: Resolved) -> Results:
    """Each foundation's different texts in each of NOTES, joined."""
    found = {}
    for name in (name for name in NOTES if name in rows.records):
        texts = (
            pd.DataFrame({"at": rows.foundation, "text": rows.records[name].array}).dropna().drop_duplicates()
        )
        found[name] = np.full(rows.foundations.size, "", object)
        np.add.at(
            found[name],
            texts["at"],
            np.where(texts["at"].duplicated(), "; ", "") + texts["text"].to_numpy(object),
        )
    return found


def _lacking(job: Job, rows: Resolved, found: Envelopes) -> dict[Need, Flags]:
    """What keeps the model itself from clearing a pier."""
    pier = ~rows.foundations.is_abutment
    lacking = {Need.FULL_CONFIDENCE: pier & (job.confidence < DEFAULT_CONFIDENCE)}
    if job.estimate_flow:
        lacking[Need.STUDIED_FLOW] = _estimated(rows)
    if not method_named(job.model.method).holds_beyond_data:
        guessed = _estimated(rows) | rows.was_assumed("width")
        lacking[Need.IN_RANGE] = pier & (~found.envelope_in_domain | guessed)
    return lacking


def _variables(*parts: Any) -> Results:
    """The fields of named tuples, less those that are None."""
    return {name: values for part in parts for name, values in part._asdict().items() if values is not None}


def run_block(job: Job, block: pd.DataFrame) -> tuple[Results, Decided | None]:
    """`block` holds inventory records with their `position` among the run's usable rows: -1 for a rejected one."""
    decisions, site, decided = job.decisions, None, None
    block = _with_estimated_flows(job, block) if job.estimate_flow else block
    rows = resolve(block, job.model.method, shared_shape=decisions is not None)
    scorer = _scorer(job, rows)
    if decisions:
        rows, unmatched, other_datum = with_sections(rows, decisions)
        site = build_site(rows, scorer, decisions)
    scored = score(
        rows, site, scorer, job.scenarios, floods=job.has_floods, whole_file=job.whole_file, seed=job.seed
    )
    cells = scored.cells
    wet = (cells.velocity > 0) & (cells.depth > 0)
    found, governing = envelopes(
        cells.scour,
        cells.scour_upper,
        scored.hec18,
        cells.in_domain,
        wet,
        stated_rows(rows),
        rows.foundation,
        job.all_scenarios,
    )
    assumed = np.column_stack([was_assumed(rows.assumed, name) for name in ASSUMABLE])
    assumed[rows.foundations.is_abutment[rows.foundation]] &= np.isin(ASSUMABLE, ("velocity", "depth", "d50"))
    records = rows.records
    results = {
        "position": records["position"].to_numpy(),
        "pier_index": rows.foundation,
        "source_row": records["source_row"].to_numpy(),
        **rows.base._asdict(),
        "assumed": assumed,
        **{name: numbers(records, column) for column, name in PASSED_ON.items() if column in records},
        **{name: values.swapaxes(0, 1) for name, values in _variables(cells).items()},
        **_variables(
            found, _described(job, rows, governing, assumed), _history(rows, scored, found, scorer.effect)
        ),
        "status": np.full(rows.foundations.size, UNKNOWN_FOUNDATION, object),
    }
    if decisions and site and scored.stress:
        lacking = _lacking(job, rows, found) | {
            Need.SIDE_FILE: (unmatched | lacks_floods(rows, decisions))[rows.bridge_of],
            Need.ONE_DATUM: other_datum[rows.bridge_of],
        }
        decided = decide(site, decisions, scored.stress, found.driver, lacking)
        results |= _variables(*decided.figures) | _notes(rows)
        # An abutment with too little given has no figure, not one of 0.
        if (blind := np.isnan(decided.figures.margins.total_scour_hec18)).any():
            for name in ("envelope", "envelope_hec18", "peak_gain", "duration_gain"):
                results[name][blind] = np.nan
            for name in ("scour", "equation_scour"):
                results[name][blind[rows.foundation]] = np.nan
        results |= {f"given_{name}": values for name, values in site.foundations.known().items()}
        flows = decided.flood_flows.known()
        results |= {
            f"flow_{name}": values.reshape(site.foundations.size, -1) for name, values in flows.items()
        }
    return results, decided


def assess_block(job: Job, block: pd.DataFrame) -> Results:
    """The dataset's record and pier variables, and each record's `position` among the run's usable rows."""
    return run_block(job, block)[0]
