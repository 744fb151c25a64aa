"""The figures of a screening's report."""

import numpy as np

from ..plots import svg
from ..plots.maps import place_map
from ..plots.palette import BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY
from ..plots.svg import Chart, Scale
from ..wording import dollars, figure
from .digest import CLASSES, classes
from .outcome import Screening
from .plan import WORKS, budget_curve

_MARKS = [
    ("triangle", RED),
    ("diamond", PURPLE),
    ("square", ORANGE),
    ("cross", SKY),
    ("circle", GREEN),
    ("bar", GREY),
]
_MOST_PLACES = 60_000  # a large state


def bridge_map(screening: Screening, linked: np.ndarray, system: str) -> Chart:
    """Where bridges overlap, the most urgent class shows. Those whose ranks are `linked` lead to their rows."""
    kinds = classes(screening)
    bridges = (
        screening.bridges.loc[kinds.sort_values(kind="stable").index]
        .dropna(subset="latitude")
        .head(_MOST_PLACES)
    )
    labels = "Rank " + bridges["rank"].astype("str") + ", " + bridges["structure_number"]
    labels += (" over " + bridges["crosses"]).fillna("") + (" (funded: " + bridges["funded"] + ")").fillna("")
    links = ("#rank-" + bridges["rank"].astype("str")).where(bridges["rank"].isin(linked), "")
    return place_map(
        bridges["longitude"],
        bridges["latitude"],
        labels.tolist(),
        kinds[bridges.index].tolist(),
        links.tolist(),
        marks=dict(zip(CLASSES, _MARKS, strict=True)),
        system=system,
        description="Map of the bridges by scour code",
        numbered=False,
    )


def budget_chart(screening: Screening) -> Chart | None:
    """The curve is drawn as far as five times the budget, so that the plan's place on it can be read."""
    cost, removed = budget_curve(screening.offered).to_numpy().T
    if len(cost) < 2:
        return None
    keys = [("The best plan at each cost", "circle", BLUE)]
    spent = gained = np.nan
    if screening.plan is not None and screening.budget:
        spent, gained = screening.plan[screening.plan["action"].isin(WORKS)][["cost", "risk_removed"]].sum()
        keys.append(("This programme's works", "diamond", ORANGE))
        shown = np.searchsorted(cost, 5 * screening.budget) + 1
        cost, removed = cost[:shown], removed[:shown]
    parts, top = svg.legend(keys)
    x, y = Scale(*svg.span(cost), 68, svg.WIDTH - 20), Scale(*svg.span(removed), top + 230, top)
    parts += svg.x_axis(
        x, y.end, y.start, "Spent on works (million dollars)", lambda value: figure(value / 1e6)
    )
    parts += svg.y_axis(
        y, x.start, x.end, "Risk removed (million dollars a year)", lambda value: figure(value / 1e6)
    )
    points = np.unique(np.column_stack([x(cost), -y(removed)]).round(), axis=0) * (1, -1)
    parts += [
        svg.path(points, BLUE, stroke_width=2),
        svg.marker(x(spent), y(gained), "diamond", ORANGE, dollars(spent)),
    ]
    return svg.chart("Risk removed against money spent", parts, y.start + 42)
