"""What a run does with its files. The commands' own functions do the work."""

import warnings
from collections.abc import Callable, Collection
from typing import Any

from ...engine.assessment import assess
from ...engine.plots.wording import count
from ...engine.results.digest import overview
from ...engine.results.ranking import rejected_table
from ...engine.results.writing import write_results
from ...sites.errors import InputError
from ...sites.inventory import INVENTORY_COLUMNS, read_inventory
from ...sites.tables import Table, renames_for
from ..programme import screen_to_folder
from ..report import write_report
from ..summary import summary
from ..terminal import plain
from .options import Options, options_in_words, read_options
from .roles import PIER_ROLES, ROLES, slot
from .store import Run

FAULTS_SHOWN = 100
Progress = Callable[[int, int], None]


def _check_roles(run: Run) -> None:
    """No file is passed over."""
    taken: dict[str, str] = {}
    for file in run.inputs:
        if file.role not in ROLES:
            raise InputError(
                f"{file.name} is not a kind of file that scourcast knows. Say what it holds, or leave it out."
            )
        if slot(file.role) in taken:
            raise InputError(
                f"{taken[slot(file.role)]} and {file.name} do the same job, and a run takes one. Leave the other out."
            )
        if slot(file.role):
            taken[slot(file.role)] = file.name


def _inventory(run: Run, options: Options) -> Table:
    path = run.path(run.having(*PIER_ROLES)[0])
    rename = renames_for(path, INVENTORY_COLUMNS, run.columns, options.sheet)
    return read_inventory(path, options.units, options.sheet, rename)


def _assess(run: Run, options: Options, progress: Progress) -> None:
    inventory = _inventory(run, options)
    run.state = "assessing"
    sides: dict[str, Any] = {file.role: run.path(file) for file in run.inputs if file.role not in PIER_ROLES}
    settings = options.model_dump(exclude={"units", "sheet", "owners"})
    results = assess(inventory, progress=progress, flood_units=options.units, **settings, **sides)
    results.attrs["source"] = run.having(*PIER_ROLES)[0].name
    run.state = "writing"
    write_results(results, run.output)
    write_report(results, run.output)
    figures = plain(summary(results, run.output, run.output))
    run.summary = {
        name: figures[name] for name in figures if name not in ("folder", "first_rejected", "files")
    }
    run.rejected = plain(rejected_table(results.isel(rejected=slice(FAULTS_SHOWN))).to_dict("records"))
    counts = overview(results)
    statuses = (f"{number:,} {status}" for status, number in counts["statuses"].items() if number)
    run.headline = f"{count(counts['piers'], 'pier')}: {', '.join(statuses)}"
    if counts["rejected_rows"]:
        run.headline += f"; {count(counts['rejected_rows'], 'row')} rejected"


def _screen(run: Run, options: Options) -> None:
    run.state = "assessing"
    files = {file.role: run.path(file) for file in run.inputs}
    figures = screen_to_folder(
        files["nbi"],
        run.output,
        budget=options.budget,
        owners=(options.owners or "").replace(",", " ").split(),
        assumptions=files.get("assumptions"),
        system=options.units or "us",
    )
    run.summary = {name: figure for name, figure in plain(figures).items() if name != "files"}
    run.headline = figures["headline"]


def _note_unused(run: Run, names: Collection[str], why: str) -> None:
    for words in options_in_words({name: text for name, text in run.options.items() if name in names}):
        warnings.warn(f'The option "{words}" is not used: {why}.', stacklevel=1)


def work_on(run: Run, progress: Progress) -> None:
    progress(0, 0)
    run.state = "reading"
    _check_roles(run)
    options = read_options(run.options)
    run.output.mkdir()
    if run.having(*PIER_ROLES):
        _note_unused(run, ("owners",), "it is for a National Bridge Inventory file on its own")
        _assess(run, options, progress)
    elif run.having("nbi") and run.having("nbi", "assumptions") == run.inputs:
        _note_unused(
            run, set(Options.model_fields) - {"budget", "units", "owners"}, "it is for an inventory of piers"
        )
        _screen(run, options)
    else:
        raise InputError("This run has no inventory of piers yet. Add one.")
    run.files = sorted(path.name for path in run.output.iterdir() if not path.name.startswith("."))
