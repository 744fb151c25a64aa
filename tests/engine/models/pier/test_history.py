import pickle

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.models.pier import load_model, site_effect, soundings
from scourcast.engine.models.pier.history import SiteError, Soundings
from scourcast.engine.models.pier.history_fitting import fit_shares, forward_effect
from scourcast.sites import read_inventory
from scourcast.sites.gaps import prepare

PIER = {"bridge_id": "A", "pier_id": "1", "width_m": 1.5, "velocity_mps": 2.0, "depth_m": 4.0, "d50_mm": 1.0}
SEEN = {"timing": "during flow", "scour_method": "fathometer", "date": "2011-05-01"}


def learn(rows):
    """The predictions before and after, and the effect."""
    model, site = load_model(), prepare(read_inventory(pd.DataFrame(rows)))
    before = model.predict(site.conditions)
    found = soundings(site.records, site.conditions, site.bridge, site.pier)
    effect = site_effect(model.site_error, before, found)
    return before, effect.apply(before, site.pier), effect


def test_a_measurement_moves_its_pier_most_its_neighbour_less_and_other_bridges_not_at_all():
    for scour, sign in ((0.2, -1), (3.0, 1)):
        rows = [PIER | SEEN | {"scour_m": scour}, PIER | {"pier_id": "2"}, PIER | {"bridge_id": "B"}]
        before, after, effect = learn(rows)
        own, neighbour, other = sign * (after.scour - before.scour)
        assert abs(scour - before.scour[0]) > own > neighbour > other == 0
        assert after.upper[2] == before.upper[2] and after.exceedance(2.0)[2] == before.exceedance(2.0)[2]
        assert effect.lasting[0] < effect.lasting[1] < effect.lasting[2] == pytest.approx(0.6, abs=0.05)
        assert (effect.floods.tolist(), effect.neighbours.tolist()) == ([1, 0, 0], [0, 1, 0])
        np.testing.assert_allclose(after.exceedance(after.bound(0.9)), 0.1)
        np.testing.assert_allclose(after.exceedance(after.scour), 0.5)
    np.testing.assert_equal(pickle.loads(pickle.dumps(effect)), effect)


@pytest.mark.parametrize(
    ("change", "lowers"),
    [
        ({}, True),
        ({"date": "2011-05-01T10:00-06:00"}, True),
        ({"timing": "historical", "scour_method": "Ground penetrating radar"}, True),
        ({"timing": None, "scour_method": "GPR"}, True),
        ({"timing": "post flood"}, False),
        ({"timing": None, "scour_method": "rod (no radar)"}, False),
        ({"velocity_mps": 0.2}, False),
        ({"d50_mm": None}, False),
        ({"date": None}, False),
        ({"countermeasure": "riprap"}, False),
        ({"countermeasure": "monitoring", "rock_depth_m": 9}, True),
        ({"rock_depth_m": 0.1}, False),
    ],
)
def test_only_a_dated_measurement_that_could_see_the_hole_lowers_and_any_raises(change, lowers):
    before, after, _ = learn([PIER | SEEN | change | {"scour_m": 0.1}])
    assert after.upper < before.upper if lowers else after.upper == before.upper
    before, after, _ = learn([PIER | SEEN | change | {"scour_m": 6.0}])
    assert after.scour > before.scour


def test_the_rows_of_one_day_are_one_flood():
    row = PIER | SEEN | {"scour_m": 0.3}
    once = learn([row])[1].upper[0]
    assert learn([row | {"date": f"2011-05-01 {hour}:00"} for hour in (10, 12, 15)])[1].upper[0] == once
    assert learn([row | {"date": f"{year}-05-01"} for year in (2011, 2012, 2013)])[1].upper[0] < once


def test_a_long_record_of_no_scour_leaves_a_bound():
    before, after, _ = learn(
        [PIER | SEEN | {"scour_m": 0.0, "date": f"{year}-05-01"} for year in range(1980, 2020)]
    )
    assert after.upper[0] > 0.2 * before.upper[0]


@pytest.fixture(scope="module")
def sites(as_conditions):
    """Many small bridges, each with a tangle of floods, blind measurements and lost dates."""
    rng, n = np.random.default_rng(5), 6000
    pier = pd.factorize(rng.integers(0, 1500, n))[0]
    predicted = load_model().predict(as_conditions([PIER] * n))
    measured = predicted.scour * rng.lognormal(rng.normal(0, 0.5, 1500)[pier // 3], 0.5)
    date = np.datetime64("2000-01-01") + rng.integers(0, 3, n) * 400
    date[rng.random(n) < 0.1] = np.datetime64("NaT")
    return predicted, Soundings(measured, rng.random(n) < 0.7, date, pier // 3, pier)


@pytest.mark.parametrize("field", ["measured", "could_see", "date"])
def test_a_deeper_hole_or_a_blanked_cell_never_lowers_anything(sites, field):
    predicted, found = sites
    some = np.random.default_rng(6).random(len(found.pier)) < 0.2
    worse = {"measured": found.measured * 1.4, "could_see": False, "date": np.datetime64("NaT")}[field]
    changed = found._replace(**{field: np.where(some, worse, getattr(found, field))})
    old, new = (
        site_effect(load_model().site_error, predicted, each).apply(predicted, found.pier)
        for each in (found, changed)
    )
    depths = np.array([[0.1], [0.8], [2], [6]])
    assert (new.upper > old.upper).any()
    assert (new.scour >= old.scour - 1e-9).all() and (new.spread >= old.spread - 1e-9).all()
    assert (new.exceedance(depths) >= old.exceedance(depths) - 1e-9).all()


@pytest.mark.parametrize(("shift", "stretch"), [(-0.8, 0.3), (2.0, 1.5)])
def test_an_adjusted_bound_still_rises_with_the_flow(random_piers, as_conditions, shift, stretch):
    faster = random_piers.assign(velocity_mps=random_piers["velocity_mps"] * 1.3)
    low, high = (load_model().predict(as_conditions(each)) for each in (random_piers, faster))
    assert (high.adjusted(shift, stretch).upper >= low.adjusted(shift, stretch).upper * (1 - 1e-9)).all()
    assert (high.adjusted(shift, stretch).upper >= high.floor).all()


def test_a_record_is_predicted_from_earlier_dates_alone(sites):
    predicted, found = sites
    late = np.isnat(found.date) | (found.date > np.datetime64("2000-06-01"))
    changed = found._replace(measured=np.where(late, 9.0, found.measured))
    old, new = (forward_effect(load_model().site_error, predicted, each).shift for each in (found, changed))
    last = found.date > np.datetime64("2002-01-01")
    assert (old == new)[~last].all() and (old != new)[last].any()


def test_the_shares_of_a_simulated_error_are_recovered(as_conditions):
    from scipy.special import ndtr

    rng, row = np.random.default_rng(7), np.arange(12000)
    bridge, pier = row // 12, row // 4
    score = sum(
        rng.normal(0, share**0.5, 12000)[of] for share, of in ((0.2, bridge), (0.5, pier), (0.3, row))
    )
    predicted = load_model().predict(as_conditions([PIER] * len(row)))
    measured = predicted.adjusted(predicted.scatter.quantile(ndtr(score)), 1.0).scour
    found = Soundings(measured, row >= 0, np.datetime64("2000-01-01") + row % 4, bridge, pier)
    assert fit_shares(predicted, found) == pytest.approx((0.2, 0.5), abs=0.04)
    with pytest.raises(ValueError, match="impossible"):
        SiteError(0.6, 0.5, 0.5)
