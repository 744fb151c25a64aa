from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from scourcast.sites import InputError, read_inventory
from scourcast.sites.columns import Column
from scourcast.sites.inventory import read_inventory_batches
from scourcast.sites.tables import read_table

TIME = (Column("time", "datetime", required=True),)


def read(header, cells):
    return read_inventory(pd.DataFrame({"width_m": 1, "velocity_mps": 2, "depth_m": 3} | {header: cells}))


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        (" 2.5 ", 2.5),
        ("+2.5E0", 2.5),
        (".5", 0.5),
        ("2,5", 2.5),
        ("2.5 m", 2.5),
        ("\uff12.\uff15", 2.5),
        (Decimal("2.5"), 2.5),
    ],
)
def test_figures(cell, value):
    assert read("depth_m", [cell]).records.at[0, "depth"] == value


@pytest.mark.parametrize("cell", ["", " ", "--", "N/A", "#N/A", "NaN", "Unknown", "none", None, pd.NA])
def test_blanks_are_not_problems(cell):
    table = read("depth_m", [cell, "1"])
    assert np.isnan(table.records.at[0, "depth"]) and table.problems.empty


@pytest.mark.parametrize(
    ("header", "cell", "reason"),
    [
        ("depth_m", "-1", "depth is negative"),
        ("velocity_mps", 15.1, "velocity is above the limit of 15 m/s"),
        ("length_ft", "1000", "length is above the limit of 984.252 ft"),
        ("width_m", 0, "width must be more than 0"),
        ("sigma_g", 0.5, "sigma_g is below the limit of 1"),
        ("depth_m", "#DIV/0!", "depth is a spreadsheet error"),
        ("pier_id", "#REF!", "pier_id is a spreadsheet error"),
        ("nose", "oval", "nose is not one of: round, circular, square, sharp"),
        ("depth_m", "5 ft", "depth is not a number in m"),
        *[
            ("depth_m", cell, "depth is not a number in m")
            for cell in ("deep", "inf", "1e999", "5²", "1 2", "<3", "3-4", "1.2.3", "0x1", "5%", "1_0", True)
        ],
    ],
)
def test_a_bad_cell_is_a_problem_and_has_no_value(header, cell, reason):
    table = read(header, [None, cell])
    assert table.problems[["source_row", "column", "reason"]].to_numpy().tolist() == [[2, header, reason]]
    assert pd.isna(table.records.at[1, reason.split()[0]])


def test_a_column_with_both_decimal_marks_keeps_only_what_is_sure():
    table = read("duration_s", ["1.5", "2.5", "3,5", "1,234", "7"])
    np.testing.assert_array_equal(table.records["duration"], [1.5, 2.5, np.nan, np.nan, 7])
    assert table.problems["source_row"].tolist() == [3, 4]


def test_a_stored_number_is_not_reread_with_the_texts_decimal_comma():
    assert read("duration_s", [1.234, "1,5", "1.234,5"]).records["duration"].tolist() == [1.234, 1.5, 1234.5]


@pytest.mark.parametrize(
    ("cells", "ids"),
    [
        (["007", " 7 ", "NA", "1.10", "1e3", "--"], ["007", "7", "NA", "1.10", "1e3", ""]),
        ([7.0, np.nan, 5.4, 123456789012345.0], ["7", "", "5.4", "123456789012345"]),
        ([7, "007", 2**60 + 1], ["7", "007", str(2**60 + 1)]),
        (pd.array([7, None], "Int64"), ["7", ""]),
        (pd.Categorical([7, "A"]), ["7", "A"]),
        (["Ri\u0301o\u00a0Grande", "Río\nGrande"], ["Río Grande", "Río Grande"]),
    ],
)
def test_ids_stay_text(cells, ids):
    assert read("pier_id", cells).records["pier_id"].fillna("").tolist() == ids


