import json
import shutil
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import skops.io

from scourcast.engine.models.families import FAMILIES
from scourcast.engine.models.splits import fit
from scourcast.engine.workbench import stored
from scourcast.engine.workbench.prediction import predict_contraction
from scourcast.engine.workbench.recipes import REDUCTIONS, Recipe
from scourcast.engine.workbench.stored import load_model, save_model
from scourcast.sites.errors import InputError

# Written by format version 1 from `contraction_table()`. Never rewrite it: later versions must still read it.
VERSION_1 = Path(__file__).with_name("stored_v1")
CASES = {"approach_width": [1.0] * 3, "contracted_width": [0.5] * 3, "depth": [0.2] * 3, "d50": [0.002] * 3}

pytestmark = pytest.mark.filterwarnings("ignore:.*fitted again")


@pytest.fixture(scope="module")
def model():
    return load_model(VERSION_1)


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(VERSION_1, tmp_path / "model"))


def rewrite(folder, packed, **changes):
    """Change a stored model and mend its checksums."""
    body = json.loads((folder / "best.json").read_text(encoding="utf-8"))["model"]
    body |= {"estimator_sha256": stored._digest(packed), **changes}
    text = json.dumps({"format_version": 1, "sha256": stored._seal(body), "model": body})
    (folder / "best.json").write_text(text, encoding="utf-8")
    (folder / "best.skops").write_bytes(packed)


def test_a_version_1_model_still_gives_the_law_it_learned():
    scour, inside = predict_contraction(VERSION_1, velocity=[0.3, 2.0, 0.0], **CASES)
    assert scour[0] == pytest.approx(0.2 * (2 ** (6 / 7) - 1) * 0.3 / 0.35, rel=0.05)
    assert inside.tolist() == [True, False, False] and np.isnan(scour[2])


@pytest.mark.parametrize(
    ("family", "reduction"), [*((name, None) for name in FAMILIES), *(("svr", name) for name in REDUCTIONS)]
)
def test_predictions_are_the_same_after_saving_and_loading(model, tmp_path, family, reduction):
    recipe = Recipe(
        family, reduction, {"n_estimators": 5} if "boost" in family or "forest" in family else {}, 0
    )
    estimator = fit(recipe.make(model.features.shape[1]), model.features, model.target)
    save_model(replace(model, recipe=recipe, estimator=estimator), tmp_path)
    new = model.features + np.random.default_rng(0).normal(0, 0.1, model.features.shape)
    assert np.array_equal(load_model(tmp_path).estimator.predict(new), estimator.predict(new))


def test_a_model_that_another_scikit_learn_cannot_open_is_fitted_again(model, folder):
    rewrite(folder, b"a layout from another version", libraries={"sklearn": "0.1"})
    with pytest.warns(UserWarning, match="written with sklearn 0.1"):
        again = load_model(folder)
    assert again.estimator.predict(model.features) == pytest.approx(
        model.estimator.predict(model.features), abs=1e-3
    )
    rewrite(folder, b"a layout from another version", target=(model.target + 1).tolist())
    with pytest.raises(InputError, match=r"needs sklearn 0\.1"):
        load_model(folder)


def test_a_type_that_is_not_on_the_list_is_not_loaded(folder):
    rewrite(folder, skops.io.dumps(Fraction(1, 2)), libraries=stored._libraries("svr"))
    with pytest.raises(InputError, match="damaged") as caught:
        load_model(folder)
    assert "Untrusted" in str(caught.value.__cause__.__cause__)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("best.json", lambda old: old.replace(b'"format_version": 1', b'"format_version": 2'), "Upgrade"),
        ("best.json", lambda old: old.replace(b'"seed": 0', b'"seed": 1'), "damaged"),
        ("best.json", lambda old: old[:500], "damaged"),
        ("best.json", lambda old: b"[]", "damaged"),
        ("best.skops", lambda old: old[:-1], "damaged"),
    ],
)
def test_a_newer_or_damaged_model_is_refused(folder, name, spoil, message):
    (folder / name).write_bytes(spoil((folder / name).read_bytes()))
    with pytest.raises(InputError, match=message):
        load_model(folder)
