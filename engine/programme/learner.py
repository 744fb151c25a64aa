"""A classifier of scour-critical bridges, fitted on the spot: the mean log odds of three unlike models."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.special import logit
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import ThreadpoolController

from ...sites.conditions import Flags, Floats
from .traits import TRAITS, Trait

MOST_EXAMPLES = 20_000  # a larger file is sampled, which bounds the time
_SURE = 0.002  # no member is surer than this
_STATE_WEIGHT = 50  # bridges' worth of pull toward the whole file's rate
_REASONS, _LEAST_PUSH = 3, 0.1  # in log odds
_LIBRARIES = ThreadpoolController()

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """A thread for each item. On fits this small, the libraries' own threads wait more than they work."""

    def alone(item: Item) -> Result:
        with _LIBRARIES.select(user_api="openmp").limit(limits=1):  # OpenMP's limit is set in each thread
            return work(item)

    with _LIBRARIES.limit(limits=1), ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(alone, items))


@dataclass(frozen=True)
class Learner:
    state_rates: pd.Series  # log odds: each state evaluates in its own way
    middle: pd.Series  # the typical bridge, which also fills blanks
    spread: pd.Series
    members: tuple[Any, ...]  # the slowest is last
    shift: float  # undoes the sampling

    def _scaled(self, figures: pd.DataFrame, states: pd.Series) -> pd.DataFrame:
        figures = figures.assign(state_rate=states.map(self.state_rates))[self.middle.index]
        return ((figures - self.middle) / self.spread).fillna(0).clip(-4, 4).astype(np.float32)

    def _score(self, scaled: pd.DataFrame, members: tuple[Any, ...]) -> Floats:
        chances = [member.predict_proba(scaled.to_numpy())[:, 1] for member in members]
        return logit(np.clip(chances, _SURE, 1 - _SURE)).mean(axis=0) + self.shift

    def log_odds(self, figures: pd.DataFrame, states: pd.Series) -> Floats:
        return self._score(self._scaled(figures, states), self.members)

    def reasons(self, figures: pd.DataFrame, states: pd.Series, bridges: pd.DataFrame) -> pd.Series:
        """The traits that raise each bridge's odds most above a typical bridge's, by the two quick members."""
        scaled, quick = self._scaled(figures, states), self.members[:-1]
        (whole,) = in_threads(lambda every: self._score(every, quick), [scaled])

        def push(trait: Trait) -> Floats:
            """By how much the trait raises the log odds. A bridge that is typical in it need not be scored again."""
            typical = {name: np.float32(0) for name in trait.figures if name in scaled}
            unusual, found = scaled[list(typical)].to_numpy().any(axis=1), np.zeros(len(scaled))
            if unusual.any():
                found[unusual] = whole[unusual] - self._score(scaled[unusual].assign(**typical), quick)
            return found

        pushes = np.column_stack(in_threads(push, TRAITS))
        texts = pd.Series(np.nan, bridges.index, "str")
        words = pd.concat([texts.fillna(trait.words(bridges)) for trait in TRAITS]).array
        for trait in np.argsort(-pushes, axis=1, kind="stable")[:, :_REASONS].T:
            rows = np.arange(len(trait))
            word = pd.Series(words.take(trait * len(rows) + rows), bridges.index)
            word = word.where(pushes[rows, trait] > _LEAST_PUSH)
            texts = (texts + "; " + word).fillna(texts).fillna(word)
        return texts.fillna("nothing stands out")


def _sample(critical: Flags) -> tuple[np.ndarray, float]:
    """The rows to learn from, favouring the scarce critical ones, and what that adds to the log odds."""
    order = np.random.default_rng(0).permutation(len(critical))
    rare = order[critical[order]][: MOST_EXAMPLES // 3]
    rest = order[~critical[order]][: MOST_EXAMPLES - len(rare)]
    return np.sort(np.append(rare, rest)), np.log(len(rare) / len(rest)) - logit(critical.mean())


def learn(figures: pd.DataFrame, states: pd.Series, critical: Flags) -> Learner:
    by_state = pd.Series(critical, states.index).groupby(states)
    rates = logit((by_state.sum() + _STATE_WEIGHT * critical.mean()) / (by_state.size() + _STATE_WEIGHT))
    rows, added = _sample(critical)
    figures, states, critical = figures.iloc[rows], states.iloc[rows], critical[rows]
    every = figures.assign(state_rate=states.map(rates))
    # Constant columns go, but for one: the members need it if nothing varies.
    every = every.loc[:, (every.nunique() > 1) | (every.columns == "year_built")]
    # More examples steady each tree, so fewer trees serve, and a national file is scored in seconds.
    trees = int(np.clip(500_000 / len(rows), 25, 100))
    rounds = max(trees, 50)
    members = (
        LogisticRegression(C=0.1, max_iter=500),
        HistGradientBoostingClassifier(
            learning_rate=6 / rounds,
            max_iter=rounds,
            max_depth=4,
            l2_regularization=5,
            max_features=0.3,
            early_stopping=False,
            random_state=0,
        ),
        ExtraTreesClassifier(
            trees, min_samples_leaf=max(3, len(rows) // 2000), max_features=0.33, random_state=0
        ),
    )
    learner = Learner(rates, every.median(), every.std().replace(0, 1), members, -added)
    scaled = learner._scaled(figures, states).to_numpy()
    for member in members:
        member.fit(scaled, critical)
    return learner
