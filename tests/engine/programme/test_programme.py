"""`critical_chance` and the budgeted programme, on the made-up state of examples/state.csv."""

import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.app.programme import screen_to_folder
from scourcast.engine.programme import digest
from scourcast.engine.programme.chance import auc
from scourcast.engine.programme.plan import WORKS, buy
from scourcast.engine.screening import screen
from scourcast.sites.errors import UsageError

EXAMPLES = Path(__file__).parents[3] / "examples"
STATE = pd.read_csv(EXAMPLES / "state.csv", quotechar="'", dtype=str)
CODE, NUMBER = "SCOUR_CRITICAL_113", "STRUCTURE_NUMBER_008"
CRITICAL = STATE[CODE].isin(list("0123"))
FEW = STATE.head(120)  # too few to learn from, so quick


@pytest.fixture(scope="module")
def state():
    return screen(STATE, budget=3e6)


def like_the_first(*changes):
    first = STATE.iloc[0].to_dict() | {"DETOUR_KILOS_019": "10", "OPEN_CLOSED_POSTED_041": "A"}
    return pd.DataFrame([first | {NUMBER: str(at)} | change for at, change in enumerate(changes)])


def test_hidden_codes_are_foreseen_and_the_order_of_rows_does_not_matter(state):
    hidden = STATE["COUNTY_CODE_003"].isin(["1", "9", "17"]) & ~STATE[CODE].isin(["6", "U"])
    result = screen(STATE.assign(**{CODE: STATE[CODE].mask(hidden, "6")}))
    chance = result.bridges.set_index("structure_number")["critical_chance"][STATE[NUMBER][hidden]]
    assert (result.score.method, result.score.held_out_by) == ("model", "county")
    assert auc(CRITICAL[hidden].to_numpy(), chance.to_numpy()) > 0.75
    assert chance.mean() == pytest.approx(CRITICAL[hidden].mean(), abs=0.07)
    backwards = screen(STATE[::-1]).bridges
    pd.testing.assert_series_equal(backwards["critical_chance"], state.bridges["critical_chance"])


def test_the_chance_has_reasons_and_changes_no_loss(state):
    bridges = state.bridges.set_index("structure_number")
    unevaluated = bridges["scour_code"].isin(["6", "U"])
    assert bridges["critical_chance"].notna().equals(unevaluated)
    assert bridges["chance_reasons"].notna().equals(unevaluated | bridges["looks_critical"])
    likeliest = bridges.loc[bridges["critical_chance"].idxmax()]
    assert f"built in {likeliest['year_built']:.0f}" in likeliest["chance_reasons"]
    assert (
        set(bridges["scour_code"][bridges["looks_critical"]]) <= set("4589")
        and bridges["looks_critical"].any()
    )
    by_rule = screen(FEW).bridges.set_index("structure_number")["expected_annual_loss"]
    assert by_rule.equals(bridges["expected_annual_loss"][by_rule.index])


def test_the_rule_serves_where_there_is_nothing_to_learn_or_too_little():
    shuffled = STATE.assign(**{CODE: np.random.default_rng(0).permutation(STATE[CODE])})
    for table, why in ((shuffled, "no better"), (FEW, "needs 200"), (FEW.assign(**{CODE: "U"}), "needs 200")):
        result = screen(table)
        assert result.score.method == "rule" and why in result.score.why_rule
        rated = result.bridges.dropna(subset="critical_chance").sort_values("chance_reasons")
        assert (
            rated["critical_chance"].is_monotonic_decreasing
            and rated["critical_chance"].between(0.001, 0.9).all()
        )
        assert not result.bridges["looks_critical"].any()


def test_each_code_gets_its_action_and_a_closed_bridge_none():
    codes = [{CODE: code} for code in "31U6T4780"] + [{CODE: "2", "OPEN_CLOSED_POSTED_041": "K"}]
    result = screen(like_the_first(*codes), budget=1e9)
    watch = "plan of action and monitoring"
    assert result.plan.groupby("scour_code")["action"].agg(set).to_dict() == {
        **dict.fromkeys("13", frozenset({"countermeasure", watch})),
        **dict.fromkeys("6T", frozenset({"evaluation", watch})),
        "U": {"foundation test and evaluation", watch},
        "4": {"countermeasure"},
    }
    assert digest.closed_bridges(result)["why"].tolist() == ["failed, but not recorded as closed", "closed"]
    mended = result.plan[result.plan["scour_code"] == "3"]
    loss = result.bridges["expected_annual_loss"][mended.index[0]]
    assert mended["risk_removed"].sum() == pytest.approx(loss * (1 - 0.15 * 0.75), abs=0.02)
    assert (result.plan["risk_removed"] > 0).equals(result.plan["action"].isin(WORKS))


