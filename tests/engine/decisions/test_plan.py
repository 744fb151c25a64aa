from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from scourcast.engine import assess, bridge_table, envelopes, pier_table, plan_table
from scourcast.engine.assumptions import load_assumptions
from scourcast.engine.decisions.knapsack import choose
from scourcast.engine.decisions.measures import CONSTRUCTION, INVESTIGATIONS, MEASURES, rates
from scourcast.engine.decisions.plan import budget_curve, plan_arrays, risk_statement
from scourcast.sites import InputError

NAN = np.nan
pytestmark = pytest.mark.filterwarnings("ignore:(No 100- or 500|One flood frequency)")


def every_plan(results):
    """The cost and the risk removed of every choice of one measure or none at each pier."""
    stated = load_assumptions()
    costs = results["action_cost"].to_pandas()[list(MEASURES)]
    choices = [[(None, 0.0), *row.dropna().items()] for _, row in costs.iterrows()]
    plans = np.zeros((1, 2))
    for bridge in set(results["bridge_id"].values):
        piers = np.flatnonzero(results["bridge_id"].values == bridge)
        risk, options = results["risk"].values[piers], []
        for chosen in product(*(choices[pier] for pier in piers)):
            left = risk * [1 - rates(stated, name)["effectiveness"] if name else 1 for name, _ in chosen]
            builds = any(name in CONSTRUCTION for name, _ in chosen)
            cost = sum(cost for _, cost in chosen) + builds * stated["plan"]["mobilisation"]
            options.append((cost, risk.max() - left.max()))
        plans = (plans[:, None] + np.array(options)).reshape(-1, 2)
    return plans.T


@pytest.mark.parametrize("seed", range(4))
def test_the_plan_is_the_best_of_all_that_the_budget_allows(rows, floods, seed):
    rng = np.random.default_rng(seed)
    piers = [
        {
            "bridge_id": bridge,
            "pier_id": str(at),
            "foundation_depth_m": rng.uniform(2, 5),
            "discharge_cms": 400,
            "channel_stability": "stable",
        }
        | {"width_m": rng.uniform(1, 2), "failure_cost": rng.uniform(1e6, 9e6)}
        for at, bridge in enumerate("AAABBCD")
    ]
    results = assess(rows(*piers), quantiles=floods)
    cost, removed = every_plan(results)
    assert len(cost) > 1000
    for budget in [0, *rng.uniform(0, 6e5, 12), 1e7]:
        plan = plan_arrays(results, budget)
        assert plan["plan_cost"].sum() <= budget
        assert plan["plan_risk_removed"].sum() == approx(removed[cost <= budget].max())
    for spent, gained in budget_curve(results).values:
        assert gained == approx(removed[cost <= spent].max())


def test_the_solver_matches_dynamic_programming_with_ties_and_tiny_values():
    rng = np.random.default_rng(0)
    for _ in range(40):
        bridge = np.sort(rng.integers(0, 30, 80))
        cost, value = rng.integers(0, 15, 80), rng.integers(0, 12, 80) * rng.choice([1e-9, 1.1, 1e9])
        budget, best = rng.integers(0, 150), np.zeros(151)
        for group in np.unique(bridge):
            options = zip(cost[bridge == group], value[bridge == group], strict=True)
            best = np.max([best, *(np.append(np.zeros(c), best[: 151 - c] + v) for c, v in options)], axis=0)
        chosen = choose(bridge, cost * 100.0, value, budget * 100 + 99.5)
        assert cost[chosen].sum() <= budget and len(set(bridge[chosen])) == len(chosen)
        assert value[chosen].sum() == approx(best[budget], abs=0, rel=1e-9)


def test_more_money_removes_no_less_risk_and_enough_treats_every_critical_pier(river, floods):
    results = assess(river, quantiles=floods)
    budgets = [14_999, 1e5, 1.2e5, 1e6, 5e6, 1e9]
    plans = [pd.DataFrame(plan_arrays(results, budget)) for budget in budgets]
    assert all(plan["plan_cost"].sum() <= budget for plan, budget in zip(plans, budgets, strict=True))
    assert (np.diff([plan["plan_risk_removed"].sum() for plan in plans]) >= 0).all()
    treated = plans[-1]["plan_pier"][plans[-1]["plan_measure"].isin(MEASURES)]
    assert set(np.flatnonzero(results["status"] == "critical")) <= set(treated)
    asked = plans[3]["plan_cost"][plans[3]["plan_measure"].isin(INVESTIGATIONS)].sum()
    assert asked == approx(0.2e6, abs=30_000)


