"""Assessment: scores, envelopes, explanations and priorities."""

from importlib import import_module
from typing import Any

# Imported on first use: a command that needs one module should not wait for them all.
_HOMES = {
    "assess": "assessment",
    "bridge_table": "results.bridges",
    "compare": "results.changes",
    "forecast": "forecasting",
    "plan_table": "decisions.plan",
    "load_model": "models.pier",
    "open_results": "results.dataset",
    "pier_table": "results.ranking",
    "rejected_table": "results.ranking",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
