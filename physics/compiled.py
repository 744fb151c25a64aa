"""Compilation with numba, cached on disk under a key that follows the sources."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba


@cache
def _digest(folder: Path) -> str:
    sources = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:10]


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit` that releases the GIL, divides as NumPy does, and is cached.

    Numba notices a change in the function's own file only. It names cache files after `__qualname__`, so a
    digest there also renews them when anything changes in the function's folder or in `physics`.
    """
    if function is None:
        return lambda function: kernel(function, **options)
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename).parent)
    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # neither the install folder nor the user's cache folder is writable
        return numba.njit(function, **options)
