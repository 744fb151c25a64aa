"""A pier model on disk: `model.json` and `arrays.npz`, in a folder named after the method."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, astuple
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ....sites.conditions import Conditions
from ....sites.errors import InputError, UsageError
from ....sites.methods import method_named
from ..scorer import from_arrays
from ..scorer.members import require
from . import published
from .distribution import Scatter
from .history import SiteError
from .methods import PIER_METHODS
from .model import MEMBERS, PierModel
from .plans import FlowModel

FORMAT_VERSION = 2  # format 1 has no `site_error` and no flow estimate
SHIPPED = Path(__file__).parent.parent / "shipped"
CARD, ARRAYS = "model.json", "arrays.npz"


def save_model(model: PierModel, parent: Path) -> None:
    """Everything that moves a result goes in the arrays, which the card's checksum covers."""
    arrays: dict[str, Any] = {
        **model.ensemble.arrays(),
        "parameters": model.parameters,
        "knots": model.scatter.knots,
        "inputs": np.array(list(model.ranges)),
        "ranges": np.array(list(model.ranges.values())),
        "typical": np.array([model.typical[name] for name in model.ranges]),
        "khan_ismael_k": np.array(model.khan_ismael_k),
        "seen": model.seen.astype(np.float32),
    }
    if model.site_error and model.flow:
        arrays["site_error"] = np.array(astuple(model.site_error))
        arrays |= {f"flow_{name}": np.asarray(values) for name, values in asdict(model.flow).items()}
    folder = parent / model.method
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / ARRAYS, **arrays)
    card = {
        "format_version": FORMAT_VERSION,
        "method": model.method,
        "sha256": hashlib.sha256((folder / ARRAYS).read_bytes()).hexdigest(),
        "about": model.about,
    }
    (folder / CARD).write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8", newline="\n")


def _from_arrays(method: str, arrays: Mapping[str, np.ndarray], card: Mapping[str, Any]) -> PierModel:
    ensemble, inputs, traits = from_arrays(arrays), arrays["inputs"].tolist(), PIER_METHODS[method]
    require(ensemble.names == MEMBERS and ensemble.features == traits.features, "it has the wrong members")
    require({*published.INPUTS} <= {*inputs} <= {*Conditions._fields}, "it has the wrong inputs")
    shapes = {
        "parameters": (traits.parameters,),
        "ranges": (len(inputs), 2),
        "typical": (len(inputs),),
        "khan_ismael_k": (),
        "seen": (len(arrays["seen"]), 4),
    }
    for name, shape in shapes.items():
        require(arrays[name].shape == shape and np.isfinite(arrays[name]).all(), f"{name} is malformed")
    site_error = flow = None
    if traits.from_bridges and card["format_version"] > 1:
        site_error = SiteError(*arrays["site_error"].tolist())
        flow = FlowModel(arrays["flow_slopes"], arrays["flow_limits"], float(arrays["flow_stretch"]))
    return PierModel(
        method=method,
        ensemble=ensemble,
        parameters=arrays["parameters"].astype(float),
        scatter=Scatter(arrays["knots"]),
        ranges={
            name: (low, high) for name, (low, high) in zip(inputs, arrays["ranges"].tolist(), strict=True)
        },
        typical=dict(zip(inputs, arrays["typical"].tolist(), strict=True)),
        khan_ismael_k=float(arrays["khan_ismael_k"]),
        seen=arrays["seen"].astype(float),
        about=dict(card["about"]),
        site_error=site_error,
        flow=flow,
        fingerprint=card["sha256"][:12],
    )


def _read(method: str, parent: Path) -> PierModel:
    folder = parent / method
    if not (folder / CARD).is_file():
        raise InputError(
            f"{parent} holds no {method} pier model. Give the folder that `scourcast train pier -o DIR` wrote."
        )
    try:
        card = json.loads((folder / CARD).read_text(encoding="utf-8"))
        if (version := card["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"The model in {folder} has format {version}, newer than this scourcast reads "
                f"({FORMAT_VERSION}). Upgrade scourcast."
            )
        require(
            version in (1, FORMAT_VERSION) and card["method"] == method, f"{CARD} describes something else"
        )
        packed = (folder / ARRAYS).read_bytes()
        require(hashlib.sha256(packed).hexdigest() == card["sha256"], f"{ARRAYS} fails its checksum")
        return _from_arrays(method, dict(np.load(io.BytesIO(packed), allow_pickle=False)), card)
    except InputError:
        raise
    except (EOFError, FileNotFoundError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"The model in {folder} is damaged: {fault}. Train it again.") from error


@cache
def _shipped(method: str) -> PierModel:
    return _read(method, SHIPPED)


def load_model(method: str = "field", path: Path | str | None = None) -> PierModel:
    """The shipped model, or the one in the folder that `scourcast train pier` wrote."""
    method_named(method)  # refuses an unknown one
    return _shipped(method) if path is None else _read(method, Path(path))


def flow_model(model: PierModel) -> FlowModel:
    """The model's estimate of a flow from plans, or the reason that it has none."""
    if not model.traits.from_bridges:
        raise UsageError("--estimate-flow goes with the field method.")
    if model.flow is None:
        raise UsageError(
            "This model is too old for --estimate-flow. Train it again with `scourcast train pier`."
        )
    return model.flow
