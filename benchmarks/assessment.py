"""The commands and functions that take an inventory to its results, each on its own."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from harness import Bench, Job, Usage, on
from inventories import inventory
from reference import conditions

from scourcast.engine import assess, load_model, open_results, pier_table, rejected_table
from scourcast.engine.models.pier import Prediction
from scourcast.engine.models.pier.storage import SHIPPED
from scourcast.engine.results.writing import write_results
from scourcast.sites import field_records, read_inventory
from scourcast.sites.gaps import prepare

SMALL = 20  # records, as in the Knik River example
ONE_PIER = ["--width", "5ft", "--velocity", "6ft/s", "--depth", "10ft", "--d50", "1.8mm"]


def _commands(bench: Bench, large: int) -> Iterator[Job]:
    def on_file(command: str, *words: str, suffix: str = ".csv") -> Callable[[int], Callable[[], Any]]:
        return lambda n: partial(bench.command, command, bench.inventory_file(n, suffix, False), *words)

    def template() -> Usage:
        return bench.command("template", "-o", Path(mkdtemp(dir=bench.folder), "piers.xlsx"))

    yield Job("`scourcast template`", lambda _: template, 1, unit="workbook")
    yield Job("`scourcast check`", on_file("check"), SMALL, large)
    yield Job("`scourcast predict`", lambda _: partial(bench.command, "predict", *ONE_PIER), 1, unit="pier")
    for words in (
        ["--no-report"],
        ["--no-report", "--method", "published"],
        ["--no-report", "--format", "zarr"],
    ):
        yield Job(f"`scourcast assess {' '.join(words)}`", on_file("assess", *words), SMALL, large)


def _functions(bench: Bench, large: int) -> Iterator[Job]:
    @cache
    def results(records: int) -> Any:
        return assess(inventory(records, foundations=False))

    def write(records: int) -> Path:
        folder = Path(mkdtemp(dir=bench.folder))
        write_results(results(records), folder)
        return folder

    yield Job("`read_inventory`, DataFrame", on(read_inventory, inventory), SMALL, large)
    for suffix in (".csv", ".parquet", ".xlsx"):
        file = partial(bench.inventory_file, suffix=suffix)
        yield Job(
            f"`read_inventory`, `{suffix}`",
            on(read_inventory, file),
            SMALL,
            large // (10 if suffix == ".xlsx" else 1),
        )
    for method in ("field", "published"):
        model = load_model(method)
        yield Job(f"`PierModel.predict`, `{method}`", on(model.predict, conditions), 1, 10 * large, "rows")
    predicted = cache(lambda rows: load_model().predict(conditions(rows)))
    yield Job("`Prediction.bound`", on(Prediction.bound, predicted, 0.99), 1, 10 * large, "rows")
    yield Job("`Prediction.exceedance`", on(Prediction.exceedance, predicted, 2.0), 1, 10 * large, "rows")
    yield Job("`assess`", on(assess, lambda n: read_inventory(inventory(n, foundations=False))), SMALL, large)
    yield Job("`pier_table`", on(pier_table, results), SMALL, large)
    yield Job("`rejected_table`", on(rejected_table, results), SMALL, large)
    yield Job("`prepare`", on(prepare, lambda n: read_inventory(inventory(n))), SMALL, large)
    yield Job("`field_records`", lambda _: field_records, 1402)
    yield Job("`load_model`, from a folder", lambda _: partial(load_model, "field", SHIPPED), 1, unit="model")
    yield Job("`write_results`", lambda n: (results(n), partial(write, n))[1], SMALL, large)
    yield Job("`open_results`, loaded", on(lambda path: open_results(path).load(), write), SMALL, large)


def jobs(bench: Bench) -> Iterator[Job]:
    large = bench.size(100_000)
    yield from _commands(bench, large)
    yield from _functions(bench, large)
