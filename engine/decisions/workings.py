"""What a checker needs: each foundation's inputs, and its flow and scour in each flood that a sheet shows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...scenarios.design_floods import variate
from ...sites.arrays import is_blank
from ...sites.conditions import Flags, Floats
from ...sites.flows import Flow
from ...sites.grouping import Groups, group_argmax, group_min
from .curve import GRID, Curve
from .opening import OVERTOPPED
from .piers import optional_forms, pier_scour
from .site import Scour, Site
from .stressed import gauged_rating

# `governing` is the flow at which HEC-18's margin is taken.
FLOODS = ("design", "check", "overtopping", "governing")
RETURN_PERIODS = (2.0, 10.0, 25.0, 50.0, 100.0, 200.0, 500.0)
RATING_STEPS = np.sort(np.append(GRID[1:-2], 1.0))  # multiples of the largest row's discharge


class FloodTable(NamedTuple):
    """Arrays of (foundation, flood), for that flow alone. NaN where there is no such flood."""

    flood_return_period: Floats
    flood_stands_in: Flags
    flood_row: Groups
    flood_contraction: Floats
    flood_local_scour_hec18: Floats
    flood_total_scour_hec18: Floats
    flood_total_scour: Floats
    flood_scour_elevation: Floats


class River(NamedTuple):
    frequency_discharge: NDArray[np.float32] | None  # (foundation, RETURN_PERIODS)
    rating_discharge: NDArray[np.float32] | None  # (foundation, RATING_STEPS)
    rating_elevation: NDArray[np.float32] | None


class OtherForms(NamedTuple):
    """HEC-18's local scour by its optional forms, in the governing flow."""

    hec18_coarse_bed: Floats
    hec18_wide_pier: Floats
    hec18_cohesive: Floats


def _worst_knot(site: Site, curve: Curve, size: Floats) -> Groups:
    """Of each foundation's ratings that have a `size`, the knot of the deepest. -1 with none."""
    knots = curve.knot(np.arange(len(size)), np.nan_to_num(size))
    rating = group_argmax(
        np.where(size > 0, curve.scour.by_equation[knots], -np.inf), site.ratings.foundation
    )
    return np.where(size[rating] > 0, knots[rating], -1)


def _overtopping(site: Site, curve: Curve, largest: Floats) -> Floats:
    """Along each rating: the row that is named for it, else the first flow over the deck."""
    over = (curve.regime & OVERTOPPED > 0) & ~(curve.knots.x > largest[site.ratings.foundation[curve.rating]])
    size = group_min(np.where(over, curve.knots.x, np.nan), curve.rating)
    if "flow_name" not in site.rows.records:
        return size
    named = site.rows.records["flow_name"].str.contains("overtop", case=False, na=False).to_numpy(bool)
    stated = group_min(
        np.where(named[site.ratings.records], site.ratings.curves.x, np.nan), site.ratings.of_knot
    )
    return np.where(np.isnan(stated), size, stated)


def _depths(scour: Scour) -> dict[str, Floats]:
    """The table's scour figures, in each flow."""
    return {
        "flood_contraction": scour.design.contraction,
        "flood_local_scour_hec18": scour.design.local,
        "flood_total_scour_hec18": scour.by_equation,
        "flood_total_scour": np.where(scour.foundations.is_abutment, np.nan, scour.by_bound),
        "flood_scour_elevation": scour.foundations.bed_elevation - scour.governing,
    }


def flood_table(site: Site, curve: Curve, governing: Groups, largest: Floats) -> tuple[FloodTable, Flow]:
    """The table, and its flows, foundation by foundation."""
    reach, scour = site.reach, curve.scour
    given = site.over_ratings(reach.check) > 0
    check = np.where(
        given[site.ratings.foundation],
        reach.check,
        np.where(site.designed[site.ratings.foundation], reach.stand_in, np.nan),
    )
    sizes = reach.design, check, _overtopping(site, curve, largest)
    knot = np.column_stack([*(_worst_knot(site, curve, size) for size in sizes), governing])
    rating, absent = curve.rating[knot], knot < 0

    def at_floods(values: Floats) -> Floats:
        return np.where(absent, np.nan, values[knot])

    years, stands_in = np.full(knot.shape, np.nan), np.zeros(knot.shape, bool)
    years[:, 0], years[:, 1] = (
        reach.design_years[rating[:, 0]],
        np.where(given, reach.named_years[rating[:, 1]], np.nan),
    )
    stands_in[:, 1] = ~given & ~absent[:, 1]
    record = site.ratings.record_at(rating.ravel(), curve.knots.x[knot.ravel()]).reshape(knot.shape)
    table = FloodTable(
        flood_return_period=np.where(absent, np.nan, years),
        flood_stands_in=stands_in,
        flood_row=np.where(absent, 0, site.rows.records["source_row"].to_numpy()[record]),
        **{name: at_floods(values) for name, values in _depths(scour).items()},
    )
    flows = scour.flow.each(lambda values: at_floods(values).ravel(), knot.size)
    _overtop_together(site, table, flows)
    return table, flows


def _overtop_together(site: Site, table: FloodTable, flows: Flow) -> None:
    """A bridge has one overtopping flood: the least that any of its foundations gives. Changes both in place."""
    flood, bridge = FLOODS.index("overtopping"), site.rows.bridge_of
    own = flows.discharge[flood :: len(FLOODS)]
    least = group_min(own, bridge)[bridge]
    if not len(at := np.flatnonzero(site.gauged & (least > 0) & (own != least))):
        return
    rating = gauged_rating(site)[at]
    there, record = site.along(rating, least[at]), site.ratings.record_at(rating, least[at])
    for name, values in flows.known().items():
        values[at * len(FLOODS) + flood] = getattr(there.flow, name)
    table.flood_row[at, flood] = site.rows.records["source_row"].to_numpy()[record]
    for name, values in _depths(there).items():
        getattr(table, name)[at, flood] = values


def river(site: Site, *, frequency: bool) -> River:
    """Each foundation's floods and water levels, from which a flood watch sets its own triggers."""
    count, floods = site.foundations.size, None
    if frequency:
        floods = np.full((count, len(RETURN_PERIODS)), np.nan, np.float32)
        at = np.flatnonzero(site.frequency.known[site.rows.bridge_of])
        bridges, variates = (
            site.rows.bridge_of[at].repeat(len(RETURN_PERIODS)),
            np.tile(variate(RETURN_PERIODS), len(at)),
        )
        floods[at] = site.flow_factor * site.frequency.discharge(bridges, variates).reshape(
            -1, len(RETURN_PERIODS)
        )
    if is_blank(site.ratings.flows.water_offset):
        return River(floods, None, None)
    rating = gauged_rating(site)
    flow = site.ratings.flow(
        rating.repeat(len(RATING_STEPS)), np.outer(site.ratings.highest[rating], RATING_STEPS).ravel()
    )
    return River(
        floods,
        *(values.reshape(count, -1).astype(np.float32) for values in (flow.discharge, flow.water_elevation)),
    )


def other_forms(site: Site, curve: Curve, governing: Groups) -> OtherForms:
    own, flow = site.foundations, curve.scour.flow.take(governing)
    plain = pier_scour(own, flow, np.zeros(flow.size), site.rules).plain
    return OtherForms(
        *(np.where(own.is_abutment, np.nan, form) for form in optional_forms(own, flow, plain).values())
    )
