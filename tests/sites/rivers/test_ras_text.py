import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.hydraulics.studies import river_format
from scourcast.sites import InputError, read_inventory
from scourcast.sites.ras import import_ras, ras_study
from scourcast.sites.rivers.model import return_period

NAME = "Elm Creek, Main (2.5)"
SECTION_1 = "Type RM Length L Ch R = 1 ,1 "
NORMAL = "Dn Type= 3\nDn Slope=0.001"


def flood(rows, name="100-yr"):
    return rows[rows["flow_name"] == name].set_index("pier_id")


def levels(path):
    return ras_study(path).levels["water_surface_ft"].to_numpy()


def test_every_foundation_gets_a_whole_row(project):
    study = ras_study(project())
    assert read_inventory(study.inventory).problems.empty
    rows, upstream = (
        flood(study.inventory),
        study.levels.set_index(["profile", "river_station"]).loc["100-yr", "3"],
    )
    assert rows.index.tolist() == ["left abutment", "1", "2", "right abutment"]
    assert rows["station_ft"].tolist() == [370, 450, 510, 590]
    assert rows["bed_elevation_ft"].tolist() == pytest.approx([106.4, 99.2, 99.2, 106.4])
    pier, abutment = rows.loc["1"], rows.loc["left abutment"]
    facts = [
        "width_ft",
        "low_chord_elevation_ft",
        "deck_thickness_ft",
        "thalweg_elevation_ft",
        "opening_width_ft",
    ]
    assert pier[facts].tolist() == pytest.approx([3, 114, 4, 98.2, 154])
    assert pier["depth_ft"] == pytest.approx(upstream["water_surface_ft"] - 98.2, abs=1e-3)
    assert 1.1 < pier["velocity_fps"] / upstream["channel_velocity_fps"] < 1.3
    assert abutment["depth_ft"] == pytest.approx(upstream["water_surface_ft"] - 106.4, abs=1e-3)
    assert abutment["floodplain_width_ft"] - abutment["embankment_length_ft"] == pytest.approx(30, abs=0.01)
    for column in ("channel_discharge_cfs", "opening_discharge_cfs"):  # two overbanks and the channel
        assert rows[column].drop("2").sum() == pytest.approx(8000, rel=1e-5)
    assert study.ground["elevation_ft"].tolist() == pytest.approx(project.ground[:, 1] + 0.2)


def test_the_ladder_finds_the_deck_and_the_road(project):
    rows = import_ras(project()).query("pier_id == '1'")
    ladder = rows[rows["rating_only"] == "yes"].set_index("flow_name")
    assert ladder["return_period_yr"].isna().all() and ladder["discharge_cfs"].max() >= 22000
    assert ladder["discharge_cfs"].is_monotonic_increasing
    touch, spill = (ladder.loc[name, "discharge_cfs"] for name in ("low chord", "overtopping"))
    flows = "    8000   11000", project.block([touch * 0.995, spill * 1.02]).rstrip("\n")
    just = ras_study(project(f01=flows)).levels.query("river_station == '3'")
    assert just["water_surface_ft"].iloc[0] < 114 <= ladder.loc["low chord", "water_surface_elevation_ft"]
    assert 0 < just["discharge_over_road_cfs"].iloc[1] < 0.02 * spill


def test_a_dry_foundation_has_no_flow(project):
    dry = import_ras(project()).query("kind == 'abutment' and discharge_cfs < 1200")
    figures = ["velocity_fps", "depth_ft", "opening_discharge_cfs", "opening_unit_discharge_ft2ps"]
    assert len(dry) and (dry[figures] == 0).all(axis=None)


def test_a_section_without_its_dead_water_does_not_slow_the_piers(project):
    rows = flood(import_ras(project(g01=("#XS Ineff= 2", "#XS Ineff= 0", "Permanent", "Was"))))
    mean = rows.loc["1", "opening_discharge_cfs"] / (160 * rows.loc["1", "opening_depth_ft"])
    assert rows.loc["1", "velocity_fps"] > 0.99 * mean


