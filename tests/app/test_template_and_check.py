import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from scourcast.app.inventory_file import write_inventory
from scourcast.engine.hydraulics.studies import river_format
from scourcast.sites.bundled import FIELD_FILE


@pytest.mark.parametrize(("name", "units"), [("piers.csv", "us"), ("piers.xlsx", "si")])
def test_every_column_of_the_template_is_understood(scourcast, name, units):
    assert scourcast("template", "--all", "-o", name, "--units", units).code == 0
    run = scourcast("check", name, "--json")
    found = json.loads(run.out)
    assert run.code == 0 and "made-up figures" in run.err
    assert (found["unit_system"], found["usable_rows"]) == (units, 3)
    assert found["ignored"] == found["absent"] == []


def test_the_template_never_replaces_a_table(scourcast):
    Path("inventory.csv").write_text("a week of typing")
    assert scourcast("template").code == 1
    assert Path("inventory.csv").read_text() == "a week of typing"
    assert scourcast("template", "-o", "piers.doc").code == 2


def test_names_stay_text_in_a_workbook(tmp_path):
    write_inventory(pd.DataFrame({"bridge_id": ["=1+1", "007"]}), tmp_path / "piers.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "piers.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [("=1+1", "s"), ("007", "s")]


def test_check_shows_columns_rejections_and_assumptions(scourcast):
    Path("piers.csv").write_text(
        "Width (in),Speed,depth_ft,d50_mm,Inspector\n18,6,10,2,A\n24,7,10,,B\n24,-7,10,2,C\n"
    )
    words = ("check", "piers.csv", "--column", "Speed=velocity_fps")
    run = scourcast(*words)
    assert run.code == 3
    assert all(text in run.out for text in ("18 to 24", "Ignored: Inspector", "velocity is negative"))
    found = json.loads(scourcast(*words, "--json").out)
    assert [fault["source_row"] for fault in found["rejected"]] == [4]
    assert (found["assumed"]["d50"], found["assumed"]["nose"]) == ([3], [2, 3])


def test_check_accounts_for_every_field_record(scourcast):
    found = json.loads(scourcast("check", FIELD_FILE, "--json").out)
    assert (found["rows"], found["rejected_rows"]) == (1402, 28)


def test_check_with_nothing_usable(scourcast):
    Path("piers.csv").write_text("width_m,velocity_mps,depth_m\n1,fast,3\n")
    run = scourcast("check", "piers.csv")
    assert run.code == 1 and "velocity is not a number" in run.out


def test_each_mapping_goes_to_the_file_that_has_its_header(scourcast):
    Path("piers.csv").write_text("width_ft,Speed,depth_ft,discharge_cfs\n3,6,10,9000\n")
    Path("flood.csv").write_text("time_h,Gauged\n0,600\n1,9000\n2,700\n")
    words = ["forecast", "piers.csv", "flood.csv", "--no-plot"]
    words += ["--column", "Speed=velocity_fps", "--column", "Gauged=discharge_cfs"]
    assert scourcast(*words).code == 0
    assert "--column names 'Sped'" in scourcast(*words, "--column", "Sped=d50_mm").err


def test_the_survey_template_is_known_as_a_survey(scourcast):
    assert scourcast("template", "--survey", "-o", "survey.csv").code == 2
    assert "scourcast hydraulics survey.xlsx" in scourcast("template", "--survey", "--units", "si").out
    assert river_format(Path("survey.xlsx")) == "survey"


def test_check_lists_each_fault_with_its_bridge_and_pier(scourcast):
    Path("piers.csv").write_text(
        "bridge_id,pier_id,width_ft,velocity_fps,depth_ft,d50_mm,scoru_ft\n"
        "Ash Lane,1,3,7.5x,,1,\nAsh Lane,2,3,7,9,fine,\n"
    )
    found = json.loads(scourcast("check", "piers.csv", "--json").out)
    assert [
        [fault[key] for key in ("bridge_id", "pier_id", "column", "left_out")] for fault in found["rejected"]
    ] == [
        ["Ash Lane", "1", "velocity_fps", "row"],
        ["Ash Lane", "1", "depth_ft", "row"],
        ["Ash Lane", "2", "d50_mm", "cell"],
    ]
    run = scourcast("check", "piers.csv")
    assert (run.code, found["usable_rows"]) == (3, 1)
    assert "'scoru_ft' may be scour, so nothing would be cleared" in run.out


def test_check_of_piers_whose_flow_is_to_be_estimated(scourcast):
    Path("piers.csv").write_text("bridge_id,width_ft\nAsh Lane,3\n")
    assert [scourcast("check", "piers.csv", *option).code for option in ([], ["--estimate-flow"])] == [1, 0]
