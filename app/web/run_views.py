"""The parts of the inventory page: the list of runs, and one run's files, columns and results."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import JSONResponse
from markupsafe import Markup
from pydantic import Json

from ...engine.wording import label
from ...sites.errors import InputError
from ...sites.inventory import INVENTORY_COLUMNS
from ...sites.preview import preview
from ...sites.tables import renames_for
from ...sites.units import CUSTOMARY, UNITS
from ..pages import render
from ..report import REPORT
from .guard import PAGE_UPLOADS
from .notes import with_page_advice
from .options import options_in_words
from .roles import ROLES
from .run_api import AllRuns, FoundRun, ListedRuns, file_addresses
from .run_form import LEAVE_OUT, Changes, start_runs
from .run_results import first_screen
from .store import Run, shown_name

MOST_HEADERS = 300
routes = APIRouter(prefix=PAGE_UPLOADS, include_in_schema=False)

_UNITS = {
    column.name: [(unit.suffix, unit.label) for unit in UNITS[column.dimension]]
    for column in INVENTORY_COLUMNS
    if column.numeric and column.dimension not in CUSTOMARY
}
_MATCHES = {f"{name}_{suffix}": (name, suffix) for name, units in _UNITS.items() for suffix, _ in units}


def setup_html(run: Run | None) -> Markup:
    roles = [*((name, role.words) for name, role in ROLES.items()), (LEAVE_OUT, "Leave this file out")]
    files, options = (run.inputs, run.options) if run else ([], {})
    more = options_in_words({name: text for name, text in options.items() if name != "budget"})
    return Markup(render("run_setup.html", files=files, options=options, roles=roles, more=more))


def column_choices() -> dict[str, Any]:
    """What a header can be matched to: the page fills each list from these."""
    return {
        "names": sorted((label(column.name), column.name) for column in INVENTORY_COLUMNS),
        "units": _UNITS,
    }


def _columns(run: Run) -> dict[str, Any] | None:
    """Each header of the inventory, what it is read as, and what the user has matched it to."""
    sheet = run.options.get("sheet", "").strip() or None
    for file in run.having("inventory")[:1]:
        try:
            matched = renames_for(run.path(file), INVENTORY_COLUMNS, run.columns, sheet)
            found = preview(run.path(file), INVENTORY_COLUMNS, sheet, matched)
        except InputError:
            return None
        headers = [
            {
                "header": header,
                "examples": found.examples.get(header, ()),
                "read_as": found.read_as.get(header, ""),
                "match": _MATCHES.get(matched.get(header, ""), (matched.get(header, ""), "")),
            }
            for header in dict.fromkeys(filter(None, found.headers))
        ]
        return {
            "headers": headers[:MOST_HEADERS],
            "more": len(headers) - MOST_HEADERS,
            "sheets": found.sheets,
        }
    return None


def _outcome(run: Run) -> dict[str, str]:
    files, error, html, table = file_addresses(run), run.error, "", _columns(run)
    matched = [
        (column["header"], *column["match"])
        for column in (table or {}).get("headers", ())
        if column["match"][0]
    ]
    if run.state == "done":
        try:
            shown = first_screen(run.output, files[REPORT]) if REPORT in files else {}
        except InputError as fault:
            error = f"{run.worded(fault)} Assess the files again."
        else:
            words: dict[str, Any] = {
                "options": options_in_words(run.options),
                "matched": matched,
                "advised": with_page_advice,
            }
            html = render("outcome.html", run=run, files=files, **(shown | words))
    columns = render("run_columns.html", table=table, opened="--column" in error)
    return {"error": with_page_advice(error), "html": html, "columns": columns}


@routes.post("")
def send_form(
    runs: AllRuns, changes: Annotated[Json[Changes], Form()], files: list[UploadFile] | None = None
) -> JSONResponse:
    uploads = [(shown_name(file.filename), file.file) for file in files or ()]
    ids = [run.id for run in start_runs(runs, uploads, changes)]
    return JSONResponse({"ids": ids, "replaced": bool(changes.base) and not runs.find(changes.base)})


@routes.get("")
def view_list(runs: ListedRuns) -> JSONResponse:
    listed = [(run, options_in_words(run.options)) for run in runs]
    return JSONResponse(
        {"html": render("run_list.html", runs=listed), "busy": not all(run.ended for run in runs)}
    )


@routes.get("/{run_id}/setup")
def view_setup(run: FoundRun) -> JSONResponse:
    return JSONResponse({"setup": setup_html(run)})


@routes.get("/{run_id}")
def view_run(runs: AllRuns, run: FoundRun) -> JSONResponse:
    done, total = runs.progress(run)
    return JSONResponse(
        {"state": run.state, "done": done, "total": total} | (_outcome(run) if run.ended else {})
    )
