import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.models.pier import flow_model, load_model, site_effect
from scourcast.sites.errors import InputError, UsageError

SAMPLE = Path(__file__).with_name("version-1")


@pytest.mark.parametrize("method", ["field", "published"])
def test_a_version_1_model_still_gives_its_stored_predictions(as_conditions, method):
    piers = pd.read_csv(SAMPLE / "predictions.csv")
    predicted = load_model(method, SAMPLE).predict(as_conditions(piers, method))
    np.testing.assert_allclose(predicted.scour, piers[f"{method}_estimate"], rtol=1e-4)
    np.testing.assert_allclose(predicted.upper, piers[f"{method}_bound"], rtol=1e-4)


def test_a_version_1_model_learns_nothing_from_a_site_and_says_how_to_estimate_flows(bundled):
    model, found = load_model("field", SAMPLE), bundled.soundings
    predicted = model.predict(bundled.conditions["field"])
    assert site_effect(model.site_error, predicted, found).apply(predicted, found.pier) is predicted
    with pytest.raises(UsageError, match="Train it again"):
        flow_model(model)


def card(**changes):
    def change(folder):
        path = folder / "model.json"
        path.write_text(json.dumps(json.loads(path.read_bytes()) | changes), encoding="utf-8")

    return change


def arrays(**changes):
    def change(folder):
        path = folder / "arrays.npz"
        np.savez(path, **(dict(np.load(path)) | changes))
        card(sha256=hashlib.sha256(path.read_bytes()).hexdigest())(folder)

    return change


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (card(format_version=3), "newer"),
        (card(format_version=2), "site_error' is missing"),
        (card(format_version="one"), "damaged"),
        (card(method="published"), "damaged"),
        (lambda folder: (folder / "model.json").write_bytes(b"\xff{"), "damaged"),
        (lambda folder: (folder / "model.json").write_bytes(b"[]"), "damaged"),
        (lambda folder: (folder / "arrays.npz").write_bytes(b"PK"), "checksum"),
        (lambda folder: (folder / "arrays.npz").unlink(), "damaged"),
        (arrays(parameters=np.zeros(2)), "parameters"),
        (arrays(knots=np.zeros(13)), "quantiles"),
        (arrays(seen=np.array([{}])), "damaged"),
        (shutil.rmtree, "holds no field pier model"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(tmp_path, spoil, message):
    spoil(Path(shutil.copytree(SAMPLE / "field", tmp_path / "field")))
    with pytest.raises(InputError, match=message):
        load_model("field", tmp_path)
