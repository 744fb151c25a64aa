"""A pier model on disk: `model.json` and `arrays.npz` in a folder named after the method."""

import hashlib
import json
from pathlib import Path

import numpy as np

from ..scorer import from_arrays
from .distribution import Scatter
from .model import PierModel

SHIPPED = Path(__file__).parent.parent / "shipped"


def save_model(model: PierModel, parent: Path) -> None:
    folder = parent / model.method
    folder.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(folder / "arrays.npz", knots=model.scatter.knots, **model.ensemble.arrays())  # type: ignore[arg-type]
    card = {"format_version": 1, "ranges": model.ranges, "k": model.khan_ismael_k}
    (folder / "model.json").write_text(json.dumps(card, indent=2), encoding="utf-8")


def load_model(method: str = "field", path: Path | str | None = None) -> PierModel:
    folder = Path(path or SHIPPED) / method
    card = json.loads((folder / "model.json").read_text(encoding="utf-8"))
    arrays = dict(np.load(folder / "arrays.npz"))
    fingerprint = hashlib.sha256((folder / "arrays.npz").read_bytes()).hexdigest()[:12]
    return PierModel(
        method, from_arrays(arrays), Scatter(arrays["knots"]), card["ranges"], card["k"], {}, fingerprint
    )
