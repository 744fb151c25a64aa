from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.sites.errors import InputError
from scourcast.sites.hydrograph import read_hydrograph

CFS = 0.3048**3
KENTUCKY = Path(__file__).parents[3] / "shared/data/hydrograph/03287500_uv.txt"


def read(tmp_path, text):
    path = tmp_path / "flow.txt"
    path.write_text(text, encoding="utf-8")
    return read_hydrograph(path)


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
        ("datetime,stage_ft\n2021-11-07 01:00,5\n", "no column gives discharge or velocity"),
    ],
    ids=range(7),
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


def test_daily_means_are_named(tmp_path):
    with pytest.warns(UserWarning, match="daily means"):
        read(tmp_path, "datetime\t5_00060_00003\n2021-06-01\t5\n2021-06-02\t6\n")


@pytest.mark.skipif(not KENTUCKY.exists(), reason="the USGS record is not part of the project")
def test_kentucky_river():
    flow = read_hydrograph(KENTUCKY)
    assert flow.records["discharge"].max() / CFS == pytest.approx(65_000, rel=1e-5)
    assert flow.gaps[["hours", "hides_peak"]].to_numpy().tolist() == [[1.25, False], [68.25, True]]
