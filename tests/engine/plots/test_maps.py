import json
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from scourcast.engine import assess
from scourcast.engine.plots import geography, maps

SVG = "{http://www.w3.org/2000/svg}"
VERMONT = [(-72.03, 44.51), (-72.58, 44.26), (-73.21, 44.48), (-72.97, 43.61)]


def draw(places, **options):
    names = [f"Bridge {at}" for at in range(len(places))]
    chart = maps.place_map(*np.transpose(places), names, ["critical"] * len(places), **options)
    return ElementTree.fromstring(chart.svg)


def marks(root):
    """Each mark's tip, and where it is on the page."""
    paths = root.find(".//*[@data-part='places']").iter(f"{SVG}path")
    return {
        path[0].text: [float(n) for n in re.findall(r"[-\d.]+", path.get("transform"))[:2]] for path in paths
    }


def texts(root):
    return ["".join(text.itertext()) for text in root.iter(f"{SVG}text")]


def test_the_aleutians_stay_together_and_the_most_urgent_is_on_top():
    piers = {"width_m": 1, "velocity_mps": 2, "depth_m": 3, "latitude": 52}
    places = {"longitude": [179.9, -179.9, -179.9], "foundation_depth_m": [50, 50, 0.1]}
    root = ElementTree.fromstring(maps.pier_map(assess(pd.DataFrame(piers | places))).svg)
    (west, _), (east, _) = marks(root).values()
    assert list(marks(root)) == ["2. Row 1: incomplete", "1. Row 3: critical"]
    assert 0 < west < east < 480 and "180°" in texts(root)


@pytest.mark.parametrize(
    ("stray", "hint"),
    [
        ((72.5, 44.0), "44°N, 72.5°E: is the longitude's sign wrong?"),
        ((-72.5, -44.0), "44°S, 72.5°W: is the latitude's sign wrong?"),
        ((44.0, -72.5), "72.5°S, 44°E: are the two swapped?"),
        ((0.0, 0.0), "0°, 0°"),
    ],
)
@pytest.mark.parametrize("others", [VERMONT, VERMONT[:2]])
def test_a_stray_position_is_named_and_moves_nothing(others, stray, hint):
    root = draw([*others, stray])
    assert marks(root) == marks(draw(others))
    assert {f"{len(others) + 1}. Bridge {len(others)}: critical", f"Far off, at {hint}"} <= set(texts(root))


def test_a_large_states_bridges_are_all_in_view():
    houston, el_paso, anchorage, ketchikan, adak = (
        (-95.4, 29.8),
        (-106.5, 31.8),
        (-150, 61),
        (-131.6, 55.3),
        (-176.6, 51.9),
    )
    assert len(marks(draw([houston] * 9 + [el_paso]))) == 2
    assert len(marks(draw([anchorage] * 9 + [ketchikan, adak]))) == 3


def test_the_scale_bar_measures_the_ground():
    root = draw([(-72, 44.45), (-72, 44.55)], system="si")  # a tenth of a degree is 11.1 km
    (_, north), (_, south) = marks(root).values()
    bar, words = root.find(".//*[@data-part='scale']")
    start, *_, end = map(float, re.findall(r"[ML]([\d.]+)", bar.get("d")))
    assert (south - north) / (end - start) * float(words.text.removesuffix(" km")) == pytest.approx(
        11.12, 0.01
    )


def test_the_outlines_and_names_are_where_they_belong():
    assert "Caledonia" in texts(draw(VERMONT[:1])) and "France" in texts(draw([(-2, 48), (7, 44)]))
    north = geography.mercator(37)
    lines = geography.outlines("states", geography.Window(-110, north - 1, -108, north + 1), 0.001)
    four_corners = np.array([-109.045, geography.mercator(36.999)])
    assert [np.abs(line * 0.001 - four_corners).max(axis=1).min() < 0.01 for line in lines] == [True] * 4


def test_any_classes_and_links_serve_and_names_stay_text():
    name = '</title><script>"&'
    chart = maps.place_map(
        [np.nan, -72], [np.nan, 44], ["nowhere", name], ["open", "closed"], ["#a", "#b"],
        marks={"closed": ("square", "red"), "open": ("circle", "green")}, numbered=False,
    )  # fmt: skip
    root = ElementTree.fromstring(chart.svg)
    assert list(marks(root)) == [f"{name}: closed"]
    assert [link.get("href") for link in root.iter(f"{SVG}a")] == ["#b"]


def test_past_its_limit_the_map_says_what_zooming_leaves_out(monkeypatch):
    monkeypatch.setattr(maps, "MOST_PLACES", 2)
    root = draw([VERMONT[0]] * 5 + [VERMONT[1]])
    places = json.loads(root.find(".//*[@data-map]").get("data-map"))["places"]
    assert [place[4] for place in places] == [1, 2, 6]
    assert "Zooming in reveals only the 2 most urgent." in texts(root)
