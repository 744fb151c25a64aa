"""What commands print: results on standard output, notes and progress on standard error."""

import json
import math
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_QUIET_SECONDS = 1.0
_LOG_SECONDS = 10.0


def _printable(text: object) -> str:
    """Users' text must not reach the terminal as escape sequences."""
    return _CONTROL.sub(" ", str(text))


def say(text: str = "") -> None:
    print(_printable(text))


def note(text: str) -> None:
    print(_printable(text), file=sys.stderr)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, digits: int = 2) -> None:
    """Numbers are right-aligned and never cut short; a missing value is a dash."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: object) -> str:
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return "-"
        return f"{value:,.{digits}f}" if isinstance(value, float) else _printable(value)

    body = [[plain(value) for value in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for at, header in enumerate(headers):
        numeric = any(isinstance(row[at], int | float) for row in body)
        table.add_column(Text(_printable(header)), justify="right" if numeric else "left", overflow="fold")
    for row in body:
        table.add_row(*(Text(cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(figures: Any) -> None:
    """Strict JSON: arrays become lists and NaN becomes null."""
    print(json.dumps(plain(figures), indent=2, default=str))


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield `update(done, total)`. A long run shows a bar in a terminal, and occasional lines in a log."""
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    task = bar.add_task(label)
    due = time.monotonic() + (_QUIET_SECONDS if sys.stderr.isatty() else _LOG_SECONDS)

    def update(done: int, total: int) -> None:
        nonlocal due
        bar.update(task, completed=done, total=total)
        if time.monotonic() < due:
            return
        if sys.stderr.isatty():
            bar.start()
        else:
            note(f"{label}: {done} of {total}")
            due = time.monotonic() + _LOG_SECONDS

    try:
        yield update
    finally:
        bar.live.stop()
