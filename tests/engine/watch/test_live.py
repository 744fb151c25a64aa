"""Against a stand-in for the two services, on loopback."""

import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest

from scourcast.sites.gauges.client import Services
from scourcast.sites.gauges.live import Live

LOW = {-2: 0.2, -1: 0.2, 0: 0.2}
GAUGES = {"A": "00000001", "B": "ABCD1", "C": "WXYZ2"}
KEY = "made-up-key-0123"


@pytest.fixture
def live(server, rivers):
    server.rows = rivers.rows("USGS-00000001", LOW)
    server.noaa = {f"gauges/{gauge}/stageflow": rivers.stageflow(LOW) for gauge in ("ABCD1", "WXYZ2")}
    with Live(Services.from_environment(backoff=0.001, timeout=5)) as found:
        yield found


def test_the_command_pages_reads_kcfs_and_keeps_its_secrets(scourcast, server, rivers, monkeypatch):
    monkeypatch.setenv("USGS_API_KEY", KEY)
    server.page_rows = 2
    server.rows = rivers.rows(
        "USGS-00000001", {-4: 0.2, -3: 0.2, **LOW, -5: 1.1}
    )  # the crest is on the last page
    server.noaa["gauges/ABCD1/stageflow"] = rivers.stageflow({-1: 0.75, 0: None})
    server.noaa["gauges/ABCD1/ratings"] = {
        **{"stageUnits": "ft", "flowUnits": "cfs"},
        "data": [{"stage": 0, "flow": 0}, {"stage": 40, "flow": 2 * rivers.trigger}],
    }
    server.failures["WXYZ2"] = [(403, {"description": f"bad key {KEY}"})]
    rivers.inventory.assign(bridge_id=["Alder", "Birch", "Cedar"]).to_csv("piers.csv", index=False)
    rivers.save("gauges.csv", "bridge_id,gauge\nAlder,00000001\nBirch,ABCD1\nCedar,WXYZ2\n")
    done = scourcast(
        "watch", "piers.csv", "--gauges", "gauges.csv", "--live", "--at", rivers.iso(0), "-o", "out"
    )
    table = pd.read_csv("out/watch.csv")
    assert (done.code, table["action"].tolist()) == (6, ["close", "inspect", "no data"])
    assert table["discharge_cfs"][1] == pytest.approx(0.75 * rivers.trigger)
    assert table["trigger_stage_ft"][1] == pytest.approx(20, abs=0.01)
    assert [headers.get("X-Api-Key") for path, headers in server.requests if "usgs/" in path] == [KEY] * 3
    assert KEY not in str([request for request in server.requests if "noaa/" in request[0]])
    assert not any(name in str(server.requests) for name in table["bridge_id"])
    assert KEY not in done.out + done.err + str([path.read_bytes() for path in Path("out").iterdir()])


def test_only_live_asks(scourcast, server, rivers):
    rivers.inventory.to_csv("piers.csv", index=False)
    rivers.save("gauges.csv", "bridge_id,gauge\nA,00000001\n")
    assert scourcast("watch", "piers.csv", "--gauges", "gauges.csv").code == 4
    assert server.requests == []


def test_no_forecast_is_normal(live, rivers):
    table = rivers.watch(gauges=GAUGES, live=live)
    assert table["action"].tolist() == ["normal"] * 3 and table["crest_cfs"].isna().all()


@pytest.mark.parametrize("gauge", ["00000001", "ABCD1"])
@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ((429, "", {"Retry-After": 0}), "(429)"),
        ((500, "oops"), "(500)"),
        ((403, {"code": "API_KEY_INVALID"}), "(403)"),
        ((200, "<!DOCTYPE html><title>Maintenance</title>"), "web page"),
        ((302, "", {"Location": "/blog"}), "web page"),
        ((200, ""), "is empty"),
        ((200, '{"features": [{"prop'), "cut off"),
        ((200, "{}", {"Content-Length": 99}), "cut off"),
        ((200, {"code": 13}), "'s answer is"),
    ],
    ids=range(9),
)
def test_a_failure_gives_no_data_and_the_others_carry_on(live, server, rivers, gauge, failure, words):
    server.failures[gauge] = [failure] * 3
    table = rivers.watch(gauges=GAUGES, live=live)
    assert table["action"].tolist() == ["no data", "normal", "normal"]
    assert GAUGES[table.index[0]] == gauge and words in table["reason"].iloc[0]


