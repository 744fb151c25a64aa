"""Runs as they are kept on disk, each in a folder of its own: run.json, inputs/ and results/."""

import json
import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO, Literal, NamedTuple

from pydantic import AwareDatetime, BaseModel, Field

from ...sites.errors import InputError

FORMAT_VERSION = 1
RECORD = "run.json"
_ID = re.compile(r"[0-9a-f]{32}")
_DEVICE = re.compile(r"(?i)(?=(con|prn|aux|nul|com\d|lpt\d)\b)")  # Windows keeps these names for itself


class Incoming(NamedTuple):
    name: str  # the user's, which is only ever shown
    content: BinaryIO | Path
    role: str = ""


class Input(BaseModel):
    name: str
    role: str  # a key of roles.ROLES, or "" until the user says
    stored: str = Field(pattern=r"^\d+/[^/\\.][^/\\]*$")  # under inputs/


class Run(BaseModel):
    """All but `folder` is in run.json."""

    folder: Path = Field(exclude=True)
    format_version: int = FORMAT_VERSION
    scourcast_version: str = ""
    created: AwareDatetime
    inputs: list[Input] = []
    options: dict[str, str] = {}  # as typed
    columns: dict[str, str] = {}  # a header, and what the user matched it to
    state: Literal["waiting", "reading", "assessing", "writing", "done", "failed"] = "waiting"
    notes: list[str] = []
    error: str = ""
    headline: str = ""
    files: list[str] = []  # under results/
    summary: dict[str, Any] = {}
    rejected: list[dict[str, Any]] = []

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def ended(self) -> bool:
        return self.state in ("done", "failed")

    @property
    def output(self) -> Path:
        return self.folder / "results"

    def path(self, file: Input) -> Path:
        return self.folder / "inputs" / file.stored

    def having(self, *roles: str) -> list[Input]:
        return [file for file in self.inputs if file.role in roles]

    def worded(self, message: object) -> str:
        """A message that names the user's files, not our copies."""
        text = str(message)
        for file in self.inputs:
            text = text.replace(str(self.path(file)), file.name)
        return text.replace(str(self.output), "the results")

    def save(self) -> None:
        draft = self.folder / f"{RECORD}.new"
        draft.write_text(json.dumps(self.model_dump(mode="json"), indent=1), encoding="utf-8")
        draft.replace(self.folder / RECORD)


def shown_name(name: str | None) -> str:
    return PureWindowsPath(name or "").name[-200:] or "upload"


def safe_name(name: str) -> str:
    """Near enough to the user's name for a report to quote, and a plain file's name on every system."""
    return _DEVICE.sub("_", re.sub(r"[^\w .()+,&-]", "_", name)[-60:].strip(" ."), count=1) or "upload"


def make_private(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Runs cannot be kept in {folder}: {error.strerror}. Choose another folder with --runs."
        ) from error


def new_run(home: Path) -> Run:
    folder = home / secrets.token_hex(16)
    return Run(folder=folder, scourcast_version=version("scourcast"), created=datetime.now(UTC))


def store_inputs(run: Run, files: Sequence[Incoming]) -> None:
    make_private(run.folder.parent)
    run.folder.mkdir(mode=0o700)
    for number, (name, content, role) in enumerate(files):
        run.inputs.append(Input(name=name, role=role, stored=f"{number}/{safe_name(name)}"))
        path = run.path(run.inputs[-1])
        path.parent.mkdir(parents=True)
        if isinstance(content, Path):
            shutil.copyfile(content, path)
            continue
        content.seek(0)
        with path.open("wb") as copy:
            shutil.copyfileobj(content, copy)


def load_run(home: Path, run_id: str) -> Run | None:
    """A run that cannot be opened comes back as failed, so that it is listed and can be deleted."""
    folder = home / run_id
    if not _ID.fullmatch(run_id) or not folder.is_dir():
        return None
    try:
        record = json.loads((folder / RECORD).read_text(encoding="utf-8"))
        if record["format_version"] <= FORMAT_VERSION:
            run = Run(**record, folder=folder)
            if not run.ended:
                run.state, run.error = (
                    "failed",
                    "scourcast stopped before this run had ended. Assess it again.",
                )
            return run
        error = f"This run has format version {record['format_version']}, from a later scourcast. Upgrade to open it."
    except (OSError, ValueError, TypeError, KeyError):
        error = f"This run's {RECORD} is missing or damaged. What is left of it is in {folder}."
    return Run(
        folder=folder,
        created=datetime.fromtimestamp(folder.stat().st_mtime, UTC),
        state="failed",
        error=error,
    )


def stored_ids(home: Path) -> Iterator[str]:
    return (path.name for path in home.glob("*") if _ID.fullmatch(path.name))
