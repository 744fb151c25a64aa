from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress

from scourcast.engine.plots.sections import ground_lines, thalweg_history, trend_in_words
from scourcast.engine.sections import channels, lowest_bed
from scourcast.sites.errors import InputError
from scourcast.sites.sections import read_sections

MONTANA = Path(__file__).parents[3] / "shared/data/sections/montana_repeat_sections.csv"


def surveys(beds, name="A", every=1, move=0, **more):
    """A V-shaped channel between banks at 105 m, with its thalweg at station 20 at first."""
    rows = [
        {"bridge_id": name, "date": f"{2000 + every * at}-07-01", "station_m": x, "elevation_m": z, **more}
        for at, bed in enumerate(beds)
        for x, z in ((0, 105), (20 + move * at, bed), (100, 105))
    ]
    return pd.DataFrame(rows)


def found(*tables):
    return channels(read_sections(pd.concat(tables, ignore_index=True)))


def test_a_long_record_gives_the_least_squares_trend_and_its_drift():
    beds = 100 - 0.04 * np.arange(25) + np.random.default_rng(0).normal(0, 0.3, 25)
    channel, fit = found(surveys(beds, move=2).sample(frac=1, random_state=0)), linregress(range(25), beds)
    assert channel.trend.rate == pytest.approx(fit.slope, rel=1e-3)
    assert channel.trend.error == pytest.approx(fit.stderr, rel=0.05)
    assert channel.degradation(50) == pytest.approx(50 * (fit.stderr - fit.slope), rel=0.02)
    assert channel.trend.clear and channel.drift.clear and channel.drift.rate == pytest.approx(2, rel=1e-3)
    assert (channel.leftmost, channel.rightmost, channel.thalweg_elevation) == (20, 68, beds[-1])
    np.testing.assert_allclose(channel.ground_line(0), [[0, 68, 100], [105, beds[-1], 105]])


def test_a_rise_earns_no_credit_and_one_survey_gives_no_trend():
    channel = found(surveys([99, 100, 101]), surveys([100], "B"), surveys([99], "C", date=None))
    np.testing.assert_equal(channel.degradation(50), [0, np.nan, np.nan])
    assert channel.thalweg_elevation.tolist() == [101, 100, 99] and channel.surveys.tolist() == [3, 1, 1]
    assert thalweg_history(channel, 2, "si") is None and "undated" in ground_lines(channel, 2, "si").svg


def test_few_surveys_never_pass_for_certainty():
    channel = found(surveys([100, 99.8, 99.6], every=4), surveys([100, 99.7], "B"), surveys([100, 95], "C"))
    assert not channel.trend.clear.any() and (channel.trend.margin[:2] > -channel.trend.rate[:2]).all()
    assert 2.5 < channel.degradation(50)[0] <= 5 and "cannot establish" in trend_in_words(channel, 0, "us")
    assert channel.degradation(50)[1] == pytest.approx(2 * 0.3 * 10, rel=0.01)


def test_repeating_a_years_survey_adds_no_certainty():
    yearly = surveys([100, 99.9, 99.5, 99.6])
    again = yearly.assign(date=yearly["date"].str.replace("07-01", "07-02"))
    assert found(yearly, again).trend.error == pytest.approx(found(yearly).trend.error, rel=1e-3)


def test_neither_a_shallower_side_nor_a_survey_of_the_bank_hides_a_falling_bed():
    falling = surveys([100, 99.8, 99.6, 99.4], side="Upstream")
    bank = surveys([103] * 6, side="upstream ").tail(3).assign(station_m=[80, 90, 100])
    alone, mixed = found(falling), found(falling, bank, surveys([102] * 4, side="downstream"))
    assert mixed.degradation(50) == alone.degradation(50) > 6 and mixed.thalweg_elevation == 99.4


def test_the_lowest_bed_is_the_least_of_every_survey_within_reach():
    sections = read_sections(pd.concat([surveys([100, 95, 99]), surveys([90], "b 2")]))
    bridge = sections.find(["A", "A", "a", "A", "A", "B2", "C"])
    lowest = lowest_bed(sections, bridge, np.array([21, 10, 102, 200, np.nan, 20, 20]), reach=2)
    np.testing.assert_allclose(lowest.elevation, [95, 99.5, 105, np.nan, np.nan, 90, np.nan])
    assert lowest.date[0] == np.datetime64("2001-07-01") and np.isnat(lowest.date[3])


