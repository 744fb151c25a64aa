from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from scourcast.engine.workbench import nested
from scourcast.engine.workbench.prediction import predict_table
from scourcast.engine.workbench.ranking import conservatism, f_test, score_table
from scourcast.engine.workbench.recipes import Candidate, Design
from scourcast.engine.workbench.samples import count_reasons, gather, read_task_table
from scourcast.engine.workbench.tasks import load_task, task_names
from scourcast.sites.bundled import FIELD_FILE, LAB_FILE
from scourcast.sites.errors import InputError

FLUME = Path(__file__).parents[4] / "shared/data/contraction/long_contraction_flume.csv"


@pytest.fixture(scope="module")
def afflux(run, generated):
    return run("afflux", generated["afflux"](), ["gaussian_process", "decision_tree"])


def test_the_known_law_is_learned_and_explained(afflux):
    figures = afflux.summary()
    assert figures["best"] == "gaussian_process"
    assert figures["scores"]["gaussian_process"]["r2"] > 0.97 > figures["scores"]["biery_delleur"]["r2"]
    assert {"mlr", "mnlr", "ga", "mhbmo_grg", "yarnell"} < set(figures["scores"])
    assert all(max(measure, key=measure.get) == "Fr" for measure in figures["importance"].values())
    assert afflux.insight.held_out_error[-1] < afflux.insight.held_out_error[0]


def test_shap_values_add_up_to_the_prediction(afflux):
    rows = afflux.insight.rows
    ratio = afflux.task.forms["dimensionless"].knee * np.sinh(
        afflux.model.estimator.predict(afflux.model.features[rows])
    )
    assert np.ptp(ratio - afflux.insight.shap.sum(axis=1)) < 1e-6


def test_the_interval_holds_on_new_rows(afflux, generated):
    rows = predict_table(afflux.model, generated["afflux"](1000, seed=1), 0.9).rows.query("in_domain")
    assert 0.85 < rows["measured"].between(rows["lower"], rows["upper"]).mean() < 0.99
    assert (rows["lower"] < rows["predicted"]).all() and (rows["predicted"] < rows["upper"]).all()


def test_the_flag_names_what_is_outside(afflux):
    bridges = pd.DataFrame(
        {
            "depth_m": [2, 2, 20, 2],
            "froude": [0.4, 1.5, 0.4, 0.4],
            "J1": 0.42,
            "J3": 0.4,
            "bridge_type": ["arch"] * 3 + ["beam"],
        }
    )
    rows = predict_table(afflux.model, bridges).rows
    assert rows["in_domain"].tolist() == [True, False, False, False]
    assert rows["outside"].tolist() == ["", "froude; Fr", "depth", "not arch bridges"]


def test_held_out_measurements_reach_neither_tuning_nor_choice_nor_prediction():
    random = np.random.default_rng(0)
    features, groups = random.random((60, 2)), np.arange(60) // 4
    measured = features.sum(axis=1)
    plan = nested.make_plan(measured, groups, groups, seed=0)
    test = plan.folds[0].test
    spoiled = np.where(np.isin(np.arange(60), test), 99.0, measured)
    entrants = [Candidate(name, name, "only", "pso", 5) for name in ("kernel_ridge", "nearest_neighbours")]
    results = []
    for values in (measured, spoiled):
        designs = {"only": Design(features, np.ones(60), values, 0.0)}
        outcomes = nested.run_plan(plan, entrants, designs, 0, 1, lambda: None)
        predicted, _ = nested.whole_procedure(plan, entrants, designs, outcomes)
        results.append((predicted[test].tolist(), [each.losses[0].tolist() for each in outcomes.values()]))
    assert results[0] == results[1]


def test_an_entrant_shown_for_comparison_is_never_kept():
    outcomes = {
        name: nested.Outcome(np.zeros(1), [], np.array([[loss]])) for name, loss in (("a", 1), ("b", 2))
    }
    entrants = [Candidate("a", "svr", "", None, eligible=False), Candidate("b", "svr", "", None)]
    assert nested.choose(entrants, outcomes).name == "b"


