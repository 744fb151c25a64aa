import pandas as pd
import pytest

from scourcast.sites import InputError, read_inventory
from scourcast.sites.columns import Column
from scourcast.sites.reading import delimited, limits
from scourcast.sites.tables import read_table
from scourcast.sites.toml_files import toml_file

HEADER = "bridge_id,pier_id,width_ft,velocity_fps,depth_ft,duration_min,notes\n"
ROWS = "007,1,5.5,6,10,1200,\nRío Añil,2,4,7.25,12,,checked\n"
CLEAN = HEADER + ROWS
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
BARE = "bridge_id,pier_id,width,velocity,depth,duration,notes\n"


@pytest.fixture
def read(tmp_path):
    def read(text, columns=None, **options):
        path = tmp_path / "piers.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, columns, **options) if columns else read_inventory(path, **options)

    return read


SAME = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows text": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1200", "1\u00a0200,0"),
    "thousands commas": CLEAN.replace("1200", '"1,200"'),
    "quoted decimal commas": CLEAN.replace("5.5", '"5,5"').replace("7.25", '"7,25"'),
    "commas in semicolon headers": EUROPEAN.replace("width_ft", "Pier width, b (ft)"),
    "a semicolon in a comma header": CLEAN.replace("notes", '"notes; misc"'),
    "titles": "Pier survey, 2024; draft\nDepth,all in feet\n\n" + CLEAN,
    "a caption": "Subject,Scour\n" + CLEAN.replace("depth_ft", "Depth (ft)"),
    "comments": '# exported "today, by hand\n#\n' + HEADER + "# north span\n" + ROWS,
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "group names": "Site,,Pier,Flow,,,\n" + CLEAN,
    "names over two rows": "Bridge,Pier,Pier,Flow,Flow,,\nName,No,width_ft,velocity_fps,depth_ft,duration_min,notes\n"
    + ROWS,
    "a row of units": BARE + ",,(ft),ft/s,[feet],min,\n" + ROWS,
    "units over the header": ",,ft,ft/s,ft,min,\n" + BARE + ROWS,
    "a header over two lines": CLEAN.replace("width_ft", '"Pier\nwidth (ft)"'),
    "a note over two lines": CLEAN.replace("checked", '"checked,\ntwice"'),
    "empty rows": HEADER + "\n  \n" + ROWS.replace("\n", "\n,,,,,,\n") + "\n\n",
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",", ", ").replace("checked", '"a, b"').replace(" 1,", ' "1",'),
    "upper case": HEADER.upper() + ROWS,
    "words for blank": CLEAN.replace("12,,", "12,N/A,"),
    "a separator ending each row": HEADER + ROWS.replace("\n", ",\n"),
    "a separator ending the header": HEADER.replace("\n", ",\n") + ROWS,
    "trimmed tabs": CLEAN.replace(",", "\t").replace("\t\n", "\n"),
    "the header again": HEADER + ROWS.replace("\n", "\n" + HEADER, 1),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_gives_the_clean_result(read, name):
    table = read(SAME[name])
    assert table.problems.empty
    expected = {
        "bridge_id": ["007", "Río Añil"],
        "pier_id": ["1", "2"],
        "width": [1.6764, 1.2192],
        "velocity": [1.8288, 2.2098],
        "depth": [3.048, 3.6576],
        "duration": [72000.0, None],
    }
    pd.testing.assert_frame_equal(
        table.records.drop(columns="source_row"), pd.DataFrame(expected), check_exact=True
    )


@pytest.mark.parametrize(
    "row",
    [
        "Total,,9.5,13.25,22,,",
        "Average,,4.75,6.6,11,,",
        "Max,,5.5,7.25,12,,",
        "* surveyed,,,,,,",
        "Note: draft",
    ],
)
def test_totals_and_footnotes_are_left_out_and_named(read, row):
    with pytest.warns(UserWarning, match="row 4"):
        table = read(CLEAN + row)
    assert len(table.records) == 2 and table.problems.empty


def test_a_flow_case_named_mean_is_not_an_average(read):
    assert len(read("case," + HEADER + "Mean,A,1,5,6,10,,\n").records) == 1