def test_with_no_pier_in_the_channel_the_nearest_carries_its_flow_unless_it_is_stable(project):
    plan = project(g01=(",450,", ",390,", ",510,", ",580,"))
    moving, stable = (
        flood(import_ras(plan, foundations=pd.DataFrame({"channel_stability": [word], "d50_mm": 1})))
        for word in (None, "stable")
    )
    assert moving.index.is_unique and stable.index.is_unique
    assert moving.loc["1", "velocity_fps"] > 3 * stable.loc["1", "velocity_fps"]
    assert moving.loc["2", "velocity_fps"] == stable.loc["2", "velocity_fps"]


@pytest.mark.parametrize(
    "changes",
    [
        {
            "f01": (
                "Number of Profiles= 2",
                "Number of Flows and Profiles and Boundary= 1, 2, 2",
                "River Rch",
                "Rch",
                "Elm Creek,",
                "",
                "Dn Slope",
                "Dn Value",
            )
        },
        {"f01": ("    8000   11000", "8000.00011000.00", ",5\n", ",5.00\n")},
        {"g01": ("             360", "       0     360", "     600       0", "     600        ")},
        {
            "g01": (
                "#XS Ineff= 2 , 0",
                "#XS Ineff= 2 ,-1",
                "             360",
                "       0     360",
                "     600       0",
                "     600    1000",
            )
        },
        {"g01": ("       0       0     114     114       0       0", "                     114     114")},
        {
            "g01": (
                "BR Coef",
                "BR U #Mann= 3 \n       0     .08     400    .035     560     .08\nBR U Banks=,\nBR Coef",
            )
        },
        {"g01": ("     400   0.035", "     111   0.035", "Curve= 0 ,0", "Curve= 0 ,-1")},
        {"g01": ("moved in 1998", "45° to the stream")},
    ],
)
def test_other_spellings_give_the_same_levels(project, changes):
    assert levels(project(**changes)) == pytest.approx(levels(project()), abs=1e-3)


def test_upper_case_names_a_project_and_a_lone_geometry(project):
    plan = project()
    expected = import_ras(plan)
    plan.with_suffix(".f01").rename(plan.with_name("ELM.F01"))
    assert import_ras(plan.with_suffix(".prj")).equals(expected)
    plan.with_suffix(".prj").unlink()
    with pytest.raises(InputError, match="feet or metres"):
        import_ras(plan)
    assert import_ras(plan.with_suffix(".g01"), units="us").equals(expected)


def test_a_metric_model_stays_metric(project):
    assert flood(import_ras(project(prj=("English", "SI")))).loc["1", "width_m"] == 3


@pytest.mark.parametrize(
    ("boundary", "level"),
    [
        ("Dn Type= 1\nDn Known WS=111", 111),
        ("Dn Type= 4\nDn Rating Curve # Pts= 2\n    6000     110   12000     113", 111),
        ("Dn Type= 4\nDn Rating Curve # Pts= 2\n     110    6000     113   12000", 111),
    ],
)
def test_boundaries(project, boundary, level):
    assert levels(project(f01=(NORMAL, boundary)))[4] == pytest.approx(level)


def test_a_lake_downstream_is_not_raised_by_the_ladder(project):
    lake = (NORMAL, "Dn Type= 1\nDn Known WS=112")
    rung, named = (
        import_ras(project(f01=changes)).query("discharge_cfs == 16500")["water_surface_elevation_ft"].iloc[0]
        for changes in (lake, (*lake, "11000", "16500"))
    )
    assert rung == pytest.approx(named, abs=0.002)


def test_flows_change_downstream(project):
    change = "11000\nRiver Rch & RM=Elm Creek,Main,2\n    9000   12000\n"
    study = ras_study(project(f01=("11000\n", change)))
    assert study.levels["discharge_cfs"][:5].tolist() == [8000, 8000, 8000, 9000, 9000]


