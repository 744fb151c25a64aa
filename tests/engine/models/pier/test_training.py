from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.models.pier import (
    MEMBERS,
    field,
    field_fitting,
    load_model,
    published,
    published_fitting,
)
from scourcast.engine.models.pier.distribution import fit_scatter
from scourcast.engine.models.pier.training import fit_model, input_ranges, train_pier_models
from scourcast.engine.models.scorer import compile_members
from scourcast.sites import read_measurements
from scourcast.sites.bundled import FIELD_FILE


@pytest.mark.parametrize("method", ["field", "published"])
def test_each_compiled_member_agrees_with_its_library(bundled, random_piers, as_conditions, method):
    conditions = as_conditions(random_piers.head(1000), method)
    if method == "field":
        fitted, columns = field_fitting.fit_members(bundled, 0.1), field_fitting.COLUMNS
        table = field.features(conditions, 0.1)[0]
    else:
        ranges, columns = load_model(method).ranges, {}
        fitted = published_fitting.fit_members(bundled.take(bundled.complete), ranges)
        table = published.features(conditions, ranges)
    ensemble = compile_members(fitted, columns, table.shape[1])
    probes = [table]
    for name in MEMBERS[: field.TREES]:
        trees = ensemble.members[name]
        splits = np.flatnonzero(trees.feature >= 0)[: len(table)]
        for nudge in (0, 1e-15, 1e-7):
            probes.append(table[: len(splits)].copy())
            probes[-1][np.arange(len(splits)), trees.feature[splits]] = trees.threshold[splits] + nudge
    table = np.concatenate(probes)
    for name, ours in zip(MEMBERS, ensemble.score(table).T, strict=True):
        theirs = fitted[name].predict(table[:, columns.get(name, slice(None))])
        assert np.abs(ours - theirs).max() <= 1e-4 * np.abs(theirs).max(), name


@pytest.mark.parametrize("method", ["field", "published"])
def test_the_shipped_model_is_what_training_gives(bundled, method):
    """Within what another processor or library release may change."""
    shipped, fresh = load_model(method), fit_model(bundled, method)
    assert fresh.about["data_sha256"] == shipped.about["data_sha256"]
    ours, theirs = (model.predict(bundled.conditions[method]) for model in (fresh, shipped))
    assert np.abs(ours.scour - theirs.scour).mean() < 0.05 * theirs.scour.mean()
    assert np.abs(ours.upper - theirs.upper).mean() < 0.08 * theirs.upper.mean()
    np.testing.assert_allclose(list(fresh.ranges.values()), list(shipped.ranges.values()))
    if method == "field":
        assert astuple(fresh.site_error) == pytest.approx(astuple(shipped.site_error), abs=0.1)
        assert fresh.flow.stretch == pytest.approx(shipped.flow.stretch, abs=0.1)
        np.testing.assert_allclose(fresh.flow.slopes, shipped.flow.slopes, atol=1e-6)


def test_a_stand_in_for_a_blank_gradation_does_not_set_the_range(bundled, as_conditions):
    assert bundled.conditions["field"].sigma_g.max() > 15_000
    assert input_ranges(bundled, "field")["sigma_g"] == pytest.approx((1.1, 19.8))
    piers = {"width_m": 1, "velocity_mps": 2, "depth_m": 3, "d50_mm": 2, "sigma_g": [15, 99]}
    assert load_model().predict(as_conditions(piers)).in_domain.tolist() == [True, False]


def test_training_twice_gives_the_same_members(bundled):
    tests, ranges = bundled.take(bundled.complete), load_model("published").ranges
    for fit in (
        lambda: field_fitting.fit_ensemble(bundled)[0],
        lambda: published_fitting.fit_ensemble(tests, ranges),
    ):
        np.testing.assert_equal(fit().arrays(), fit().arrays())


def test_an_agencys_records_move_the_model_and_bundled_ones_count_once(tmp_path, as_conditions):
    rng = np.random.default_rng(0)
    own = pd.DataFrame(
        {"bridge_id": np.arange(120).astype(str), "width_ft": 4.0, "d50_mm": 6.0, "scour_ft": 9.0}
    )
    own = own.assign(velocity_fps=rng.uniform(4, 6, 120), depth_ft=rng.uniform(8, 12, 120))
    table = pd.concat([own, pd.read_csv(FIELD_FILE, nrows=7), own.head(1).assign(scour_ft=np.nan)])
    with pytest.warns(UserWarning) as notes:
        figures = train_pier_models(read_measurements(table), tmp_path)
    assert any("7 rows are USGS records" in str(note.message) for note in notes)
    assert any("scour is missing" in str(note.message) for note in notes)
    assert figures["added_records"] == 120
    before, after = (load_model("field", path).predict(as_conditions(own)).scour for path in (None, tmp_path))
    assert after.mean() > 1.5 * before.mean()
    assert load_model("published", tmp_path).about["flume_tests"] == 305


def test_no_bridge_or_laboratory_is_on_both_sides_of_a_fold(bundled):
    folds = bundled.folds(8)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(bundled)))
    for train, test in folds:
        assert not set(bundled.site[train]) & set(bundled.site[test])
    assert len(set(bundled.site[bundled.flume])) == 17


def test_fewer_bridges_give_a_wider_bound():
    excesses = np.random.default_rng(0).normal(0, 0.25, 100_000)
    exact, few = (fit_scatter(excesses, np.ones(100_000), groups).at(0.95) for groups in (np.inf, 100))
    assert exact == pytest.approx(0.25 * 1.645, rel=0.02)
    assert few == pytest.approx(0.25 * 1.908, rel=0.02)  # the level 0.95 + 0.0218
