"""The warnings of one run, kept so that its results can repeat them."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any

_notes: ContextVar[dict[str, Warning] | None] = ContextVar("run_notes", default=None)


class _Hook:
    """Warning filters are global. So runs on several threads share one hook, which the last to end removes."""

    def __init__(self) -> None:
        self._lock, self._runs, self._installed = Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._runs:
                self._installed.enter_context(warnings.catch_warnings(action="always", category=UserWarning))
                self._show, warnings.showwarning = warnings.showwarning, self._keep
            self._runs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._installed.close()

    def _keep(self, message: Any, category: type[Warning], *place: Any, **options: Any) -> None:
        if (notes := _notes.get()) is not None and issubclass(category, UserWarning):
            notes.setdefault(str(message), message)
        else:
            self._show(message, category, *place, **options)


_HOOK = _Hook()


@contextmanager
def recording() -> Iterator[None]:
    """Keep this thread's warnings for `recorded`, even those that the caller's filters ignore.

    Each is given once, under those filters, when the outermost recording ends.
    """
    if _notes.get() is not None:
        yield
        return
    notes: dict[str, Warning] = {}
    token = _notes.set(notes)
    try:
        with _HOOK:
            yield
    finally:
        _notes.reset(token)
        for warning in notes.values():
            warnings.warn(warning, stacklevel=4)


def recorded() -> list[str]:
    return list(_notes.get() or ())
