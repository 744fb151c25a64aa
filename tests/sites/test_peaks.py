import json

import numpy as np
import pandas as pd
import pytest

from scourcast.sites.errors import InputError
from scourcast.sites.peaks import read_peaks

CFS = 0.3048**3
RDB = """\
# An invented gauge
agency_cd\tsite_no\tpeak_dt\tpeak_tm\tpeak_va\tpeak_cd\tgage_ht\tyear_last_pk
5s\t15s\t10d\t6s\t8s\t33s\t8s\t4s
USGS\t00000001\t1913-00-00\t\t9000\t7,Bm\t\t1880
USGS\t00000001\t1950-10-00\t\t1200\tBd\t5.1\t
USGS\t00000001\t1952-09-30\t14:00\t0.00\t\t1.0\t
USGS\t00000001\t1953-03-04\t\t\t\t7.7\t
"""
WATSTORE = """\
Z00000001                       USGS
N00000001       AN INVENTED GAUGE
300000001       1913       90007Bm                     1880
300000001       195010     1200Bd              5.10
300000001       19520930      0                1.00
300000001       19530304                       7.70
"""
CLASSIC = WATSTORE.replace("00000001 ", " 00000001")
API = [
    ("00060", "ft^3/s", "9000", "1913-01-01", 1913, ["HISTORIC", "MONTHUNKNOWN"]),
    ("00065", "ft", "5.1", "1950-10-01", 1951, ["GHNOTASSCPKQ"]),
    ("00060", "ft^3/s", "1200", "1950-10-01", 1951, ["ESTIMATED", "REGULATED"]),
    ("00060", "ft^3/s", "999", "1952-10-01", 1952, None),  # the date is UTC's
]
API_KEYS = ["parameter_code", "unit_of_measure", "value", "time", "water_year", "qualifier"]
API_TABLE = pd.DataFrame(API, columns=API_KEYS).assign(monitoring_location_id="USGS-00000001", year=1900)


def read(tmp_path, text, encoding="utf-8", **options):
    path = tmp_path / "peaks.txt"
    path.write_text(text, encoding=encoding)
    return read_peaks(path, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(RDB, "utf-8"), (CLASSIC, "utf-8"), (WATSTORE.replace("\n", "\r"), "utf-8-sig"), (WATSTORE, "utf-16")],
)
def test_usgs_formats(tmp_path, text, encoding):
    peaks = read(tmp_path, text, encoding)
    assert (peaks.site, peaks.unit.suffix) == ("00000001", "cfs")
    assert peaks.records["year"].tolist() == [1913, 1951, 1952, 1953]
    np.testing.assert_allclose(peaks.records["discharge"], np.array([9000, 1200, 0, np.nan]) * CFS)
    assert "7" in peaks.records["codes"][0]


@pytest.mark.parametrize(
    "text",
    [
        "Water year;Peak flow (m3/s)\n2002;20,5\n2001;10\n2001;10\n",
        "year,discharge_cms\n2001,10\n2002,20.5\n",
        "date,peak_cms\n11/25/2000,10\n3/4/2002,20.5\n",
        "date,Q (m3/s)\n2001-12-01,10\n2002-02-01,20.5\n",  # calendar years
    ],
)
def test_tables(tmp_path, text):
    records = read(tmp_path, text).records
    assert records[["year", "discharge"]].to_numpy().tolist() == [[2001, 10], [2002, 20.5]]


def listed(spell):
    return API_TABLE.assign(qualifier=[row[-1] and spell(row[-1]) for row in API]).to_csv(index=False)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"features": [{"properties": row} for row in API_TABLE.to_dict("records")]}),
        *map(listed, (",".join, "; ".join, str, json.dumps, lambda words: "{" + ",".join(words) + "}")),
    ],
    ids=range(6),
)
def test_the_usgs_api_gives_flows_with_their_codes(tmp_path, text):
    peaks = read(tmp_path, text)
    assert (peaks.site, peaks.unit.suffix) == ("00000001", "cfs")
    assert peaks.records[["year", "codes"]].to_numpy().tolist() == [[1913, "7,BM"], [1951, "2,6"], [1952, ""]]
    np.testing.assert_allclose(peaks.records["discharge"] / CFS, [9000, 1200, 999])


def test_code_h_is_historic(tmp_path):
    assert read(tmp_path, "year,peak_cfs,code\n1900,10,H\n1901,12,2H\n").records["codes"].tolist() == [
        "7",
        "27",
    ]


def test_watstore_gives_the_drainage_area(tmp_path):
    text = "H00000001".ljust(48) + "100    " + " " * 9 + "917.5\n" + WATSTORE
    assert read(tmp_path, text).area == pytest.approx(259e6, rel=1e-4)


def test_a_workbook_with_real_dates(tmp_path):
    frame = pd.DataFrame({"Date": pd.to_datetime(["2000-11-25", "2002-03-04"]), "Peak (cfs)": [10, 20]})
    frame.to_excel(tmp_path / "peaks.xlsx", index=False)
    assert read_peaks(tmp_path / "peaks.xlsx").records["year"].tolist() == [2001, 2002]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("year,peak\n2001,10\n", "no unit is given"),
        ("year,peak_cfs\n2001,10\n2002,-5\n", "row 3, column 'peak_cfs'"),
        ("year,peak_cfs\n2001,10\n,12\n", "row 3, column 'year'"),
        ("year,peak_cfs\n2001,10\n2001,12\n", "rows 2 and 3 are both in water year 2001"),
        ("date,peak_cfs\n2001-02-30,10\n", "row 2, column 'date'.*not a date"),
        ("site_no,year,peak_cfs\n1,2001,10\n2,2002,12\n", "holds 2 gauges"),
        ("year,peak_cfs\n" + "2001,10\n" * 1001, "limit of 1,000"),
        ("year,peak_cfs,code\n2001,10,none\n2002,12,OK\n", "row 3, column 'code': OK is not a USGS"),
        (WATSTORE.replace("1200", "12x0"), "row 4, column 'peak_va'"),
        (API_TABLE[1:2].to_csv(index=False), "holds no discharges"),
        (
            listed(",".join).replace("ft^3/s", "ft", 1),
            "row 2, column 'unit_of_measure': ft is not a unit of disch",
        ),
        (listed(",".join).replace("ESTIMATED", "SURPRISE"), "row 4, column 'qualifier'"),
        (API_TABLE.iloc[[0] * 10].assign(time_series_id="a").to_csv(index=False), "a full page"),
        ('{"features": [], "links": [{"rel": "next", "href": "more"}]}', "one page of a longer answer"),
    ],
    ids=range(14),
)
def test_a_bad_record_stops_with_its_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
