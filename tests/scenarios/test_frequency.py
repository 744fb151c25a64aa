import json
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from flowfreq import Bulletin17C
from scipy import stats

from scourcast.engine.results.dataset import open_results
from scourcast.scenarios.frequency import FrequencyCurve, fit_frequency
from scourcast.scenarios.gauged import GaugedPeaks, peak_quantiles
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
            (1950, 30, "7"), (1989, np.nan, ""), (2015, 9000, "3"), (1985, 20, "6"), (1986, 25, "2,6")
        )
    assert curve.discharge(100) == pytest.approx(plain.discharge(100))
    assert sorted(curve.left_out.values()) == [[1950], [1985, 1986], [1989], [2015]]
    assert any("regulated (code 6): 1985-1986" in str(note.message) for note in notes)


def test_a_wholly_regulated_record_is_fitted_with_a_warning(plain):
    with pytest.warns(UserWarning, match="24 of the peaks are regulated"):
        assert fit(table=GAUGED.assign(codes="6")).discharge(100) == plain.discharge(100)


def dammed(years):
    """The gauged floods again, a quarter as large."""
    return [(2015 + at, flow / 4, "6") for at, flow in enumerate(GAUGED["peak_cms"][:years])]


def test_a_dammed_river_is_fitted_as_it_is_today(plain):
    strays = GAUGED.assign(codes=["6"] + [""] * 23)
    with pytest.warns(UserWarning) as notes:
        curve = fit((1900, 900, "7"), *dammed(24), table=strays)
    assert curve.discharge(500) == pytest.approx(plain.discharge(500) / 4, rel=1e-4)
    assert curve.years == (2015, 2038)
    assert any("before regulation: 1900, 1991-2014" in str(note.message) for note in notes)


@pytest.mark.parametrize("after", [dammed(6), [*dammed(12), (2027, 30, ""), (2028, 95, "")]])
def test_a_recent_change_of_regulation_is_the_users_to_settle(after):
    with pytest.raises(InputError, match=r"as it is today.*--years 1991-2014.*--keep-regulated"):
        fit(*after)


@pytest.mark.filterwarnings("ignore:6 of the peaks", "ignore:The station skew")
def test_the_user_settles_it(plain):
    assert fit(*dammed(6), years=(1991, 2014)).discharge(100) == plain.discharge(100)
    assert fit(*dammed(6), keep_regulated=True).peaks == 30


def expected_moments(logs, below, threshold):
    """The Bulletin's iteration, by quadrature: `below` more years are known only to be under `threshold`."""
    mean, deviation, skew, n = logs.mean(), logs.std(ddof=1), 0.0, len(logs) + below
    m = len(logs)  # PeakFQ corrects for bias by the number of measured peaks
    for _ in range(200):
        chance = stats.pearson3.cdf(threshold, skew, mean, deviation) * (np.arange(1000) + 0.5) / 1000
        unseen = stats.pearson3.ppf(chance, skew, mean, deviation)
        last, mean = skew, (logs.sum() + below * unseen.mean()) / n
        seen, censored = (
            ((logs - mean) ** [[2], [3]]).sum(1),
            below * ((unseen - mean) ** [[2], [3]]).mean(1),
        )
        deviation = np.sqrt((m / (m - 1) * seen[0] + censored[0]) / n)
        skew = (m**2 / (m - 1) / (m - 2) * seen[1] + censored[1]) / n / deviation**3
        if abs(skew - last) < 1e-5:
            break
    return 10 ** stats.pearson3.ppf([0.9, 0.99, 0.998], skew, mean, deviation)


@pytest.mark.filterwarnings("ignore:The station skew")
@pytest.mark.parametrize(("year", "span"), [(1951, "1951-1990"), (2054, "2015-2054")])
def test_a_historic_flood_before_or_after_the_gauge_against_quadrature(year, span):
    with pytest.warns(UserWarning, match=f"largest floods of {span}"):
        curve = fit((year, 450, "H"))
    expected = expected_moments(np.append(LOGS, np.log10(450)), 39, np.log10(450))
    np.testing.assert_allclose(curve.discharge([10, 100, 500]), expected, rtol=0.01)


