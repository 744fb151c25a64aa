import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from scourcast.sites import InputError, field_records, lab_records, read_inventory
from scourcast.sites.bundled import FIELD_FILE, LAB_FILE
from scourcast.sites.inventory import INVENTORY_COLUMNS
from scourcast.sites.preview import preview

HEADER = ["bridge_id", "pier_id", "width_m", "velocity_mps", "depth_m"]
TABLE = [HEADER, ["007", 7, 1, 2, 3]]
USGS = {
    "site": "Stream or\nSite Name",
    "bridge_id": "Road",
    "pier_id": "Pier ID",
    "date": "Date",
    "pier_type": "Pier\ntype",
    "nose": "Pier nose\nshape",
    "width_ft": "Nominal pier\nwidth, b\n(ft)",
    "width_normal_ft": "Pier width\nnormal to\nflow, bn (ft)",
    "length_ft": "Pier length,\nL (ft)",
    "attack_angle_deg": "Flow angle of\nattack, θ\n(degrees)",
    "velocity_fps": "Approach flow\nvelocity, Vo\n(ft/s)",
    "depth_ft": "Approach flow\ndepth, yo (ft)",
    "debris": "Debris\neffects",
    "bed": "Bed material type\n(cohesive or\nnon-cohesive)",
    "d50_mm": "D50\n(mm)",
    "d84_mm": "D84\n(mm)",
    "sigma_g": "\N{GREEK SMALL LETTER SIGMA}g",
    "scour_ft": "Pier-scour\ndepth, ys (ft)",
    "scour_accuracy_ft": "Accuracy of\nys (ft)",
    "critical_velocity_fps": "Sediment critical\nvelocity, Vc (ft/s)",
    "duration_min": "Duration of\nflow (minutes)",
}


@pytest.fixture
def save(tmp_path):
    def save(sheets, change=None):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if change:
            change(sheet)
        book.save(tmp_path / "piers.xlsx")
        return tmp_path / "piers.xlsx"

    return save


def usgs_rows(path):
    frame = pd.read_csv(path).filter(USGS)[::5].astype(object)
    frame = frame.replace({"circular": "Cylindrical", "square": "Rectangular", "sharp": "Triangular"})
    titles = [["Pier-scour database"], ["[ft, feet; --, no data]"]]
    return [*titles, [USGS[name] for name in frame], *frame.fillna("--").to_numpy().tolist()]


def test_the_usgs_workbook_reads_as_it_is(save):
    glossary = [[header, "what it means"] for header in USGS.values()]
    tables = {"Laboratory Data": usgs_rows(LAB_FILE), "Field Data": usgs_rows(FIELD_FILE)}
    path = save({"Read me": [["About"]], "Terms": glossary, **tables, "References": []})
    with pytest.warns(UserWarning, match=r"'Laboratory Data'.*'Field Data' is read"):
        field = read_inventory(path).records
    lab = read_inventory(path, sheet="laboratory data").records
    assert field.at[0, "bridge_id"] == "Knik River at Old Glenn Highway near Palmer, AK, B001"
    assert (field.at[0, "source_row"], len(field.columns), len(lab.columns)) == (4, 18, 9)
    for records, bundled in ((field, field_records()), (lab, lab_records())):
        names = records.columns.difference(["source_row", "bridge_id", "date"])
        pd.testing.assert_frame_equal(records[names], bundled.records[names][::5].reset_index(drop=True))


def test_choosing_a_sheet(save):
    assert len(read_inventory(save({"Notes": [["Depth", "in m"]], "Piers": TABLE})).records) == 1
    hidden = save({"Piers": TABLE, "Old": TABLE * 2}, lambda sheet: setattr(sheet, "sheet_state", "hidden"))
    assert len(read_inventory(hidden).records) == 1
    path = save({"2023": TABLE, "2024": TABLE})
    with pytest.raises(InputError, match=r"'2023', '2024'.*--sheet"):
        read_inventory(path)
    with pytest.raises(InputError, match=r"no sheet '2025'\. Its sheets: 2023, 2024"):
        read_inventory(path, sheet="2025")


def test_a_sheet_that_lacks_a_column_is_not_passed_over_silently(save):
    partial = [row[:-1] for row in TABLE]
    with pytest.warns(UserWarning, match="'2023' is read"):
        read_inventory(save({"2023": TABLE, "2024": partial}))
    with pytest.raises(InputError, match="'Field Data': no column gives depth"), pytest.warns(UserWarning):
        read_inventory(save({"Laboratory Data": TABLE, "Field Data": partial}))


def test_merged_cells_hold_for_each_row_and_ids_stay_text(save):
    rows = [[], *([None, *row] for row in [*TABLE, [None, 8, 1, None, 3]])]
    path = save({"Piers": rows}, lambda sheet: (sheet.merge_cells("B3:B4"), sheet.merge_cells("E3:E4")))
    assert read_inventory(path).records.to_numpy().tolist() == [
        [3, "007", "7", 1, 2, 3],
        [4, "007", "8", 1, 2, 3],
    ]


