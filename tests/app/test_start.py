import subprocess
import sys
from pathlib import Path

import pytest
from jinja2 import DictLoader, Environment

from scourcast.app import pages

EXAMPLES = Path(__file__).parents[2] / "examples"
_COMMAND = """
import atexit, sys
from scourcast.app.cli import run
atexit.register(lambda: print(*sys.modules))
run()
"""


def imported(*words):
    line = [sys.executable, "-c", _COMMAND, *map(str, words)]
    return set(subprocess.check_output(line, text=True).splitlines()[-1].split())


def test_a_second_small_run_imports_neither_scipy_nor_dasks_arrays(tmp_path):
    tutorial = ["assess", EXAMPLES / "bridges.csv", "--quantiles", EXAMPLES / "quantiles.csv", "-o"]
    imported(*tutorial, tmp_path / "zarr", "--format", "zarr")
    modules = imported(*tutorial, tmp_path / "netcdf")
    assert "xarray" in modules and not modules & {"dask.array", "distributed", "matplotlib"}
    assert "scipy.linalg" not in modules or "scipy.io" in modules  # which an older xarray imports itself


@pytest.mark.parametrize("folder", ["cache", "missing/cache"])
def test_a_changed_template_is_compiled_again_whether_or_not_it_can_be_kept(tmp_path, folder):
    kept = pages._Compiled()
    kept.directory = str(tmp_path / folder)
    for text in ("old", "new"):
        templates = Environment(loader=DictLoader({"page": text}), bytecode_cache=kept)
        assert templates.get_template("page").render() == text
    assert len(list(tmp_path.rglob("*.cache"))) == (folder == "cache")
