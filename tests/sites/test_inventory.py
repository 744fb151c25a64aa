"""What is particular to an inventory: shared names, missing-value codes and headers that nearly match."""

import pandas as pd
import pytest

from scourcast.sites import InputError, read_inventory
from scourcast.sites.inventory import INVENTORY_COLUMNS
from scourcast.sites.template import template

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BASE = {"width_m": 1, "velocity_mps": 2, "depth_m": 3}


def read(cells, base=BASE, **options):
    return read_inventory(pd.DataFrame(base | cells, index=[0, 1]), **options)


def test_approach_depth_is_the_depth_unless_another_header_is():
    base = {"width_m": 1, "velocity_mps": 2, "Approach depth (m)": 4}
    alone, both = read({}, base).records, read({"depth_m": 3}, base).records
    assert alone.at[0, "depth"] == 4 and "approach_depth" not in alone
    assert both.loc[0, ["depth", "approach_depth"]].tolist() == [3, 4]
    mixed = read({"kind": ["pier", "abutment"]}, base).records
    assert mixed[["depth", "approach_depth"]].fillna(0).to_numpy().tolist() == [[4, 0], [0, 4]]


def test_abutments_and_piers_without_a_study_need_fewer_columns():
    assert len(read({"kind": "abutment", "embankment_length_m": 20}, {}).records) == 2
    assert len(read({"width_m": 1}, {}, flows=False).records) == 2
    with pytest.raises(InputError, match="no column gives velocity; depth"):
        read({"width_m": 1}, {})
    with pytest.raises(InputError, match="If 'velocty_mps' is its velocity"):
        read({"kind": "pier", "width_m": 1, "velocty_mps": 2, "depth_m": 3}, {})


@pytest.mark.parametrize(
    "cells",
    [
        {"Date": ["03/02/2014", "04/02/2014"]},
        {"Date": "spring"},
        {"Station": 1250},
        {"Kind": ["steel", "timber"]},
        {"Countermeasure": "gabions"},
        {"Profile": "PF 1"},
        {"Drainage area": 12},
        {"WSE (m)": 12, "WSEL (ft)": 40},
        {"latitude": "north", "longitude": -272},
    ],
)
def test_a_common_header_never_stops_the_run_or_rejects_a_row(cells):
    table = read(cells)
    assert len(table.records) == 2 and table.problems.empty


def test_a_misspelt_kind_is_a_problem_and_no_system_implies_an_area():
    assert len(read({"kind": "abutmnet"}).problems) == 2
    assert read({"Drainage area": 12}, units="us").suspect == {"Drainage area": "drainage_area"}


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("footing_widht_ft", "footing_width"),
        ("low_cord_height_ft", "low_chord_height"),
        ("scoru_ft", "scour"),
        ("skuor_ft", "scour"),
        ("scour_fy", "scour"),
        ("scourft", "scour"),
        ("length (furlongs)", "length"),
        ("degradation_fps", "degradation"),
        ("d05_mm", "d50"),
        ("knid", "kind"),
        ("Left footing width (ft)", "footing_width"),
    ],
)
def test_a_header_like_an_absent_column_is_suspect(header, name):
    assert read({header: 1}).suspect == {header: name}


def test_any_slip_in_any_header_is_read_or_suspect():
    missed = []
    for column in INVENTORY_COLUMNS:
        header = column.header("us")
        for at in range(0, len(header) - 1, 3):
            start, one, two, end = header[:at], header[at], header[at + 1], header[at + 2 :]
            for typed in (start + two + one + end, start + "z" + two + end):
                if not column.required and not (table := read({typed: None})).suspect and table.ignored:
                    missed.append(typed)
    assert not missed


@pytest.mark.parametrize("code", [999, 9999, -999, -9999, "999.0"])
@pytest.mark.parametrize("header", ["d50_mm", "rock_depth_ft", "return_period", "foundation_depth_ft"])
def test_a_missing_value_code_is_a_blank(header, code):
    with pytest.warns(UserWarning, match="row 1: .*999 is taken as blank"):
        table = read({header: [code, 5]})
    assert table.records.iloc[:, 1:].isna().sum(axis=1).tolist() == [1, 0] and table.problems.empty


def test_nines_stand_where_they_are_a_likely_value():
    cells = {"discharge_cfs": 999, "bed_elevation_ft": 999, "critical_elevation_ft": [985, 85]}
    records = read(cells | {"opening_width_ft": 999, "channel_width_ft": [1200, 120]}).records
    kept = records[["discharge", "bed_elevation", "opening_width"]].notna()
    assert kept.to_numpy().tolist() == [[True, True, True], [True, False, False]]


@pytest.mark.parametrize("system", ["us", "si"])
def test_the_templates_example_is_never_read_beside_real_rows(system):
    rows = template(system)
    rows = pd.concat([rows, rows[:1].assign(bridge_id="Mill Road")])
    with pytest.warns(UserWarning, match="template's example: row 1, 2, 3"):
        assert read_inventory(rows).records["bridge_id"].tolist() == ["Mill Road"]
    rows.iloc[0, rows.columns.str.startswith("velocity").argmax()] = 4
    assert read_inventory(rows).records["source_row"].tolist() == [1, len(rows)]


def test_a_drainage_area_is_offered_in_square_miles():
    assert {"drainage_area_mi2", "blocked_area_ft2"} <= set(template("us", INVENTORY_COLUMNS))


@pytest.mark.parametrize(
    "cells",
    [
        {"Scour POA": "yes"},
        {"Scour risk": 3},
        {"Score": 7},
        {"Pile length (ft)": 40},
        {"Pier material": "steel"},
    ],
)
def test_an_agencys_own_column_is_not_suspect(cells):
    assert read(cells).suspect == {}
