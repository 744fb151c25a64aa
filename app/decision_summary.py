"""What `scourcast assess` says about statuses, risk and the plan."""

from typing import Any

import numpy as np
import xarray as xr

from ..engine.decisions.bridges import ABUTMENTS
from ..engine.decisions.measures import INVESTIGATIONS
from ..engine.decisions.plan import plan_table, risk_statement
from ..engine.decisions.status import STATUSES, UNKNOWN_FOUNDATION, urgency
from ..engine.plots.wording import count
from ..engine.results.writing import BRIDGES, PIERS, PLAN
from .terminal import print_table, say

_ACTIONS_SHOWN = 10


def decision_figures(results: xr.Dataset) -> dict[str, Any]:
    if "margin" not in results:
        return {"statuses": dict.fromkeys(STATUSES, 0) | {UNKNOWN_FOUNDATION: results.sizes["pier"]}}
    counts = np.bincount(urgency(results["status"].values), minlength=len(STATUSES))
    figures: dict[str, Any] = {
        "statuses": dict(zip(STATUSES, counts, strict=True)),
        "missing": dict(zip(results["need"].values, results["missing"].values.sum(axis=0), strict=True)),
        "disagreements": np.count_nonzero(results["disagreement"].values),
    }
    if "expected_annual_loss" in results:
        loss = results["expected_annual_loss"].values
        figures["expected_annual_loss"] = None if np.isnan(loss).all() else np.nansum(loss)
        figures["piers_without_loss"] = np.isnan(loss).sum()
    if "budget" in results.attrs:
        plan = plan_table(results)
        figures["plan"] = {
            "budget": float(results.attrs["budget"]),
            "cost": plan["cost"].sum(),
            "investigation_cost": plan["cost"][plan["measure"].isin(INVESTIGATIONS)].sum(),
            "risk_removed": plan["risk_removed"].sum(),
            "risk": risk_statement(results),
            "actions": len(plan),
            "critical_piers_unfunded": counts[0]
            - ((plan["status"] == STATUSES[0]) & ~plan["measure"].isin(INVESTIGATIONS)).sum(),
            "leading_actions": plan.head(_ACTIONS_SHOWN).to_dict("records"),
        }
    return figures


def _print_plan(plan: dict[str, Any]) -> None:
    say(
        f"\nThe plan spends ${plan['cost']:,.0f} of ${plan['budget']:,.0f} on {count(plan['actions'], 'action')} "
        f"(${plan['investigation_cost']:,.0f} on investigations), and removes {plan['risk_removed']:,.0f} of risk."
    )
    if plan["actions"]:
        say()
        rows = [
            [
                row["bridge_id"],
                row["pier_id"] or f"row {row['governing_row']}",
                row["measure"],
                row["cost"],
                row["risk_removed"],
            ]
            for row in plan["leading_actions"]
        ]
        print_table(["bridge", "pier", "measure", "cost ($)", "risk removed"], rows, digits=0)
        more = plan["actions"] - len(rows)
        say(f"... and {more:,} more in {PLAN}\n" if more else "")
    if plan["critical_piers_unfunded"]:
        say(f"Left with no countermeasure: {count(plan['critical_piers_unfunded'], 'critical pier')}.")
    say(plan["risk"])
    say("The default costs are illustrative: see `scourcast assumptions`.")


def print_decisions(figures: dict[str, Any]) -> None:
    if "missing" not in figures:
        say(f"No foundation is known: add a foundation_depth column for margins. {ABUTMENTS}")
        return
    statuses = ", ".join(f"{piers:,} {status}" for status, piers in figures["statuses"].items() if piers)
    say(f"Piers: {statuses}. {ABUTMENTS}")
    if needs := [f"{need} ({piers:,})" for need, piers in figures["missing"].items() if piers]:
        say(f"Missing: {', '.join(needs)}.")
    if figures["disagreements"]:
        say(
            f"The bound, HEC-18 or the NBI disagree at {count(figures['disagreements'], 'pier')}: see {PIERS}."
        )
    if figures.get("expected_annual_loss") is not None:
        lacking = figures["piers_without_loss"]
        without = f", leaving out {count(lacking, 'pier')} with no figure" if lacking else ""
        loss = f"{'at least ' if lacking else ''}${figures['expected_annual_loss']:,.0f}"
        say(f"Expected annual loss: {loss}{without}. By bridge: {BRIDGES}.")
    if "plan" in figures:
        _print_plan(figures["plan"])
