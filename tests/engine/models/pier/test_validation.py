import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.models.pier import load_model, protocol, training, validation
from scourcast.sites.bundled import FIELD_FILE

PIER = "--width 1m --velocity 1.5m/s --depth 3m --d50 2mm"


def test_a_users_table_is_scored_by_the_figures_that_predict_gives(scourcast):
    pier = json.loads(scourcast("predict", *PIER.split(), "--json").out)
    measured = [pier["scour"] - 0.2, pier["scour_upper"] + 0.1, None]
    table = {"width_m": 1, "velocity_mps": 1.5, "depth_m": 3, "d50_mm": 2, "scour_m": measured}
    pd.DataFrame(table).to_csv("own.csv", index=False)
    outcome = scourcast("validate", "own.csv", "--json", "-o", "out")
    assert outcome.code == 3 and "scour is missing (1, from row 4)" in outcome.err
    scores = json.loads(outcome.out)["sets"]["new records"]["scores"]["field"]
    margin = pier["scour_upper"] - pier["scour"]
    assert scores["mae"] == pytest.approx((0.2 + margin + 0.1) / 2, abs=1e-4)
    assert scores["bias"] == pytest.approx((0.2 - margin - 0.1) / 2, abs=1e-4)
    assert scores["overshoot"] == pytest.approx((margin + 0.2) / 2, abs=1e-4)
    assert scores["exceedance"] == 0.5
    assert len(list(Path("out").glob("*.png"))) == 3
    assert pd.read_csv("out/predictions.csv")["source_row"].tolist() == [2, 3]


def test_training_records_are_called_out_even_in_other_units(scourcast):
    feet = pd.read_csv(FIELD_FILE, nrows=20)[["width_ft", "velocity_fps", "depth_ft", "scour_ft"]]
    metres = (feet * 0.3048).round(3).set_axis(["width_m", "velocity_mps", "depth_m", "scour_m"], axis=1)
    metres.loc[:4, "velocity_mps"] *= 1.3
    metres.to_csv("own.csv", index=False)
    outcome = scourcast("validate", "own.csv")
    assert "trained on 15 of these 20" in outcome.err
    assert "New records: 5" in outcome.out and "Training records: 15" in outcome.out


def test_a_table_without_scour_and_a_model_without_a_table_are_refused(scourcast):
    Path("own.csv").write_text("width_m,velocity_mps,depth_m\n1,2,3\n", encoding="utf-8")
    outcome = scourcast("validate", "own.csv", "-o", "out")
    assert outcome.code == 1 and "scour_ft" in outcome.err and not Path("out").exists()
    assert scourcast("validate", "--model", "somewhere").code == 2
    assert scourcast("validate", "--confidence", "95").code == 2


def test_the_whole_validation_scores_only_what_each_model_did_not_see(scourcast, monkeypatch, bundled):
    trained = []

    def fit_model(found, method):
        trained.append(set(found.site))
        return load_model(method)

    def predict(models, found, confidence, real=validation._predict):
        assert not set(found.site) & (trained[-1] | trained[-2])
        return real(models, found, confidence)

    monkeypatch.setattr(training, "fit_model", fit_model)
    monkeypatch.setattr(validation, "_predict", predict)
    monkeypatch.setattr(protocol, "FOLDS", 2)
    outcome = scourcast("validate", "--repeats", 2, "--trials", 1, "--splits", 1, "--workers", 1)
    assert len(trained) == 2 * 2 * validation.FOLDS
    assert "Field records: 1,326" in outcome.out and "Flume tests: 569 from 17" in outcome.out
    assert "305 flume tests" in outcome.out and "residual 5%" in outcome.out


def test_on_unseen_bridges_and_laboratories_the_field_method_beats_hec18_and_its_bound_holds(bundled):
    """Half the sites train, so the figures fall short of those of `scourcast validate`."""
    train, test = bundled.folds(2)[0]
    models = {"field": training.fit_model(bundled.take(train), "field"), "published": load_model("published")}
    found = bundled.take(test)
    sets = {"field": ~found.flume, "flume": found.flume}
    predicted = (values[None] for values in validation._predict(models, found, 0.95))
    figures = validation.summary(validation.Scored(found, *predicted, sets))
    field, flume = (figures[name]["scores"] for name in sets)
    assert (
        field["field"]["mae"] < field["hec18"]["mae"] / 3
        and field["field"]["mae"] < field["froehlich"]["mae"]
    )
    assert field["field"]["exceedance"] < 0.08 and field["field"]["overshoot_ratio"] < 0.8
    assert flume["field"]["mae"] < flume["hec18"]["mae"]
    assert np.isclose(figures["field"]["calibration"]["field"][0.95], field["field"]["exceedance"])
