import json
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

from scourcast.engine import assess, open_results
from scourcast.sites import knik_river
from scourcast.sites.errors import InputError

HEADER = "bridge_id,pier_id,width_ft,velocity_fps,depth_ft,d50_mm\n"
GOOD = "007,1,5,6,10,1.8\n"
PIER = ["--width", "5ft", "--velocity", "6ft/s", "--depth", "10ft", "--d50", "1.8mm"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def run(scourcast):
    def run(text, *options):
        Path("in.csv").write_text(text)
        return scourcast("assess", "in.csv", "-o", "out", "--no-report", *options)

    return run


def visible(folder="out"):
    return {path.name: path.read_bytes() for path in Path(folder).glob("[!.]*")}


def test_knik_runs_with_no_arguments(scourcast):
    outcome = scourcast("assess", "--no-report")
    assert outcome.code == 0
    assert "8 piers from 20 records" in outcome.out
    stored = xr.load_dataset("scourcast-results/envelopes.nc")
    xr.testing.assert_identical(stored, assess(knik_river()))
    assert stored.duration.attrs["units"] == "s"
    table = pd.read_csv("scourcast-results/piers.csv")
    promised = "rank bridge_id pier_id envelope_ft envelope_upper_ft hec18_ft governing_scenario driver"
    assert {*promised.split(), "in_domain", "assumed"} <= set(table)


def test_bad_rows_are_listed_and_never_outlive_their_run(run):
    outcome = run(HEADER + GOOD + "007,2,5,fast,10,1.8\n007,3,-5,6,10,1.8\n", "--json")
    assert (outcome.code, json.loads(outcome.out)["rejected_rows"]) == (3, 2)
    rejected = pd.read_csv("out/rejected.csv")[["source_row", "column", "value"]]
    assert rejected.to_numpy().tolist() == [[3, "velocity_fps", "fast"], [4, "width_ft", "-5"]]
    assert run(HEADER + GOOD).code == 0
    assert set(visible()) == {"envelopes.nc", "piers.csv"}
    assert pd.read_csv("out/piers.csv", dtype=str)["bridge_id"].tolist() == ["007"]


@pytest.mark.parametrize(
    ("text", "options", "code", "message"),
    [
        (HEADER + "A,1,5,99,10,1\n", [], 1, "row 2, column 'velocity_fps'"),
        (HEADER.replace("_ft", "") + GOOD, [], 1, "--units"),
        (HEADER + GOOD, ["--workers", "0"], 2, "1 or more"),
        (HEADER + GOOD, ["--confidence", "95"], 2, "onfidence"),
        (HEADER + GOOD, ["--scenarios", "absent.toml"], 1, "absent.toml"),
    ],
)
def test_a_refused_run_writes_nothing(run, text, options, code, message):
    outcome = run(text, *options)
    assert outcome.code == code
    assert message in outcome.err
    assert not Path("out").exists()


def test_the_inventory_is_never_overwritten(scourcast):
    Path("piers.csv").write_text(HEADER + GOOD)
    assert scourcast("assess", "piers.csv", "-o", ".", "--no-report").code == 1
    assert visible(".") == {"piers.csv": (HEADER + GOOD).encode()}


def test_an_unwritable_place_is_named(run):
    Path("out").write_text("a file")
    assert "Cannot write to out" in run(HEADER + GOOD).err


def test_a_name_cannot_steer_the_terminal(run):
    outcome = run(HEADER + "[red]A\x1b[2J,1,5,6,10,1.8\n")
    assert "[red]A" in outcome.out
    assert "\x1b" not in outcome.out


_STOP_WHILE_WRITING = """
import os, scourcast.engine.results.writing as writing
writing.finish_tables = lambda *_, **__: os.kill(os.getpid(), {})
"""
_FULL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"


@posix
@pytest.mark.parametrize("trouble", ["SIGINT", "SIGKILL", "full disk"])
def test_trouble_while_writing_leaves_earlier_results_intact(run, trouble):
    run(HEADER + GOOD)
    before = visible()
    Path("other.csv").write_text(HEADER + GOOD * 20, encoding="utf-8")
    setup = (
        _FULL_DISK if trouble == "full disk" else _STOP_WHILE_WRITING.format(int(getattr(signal, trouble)))
    )
    code = f"{setup}\nfrom scourcast.app.cli import run\nrun()"
    done = subprocess.run(
        [sys.executable, "-c", code, "assess", "other.csv", "-o", "out", "--no-report"], capture_output=True
    )
    assert done.returncode == {"SIGINT": 130, "SIGKILL": -9, "full disk": 1}[trouble]
    assert b"Traceback" not in done.stderr
    assert visible() == before


def test_newer_and_damaged_results_are_refused(tmp_path):
    assess(knik_river()).assign_attrs(format_version=3).to_netcdf(tmp_path / "envelopes.nc")
    with pytest.raises(InputError, match="format version 3"):
        open_results(tmp_path)
    (tmp_path / "envelopes.nc").write_bytes((tmp_path / "envelopes.nc").read_bytes()[:5000])
    with pytest.raises(InputError, match="damaged"):
        open_results(tmp_path)


def test_predict_agrees_with_assess(scourcast, run):
    pier = json.loads(scourcast("predict", *PIER, "--json").out)
    run(HEADER + GOOD)
    stored = open_results("out").sel(scenario="baseline", record=0)
    assert pier["scour"] == pytest.approx(float(stored.scour) / 0.3048)
    assert pier["equations"]["hec18"] == pytest.approx(
        2 * 1.1 * 1.1 * 5**0.65 * 10**0.35 * (6 / 322**0.5) ** 0.43, rel=1e-3
    )
    shown = scourcast("predict", *PIER).out
    assert all(name in shown for name in (*pier["members"], *pier["equations"], "Assumed: length 5 ft"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (PIER[2:], "width: missing"),
        (["--width", "5", *PIER[2:]], "5ft or 5m"),
        (["--width=-5ft", *PIER[2:]], "width:"),
    ],
)
def test_predict_says_what_to_type(scourcast, options, message):
    outcome = scourcast("predict", *options)
    assert outcome.code == 2
    assert message in outcome.err
