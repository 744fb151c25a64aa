"""The result figures: well-formed, labelled with units, and drawn to scale."""

import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from scourcast.engine import assess
from scourcast.engine.plots import piers, results
from scourcast.engine.plots.elevation import elevation
from scourcast.engine.plots.maps import pier_map
from scourcast.engine.results import digest
from scourcast.sites.errors import InputError

EXAMPLES = Path(__file__).parents[3] / "examples"
PIER = {"width_m": 1, "velocity_mps": 2, "depth_m": 3}
WHOLE = [
    results.envelopes,
    results.margins,
    results.pier_comparison,
    results.scenario_boxes,
    results.scenario_histograms,
]
ONE = [elevation, piers.pier_scenarios, piers.member_spread, piers.why]


@pytest.fixture(scope="module")
def planned():
    return assess(EXAMPLES / "bridges.csv", quantiles=EXAMPLES / "quantiles.csv", budget=600_000)


def drawn(chart, tag):
    return ElementTree.fromstring(chart._repr_svg_()).findall(f".//{{*}}{tag}")


def texts(chart):
    return ["".join(text.itertext()) for text in drawn(chart, "text")]


@pytest.mark.parametrize("depth", [3, 0])
@pytest.mark.parametrize("draw", WHOLE + ONE)
def test_every_figure_is_sound_svg_with_a_unit_even_for_one_dry_pier(draw, depth):
    odd = {"bridge_id": 'a<b & "c" \x01 $x$' * 9, "depth_m": depth, "foundation_depth_m": 2}
    chart = draw(assess(pd.DataFrame([PIER | odd])), *[0] * (draw in ONE))
    assert any(text.endswith("(m)") for text in texts(chart))
    assert not re.search(r"nan|inf", chart.svg)


def test_the_elevation_is_to_scale(planned):
    chart = elevation(planned, 1)
    ticks = {text.text: float(text.get("y")) - 4 for text in drawn(chart, "text")}
    (line,) = (path for path in drawn(chart, "path") if path.get("stroke-width") == "2.5")
    foundation = float(line.get("d").split()[-1])
    assert 10 * (foundation - ticks["0"]) / (ticks["10"] - ticks["0"]) == pytest.approx(9, abs=0.02)
    assert f"HEC-18 {planned['total_scour_hec18'][1] / 0.3048:.1f} ft" in texts(chart)
    assert "Foundation unknown" in texts(elevation(assess(pd.DataFrame([PIER])), 0))


def test_histograms_count_each_pier_once_a_scenario(varied_piers):
    found = assess(varied_piers)
    counts = [int(title.text.split()[0]) for title in drawn(results.scenario_histograms(found), "title")]
    assert sum(counts) == 5 * found.sizes["pier"]
    np.testing.assert_allclose(digest.by_scenario(found).max(axis=1), found["envelope"])


def test_a_design_flood_that_a_pier_lacks_is_not_drawn(planned):
    lacking = planned.copy(deep=True)
    lacking["applies"].loc[{"scenario": "500-year"}] = False
    assert "500-year" in texts(results.scenario_boxes(planned))
    assert "500-year" not in texts(results.scenario_boxes(lacking)) + texts(piers.pier_scenarios(lacking, 0))


def test_a_figure_without_its_data_or_its_model_is_refused(planned):
    plain = assess(pd.DataFrame([PIER]))
    for draw in (pier_map, results.margins, results.risk_against_budget):
        with pytest.raises(InputError):
            draw(plain)
    with pytest.raises(InputError, match="West abutment has a design equation"):
        piers.why(planned, 0)
    with pytest.raises(InputError, match="cannot explain"):
        piers.why(planned.assign_attrs(model="other"), 1)
