"""One module for each task. It is found by its name, and declares `TASK`."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING

from ....sites.errors import UsageError

if TYPE_CHECKING:
    from ..task import Task


def task_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def load_task(name: str) -> "Task":
    if name not in task_names():
        raise UsageError(f"Unknown task {name!r}: use {', '.join(task_names())}.")
    return import_module(f".{name}", __name__).TASK
