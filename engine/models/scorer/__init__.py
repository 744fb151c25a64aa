"""Fitted regressors as plain arrays, scored by compiled kernels without scikit-learn or XGBoost."""

from .ensemble import Ensemble, from_arrays
from .extraction import compile_members
from .members import Polynomial, RadialBasis, Trees

__all__ = ["Ensemble", "Polynomial", "RadialBasis", "Trees", "compile_members", "from_arrays"]
