"""What each bridge needs next, and what a budget buys of it.

As in `assess`, works are chosen by the risk that they remove and investigations by the risk that they look into,
each by the same optimiser, with a share of the budget set aside for the investigations. Where serious
scour has been seen, a plan of action comes before either, however light the traffic.
"""

import numpy as np
import pandas as pd

from ...sites.nbi.codes import CULVERT, OBSERVED, SCOUR_CRITICAL
from ..assumptions import Assumptions
from ..decisions import knapsack

COUNTERMEASURE, MONITORING = WORKS = ("countermeasure", "plan of action and monitoring")
FOUNDATION_TEST, EVALUATION, RE_EVALUATION = ("foundation test and evaluation", "evaluation", "re-evaluation")
ACTIONS = (*WORKS, FOUNDATION_TEST, EVALUATION, RE_EVALUATION)
_SPAN = 20.0  # m: gives a number of spans where the file has only a length


def _foundations(bridges: pd.DataFrame) -> pd.Series:
    """Piers and abutments. A culvert has its two ends."""
    spans = bridges["spans"].fillna(np.ceil(bridges["deck_area"] / bridges["width"] / _SPAN))
    return (spans + 1).mask(bridges["structure_type"] == CULVERT, 2)


def suitable_actions(bridges: pd.DataFrame, assumptions: Assumptions) -> pd.DataFrame:
    """Each action that suits an open bridge: `bridge` (its label), `action`, `cost` and `value` a year."""
    own, measures, studies = (assumptions[name] for name in ("programme", "measures", "investigations"))
    code, loss, foundations = bridges["scour_code"], bridges["expected_annual_loss"], _foundations(bridges)
    critical, unevaluated = code.isin(SCOUR_CRITICAL), bridges["critical_chance"].notna()
    study, test = (
        studies[name]["cost_per_bridge"] + studies[name]["cost"] * foundations
        for name in ("hydraulic_study", "foundation_testing")
    )
    # What the loss would be if the bridge were found critical. A coded risk is never lowered.
    at_stake = np.maximum(bridges["critical_probability"] * bridges["failure_cost"], loss)
    examined = bridges["critical_chance"] * at_stake
    built = (
        own["countermeasure_cost"]
        + own["countermeasure_cost_per_m_of_foundation"] * foundations * bridges["width"]
    )
    watching = measures["long_term_monitoring"]
    offers = {
        COUNTERMEASURE: (critical | (code == "4"), built, loss * measures["riprap"]["effectiveness"]),
        MONITORING: (
            (critical | unevaluated) & ~bridges["has_plan_of_action"],
            own["plan_of_action_cost"] + watching["cost"],
            loss * watching["effectiveness"],
        ),
        FOUNDATION_TEST: (code == "U", study + test, examined),
        EVALUATION: (unevaluated & (code != "U"), study, examined),
        RE_EVALUATION: (
            bridges["looks_critical"],
            study,
            own["re_evaluation_share"] * bridges["likeness"] * at_stake,
        ),
    }
    rows = [
        pd.DataFrame({"action": action, "cost": cost, "value": value, "loss": loss})[
            suits & ~bridges["out_of_service"]
        ]
        for action, (suits, cost, value) in offers.items()
    ]
    table = pd.concat(rows).reset_index(names="bridge")
    seen = code.isin(OBSERVED).reindex(table["bridge"]).to_numpy()
    return table.assign(
        cost=np.ceil(table["cost"] / 100).astype("int64") * 100, urgent=seen & (table["action"] == MONITORING)
    )


def next_steps(offered: pd.DataFrame) -> pd.Series:
    """By bridge: an investigation if it needs one, else a countermeasure, else monitoring."""
    order = offered["action"].map(
        {action: at for at, action in enumerate((*ACTIONS[2:4], *WORKS, RE_EVALUATION))}
    )
    return offered.iloc[order.argsort(kind="stable")].drop_duplicates("bridge").set_index("bridge")["action"]


def _packages(works: pd.DataFrame) -> pd.DataFrame:
    """Each work alone, and both together: monitoring then removes its share of what the countermeasure leaves."""
    works = works.assign(first=works.index, second=-1)
    built, watched = (works[works["action"] == action].set_index("bridge") for action in WORKS)
    built, watched = built.align(watched, join="inner", axis=0)
    both = built.assign(
        cost=built["cost"] + watched["cost"],
        value=built["value"] + watched["value"] * (1 - built["value"] / built["loss"]).fillna(0),
        second=watched["first"],
    )
    return pd.concat([works, both.reset_index()], ignore_index=True)


def _best(packages: pd.DataFrame, budget: float) -> pd.DataFrame:
    return packages.iloc[knapsack.buy(*knapsack.as_arrays(packages), np.floor(budget))]


def buy(offered: pd.DataFrame, budget: float, assumptions: Assumptions) -> pd.DataFrame:
    """The rows of `offered` that the budget buys: the urgent, works, then investigations, each best value first."""
    urgent = offered[offered["urgent"]]
    urgent = _best(urgent, budget)
    budget -= urgent["cost"].sum()
    left = (1 - urgent["value"] / urgent["loss"]).set_axis(urgent["bridge"])
    offered = offered[~offered["urgent"]]
    offered = offered.assign(value=offered["value"] * offered["bridge"].map(left).fillna(1))
    is_work = offered["action"].isin(WORKS)
    packages, studies = _packages(offered[is_work]), offered[~is_work]
    set_aside = min(assumptions["plan"]["investigation_share"] * budget, studies["cost"].sum())
    bought = _best(packages, budget - set_aside)
    both = bought[bought["second"] >= 0]
    added = offered.loc[both["second"]]
    added["value"] = both["value"].to_numpy() - offered.loc[both["first"], "value"].to_numpy()
    works = pd.concat([offered.loc[bought["first"]], added])
    asked = _best(studies, budget - works["cost"].sum())
    return pd.concat(
        [rows.iloc[(-rows["value"] / rows["cost"]).argsort(kind="stable")] for rows in (urgent, works, asked)]
    )


def budget_curve(offered: pd.DataFrame) -> pd.DataFrame:
    """Risk removed against money spent on works."""
    return knapsack.value_curve(_packages(offered[offered["action"].isin(WORKS)]))


def plan_table(
    bridges: pd.DataFrame, offered: pd.DataFrame, budget: float, assumptions: Assumptions
) -> pd.DataFrame:
    """The rows of plan.csv, by their bridge's label. An action `needs_stand_in` if it would not be bought without."""
    bought = buy(offered, budget, assumptions)
    known = bridges["known_share"].reindex(offered["bridge"]).to_numpy()
    doubtful = known[bought.index] < 1
    if doubtful.any():
        bare = offered.assign(value=offered["value"] * known, loss=offered["loss"] * known)
        doubtful &= ~bought.index.isin(buy(bare, budget, assumptions).index)
    removed = bought["value"].where(bought["action"].isin(WORKS), 0.0)
    plan = bought.assign(
        risk_removed=removed.round(2),
        risk_examined=(bought["value"] - removed).round(2),
        payback_years=(bought["cost"] / removed.where(removed > 0)).round(1),
        needs_stand_in=doubtful,
    )
    names = ["state", "structure_number", "carries", "crosses"]
    facts = ["rank", "scour_code", "critical_chance", "assumed_share", "assumed"]
    plan = plan.drop(columns=["value", "loss", "urgent"]).set_index("bridge")
    return pd.concat([bridges.loc[plan.index, names], plan, bridges.loc[plan.index, facts]], axis=1)
