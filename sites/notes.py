"""Notes: what a user should know of a run, that does not stop it.

Python's warning filters are global, and libraries change them from any thread. So a run's notes are kept in its own
context, and become warnings only when nothing is keeping them.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_kept: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def note(message: str) -> None:
    if (kept := _kept.get()) is None:
        warnings.warn(message, stacklevel=2)
    elif message not in kept:
        kept.append(message)


@contextmanager
def gathering(notes: list[str] | None = None) -> Iterator[list[str]]:
    """Add this context's notes to a list, and pass none of them on."""
    token = _kept.set(notes := [] if notes is None else notes)
    try:
        yield notes
    finally:
        _kept.reset(token)


@contextmanager
def recording() -> Iterator[None]:
    """Keep the notes for `recorded`, even those that the caller's filters ignore, and give each once at the end."""
    if _kept.get() is not None:
        yield
        return
    notes: list[str] = []
    try:
        with gathering(notes):
            yield
    finally:
        for message in notes:
            warnings.warn(message, stacklevel=4)


def recorded() -> list[str]:
    return list(_kept.get() or ())
