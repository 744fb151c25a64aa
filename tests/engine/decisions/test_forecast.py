import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from scourcast.engine import forecast, forecasting
from scourcast.sites import InputError

KENTUCKY = Path(__file__).parents[4] / "shared" / "data" / "hydrograph" / "03287500_uv.txt"
NAN = np.nan
START = pd.Timestamp("2020-05-01")
GAUGED = {"discharge_cms": 400, "critical_velocity_mps": 1.0}


def hourly(*discharges):
    return pd.DataFrame(
        {"datetime": pd.date_range(START, periods=len(discharges), freq="h"), "discharge_cms": discharges}
    )


def test_scour_grows_to_that_of_the_peak_and_stays(rows, pier):
    found = forecast(rows(GAUGED), hourly(0, 10, 100, 400, 100, 10, 0))
    scour = found.history["scour_m"]
    assert scour.iloc[0] == 0 and scour.is_monotonic_increasing and scour.iloc[3] == approx(scour.iloc[-1])
    assert found.piers["margin_hec18_m"].item() == pier(GAUGED)["margin_hec18_m"]
    assert found.piers["margin_m"].item() == approx(pier(GAUGED)["margin_m"], abs=0.1)
    # The bed moves above 400 x (1 / 2)^2.5 = 71 m3/s: for two whole hours and half of two more.
    assert found.piers[["hours_mobile", "outcome"]].values.tolist() == [[3, "below its trigger"]]


def test_a_pier_passes_its_trigger_at_the_first_reading_above_it(rows, pier):
    weak = GAUGED | {"foundation_depth_m": pier()["total_scour_hec18_m"]}
    trigger = pier(weak)["trigger_discharge_cms"]
    found = forecast(rows(weak), hourly(*trigger * np.array([0.1, 0.5, 1.01, 1.5, 0.5]))).piers.iloc[0]
    assert (found["trigger_time"], found["hours_above_trigger"]) == (START + pd.Timedelta(hours=2), 2)
    assert found["outcome"] == "passes its trigger"


def test_a_gap_is_neither_dry_nor_safe(rows, pier):
    weak = GAUGED | {"pier_id": "2", "foundation_depth_m": pier()["total_scour_hec18_m"]}
    found = forecast(rows(GAUGED, weak), hourly(1, 1, NAN, NAN, 500, 500))
    assert found.piers["outcome"].tolist() == [
        "passes its trigger in or just after a gap",
        "below its trigger, but the record has gaps",
    ]
    assert found.piers["hours_mobile"].tolist() == [1, 1]
    assert found.history["after_gap"].tolist() == [False, False, True, False] * 2


def test_piers_that_cannot_be_forecast_are_listed_with_the_reason(rows):
    inventory = rows(GAUGED | {"foundation_depth_m": NAN, "degradation_m": NAN}, {"bridge_id": "B"})
    found = forecast(inventory, hourly(10, 5000)).piers
    assert found["outcome"].tolist() == ["no trigger: the foundation is unknown", forecasting.NO_DISCHARGE]
    assert found["missing"].iloc[0] == "foundation depth; degradation; hydraulics near the flood's size"
    assert found["scour_m"].isna().tolist() == [False, True]
    with pytest.raises(InputError, match="discharge_cfs"):
        forecast(rows(), hourly(10, 100))


def test_a_hydrograph_of_velocity_and_depth_needs_no_discharge(scourcast, rows, pier):
    rows().to_csv("pier.csv", index=False)
    Path("flood.csv").write_text("time_h,velocity_mps,depth_m\n0,0.1,1\n1,2,4\n2,0.1,1\n", encoding="utf-8")
    figures = json.loads(scourcast("forecast", "pier.csv", "flood.csv", "--json").out)
    assert figures["piers"][0]["margin_hec18_m"] == pier()["margin_hec18_m"]
    assert figures["files"] == ["forecast.csv", "forecast.png", "history.csv"]


def test_too_many_points_are_refused(rows, monkeypatch):
    monkeypatch.setattr(forecasting, "MAX_POINTS", 2)
    with pytest.raises(InputError, match="limit of 2 points"):
        forecast(rows(GAUGED), hourly(1, 2, 3))


@pytest.mark.skipif(not KENTUCKY.exists(), reason="the outside data files are absent")
def test_the_kentucky_river_flood(scourcast, examples):
    words = ["forecast", examples / "bridges.csv", KENTUCKY, "--bridge", "Route 9", "--no-plot", "-o", "out"]
    assert "hides the peak" in scourcast(*words).out
    figures = json.loads(scourcast(*words, "--json").out)
    assert (figures["peak_discharge"], figures["peak_time"][:10], figures["gap_hours"]) == (
        65_000,
        "2014-02-06",
        69.5,
    )
    first, history = figures["piers"][0], pd.read_csv("out/history.csv").query("pier_id == 1")
    assert (
        first["trigger_time"]
        <= history["time"][history["discharge_cfs"] >= first["trigger_discharge_cfs"]].iloc[0]
    )
    assert history["discharge_cfs"].min() > 0 and history["margin_ft"].is_monotonic_decreasing
    assert figures["piers"][1]["outcome"] == "below its trigger, but the record has gaps"
