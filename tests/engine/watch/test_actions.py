import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from scourcast.engine.watch import record_inspections, watch
from scourcast.sites.errors import InputError, UsageError
from scourcast.sites.gauges import joined

ORDER = ["close", "inspect", "no data", "normal"]
LOW = {-2: 0.2, -1: 0.2, 0: 0.2}
BOTH = {"A": "00000001", "B": "00000002"}


@pytest.mark.parametrize(
    ("shares", "action", "words"),
    [
        ({0: 0.69}, "normal", "is below"),
        ({0: 0.71}, "inspect", "near the trigger"),
        ({0: 1.001}, "close", "above the trigger"),
        ({-2: 0.4, 0: 0.65}, "inspect", "rate of rise"),
        ({-2: 0.6, 0: 0.85}, "close", "rate of rise"),
        ({-5: 0.6, -3: 0.85, 0: 0.85}, "close", "after a fast rise"),
        ({-5: 0.6, -3: 0.85, 0: 0.6}, "normal", "is below"),
        ({-9: 1.1, -5: 0.6, 0: 0.2}, "close", "until an inspection is recorded"),
        ({-20: 0.8, 0: 0.2}, "inspect", "may hide a crest"),
        ({-20: 0.2, 0: 0.2}, "normal", "have a gap"),
        ({-1: 0.2, 1: 5}, "normal", "is below"),  # a replay does not see ahead
        ({-4: 0.2}, "no data", "stale"),
        ({-1: None, 0: None}, "no data", "no good reading"),
        ({-30: 0.8}, "inspect", "stale"),
        ({-30: 1.2}, "close", "stale"),
    ],
)
def test_readings(rivers, shares, action, words):
    row = rivers.watch(rivers.usgs(shares)).loc["A"]
    assert row["action"] == action and words in row["reason"]


@pytest.mark.parametrize(
    ("forecast", "action", "hours"),
    [
        ({6: 0.6}, "normal", None),
        ({6: 0.8}, "inspect", None),
        ({6: 0.6, 18: 1.4}, "inspect", 12),
        ({6: 1.8}, "close", 3),
    ],
)
def test_forecasts(rivers, forecast, action, hours):
    row = rivers.watch(rivers.save("ABCD1.json", rivers.stageflow(LOW, forecast)), gauges={"A": "abcd1"}).loc[
        "A"
    ]
    assert row["action"] == action
    assert row["hours_left"] == pytest.approx(hours or float("nan"), abs=0.11, nan_ok=True)
    assert row["crest_cfs"] == pytest.approx(max(forecast.values()) * rivers.trigger)


def test_the_latest_forecast_that_had_been_issued_counts(rivers):
    issues = [(-20, 1.5), (-2, 0.3), (2, 1.5)]
    files = [rivers.save(f"f{at}.json", rivers.series({5: share}, "F", at)) for at, share in issues]
    table = rivers.watch(*files, rivers.save("now.json", rivers.series(LOW)), gauges={"A": "ABCD1"})
    assert table.loc["A", "action"] == "normal"


def test_a_bridge_may_have_a_gauge_and_a_forecast_point(rivers):
    gauges = [{"bridge_id": "a", "gauge": gauge} for gauge in ("USGS-00000001", "ABCD1")]
    calm, wild = (("ABCD1", rivers.save(f"{q}.json", rivers.series({3: q}, "F"))) for q in (0.3, 1.5))
    actions = [
        rivers.watch(*files, gauges=gauges).loc["A", "action"]
        for files in ([rivers.usgs(LOW), calm], [rivers.usgs(LOW), wild], [calm], [rivers.usgs(LOW)])
    ]
    assert actions == ["normal", "close", "no data", "no data"]


def test_noaas_gauge_serves_its_usgs_number(rivers):
    point = {
        "primary": 1.1 * rivers.trigger / 1000,
        "primaryUnit": "kcfs",
        "secondary": 9,
        "secondaryUnit": "ft",
    }
    none = {"primary": -999, "primaryUnit": "", "validTime": "0001-01-01T00:00:00Z"}
    status = {"observed": point | {"validTime": rivers.iso(0)}, "forecast": none}
    file = rivers.save("gauge.json", {"lid": "ABCD1", "usgsId": "00000001", "status": status})
    assert rivers.watch(file, gauges={"A": "00000001", "B": "1"}).loc["A", "action"] == "close"


