import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from scourcast.engine import assess, compare

ROOT = Path(__file__).parents[2]
RUN = ("assess", ROOT / "examples/bridges.csv", "--quantiles", ROOT / "examples/quantiles.csv", "--no-report")


def piers(names, depths, unit="m"):
    flow = {"width_m": 1.5, "velocity_mps": 2.0, "depth_m": 4.0, "return_period": 100}
    return assess(pd.DataFrame({"bridge_id": names, **flow, f"foundation_depth_{unit}": depths}))


def test_a_flow_factor_shows_in_status_return_period_loss_and_plan(scourcast, tmp_path):
    scourcast(*RUN, "--budget", "600k", "-o", tmp_path / "now")
    scourcast(*RUN, "--budget", "600k", "--flow-factor", "1.5", "-o", tmp_path / "<b>wet")
    done = scourcast("compare", tmp_path / "now", tmp_path / "<b>wet", "-o", tmp_path / "changes")
    assert done.code == 0 and "watch -> critical" in done.out
    table = pd.read_csv(tmp_path / "changes/changes.csv")
    assert table["change"][0] == "worse" and set(table["change"]) == {"worse", "same status"}
    assert table["critical_return_period_after"][0] <= 500 < table["critical_return_period_before"][0]
    assert table["expected_annual_loss_after"].sum() > table["expected_annual_loss_before"].sum()
    assert table["plan_cost_after"].sum() == pd.read_csv(tmp_path / "<b>wet/plan.csv")["cost"].sum()
    page = (tmp_path / "changes/changes.html").read_text(encoding="utf-8")
    assert "watch → critical" in page and "<b>wet" not in page


def test_version_1_results_are_compared_with_a_note(scourcast, tmp_path):
    shutil.unpack_archive(ROOT / "tests/engine/results/version-1.zip", tmp_path / "old")
    scourcast(*RUN, "-o", tmp_path / "new")
    found = json.loads(scourcast("compare", tmp_path / "old", tmp_path / "new", "--json").out)
    assert found["counts"]["added"] == 1 and "version 1" in found["notes"][0]
    assert found["totals"]["cost of the plan ($)"] == [
        pd.read_csv(tmp_path / "old/plan.csv")["cost"].sum(),
        None,
    ]


def test_bridges_match_by_name_whatever_the_case_order_or_units():
    found = compare(piers(["A", "B", "C"], [30, 1, 30]), piers(["d", "b", "a"], [3, 100, 3], "ft"), "si")
    changes = found.bridges.set_index("bridge_id")
    assert changes["change"].to_dict() == {"a": "worse", "b": "better", "d": "added", "C": "removed"}
    assert changes.loc["b", "least_margin_m_after"] - changes.loc[
        "b", "least_margin_m_before"
    ] == pytest.approx(29.48)


def test_nameless_piers_match_by_row_and_a_run_equals_itself():
    before, after = piers([None, None], [30, 1]), piers([None, None], [1, 1])
    assert compare(before, after).bridges[["bridge_id", "change"]].values[:, 1].tolist() == [
        "worse",
        "same status",
    ]
    assert compare(before, before).foundations.empty


def test_a_run_with_no_foundations_can_be_compared(scourcast, tmp_path):
    scourcast("assess", "--no-report", "-o", tmp_path / "knik")
    assert scourcast("compare", tmp_path / "knik", tmp_path / "knik").code == 0
    missing = scourcast("compare", tmp_path / "knik", tmp_path / "nothing", "-o", tmp_path / "out")
    assert missing.code == 1 and "nothing" in missing.err and not (tmp_path / "out").exists()
