"""Named members scored side by side, and their round trip through a flat mapping of arrays."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ....sites.errors import InputError
from .forest import forest_scorer
from .members import KINDS, Member, Polynomial, RadialBasis, Trees, require
from .smooth import polynomial_scorer, radial_basis_scorer

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Ensemble:
    members: Mapping[str, Member]
    features: int  # columns of the table to be scored

    def __post_init__(self) -> None:
        require(self.members, "there are no members")
        for name, member in self.members.items():
            inside = (member.columns >= 0) & (member.columns < self.features)
            require(inside.all(), f"{name} reads a column outside the table's {self.features}")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.members)

    def score(self, table: ArrayLike) -> np.ndarray:
        """Each member's prediction, (rows, members). A row's result never depends on the other rows."""
        table = np.ascontiguousarray(table, np.float64)
        if not table.flags.writeable:  # numba would compile the kernels again for it
            table = table.copy()
        if table.ndim != 2 or table.shape[1] != self.features:
            raise ValueError(f"Expected rows of {self.features} values, not an array of shape {table.shape}")
        if not np.isfinite(table).all():
            raise ValueError("Cannot score a missing or infinite value")
        scores = np.empty((len(table), len(self.members)))
        for scorer in self._scorers:
            scorer(table, scores)
        return scores

    @cached_property
    def _scorers(self) -> list[Callable[[np.ndarray, np.ndarray], None]]:
        """Each fills its members' columns of the scores. All trees go together, to share one binning."""
        slots = list(enumerate(self.members.values()))
        trees = {slot: member for slot, member in slots if isinstance(member, Trees)}
        return [
            *([forest_scorer(trees)] if trees else []),
            *(radial_basis_scorer(member, slot) for slot, member in slots if isinstance(member, RadialBasis)),
            *(polynomial_scorer(member, slot) for slot, member in slots if isinstance(member, Polynomial)),
        ]

    def arrays(self) -> dict[str, np.ndarray]:
        """The stored form, ready for `numpy.savez`: numbers and text only."""
        kind_of = {kind: name for name, kind in KINDS.items()}
        arrays = {
            "format_version": np.array(FORMAT_VERSION),
            "features": np.array(self.features),
            "names": np.array(self.names),
            "kinds": np.array([kind_of[type(member)] for member in self.members.values()]),
        }
        for name, member in self.members.items():
            arrays |= {f"{name}.{f.name}": np.asarray(getattr(member, f.name)) for f in fields(member)}
        return arrays

    def __reduce__(self) -> tuple[Any, ...]:
        """The fast layout suits one processor, so a worker builds its own."""
        return from_arrays, (self.arrays(),)


def from_arrays(arrays: Mapping[str, np.ndarray]) -> Ensemble:
    """The inverse of `Ensemble.arrays`. Other keys are ignored; a newer or damaged model is refused."""
    try:
        version = int(arrays["format_version"])
        require(
            version == FORMAT_VERSION, f"it has format {version}, and this version reads {FORMAT_VERSION}"
        )
        members = {}
        for name, kind in zip(arrays["names"].tolist(), arrays["kinds"].tolist(), strict=True):
            stored: dict[str, Any] = {f.name: arrays[f"{name}.{f.name}"] for f in fields(KINDS[kind])}
            members[name] = KINDS[kind](**stored)
        return Ensemble(members, int(arrays["features"]))
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"The model is damaged or too new: {fault}. Train it again, or upgrade.") from error
