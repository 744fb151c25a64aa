import pytest
import xarray as xr

from scourcast.engine import assess, open_results, streaming
from scourcast.engine.results import tables, zarr_store
from scourcast.engine.results.writing import write_results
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
