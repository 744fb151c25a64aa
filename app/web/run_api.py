"""The JSON endpoints for runs, as docs/web.md describes them."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, UploadFile
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from ...sites.errors import InputError
from ..pages import render
from ..report import REPORT
from ..sheet import sheet_html
from .accounts import is_own
from .guard import OWN_POLICY, UPLOADS, refusal
from .notes import with_page_advice
from .options import Options
from .run_results import stored_results
from .runs import Runs
from .store import Incoming, Run, shown_name

routes = APIRouter(prefix=UPLOADS)


class Upload(Options):
    """A file for each role."""

    inventory: UploadFile | None = None
    river: UploadFile | None = None
    foundations: UploadFile | None = None
    quantiles: UploadFile | None = None
    peaks: UploadFile | None = None
    nbi: UploadFile | None = None
    sections: UploadFile | None = None
    gauges: UploadFile | None = None
    readings: list[UploadFile] | None = None
    scenarios: UploadFile | None = None
    assumptions: UploadFile | None = None


def _runs(request: Request) -> Runs:
    return request.state.runs


AllRuns = Annotated[Runs, Depends(_runs)]


def find_run(runs: AllRuns, run_id: str) -> Run:
    if run := runs.find(run_id):
        return run
    raise HTTPException(404, "There is no such run. It may have been deleted.")


FoundRun = Annotated[Run, Depends(find_run)]


def _listed(request: Request, runs: AllRuns) -> list[Run]:
    """A run's random ID opens it, so the list of them is for the account whose folder holds them."""
    if request.state.shared or is_own(request.scope["client"], request.scope["server"][1]):
        return runs.newest_first()
    raise HTTPException(
        403,
        "Runs are listed only for the account that started scourcast. "
        "If you reach it through WSL or a proxy, start it with: scourcast serve --share-runs",
    )


ListedRuns = Annotated[list[Run], Depends(_listed)]


def file_addresses(run: Run) -> dict[str, str]:
    return {name: f"{UPLOADS}/{run.id}/files/{name}" for name in run.files}


def _entry(run: Run) -> dict[str, Any]:
    return {
        "id": run.id,
        "url": f"{UPLOADS}/{run.id}",
        "state": run.state,
        "created": run.created.isoformat(),
        "inputs": [{"name": file.name, "role": file.role} for file in run.inputs],
        "options": run.options,
    }


def status(runs: Runs, run: Run) -> dict[str, Any]:
    done, total = runs.progress(run)
    outcomes: dict[str, dict[str, Any]] = {
        "done": {"files": file_addresses(run), "summary": run.summary, "rejected": run.rejected},
        "failed": {"error": run.error},
    }
    return (
        _entry(run)
        | {"records_done": done, "records": total, "notes": run.notes}
        | outcomes.get(run.state, {})
    )


@routes.post("", status_code=202)
def upload_inventory(runs: AllRuns, upload: Annotated[Upload, Form(media_type="multipart/form-data")]) -> Any:
    """Start a run. Ask the answer's `url` for progress and results."""
    if not (upload.inventory or upload.river or upload.nbi):
        return refusal(422, "inventory: Field required.", input="inventory")
    given = {name: value for name, value in upload if value is not None}
    files = [
        Incoming(shown_name(file.filename), file.file, role)
        for role, value in given.items()
        if role not in Options.model_fields
        for file in (value if isinstance(value, list) else [value])
    ]
    options = {name: str(value) for name, value in given.items() if name in Options.model_fields}
    return status(runs, runs.start(files, options, {}))


@routes.get("")
def list_runs(runs: ListedRuns) -> JSONResponse:
    """Every run that is kept, newest first."""
    return JSONResponse([_entry(run) for run in runs])


@routes.get("/{run_id}")
def inventory_status(runs: AllRuns, run: FoundRun) -> JSONResponse:
    """Progress, and in the end the summary and files, or the error."""
    return JSONResponse(status(runs, run))


@routes.delete("/{run_id}", status_code=204)
def delete_inventory(runs: AllRuns, run: FoundRun) -> None:
    """Stop the run, and delete its results and its copies of the uploads."""
    runs.delete(run)


@routes.get("/{run_id}/sheet")
def bridge_sheet(request: Request, run: FoundRun, bridge: str = "", rank: int = 1) -> HTMLResponse:
    """The printable evaluation of the bridge with this name, or else with this rank."""
    try:
        if REPORT not in run.files:
            raise InputError("This run has no assessed bridges.")
        return HTMLResponse(sheet_html(stored_results(run.output), bridge or rank), headers=OWN_POLICY)
    except InputError as fault:
        error = with_page_advice(run.worded(fault))
    if "text/html" not in request.headers.get("accept", ""):
        raise InputError(error)
    return HTMLResponse(render("no_sheet.html", error=error, run=run.id), 422, OWN_POLICY)


@routes.get("/{run_id}/files/{name}")
def download_result(run: FoundRun, name: str) -> FileResponse:
    """One of the files that the run wrote."""
    if name not in run.files or not (path := run.output / name).is_file():
        raise HTTPException(404, "This run has no such file.")
    return (
        FileResponse(path, headers=OWN_POLICY)
        if path.suffix == ".html"
        else FileResponse(path, filename=name)
    )
