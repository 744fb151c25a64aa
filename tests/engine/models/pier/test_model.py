import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from scourcast.engine import assess
from scourcast.engine.equations import hec18_scour
from scourcast.engine.models.pier import load_model
from scourcast.sites import knik_river
from scourcast.sites.bundled import FIELD_FILE
from scourcast.sites.errors import UsageError

both_methods = pytest.mark.parametrize("method", ["field", "published"])
PIER = {"width_m": [1.5], "velocity_mps": [1.0], "depth_m": [3.0], "d50_mm": [8.0]}


def assert_no_less(more, less):
    model = load_model()
    more, less = model.predict(more), model.predict(less)
    assert (more.scour >= less.scour * (1 - 1e-12)).all()
    for confidence in (0.6, 0.95, 0.999):
        assert (more.bound(confidence) >= less.bound(confidence) * (1 - 1e-12)).all()


@pytest.mark.parametrize("factor", [1.002, 1.2, 3])
@pytest.mark.parametrize(
    "columns",
    [["velocity_mps"], ["depth_m"], ["width_m", "length_m"], ["duration_h"], ["critical_velocity_mps"]],
    ids=lambda columns: columns[0],
)
def test_a_worse_flood_or_a_wider_pier_never_gives_less(random_piers, as_conditions, columns, factor):
    before = as_conditions(random_piers)
    after = as_conditions(random_piers.assign(**{name: random_piers[name] * factor for name in columns}))
    assert before.size == after.size == len(random_piers)
    assert_no_less(*((before, after) if columns == ["critical_velocity_mps"] else (after, before)))


@pytest.mark.parametrize("factor", [1.00001, 1.01, 2])
@pytest.mark.parametrize("column", ["depth_ft", "velocity_fps"])
def test_a_larger_flow_never_gives_less_at_the_training_records_in_any_scenario(column, factor):
    """Their values are the ones that lie on the trees' splits. A measured hole would make the flow evidence."""
    records = pd.read_csv(FIELD_FILE).drop(columns=["bridge_id", "scour_ft"])
    before, after = assess(records), assess(records.assign(**{column: records[column] * factor}))
    assert (after.scour >= before.scour - 1e-9).all()
    assert (after.scour_upper >= before.scour_upper - 1e-9).all()


def test_at_a_clear_water_pier_a_longer_flow_and_a_weaker_bed_each_add_scour(as_conditions):
    def scour(threshold, hours):
        conditions = as_conditions(PIER | {"critical_velocity_mps": [threshold], "duration_h": [hours]})
        return load_model().predict(conditions).scour[0]

    assert scour(1.6, 48) > 1.03 * scour(1.6, 12)
    assert scour(1.1, 12) > 1.01 * scour(1.6, 12)
    assert scour(1.6, 0.1) == scour(1.6, np.nan)


@pytest.mark.parametrize(
    ("column", "benign"),
    [
        ("debris", "insignificant"),
        ("nose", "sharp"),
        ("pier_type", "single"),
        ("d50_mm", 60.0),
        ("d50_mm", 0.5),
        ("d50_mm", 0.01),
        ("bed", "cohesive"),
    ],
)
def test_an_unknown_never_looks_safer_than_the_benign_value(random_piers, as_conditions, column, benign):
    piers = random_piers.assign(attack_angle_deg=0)
    assert_no_less(as_conditions(piers.drop(columns=column)), as_conditions(piers.assign(**{column: benign})))


def test_the_estimate_stays_plausible_far_beyond_the_records(random_piers, as_conditions):
    c = as_conditions(random_piers.assign(velocity_mps=random_piers["velocity_mps"] * 3))
    scour = load_model().predict(c).scour
    assert ((scour > 0) & (scour <= 3.5 * c.width_normal) & (scour <= 6 * c.depth)).all()
    assert load_model().predict(as_conditions(PIER | {"velocity_mps": [1e-4]})).scour[0] < 0.01


@pytest.mark.parametrize("change", [{"width_m": [30.0]}, {"velocity_mps": [9.0]}, {"depth_m": [60.0]}])
def test_beyond_the_records_the_bound_is_at_least_hec18(as_conditions, change):
    conditions = as_conditions(PIER | change)
    predicted = load_model().predict(conditions)
    assert not predicted.in_domain[0]
    assert predicted.upper[0] >= hec18_scour(conditions)[0]
    assert load_model().predict(as_conditions(PIER)).in_domain[0]


@both_methods
@pytest.mark.parametrize("confidence", [0.55, 0.8, 0.95, 0.975, 0.999])
def test_exceedance_is_the_inverse_of_the_bound(random_piers, as_conditions, method, confidence):
    model, conditions = load_model(method), as_conditions(random_piers, method)
    predicted = model.predict(conditions, confidence)
    assert (predicted.upper >= predicted.scour).all() and (predicted.scour >= 0).all()
    np.testing.assert_allclose(model.exceedance(conditions, predicted.upper), 1 - confidence, rtol=1e-6)


def test_the_chance_falls_smoothly_from_one_and_never_reaches_zero(random_piers, as_conditions):
    predicted = load_model().predict(as_conditions(random_piers.head(200)))
    chance = predicted.exceedance(np.linspace(0, 3, 3001)[:, None] * predicted.upper)
    steps = np.diff(chance, axis=0)
    assert (chance[0] == 1).all() and (chance[-1] > 0).all()
    assert steps.max() < 0 and np.median(steps.min(axis=0)) > -0.01


@both_methods
def test_a_dry_pier_has_no_scour(as_conditions, method):
    dry = as_conditions(
        {"width_m": [50.0, 1, 1], "velocity_mps": [0.0, 2, 0], "depth_m": [2.0, 0, 0]}, method
    )
    predicted = load_model(method).predict(dry)
    for values in (predicted.members, predicted.scour, predicted.upper, predicted.exceedance([0, 1, -1])):
        assert not values.any()


@pytest.mark.parametrize("confidence", [0.2, 1, 95, np.nan])
def test_a_confidence_that_the_records_cannot_support_is_refused(as_conditions, confidence):
    with pytest.raises(UsageError, match="confidence"):
        load_model().predict(as_conditions(PIER), confidence)


@both_methods
def test_a_row_scores_the_same_anywhere_and_on_a_worker(random_piers, as_conditions, method):
    model, conditions = load_model(method), as_conditions(random_piers, method)
    whole, copy = model.predict(conditions), pickle.loads(pickle.dumps(model))
    for rows in (slice(None, None, -1), slice(7, 8), slice(100, 137)):
        np.testing.assert_array_equal(copy.predict(conditions.take(rows)).upper, whole.upper[rows])


def test_the_published_estimate_is_the_median_of_its_members(random_piers, as_conditions):
    predicted = load_model("published").predict(as_conditions(random_piers, "published"))
    np.testing.assert_array_equal(predicted.scour, np.median(predicted.members, axis=1).clip(0))


def test_every_knik_pier_is_bounded():
    results = assess(knik_river())
    assert (results["envelope_upper"] > results["deepest_measured"]).all()


def test_loading_needs_no_training_library():
    code = (
        "import sys; from scourcast.engine.explanations.pier import explain_pier, typical_pier;"
        "from scourcast.engine import load_model; model = load_model(); explain_pier(model, typical_pier(model));"
        "sys.exit(bool({'sklearn', 'xgboost', 'shap', 'scipy.stats'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
