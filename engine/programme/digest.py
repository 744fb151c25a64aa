"""A screening's lists and figures, for the terminal, the JSON, the workbook and the report."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from ...sites.nbi.codes import OBSERVED
from ..assumptions import Assumptions, load_assumptions
from .outcome import Screening
from .plan import ACTIONS, MONITORING, WORKS

# Most urgent first.
CLASSES = (
    "scour critical",
    "unknown foundation",
    "not evaluated",
    "looks critical",
    "stable",
    "failed or closed",
)


def classes(screening: Screening) -> pd.Series:
    """Each bridge's place among CLASSES."""
    bridges = screening.bridges
    cases = [
        screening.out_of_service,
        bridges["scour_critical"],
        bridges["scour_code"] == "U",
        bridges["critical_chance"].notna(),
        bridges["looks_critical"],
    ]
    return pd.Series(pd.Categorical.from_codes(np.select(cases, [5, 0, 1, 2, 3], 4), CLASSES), bridges.index)


def open_bridges(screening: Screening) -> pd.DataFrame:
    return screening.bridges[~screening.out_of_service]


def closed_bridges(screening: Screening) -> pd.DataFrame:
    """The rows of closed.csv: bridges that have failed or are closed, whose future is not a matter of scour alone."""
    closed = screening.bridges[screening.out_of_service]
    failed = closed["scour_code"] == "0"
    why = np.select(
        [failed & closed["closed"], failed], ["failed", "failed, but not recorded as closed"], "closed"
    )
    names = ["rank", "state", "structure_number", "carries", "crosses", "owner", "scour_code", "traffic"]
    return closed[[*names, "rebuild_cost", "latitude", "longitude"]].assign(why=why)


def _by_value(screening: Screening, bridges: pd.DataFrame) -> pd.DataFrame:
    studies = screening.offered[~screening.offered["action"].isin(WORKS)].set_index("bridge")
    listed = bridges.assign(risk_examined=studies["value"].reindex(bridges.index).round(2))
    return listed.sort_values("risk_examined", ascending=False, kind="stable")


def to_evaluate(screening: Screening) -> pd.DataFrame:
    """The open bridges with no evaluation, by their chance times what would be at stake."""
    return _by_value(
        screening, screening.bridges[screening.bridges["critical_chance"].notna() & ~screening.out_of_service]
    )


def to_re_evaluate(screening: Screening) -> pd.DataFrame:
    return _by_value(
        screening, screening.bridges[screening.bridges["looks_critical"] & ~screening.out_of_service]
    )


def _stand_ins(bridges: pd.DataFrame, top: int) -> dict[str, Any]:
    """How far the head of the open bridges' ranking rests on figures that the file did not give."""
    leading = bridges.head(top)
    would_lead = bridges["rank_without_stand_ins"].nsmallest(top).index
    loss = leading["expected_annual_loss"]
    named = leading["assumed"][leading["assumed_share"] > 0].astype("str").str.split("; ").explode()
    named = named[~named.isin(["scour_vulnerability", "road_class"])]
    return {
        "top": len(leading),
        "placed_by_them": int((~leading.index.isin(would_lead)).sum()),
        "share_of_loss": round(float((loss * leading["assumed_share"]).sum() / (loss.sum() or 1)), 3),
        "commonest": named.mode().iloc[0] if len(named) else None,
    }


def _price_year(assumptions: Assumptions) -> int | None:
    """None if prices were changed and their year was not."""
    given, default = assumptions["hyrisk"], load_assumptions()["hyrisk"]
    changed = any(given[name] != default[name] for name in default if "cost" in name)
    return None if changed and given["price_year"] == default["price_year"] else int(given["price_year"])


def _plan(screening: Screening, plan: pd.DataFrame, bridges: pd.DataFrame) -> dict[str, Any]:
    by_action = plan.groupby("action")["cost"].agg(bridges="size", cost="sum")
    offered = screening.offered
    left = bridges[bridges["scour_critical"] & bridges["funded"].isna()]
    watching = offered[(offered["action"] == MONITORING) & offered["bridge"].isin(left.index)]
    return {
        "budget": screening.budget,
        "cost": int(plan["cost"].sum()),
        "actions": len(plan),
        "bridges": plan.index.nunique(),
        "by_action": {name: by_action.loc[name].to_dict() for name in ACTIONS if name in by_action.index},
        "risk_removed": round(float(plan["risk_removed"].sum()), 2),
        "critical_left": len(left),
        "observed_scour_left": int(left["scour_code"].isin(OBSERVED).sum()),
        "cost_to_monitor_those_left": int(watching["cost"].sum()),
        "cost_on_stand_ins": int(plan["cost"][plan["needs_stand_in"]].sum()),
    }


def summary(screening: Screening, top: int) -> dict[str, Any]:
    """`classes`, and all after it, leave failed and closed bridges out of the other counts."""
    bridges = open_bridges(screening)
    return {
        **screening.counts,
        "expected_annual_loss": round(float(screening.bridges["expected_annual_loss"].sum()), 2),
        "classes": classes(screening).value_counts(sort=False).to_dict(),
        "open_annual_loss": round(float(bridges["expected_annual_loss"].sum()), 2),
        "unevaluated": int(bridges["critical_chance"].notna().sum()),
        "expected_critical": round(float(bridges["critical_chance"].sum()), 1),
        "open_failing": int((bridges["scour_code"] == "1").sum()),
        "failed_not_closed": int(
            ((screening.bridges["scour_code"] == "0") & ~screening.bridges["closed"]).sum()
        ),
        "critical_chance": asdict(screening.score),
        "stand_ins": _stand_ins(bridges, top),
        "price_year": _price_year(screening.assumptions),
        "cost_of_every_action": int(screening.offered["cost"].sum()),
        "plan": None if screening.plan is None else _plan(screening, screening.plan, bridges),
    }