def test_a_pier_with_no_figures_is_kept_to_be_rejected(read):
    assert read(CLEAN + "#12,,,,,,\n,,,,,,to survey\n").records["source_row"].tolist() == [2, 3, 4, 5]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    table = read("Title\n\n" + HEADER + 'A,1,5,6,10,,"two\nlines"\n\nB,1,5\nC,1,-5,6,10,,\n')
    assert table.records["source_row"].tolist() == [4, 6, 7]
    assert table.problems["source_row"].tolist() == [6, 7]


def test_row_numbers_and_accents_hold_far_into_a_file(read):
    filler = f"A,1,5,6,10,,{'x' * 200}\n" * 12_000
    table = read((HEADER + filler + "B,1\n" + filler + "\nRío,1,-5,6,10,,\n").encode("cp1252"))
    assert table.problems["source_row"].tolist() == [12_002, 24_004]
    assert table.records["bridge_id"].iloc[-1] == "Río"


@pytest.mark.parametrize("row", ["A,1,5,5,6,10,60,", "A,5,6,10,60,", "A,1,5,6,1"])
def test_a_row_with_a_cell_too_many_or_too_few_is_not_read(read, row):
    table = read(CLEAN + row)
    assert table.problems[["source_row", "value"]].to_numpy().tolist() == [[4, row]]
    assert table.records.loc[2, ["width", "velocity", "depth"]].isna().all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("width_m;velocity_mps;depth_m\n1.234;2;3\n", r"row 2, column 'width_m': 1\.234 is ambiguous"),
        ("width_m;velocity_mps;depth_m\n1,234;2;3\n", "1,234 is ambiguous"),
        ("width_m;velocity_mps;depth_m\n1,234;2.5;3,5\n", "1,234 is ambiguous"),
        (CLEAN + HEADER.replace("_ft", "_m") + ROWS, "row 4 starts a table with other headers"),
        (CLEAN + "bridge_id,pier_id,width_m,velocity_mps,depth_m\n" + ROWS, "row 4 starts a table"),
        (CLEAN + "\nBorings,,,,,,\nbridge,boring,top,bottom,blows,,\n" + ROWS, "row 6 starts a table"),
        (CLEAN + ",,m,m/s,m,min,\n" + ROWS, "row 4 starts a table with other headers or units"),
        (HEADER + ",,m,ft/s,ft,min,\n" + ROWS, "'width_ft' is in ft, but the row of units says 'm'"),
        (HEADER + 'A,1,5,6,10,,"see photo\n' + ROWS, "row 2 opens a quote"),
        (HEADER + 'A,1,5,6,10,,"\nA,2,5,6,10,,"\n', "row 2 opens a quote"),
        (CLEAN + '"A,1,5,6,10,,\n' + ROWS, "row 4 opens a quote"),
        (CLEAN.replace("notes", "width_ft"), "columns 3 .* and 7 .* both give width"),
        (ROWS, "no column gives"),
        ("width_ft velocity_fps depth_ft\n5 6 10\n", "one column"),
        (HEADER, "no rows"),
        ("", "empty"),
        (bytes(range(256)) * 4, "Save it as"),
    ],
)
def test_what_is_unclear_is_refused_with_the_cause(read, text, message):
    with pytest.raises(InputError, match=rf"piers\.csv.*{message}"):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_as_notepad_or_powershell_save_them(tmp_path, encoding):
    (tmp_path / "a.toml").write_bytes('name = "Rhône"\r\n'.encode(encoding))
    with toml_file(tmp_path / "a.toml") as document:
        assert document == {"name": "Rhône"}


def test_rdb(read):
    columns = (Column("flow", "discharge", fixed={r"\d+_00060": "cfs"}, required=True),)
    table = read(
        "# USGS\n#\nagency_cd\t02_00060\t02_00060_cd\n5s\t14n\t10s\nUSGS\t1000\tP\nUSGS\tIce\tP\n", columns
    )
    assert table.records.loc[0].tolist() == [5, 28.3168]
    assert table.problems["value"].tolist() == ["Ice"]


