import datetime
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from scourcast.sites.errors import InputError
from scourcast.sites.hydrograph import read_hydrograph

CFS = 0.3048**3
KENTUCKY = Path(__file__).parents[3] / "shared/data/hydrograph/03287500_uv.txt"


def read(tmp_path, text, **options):
    path = tmp_path / "flow.txt"
    path.write_text(text, encoding="utf-8")
    return read_hydrograph(path, **options)


def rdb(*rows):
    head = "# Invented\nsite_no,datetime,tz_cd,7_00060,7_00060_cd,8_00065\n15s,20d,6s,14n,10s,14n\n"
    return (head + "".join(f"00000001,{row}\n" for row in rows)).replace(",", "\t")


@pytest.mark.parametrize(
    "clocks",
    [
        ["2021-03-14 01:00,EST", "2021-03-14 01:30,EST", "2021-03-14 03:00,EDT", "2021-03-14 03:30,EDT"],
        ["2021-11-07 01:00,EDT", "2021-11-07 01:30,EDT", "2021-11-07 01:00,EST", "2021-11-07 01:30,EST"],
    ],
)
def test_a_change_of_the_clocks_is_neither_gap_nor_repeat(tmp_path, clocks):
    flow = read(tmp_path, rdb(*(f"{clock},{100 * at},P,2" for at, clock in enumerate(clocks))))
    assert (flow.records["time"].diff()[1:] == pd.Timedelta("30min")).all()
    assert str(flow.records["time"].dt.tz) == "UTC"
    np.testing.assert_allclose(flow.records["discharge"] / CFS, [0, 100, 200, 300], rtol=1e-5)
    assert flow.gaps.empty and flow.known.all() and flow.bridged.all()


def test_gaps_are_listed_and_never_zero(tmp_path):
    readings = {
        0: ",,1",
        1: "10,P,2",
        2: "20,P,3",
        3: "Eqp,P,9",
        4: ",,8",
        5: "20,P,3",
        6: "15,P,2",
        9: "9,P,1",
    }
    with pytest.warns(UserWarning, match="count as missing: 1.*row 7.*Eqp"):
        flow = read(tmp_path, rdb(*(f"2021-06-01 {hour:02d}:00,UTC,{row}" for hour, row in readings.items())))
    assert flow.records["discharge"].isna().tolist() == (~flow.known).tolist() == [1, 0, 0, 1, 1, 0, 0, 0]
    assert flow.bridged.tolist() == [0, 1, 0, 0, 0, 1, 0]
    assert flow.gaps["start"].dt.hour.tolist() == [0, 2, 6]
    assert flow.gaps["hours"].tolist() == [1, 3, 3]
    assert flow.gaps["hides_peak"].tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("hours", "gaps"),
    [
        ([0, 6, 8, 9, 12, 24, 48], []),
        ([0, 6, 8, 9, 12, 24, 480, 490], [456]),
        ([*np.arange(0, 5, 0.25), *range(5, 20)], []),
        ([0, 1, 2, 50], [48]),
        ([0, 1, 50], [49]),
    ],
)
def test_uneven_steps_are_not_gaps_until_they_are_long(hours, gaps):
    flow = read_hydrograph(pd.DataFrame({"time_h": hours, "discharge_cms": 5.0}))
    assert flow.gaps["hours"].tolist() == gaps
    assert flow.records["time"].iloc[-1] == pd.Timedelta(hours=hours[-1])


