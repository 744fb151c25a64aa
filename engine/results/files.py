"""Writing outputs so that they appear whole or not at all, and destroy nothing of the user's."""

import filecmp
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from ...sites.errors import InputError
from ...sites.notes import note

Inputs = Iterable[Path | str | None]
LISTING_VERSION = 2  # version 1 was the mapping of files alone


class _Run(NamedTuple):
    """What the last run of one kind left in a folder."""

    files: dict[str, list[int]]
    example: bool = False

    def left(self, path: Path) -> bool:
        return self.files.get(path.name) == _stamp(path)


def _stamp(path: Path) -> list[int]:
    status = path.lstat()
    return [status.st_size, status.st_mtime_ns]


def _refuse_inputs(targets: Iterable[Path], inputs: Inputs) -> None:
    sources = [Path(source).resolve() for source in inputs if source is not None]
    for target in targets:
        if any(source.is_relative_to(target.resolve()) for source in sources):
            raise InputError(f"The output would replace the input {target}. Choose another place with -o.")


def _backup_name(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.bak{number or ''}") for number in count())
    return next(name for name in names if not name.exists())


def _warn_kept(path: Path, backup: Path) -> None:
    note(f"{path} was in the way and is kept as {backup.name}.")


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A hidden folder on the same disk as `folder`, so that a rename finishes the job."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    # Not mkdtemp: on Windows, files made there keep its owner-only permissions when they are moved out.
    scratch = folder / f".scourcast-writing-{uuid4().hex[:12]}"
    try:
        scratch.mkdir(parents=True)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another place with -o."
        ) from error
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        for path in made:
            if not any(path.iterdir()):
                path.rmdir()


def _rename_all(moves: list[tuple[Path, Path]]) -> None:
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                target.rename(source)
        raise


def _listing(folder: Path, kind: str) -> Path:
    return folder / f".scourcast-{kind}.json"


def _last_run(listing: Path) -> _Run:
    try:
        stored = dict(json.loads(listing.read_text(encoding="utf-8")))
        return (
            _Run(dict(stored["files"]), stored["example"])
            if stored.get("version") == LISTING_VERSION
            else _Run(stored)
        )
    except (OSError, ValueError, TypeError, KeyError):
        return _Run({})


def _held_by_others(folder: Path, kind: str) -> set[str]:
    """The names in `folder`, in lower case, that belong to another kind of run."""
    ours = _last_run(_listing(folder, kind))
    others = (path for path in folder.glob(_listing(folder, "*").name) if path != _listing(folder, kind))
    paths = (folder / name for listing in others for name in _last_run(listing).files)
    return {path.name.casefold() for path in paths if path.exists() and not ours.left(path)}


def placed_name(folder: Path | str, kind: str, name: str) -> str:
    """The name that a run's file has in `folder`: `screen-bridges.csv` if `assess` wrote `bridges.csv` there."""
    return f"{kind}-{name}" if name.casefold() in _held_by_others(Path(folder), kind) else name


def example_folder(folder: Path | str, kind: str) -> Path:
    """Where a bundled example may be written: `folder`, unless it holds a run of the user's own."""
    asked = folder = Path(folder)
    while not (run := _last_run(_listing(folder, kind))).example and any(
        (folder / name).exists() for name in run.files
    ):
        folder = folder / "example"
    if folder != asked:
        note(f"{asked} holds your own results, so the example's are in {folder}.")
    return folder


@contextmanager
def output_folder(
    folder: Path | str, kind: str, inputs: Inputs = (), *, update: bool = False, example: bool = False
) -> Iterator[Path]:
    """Yield an empty folder to write in. On success its contents replace the last `kind` of run in `folder`.

    A hidden list of what each run wrote tells its files from the user's: a file in the way that the last run
    did not leave exactly so is kept as `.bak`. Another kind's files stay: see `placed_name`. With `update`,
    the last run's other files stay too. `example` marks a run that `example_folder` lets the next one replace.
    """
    folder = Path(folder)
    with _scratch(folder) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        old.mkdir()
        yield new
        listing = _listing(folder, kind)
        earlier = _last_run(listing)
        names = {path: placed_name(folder, kind, path.name) for path in new.iterdir()}
        written = {name: _stamp(path) for path, name in names.items()}
        # On macOS and Windows, the user's Piers.csv is the same file as our piers.csv.
        outdated = {name.casefold() for name in (written if update else written | earlier.files)}
        outdated -= _held_by_others(folder, kind)
        leaving = [path for path in folder.iterdir() if path.name.casefold() in outdated]
        _refuse_inputs(leaving, inputs)
        kept = {path: _backup_name(path) for path in leaving if not earlier.left(path)}
        run = _Run(earlier.files | written if update else written, example)
        (new / listing.name).write_text(json.dumps({"version": LISTING_VERSION, **run._asdict()}), "utf-8")
        leaving += [listing] if listing.exists() else []
        _rename_all(
            [(path, kept.get(path, old / path.name)) for path in leaving]
            + [(path, folder / names.get(path, path.name)) for path in new.iterdir()]
        )
    for path, backup in kept.items():
        _warn_kept(path, backup)
    for path, name in names.items():
        if name != path.name:
            note(f"{folder / path.name} is another command's, so this run's is {name}.")


@contextmanager
def output_file(path: Path | str, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` on success. A different file there is kept as `.bak`."""
    path = Path(path)
    _refuse_inputs([path], inputs)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name.")
    with _scratch(path.parent) as scratch:
        new = scratch / path.name
        yield new
        if path.exists() and not filecmp.cmp(path, new, shallow=False):
            _warn_kept(path, Path(shutil.copy2(path, _backup_name(path))))
        new.replace(path)
