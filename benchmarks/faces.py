"""The report and the web app."""

import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import xarray as xr
from harness import Bench, duration, markdown, seconds
from inventories import inventory

from scourcast.app.report import write_report
from scourcast.engine import assess


def _results(piers: int) -> xr.Dataset:
    """A row for each pier, with foundations, coordinates and a plan."""
    table = inventory(2 * piers).dropna(subset="velocity_fps").drop_duplicates(["bridge_id", "pier_id"])
    return assess(table.head(piers), budget=5_000_000)


@contextmanager
def _server(runs: Path) -> Iterator[httpx.Client]:
    line = [sys.executable, "-m", "scourcast.app", "serve", "--port", "0", "--runs", str(runs)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.findall(r"http://\S+", server.stdout.readline())[0]
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.terminate()


def _update(client: httpx.Client, width: int) -> float:
    pier = {"width": f"{width / 10}ft", "velocity": "6ft/s", "depth": "10ft", "d50": "1.8mm"}
    start = time.perf_counter()
    assert "html" in client.post("/view/pier", json=pier).json()
    return time.perf_counter() - start


def _upload(client: httpx.Client, table: bytes) -> None:
    run = client.post("/api/inventories", files={"inventory": table}).json()
    while run["state"] != "done":
        assert run["state"] != "failed", run
        time.sleep(0.02)
        run = client.get(run["url"]).json()


def tables(bench: Bench) -> Iterator[str]:
    piers, records, folder = bench.size(100_000), bench.size(100_000), bench.folder / "faces"
    knik = partial(bench.command, "assess", "-o", "knik")
    knik()  # compiles
    added = seconds(knik, 4) - seconds(partial(knik, "--no-report"), 4)
    large = seconds(partial(write_report, _results(piers), folder))
    with _server(bench.folder / "runs") as client:
        _update(client, 10)  # opens the connection
        updates = [_update(client, width) for width in range(20, 120)]
        uploads = [
            seconds(partial(_upload, client, bench.inventory_file(n).read_bytes())) for n in (20, records)
        ]
    rows = [
        ("One pier's update in the web app: median", duration(statistics.median(updates)), "100 ms"),
        ("The slowest of 100 updates", duration(max(updates)), ""),
        ("Upload to finished report, 20 records", duration(uploads[0]), ""),
        (f"Upload to finished report, {records:,} records", duration(uploads[1]), ""),
        ("What the report adds to the Knik run", duration(added), "6 s"),
        (f"Report, workbook and GeoJSON for {piers:,} piers", duration(large), "15 s"),
        ("The size of that report", f"{(folder / 'report.html').stat().st_size / 1e6:.1f} MB", "15 MB"),
    ]
    yield markdown("The report and the web app", ["", "Measured", "Target"], rows)