@pytest.mark.parametrize(
    "text",
    [
        "time,velocity_mps,depth_m\n2021-06-13 14:00,2,4\n2021-06-13 13:00,1,3\n2021-06-13 13:00,1,3\n",
        "Date;Time;V (m/s);y (m)\n13.06.2021;13:00;1;3\n13.06.2021;14:00;2;4\n",
        "Timestamp,velocity_mps,depth_m\n6/13/2021 1:00 PM,1,3\n6/13/2021 2:00 PM,2,4\n",
    ],
)
def test_velocity_and_depth_in_any_order_and_spelling(tmp_path, text):
    records = read(tmp_path, text).records
    assert records["time"].tolist() == [pd.Timestamp("2021-06-13 13:00"), pd.Timestamp("2021-06-13 14:00")]
    assert records[["velocity", "depth"]].to_numpy().tolist() == [[1, 3], [2, 4]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datetime,flow_cfs\n2021-11-07 01:00,5\n2021-11-07 01:00,6\n", "rows 2 and 3 differ"),
        ("datetime,flow_cfs\n2021-11-07 01:00,5\nnoon,6\n", "row 3, column 'datetime'"),
        ("time,flow_cfs\n01:00,5\n02:00,6\n", "row 2, column 'time'"),
        ("datetime,tz,flow_cfs\n2021-11-07 01:00,XYZ,5\n", "XYZ is not one of the zones"),
        ("datetime,flow_cfs\n2021-11-07 01:00,5\n2021-11-07 02:00,\n", "fewer than two"),
        ("datetime,velocity_fps\n2021-11-07 01:00,5\n", "no depth"),
        ("datetime,stage_ft\n2021-11-07 01:00,5\n", "stage .* and no discharge"),
    ],
    ids=range(7),
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_daily_means_are_named(tmp_path):
    with pytest.warns(UserWarning, match="daily means"):
        read(tmp_path, "datetime\t5_00060_00003\n2021-06-01\t5\n2021-06-02\t6\n")


API = "monitoring_location_id,parameter_code,time,value,unit_of_measure,qualifier\n"
TIMES = ["2024-05-06T00:00:00Z", "2024-05-06T01:00:00Z", "2024-05-06T02:00:00Z"]
FLOWS, STAGES = [999, 42_000, 30_500], [3.0, 17.5, 14.0]


def api_rows(*parameters, qualifiers=("", "", "")):
    kinds = {"00060": (FLOWS, "ft^3/s"), "00065": (STAGES, "ft"), "00010": ([9, 9, 9], "degC")}
    return [
        ["USGS-00000002", code, time, str(value), kinds[code][1], qualifier]
        for code in parameters
        for time, value, qualifier in zip(TIMES, kinds[code][0], qualifiers, strict=True)
    ][::-1]


def api_csv(rows):
    return API + "".join(",".join(row) + "\n" for row in rows)


def api_json(rows, **more):
    named = [
        dict(zip(API.strip().split(","), [*row[:5], row[5].split() or None], strict=True)) for row in rows
    ]
    return json.dumps({"features": [{"properties": row} for row in named], **more})


def noaa(flow, stage, flows=FLOWS):
    data = [{"validTime": t, flow: q / 1000, stage: h} for t, q, h in zip(TIMES, flows, STAGES, strict=True)]
    return {f"{flow}Units": "kcfs", f"{stage}Units": "ft", "data": data}


REACH = {"units": "ft³/s", "data": [{"validTime": t, "flow": q} for t, q in zip(TIMES, FLOWS, strict=True)]}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        api_csv(api_rows("00065", "00060", "00010")),
        api_csv(api_rows("00060")).replace(",00060,", ",60,"),  # through a spreadsheet
        api_json(api_rows("00060", "00065", qualifiers=("", "ESTIMATED", ""))),
        json.dumps(noaa("secondary", "primary")),
        json.dumps({"observed": noaa("primary", "secondary"), "forecast": {"data": []}}),
        json.dumps({"reach": {"reachId": "5"}, "shortRange": {"series": REACH}, "longRange": {}}),
        "Time,Stage (ft),Flow (kcfs)\n"
        + "".join(f"{t},3,{q / 1000}\n" for t, q in zip(TIMES, FLOWS, strict=True)),
    ],
    ids=range(7),
)
def test_every_service_gives_the_same_flood(tmp_path, text):
    flow = read(tmp_path, text)
    np.testing.assert_allclose(flow.records["discharge"] / CFS, FLOWS, rtol=1e-5)
    assert flow.records["time"].tolist() == [pd.Timestamp(time) for time in TIMES]
    assert flow.gaps.empty and flow.unit_system == "us"


