"""Results stored by a release must open whole in every later one. Never regenerate the samples."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from scourcast.engine import bridge_table, open_results, pier_table, plan_table, rejected_table

TABLES = {"piers": pier_table, "bridges": bridge_table, "plan": plan_table, "rejected": rejected_table}


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


@pytest.fixture
def stored(tmp_path, version):
    shutil.unpack_archive(Path(__file__).with_name(f"version-{version}.zip"), tmp_path / "stored")
    return tmp_path / "stored"


@pytest.mark.parametrize("name", ["envelopes.nc", "envelopes.zarr"])
def test_stored_results_give_the_tables_that_were_written_with_them(stored, version, name):
    results = open_results(stored / name)
    assert results.attrs["format_version"] == version
    for table, build in TABLES.items():
        build(results).to_csv(stored / "rebuilt.csv", index=False)
        expected = pd.read_csv(stored / f"{table}.csv")
        pd.testing.assert_frame_equal(
            pd.read_csv(stored / "rebuilt.csv")[list(expected)], expected, check_dtype=False
        )


def test_stored_results_give_a_report(stored, scourcast):
    outcome = scourcast("report", stored)
    assert outcome.code == 0 and "No explanation" not in outcome.err
    assert "Quarry Lane" in (stored / "report.html").read_text(encoding="utf-8")
