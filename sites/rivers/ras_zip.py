"""A zipped HEC-RAS project: unpack only the files of one plan."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from ..errors import InputError
from ..reading.limits import MB
from .ras_project import current_plan, is_project, kind_of

LARGEST_PROJECT = 1024 * MB  # unpacked, counting only the files that are read
_TEXT = re.compile(r".+\.(prj|[pgf]\d\d)", re.IGNORECASE)
_OUTPUT = re.compile(r".+\.p\d\d\.hdf", re.IGNORECASE)


def _path(member: zipfile.ZipInfo) -> PurePosixPath:
    return PurePosixPath(member.filename.replace("\\", "/"))


def _members(archive: zipfile.ZipFile, pattern: re.Pattern[str]) -> list[zipfile.ZipInfo]:
    """Those that match, less the hidden copies that macOS adds."""
    return [
        each for each in archive.infolist() if pattern.fullmatch(name := _path(each).name) and name[0] != "."
    ]


def holds_project(path: Path) -> bool:
    """Whether a file is a zip with a HEC-RAS plan, geometry or output in it."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = _members(archive, _TEXT) + _members(archive, _OUTPUT)
    except (OSError, zipfile.BadZipFile):
        return False
    return any(_path(each).suffix.lower() != ".prj" for each in members)


def _unpack(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], root: Path) -> list[Path]:
    """Each of the zip's folders becomes a numbered one, so that no name in it can lead elsewhere."""
    if sum(each.file_size for each in members) > LARGEST_PROJECT:
        raise InputError(f"its model is larger than the limit of {LARGEST_PROJECT // MB:,} MB unpacked.")
    folders, files = dict[PurePosixPath, int](), []
    for member in members:
        folder = root / str(folders.setdefault(_path(member).parent, len(folders)))
        folder.mkdir(exist_ok=True)
        files.append(folder / _path(member).name.replace(":", "_"))
        with archive.open(member) as packed, files[-1].open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)
    return files


def _choose(archive: zipfile.ZipFile, root: Path, wanted: str | None) -> Path:
    """The plan that is named, or the project's current one, or the only one; else the only output or geometry."""
    outputs = _members(archive, _OUTPUT)
    files = _unpack(archive, _members(archive, _TEXT), root)
    plans, drawings = ([file for file in files if kind_of(file) == kind] for kind in "pg")
    projects = [file for file in files if kind_of(file) == "prj" and is_project(file)]
    found: list[Path | zipfile.ZipInfo] = [*(plans or outputs or drawings)]
    names: dict[Path | zipfile.ZipInfo, str] = {file: file.name for file in (*plans, *drawings)}
    names |= {output: _path(output).name for output in outputs}
    if wanted:
        found = [
            each
            for each, name in names.items()
            if f".{name.casefold()}".endswith(f".{wanted.casefold().lstrip('.')}")
        ]
    elif len(plans) > 1 and len(projects) == 1:
        return current_plan(projects[0])
    if len(found) != 1:
        choice = f"Choose one of {', '.join(list(names.values())[:20])} with --plan." if names else ""
        held = "several plans" if found else "no plan of that name" if wanted else "no HEC-RAS plan"
        raise InputError(f"it holds {held}. {choice}".strip())
    return found[0] if isinstance(found[0], Path) else _unpack(archive, [found[0]], root)[0]


@contextmanager
def unzipped(path: Path, plan: str | None) -> Iterator[Path]:
    """Yield the plan, among its own files in a temporary folder. Messages name the zip in that folder's place."""
    with TemporaryDirectory() as root:
        try:
            try:
                with zipfile.ZipFile(path) as archive:
                    chosen = _choose(archive, Path(root), plan)
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise InputError(
                    "it is damaged, or locked with a password. Zip the project again."
                ) from error
            yield chosen
        except InputError as error:
            raise type(error)(
                f"{path}: " + re.sub(re.escape(root) + r"[\\/]\d+[\\/]", "", str(error))
            ) from None
