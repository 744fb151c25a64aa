"""Records held as one array for each field. A field that the inventory lacks takes no memory and no time."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from .conditions import Floats
from .grouping import Groups

_NAN = np.array(np.nan)


def blank(size: int) -> Floats:
    return np.broadcast_to(_NAN, size)


def is_blank(values: Floats) -> bool:
    """Whether `values` came from `blank`. An array that merely holds NaN does not count."""
    return values.base is _NAN


def pick(values: Floats, rows: Groups) -> Floats:
    return blank(len(rows)) if is_blank(values) else values[rows]


def joined(first: Any, second: Any, rows: Groups) -> Any:
    return np.concatenate([first, second])[rows]


def or_else(values: Floats, otherwise: Floats | float) -> Floats:
    return np.where(np.isnan(values), otherwise, values)


@dataclass(frozen=True)
class Arrays:
    """Float arrays of one length, in SI. NaN is unknown, and a choice is its position among the choices."""

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @classmethod
    def of(cls, size: int, **known: Any) -> Self:
        """With every field that is not `known` blank."""
        return cls(**dict.fromkeys(cls.names(), blank(size)) | known)

    @property
    def size(self) -> int:
        return len(next(iter(vars(self).values())))

    def known(self) -> dict[str, Floats]:
        return {name: values for name, values in vars(self).items() if not is_blank(values)}

    def each(self, change: Callable[[Floats], Floats], size: int) -> Self:
        return self.of(size, **{name: change(values) for name, values in self.known().items()})

    def take(self, rows: Groups) -> Self:
        return self.each(lambda values: values.take(rows), len(rows))

    def joined(self, more: Self, rows: Groups) -> Self:
        """These `rows` of the two, end to end."""
        names = self.known().keys() | more.known().keys()
        return self.of(
            len(rows), **{name: joined(getattr(self, name), getattr(more, name), rows) for name in names}
        )