def test_a_tie_does_not_fall_by_the_order_of_the_rows(rows):
    inventory = rows(*({"bridge_id": name, "foundation_depth_m": 2} for name in "ABCDEF"))
    first, second = (
        plan_table(assess(table, budget=2e5)).iloc[:, :5] for table in (inventory, inventory[::-1])
    )
    assert 0 < len(first) < 6
    pd.testing.assert_frame_equal(first, second)


def test_a_bridge_fails_once_and_mobilises_once(rows, floods):
    weak = {"foundation_depth_m": 2, "discharge_cms": 400, "failure_cost": 5e6}
    one, three = (
        assess(rows(*(weak | {"pier_id": name} for name in names)), quantiles=floods, budget=4e5)
        for names in ("1", "123")
    )
    loss = one["annual_probability"].item() * 5e6
    assert [bridge_table(results)["expected_annual_loss"].item() for results in (one, three)] == approx(
        [loss] * 2
    )
    assert three["expected_annual_loss"].sum() == approx(loss)
    plan = plan_table(three)
    assert plan["mobilisation"].tolist() == [40_000, 0, 0]
    assert plan["cost"].sum() == 40_000 + three["measure_cost"].sum()
    assert plan["risk_removed"].sum() == approx(0.85 * loss, rel=1e-5)
    assert risk_statement(three).startswith("Risk is in dollars")


def test_with_no_foundations_the_budget_goes_to_testing_the_likeliest_first(rows):
    inventory = rows(*({"bridge_id": str(width), "width_m": width} for width in (1, 3, 2)))
    results = assess(inventory.drop(columns="foundation_depth_m"), budget=30_000)
    assert plan_table(results).iloc[:, [0, 2, 3, 4]].values.tolist() == [
        [bridge, "foundation testing", 13_000, 0] for bridge in "32"
    ]
    assert risk_statement(results).startswith("Risk is an index")


def test_measures_follow_the_foundation_and_the_margin(pier):
    check = {"return_period": 500}
    total = pier(check)[["total_scour_m", "total_scour_hec18_m"]].max()
    advised = {
        0.7: "underpinning",
        1.5: "riprap",
        total - 0.05: "flow training",
        total + 0.05: "quick-trigger monitoring",
        30: "",
    }
    assert {depth: pier(check | {"foundation_depth_m": depth})["measure"] for depth in advised} == advised
    assert pier({"degradation_m": NAN})["measure"] == "hydraulic study"
    assert pier({"foundation_depth_m": 2, "velocity_mps": 6})["measure"] in ("cut-off", "underpinning")


@pytest.mark.parametrize(
    ("driver", "suited"),
    [
        ("peak flow", ["flow training", "riprap", "underpinning", "quick-trigger monitoring"]),
        ("duration", ["riprap", "cut-off", "underpinning", "long-term monitoring"]),
        ("both", list(MEASURES)),
    ],
)
def test_then_they_follow_the_driver(rows, pier, monkeypatch, driver, suited):
    total = pier()[["total_scour_m", "total_scour_hec18_m"]].max()
    monkeypatch.setattr(envelopes, "_DRIVERS", np.full(4, driver, object))
    costs = assess(rows({"foundation_depth_m": total - 0.05}))["action_cost"]
    assert costs.dropna("action")["action"].values.tolist() == suited


def test_riprap_is_sized_by_hec23(rows):
    found = pier_table(assess(rows({"foundation_depth_m": 2, "velocity_mps": 3}))).iloc[0]
    # 0.692 (1.5 x 3)^2 / (2 x 9.81 x 1.65) = 0.433 m, so the 18 in class; three stones thick, and half again.
    assert found[["riprap_d50_m", "riprap_extent_m", "riprap_thickness_m"]].tolist() == [0.457, 3, 2.057]
    assert found["measure_cost"] == approx(10_000 + 180 * (7.5 * 15 - 1.5 * 9) * 2.057, abs=100)


@pytest.mark.parametrize("budget", [-1, NAN, np.inf])
def test_an_impossible_budget_is_refused(rows, budget):
    with pytest.raises(InputError, match="budget"):
        assess(rows(), budget=budget)
