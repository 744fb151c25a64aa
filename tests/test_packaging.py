import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("app", "engine", "scenarios", "sites", "physics")


def test_a_wheel_built_from_the_sdist_holds_every_module_and_data_file(tmp_path):
    source = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    wanted = {
        f"scourcast/{path.relative_to(source).as_posix()}" for path in source.rglob("*") if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("scourcast/")} == wanted


def test_assessing_needs_no_training_or_plotting_library(tmp_path):
    code = (
        "import sys; from scourcast.app.cli import main; main(['assess', '--no-report']);"
        "print({'sklearn', 'xgboost', 'shap', 'matplotlib', 'scipy.stats'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True, cwd=tmp_path
    )
    assert done.stdout.splitlines()[-1] == "set()"
