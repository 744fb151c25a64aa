"""Nested cross-validation: tuning, the choice of a winner and its interval never see the rows that score them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from ...sites.conditions import Floats
from ..models.conformal import half_width
from ..models.splits import Rows, Split, make_folds
from .recipes import Candidate, Design, Recipe, search

OUTER, INNER = 5, 3
FEWEST_TO_FIT = 10
MOST_TO_TUNE = 400  # a larger table is tuned on a sample, so that the time grows slowly
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Tuning:
    """The rows that a search sees, and its folds as positions among them."""

    rows: Rows
    folds: list[Split]


@dataclass(frozen=True)
class Plan:
    groups: Rows  # what the outer folds keep together
    folds: list[Split]
    tunings: list[Tuning]  # inside the training rows of each fold


@dataclass(frozen=True)
class Outcome:
    """One candidate under one plan."""

    learned: Floats  # each row's prediction, made while it was held out
    recipes: list[Recipe]  # as tuned in each fold
    losses: Floats  # (fold, trial): the searches' own errors, which know nothing of the held-out rows


def _folds(measured: Floats, groups: Rows, rows: Rows, count: int, seed: int) -> list[Split] | None:
    """Folds that keep groups whole. Where most groups are single rows, they are also stratified."""
    _, first, group = np.unique(groups[rows], return_index=True, return_inverse=True)
    if len(first) < 2:
        return None
    if 2 * len(first) > len(rows):
        tested = [np.isin(group, test) for _, test in make_folds(measured[rows][first], count, seed=seed)]
        folds = [Split(np.flatnonzero(~test), np.flatnonzero(test)) for test in tested]
    else:
        folds = make_folds(measured[rows], count, groups=group, seed=seed)
    return folds if min(len(train) for train, _ in folds) >= FEWEST_TO_FIT else None


def plan_tuning(measured: Floats, sites: Rows, rows: Rows, seed: int) -> Tuning | None:
    sample = np.sort(np.random.default_rng(seed).permutation(rows)[:MOST_TO_TUNE])
    folds = _folds(measured, sites, sample, INNER, seed)
    return Tuning(sample, folds) if folds else None


def make_plan(measured: Floats, groups: Rows, sites: Rows, seed: int) -> Plan | None:
    """Hold out whole `groups`, and tune on whole `sites`. None if the groups are too few or too lopsided."""
    everything = np.arange(len(measured))
    folds = _folds(measured, groups, everything, OUTER, seed)
    if not folds or len(folds) < INNER or not plan_tuning(measured, sites, everything, seed):
        return None
    tunings = [tuning for train, _ in folds if (tuning := plan_tuning(measured, sites, train, seed))]
    return Plan(groups, folds, tunings) if len(tunings) == len(folds) else None


def _one_fold(
    candidate: Candidate, design: Design, split: Split, tuning: Tuning, seed: int
) -> tuple[Floats, Recipe, Floats]:
    recipe, found = search(candidate, design.take(tuning.rows), tuning.folds, seed)
    return design.take(split.train).fit(recipe).predict(design.features[split.test]), recipe, found.losses


def run_plan(
    plan: Plan,
    candidates: Sequence[Candidate],
    designs: Mapping[str, Design],
    seed: int,
    workers: int,
    advance: Callable[[], None],
) -> dict[str, Outcome]:
    """Tune and score every candidate in every fold, calling `advance` after each."""
    jobs = [
        delayed(_one_fold)(candidate, designs[candidate.form], split, tuning, seed + fold)
        for candidate in candidates
        for fold, (split, tuning) in enumerate(zip(plan.folds, plan.tunings, strict=True))
    ]
    outcomes = {}
    with threadpool_limits(1):
        results = Parallel(workers, return_as="generator", batch_size=1)(jobs)
        for candidate in candidates:
            learned, recipes, losses = np.empty(len(designs[candidate.form].measured)), [], []
            for split in plan.folds:
                learned[split.test], recipe, trials = next(results)
                recipes.append(recipe)
                losses.append(trials)
                advance()
            outcomes[candidate.name] = Outcome(learned, recipes, np.array(losses))
        next(results, None)  # lets the pool finish
    return outcomes


def choose(
    candidates: Sequence[Candidate], outcomes: Mapping[str, Outcome], fold: int | None = None
) -> Candidate:
    """The eligible candidate with the lowest tuning error: in one fold, or on average."""
    folds = slice(None) if fold is None else [fold]
    eligible = [candidate for candidate in candidates if candidate.eligible]
    return min(eligible, key=lambda candidate: outcomes[candidate.name].losses[folds].min(axis=1).mean())


def whole_procedure(
    plan: Plan,
    candidates: Sequence[Candidate],
    designs: Mapping[str, Design],
    outcomes: Mapping[str, Outcome],
) -> tuple[Floats, float]:
    """Choose a winner and calibrate it inside each fold: its held-out predictions and its interval's coverage."""
    size = sum(len(test) for _, test in plan.folds)
    predicted, covered = np.empty(size), np.full(size, np.nan)
    for fold, (train, test) in enumerate(plan.folds):
        winner = choose(candidates, outcomes, fold)
        design, outcome = designs[winner.form], outcomes[winner.name]
        predicted[test] = design.restore(outcome.learned)[test]
        if inner := _folds(design.measured, plan.groups, train, INNER, fold):
            seen = design.take(train)
            width = half_width(seen.target - seen.cross_predict(outcome.recipes[fold], inner), CONFIDENCE)
            if np.isfinite(width):
                covered[test] = np.abs(design.target - outcome.learned)[test] <= width
    return predicted, float(np.nanmean(covered)) if np.isfinite(covered).any() else np.nan
