import os

import numpy as np

from scourcast.engine.decisions.knapsack import choose


def test_the_solver_neither_prints_nor_takes_over_the_output(capfd, monkeypatch):
    rng = np.random.default_rng(0)
    with monkeypatch.context() as patch:
        patch.delattr(os, "dup2")
        for _ in range(10):
            cost = rng.integers(1, 900, 300) * 100.0
            chosen = choose(np.arange(300) // 3, cost, cost * rng.uniform(1, 3, 300), 1e6)
            assert 0.99e6 < cost[chosen].sum() <= 1e6
    assert capfd.readouterr() == ("", "")
