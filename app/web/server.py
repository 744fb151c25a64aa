"""The web app: its page, the routes for one pier, and what it answers when something is wrong."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from ...sites.errors import InputError
from ...sites.rivers.survey_columns import survey_template
from ...sites.template import template
from ..inventory_file import write_inventory, write_sheets
from ..one_pier import EXAMPLE, INPUTS
from ..pages import content_policy, render
from ..terminal import plain
from . import run_api, run_views
from .guard import MAX_UPLOAD_MB, TOO_LARGE, guard, refusal
from .notes import in_form_words
from .options import fault_words
from .pier import Pier, System, form_fields, pier_figures, pier_view
from .runs import MAX_WAITING, Busy, open_runs

ASSETS = ("pier.js", "inventory.js")
routes = APIRouter()


@routes.get("/", include_in_schema=False)
def home(runs: run_api.AllRuns) -> HTMLResponse:
    page = render(
        "app.html",
        ASSETS,
        served=True,
        fields=form_fields(),
        setup=run_views.setup_html(None),
        column_choices=run_views.column_choices(),
        folder=runs.folder,
        limit_mb=MAX_UPLOAD_MB,
        too_large=TOO_LARGE,
    )
    return HTMLResponse(page, headers={"Content-Security-Policy": content_policy(ASSETS, served=True)})


def _at_fault(error: Exception) -> tuple[str, list[str]]:
    """The message, and the pier's inputs that it starts by naming."""
    message = str(error).removesuffix(f" For example: {EXAMPLE}")  # which is a command line
    return message, [name for name in message.partition(":")[0].split(", ") if name in INPUTS]


@routes.post("/view/pier", include_in_schema=False)
def view_pier(pier: Pier) -> Response:
    """A half-typed pier is no failure of the page, so its message comes with status 200."""
    try:
        return JSONResponse(pier_view(pier))
    except InputError as error:
        message, inputs = _at_fault(error)
        return refusal(200, in_form_words(message), inputs=inputs)


@routes.post("/api/pier")
def assess_pier(pier: Pier) -> JSONResponse:
    """The figures of `scourcast predict --json`, their explanation, and the inputs beyond the data."""
    return JSONResponse(plain(pier_figures(pier)))


@routes.get("/api/template")
def download_template(
    units: System = "us", format: Literal["xlsx", "csv"] = "xlsx", survey: bool = False
) -> Response:
    """An inventory to fill in, or a survey workbook."""
    if survey and format == "csv":
        raise InputError("A survey has several sheets, so its format must be xlsx.")
    with tempfile.TemporaryDirectory(prefix="scourcast-") as folder:
        path = Path(folder, f"{'survey' if survey else 'inventory'}.{format}")
        if survey:
            write_sheets(survey_template(units), path)
        else:
            write_inventory(template(units), path)
        headers = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")


def _bad_input(_: Request, error: Exception) -> Response:
    message, inputs = _at_fault(error)
    return refusal(422, message, input=next(iter(inputs), None))


def _bad_request(_: Request, error: Any) -> Response:
    fault = error.errors()[0]
    name = next((part for part in fault["loc"][1:] if isinstance(part, str)), None)
    return refusal(422, f"{name or 'request'}: {fault_words(fault)}.", input=name)


def _http_error(_: Request, error: Any) -> Response:
    return refusal(error.status_code, error.detail)


def _busy(*_: Any) -> Response:
    return refusal(429, f"At most {MAX_WAITING} runs can wait their turn. Try again when one is done.")


def _disk_error(_: Request, error: Any) -> Response:
    return refusal(409, f"{error.filename or 'The disk'}: {error.strerror or error}.")


def create_app(folder: Path, shared: bool = False) -> FastAPI:
    """`folder` keeps the runs. If they are `shared`, any account on the computer can list them."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        with open_runs(folder.absolute()) as runs:
            yield {"runs": runs, "shared": shared}

    app = FastAPI(
        title="scourcast",
        openapi_url="/api/openapi.json",
        docs_url=None,  # these two pages load their scripts from a CDN
        redoc_url=None,
        # Else environment variables could have it export each request.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        lifespan=lifespan,
    )
    for router in (routes, run_api.routes, run_views.routes):
        app.include_router(router)
    app.middleware("http")(guard)
    app.add_exception_handler(InputError, _bad_input)
    app.add_exception_handler(RequestValidationError, _bad_request)
    app.add_exception_handler(HTTPException, _http_error)
    app.add_exception_handler(Busy, _busy)
    app.add_exception_handler(OSError, _disk_error)
    return app
