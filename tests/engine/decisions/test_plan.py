from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from scourcast.engine import assess, bridge_table, envelopes, pier_table, plan_table
from scourcast.engine.assumptions import load_assumptions
from scourcast.engine.decisions.knapsack import buy, choose
from scourcast.engine.decisions.measures import CONSTRUCTION, INVESTIGATIONS, MEASURES, rates
from scourcast.engine.decisions.plan import budget_curve, plan_arrays, risk_statement
from scourcast.sites import InputError

NAN = np.nan
pytestmark = pytest.mark.filterwarnings("ignore:(No 100- or 500|One flood frequency)")


def every_plan(results):
    """The cost and the benefit of every plan in which no bridge has a cheaper choice with as good a net benefit."""
    stated = load_assumptions()
    costs = results["action_cost"].to_pandas()[list(MEASURES)]
    choices = [[(None, 0.0), *row.dropna().items()] for _, row in costs.iterrows()]
    plans = np.zeros((1, 2))
    for bridge in set(results["bridge_id"].values):
        piers = np.flatnonzero(results["bridge_id"].values == bridge)
        risk, options = results["lifetime_risk"].values[piers], []
        for chosen in product(*(choices[pier] for pier in piers)):
            left = risk * [1 - rates(stated, name)["effectiveness"] if name else 1 for name, _ in chosen]
            builds = any(name in CONSTRUCTION for name, _ in chosen)
            cost = sum(cost for _, cost in chosen) + builds * stated["plan"]["mobilisation"]
            options.append((cost, risk.max() - left.max()))
        paying = [(c, v) for c, v in options if not any(d < c and w - d >= v - c for d, w in options)]
        plans = (plans[:, None] + np.array(paying)).reshape(-1, 2)
    return plans.T


@pytest.mark.parametrize("seed", range(4))
def test_the_plan_saves_the_most_that_the_budget_allows(rows, floods, seed):
    rng = np.random.default_rng(seed)
    piers = [
        {
            "bridge_id": bridge,
            "pier_id": str(at),
            "foundation_depth_m": rng.uniform(2, 5),
            "discharge_cms": 400,
        }
        | {"channel_stability": "stable", "abutments": "on rock"}
        | {"width_m": rng.uniform(1, 2), "failure_cost": rng.uniform(1e6, 9e6)}
        for at, bridge in enumerate("AAABBCD")
    ]
    results = assess(rows(*piers), quantiles=floods, assumptions={"plan": {"investigation_share": 0}})
    cost, saved = every_plan(results)
    assert len(cost) > 20
    matched = 0
    for budget in [0, *rng.uniform(0, 6e5, 12), 1e7]:
        plan, best = plan_arrays(results, budget), saved[cost <= budget].max()
        assert plan["plan_cost"].sum() <= budget
        assert plan["plan_benefit"].sum() >= best * (1 - 1e-9)  # what is left goes to critical foundations
        matched += plan["plan_benefit"].sum() == approx(best)
    assert matched > 3
    curve = budget_curve(results)
    assert np.interp(plan["plan_cost"].sum(), *curve.values.T) >= plan["plan_risk_removed"].sum() * (1 - 1e-9)