def test_single_quotes_and_short_rows(read):
    columns = (Column("name", required=True), Column("spans", "number"))
    text = "name,spans,year\n'CREEK, NORTH',2,1990\n'O'BRIEN, UPPER',3,1990\n'JONES'',4,1990\n'SHORT',5\n'A, B',6\n"
    table = read(text, columns, nbi=True)
    assert table.records["name"].tolist() == ["CREEK, NORTH", "O'BRIEN, UPPER", "JONES'", "SHORT", "A, B"]
    assert table.records["spans"].tolist() == [2, 3, 4, 5, 6]


def test_limits(read, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="limit of 2,000 columns"):
        read(HEADER.replace("notes", "x," * 2000) + ROWS)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(HEADER + ROWS * 2000 + "x" * 5 * limits.MB)
    monkeypatch.setattr(limits, "ROWS", 100)
    with pytest.raises(InputError, match="limit of 100 rows"):
        read(HEADER + ROWS * 60)
    monkeypatch.setattr(delimited, "TEXT_BYTES", limits.MB)
    with pytest.raises(InputError, match=r"limit of 1 MB\. Split"):
        read(b"\n" * 2 * limits.MB)


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_inventory(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a file"):
        read_inventory(tmp_path)


@pytest.mark.filterwarnings("error")
def test_a_row_that_leaves_off_only_its_note_is_sound(read):
    table = read(HEADER + "B,1,5,6,10,60,checked\nA,1,5,6,10,60\n")
    assert table.problems.empty and (table.records["duration"] == 3600).all()


def test_rows_that_leave_off_a_figure_are_read_in_doubt(read):
    with pytest.warns(UserWarning, match="read as blank: row 3"):
        table = read(HEADER + "B,1,5,6,10,60,checked\nA,1,5,6,10\nA,2,5,6,10,60\n")
    assert table.problems["source_row"].tolist() == [3] and (table.records["depth"] == 3.048).all()


FOUNDED = "bridge_id,pier_id,return_period,width_ft,velocity_fps,depth_ft,d50_mm,foundation_depth_ft,"


@pytest.mark.filterwarnings("ignore:Fewer cells")
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("last", "cell"), [("latitude", "44"), ("adt", "44"), ("notes", "x"), ("notes", ""), ("lat", "44,")]
)
@pytest.mark.parametrize("whole", [0, 3])
def test_rows_that_lost_a_middle_cell_always_have_a_fault(read, separator, last, cell, whole):
    rows = [f"A,1,500,3,8,10,1,4,{cell}"] * (whole or 3 * cell.endswith(",")) + [
        f"B,1,500,3,8,10,4,{cell}"
    ] * 2
    text = "\n".join([FOUNDED + last, *rows]).replace(",", separator)
    if cell.endswith(separator):
        with pytest.raises(InputError, match="its header has 9 cells, but most rows have 10"):
            read(text)
    else:
        assert {len(rows), len(rows) + 1} <= set(read(text).problems["source_row"])


@pytest.mark.parametrize("rows", [1, 2, 5])
def test_a_thousands_comma_in_every_row_is_not_a_separator_ending_it(read, rows):
    with pytest.raises(InputError, match=r"most rows have 6\. Look for a comma inside a figure"):
        read("discharge_cfs,width_ft,velocity_fps,depth_ft,notes\n" + "9,050,3,8,10,\n" * rows)


def test_one_short_row_among_full_ones_may_have_lost_any_cell(read):
    table = read("width_m,velocity_mps,depth_m,d50_mm\n1,2,3,4\n2,3,4\n")
    assert table.problems["source_row"].tolist() == [3]


def test_a_decimal_comma_is_not_taken_for_a_separator_ending_the_row(read):
    table = read("width_m,velocity_mps,depth_m,d50_mm\n1,5,2,3,\n1,2,3,4\n")
    assert table.problems["source_row"].tolist() == [2]


def test_scour_over_depth_is_not_the_flow_depth(read):
    table = read("Pier,Approach,Scour,Flow\nWidth (m),Velocity (m/s),Depth (m),y (m)\n1,2,0.5,3\n")
    assert table.records.loc[0, ["depth", "scour"]].tolist() == [3, 0.5]


def test_return_periods_as_engineers_write_them(read):
    table = read("width_m,velocity_mps,depth_m,return_period\n1,2,3,100-yr\n1,2,3,500-year\n1,2,3,0.01\n")
    assert table.records["return_period"][:2].tolist() == [100, 500]
    assert table.problems["value"].tolist() == ["0.01"]


