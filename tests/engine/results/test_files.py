import json
import os
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

from scourcast.engine import assess, open_results
from scourcast.engine.results.files import example_folder, output_file, output_folder, placed_name
from scourcast.engine.results.netcdf import write_netcdf
from scourcast.engine.results.spreadsheets import as_table, csv_header, csv_lines, write_csv
from scourcast.sites.errors import InputError


def write(folder, inputs=(), update=False, kind="test", example=False, **files):
    with output_folder(folder, kind, inputs, update=update, example=example) as new:
        for name, text in files.items():
            (new / name).write_text(text)


def contents(folder):
    return {
        path.name: path.read_text() for path in folder.iterdir() if path.is_file() and path.suffix != ".json"
    }


def test_a_run_replaces_the_last_one_and_leaves_the_users_files(tmp_path):
    write(tmp_path, piers="old", rejected="old")
    (tmp_path / "notes").write_text("mine")
    write(tmp_path, piers="new")
    assert contents(tmp_path) == {"piers": "new", "notes": "mine"}
    write(tmp_path, update=True, report="added")
    assert contents(tmp_path) == {"piers": "new", "notes": "mine", "report": "added"}
    write(tmp_path, piers="third")
    assert contents(tmp_path) == {"piers": "third", "notes": "mine"}


def test_a_file_that_the_user_edited_is_kept(tmp_path):
    write(tmp_path, piers="old")
    (tmp_path / "piers").write_text("old, with remarks")
    with pytest.warns(UserWarning, match="kept as piers.bak"):
        write(tmp_path, piers="new")
    assert contents(tmp_path) == {"piers": "new", "piers.bak": "old, with remarks"}


def test_the_input_is_never_replaced(tmp_path):
    (tmp_path / "piers").write_text("input")
    with pytest.raises(InputError, match="replace the input"):
        write(tmp_path, [tmp_path / "piers"], piers="new", other="new")
    with (
        pytest.raises(InputError, match="replace the input"),
        output_file(tmp_path / "piers", [tmp_path / "piers"]),
    ):
        pass
    assert contents(tmp_path) == {"piers": "input"}


