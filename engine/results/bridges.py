"""The table of bridges: each one's worst foundation, how much is known of it, and what to get next."""

import numpy as np
import pandas as pd
import xarray as xr

from ...sites.bridge_columns import ABUTMENT, KINDS
from ...sites.conditions import Texts
from ...sites.display import Display
from ...sites.grouping import Groups, group_argmax, group_max, group_min, pier_bridges
from ..decisions.decide import NOT_ASSESSED, ONE_ASSESSED
from ..decisions.risk import IN_DOLLARS
from ..decisions.status import CRITICAL, first_of, urgency
from ..decisions.triggers import NOT_REACHED
from .ranking import ranks, urgency_keys, urgency_order
from .unassessed import ALL_REJECTED

ABUTMENTS = "Abutments are not assessed."
_NOTES = {NOT_ASSESSED: ABUTMENTS, ONE_ASSESSED: "Only one abutment is assessed."}

Columns = dict[str, tuple[np.ndarray, str | None]]


def _evidence(results: xr.Dataset, bridge: Groups) -> Texts:
    """The best that is known of each bridge."""
    none = np.zeros(len(bridge), bool)
    estimated = results["flow_estimated"].values if "flow_estimated" in results else none
    measured = results["deepest_measured"].values >= 0 if "deepest_measured" in results else none
    studied = group_max(~estimated & results["stressed"].values, bridge)
    return first_of({"soundings": studied & group_max(measured, bridge), "hydraulics": studied}, "plans")


def _next_input(results: xr.Dataset, bridge: Groups, unseen: np.ndarray) -> Texts:
    """The first thing that any of a bridge's foundations lacks."""
    missing, needs = results["missing"].values, results["need"].values
    first = group_min(np.where(missing.any(axis=1), missing.argmax(axis=1), len(needs)), bridge)
    return np.array([*needs, "both abutments", ""], object)[first + ((first == len(needs)) & ~unseen)]


def _what_ifs(results: xr.Dataset, bridge: Groups) -> Columns:
    if "what_if_margin" not in results:
        return {}
    margins = results["what_if_margin"].values.astype(np.float64)
    partly = group_max(np.isnan(margins[:, 0]) & np.isfinite(results["governing_margin"].values), bridge)
    least = np.where(partly, np.nan, group_min(margins, bridge).T)
    return {
        f"least_margin_x{factor:g}": (each, "length")
        for factor, each in zip(results["what_if"].values, least, strict=True)
    }


def _margins(results: xr.Dataset, bridge: Groups, worst: Groups) -> Columns:
    # Version 1 quoted the bound's margin, and its tables are rebuilt as they were.
    margin = results["margin" if results.attrs["format_version"] == 1 else "governing_margin"].values
    trigger, abutments = results["trigger_discharge"].values, results["abutments"].values[worst]
    untriggered = np.isnan(trigger) & (results["trigger_by"].values != NOT_REACHED)
    return {
        "abutments": (abutments, None),
        "rejected_rows": (results["bridge_rejected_records"].values[worst], None),
        "least_margin": (group_min(margin, bridge), "length"),
        **_what_ifs(results, bridge),
        "trigger_discharge": (group_min(trigger, bridge), "discharge"),
        "piers_without_trigger": (np.bincount(bridge[untriggered], minlength=len(worst)), None),
        "next_input": (_next_input(results, bridge, np.isin(abutments, list(_NOTES))), None),
    }