@pytest.mark.parametrize("qualifier", ["ICE", "EQUIP", "FLOOD", "SOMETHINGNEW"])
def test_a_reading_in_doubt_can_close_but_cannot_clear(rivers, qualifier):
    files = [rivers.usgs({-1: 0.2, 0: q}, name=f"{q}.json", qualifier=qualifier) for q in (None, 0.2, 1.2)]
    assert [rivers.watch(file).loc["A", "action"] for file in files] == ["no data", "no data", "close"]


def test_the_gauge_table(rivers):
    gauges = [
        {"bridge_id": "A", "gauge": "1", "area_ratio": "2"},  # a spreadsheet dropped the zeros
        {"bridge_id": "B", "gauge": "00000001", "area_ratio": "two"},
        {"bridge_id": "D", "gauge": "00000001"},
        {"bridge_id": "E", "gauge": "00000001", "close_discharge_cfs": 10},
    ]
    table = rivers.watch(rivers.usgs({0: 0.4}), gauges=gauges)
    assert table["action"].to_dict() == {"E": "close", "A": "inspect", **dict.fromkeys("BCD", "no data")}
    assert table.index[:2].tolist() == ["E", "A"]
    for name, words in {
        "B": "row 2 of the gauge table",
        "C": "No gauge",
        "D": "no bridge of this name",
    }.items():
        assert words in table.loc[name, "reason"]


@pytest.mark.filterwarnings("ignore:Column")
def test_a_header_that_may_move_a_trigger_is_not_passed_over(rivers):
    for header in ("area_ratoi", "Flow factor", "close_stge_ft"):
        with pytest.raises(InputError, match="which moves a trigger"):
            rivers.watch(gauges=[{"bridge_id": "A", "gauge": "1", header: 2}])
    harmless = dict.fromkeys(
        ("Gauge name", "Flood stage (ft)", "Drainage area (mi2)", "Duration", "Notes"), 2
    )
    table = rivers.watch(rivers.usgs(LOW), gauges=[{"bridge_id": "A", "gauge": "1", **harmless}])
    assert table.loc["A", "action"] == "normal"


def test_stage_needs_a_rating_or_a_stage_to_close_at(rivers):
    low, high = (rivers.usgs({}, name=f"{stage}.json", stages={0: stage}) for stage in (4, 21))
    assert "stage alone" in rivers.watch(high).loc["A", "reason"]
    rating = [pd.DataFrame({"stage_ft": [0, 40], "discharge_cfs": [0, 2 * rivers.trigger]})]
    stated = [{"bridge_id": "A", "gauge": "00000001", "close_stage_ft": 20}]
    for options in ({"ratings": rating}, {"gauges": stated}):
        rows = [rivers.watch(file, **options).loc["A"] for file in (low, high)]
        assert [row["action"] for row in rows] == ["normal", "close"]
        assert rows[0]["trigger_stage_ft"] == pytest.approx(20, abs=0.01)


def test_a_forecast_rise_that_cannot_be_rated_is_not_passed_over(rivers):
    for stage, action in ((3, "normal"), (30, "no data")):
        answer = rivers.stageflow({0: 0.2}, {6: 0.2})
        answer["forecast"]["data"][0] |= {"primary": stage, "secondary": -999}
        assert rivers.watch(rivers.save("a.json", answer), gauges={"A": "ABCD1"}).loc["A", "action"] == action


def test_the_stage_carries_on_when_the_flow_stops(rivers):
    flows = {-9: 0.4, -6: 0.5, -3: 0.6}
    stages = {at: 20 * share for at, share in flows.items()}
    rising, falling = (rivers.usgs(flows, name=f"{s}.json", stages=stages | {1: s}) for s in (21, 9))
    row = rivers.watch(rising, hours=1).loc["A"]
    assert row["action"] == "close" and "hides the crest" in row["reason"]
    assert rivers.watch(falling, hours=1).loc["A", "action"] == "no data"


