import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from scourcast.engine import assess, open_results, plan_table
from scourcast.engine.assumptions import load_assumptions
from scourcast.engine.decisions.status import STATUSES
from scourcast.engine.hyrisk import consequences
from scourcast.sites import InputError

SHARED = Path(__file__).parents[4] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the outside data files are absent")

NBI = """\
STATE_CODE_001,STRUCTURE_NUMBER_008,LAT_016,LONG_017,DETOUR_KILOS_019,ADT_029,STRUCTURE_LEN_MT_049,DECK_WIDTH_MT_052,SCOUR_CRITICAL_113
50,'   0012',44300000,072150000,12,3000,80,10,3
50,'   0013',44360000,072060000,199,400,40,8,8
"""


@pytest.fixture
def planned(scourcast, examples):
    def run(*options, inventory=examples / "bridges.csv"):
        return scourcast(
            "assess", inventory, "--quantiles", examples / "quantiles.csv", "--no-report", *options
        )

    return run


def test_the_example_has_every_status_and_its_plan_is_written_and_stored(planned):
    figures = json.loads(planned("--budget", "$0.5M", "-o", "out", "--json").out)
    assert all(figures["statuses"][status] for status in STATUSES)
    plan = pd.read_csv("out/plan.csv", dtype={"pier_id": str})
    assert list(plan)[:5] == ["bridge_id", "pier_id", "measure", "cost", "risk_removed"]
    assert 0 < plan["cost"].sum() == figures["plan"]["cost"] <= 500_000
    pd.testing.assert_frame_equal(plan_table(open_results("out")), plan, check_dtype=False)
    assert {"total_scour_ft", "margin_ft", "trigger_discharge_cfs"} <= set(pd.read_csv("out/piers.csv"))


def test_no_money_gives_an_empty_plan_and_says_who_is_left(planned):
    outcome = planned("--budget", "0", "-o", "out")
    assert "Left with no countermeasure" in outcome.out and "Abutments are not assessed" in outcome.out
    assert pd.read_csv("out/plan.csv").empty and plan_table(open_results("out")).empty


@pytest.mark.parametrize("budget", ["1,5", "ten", "-5", "1e99"])
def test_a_budget_that_is_no_amount_is_wrong_usage(planned, budget):
    assert planned(f"--budget={budget}").code == 2


def test_a_streamed_run_decides_the_same(planned, examples):
    pd.read_csv(examples / "bridges.csv").to_parquet("bridges.parquet")
    for format in ("netcdf", "zarr"):
        assert (
            planned("--budget", "400k", "--format", format, "-o", format, inventory="bridges.parquet").code
            == 0
        )
    for name in ("piers.csv", "bridges.csv", "plan.csv"):
        assert Path("zarr", name).read_bytes() == Path("netcdf", name).read_bytes()


def test_printed_assumptions_can_be_edited_and_are_recorded(scourcast, planned):
    text = scourcast("assumptions").out
    Path("ours.toml").write_text(
        text.replace("mobilisation = 40_000", "mobilisation = 1234"), encoding="utf-8"
    )
    planned("--budget", "1M", "--assumptions", "ours.toml", "-o", "out")
    assert 1234 in pd.read_csv("out/plan.csv")["mobilisation"].tolist()
    assert json.loads(open_results("out").attrs["assumptions"]) == load_assumptions(
        {"plan": {"mobilisation": 1234}}
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format_version = 2", "format_version 2"),
        ("[plan]\nmobilization = 1", "plan.mobilization is unknown. Use: mobilisation"),
        ("[measures.riprap]\neffectiveness = 85", "from 0 to 1"),
        ("[measures.riprap]\ncost = '5k'", "must be a number"),
        ("[measures.riprap]\ncost = nan", "must be a number"),
        ("[riprap]\nclass_d50_in = 6", "must be a list"),
        ("[risk]\nindex_foundation_m = 0", "above 0"),
        ("plan = 3", "section"),
        ("[plan", "line 1|end of document"),
    ],
)
def test_bad_assumptions_are_refused_by_name(tmp_path, text, message):
    (tmp_path / "ours.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"ours.toml: .*({message})"):
        load_assumptions(tmp_path / "ours.toml")


def test_the_nbi_adds_consequences_positions_and_its_own_verdict(rows, tmp_path):
    (nbi := tmp_path / "nbi.txt").write_text(NBI, encoding="utf-8")
    inventory = rows(
        {"bridge_id": "12"}, {"bridge_id": "12", "pier_id": "2"}, {"bridge_id": "0013"}, {"bridge_id": "X"}
    )
    with pytest.warns(UserWarning, match="Not in the NBI file.*: X."):
        results = assess(inventory, nbi=nbi)
    assert results["status"].values.tolist() == ["critical", "critical", "adequate", "incomplete"]
    assert results["disagreement"].values[0] == "NBI item 113 is critical and the calculation is clear"
    assert results["latitude"].values == approx([44.5, 44.5, 44.6, np.nan], nan_ok=True)
    rated = consequences(nbi, load_assumptions())["expected_annual_loss"]
    assert results["expected_annual_loss"].values == approx(
        [rated[0] / 2] * 2 + [rated[1], np.nan], nan_ok=True
    )
    assert results["nbi_detour_flag"].values[2].startswith("199 km")
    assert results["risk"].values[3] > 0


@needs_shared
def test_a_gauges_peaks_give_the_design_floods_of_an_alaskan_bridge(scourcast, rows):
    rows({"bridge_id": "539", "discharge_cfs": 5120, "foundation_depth_m": 4}).to_csv("in.csv", index=False)
    peaks = f"539={SHARED / 'peaks' / '01134500_peaks.rdb'}"
    assert (
        scourcast(
            "assess",
            "in.csv",
            "--peaks",
            peaks,
            "--nbi",
            SHARED / "nbi" / "AK19.txt",
            "-o",
            "out",
            "--no-report",
        ).code
        == 0
    )
    results = open_results("out")
    assert results["depth"].values[0, -2:] == approx([4, 4 * (6568 / 5120) ** 0.6], rel=0.003)
    assert results["expected_annual_loss"].item() == approx(
        (results["annual_probability"] * results["failure_cost"]).item()
    )


def test_a_plain_inventory_does_not_import_the_solver():
    script = "import sys, scourcast.engine as e, scourcast.sites as s; e.assess(s.knik_river()); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "scourcast.engine.block" in loaded and not {"scipy.optimize", "flowfreq"} & set(loaded)


def test_a_trained_contraction_model_stands_beside_laursen_and_changes_no_margin(rows):
    opening = {
        "channel_width_m": 50,
        "opening_width_m": 30,
        "channel_discharge_cms": 200,
        "discharge_cms": 200,
    }
    inventory = rows(opening, {"pier_id": "2"})
    results = assess(inventory, contraction_model=Path(__file__).parents[1] / "workbench" / "stored_v1")
    assert (results["model_contraction_scour"].values >= 0).tolist() == [True, False]
    assert results["margin"].equals(assess(inventory)["margin"])
