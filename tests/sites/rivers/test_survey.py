import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.hydraulics import surveys
from scourcast.engine.hydraulics.studies import river_format
from scourcast.engine.hydraulics.surveys import survey_study
from scourcast.sites import InputError, read_inventory
from scourcast.sites.ras import ras_study
from scourcast.sites.rivers.survey_columns import EXAMPLE, survey_template


def example(*names, system="us"):
    """The template's bridge, once under each name."""
    return {
        sheet: pd.concat([table.assign(bridge_id=name) for name in names or ["A"]], ignore_index=True)
        for sheet, (table, _) in survey_template(system).items()
    }


def changed(book, sheet, row, column, value):
    book[sheet][column] = book[sheet][column].astype(object)
    book[sheet].loc[row, column] = value
    return book


def pier(book, flow="100-year"):
    rows = survey_study(book).inventory
    return rows[(rows["pier_id"] == "1") & rows["flow_name"].str.startswith(flow, na=False)]


def test_a_slope_alone_gives_a_fast_and_a_deep_case_marked_approximate():
    study = survey_study(example())
    assert read_inventory(study.inventory).problems.empty and not study.flagged()
    assert (
        study.inventory.query("rating_only == 'no'")["hydraulics_note"].str.startswith("approximate:").all()
    )
    fast, stated, deep = (row for _, row in pier(example()).iterrows())
    book = example()
    book["Bridges"][["slope_low", "slope_high", "roughness_range"]] = 0.001, 0.001, 0
    (middle,) = (row for _, row in pier(book).iterrows())
    assert fast["velocity_fps"] > middle["velocity_fps"] > deep["velocity_fps"]
    assert stated["velocity_fps"] == middle["velocity_fps"]
    assert fast["depth_ft"] < middle["depth_ft"] < deep["depth_ft"]
    assert middle[["width_ft", "length_ft", "nose", "d50_mm", "foundation_depth_ft"]].tolist() == [
        3,
        30,
        "round",
        1.8,
        20,
    ]


def test_every_case_has_a_row_at_each_flow():
    rows = survey_study(example()).inventory.query("pier_id == '1' and discharge_cfs <= 15000")
    assert (rows.groupby("discharge_cfs").size() == 3).all() and "low chord, deep" in set(rows["flow_name"])


def test_ground_that_reaches_the_deck_adds_no_support():
    rows = survey_study(changed(example(), "Sections", 4, "elevation_ft", 114)).inventory
    assert rows["pier_id"].unique().tolist() == [*"A12B"] and rows["station_ft"].nunique() == 4


def test_one_known_tailwater_serves_every_flood():
    study = survey_study(changed(example(), "Floods", 1, "tailwater_elevation_ft", 108))
    below = study.levels.query("river_station == 'downstream face'")["water_surface_ft"].tolist()
    assert below[0] < below[1] == 108 < below[2]
    assert not study.inventory["hydraulics_note"].str.contains("approximate").any()


def test_a_lone_tailwater_far_above_normal_depth_is_backwater_and_holds():
    study = survey_study(changed(example(), "Floods", 1, "tailwater_elevation_ft", 112))
    below = study.levels.query("river_station == 'downstream face'")["water_surface_ft"].tolist()
    assert below[1:] == pytest.approx([112, 112], abs=1e-3)


def test_a_survey_of_a_hec_ras_model_gives_its_figures(project):
    model = ras_study(project())
    sections = pd.concat(
        pd.DataFrame(project.ground + np.array([0, rise]), columns=["station_ft", "elevation_ft"]).assign(
            distance_ft=distance
        )
        for distance, rise in ((710, 0.9), (310, 0.5), (0, 0.2), (-550, -0.4))
    )
    tailwater = model.levels.query("river_station == '1'")["water_surface_ft"].tolist()
    deck = {"low_chord_elevation_ft": 114, "deck_elevation_ft": 118, "deck_width_ft": 40}
    book = {
        "Bridges": pd.DataFrame([deck | {"channel_n": 0.035, "floodplain_n": 0.08}]),
        "Sections": sections.assign(bank=sections["station_ft"].map({400: "left", 560: "right"})),
        "Supports": pd.DataFrame(
            {
                "pier_id": [*"A12B"],
                "kind": ["abutment", "pier", "pier", "abutment"],
                "station_ft": [370, 450, 510, 590],
                "width_ft": 3,
            }
        ),
        "Floods": pd.DataFrame(
            {"return_period": [100, 500], "discharge_cfs": [8000, 11000], "tailwater_ft": tailwater}
        ),
    }
    rows = survey_study({sheet: table.assign(bridge_id="Elm") for sheet, table in book.items()}).inventory
    figures = [
        "velocity_fps",
        "depth_ft",
        "opening_discharge_cfs",
        "channel_discharge_cfs",
        "blocked_area_ft2",
    ]
    ours, theirs = (each.query("rating_only == 'no'")[figures].to_numpy() for each in (rows, model.inventory))
    assert ours == pytest.approx(theirs, rel=0.03, nan_ok=True)


