"""Compilation with numba, cached on disk under a key that follows the sources."""

import hashlib
import inspect
import logging
import math
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_type_hints

import numba
import numpy as np
from numba import extending
from numba.core import cgutils, event, types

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
def _say_compiling() -> None:
    logging.getLogger("scourcast").info(
        "Compiling for this computer. That takes some seconds, and is done only once."
    )


class _CompileNotice(event.Listener):
    def on_start(self, _: event.Event) -> None:
        _say_compiling()

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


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


@intrinsic
def _row(_: Any, columns: Any, index: Any) -> Any:
    """`tuple(column[index] for column in columns)`, which numba cannot compile as written."""
    row = types.UniTuple(types.float64, len(columns))

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        arrays = zip(columns, cgutils.unpack_tuple(builder, values[0]), strict=True)
        starts = [context.make_array(kind)(context, builder, array).data for kind, array in arrays]
        return context.make_tuple(builder, row, [builder.load(builder.gep(at, [values[1]])) for at in starts])

    return row(columns, index), build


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

    @cache
    def prepared() -> tuple[Any, list[Domain]]:
        def loop(columns: Any, out: Any) -> None:
            for i in range(len(out)):
                out[i] = function(*_row(columns, i))

        hints = get_type_hints(formula, include_extras=True)
        domains = [getattr(hints[name], "__metadata__", [Domain()])[0] for name in signature.parameters]
        source = Path(formula.__code__.co_filename)
        loop.__qualname__ = f"{source.stem}_{formula.__name__}_{_digest(source.parent)}"  # a cache file each
        return kernel(loop), domains

    @wraps(formula)
    def function(*args: Any, **kwargs: Any) -> Any:
        loop, domains = prepared()
        given = signature.bind(*args, **kwargs)
        given.apply_defaults()
        values = [
            _numbers(*item, domain) for item, domain in zip(given.arguments.items(), domains, strict=True)
        ]
        shape = np.broadcast(*values).shape
        columns = tuple(_column(value, shape) for value in values)
        out = np.empty(shape)
        loop(columns, out.reshape(-1))
        for value, (low, high, _) in zip(values, domains, strict=True):
            if not (low <= float(value) <= high if value.ndim == 0 else _within(value, low, high)):
                np.copyto(out, np.nan, where=~((value >= low) & (value <= high)))
        return out if shape else float(out)

    options: Any = {"forceinline": True, "error_model": "numpy"}
    extending.overload(function, jit_options=options, strict=False)(lambda *args, **kwargs: formula)
    return function


def _within(values: np.ndarray, low: float, high: float) -> bool:
    return values.min(initial=high) >= low and (high == math.inf or values.max(initial=low) <= high)


def _column(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Flat, contiguous and read-only whatever came in, so that one compiled loop serves every call."""
    column = (values if values.shape == shape else np.full(shape, values)).ravel()
    column.flags.writeable = False
    return column
