"""Print scourcast's speed as Markdown tables: python benchmarks/run.py [PART ...] [--scale SHARE]

A part is a file in this folder that defines `tables(bench)`, which yields Markdown, or `jobs(bench)`, which
yields `harness.Job`s. The jobs of all the parts make one table, printed last. `--jobs` prints that table alone,
and `--jobs --scale 10` shows how time and memory grow.
"""

import os

# Before NumPy loads: every library gets one thread, so that ratios compare like with like.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import platform
import re
import sys
import tempfile
import traceback
import warnings
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from harness import JOB_HEADER, Bench, job_row, line, markdown
from llvmlite.binding import get_host_cpu_name

SOURCES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))}
PARTS = [name for name, source in SOURCES.items() if re.search(r"\ndef (tables|jobs)\(", source)]
PARTS.sort(key=lambda name: (name != "scoring", name != "pipeline"))  # the headline figures first
_WARM: set[str] = set()


def _print_part(name: str, kind: str, bench: Bench) -> bool:
    """Whether it ran to the end. One that fails should not cost the others' figures."""
    try:
        for item in getattr(import_module(name), kind)(bench):
            print(line(job_row(item, _WARM)) if kind == "jobs" else f"{item}\n", flush=True)
    except Exception:
        traceback.print_exc()
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", metavar="PART", nargs="*", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--scale", type=float, default=1.0, help="share of the full input sizes to use")
    parser.add_argument(
        "--jobs", action="store_true", help="print only the table of every command and function"
    )
    parser.add_argument(
        "--nbi", metavar="FILE", nargs="+", type=Path, default=[], help="states' files, for critical_chance"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scikit-learn"))
    print(
        f"{os.cpu_count()} cores ({get_host_cpu_name()}), {platform.system()}, "
        f"Python {platform.python_version()}, {libraries}.\n"
    )
    warnings.simplefilter("ignore", UserWarning)  # notes about the generated piers
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        # Commands start from compiled bytecode, as after a pip install, however this environment was made.
        os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(Path(folder, "bytecode")))
        bench = Bench(args.scale, Path(folder), [path.resolve() for path in args.nbi])
        for kind in ("jobs",) if args.jobs else ("tables", "jobs"):
            names = [name for name in args.parts or PARTS if f"\ndef {kind}(" in SOURCES[name]]
            if names and kind == "jobs":
                print(markdown("Every command and function", JOB_HEADER, []))
            failed += [name for name in names if not _print_part(name, kind, bench)]
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
