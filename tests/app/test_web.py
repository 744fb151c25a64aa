"""The JSON endpoints, and what the server refuses."""

import json
import socket
import threading
import time
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from scourcast.app.web import guard, runs
from scourcast.app.web.server import create_app

EXAMPLES = Path(__file__).parents[2] / "examples"
PIER = {"width": "5ft", "velocity": "6ft/s", "depth": "10ft", "d50": "1.8mm"}
TABLE = b"bridge_id,pier_id,width_ft,velocity_fps,depth_ft\nA,1,4,6,9\n"


@pytest.fixture
def client(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temp"))
    with TestClient(create_app(tmp_path / "runs", shared=True), "http://127.0.0.1:8642") as client:
        yield client
    assert list((tmp_path / "temp").iterdir()) == []


def send(client, content=TABLE, name="piers.csv", files=None, **options):
    return client.post(
        "/api/inventories", files={"inventory": (name, content), **(files or {})}, data=options
    )


def finish(client, started):
    run = started.json()
    while run["state"] not in ("done", "failed"):
        time.sleep(0.02)
        run = client.get(run["url"]).json()
    return run


def stored(tmp_path):
    return sorted(path.name for path in (tmp_path / "runs").rglob("[!.]*") if path.is_file())


@pytest.mark.parametrize("method", ["field", "published"])
def test_one_pier_is_the_command_lines_with_an_explanation_that_adds_up(client, scourcast, method):
    words = [word for name, value in PIER.items() for word in (f"--{name}", value)]
    printed = json.loads(scourcast("predict", *words, "--method", method, "--json").out)
    pier = client.post("/api/pier", json=PIER | {"method": method}).json()
    explanation, beyond = pier.pop("explanation"), pier.pop("beyond")
    assert pier == printed
    assert explanation["base"] + sum(explanation["contributions"].values()) == pytest.approx(
        pier["scour"], abs=1e-3
    )
    assert ("width_normal" in beyond, pier["in_domain"]) == (method == "published", method == "field")


def test_impossible_inputs_get_one_caution_from_the_api_and_from_predict(client, scourcast):
    changes = {"d50": "100mm", "bed": "cohesive"}
    assert "cohesive bed" in client.post("/api/pier", json=PIER | changes).json()["caution"]
    printed = scourcast("predict", *(f"--{name}={value}" for name, value in (PIER | changes).items()))
    assert "Check the inputs: a cohesive bed" in printed.out and printed.err == ""


def test_a_bare_number_needs_units(client):
    bare = {"width": 5, "velocity": 6, "depth": 10, "d50": 1.8}
    assert client.post("/api/pier", json=bare).status_code == 422
    assert (
        client.post("/api/pier", json=bare | {"units": "us"}).json()
        == client.post("/api/pier", json=PIER).json()
    )


@pytest.mark.parametrize(
    "change",
    [
        {"width": "-1ft"},
        {"depth": ""},
        {"nose": "wavy"},
        {"velocity": True},
        {"colour": "red"},
        {"method": "x"},
    ],
)
def test_a_bad_input_is_named(client, change):
    answer = client.post("/api/pier", json=PIER | change)
    assert (answer.status_code, answer.json()["input"]) == (422, *change)


def test_an_inventory_with_floods_and_a_budget_gives_the_command_lines_plan(client, scourcast, tmp_path):
    scourcast(
        "assess",
        EXAMPLES / "bridges.csv",
        "--quantiles",
        EXAMPLES / "quantiles.csv",
        *("--sections", EXAMPLES / "sections.csv", "--flow-factor", 1.2, "--horizon", 30),
        "--budget",
        4e5,
        "--no-report",
        "-o",
        "out",
    )
    sides = {"quantiles": ("q.csv", (EXAMPLES / "quantiles.csv").read_bytes())}
    sides["sections"] = ("s.csv", (EXAMPLES / "sections.csv").read_bytes())
    run = finish(
        client,
        send(
            client,
            (EXAMPLES / "bridges.csv").read_bytes(),
            files=sides,
            budget="400k",
            flow_factor="1.2",
            horizon="30",
        ),
    )
    assert "<td>q.csv</td>" in client.get(run["files"]["report.html"]).text
    assert "Mill Road" in client.get(f"{run['url']}/sheet?bridge=mill road").text
    for query in ("bridge=Oak", "rank=0", f"rank={10**30}", "rank=x"):
        assert client.get(f"{run['url']}/sheet?{query}").status_code == 422
    assert run["records_done"] == run["records"] == run["summary"]["records"]
    for name in ("plan.csv", "piers.csv"):
        assert client.get(run["files"][name]).content == Path("out", name).read_bytes()
    assert stored(tmp_path) == sorted([*run["files"], "piers.csv", "q.csv", "s.csv", "run.json"])
    assert client.delete(run["url"]).status_code == 204
    assert (client.get(run["files"]["plan.csv"]).status_code, stored(tmp_path)) == (404, [])


def test_a_gauge_table_and_several_readings_add_a_flood_watch(client):
    table = b"bridge_id,width_ft,velocity_fps,depth_ft,discharge_cfs,return_period\nA,4,6,9,5000,100\n"
    files = [("inventory", ("a.csv", table)), ("gauges", ("g.csv", b"bridge_id,gauge\nA,G1\n"))]
    for row in (b"G1,2025-04-02T13:00Z,9000\n", b"G1,2025-04-02T14:00Z,10\n"):
        files.append(("readings", ("r.csv", b"gauge,time,discharge_cfs\n" + row)))
    run = finish(client, client.post("/api/inventories", files=files, data={"at": "2025-04-02T14:00Z"}))
    assert run["summary"]["watch"]["counts"]["close"] == 1 and "watch.html" in run["files"]


def test_an_excel_template_is_read_back(client):
    run = finish(client, send(client, client.get("/api/template").content, "inventory.xlsx"))
    assert (run["summary"]["bridges"], run["rejected"]) == (1, [])


def test_a_files_name_is_only_shown(client, tmp_path):
    run = finish(client, send(client, name="../../escaped.csv"))
    assert run["summary"]["source"] == "escaped.csv"
    assert [path.parents[3].name for path in tmp_path.rglob("escaped.csv")] == ["runs"]
    assert client.get(f"{run['url']}/files/..%5Cuploads").status_code == 404


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02" * 99, b"PK\x03\x04 cut short", b"a,b\n1,2\n"])
def test_an_unreadable_upload_fails_under_its_own_name(client, tmp_path, content):
    run = finish(client, send(client, content, "mine.csv"))
    assert (
        run["state"] == "failed" and run["error"].startswith("mine.csv") and str(tmp_path) not in run["error"]
    )
    assert stored(tmp_path) == ["mine.csv", "run.json"]


def test_a_report_that_is_passed_on_does_not_say_where_the_run_is_kept(client, tmp_path):
    table = b"bridge_id,width_ft,velocity_fps,depth_ft,foundation_depth_ft\nA,4,6,9,5\n"
    floods = {"quantiles": ("q.csv", b"bridge_id,return_period,discharge_cfs\nZ,10,50\nZ,100,90\n")}
    run = finish(client, send(client, table, files=floods))
    for page in (
        client.get(address).text for address in (run["files"]["report.html"], f"{run['url']}/sheet")
    ):
        assert "q.csv" in page and tmp_path.name not in page and run["id"] not in page


def test_a_runs_warnings_become_its_notes(client):
    assert "flume" in finish(client, send(client, method="published"))["notes"][0]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example:8642"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_sites_cannot_drive_the_server(client, headers):
    assert client.post("/api/inventories", files={"inventory": TABLE}, headers=headers).status_code == 403
    assert client.get("/api/template", headers=headers).status_code == 403


def test_a_link_from_another_site_opens_the_page_but_not_in_a_frame(client):
    page = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"})
    assert (page.status_code, page.headers["X-Frame-Options"]) == (200, "DENY")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert client.get("/docs").status_code == 404
    assert "/api/pier" in client.get("/api/openapi.json").json()["paths"]


def test_sizes_past_the_limits_are_refused(client, monkeypatch):
    monkeypatch.setattr(guard, "MAX_UPLOAD_MB", 1)
    assert send(client, TABLE * 20_000).status_code == 413
    assert client.post("/api/pier", json=PIER | {"nose": "x" * 20_000}).status_code == 413
    assert client.post("/api/inventories", content=iter([TABLE])).status_code == 411


def test_a_full_queue_says_so_and_a_waiting_run_can_be_deleted(client, monkeypatch, tmp_path):
    release = threading.Event()
    monkeypatch.setattr(runs, "MAX_WAITING", 2)
    monkeypatch.setattr(runs, "work_on", lambda *_: release.wait())
    first, second, third = (send(client) for _ in range(3))
    assert third.status_code == 429
    client.delete(second.json()["url"])
    assert client.get(second.json()["url"]).status_code == 404
    release.set()
    finish(client, first)
    last = finish(client, send(client))
    assert [run["id"] for run in client.get("/api/inventories").json()] == [last["id"], first.json()["id"]]
    assert len(list((tmp_path / "runs").iterdir())) == 2


def test_a_port_in_use_is_named(scourcast):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = scourcast("serve", "--port", taken.getsockname()[1])
    assert outcome.code == 1 and "is in use" in outcome.err
