"""Writing outputs so that they appear whole or not at all, and destroy nothing of the user's."""

import filecmp
import json
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ...sites.errors import InputError

Inputs = Iterable[Path | str | None]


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
    warnings.warn(f"{path} was in the way and is kept as {backup.name}.", stacklevel=2)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A hidden folder on the same disk as `folder`, so that a rename finishes the job."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".scourcast-writing-", dir=folder)
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}. Choose another place with -o."
        ) from error
    try:
        with scratch:
            yield Path(scratch.name)
    except BaseException:
        for path in made:
            if not any(path.iterdir()):
                path.rmdir()
        raise


def _rename_all(moves: list[tuple[Path, Path]]) -> None:
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                target.rename(source)
        raise


@contextmanager
def output_folder(
    folder: Path | str, kind: str, inputs: Inputs = (), *, update: bool = False
) -> Iterator[Path]:
    """Yield an empty folder to write in. On success its contents replace the last `kind` of run in `folder`.

    A hidden list of what each run wrote tells its files from the user's: a file in the way that the last run
    did not leave exactly so is kept as `.bak`. With `update`, the last run's other files stay.
    """
    folder = Path(folder)
    with _scratch(folder) as scratch:
        new, old = scratch / "new", scratch / "old"
        new.mkdir()
        old.mkdir()
        yield new
        listing = folder / f".scourcast-{kind}.json"
        try:
            earlier = dict(json.loads(listing.read_text(encoding="utf-8")))
        except (FileNotFoundError, ValueError, TypeError):
            earlier = {}
        written = {path.name: _stamp(path) for path in new.iterdir()}
        # On macOS and Windows, the user's Piers.csv is the same file as our piers.csv.
        outdated = {name.casefold() for name in (written if update else written | earlier)}
        leaving = [path for path in folder.iterdir() if path.name.casefold() in outdated]
        _refuse_inputs(leaving, inputs)
        kept = {path: _backup_name(path) for path in leaving if earlier.get(path.name) != _stamp(path)}
        (new / listing.name).write_text(
            json.dumps(earlier | written if update else written), encoding="utf-8"
        )
        leaving += [listing] if listing.exists() else []
        _rename_all(
            [(path, kept.get(path, old / path.name)) for path in leaving]
            + [(path, folder / path.name) for path in new.iterdir()]
        )
    for path, backup in kept.items():
        _warn_kept(path, backup)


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
