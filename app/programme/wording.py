"""A screening's figures as sentences, the same in the terminal, the workbook and the report."""

from collections.abc import Mapping
from typing import Any

from ...engine.wording import count, dollars

Figures = Mapping[str, Any]

COLUMN_NOTES = {
    "expected_annual_loss": "annual_probability times failure_cost, in dollars a year",
    "scour_code": "NBI item 113. From SNBI, it is converted from the codes in snbi_codes",
    "assumed": "Every figure for which a stand-in was used",
    "assumed_share": "The part of the loss that comes from stand-ins",
    "rank_without_stand_ins": "The rank if stand-ins added nothing",
    "critical_chance": "For a bridge with no evaluation, the chance that one would find it scour critical",
    "likeness": "The same figure for a bridge that is coded stable and looks critical",
    "risk_removed": "Expected loss that an action removes, in dollars a year",
    "risk_examined": "For an investigation, the chance times the yearly loss if the bridge is critical",
    "payback_years": "cost over risk_removed, not discounted",
    "needs_stand_in": "The action would not be bought if stand-ins added nothing",
}


def _are(number: int) -> str:
    return "is" if number == 1 else "are"


def headline(figures: Figures) -> str:
    critical, unknown = figures["classes"]["scour critical"], figures["unevaluated"]
    return (
        f"{count(critical, 'open bridge')} {_are(critical)} coded scour critical, "
        f"and {unknown:,} {'has' if unknown == 1 else 'have'} no evaluation"
    )


def counted(figures: Figures) -> str:
    return (
        "Ranked {ranked:,} of {structures:,} structures: {not_over_water:,} are not over water, "
        "and {other_owners:,} have other owners."
    ).format(**figures)


def chance(figures: Figures) -> str:
    score = figures["critical_chance"]
    if score["method"] == "model":
        said = f"critical_chance is learned from {score['evaluated']:,} evaluated bridges."
    else:
        said = f"critical_chance follows the worst condition rating, since {score['why_rule']}."
    if score["model_auc"] is not None:
        return (
            f"{said} Held out by {score['held_out_by']}, the model's AUC is {score['model_auc']:.2f}, "
            f"and the worst-rating rule's {score['rule_auc']:.2f}."
        )
    return said if score["rule_auc"] is None else f"{said} The rule's AUC here is {score['rule_auc']:.2f}."


def findings(figures: Figures) -> list[str]:
    found, classes = [], figures["classes"]
    if figures["expected_critical"] >= 1:
        found.append(
            f"Of the {count(figures['unevaluated'], 'bridge')} with no evaluation, about "
            f"{figures['expected_critical']:,.0f} would be found critical, if they are like the evaluated ones."
        )
    if alike := classes["looks critical"]:
        found.append(f"Coded stable, but like the critical ones: {count(alike, 'bridge')}.")
    if closed := classes["failed or closed"]:
        found.append(
            f"Failed or closed, so listed apart and left out of the programme: {count(closed, 'bridge')}."
        )
    return found


def plan(figures: Figures) -> list[str]:
    every = f"Every action that the bridges need would cost {dollars(figures['cost_of_every_action'])}."
    if (bought := figures["plan"]) is None:
        return [f"{every} Give a budget for a programme."]
    found = [
        f"{dollars(bought['cost'])} of the {dollars(bought['budget'])} budget buys "
        f"{count(bought['actions'], 'action')} at {count(bought['bridges'], 'bridge')}. It removes "
        f"{dollars(bought['risk_removed'])} of the "
        f"{dollars(figures['open_annual_loss'])} expected loss a year. {every}"
    ]
    if bought["critical_left"]:
        cost = bought["cost_to_monitor_those_left"]
        found.append(
            f"It leaves {count(bought['critical_left'], 'critical bridge')} with nothing new."
            + f" Plans of action and monitoring for them would cost {dollars(cost)} more." * bool(cost)
        )
    return found


def cautions(figures: Figures) -> list[str]:
    """What a reader must know before acting on the ranking or the plan."""
    found, stand_ins, bought = [], figures["stand_ins"], figures["plan"] or {}
    if unclosed := figures["open_failing"] + figures["failed_not_closed"]:
        found.append(
            f"Coded as failed or about to fail (item 113 is 0 or 1), but not recorded as closed: "
            f"{count(unclosed, 'bridge')}. Check now."
        )
    if left := bought.get("observed_scour_left"):
        found.append(
            f"The budget does not reach {count(left, 'open bridge')} where serious scour has been seen "
            "(item 113 is 1 or 2). They need action whatever their traffic."
        )
    if stand_ins["placed_by_them"] or stand_ins["share_of_loss"] >= 0.1:
        name = (stand_ins["commonest"] or "figure").replace("_", " ")
        found.append(
            f"Stand-ins, most often for the {name}, make up {stand_ins['share_of_loss']:.0%} of the loss of the top "
            f"{stand_ins['top']:,} open bridges, and {stand_ins['placed_by_them']:,} would not be among them "
            "otherwise. See rank_without_stand_ins. Put real figures in the file, or your own in [hyrisk.missing]."
        )
    if cost := bought.get("cost_on_stand_ins"):
        found.append(
            f"{dollars(cost)} of the programme is bought only because of stand-ins. See needs_stand_in."
        )
    if figures["rejected_cells"]:
        rows = figures["rejected_rows"]
        parts = {"row": (rows, "left out"), "cell": (figures["rejected_cells"] - rows, "taken as blank")}
        said = ", and ".join(
            f"{count(number, noun)} {fate}" for noun, (number, fate) in parts.items() if number
        )
        found.append(
            f"Unreadable: {said}. A bridge may be missing, or worse than it looks, until the file is mended."
        )
    return found


def prices(figures: Figures) -> str:
    year = figures["price_year"]
    return (
        (
            f"Losses are in {year} dollars."
            if year
            else "Losses are at your prices, whose price_year is not stated."
        )
        + " The default probabilities are unconfirmed and the default costs illustrative: see `scourcast assumptions`."
    )


def statements(figures: Figures) -> list[str]:
    return [
        counted(figures),
        *findings(figures),
        chance(figures),
        *plan(figures),
        *cautions(figures),
        prices(figures),
    ]
