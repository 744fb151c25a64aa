"""The errors that users can mend. The command line prints them without a traceback."""

import shlex
import sys
from importlib.util import find_spec


class InputError(ValueError):
    """A file or value cannot be used. The message names the cause and what to do (exit code 1)."""


class UsageError(InputError):
    """The options of a call are wrong, whatever the files hold (exit code 2)."""


def as_typed(argument: object) -> str:
    """A command's argument as it must be typed. The Windows prompt knows only double quotes."""
    return f'"{argument}"' if sys.platform == "win32" else shlex.quote(str(argument))


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless the optional `modules` are present."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise InputError(
            f'This needs {" and ".join(missing)}. In the scourcast folder, run: pip install ".[{extra}]"'
        )
