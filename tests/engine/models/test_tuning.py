import numpy as np
import pytest

from scourcast.engine.models.families import FAMILIES, build
from scourcast.engine.models.splits import make_folds
from scourcast.engine.models.tuning import TUNERS, Range, minimize, tune


def sphere(p):
    return (p["x"] - 1) ** 2 + (p["y"] + 2) ** 2


def branin(p):
    x, y = p["x"], p["y"]
    return (
        (y - 5.1 * x**2 / (4 * np.pi**2) + 5 * x / np.pi - 6) ** 2
        + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x)
        + 10
    )


def six_hump_camel(p):
    x, y = p["x"], p["y"]
    return (4 - 2.1 * x**2 + x**4 / 3) * x**2 + x * y + (4 * y**2 - 4) * y**2


def rosenbrock(p):
    return 100 * (p["y"] - p["x"] ** 2) ** 2 + (1 - p["x"]) ** 2


def box(x, y):
    return {"x": Range(*x), "y": Range(*y)}


SQUARE = box((-5, 5), (-5, 5))
OPTIMA = [
    (sphere, SQUARE, 0.0),
    (branin, box((-5, 10), (0, 15)), 0.397887),
    (six_hump_camel, box((-3, 3), (-2, 2)), -1.031628),
    (rosenbrock, box((-2, 2), (-2, 2)), 0.0),
]
# Trials, and how near the optimum that must come.
BUDGETS = {
    "random": (8000, 0.05),
    "bayesian": (400, 0.05),
    "pso": (1500, 0.005),
    "rfo": (1500, 0.01),
    "rpso": (1500, 0.005),
}


@pytest.mark.parametrize("tuner", TUNERS)
@pytest.mark.parametrize(("function", "space", "optimum"), OPTIMA)
def test_each_tuner_finds_the_known_optimum(tuner, function, space, optimum):
    trials, tolerance = BUDGETS[tuner]
    found = minimize(function, space, tuner=tuner, trials=trials)
    assert found.loss == function(found.parameters) == pytest.approx(optimum, abs=tolerance)


@pytest.mark.parametrize("tuner", ["pso", "rfo", "rpso"])
def test_swarms_beat_random_search_in_five_dimensions(tuner):
    space = dict.fromkeys("abcde", Range(-5, 5))

    def bowl(parameters):
        return sum((value - 1) ** 2 for value in parameters.values())

    swarm, blind = (minimize(bowl, space, tuner=name, trials=1500).loss for name in (tuner, "random"))
    assert swarm < blind / 10


@pytest.mark.parametrize("tuner", TUNERS)
def test_a_search_spends_its_budget_exactly_and_repeats(tuner):
    calls, reports = [], []
    found = minimize(
        lambda p: calls.append(p) or sphere(p),
        SQUARE,
        tuner=tuner,
        trials=23,
        progress=lambda *at: reports.append(at),
    )
    assert len(calls) == 23 and reports[-1] == (23, 23)
    assert all(-5 <= value <= 5 for call in calls for value in call.values())
    assert np.array_equal(found.losses, minimize(sphere, SQUARE, tuner=tuner, trials=23).losses)
    assert not np.array_equal(found.losses, minimize(sphere, SQUARE, tuner=tuner, trials=23, seed=1).losses)


def test_workers_do_not_change_the_result():
    alone, shared = (
        minimize(lambda p: p["x"] ** 2, SQUARE, tuner="pso", trials=20, workers=n) for n in (1, 2)
    )
    assert np.array_equal(alone.losses, shared.losses)


def test_a_failed_trial_never_wins():
    assert minimize(lambda p: np.nan if p["x"] < 0 else p["x"], SQUARE, trials=30).parameters["x"] >= 0


def test_ranges_reach_both_ends_and_give_whole_numbers_equal_room():
    assert Range(0.01, 100, log=True).at(0.5) == pytest.approx(1)
    values = [Range(2, 4, integer=True).at(share) for share in np.linspace(0, 1, 300)]
    assert np.bincount(values).tolist() == [0, 0, 100, 100, 100]


def test_tuning_finds_the_degree_of_a_cubic():
    x = np.linspace(-2, 2, 60)[:, None]
    y = x[:, 0] ** 3 - 2 * x[:, 0]
    space = FAMILIES["kernel_ridge"].space
    found = tune(lambda p: build("kernel_ridge", p), space, x, y, make_folds(y, 3), trials=16)
    assert found.parameters["degree"] == 3 and found.loss < 0.2 * y.std()
