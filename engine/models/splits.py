"""Leak-free splits, and predictions for rows that the model did not see."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...sites.conditions import Floats

Rows = NDArray[np.intp]


class Split(NamedTuple):
    train: Rows
    test: Rows


def make_folds(
    target: ArrayLike, k: int = 5, *, groups: ArrayLike | None = None, repeats: int = 1, seed: int = 0
) -> list[Split]:
    """`repeats` shuffled partitions into `k` folds, one after the other.

    With `groups`, a group is never on both sides, and there are no more folds than groups. Without, the folds
    are stratified: each spans the range of `target`. The first split of five is an 80/20 split.
    """
    values = np.asarray(target)
    codes = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
    k = min(k, len(values) if codes is None else codes.max() + 1)
    if k < 2:
        raise ValueError("Cross-validation needs at least two folds, and as many rows or groups")
    random = np.random.default_rng(seed)
    splits = []
    for _ in range(repeats):
        fold = _stratified(values, k, random) if codes is None else _grouped(codes, k, random)
        splits += [Split(np.flatnonzero(fold != at), np.flatnonzero(fold == at)) for at in range(k)]
    return splits


def _stratified(target: Floats, k: int, random: np.random.Generator) -> Rows:
    """Each run of k rows, in order of the target, is dealt at random to the k folds."""
    order = np.lexsort((random.random(len(target)), target))
    deals = random.permuted(np.tile(np.arange(k), (-(-len(target) // k), 1)), axis=1)
    fold = np.empty(len(target), np.intp)
    fold[order] = deals.ravel()[: len(target)]
    return fold


def _grouped(codes: Rows, k: int, random: np.random.Generator) -> Rows:
    """Groups come in random order, and each joins the fold with the fewest rows."""
    sizes = np.bincount(codes)
    rows, fold = np.zeros(k, np.intp), np.empty(len(sizes), np.intp)
    for group in random.permutation(len(sizes)):
        fold[group] = rows.argmin()
        rows[fold[group]] += sizes[group]
    return fold[codes]


def fit(estimator: Any, features: Any, target: Floats, weights: Floats | None = None) -> Any:
    """Fit in place. Weights go to the last step of a pipeline, and are left out if it takes none."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.validation import has_fit_parameter

    name, last = estimator.steps[-1] if hasattr(estimator, "steps") else ("", estimator)
    weighted = weights is not None and has_fit_parameter(last, "sample_weight")
    options = {f"{name}__sample_weight" if name else "sample_weight": weights} if weighted else {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a fit is judged by its held-out error
        return estimator.fit(features, target, **options)


def cross_predict(
    make: Callable[[], Any],
    features: Floats,
    target: Floats,
    folds: Sequence[Split],
) -> Floats:
    """Each row's prediction by a fresh `make()` that did not see it (mean over repeats; NaN if untested)."""
    total, count = np.zeros(len(target)), np.zeros(len(target))
    for train, test in folds:
        model = fit(make(), features[train], target[train])
        total[test] += model.predict(features[test])
        count[test] += 1
    return np.divide(total, count, out=np.full(len(target), np.nan), where=count > 0)
