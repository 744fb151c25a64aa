"""What `scourcast assess` says about a finished run."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from ..engine.decisions.status import UNKNOWN_FOUNDATION
from ..engine.results.bridges import ABUTMENTS
from ..engine.results.files import placed_name
from ..engine.results.summary import Summary
from ..engine.results.tables import BRIDGES, PIERS
from ..engine.results.writing import PLAN, REJECTED
from ..engine.wording import count
from .terminal import print_table, say

Figures = dict[str, Any]


def summary(found: Summary, written: Path, folder: Path) -> Figures:
    """The run's summary as plain values, with the files in `written`, which are bound for `folder`."""
    files = sorted(
        placed_name(folder, "assess", path.name) for path in written.iterdir() if path.name[0] != "."
    )
    return asdict(found) | {"folder": str(folder), "files": files}


def _noun(figures: Figures) -> str:
    return "foundation" if figures["abutments"] else "pier"


def _print_ranking(figures: Figures) -> None:
    piers = figures["leading_piers"]
    unit = "ft" if "envelope_ft" in piers[0] else "m"
    level = f"{figures['confidence'] * 100:g}% bound"
    columns = {"#": "rank", "bridge": "bridge_id", _noun(figures): "pier_id"}
    founded = any(pd.notna(pier.get(f"governing_margin_{unit}")) for pier in piers)
    if any(pier["status"] != UNKNOWN_FOUNDATION for pier in piers):
        columns["status"] = "status"
    if founded:
        columns |= {"margin": f"governing_margin_{unit}", level: f"total_scour_{unit}"}
        columns |= {"HEC-18": f"total_scour_hec18_{unit}", "basis": "basis", "measure": "measure"}
    else:
        columns |= {"scour": f"envelope_{unit}", level: f"envelope_upper_{unit}", "HEC-18": f"hec18_{unit}"}
        columns |= {"scenario": "governing_scenario", "driver": "driver"}
    for pier in piers:
        pier["pier_id"] = (pier["pier_id"] or f"row {pier['governing_row']}") + (
            "" if pier["in_domain"] else " *"
        )
    shown = {
        header: name
        for header, name in columns.items()
        if any(pd.notna(p[name]) and p[name] != "" for p in piers)
    }
    subject = "The governing margin to the foundation, and total scour," if founded else "Worst-case scour"
    say(f"{subject} in {'feet' if unit == 'ft' else 'metres'}, most urgent first:\n")
    print_table(
        list(shown), [[pier[name] for name in shown.values()] for pier in piers], digits=1 + (unit == "m")
    )
    if figures["piers"] > len(piers):
        say(f"... and {figures['piers'] - len(piers):,} more in {PIERS}")


def _print_plan(plan: Figures, noun: str) -> None:
    say(
        f"\nThe plan spends ${plan['cost']:,.0f} of ${plan['budget']:,.0f} on {count(plan['actions'], 'action')} "
        f"(${plan['investigation_cost']:,.0f} on investigations), and removes {plan['risk_removed']:,.0f} of risk."
    )
    if plan["benefit"]:
        say(
            f"Over {plan['horizon']:g} years, its countermeasures save {plan['benefit']:,.0f} at today's value."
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
                None if pd.isna(ratio := row["benefit_cost_ratio"]) else f"{ratio:,.1f}",
            ]
            for row in plan["leading_actions"]
        ]
        print_table(["bridge", noun, "measure", "cost ($)", "risk removed", "benefit/cost"], rows, digits=0)
        more = plan["actions"] - len(rows)
        say(f"... and {more:,} more in {PLAN}\n" if more else "")
    if plan["critical_piers_unfunded"]:
        say(f"Left with no countermeasure: {count(plan['critical_piers_unfunded'], f'critical {noun}')}.")
    say(plan["risk"])
    if plan["illustrative"]:
        say("The default costs are illustrative: see `scourcast assumptions`.")


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.items() if number)


def _print_decisions(figures: Figures) -> None:
    noun = _noun(figures)
    if not figures["decided"]:
        say(f"No foundation is known: add a foundation_depth column for margins. {ABUTMENTS}")
        return
    say(
        f"Bridges: {_counts(figures['bridge_statuses'])}. {noun.capitalize()}s: {_counts(figures['statuses'])}."
    )
    if figures["flow_factor"] != 1:
        when = f", reached in {figures['flow_year']}" if figures["flow_year"] else ""
        say(f"Every flood is scaled by a factor of {figures['flow_factor']:g}{when}.")
    if unseen := figures["bridges_without_abutments"]:
        say(f"Abutments are not assessed at {count(unseen, 'bridge')}, which cannot be cleared without them.")
    if figures["abutments"]:
        say("An abutment's scour is a design equation's, with no learned estimate or calibrated bound.")
    if figures["bridges_unassessed"]:
        say(
            f"With no usable row, and so not cleared: {count(figures['bridges_unassessed'], 'bridge')}. See {BRIDGES}."
        )
    if needs := [f"{need} ({piers:,})" for need, piers in figures["missing"].items()]:
        say(f"Missing: {'; '.join(needs)}.")
    if figures["disagreements"]:
        say(f"The bound, HEC-18 or the NBI disagree at {count(figures['disagreements'], noun)}: see {PIERS}.")
    if figures["expected_annual_loss"] is not None:
        lacking = figures["piers_without_loss"]
        without = f", leaving out {count(lacking, noun)} with no figure" if lacking else ""
        loss = f"{'at least ' if lacking else ''}${figures['expected_annual_loss']:,.0f}"
        say(f"Expected annual loss: {loss}{without}. By bridge: {BRIDGES}.")
    if figures["plan"]:
        _print_plan(figures["plan"], noun)


def _print_faults(figures: Figures) -> None:
    rows, cells = figures["rows_left_out"], figures["rejected_rows"] - figures["rows_left_out"]
    lost = [count(rows, "row")] * bool(rows) + [
        f"cells of {count(cells, 'row')} that is otherwise used"
        if cells == 1
        else f"cells of {cells:,} rows that are otherwise used"
    ] * bool(cells)
    say(f"Rejected, and listed in {REJECTED}: {', and '.join(lost)}.")
    for fault in figures["first_rejected"]:
        names = ", ".join(filter(None, (fault["bridge_id"], fault["pier_id"])))
        say(
            f"  row {fault['source_row']}{f' ({names})' if names else ''}, column {fault['column']}: {fault['reason']}"
        )


def print_summary(figures: Figures) -> None:
    noun = _noun(figures)
    say(
        f"{figures['source']}: {count(figures['piers'], noun)} from "
        f"{count(figures['records'], 'record')}, by the {figures['method']} method."
    )
    _print_ranking(figures)
    say()
    remarks = {
        "piers_outside_domain": "* Beyond the model's training data in some scenario: {}.",
        "piers_not_stressed": "Dry in every scenario, so not stressed (which is not safe): {}.",
        "piers_measured_above_bound": "Measured scour is deeper than the model's own bound at {}: inspect.",
        "piers_with_estimated_flow": "The flow is estimated, so they are ranked and never cleared: {}.",
    }
    for name, remark in remarks.items():
        if figures[name]:
            say(remark.format(count(figures[name], noun)))
    _print_decisions(figures)
    if figures["ignored_columns"]:
        say(f"Columns not used: {', '.join(figures['ignored_columns'])}.")
    if figures["rejected_rows"]:
        _print_faults(figures)
    say(f"Wrote {', '.join(figures['files'])} to {figures['folder']}")
