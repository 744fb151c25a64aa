from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import norm

from scourcast.engine import assess, bridge_table, load_model, pier_table, plan_table
from scourcast.engine.decisions.status import urgency
from scourcast.scenarios.definitions import Scenario
from scourcast.sites import InputError, read_inventory
from scourcast.sites.gaps import prepare

NAN, TODAY = np.nan, date(2030, 6, 1)
BOTH = ["annual_probability", "lifetime_probability"]
GAUGED = {"discharge_cms": 400, "foundation_depth_m": 4.0}
SIZES = 2 ** np.linspace(-7, 3, 400)  # of the flood, over the 100-year flood
pytestmark = pytest.mark.filterwarnings("ignore:(No 100- or 500|One flood frequency)")


@pytest.fixture(scope="module")
def chances(pier, floods):
    def found(change, **settings):
        return pier(GAUGED | change, quantiles=floods[:2], today=TODAY, **settings)[BOTH].to_numpy(float)

    return found


def pier_scour(rows):
    """Total scour at the usual pier, from the flood's size and a normal score each for local and contraction scour."""
    table = (
        rows().loc[[0] * len(SIZES)].assign(velocity_mps=2 * SIZES**0.4, depth_m=4 * SIZES**0.6, pier_id=NAN)
    )
    predicted = load_model().predict(prepare(read_inventory(table)).conditions)
    depths, scores = np.linspace(0, 25, 1500), np.linspace(-6, 6, 1201)
    rarity = -np.log(predicted.exceedance(depths[:, None]))
    local = np.maximum.accumulate([np.interp(-norm.logsf(scores), each, depths) for each in rarity.T])

    def total(size, errors):
        at = (
            np.rint((np.log2(size).clip(-7, 3) + 7) * 39.9).astype(int),
            np.rint(errors[0].clip(-6, 6) * 100 + 600).astype(int),
        )
        return local[at] + 0.5 * size**0.6 * (1 + 0.25 * errors[1])

    return total, 1 - load_model().site_error.flood


def abutment_scour(_):
    """HIRE at a spill-through abutment with typed contraction scour, log-normal about their sum."""

    def total(size, errors):
        depth, velocity = 2 * size**0.6, 2 * size**0.4
        return (4 * depth * (velocity / np.sqrt(9.81 * depth)) ** 0.33 + 0.5 * size**0.6) * np.exp(
            0.3 * errors[0]
        )

    return total, 0.6


def simulate(total, lasting, foundation, age, degradation, factor, growing, lives=60_000):
    """Whole lives, year by year: of those that stand today, the shares that fail next year and within 50."""
    rng = np.random.default_rng(7)

    def fails(own, year):
        size = 4 ** (rng.standard_normal(own.shape[1]) / norm.ppf(0.99) - 1)
        size *= 1 + (factor - 1) * np.clip(year / growing, 0, 1)
        errors = own + np.sqrt(1 - lasting) * rng.standard_normal(own.shape)
        return total(size, errors) + degradation * year / 50 >= foundation

    own = np.sqrt(lasting) * rng.standard_normal((2, lives))
    for year in np.arange(-age, 0) + 0.5:
        own = own[:, ~fails(own, year)]
    standing, annual = own.shape[1], np.mean([fails(own, 1).mean() for _ in range(20)])
    for year in range(1, 51):
        own = own[:, ~fails(own, year)]
    return annual, 1 - own.shape[1] / standing


@pytest.mark.parametrize(
    ("scour", "foundation", "age", "degradation", "factor", "growing"),
    [
        (pier_scour, 3.6, 0, 0, 1, 1),
        (pier_scour, 3.6, 50, 0, 1, 1),
        (pier_scour, 4.0, 30, 1.0, 1.3, 40),
        (abutment_scour, 10, 40, 0.5, 1.2, 1),
    ],
)
def test_both_agree_with_simulated_lives(
    rows, chances, abutment, scour, foundation, age, degradation, factor, growing
):
    simulated = simulate(*scour(rows), foundation, age, degradation, factor, growing)
    change = {"foundation_depth_m": foundation, "year_built": 2030 - age, "degradation_m": degradation}
    change |= abutment if scour is abutment_scour else {}
    found = chances(change, flow_factor=factor, flow_year=2030 + growing)
    assert found[0] == approx(simulated[0], rel=0.15) and found[1] == approx(simulated[1], rel=0.05)


