"""Figures of a whole result dataset, in the inventory's units. Those of one pier are in `piers`."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from ...sites.errors import InputError
from ..decisions.plan import budget_curve, plan_table
from ..decisions.risk import IN_DOLLARS
from ..results.digest import by_scenario, is_abutment, labels, name_of, shown, unit_of
from ..results.ranking import urgency_keys, urgency_order
from ..wording import bound_name, dollars, figure, rounded
from . import svg
from .palette import BLUE, GREY, INK, ORANGE, SKY
from .svg import Chart, Key, Scale

_BINS = 20


def scour_keys(results: xr.Dataset) -> list[Key]:
    bound = bound_name(results.attrs["confidence"])
    return [("Estimate", "circle", BLUE), (f"Up to the {bound}", "bar", SKY), ("HEC-18", "diamond", ORANGE)]


def scour_marks(x: Scale, y: float, estimate: float, bound: float, hec18: float) -> list[str]:
    """Our estimate and its bound, with HEC-18 beside them. An abutment has no bound, and so no estimate."""
    estimate = np.nan if np.isnan(bound) else estimate
    return [
        svg.box(x(estimate), y - 4, x(bound), y + 4, SKY, tip=f"Bound {figure(bound)}"),
        svg.marker(x(hec18), y, "diamond", ORANGE, f"HEC-18 {figure(hec18)}"),
        svg.marker(x(estimate), y, "circle", BLUE, f"Estimate {figure(estimate)}"),
    ]


def scour_axis(results: xr.Dataset) -> str:
    return f"Local scour ({unit_of(results).label})"


def _leading(results: xr.Dataset, most: int) -> tuple[list[int], list[str]]:
    piers = urgency_order(urgency_keys(results))[:most].tolist()
    return piers, [name_of(results, pier) for pier in piers]


def envelopes(results: xr.Dataset, most: int = 12) -> Chart:
    """The envelope of the `most` urgent piers."""
    piers, names = _leading(results, most)
    scour = np.array(
        [shown(results, name, piers) for name in ("envelope", "envelope_upper", "envelope_hec18")]
    )
    return svg.row_chart(
        "Worst-case scour of the leading piers",
        names,
        lambda at, x, y: scour_marks(x, y, *scour[:, at]),
        svg.span(scour),
        scour_axis(results),
        scour_keys(results),
    )


def margins(results: xr.Dataset, most: int = 12) -> Chart:
    """Total scour against the foundation, where the margin is taken, for the `most` urgent piers."""
    if "margin" not in results:
        raise InputError("These results hold no margins. Add foundation depths to the inventory.")
    piers, names = _leading(results, most)
    totals = ("foundation_depth", "total_scour_expected", "total_scour", "total_scour_hec18")
    depths = np.array([shown(results, name, piers) for name in totals])

    def marks(at: int, x: Scale, y: float) -> list[str]:
        foundation, *scour = depths[:, at]
        return [*scour_marks(x, y, *scour), svg.marker(x(foundation), y, "tick", INK, figure(foundation))]

    axis, keys = (
        f"Depth below the bed ({unit_of(results).label})",
        [*scour_keys(results), ("Foundation", "tick", INK)],
    )
    return svg.row_chart("Total scour against the foundation", names, marks, svg.span(depths), axis, keys)


def pier_comparison(results: xr.Dataset, most: int = 12) -> Chart:
    """The estimate for each of the `most` urgent piers under each scenario, darker where it is deeper."""
    piers, names = _leading(results, most)
    names = [
        f"{name} *" if is_abutment(results, pier) else name for pier, name in zip(piers, names, strict=True)
    ]
    scour, scenarios = by_scenario(results)[piers], labels(results, "scenario")
    room = svg.label_room(names)
    slant = min(160, svg.label_room(scenarios))
    left, top, row = room + 12, 22 + slant * 0.57, 26
    cell = max(36, (svg.WIDTH - left - slant * 0.6) / len(scenarios))
    shade = Scale(*svg.span(scour), 0.04, 0.65)
    parts = []
    for column, scenario in enumerate(scenarios):
        x = left + cell * (column + 0.35)
        parts.append(
            svg.text(x, top - 10, scenario, room=slant, transform=f"rotate(-35 {x:.1f} {top - 10:.1f})")
        )
    for at, name in enumerate(names):
        y = top + row * at
        parts.append(svg.text(room + 2, y + row / 2, name, "end", room))
        for column, value in enumerate(scour[at]):
            x = left + cell * column
            opacity = shade(np.nan_to_num(value))
            parts.append(svg.box(x, y, x + cell - 2, y + row - 2, BLUE, fill_opacity=opacity))
            parts.append(
                svg.text(
                    x + cell / 2 - 1, y + row / 2 - 1, rounded(value, results.attrs["unit_system"]), "middle"
                )
            )
    right, bottom = left + cell * len(scenarios), top + row * len(names)
    parts.append(svg.text((left + right) / 2, bottom + 14, scour_axis(results), "middle"))
    if is_abutment(results, piers).any():
        bottom += svg.LINE
        parts.append(svg.text(2, bottom + 14, "* An abutment: by its design equation alone.", fill=GREY))
    return svg.chart(
        "Scour of the leading piers under each scenario", parts, bottom + 26, right + slant * 0.6
    )


def _samples(results: xr.Dataset) -> tuple[dict[str, np.ndarray], tuple[float, float]]:
    """The piers' estimates. Abutments' figures are another kind, and stand in only where there is no pier."""
    piers = ~is_abutment(results)
    scour = by_scenario(results)[piers | ~piers.any()]
    known = {
        name: values[np.isfinite(values)]
        for name, values in zip(labels(results, "scenario"), scour.T, strict=True)
    }
    return {name: values for name, values in known.items() if len(values)}, svg.span(scour)


def _sampled(results: xr.Dataset) -> str:
    return "abutments, by design equation" if is_abutment(results).all() else "piers"


def scenario_histograms(results: xr.Dataset) -> Chart:
    """How the piers' estimates are spread under each scenario."""
    samples, limits = _samples(results)
    step = svg.round_step(limits[1] / (_BINS * 1.5 if results.sizes["pier"] > 50 else _BINS))
    edges = step * np.arange(np.ceil(limits[1] / step) + 1)
    counts = np.array([np.histogram(values, edges)[0] for values in samples.values()])

    def bars(at: int, x: Scale, y: float) -> Iterator[str]:
        height = Scale(0, counts.max(), y + 20, y - 16)
        yield svg.path([(x.start, height(0)), (x.end, height(0))])
        yield svg.text(x.end + 6, height(0) - 4, "0", fill=GREY)
        yield svg.text(x.end + 6, height.end + 4, f"{counts.max():,}", fill=GREY)
        for low, piers in zip(edges, counts[at], strict=False):
            if piers:
                tip = f"{piers:,} from {figure(low)} to {figure(low + step)}"
                top = min(height(piers), height(0) - 1.5)  # one deep pier among thousands must still show
                yield svg.box(x(low) + 0.5, top, x(low + step) - 0.5, height(0), BLUE, tip=tip)

    keys = [(f"Number of {_sampled(results)}", "bar", BLUE)]
    margin = 10 + svg.label_room([f"{counts.max():,}"])
    title = "Histograms of scour by scenario"
    return svg.row_chart(
        title, list(samples), bars, (0, edges[-1]), scour_axis(results), keys, row=48, margin=margin
    )