@pytest.mark.parametrize("options", [{}, {"rename": {"value": "discharge_cfs"}}])
def test_stage_is_never_read_as_discharge(tmp_path, options):
    with pytest.raises(InputError, match=r"holds the river's stage.*--rating"):
        read(tmp_path, api_csv(api_rows("00065")), **options)


def test_a_rating_turns_stage_into_discharge(tmp_path):
    rating = pd.DataFrame({"stage_ft": [2, 4, 16], "discharge_cfs": [0, 2000, 38_000]})
    flow = read(tmp_path, api_csv(api_rows("00065")), rating=rating)
    np.testing.assert_allclose(flow.records["discharge"] / CFS, [1000, 42_500, 32_000], rtol=1e-4)


@pytest.mark.parametrize("write", [api_csv, api_json])
def test_a_reading_in_doubt_is_kept_but_leaves_a_gap(tmp_path, write):
    with pytest.warns(UserWarning, match="damaged by flood"):
        flow = read(tmp_path, write(api_rows("00060", qualifiers=("", "FLOOD", ""))))
    assert flow.known.all() and flow.gaps["hours"].tolist() == [2]


def test_noaas_code_for_missing_is_a_gap(tmp_path):
    flow = read(tmp_path, json.dumps(noaa("secondary", "primary", [900, -999_000, 800])))
    assert flow.known.tolist() == [True, False, True] and flow.gaps["hides_peak"].tolist() == [True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (api_json(api_rows("00060"))[:-9], "cut off"),
        (api_json(api_rows("00060"), links=[{"rel": "next", "href": "more"}]), "one page of a longer answer"),
        (api_json(api_rows("00060"), numberReturned=5), "lost some of its rows"),
        (api_json([]), "fewer than two"),
        ('{"features": [1]}', "not laid out"),
        ('{"code": 5, "message": "no such gauge"}', "an error message"),
        ("<!DOCTYPE html><html>Moved</html>", "a web page"),
        (api_csv(api_rows("00060")).replace("ft^3/s", "ft"), "'ft' is not a unit of discharge"),
        (api_csv(api_rows("00060")).replace("USGS-00000002", "USGS-00000003", 1), "holds 2 gauges"),
        ("time,value\n2024-05-06 00:00,5\n", "nothing says what the column 'value' holds"),
    ],
    ids=range(10),
)
def test_answers_that_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_the_order_of_day_and_month(tmp_path):
    text = "time,discharge_cfs\n" + "".join(
        f"5/{day}/2024 {hour}:00,9\n" for day in (6, 7, 8) for hour in (0, 12)
    )
    assert read(tmp_path, text).records["time"].iloc[-1] == pd.Timestamp("2024-05-08 12:00")
    one_day = "".join(text.splitlines(keepends=True)[:3])
    with pytest.raises(InputError, match="--dates mdy"):
        read(tmp_path, one_day)
    assert [read(tmp_path, one_day, dates=order).records["time"][0].month for order in ("mdy", "dmy")] == [
        5,
        6,
    ]


def test_a_workbook_with_a_date_and_a_time_of_day(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ("Date", "Time", "Flow (cfs)"),
        *((datetime.date(2024, 5, 6), datetime.time(h), 9) for h in (0, 1)),
    ]:
        book.active.append(row)
    book.save(tmp_path / "flow.xlsx")
    assert read_hydrograph(tmp_path / "flow.xlsx").records["time"][1] == pd.Timestamp("2024-05-06 01:00")


@pytest.mark.skipif(not KENTUCKY.exists(), reason="the USGS record is not part of the project")
def test_kentucky_river():
    flow = read_hydrograph(KENTUCKY)
    assert flow.records["discharge"].max() / CFS == pytest.approx(65_000, rel=1e-5)
    assert flow.gaps[["hours", "hides_peak"]].to_numpy().tolist() == [[1.25, False], [68.25, True]]