def test_a_large_chance_is_held_above_the_simulation(rows, chances):
    found = chances({"foundation_depth_m": 1.3, "year_built": 1980, "degradation_m": 0})
    ratio = found / simulate(*pier_scour(rows), 1.3, 50, 0, 1, 1, 40_000)
    assert found[0] > 0.005 and (ratio > 0.97).all() and (ratio < 2.5).all()


def test_the_years_come_from_the_inventory_then_the_nbi_then_the_default(chances, nbi):
    new, unknown, old = (chances({"year_built": year}) for year in (2030, NAN, 1960))
    assert (new > unknown).all() and (unknown > old).all()
    assert unknown == approx(chances({"year_built": 2020})) and new == approx(chances({"year_built": 2035}))
    assert old == approx(chances({}, nbi=nbi("8"))) and new == approx(
        chances({"year_built": 2030}, nbi=nbi("8"))
    )


def test_the_date_is_recorded(rows):
    assert assess(rows(), today=TODAY).attrs["assessed_on"] == "2030-06-01"


@pytest.mark.parametrize("gone", [{"foundation_depth_m": -0.2}, {"foundation_depth_m": 0}, {"scour_m": 4.0}])
def test_standing_is_no_defence_once_the_margin_is_gone(chances, gone):
    assert chances({"year_built": 1900} | gone).tolist() == [1, 1]


def test_degradation_that_will_end_the_margin_is_certain_within_the_horizon(chances):
    annual, lifetime = chances({"year_built": 1900, "degradation_m": 5.0})
    assert lifetime == 1 and annual == approx(1 / 40)


def test_rock_above_the_foundation_leaves_no_chance(chances):
    assert chances({"rock_depth_m": 3.0, "degradation_m": 5.0}).tolist() == [0, 0]


@pytest.mark.parametrize("code", "012")
def test_observed_scour_is_never_outweighed(rows, floods, nbi, code):
    deep = rows(GAUGED | {"foundation_depth_m": 30})
    bare, modelled = (assess(deep, nbi=nbi(code), quantiles=stated) for stated in (None, floods))
    assert modelled["expected_annual_loss"].item() == approx(bare["expected_annual_loss"].item())
    assert modelled["lifetime_probability"].item() == approx(
        1 - (1 - modelled["annual_probability"].item()) ** 50
    )
    assert modelled["loss_basis"].item() == "NBI ratings"
    assert assess(deep, nbi=nbi("8"), quantiles=floods)["annual_probability"] < 1e-6


def test_only_designed_riprap_earns_credit_and_not_twice(chances):
    none, dumped, designed = (
        chances({"year_built": 1950, "countermeasure": name})
        for name in ("none", "riprap", "designed riprap")
    )
    assert (dumped == none).all() and (0.2 * none < designed).all() and (designed < 0.8 * none).all()


@pytest.fixture(scope="module")
def varied(rows):
    rng = np.random.default_rng(0)
    ranges = {"width_m": (0.4, 3), "d50_mm": (0.2, 20), "velocity_mps": (0.5, 3.5), "depth_m": (1, 8)}
    ranges |= {"foundation_depth_m": (1.5, 9), "degradation_m": (-1, 1), "contraction_scour_m": (-0.5, 1.5)}
    drawn = {name: rng.uniform(*ends, 500).clip(0) for name, ends in ranges.items()}
    names = {"bridge_id": np.arange(500).astype(str), "year_built": rng.integers(1920, 2025, 500)}
    return rows(GAUGED).loc[[0] * 500].reset_index(drop=True).assign(**drawn, **names)


@pytest.mark.parametrize(
    "worse",
    [
        *("velocity_mps = velocity_mps * 1.15", "depth_m = depth_m * 1.15", "width_m = width_m * 1.15"),
        *("attack_angle = 5", "foundation_depth_m = foundation_depth_m * 0.9", "year_built = year_built + 5"),
        *("contraction_scour_m = contraction_scour_m + 0.2", "degradation_m = degradation_m + 0.2"),
        *("debris = 'substantial'", "frequent floods"),
    ],
)
def test_worse_inputs_never_lower_a_probability(varied, floods, worse):
    before = assess(varied, quantiles=floods, today=TODAY)
    if worse == "frequent floods":
        after = assess(varied, quantiles=floods.assign(discharge_cms=[160, 400, 560]), today=TODAY)
    else:
        after = assess(varied.eval(worse), quantiles=floods, today=TODAY)
    # Past 1 in 50 a year, at a bridge that has stood against the odds, a figure can slip by a few percent.
    may_slip = not worse.startswith(("foundation", "contraction", "degradation", "year"))
    allowed = np.where(may_slip & (before["annual_probability"] > 0.02), 0.94, 0.999)
    for name in BOTH:
        assert (after[name] >= allowed * before[name]).all() and (after[name] > before[name]).mean() > 0.7


