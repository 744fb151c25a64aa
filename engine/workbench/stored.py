"""A task's trained model on disk: `best.json` and `best.skops`. Neither can run code.

Scikit-learn does not promise to read what another of its versions wrote. So the JSON also holds the recipe, the
training rows and the model's answers for them: a model that no longer gives those answers is fitted afresh.
"""

import hashlib
import json
import warnings
import zipfile
from dataclasses import asdict, dataclass, fields
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from ...sites.conditions import Floats
from ...sites.errors import InputError, require_extra
from ...sites.notes import note
from ..models.splits import fit
from .recipes import Recipe
from .samples import Ranges

FORMAT_VERSION = 1
DESCRIPTION, ESTIMATOR = "best.json", "best.skops"
CHECKED_ROWS = 100
SAME, CLOSE = 1e-5, 0.05  # differences in the learned quantity, which are about relative ones in the answer

# Besides the estimators and array types that skops trusts by itself.
TRUSTED = [
    "sklearn.feature_selection._univariate_selection.f_regression",
    "sklearn.gaussian_process.kernels.ConstantKernel",
    "sklearn.gaussian_process.kernels.Matern",
    "sklearn.gaussian_process.kernels.Product",
    "sklearn.gaussian_process.kernels.RBF",
    "sklearn.gaussian_process.kernels.Sum",
    "sklearn.gaussian_process.kernels.WhiteKernel",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBRegressor",
]


@dataclass(frozen=True)
class TaskModel:
    task: str
    name: str
    form: str
    recipe: Recipe
    groups: Ranges  # of the training rows
    inputs: Ranges
    errors: Floats  # in the learned quantity, on rows that were held out
    held_out: str  # what was held out for those errors: "rows", "sites" or "studies"
    features: Floats
    target: Floats
    estimator: Any


def _libraries(family: str) -> dict[str, str]:
    names = ["sklearn", "xgboost"] if family == "xgboost" else ["sklearn"]
    return {name: import_module(name).__version__ for name in names}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _seal(body: dict[str, Any]) -> str:
    return _digest(json.dumps(body).encode())


def save_model(model: TaskModel, folder: Path) -> None:
    import skops.io

    learner = model.estimator[-1]
    if isinstance(learner, Pipeline):  # a Gaussian process's n x n factor serves only its variance
        vars(learner[-1]).pop("L_", None)
    packed = skops.io.dumps(model.estimator, compression=zipfile.ZIP_DEFLATED)
    body = {item.name: getattr(model, item.name) for item in fields(model) if item.name != "estimator"}
    body |= {
        "recipe": asdict(model.recipe),
        "answers": model.estimator.predict(model.features[:CHECKED_ROWS]),
        "libraries": _libraries(model.recipe.family),
        "estimator_sha256": _digest(packed),
    }
    body = {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in body.items()}
    stored = {"format_version": FORMAT_VERSION, "sha256": _seal(body), "model": body}
    (folder / DESCRIPTION).write_text(json.dumps(stored), encoding="utf-8")
    (folder / ESTIMATOR).write_bytes(packed)


def _read(folder: Path) -> tuple[dict[str, Any], bytes]:
    if not (folder / DESCRIPTION).is_file():
        ensemble = (
            " Its pier models are for `scourcast assess --model`." if (folder / "field").is_dir() else ""
        )
        raise InputError(f"{folder} has no {DESCRIPTION}, which `scourcast train TASK` writes.{ensemble}")
    stored = json.loads((folder / DESCRIPTION).read_text(encoding="utf-8"))
    if stored["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"The model in {folder} has format version {stored['format_version']}, newer than the version "
            f"{FORMAT_VERSION} that this scourcast reads. Upgrade scourcast."
        )
    body, packed = stored["model"], (folder / ESTIMATOR).read_bytes()
    if stored["sha256"] != _seal(body) or body["estimator_sha256"] != _digest(packed):
        raise ValueError("its checksum does not match")
    return body, packed


def _drift(estimator: Any, body: dict[str, Any]) -> float:
    answers = estimator.predict(np.array(body["features"][:CHECKED_ROWS]))
    return float(np.sqrt(np.mean((answers - body["answers"]) ** 2)))


def _estimator(body: dict[str, Any], packed: bytes, recipe: Recipe, folder: Path) -> Any:
    import skops.io

    try:
        with warnings.catch_warnings(action="ignore"):  # of a change of version: the answers are the test
            estimator = skops.io.loads(packed, trusted=TRUSTED)
            if _drift(estimator, body) <= SAME:
                return estimator
        raise ValueError("it does not give the answers recorded with it")
    except Exception as error:  # another version's internals can fail in any way
        if body["libraries"] == _libraries(recipe.family):
            raise ValueError(f"{ESTIMATOR} cannot be used") from error
    features = np.array(body["features"])
    estimator = fit(recipe.make(features.shape[1]), features, np.array(body["target"]))
    drift = _drift(estimator, body)
    written = ", ".join(f"{name} {version}" for name, version in body["libraries"].items())
    if not drift <= CLOSE:
        raise InputError(
            f"The model in {folder} needs {written}. Install that, or run `scourcast train` again."
        )
    note(
        f"The model in {folder} was written with {written}, so it was fitted again from its stored rows. "
        f"Its answers moved by about {drift:.1%}."
    )
    return estimator


def load_model(folder: Path | str) -> TaskModel:
    require_extra("train", "skops", "xgboost")
    folder = Path(folder)
    try:
        body, packed = _read(folder)
        recipe = Recipe(**body["recipe"])
        plain = {name: body[name] for name in ("task", "name", "form", "groups", "inputs", "held_out")}
        plain |= {name: np.array(body[name], float) for name in ("errors", "features", "target")}
        return TaskModel(**plain, recipe=recipe, estimator=_estimator(body, packed, recipe, folder))
    except InputError:
        raise
    except (FileNotFoundError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(
            f"The model in {folder} is damaged ({error}). Run `scourcast train` again."
        ) from error
