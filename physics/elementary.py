"""Logarithms, powers and angles in plain arithmetic, good to about 1e-14.

A call into the C library stops a loop from vectorising. These inline instead, so the compiler works on several
rows at once and shares a logarithm between formulas. Every row gets the same operations, wherever it stands.
"""

import math
from typing import Any

import numpy as np
from numba.core import cgutils, types

from .compiled import Signed, equation, intrinsic

_LN2 = math.log(2)
_RADIAN = math.pi / 180
_SMALLEST = float(np.finfo(np.float64).smallest_normal)
_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_ROUNDER = 1.5 * 2**52  # adding it leaves the nearest whole number in the low bits

# Taylor series, lowest power first.
_EXP = tuple(1 / math.factorial(n) for n in range(13))
_ATANH = tuple(1 / n for n in range(1, 19, 2))
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in range(10))
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in range(11))


@intrinsic
def polynomial(_: Any, x: Any, coefficients: Any) -> Any:
    """Horner's rule over a tuple of floats, lowest power first. For use inside equations."""

    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        *rest, total = cgutils.unpack_tuple(builder, values[1])
        double = total.type
        step = builder.module.declare_intrinsic(
            "llvm.fmuladd", [double], cgutils.ir.FunctionType(double, [double] * 3)
        )
        for coefficient in reversed(rest):
            total = builder.call(step, [total, values[0], coefficient])
        return total

    return types.float64(types.float64, coefficients), build


@intrinsic
def _recast(_: Any, x: Any) -> Any:
    """A float's bits as an integer, or the reverse."""
    other = types.int64 if x == types.float64 else types.float64
    return other(x), lambda context, builder, _, values: builder.bitcast(
        values[0], context.get_value_type(other)
    )


@equation
def exp(x: Signed) -> float:
    """e to the power x, as 2^n e^r with r within half of ln 2."""
    rounded = x * (1 / _LN2) + _ROUNDER
    scale = _recast((_recast(rounded) + 1023) << 52)
    value = polynomial(x - (rounded - _ROUNDER) * _LN2, _EXP) * scale
    value = 0.0 if x < -708.0 else value
    return math.inf if x > 709.0 else value


@equation
def log(x: float) -> float:
    """The natural logarithm, as n ln 2 + 2 atanh((m - 1)/(m + 1)) with x = 2^n m and m near 1."""
    bits = _recast(x)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = _recast(bits - (exponent << 52))
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    value = np.int32(exponent) * _LN2 + 2.0 * ratio * polynomial(ratio * ratio, _ATANH)
    value = value if x < math.inf else x
    value = -math.inf if x < _SMALLEST else value
    return math.nan if x < 0.0 else value


@equation
def power(base: float, exponent: Signed) -> float:
    """base^exponent, for an exponent other than 0."""
    return exp(exponent * log(base))


@equation
def tanh(x: Signed) -> float:
    return 1.0 - 2.0 / (exp(2.0 * x) + 1.0)


@equation
def sine(degrees: float) -> float:
    """For 0 to 90 degrees."""
    x = degrees * _RADIAN
    return x * polynomial(x * x, _SINE)


@equation
def cosine(degrees: float) -> float:
    """For 0 to 90 degrees."""
    x = degrees * _RADIAN
    return polynomial(x * x, _COSINE)
