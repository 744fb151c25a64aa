"""What is not known is blank, and what a bridge or a pier has only one of is shown once."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine import assess, pier_table

PIER = {"bridge_id": "B", "width_m": 1.0, "velocity_mps": 2.0, "depth_m": 3.0, "d50_mm": 1.0}


def test_an_abutment_with_no_flow_has_no_scour_figure(scourcast):
    rows = [
        {"pier_id": "A1", "kind": "abutment", "foundation_depth_m": 3},
        {"pier_id": "1", "width_m": 1.0, "foundation_depth_m": 6},
    ]
    results = assess(pd.DataFrame(rows).assign(bridge_id="B"), estimate_flow=True)
    row = pier_table(results).set_index("pier_id").loc["A1"]
    assert row.filter(regex="scour.*_m$|gain|envelope|hec18_m").isna().all() and row["risk"] > 0
    assert results["scour"][0].isnull().all() and results["flood_contraction"][0].isnull().all()
    pd.DataFrame(rows).assign(bridge_id="B").to_csv("plans.csv", index=False)
    assert scourcast("assess", "plans.csv", "--estimate-flow", "-o", "out").code == 0
    assert "nan" not in Path("out/report.html").read_text(encoding="utf-8").split()


def test_hec18_counts_debris_with_or_without_a_foundation():
    bare = pd.DataFrame([PIER | {"debris": "substantial"}])
    plain, without, with_ = (
        assess(table)["envelope_hec18"].item()
        for table in (pd.DataFrame([PIER]), bare, bare.assign(foundation_depth_m=9))
    )
    assert without == pytest.approx(with_) and without > 1.3 * plain


def test_a_bridge_has_one_overtopping_flood():
    deck = {"low_chord_elevation_m": 103.5, "deck_thickness_m": 1.0, "water_surface_elevation_m": 103.0}
    flood = PIER | deck | {"return_period": 100, "discharge_cms": 300, "foundation_depth_m": 20}
    rows = [flood | {"pier_id": "1", "channel_depth_m": 4.0}, flood | {"pier_id": "2", "depth_m": 1.0}]
    over = assess(pd.DataFrame(rows)).sel(flood="overtopping")
    assert np.ptp(over["flow_discharge"].values) == 0 and (over["flood_total_scour_hec18"] > 0).all()


def test_a_modelled_bridge_that_lacks_a_check_flood_needs_no_hydraulic_study():
    known = {"pier_id": "1", "attack_angle": 0, "contraction_scour_m": 0, "degradation_m": 0}
    design = PIER | known | {"debris": "none", "discharge_cms": 300, "foundation_depth_m": 2.6}
    rung = design | {"discharge_cms": 600, "velocity_mps": 2.7, "depth_m": 4.5, "rating_only": "yes"}
    typed, modelled = (
        pier_table(assess(pd.DataFrame([design | {"return_period": 100}, *more]))).iloc[0]
        for more in ([], [rung])
    )
    assert typed["missing"] == modelled["missing"] == "check flood"
    assert typed["measure"] == "hydraulic study" != modelled["measure"]
