"""The stored runs, what the page's form does with files, and inputs of every kind."""

import io
import json
import runpy
import shutil
import socket
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from scourcast.app.one_pier import INPUTS
from scourcast.app.web import accounts
from scourcast.app.web.notes import in_form_words, with_page_advice
from scourcast.app.web.roles import recognise
from scourcast.app.web.server import create_app

EXAMPLES = Path(__file__).parents[2] / "examples"
VERSION_1 = Path(__file__).with_name("runs-version-1.zip")  # never write it again
TABLE = b"bridge_id,pier_id,width_ft,velocity_fps,depth_ft\nA,1,4,6,9\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("runs")


@pytest.fixture(scope="module")
def client(folder):
    with TestClient(create_app(folder, shared=True), "http://127.0.0.1") as client:
        yield client


def send(client, files=(), **changes):
    uploads = [("files", file) for file in files]
    return client.post("/view/inventories", data={"changes": json.dumps(changes)}, files=uploads)


def ended(client, run_id):
    while "html" not in (view := client.get(f"/view/inventories/{run_id}").json()):
        time.sleep(0.02)
    return view


def test_a_run_stored_in_version_1_opens_whole_and_runs_again(client, folder):
    shutil.unpack_archive(VERSION_1, folder)
    url = "/api/inventories/" + "1" * 32
    run = client.get(url).json()
    assert (run["state"], run["options"]["budget"], run["summary"]["piers"]) == ("done", "600k", 1)
    assert run["inputs"] == [
        {"name": "piers.csv", "role": "inventory"},
        {"name": "floods.csv", "role": "quantiles"},
    ]
    assert all(client.get(address).content for address in run["files"].values())
    view = ended(client, run["id"])
    assert view["error"] == "" and "Mill Road" in view["html"] and "How fast as Velocity" in view["html"]
    (again,) = send(client, base=run["id"], options=run["options"]).json()["ids"]
    assert "floods.csv; budget $600,000" in ended(client, again)["html"]


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ('{"format_version": 2}', "from a later scourcast"),
        ('{"format_version": 1, "created": "2025-01-01T00:00Z", "state": "writing"}', "stopped before"),
        ('{"format_version": 1, "crea', "damaged"),
        ("[]", "damaged"),
    ],
)
def test_a_run_that_cannot_be_opened_is_listed_with_its_cause_and_can_be_deleted(
    client, folder, record, cause
):
    (run := folder / ("a" * 32)).mkdir()
    (run / "run.json").write_text(record)
    (folder / "my notes").mkdir(exist_ok=True)
    assert run.name in client.get("/view/inventories").json()["html"]
    assert cause in ended(client, run.name)["error"]
    assert send(client, [("piers.csv", TABLE)], base=run.name).status_code == 200
    assert (run / "run.json").read_text() == record
    assert client.delete("/api/inventories/my notes").status_code == 404
    assert client.delete(f"/api/inventories/{run.name}").status_code == 204 and not run.exists()


def test_runs_are_not_listed_to_a_connection_of_another_account(folder):
    with TestClient(create_app(folder), "http://127.0.0.1:8642", client=("127.0.0.1", 1)) as stranger:
        assert [stranger.get(f"/{part}/inventories").status_code for part in ("api", "view")] == [403, 403]


@pytest.mark.parametrize("platform", sorted({sys.platform, "win32"}))
def test_a_connection_of_our_own_is_known(monkeypatch, platform):
    pytest.importorskip("psutil")
    monkeypatch.setattr(accounts, "sys", SimpleNamespace(platform=platform))
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.create_connection(server.getsockname()) as ours,
    ):
        port = server.getsockname()[1]
        assert accounts.is_own(ours.getsockname(), port) and not accounts.is_own(("127.0.0.1", 1), port)