@pytest.mark.parametrize(("column", "held_out"), [("site", ["sites"]), ("study", ["rows", "studies"])])
def test_remembering_a_place_earns_nothing_when_it_is_held_out(run, generated, column, held_out):
    places = generated["afflux"](15).assign(**{column: list("abcdefghijklmno")})
    places["dh (m)"] = np.random.default_rng(0).uniform(0.1, 0.5, 15) * places["D3 (m)"].mean()
    table = pd.concat([places.assign(Fr3=places["Fr3"] + 1e-4 * at) for at in range(4)])
    found = run("afflux", table, ["nearest_neighbours"])
    assert [scoring.held_out for scoring in found.scorings] == held_out
    assert found.scorings[-1].procedure["r2"] < 0.2
    assert np.std(found.model.errors) > 0.3  # the interval is for a new place


def test_too_few_studies_to_hold_out_is_said(run, generated):
    table = generated["afflux"](40).assign(study="one laboratory")
    with pytest.warns(UserWarning, match="too few studies"):
        assert run("afflux", table, ["decision_tree"]).summary()["scores_by_study"] is None
    with pytest.raises(InputError, match="three or more"):
        run("afflux", table, by_study=True)


def test_seawall_finds_the_iribarren_number_and_predicts_accretion(run, generated):
    svr = replace(load_task("seawall").candidates[0], tuner="random", trials=2)
    found = run("seawall", generated["seawall"](50), candidates=[svr])
    figures = found.summary()
    assert figures["scores"]["svr"]["r2"] > 0.9 > figures["scores"]["xie"]["r2"]
    assert max(figures["importance"]["shap"], key=figures["importance"]["shap"].get) == "Iribarren number"
    rows = predict_table(found.model, generated["seawall"](50, seed=1)).rows
    assert rows["predicted"].min() < 0 < rows["predicted"].max()


def test_an_optional_column_is_required_once_a_model_has_learned_from_it(run, generated):
    table = generated["seawall"](40)
    model = run("seawall", table.assign(d50_mm=4.2), ["decision_tree"]).model
    with pytest.raises(InputError, match="no d50 column"):
        predict_table(model, table)


@pytest.mark.skipif(not FLUME.exists(), reason="the flume compilation is not part of the project")
def test_on_the_flume_compilation_a_model_halves_laursens_error(run):
    found = run("contraction", FLUME, ["gaussian_process_matern"]).summary()
    assert found["rows"] == 202 and found["scores_by_study"]
    assert found["scores"][found["best"]]["rmse"] < found["scores"]["laursen"]["rmse"] / 2


def test_an_agencys_rows_join_the_flume_tests_only_if_in_the_domain_and_new():
    task = load_task("pier")
    alone, again, field = (
        gather(task, path and read_task_table(task, path)) for path in (None, LAB_FILE, FIELD_FILE)
    )
    assert len(alone.records) == len(again.records) == 351
    added = field.records[351:]
    assert 0 < len(added) < 100 and (added["velocity"] <= added["critical_velocity"]).all()
    assert set(added["nose"]) <= {"circular", "round"}
    assert len(added) + sum(count_reasons(field.left_out).values()) == 1402


def test_every_task_is_declared_whole():
    assert task_names() == ["afflux", "contraction", "pier", "seawall"]
    for name in task_names():
        task = load_task(name)
        assert task.name == name and {each.form for each in task.candidates} <= set(task.forms)
        assert len({each.name for each in task.candidates} | set(task.equations)) == len(
            task.candidates
        ) + len(task.equations)


def test_ranks_f_test_and_conservatism_worked_by_hand():
    measured = np.array([1.0, 2, 3, 4])
    table = score_table(measured, {"far": np.array([2.0, 1, 4, 3]), "near": measured * 0.85})
    assert table["rank_sum"].to_dict() == {"near": 6, "far": 12}
    assert f_test(measured, np.array([2.0, 1, 4, 3])) == pytest.approx(
        {"f_statistic": 1.125, "f_p_value": 0.4}
    )
    curve = conservatism(measured, measured * 0.85)
    assert curve["conservative"][:3].tolist() == [0, 0, 100] and curve["mape"][2] == pytest.approx(2)
