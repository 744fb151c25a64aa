"""A careless model, survey or foundations table must not give an inventory that can be cleared."""

import io

import pandas as pd
import pytest

from scourcast.engine.hydraulics.surveys import survey_study
from scourcast.sites.errors import InputError, UsageError
from scourcast.sites.ras import ras_study
from scourcast.sites.rivers.survey_columns import survey_template


@pytest.fixture
def book():
    return {sheet: table.assign(bridge_id="A") for sheet, (table, _) in survey_template("us").items()}


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def depths(study):
    return study.inventory.groupby("pier_id")["foundation_depth_ft"].first().fillna(0).to_dict()


def always_warns(study, words):
    return study.inventory["hydraulics_warning"].str.contains(words).all()


def test_a_bridge_that_is_drawn_wrongly_is_flagged(project):
    block = project.block
    road, chord = block([118] * 6), block([0, 0, 114, 114, 0, 0])
    short = (block([0, 370, 370, 590, 590, 1000]), block([440] * 3 + [520] * 3), chord, block([114] * 6))
    slips = {
        "has no deck": (road, block([None] * 6)),
        "do not reach across": short,
        "another datum": (road, block([618] * 6), chord, block([0, 0, 614, 614, 0, 0])),
        "beyond the ends": (",450, 2 ,450", ",4500, 2 ,4500"),
    }
    for words, change in slips.items():
        assert always_warns(ras_study(project(g01=change)), words)


@pytest.mark.parametrize("factor", [0.3048**3, 0.001])
def test_floods_in_another_unit_are_flagged(book, factor):
    book["Floods"]["discharge_cfs"] *= factor
    assert always_warns(survey_study(book), "another unit")


@pytest.mark.parametrize(("weir", "right", "wrong"), [("1.44", "si", "us"), ("2.6", "us", "si")])
def test_typed_units_must_agree_with_the_weir_coefficient(project, weir, right, wrong):
    plan = project(g01=("40,2.6,", f"40,{weir},"))
    plan.with_suffix(".prj").unlink()
    assert ras_study(plan, units=right).system == right
    with pytest.raises(UsageError, match=f"Give --units {right}"):
        ras_study(plan, units=wrong)


@pytest.mark.filterwarnings("ignore:.*taken as blank")
@pytest.mark.parametrize(("cell", "depth"), [("unknown", 0), ("?", 0), ("-9999", 0), ("", 40)])
@pytest.mark.parametrize("column", ["foundation_depth_ft", "critical_elevation_ft"])
def test_an_unknown_foundation_does_not_take_its_bridges_depth(book, cell, depth, column):
    rows = [{"bridge_id": "A", "foundation_depth_ft": "40"}, {"bridge_id": "A", "pier_id": "1", column: cell}]
    study = survey_study(book, foundations=pd.DataFrame(rows))
    assert depths(study) == {"1": depth, "2": 40, "A": 40, "B": 40}


def test_nor_does_one_in_the_survey(book, tmp_path):
    book["Bridges"]["foundation_depth_ft"] = 40
    book["Supports"]["foundation_depth_ft"] = [None, "TBD", 5, None]
    with pd.ExcelWriter(tmp_path / "survey.xlsx") as file:
        for sheet, rows in book.items():
            rows.to_excel(file, sheet_name=sheet, index=False)
    assert depths(survey_study(tmp_path / "survey.xlsx")) == {"1": 0, "2": 5, "A": 40, "B": 40}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("bridge_id,Substructure unit,foundation_depth_ft\nA,2,40", "If it is pier_id"),
        ("Crossing,foundation_depth_ft\nB,40", "If it is bridge_id"),
        ("bridge_id,pier_id,foundation_depth_ft,Bottom of footing\nA,,40,\nA,1,,97", "critical_elevation"),
        ("bridge_id,kind,foundation_depth_ft\nA,pier,5\n,abutment,40", "a kind and no bridge_id"),
    ],
)
def test_a_row_is_not_spread_over_foundations_that_it_may_not_be_for(book, text, words):
    with pytest.raises(InputError, match=words):
        survey_study(book, foundations=table(text))