def test_a_projects_loose_files_are_one_model_and_its_foundation_depth_passes_to_no_other(client):
    project = runpy.run_path(str(EXAMPLES.parent / "tests/sites/rivers/conftest.py"))["elm_creek"]()
    options = {"foundation_depth": "80ft", "d50": "2mm"}
    elm, oak = (
        [(f"{name}.{kind}", text.encode()) for kind, text in project.items()] for name in ("Elm", "Oak")
    )
    (first,) = send(client, elm, options=options).json()["ids"]
    assert "Elm.zip; d50 2mm; foundation depth 80ft" in ended(client, first)["html"]
    run = client.get(f"/api/inventories/{first}").json()
    assert set(
        pd.read_csv(io.BytesIO(client.get(run["files"]["piers.csv"]).content))["foundation_depth_ft"]
    ) == {80}
    (second,) = send(client, oak, base=first, options=options).json()["ids"]
    assert "Oak.zip." in (html := ended(client, second)["html"]) and "80ft" not in html
    (alone,) = send(client, elm[1:2]).json()["ids"]
    assert "needs Elm.g01, which was not dropped with it" in ended(client, alone)["error"]


def test_a_table_without_flows_is_ranked_when_they_are_estimated(client):
    (first,) = send(client, [("plans.csv", b"bridge_id,width_ft,drainage_area_mi2\nA,4,120\n")]).json()["ids"]
    assert "no column gives velocity" in ended(client, first)["error"]
    (second,) = send(client, base=first, options={"estimate_flow": "True"}).json()["ids"]
    assert "plans.csv; flows estimated where blank" in ended(client, second)["html"]


def test_results_that_were_removed_by_hand_are_named(client, folder):
    (run,) = send(client, [("piers.csv", TABLE)]).json()["ids"]
    while client.get(f"/api/inventories/{run}").json()["state"] != "done":
        time.sleep(0.02)
    shutil.rmtree(folder / run / "results")
    assert "Assess the files again" in ended(client, run)["error"]
    assert client.get(f"/api/inventories/{run}/files/piers.csv").status_code == 404
    shutil.rmtree(folder / run / "inputs")
    assert "piers.csv is gone" in send(client, base=run).json()["error"]