def test_a_junction_carries_the_level_to_the_reach_above(project):
    junction = (
        "Junct Name=Fork\nUp River,Reach=Elm Creek,Main\nDn River,Reach=Elm Creek,Lower\nJunc L&A=500,0\n"
    )
    geometry = (
        "River Reach=",
        junction + "River Reach=",
        SECTION_1,
        "River Reach=Elm Creek,Lower\n" + SECTION_1,
    )
    flows = (
        "Prof#=Elm Creek,Main",
        "Prof#=Elm Creek,Lower",
        "11000\n",
        "11000\nRiver Rch & RM=Elm Creek,Lower,1\n    8000   11000\n",
    )
    assert levels(project(g01=geometry, f01=flows)) == pytest.approx(levels(project()), abs=1e-3)


def test_skew_debris_and_sloping_abutments(project):
    slope = "Abutment Skew #Up #Dn= , 2 , 2 \n" + 2 * "     370     390\n     114     104\n"
    changes = (
        "Num=  ,450, 2 ,450, 2 , 0 , 0 , 0 ,,",
        "Num=15,450, 2 ,450, 2 , 0 , 0 ,-1 ,20,4",
        "BR Coef",
        slope + "BR Coef",
    )
    rows = flood(import_ras(project(g01=changes)))
    facts = ["width_ft", "length_ft", "attack_angle_deg", "debris_width_ft", "debris_height_ft", "debris"]
    assert rows.loc["1", facts].tolist() == [3, 40, 15, 20, 4, "substantial"]
    assert rows.loc["1", "opening_width_ft"] == pytest.approx(157 - 3 * 0.96593 - 40 * 0.25882, abs=0.01)
    assert rows["abutment_shape"].dropna().tolist() == ["spill-through", "vertical"]
    assert rows.loc["left abutment", "station_ft"] == pytest.approx(385.405, abs=0.01)


@pytest.mark.parametrize(
    ("end", "names"),
    [(484, ["1", "2", "3"]), (508, ["1", "right abutment of opening 1", "left abutment of opening 2", "2"])],
)
def test_a_wall_between_two_openings_is_a_pier_or_an_embankment(project, end, names):
    deck = [[0, 370, 370, 590, 590, 1000], [118] * 6, [0, 0, 114, 114, 0, 0]]
    split = [[370, 370, 474, 474, end, end, 590, 590], [118] * 8, [0, 114, 114, 0, 0, 114, 114, 0]]
    old, new = ("".join(map(project.block, lines)) for lines in (deck, split))
    assert flood(import_ras(project(g01=(old, new, " 6, 6,", " 8, 8,")))).index[1:-1].tolist() == names


def test_a_skewed_bridge_is_narrower(project):
    changes = ("2.6,0,", "2.6,30,", "       F       F\n", "       F       F\nSkew Angle= 30 \n")
    assert flood(import_ras(project(g01=changes))).loc["1", "opening_width_ft"] == pytest.approx(
        160 * 0.75**0.5 - 6, abs=0.01
    )


@pytest.mark.parametrize(
    ("kind", "words"), [(2, "a culvert"), (4, "a multiple opening"), (5, "an inline structure")]
)
def test_what_is_not_solved_is_named_with_the_bridges_that_feel_it(project, kind, words):
    study = ras_study(project(g01=(SECTION_1, f"Type RM Length L Ch R = {kind} ,1.5,,,\n{SECTION_1}")))
    assert study.left_out == {"Elm Creek, Main (1.5)": f"it is {words}"}
    assert study.unreliable == {"Elm Creek, Main (1.5)": [NAME]}
    assert study.inventory["hydraulics_warning"].str.contains(words).all()


