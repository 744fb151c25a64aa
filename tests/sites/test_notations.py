"""Figures, dates and headers as engineers and their programs write them."""

import numpy as np
import pandas as pd
import pytest

from scourcast.sites import InputError, read_inventory
from scourcast.sites.columns import Column
from scourcast.sites.reading.dates import parse_dates
from scourcast.sites.tables import read_table
from scourcast.sites.units import FOOT

BASE = {"width_m": 1, "velocity_mps": 2, "depth_m": 3}
TIME = (Column("time", "datetime", required=True),)


def value(header, cell):
    table = read_inventory(pd.DataFrame(BASE | {header: [cell, "2"]}))
    name = next(name for name, theirs in table.headers.items() if theirs == header)
    return table.records.at[0, name], len(table.problems)


@pytest.mark.parametrize(
    ("header", "cell", "si"),
    [
        *[
            ("failure_cost", cell, 6e6)
            for cell in ("$6,000,000", " $ 6,000,000.00 ", "$6M", "6 million", "USD 6 000 000")
        ],
        ("Failure cost ($)", "1.5m", 1.5e6),
        *[
            ("length_ft", cell, 4.5 * FOOT)
            for cell in ("4'-6\"", "4' 6''", "4\u2032-6\u2033", "4 ft 6 in", '54"', "4.5'")
        ],
        ("length_ft", "4'-1 1/2\"", 4.125 * FOOT),
        ("length_in", "4'", 4 * FOOT),
        ("footing_top_depth_ft", "-1'-6\"", -1.5 * FOOT),
        ("d50_mm", '3/4"', 0.01905),
        *[
            ("return_period", cell, 100)
            for cell in ("Q100", "Q-100", "100-Year Flood", "100yr", "1%", "1% AEP", "1 in 100")
        ],
        ("return_period", "0.2%", 500),
        ("return_period", "Q2.33", 2.33),
        *[
            ("latitude", cell, 44.575)
            for cell in ("44°34'30\"N", "N 44° 34.5'", "44 34 30", "44:34:30", "44d34m30s", "44.575N")
        ],
        ("latitude", "0°30'S", -0.5),
        *[
            ("longitude", cell, -72.5)
            for cell in ("72°30'W", "-72°30'00\"", "72.5° W", "W72-30-00", "72.5-", "(72.5)", "-72 30 W")
        ],
        ("attack_angle", "12°30'", 12.5),
        ("station_ft", "12+50.5", 1250.5 * FOOT),
        ("discharge_kcfs", "70", 70_000 * FOOT**3),
    ],
)
def test_a_notation_is_read(header, cell, si):
    assert value(header, cell) == (pytest.approx(si, rel=1e-5), 0)


@pytest.mark.parametrize("cell", ["UNK", "TBD", "No data"])
def test_words_for_unknown_are_blank(cell):
    assert value("foundation_depth_ft", cell) == (pytest.approx(np.nan, nan_ok=True), 0)


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        *[("length_ft", cell) for cell in ("4'-14\"", "4-6", "$4", "4 m", '"', "4'-6\"-2")],
        ("length_m", "4'-6\""),
        *[("return_period", cell) for cell in ("0%", "150%", "Q", "PMF", "Q100+20%")],
        ("attack_angle", "30 45"),
    ],
)
def test_what_only_looks_like_a_notation_is_a_problem(header, cell):
    assert value(header, cell) == (pytest.approx(np.nan, nan_ok=True), 1)


@pytest.mark.parametrize("cell", ["44°61'N", "44°30'W", "-44°30'N", "44.5°30'", "95"])
def test_an_unreadable_position_is_a_note_and_a_blank(cell):
    with pytest.warns(UserWarning, match="Taken as blank in row 1: latitude"):
        assert value("latitude", cell) == (pytest.approx(np.nan, nan_ok=True), 0)


def times(cells):
    return read_table(pd.DataFrame({"time": cells}), TIME).records["time"]


@pytest.mark.parametrize(
    "cell",
    [
        "01APR2025 2400",
        "01APR2025:2400",
        "01Apr2025, 24:00",
        "1 Apr 2025 24:00:00",
        "2025-04-01 2400",
        "02APR2025 0000",
        "April 2, 2025 12:00 AM",
        "20250402",
    ],
)
def test_midnight_as_hec_writes_it(cell):
    assert times([cell])[0] == pd.Timestamp("2025-04-02")


def test_two_digit_years_are_never_far_in_the_future():
    with pytest.warns(UserWarning, match="Two-digit years"):
        assert times(["7/13/65", "01 Jan 20, 0600"]).tolist() == [
            pd.Timestamp("1965-07-13"),
            pd.Timestamp("2020-01-01 6:00"),
        ]


@pytest.mark.parametrize("cell", ["1926", "March 2014", "12:30", "2014-02-28 25:00", "3.5", "31/31/2014"])
def test_part_of_a_date_is_no_date(cell):
    assert times([cell]).isna().all()