def test_a_header_merged_over_a_row_of_units(save):
    rows = [["Bridge", "Pier", "Width", "Velocity", "Depth"], [None, None, "m", "m/s", "m"], TABLE[1]]
    path = save({"Piers": rows}, lambda sheet: (sheet.merge_cells("A1:A2"), sheet.merge_cells("B1:B2")))
    assert read_inventory(path).records.to_numpy().tolist() == [[3, "007", "7", 1, 2, 3]]


def test_so_is_a_name_that_needs_no_unit(save):
    rows = [["Attack angle", "Width", "Velocity", "Depth"], [None, "m", "m/s", "m"], [30, 1, 2, 3]]
    records = read_inventory(save({"Piers": rows}, lambda sheet: sheet.merge_cells("A1:A2"))).records
    assert records[["attack_angle", "width"]].to_numpy().tolist() == [[30, 1]]


def test_errors_dates_and_uncalculated_formulas_are_problems(save):
    cells = ["#DIV/0!", "=1+1", datetime(2024, 5, 1), True, "#N/A"]
    problems = read_inventory(save({"Piers": [HEADER, *(["A", 1, 1, 2, cell] for cell in cells)]})).problems
    assert problems["source_row"].tolist() == [2, 3, 4, 5]
    assert "recalculate" in problems.at[1, "reason"]


def test_a_formulas_placeholder_zero_is_not_a_dry_pier(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "piers.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([HEADER, ["A", 1, 1, "=1+1", 3], ["A", 2, 1, None, 3]]):
            sheet.write_row(at, 0, row)
        sheet.write_formula("D3", "=1+1", None, 2)
    table = read_inventory(tmp_path / "piers.xlsx")
    assert table.problems["source_row"].tolist() == [2]
    assert table.records.at[1, "velocity"] == 2


@pytest.mark.parametrize(("cell", "message"), [("XFD1048576", "2,000 columns"), ("ZZ1000000", "cells")])
def test_a_far_stray_cell_is_refused_before_memory_runs_out(save, cell, message):
    with pytest.raises(InputError, match=message):
        read_inventory(save({"Piers": TABLE}, lambda sheet: sheet.__setitem__(cell, 1)))


def test_an_over_compressed_workbook_is_refused(save):
    path = save({"Piers": TABLE})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 30_000_000)
    with pytest.raises(InputError, match="100 times its size"):
        read_inventory(path)


def test_a_cut_off_workbook_is_refused(save):
    path = save({"Piers": TABLE})
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match="damaged"):
        read_inventory(path)


GROUPED = [
    ["Bridge", "Pier", "Width (m)", "Velocity (m/s)", "Depth (m)", "Footing", None, "Deck", None],
    [None, None, None, None, None, "Length (m)", "Width (m)", "Thickness (m)", "Width (m)"],
    ["A", 1, 1, 2, 3, 12, 4, 1.5, 9],
]


@pytest.mark.parametrize("merged", [True, False])
def test_a_group_name_holds_for_the_columns_under_it(save, merged):
    ranges = [f"{letter}1:{letter}2" for letter in "ABCDE"] + ["F1:G1", "H1:I1"]
    path = save({"Piers": GROUPED}, lambda sheet: [sheet.merge_cells(cells) for cells in ranges if merged])
    table = read_inventory(path)
    names = ["width", "footing_length", "footing_width", "deck_thickness"]
    assert table.records[names].to_numpy().tolist() == [[1, 12, 4, 1.5]]
    assert table.ignored == ("Deck Width (m)",)


def test_a_zip_inside_an_old_workbook_does_not_make_it_a_new_one():
    source = Path(__file__).parents[3] / "shared/cases/files/drawn_shape.xls"
    if not source.exists():
        pytest.skip("no .xls file is at hand")
    assert zipfile.is_zipfile(source) and len(read_inventory(source).records) == 2


def test_a_zip_that_is_no_workbook_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "piers.xlsx", "w") as archive:
        archive.writestr("word/document.xml", "")
    with pytest.raises(InputError, match="it is a Word document"):
        read_inventory(tmp_path / "piers.xlsx")


def test_a_preview_shows_what_cannot_be_read_yet(save):
    rows = [["Survey"], ["Bridge", "Width", "Speed", "Depth"], [None, "m", "m/s", "m"], ["A", 1.5, 2.5, 3.5]]
    path = save({"Notes": [["About"]], "Piers": rows})
    seen = preview(path, INVENTORY_COLUMNS)
    assert (seen.sheet, seen.sheets, seen.missing) == ("Piers", ("Notes", "Piers"), ("velocity",))
    assert (seen.headers, seen.examples["Speed"]) == (tuple(rows[1]), ("2.5",))
    assert preview(path, INVENTORY_COLUMNS, rename={"Speed": "velocity"}).read_as["Speed"] == "velocity"
    assert preview(path, INVENTORY_COLUMNS, "Notes").headers == ("About",)
