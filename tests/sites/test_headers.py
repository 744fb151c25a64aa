import io
import warnings

import pandas as pd
import pytest

from scourcast.sites import InputError, field_records, knik_river, lab_records, read_inventory
from scourcast.sites.errors import UsageError, as_typed
from scourcast.sites.quantiles import read_quantiles

BASE = {"width_m": 1, "velocity_mps": 2, "depth_m": 3}


def read(cells, without=None, **options):
    base = {name: value for name, value in BASE.items() if not name.startswith(f"{without}_")}
    return read_inventory(pd.DataFrame([base | cells]), **options)


@pytest.mark.parametrize(
    ("header", "name", "si"),
    [
        ("Pier width (m)", "width", 2),
        ("PierWidthFt", "width", 0.6096),
        ("width_in", "width", 0.0508),
        ("Width in feet", "width", 0.6096),
        ("Width (ft) *", "width", 0.6096),
        ("Nominal pier\nwidth, b (ft)", "width", 0.6096),
        ("Pier width (b) [ft]", "width", 0.6096),
        ("Vo [ft/s]", "velocity", 0.6096),
        ("VELOCITY_FT_S", "velocity", 0.6096),
        ("velocity_m_per_s", "velocity", 2),
        ("Velocity, ft/sec", "velocity", 0.6096),
        ("Depth\uff08m\uff09", "depth", 2),
        ("Depth, m", "depth", 2),
        ("D₅₀ (mm)", "d50", 0.002),
        ("d50_m", "d50", 2),
        ("duration_min", "duration", 120),
        ("Angle of attack (°)", "attack_angle", 2),
        ("recurrence_yr", "return_period", 2),
        ("sigma_g (-)", "sigma_g", 2),
    ],
)
def test_a_header_gives_a_column_and_its_unit(header, name, si):
    table = read({header: 2}, without=name)
    assert table.records.at[0, name] == si
    assert table.headers[name] == " ".join(header.split())


def test_a_unit_is_never_guessed():
    with pytest.raises(InputError, match=r"'Depth'.*depth_ft or depth_m.*--units us"):
        read({"Depth": 10}, without="depth")
    table = read({"Depth": 10}, without="depth", units="us")
    assert table.records.loc[0, ["width", "depth"]].tolist() == [1, 3.048]
    with pytest.raises(InputError, match=r"--column .?duration=duration_h"):
        read({"duration": 10}, units="si")
    with pytest.warns(UserWarning, match="read in mm"):
        assert read({"d50": 2}, units="us").records.at[0, "d50"] == 0.002
    with pytest.raises(UsageError, match="'us' or 'si'"):
        read({}, units="metric")


@pytest.mark.parametrize("header", ["depth_fps", "Depth (fathoms)", "Depth, fth"])
def test_a_wrong_unit_is_not_replaced_by_the_option(header):
    with pytest.raises(InputError, match="no column gives depth"):
        read({header: 1}, without="depth", units="si")


def test_a_map_coordinate_is_not_a_depth():
    with pytest.raises(InputError, match="no column gives depth"):
        read({"X": 8.5, "Y": 47.4}, without="depth", units="si")


def test_a_missing_column_says_what_to_type():
    with pytest.raises(InputError, match=r"no column gives width or width_normal\. Add width_ft or width_m"):
        read({}, without="width")
    with pytest.raises(InputError, match=r"--column .?velocty_fps=velocity_fps"):
        read({"velocty_fps": 1}, without="velocity")


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("atack_angle_deg", "attack_angle"),
        ("lenght_ft", "length"),
        ("avg d50 (mm)", "d50"),
        ("brigde_id", "bridge_id"),
    ],
)
def test_a_near_miss_is_pointed_out(header, name):
    with pytest.warns(UserWarning, match=f"looks like {name}"):
        assert read({header: 1}).ignored == (header,)