@pytest.mark.parametrize("budget", [0, 19_999, 45_000, 400_000, 900_000])
def test_no_other_choice_within_the_budget_removes_more(budget):
    changes = [
        {CODE: code, "ADT_029": traffic}
        for code, traffic in zip("3334", ("300", "9000", "800", "20000"), strict=True)
    ]
    result = screen(like_the_first(*changes), budget=budget)
    options = []
    for _, rows in result.offered.groupby("bridge"):
        both = rows["loss"].iloc[0] * (1 - (1 - rows["value"] / rows["loss"]).prod())
        options.append([(0, 0), *rows[["cost", "value"]].to_numpy(), (rows["cost"].sum(), both)])
    totals = np.array([np.sum(choice, axis=0) for choice in itertools.product(*options)])
    assert result.plan["cost"].sum() <= budget
    assert result.plan["risk_removed"].sum() == pytest.approx(
        totals[totals[:, 0] <= budget, 1].max(), abs=0.1
    )


def test_scour_that_has_been_seen_is_watched_first_however_light_the_traffic(scourcast):
    table = like_the_first(
        {CODE: "3", "ADT_029": "50000"}, {CODE: "2", "ADT_029": "5"}, {CODE: "1", "ADT_029": "5"}
    )
    assert screen(table, budget=40_000).plan["scour_code"].tolist() == ["1", "2"]
    table.to_csv("nbi.csv", index=False)
    said = scourcast("screen", "nbi.csv", "--budget", "20k", "--no-report").out
    assert "does not reach 1 open bridge" in said and "not recorded as closed: 1 bridge" in said


def test_investigations_get_their_share(state):
    for budget in (5e5, 3e6):
        bought = buy(state.offered, budget, state.assumptions)
        assert 0.1 * budget < bought["cost"][~bought["action"].isin(WORKS)].sum() < 0.3 * budget
        assert 0.9 * budget < bought["cost"].sum() <= budget
    with pytest.raises(UsageError, match="budget"):
        screen(FEW, budget=float("nan"))


def test_a_stand_in_never_decides_unseen(scourcast):
    like_the_first(
        {CODE: "3", "ADT_029": "900", "DETOUR_KILOS_019": "199"},
        {CODE: "3", "ADT_029": "2000"},
    ).to_csv("nbi.csv", index=False)
    said = scourcast("screen", "nbi.csv", "--budget", "20k", "--top", "1", "--no-report").out
    bridges, plan = pd.read_csv("screening/bridges.csv"), pd.read_csv("screening/plan.csv")
    assert bridges["rank_without_stand_ins"][:2].tolist() == [2, 1]
    assert bridges["assumed_share"][0] == round(bridges["detour_cost"][0] / bridges["failure_cost"][0], 3)
    assert plan["needs_stand_in"].tolist() == [True]
    for words in (
        "for the detour",
        "1 would not be among them",
        "$20,000 of the programme",
    ):
        assert words in said


def test_prices_have_a_year_unless_changed_without_one():
    changes = [{}, {"cost_per_death": 1}, {"cost_per_death": 1, "price_year": 2030}]
    years = [
        digest.summary(screen(FEW, assumptions={"hyrisk": change}), 5)["price_year"] for change in changes
    ]
    assert years == [2024, None, 2030]


def test_the_files_agree_and_keep_text_as_text(tmp_path):
    FEW.assign(FEATURES_DESC_006A="=<img src=x>").to_csv(tmp_path / "nbi.csv", index=False)
    figures = screen_to_folder(tmp_path / "nbi.csv", tmp_path / "out", budget=1e6)
    files = {name: tmp_path / "out" / name for name in figures["files"]}
    assert sorted(files.values()) == sorted((tmp_path / "out").glob("[a-z]*"))
    cost, page = figures["plan"]["cost"], files["screening.html"].read_text(encoding="utf-8")
    sheet = pd.read_excel(files["screening.xlsx"], "Plan", engine="openpyxl")
    assert pd.read_csv(files["plan.csv"])["cost"].sum() == sheet["cost"].sum() == cost
    assert f"${cost:,} of the $1,000,000 budget" in page and "data-map" in page
    assert "<img src=x>" not in page and sheet["crosses"][0] == "=<img src=x>"
    assert len(json.loads(files["bridges.geojson"].read_bytes())["features"]) == len(FEW)


def test_screen_and_assess_share_a_folder(scourcast):
    FEW.to_csv("nbi.csv", index=False)
    scourcast("assess", EXAMPLES / "bridges.csv", "--budget", "1M", "-o", "out", "--no-report")
    theirs = Path("out/plan.csv").read_bytes()
    for _ in range(2):
        done = scourcast("screen", "nbi.csv", "--budget", "1M", "-o", "out", "--no-report")
    assert "screen-plan.csv" in done.out and Path("out/plan.csv").read_bytes() == theirs
    assert "critical_chance" in pd.read_csv("out/screen-bridges.csv") and not list(Path("out").glob("*.bak*"))
