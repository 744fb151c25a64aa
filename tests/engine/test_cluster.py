"""A real scheduler and two worker processes, on loopback."""

import socket
from pathlib import Path

import psutil
import pytest
import xarray as xr
from distributed import Client, LocalCluster

from scourcast.engine import assess, open_results, scheduling


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None, silence_logs=50
    ) as cluster:
        yield cluster


def test_the_command_runs_on_a_scheduler(cluster, scourcast, varied_piers):
    varied_piers.to_csv("in.csv", index=False)
    outcome = scourcast(
        "assess", "in.csv", "-o", "out", "--no-report", "--scheduler", cluster.scheduler_address
    )
    assert outcome.code == 3
    assert cluster.scheduler.n_tasks > 0
    xr.testing.assert_equal(open_results("out").scour, assess("in.csv").scour)


def test_so_does_a_stream(cluster, scourcast, varied_piers):
    varied_piers.assign(foundation_depth_m=4.0).to_parquet("in.parquet")
    for name, words in {"there": ["--scheduler", cluster.scheduler_address], "here": []}.items():
        assert scourcast("assess", "in.parquet", "--format", "zarr", "-o", name, *words).code == 3
    xr.testing.assert_equal(open_results("there"), open_results("here"))
    assert Path("there/bridges.csv").read_bytes() == Path("here/bridges.csv").read_bytes()


def test_an_active_client_survives_a_killed_worker(cluster, varied_piers):
    local = assess(varied_piers)
    with Client(cluster) as client:
        victims = [next(iter(cluster.workers.values())).pid]
        before = cluster.scheduler.n_tasks

        def kill_midway(done, total):
            if victims and done > total / 3:
                psutil.Process(victims.pop()).kill()

        remote = assess(varied_piers, chunk_size=15, progress=kill_midway)
        assert not victims and client.cluster.scheduler.n_tasks > before + 20
    xr.testing.assert_identical(remote, local)


def test_an_unreachable_scheduler_is_named(scourcast, monkeypatch, tmp_path):
    monkeypatch.setattr(scheduling, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        outcome = scourcast("assess", "--scheduler", address)
    assert outcome.code == 1
    assert f"Cannot reach a dask scheduler at {address}" in outcome.err
    assert list(tmp_path.iterdir()) == []