def test_a_larger_flow_factor_never_improves_anything(river, floods):
    runs = [assess(river, quantiles=floods, flow_factor=factor) for factor in (0.8, 1, 1.02, 1.2, 2)]
    for name, sign in {
        **dict.fromkeys([*BOTH, "risk", "lifetime_risk"], 1),
        "critical_return_period": -1,
    }.items():
        values = np.array([run[name].values for run in runs])
        assert not (sign * np.diff(values, axis=0) < -1e-5 * values[1:]).any()
        assert np.nansum(sign * (values[-1] - values[0])) > 0
    assert (np.diff([urgency(run["status"].values) for run in runs], axis=0) <= 0).all()


@pytest.mark.parametrize("stated", [True, False])
def test_a_deeper_foundation_never_raises_risk(river, floods, stated):
    runs = [
        assess(river.assign(foundation_depth_m=depth), quantiles=floods if stated else None)
        for depth in (0, 1, 2.5, 4, 6, 10, 25)
    ]
    for name in ("risk", *BOTH):
        values = np.array([run[name].values for run in runs])
        assert not (np.diff(values, axis=0) > 1e-5 * values[1:] + 1e-12).any()
    assert not (np.diff([run["trigger_discharge"].values for run in runs], axis=0) < 0).any()


def test_a_longer_horizon_and_an_earlier_rise_are_worse(chances):
    by_horizon = [chances({}, horizon=years) for years in (1, 10, 50, 100)]
    assert by_horizon[0][0] == approx(by_horizon[0][1]) and (np.diff(by_horizon, axis=0)[:, 1] > 0).all()
    rising = [chances({}), *(chances({}, flow_factor=1.3, flow_year=year) for year in (2100, 2050, None))]
    assert (np.diff(rising, axis=0) > 0).all()


@pytest.mark.parametrize(
    "settings",
    [{"flow_year": 2030, "flow_factor": 1.2}, {"flow_year": 2050}, {"flow_year": 2050, "flow_factor": 0.8}],
)
def test_a_flow_year_needs_a_future_and_a_rise(rows, settings):
    with pytest.raises(InputError, match="flow year"):
        assess(rows(), today=TODAY, **settings)


def test_a_scenario_with_a_discharge_acts_as_the_flow_factor(examples):
    given = {"quantiles": examples / "quantiles.csv", "budget": 6e5}
    plain, factor, scenario = (
        assess(examples / "bridges.csv", **given, **extra)
        for extra in ({}, {"flow_factor": 1.2}, {"scenarios": [Scenario("2080", discharge=1.2)]})
    )
    for table in (bridge_table, plan_table):
        pd.testing.assert_frame_equal(table(factor), table(scenario))
        assert not table(plain).equals(table(scenario))
    assert (pier_table(plain)["status"].sort_index() != pier_table(scenario)["status"].sort_index()).any()
    depth = scenario["depth"].sel(scenario=["baseline", "2080"]).values
    assert depth[:, 1] == approx(depth[:, 0] * 1.2**0.6)


@pytest.mark.parametrize("factor", [1, 1.2])
def test_the_critical_return_period_is_that_of_the_trigger(pier, floods, factor):
    found = pier(GAUGED | {"foundation_depth_m": 3.5}, quantiles=floods[:2], flow_factor=factor)
    variate = np.log(found["trigger_discharge_cms"] / factor / 100) / np.log(4) * norm.ppf(0.99)
    assert found["critical_return_period"] == approx(1 / norm.sf(variate), rel=1e-3)
    ends = [pier(GAUGED | {"foundation_depth_m": depth}, quantiles=floods) for depth in (0.1, 30, NAN)]
    assert [each["critical_return_period"] for each in ends] == approx([1, 10_000, NAN], nan_ok=True)