def test_only_a_critical_foundation_gets_what_costs_more_than_it_saves(rows, floods):
    rng = np.random.default_rng(1)
    piers = [
        {"bridge_id": str(at // 2), "pier_id": str(at), "foundation_depth_m": rng.uniform(3, 6.5)}
        | {"discharge_cms": 400, "failure_cost": [2e4, 1e6, 5e7][at // 2 % 3]}
        for at in range(120)
    ]
    for budget in (3e5, 3e6, 1e9):
        plan = plan_table(assess(rows(*piers), quantiles=floods, budget=budget))
        works = plan[plan["measure"].isin(MEASURES)]
        assert (works["benefit"] >= works["cost"])[works["status"] != "critical"].all()
    assert (works["status"] != "critical").any() and (works["benefit_cost_ratio"] < 0.1).any()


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


@pytest.mark.parametrize("budget", [0, 500, 60_000, 1e9])
def test_in_a_crowd_less_than_one_package_is_forgone(budget):
    rng = np.random.default_rng(2)
    packages = (
        np.sort(rng.integers(0, 700, 1500)),
        rng.integers(1, 9, 1500) * 100.0,
        rng.integers(1, 50, 1500) * 1.0,
    )
    bridge, cost, value = packages
    bought = buy(*packages, budget)
    assert cost[bought].sum() <= budget and len(set(bridge[bought])) == len(bought)
    assert value[bought].sum() > value[choose(*packages, budget)].sum() - value.max()


def test_more_money_saves_no_less_and_enough_builds_for_every_critical_pier(river, floods):
    results = assess(river, quantiles=floods)
    budgets = [14_999, 1e5, 1.2e5, 1e6, 5e6, 1e9]
    plans = [pd.DataFrame(plan_arrays(results, budget)) for budget in budgets]
    assert all(plan["plan_cost"].sum() <= budget for plan, budget in zip(plans, budgets, strict=True))
    assert (np.diff([plan["plan_benefit"].sum() for plan in plans]) >= 0).all()
    built = plans[-1]["plan_pier"][plans[-1]["plan_measure"].isin(CONSTRUCTION)]
    assert set(np.flatnonzero(np.isin(results["measure"], CONSTRUCTION))) <= set(built)
    asked = plans[3]["plan_cost"][plans[3]["plan_measure"].isin(INVESTIGATIONS)].sum()
    assert asked == approx(0.2e6, abs=30_000)


def test_a_tie_does_not_fall_by_the_order_of_the_rows(rows):
    inventory = rows(
        *({"bridge_id": name, "foundation_depth_m": 2.5, "abutments": "on rock"} for name in "ABCDEF")
    )
    first, second = (
        plan_table(assess(table, budget=2e5)).iloc[:, :5] for table in (inventory, inventory[::-1])
    )
    assert 0 < len(first) < 6
    pd.testing.assert_frame_equal(first, second)


def test_a_bridge_fails_once_and_mobilises_once(rows, floods):
    weak = {"foundation_depth_m": 2.5, "discharge_cms": 400, "failure_cost": 2e6, "abutments": "on rock"}
    one, three = (
        assess(rows(*(weak | {"pier_id": name} for name in names)), quantiles=floods, budget=4e5)
        for names in ("1", "123")
    )
    loss = one["annual_probability"].item() * 2e6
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
    inventory = rows(
        *({"bridge_id": str(width), "width_m": width, "abutments": "on rock"} for width in (1, 3, 2))
    )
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
        1.0: "cut-off",
        2.5: "riprap",
        total - 0.05: "flow training",
        total + 0.05: "quick-trigger monitoring",
        30: "",
    }
    assert {depth: pier(check | {"foundation_depth_m": depth})["measure"] for depth in advised} == advised
    assert pier({"degradation_m": NAN})["measure"] == "channel survey"
    assert pier({"contraction_scour_m": NAN})["measure"] == "hydraulic study"
    assert pier({"attack_angle": NAN})["measure"] == "site visit"
    assert pier({"foundation_depth_m": 2, "velocity_mps": 6})["measure"] in ("cut-off", "underpinning")


@pytest.mark.parametrize(
    ("driver", "suited"),
    [
        ("peak flow", ["flow training", "riprap", "underpinning", "quick-trigger monitoring"]),
        ("duration", ["riprap", "cut-off", "underpinning", "long-term monitoring"]),
        ("both", [name for name in MEASURES if name != "guide bank"]),
    ],
)
def test_then_they_follow_the_driver(rows, pier, monkeypatch, driver, suited):
    total = pier()[["total_scour_m", "total_scour_hec18_m"]].max()
    monkeypatch.setattr(envelopes, "_DRIVERS", np.full(4, driver, object))
    costs = assess(rows({"foundation_depth_m": total - 0.05, "abutments": "on rock"}))["action_cost"]
    assert costs.dropna("action")["action"].values.tolist() == suited


def test_riprap_is_sized_by_hec23(rows):
    found = pier_table(assess(rows({"foundation_depth_m": 2.5, "velocity_mps": 3}))).iloc[0]
    # 0.692 (1.5 x 3)^2 / (2 x 9.81 x 1.65) = 0.433 m, so the 18 in class; three stones thick, and half again.
    assert found[["riprap_d50_m", "riprap_extent_m", "riprap_thickness_m"]].tolist() == [0.457, 3, 2.057]
    assert found["measure_cost"] == approx(10_000 + 180 * (7.5 * 15 - 1.5 * 9) * 2.057, abs=100)


def suited(results):
    return set(results["action_cost"].isel(pier=0).dropna("action")["action"].values) - {
        "abutment assessment"
    }


def test_nothing_is_advised_that_cannot_be_built(rows):
    thick = {"foundation_depth_m": 2, "velocity_mps": 3}  # the layer of 2.057 m would undermine it
    results = assess(rows(thick))
    assert results["measure"].item() == "cut-off" and "riprap" not in suited(results)
    assert np.isnan(results["riprap_thickness"].item())
    assert assess(rows(thick | {"d50_mm": 100}))["measure"].item() == "underpinning"


def test_nothing_is_built_without_a_design_flood(rows):
    results = assess(rows({"foundation_depth_m": 2, "return_period": NAN}), budget=1e6)
    assert results["status"].item() == "critical" and results["measure"].item() == "hydraulic study"
    assert not plan_table(results)["measure"].isin(CONSTRUCTION).any()


def test_what_is_in_place_is_not_bought_again(rows):
    def offered(countermeasure):
        return suited(assess(rows({"foundation_depth_m": 2.5, "countermeasure": countermeasure})))

    assert "riprap" in offered("none") & offered("riprap") - offered("designed riprap")
    assert (
        offered("monitoring")
        == {name for name in offered("none") if "monitoring" not in name}
        != offered("none")
    )


@pytest.mark.parametrize(
    ("code", "depth", "bought"),
    [
        ("3", 30, {"re-evaluation"}),
        ("2", 30, {"re-evaluation", "monitoring"}),
        ("8", 2.5, {"re-evaluation", "monitoring"}),
    ],
)
def test_where_the_nbi_and_the_margin_disagree_an_evaluation_is_bought(rows, nbi, code, depth, bought):
    results = assess(rows({"foundation_depth_m": depth}), nbi=nbi(code), budget=1e7)
    assert {name.split()[-1] for name in plan_table(results)["measure"]} == bought | {"assessment"}
    assert results["measure"].item() == "re-evaluation"


def test_a_measured_hole_needs_no_second_opinion(rows, nbi):
    assert (
        assess(rows({"foundation_depth_m": 2, "scour_m": 2.5}), nbi=nbi("8"))["measure"].item()
        == "underpinning"
    )


def test_a_bridge_buys_the_assessment_of_its_abutments_once(rows):
    plan = plan_table(assess(rows({"pier_id": "1"}, {"pier_id": "2"}), budget=1e5))
    assert plan[["pier_id", "measure", "cost"]].values.tolist() == [
        ["abutments", "abutment assessment", 8000]
    ]
    assert plan_table(assess(rows({"abutments": "on rock"}), budget=1e5)).empty


def test_an_abutment_gets_hec23_riprap_or_a_guide_bank(rows, abutment):
    short, long = (
        assess(rows(abutment | {"foundation_depth_m": 3, "embankment_length_m": length}))
        for length in (80, 300)
    )
    # 0.89 x 2^2 / (9.81 x 1.65) = 0.220 m, so the 9 in class; two stones thick and half again; twice the depth out.
    assert [short[f"riprap_{name}"].item() for name in ("d50", "thickness", "extent")] == approx(
        [0.2286, 0.6858, 4]
    )
    assert short["measure"].item() == "riprap" and suited(long) - suited(short) == {"guide bank"}


def test_an_abutment_with_too_little_to_compute_has_no_margin_and_no_works(rows, abutment, floods):
    empty = abutment | {"embankment_length_m": NAN, "discharge_cms": 400}
    found = pier_table(assess(rows(empty), quantiles=floods)).iloc[0]
    assert found[["status", "measure", "trigger_by"]].tolist() == ["incomplete", "hydraulic study", ""]
    assert (
        found[["governing_margin_m", "total_scour_hec18_m", "annual_probability", "critical_return_period"]]
        .isna()
        .all()
    )


@pytest.mark.parametrize("budget", [-1, NAN, np.inf])
def test_an_impossible_budget_is_refused(rows, budget):
    with pytest.raises(InputError, match="budget"):
        assess(rows(), budget=budget)