def test_choices_and_their_synonyms():
    nose = read("nose", ["Semi-circular", "CYLINDER", " Rectangular ", "sharp.", "Unknown"]).records["nose"]
    assert nose.cat.codes.tolist() == [0, 1, 2, 3, -1]
    assert read("bed", ["Noncohesive", "cohesive"]).records["bed"].tolist() == ["non-cohesive", "cohesive"]


def test_positions_keep_every_digit():
    assert read("longitude", [-149.123456]).records.at[0, "longitude"] == -149.123456


def test_a_dataframe_is_numbered_by_position_and_left_alone():
    frame = pd.DataFrame(
        {"bridge_id": ["A", "B"], "width_ft": [1.0, -1.0], "velocity_fps": 2, "depth_ft": np.float32(0.1)}
    )
    frame = frame.set_index("bridge_id")
    before = frame.copy()
    records = read_inventory(frame).records
    assert records[["source_row", "bridge_id", "depth"]].to_numpy().tolist() == [
        [1, "A", 0.03048],
        [2, "B", 0.03048],
    ]
    pd.testing.assert_frame_equal(frame, before)


def test_parquet_reads_the_same_whole_and_in_batches(varied_piers, tmp_path):
    path = tmp_path / "piers.parquet"
    varied_piers.astype({"nose": "category"}).to_parquet(path, row_group_size=250)
    expected, batches = read_inventory(varied_piers), list(read_inventory_batches(path, 100))
    assert max(len(batch.records) for batch in batches) == 100
    for tables in ([read_inventory(path)], batches):
        for part in ("records", "problems"):
            joined = pd.concat([getattr(table, part) for table in tables], ignore_index=True)
            pd.testing.assert_frame_equal(joined, getattr(expected, part))


def times(*cells):
    return read_table(pd.DataFrame({"time": cells}), TIME)


@pytest.mark.parametrize(
    "cell",
    [
        "2014-02-28 13:30",
        "2014-02-28T13:30:00.000",
        "2014/2/28 13:30",
        "2/28/2014 1:30 PM",
        "28/02/2014 13:30",
        "28.02.2014 13:30:00",
        "28 Feb 2014 13:30",
        "February 28, 2014 1:30pm",
        "41698.5625",
        41698.5625,
        pd.Timestamp("2014-02-28 13:30"),
    ],
)
def test_dates(cell):
    assert times(cell).records.at[0, "time"] == pd.Timestamp("2014-02-28 13:30")


def test_the_order_of_day_and_month_is_shown_by_the_column_or_refused():
    assert times("03/02/2014", "13/02/2014").records["time"].dt.month.tolist() == [2, 2]
    assert times("03/02/2014", "03/13/2014").records["time"].dt.month.tolist() == [3, 3]
    with pytest.raises(InputError, match="row 2, column 'time': 03/02/2014 is ambiguous"):
        times("02/02/2014", "03/02/2014")


def test_offsets_give_utc_and_bad_dates_are_problems():
    table = times("2014-03-09 01:45-05:00", "2014-03-09 03:00-04:00", "2014-03-09 04:00", "2014-02-30", "N/A")
    assert table.records["time"][:2].tolist() == list(
        pd.to_datetime(["2014-03-09 06:45Z", "2014-03-09 07:00Z"])
    )
    assert table.problems["source_row"].tolist() == [3, 4]


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_a_dataframe_reads_the_same_whatever_holds_its_columns(varied_piers, backend):
    records = read_inventory(varied_piers.convert_dtypes(dtype_backend=backend)).records
    pd.testing.assert_frame_equal(records, read_inventory(varied_piers).records)


def test_a_sparse_column_is_read():
    angles = pd.arrays.SparseArray([0.0, 15.0], fill_value=0)
    frame = pd.DataFrame({"width_m": 1, "velocity_mps": 2, "depth_m": 3, "attack_angle": angles})
    assert read_inventory(frame).records["attack_angle"].tolist() == [0, 15]
