"""The ranges of a run's options."""

from ..sites.errors import UsageError

LARGEST_BUDGET = 1e13


def check_range(name: str, value: float | None, low: float, high: float, unit: str = "") -> None:
    if value is not None and not low <= value <= high:
        raise UsageError(f"The {name} must be from {low:,g} to {high:,.0f}{unit}.")


def check_budget(budget: float | None) -> None:
    check_range("budget", budget, 0, LARGEST_BUDGET, " dollars")