def as_csv(rows):
    return pd.DataFrame(rows).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "spoil", "words"),
    [
        ("page.json", lambda page, rows: json.dumps(page)[:-30], "cut off"),
        ("00000001.json", lambda page, rows: "<html>Moved</html>", "web page"),
        ("00000001.json", lambda page, rows: "", "is empty"),
        ("page.json", lambda page, rows: page | {"features": [], "numberReturned": 0}, "no readings"),
        (
            "page.json",
            lambda page, rows: page | {"links": [{"rel": "next", "href": "?a=1"}]},
            "longer answer",
        ),
        ("page.csv", lambda page, rows: as_csv(rows)[:-16], "row 4 of page.csv is unreadable"),
        ("page.csv", lambda page, rows: as_csv(rows).replace("2024", "20x4", 1), "row 2 of page.csv"),
        ("page.csv", lambda page, rows: as_csv([rows[-1] | {"time_series_id": "a"}] * 10), "a full page"),
        ("page.csv", lambda page, rows: as_csv(rows).replace("00011", "00003"), "daily means"),
        ("page.csv", lambda page, rows: as_csv(rows).replace("ft^3/s", "gal"), "not a unit"),
    ],
    ids=range(10),
)
def test_a_spoilt_file_gives_no_data_and_the_others_carry_on(rivers, name, spoil, words):
    rows = rivers.rows("USGS-00000001", LOW)
    files = rivers.save(name, spoil(rivers.page(rows), rows)), rivers.usgs(LOW, "USGS-00000002")
    table = rivers.watch(*files, gauges=BOTH)
    assert table.loc[["A", "B"], "action"].tolist() == ["no data", "normal"]
    assert words in table.loc["A", "reason"]


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("time,flow_cfs\n", "{time},{flow}\n"),
        (
            "# Made up\nsite_no\tdatetime\t{n}_00060\t{n}_00060_cd\n15s\t20d\t14n\t10s\n",
            "{n:08}\t{time}\t{flow}\tP\n",
        ),
    ],
)
def test_many_like_files_give_what_each_gives_alone(rivers, monkeypatch, head, row):
    flows = [100, 10**6, "Ice", "5,5,5\t5", *[200] * 8]
    texts = [(head + row).format(n=n, time=rivers.iso(0), flow=flow) for n, flow in enumerate(flows, 1)]
    files = [rivers.save(f"{n:08}.txt", text) for n, text in enumerate(texts, 1)]
    gauges = [{"bridge_id": f"{n}", "gauge": f"{n:08}", "close_discharge_cfs": 999} for n in range(1, 13)]
    assert [len(done) for _, done in joined.read_joined([("X", file) for file in files], None, None)] == [10]
    together = rivers.watch(*files, gauges=gauges)
    assert together.loc[list("1234"), "action"].tolist() == ["normal", "close", "no data", "no data"]
    monkeypatch.setattr(joined, "_FEWEST", 99)
    pd.testing.assert_frame_equal(together, rivers.watch(*files, gauges=gauges))


def test_pages_saved_one_by_one_are_a_whole_answer(rivers):
    rows = rivers.rows("USGS-00000001", LOW)
    pages = (
        rivers.save("1.json", rivers.page(rows[:2], "?offset=2")),
        rivers.save("2.json", rivers.page(rows[2:])),
    )
    assert rivers.watch(*pages).loc["A", "action"] == "normal"


def test_a_file_that_names_no_gauge_is_not_guessed_at(rivers):
    file = rivers.save("flow.csv", f"time,flow_kcfs\n{rivers.iso(0)},0.1\n")
    assert rivers.watch(file, gauges=BOTH)["action"].tolist() == ["no data"] * 3
    assert "GAUGE=flow.csv" in rivers.last.problems[0]
    assert rivers.watch(("00000002", file), gauges=BOTH).loc["B", "action"] == "normal"


def test_another_gauges_file_does_not_serve_the_only_gauge(rivers):
    files = [rivers.save(name, rivers.series(LOW)) for name in ("wxyz2-observed.json", "observed.json")]
    assert [rivers.watch(file, gauges={"A": "ABCD1"}).loc["A", "action"] for file in files] == [
        "no data",
        "normal",
    ]


def test_a_code_for_missing_is_not_a_low_stage(rivers):
    file = rivers.save("stage.csv", f"time,stage_ft\n{rivers.iso(0)},-999\n")
    gauges = [{"bridge_id": "A", "gauge": "ABCD1", "close_stage_ft": 20}]
    assert rivers.watch(file, gauges=gauges).loc["A", "action"] == "no data"


