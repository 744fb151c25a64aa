"""Reading the TOML files that users write."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError
from .reading.encoding import text_encoding

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000


@contextmanager
def toml_file(path: Path | str) -> Iterator[dict[str, Any]]:
    """Yield the file's contents, less its format version. An `InputError` inside gains the file's name."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError("It is larger than the limit of 1 MB for a TOML file.")
        document = tomllib.loads(path.read_text(encoding=text_encoding(path)).removeprefix("\ufeff"))
        version = document.pop("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise InputError(f"It has format_version {version!r}, and this scourcast reads {FORMAT_VERSION}.")
        yield document
    except (InputError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error
