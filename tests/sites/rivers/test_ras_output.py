"""Output files with their whole geometry, and the published examples where they are to hand."""

import json
import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from scourcast.sites.ras import ras_study

EXAMPLES = Path(__file__).parents[4] / "shared/data/hecras"
needs_examples = pytest.mark.skipif(not EXAMPLES.exists(), reason="needs HEC-RAS's example projects")
PROFILES = "Results/Steady/Output/Output Blocks/Base Output/Steady Profiles"


def table(*rows):
    return np.rec.fromrecords([tuple(row.values()) for row in rows], names=list(rows[0]))


def spans(**names):
    pairs = ((name.replace("_", " "), span) for name, span in names.items())
    return {
        f"{name} ({word})": at
        for name, span in pairs
        for word, at in zip(("Index", "Count"), span, strict=True)
    }


def write_output(path, project, raised=0.0, faster=1.0):
    """The text project's twin, with the solver's own levels in HEC-RAS's place."""
    solved, reach = ras_study(project()).levels, {"River": b"Elm Creek", "Reach": b"Main"}
    with h5py.File(path, "w") as file:
        file.attrs["Units System"] = b"US Customary"
        file.create_group("Results/Steady/Summary").attrs["Solution"] = b"Steady Finished Successfully"
        names = [name.encode() for name, *_ in project.sections]
        file["Results/Steady/Output/Geometry Info/Cross Section Attributes"] = table(
            *(reach | {"Station": name} for name in names)
        )
        file[f"{PROFILES}/Profile Names"] = [b"100-yr", b"500-yr"]
        for name, unit, values in [
            ("Water Surface", b"ft", solved["water_surface_ft"] + raised * (solved["river_station"] == "3")),
            ("Flow", b"cfs", solved["discharge_cfs"]),
            ("Additional Variables/Velocity Channel", b"ft/s", solved["channel_velocity_fps"] * faster),
        ]:
            made = file.create_dataset(
                f"{PROFILES}/Cross Sections/{name}", data=values.to_numpy().reshape(2, 5)
            )
            made.attrs["Variable_Unit"] = np.array([[b"", unit]])
        sections, structures = (
            file.create_group(f"Geometry/{name}") for name in ("Cross Sections", "Structures")
        )
        usual = {"Left Bank": 400.0, "Right Bank": 560.0, "Contr": 0.3, "Expan": 0.5}
        sections["Attributes"] = table(
            *(
                reach
                | {"RS": name.encode()}
                | usual
                | dict.fromkeys(("Len Left", "Len Channel", "Len Right"), length)
                for name, length, _ in project.sections
            )
        )
        sections["Station Elevation Info"] = [[9 * at, 9] for at in range(5)]
        sections["Station Elevation Values"] = np.vstack(
            [project.ground + np.array([0, rise]) for *_, rise in project.sections]
        )
        sections["Manning's n Info"], sections["Manning's n Values"] = (
            [[0, 3]] * 5,
            [[0, 0.08], [400, 0.035], [560, 0.08]],
        )
        sections["Ineffective Info"] = [[0, 2 * (name in b"23")] for name in names]
        sections["Ineffective Blocks"] = table(
            *({"Left Sta": a, "Right Sta": b, "Elevation": 118.0} for a, b in ((0, 360), (600, 1000)))
        )
        place = {"US River": b"Elm Creek", "US Reach": b"Main", "US RS": b"3"}
        deck = {"Upstream Distance": 10.0, "Weir Width": 40.0, "Weir Coef": 2.6}
        structures["Attributes"] = table(
            {"Type": b"Bridge", "Groupname": b"Elm Creek, Main (2.5)"} | place | deck
        )
        road, chord = (0, 2), (2, 6)
        structures["Table Info"] = table(
            spans(
                US_BR_Weir_Profile=road,
                US_BR_Lid_Profile=chord,
                DS_BR_Weir_Profile=road,
                DS_BR_Lid_Profile=chord,
            )
        )
        structures["Profile Data"] = [
            [0, 118],
            [1000, 118],
            [0, 0],
            [370, 0],
            [370, 114],
            [590, 114],
            [590, 0],
            [1000, 0],
        ]
        outline = spans(US_Profile=(0, 2), DS_Profile=(0, 2))
        structures["Pier Attributes"] = table(
            *(
                {"Structure ID": 0, "US Station": at, "DS Station": at, "Use Debris": 0} | outline
                for at in (450, 510)
            )
        )
        structures["Pier Data"] = [[3, 0], [3, 115]]
    return path


def test_an_output_gives_the_rows_of_its_text_plan(project, tmp_path):
    rows, text = (
        ras_study(path).inventory for path in (write_output(tmp_path / "Elm.p01.hdf", project), project())
    )
    pd.testing.assert_frame_equal(
        rows.select_dtypes("number"), text.select_dtypes("number"), rtol=0.01, atol=0.05
    )


def test_hec_ras_levels_stand_unless_they_are_solved_again(project, tmp_path, scourcast):
    path = write_output(tmp_path / "Elm.p01.hdf", project, raised=0.25)
    kept, solved = (
        ras_study(path, solve=solve).inventory["water_surface_elevation_ft"][0] for solve in (False, True)
    )
    assert kept - solved == pytest.approx(0.25, abs=1e-3)
    gaps = json.loads(scourcast("import-ras", path, "--solve", "--json").out)["difference"]
    assert (gaps["mean"], gaps["worst"]) == pytest.approx((0.05, 0.25), abs=1e-3)


def test_sections_that_do_not_give_hec_ras_velocity_are_flagged(project, tmp_path):
    assert ras_study(write_output(tmp_path / "Elm.p01.hdf", project, faster=1.3)).flagged()


@needs_examples
@pytest.mark.parametrize("plan", ["SCOUR.p01", "BEAVCREK.p03"])
def test_levels_agree_with_hec_ras(plan):
    theirs = pd.read_csv(EXAMPLES / "hecras_levels.csv").query("plan == @plan")["water_surface_ft"]
    assert ras_study(EXAMPLES / plan).levels["water_surface_ft"].tolist() == pytest.approx(
        theirs.tolist(), abs=0.01
    )


@needs_examples
def test_a_floodway_and_a_drowned_deck_agree_with_hec_ras():
    gaps = ras_study(EXAMPLES / "FLODENCR.p01.hdf", solve=True).differences()
    assert gaps["worst"] < 0.01 and gaps["velocity"] < 0.005


@needs_examples
def test_beaver_creek_agrees_with_the_flood_of_1974():
    seen = np.array(re.findall(r"Observed WS=.*,,,([\d.]+)", (EXAMPLES / "BEAVCREK.f01").read_text()), float)
    solved = ras_study(EXAMPLES / "BEAVCREK.p03").levels.query("discharge_cfs == 14000")["water_surface_ft"]
    assert np.abs(solved - seen)[:-1].mean() < 0.2


@needs_examples
def test_every_patuxent_bridge_is_imported_or_named():
    study = ras_study(EXAMPLES / "PatuxentRiver.g01", units="us")
    assert (study.counts()["bridges"], study.counts()["piers"], len(study.left_out)) == (15, 28, 1)