@pytest.mark.parametrize("form", ["%m/%d/%Y %H:%M", "%d/%m/%Y %H:%M"])
def test_only_one_order_of_day_and_month_gives_even_steps(form):
    true = pd.date_range("2025-04-02", "2025-04-05", freq="2h").delete([5, 6, 7])
    assert times(true.strftime(form)).tolist() == true.tolist()


@pytest.mark.parametrize(
    "cells", [["4/2/2025 1:00", "4/2/2025 2:00", "4/2/2025 3:00"], ["4/2/2025", "4/3/2025", "4/4/2025"]]
)
def test_where_both_orders_give_even_steps_the_user_says_which(cells):
    with pytest.raises(InputError, match=r"row 1.*4/2/2025 is ambiguous.*--dates mdy"):
        times(cells)
    assert [parse_dates(pd.Series(cells), "time", first).values[0].month for first in (False, True)] == [4, 2]


@pytest.mark.parametrize(
    "headers",
    [
        "Site ID,Effective Pier Width (ft),Approach Velocity (ft/s),Approach Depth (ft),Skew To Flow (degrees)",
        "Bridge,Pier Width (ft),Velocity Upstream (ft/s),Depth Upstream (ft),Pier Angle",
        "Bridge,Width of Pier (ft),Vel Chnl (ft/s),Max Chl Dpth (ft),Angle of Attack",
    ],
)
def test_other_programs_headers(headers):
    records = read_inventory(pd.DataFrame([["A", 10, 10, 10, 35]], columns=headers.split(","))).records
    assert records.loc[0, ["bridge_id", "width", "velocity", "depth", "attack_angle"]].tolist() == [
        "A",
        3.048,
        3.048,
        3.048,
        35,
    ]


def test_another_programs_header_gives_way_to_ours():
    table = read_inventory(pd.DataFrame([BASE | {"Effective pier width (m)": 9, "Vel Chnl (m/s)": 9}]))
    assert table.records.loc[0, ["width", "velocity"]].tolist() == [1, 2] and not table.suspect


@pytest.mark.parametrize(
    "header",
    [
        "Flume Width (m)",
        "Deck width (ft)",
        "Average critical bed velocity Vc (m/s)",
        "Vel Total (ft/s)",
        "Hydr Depth (ft)",
    ],
)
def test_another_quantity_is_never_offered_as_ours(header):
    with pytest.raises(InputError, match="no column gives") as caught:
        read_inventory(pd.DataFrame({header: [1], "bridge_id": "A"}))
    assert "is its" not in str(caught.value)


@pytest.mark.parametrize(
    ("header", "ours"),
    [("Average Approach flow velocity V (m/s)", "velocity_mps"), ("Velocty (cm/s)", "velocity_cmps")],
)
def test_a_hint_keeps_the_headers_unit(header, ours):
    with pytest.raises(InputError, match=rf"is its velocity, add --column .*={ours}.\. "):
        read_inventory(pd.DataFrame({header: [1], "width_m": 1, "depth_m": 1}))


@pytest.mark.parametrize("header", ["Velocity (furlongs/h)", "Velocity (ft)", "velocty_xyz"])
def test_no_unit_is_offered_in_place_of_one_that_is_not_known(header):
    frame = pd.DataFrame({header: [1], "width_m": 1, "depth_m": 1})
    with pytest.raises(InputError, match="no column gives velocity") as caught:
        read_inventory(frame)
    assert "is its" not in str(caught.value)


@pytest.mark.parametrize(
    "header",
    [
        "pile_length_ft",
        "footing_depth_ft",
        "Design scour (ft)",
        "Max scour (ft)",
        "foundation_depth_dm",
        "deck_elevation_ft",
    ],
)
def test_a_header_that_may_mean_something_else_gets_no_hint(header, recwarn):
    assert read_inventory(pd.DataFrame([BASE | {header: 1}])).ignored == (header,)
    assert not recwarn.list


@pytest.mark.parametrize("zone", ["-05", "-0500", " -05:00"])
def test_offsets(zone):
    assert times([f"2025-04-02 01:00:00{zone}"])[0] == pd.Timestamp("2025-04-02 06:00Z")


def test_monthly_dates_do_not_show_their_order():
    with pytest.raises(InputError, match=r"2/1/2025 is ambiguous.*--dates mdy"):
        times(pd.date_range("2025-01-01", periods=14, freq="MS").map(lambda day: f"{day.month}/1/{day.year}"))


@pytest.mark.parametrize("clock", ["01:00 UTC-5", "01:00 EST", "01:00:000", "01:00+05:3"])
def test_a_clock_that_could_be_misread_is_no_time(clock):
    assert times([f"2 Apr 2025 {clock}"]).isna().all()
