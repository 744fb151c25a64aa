"""Print scourcast's speed as Markdown tables: python benchmarks/run.py [PART ...] [--scale SHARE]

A part is a file in this folder that defines `tables(bench)`, which yields Markdown, or `jobs(bench)`, which
yields `harness.Job`s. The jobs of all the parts make one table, printed last.
"""

import os

# Before NumPy loads: every library gets one thread, so that ratios compare like with like.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import platform
import re
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from harness import Bench, job_table
from llvmlite.binding import get_host_cpu_name

PARTS = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("*.py"))
    if re.search(r"^def (tables|jobs)\(", path.read_text(encoding="utf-8"), re.MULTILINE)
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", metavar="PART", nargs="*", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--scale", type=float, default=1.0, help="share of the full input sizes to use")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}; choose from {', '.join(PARTS)}")
    parts = [import_module(name) for name in args.parts or PARTS]
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "scikit-learn"))
    print(
        f"{os.cpu_count()} cores ({get_host_cpu_name()}), {platform.system()}, "
        f"Python {platform.python_version()}, {libraries}.\n"
    )
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.scale, Path(folder))
        for part in parts:
            for table in part.tables(bench) if hasattr(part, "tables") else ():
                print(table, end="\n\n", flush=True)
        if with_jobs := [part for part in parts if hasattr(part, "jobs")]:
            print(job_table(job for part in with_jobs for job in part.jobs(bench)))


if __name__ == "__main__":
    main()
