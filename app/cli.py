"""The `scourcast` command: picks a subcommand, and turns errors into messages and exit codes."""

import argparse
import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from ..sites.errors import InputError, UsageError
from .terminal import note

COMMANDS = {
    "assess": "status, triggers, risk and a plan for a table of piers and abutments",
    "predict": "scour at one pier, afflux at one bridge, or a trained model on a table",
    "explain": "why a pier's scour is what it is, or what drives a model",
    "template": "write an inventory table to fill in",
    "check": "show how an inventory is understood, without assessing it",
    "import-ras": "turn a HEC-RAS 1D steady plan into an inventory",
    "hydraulics": "turn surveyed cross-sections into an inventory",
    "sheet": "print a bridge's scour evaluation, for an engineer to check and seal",
    "compare": "show what changed between two runs",
    "watch": "which bridges to close or inspect, from gauges and forecasts",
    "floods": "Bulletin 17C flood quantiles from annual peaks",
    "forecast": "scour through a hydrograph, and when each pier passes its trigger",
    "screen": "rank a state's bridges from its inventory file, and plan for a budget",
    "assumptions": "print the costs and tables that decisions rest on, to edit and override",
    "report": "rebuild the report from stored results",
    "serve": "open the web app on this computer",
    "validate": "score the models and equations against measured scour",
    "train": "fit and compare models for a task",
}


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("scourcast", version("scourcast"))
        parser.exit()


class _NoDaskArrays:
    """Xarray looks for dask.array once, to know its arrays by their type, and that imports much of SciPy.

    No command makes such an array, so xarray is told that there is none. A later import succeeds.
    """

    asked = False

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "dask.array" and "xarray" in sys.modules and not self.asked:
            self.asked = True
            raise ModuleNotFoundError(name=name)


def _reuse_freed_memory() -> None:
    """Have every thread, and Arrow, share one heap that keeps what is freed.

    Otherwise each block faults its arrays in afresh, which takes a tenth of a large run, or each heap hoards its own.
    """
    if sys.platform == "linux":
        import ctypes

        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda *_: 0)  # other C libraries may have none
        top_pad, mmap_threshold, arena_max = -2, -3, -8  # glibc's malloc.h
        for option, value in {top_pad: 128 << 20, mmap_threshold: 32 << 20, arena_max: 1}.items():
            mallopt(option, value)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scourcast",
        description="Which foundations a flood could undermine, when to close a bridge, and what to fix first.",
        epilog="Start with `scourcast assess`, which runs the bundled Knik River piers.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if argv and argv[0] == name:
            words = argv[: 2 if list(argv[:2]) == ["predict", "afflux"] else 1]
            module = import_module(f".commands.{'_'.join(words).replace('-', '_')}", __package__)
            command.prog = " ".join([parser.prog, *words])
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            return command.parse_intermixed_args(argv[len(words) :])
    return parser.parse_args(argv)


def _fail(message: object, code: int) -> int:
    note(f"scourcast: {message}")
    return code


def main(argv: Sequence[str] | None = None) -> int:
    """Exit 0: done. 1: nothing usable, nothing written. 2: wrong usage. 3: done, with rejected rows."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows code page cannot spell every bridge's name
    args = _parse(sys.argv[1:] if argv is None else argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: note(f"Note: {message}")  # type: ignore[assignment]
            return int(args.run(args))
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except UsageError as error:
        return _fail(error, 2)
    except InputError as error:
        return _fail(error, 1)
    except BrokenPipeError:
        return 141
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else error, 1)


def run() -> None:
    """The installed command. A request to stop tidies up as Ctrl-C does."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Importing numba and pandas makes many lasting objects. Searching them for cycles, again and again and once
    # more at exit, takes a quarter of a small run.
    gc.set_threshold(200_000)
    os.environ.pop("NUMBA_DISABLE_JIT", None)  # left by other work: the kernels cannot run uncompiled
    if sys.argv[1:2] == ["assess"]:
        _reuse_freed_memory()
    sys.meta_path.insert(0, _NoDaskArrays())
    log = logging.getLogger("scourcast")
    log.setLevel(logging.INFO)
    log.addHandler(logging.StreamHandler())
    code = main()
    gc.freeze()
    sys.exit(code)
