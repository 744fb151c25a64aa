"""What a run does with its files. The commands' own functions do the work."""

import json
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from ...engine.assessment import assess
from ...engine.hydraulics.studies import read_study, river_format
from ...engine.results.digest import run_warnings
from ...engine.results.ranking import rejected_table
from ...engine.results.summary import summarise
from ...engine.results.writing import write_results
from ...engine.watch.state import STATE_FILE
from ...engine.wording import count, label
from ...sites.errors import InputError, UsageError
from ...sites.inventory import INVENTORY_COLUMNS, read_inventory
from ...sites.notes import note, recording
from ...sites.rivers.details import DETAIL_COLUMNS
from ...sites.tables import Table, renames_for
from ..one_pier import typed_table
from ..programme import screen_to_folder
from ..report import write_report_files
from ..study_files import write_study
from ..summary import summary
from ..terminal import plain
from ..watch import watch_to_folder
from .options import RIVER_OPTIONS, SITE_FIGURES, Options, options_in_words, read_options
from .roles import PIER_ROLES, ROLES, slot
from .store import Run

FAULTS_SHOWN = 100
Progress = Callable[[int, int], None]


def _paths(run: Run, *roles: str) -> dict[str, Any]:
    return {file.role: run.path(file) for file in run.having(*roles)}


def _check_roles(run: Run) -> None:
    """No file is passed over."""
    taken: dict[str, str] = {}
    for file in run.inputs:
        if file.role not in ROLES:
            raise InputError(
                f"{file.name} is not a kind of file that scourcast knows. Say what it holds, or leave it out."
            )
        if (needs := ROLES[file.role].needs) and not run.having(needs):
            raise InputError(
                f"{file.name} goes with another file: {ROLES[needs].words}. Add that, or leave it out."
            )
        if slot(file.role) in taken:
            raise InputError(
                f"{taken[slot(file.role)]} and {file.name} do the same job, and a run takes one. Leave the other out."
            )
        if slot(file.role):
            taken[slot(file.role)] = file.name


def _import_river(run: Run, options: Options) -> Path:
    """Solve a HEC-RAS model or a survey, and write its inventory among the results."""
    path = run.path(run.having("river")[0])
    typed = {name: text for name in SITE_FIGURES if (text := getattr(options, name))}
    try:
        defaults = [typed_table(typed, DETAIL_COLUMNS, options.units).records] if typed else []
    except UsageError as error:
        name, _, fault = str(error).partition(":")
        raise UsageError(f"{label(name)}, under More options:{fault}") from None
    plan = {"plan": options.plan} if options.plan and river_format(path) == "HEC-RAS" else {}
    study = read_study(path, units=options.units, defaults=defaults, **plan, **_paths(run, "foundations"))
    remarks = study.remarks()
    if flagged := study.flagged():
        remarks.append(
            f"A named flood is flagged at {count(len(flagged), 'bridge')}: inventory.csv says why."
        )
    if blank := study.lacking():
        remarks.append(
            f"The model does not give: {', '.join(blank)}. Drop a table of foundations that does, or fill in "
            "inventory.csv and drop that. A D50, a foundation depth and degradation can also go under More options."
        )
    for remark in remarks:
        note(remark)
    return write_study(study, run.output / "inventory.csv")["inventory"]


def _inventory(run: Run, options: Options) -> Table:
    if run.having("river"):
        _note_unused(run, ("sheet",), "an inventory of piers")
        return read_inventory(_import_river(run, options))
    _note_unused(run, RIVER_OPTIONS, "a HEC-RAS model or a survey")
    path = run.path(run.having("inventory")[0])
    rename = renames_for(path, INVENTORY_COLUMNS, run.columns, options.sheet)
    return read_inventory(path, options.units, options.sheet, rename, flows=not options.estimate_flow)


