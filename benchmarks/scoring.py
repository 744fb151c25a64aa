"""The compiled scorer against scikit-learn, XGBoost, ONNX Runtime and Treelite, on the same fitted models."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from harness import Bench, Job, duration, markdown, ratio, seconds
from peers import Predict, compiled_trees, onnx_graph, onnx_runtime
from reference import BATCHES, INPUTS, batched_seconds, conditions, flume_rows, pier_rows, reference_members

from scourcast.engine.models.pier import field, field_fitting
from scourcast.engine.models.pier.measurements import bundled_measurements
from scourcast.engine.models.scorer import Ensemble, compile_members, from_arrays

STOCK, ONNX, TREELITE, OURS = "Stock `predict`", "ONNX Runtime", "Treelite", "scourcast"
TOLERANCE = 1e-4  # of the largest prediction


class Entrant(NamedTuple):
    predict: Predict
    columns: Any  # of the table. Picking them and changing their type is not timed
    dtype: type
    batched: bool = True  # a peer may cut a long table up as suits it

    def inputs(self, table: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(table[:, self.columns], self.dtype)

    def seconds(self, table: np.ndarray, rows: int) -> float:
        """Short calls take turns through the table, lest the processor learn one row's branches."""
        table = self.inputs(table[: max(rows, BATCHES[-1])])
        if self.batched and rows > BATCHES[1]:
            return batched_seconds(self.predict, table[:rows])
        turns = cycle([table[at : at + rows] for at in range(0, len(table) - rows + 1, rows)])
        return seconds(lambda: self.predict(next(turns)), 0.15)


def _entrants(
    estimator: Any, graph: Any, member: Ensemble, columns: Sequence[int], bench: Bench
) -> dict[str, Entrant]:
    session = onnx_runtime({"member": graph}, {"member": range(len(columns))}, len(columns))
    entrants = {
        STOCK: Entrant(estimator.predict, columns, np.float64),
        ONNX: Entrant(session, columns, np.float32),
        OURS: Entrant(member.score, slice(None), np.float64, batched=False),
    }
    with redirect_stdout(sys.stderr):  # Treelite's log
        if compiled := compiled_trees(estimator, bench.folder):
            entrants[TREELITE] = Entrant(compiled[0], columns, compiled[1])
    return entrants


def _errors(entrants: Mapping[str, Entrant], table: np.ndarray) -> dict[str, float]:
    predicted = {who: np.ravel(entrant.predict(entrant.inputs(table))) for who, entrant in entrants.items()}
    stock = predicted[STOCK]
    return {who: np.abs(values - stock).max() / np.abs(stock).max() for who, values in predicted.items()}


def compare(
    title: str,
    estimators: Mapping[str, Any],
    columns: Mapping[str, Sequence[int]],
    cases: Mapping[str, tuple[np.ndarray, int]],
    bench: Bench,
) -> Iterator[str]:
    """The whole ensemble on each case (a table, and the rows of one call), then each member on the largest."""
    largest = max(cases, key=lambda label: cases[label][1])
    width = cases[largest][0].shape[1]
    ensemble = compile_members(estimators, columns, width)
    graphs = {name: onnx_graph(estimator) for name, estimator in estimators.items()}
    members = {
        name: _entrants(estimators[name], graphs[name], Ensemble({name: member}, width), columns[name], bench)
        for name, member in ensemble.members.items()
    }
    sample = np.vstack([table[:5000] for table, _ in cases.values()])
    sample = sample.astype(np.float32).astype(np.float64)  # peers round their inputs differently
    errors = {name: _errors(entrants, sample) for name, entrants in members.items()}
    if strays := [name for name in errors if not errors[name][OURS] <= TOLERANCE]:
        raise AssertionError(f"{strays} disagree with their libraries")

    session = Entrant(onnx_runtime(graphs, columns, width), slice(None), np.float32)
    scorer = Entrant(ensemble.score, slice(None), np.float64, batched=False)
    whole, by_member = [], []
    for label, (table, rows) in cases.items():
        times = {
            name: {who: entrant.seconds(table, rows) for who, entrant in entrants.items()}
            for name, entrants in members.items()
        }
        stock = sum(own[STOCK] for own in times.values())
        onnx = sum(own[ONNX] for own in times.values())
        if rows <= BATCHES[1]:  # beyond that, one session saves nothing
            onnx = min(onnx, session.seconds(table, rows))
        best = min(onnx, sum(min(t for who, t in own.items() if who != OURS) for own in times.values()))
        ours = scorer.seconds(table, rows)
        whole.append(
            [label, *map(duration, (stock, onnx, best, ours)), ratio(stock, ours), ratio(best, ours)]
        )
        for name, own in times.items() if label == largest else ():
            each = [duration(own[who] / rows) if who in own else "" for who in (STOCK, ONNX, TREELITE, OURS)]
            peers = max(errors[name].get(who, 0) for who in (ONNX, TREELITE))
            by_member.append([f"`{name}`", *each, f"{errors[name][OURS]:.0e}", f"{peers:.0e}"])
    yield markdown(title, ["Rows", STOCK, ONNX, "Best peers", OURS, "Against stock", "Against best"], whole)
    header = ["Member", STOCK, ONNX, TREELITE, OURS, "Our error", "Peers' error"]
    yield markdown(f"{title}: time a row, over {largest} rows", header, by_member)


def _cases(table: np.ndarray) -> dict[str, tuple[np.ndarray, int]]:
    return {f"{rows:,}": (table, rows) for rows in (1, 1000, len(table))}


def _reference(rows: int, bench: Bench) -> Iterator[str]:
    members = reference_members()
    cases = _cases(pier_rows(rows)) | {f"{rows // 10:,} like the flume tests": (flume_rows(rows), rows // 10)}
    return compare("Reference ensemble", members, dict.fromkeys(members, range(len(INPUTS))), cases, bench)


def _shipped(rows: int, bench: Bench) -> Iterator[str]:
    """The libraries' estimators are not stored, so they are fitted again as `scourcast train` fits them."""
    found = bundled_measurements()
    exponent = field_fitting.fit_duration_exponent(found)
    members = field_fitting.fit_members(found, exponent)
    cases = _cases(field.features(conditions(rows), exponent)[0])
    return compare("Shipped `field` ensemble", members, field_fitting.COLUMNS, cases, bench)


def tables(bench: Bench) -> Iterator[str]:
    for ensemble in (_reference, _shipped):
        yield from ensemble(max(10_000, bench.size(1_000_000)), bench)


def jobs(bench: Bench) -> Iterator[Job]:
    reference = reference_members()
    arrays, row = compile_members(reference).arrays(), pier_rows(1)
    yield Job("`compile_members`, reference", lambda _: lambda: compile_members(reference), 5, unit="members")
    yield Job(
        "`from_arrays` and first `score`", lambda _: lambda: from_arrays(arrays).score(row), 5, unit="members"
    )