def test_other_headers_are_ignored_quietly():
    others = [
        "Inspector",
        "V/Vc",
        "V*",
        "d16_mm",
        "Shape_Leng",
        "X",
        "Y",
        "Note",
        "Span length (ft)",
        "Deck width (ft)",
        "scour_rating",
        "State",
        "Route",
        "slope",
        "site",
    ]
    with warnings.catch_warnings(action="error"):
        table = read(dict.fromkeys([*others, "bridge_id"], 1))
        assert (table.ignored, table.suspect) == (tuple(others), {})
        table = read({"lenght_ft": 1}, rename={"lenght_ft": "ignore"})
        assert (table.ignored, table.suspect) == (("lenght_ft",), {})


@pytest.mark.parametrize("second", ["Pier width (ft)", "width_m.1", "WIDTH_M"])
def test_two_columns_for_one_quantity_are_an_error(second):
    with pytest.raises(InputError, match="both give width"):
        read({second: 1})


def test_renaming():
    def velocity(header, ours, **options):
        return read({header: 10}, "velocity", rename={header.upper(): ours}, **options).records.at[
            0, "velocity"
        ]

    assert velocity("Speed", "velocity_fps") == 3.048
    assert velocity("Speed (ft/s)", "velocity", units="si") == 3.048
    with pytest.raises(UsageError, match="velocity_fps"):
        velocity("Speed", "speed_fps")
    with pytest.raises(InputError, match="--column names 'Sped'"):
        read({}, rename={"Sped": "velocity_fps"})


def test_a_renamed_column_never_gives_way_silently():
    with pytest.raises(InputError, match="both give velocity"):
        read({"Speed": 1}, rename={"Speed": "V (ft/s)"})


def test_the_bundled_measurements_read_cleanly():
    with warnings.catch_warnings(action="error"):
        field, lab, knik = field_records(), lab_records(), knik_river().records
    assert (len(field.records), field.records["bridge_id"].nunique()) == (1402, 404)
    assert (len(lab.records), lab.records["source"].nunique()) == (569, 17)
    assert field.problems.empty and lab.problems.empty
    assert len(knik) == 20 and len(knik.groupby(["bridge_id", "pier_id"])) == 8
    assert knik["scour"].max() == 1.8288  # 6.0 ft, at pier 7


def test_a_mapping_may_not_contradict_the_headers_unit():
    with pytest.raises(InputError, match="is in m/s, but --column says ft/s"):
        read({"Speed (m/s)": 2}, "velocity", rename={"Speed (m/s)": "velocity_fps"})


def test_no_option_is_offered_where_it_would_not_reach():
    with pytest.raises(InputError, match="change the header to discharge_cfs"):
        read_quantiles(pd.DataFrame({"return_period": [2, 100], "dischrge_cfs": [10, 90]}))


@pytest.mark.parametrize(("platform", "typed"), [("linux", "'a b=c'"), ("win32", '"a b=c"')])
def test_advice_is_quoted_for_the_users_prompt(monkeypatch, platform, typed):
    monkeypatch.setattr("sys.platform", platform)
    assert as_typed("a b=c") == typed


def test_two_header_rows_as_pandas_reads_them():
    frame = pd.read_csv(io.StringIO("bridge_id,width,velocity,depth\n,m,m/s,m\nA,1,2,3\n"), header=[0, 1])
    assert read_inventory(frame).records["bridge_id"].tolist() == ["A"]


@pytest.mark.parametrize(
    ("header", "cell", "name"),
    [
        *[(header, "abutment", "kind") for header in ("kdi", "zund", "ikdn", "kinup")],
        *[(header, 2, "d50") for header in ("d05m_m", "dq_mm", "v50l_mm", "fn50_mm")],
        ("nes", "square", "nose"),
        ("pievr_d", 1, "pier_id"),
    ],
)
def test_two_slips_in_a_short_name_leave_it_suspect(header, cell, name, tmp_path):
    frame = pd.DataFrame([BASE | {header: None}, BASE | {header: cell}])
    frame.to_parquet(tmp_path / "piers.parquet")
    for source in (frame, tmp_path / "piers.parquet"):
        assert read_inventory(source).suspect == {header: name}


def test_a_short_header_over_other_things_is_not_suspect():
    assert not read({"ID": "A", "BIN": 1043, "Line": "north", "Bank": "left"}).suspect
