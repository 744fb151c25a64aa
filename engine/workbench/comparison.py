"""A whole comparison: every candidate and equation scored on held-out rows, and the winner fitted on all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count

from ...sites.conditions import Floats
from ...sites.errors import InputError, UsageError, require_extra
from ...sites.grouping import number_groups
from ...sites.notes import note
from ..models.families import FAMILIES
from ..models.metrics import score
from ..models.splits import Rows
from ..models.tuning import TUNERS, Progress
from . import nested
from .insight import Insight, examine
from .ranking import conservatism, score_table
from .recipes import Candidate, search
from .samples import Ranges, Samples, count_reasons, design, group_values, ranges_of, varying
from .stored import TaskModel
from .task import Task, family_candidates

MOST_TRIALS = 10_000


@dataclass(frozen=True)
class Scoring:
    """The results of one way of holding rows out. Lengths are in metres."""

    held_out: str  # "rows", "sites" or "studies"
    predictions: Mapping[str, Floats]  # by each model and equation
    scores: pd.DataFrame
    losses: Mapping[str, Floats]  # (fold, trial) of each model's tuning
    procedure: Mapping[str, float]  # scores of the winners that the folds chose, and `coverage`


@dataclass(frozen=True)
class Comparison:
    task: Task
    samples: Samples
    candidates: Sequence[Candidate]
    scorings: Sequence[Scoring]  # the one that chose the winner, then by study if that is another
    model: TaskModel
    insight: Insight

    @property
    def scoring(self) -> Scoring:
        return self.scorings[0]

    @property
    def measured(self) -> Floats:
        return self.samples.records[self.task.target.name].to_numpy(float)

    def summary(self) -> dict[str, Any]:
        """The figures, in SI, ready for JSON."""
        scoring, insight = self.scoring, self.insight
        by_study = self.scorings[-1] if self.scorings[-1].held_out == "studies" else None
        importance = {
            "shap": np.abs(insight.shap).mean(axis=0),
            "permutation": insight.permutation,
            "drop_one": insight.drop_one,
        }
        return {
            "task": self.task.name,
            "unit": "m",
            "rows": len(self.measured),
            "left_out": count_reasons(self.samples.left_out),
            "ignored_columns": self.samples.ignored,
            "best": self.model.name,
            "parameters": self.model.recipe.parameters,
            "models": {candidate.name: candidate.label for candidate in self.candidates},
            "held_out": scoring.held_out,
            "scores": scoring.scores.to_dict("index"),
            "procedure": scoring.procedure,
            "scores_by_study": by_study and by_study.scores.to_dict("index"),
            "procedure_by_study": by_study and by_study.procedure,
            "conservatism": conservatism(self.measured, scoring.predictions[self.model.name]),
            "importance": pd.DataFrame(importance, varying(self.model.groups)).to_dict(),
        }


def entrants(
    task: Task, families: Sequence[str] = (), tuner: str | None = None, trials: int | None = None
) -> tuple[Candidate, ...]:
    """The task's own candidates or, if families or a tuner are named, a plain candidate for each family."""
    for kind, names, known in (("family", families, FAMILIES), ("tuner", [tuner] if tuner else [], TUNERS)):
        if unknown := [name for name in names if name not in known]:
            raise UsageError(f"Unknown {kind} {unknown[0]!r}: use {', '.join(known)}.")
    if trials is not None and not 1 <= trials <= MOST_TRIALS:
        raise UsageError(f"The number of trials must be from 1 to {MOST_TRIALS:,}.")
    candidates = task.candidates
    if families or tuner:
        named = dict.fromkeys(families or [candidate.family for candidate in candidates])
        candidates = family_candidates(named, tuner or "bayesian")
    return tuple(replace(candidate, trials=trials or candidate.trials) for candidate in candidates)


def _grouped(names: pd.Series, otherwise: Rows) -> Rows:
    """Rows that share a name are one group; a row with none keeps its group in `otherwise`."""
    return number_groups(np.where(names.isna(), -1 - otherwise, pd.factorize(names)[0]))


