"""The web app's routes. docs/web.md describes those under /api."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Form, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from ...sites.errors import InputError
from ...sites.template import template
from ..inventory_file import write_inventory
from ..one_pier import EXAMPLE, INPUTS
from ..pages import content_policy, render
from ..report.page import ASSETS as REPORT_ASSETS
from ..terminal import plain
from .guard import MAX_UPLOAD_MB, TOO_LARGE, UPLOADS, guard, refusal
from .pier import Method, Pier, System, form_fields, pier_figures, pier_view
from .runs import MAX_RUNS, Busy, Run, open_runs

ASSETS = ("report.css", "app.css", "pier.js", "inventory.js")
routes = APIRouter()


class Upload(BaseModel, extra="forbid"):
    inventory: UploadFile
    quantiles: UploadFile | None = None
    peaks: UploadFile | None = None
    nbi: UploadFile | None = None
    scenarios: UploadFile | None = None
    assumptions: UploadFile | None = None
    units: System | None = None
    sheet: str | None = None
    method: Method = "field"
    confidence: float = 0.95
    budget: float | None = Field(None, ge=0, allow_inf_nan=False)


def _find_run(request: Request, run_id: str) -> Run:
    if run := request.state.runs.kept.get(run_id):
        return run
    raise HTTPException(404, "These results are gone. Assess the file again.")


FoundRun = Annotated[Run, Depends(_find_run)]


def _status(run: Run) -> dict[str, Any]:
    (done, total), state = run.progress, run.state
    progress = {"state": state, "records_done": done, "records": total, "notes": run.notes}
    return plain({"id": run.id, "url": f"{UPLOADS}/{run.id}", **progress, **run.outcome})


@routes.get("/", include_in_schema=False)
def home() -> HTMLResponse:
    limits = {"limit_mb": MAX_UPLOAD_MB, "too_large": TOO_LARGE}
    page = render("app.html", ASSETS, served=True, fields=form_fields(), **limits)
    return HTMLResponse(page, headers={"Content-Security-Policy": content_policy(ASSETS, served=True)})


@routes.post("/view/pier", include_in_schema=False)
def view_pier(pier: Pier) -> JSONResponse:
    """A half-typed pier is no failure of the page, so its message comes with status 200."""
    try:
        return JSONResponse(pier_view(pier))
    except InputError as error:
        return _bad_input(None, error, 200)


@routes.get("/view/inventories/{run_id}", include_in_schema=False)
def view_inventory(run: FoundRun) -> JSONResponse:
    status = _status(run)
    html = render("outcome.html", answer=run.answer, **status) if status["state"] == "done" else ""
    return JSONResponse(status | {"html": html})


@routes.post("/api/pier")
def assess_pier(pier: Pier) -> JSONResponse:
    """The figures of `scourcast predict --json`, their explanation, and the inputs beyond the data."""
    return JSONResponse(plain(pier_figures(pier)))


@routes.get("/api/template")
def download_template(units: System = "us", format: Literal["xlsx", "csv"] = "xlsx") -> Response:
    """An inventory to fill in."""
    with tempfile.TemporaryDirectory(prefix="scourcast-") as folder:
        path = Path(folder, f"inventory.{format}")
        write_inventory(template(units), path)
        headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")


@routes.post(UPLOADS, status_code=202)
def upload_inventory(
    request: Request, upload: Annotated[Upload, Form(media_type="multipart/form-data")]
) -> Any:
    """Start assessing an inventory. Ask the answer's `url` for progress and results."""
    given = {name: value for name, value in upload if value is not None}
    files = {
        name: (PureWindowsPath(file.filename or "").name[:200] or name, file.file)
        for name, file in given.items()
        if hasattr(file, "file")
    }
    try:
        return _status(
            request.state.runs.start(files, **{name: given[name] for name in given if name not in files})
        )
    except Busy:
        return refusal(429, f"{MAX_RUNS} inventories are waiting already. Try again when one is done.")


@routes.get(UPLOADS + "/{run_id}")
def inventory_status(run: FoundRun) -> JSONResponse:
    """Progress, and in the end the summary and files, or the error."""
    return JSONResponse(_status(run))


@routes.delete(UPLOADS + "/{run_id}", status_code=204)
def delete_inventory(request: Request, run: FoundRun) -> None:
    """Stop the run and delete its files."""
    request.state.runs.drop(run)


@routes.get(UPLOADS + "/{run_id}/files/{name}")
def download_result(run: FoundRun, name: str) -> FileResponse:
    """One of the files that `scourcast assess` writes."""
    if name not in run.outcome.get("files", ()):
        raise HTTPException(404, "This run has no such file.")
    if name == "report.html":
        return FileResponse(
            run.output / name, headers={"Content-Security-Policy": content_policy(REPORT_ASSETS)}
        )
    return FileResponse(run.output / name, filename=name)


def _bad_input(_: Request | None, error: Exception, status: int = 422) -> JSONResponse:
    message = str(error).removesuffix(f" For example: {EXAMPLE}")  # which is a command line
    name = message.partition(":")[0]
    return refusal(status, message, input=name if name in INPUTS else None)


def _bad_request(_: Request, error: Any) -> JSONResponse:
    fault = error.errors()[0]
    name = next((part for part in fault["loc"][1:] if isinstance(part, str)), None)
    return refusal(422, f"{name or 'request'}: {fault['msg']}.", input=name)


def _http_error(_: Request, error: Any) -> JSONResponse:
    return refusal(error.status_code, error.detail)


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
    with open_runs() as runs:
        yield {"runs": runs}


def create_app() -> FastAPI:
    app = FastAPI(
        title="scourcast",
        openapi_url="/api/openapi.json",
        docs_url=None,  # these two pages load their scripts from a CDN
        redoc_url=None,
        # Else environment variables could have it export each request.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=_lifespan,
    )
    app.include_router(routes)
    app.middleware("http")(guard)
    app.add_exception_handler(InputError, _bad_input)
    app.add_exception_handler(RequestValidationError, _bad_request)
    app.add_exception_handler(HTTPException, _http_error)
    return app
