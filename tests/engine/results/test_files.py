from pathlib import Path

import pandas as pd
import pytest

from scourcast.engine.results.files import output_file, output_folder
from scourcast.engine.results.spreadsheets import write_csv
from scourcast.sites.errors import InputError


def write(folder, inputs=(), update=False, **files):
    with output_folder(folder, "test", inputs, update=update) as new:
        for name, text in files.items():
            (new / name).write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.suffix != ".json"}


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