def scenario_boxes(results: xr.Dataset) -> Chart:
    """The least, the quartiles and the greatest of the piers' estimates under each scenario."""
    samples, limits = _samples(results)
    quartiles = [np.quantile(values, [0, 0.25, 0.5, 0.75, 1]) for values in samples.values()]

    def boxes(at: int, x: Scale, y: float) -> Iterator[str]:
        least, lower, median, upper, greatest = x(quartiles[at])
        yield svg.path([(least, y), (greatest, y)], INK)
        yield from (svg.path([(end, y - 5), (end, y + 5)], INK) for end in (least, greatest))
        yield svg.box(lower, y - 10, upper, y + 10, SKY, tip=", ".join(map(figure, quartiles[at])))
        yield svg.path([(median, y - 10), (median, y + 10)], INK, stroke_width=3)

    keys = [("Median", "tick", INK), (f"Middle half of the {_sampled(results)}", "bar", SKY)]
    title = "Box plots of scour by scenario"
    return svg.row_chart(title, list(samples), boxes, limits, scour_axis(results), keys, row=48)


def _short_dollars(value: float) -> str:
    size, letter = next((step for step in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if value >= step[0]), (1, ""))
    return f"${figure(value / size)}{letter}"


def risk_against_budget(results: xr.Dataset) -> Chart:
    """The risk that the best countermeasures remove, against what they cost."""
    cost, removed = budget_curve(results).to_numpy().T
    keys: list[Key] = [("The best plan at each cost", "circle", BLUE)]
    spent = gained = np.nan
    if "budget" in results.attrs:
        works = plan_table(results).query("risk_removed > 0")
        spent, gained = works["cost"].sum(), works["risk_removed"].sum()
        keys.append(("The plan's countermeasures", "diamond", ORANGE))
    parts, top = svg.legend(keys)
    x = Scale(*svg.span(np.append(cost, spent)), 68, svg.WIDTH - 20)
    y = Scale(*svg.span(removed), top + 230, top)
    parts += svg.x_axis(x, y.end, y.start, "Spent on countermeasures (dollars)", _short_dollars)
    if (results["risk_basis"].values == IN_DOLLARS).all():
        parts += svg.y_axis(y, x.start, x.end, "Risk removed (dollars a year)", _short_dollars)
    else:
        parts += svg.y_axis(
            y, x.start, x.end, "Risk removed (index)", lambda value: _short_dollars(value)[1:]
        )
    points = np.unique(np.column_stack([x(cost), -y(removed)]).round(), axis=0) * (1, -1)
    parts.append(svg.path(points, BLUE, stroke_width=2))
    if len(points) <= 40:
        parts += [svg.marker(across, up, "circle", BLUE) for across, up in points]
    parts.append(svg.marker(x(spent), y(gained), "diamond", ORANGE, dollars(spent)))
    return svg.chart("Risk removed against money spent", parts, y.start + 42)