def _risks(results: xr.Dataset, bridge: Groups) -> Columns:
    table: Columns = {}
    for name in ("annual_probability", "lifetime_probability"):
        if name in results:
            table[name] = group_max(results[name].values, bridge), "number"
    if "critical_return_period" in results:
        table["critical_return_period"] = (
            group_min(results["critical_return_period"].values, bridge),
            "number",
        )
    if "annual_probability" in results:
        lacking = np.bincount(bridge, np.isnan(results["annual_probability"].values))
        table["piers_without_probability"] = lacking.astype(np.int64), None
    if "risk" not in results:
        return table
    riskiest = group_argmax(results["risk"].values, bridge)
    if "expected_annual_loss" in results:
        loss = results["expected_annual_loss"].values
        table["failure_cost"] = results["failure_cost"].values[riskiest].round(), None
        table["expected_annual_loss"] = (
            pd.Series(loss).groupby(bridge).sum(min_count=1).round(2).to_numpy(),
            None,
        )
        table["loss_basis"] = (
            results["loss_basis"].values[group_argmax(np.nan_to_num(loss, nan=-1), bridge)],
            None,
        )
    table["risk"] = results["risk"].values[riskiest], "number"
    shown = ("risk_basis", "in_nbi", "nbi_scour_code", "nbi_assumed", "nbi_detour_flag")
    return table | {name: (results[name].values[riskiest], None) for name in shown if name in results}


def unassessed_bridges(results: xr.Dataset) -> pd.DataFrame:
    """The rows of the bridges that have no usable row, riskiest first."""

    def of(name: str) -> np.ndarray:
        return results[f"unassessed_{name}"].values

    table = {name: of(name) for name in ("bridge_id", "status", "evidence")}
    table |= dict.fromkeys(
        ("piers", "critical_piers", "critical_abutments"), np.zeros(len(of("status")), np.int64)
    )
    advice = {"its rejected rows": of("evidence") == ALL_REJECTED}
    table |= {"next_input": first_of(advice, "its foundations, from the plans")}
    found = pd.DataFrame(table).assign(abutments=NOT_ASSESSED, note="No foundation is assessed.")
    if "in_nbi" not in results:
        return found
    loss, listed = (of("annual_probability") * of("failure_cost")).round(2), ~np.isnan(of("failure_cost"))
    return found.assign(
        failure_cost=of("failure_cost").round(),
        expected_annual_loss=loss,
        loss_basis=np.where(listed, "NBI ratings", "not known"),
        risk=loss,
        risk_basis=np.where(listed, IN_DOLLARS, ""),
        in_nbi=listed,
        nbi_scour_code=of("nbi_scour_code"),
    ).sort_values("risk", ascending=False, kind="stable")


def assessed_bridges(
    results: xr.Dataset, rank: Groups, units: str | None = None
) -> tuple[dict[str, np.ndarray], Groups]:
    """The table's columns, in the dataset's order of bridges, and the best `rank` among each one's foundations."""
    bridge = pier_bridges(results["bridge_id"].values)
    worst = group_argmax(-rank.astype(np.float64), bridge)
    abutment, critical = results["kind"].values == KINDS[ABUTMENT], results["status"].values == CRITICAL
    counted = {
        "piers": ~abutment,
        "critical_piers": critical & ~abutment,
        "critical_abutments": critical & abutment,
    }
    table: Columns = {
        "bridge_id": (results["bridge_id"].values[worst], None),
        "status": (results["bridge_status" if "margin" in results else "status"].values[worst], None),
        "governing_foundation": (results["pier_id"].values[worst], None),
        **{name: (np.bincount(bridge[flags], minlength=len(worst)), None) for name, flags in counted.items()},
        **(_margins(results, bridge, worst) if "margin" in results else {}),
        "evidence": (_evidence(results, bridge), None),
        **_risks(results, bridge),
    }
    abutments = table["abutments"][0] if "abutments" in table else np.full(len(worst), NOT_ASSESSED, object)
    table["note"] = first_of({note: abutments == found for found, note in _NOTES.items()}), None
    return Display(units or results.attrs["unit_system"]).columns(table), rank[worst]


def bridge_table(results: xr.Dataset, units: str | None = None) -> pd.DataFrame:
    """The table of bridges.csv: by status, and then in the order of each bridge's most urgent foundation."""
    columns, rank = assessed_bridges(results, ranks(urgency_order(urgency_keys(results))), units)
    found = pd.DataFrame(columns).take(np.argsort(rank))
    if "unassessed" in results.dims:
        others = unassessed_bridges(results)
        found = pd.concat([found, others[others.columns.intersection(found.columns)]])
    return found.take(np.argsort(urgency(found["status"].to_numpy(object)), kind="stable")).reset_index(
        drop=True
    )
