"""Compilation with numba, cached on disk under a key that follows the sources."""

import hashlib
import inspect
import math
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_type_hints

import numpy as np
from numba import extending

from .compiler import dispatcher, link, once, row_loop

intrinsic: Callable[..., Any] = (
    extending.intrinsic
)  # numba's annotations count the typing context as an argument


class Domain(NamedTuple):
    """The values that an equation's argument can take. An argument with `names` is a position among them."""

    low: float = 0.0
    high: float = math.inf
    names: tuple[str, ...] = ()


# A plain `float` argument is zero or more.
Signed = Annotated[float, Domain(-math.inf)]
Positive = Annotated[float, Domain(math.ulp(0.0))]


@cache
def _digest(folder: Path) -> str:
    sources = sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")})
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:10]


def _add_digest(source: Callable[..., Any]) -> None:
    """Numba notices a change in the function's own file only. It names cache files after `__qualname__`, so a
    digest there also renews them when anything changes in the function's folder or in `physics`.
    """
    source.__qualname__ += "_" + _digest(Path(source.__code__.co_filename).parent)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit` that releases the GIL, divides as NumPy does, and is cached. The result is a plain function."""
    if function is None:
        return lambda function: kernel(function, **options)
    compiled = once(lambda: dispatcher(function, **options))

    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return compiled()(*args, **kwargs)

    _add_digest(function)
    link(call, function, **options)
    return call


def _numbers(name: str, value: Any, domain: Domain) -> np.ndarray:
    """An argument as floats, with NaN for what is masked."""
    values = np.asarray(value)
    if domain.names and values.dtype.kind in "OU":
        codes = np.select([values == word for word in domain.names], range(len(domain.names)), np.nan)
        if (unknown := np.isnan(codes) & (values == values)).any():
            raise ValueError(f"{name} is one of {', '.join(domain.names)}; not {str(values[unknown][0])!r}")
        return codes
    values = values.astype(np.float64, copy=False)
    return np.where(value.mask, np.nan, values) if isinstance(value, np.ma.MaskedArray) else values


def equation(formula: Callable[..., Any]) -> Callable[..., Any]:
    """Make a scalar formula into a function of scalars or broadcast arrays, which a kernel can also call.

    From Python, an argument that is NaN or outside its annotated `Domain` gives NaN. Inside a kernel the formula
    is inlined bare, so that loops vectorise, and the caller answers for its arguments. Nothing compiles until used.
    """
    signature = inspect.signature(formula)

    @once
    def prepared() -> tuple[Any, list[Domain]]:
        hints = get_type_hints(formula, include_extras=True)
        domains = [getattr(hints[name], "__metadata__", [Domain()])[0] for name in signature.parameters]
        return row_loop(formula, part), domains

    @wraps(formula)
    def function(*args: Any, **kwargs: Any) -> Any:
        loop, domains = prepared()
        given = signature.bind(*args, **kwargs).arguments
        values = [
            _numbers(name, given.get(name, parameter.default), domain)
            for (name, parameter), domain in zip(signature.parameters.items(), domains, strict=True)
        ]
        shape = np.broadcast(*values).shape
        out = np.empty(shape)
        loop([out, *(_column(value, shape) for value in values)])
        for value, (low, high, _) in zip(values, domains, strict=True):
            if not (low <= float(value) <= high if value.ndim == 0 else _within(value, low, high)):
                np.copyto(out, np.nan, where=~((value >= low) & (value <= high)))
        return out if shape else float(out)

    _add_digest(formula)
    part = link(function, formula, floats=True, forceinline=True)
    return function


def _within(values: np.ndarray, low: float, high: float) -> bool:
    return values.min(initial=high) >= low and (high == math.inf or values.max(initial=low) <= high)


def _column(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """An argument with a value for every row, side by side in memory."""
    ready = values.shape == shape and values.flags.c_contiguous and values.flags.aligned
    return values if ready else np.full(shape, values)
