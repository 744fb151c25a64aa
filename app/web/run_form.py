"""What the inventory page sends: new files, and changes to the run that it shows. Each sending is a new run."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from pydantic import BaseModel

from ...sites.errors import InputError
from ...sites.rivers.ras_project import kind_of
from .options import RIVER_OPTIONS
from .roles import recognise, slot
from .runs import MAX_WAITING, Busy, Runs
from .store import Incoming, Run, safe_name

LEAVE_OUT = "none"
MAX_FILES = 200


class Changes(BaseModel, extra="forbid"):
    base: str = ""  # the run whose files and matched columns are kept
    options: dict[str, str] = {}
    roles: dict[int, str] = {}  # by the file's place in that run
    columns: dict[str, str] = {}  # "" undoes a match


def _with_project_zipped(uploads: Sequence[tuple[str, BinaryIO]]) -> Sequence[tuple[str, BinaryIO]]:
    """A HEC-RAS project's text files are one model, so they become one zip."""
    parts = [upload for upload in uploads if kind_of(Path(upload[0]))]
    if len(parts) < 2:
        return uploads
    project = io.BytesIO()
    with zipfile.ZipFile(project, "w") as archive:
        for name, content in parts:
            archive.writestr(name, content.read())
    project.seek(0)
    return [
        (f"{Path(parts[0][0]).stem}.zip", project),
        *(upload for upload in uploads if upload not in parts),
    ]


def _options_for(piers: Sequence[Incoming], base: Run | None, typed: dict[str, str]) -> dict[str, str]:
    """One site's foundation depth must not pass to the next site unasked: it could clear it."""
    earlier = [file.name for file in base.having("river")] if base else []
    if not base or not earlier or earlier == [file.name for file in piers]:
        return typed
    return typed | {name: "" for name in RIVER_OPTIONS if typed.get(name) == base.options.get(name)}


def _recognised(name: str, content: BinaryIO) -> Incoming:
    with tempfile.TemporaryDirectory(prefix="scourcast-") as folder:
        path = Path(folder, safe_name(name))
        with path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        return Incoming(name, content, recognise(path))


def _kept(base: Run, changes: Changes) -> tuple[list[Incoming], list[Incoming]]:
    """The earlier files that keep their roles, and those that the user has given new ones."""
    same: list[Incoming] = []
    changed: list[Incoming] = []
    for at, file in enumerate(base.inputs):
        if (role := changes.roles.get(at, file.role)) == LEAVE_OUT:
            continue
        if not base.path(file).is_file():
            raise InputError(f"The copy of {file.name} is gone. Leave it out, and add it again.")
        (same if role == file.role else changed).append(Incoming(file.name, base.path(file), role))
    return same, changed


def start_runs(runs: Runs, uploads: Sequence[tuple[str, BinaryIO]], changes: Changes) -> list[Run]:
    """A new file takes the place of an earlier one with its name or its job. Each new inventory gets a run."""
    base = runs.find(changes.base)
    if changes.base and not base:
        raise InputError("The run on this page has been deleted, and its files with it. Choose New run.")
    same, new = _kept(base, changes) if base else ([], [])
    dropped = [_recognised(*upload) for upload in _with_project_zipped(uploads)]
    names = {file.name for file in dropped}
    earlier = {file.name: file.role for file in [*same, *new]}
    new = [file for file in new if file.name not in names]
    new += [file._replace(role=file.role or earlier.get(file.name, "")) for file in dropped]
    unknown = [file for file in new if not file.role]
    if len(unknown) == 1 and all(slot(file.role) != "piers" for file in [*same, *new]):
        new = [file._replace(role=file.role or "inventory") for file in new]  # so its headers can be matched
    replaced = {slot(file.role) for file in new} - {""}
    # Earlier readings stay, whatever their name: they may show that a bridge has passed its trigger.
    same = [file for file in same if file.role == "readings" or file.name not in names]
    files = [file for file in same if slot(file.role) not in replaced] + new
    if not 0 < len(files) <= MAX_FILES:
        raise InputError(f"A run takes at most {MAX_FILES} files." if files else "Choose a file first.")

    piers = [[file] for file in files if slot(file.role) == "piers"] or [[]]
    others = [file for file in files if slot(file.role) != "piers"]
    columns = (base.columns if base else {}) | changes.columns
    matched = {header: ours for header, ours in columns.items() if ours}
    with runs.lock:
        if len(runs.active) + len(piers) > MAX_WAITING:
            raise Busy
        started = [
            runs.start(first + others, _options_for(first, base, changes.options), matched) for first in piers
        ]
        # A failed run has no results. It goes once it is tried again, but not when another inventory follows it.
        tried_again = earlier and (not uploads or earlier.keys() <= {file.name for file in files})
        if base and base.state == "failed" and tried_again:
            runs.delete(base)
    return started