def test_a_name_merged_over_two_header_rows_is_not_lost(read):
    table = read("Bridge,Angle,Pier,,Flow,\n,,Width (m),Length (m),Velocity (m/s),Depth (m)\nA,30,1,9,2,3\n")
    assert table.records.loc[0, ["bridge_id", "attack_angle"]].tolist() == ["A", 30]


@pytest.mark.filterwarnings("ignore:Fewer cells")
@pytest.mark.parametrize(
    "rows",
    [
        "A,1,5,6,10,,\nA,2,5,6,10\nA,3,5,6,10,\n",
        "A,1,5,6,10,,\nA,2,5,6,10\n",
        "A,1,5,6,10,,x\nA,2,5,6,10,,x,,,\n",
        "A,1,5,6,10,,\nA,2,5,6,10,,,,\nA,3,5,6,10,,,\n",
        "A,1,5,6,10,,,,\nA,2,5,6,10,,,,\n",
    ],
)
def test_trailing_empty_cells_may_be_added_or_left_off(read, rows):
    table = read(HEADER + rows)
    short = [number for number, row in enumerate(rows.splitlines(), 2) if row.count(",") < 6]
    assert table.problems["source_row"].tolist() == short and (table.records["depth"] == 3.048).all()


def test_thousands_commas_without_quotes_are_not_trailing_cells(read):
    table = read(HEADER + "A,1,5,6,10,900,\n" * 3 + "A,1,5,6,10,1,200,\n" * 2)
    assert table.problems["source_row"].tolist() == [5, 6]


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"%PDF-1.7\n", "a PDF document"),
        (b"\x89HDF\r\n\x1a\n", "an HDF5 or netCDF file.*import-ras"),
        (b"Geom Title=Mill Road\n", "a HEC-RAS file"),
        (b'{\n "type": "FeatureCollection"', "a JSON file"),
        (b"\n<html><table>", "a web page"),
        (b"\x1f\x8b\x08", "a compressed archive"),
        (b"SQLite format 3\0", "a SQLite or GeoPackage database"),
    ],
)
def test_another_format_is_named(read, start, name):
    with pytest.raises(InputError, match=f"it is {name}"):
        read(start + CLEAN.encode())


def test_a_footnote_does_not_vouch_for_a_row_that_lost_a_cell(read):
    with pytest.warns(UserWarning, match="footnote: row 5"):
        assert read(CLEAN + "A,5,6,10,60,\nNote: draft, unchecked\n").problems["source_row"].tolist() == [4]


def test_a_cell_past_the_header_is_a_fault_where_every_row_ends_in_a_separator(read):
    table = read(HEADER + ROWS.replace("\n", ",\n") + "A,1,5,5,6,10,60,x\n")
    assert table.problems[["source_row", "value"]].to_numpy().tolist() == [[4, "A,1,5,5,6,10,60,x"]]


def test_rows_that_gained_a_cell_are_not_read_though_they_are_the_most(read):
    with pytest.raises(InputError, match="its header has 4 cells, but most rows have 5"):
        read("width_m,velocity_mps,depth_m,d50_mm\n1,5,2,3,\n1,5,2,3,\n1,2,3,4\n")


def test_a_record_with_words_like_headers_is_not_a_second_table(read):
    table = read("kind,width_m,velocity_mps,depth_m\npier,1,2,3\npier,b,2,3\n")
    assert table.problems[["source_row", "value"]].to_numpy().tolist() == [[3, "b"]]


def test_other_units_further_down_are_noticed_beside_a_ratio(read):
    with pytest.raises(InputError, match="row 3 starts a table with other headers or units"):
        read("width_m,velocity_mps,depth_m,sigma_g\n1,2,3,2\nft,ft/s,ft,1\n1,2,3,2\n")


def test_a_flow_case_named_total_is_not_a_total(read):
    with pytest.warns(UserWarning, match="footnote: row 3"):
        table = read("run," + HEADER + "Total,A,1,5,6,10,,\nTotal,A,,5,6,10,,\n")
    assert table.records["source_row"].tolist() == [2]
