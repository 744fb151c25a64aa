"""Explaining the pier model, and scoring it against measurements."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from assessment import ONE_PIER, SMALL
from harness import Bench, Job
from inventories import inventory
from reference import conditions

from scourcast.engine import load_model
from scourcast.engine.explanations.pier import explain_pier


def jobs(bench: Bench) -> Iterator[Job]:
    def explain(*words: str) -> Callable[[int], Callable[[], Any]]:
        return lambda n: partial(bench.command, "explain", bench.inventory_file(n, foundations=False), *words)

    def validate(records: int) -> Callable[[], Any]:
        piers, path = inventory(records, foundations=False), bench.folder / f"measured-{records}.csv"
        piers.assign(scour_ft=(0.6 * piers["width_ft"]).round(1)).to_csv(path, index=False)
        return partial(bench.command, "validate", path)

    typed = partial(bench.command, "explain", *ONE_PIER)
    yield Job("`explain_pier`", lambda n: partial(explain_pier, load_model(), conditions(n)), 1, unit="pier")
    yield Job("`scourcast explain`, a typed pier", lambda _: typed, 1, unit="pier")
    yield Job("`scourcast explain INVENTORY --row`", explain("--row", "2"), SMALL, bench.size(100_000))
    yield Job("`scourcast explain INVENTORY`", explain(), 100, bench.size(100_000))
    yield Job("`scourcast validate TABLE`", validate, 100, bench.size(5_000))