def test_a_timeout(server, rivers):
    server.failures["00000001"] = [(None, 1)] * 3
    with Live(Services.from_environment(backoff=0.001, timeout=0.05)) as live:
        row = rivers.watch(live=live).loc["A"]
    assert row["action"] == "no data" and "timed out" in row["reason"]


@pytest.mark.parametrize(
    ("shares", "qualifier", "words"),
    [
        ({-5: 0.2}, None, "stale"),
        ({-1: 0.2, 0: None}, "ICE", "ice"),
        ({0: None}, "FLOOD", "damaged"),
        ({}, None, "USGS has no"),
    ],
)
def test_a_silent_gauge(live, server, rivers, shares, qualifier, words):
    server.rows = rivers.rows("USGS-00000001", shares, qualifier)
    row = rivers.watch(live=live).loc["A"]
    assert row["action"] == "no data" and words in row["reason"]


def test_unknown_ids(live, server, rivers):
    table = rivers.watch(gauges={"A": "ZZZZ9", "B": "NWM-7", "C": "../1234567"}, live=live)
    assert table["action"].tolist() == ["no data"] * 3
    assert all("this id" in reason for reason in table["reason"])
    assert "1234567" not in str(server.requests)


@pytest.mark.parametrize(("share", "action"), [(0.2, "no data"), (1.2, "close")])
def test_a_lost_page_keeps_what_came_before_it(live, server, rivers, share, action):
    server.rows, server.page_rows = rivers.rows("USGS-00000001", {0: share, -1: 0.2}), 1
    server.failures["offset=1"] = [(500, "")] * 3
    assert rivers.watch(live=live).loc["A", "action"] == action


def test_a_next_page_elsewhere_or_without_end_is_not_followed(live, server, rivers):
    other_scheme, again = (
        f"{server.address}/usgs/00000001".replace("http", name) for name in ("https", "http")
    )
    for following, words in ((other_scheme, "another server"), (again, "no last page")):
        server.failures["00000001"] = [(200, rivers.page(server.rows, following))] * 2
        assert words in rivers.watch(live=live).loc["A", "reason"]


def test_it_backs_off(live, server, rivers, monkeypatch):
    monkeypatch.setattr(time, "sleep", (waits := []).append)
    server.failures["00000001"] = [(429, "", {"Retry-After": 7}), (503, "")]
    assert rivers.watch(live=live).loc["A", "action"] == "normal"
    assert waits == [7, 0.002]
    server.failures["00000001"], server.requests = [(429, "", {"Retry-After": 900})], []
    assert [rivers.watch(live=live).loc["A", "action"] for _ in range(2)] == ["no data"] * 2
    assert len(server.requests) == 1


def test_a_service_that_keeps_refusing_is_left_alone(live, server, rivers):
    server.failures["noaa"] = [(429, "")] * 999
    found = live.read({f"AB{number:02}1": 0 for number in range(100)})
    assert len(found.faults) == 100 and len(server.requests) < 30


def test_gauges_go_in_batches_and_back_to_their_last_reading(live, server, rivers):
    gauges = [{"bridge_id": "A", "gauge": f"{number:08}"} for number in range(1, 251)]
    rivers.watch(gauges=gauges, live=live, state="state")
    assert len(server.requests) == 3
    rivers.watch(live=live, state="state", hours=200)
    assert parse_qs(urlsplit(server.requests[-1][0]).query)["time"] == [f"{rivers.iso(0)}/{rivers.iso(200)}"]


def test_a_reach(live, server, rivers):
    def run(key, shares):
        data = [{"validTime": rivers.iso(at), "flow": share * rivers.trigger} for at, share in shares.items()]
        series = {"referenceTime": rivers.iso(-2), "units": "ft³/s", "data": data}
        return {"reach": {"reachId": "77"}, "longRange": {}, key: {"series": series}}

    for analysis, ahead, action in ((LOW, 1.5, "close"), (LOW, 0.3, "normal"), ({}, 0.3, "normal")):
        server.noaa["reaches/77/streamflowanalysis_assimilation"] = run("analysisAssimilation", analysis)
        server.noaa["reaches/77/streamflowshort_range"] = run("shortRange", {-1: 0.2, 1: 0.2, 4: ahead})
        assert rivers.watch(gauges={"A": "NWM-77"}, live=live).loc["A", "action"] == action
    assert rivers.watch(gauges={"A": "NWM-77"}, live=live, hours=9).loc["A", "action"] == "no data"