def test_a_culvert_upstream_spoils_nothing(project):
    section = "Type RM Length L Ch R = 1 ,4 "
    study = ras_study(project(g01=(section, f"Type RM Length L Ch R = 2 ,4.5,,,\n{section}")))
    assert list(study.left_out) == ["Elm Creek, Main (4.5)"] and not study.flagged()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"f01": ("Slope=0.001", "Slope=0.08")}, "critical or supercritical at section 1"),
        ({"f01": (NORMAL, "Dn Type= 1\nDn Known WS=126")}, "above an end of section"),
        (
            {
                "g01": (
                    "     370     370     590     590",
                    "     470     470     490     490",
                    "     114     114",
                    "     117     117",
                    ",0.8,0,",
                    ",0.8,-1,",
                )
            },
            "chokes",
        ),
    ],
)
def test_doubtful_hydraulics_are_flagged_on_the_row(project, changes, words):
    assert flood(import_ras(project(**changes)))["hydraulics_warning"].str.contains(words).all()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"g01": ("     420   100.9", "     420   1O0.9")}, r"Elm.g01, line 7: '1O0.9' is not a number"),
        (
            {"g01": ("     420   100.9", "      42   100.9")},
            "line 8: the stations of section 5 do not increase",
        ),
        ({"g01": ("#Sta/Elev= 9", "#Sta/Elev= 8")}, "line 8: the line holds more figures"),
        ({"g01": ("#Sta/Elev= 9", "#Sta/Elev= 12")}, "line 9: the list above has fewer"),
        ({"g01": ("#Sta/Elev= 9", "#Sta/Elev= 900000000")}, "limit of 20,000"),
        ({"g01": ("Bank Sta=400,560", "")}, "line .*needs a left and a right bank"),
        ({"g01": ("   0.035", "       0")}, "Manning's n"),
        ({"f01": (",5\n", ",7\n")}, "Elm.f01, line 3: the geometry has no cross section 7"),
        ({"f01": ("   11000", "")}, "line 4: a flow is blank"),
        ({"f01": ("Dn Type= 3", "Dn Type= 0")}, "line 5: the downstream boundary needs"),
        ({"f01": ("Profiles= 2", "Profiles= 9000")}, "limits are"),
        ({"p01": ("=f01", "=u01")}, "unsteady plan"),
        ({"p01": ("=g01", "=g02")}, "needs Elm.g02"),
        ({"p01": ("Subcritical", "Supercritical")}, "supercritical plan"),
    ],
)
def test_a_damaged_or_unsupported_file_names_its_line(project, changes, message):
    with pytest.raises(InputError, match=message):
        import_ras(project(**changes))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_any_damage_gives_a_message_or_sound_rows(project):
    plan, rng = project(), random.Random(5)
    whole = plan.with_suffix(".g01").read_text().splitlines()
    for _ in range(60):
        lines, at = whole.copy(), rng.randrange(len(whole))
        lines[at : rng.choice([at + 1, at + 1, None])] = [lines[at][: rng.randrange(40)]]
        plan.with_suffix(".g01").write_text("\n".join(lines))
        try:
            rows = import_ras(plan)
        except InputError:
            continue
        assert np.isfinite(rows[["velocity_fps", "depth_ft", "opening_width_ft"]]).all(axis=None)


def test_a_zipped_project_takes_its_current_plan(project, tmp_path):
    plan, path = project(), tmp_path / "model.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for file in tmp_path.glob("Elm.*"):
            archive.write(file, f"study/{file.name}")
        archive.writestr("study/Elm.p02", "Geom File=g02\nFlow File=f01\n")
        archive.writestr("study/maps/river.prj", 'PROJCS["NAD83"]')
    assert river_format(path) == river_format(plan) == "HEC-RAS"
    assert ras_study(path).inventory.equals(import_ras(plan))
    with pytest.raises(InputError, match=r"model.zip: Elm.p02 needs Elm.g02"):
        ras_study(path, plan="p02")