def _plans(task: Task, records: pd.DataFrame, by_study: bool, seed: int) -> dict[str, nested.Plan]:
    """The plan that chooses the winner comes first, and the strictest last."""
    measured = records[task.target.name].to_numpy(float)
    repeats = records.groupby(list(task.inputs)).ngroup().to_numpy()
    names = records.reindex(columns=["site", "study"])
    sites = _grouped(names["site"], repeats)
    studies = _grouped(names["study"], sites)
    if by_study:
        if names["study"].notna().any() and (plan := nested.make_plan(measured, studies, studies, seed)):
            return {"studies": plan}
        raise InputError("Tuning by study needs a study column that names three or more of a similar size.")
    plans = {}
    if names["site"].notna().any() and (plan := nested.make_plan(measured, sites, sites, seed)):
        plans["sites"] = plan
    elif plan := nested.make_plan(measured, repeats, repeats, seed):
        plans["rows"] = plan
    else:
        raise InputError("The table is too small: too many of its rows repeat the same inputs.")
    if names["study"].notna().any() and (plan := nested.make_plan(measured, studies, plan.groups, seed)):
        plans["studies"] = plan
    for column, held_out in (("site", "sites"), ("study", "studies")):
        if names[column].notna().any() and held_out not in plans:
            note(
                f"The table names too few {held_out} to hold any out: the scores and the interval say "
                f"nothing about a new {column}."
            )
    return plans


def _group_ranges(task: Task, form: str, records: pd.DataFrame) -> Ranges:
    groups = group_values(task.forms[form], records)
    ranges = ranges_of(groups)
    if patchy := [name for name in groups if name not in ranges and groups[name].notna().any()]:
        note(f"Some rows lack what {', '.join(patchy)} needs, so no model uses it.")
    if not varying(ranges):
        raise InputError("The inputs do not vary from row to row, so there is nothing to learn from.")
    return ranges


def _equations(task: Task, records: pd.DataFrame) -> dict[str, Floats]:
    with np.errstate(all="ignore"):
        values = {name: np.asarray(equation(records), float) for name, equation in task.equations.items()}
    if undefined := [name for name, each in values.items() if not np.isfinite(each).all()]:
        note(f"Not scored, being undefined for some rows: {', '.join(undefined)}.")
    return {name: each for name, each in values.items() if name not in undefined}


def compare(
    task: Task,
    samples: Samples,
    candidates: Sequence[Candidate] | None = None,
    *,
    by_study: bool = False,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = None,
) -> Comparison:
    """With `by_study`, models are also tuned and chosen for how they do on a study they never saw."""
    require_extra("train", "optuna", "skops", "xgboost")
    records, candidates = samples.records, candidates or task.candidates
    workers = min(workers or 8, cpu_count())
    measured = records[task.target.name].to_numpy(float)
    ranges = {form: _group_ranges(task, form, records) for form in {each.form for each in candidates}}
    designs = {form: design(task, task.forms[form], records, ranges[form]) for form in ranges}
    plans = _plans(task, records, by_study, seed)
    equations = _equations(task, records)
    steps, done = 1 + len(candidates) * sum(len(plan.folds) for plan in plans.values()), count(1)

    def advance() -> None:
        if progress:
            progress(next(done), steps)

    outcomes, scorings = [], []
    for held_out, plan in plans.items():
        found = nested.run_plan(plan, candidates, designs, seed, workers, advance)
        models = {each.name: designs[each.form].restore(found[each.name].learned) for each in candidates}
        chosen, coverage = nested.whole_procedure(plan, candidates, designs, found)
        losses = {name: outcome.losses for name, outcome in found.items()}
        procedure = score(measured, chosen) | {"coverage": coverage}
        outcomes.append(found)
        predictions = models | equations
        scorings.append(Scoring(held_out, predictions, score_table(measured, predictions), losses, procedure))

    plan = next(iter(plans.values()))
    best = nested.choose(candidates, outcomes[0])
    seen = designs[best.form]
    tuning = nested.plan_tuning(measured, plan.groups, np.arange(len(measured)), seed)
    assert tuning is not None  # `make_plan` has checked
    recipe, _ = search(best, seen.take(tuning.rows), tuning.folds, seed, workers)
    model = TaskModel(
        task=task.name,
        name=best.name,
        form=best.form,
        recipe=recipe,
        groups=ranges[best.form],
        inputs=ranges_of(records[list(task.inputs)]),
        errors=seen.target - outcomes[-1][best.name].learned,
        held_out=scorings[-1].held_out,
        features=seen.features,
        target=seen.target,
        estimator=seen.fit(recipe),
    )
    knee, recipes = task.forms[best.form].knee, outcomes[0][best.name].recipes
    insight = examine(model.estimator, seen, knee, plan.folds, recipes, seed)
    advance()
    return Comparison(task, samples, candidates, scorings, model, insight)
