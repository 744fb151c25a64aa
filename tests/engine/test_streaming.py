import numpy as np
import pandas as pd
import pytest
import xarray as xr

from scourcast.engine import assess, bridge_table, open_results, pier_table, streaming
from scourcast.engine.results import tables, zarr_store
from scourcast.engine.results.spreadsheets import write_csv
from scourcast.engine.results.summary import summarise
from scourcast.engine.results.writing import write_results
from scourcast.scenarios.gauged import GaugedPeaks
from scourcast.sites.errors import InputError


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(streaming, "_BATCH_ROWS", 45)
    monkeypatch.setattr(streaming, "CHUNK", 110)
    monkeypatch.setattr(zarr_store, "CHUNK", 70)
    monkeypatch.setattr(tables, "_MERGED_ROWS", 50)


@pytest.mark.parametrize("order", ["shuffled", "sorted", "unnamed"])
def test_a_stream_gives_the_in_memory_result(tmp_path, varied_piers, order):
    piers = varied_piers.sort_values("bridge_id") if order == "sorted" else varied_piers.copy()
    if order == "unnamed":
        piers = piers.dropna(subset="velocity_mps").query("width_m > 0").assign(bridge_id=None).head(150)
    piers.to_parquet(tmp_path / "in.parquet", row_group_size=100, index=False)
    streamed, whole = tmp_path / "streamed", tmp_path / "whole"
    streamed.mkdir(), whole.mkdir()
    streaming.stream(tmp_path / "in.parquet", streamed, 2, chunk_size=40)
    write_results(assess(tmp_path / "in.parquet"), whole)
    xr.testing.assert_equal(open_results(streamed).load(), open_results(whole))
    assert {p.name: p.read_text() for p in streamed.glob("*.csv")} == {
        p.name: p.read_text() for p in whole.glob("*.csv")
    }


def test_a_stream_with_nothing_usable_says_why(tmp_path, varied_piers):
    varied_piers.assign(width_m=-1.0).to_parquet(tmp_path / "in.parquet")
    with pytest.raises(InputError, match="row 1, column 'width_m'"):
        streaming.stream(tmp_path / "in.parquet", tmp_path)


@pytest.fixture
def sound_bridges():
    """Sixty deep bridges with two piers in two floods, so that a batch ends inside one."""
    rows = pd.MultiIndex.from_product(
        [[f"Mill Road {number}" for number in range(60)], ["1", "2"], [100, 500]],
        names=["bridge_id", "pier_id", "return_period"],
    ).to_frame(index=False)
    known = {"attack_angle": 0, "debris": "none", "contraction_scour_m": 0, "degradation_m": 0, "d50_mm": 1}
    return rows.assign(
        **known,
        width_m=1 + rows.index // 2 / 100,
        velocity_mps=1 + rows["return_period"] / 500,
        depth_m=3,
        foundation_depth_m=5 + rows.index // 2 % 7,
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_stream_finds_strays_across_its_batches_and_lists_lost_bridges(tmp_path, sound_bridges):
    sound_bridges.loc[44, "bridge_id"] = "Mil Road 11"
    sound_bridges.loc[100:103, "velocity_mps"] = None
    sound_bridges.loc[200:203, "bridge_id"] = 'Two\n"lines"'
    sound_bridges.to_parquet(tmp_path / "in.parquet")
    streamed, whole = tmp_path / "streamed", tmp_path / "whole"
    streamed.mkdir(), whole.mkdir()
    returned = streaming.stream(tmp_path / "in.parquet", streamed, 2, chunk_size=30)
    results = assess(tmp_path / "in.parquet")
    assert set(results["status"].values[results["bridge_id"] == "Mill Road 11"]) == {"incomplete"}
    xr.testing.assert_equal(open_results(streamed).load(), results)
    assert str(returned) == str(summarise(results))
    write_csv(pier_table(results), whole / "piers.csv")
    write_csv(bridge_table(results), whole / "bridges.csv")
    assert "every row rejected" in (whole / "bridges.csv").read_text(encoding="utf-8")
    for name in ("piers.csv", "bridges.csv"):
        assert (streamed / name).read_bytes() == (whole / name).read_bytes()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_stream_scales_a_gauges_floods_to_each_drainage_area(tmp_path, sound_bridges):
    flows = np.exp(np.random.default_rng(1).normal(5, 0.4, 40)).round()
    pd.DataFrame({"year": range(1980, 2020), "peak_cms": flows}).to_csv(tmp_path / "peaks.csv", index=False)
    sound_bridges.assign(drainage_area_km2=100 + sound_bridges.index // 4).to_parquet(tmp_path / "in.parquet")
    peaks = GaugedPeaks(tmp_path / "peaks.csv", gauge_area=1e8)
    streaming.stream(tmp_path / "in.parquet", tmp_path, peaks=peaks)
    floods = open_results(tmp_path)["frequency_discharge"]
    assert (floods[-1] > 1.2 * floods[0]).all()
    xr.testing.assert_equal(floods, assess(tmp_path / "in.parquet", peaks=peaks)["frequency_discharge"])
