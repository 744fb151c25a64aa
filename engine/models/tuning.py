"""Hyperparameter search: every tuner behind one interface and one budget of trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...sites.conditions import Floats
from .metrics import rmse
from .splits import Split, cross_predict
from .swarms import Proposals, particle_swarm, red_fox, relativistic_swarm

Parameters = dict[str, Any]
Progress = Callable[[int, int], None] | None


@dataclass(frozen=True)
class Range:
    """Where one hyperparameter is searched for, both ends included."""

    low: float
    high: float
    log: bool = False
    integer: bool = False

    def at(self, share: float) -> float:
        """The value `share` (0 to 1) of the way along."""
        low, high = (self.low - 0.5, self.high + 0.5) if self.integer else (self.low, self.high)
        value = low * (high / low) ** share if self.log else low + (high - low) * share
        value = min(max(value, self.low), self.high)
        return round(value) if self.integer else float(value)


Space = Mapping[str, Range]


@dataclass(frozen=True)
class Search:
    parameters: Parameters  # the best found
    loss: float
    losses: Floats  # of every trial, in order


def _random(dimensions: int, trials: int, random: np.random.Generator) -> Proposals:
    while True:
        yield random.random((8, dimensions))


def _bayesian(dimensions: int, trials: int, random: np.random.Generator) -> Proposals:
    """Optuna's tree-structured Parzen estimator, four trials at a time."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(
        n_startup_trials=min(8, trials // 3), seed=int(random.integers(2**31))
    )
    study = optuna.create_study(sampler=sampler)
    cube = {str(axis): optuna.distributions.FloatDistribution(0, 1) for axis in range(dimensions)}
    while True:
        asked = [study.ask(dict(cube)) for _ in range(4)]
        losses = yield np.array([[trial.params[axis] for axis in cube] for trial in asked])
        for trial, loss in zip(asked, losses, strict=True):
            study.tell(trial, loss)


@dataclass(frozen=True)
class Tuner:
    label: str
    propose: Callable[[int, int, np.random.Generator], Proposals]  # (dimensions, trials, random)


TUNERS = {
    "random": Tuner("random search", _random),
    "bayesian": Tuner("Bayesian search", _bayesian),
    "pso": Tuner("particle swarm", particle_swarm),
    "rfo": Tuner("red fox", red_fox),
    "rpso": Tuner("relativistic swarm", relativistic_swarm),
}


def minimize(
    loss: Callable[[Parameters], float],
    space: Space,
    *,
    tuner: str = "random",
    trials: int = 50,
    seed: int = 0,
    workers: int = 1,
    progress: Progress = None,
) -> Search:
    """Call `loss` exactly `trials` times. The result depends on the seed, never on the number of workers."""
    from joblib import Parallel, delayed

    proposals = TUNERS[tuner].propose(len(space), trials, np.random.default_rng(seed))
    points = next(proposals)
    tried: list[Parameters] = []
    losses: list[float] = []
    with Parallel(workers) as parallel:
        while True:
            batch = [
                {name: span.at(share) for (name, span), share in zip(space.items(), point, strict=True)}
                for point in points[: trials - len(tried)]
            ]
            found = np.nan_to_num(parallel(delayed(loss)(each) for each in batch), nan=np.finfo(float).max)
            tried += batch
            losses += found.tolist()
            if progress:
                progress(len(tried), trials)
            if len(tried) == trials:
                best = int(np.argmin(losses))
                return Search(tried[best], losses[best], np.array(losses))
            points = proposals.send(found)


def tune(
    make: Callable[[Parameters], Any],
    space: Space,
    features: Floats,
    target: Floats,
    folds: Sequence[Split],
    *,
    metric: Callable[[Floats, Floats], float] = rmse,
    **search: Any,
) -> Search:
    """The parameters whose `make(parameters)` cross-validates best. `search` goes to `minimize`."""
    tested = np.unique(np.concatenate([split.test for split in folds]))

    def loss(parameters: Parameters) -> float:
        predicted = cross_predict(lambda: make(parameters), features, target, folds)
        return metric(target[tested], predicted[tested])

    return minimize(loss, space, **search)
