"""The one summary of a run, for the terminal, the JSON, the web app and the report."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.bridge_columns import ABUTMENT, KINDS
from ...sites.grouping import group_min, pier_bridges
from ..assumptions import load_assumptions
from ..decisions.decide import NOT_ASSESSED, ONE_ASSESSED
from ..decisions.measures import INVESTIGATIONS, MEASURES
from ..decisions.plan import plan_table, risk_statement
from ..decisions.status import CRITICAL, STATUSES, urgency
from ..decisions.triggers import ALREADY_REACHED
from .digest import labels, positions, shown
from .ranking import leading_piers, pier_columns, rejected_table

_PIERS_SHOWN, _ACTIONS_SHOWN, _FAULTS_SHOWN = 15, 10, 3

Rows = list[dict[Any, Any]]


@dataclass(frozen=True)
class PlanSummary:
    budget: float
    cost: float
    investigation_cost: float
    risk_removed: float
    benefit: float | None  # over the horizon, at today's value; version-1 results have none
    horizon: float | None
    risk: str  # what the figures of risk are
    actions: int
    critical_piers_unfunded: int
    illustrative: bool  # the costs are still the defaults
    by_measure: dict[Any, Any]  # how many foundations get it, and their cost
    leading_actions: Rows


@dataclass(frozen=True)
class Summary:
    """As in the dataset, `piers` in a name stands for every foundation. Lengths are in the inventory's units."""

    source: str
    method: str
    confidence: float
    decided: bool  # there were foundations, or other inputs to decide from
    records: int
    piers: int
    abutments: int
    bridges: int
    statuses: dict[str, int]
    bridge_statuses: dict[str, int]
    bridges_without_abutments: int
    bridges_unassessed: int  # they have no usable row
    foundations: int  # whose depth is known
    missing: dict[str, int]
    assumed: dict[str, int]
    ignored_columns: list[str]
    disagreements: int
    already_reached: int
    treatable: int
    placed: int
    piers_outside_domain: int
    piers_not_stressed: int
    piers_measured_above_bound: int
    piers_with_estimated_flow: int
    deepest: dict[str, float]
    expected_annual_loss: float | None
    piers_without_loss: int
    flow_factor: float
    flow_year: int | None
    rejected_rows: int  # with a fault of any kind
    rows_left_out: int
    first_rejected: Rows
    leading_piers: Rows  # of piers.csv
    plan: PlanSummary | None


def _count(flags: Any) -> int:
    return int(np.count_nonzero(flags))


def _flag_counts(results: xr.Dataset, name: str) -> dict[str, int]:
    if name not in results:
        return {}
    counts = zip(labels(results, str(results[name].dims[1])), results[name].values.sum(axis=0), strict=True)
    return {flag: int(number) for flag, number in counts if number}


def _by_status(*statuses: Any) -> dict[str, int]:
    counts = np.bincount(urgency(np.concatenate(statuses)), minlength=len(STATUSES))
    return dict(zip(STATUSES, counts.tolist(), strict=True))


def _plan(results: xr.Dataset) -> PlanSummary:
    plan = plan_table(results)
    treated = results["plan_pier"].values[plan["measure"].isin(MEASURES)]
    totals = (
        plan.groupby("measure")["cost"].agg(piers="size", cost="sum").sort_values("cost", ascending=False)
    )
    stated, defaults = json.loads(results.attrs["assumptions"])["measures"], load_assumptions()["measures"]
    return PlanSummary(
        budget=float(results.attrs["budget"]),
        cost=plan["cost"].sum(),
        investigation_cost=plan["cost"][plan["measure"].isin(INVESTIGATIONS)].sum(),
        risk_removed=plan["risk_removed"].sum(),
        benefit=plan["benefit"].sum() if "benefit" in plan else None,
        horizon=results.attrs.get("horizon"),
        risk=risk_statement(results),
        actions=len(plan),
        critical_piers_unfunded=len(
            np.setdiff1d(np.flatnonzero(results["status"].values == CRITICAL), treated)
        ),
        illustrative=all(prices == defaults.get(measure) for measure, prices in stated.items()),
        by_measure=totals.to_dict("index"),
        leading_actions=plan.head(_ACTIONS_SHOWN).to_dict("records"),
    )


def summarise(results: xr.Dataset) -> Summary:
    def values(name: str, otherwise: Any) -> np.ndarray:
        return results[name].values if name in results else np.full(results.sizes["pier"], otherwise)

    status, decided = results["status"].values, "margin" in results
    first = group_min(np.arange(len(status)), pier_bridges(results["bridge_id"].values))
    unassessed = results["unassessed_status"].values if "unassessed" in results.dims else status[:0]
    loss, rows = values("expected_annual_loss", np.nan), results["rejected_source_row"].values
    abutment = results["kind"].values == KINDS[ABUTMENT]
    leading = leading_piers(results, _PIERS_SHOWN)
    return Summary(
        source=results.attrs["source"],
        method=results.attrs["method"],
        confidence=float(results.attrs["confidence"]),
        decided=decided,
        records=results.sizes["record"],
        piers=len(status),
        abutments=_count(abutment),
        bridges=len(first) + len(unassessed),
        statuses=_by_status(status),
        bridge_statuses=_by_status(
            (results["bridge_status"].values if decided else status)[first], unassessed
        ),
        bridges_without_abutments=_count(
            pd.Index(values("abutments", NOT_ASSESSED)[first], object).isin([NOT_ASSESSED, ONE_ASSESSED])
        ),
        bridges_unassessed=len(unassessed),
        foundations=_count(np.isfinite(values("foundation_depth", np.nan))),
        missing=_flag_counts(results, "missing"),
        assumed=_flag_counts(results, "pier_assumed"),
        ignored_columns=json.loads(results.attrs["ignored_columns"]),
        disagreements=_count(values("disagreement", "") != ""),
        already_reached=_count(values("trigger_by", "") == ALREADY_REACHED),
        treatable=_count(pd.Index(values("measure", ""), object).isin(MEASURES)),
        placed=_count(np.isfinite(positions(results)[0])),
        piers_outside_domain=_count(~results["envelope_in_domain"].values),
        piers_not_stressed=_count(
            ~results["stressed"].values & ~(abutment & np.isnan(values("total_scour_hec18", np.nan)))
        ),
        piers_measured_above_bound=_count(values("measured_above_bound", False)),
        piers_with_estimated_flow=_count(values("flow_estimated", False)),
        deepest={
            name: np.fmax.reduce(shown(results, name))
            for name in ("envelope", "envelope_upper", "envelope_hec18")
        },
        expected_annual_loss=None if np.isnan(loss).all() else float(np.nansum(loss)),
        piers_without_loss=_count(np.isnan(loss)),
        flow_factor=float(results.attrs.get("flow_factor", 1)),
        flow_year=results.attrs.get("flow_year"),
        rejected_rows=len(np.unique(rows)),
        rows_left_out=len(np.unique(rows[results["rejected_left_out"].values == "row"])),
        first_rejected=rejected_table(results.isel(rejected=slice(_FAULTS_SHOWN))).to_dict("records"),
        leading_piers=pier_columns(results.isel(pier=leading), 1 + np.arange(len(leading))).to_dict(
            "records"
        ),
        plan=_plan(results) if "budget" in results.attrs else None,
    )