def _settings(run: Run, options: Options) -> dict[str, Any]:
    """The keywords of `assess`. A model's own ground lines serve, unless the user has given others."""
    ground = run.output / "inventory-sections.csv"
    return (
        {"flood_units": options.units, "sections": ground if ground.exists() else None}
        | _paths(run, "quantiles", "peaks", "nbi", "sections", "scenarios", "assumptions")
        | options.model_dump(
            include={"method", "confidence", "budget", "horizon", "flow_factor", "estimate_flow"}
        )
    )


def _watch(run: Run, options: Options, inventory: Table) -> None:
    readings = [run.path(file) for file in run.having("readings")]
    settings = (
        _settings(run, options) | {"budget": None} | options.model_dump(include={"at", "units", "dates"})
    )
    figures = watch_to_folder(inventory, run.path(run.having("gauges")[0]), readings, run.output, **settings)
    (run.output / STATE_FILE).unlink(missing_ok=True)  # each run is one pass, from its own files
    run.summary["watch"] = {name: plain(figures[name]) for name in ("time", "headline", "counts")}
    run.summary["watch"]["problems"] = list(map(run.worded, figures["problems"]))
    run.headline = f"Flood watch at {figures['time']}: {figures['headline']}"


def _assess(run: Run, options: Options, progress: Progress) -> Table:
    with recording():  # the results keep the reader's warnings too
        inventory = _inventory(run, options)
        run.state = "assessing"
        results = assess(inventory, progress=progress, **_settings(run, options))
    results.attrs["warnings"] = json.dumps([run.worded(warning) for warning in run_warnings(results)])
    results.attrs["source"] = run.having(*PIER_ROLES)[0].name
    run.state = "writing"
    write_results(results, run.output)
    write_report_files(results, run.output, sheet_url="../sheet?rank=")
    figures = plain(summary(summarise(results), run.output, run.output))
    run.summary = {
        name: figures[name] for name in figures if name not in ("folder", "first_rejected", "files")
    }
    run.rejected = plain(rejected_table(results.isel(rejected=slice(FAULTS_SHOWN))).to_dict("records"))
    statuses = (f"{number:,} {status}" for status, number in figures["statuses"].items() if number)
    noun = "foundation" if figures["abutments"] else "pier"
    run.headline = f"{count(figures['piers'], noun)}: {', '.join(statuses)}"
    if figures["rejected_rows"]:
        run.headline += f"; faults in {count(figures['rejected_rows'], 'row')}"
    return inventory


def _screen(run: Run, options: Options) -> None:
    run.state = "assessing"
    figures = screen_to_folder(
        run.path(run.having("nbi")[0]),
        run.output,
        budget=options.budget,
        owners=(options.owners or "").replace(",", " ").split(),
        system=options.units or "us",
        **_paths(run, "assumptions"),
    )
    run.summary = {name: figure for name, figure in plain(figures).items() if name != "files"}
    run.headline = figures["headline"]


def _note_unused(run: Run, names: Collection[str], served: str) -> None:
    for words in options_in_words({name: text for name, text in run.options.items() if name in names}):
        note(f'The option "{words}" is not used: it is for {served}.')


def work_on(run: Run, progress: Progress) -> None:
    progress(0, 0)
    run.state = "reading"
    _check_roles(run)
    options = read_options(run.options)
    run.output.mkdir()
    if run.having(*PIER_ROLES):
        _note_unused(run, ("owners",), "a National Bridge Inventory file on its own")
        inventory = _assess(run, options, progress)
        if run.having("gauges"):
            _watch(run, options, inventory)
        else:
            _note_unused(run, ("at", "dates"), "a flood watch")
    elif run.having("nbi") and run.having("nbi", "assumptions") == run.inputs:
        _note_unused(run, set(Options.model_fields) - {"budget", "units", "owners"}, "an inventory of piers")
        _screen(run, options)
    else:
        raise InputError("This run has no inventory of piers yet. Add one.")
    run.files = sorted(path.name for path in run.output.iterdir() if not path.name.startswith("."))