def test_an_interrupted_first_run_leaves_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path / "a" / "b", "test") as new:
        (new / "piers").write_text("half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("failing", range(6))
def test_a_locked_file_undoes_the_whole_swap(tmp_path, monkeypatch, failing):
    write(tmp_path, a="old", b="old")
    rename, calls = Path.rename, iter(range(99))

    def locked(source, target):
        if next(calls) == failing:
            raise PermissionError("open in a spreadsheet")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", locked)
    with pytest.raises(PermissionError):
        write(tmp_path, a="new", b="new")
    assert contents(tmp_path) == {"a": "old", "b": "old"}


def test_formulas_stay_text_in_a_csv(tmp_path):
    names = ["=1+1", "@SUM(A1)", "-2+3", "-2", "007", 'a,"b"\nc', "Ødegård"]
    write_csv(pd.DataFrame({"name": names, "figure": -1.5}), tmp_path / "t.csv")
    read = pd.read_csv(tmp_path / "t.csv", dtype={"name": str})
    assert read["name"].tolist() == ["'=1+1", "'@SUM(A1)", "'-2+3", *names[3:]]
    assert (read["figure"] == -1.5).all()


def test_a_name_in_another_case_is_in_the_way_too(tmp_path):
    (tmp_path / "Piers").write_text("mine")
    with pytest.raises(InputError, match="replace the input"):
        write(tmp_path, [tmp_path / "Piers"], piers="new")
    with pytest.warns(UserWarning, match="kept as Piers.bak"):
        write(tmp_path, piers="new")
    assert contents(tmp_path) == {"piers": "new", "Piers.bak": "mine"}


def test_two_commands_share_a_folder(tmp_path):
    write(tmp_path, kind="assess", bridges="assessed", piers="piers")
    for text in ("first", "second"):
        assert placed_name(tmp_path, "screen", "bridges") == "screen-bridges"
        with pytest.warns(UserWarning, match="this run's is screen-bridges"):
            write(tmp_path, kind="screen", bridges=text)
    write(tmp_path, kind="assess", bridges="again")
    assert contents(tmp_path) == {"bridges": "again", "screen-bridges": "second"}


def test_the_example_replaces_only_itself(tmp_path):
    def example(text):
        write(example_folder(tmp_path, "test"), example=True, piers=text)

    example("one")
    example("two")
    assert contents(tmp_path) == {"piers": "two"}
    write(tmp_path, piers="real")
    with pytest.warns(UserWarning, match="holds your own results"):
        example("three")
    assert (contents(tmp_path), contents(tmp_path / "example")) == ({"piers": "real"}, {"piers": "three"})


def test_a_version_1_listing_is_read(tmp_path):
    (tmp_path / "rejected").write_text("old")
    status = (tmp_path / "rejected").stat()
    (tmp_path / ".scourcast-test.json").write_text(json.dumps({"rejected": [3, status.st_mtime_ns]}))
    with pytest.warns(UserWarning, match="holds your own results"):
        assert example_folder(tmp_path, "test") != tmp_path
    write(tmp_path, piers="new")
    assert contents(tmp_path) == {"piers": "new"}


@pytest.mark.skipif(os.name == "nt", reason="Windows has no mode bits")
def test_files_are_made_in_a_folder_as_open_as_any_other(tmp_path):
    (tmp_path / "plain").mkdir()
    with output_file(tmp_path / "piers") as draft:
        draft.write_text("new")
        assert draft.parent.stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_lines_are_those_of_the_whole_file_and_excel_is_told_that_it_is_utf8(tmp_path):
    columns = {
        "name": np.array(["Río", 'two\n"lines"\n', "=1+1", ""], object),
        "x": np.array([1.5, np.nan, -2, 0]),
    }
    write_csv(pd.DataFrame(columns), tmp_path / "t.csv")
    lines = csv_lines(as_table(columns)).to_pylist()
    assert lines == ['"Río",1.5\n'.encode(), b'"two\n""lines""\n",\n', b'"\'=1+1",-2\n', b'"",0\n']
    assert csv_header(list(columns)).decode() == '\ufeff"name","x"\n'
    assert (tmp_path / "t.csv").read_bytes() == csv_header(list(columns)) + b"".join(lines)


def test_many_texts_are_stored_and_read_back_as_they_were(tmp_path):
    texts = np.array(["critical", "", "d\u00e9j\u00e0 vu"], object).repeat(4000)
    write_netcdf(
        xr.Dataset({"status": ("pier", texts), "caution": ("pier", texts[4000:8000].repeat(3))}),
        tmp_path / "x.nc",
    )
    stored = xr.load_dataset(tmp_path / "x.nc")
    assert stored["status"].values.tolist() == texts.tolist() and set(stored["caution"].values) == {""}


def test_our_netcdf_is_xarrays_both_ways(tmp_path):
    examples = Path(__file__).parents[3] / "examples"
    results = assess(examples / "bridges.csv", sections=examples / "sections.csv", budget=6e5)
    write_netcdf(results, ours := tmp_path / "ours.nc")
    results.to_netcdf(theirs := tmp_path / "theirs.nc", engine="h5netcdf")
    xr.testing.assert_identical(xr.load_dataset(ours, engine="h5netcdf"), results)
    for path in (ours, theirs):
        xr.testing.assert_identical(open_results(path), results)


def test_another_hdf5_file_is_not_taken_for_results(tmp_path):
    with h5py.File(tmp_path / "plan.hdf", "w") as file:
        file["Geometry/levels"] = [1.0]
    with pytest.raises(InputError, match="not a scourcast result"):
        open_results(tmp_path / "plan.hdf")
