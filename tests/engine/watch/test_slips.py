"""Careless readings and gauge tables must not give `normal`."""

import pandas as pd
import pytest

from scourcast.engine.watch import watch
from scourcast.sites.errors import InputError

LINK = {"bridge_id": "A", "gauge": "00000001"}


def action(rivers, header, *rows, end="\n", ratings=(), **link):
    """From hourly rows that end now."""
    lines = [f"{rivers.iso(at + 1 - len(rows))},{row}" for at, row in enumerate(rows)]
    file = rivers.save("r.csv", "\n".join([f"time,{header}", *lines]) + end)
    return rivers.watch(file, gauges=[LINK | link], ratings=ratings).loc["A", "action"]


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("discharge_cfs,stage_ft", ["90,3", "150,7"], "normal"),
        ("discharge_cfs,stage_ft", ["150,7", "90,3"], "normal"),
        ("discharge_cfs,stage_ft", ["90,3", "90,12"], "no data"),
        ("discharge_cfs,stage_ft", ["90,3", ",12"], "no data"),
        ("discharge_cfs,stage_ft", ["21,1500", "22,1600"], "no data"),
        ("discharge_cfs,stage_ft", ["21,25000", "21,25000"], "no data"),
        ("discharge_cfs", ["90", "0", "0"], "no data"),
        ("discharge_cfs", ["0.5", "0"], "normal"),
        ("discharge_cfs,units", ["90,kcfs"], "close"),
        ("discharge_cfs,stage_ft,units", ["90,3,cfs"], "normal"),
        ("discharge_cfs,remarks", ["90,", "90,Ice affected"], "no data"),
        ("discharge_cfs,remarks", ["90,", "90,read by the county office"], "normal"),
        ("discharge_cfs,type", ["90,observed", "90,forecast"], "no data"),
        ("discharge_cfs,Gage number", ["90,00000002"], "no data"),
        ("discharge_cfs,forecast_cfs", ["90,90000"], "no data"),
    ],
)
def test_readings(rivers, header, rows, expected):
    assert action(rivers, header, *rows) == expected


def test_a_file_that_is_cut_off_in_its_last_figure(rivers):
    assert action(rivers, "discharge_cfs", "500", "90", end="") == "no data"
    assert action(rivers, "discharge_cfs", "500", "90") == "normal"
    assert action(rivers, "discharge_cfs", "500", "490", end="") == "normal"
    assert action(rivers, "gauge,discharge_cfs", "00000002,500", "00000001,90", end="") == "normal"


@pytest.mark.filterwarnings("ignore:Readings that name no time zone")
def test_dates_alone_are_daily_means(rivers):
    file = rivers.save("r.csv", "date,discharge_cfs\n2024-05-05,90\n2024-05-06,90\n")
    assert "daily means" in rivers.watch(file, hours=-11).loc["A", "reason"]


def test_a_stage_on_another_datum_than_its_trigger_or_rating(rivers):
    assert action(rivers, "stage_ft", "20", close_stage_ft=30) == "normal"
    assert action(rivers, "stage_ft", "20", close_stage_ft=612) == "no data"
    rating = pd.DataFrame({"stage_ft": [600, 620], "discharge_cfs": [10, 90_000]})
    assert action(rivers, "stage_ft", "20", ratings=[rating]) == "no data"


def test_a_datum_serves_only_a_gauge_at_the_bridge(rivers, monkeypatch):
    monkeypatch.setitem(rivers.triggers.bridges, "trigger_elevation", 40.0)
    assert action(rivers, "stage_ft", "5", gauge_datum_ft=110) == "normal"
    assert action(rivers, "stage_ft", "5", gauge_datum_ft=0) == "no data"
    assert action(rivers, "stage_ft", "5", gauge_datum_ft=110, area_ratio=0.6) == "no data"
    assert action(rivers, "stage_ft", "25", gauge_datum_ft=110, area_ratio=0.6) == "close"


def test_an_unknown_ratio_is_not_one(rivers):
    assert action(rivers, "discharge_cfs", "90", area_ratio="unknown") == "no data"


@pytest.mark.parametrize("header", ["DAR", "gauge_area_mi2", "Closure level (ft)", "Flow for closure (cfs)"])
def test_a_column_that_would_move_the_trigger_is_not_ignored(rivers, header):
    with pytest.raises(InputError, match="moves a trigger"):
        action(rivers, "discharge_cfs", "90", **{header: 3})


def test_local_times_east_of_utc_do_not_hide_the_latest_reading(rivers):
    file = rivers.save("r.csv", "time,discharge_cfs\n2024-05-06 04:00,90\n2024-05-06 14:00,90000\n")
    found = watch(rivers.triggers, pd.DataFrame([LINK]), [file], at="2024-05-06T14:00+10:00")
    assert found.counts["normal"] == 0