@pytest.mark.parametrize(
    ("content", "role"),
    [
        (TABLE, "inventory"),
        (b"Bridge,Pier width,Speed\nA,1,2\n", "inventory"),
        ((EXAMPLES / "bridges.csv").read_bytes(), "inventory"),
        ((EXAMPLES / "quantiles.csv").read_bytes(), "quantiles"),
        ((EXAMPLES / "sections.csv").read_bytes(), "sections"),
        ((EXAMPLES / "state.csv").read_bytes(), "nbi"),
        (b"water_year,peak_cfs\n1990,100\n1991,200\n", "peaks"),
        (b'[[scenario]]\nname = "Melt"\nvelocity = 1.2\n', "scenarios"),
        (b"[plan]\nhorizon = 20\n", "assumptions"),
        (b"date,flow_cfs\n1990-04-01,100\n1991-05-01,200\n", "peaks"),
        (b"bridge_id,foundation_depth_ft\nA,8\n", "foundations"),
        (b"time,flow_cfs\n2025-04-02 10:00,100\n2025-04-02 11:00,200\n", "readings"),
        (b"time,flow_cfs,velocity_fps\n2025-04-02 10:00,100,1\n2025-04-02 11:00,200,2\n", "readings"),
        (b'{"primaryName": "Stage", "data": []}', "readings"),
        (b"bridge_id,gauge\nA,USGS-01234567\n", "gauges"),
        (b"Call the county.", ""),
        (b"\x89PNG\r\n\x1a\n\0\0", ""),
        (b"", ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_is_known_by_its_contents(tmp_path, content, role):
    (tmp_path / "upload").write_bytes(content)
    assert recognise(tmp_path / "upload") == role


@pytest.mark.parametrize(
    ("message", "worded"),
    [
        (
            "no column gives velocity. If 'Vel. Total' is its velocity, add --column 'Vel. Total, a=velocity_fps' "
            "(or =velocity_mps). Headers not recognised: 'Vel. Total'.",
            "no column gives velocity. If 'Vel. Total' is its velocity, match it under Columns. "
            "Headers not recognised: 'Vel. Total'.",
        ),
        (
            "no unit. Put it in the header, as in a or b, or add --units us or --units si.",
            "no unit. Put it in the header, as in a or b, or choose the units under More options.",
        ),
        ("Two sheets. Choose one, as in --sheet 'No. 2'.", "Two sheets. Name the sheet under More options."),
        ("'A' is read. Choose another with --sheet.", "'A' is read. Name the sheet under More options."),
        ("row 2, value '--units': not a number.", "row 2, value '--units': not a number."),
    ],
)
def test_advice_for_the_command_line_becomes_the_pages(message, worded):
    assert with_page_advice(message) == worded


def test_a_message_calls_inputs_what_the_form_calls_them():
    assert (
        in_form_words("length: give it or width_normal, not 'd84'.")
        == "Length: give it or Projected width, not 'd84'."
    )


FIGURES = st.sampled_from(
    [0, -0.0, 1e-320, 1e-9, 0.001, 1, 14.9, 99, 180, 999, 1e308, float("nan"), float("inf")]
)
VALUES = (
    FIGURES
    | FIGURES.map(str)
    | st.text(max_size=8)
    | st.sampled_from(["sharp", "circular", "\ud800", None, [], "5h"])
)


@given(st.dictionaries(st.sampled_from([*INPUTS, "confidence", "method"]), VALUES, max_size=3))
def test_no_pier_gives_a_server_error(client, changes):
    body = json.dumps({"width": 5, "velocity": 6, "depth": 10, "units": "si"} | changes)
    for route in ("/api/pier", "/view/pier"):
        assert client.post(route, content=body, headers={"Content-Type": "application/json"}).status_code in (
            200,
            422,
        )


@pytest.mark.parametrize(
    "name", ["..", "nul.csv", "a\tb:c?.csv", "\N{BRIDGE AT NIGHT}" * 300, "橋" * 300, ". .", "-"]
)
def test_any_name_of_a_file_serves(client, name):
    (run,) = send(client, [(name, b"a,b\n1,2\n")]).json()["ids"]
    assert "no column gives" in ended(client, run)["error"]


@pytest.mark.parametrize(
    "changes",
    [
        {"options": {"budget": "1e999"}},
        {"options": {"confidence": "nan"}},
        {"options": {"horizon": "nan"}},
        {"options": {"flow_factor": "-1"}},
        {"options": {"colour": "red"}},
        {"options": {"sheet": "\ud800"}, "roles": {"x": "y"}},
        {"options": {"budget": "\ud800"}},
        {"columns": {"width_ft": "colour"}},
        {"columns": {"width_ft": "depth_ft"}},
        {"base": "../elsewhere"},
        {"base": 7},
    ],
    ids=ascii,
)
def test_a_bad_form_gets_a_message(client, changes):
    sent = send(client, [("piers.csv", TABLE)], **changes)
    error = sent.json()["error"] if sent.status_code == 422 else ended(client, sent.json()["ids"][0])["error"]
    assert error and "scourcast failed" not in error
    assert client.get("/view/inventories").status_code == 200


@pytest.mark.parametrize("route", ["/api/inventories", "/view/inventories", "/api/pier"])
@pytest.mark.parametrize(
    "kind", ["application/json", "multipart/form-data", "multipart/form-data; boundary=x"]
)
@pytest.mark.parametrize("body", [b"", b"\xff\xfe", b"[" * 5000, b"--x\r\nbroken"], ids=len)
def test_a_malformed_request_is_refused(client, route, kind, body):
    answer = client.post(route, content=body, headers={"Content-Type": kind})
    assert answer.status_code in (400, 422) and answer.json()["error"]