def test_metres_feet_and_either_direction_agree():
    feet = pier(example())["velocity_fps"].to_numpy()
    assert pier(example(system="si"))["velocity_mps"].to_numpy() / 0.3048 == pytest.approx(feet, rel=0.01)
    book = example()
    book["Sections"] = book["Sections"][::-1].reset_index(drop=True)
    book["Sections"].loc[1:, ["bridge_id", "distance_ft"]] = None  # written once, at the top
    assert pier(book)["velocity_fps"].to_numpy() == pytest.approx(feet)


def test_a_skewed_pier_blocks_more_and_keeps_its_true_width():
    skewed = pier(changed(example(), "Supports", 1, "attack_angle_deg", 30)).iloc[0]
    assert skewed[["width_ft", "opening_width_ft"]].tolist() == pytest.approx(
        [3, 117 - 15 - 3 * 0.75**0.5], abs=0.01
    )


def test_a_section_that_stops_at_the_abutments_clears_nothing():
    book = example()
    book["Sections"] = pd.DataFrame(
        {"bridge_id": "A", "station_ft": [170, 200, 300, 330], "elevation_ft": [116, 99, 99, 116]}
    )
    assert survey_study(book).inventory["hydraulics_warning"].str.contains("stops at the abutments").all()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (("Sections", 3, "elevation_ft", "1OO"), "Sections, row 4, column elevation_ft"),
        (("Sections", 3, "elevation_ft", None), "row 4: elevation is blank"),
        (("Sections", 3, "station_ft", 20), "row 4: the station turns back"),
        (("Sections", 3, "elevation_ft", -999), "row 4: the point is far below"),
        (("Sections", 2, "bank", None), "mark one point as the left bank"),
        (("Supports", 0, "kind", "pier"), "two supports of the kind abutment"),
        (("Supports", 1, "station_ft", 22), "every pier's station between"),
        (("Supports", 1, "width_ft", None), "row 2: the pier's width is blank"),
        (("Supports", 1, "pier_id", "2"), "two supports have one pier_id"),
        (("Bridges", 0, "low_chord_elevation_ft", 15), "one datum"),
        (("Bridges", 0, "slope", None), "give a slope"),
        (("Bridges", 0, "channel_n", 35), "column channel_n"),
        (("Floods", 1, "tailwater_elevation_ft", 9), "tailwater is below the bed"),
        (("Floods", 2, "discharge_cfs", None), "row 3: discharge is blank"),
    ],
)
def test_a_fault_leaves_out_its_bridge_alone(change, reason):
    study = survey_study(changed(example("A", "B"), *change))
    assert list(study.left_out) == ["A"] and reason in study.left_out["A"]
    assert set(study.inventory["bridge_id"]) == {"B"}


def test_a_row_that_names_no_listed_bridge_stops_the_run():
    with pytest.raises(InputError, match="Supports, row 2: it has the bridge 'AA'"):
        survey_study(changed(example(), "Supports", 1, "bridge_id", "AA"))


def test_the_templates_example_is_left_out_beside_real_bridges():
    with pytest.warns(UserWarning, match="example bridge"):
        assert set(survey_study(example(EXAMPLE, "A")).inventory["bridge_id"]) == {"A"}


def test_blocks_on_threads_give_the_same_rows(monkeypatch):
    book = example(*"ABCDE")
    whole = survey_study(book).inventory
    monkeypatch.setattr(surveys, "BLOCK", 2)
    assert survey_study(book, workers=2).inventory.equals(whole)


def test_a_workbook_and_a_folder_through_the_command(scourcast):
    Path("survey").mkdir()
    with pd.ExcelWriter("survey.xlsx") as book:
        for sheet, table in changed(example("<b>A", "B"), "Bridges", 1, "slope", None).items():
            table.to_excel(book, sheet_name=sheet, index=False)
            table.to_csv(f"survey/{sheet.lower()}.csv", index=False)
    assert river_format(Path("survey.xlsx")) == "survey" and river_format(Path("survey/floods.csv")) is None
    run = scourcast("hydraulics", "survey.xlsx", "-o", "one.csv", "--json")
    assert run.code == 3 and list(json.loads(run.out)["left_out"]) == ["B"]
    assert scourcast("hydraulics", "survey", "-o", "two.csv").code == 3
    assert Path("one.csv").read_bytes() == Path("two.csv").read_bytes()
    assert "<b>A" not in Path("one-hydraulics.html").read_text(encoding="utf-8")