def test_a_file_as_a_survey_office_writes_it(tmp_path):
    dates = ["2010", "8/13/2014 and 10/18 2014", '"8/13/2021, 8/25/2021, and 10/6/2021"']
    rows = [f"0S3 0+0.2,{date},{z},{x}" for date in dates for x, z in ((0, 110), (5, -9999), (9, 100))]
    path = tmp_path / "sections.csv"
    path.write_text("\n".join(["Bridge_structure_number,Date,Elevation_iFT,Distance_iFT", *rows]), "utf-8")
    with pytest.warns(UserWarning, match="row 3, 6, 9"):
        sections = read_sections(path)
    assert sections.date.astype(str).tolist() == ["2010-07-01", "2014-08-13", "2021-08-13"]
    assert sections.elevation.min() == pytest.approx(30.48) and sections.unit_system == "us"
    assert sections.find(["S30+02", "S30+03", None]).tolist() == [0, -1, -1]


@pytest.mark.parametrize(
    ("column", "value"),
    [("date", None), ("date", "spring"), ("bridge_id", None), ("elevation_m", "9x"), ("elevation_m", 1000)],
)
def test_a_damaged_cell_is_named_and_not_skipped(column, value):
    table = surveys([100, 99]).astype(object)
    table.loc[4, column] = value
    with pytest.raises(InputError, match=f"row 5, column '{column}'"):
        read_sections(table)


def test_the_plots_keep_names_as_text():
    channel = found(surveys([100, 99.8, 99.7], "<b>&", side="<i>"))
    for chart in (
        ground_lines(channel, 0, "us", [("<p>", 20, 95), ("2", 60, np.nan)]),
        thalweg_history(channel, 0, "si"),
    ):
        assert "<i>" in "".join(ElementTree.fromstring(chart.svg).itertext()) and "nan" not in chart.svg


@pytest.mark.skipif(not MONTANA.exists(), reason="needs the Montana surveys")
@pytest.mark.filterwarnings("ignore:.*8532")
def test_montanas_surveys_show_two_falling_beds_and_one_channel_on_the_move():
    channel = channels(read_sections(MONTANA))
    assert channel.surveys.tolist() == [12, 17, 11, 15]
    assert (channel.degradation(50) > 0).tolist() == [True, False, True, False]
    assert channel.drift.clear.tolist() == [False, True, False, False]


def lowest_beside(*lines):
    """At station 0, from lines of (station, elevation) that were surveyed a year apart."""
    rows = [
        {"bridge_id": "A", "date": f"{2000 + year}-07-01", "station_m": x, "elevation_m": z}
        for year, line in enumerate(lines)
        for x, z in line
    ]
    sections = read_sections(pd.DataFrame(rows))
    return lowest_bed(sections, sections.find(["A"]), np.zeros(1)).elevation[0]


WALL = [(-20, 110), (0, 100), (20, 90), (60, 90), (80, 110)]


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(
    ("lines", "lowest"),
    [
        ([WALL], 100),
        ([[(-20, 100), *WALL[1:]]], 100),  # the top of a bank
        ([[*WALL[:2], (2, 97), (4, 98), *WALL[2:]]], 97),  # a hole in the slope
        ([[*WALL[:2], (8, 96), (14, 99), (60, 99)]], 98.5),  # a wide hole at the toe of a slope
        ([[*WALL[:2], (3, 98), (40, 98), (60, 100)]], 98),  # a flat floor
        ([[*WALL[:2], (8, 96)]], 98.5),  # the survey does not show the far side
        ([[(-20, 100), (60, 100)], WALL], 98.5),  # the ground was once level
        ([WALL, [*WALL[:2], (20, 80), *WALL[3:]]], 98.5),  # the slope has steepened
        ([WALL, [(x, z - 2) for x, z in WALL]], 98),
    ],
)
def test_a_slope_beside_a_foundation_is_not_a_hole(lines, lowest, way):
    assert lowest_beside(*([(way * x, z) for x, z in line][::way] for line in lines)) == pytest.approx(lowest)
