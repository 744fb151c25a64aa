"""Putting a stream of rows into another order, in bounded memory."""

import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from ..sites.grouping import Groups

Piece = TypeVar("Piece")

_PARTS_IN_MEMORY = 4


class Regrouper(Generic[Piece]):
    """Rows arrive in any order, each bound for a numbered part. The parts leave whole, and in order.

    Pieces of the parts due next wait in memory and the others in `folder`, so a sorted stream never uses it.
    """

    def __init__(self, sizes: Groups, folder: Path) -> None:
        folder.mkdir()
        self._folder = folder
        self._missing = sizes.copy()
        self._held: defaultdict[int, list[Piece]] = defaultdict(list)
        self._due = 0

    def add(self, part_of_row: Groups, take: Callable[[Groups], Piece]) -> Iterator[list[Piece]]:
        """Take in some rows, cut into pieces by `take`, and yield the pieces of each part now complete."""
        order = np.argsort(part_of_row, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(part_of_row[order])) + 1) if len(order) else ():
            part = int(part_of_row[rows[0]])
            self._missing[part] -= len(rows)
            if part < self._due + _PARTS_IN_MEMORY:
                self._held[part].append(take(rows))
            else:
                with (self._folder / str(part)).open("ab") as file:
                    pickle.dump(take(rows), file, pickle.HIGHEST_PROTOCOL)
            while self._due < len(self._missing) and self._missing[self._due] == 0:
                if pieces := [*self._spilled(self._due), *self._held.pop(self._due, [])]:
                    yield pieces
                self._due += 1

    def _spilled(self, part: int) -> Iterator[Piece]:
        path = self._folder / str(part)
        if path.exists():
            with path.open("rb") as file:
                while file.peek(1):
                    yield pickle.load(file)
            path.unlink()


def even_parts(rows: int, size: int) -> Groups:
    """The sizes of the parts that cut `rows` into runs of `size`."""
    return np.diff([*range(0, rows, size), rows])
