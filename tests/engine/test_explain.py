import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shap

from scourcast.engine import assess, load_model
from scourcast.engine.explanations.model import explain_model
from scourcast.engine.explanations.pier import explain_pier, game, typical_pier
from scourcast.sites import knik_river, read_inventory
from scourcast.sites.gaps import prepare

PIER = ["--width", "5ft", "--velocity", "6ft/s", "--depth", "10ft", "--d50", "1.8mm"]


@pytest.mark.parametrize("method", ["field", "published"])
def test_contributions_add_up_to_the_scour_and_are_those_of_shap(varied_piers, method):
    model, conditions = load_model(method), prepare(read_inventory(varied_piers.head(60)), method).conditions
    explanations = [explain_pier(model, conditions, row) for row in range(conditions.size)]
    shares = np.array([list(each.contributions.values()) for each in explanations])
    base = model.predict(typical_pier(model)).scour[0]
    assert explanations[0].base == pytest.approx(base)
    np.testing.assert_allclose(base + shares.sum(axis=1), model.predict(conditions).scour, atol=1e-6)
    for row, own in enumerate(shares[:5]):
        played, count = game(model, conditions.take([row])), len(own)
        explainer = shap.KernelExplainer(lambda flags, played=played: played(flags)[0], np.zeros((1, count)))
        theirs = explainer.shap_values(np.ones(count), nsamples=2**count, l1_reg=False, silent=True)
        np.testing.assert_allclose(own, theirs, atol=1e-8)


def test_only_the_inputs_that_differ_from_the_typical_pier_contribute():
    model = load_model()
    pier = typical_pier(model)
    wide = pier._replace(width=3 * pier.width, length=3 * pier.length, width_normal=3 * pier.width_normal)
    contributions = explain_pier(model, wide).contributions
    assert contributions.pop("width") > 0.2
    assert not any(contributions.values())


def test_width_leads_the_published_trees_and_their_values_add_up():
    model = load_model("published")
    assert explain_model(model).ranking()[0]["input"] == "width_normal"
    conditions = prepare(knik_river(), "published").conditions
    drivers = explain_model(model, conditions)
    boosted = model.predict(conditions).members[:, 0]
    np.testing.assert_allclose(np.sort(drivers.base + drivers.shap.sum(axis=1)), np.sort(boosted), atol=1e-5)


def test_a_typed_pier_is_explained_in_its_own_units(scourcast):
    pier = json.loads(scourcast("explain", *PIER, "--json").out)
    assert (
        pier["unit"] == "ft"
        and pier["scour"] == json.loads(scourcast("predict", *PIER, "--json").out)["scour"]
    )
    assert pier["base"] + sum(pier["contributions"].values()) == pytest.approx(pier["scour"])
    assert pier["contributions"]["duration"] == pier["contributions"]["critical_velocity"] == 0
    assert "6 ft/s" in scourcast("explain", *PIER, "-o", "why").out
    assert Path("why/waterfall.svg").stat().st_size


def test_a_pier_of_an_inventory_is_explained_at_its_envelope(scourcast):
    results = assess(knik_river())
    pier = json.loads(scourcast("explain", "--pier", 7, "--json").out)
    envelope = results["envelope"].values[results["pier_id"].values == "7"].item()
    assert pier["base"] + sum(pier["contributions"].values()) == pytest.approx(envelope / 0.3048)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--pier", "5"], "2 piers match"),
        (["--pier", "99"], "No piers match"),
        (["--pier", "7", "--scenario", "worst"], "WC-Flow"),
        (["--pier", "7", *PIER], "Either"),
        (["--scenario", "Q99"], "one pier"),
    ],
)
def test_an_unclear_choice_is_refused(scourcast, words, message):
    outcome = scourcast("explain", *words)
    assert outcome.code == 2 and message in outcome.err


def test_a_model_is_explained_over_an_inventory(scourcast):
    piers = {"width_m": [0.3, 1, 6, -1], "velocity_mps": [1.2, 1.3, 1.4, 1], "depth_m": 3, "d50_mm": 1}
    pd.DataFrame(piers).to_csv("own.csv", index=False)
    outcome = scourcast("explain", "own.csv", "-o", "why", "--json")
    assert json.loads(outcome.out)["ranking"][0]["input"] == "width" and "left out" in outcome.err
    assert len(list(Path("why").glob("*.png"))) == 4
    outcome = scourcast("explain", "own.csv", "--row", 5)
    assert outcome.code == 1 and "Row 5 cannot be assessed" in outcome.err


@pytest.mark.parametrize(
    "more",
    [
        {"debris": "substantial"},
        {"debris": "moderate", "nose": "round", "length": "30ft", "attack_angle": "20"},
        {"length": "6ft", "attack_angle": "85"},  # past the widest projection, where K2 is held
    ],
)
def test_a_typed_pier_has_the_hec18_scour_that_assess_gives_it(scourcast, more):
    words = [*PIER, *(f"--{name.replace('_', '-')}={text}" for name, text in more.items())]
    typed, why = (json.loads(scourcast(command, *words, "--json").out) for command in ("predict", "explain"))
    row = {"width": 5, "velocity": 6, "depth": 10, "d50": 1.8, "foundation_depth": 40, **more}
    results = assess(read_inventory(pd.DataFrame([row]), units="us"))
    stressed = max(cell["equations"]["hec18"] for cell in typed["scenarios"].values())
    assert typed["equations"]["hec18"] * 0.3048 == pytest.approx(results["local_scour_hec18"].item())
    assert stressed * 0.3048 == pytest.approx(results["envelope_hec18"].item())
    assert why["hec18"] == pytest.approx(typed["equations"]["hec18"])


def test_an_abutment_is_not_explained_as_a_pier(scourcast):
    bridges = Path(__file__).parents[2] / "examples" / "bridges.csv"
    row = 2 + int(np.argmax(pd.read_csv(bridges)["kind"] == "abutment"))
    outcome = scourcast("explain", bridges, "--row", row)
    assert outcome.code == 1 and "is an abutment" in outcome.err
