import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.models.pier import load_model, protocol, training, validation
from scourcast.engine.models.pier.measurements import measurements
from scourcast.engine.models.pier.rivals import fit_power_law, hec18_refined
from scourcast.sites import read_measurements
from scourcast.sites.bundled import FIELD_FILE
from scourcast.sites.display import Display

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

    def predict(models, power_law, found, confidence, real=validation._predict):
        assert not set(found.site) & (trained[-1] | trained[-2])
        return real(models, power_law, found, confidence)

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
    rival = fit_power_law(bundled.take(train), 0.95)
    predicted = (values[None] for values in validation._predict(models, rival, found, 0.95))
    figures = validation.summary(validation.Scored(found, *predicted, sets), Display("si"))
    field, flume = (figures[name]["scores"] for name in sets)
    assert (
        field["field"]["mae"] < field["hec18"]["mae"] / 3
        and field["field"]["mae"] < field["froehlich"]["mae"]
    )
    assert field["field"]["exceedance"] < 0.08 and field["field"]["overshoot_ratio"] < 0.8
    assert field["field"]["mae"] < field["power_law"]["mae"] < field["froehlich"]["mae"]
    later = figures["field"]["forward"]["the hole was seen before"]["scores"]
    assert (
        later["with_history"]["mae"] < 0.9 * later["field"]["mae"]
        and later["with_history"]["exceedance"] < 0.08
    )
    plans = figures["field"]["estimated_flow"]["scores"]["width_bed_and_area"]
    assert plans["mae"] < 1.25 * field["field"]["mae"] and plans["exceedance"] < 0.08
    assert flume["field"]["mae"] < flume["hec18"]["mae"]
    assert np.isclose(figures["field"]["calibration"]["field"][0.95], field["field"]["exceedance"])


def test_no_record_is_scored_with_its_own_measurement_or_one_of_its_day(scourcast):
    def predictions(last):
        dates = ["2001-05-01", "2004-05-01 08:00", "2004-05-01 15:00"]
        pier = {
            "bridge_id": "A",
            "pier_id": "1",
            "width_m": 1,
            "velocity_mps": [1.5, 2, 1],
            "depth_m": 3,
            "d50_mm": 2,
        }
        history = {"timing": "during flow", "date": dates, "scour_m": [0.2, last, last]}
        pd.DataFrame(pier | history).to_csv("own.csv", index=False)
        forward = json.loads(scourcast("validate", "own.csv", "--json", "-o", "out").out)["sets"][
            "new records"
        ]["forward"]
        assert [each["records"] for each in forward.values()] == [2, 1, 2]
        return pd.read_csv("out/predictions.csv").drop(columns="measured_m")

    shallow = predictions(0.1)
    pd.testing.assert_frame_equal(shallow, predictions(3.0))
    assert (shallow["with_history_m"] < shallow["field_m"]).tolist() == [False, True, True]
    assert "Forward test" in scourcast("validate", "own.csv").out
    assert (
        "Forward test"
        not in scourcast("validate", "own.csv", "--model", Path(__file__).with_name("version-1")).out
    )


def test_the_refined_hec18_takes_its_limit_its_wide_pier_factor_and_its_coarse_bed_form():
    piers = {"width_m": [0.3, 10, 1], "depth_m": [9, 4, 2], "velocity_mps": [3, 2, 2], "d50_mm": [1, 0.5, 50]}
    table = pd.DataFrame(piers | {"d84_mm": [None, None, 100], "nose": "round", "scour_m": 1})
    wide = 0.67 * 2.2 * 10**0.65 * 4**0.35 * (2 / (9.81 * 4) ** 0.5) ** 0.43
    assert hec18_refined(measurements(read_measurements(table))[0]) == pytest.approx(
        [0.72, wide, 1.02], rel=0.01
    )