@pytest.mark.parametrize(
    ("skew", "factors"), [(-1, [1.128, 1.588]), (0, [1.282, 2.326]), (1, [1.340, 3.023])]
)
def test_the_published_frequency_factors(skew, factors):
    curve = FrequencyCurve(0, 1, skew, skew, pd.DataFrame(), (0, 0), 0, 0, 0, {})
    np.testing.assert_allclose(np.log10(curve.discharge([10, 100])), factors, atol=6e-4)


@pytest.mark.filterwarnings("ignore:Historic peaks")
def test_big_sandy_river_against_peakfq():
    """USGS's record and PeakFQ's answers come with flowfreq. PeakFQ's historic period starts 7 years sooner."""
    case = json.loads((files("flowfreq") / "validation/data/big_sandy_03606500.json").read_text())
    kinds = (("systematic_peaks", ""), ("historical_peaks", "7"))
    rows = [(int(year), flow, code) for kind, code in kinds for year, flow in case[kind].items()]
    peaks = read_peaks(pd.DataFrame(rows, columns=["year", "peak_cfs", "codes"]))
    curve = fit_frequency(peaks, regional_skew=-0.5, regional_skew_mse=0.55**2)
    published = [case["reference"]["quantiles"][chance] for chance in ("0.1", "0.01", "0.002")]
    np.testing.assert_allclose(curve.discharge([10, 100, 500]) / 0.3048**3, published, rtol=0.04)


def test_floods_are_carried_to_bridges_by_drainage_area(tmp_path, plain):
    GAUGED.to_csv(path := tmp_path / "peaks.csv", index=False)
    peaks = {
        "": GaugedPeaks(path, gauge_area=100e6),
        "b": GaugedPeaks(path, area_ratio=1.44, area_exponent=0.5),
    }
    floods = peak_quantiles(peaks, areas={"a": 80e6, "b": 1e6})
    hundred = {name: np.interp(100, *curve) / plain.discharge(100) for name, curve in floods.items()}
    assert hundred == pytest.approx({"a": 0.8, "b": 1.2})  # a bridge of unknown area gets no curve
    with pytest.raises(UsageError, match="needs a drainage_area"):
        peak_quantiles(peaks)


def test_assess_takes_the_options_for_each_bridge(scourcast, plain):
    pd.concat([GAUGED, pd.DataFrame(dammed(6), columns=GAUGED.columns)]).to_csv("peaks.csv", index=False)
    pier = {"width_m": 1, "velocity_mps": 2, "depth_m": 3, "discharge_cms": 300, "foundation_depth_m": 9}
    pd.DataFrame({"bridge_id": ["A", "B"], "drainage_area_km2": [90, 50], **pier}).to_csv(
        "piers.csv", index=False
    )
    words = ("assess", "piers.csv", "--peaks", "peaks.csv", "--no-report", "-o", "out")
    assert "as it is today" in scourcast(*words).err
    assert (
        scourcast(*words, "--years", "1991-2014", "--gauge-area", "100km2", "--area-ratio", "b=1.2").code == 0
    )
    floods = open_results("out")["frequency_discharge"].sel(period=100)
    np.testing.assert_allclose(floods / plain.discharge(100), [0.9, 1.2], rtol=1e-4)
    assert scourcast("assess", "piers.csv", "--years", "1991-2014").code == 2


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
    assert scourcast("floods", "peaks.csv", "--area-ratio", "0").code == 2
    scaled = json.loads(scourcast("floods", "peaks.csv", "--area-ratio", "0.8", "--json").out)
    assert scaled["upper"]["100"] == pytest.approx(0.8 * figures["upper"]["100"], rel=1e-4)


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


@needs_gauges
def test_the_tioughnioga_river_is_fitted_below_its_dam(scourcast):
    figures = json.loads(scourcast("floods", GAUGES / "USGS01511500.inp", "--json").out)
    assert (figures["first_year"], figures["quantiles"]["500"]) == (1942, pytest.approx(29_090, rel=0.001))