@pytest.mark.parametrize(
    ("name", "years"),
    [
        *[
            ("100-yr", 100),
            ("25 yr", 25),
            ("Q500", 500),
            ("1% annual chance", 100),
            ("0.2pct", 500),
            ("FIS 10yr", 10),
        ],
        *[
            (name, None)
            for name in ("PF#1", "May '74 flood", "100yr + 20%", "1.7x100yr", "Q5000", "50% blocked")
        ],
    ],
)
def test_return_periods_in_names(name, years):
    assert return_period(name) == pytest.approx(years or np.nan, nan_ok=True)


def test_a_return_period_can_be_given_to_a_profile(project, scourcast):
    plan = project(f01=("100-yr,500-yr", "PF 1,PF 2"))
    assert "--return-period" in scourcast("import-ras", plan).out
    assert scourcast("import-ras", plan, "--return-period", "pf  2=200", "-o", "dated.csv").code == 0
    assert pd.read_csv("dated.csv").dropna(subset="return_period_yr")["discharge_cfs"].tolist() == [11000] * 4
    assert "The profiles: PF 1, PF 2" in scourcast("import-ras", plan, "--return-period", "PF 3=200").err


def test_the_owners_table_goes_from_wide_to_narrow(project, scourcast):
    Path("mine.csv").write_text(
        "bridge_id,pier_id,kind,d50_mm,foundation_depth_ft,critical_elevation_ft,nose\n"
        f'"{NAME.upper()}",2,,,,80,square\n2.5,,,2,,,round\n2.5,,abutment,,12,,\n'
    )
    words = (
        "--foundations",
        "mine.csv",
        "--d50",
        "9mm",
        "--foundation-depth",
        "8ft",
        "--levels",
        "levels.csv",
    )
    run = scourcast("import-ras", project(), "-o", "elm.csv", *words)
    assert run.code == 0 and "assess elm.csv --sections elm-sections.csv" in run.out
    rows = flood(pd.read_csv("elm.csv"))
    assert (rows["d50_mm"] == 2).all() and rows.loc[["1", "2"], "nose"].tolist() == ["round", "square"]
    assert rows["foundation_depth_ft"].fillna(0).tolist() == [12, 8, 0, 12]
    assert rows["critical_elevation_ft"].fillna(0).tolist() == [0, 0, 80, 0]
    assert {"river_station", "discharge_cfs", "water_surface_ft"} <= set(pd.read_csv("levels.csv"))
    assert Path("elm-hydraulics.html").read_text(encoding="utf-8").count("<svg") == 2


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("bridge_id,d50_mm\n2.6,1", "row 2: no foundation has this bridge_id"),
        ("bridge_id,pier_id,d50_mm\n2.5,7,1", "row 2: no foundation has this pier_id and bridge_id"),
        ("bridge_id,pier_id,d50_mm\n2.5,1,1\n,2,1", "row 3: it has a pier_id and no bridge_id"),
        ("bridge_id,d50_mm\n2.5,1\n2.5,3", "row 3: an earlier row says otherwise"),
        ("bridge_id,d50_mm\n2.5,coarse", "row 2, column d50_mm"),
        ("bridge_id,d50_mm,degredation_ft\n2.5,1,4", "degredation_ft"),
    ],
)
def test_a_table_that_would_be_lost_stops_the_import(project, scourcast, table, message):
    Path("mine.csv").write_text(table)
    run = scourcast("import-ras", project(), "-o", "out.csv", "--foundations", "mine.csv")
    assert run.code == 1 and message in run.err and not list(Path().glob("out*"))


def test_afflux_from_the_solver_stands_beside_the_formulas(project, scourcast):
    floods = json.loads(scourcast("predict", "afflux", project(), "--json").out)["floods"]
    assert 0 < floods[0]["yarnell"] < floods[0]["solver"] < floods[1]["solver"] < 2
    assert scourcast("predict", "afflux", "--depth", "3m").code == 2
