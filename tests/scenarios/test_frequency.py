import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from flowfreq import Bulletin17C
from scipy import stats

from scourcast.scenarios.frequency import fit_frequency
from scourcast.sites.errors import InputError, UsageError
from scourcast.sites.peaks import read_peaks

GAUGES = Path(__file__).parents[3] / "shared/data/peaks"
needs_gauges = pytest.mark.skipif(not GAUGES.exists(), reason="the USGS records are not part of the project")
LOGS = np.random.default_rng(0).permutation(stats.pearson3.ppf((np.arange(24) + 0.5) / 24, 0.4, 2, 0.2))
GAUGED = pd.DataFrame({"year": np.arange(1991, 2015), "peak_cms": 10**LOGS, "codes": ""})


def fit(*extra, table=GAUGED, **options):
    return fit_frequency(
        read_peaks(pd.concat([table, pd.DataFrame(extra, columns=table.columns)])), **options
    )


@pytest.fixture(scope="module")
def plain():
    return fit()


def test_a_complete_record_gets_its_sample_moments(plain):
    moments = LOGS.mean(), LOGS.std(ddof=1), stats.skew(LOGS, bias=False)
    assert (plain.mean, plain.deviation, plain.skew) == pytest.approx(moments, abs=1e-5)
    expected = Bulletin17C(10**LOGS).compute_quantiles(np.array([0.5, 0.01]))["flow_cfs"]
    np.testing.assert_allclose(plain.discharge([2, 100]), expected, rtol=1e-4)
    assert plain.limits["lower"][100] < plain.discharge(100) < plain.limits["upper"][100]


def test_exceedance_inverts_discharge(plain):
    periods = np.geomspace(1.001, 1e7, 30)
    np.testing.assert_allclose(plain.exceedance(plain.discharge(periods)), 1 / periods, rtol=1e-6)
    assert plain.exceedance(0) == 1


@pytest.mark.filterwarnings("ignore:The station skew")
def test_a_historic_flood_stands_for_all_the_years_before_the_gauge(plain):
    with pytest.warns(UserWarning, match="largest floods of 1900-1990"):
        historic = fit((1900, 600, "7"))
    assert historic.historic_peaks == 1
    assert plain.discharge(100) < historic.discharge(100) < fit((1990, 600, "")).discharge(100)


def test_peaks_that_say_nothing_of_the_river_are_left_out_and_named(plain):
    with pytest.warns(UserWarning) as notes:
        curve = fit(
            (1950, 30, "7"), (1989, np.nan, ""), (2015, 9000, "3"), (2016, 20, "6"), (2017, 25, "2,6")
        )
    assert curve.discharge(100) == pytest.approx(plain.discharge(100))
    assert sorted(curve.left_out.values()) == [[1950], [1989], [2015], [2016, 2017]]
    assert any("regulated (code 6): 2016-2017" in str(note.message) for note in notes)


def test_a_wholly_regulated_record_is_fitted_with_a_warning(plain):
    with pytest.warns(UserWarning, match="24 of the peaks are regulated"):
        assert fit(table=GAUGED.assign(codes="6")).discharge(100) == plain.discharge(100)


def test_a_bound_is_not_a_measurement():
    below, exact, above = (fit((2015, 150, code)).mean for code in ("4", "", "8"))
    assert below < exact < above


def test_dry_years_do_not_drag_down_the_rare_floods(plain):
    curve = fit((2015, 0, ""), (2016, 0, "4"))
    assert curve.low_outliers == 2
    assert curve.discharge(100) == pytest.approx(plain.discharge(100), rel=0.1)


def test_regional_skew(plain):
    assert -0.3 < fit(regional_skew=-0.3, regional_skew_mse=0.1).skew < plain.skew
    with pytest.raises(UsageError, match="go together"):
        fit(regional_skew=-0.3)


def test_records_that_cannot_carry_a_curve():
    with pytest.raises(InputError, match="9 usable gauged peaks"):
        fit(years=(1991, 1999))
    with pytest.raises(InputError, match="0 usable gauged peaks"):
        fit(years=(1800, 1801))
    with pytest.raises(InputError, match="zero, equal"):
        fit(table=GAUGED.assign(peak_cms=5.0))


def test_the_command_answers_in_the_files_unit(scourcast, plain):
    GAUGED.to_csv("peaks.csv", index=False)
    figures = json.loads(scourcast("floods", "peaks.csv", "--json").out)
    assert (figures["unit"], figures["peaks"]) == ("cms", 24)
    assert figures["quantiles"]["100"] == pytest.approx(plain.discharge(100), rel=1e-5)
    assert f"{plain.discharge(500):.2f}" in scourcast("floods", "peaks.csv").out
    assert scourcast("floods", "peaks.csv", "--years", "2010-2000").code == 2


@needs_gauges
@pytest.mark.parametrize(
    ("gauge", "years", "published"),
    [("01134500", "1947-2014", [3261, 4957, 6313]), ("11274500", "1932-2013", [6328, 13820, 18150])],
)
def test_the_bulletins_examples(scourcast, gauge, years, published):
    done = scourcast("floods", GAUGES / f"{gauge}_peaks.rdb", "--years", years, "--json")
    assert [json.loads(done.out)["quantiles"][key] for key in ("10", "100", "500")] == pytest.approx(
        published, rel=0.001
    )
    assert done.err == ""
