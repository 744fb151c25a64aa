import json
from pathlib import Path

import pandas as pd
import pytest

from scourcast.engine.models.pier import training

VERSION_1 = Path(__file__).with_name("stored_v1")
QUICK = ("--families", "svr,decision_tree", "--trials", 2, "--workers", 1)
BRIDGE = ("--depth", "2m", "--froude", 0.3, "--blockage", 0.4)


def test_train_then_predict_in_feet(scourcast, generated):
    table = generated["afflux"](45)
    table.assign(site=[f"<b>${at % 9}$" for at in range(45)]).to_csv("bridges.csv", index=False)
    trained = scourcast("train", "afflux", "bridges.csv", "--json", *QUICK)
    figures = json.loads(trained.out)
    assert (trained.code, figures["best"], figures["held_out"]) == (0, "svr", "sites")
    assert figures["files"] == ["best.json", "best.skops", "comparison.html"]
    page = Path("scourcast-model/comparison.html").read_text(encoding="utf-8")
    assert page.count("<img") == 10 and "biery_delleur" in page and "Kept: svr" in page

    feet = table.assign(**{"D3 (ft)": table["D3 (m)"] / 0.3048}).drop(columns=["D3 (m)", "dh (m)"])
    feet.loc[1, "J3"] = 1.4
    feet.to_csv("feet.csv", index=False)
    outcome = scourcast("predict", "--model", "scourcast-model", "feet.csv", "-o", "out")
    assert outcome.code == 3 and "row 3, column J3" in outcome.err
    rows = pd.read_csv("out/predictions.csv")
    assert rows["in_domain"].all() and pd.read_csv("out/rejected.csv")["source_row"].tolist() == [3]
    assert (rows["predicted_ft"] * 0.3048 / table["dh (m)"].drop(1).to_numpy()).median() == pytest.approx(
        1, abs=0.1
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[:12], "at least 30 usable rows, and it has 12"),
        (lambda table: table.drop(columns="dh (m)"), "no afflux column"),
        (lambda table: table.drop(columns="J1"), "no upstream_blockage column"),
        (lambda table: table.drop(columns="D3 (m)"), "depth"),
        (lambda table: table.assign(bridge_type="beam"), "Left out 90: the task is for arch bridges"),
        (lambda table: table.assign(**{"dh (m)": 1.0}), "nothing to learn"),
        (lambda table: pd.concat([table[:2]] * 20), "repeat the same inputs"),
        (lambda table: pd.concat([table] * 60), "at most 5,000 rows"),
    ],
)
def test_a_table_that_cannot_train_gets_a_reason_and_writes_nothing(scourcast, generated, change, message):
    change(generated["afflux"]()).to_csv("bridges.csv", index=False)
    outcome = scourcast("train", "afflux", "bridges.csv")
    assert outcome.code == 1 and message in outcome.err and not Path("scourcast-model").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("train", "seawall"), "give a table"),
        (("train", "afflux", "--only", "ensemble"), "pier task"),
        (("train", "pier", "--families", "magic"), "Unknown family 'magic'"),
        (("train", "pier", "--tuner", "magic"), "Unknown tuner"),
        (("predict", "afflux", "--depth", 2, "--froude", 0.3, "--blockage", 0.4), "unit"),
        (("predict", "afflux", "--depth", "2m", "--froude", 0.3, "--blockage", 40), "blockage"),
    ],
)
def test_wrong_usage(scourcast, words, message):
    outcome = scourcast(*words)
    assert outcome.code == 2 and message in outcome.err


def test_train_pier_writes_both_halves_and_only_replaces_one(scourcast, monkeypatch):
    def ensembles(table, folder, progress):
        (folder / "field").mkdir()
        return {"rows": len(table.records)}

    monkeypatch.setattr(training, "train_pier_models", ensembles)
    Path("ours.csv").write_text(
        "width_ft,nose,velocity_fps,depth_ft,scour_ft\n4,square,6,10,5\n", encoding="utf-8"
    )
    both = scourcast(
        "train", "pier", "ours.csv", "--families", "decision_tree", "--trials", 1, "--workers", 1
    )
    assert both.code == 0 and "351 rows" in both.out and "sheppard_melville" in both.out
    half = json.loads(scourcast("train", "pier", "ours.csv", "--only", "ensemble", "--json").out)
    assert half["ensemble"] == {"rows": 1} and "best" not in half
    assert {"field", "best.skops"} < {path.name for path in Path("scourcast-model").iterdir()}


@pytest.mark.filterwarnings("ignore:.*fitted again")
def test_predict_prints_an_interval_and_refuses_one_it_cannot_support(scourcast, generated):
    generated["contraction"](5, seed=2).to_csv("new.csv", index=False)
    words = ("predict", "--model", VERSION_1, "new.csv")
    assert "upper_m" in scourcast(*words).out
    half, most = (
        json.loads(scourcast(*words, "--json", "--confidence", p).out)["predictions"] for p in (0.5, 0.95)
    )
    assert len(half) == 5 and all(
        a["predicted_m"] < a["upper_m"] < b["upper_m"] for a, b in zip(half, most, strict=True)
    )
    assert "0.983 at most" in scourcast(*words, "--confidence", 0.99).err
    assert "has no best.json" in scourcast("predict", "--model", ".", "new.csv").err


def test_afflux_from_the_formulas(scourcast):
    def formulas(*words):
        return json.loads(scourcast("predict", "afflux", "--json", *words).out)["formulas"]

    arch = formulas(*BRIDGE, "--upstream-blockage", 0.45)
    assert arch["biery_delleur"]["afflux"] == pytest.approx(2 * 0.47 * 0.5**2.26)
    assert [each["in_domain"] for each in arch.values()] == [True] * 5 + [False]
    piers = formulas(*BRIDGE, "--bridge-type", "piers", "--pier-shape", "square")
    assert (
        piers["yarnell"]["in_domain"]
        and not piers["biery_delleur"]["in_domain"]
        and piers["ga"]["afflux"] is None
    )
    assert piers["yarnell"]["afflux"] > arch["yarnell"]["afflux"]
    feet = formulas("--depth", "6.56168ft", "--velocity", "4.35970ft/s", "--blockage", 0.4)
    assert feet["biery_delleur"]["afflux"] * 0.3048 == pytest.approx(
        arch["biery_delleur"]["afflux"], rel=1e-4
    )
    choked = scourcast(
        "predict", "afflux", "--depth", "2m", "--froude", 0.8, "--blockage", 0.3, "--bridge-type", "piers"
    )
    assert "choked" in choked.out
