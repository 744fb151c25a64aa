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


def read(tmp_path, text, encoding="utf-8", **options):
    path = tmp_path / "peaks.txt"
    path.write_text(text, encoding=encoding)
    return read_peaks(path, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("text", "encoding"), [(RDB, "utf-8"), (WATSTORE.replace("\n", "\r"), "utf-8-sig"), (WATSTORE, "utf-16")]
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
    ],
    ids=range(9),
)
def test_a_bad_record_stops_with_its_row(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