@pytest.mark.filterwarnings("ignore:Readings that name no time zone")
@pytest.mark.parametrize(("offset", "action"), [(0, "normal"), (36_000, "no data")])
def test_times_with_no_zone_clear_nothing_away_from_utc(rivers, monkeypatch, offset, action):
    monkeypatch.setattr(time, "localtime", lambda *_: time.struct_time((*time.gmtime(), "", offset)))
    readings = pd.DataFrame({"time": [time.strftime("%Y-%m-%d %H:%M", time.gmtime())], "flow_cfs": 5})
    found = watch(rivers.triggers, pd.DataFrame({"bridge_id": ["A"], "gauge": "ABCD1"}), readings)
    assert found.table().set_index("bridge_id").loc["A", "action"] == action


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.floats(0.01, 1.3), min_size=1, max_size=8), st.floats(1, 3), st.integers(0, 5))
def test_a_larger_flood_is_never_less_urgent(rivers, shares, factor, age):
    flood = {-age - at: share for at, share in enumerate(shares)}
    gauges = [
        {"bridge_id": name, "gauge": "1", "area_ratio": ratio} for name, ratio in (("A", 1), ("B", factor))
    ]
    table = rivers.watch(rivers.usgs(flood), gauges=gauges)
    assert ORDER.index(table.loc["B", "action"]) <= ORDER.index(table.loc["A", "action"])


def test_a_passed_trigger_stays_listed_until_an_inspection_after_it(rivers):
    def action(shares, hours):
        return rivers.watch(rivers.usgs(shares), hours=hours, state="state").loc["A", "action"]

    assert [action({0: 1.2}, 0), action({4: 1.1}, 4), action({9: 0.2}, 9)] == ["close"] * 3
    assert action({-9: 0.2}, -9) == "normal"  # a replay of the time before
    record_inspections("state", ["a"], rivers.iso(2))  # while the water was still high
    assert action({10: 0.2}, 10) == "close"
    record_inspections("state", ["A"], rivers.iso(10))
    assert action({4: 1.1, 9: 0.2, 11: 0.2}, 11) == "normal"
    assert [action({14: 1.3}, 14), action({18: 0.1}, 18)] == ["close"] * 2
    with pytest.raises(InputError, match="No bridge named 'Z' has been listed"):
        record_inspections("state", ["Z"])
    with pytest.raises(UsageError, match="time to come"):
        record_inspections("state", ["A"], "2999-01-01")


def test_what_was_known_outlives_the_gauge(rivers):
    options = {"gauges": {"A": "ABCD1", "B": "00000001"}, "state": "state"}
    files = rivers.save("ABCD1.json", rivers.stageflow(LOW, {12: 0.2, 18: 1.8})), rivers.usgs({0: 0.8})
    assert rivers.watch(*files, **options).loc[["A", "B"], "action"].tolist() == ["inspect"] * 2
    for hours in (10, 30):
        assert rivers.watch(hours=hours, **options).loc[["A", "B"], "action"].tolist() == ["close", "inspect"]
    files = rivers.save("ABCD1.json", rivers.stageflow({40: 0.2})), rivers.usgs({40: 0.2})
    assert rivers.watch(*files, hours=40, **options).loc[["A", "B"], "action"].tolist() == ["inspect"] * 2


def test_an_inspection_answers_for_a_gauge_that_died_in_high_water(rivers):
    assert rivers.watch(rivers.usgs({0: 0.8}), state="state").loc["A", "action"] == "inspect"
    record_inspections("state", ["A"], rivers.iso(20))
    assert rivers.watch(hours=21, state="state").loc["A", "action"] == "no data"
    assert rivers.watch(rivers.usgs({30: 0.2}), hours=30, state="state").loc["A", "action"] == "normal"


def test_a_remembered_low_reading_clears_nothing(rivers):
    assert rivers.watch(rivers.usgs(LOW), state="state").loc["A", "action"] == "normal"
    assert rivers.watch(hours=0.25, state="state").loc["A", "action"] == "no data"


def test_version_1_of_the_state_opens(rivers):
    with closing(sqlite3.connect("state")) as store:
        store.executescript(Path(__file__).with_name("state-version-1.sql").read_text())
    table = rivers.watch(
        rivers.usgs(LOW), gauges={"A": "00000001", "B": "00000001", "C": "ABCD1"}, state="state"
    )
    assert table["action"].to_dict() == {"A": "close", "Old Bridge": "close", "C": "inspect", "B": "normal"}


@pytest.mark.parametrize("content", ["", "not a database" * 20])
def test_a_damaged_state_stops_the_watch(rivers, content):
    with pytest.raises(InputError, match="await inspection"):
        rivers.watch(rivers.usgs(LOW), state=rivers.save("state", content))
