"""From a model or a survey to a status."""

from pathlib import Path

import pandas as pd
import pytest

EXAMPLES = Path(__file__).parents[4] / "shared/data/hecras"
needs_examples = pytest.mark.skipif(not EXAMPLES.exists(), reason="needs HEC-RAS's example projects")
KNOWN = "d50_mm,degradation_ft,nose,attack_angle_deg,length_ft,debris\n1,0,round,0,40,insignificant\n"


def assessed(scourcast, plan, *words):
    assert scourcast("import-ras", plan, "-o", "in.csv", *words).code == 0
    run = scourcast("assess", "in.csv", "--sections", "in-sections.csv", "-o", "out", "--no-report")
    assert run.code == 0, run.out
    return pd.read_csv("out/piers.csv", dtype={"pier_id": str}).set_index("pier_id")


@pytest.mark.parametrize(
    ("depth", "changes", "status"),
    [
        ("90ft", {}, "adequate"),
        ("4ft", {}, "critical"),
        ("90ft", {"f01": ("Dn Type= 3\nDn Slope=0.001", "Dn Type= 1\nDn Known WS=126")}, "incomplete"),
    ],
)
def test_an_import_needs_only_the_bed_and_the_foundations(project, scourcast, depth, changes, status):
    Path("mine.csv").write_text(KNOWN)
    found = assessed(scourcast, project(**changes), "--foundations", "mine.csv", "--foundation-depth", depth)
    assert found["status"].tolist() == [status] * 4


@needs_examples
def test_example_11(scourcast):
    found = assessed(scourcast, EXAMPLES / "SCOUR.p01", "--d50", "2.01mm", "--nose", "round")
    assert found["kind"].value_counts().to_dict() == {"pier": 6, "abutment": 2}
    figures = found.loc["4", ["local_scour_hec18_ft", "contraction_scour_ft"]].tolist()
    assert figures == pytest.approx([10.85, 6.69], rel=0.01)


@needs_examples
def test_beaver_creek_is_critical_under_pressure_flow(scourcast):
    found = assessed(scourcast, EXAMPLES / "BEAVCREK.p03", "--d50", "1mm", "--foundation-depth", "8ft")
    assert (found["status"] == "critical").all()
    pd.read_csv("in.csv").drop(columns=["low_chord_elevation_ft", "deck_thickness_ft"]).to_csv("no-deck.csv")
    scourcast("assess", "no-deck.csv", "-o", "free", "--no-report")
    assert (
        found["contraction_scour_ft"].min() > pd.read_csv("free/piers.csv")["contraction_scour_ft"].max() + 1
    )
