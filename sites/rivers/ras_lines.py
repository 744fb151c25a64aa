"""HEC-RAS's text files: `key=value` lines, and blocks of figures in fields of eight characters."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...physics.hydraulics.geometry import Floats
from ..errors import InputError
from ..reading.encoding import text_encoding
from ..reading.limits import MB
from .model import MOST_POINTS

LARGEST_FILE = 200 * MB
_FIELD = 8


def figure(text: str, blank: float = math.nan) -> float:
    if not text.strip():
        return blank
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"{text.strip()[:20]!r} is not a number")
    return value


def fields(value: str, count: int) -> list[str]:
    """The first `count` of a value's comma-separated fields. Older versions write fewer."""
    return [*(text.strip() for text in value.split(",")), *[""] * count][:count]


def flag(text: str) -> bool:
    return figure(text, 0) != 0


def size(text: str) -> int:
    count = figure(text, 0)
    if count < 0 or count != int(count):
        raise ValueError(f"{text.strip()!r} is not a count")
    if count > MOST_POINTS:
        raise ValueError(f"a list is longer than the limit of {MOST_POINTS:,} entries")
    return int(count)


class Lines:
    """Iterating gives each line's key and value, without the descriptions."""

    def __init__(self, path: Path) -> None:
        self.path, self.number = path, 0
        try:
            if not path.is_file():
                raise InputError("there is no such file.")
            if path.stat().st_size > LARGEST_FILE:
                raise InputError(f"it is larger than the limit of {LARGEST_FILE // MB} MB. Split the model.")
            text = path.read_text(text_encoding(path))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        self._lines = text.removeprefix("\ufeff").split("\n")

    def __iter__(self) -> Iterator[tuple[str, str]]:
        while self.number < len(self._lines):
            line = self.take()
            if line.startswith("BEGIN ") and "DESCRIPTION" in line:
                while not self.take().startswith("END" + line[5:].partition(":")[0]):
                    pass
            elif line[:1].isalpha() or line[:1] == "#":
                key, _, value = line.partition("=")
                yield " ".join(key.split()), value

    def take(self) -> str:
        if self.number >= len(self._lines):
            raise ValueError("the file stops short")
        self.number += 1
        return self._lines[self.number - 1]

    def cells(self, count: int, across: int = 10) -> list[str]:
        """Fields run together, so they are sliced and never split. A blank one keeps its place."""
        cells: list[str] = []
        while len(cells) < count:
            line, wanted = self.take(), min(across, count - len(cells))
            if line[wanted * _FIELD :].strip(" 0F\t") and "=" not in line:
                raise ValueError("the line holds more figures than its count says")
            cells += [line[at : at + _FIELD] for at in range(0, wanted * _FIELD, _FIELD)]
            if "=" in line:
                raise ValueError("the list above has fewer figures than its count says")
        return cells

    def block(self, count: int, columns: int = 1) -> Floats:
        start, across = self.number, 10 - 10 % columns
        cells, values = self.cells(count * columns, across), []
        end = self.number
        for at, cell in enumerate(cells):
            self.number = start + 1 + at // across  # a fault names its own line
            values.append(figure(cell))
        self.number = end
        return np.array(values, np.float64).reshape(count, columns)

    @contextmanager
    def naming(self, number: int | None = None) -> Iterator[None]:
        """Turn a ValueError into a message with the file and the line: `number`, or the one last read."""
        try:
            yield
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{self.path}, line {number or self.number}: {error}.") from None
